"""A release leads to a table of its fixes, which can be downloaded."""

import csv
import io

from playwright.sync_api import expect

from tests.helpers import build, cli


def test_the_table_and_its_csv_filter_by_release(visit, tree, tmp_path):
    for title, release in (("Early", "1.9"), ("Late", "1.10"), ("Also late", "v1.10.0")):
        cli("new", "bug", title, "--set", "status=Resolved", "--set", f"FixedIn={release}")
    page = visit("releases/", build(tree, tmp_path / "site", "--lang", "en"))
    expect(page.locator(".ct h2")).to_have_text(["1.10", "1.9"])
    page.get_by_role("link", name="2 fixes").click()
    expect(page.locator("tbody .ct-title")).to_have_text(["Late", "Also late"])
    page.get_by_label("Release").select_option("1.9")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert [(row["Title"], row["Release"]) for row in rows] == [("Early", "1.9")]
