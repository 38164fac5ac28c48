"""Properties of the way from text to HTML, on generated text."""

import html
import re

import cmarkgfm
import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cg_plugin.markdown.parser import definitions_in
from cg_plugin.site.linking import Linker
from cg_plugin.site.markdown import render
from tests.helpers import shop
from tests.rendering import site_of, snapshot_of


@pytest.fixture(scope="module")
def render_markdown(tmp_path_factory):
    links = site_of(snapshot_of(shop(tmp_path_factory.mktemp("shop"))))[0].links

    def as_html(text, document):
        links.definitions = lambda _: definitions_in(text)
        return render(text, Linker(links, "notes.md", None), document)

    return as_html


WORD = st.sampled_from(
    ["total", "is", "off", "Café", "9.98", "a_b", "it's", "总额", "(so)", "2 < 3", "R&D", r"\*"]
)
WORDS = st.lists(WORD, min_size=1, max_size=3).map(lambda words: f"the {' '.join(words)} end")
INLINE = st.tuples(
    st.sampled_from(
        [
            "{}",
            "*{}*",
            "_{}_",
            "**{}**",
            "__{}__",
            "***{}***",
            "~~{}~~",
            "`{}`",
            "**a *{}* b**",
            "**{}**,",
            "({})",
            "*{}.*",
            "[{}](https://a.example/x_y)",
            '[**{}**](https://a.example "Tip")',
            "{} <https://a.example>",
            "{} https://a.example/x?y=1.",
        ]
    ),
    WORDS,
).map(lambda pair: pair[0].format(pair[1]))
LINE = st.lists(INLINE, min_size=1, max_size=3).map(" ".join)
PARAGRAPH = st.lists(LINE, min_size=1, max_size=2).map("\n".join)


def indented(first, rest, text):
    return first + text.replace("\n", f"\n{rest}")


def nested(blocks):
    joined = st.lists(blocks, min_size=1, max_size=2).map("\n\n".join)
    items = st.lists(joined, min_size=1, max_size=3)
    return st.one_of(
        joined.map(lambda text: indented("> ", "> ", text)),
        items.map(
            lambda each: "\n".join(indented("- ", "  ", f"item\n{text}") for text in each) + "\n\nafter"
        ),
        items.map(
            lambda each: (
                "\n".join(indented(f"{n}. ", "   ", f"step\n\n{text}") for n, text in enumerate(each, 3))
                + "\n\nafter"
            )
        ),
    )


LEAF = st.one_of(
    PARAGRAPH,
    PARAGRAPH.map(lambda text: f"```\n{text}\n```"),
    st.lists(LINE, min_size=4, max_size=4).map(
        lambda cells: "| {} | {} |\n|:--|--:|\n| {} | {} |".format(*cells)
    ),
    LINE.map(lambda text: f"## {text}"),
)
MARKDOWN = st.lists(st.recursive(LEAF, nested, max_leaves=4) | st.just("***"), min_size=1, max_size=3).map(
    "\n\n".join
)


def shape(markup):
    """Tags, addresses and words, without our wrappers."""
    markup = re.sub(r"</?(?:div|span)\b[^>]*>| class=\"[^\"]*\"", "", markup).replace(" />", ">")
    return re.findall(r"<[^>]*>|[^<\s]+", html.unescape(re.sub(r"&lt;", "‹", markup)))


@settings(max_examples=200)
@given(MARKDOWN)
def test_ordinary_markdown_looks_as_on_github(render_markdown, text):
    github = cmarkgfm.github_flavored_markdown_to_html(text, cmarkgfm.Options.CMARK_OPT_HARDBREAKS)
    assert shape(render_markdown(text, True)) == shape(github)


MARKS = [
    *"\\`*_[]()<>!|#-=~:&\"' \n", "\n", "\n\n", "    ", "\t", "```", "~~~", "**", "](", "]: ", "[^", "<!--", "-->", "> ", "- ", "|---|\n",
    "://", "$ ", "@@ -", "─", "\n  ", "/", ".",
]  # fmt: skip


@settings(max_examples=1500)
@given(
    st.lists(
        st.sampled_from(MARKS) | st.sampled_from(["q", "Zq", "字", "q7", "https://q.example/"]), max_size=40
    ).map("".join)
)
def test_no_letter_or_digit_is_lost(render_markdown, text):
    """They are on the page in order. Only a link's address and title are not words on it, and those are in its tag."""
    shown = lxml.html.fromstring(f"<div>{render_markdown(text, False)}</div>")
    for link in shown.xpath("//a[starts-with(@href, 'http')]"):
        if link.text_content() != link.get("href"):
            link.tail = link.get("href") + link.get("title", "") + (link.tail or "")
    # The stylesheet shows a block's language as a label, and "q" is a language.
    for block in shown.xpath("//*[@data-language]"):
        block.text = block.get("data-language")
    letters = iter(filter(str.isalnum, shown.text_content()))
    if not definitions_in(text).links:
        assert all(letter in letters for letter in filter(str.isalnum, text))


@pytest.mark.parametrize("mark", ["> ", "- ", "1. "])
def test_nothing_is_lost_deep_inside(render_markdown, mark):
    assert "bottom" in render_markdown(mark * 99 + "bottom", False)
