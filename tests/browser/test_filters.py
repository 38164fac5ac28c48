"""Reports on a period, filters that are typed into the address, and the filter form on a phone."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import IDS, PHONE
from tests.helpers import build, cli, commit, shop


@pytest.fixture(scope="module")
def reopened(tmp_path_factory):
    """B2 is closed twice in November, and once more in December."""
    root = tmp_path_factory.mktemp("reopened")
    tree = shop(root / "tree")
    cli("set", "B2", "Owner=[Till, Web]", "--tree", tree)
    commit(root, "2026-01-10")
    for number, day in enumerate(("11-05", "11-06", "11-20", "12-03", "12-10")):
        cli("set", "B2", f"status={'Open' if number % 2 else 'Resolved'}", "--tree", tree)
        commit(root, f"2026-{day}")
    return build(tree, root / "site")


def test_a_report_has_the_day_that_matched_and_says_what_it_counts(visit, reopened):
    for query in ("closed=2026-11", "from=2026-11&to=2026-11", "from=2026-11-01&to=2026-11-30&date=closed"):
        page = visit(f"bugs/?{query}", reopened)
        expect(page.locator("td[data-day]:visible")).to_have_text(["2026-11-20"])
    expect(page.get_by_role("button", name="closed").first).to_have_text("1 bug closed (2 times)")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    [row] = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert (row["Closed"], row["Owner"]) == ("2026-11-20", "Till, Web")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("td[data-day=closed]")).to_have_text(["2026-01-10", "2026-12-10"])
    page = visit("changes/?from=2026-11&to=2026-11", reopened)
    expect(page.locator(".ct-turns button")).to_have_text(
        ["0 items opened", "1 item closed (2 times)", "1 item reopened"]
    )
    expect(page.locator("output")).to_have_text("3 events · 2026-11-01 – 2026-11-30")


def test_filters_are_understood_or_explained(visit):
    may = "4 of 14 · 2026-05-01 – 2026-05-31"
    for address, output in (
        ("bugs/?from=2026-5-1&to=2026/05/31", may),
        ("bugs/?from=20260501&to=2026年5月", may),
        ("bugs/?from=2026-11", "4 of 14 · from 2026-11-01"),
        ("bugs/?to=2026-02-30", "14 of 14 · to=2026-02-30 is ignored: write a date as 2026-05-31"),
        ("bugs/?closed=5/1/2026", "14 of 14 · closed=5/1/2026 is ignored: write a date as 2026-05-31"),
        ("bugs/?from=2026-06&to=2026-05", "0 of 14 · the period ends before it begins"),
        ("bugs/?status=active&status=Resolved&status=Deferred&status=WontFix&status=Unfixable", "14 of 14"),
        ("bugs/?status=Fixed", "0 of 14 · nothing has status=Fixed"),
        ("bugs/?fixable=yes&rule=x", "14 of 14 · not filtered by fixable, rule"),
        (
            "changes/?from=2026-11-18&status=Open&module=x",
            "1 event · from 2026-11-18 · not filtered by status, module",
        ),
    ):
        expect(visit(address).locator("output"), address).to_have_text(output)
    page = visit("ruled-out/?date=closed&status=Open")
    expect(page.locator("output")).to_contain_text("not filtered by date, status")
    expect(page.locator(IDS).first).to_be_visible()


def test_the_text_filter_knows_ids_and_the_modules_above(visit):
    page = visit("bugs/?q=B1")
    expect(page.locator(IDS)).to_have_text(["B001"])
    page.get_by_label("Filter").fill("Booking")
    expect(page.locator(IDS)).to_contain_text(["B001", "B002", "B003", "B004", "B005"])


def test_a_phone_shows_the_newest_months_and_the_first_rows(visit):
    page = visit("", **PHONE)
    page.locator("#trend").scroll_into_view_if_needed()
    newest = page.locator(".ct-trend li").last.bounding_box()
    assert 0 < newest["x"] < newest["x"] + newest["width"] <= 360
    page.goto(f"{page.url}bugs/?status=Open")
    expect(page.locator(".ct-filters label:visible")).to_have_count(2)
    expect(page.locator(IDS).first).to_be_in_viewport()
    page.get_by_role("button", name="More filters").click()
    expect(page.get_by_label("From")).to_be_visible()
