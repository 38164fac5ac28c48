"""The Markdown that the body of a bug report becomes. All the reports are fictional."""

import pytest

from cg_plugin.importing.people import PERSON
from cg_plugin.importing.tracker.markup import report_markdown

UPLOAD = "https://github.com/user-attachments/assets/0a1b"


@pytest.mark.parametrize("is_jira", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "a_b_c -Dfoo -Dbar [INFO] x^2 y^2 *.jar lib/*.so {} ${HOME} ~/a ~/b a*b*c --- List<String>",
        r"C:\tmp\{id} \\server\share a|b Stop! see a.png! GET /v1/{code} failed",
        "*** FAILED ***",
        "+---+---+\n| a | b |\n| 1 | 2 |\n+---+---+",
        "$ cat run.sh\n# Start it\nrun *all*",
        "```sh\n# Start it\n<!-- kept -->\n\n\n![a](b.png) !a.png! [~x]\n```",
        "<project>\n  <!-- the name -->\n  <name>shop</name>\n</project>",
        "-------\n T E S T S\n-------",
    ],
)
def test_pasted_text_stays_as_typed(text, is_jira):
    assert report_markdown(text, is_jira) == text


@pytest.mark.parametrize(
    ("wiki", "markdown"),
    [
        ("h2. Steps\r\nOpen *the cart*.\r\n\xa0\r\nPay.", "**Steps**\n\nOpen **the cart**.\n\nPay."),
        ("See {code:java}a *b* {{c}}\n```{code} here", "See \n\n````java\na *b* {{c}}\n```\n````\n\n here"),
        ("{code:title=Cart.java}\n  x\n{code}", "**Cart.java**\n\n```text\n  x\n```"),
        ("{noformat}\n# never closed", "```text\n# never closed\n```"),
        ("{quote}It said\n{noformat}no{noformat}{quote}", "> It said\n>\n> ```text\n> no\n> ```"),
        ("{panel:title=Note}{color:red}Hot{color}{panel}", "**Note**\n\nHot"),
        (r"{{a_b}}, {{{}c{}}}, {{${d}}}, \{e} {*}f{*}: {-}rw{-}", "`a_b`, `c`, `${d}`, {e} **f**: -rw-"),
        ("{{a}}{{b}}", "`a` `b`"),
        ("{{{color:red}a{color}}} `{code}b{code}`", "`a` `\n\n```text\nb\n```\n\n`"),
        (" # One\n ## Inner\n #* Point\n # Two", "1. One\n   1. Inner\n   * Point\n2. Two"),
        ("# Build it\nmake -j4\n# Run it\n./shop", "\\# Build it\nmake -j4\n\\# Run it\n./shop"),
        (
            "||A||B||\n|[x|https://a.test]|{{p|q}}|",
            "| A | B |\n| --- | --- |\n| [x](https://a.test) | `p\\|q` |",
        ),
        ("[https://a.test/x] [a|b]", "<https://a.test/x> [a|b]"),
        ("!my shot.png|width=3! [^log.txt]", "(attachment: my shot.png) (attachment: log.txt)"),
        ("[log|https://a.test/secure/attachment/12/run.log]", "(attachment: run.log)"),
        ("[~reporter-one], [~accountid:1:a-b]", f"{PERSON}, {PERSON}"),
        ("[INFO] +- a\n[INFO] \\- b", "```text\n[INFO] +- a\n[INFO] \\- b\n```"),
    ],
)
def test_jira_markup(wiki, markdown):
    assert report_markdown(wiki, True) == markdown


@pytest.mark.parametrize(
    ("typed", "markdown"),
    [
        (
            "# Crash\n\n## 2. Steps ##\nopen it\n\nResult\n===\nNone",
            "**Crash**\n\n**2. Steps**\nopen it\n\n**Result**\nNone",
        ),
        ("# ./configure\n\nIt fails.", "\\# ./configure\n\nIt fails."),
        ("#!/bin/sh\n## Set up\nrun", "#!/bin/sh\n\\## Set up\nrun"),
        ("<!-- Paste it:\n```\nlog\n-->\nIt fails: `<!-- a -->`", "It fails: `<!-- a -->`"),
        ("Log:\n````\n## a\n```", "Log:\n````\n## a\n```\n````"),
        ("Run:\n\n    # Start\n    <!-- a -->", "Run:\n\n    # Start\n    <!-- a -->"),
        (
            f'![cart.png]({UPLOAD}) <img width="3" src="{UPLOAD}"> {UPLOAD}.',
            "(attachment: cart.png) (attachment) (attachment).",
        ),
        (f"[![a]({UPLOAD})](https://a.test)", "[(attachment)](https://a.test)"),
        (f"1. Open\n\n    See ![a]({UPLOAD})", "1. Open\n\n    See (attachment)"),
        ("[log](https://github.com/o/r/files/12/run.log)", "(attachment: run.log)"),
        (f"[log](/uploads/{'a' * 32}/run.log) /uploads/cart.png", "(attachment: run.log) /uploads/cart.png"),
        ("<details>\n<p>Log</p>\n</details>", "<details>\n<p>Log</p>\n</details>"),
        ("The page shows <div>x</div>", "The page shows <div>x</div>"),
        (
            '<p>[步骤]</p>\n<p>打开&nbsp;<b>购物车</b><img src="{12.png}" /></p>',
            "[步骤]\n打开 **购物车**(attachment)",
        ),
        ("First<div>a &lt; b</div><div><br></div><div>Last</div>", "First\na < b\n\nLast"),
        ("[步骤]<br />\n打开<br />\n[结果]", "[步骤]\n打开\n[结果]"),
        (
            "<h1>Steps</h1><ol><li>A<ul><li>B</li></ul></li><li>C</li></ol>",
            "**Steps**\n\n1. A\n\n   - B\n2. C",
        ),
        ("<pre># a<br>  &lt;b&gt;</pre>", "```text\n# a\n  <b>\n```"),
        (
            '<div><a href="#" data-vss-mention="version:2.0">@reporter-one</a> saw it</div>',
            f"{PERSON} saw it",
        ),
    ],
)
def test_markdown_and_html(typed, markdown):
    assert report_markdown(typed, False) == markdown


def node(kind, *content, **attrs):
    children = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    return {"type": kind, "content": children, "attrs": attrs}


def test_atlassian_document_format():
    link = {"type": "text", "text": "docs", "marks": [node("link", href="https://a.test")]}
    rows = [node("tableRow", node("tableCell", node("paragraph", text))) for text in ("A", "b|c")]
    document = node(
        "doc",
        node("heading", "Steps", level=1),
        node(
            "paragraph", node("mention", text="@reporter-one"), " read ", link, node("hardBreak"), "  <a>  b"
        ),
        node("orderedList", node("listItem", node("paragraph", node("date", timestamp="86400000"))), order=3),
        node("codeBlock", "# a\n\n  b", language="sh"),
        node("mediaSingle", node("media", id="0a1b", alt="cart.png")),
        node("table", *rows),
        node("unknown", "Kept"),
    )
    assert report_markdown(document, True) == (
        f"**Steps**\n\n{PERSON} read [docs](https://a.test)\n  <a>  b\n\n3. 1970-01-02\n\n```sh\n# a\n\n  b\n```\n\n"
        "(attachment: cart.png)\n\n| A |\n| --- |\n| b\\|c |\n\nKept"
    )


@pytest.mark.parametrize(
    "document", [{}, {"content": 3, "attrs": [], "marks": [None]}, node("doc", node("table"))]
)
def test_a_malformed_document_is_empty(document):
    assert report_markdown(document, True) == ""
