"""Output that is pasted without a fence is shown as typed, and hides nothing of the record around it."""

import random

import lxml.html
import pytest

from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART
from cg_plugin.markdown.pasted import is_output
from cg_plugin.site.linking import Linker
from cg_plugin.site.markdown import render
from tests.console_output import output_of
from tests.helpers import SYMPTOM, cli, edit, shop, texts, write
from tests.rendering import item_page, rendered_pages, site_of, snapshot_of

TRACEBACK = """Traceback (most recent call last):
  File "/srv/shop/__init__.py", line 2, in total
    return items["a"] * 2 + items["c"] / 0
           ~~~~~^^^^^
  File "/srv/shop/tax.py", line 9, in rate
    return a / b
           ~~^~~
ZeroDivisionError: division by zero"""
UNDERLINE = "10 foo(bar);\n   ~~~"
TABLES = [
    "+----+------+\n| id | name |\n+----+------+\n|  1 | _a_  |\n+----+------+",
    " id | name\n----+------\n  1 | *a*\n(1 row)",
    "NAME     READY   STATUS\nweb-1    0/1     CrashLoopBackOff\nworker   1/1     Running",
    "id\tname\tnote\n1\ta rather long name\t_x_",
    "名称    状态\n订单    失败",
]
OUTPUT = [
    TRACEBACK,
    UNDERLINE,
    *TABLES,
    "foo(bar);\n~~~\nbaz(x);\n~~~",
    "At line:1 char:1\n+ Get-Item C:\\x\n+ ~~~~~~~~~~~~~\n    + CategoryInfo : ObjectNotFound: (C:\\x:String)",
    "+ Get-Item C:\\x\n+ ~~~~~~~~~~~~~\n    + CategoryInfo : …",
    "- timeout = 30\n+ timeout = 60",
    "- The old words.\n+ The new words.",
    "@@ -1,6 +1,6 @@\n # Title\n\n-- one\n+- two\n ```\n code\n ```",
    ">       assert total == 4\nE       assert 3 == 4",
    "    def test_total():\n>       assert total == 4\nE       assert 3 == 4\n\ntest_a.py:4: AssertionError",
    "* Trying …\n> GET /v1/x\n< HTTP/1.1 500",
    "*   Trying 127.0.0.1:80...\n* Connection refused",
    "+ cd /tmp\n+ echo ok\nok",
    "++ date\n+ now=today",
    "> shop@1.0.0 test\n> jest",
    "> Task :app:test FAILED",
    "* What went wrong:\nExecution failed for task ':app:test'.\n> There were failing tests.\n\n* Get more help",
    "* * * * * /usr/bin/job",
    "* 5 * * * /usr/bin/job",
    "\\- org.example:core:jar",
    "[INFO] +- org.example:api:jar\n[INFO] \\- org.example:core:jar",
    "error[E0382]: borrow of moved value: `s`\n --> m.rs:1:5\n  |\n1 | let t = s;\n  |         ^ moved",
    "a.c:2:3: warning: unused `p'\n    2 | char *p, *q;\n      |       ^~~",
    "/**\n * Adds *two* numbers.\n */",
    'Traceback (most recent call last):\n  File "a.py", line 3, in t\nAssertionError: 1\n  hello world\n- foo',
    "- Expected  - 1\n+ Received  + 0\n\n  Array [\n    1,\n-   2,\n  ]",
    "Installed 1 package\n - requests==2.0\n + requests==2.1",
    "- timeout = 30\n\n+ timeout = 60",
    'File "a.py", line 2, in f\n    return handlers[name](os.sep)\n           ~~~~^^^\nKeyError: 1',
    "3 handlers[0](a.b);\n  ~~~~~~~~",
    "3a4\n> This line is new.",
    "> Configure project :app\n> Could not resolve all files for configuration.",
    f"commit {'5e' * 20}\nAuthor: reporter-one\nDate:   Fri May 1 2026\n\n    Round the total once",
    "- name: build\n  run: make",
    "$ ls *.c *.h\n# not a heading\nIt says *this* too.",
]
PROSE = [
    ("- one\n  - two\n    - three\n- four", "li", 4),
    ("* one\n* two\n\n1. Run `make`\n2. Open src/a.py:12", "li", 4),
    ("+ First point\n+ Second point", "li", 2),
    ("Steps:\n- `a.py:3`: set x = 1;\n- call run()", "li", 2),
    ("- 先清空缓存\n- 再重试\n\n> 用户说：还是不行", "li, blockquote", 3),
    ("The customer wrote:\n> It still fails on Mondays.\n>\n> Please call.", "blockquote p", 2),
    ("> see B2/A1", "blockquote a", 1),
    ("| a   | b   |\n|-----|-----|\n| one | two |", "td", 2),
    ("It is *slow*.  It is **wrong**.\nIt is _late_.  See [this](https://a.example).", "em, strong, a", 4),
    ("> [!WARNING]\n> Never pass --force here", "p", 2),
    ("> 调用 getUser() 返回 null", "blockquote", 1),
    ("> Bob: it fails when I call save() twice", "blockquote", 1),
    ("2026-05-01 10:32:11 左右，用户反馈点击 `支付` 后白屏。\n重启之后恢复正常。", "code", 1),
    ("/api/orders: returns `500` when the cart is *empty*.", "code, em", 2),
    ("Login fails on Safari 17.1.2\nOnly with --private mode", "p", 1),
    ("调用 getUser() 返回 null\n页面 /profile 白屏", "p", 1),
    ("Timeline\n\n10:32:11 the worker restarted and we lost the queue.\n10:35:00 We rolled back.", "p", 2),
    ("One.\n\n---\n\nTwo.", "hr", 1),
]


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    links = site_of(snapshot_of(shop(tmp_path_factory.mktemp("shop"))))[0].links
    return lambda text, document=False: lxml.html.fromstring(
        f"<div>{render(text, Linker(links, BUG, None), document)}</div>"
    )


def blocks(element):
    return [each.text_content() for each in element.cssselect("pre")]


@pytest.mark.parametrize("output", OUTPUT)
def test_output_is_one_block_and_the_prose_around_it_is_prose(tree, output):
    edit(tree, BUG, SYMPTOM, f"It *fails* like this:\n\n{output}\n\nIt is *rare*, as B2 is.")
    symptoms = item_page(tree, "B1").cssselect("#description + .ct-text")[0]
    assert (blocks(symptoms), texts(symptoms, "em, a")) == ([output], ["fails", "rare", "B2"])
    assert is_output(output)


@pytest.mark.parametrize("output", [TRACEBACK, UNDERLINE, TABLES[0]])
def test_prose_needs_no_blank_line_around_output(shown, output):
    page = shown(f"It *fails* like this:\n{output}\nThat is *all* we know.")
    assert (blocks(page), texts(page, "em")) == ([output], ["fails", "all"])


def test_a_banner_keeps_its_rules_at_the_edges_of_a_section(tree):
    banner = "----------\n T E S T S\n----------"
    edit(tree, BUG, SYMPTOM, banner)
    assert item_page(tree, "B1").cssselect("#description + .ct-text")[0].text_content() == banner


@pytest.mark.parametrize(("text", "selector", "count"), PROSE)
def test_markdown_that_people_write_is_rendered(shown, text, selector, count):
    assert (blocks(shown(text)), len(shown(text).cssselect(selector))) == ([], count)
    assert not is_output(text)


@pytest.mark.parametrize(
    "text",
    [
        " - requests==2.0\n + requests==2.1",
        "> vite build",
        "> 1 + 1\n2\n> x\nundefined",
        "> Host: example\n> User-Agent: curl",
        "Could not resolve all files.\n> Could not find the library.",
        r"The pattern \[(.*)\] never matches.",
        r"sed 's/\[a\]/b/'",
        r"find . -name \*foo",
        "card ****1234****",
        'The tag <img src="shot.png" class="hero" loading=lazy> is not lazy.',
    ],
)
def test_a_doubtful_mark_is_shown(tree, text):
    edit(tree, BUG, SYMPTOM, text)
    assert (
        item_page(tree, "B1").cssselect("#description + .ct-text")[0].text_content().split() == text.split()
    )
    assert not snapshot_of(tree).report.findings


def test_a_fence_may_begin_with_a_blank_line(shown):
    assert blocks(shown("Output:\n~~~\n\nfoo\n~~~")) == ["\nfoo"]


def test_tab_stops_are_past_the_widest_cell(shown):
    page = shown("id\tname\tnote\n1\ta rather long name that goes on\tand on")
    assert page.cssselect("code")[0].get("style") == "tab-size: 33"


@pytest.mark.parametrize("table", TABLES)
def test_columns_do_not_wrap(shown, table):
    assert shown(table).cssselect(".ct-aligned[tabindex]")
    assert shown(f"```text\n{table}\n```").cssselect(".ct-aligned")


@pytest.mark.parametrize("row", [r"|C:\logs\|fail|", r"|fail|C:\logs\|"])
def test_a_path_may_end_a_cell(shown, row):
    assert sorted(texts(shown(f"|a|b|\n|-|-|\n{row}"), "td")) == ["C:\\logs\\", "fail"]


def test_a_documents_comment_stays_hidden_next_to_output(shown):
    page = shown("$ make\nok <!-- hushed\nx = 1;\ny = hushed();\n-->", document=True)
    assert "hushed" not in page.text_content()


NAMES = r"""C:\proj\__pycache__ C:\proj\app\__pycache__ app\[slug] a\@scope\_x docs\_build\_static \\host\_share
__init__.py _private *.log **/*.py a*b x**2 f(*args) **kwargs char *p; ~/a ~one~ `quoted' it`s &amp; <T> a[i](x)
^\[a\]$ \d+\.\* {*}x{*} #1 | $HOME the and failed 总额""".split()
NAMES.append("C:\\Program Files\\")


def test_every_typed_character_is_shown(shown):
    """Nothing in these texts is meant as markup, so only white space may differ."""
    chance = random.Random(1)

    def words():
        lines = (" ".join(chance.choices(NAMES, k=chance.randint(1, 6))) for _ in range(chance.randint(1, 3)))
        return "\n".join(f"See {line}" for line in lines)

    for _ in range(600):
        parts = [
            chance.choice(OUTPUT) if chance.random() < 0.5 else words() for _ in range(chance.randint(1, 4))
        ]
        text = "\n\n".join(parts)
        assert "".join(shown(text).text_content().split()) == "".join(text.split()), text


@pytest.mark.parametrize("runner", ["pytest", "unittest", "jest", "vitest", "go", "maven", "gradle"])
def test_a_test_run_is_output(runner):
    assert is_output(output_of(runner))


def test_output_may_have_sentences_of_its_own():
    assert is_output("On branch main\nUntracked files:\n  (use git add)\n\ta.py\n\nnothing added to commit")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The total is off.",
        f"It crashes:\n\n{TRACEBACK}",
        f"{TRACEBACK}\n\nIt happens on Mondays only.",
        f"```\n{TRACEBACK}\n```",
    ],
)
def test_a_text_with_a_writers_words_or_fence_is_not_output(text):
    assert not is_output(text)


def outline(tree):
    item = load_tree(tree).find("B1")
    return sorted(item.parts), [(each.id, each.status) for each in item.attempts], bool(item.conclusion)


PLACES = [SYMPTOM, "The tax rate is stale.", "Each line is rounded.", "Exact."]


@pytest.mark.parametrize(("first", "second"), [(0, 1), (0, 2), (1, 2), (0, 3), (2, 3)])
@pytest.mark.parametrize(
    ("opener", "closer"),
    [
        (UNDERLINE, UNDERLINE),
        ("foo\n~~~\nbar", "foo\n~~~\nbar"),
        ("foo\n~~~\nerror TS2304", UNDERLINE),
        ("Result\n~~~~~~\ntext", "Result\n~~~~~~\ntext"),
        ("```md\ncut off", "cut off\n```"),
        ("```\ncut off", "cut off\n```"),
        ("```text\ncut off", "```\ncut off"),
        ("```\ncut off", "```\nwhole\n```"),
        ("````\ncut off", "````text\nwhole\n````"),
        ("<!-- cut off", "-->"),
        ("<!--\n<a>", "</a> -->"),
    ],
)
def test_no_text_hides_a_section_or_an_attempt(tree, opener, closer, first, second):
    before = outline(tree)
    edit(tree, BUG, PLACES[first], f"{PLACES[first]}\n\n{opener}")
    edit(tree, BUG, PLACES[second], f"{PLACES[second]}\n\n{closer}")
    assert outline(tree) == before


def test_an_attempt_that_nothing_else_names_is_not_hidden(tree):
    causes = "".join(f"### A{n}\n\nCause: it prints\nResult\n~~~~~~\ntext\n\n" for n in (1, 2))
    write(tree, {BUG: f"# B1 Total\n\n## 1. Symptoms\n\nOff.\n\n## 4. Causes and Code Changes\n\n{causes}"})
    assert [each.id for each in load_tree(tree).find("B1").attempts] == ["A1", "A2"]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("fence", ["```", "~~~"])
@pytest.mark.parametrize(
    "inside", ["### A3\nStatus: Refuted", "log\n\n## 5. Tests\n\n- A7: x", "# B9\n\n## 1. Symptoms\n\n### A3"]
)
def test_a_real_fence_keeps_its_headings_as_text(tree, place, fence, inside):
    before = outline(tree)
    edit(tree, BUG, place, f"{place}\n{fence}\n{inside}\n{fence}")
    assert outline(tree) == before
    assert inside in blocks(item_page(tree, "B1"))


@pytest.mark.parametrize(
    "title",
    [r"src\__init__.py", "::before is lost", r"app\[slug] and docs\_build", r"a\[0\]", ":hover", "|| fails"],
)
def test_a_title_is_as_typed(tree, title):
    cli("set", "B1", f"title={title}")
    pages = rendered_pages(tree)
    assert load_tree(tree).find("B1").title == title
    assert texts(pages["items/B1"], "h1") == [f"B1 {title}"]
    assert title in pages["bugs"].text_content()
    assert title.partition("[")[0] in (tree / CART).read_text()
    assert not snapshot_of(tree).report.findings


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("![](Screenshot 2026-05-01 at 10.32.11 AM.png)", "Screenshot 2026-05-01 at 10.32.11\u202fAM.png"),
        ("![](Screenshot at 10.32.11\u202fAM.png)", "Screenshot at 10.32.11\u202fAM.png"),
        ('<img width="300" src="shot.png" onerror="a">', "shot.png"),
        ("![[Pasted image.png]]", "Pasted image.png"),
        ("![[Pasted image.png|300]]", "Pasted image.png"),
    ],
)
def test_a_picture_is_shown_or_reported(tree, typed, name):
    edit(tree, BUG, SYMPTOM, typed)
    assert len(snapshot_of(tree).report.findings) == 1
    assert typed.replace("\u202f", " ") in item_page(tree, "B1").text_content()
    write(tree, {f"Cart-module/bugs/{name}": b"\x89PNG"})
    [picture] = item_page(tree, "B1").cssselect(".ct-text img")
    assert ("onerror" in picture.attrib, list(snapshot_of(tree).report.findings)) == (False, [])
