"""Measure how deeply quotes and lists nest, without running the Markdown parser."""

from __future__ import annotations

import re
from collections.abc import Iterable

from cg_plugin.files import limits

_QUOTE_MARK = re.compile(r" {0,3}> ?")
# After more than four spaces, an item begins with indented code, and only the first space belongs to the mark.
_LIST_MARK = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?! )| |$)")
# Even with tabs, a line past the limit begins with this many marks and spaces.
_LONG_MARGIN = re.compile(rf"\n[ \t>*+.)0-9-]{{{limits.MARKDOWN_DEPTH // 2}}}")


def first_line_too_deep(source: str, lines: Iterable[str]) -> int | None:
    """Return the number of the first line that nests past the limit. `lines` has the fenced code masked."""
    if not _LONG_MARGIN.search("\n" + source):
        return None
    # For each open list item, the indentation of its content. A quote is None.
    blocks: list[int | None] = []
    after_text = False
    for number, typed in enumerate(lines, 1):
        line = typed.expandtabs(4)
        continued, position = _continued_blocks(line, blocks)
        # A row of ">" or "- " with nothing after it is a divider in a log.
        is_divider = len(line) - position > limits.MARKDOWN_DEPTH and not line.strip(">-* ")
        opened = [] if is_divider else _opened_blocks(line, position)
        has_text = position < len(line)
        # The next line of a paragraph stays in its blocks even if it is not indented.
        if opened or not (after_text and has_text):
            blocks[continued:] = opened
        if len(blocks) > limits.MARKDOWN_DEPTH:
            return number
        after_text = has_text
    return None


def _continued_blocks(line: str, blocks: list[int | None]) -> tuple[int, int]:
    """Return how many of the open blocks the line stays in, and where its own content starts."""
    position = 0
    for count, indent in enumerate(blocks):
        if indent is None and (mark := _QUOTE_MARK.match(line, position)):
            position = mark.end()
        elif indent and not line[position : position + indent].strip():
            position += indent
        else:
            return count, position
    return len(blocks), position


def _opened_blocks(line: str, position: int) -> list[int | None]:
    opened: list[int | None] = []
    while len(opened) <= limits.MARKDOWN_DEPTH and (
        mark := _QUOTE_MARK.match(line, position) or _LIST_MARK.match(line, position)
    ):
        opened.append(None if ">" in mark[0] else len(mark[0]))
        position = mark.end()
    return opened
