"""Find the lines of fenced code. A fence that is never closed, or that is part of pasted output, is text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cg_plugin.files.invisible import strip_invisible

_MARGIN = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) ++)?")
_OPENER = re.compile(
    rf"({_MARGIN.pattern})(?:(?!#++ )[^`~\n]{{1,80}}[:：] ?)?(`{{3,}}+|~{{3,}}+(?![^~^]*+[~^]))[^`]*+$"
)
_HUNK = re.compile(r"( *+)@@ -\d++(?:,(\d{1,6}))? \+\d++(?:,(\d{1,6}))? @@")
# How many fences of one text may turn out to be accidents. Each costs a search for its end.
_MAX_ACCIDENTS = 1000


class _FenceLine(NamedTuple):
    at: int
    fence: str
    # Only a fence with nothing else on its line can close a block.
    alone: bool


def fences(
    lines: list[str], is_accident: Callable[[int, int], bool] | None = None
) -> Iterator[tuple[int, int]]:
    """Yield the indexes of the first and the last line of each closed fence.

    `is_accident` may reject such a pair. The first of the two lines is then text.
    """
    candidates = [
        _FenceLine(at, match[2], match.string.strip(" \t>") == match[2])
        for at, line in enumerate(lines)
        if ("```" in line or "~~~" in line) and (match := _OPENER.match(strip_invisible(line)))
    ]
    # A fence that begins with one of these has no end further down, and needs no search.
    unclosed: tuple[str, ...] = ()
    in_diff = set(hunk_lines(lines)) if candidates else set()
    index = accidents = 0
    while index < len(candidates):
        start, fence, _ = candidates[index]
        index += 1
        if fence.startswith(unclosed) or start in in_diff or _is_underline(lines, start, fence):
            continue
        ends = (
            n for n in range(index, len(candidates)) if candidates[n].alone and fence in candidates[n].fence
        )
        if (close := next(ends, None)) is None:
            unclosed += (fence,)
        elif is_accident and accidents < _MAX_ACCIDENTS and is_accident(start, candidates[close].at):
            accidents += 1
        else:
            yield start, candidates[close].at
            index = close + 1


def _is_underline(lines: list[str], at: int, fence: str) -> bool:
    """Return whether tildes mark a part of the line above them, as a compiler's do."""
    line, above = lines[at].rstrip(), lines[at - 1].rstrip() if at else ""
    if fence[0] != "~" or line.strip(" \t>+") != fence or not above.strip(" \t>~`") or above[0] == "#":
        return False
    # A fence begins where the text above it begins, and that text is not code.
    margin = _MARGIN.match(above)
    shift = line.index("~") - (margin.end() if margin else 0)
    if "+" in line or above.endswith((":", "：", ".", "。")):
        return "+" in line or shift > 3
    is_code = len(line) <= len(above) + 1 and (shift > 0 or re.search(r"[;{}=]|\w\(", above) is not None)
    return is_code or not "".join(lines[at + 1 : at + 2]).strip()


def hunk_lines(lines: list[str]) -> Iterator[int]:
    """Yield the index of each line in a hunk of a diff. The hunk's header says how many lines it has."""
    margin, old, new = "", 0, 0
    for at, line in enumerate(lines):
        if "@@ -" in line and (header := _HUNK.match(line)):
            margin, old, new = header[1], int(header[2] or 1), int(header[3] or 1)
            yield at
        elif old > 0 or new > 0:
            # An editor may have trimmed the space from an empty line.
            sign = line[len(margin) : len(margin) + 1]
            if sign not in " +-\\" or line[: len(margin)].strip():
                old = new = 0
                continue
            old, new = old - (sign in " -"), new - (sign in " +")
            if sign:
                yield at
