"""Decide which blocks of a text are a program's output, which is shown as typed, and which are prose.

`signs.py` judges single lines. Here a line of output takes along the lines around it that are not clearly prose,
and the mark of a list or a quote counts only where the writer clearly meant one.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from enum import Enum, auto
from itertools import groupby, takewhile
from typing import NamedTuple

from cg_plugin.files import limits
from cg_plugin.markdown.fences import fences, hunk_lines
from cg_plugin.markdown.signs import (
    POINTER,
    PROMPT,
    are_aligned,
    has_machine_text,
    has_words,
    is_markup,
    is_printed,
    is_sentence,
)

_CONTAINER = re.compile(r" {0,3}(?:([-*+]|\d{1,9}[.)])(?: {1,4}(?! )|[ \t]|$)|(>)(?![=\d]|>>) ?)")
_SIGN = re.compile(r"\* {3}(?=\S)|[*<>](?=\s|$)|-(?!-)|\+(?!\d++ )")
_NO_ITEM = re.compile(r"$|[-*+](?: |$)| {4}|(?:\S++ ){0,3}\* \*(?: |$)")
# A key of YAML, whose lists look like those of Markdown.
_KEY = re.compile(r"[a-z][\w.-]*+:(?: \S++)?$")
_TABLE_DELIMITER = re.compile(r"(?=.*\|)\|?+(?:\s*+:?-++:?\s*+(?:\||$))++\s*+$")
_PREFIX = re.compile(r"[a-z]++ (?:error|warn(?:ing)?|notice|info)\b|[A-Z] {3}")
_RULE = re.compile(r" {0,3}([-*_])(?: *+\1){2,}+ *+$")
# What Markdown could take away from a line.
_AT_RISK = re.compile(r"^\s*+[-+>]|[*`]|\\\W|(?<![^\W_])_|~~")
# Output is not looked for in lists and quotes that nest deeper.
_MAX_DEPTH = 8
# This stands for a line that is already known not to be output.
_SKIPPED = "## \0"


class _Kind(Enum):
    BLANK = auto()
    MARKUP = auto()
    OUTPUT = auto()
    # A bullet, a `1)` or a quote, which is output if it touches output.
    SIGNED = auto()
    # Any other line. It goes with the output next to it, unless it is a sentence.
    TEXT = auto()


class Block(NamedTuple):
    start: int
    end: int
    # The first line, without the marks of the lists and quotes that the block is in.
    first_line: str


def output_blocks(lines: list[str], skipped: Container[int] = ()) -> list[Block]:
    """Return the blocks of output that have no fence, in order. None includes a line that is in `skipped`."""
    if len(lines) == 1 and not _AT_RISK.search(lines[0]) and len(lines[0]) <= limits.LINE_CHARACTERS:
        return []
    fenced = {at for start, end in fences(lines) for at in range(start, end + 1)}
    visible = [
        re.sub(r"[^\s>].*", _SKIPPED, line) if at in fenced or at in skipped else line
        for at, line in enumerate(lines)
    ]
    return sorted(_Scanner(visible, 0, 0).blocks())


def output_lines(lines: list[str]) -> set[int]:
    """Return the indexes of the lines that the site shows as code, although they have no fence."""
    return {at for block in output_blocks(lines) for at in range(block.start, block.end)}


def is_output(text: str) -> bool:
    """Return whether a whole text is a program's output, and not prose or output with a writer's words around it."""
    lines = text.strip("\n").split("\n")
    inside = output_lines(lines)
    others = [line for at, line in enumerate(lines) if line.strip() and at not in inside]
    if not inside or len(others) > 2 * len(inside) or any(fences(lines)) or any(map(is_markup, others)):
        return False
    # A writer introduces the output, or remarks on it at the end. A program ends with a count or an option.
    above = list(takewhile(str.strip, lines[: min(inside)]))
    below = "\n".join(lines[max(inside) :]).partition("\n\n")[2]
    remarks = [below.split("\n")] if not re.search(r"\d|--", below) else []
    return not any(
        each and each[-1].endswith(tuple(".:!?。：！？")) and all(map(is_sentence, filter(None, each)))
        for each in (above, *remarks)
    )


def _indent(line: str) -> int:
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())


class _Scanner:
    """Finds the output in a text, or in the content of one list item or quote that begins at the line `offset`."""

    def __init__(self, lines: list[str], offset: int, depth: int) -> None:
        self.lines, self.offset, self.depth = lines, offset, depth
        self.kinds = [_Kind.TEXT if line.strip() else _Kind.BLANK for line in lines]
        self.nested: list[Block] = []

    def blocks(self) -> list[Block]:
        for at in hunk_lines(self.lines):
            self.kinds[at] = _Kind.OUTPUT
        for paragraph in list(self._runs(_Kind.TEXT, _Kind.OUTPUT)):
            self._mark_paragraph(paragraph)
            self._spread(paragraph)
        self._join()
        nested = [each for each in self.nested if self.kinds[each.start - self.offset] is not _Kind.OUTPUT]
        return nested + [
            Block(self.offset + run.start, self.offset + run.stop, self.lines[run.start].strip())
            for run in self._runs(_Kind.OUTPUT)
            # A single line with nothing to lose reads better as text, in which ids and places are links.
            if len(run) > 1
            or _AT_RISK.search(line := self.lines[run.start])
            or len(line) > limits.LINE_CHARACTERS
        ]

    def _runs(self, *kinds: _Kind) -> Iterator[range]:
        start = 0
        for is_wanted, group in groupby(self.kinds, kinds.__contains__):
            end = start + len(list(group))
            if is_wanted:
                yield range(start, end)
            start = end

    def _mark(self, lines: range, kind: _Kind) -> None:
        self.kinds[lines.start : lines.stop] = [kind] * len(lines)

    def _margin(self, paragraph: range) -> int:
        """Return the indentation that all lines of a paragraph have, as far as Markdown ignores it."""
        return min(3, *(_indent(self.lines[at]) for at in paragraph))

    def _mark_paragraph(self, paragraph: range) -> None:
        """Mark the lines that are output or markup by their own shape."""
        lines, kinds = self.lines[paragraph.start : paragraph.stop], self.kinds
        if len(lines) > limits.PARAGRAPH_LINES or max(map(len, lines)) > limits.LINE_CHARACTERS:
            self._mark(paragraph, _Kind.OUTPUT)
        if self._continues_output(paragraph):
            kinds[paragraph.start] = _Kind.OUTPUT
        margin = self._margin(paragraph)
        signs = {sign[0] for line in lines if (sign := _SIGN.match(line, margin))}
        # A blank line may part the two sides of a diff.
        near = [
            self.lines[at] for at in (paragraph.start - 2, paragraph.stop + 1) if 0 <= at < len(self.lines)
        ]
        has_plus = "+" in signs or (any(line[:1] == "+" for line in near) and not any(map(has_words, lines)))
        # No list or quote mixes its signs, although a quote may stand under a `-` item.
        clashes = ("-" in signs and has_plus) or (len(signs - {"-"}) > 1 and not any(map(is_markup, lines)))
        for at in (at for at in paragraph if kinds[at] is _Kind.TEXT):
            line, below = self.lines[at], self.lines[at + 1] if at + 1 < paragraph.stop else ""
            if "|" in line and _TABLE_DELIMITER.match(below.strip()) and _indent(line) < 4:
                self._mark(range(at, paragraph.stop), _Kind.MARKUP)
            elif clashes and _SIGN.match(line, margin):
                kinds[at] = _Kind.OUTPUT
            elif (mark := _CONTAINER.match(line)) and not _RULE.match(line):
                self._mark_container(at, mark)
            elif is_markup(line) and (line[0] == "#" or not POINTER.match(below)):
                kinds[at] = _Kind.MARKUP
            elif POINTER.match(below) or is_printed(line) or self._is_row(at, paragraph):
                kinds[at] = _Kind.OUTPUT

    def _is_row(self, at: int, paragraph: range) -> bool:
        """Return whether a line lines up with its neighbour, or begins with the same program and level."""
        line, near = self.lines[at], [self.lines[each] for each in (at - 1, at + 1) if each in paragraph]
        prefix = _PREFIX.match(line)
        return any(are_aligned(line, other) or (prefix and other.startswith(prefix[0])) for other in near)

    def _continues_output(self, paragraph: range) -> bool:
        """Return whether a paragraph after output is indented, or is one line with a sign that the output has."""
        at, line = paragraph.start, self.lines[paragraph.start]
        if at < 2 or self.kinds[at - 2] is not _Kind.OUTPUT or is_markup(line):
            return False
        has_same_sign = line[0] in "*>" and any(
            each[:2] == line[:2] for each in self.lines[max(at - 6, 0) : at]
        )
        return _indent(line) > (3 if has_words(line) else 1) or (len(paragraph) == 1 and has_same_sign)

    def _mark_container(self, at: int, mark: re.Match[str]) -> None:
        """Mark a list item or a quote and look for output inside it, or mark it as output if it is not clearly one."""
        content = [self.lines[at][mark.end() :]]
        for below in range(at + 1, len(self.lines)):
            line = self.lines[below]
            if mark[2] and (quote := _CONTAINER.match(line)) and quote[2]:
                content.append(line[quote.end() :])
            elif mark[1] and (not line.strip() or _indent(line) >= mark.end()):
                content.append(line.expandtabs(4)[mark.end() :])
            else:
                break
        while len(content) > 1 and not self.lines[at + len(content) - 1].strip():
            content.pop()
        if not (_is_quote(content) if mark[2] else _is_item(mark[1], content)):
            self._mark(range(at, at + (len(content) if mark[2] else 1)), _Kind.OUTPUT)
            return
        is_clear = "." in mark[0] or any(map(is_markup, content))
        self._mark(range(at, at + len(content)), _Kind.MARKUP if is_clear else _Kind.SIGNED)
        if any(content[1:]) and self.depth < _MAX_DEPTH:
            self.nested += _Scanner(content, self.offset + at, self.depth + 1).blocks()

    def _spread(self, paragraph: range) -> None:
        """Extend each line of output over its neighbours, up to a sentence or markup."""
        lines, kinds = self.lines, self.kinds
        after_prompt, margin = False, self._margin(paragraph)
        for at in paragraph[1:]:
            follows = kinds[at - 1] is _Kind.OUTPUT
            after_prompt = follows and (after_prompt or PROMPT.match(lines[at - 1]) is not None)
            is_between = at + 1 in paragraph and kinds[at + 1] is _Kind.OUTPUT and lines[at][-1] not in ":："
            is_taken = after_prompt or is_between or _indent(lines[at]) > margin
            if follows:
                self._take(at, is_taken)
        for at in reversed(paragraph[:-1]):
            if kinds[at + 1] is _Kind.OUTPUT and not PROMPT.match(lines[at + 1]):
                self._take(at, _indent(lines[at]) > margin)

    def _take(self, at: int, even_sentence: bool) -> None:
        kind = self.kinds[at]
        if kind is _Kind.SIGNED or (
            kind is _Kind.TEXT and (even_sentence or not is_sentence(self.lines[at]))
        ):
            self.kinds[at] = _Kind.OUTPUT

    def _join(self) -> None:
        """Join two blocks if there is no sentence and no markup between them."""
        for gap in list(self._runs(_Kind.BLANK, _Kind.TEXT)):
            is_between = gap.start and gap.stop < len(self.lines)
            if is_between and self.kinds[gap.start - 1] is self.kinds[gap.stop] is _Kind.OUTPUT:
                texts = [self.lines[at] for at in gap if self.kinds[at] is _Kind.TEXT]
                if not any(_indent(line) < 4 and is_sentence(line) for line in texts):
                    self._mark(gap, _Kind.OUTPUT)


def _is_quote(content: list[str]) -> bool:
    """Return whether the lines after `>` may be somebody's words."""
    is_printed_line = any(has_machine_text(line) and not has_words(line) for line in content)
    is_words = any(content) and not content[0].startswith("   ") and not is_printed_line
    return is_words or any(is_markup(line) or "`" in line for line in content)


def _is_item(mark: str, content: list[str]) -> bool:
    """Return whether a line that begins like a list item is one. Few people begin an item with a plus sign."""
    first = content[0]
    if mark[0].isdigit() or is_markup(first):
        return True
    if _NO_ITEM.match(first):
        return not first and any(content)
    if len(content) > 1 and _KEY.match(first) and _KEY.match(content[1]):
        return False
    is_words = (
        (first[0].isupper() or not first.isascii())
        and not has_machine_text(first)
        and not first.endswith(":")
    )
    return mark != "+" or is_words or "`" in first or (is_sentence(first) and first[-1] in ".。")
