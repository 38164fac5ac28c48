"""Which lines an HTML comment takes up. Nothing on them is structure."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.markdown.link_syntax import hide_code


def commented_lines(lines: list[str]) -> Iterator[int]:
    """A line with other text before its comment is not among them: its value is read without the comment."""
    at = 0
    while at < len(lines):
        line = hide_code(lines[at]) if "<!--" in lines[at] else ""
        opener = line.rfind("<!--")
        alone = line.lstrip(" \t>").startswith("<!--") and line.count("<!--") == 1
        last = _last_line(lines, at, opener, alone) if opener >= 0 else None
        if last is not None and (last > at or line.endswith("-->")):
            yield from range(at + (not alone), last + 1)
        at = (last or at) + 1


def _last_line(lines: list[str], at: int, opener: int, alone: bool) -> int | None:
    """None for one that pasted text never closed, which would hide the rest of the record."""
    if "-->" in lines[at][opener:]:
        return at
    spans_blocks = spans_headings = False
    for below in range(at + 1, len(lines)):
        line = lines[below]
        if "<!--" in line:
            return None
        if "-->" in line:
            # Around whole sections, people put at least one of the marks on a line of its own.
            is_meant = line.endswith("-->") and (
                not spans_headings or line.strip() == "-->" or lines[at].endswith("<!--")
            )
            return below if is_meant or not spans_blocks else None
        spans_headings = spans_headings or line[:1] == "#"
        spans_blocks = spans_blocks or not line or line[0] == "#"
        if spans_blocks and not alone:
            return None
    return None
