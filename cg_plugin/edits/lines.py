"""The edits of one file, given by the lines and columns that the parser saw."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cg_plugin.files.invisible import strip_invisible
from cg_plugin.model import Span
from cg_plugin.parse.excerpt import BARE, is_rule
from cg_plugin.vocabulary import EMPTY


class Replacement(NamedTuple):
    """Replaces the columns from `start` up to `end` of one line."""

    path: str
    line: int
    start: int
    end: int
    text: str


class Insertion(NamedTuple):
    """Inserts lines above a line. Several insertions at one place keep their order."""

    path: str
    line: int
    lines: list[str]


class Deletion(NamedTuple):
    """Deletes one line."""

    path: str
    line: int


Edit = Replacement | Insertion | Deletion


class Lines:
    """The lines of a file as the parser saw them, counted from 1. The methods return edits and change nothing."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._lines = [strip_invisible(line).rstrip() for line in text.split("\n")]

    def __getitem__(self, line: int) -> str:
        return self._lines[line - 1] if line <= len(self._lines) else ""

    @property
    def everything(self) -> Span:
        """The span of the whole file."""
        return Span(1, 0, len(self._lines) + 1, 0)

    def whole(self, line: int) -> Span:
        """Return the span of one whole line."""
        return Span(line, 0, line, len(self[line]))

    def under(self, span: Span) -> list[str]:
        """Return the lines of a span that consists of whole lines."""
        return self._lines[span.line - 1 : span.end_line - 1]

    def replace(self, span: Span, text: str) -> Replacement:
        """Replace the part of a span that lies on its first line."""
        end = span.end_column if span.end_line == span.line else len(self[span.line])
        return Replacement(self.path, span.line, span.column, end, text)

    def substitute(
        self, span: Span | None, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]
    ) -> Iterator[Replacement]:
        """Replace each match in a span separately.

        The rest of the span is never written back, because a secret in it may be masked.
        """
        if span is None:
            return
        for line in range(span.line, span.end_line + 1):
            start = span.column if line == span.line else 0
            end = span.end_column if line == span.end_line else len(self[line])
            for match in pattern.finditer(self[line], start, end):
                if (text := new(match)) != match[0]:
                    yield Replacement(self.path, line, *match.span(), text)

    def insert(self, line: int, new: list[str]) -> Insertion:
        """Insert lines above a line, with a blank line after them unless there is one."""
        return Insertion(self.path, line, [*new, ""] if self[line] else new)

    def delete(self, first: int, last: int) -> list[Edit]:
        """Delete the lines from `first` to `last`, including both."""
        return [Deletion(self.path, line) for line in range(first, last + 1)]

    def append(self, span: Span, new: list[str], gap: bool = True) -> list[Edit]:
        """Add lines after the last text of a section, or in place of its NULL. `gap` puts a blank line first."""
        used = [line for line in range(span.line, span.end_line) if self[line] and not is_rule(self[line])]
        if len(used) == 1 and self[used[0]].strip() in EMPTY:
            return [self.replace(self.whole(used[0]), new[0]), self.insert(used[0] + 1, new[1:])]
        return [self.insert(used[-1] + 1 if used else span.line, ["", *new] if gap or not used else new)]


def heading(level: int, words: str, deeper: int = 0) -> str:
    """Return a heading that is `deeper` levels below `level`. In a file with no markup it has none either."""
    return words if level == BARE else f"{'#' * min(level + deeper, 6)} {words}"
