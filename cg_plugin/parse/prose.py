"""The links and the mentions in a file's prose. Most prose has neither, and the parser is never imported."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from cg_plugin.markdown.link_syntax import as_label, is_image, is_relative
from cg_plugin.model import Link, Span
from cg_plugin.parse.outline import Outline

if TYPE_CHECKING:
    from markdown_it.token import Token

    from cg_plugin.markdown.scope import Definitions

MARKUP = r"\n\t\\`*_\[<>&|~#"
_MARKUP = re.compile(f"[{MARKUP}]")
_DEFINITION_LABEL = re.compile(r"(?m)^[ \t>]*+\[([^\[\]\n]{1,200}+)\]:")
# How far below the first line of its text a link is looked for, beyond the text's own lines.
_SLACK = 4
# A line number, and a text that a page draws as Markdown. The text begins on that line or just below it.
Passage = tuple[int, str]


def is_plain(text: str) -> bool:
    """True for one line of words, which needs no parser."""
    return text[:1].isalpha() and not (_MARKUP.search(text) or "://" in text or "www." in text)


def may_define(source: str) -> bool:
    return "]:" in source and _DEFINITION_LABEL.search(source) is not None


# Each text of a file asks for them, and finding them takes a parse of the whole file.
@lru_cache(maxsize=8)
def definitions_of(source: str) -> Definitions:
    from cg_plugin.markdown.parser import definitions_in
    from cg_plugin.markdown.scope import NO_DEFINITIONS

    return definitions_in(source) if may_define(source) else NO_DEFINITIONS


def prose_links(outline: Outline, passages: Iterable[Passage], document: bool = False) -> list[Link]:
    """Every link and picture that leads to a file."""
    sign = "]" if may_define(outline.source) else "]("
    passages = [each for each in passages if sign in each[1]] if sign in outline.source else []
    if not passages:
        return []
    from cg_plugin.markdown.parser import parse

    definitions, finder = definitions_of(outline.source), _Finder(outline.written)
    found: list[Link] = []
    for line, text in passages:
        at, column, end = line - 1, 0, line + text.count("\n") + _SLACK
        for token in _inline_tokens(parse(text, definitions, document)):
            if token.type in ("link_open", "image") and is_relative(target := token.meta["target"]):
                if label := token.meta["definition"]:
                    span = finder.in_definition(target, label)
                else:
                    span = finder.find(token.meta["typed"], at, column, end)
                    span = span or finder.find(target, at, column, end)
                    at, column = (span.line - 1, span.column + 1) if span else (at, column)
                span = span or finder.find(target, 0, 0, len(outline.written))
                place = span.line if span else at + 1
                is_picture = token.type == "image" and is_image(target)
                found.append(Link(outline.path, place, target, is_picture=is_picture, span=span))
    return found


def _inline_tokens(tokens: list[Token]) -> Iterator[Token]:
    return (child for token in tokens for child in token.children or ())


class _Finder:
    """Finds where words stand in the lines of a file. Lines count from 0."""

    def __init__(self, lines: list[str]) -> None:
        self._text = "\n".join(lines)
        self._starts = [0, *accumulate(len(line) + 1 for line in lines)]
        self._definitions: dict[str, tuple[int, int]] = {}
        for at, line in enumerate(lines):
            if match := _DEFINITION_LABEL.match(line):
                self._definitions.setdefault(as_label(match[1]), (at, match.end()))

    def find(self, words: str, at: int, column: int, end: int) -> Span | None:
        """Search from a column of line `at` up to line `end`. Words that run over a line end have no span."""
        start, stop = (self._starts[min(line, len(self._starts) - 1)] for line in (at, end))
        if "\n" in words or (position := self._text.find(words, start + column, stop)) < 0:
            return None
        number = bisect_right(self._starts, position)
        column = position - self._starts[number - 1]
        return Span(number, column, number, column + len(words))

    def in_definition(self, target: str, label: str) -> Span | None:
        """The target stands on the line of its label or on the next."""
        at, column = self._definitions.get(label, (0, 0))
        return self.find(target, at, column, at + 2)


def running_text(tokens: list[Token]) -> tuple[str, dict[int, int]]:
    """A paragraph's words without their markup; and where each token starts whose ids may become links."""
    words, starts, length, in_link = [], {}, 0, False
    for index, token in enumerate(tokens):
        in_link = token.type == "link_open" or (in_link and token.type != "link_close")
        if token.type == "text" and not in_link:
            starts[index] = length
        is_words = token.type in ("text", "code_inline") or token.nesting
        words.append(token.content if is_words else "\n" if token.type == "hardbreak" else " \ufffc ")
        length += len(words[-1])
    return "".join(words), starts
