"""A change to one file, given by the lines and columns that the reader saw."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cg_plugin.model import Span
from cg_plugin.parse.outline import BARE, is_rule
from cg_plugin.sources.invisible import strip_invisible
from cg_plugin.vocabulary import EMPTY


class Replacement(NamedTuple):
    """Other text for a stretch of one line."""

    path: str
    line: int
    start: int
    end: int
    text: str


class Insertion(NamedTuple):
    """New lines above this one. Several at one place keep their order."""

    path: str
    line: int
    lines: list[str]


class Deletion(NamedTuple):
    path: str
    line: int


Edit = Replacement | Insertion | Deletion


class Lines:
    """A file as the reader saw it, which makes edits and is never changed by them."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._lines = [strip_invisible(line).rstrip() for line in text.split("\n")]

    def __getitem__(self, line: int) -> str:
        return self._lines[line - 1] if line <= len(self._lines) else ""

    @property
    def everything(self) -> Span:
        return Span(1, 0, len(self._lines) + 1, 0)

    def whole(self, line: int) -> Span:
        return Span(line, 0, line, len(self[line]))

    def under(self, span: Span) -> list[str]:
        return self._lines[span.line - 1 : span.end_line - 1]

    def replace(self, span: Span, text: str) -> Replacement:
        """For a span within one line."""
        end = span.end_column if span.end_line == span.line else len(self[span.line])
        return Replacement(self.path, span.line, span.column, end, text)

    def substitute(
        self, span: Span | None, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]
    ) -> Iterator[Replacement]:
        """Each match on its own, so that the rest of the span is never written back: it may be masked."""
        for line in range(span.line, span.end_line + 1) if span else ():
            assert span
            start = span.column if line == span.line else 0
            end = span.end_column if line == span.end_line else len(self[line])
            for match in pattern.finditer(self[line], start, end):
                if (text := new(match)) != match[0]:
                    yield Replacement(self.path, line, *match.span(), text)

    def insert(self, line: int, new: list[str]) -> Insertion:
        """With a blank line after them, unless there is one."""
        return Insertion(self.path, line, new + [""] * bool(self[line]))

    def delete(self, first: int, last: int) -> list[Edit]:
        return [Deletion(self.path, line) for line in range(first, last + 1)]

    def append(self, span: Span, new: list[str], gap: bool = True) -> list[Edit]:
        """New lines after the last text in a section, or in place of a lone NULL there."""
        used = [line for line in range(span.line, span.end_line) if self[line] and not is_rule(self[line])]
        if len(used) == 1 and self[used[0]].strip() in EMPTY:
            return [self.replace(self.whole(used[0]), new[0]), self.insert(used[0] + 1, new[1:])]
        return [self.insert(used[-1] + 1 if used else span.line, [""] * (gap or not used) + new)]


def heading(level: int, words: str, deeper: int = 0) -> str:
    return words if level == BARE else f"{'#' * min(level + deeper, 6)} {words}"
