"""What holds on every page: language, colour, phone, print, keyboard, and wherever the site is put."""

import re

import pytest
from playwright.sync_api import expect

from cg_plugin.checks.example import BUG, CART
from tests.browser.helpers import DESKTOP, PHONE, serious_violations
from tests.helpers import SYMPTOM, build, edit, host, mkdocs, write

REPORT = "documents/通知-module/短信-node/重复发送修复报告/"
PAGES = [
    "",
    "bugs/",
    "items/B001/",
    "items/T001/",
    "nodes/Booking-module/",
    "next/",
    "ruled-out/",
    "code/",
    "changes/",
    "lessons/",
    "health/",
    REPORT,
]
# Together, these pages have every pair of text and background colours that occurs in PAGES.
COLOUR_PAGES = ["items/B001/", "items/T001/", "bugs/", "health/"]


def open_all_details(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


def show_search_results(page):
    page.keyboard.press("/")
    page.keyboard.type("cache")
    expect(page.locator("#ct-results a").first).to_be_visible()


def test_axe_finds_nothing_serious_and_nothing_overflows(visit, address, sample_site_with_history):
    without_contrast = {"color-contrast": {"enabled": False}}
    fits = "document.documentElement.scrollWidth <= innerWidth"
    page = visit("", sample_site_with_history, **PHONE)
    # The header and the drawer of a phone are the same on every page, so all rules check them only once.
    show_search_results(page)
    assert serious_violations(page, rules=without_contrast) == []
    for path in PAGES:
        # The theme makes scrolling code blocks focusable some time after a resize, so load at the narrow size.
        page.set_viewport_size(PHONE["viewport"])
        page.goto(address(sample_site_with_history) + path)
        open_all_details(page)
        assert serious_violations(page, runOnly=["scrollable-region-focusable"]) == [], path
        assert page.evaluate(fits), path
        page.set_viewport_size(DESKTOP["viewport"])
        assert serious_violations(page, rules=without_contrast) == [], path
        assert page.evaluate(fits), path


@pytest.mark.parametrize(("preference", "scheme"), [("light", "default"), ("dark", "slate")])
def test_colours_have_enough_contrast(visit, address, sample_site_with_history, preference, scheme):
    rules = ["color-contrast", "link-in-text-block"]
    page = visit("", sample_site_with_history, color_scheme=preference)
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", scheme)
    show_search_results(page)
    assert serious_violations(page, runOnly=rules) == []
    for path in COLOUR_PAGES:
        page.goto(address(sample_site_with_history) + path)
        open_all_details(page)
        assert serious_violations(page, runOnly=rules) == [], path


def test_long_things_do_not_break_a_phone(visit, address, tree, tmp_path):
    long = "x" * 300
    for path, old, new in (
        (BUG, "Total is", long),
        (BUG, "src/total.py", f"src/{long}.py"),
        (CART, "# Cart", f"# {long}"),
        (BUG, "A fresh", long),
    ):
        edit(tree, path, old, new)
    edit(tree, BUG, SYMPTOM, f"```\n{long}\n```\n\n{'| cell ' * 30}|\n{'|---' * 30}|\n{'| a ' * 30}|")
    site = build(tree, tmp_path / "site")
    page = visit("", site, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for path in ("items/B1/", "bugs/", "code/", "ruled-out/", "nodes/Cart-module/", "health/"):
        page.goto(address(site) + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    page.locator(".md-header [for=__drawer]").click()
    expect(page.locator(".ct-tree").get_by_text("Tax")).to_be_in_viewport()


def test_chinese_follows_the_theme_or_else_the_tree(visit, tree, tmp_path):
    mkdocs(host(tmp_path, theme="material, font: false, language: zh"))
    page = visit("context/items/B1/", tmp_path / "site")
    expect(page.locator(".ct-meta .ct-badge")).to_have_text("已验证解决")
    expect(page.locator("#description + div")).to_have_attribute("lang", "en")
    write(tmp_path, {"zh/root_index.md": "# 商店\n\n## Bug\n"})
    expect(visit("", build(tmp_path / "zh", tmp_path / "alone")).locator(".ct-bar")).to_have_text("概览")
    expect(visit("items/B013/").locator("#description + div")).to_have_attribute("lang", "zh")


def test_print_unfolds_evidence_and_code_has_colour(visit):
    page = visit("items/B001/", isolated=True)
    keyword = page.locator("#a2 .ct-k").first
    expect(keyword).to_be_hidden()
    page.emulate_media(media="print")
    assert keyword.evaluate("each => each.checkVisibility()")
    assert keyword.evaluate("each => getComputedStyle(each).color != getComputedStyle(each.parentNode).color")
    expect(page.locator(".ct-bar")).to_be_hidden()


def test_by_keyboard_alone(visit):
    page = visit("items/B001/")
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.tagName") == "SUMMARY":
            break
    page.keyboard.press("Enter")
    expect(page.get_by_text("test_last_space_goes")).to_be_visible()
    assert all(
        re.search("Refuted|Confirmed", label)
        for label in page.locator(".ct-strip g:has(circle)").all_text_contents()
    )


def test_from_a_file(visit, sample_site):
    page = visit((sample_site / "index.html").as_uri())
    page.locator(".ct-total").first.get_by_role("link", name="2 pending").click()
    expect(page.locator("tbody tr")).to_have_count(2)
    page.keyboard.press("/")
    page.keyboard.type("h_9a07")
    page.keyboard.press("Enter")
    expect(page.locator("#a3 details mark")).to_have_text("h_9a07")


def test_with_instant_navigation(visit, address, tree, tmp_path):
    theme = "material, font: false, features: [navigation.instant]"
    mkdocs(host(tmp_path, "", f"site_url: {address(tmp_path / 'site')}", theme, "search, "))
    page = visit("", tmp_path / "site")
    page.wait_for_load_state("networkidle")
    page.evaluate("window.sameWindow = true")
    boxes = page.locator(".md-search__input:visible, .ct-search input:visible")
    page.get_by_role("link", name="Context tree").click()
    page.locator(".ct-bar").get_by_text("Bugs").click()
    page.get_by_label("Filter").fill("refund")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="B2", exact=True).click()
    page.locator("#a1 .ct-head a").click()
    expect(page.locator("h1")).to_contain_text("B1")
    expect(page.locator("#a1")).to_have_css("outline-style", "solid")
    expect(boxes).to_have_count(1)
    page.keyboard.press("/")
    page.keyboard.type("refund")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("B2")
    page.go_back()
    expect(page.locator("#ct-results a:visible").first).to_contain_text("B2")
    page.locator(".ct-search input").fill("500 carts")
    page.keyboard.press("Enter")
    expect(page.locator("#a2 details mark")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("lighthouse")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Home")
    expect(page.locator(".ct-search")).to_have_count(0)
    expect(boxes).to_have_count(1)
    assert page.evaluate("window.sameWindow")


@pytest.mark.parametrize("theme", ["mkdocs", "readthedocs"])
def test_under_a_built_in_theme(visit, tree, tmp_path, theme):
    mkdocs(host(tmp_path, theme=f"{theme}, highlightjs: false", plugins="search, "))
    page = visit("context/bugs/?status=Open", tmp_path / "site")
    expect(page.locator(".ct-table tbody tr")).to_have_count(1)
    page.keyboard.press("/")
    page.keyboard.type("500 carts")
    page.keyboard.press("Enter")
    expect(page.locator("#a2:target")).to_be_visible()


def test_a_box_drawing_keeps_its_shape_with_chinese_in_it(visit):
    edges = (
        visit(REPORT)
        .locator(".ct-diagram code")
        .evaluate(
            """code => {
            const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT), range = new Range(), lines = {};
            let line = 0;
            while (walker.nextNode())
                [...walker.currentNode.data].forEach((char, at) => {
                    if (char == "\\n") return line++;
                    range.setStart(walker.currentNode, at), range.setEnd(walker.currentNode, at + 1);
                    lines[line] = range.getBoundingClientRect().right;
                });
            return [lines[0], lines[1], lines[2]];
        }"""
        )
    )
    assert max(edges) - min(edges) < 1.5
