"""Find the lines that HTML comments take up. Nothing on those lines is structure."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.markdown.link_syntax import hide_code
from cg_plugin.parse.outline import Outline


def commented_lines(lines: list[str]) -> Iterator[int]:
    """Yield the index of each line that lies in a comment.

    A line with other text before its comment is left out: its value is read without the comment.
    """
    index, outline = 0, Outline(lines)
    while index < len(lines):
        line = hide_code(lines[index]) if "<!--" in lines[index] else ""
        opener = line.rfind("<!--")
        starts_line = line.lstrip(" \t>").startswith("<!--") and line.count("<!--") == 1
        last = _last_line(lines, index, opener, starts_line) if opener >= 0 else None
        if last is not None and outline.is_accidental_comment(index, last):
            last = None
        if last is not None and (last > index or line.endswith("-->")):
            yield from range(index + (not starts_line), last + 1)
        index = (last or index) + 1


def _last_line(lines: list[str], index: int, opener: int, starts_line: bool) -> int | None:
    """Return the index of the line that closes a comment.

    Return None if pasted text opened the comment and never closed it, since it would hide the rest of the record.
    """
    if "-->" in lines[index][opener:]:
        return index
    spans_blocks = spans_headings = False
    for below in range(index + 1, len(lines)):
        line = lines[below]
        if "<!--" in line:
            return None
        if "-->" in line:
            # People who comment out whole sections put at least one delimiter on a line of its own.
            is_deliberate = line.endswith("-->") and (
                not spans_headings or line.strip() == "-->" or lines[index].endswith("<!--")
            )
            return below if is_deliberate or not spans_blocks else None
        spans_headings = spans_headings or line[:1] == "#"
        spans_blocks = spans_blocks or not line or line[0] == "#"
        if spans_blocks and not starts_line:
            return None
    return None
