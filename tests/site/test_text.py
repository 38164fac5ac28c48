"""Users' text stays text, and all of it reaches a page."""

import re

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cg_plugin.checks.example import BUG, CART, TREE
from tests.fuzz import exercise
from tests.helpers import (
    SAMPLE,
    SYMPTOM,
    build,
    contents,
    dead_links,
    edit,
    hrefs,
    page,
    shop,
    texts,
    words,
    write,
)
from tests.rendering import snapshot_of


def symptoms(tree, text):
    edit(tree, BUG, SYMPTOM, text)
    return lxml.html.fromstring(f"<div>{exercise(tree)}</div>").cssselect("#description + .ct-text")[0]


@pytest.mark.parametrize(
    "text",
    [
        "pkg/__init__.py and __main__ and _a_b_",
        r"C:\repo\.env, \\server\share\_x, C:\*.log and ^\[a\]\.$",
        "[error]: timeout",
        "src/**/*.py, *.js and *.ts, a*b*c, 2 * 3 * 4, f(*args, **kwargs), ~/a ~/b",
        "<script>alert(1)</script> <b>x</b> <!-- hidden --> Vec<T> &amp; &lt;",
        "[x](javascript:alert(1)) ![y](data:text/html,z) <javascript:a>",
        "handlers[name](event) and a[i][j]",
        "{{ x }} {% raw %} a | b",
        "# a shell comment",
        ">>> 1 + 1",
        "one\n    two\n\tthree",
        "cols   are   aligned",
        'Traceback (most recent call last):\n  File "a/__init__.py", line 1, in <module>\n    x = y\n    ~~^~~\nKeyError',
        "@@ -1 +1 @@\n- old\n+ new",
        "it's ` alone",
        "it`s one `two, and `main' calls `exit'",
        "One line,\\\nand the next",
        r"lib\__init__.py, %TEMP%\_old, rm dist\* out\*.o, docs\_build, ..\_x and 目录\_缓存\a",
        "make all \\\n  -j2 in C:\\dir\\\nnext",
        "parse[2](com.example.Suite), [ok](com.example.Suite) and [JEP]([x])",
        "count(*) and count(*), import a.*; import b.*; x**2 + y**2, '*' or '*', -Dtest=*It*, **/test/**",
        "_start, conf_.py, __FILE__ and 138****1234",
        ">= 3 items",
        r"logs\#1, tmp\~lock and dir\[1].txt",
        "Session.builder\\\n.start()",
        "[^a-z]: any other letter",
        "[config]: app/settings.yml",
        "totals\n------\n9.98",
        "<!-- **not** B2 [x](gone.md) -->",
    ],
)
def test_pasted_text_survives_character_for_character(tree, text):
    shown = symptoms(tree, text)
    assert shown.text_content() == text
    assert not shown.cssselect("a, img, script, b, em, h1")
    assert len(shown.cssselect("br")) == text.count("\n") or shown.cssselect("pre")


@pytest.mark.parametrize(
    ("text", "selector", "expected"),
    [
        ("是**“重点”**的", "strong", ["“重点”"]),
        ("*one* and _two_, ***three***", "em", ["one", "two", "three"]),
        ("~~gone~~", "del", ["gone"]),
        (
            "*in*/*out*, _read_/_write_, *.NET* and **Error**s",
            "em, strong",
            ["in", "out", "read", "write", ".NET", "Error"],
        ),
        (
            "https://a.example/a|b https://a.example/テスト [c](https://a.example (tip))",
            "a[href$=b], a[href$=ト], a[title=tip]",
            ["https://a.example/a|b", "https://a.example/テスト", "c"],
        ),
        (
            "It is **never\nstored**, *at\nall*, in `a\nb` or [the\nwiki](https://a.example)",
            "strong, em, code, a",
            ["never stored", "at all", "a b", "the wiki"],
        ),
        (
            "*A whole sentence.* __Two words__ **.env**",
            "em, strong",
            ["A whole sentence.", "Two words", ".env"],
        ),
        (
            "换成Redis**分批写入**以后，**上传**/**下载**和**注意：**Kafka",
            "strong",
            ["分批写入", "上传", "下载", "注意："],
        ),
        (
            r"\*not\* \[x\] 2 \* 3, a\*b, max\_retry\_count, \_id, Vec\<T>",
            "p",
            ["*not* [x] 2 * 3, a*b, max_retry_count, _id, Vec<T>"],
        ),
        (r"**C:\dir\** and `a\_b`", "strong, code", ["C:\\dir\\", r"a\_b"]),
        ("| a | b |\n|---|--:|\n| `x\\|y` | one<br>two |", "td code, td[align=right] br", ["x|y", ""]),
        (
            "Slow.[^nfs]\n\n[^nfs]: On NFS.\n\n    Always.",
            "a[href^='#note-'], .ct-note p",
            ["nfs", "On NFS.", "Always."],
        ),
        (
            "[the spec][s] and [S]\n\n[s]: https://a.example/s",
            "p, a[href='https://a.example/s']",
            ["the spec and S", "the spec", "S"],
        ),
        (
            "见 https://a.example/支付/API文档 第二节，或https://a.example/对账。访问https://a.example/x以后",
            "a",
            ["https://a.example/支付/API文档", "https://a.example/对账", "https://a.example/x"],
        ),
        (
            "(www.a.example/x), **https://a.example/a_(b)**",
            "a",
            ["www.a.example/x", "https://a.example/a_(b)"],
        ),
        ("> [!WARNING]\n> Slow.", "blockquote strong", ["Warning"]),
        ("Log: ```text\nboom\n```\n**after**", "pre, strong", ["boom", "after"]),
        ("```on the second try\nboom\n```", "p, pre", ["on the second try", "boom"]),
        ("## Environment\nLinux", "strong", ["## Environment"]),
        (r"pkg/\_\_init\_\_.py", "p", ["pkg/__init__.py"]),
        ("- a\n  - b\n- [x] c", "li li, ul > li:last-child", ["b", "☑ c"]),
        ("1. a\n\n   ```py\n   if x: pass\n   ```\n2. b", "li .ct-k", ["if", "pass"]),
        ("> quoted\n> ```\n> code\n> ```", "blockquote pre", ["code"]),
        ("| a | b |\n|---|---|\n| `x|y` | 1 | 2 |", "td", ["x|y", "1 | 2"]),
        ("200. ok\n404. lost", "ol[start='404']", ["lost"]),
        ("see https://a.example/x_y_z?q=1&r=2.", "a", ["https://a.example/x_y_z?q=1&r=2"]),
        ("![far](https://a.example/x.png)", "a, img", ["far"]),
        ("见B2和B2/A1，A2，`B2`，B22，B2.md，A9", "a", ["B2", "B2/A1", "A2"]),
    ],
)
def test_markdown(tree, text, selector, expected):
    assert texts(symptoms(tree, text), selector) == expected


TRACES = [
    "Traceback (most recent call last):\n  File \"a/__init__.py\", line 1, in <module>\n    f(*a, **b)\nKeyError: 'x'",
    "java.io.IOException: closed\n\tat a.B.<init>(B.java:3)\nCaused by: a.C: no\n\tat a.B$1.run(Native Method)\n\t... 3 more",
    "TypeError: x is not a function\n    at run (/srv/_a_/b.js:3:9)\n    at /srv/c.js:1:2",
    "goroutine 1 [running]:\nmain.f(*T)\n\t/srv/main.go:8 +0x1d",
    "@@ -1,2 +1,2 @@\n- old\n+ new",
    "├── a\n└── b",
]


@pytest.mark.parametrize("trace", TRACES)
@pytest.mark.parametrize(("first", "margin"), [("", ""), ("- ", "  "), ("> ", "> ")])
def test_a_trace_is_a_block_and_its_neighbours_are_not(tree, trace, first, margin):
    lines = ["See [this](https://a.example):", *trace.split("\n"), "It is **rare**, as B2 is."]
    shown = symptoms(tree, first + f"\n{margin}".join(lines))
    assert [each.text_content().expandtabs(1).split() for each in shown.cssselect("pre")] == [trace.split()]
    assert margin or shown.cssselect("pre")[0].text_content() == trace
    assert texts(shown, {"": "p > *", "- ": "li > :not(div)", "> ": "blockquote p > *"}[first]) == [
        "this",
        "rare",
        "B2",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "It stopped\n  at stage (two) again",
        "出现\n在 a.py:30 的循环里\n在 b.py:12 也有",
        "1. Run\n$ make\n2. Click **Save**",
        "We met\nat noon (in room 4).\nat last",
    ],
)
def test_prose_is_no_trace(tree, text):
    assert not symptoms(tree, text).cssselect("pre")


@pytest.mark.parametrize(
    "text",
    ["A1 of B2", "B2 的 A1", "B2-A1", "B2's A1", "B2 (A1)", "**B2** A1", "A1 of\nB2", "`B2` A1", "A1 in B2"],
)
def test_another_items_attempt_is_linked_there(tree, text):
    assert {href.partition("items/")[2] for href in hrefs(symptoms(tree, f"As {text}."), "a")} == {"B2/#a1"}


@pytest.mark.parametrize(
    "text", ["A1 of B9", "B9-A1", "`B2`", "    B2 indented", "[B2](https://a.example)", "$ grep B2\nB2"]
)
def test_what_is_no_link_is_no_mention(tree, text):
    assert not [href for href in hrefs(symptoms(tree, text), "a") if "#" in href or "items" in href]
    assert "Cart-module/bugs/B2.md" not in snapshot_of(tree).references.mentioned_in


def test_a_definition_serves_its_whole_file(tree):
    edit(tree, BUG, "Exact.", "Exact.\n\n[other]: B2.md\n[^1]: On NFS.")
    shown = symptoms(tree, "Like [the refund][other].[^1]")
    page_html = shown.getroottree().getroot()
    other, note = hrefs(shown, "a")
    assert (other.endswith("items/B2/"), texts(page_html, note)) == (True, ["1 On NFS."])
    assert "[other]" not in words(page_html)


def test_a_document_has_entities_and_no_comments(tree, tmp_path):
    text = "# The `total`\n\na&nbsp;b &amp; c <!-- hushed --> List<String>\n\n<!--\nhushed\n\n## Hushed\n--> End."
    edit(write(tree, {"notes.md": text}), BUG, "Total is", "`total()` is")
    site = build(tree, tmp_path / "site")
    assert texts(page(site, "documents/notes"), ".ct-text p") == ["a b & c List<String>", "End."]
    assert not [path for path, data in contents(site).items() if b"hushed" in data.lower()]
    assert texts(page(site, "documents/notes"), "h1 code") == ["total"]
    assert texts(page(site, "items/B1"), "h1 code") == texts(page(site, "bugs"), "td code") == ["total()"]


def test_a_lesson_keeps_all_its_paragraphs(tree, tmp_path):
    block = "### PC-1: Late\n\n- **Root Cause**: One.\n\n  Two.\n  - Three.\n- **Fix**: Four.\n\nAfterword."
    lessons = page(build(write(tree, {"notes.md": f"# Notes\n\n{block}"}), tmp_path / "site"), "lessons")
    assert texts(lessons, ".ct-card dd")[:2] == ["One. Two. Three.", "Four."]


_PIECES = [
    *"<>\"'&/\\`*_[]()!|#-=~{}: \n",
    "<img src=x onerror=a>",
    "](",
    "javascript:a",
    "https://a.example/",
    "```",
    " onload=",
    "B2",
    "\ufde2",
    "\ufdef",
]
_PLACES = [
    (BUG, old)
    for old in (
        "Total is",
        "Human",
        SYMPTOM,
        "The rate was right.",
        "src/total.py",
        "Round the sum.",
        "Exact.",
        "A fresh rate",
        "Round once",
    )
]
_PLACES += [
    (CART, "# Cart"),
    (CART, "Refund is"),
    ("Cart-module/bugs/tests/B1-A2.md", "500 carts"),
    ("notes.md", "Notes"),
    ("notes.md", "Words"),
]
_MARKDOWN = {
    "p",
    "br",
    "wbr",
    "ul",
    "ol",
    "li",
    "em",
    "strong",
    "del",
    "code",
    "pre",
    "blockquote",
    "hr",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "a",
    "div",
    "span",
    "h2",
    "h3",
    "h4",
    "dl",
    "dt",
    "dd",
    "sup",
}


def shape(html):
    elements = list(lxml.html.fromstring(f"<div>{html}</div>").iter())
    return {str(each.tag) for each in elements}, {name for each in elements for name in each.attrib}, elements


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    root = write(shop(tmp_path_factory.mktemp("usual")), {"notes.md": "# Notes\n\nWords"})
    return root, *shape(exercise(root))[:2]


@settings(max_examples=100)
@given(
    st.sampled_from(_PLACES),
    st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=25).map("".join),
)
def test_any_text_adds_no_element_or_attribute(usual, place, text):
    root, tags, attributes = usual
    write(root, TREE | {"notes.md": "# Notes\n\nWords"})
    edit(root, *place, f"{place[1]} {text}")
    new_tags, new_attributes, elements = shape(exercise(root))
    assert new_tags <= tags | _MARKDOWN
    findings = {"data-rule", "data-severity", "data-fixable", "data-shown"}
    assert new_attributes <= attributes | findings | {
        "data-language",
        "lang",
        "tabindex",
        "style",
        "start",
        "align",
        "title",
    }
    assert all(
        re.match(r"https?://|[.#?]|mailto:", each.get("href")) for each in elements if each.get("href")
    )
    assert all("assets/context-tree/" in each.get("src") for each in elements if each.tag == "script")


def test_titles_stay_text_in_the_theme(tree, tmp_path):
    title = '<img src=x onerror=a> {{ 7*7 }} "q" & </title>'
    edit(tree, BUG, "Total is a cent off", title)
    edit(tree, "root_index.md", "Shop", title)
    site = build(tree, tmp_path / "site")
    assert texts(page(site, "items/B1"), "head title, h1") == [f"B1 {title} - {title}", f"B1 {title}"]
    assert not any(page(site, name).cssselect("[onerror]") for name in ("", "bugs", "items/B1"))


def test_every_line_of_the_sample_reaches_a_page(sample_site):
    def letters(text):
        return re.sub(r"[\W_]", "", text)

    shown = letters(
        "".join(
            words(lxml.html.parse(path).getroot()) + "".join(lxml.html.parse(path).xpath("//@alt"))
            for path in sample_site.rglob("*.html")
        )
    )
    structure = r"^(#+ (\d\. .*|A\d|[BT]\d+ A\d|code index|Current Valid.*|当前有效.*|Related.*|关联.*|Sub|PC-.*)|NULL|```.*|CurrentAttempt.*|RefutedBy.*|Verified.*)$"
    labels = r"^(- \[?A\d[^:：]*[:：]?|(Cause|Approach|Refutation|Status|Priority|BlockedBy|Test|Date|Updated|Closed|RefutedOn|原因|方案)[:：]|\d+\.)|NULL|\]\(.*?\)"
    lines = [
        (path, line)
        for path, data in contents(SAMPLE).items()
        if path.endswith(".md") and not path.endswith("_verified.md")
        for line in data.decode().split("\n")
    ]
    assert len(lines) > 1000
    missing = [
        (path, line)
        for path, line in lines
        if not re.match(structure, line)
        and letters(re.sub(labels, "", line)).replace("InProgress", "").replace("WontFix", "") not in shown
    ]
    assert missing == []


def test_links_and_attachments(tree, tmp_path):
    files = {
        "shot one.png": b"\x89PNG",
        "page.html": "<script>1</script>",
        "art.svg": "<svg onload='1'/>",
        "unused.png": b"x",
    }
    write(tree, {f"Cart-module/bugs/{name}": content for name, content in files.items()})
    write(tmp_path, {"src/total.py": "", ".git/x": ""})
    links = "![s](shot one.png) ![v](art.svg) [h](page.html) [v](art.svg) [o](B2.md#a1) [n](../../Tax-module/) [e](tests/B1-A2.md) [c](../../../src/total.py#L3)"
    edit(tree, BUG, SYMPTOM, links)
    site = build(tree, tmp_path / "site", "--repo-url", "https://gitlab.example/a/b")
    shown = page(site, "items/B1").cssselect("#description + .ct-text")[0]
    assert hrefs(shown, "a") == [
        "../../files/Cart-module/bugs/page.html.txt",
        "../../files/Cart-module/bugs/art.svg.txt",
        "../../items/B2/#a1",
        "../../nodes/Tax-module/",
        "../../items/B1/#a2",
        "https://gitlab.example/a/b/-/blob/HEAD/src/total.py#L3",
    ]
    assert [each.get("src")[:26] for each in shown.cssselect("img")] == [
        "../../files/Cart-module/bu",
        "data:image/svg+xml;base64,",
    ]
    assert sorted(path.name for path in (site / "files").rglob("*.*")) == [
        "art.svg.txt",
        "page.html.txt",
        "shot one.png",
    ]
    assert dead_links(site) == []
