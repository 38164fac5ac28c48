"""Which lines are fenced code.

Pasted text may open a fence and never close it. That one is text, or it would hide the rest of the record.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cg_plugin.sources.invisible import strip_invisible
from cg_plugin.vocabulary import item_section

_OPENER = re.compile(
    r"[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) ++)?(?:[^`~\n]{1,80}[:：] ?)?(`{3,}+|~{3,}+)([^`]*+)$"
)
_ATTEMPT = re.compile(r"#{2,4} A\d+")
_ENTRY = re.compile(r"#{2,4} (?:\[.*\)|Todo|Idea)")


class _Mark(NamedTuple):
    at: int
    fence: str
    # With nothing else on its line, it can close a block.
    alone: bool


def fences(lines: list[str], in_index: bool = False) -> Iterator[tuple[int, int]]:
    """The first and last line of each closed fence."""
    marks = [
        mark
        for at, line in enumerate(lines)
        if ("```" in line or "~~~" in line) and (mark := _mark(at, line))
    ]
    # The longest closer from each mark on, so that an opener with none costs no search.
    longest = {"`": [0] * (len(marks) + 1), "~": [0] * (len(marks) + 1)}
    for index, mark in reversed(list(enumerate(marks))):
        for char, lengths in longest.items():
            lengths[index] = max(lengths[index + 1], len(mark.fence) * (mark.alone and mark.fence[0] == char))
    unpaired = sum(mark.fence == "```" for mark in marks) % 2 == 1
    sections = _section_lines(lines) if unpaired else {}
    index = doubted = 0
    while index < len(marks):
        start, fence, _ = marks[index]
        index += 1
        if longest[fence[0]][index] < len(fence):
            continue
        close = next(n for n in range(index, len(marks)) if marks[n].alone and fence in marks[n].fence)
        end = marks[close].at
        if in_index and doubted < 1000 and _hides_entry(lines[start:end]):
            doubted += 1
        elif unpaired and fence == "```" and _hides_structure(lines, start, end, sections):
            unpaired = False
        else:
            yield start, end
            index = close + 1


def _mark(at: int, line: str) -> _Mark | None:
    match = _OPENER.match(strip_invisible(line))
    if not match or (match[1][0] == "~" and "~" in match[2]):
        return None
    return _Mark(at, match[1], match.string.strip(" \t>") == match[1])


def _section_lines(lines: list[str]) -> dict[int, tuple[int, int]]:
    """For each section, the first and last line that has its heading."""
    found: dict[int, tuple[int, int]] = {}
    for at, line in enumerate(lines):
        if line.startswith("#") and (section := item_section(line[:100].lstrip("# "))):
            found[section[1]] = found.get(section[1], (at, at))[0], at
    return found


def _hides_structure(lines: list[str], start: int, end: int, sections: dict[int, tuple[int, int]]) -> bool:
    """Whether the block holds a section that the file has nowhere else, or another block after an attempt."""
    hidden = [start < first and last < end for first, last in sections.values()]
    if all(hidden):
        return False
    inside = lines[start + 1 : end]
    attempt = next((at for at, line in enumerate(inside) if _ATTEMPT.fullmatch(line)), None)
    reopens = attempt is not None and any("```" in line for line in inside[attempt:])
    # What would close it has code below, and so is really the next block's opener.
    opens_next = attempt is not None and bool("".join(lines[end + 1 : end + 2]).strip())
    return any(hidden) or reopens or opens_next


def _hides_entry(lines: list[str]) -> bool:
    """A summary is cut short, fence and all, so two of them may seem to enclose the entries between."""
    used = [line for line in lines if line.strip()]
    return any(above.startswith("Status: ") and _ENTRY.fullmatch(below) for above, below in pairwise(used))
