"""A reviewer's questions, each answered within three clicks of the home page."""

import csv
import io
import re

from playwright.sync_api import expect

from tests.browser.helpers import IDS, check_row_counts
from tests.helpers import build, cli


def test_what_do_we_believe_and_what_did_we_get_wrong(visit):
    page = visit("")
    page.get_by_role("link", name="B001", exact=True).click()
    expect(page.locator(".ct-conclusion")).to_contain_text("A hold that has expired")
    expect(page.locator(".ct-strip .ct-arc")).to_have_count(2)
    expect(page.locator(".ct-contents")).to_contain_text(re.compile(r"A1 Refuted.*A2 Confirmed", re.S))
    page.locator("#a3 .ct-head a").click()
    expect(page.locator("#a4")).to_have_css("outline-style", "solid")
    expect(page.locator("#a4")).to_be_in_viewport()
    page.locator(".ct-strip a").first.click()
    expect(page.locator("#a4")).to_have_css("outline-style", "none")


def test_criteria_and_discussion(visit):
    expect(visit("items/T001/").locator("#criteria + dl dt")).to_have_text(["A1", "+ A2", "+ A3"])
    expect(visit("items/I002/").locator("#discussion + dl dt")).to_have_text(["C1", "C2"])


def test_every_number_on_the_overview_leads_to_its_rows(visit, sample_site_with_history):
    page = visit("", sample_site_with_history)
    expect(page.locator("time[data-age]").first).to_have_text(re.compile(r"[1-9]\d* days"))
    assert check_row_counts(page, page.locator("article a[href*='?'], .ct-total a")) > 25


def test_which_bugs_are_open_in_a_module(visit):
    page = visit("bugs/")
    page.locator("[name=module]").select_option(value="Booking-module")
    page.locator("[name=status]").select_option(value="active")
    expect(page.locator(IDS)).to_have_text(["B001", "B003", "B005"])
    page.get_by_role("button", name="Priority").click()
    page.get_by_role("button", name="Priority").press("Enter")
    page.reload()
    expect(page.locator(IDS)).to_have_text(["B005", "B003", "B001"])
    expect(page.locator("output")).to_have_text("3 of 14")
    page.locator("[name=priority]").select_option("P1")
    expect(page.locator(IDS)).to_have_text(["B003"])
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Filter").fill("短信 半夜")
    expect(page.locator(IDS)).to_have_text(["B013"])


def test_natural_order_and_csv(visit, tree, tmp_path):
    for number in range(9):
        cli("new", "bug", f'=1+{number} "中文", x')
    page = visit("bugs/?sort=-id&q=中文", build(tree, tmp_path / "site", "--lang", "en"))
    expect(page.locator(IDS)).to_have_text([f"B{n}" for n in range(11, 2, -1)])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    text = download.value.path().read_bytes().decode()
    assert text[0] == "\ufeff"
    assert list(csv.reader(io.StringIO(text[1:])))[1] == ["B11", '\'=1+8 "中文", x', "Open", "1", "Shop"]


def test_has_this_been_tried(visit):
    page = visit("")
    page.locator(".ct-bar").get_by_text("Ruled out").click()
    page.get_by_label("Filter").fill("clocks")
    expect(page.locator("tbody td")).to_contain_text(
        ["B001/A3", "clocks differ", "expired for four minutes", "A4"]
    )
    page.locator(".ct-by a").click()
    expect(page).to_have_url(re.compile("items/B001/#a4"))


def test_what_happened_in_this_file(visit):
    page = visit("")
    page.locator("#files + table").get_by_role("link", name="skerry/timetable/parse.py").click()
    row = page.locator("tr:target")
    expect(row.locator(".ct-badge")).to_have_text(["Refuted", "Refuted", "Confirmed", "Confirmed"])
    expect(row.get_by_role("link", name=":64")).to_have_attribute(
        "href", "https://github.com/example/skerry/blob/HEAD/skerry/timetable/parse.py#L64"
    )


def test_what_else_is_connected(visit):
    page = visit("items/B003/")
    page.get_by_role("link", name="B001/A4").click()
    expect(page.locator("#mentioned-in + ul")).to_contain_text("B003")
    expect(page.locator("#same-files + ul")).to_contain_text("B004")


def test_how_is_the_project_laid_out(visit):
    page = visit("items/B005/")
    expect(page.locator(".ct-tree [aria-current]")).to_have_text("Refunds")
    page.locator(".ct-tree").get_by_text("Timetable").click()
    expect(page.locator(".ct-tree")).to_contain_text("Feed import")


def test_which_fixes_are_proven(visit):
    page = visit("")
    page.get_by_role("link", name="1 verified by their tests").click()
    expect(page.locator("tbody tr td:first-child")).to_have_text(["B004"])
    page.get_by_label("Proof").select_option("asserted")
    expect(page.locator("tbody .ct-proof")).to_have_text(["Asserted"] * 4)
