"""Pasted output in the search box and on a page."""

from playwright.sync_api import expect

from tests.browser.test_search import HITS, agree
from tests.console_output import FAILING, bug_citing, citing_tree, output_of
from tests.helpers import build
from tests.reports import bugs


def test_the_box_reads_test_output_as_the_command_does(visit, tmp_path):
    tree = citing_tree(tmp_path / "tree")
    page = visit("", build(tree, tmp_path / "site"), permissions=["clipboard-read", "clipboard-write"])
    # A Jest title ends at the end of its line, so this needs the line breaks that the box does not show.
    page.evaluate(
        "navigator.clipboard.writeText('FAIL web/total.test.js\\n  ● handles nulls\\n\\n  adds tax')"
    )
    page.keyboard.press("/")
    page.keyboard.press("Control+V")
    expected = f"{bug_citing('web/total.test.js::handles nulls')} A defect"
    expect(page.locator(f"{HITS} strong").first).to_have_text(expected)
    page.reload()
    expect(page.locator(f"{HITS} strong").first).to_have_text(expected)
    assert agree(page, tree, [output_of(runner) for runner in FAILING]) >= sum(map(len, FAILING.values()))


def test_columns_line_up_and_scroll_on_a_phone(visit, tmp_path):
    table = "id\tname\tX\n1\ta name that is much longer than a phone is wide\tY"
    site = build(bugs(tmp_path / "tree", {"B1": ("Rows", table)}), tmp_path / "site")
    page = visit("items/B1/", site, viewport={"width": 360, "height": 700})
    first, second, scrolls = page.locator(".ct-aligned").evaluate(
        """(block) => {
          const text = block.querySelector("code").firstChild;
          const left = (letter) => {
            const range = new Range();
            range.setStart(text, text.data.indexOf(letter));
            range.setEnd(text, text.data.indexOf(letter) + 1);
            return Math.round(range.getBoundingClientRect().left);
          };
          return [left("X"), left("Y"), block.scrollWidth > block.clientWidth];
        }"""
    )
    assert (first, scrolls) == (second, True)
