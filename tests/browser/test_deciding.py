"""What was tried in this file, what is next, and what happened this month."""

import re

import pytest
from playwright.sync_api import expect

from cg_plugin.checks.example import BUG, CART, OTHER_BUG, TAX
from tests.browser.helpers import IDS, PHONE, check_row_counts
from tests.helpers import build, cli, commit, edit, host, mkdocs, shop, texts, write
from tests.rendering import rendered_pages
from tests.reports import bugs


@pytest.mark.parametrize("path", ["ruled-out/", "code/"])
def test_a_file_is_found_however_it_is_typed(visit, path):
    page = visit(path)
    for typed in (
        "./skerry/booking/holds.py",
        "skerry\\booking\\holds.py:40",
        "/srv/app/skerry/booking/holds.py",
        'File "C:\\My code\\skerry\\booking\\holds.py", line 73, in reserve',
        "holds.py::reserve",
        "skerry/booking/holds.py:88: in reserve",
        "at Hold.reserve(holds.py:12)",
        "at Hold.Reserve() in C:\\\\app\\\\skerry\\\\booking\\\\holds.py:line 42",
        "/Users/Ann Lee/app (old)/skerry/booking/holds.py:12 +0x1d",
        "#0 /app/skerry/booking/holds.py(12): reserve()",
        "at http://localhost:3000/skerry/booking/holds.py?t=1:3:4",
    ):
        page.get_by_label("Filter").fill(typed)
        expect(page.locator("tbody tr")).to_have_count(1)
        expect(page.locator("tbody .ct-file").first).to_have_text("skerry/booking/holds.py")
    page.get_by_label("Filter").fill("/srv/app/other/holds.py")
    expect(page.locator("tbody tr")).to_have_count(0)


def test_a_row_shows_the_cause_the_change_and_the_refutation(visit, tree, tmp_path):
    edit(tree, BUG, "is stale.\n", "is stale.\n\n#### code index\n- `src/rates.py`\n  Fetch it anew.\n")
    story = re.compile(r"The tax rate is stale.*Fetch it anew.*A fresh rate gives the same", re.S)
    site = build(tree, tmp_path / "site")
    for path in ("ruled-out/?q=rates.py", "code/?q=rates.py"):
        expect(visit(path, site).locator("tbody tr")).to_have_text(story)


def test_a_part_of_code_finds_the_files_of_the_others(visit, tree, tmp_path):
    edit(
        tree, BUG, "- `src/total.py`", "".join(f"- `src/f{n}.py`\n" for n in range(700)) + "- `src/total.py`"
    )
    site = build(tree, tmp_path / "site")
    page = visit("code/1/", site)
    page.get_by_label("Filter").fill("total.py")
    page.locator("#other-parts").get_by_role("link", name="src/total.py").click()
    expect(page.locator("tr:target")).to_contain_text("Round the sum")
    page.goto(page.url.replace("code/2/", "code/1/").partition("#")[0] + "?q=round+sum")
    page.get_by_role("link", name="Search all their text").click()
    expect(page.locator(IDS)).to_have_text(["src/total.py"])
    expect(page.locator("#unsearched")).to_be_hidden()
    page = visit((site / "code/1/index.html").as_uri() + "?q=total.py")
    page.get_by_role("link", name="All files").click()
    expect(page.locator(IDS)).to_have_text(["src/total.py"])
    page.get_by_label("Search in").select_option("text")
    expect(page.locator("#unsearched a:visible")).to_have_text(["1", "2"])


def test_what_an_item_waits_for(visit, tree, tmp_path):
    blockers = {
        "B3": "B2",
        "B4": "the vendor's contract",
        "B5": "B99",
        "B6": "B1, legal",
        "B7": "B1 (its API)",
    }
    for _ in blockers:
        cli("new", "bug", "Late")
    for name, blocker in blockers.items():
        edit(tree, f"bugs/{name}.md", "Status: Open", f"Status: Open\nBlockedBy: {blocker}")
    cli("set", "B2", "status=Deferred")
    mkdocs(host(tmp_path, "rules: {blocker-not-found: 'off'}"))
    page = visit("context/next/", tmp_path / "site")
    expect(page.locator("[data-section=ready]").locator(IDS)).to_have_text(["B7"])
    expect(page.locator(".ct-blockers")).to_have_text(
        ["B2 Refund is a cent off Deferred", "the vendor's contract", "B99 No such item", "legal"]
    )


def test_priorities_in_words(visit, tree, tmp_path):
    for word in ("Soonish", "low", "High", "P2", "紧急", "Critical"):
        cli("new", "bug", "Late", "--set", f"priority={word}")
    cli("new", "bug", "Tested", "--set", "priority=High", "--set", "status=Pending")
    page = visit("next/", build(tree, tmp_path / "site", "--lang", "en"))
    expect(page.locator(IDS)).to_have_text(["B7", "B8", "B5", "B6", "B4", "B3", "B2", "B9"])
    expect(page.locator("#unranked")).to_contain_text("Soonish")
    expect(page.locator("[data-section=waiting] tbody")).to_contain_text("High")
    page.get_by_label("Priority").select_option("High")
    expect(page.locator(".ct-jumps a")).to_have_text(["Ready 1", "Waiting for acceptance 1"])
    page.goto(page.url.replace("next/?priority=High", "bugs/?priority=P0,P1&sort=priority"))
    expect(page.locator(IDS)).to_have_text(["B7", "B8", "B5", "B9"])


def test_health(visit, tree, tmp_path):
    edit(tree, CART, "Refund is a cent off", "Refund")
    edit(tree, BUG, "Round once, at the end.", "NULL")
    page = visit("", build(tree, tmp_path / "site", "--repo-url", "https://github.com/a/b"))
    page.get_by_role("link", name="2 warnings").click()
    expect(page.locator(".ct-summary tbody tr")).to_have_text(
        [re.compile(r"closed-without-record.*1\s*–", re.S), re.compile(r"title-mismatch.*1\s*1", re.S)]
    )
    page.wait_for_load_state()
    page.locator(".ct-summary td:last-child a").click()
    expect(page.locator(".ct-findings li:visible")).to_contain_text(["auto-fixable"])
    expect(page.locator("output")).to_have_text("1 of 2")
    page.get_by_label("Filter").fill("title-mismatch")
    expect(page.locator("output")).to_have_text("1 of 2")
    page.get_by_role("link", name=OTHER_BUG).click()
    expect(page.locator("h1")).to_contain_text("B2")
    expect(page.locator(".ct-source a")).to_have_attribute(
        "href", f"https://github.com/a/b/blob/HEAD/tree/{OTHER_BUG}"
    )
    page = visit("health/?rule=closed-without-record", build(tree, tmp_path / "zh", "--lang", "zh"))
    explanations = page.locator("section:visible .ct-dim").all_text_contents()
    assert len(explanations) == 2
    assert not re.search("[A-Za-z]{3}", "".join(explanations))


def test_the_overview_counts_what_the_baseline_accepts(tree, tmp_path):
    edit(tree, CART, "Refund is a cent off", "Refund")
    cli("check", tree, "--write-baseline")
    summary = texts(rendered_pages(tree)["index"], ".ct-meta a")
    assert "no errors, no warnings, 1 accepted in the baseline" in summary


@pytest.fixture(scope="module")
def months(tmp_path_factory):
    """B1 is closed in January and reopened in February, when B3 is opened and B2 closed."""
    root = tmp_path_factory.mktemp("months")
    tree = shop(root / "tree")
    commit(root, "2026-01-10")
    for step in (
        ["set", "B1", "status=Open", "Severity=Major", "Owner=[Till,Web]"],
        ["set", "B2", "status=Resolved", "Severity=minor"],
        ["new", "bug", "Late", "--set", "Severity=major"],
    ):
        cli(*step, "--tree", tree)
    commit(root, "2026-02-10")
    write(tree, {f"ideas/I{n}.md": f"# I{n} Some\n\nStatus: Proposed\n\n## 1. Idea\n" for n in range(520)})
    cli("fix", tree)
    commit(root, "2026-03-10")
    return build(tree, root / "site")


def test_a_period_in_a_table(visit, months):
    page = visit("bugs/", months)
    page.get_by_label("From").fill("2026-02-01")
    page.get_by_label("To", exact=True).fill("2026-02-28")
    expect(page.locator(".ct-turns button")).to_have_text(["1 bug opened", "1 bug closed", "1 bug reopened"])
    for change, name in (("reopened", "B1"), ("closed", "B2"), ("opened", "B3")):
        page.get_by_role("button", name=f"1 bug {change}").click()
        expect(page.locator(IDS)).to_have_text([name])
    page.reload()
    expect(page.locator(IDS)).to_have_text(["B3"])
    expect(page.locator("th[data-day]:visible")).to_have_text(["Opened"])


def test_a_period_of_changes_reaches_into_every_page(visit, months):
    expect(visit("changes/", months).locator("output")).to_be_hidden()
    page = visit("changes/?from=2026-02-01&to=2026-02-28", months)
    expect(page.locator(".ct-turns button")).to_have_text(
        ["1 item opened", "1 item closed", "1 item reopened"]
    )
    page.get_by_label("What happened").select_option("reopened")
    page.locator(".ct-changes li:visible a").first.click()
    expect(page.locator("h1")).to_contain_text("B1")
    page = visit((months / "changes/index.html").as_uri() + "?to=2026-02-28&date=reopened")
    expect(page.locator(".ct-turns button")).to_have_text(
        ["3 items opened", "2 items closed", "1 item reopened"]
    )
    page.locator(".ct-changes li:visible").get_by_text("B1: Resolved → Open").click()
    expect(page.locator("h1")).to_contain_text("B1")


def test_changes_gives_no_count_if_a_page_is_missing(visit, months):
    page = visit("changes/", months, isolated=True)
    page.route("**/changes-2.js", lambda route: route.abort())
    page.get_by_label("To", exact=True).fill("2026-02-28")
    expect(page.locator("#other-parts a:visible")).to_have_count(1)
    expect(page.locator("output")).to_have_text("up to 2026-02-28")
    expect(page.locator(".ct-turns")).to_be_hidden()


def test_a_rules_count_follows_the_filter(visit, tree, tmp_path):
    edit(tree, CART, "Refund is a cent off", "Refund")
    edit(tree, CART, "Total is a cent off", "Total")
    page = visit("health/?q=B2", build(tree, tmp_path / "site"))
    expect(page.locator("article h2")).to_have_text("title-mismatch 1 / 2 warnings")


def test_a_field_of_the_teams_own(visit, months):
    page = visit("bugs/?Severity=Major", months, isolated=True)
    expect(page.locator(IDS)).to_have_text(["B1", "B3"])
    page.get_by_label("Owner").select_option("Web")
    page.reload()
    expect(page.locator(IDS)).to_have_text(["B1"])
    page.emulate_media(media="print")
    expect(page.locator(".ct-filters label:visible")).to_contain_text(["Severity", "Owner"])
    expect(page.locator(".ct-filters label:visible")).to_have_count(2)
    page.goto(page.url.partition("?")[0] + "?status=active,Resolved&team=Web&sort=id")
    expect(page.locator("output")).to_have_text("3 of 3 · not filtered by team")


def test_an_attempts_written_day_is_in_its_period(visit):
    page = visit("bugs/?from=2026-04-13&to=2026-04-13")
    expect(page.locator(IDS)).to_have_text(["B001"])


def test_the_csv_export_ends_with_the_days(months):
    lines = cli("export", months.parent / "tree", "--format", "csv").splitlines()
    assert lines[0].endswith(",path,opened,changed,closed")
    assert lines[2].endswith(f"{OTHER_BUG},2026-01-10,2026-02-10,2026-02-10")


def test_a_phone_has_every_cell_and_no_column_is_empty(visit, months):
    page = visit("bugs/", months, **PHONE)
    for cell in (".ct-where", ".ct-tries", "[data-day]:visible"):
        box = page.locator("tbody tr").first.locator(cell).bounding_box()
        assert 0 < box["x"] + box["width"] <= 360
    expect(visit("next/", months).locator("th")).not_to_contain_text(["Closed"])


def test_the_sidebars_numbers_lead_to_their_rows(visit):
    page = visit("items/B005/")
    assert check_row_counts(page, page.locator(".ct-count")) > 5
    page.locator(".ct-title").first.click()
    expect(page.locator("h1 .ct-id")).to_be_visible()


def test_a_node_that_lists_anothers_item_is_not_empty(visit, tree, tmp_path):
    edit(tree, TAX, "## Bug\n\nNULL", "## Bug\n\n### [B2 Refund is a cent off](../Cart-module/bugs/B2.md)")
    page = visit("nodes/Tax-module/", build(tree, tmp_path / "site"))
    expect(page.locator("#listed + div").locator(IDS)).to_have_text(["B2"])
    expect(page.locator("article")).not_to_contain_text("No items")


def check_paging_and_navigation(page, row_count):
    """Check that a long table is paged, that Back returns to a row, and that a tab clears the filter."""
    expect(page.locator(IDS)).to_have_count(200)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(IDS)).to_have_count(row_count)
    row = page.locator("tbody tr").nth(235)
    row.locator(".ct-title").click()
    expect(page.locator("h1 .ct-id")).to_be_visible()
    page.go_back()
    expect(row).to_be_in_viewport()
    page.locator(".ct-bar").get_by_text("Bugs").click()
    expect(page.locator("h1")).to_have_text("Bugs")
    page.get_by_label("Filter").fill("nothing has this")
    page.locator(".ct-bar").get_by_text("Bugs").click()
    expect(page.get_by_label("Filter")).to_have_value("")
    expect(page.locator(IDS).first).to_be_visible()


def test_a_long_table_is_paged_with_scripts_and_whole_without(visit, months):
    check_paging_and_navigation(visit("items/", months), 523)
    page = visit("items/", months, java_script_enabled=False)
    expect(page.locator(IDS)).to_have_count(523)
    expect(page.locator(".ct-filters")).to_be_hidden()


def test_a_long_table_with_instant_navigation(visit, address, tmp_path):
    bugs(tmp_path / "tree", {f"B{n}": ("Late", "It is late.") for n in range(1, 241)})
    theme = "material, font: false, features: [navigation.instant]"
    mkdocs(host(tmp_path, "history: false", f"site_url: {address(tmp_path / 'site')}", theme))
    page = visit("context/items/", tmp_path / "site")
    page.wait_for_load_state("networkidle")
    check_paging_and_navigation(page, 240)
