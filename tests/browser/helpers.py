"""Page sizes, selectors and checks that several browser test files use."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

DESKTOP = {"viewport": {"width": 1340, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}}
IDS = "tbody tr:visible td:first-child"


def serious_violations(page, **options):
    """Return the serious and critical violations that axe finds, given the options of `axe.run`."""
    found = Axe().run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
    return [
        (each["id"], node["html"][:150])
        for each in found
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"]
    ]


def check_row_counts(page, links):
    """Check that each link leads to as many table rows as the number in its text, and return the link count.

    Each table is loaded once. Further queries reach it through the history, as they do after Back.
    """
    targets = links.evaluate_all("all => all.map(a => [a.href, a.textContent])")
    for href, text in sorted(targets, reverse=True):
        if href.partition("?")[0] == page.url.partition("?")[0]:
            page.evaluate(
                "href => { history.replaceState(null, '', href); dispatchEvent(new PopStateEvent('popstate')); }",
                href,
            )
        else:
            page.goto(href)
        expect(page.locator(IDS), href).to_have_count(int(re.search(r"\d+", text)[0]))
    return len(targets)
