"""Read the two sides of a merge conflict from the working file, so that what the user typed there is kept."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping

from cg_plugin.git.merge_state import BASE, OURS, THEIRS

OPENING_MARKER = re.compile(rb"^<{7,} ", re.MULTILINE)
_MARKER = re.compile(rb"(?:<{7,}|\|{7,}|>{7,})(?: .*)?|={7,}")
# Maps the current part of the file and a marker to the part that the marker begins. None is the common text.
_NEXT_PART: dict[tuple[int | None, bytes], int | None] = {
    (None, b"<"): OURS,
    (OURS, b"|"): BASE,
    (OURS, b"="): THEIRS,
    (BASE, b"="): THEIRS,
    (THEIRS, b">"): None,
}


def sides_with_edits(
    working: bytes, stages: Mapping[int, bytes], original: bytes | None
) -> dict[int, bytes] | None:
    """Return git's stages with the working file's edits in them, or None if a typed line belongs to neither side.

    `original` is the file as git wrote it, if that is known. It shows whether text was typed after a marker.
    """
    sides = dict(stages)
    # If a side contains conflict markers of its own, they cannot be distinguished from git's.
    if {OURS, THEIRS} <= stages.keys() and not any(map(OPENING_MARKER.search, stages.values())):
        for stage, content in _split_sides(working).items():
            # Compare by lines, because git adds a line ending before a marker.
            if content.splitlines() != stages[stage].splitlines():
                sides[stage] = content
    typed = _count_lines(working).keys() - {
        line for content in sides.values() for line in _count_lines(content)
    }
    markers = {line for line in (_count_lines(original) if original else typed) if _MARKER.fullmatch(line)}
    return sides if typed <= markers else None


def is_edited_on_both_sides(stages: Mapping[int, bytes], sides: Mapping[int, bytes]) -> bool:
    """Return whether a line was typed outside the conflict markers.

    If the two sides are different items, such a line could be meant for either.
    """
    ours, theirs = (
        _count_lines(sides.get(stage, b"")) - _count_lines(stages.get(stage, b"")) for stage in (OURS, THEIRS)
    )
    return bool(ours & theirs)


def _split_sides(working: bytes) -> dict[int, bytes]:
    """Return each side's version of the file, or nothing if its conflict markers are missing or incomplete."""
    opening = OPENING_MARKER.search(working)
    if not opening:
        return {}
    marker_length = len(opening[0]) - 1
    lines: dict[int, list[bytes]] = {OURS: [], THEIRS: []}
    part: int | None = None
    for line in working.splitlines(keepends=True):
        # A heading's underline looks like a marker, but rarely has the same length.
        if _MARKER.fullmatch(line.rstrip()) and len(line.split()[0]) == marker_length:
            if (part, line[:1]) not in _NEXT_PART:
                return {}
            part = _NEXT_PART[part, line[:1]]
            continue
        for stage in lines:
            if part in (None, stage):
                lines[stage].append(line)
    return {stage: b"".join(each) for stage, each in lines.items()} if part is None else {}


def _count_lines(content: bytes) -> Counter[bytes]:
    return Counter(filter(None, map(bytes.strip, content.splitlines())))
