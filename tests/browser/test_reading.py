"""Reading an item or a document: on paper, with diagrams and pictures, and from one place to another."""

import json
import re
import struct
import zlib
from itertools import combinations

import pypdfium2
import pytest
from playwright.sync_api import expect

from cg_plugin.checks.example import BUG, OTHER_BUG
from tests.browser.helpers import PHONE, serious_violations
from tests.helpers import SYMPTOM, build, cli, edit, host, mkdocs, run, shop, two_trees, write

PATH = "services/checkout/pricing_rules/regional/tests/test_rounding.py::test_three_lines_are_rounded_once"
CHAIN = "graph LR\n  " + " --> ".join(f"N{n}[Station{n}]" for n in range(16))
TALL = "graph TD\n  " + " --> ".join(f"N{n}[Station{n}]" for n in range(40))
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 100"><text x="9" y="50">A drawing</text></svg>'
)
UNDRAWABLE = [
    "graph LR\n  A --> --> <b>x</b>",
    'graph LR\n  A@{ img: "https://far.example/x.png" }',
    "graph LR\n  A\n  style A fill:url(//far.example/x.svg)",
    "pie\n" + "%% x\n" * 11000,
]
STYLED = [
    'graph LR\n  A["parse_url(raw)"] --> B["img: url(x)"] --> C[Plain]\n  style A fill:#fdd\n  style B fill:#113',
    "sequenceDiagram\n  rect rgb(255, 240, 200)\n  A->>B: getUrl(id)\n  end",
]
OUTSIDE = "The image '{}' is outside the tree, and the site does not publish it. Move it into the tree."


def png(width, height):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    rows = (b"\0" + bytes(90 + x % 160 for x in range(width))) * height
    head = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (head, b"IDAT" + zlib.compress(rows), b"IEND")))


def fence(text, language=""):
    return f"```{language}\n{text}\n```\n\n"


def table(columns, word):
    cells = "".join(f"| {word}{n:02} " for n in range(columns))
    return f"{'| Head ' * columns}|\n{'|---' * columns}|\n{cells}|\n\n"


def box(width, word):
    return fence(f"┌{'─' * width}┐\n│{word:>{width}}│\n└{'─' * width}┘")


def bug(name, refuters):
    """`refuters` has, for each attempt, what refuted it."""
    attempts = "".join(
        f"### A{n}\n"
        + (f"Status: Refuted\nRefutedBy: {by}\nRefutation: No.\n" if by else "")
        + "\nCause: It.\n\n"
        for n, by in enumerate(refuters, 1)
    )
    head = f"# {name} Knots\n\nReporter: Human\nStatus: Open\nCurrentAttempt: A{len(refuters)}\n\n"
    return f"{head}## 1. Symptoms\n\nMany.\n\n## 4. Causes and Code Changes\n\n{attempts}"


FAR = "B1/A1, B1/A2, B2/A1, B2/A2"
KNOTS = {
    "B3": ["A2, A3, A4, A5, A6", "", "", "", "", ""],
    "B4": ["A5", "A5", "A5", "A5", ""],
    "B5": [f"A3, {FAR}", "A4, B1/A1", "A4, B2/A2", FAR],
    "B6": ["A4", "A3", "", "A2", "A6, A3", ""],
    "B7": [FAR, "B1/A1", "A9, B1/A2", "A9", "A6", "", "B2/A1", "B2/A2", FAR],
}
TODO = """# T1 Coupons

Reporter: Human
Status: Open
CurrentAttempt: A2

## 1. Requirements

Take coupons.

## 3. Acceptance Criteria

### A1
- Coupons add up.

### A2
- One coupon for each cart.

## 4. Approach and Code Changes

### A1
Status: Refuted
RefutedBy: A2
Refutation: A cart became free.

Approach: Sum them.

### A2
Approach: Keep the best.
"""
FILLER = "Words.\n\n" * 40
REFLECTION = f"""# Looking back

> Date: 2026-03-02 | Severity: P1

Log: ```text
moved
```

{FILLER}### PC-1: Twice (P0) — Pattern Class: haste

- **Fix**: Wait.
- **Lesson**: In a list.

{FILLER}### PC-1: Twice (P0) — Pattern Class: haste

{FILLER}Some words first.
Lesson: In a paragraph.

{FILLER}| Name | Value |
|---|---|
| Lesson | In a table. |

{FILLER}"""


def reading_tree(root):
    tree = shop(root)
    edit(
        tree,
        BUG,
        SYMPTOM,
        f"![The till](till.png) ![A sketch](art.svg) [![Away](till.png)](B2.md)\n\n`{PATH}` and {PATH}",
    )
    edit(tree, BUG, "src/total.py", PATH.partition("::")[0])
    edit(tree, BUG, "- A1: Still off.", "- [A1](tests/shot.png): Still off.")
    edit(
        tree,
        BUG,
        "Reporter: Human",
        "Reporter: Human\nPriority: P1\nDate: 2026-01-05\nUpdated: 2026-02-06\nClosed: 2026-02-07",
    )
    edit(tree, OTHER_BUG, "The refund is 9.98.", "![The queue](../../../shots/queue.png)")
    edit(tree, OTHER_BUG, "- A1: Still off.", "- [A1](../../../shots/queue.png): Still off.")
    wide = table(12, "Measured") + table(40, "Countless") + box(200, "Boxed") + box(500, "Vast")
    diagrams = [*UNDRAWABLE, "graph LR\n  A[开始] --> B"]
    files = {
        "Cart-module/bugs/till.png": png(2400, 900),
        "Cart-module/bugs/tests/shot.png": png(1600, 600),
        "Cart-module/bugs/tests/B1-A2.md": f"# B1 A2\n\nRun `jobs/ledger/nightly/reconcile_totals.py`.\n\n{table(14, 'Folded')}",
        "Cart-module/bugs/art.svg": SVG,
        "Cart-module/todos/T1.md": TODO,
        "Cart-module/memory.md": "# Memory\n\nSee B4 and [this](bugs/B5.md), but not `B6`.\n",
        "../shots/queue.png": png(9, 9),
        "wide.md": f"# Wide\n\n{wide}{fence('x = [' + '1234567,' * 60 + 'Coded]', 'python')}",
        "sketches.md": "![A sketch](Cart-module/bugs/art.svg)\n\n" * 12,
        "chain.md": f"# Chain\n\n{fence(CHAIN, 'mermaid')}",
        "styled.md": "".join(fence(source, "mermaid") for source in STYLED),
        "tall.md": f"# Tall\n\n{fence(TALL, 'mermaid')}",
        "undrawn.md": "".join(fence(source, "mermaid") for source in diagrams),
        "report.md": "---\nrelated: [B3]\n---\n# Report\n\nType: A relapse of B7\nLocation: src/total.py\n",
        "reflection.md": REFLECTION,
    }
    write(tree, files | {f"Cart-module/bugs/{name}.md": bug(name, by) for name, by in KNOTS.items()})
    cli("fix", tree, status=None)
    return tree


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    root = tmp_path_factory.mktemp("reading")
    reading_tree(root / "tree")
    write(root, {"mkdocs.yml": "plugins: [context-tree: {tree: tree, fail_on: never}]"})
    return {language: build(root / "tree", root / language, "--lang", language) for language in ("en", "zh")}


@pytest.fixture
def site(sites):
    return sites["en"]


def on_paper(page, **options):
    """The words inside the margin of 15 mm, and the first sheet."""
    pdf = pypdfium2.PdfDocument(page.pdf(**{"format": "A4"} | options))
    inside = (sheet.get_textpage().get_text_bounded(right=sheet.get_width() - 42) for sheet in pdf)
    return "\n".join(inside), pdf[0]


@pytest.mark.parametrize(
    ("look", "paper"), [(PHONE, "A4"), ({}, "A5"), ({"java_script_enabled": False}, "A4")]
)
def test_print_cuts_off_nothing(visit, site, look, paper):
    text, _ = on_paper(visit("documents/wide/", site, **look), format=paper)
    joined = "".join(text.split())
    assert all(f"Countless{n:02}" in joined for n in range(40))
    assert all(word in joined for word in ("Measured11", "Boxed│", "Vast│", "Coded]"))
    assert joined.count(",") == 60
    if "java_script_enabled" not in look:
        # These are scaled down or divided, and no word of theirs is broken.
        assert all(word in text for word in ("Measured11", "Countless39", "Vast│"))
        assert "Folded13" in on_paper(visit("items/B1/", site, **look), format=paper)[0]


@pytest.mark.parametrize(
    ("name", "words", "look"),
    [
        ("wide", ["Boxed", "Vast", "Measured11", *(f"Countless{n:02}" for n in range(40))], {}),
        ("chain", [f"Station{n}" for n in range(16)], PHONE | {"color_scheme": "dark"}),
        ("tall", [f"Station{n}" for n in range(40)], {}),
    ],
)
def test_print_divides_what_would_be_too_small_to_read(visit, site, name, words, look):
    page = visit(f"documents/{name}/", site, **look)
    if name != "wide":
        expect(page.locator(".ct-light svg")).to_be_attached()
    before = page.locator("article").text_content()
    sizes = {}
    for sheet in pypdfium2.PdfDocument(page.pdf(format="A4")):
        characters = sheet.get_textpage()
        for word in re.finditer(r"[A-Z][a-z]+\d*", characters.get_text_range()):
            _, bottom, _, top = characters.get_charbox(word.start())
            sizes[word[0]] = top - bottom
    # A capital letter is about 0.72 of the font's size.
    assert [word for word in words if sizes.get(word, 0) / 0.72 < 6] == []
    assert page.locator("article").text_content() == before


def test_print_has_every_column_of_our_tables(visit, site):
    page = visit("bugs/", site)
    cells = page.locator("tbody tr", has_text="cent off").first.locator("td:visible").all_inner_texts()
    printed = "".join(on_paper(page, format="A6")[0].split())
    assert any("2026-" in cell for cell in cells)
    assert [word for cell in cells for word in cell.split() if word not in printed] == []
    # The dates that are hidden take no room from the rest.
    assert page.locator("table").evaluate("table => +table.style.getPropertyValue('--ct-width')") < 800


def test_every_use_of_a_repeated_svg_shows(visit, site):
    assert (site / "documents/sketches/index.html").read_text().count("data:image/svg+xml;base64") == 10
    pictures = visit("documents/sketches/", site).locator(".ct-picture")
    expect(pictures.nth(11)).to_have_attribute("src", pictures.first.get_attribute("src"))


def test_a_short_path_in_a_narrow_column_breaks_at_a_slash(visit):
    text, _ = on_paper(visit("ruled-out/"))
    assert all(name in text for name in ("scan.ts", "sync.ts", "PayButton.tsx"))


def test_a_diagram_prints_whole_and_light_from_the_dark(visit, site):
    def lightness(shape):
        return int(re.search(r"\d+", shape.evaluate("each => getComputedStyle(each).fill"))[0])

    page = visit("documents/chain/", site, color_scheme="dark")
    expect(page.locator(".ct-figure svg")).to_have_count(2)
    assert lightness(page.locator(".ct-figure .node rect:visible").first) < 80
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    text, sheet = on_paper(page)
    assert "Station15" in text
    assert len(sheet.pdf) == 1
    pixels = sheet.render(scale=3, grayscale=True).to_numpy()
    _, bottom, _, top = sheet.get_textpage().get_charbox(text.index("Station8"))
    row = int(3 * (sheet.get_height() - (top + bottom) / 2))
    assert pixels[row - 8 : row + 8, 150:-150].mean() > 200
    page.get_by_title("Switch to light").click()
    expect(page.locator(".ct-dark")).to_be_hidden()
    assert lightness(page.locator(".ct-figure .node rect:visible").first) > 200


def test_a_wide_diagram_stays_readable_and_scrolls(visit, site):
    page = visit("documents/chain/", site, **PHONE)
    figure = page.get_by_role("group", name="Diagram")
    assert figure.locator("text", has_text="Station3").bounding_box()["height"] >= 12
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    figure.press("ArrowRight")
    page.wait_for_function("document.querySelector('.ct-figure').scrollLeft > 0")
    expect(page.locator(".ct-notice")).to_be_hidden()
    assert serious_violations(page) == []


def test_a_diagram_with_calls_and_fills_is_drawn_with_readable_labels(visit, site):
    def is_light(scheme, label):
        text = page.locator(f".ct-{scheme} text", has_text=label)
        return (
            int(
                re.search(
                    r"\d+",
                    text.evaluate(
                        "text => getComputedStyle([text, ...text.querySelectorAll('*')].at(-1)).fill"
                    ),
                )[0]
            )
            > 128
        )

    page = visit("documents/styled/", site, color_scheme="dark")
    expect(page.locator(".ct-figure .ct-light")).to_have_count(2, timeout=20_000)
    labels = ("parse_url(raw)", "img: url(x)", "Plain", "getUrl(id)")
    assert [is_light("dark", label) for label in labels] == [False, True, True, False]
    assert [is_light("light", label) for label in labels] == [False, True, False, False]


def test_a_diagram_that_is_not_drawn_says_why(visit, site):
    page = visit("documents/undrawn/", site)
    expect(page.locator(".ct-figure svg")).to_contain_text("开始", timeout=20_000)
    expect(page.locator(".ct-notice:visible")).to_contain_text(
        ["cannot read it", "refers to a picture", "refers to a picture", "too long"]
    )
    expect(page.locator(".ct-notice samp")).to_contain_text(re.compile("Parse error.*<b>", re.DOTALL))
    expect(page.locator(".ct-mermaid:visible")).to_have_text(UNDRAWABLE)


@pytest.mark.parametrize("script", ["mermaid.min.js", "diagrams.js"])
def test_a_diagram_says_that_its_script_did_not_load(visit, address, site, script):
    page = visit("", site, isolated=True)
    page.route(f"**/{script}", lambda route: route.abort())
    page.goto(address(site) + "documents/chain/")
    # A CSS animation delays the notice for three seconds.
    page.locator(".ct-notice").evaluate("notice => notice.getAnimations().forEach(each => each.finish())")
    expect(page.locator(".ct-notice:visible")).to_contain_text("did not load")


def test_a_diagram_says_that_it_needs_javascript(visit, site):
    notice = visit("documents/chain/", site, java_script_enabled=False).locator(".ct-notice").inner_text()
    assert "needs JavaScript" in notice
    assert "did not load" not in notice


def test_the_reasons_for_not_drawing_a_diagram_are_translated(sites):
    html = (sites["zh"] / "documents/chain/index.html").read_text()
    reasons = ["无法解析", "引用了图片", "长度上限", "加载失败", "启用 JavaScript"]
    assert [reason for reason in reasons if reason not in html] == []
    assert "is not drawn" not in html


def test_a_diagram_says_that_mermaid_is_not_installed(visit, tree, tmp_path):
    write(tree, {"chain.md": fence(CHAIN, "mermaid")})
    without = "import sys; sys.modules['mermaidx'] = None; from mkdocs.__main__ import cli; cli()"
    run("python", "-c", without, "build", cwd=host(tmp_path))
    page = visit("context/documents/chain/", tmp_path / "site")
    expect(page.locator(".ct-notice:visible")).to_contain_text("Mermaid was not installed")


@pytest.mark.parametrize(("from_file", "look"), [(True, {}), (False, PHONE)])
def test_pictures_can_be_enlarged(visit, site, from_file, look):
    page = visit((site / "items/B1/index.html").as_uri() if from_file else "items/B1/", site, **look)
    page.locator("#a1 summary").click()
    pictures, large = page.get_by_role("button", name="Enlarge"), page.locator("dialog img")
    # The one in a link stays a link.
    expect(pictures).to_have_count(3)
    for picture, key in zip(pictures.all(), (None, "Enter", "Space"), strict=True):
        picture.scroll_into_view_if_needed()
        picture.evaluate("each => each.decode()")
        picture.press(key) if key else picture.click()
        large.evaluate("each => each.decode()")
        assert large.bounding_box()["width"] > 1.19 * picture.bounding_box()["width"] > 0
        page.keyboard.press("Escape")
        expect(large).to_have_count(0)
        expect(picture).to_be_focused()
    pictures.first.click()
    if not look:
        page.get_by_role("button", name="Zoom in").press("Enter")
    assert large.bounding_box()["width"] == 2400
    page.locator("dialog > div").press("ArrowRight")
    page.wait_for_function("document.querySelector('dialog > div').scrollLeft > 0")
    assert serious_violations(page) == []
    page.get_by_role("button", name="Close").click()
    expect(large).to_have_count(0)


def test_a_picture_outside_the_tree_is_named_and_not_published(visit, sites, site):
    expect(visit("items/B2/", site).locator(".ct-notice")).to_contain_text(["outside the tree"] * 2)
    expect(visit("items/B2/", sites["zh"]).locator(".ct-notice")).to_contain_text(["没有发布"] * 2)
    expect(visit("health/", site).get_by_text("is outside the tree")).to_have_count(2)
    assert not list(site.rglob("queue*"))


def test_only_a_picture_that_nobody_publishes_is_a_finding(visit, tmp_path):
    two_trees(tmp_path, more="exclude_docs: secret.png")
    shown = ["docs/own.png", "till/linked.png", "art/through.png"]
    unshown = ["docs/secret.png", "till/unlinked.png", "loose.png"]
    write(tmp_path, dict.fromkeys(shown + unshown, png(9, 9)))
    (tmp_path / "docs/art").symlink_to(tmp_path / "art")
    notes = " ".join(f"![it](../{path})" for path in shown + unshown) + " [only a link](../loose.png)"
    write(tmp_path, {"web/notes.md": notes, "till/notes.md": "![it](linked.png)"})
    findings = json.loads(cli("check", "--format", "json"))["findings"]
    expected = sorted(OUTSIDE.format(f"../{path}") for path in unshown)
    assert [(f["rule"], f["severity"], f["message"]) for f in findings] == [
        ("unresolved-link", "warning", message) for message in expected
    ]
    assert mkdocs(tmp_path).count("is outside the tree") == 3
    page = visit("past/web/documents/notes/", tmp_path / "site")
    expect(page.locator(".ct-picture")).to_have_count(3)
    expect(page.locator(".ct-notice")).to_have_count(3)
    # On its own, the tree has no site around it.
    assert run("context-tree", "build", "web", "-o", "alone").count("is outside the tree") == 6


def test_an_included_site_and_the_theme_publish_pictures_too(visit, tree, tmp_path):
    nav = "nav: [index.md, Part: '!include ./part/mkdocs.yml']"
    host(tmp_path, more=nav, theme="material, font: false, custom_dir: look", plugins="monorepo, ")
    part = {"part/mkdocs.yml": "site_name: part\nnav: [index.md]", "part/docs/index.md": "# Part"}
    write(tmp_path, part | dict.fromkeys(("part/docs/a.png", "look/b.png"), png(9, 9)))
    write(tree, {"notes.md": "![a](../part/docs/a.png) ![b](../look/b.png)"})
    assert "outside the tree" not in cli("check") + mkdocs(tmp_path)
    expect(visit("context/documents/notes/", tmp_path / "site").locator(".ct-picture")).to_have_count(2)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_nothing_runs_through_the_label_of_an_arc(visit, sites, language):
    for name in KNOTS:
        page = visit(f"items/{name}/", sites[language])
        boxes, points, frame = page.locator(".ct-strip svg").evaluate(
            """svg => [
                [...svg.querySelectorAll(".ct-arc-label")].map(each => each.getBoundingClientRect().toJSON()),
                [...svg.querySelectorAll(".ct-arc")].flatMap(arc => Array.from({length: arc.getTotalLength()}, (_, at) => {
                    const {x, y} = arc.getPointAtLength(at).matrixTransform(arc.getScreenCTM());
                    return {left: x, right: x, top: y, bottom: y};
                })),
                svg.getBoundingClientRect().toJSON(),
            ]"""
        )
        assert boxes
        for a, b in [*combinations(boxes, 2), *((label, point) for label in boxes for point in points)]:
            apart = a["right"] <= b["left"] or b["right"] <= a["left"]
            assert apart or a["bottom"] <= b["top"] + 1 or b["bottom"] <= a["top"] + 1, name
        assert all(each["right"] <= frame["right"] and each["top"] >= frame["top"] for each in boxes), name
        page.locator(".ct-strip a").last.click()
        assert page.url.endswith(f"#a{len(KNOTS[name])}")


def test_the_strip_is_legible_with_thirty_attempts(visit, tree, tmp_path):
    write(tree, {OTHER_BUG: bug("B2", [*(f"A{n}" for n in range(2, 31)), ""])})
    cli("fix", tree, status=None)
    page = visit("items/B2/", build(tree, tmp_path / "site"), **PHONE)
    widths = page.locator(".ct-strip circle").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().width)"
    )
    assert len(widths) == 30
    assert min(widths) >= 24
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_dot_for_no_verdict_is_on_its_line(visit):
    dots = visit("bugs/").locator("tr", has_text="B010").locator(".ct-tries i")
    expect(dots.last).to_have_class("ct-None")
    assert abs(dots.first.bounding_box()["y"] - dots.last.bounding_box()["y"]) < 0.1


def test_a_long_path_breaks_at_separators_and_is_copied_whole(visit, site):
    page = visit("items/B1/", site, permissions=["clipboard-read", "clipboard-write"], **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    in_prose = page.locator("#description + div p").last
    for element in (in_prose, page.locator("#a2 dd > div code").first):
        lines = element.evaluate(
            """element => {
                const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range(), lines = [];
                let left = Infinity;
                while (walker.nextNode())
                    [...walker.currentNode.data].forEach((letter, at) => {
                        range.setStart(walker.currentNode, at), range.setEnd(walker.currentNode, at + 1);
                        const here = [...range.getClientRects()].at(-1).left;
                        if (here < left) lines.push("");
                        left = here, lines[lines.length - 1] += letter;
                    });
                return lines;
            }"""
        )
        assert len(lines) > 1
        assert all(line.endswith(("/", "::", "_", " ")) for line in lines[:-1]), lines
    in_prose.select_text()
    page.keyboard.press("Control+c")
    assert page.evaluate("navigator.clipboard.readText()").strip() == f"{PATH} and {PATH}"


def test_search_marks_a_path_that_may_break(visit, site):
    page = visit("", site)
    page.keyboard.press("/")
    page.keyboard.type("ledger/nightly/reconcile_totals.py")
    page.keyboard.press("Enter")
    expect(page.locator("#a2 details mark")).to_contain_text("ledger/nightly/reconcile_totals")


def test_a_refuted_criterion_is_marked(visit, site):
    page = visit("items/T1/", site)
    expect(page.locator(".ct-attempt").get_by_role("deletion")).to_have_text(["Coupons add up."])
    fallen, standing = page.locator("#criteria + dl dd").all()
    expect(fallen).to_contain_text("Refuted A cart became free.")
    expect(fallen.get_by_role("deletion")).to_have_text("Coupons add up.")
    expect(standing).to_have_text("One coupon for each cart.")


def test_fields_and_memory_give_back_links(visit, site):
    def mentions(name):
        return visit(f"items/{name}/", site).locator("#mentioned-in + ul a")

    for name, titles in {"B3": ["Report"], "B7": ["Report"], "B5": ["Cart › Memory"], "B6": []}.items():
        expect(mentions(name)).to_have_text(titles)
    link = mentions("B4")
    link.click()
    expect(link.page.locator("#memory:target + div")).to_contain_text("See B4")


def test_a_working_folders_memory_gives_a_back_link(visit, tmp_path):
    ovens = {"id": "M1", "title": "Ovens", "memoryDocument": "Celsius, since B1."}
    root = {"id": "R", "title": "Bakery", "bugs": [{"id": "B1", "title": "Loaves burn"}], "children": [ovens]}
    folder = write(tmp_path / ".codex/context", {"map.json": json.dumps({"v": 3, "root": root})})
    page = visit("items/B1/", build(folder, tmp_path / "site"))
    page.get_by_role("link", name="Ovens › Memory").click()
    expect(page.locator("#memory:target + div")).to_contain_text("Celsius")


def test_a_lesson_leads_to_its_own_place(visit, site):
    page = visit("lessons/", site)
    links = page.locator(".ct-card").get_by_role("link", name="Looking back")
    landed = []
    for href in links.evaluate_all("all => all.map(a => a.href)"):
        page.goto(href)
        place = page.locator(":target")
        expect(place.locator("..")).to_be_in_viewport()
        landed.append(
            place.evaluate("each => [each.id, each.parentNode.tagName, each.nextSibling.textContent]")
        )
    heading = "PC-1: Twice (P0) — Pattern Class: haste"
    assert landed == [
        ["lesson-1", "H2", heading],
        ["lesson-2", "LI", "Lesson"],
        ["lesson-3", "H2", heading],
        ["lesson-4", "P", "Lesson: In a paragraph."],
        ["lesson-5", "TD", "Lesson"],
    ]


def test_the_sample_has_dates_and_fields_of_its_own(visit):
    page = visit("items/B004/")
    expect(page.locator(".ct-meta")).to_contain_text("closed 2026-05-13")
    expect(page.locator("#a1 .ct-when")).to_have_text("2026-05-02 · refuted 2026-05-05")
    expect(page.locator(".ct-fields dd")).to_have_text(["Critical", "Payments"])
