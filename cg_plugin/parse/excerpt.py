"""The immutable lines that every pass of the parser works on."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from cg_plugin.model import Span, Text
from cg_plugin.vocabulary import EMPTY

# The `syntax` of a line in fenced code or in a comment. It is not blank, and it matches no structure.
LITERAL = "\0"
# The level of a heading that has no markup, and so is recognised by its words alone.
BARE = 9
# The marker of a list item, and the three markers that nothing else begins with.
BULLET = r"(?:[-*+•·][ \t]++|\d{1,3}[.)、][ \t]*+)"
PLAIN_BULLETS = ("- ", "* ", "+ ")

_RULE = re.compile(r" {0,3}(?:-[ -]{2,}+|\*[ *]{2,}+|_[ _]{2,}+)$")
_LONGEST_BARE_HEADING = 69


class Heading(NamedTuple):
    line: int
    level: int
    text: str
    # The first line after the heading. An underlined heading takes two lines.
    end: int

    @property
    def is_underlined(self) -> bool:
        return self.end - self.line == 2


class Line(NamedTuple):
    """One line of a file. `number` and `original` are the source map: they survive every rewrite."""

    # Lines count from 1.
    number: int
    # The line without invisible characters and trailing spaces. The columns of a span refer to this.
    original: str
    # What the line contributes to a value.
    text: str
    # What structure is looked for in: the same as `text`, or LITERAL.
    syntax: str
    in_comment: bool = False
    # The marked-up heading that begins on this line.
    heading: Heading | None = None

    def rewritten(self, text: str) -> Line:
        """Return the line with other content."""
        return Line(self.number, self.original, text, text)

    def locate(self, value: str, start: int = 0) -> Span | None:
        """Return where a value stands in the original line, searching from the column `start`."""
        column = self.original.find(value, start)
        return Span(self.number, column, self.number, column + len(value)) if column >= 0 else None


class Excerpt(NamedTuple):
    """Consecutive lines of a file, or all of them. Methods take line numbers of the file, and exclude the end."""

    path: str
    start: int
    lines: tuple[Line, ...]

    @property
    def end(self) -> int:
        return self.start + len(self.lines)

    @property
    def span(self) -> Span:
        return Span(self.start, 0, self.end, 0)

    def line(self, number: int) -> Line:
        return self.lines[number - self.start]

    def between(self, start: int, end: int) -> Excerpt:
        """Return the lines from `start` up to `end`, as far as this excerpt has them."""
        lines = self.lines[start - self.start : end - self.start] if start < end else ()
        return Excerpt(self.path, start, lines)

    def before(self, end: int) -> Excerpt:
        return Excerpt(self.path, self.start, self.lines[: max(end - self.start, 0)])

    def starting_at(self, start: int) -> Excerpt:
        return Excerpt(self.path, start, self.lines[start - self.start :])

    def replacing(self, replacements: Iterable[Line]) -> Excerpt:
        """Return a copy in which each of these lines takes the place of the line with its number."""
        lines = list(self.lines)
        for line in replacements:
            lines[line.number - self.start] = line
        return Excerpt(self.path, self.start, tuple(lines))

    def without(self, numbers: Iterable[int]) -> Excerpt:
        """Return a copy in which these lines are blank, so that the others keep their numbers."""
        return self.replacing(self.line(number).rewritten("") for number in numbers)

    def first_content(self) -> Line | None:
        """Return the first line that is not blank."""
        for line in self.lines:
            if line.syntax:
                return line
        return None

    def follows_blank(self, number: int) -> bool:
        """Return whether this line is the first, or the line above it is blank."""
        return number == self.start or not self.line(number - 1).syntax

    def headings(self) -> list[Heading]:
        return [line.heading for line in self.lines if line.heading]

    def bare_headings(self) -> list[Heading]:
        """Return each short line that could be a heading with no markup."""
        return [
            Heading(line.number, BARE, line.syntax.strip(), line.number + 1)
            for line in self.lines
            if 0 < len(line.syntax) <= _LONGEST_BARE_HEADING
            and not line.syntax.startswith(("#", ">", "|", LITERAL, *PLAIN_BULLETS))
        ]

    def text(self, first_line: str | None = None) -> Text | None:
        """Return the lines as Markdown, or None if they hold nothing but placeholders and rules.

        `first_line` takes the place of the first line. It is what follows a label such as `Cause:`.
        """
        lines = self.lines
        texts = [line.text for line in lines]
        if first_line is not None:
            texts[0] = first_line
        if not any(texts):
            return None
        if not EMPTY.isdisjoint(map(str.strip, texts)):
            texts = self._without_placeholders(texts)
        kept = [index for index, text in enumerate(texts) if text and not _is_divider(texts, index)]
        if not kept:
            return None
        first, last = kept[0], kept[-1]
        top, bottom = lines[first], lines[last]
        column = max(top.original.rfind(texts[first]), 0)
        end_column = column + len(texts[first]) if first == last else len(bottom.original)
        span = Span(top.number, column, bottom.number, end_column)
        return Text(self.path, top.number, "\n".join(texts[first : last + 1]), span=span)

    def _without_placeholders(self, texts: list[str]) -> list[str]:
        """Blank each paragraph that is only a placeholder such as NULL."""
        padded = ["", *texts, ""]
        return [
            "" if text.strip() in EMPTY and line.syntax != LITERAL and not (above + below).strip() else text
            for line, above, text, below in zip(self.lines, padded, texts, padded[2:], strict=False)
        ]


def is_rule(line: str) -> bool:
    """Return whether a line is a horizontal rule."""
    return _RULE.match(line) is not None


def _is_divider(lines: list[str], index: int) -> bool:
    """Return whether a line is a rule between texts. A long rule that touches a line is part of pasted output."""
    line = lines[index]
    if line[-1] not in " -*_" or not is_rule(line):
        return False
    return len(line) <= 5 or not any(lines[max(index - 1, 0) : index] + lines[index + 1 : index + 2])


def block_ends(starts: list[int], end: int) -> list[int]:
    """Return where each block ends, given where each starts and where the last one ends."""
    return [*starts[1:], end] if starts else []


def join_texts(first: Text | None, second: Text | None) -> Text | None:
    """Return two texts as one, with a blank line between them."""
    if first and second:
        return Text(first.path, first.line, f"{first.text}\n\n{second.text}")
    return first or second


def dedent(text: str, hanging: bool = True) -> str:
    """Remove the indentation that kept a text inside its list item.

    With `hanging`, the first line followed the item's marker, and so has no indentation to remove.
    """
    if "\n" not in text:
        return text.strip()
    lines = text.split("\n")
    rest = lines[hanging:]
    width = min((len(line) - len(line.lstrip(" \t")) for line in rest if line.strip()), default=0)
    return "\n".join(lines[:hanging] + [line[min(width, 4) :] for line in rest]).strip()


def dedented(text: Text | None, hanging: bool = True) -> Text | None:
    """Return a text with `dedent` applied to it."""
    if text is None or (words := dedent(text.text, hanging)) == text.text:
        return text
    return Text(text.path, text.line, words, span=text.span)
