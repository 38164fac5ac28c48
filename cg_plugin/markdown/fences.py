"""Find the lines of fenced code.

Pasted text may open a fence and never close it. Such a fence is text, or it would hide the rest of the record.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cg_plugin.files.invisible import strip_invisible
from cg_plugin.vocabulary import item_section

_OPENER = re.compile(
    r"[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) ++)?(?:[^`~\n]{1,80}[:：] ?)?(`{3,}+|~{3,}+)([^`]*+)$"
)
_ATTEMPT = re.compile(r"#{2,4} A\d+")
_ENTRY = re.compile(r"#{2,4} (?:\[.*\)|Todo|Idea)")


class _FenceLine(NamedTuple):
    at: int
    fence: str
    # Only a fence with nothing else on its line can close a block.
    alone: bool


def fences(lines: list[str], in_index: bool = False) -> Iterator[tuple[int, int]]:
    """Yield the indexes of the first and the last line of each closed fence."""
    candidates = [
        candidate
        for at, line in enumerate(lines)
        if ("```" in line or "~~~" in line) and (candidate := _read_fence_line(at, line))
    ]
    # The length of the longest closing fence from each candidate on. An opener that has none then needs no search.
    longest = {"`": [0] * (len(candidates) + 1), "~": [0] * (len(candidates) + 1)}
    for index, candidate in reversed(list(enumerate(candidates))):
        for char, lengths in longest.items():
            lengths[index] = max(
                lengths[index + 1], len(candidate.fence) * (candidate.alone and candidate.fence[0] == char)
            )
    # With an odd number of plain fences, one of them was never closed.
    unpaired = sum(candidate.fence == "```" for candidate in candidates) % 2 == 1
    sections = _section_lines(lines) if unpaired else {}
    index = skipped = 0
    while index < len(candidates):
        start, fence, _ = candidates[index]
        index += 1
        if longest[fence[0]][index] < len(fence):
            continue
        close = next(
            n for n in range(index, len(candidates)) if candidates[n].alone and fence in candidates[n].fence
        )
        end = candidates[close].at
        if in_index and skipped < 1000 and _hides_entry(lines[start:end]):
            skipped += 1
        elif unpaired and fence == "```" and _hides_structure(lines, start, end, sections):
            unpaired = False
        else:
            yield start, end
            index = close + 1


def _read_fence_line(at: int, line: str) -> _FenceLine | None:
    match = _OPENER.match(strip_invisible(line))
    if not match or (match[1][0] == "~" and "~" in match[2]):
        return None
    return _FenceLine(at, match[1], match.string.strip(" \t>") == match[1])


def _section_lines(lines: list[str]) -> dict[int, tuple[int, int]]:
    """Return, for each section number, the first and the last line that has its heading."""
    found: dict[int, tuple[int, int]] = {}
    for at, line in enumerate(lines):
        if line.startswith("#") and (section := item_section(line[:100].lstrip("# "))):
            found[section[1]] = found.get(section[1], (at, at))[0], at
    return found


def _hides_structure(lines: list[str], start: int, end: int, sections: dict[int, tuple[int, int]]) -> bool:
    """Return whether a block holds a section that the file has nowhere else, or an attempt and another block."""
    hidden = [start < first and last < end for first, last in sections.values()]
    if all(hidden):
        return False
    inside = lines[start + 1 : end]
    attempt = next((at for at, line in enumerate(inside) if _ATTEMPT.fullmatch(line)), None)
    reopens = attempt is not None and any("```" in line for line in inside[attempt:])
    # If code follows the closing fence directly, that fence really opens the next block.
    opens_next = attempt is not None and bool("".join(lines[end + 1 : end + 2]).strip())
    return any(hidden) or reopens or opens_next


def _hides_entry(lines: list[str]) -> bool:
    """Return whether a block in an index holds the start of another entry.

    A summary may be cut off inside a fence, so two summaries can seem to enclose the entries between them.
    """
    used = [line for line in lines if line.strip()]
    return any(above.startswith("Status: ") and _ENTRY.fullmatch(below) for above, below in pairwise(used))
