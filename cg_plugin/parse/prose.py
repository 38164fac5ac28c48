"""Find the links in a file's prose, and the text in which ids count as mentions."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from markdown_it.token import Token

from cg_plugin.markdown.link_syntax import as_label, is_image, is_relative
from cg_plugin.markdown.parser import definitions_in, parse
from cg_plugin.markdown.scope import NO_DEFINITIONS, Definitions
from cg_plugin.model import Link, Span
from cg_plugin.parse.excerpt import Excerpt

# The characters that can begin Markdown syntax, for use in a character class.
MARKUP = r"\n\t\\`*_\[<>&|~#"
_MARKUP = re.compile(f"[{MARKUP}]")
_DEFINITION_LABEL = re.compile(r"(?m)^[ \t>]*+\[([^\[\]\n]{1,200}+)\]:")
# How many lines below the end of its text a link is still looked for.
_EXTRA_LINES = 4
# A line number, and a text that a page renders as Markdown. The text begins on that line or just below it.
Passage = tuple[int, str]


def is_plain(text: str) -> bool:
    """Return whether a text is one line with no markup, and so needs no Markdown parser."""
    return text[:1].isalpha() and not (_MARKUP.search(text) or "://" in text or "www." in text)


def _may_have_definitions(source: str) -> bool:
    return "]:" in source and _DEFINITION_LABEL.search(source) is not None


# Every text of a file needs the definitions, and finding them takes a parse of the whole file.
@lru_cache(maxsize=8)
def definitions_of(source: str) -> Definitions:
    """Return the link definitions and footnotes of a file."""
    return definitions_in(source) if _may_have_definitions(source) else NO_DEFINITIONS


def prose_links(
    file: Excerpt, source: str, passages: Iterable[Passage], document: bool = False
) -> list[Link]:
    """Return every link and picture in the passages that leads to a file. `source` is the text of `file`."""
    # Parsing Markdown is slow, and most passages have no link.
    signs = ("]" if _may_have_definitions(source) else "](", "![[", "<img", "<IMG")
    passages = [(line, text) for line, text in passages if any(sign in text for sign in signs)]
    if not passages:
        return []
    definitions, finder = definitions_of(source), _SpanFinder(file)
    links = []
    for line, text in passages:
        column, end = 0, line + 1 + text.count("\n") + _EXTRA_LINES
        for token in _inline_tokens(parse(text, definitions, document)):
            if token.type not in ("link_open", "image") or not is_relative(target := token.meta["target"]):
                continue
            if label := token.meta["definition"]:
                span = finder.in_definition(target, label)
            else:
                span = finder.find(token.meta["typed"], line, column, end) or finder.find(
                    target, line, column, end
                )
                if span:
                    # The next link stands after this one.
                    line, column = span.line, span.column + 1
            span = span or finder.find(target, file.start, 0, file.end)
            is_picture = token.type == "image" and is_image(target)
            links.append(
                Link(file.path, span.line if span else line, target, is_picture=is_picture, span=span)
            )
    return links


def _inline_tokens(tokens: list[Token]) -> Iterator[Token]:
    return (child for token in tokens for child in token.children or ())


class _SpanFinder:
    """Finds where words stand in the original lines of a file."""

    def __init__(self, file: Excerpt) -> None:
        self._text = "\n".join(line.original for line in file.lines)
        self._line_starts = [0, *accumulate(len(line.original) + 1 for line in file.lines)]
        self._definitions: dict[str, tuple[int, int]] = {}
        for line in file.lines:
            if match := _DEFINITION_LABEL.match(line.original):
                self._definitions.setdefault(as_label(match[1]), (line.number, match.end()))

    def find(self, words: str, line: int, column: int, end: int) -> Span | None:
        """Search from a line and column up to the line `end`. Words that include a line end have no span."""
        start, stop = (self._line_starts[min(number, len(self._line_starts)) - 1] for number in (line, end))
        if "\n" in words or (position := self._text.find(words, start + column, stop)) < 0:
            return None
        number = bisect_right(self._line_starts, position)
        column = position - self._line_starts[number - 1]
        return Span(number, column, number, column + len(words))

    def in_definition(self, target: str, label: str) -> Span | None:
        """Search for the target of a link definition, on the line of its label and on the next line."""
        line, column = self._definitions.get(label, (1, 0))
        return self.find(target, line, column, line + 2)


def running_text(tokens: list[Token]) -> tuple[str, dict[int, int]]:
    """Return a paragraph's text without markup, and where each token that may hold a mention starts in it.

    The positions are by the index of the token. Text in a link or in code cannot hold a mention.
    """
    words, starts, length, in_link = [], {}, 0, False
    for index, token in enumerate(tokens):
        in_link = token.type == "link_open" or (in_link and token.type != "link_close")
        if token.type == "text" and not in_link:
            starts[index] = length
        is_words = token.type in ("text", "code_inline") or token.nesting
        words.append(token.content if is_words else "\n" if token.type == "hardbreak" else " \ufffc ")
        length += len(words[-1])
    return "".join(words), starts
