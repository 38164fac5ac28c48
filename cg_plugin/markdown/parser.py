"""Parse Markdown into tokens with markdown-it-py, using our own rules in place of many of its rules.

Links and mentions are taken from the same tokens that the site renders, so the two always agree.
docs/rendering.md lists what differs from GitHub.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.token import Token

from cg_plugin.files import limits
from cg_plugin.markdown import blocks, emphasis, inline, links
from cg_plugin.markdown.fences import fences
from cg_plugin.markdown.link_syntax import as_label
from cg_plugin.markdown.pasted import output_blocks
from cg_plugin.markdown.scope import NO_DEFINITIONS, Definitions, Scope, candidate_definitions

_BRACKETED = re.compile(r"\[([^\[\]]++)\]")
_DOCUMENT_MARKUP = re.compile(
    r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->|(?:\A|(?<=\n\n))(?:# |\w.*+\n(?:=++|-++)(?!.))"
)
_INTERRUPTS = ["paragraph", "reference", "blockquote"]
# Each of these replaces the built-in rule of that name. The list names the blocks that it may interrupt.
_BLOCK_RULES: tuple[tuple[str, RuleFuncBlockType, list[str]], ...] = (
    ("table", blocks.table, ["paragraph"]),
    ("fence", blocks.fence, [*_INTERRUPTS, "list"]),
    ("blockquote", blocks.quote, [*_INTERRUPTS, "list"]),
    ("hr", blocks.horizontal_rule, [*_INTERRUPTS, "list"]),
    ("list", blocks.list_block, _INTERRUPTS),
    ("reference", blocks.definition, _INTERRUPTS),
    ("html_block", blocks.comment, _INTERRUPTS),
    ("heading", blocks.heading, _INTERRUPTS),
    ("lheading", blocks.underlined_heading, []),
    ("paragraph", blocks.paragraph, []),
)
_INLINE_RULES = (
    ("text", inline.text),
    ("newline", inline.newline),
    ("escape", inline.backslash),
    ("backticks", inline.code),
    ("emphasis", emphasis.emphasis),
    ("link", links.link),
    ("image", links.footnote),
    ("autolink", links.address),
    ("html_inline", inline.comment),
    ("entity", inline.entity),
)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"alerts": True})
    for name, block_rule, interrupts in _BLOCK_RULES:
        parser.block.ruler.at(name, block_rule, {"alt": interrupts})
    parser.block.ruler.before("table", "pasted", blocks.pasted, {"alt": [*_INTERRUPTS, "list"]})
    # The table rule ends at any block that may interrupt a quote.
    parser.block.ruler.before("table", "sparse_table_end", blocks.sparse_table_end, {"alt": ["blockquote"]})
    for name, inline_rule in _INLINE_RULES:
        parser.inline.ruler.at(name, inline_rule)
    parser.inline.ruler.before("html_inline", "picture", links.picture)
    # Our emphasis rule also handles `~~`.
    parser.inline.ruler.disable("strikethrough")
    parser.inline.ruler2.after("emphasis", "restore_unclear", emphasis.restore_unclear)
    return parser


def parse(text: str, definitions: Definitions = NO_DEFINITIONS, document: bool = False) -> list[Token]:
    """Parse a text. `definitions` are those of the file that the text comes from."""
    return _parse(text, definitions, document)[0]


def _parse(text: str, definitions: Definitions, document: bool) -> tuple[list[Token], Scope]:
    if len(text) > limits.MARKDOWN_CHARACTERS:
        return [Token("code_block", "code", 0, content=text)], Scope(definitions, document)
    lines = blocks.fences_on_their_own(text.replace("\0", "\ufffd").split("\n"))
    found = output_blocks(lines, _document_markup(lines) if document else ())
    output = {line: block for block in found for line in range(block.start, block.end)}
    scope = Scope(definitions, document, output, frozenset(start for start, _ in fences(lines)))
    return _parser().parse("\n".join(lines), {"scope": scope}), scope


def _document_markup(lines: list[str]) -> set[int]:
    """Return the lines of what only a document has: hidden comments, and headings of the first level."""
    text, found = "\n".join(lines), set[int]()
    line = done = 0
    for match in _DOCUMENT_MARKUP.finditer(text):
        line, done = line + text.count("\n", done, match.start()), match.start()
        found.update(range(line, line + match[0].count("\n") + 1))
    return found


def definitions_in(source: str) -> Definitions:
    """Return the link definitions and footnotes that a file uses. An unused one, such as `[error]: a.b`, is text."""
    found = candidate_definitions(source)
    if found == NO_DEFINITIONS:
        return found
    scope = _parse(source, found, False)[1]
    in_use = scope.defined & scope.used
    links = {label: each for label, each in found.links.items() if label in in_use}
    return Definitions(_within_limit(links, source), found.footnotes & in_use)


def _within_limit(links: dict[str, tuple[str, str]], source: str) -> dict[str, tuple[str, str]]:
    """Drop the costliest definitions until the copies of the others are in proportion to the file."""

    def key(label: str) -> str:
        # A label may run over several lines of a quote.
        return as_label(label.replace(">", " "))

    # The uses are counted in the source, since a part of the file may parse differently from the whole.
    uses = Counter(map(key, _BRACKETED.findall(source)))
    costs = {label: uses[key(label)] * len(target + title) for label, (target, title) in links.items()}
    cheapest = sorted(costs, key=costs.__getitem__)
    totals = accumulate(costs[label] for label in cheapest)
    budget = limits.COPIES * len(source)
    return {label: links[label] for label, total in zip(cheapest, totals, strict=True) if total <= budget}
