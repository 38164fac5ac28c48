"""The size of the pages, and the work that it takes to make them, stay in proportion to the files."""

import cProfile
import pstats

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART, TREE
from tests.helpers import SYMPTOM, cli, edit, hrefs, shop, texts, words, write
from tests.rendering import render_pages, site_of, snapshot_of

pytestmark = pytest.mark.timeout(120)

BUGS = "Cart-module/bugs/"
TESTS = "## 5. Tests\n\n"


def pages_of(root):
    return render_pages(*site_of(snapshot_of(root)))


def page_of(root, name="items/B1"):
    return lxml.html.fromstring(pages_of(root)[name])


def numbered(count, text, separator=""):
    return separator.join(text.replace("@", str(number)) for number in range(1, count + 1))


def prose(count):
    return "some words " * count + "end"


def symptom(text):
    return {BUG: TREE[BUG].replace(SYMPTOM, text)}


def record(text, title="Slow"):
    return {BUG: f"# B1 {title}\n\nStatus: Open\n\n## 4. Causes and Code Changes\n\n{text}"}


def sparse_table(columns, rows):
    return "|a" * columns + "|\n" + "|-" * columns + "|\n" + numbered(rows, "r@\n") + "\n"


def definition(length):
    return f'[a]: https://a.example/{"x" * length} "{prose(length // 4)}"\n\n'


def picture(count):
    return {f"{BUGS}a.svg": f"<svg>{prose(count)}</svg>"}


REPEATED = {
    "short rows": lambda n: symptom(sparse_table(n // 2, n // 2)),
    "a definition": lambda n: symptom("[a] " * n + "\n\n" + definition(n * 4)),
    "a label over two lines": lambda n: symptom(
        "[a b]\n\n" + "> [a\n> b]\n\n" * n + definition(n * 4).replace("[a]", "[a b]")
    ),
    "a picture": lambda n: symptom("![](a.svg) " * n) | picture(n),
    "a picture as evidence": lambda n: record(TESTS + "- [A1](a.svg)\n" * n) | picture(n),
    "an evidence file": lambda n: record(TESTS + numbered(n, "- [A@](a.md)\n")) | {f"{BUGS}a.md": prose(n)},
    "a log": lambda n: record(TESTS + "- [A1](a.log)\n" * n) | {f"{BUGS}a.log": prose(n)},
    "an entry for many attempts": lambda n: record(f"{TESTS}- {numbered(n, 'A@', ', ')}: {prose(n)}"),
    "an entry with more lines": lambda n: record(f"{TESTS}- {numbered(n, 'A@', ', ')}:\n  {prose(n)}"),
    "an entry for many files": lambda n: record(
        f"### A1\n#### code index\n- {numbered(n, '`a@.py`', ', ')} {prose(n * 2)}"
    ),
    "an item's title": lambda n: record(numbered(n, "### A@\nStatus: Refuted\n\n"), prose(n)),
    "a document's title": lambda n: {"notes.md": f"# {prose(n)}\n\n" + numbered(n, "a@.py:1\n\n")},
    "a node's title": lambda n: (
        {CART: TREE[CART].replace("Cart", prose(n * 2), 1)}
        | {f"{BUGS}B{number}.md": "Status: Open" for number in range(3, n // 4)}
    ),
    "a reflection's fields": lambda n: {
        "notes.md": f"---\nSeverity: {prose(n)}\nRecurrence: {prose(n)}\n---\n" + "Lesson: Wait.\n\n" * n
    },
}


@pytest.mark.parametrize("files", REPEATED.values(), ids=REPEATED)
def test_four_times_the_input_gives_about_four_times_the_output(tmp_path, files):
    def size(count):
        return sum(map(len, pages_of(write(shop(tmp_path / str(count)), files(count))).values()))

    assert size(400) < 5 * size(100)


LINK_DEFINITIONS = "[d@]: https://a.example/@\n"
REREAD = {
    "definitions under a field": lambda n: record(
        "### A1\nStatus: Refuted\n" + numbered(n * 10, LINK_DEFINITIONS)
    ),
    "definitions in many texts": lambda n: record(
        numbered(n, f"### A@\nCause: *Like* B2.\n\n{LINK_DEFINITIONS}\n")
    ),
    "definitions that are used": lambda n: symptom(numbered(n * 4, "[d@]\n\n[d@]: B2.md#@\n\n")),
    "wrapped targets": lambda n: symptom("[a](my\nnotes.md)\n\n" * n),
    "links to headings": lambda n: {"notes.md": numbered(n, "## Step @\n\n[Again](#step-@)\n\n")},
    "short quotes": lambda n: symptom("> ## Quoted\nAnswer\n" * n),
    "a list after a session": lambda n: symptom("$ ls\nsrc\n\n" + "- item\n" * n * 4),
    "reasons": lambda n: record("### A1\n" + numbered(n, "Reason: Number @\n")),
    "sections of an index": lambda n: {CART: TREE[CART] + "\n## Bug\n\n### B7 Lost\nStatus: Open\n" * n},
}


@pytest.mark.parametrize("files", REREAD.values(), ids=REREAD)
def test_four_times_the_input_takes_about_four_times_the_calls(tmp_path, files):
    def calls(count):
        profile = cProfile.Profile()
        profile.runcall(pages_of, write(shop(tmp_path / str(count)), files(count)))
        return pstats.Stats(profile).total_calls

    # The first run also imports modules and compiles templates.
    calls(2)
    assert calls(400) < 5 * calls(100)


COUNT = st.sampled_from([1, 3, 20, 150])
PIECE = st.one_of(
    st.builds(sparse_table, COUNT, COUNT),
    st.builds(lambda uses, length: "[a] " * uses + "\n\n" + definition(length * 10), COUNT, COUNT),
    st.builds(
        numbered,
        COUNT,
        st.sampled_from(
            [
                *("[a]", "![a]", "![](a.svg)", "[^1]", "[^@]: x", "B2", "A1", "*a*", "`a`", "<", "|", "x"),
                *("- a", "@. a", "> a", "+ > 1. a", "## a", "─字", "```\na\n```", "a|b\n-|-", "F@: v"),
                *("- A1: x", "- [A1](a.log)", "- [A@](a.svg)", "### A@\nStatus: Refuted\nRefutedBy: A1"),
            ]
        ),
        st.sampled_from([" ", "\n", "\n\n"]),
    ),
    st.builds(lambda named, length: f"- {numbered(named, 'A@', ', ')}: {prose(length * 5)}", COUNT, COUNT),
)


@pytest.fixture(scope="module")
def reused_tree(tmp_path_factory):
    return write(shop(tmp_path_factory.mktemp("size")), picture(100) | {f"{BUGS}a.log": prose(100)})


@settings(max_examples=100)
@given(
    st.lists(
        st.tuples(st.sampled_from([SYMPTOM, "The tax rate is stale.", "- A1: Still off."]), PIECE), max_size=4
    )
)
def test_a_page_is_at_most_a_multiple_of_its_record(reused_tree, pieces):
    text = TREE[BUG]
    for place, piece in pieces:
        text = text.replace(place, f"{place}\n\n{piece}\n")
    page = pages_of(write(reused_tree, {BUG: text}))["items/B1"]
    # The largest factor is that of an attempt: a few characters give a card and a stop in the drawing.
    assert len(page) < 120 * len(text)


def test_eight_sparse_tables_make_a_small_page_with_every_row(tree):
    edit(tree, BUG, SYMPTOM, sparse_table(256, 256) * 8)
    page = page_of(tree)
    assert len(page.cssselect("td")) < 30_000
    rows = [
        word for text in page.itertext() for word in text.split() if word[1:].isdigit() and word[0] == "r"
    ]
    assert rows == numbered(256, "r@ ").split() * 8


def test_a_few_short_rows_are_filled_in(tree):
    edit(tree, BUG, SYMPTOM, "| a | b | c | d |\n|---|---|---|---|\n" + "| x |\n" * 20)
    assert texts(page_of(tree), ".ct-grid td") == ["x", "", "", ""] * 20


def test_only_the_costly_definition_stays_as_typed(tree):
    edit(tree, BUG, SYMPTOM, "[a] [b] " * 200 + f"\n\n{definition(1000)}[b]: https://b.example/")
    [text] = page_of(tree).cssselect("#description + .ct-text")
    assert hrefs(text, "a").count("https://b.example/") == 200
    assert words(text).count("[a] ") == 200
    assert definition(1000).strip() in words(text)


def test_a_reference_link_is_located_in_its_definition(tree):
    edit(tree, BUG, SYMPTOM, "[b] and [again](B2.md)\n\n[b]:\n  B2.md")
    spans = [link.span for link in load_tree(tree).sources.links if link.target == "B2.md"]
    assert [(span.line, span.column) for span in spans] == [(12, 2), (9, 8)]


def test_evidence_that_was_shown_often_becomes_a_link(tree):
    write(tree, record(TESTS + numbered(12, "- [A@](a.md)\n")) | {f"{BUGS}a.md": "All exact."})
    page = page_of(tree)
    assert texts(page, "details .ct-text").count("All exact.") == 10
    assert hrefs(page, "#a12 dd a") == ["../../items/B1/#a1"]


def test_every_attempt_that_an_entry_names_gets_it(tree):
    write(tree, record(f"{TESTS}- {numbered(12, 'A@', ', ')}: {prose(20)}"))
    assert texts(page_of(tree), ".ct-attempt dd > .ct-text") == [prose(20)] * 10 + [prose(20)[:79] + "…"] * 2


def test_a_long_title_is_whole_on_its_own_page(tree):
    write(tree, record("", prose(100)))
    assert texts(page_of(tree), "h1") == [f"B1 {prose(100)}"]


def test_an_export_does_not_repeat_an_evidence_file_for_every_link(tree):
    log = "A line of a long log.\n" * 500
    edit(tree, BUG, "- A1: Still off.", "- [A1](tests/log.txt): Still off.\n" * 500)
    write(tree, {"Cart-module/bugs/tests/log.txt": log})
    assert cli("export", tree).count("A line of a long log.") == 10 * 500
