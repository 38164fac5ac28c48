"""Tell when a fence or a comment is an accident, because it would hide the file's own structure.

Pasted text may open a block in one section, and other pasted text may seem to close it in a later one. A real block
may hold headings too, but those repeat the file's own, or do not fit between the headings around the block.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from cg_plugin.vocabulary import item_section

_SECTION = re.compile(r"(#{1,6} *+|\*\*|(?=\d\. ))(\d?)(.{1,100})")
_ATTEMPT = re.compile(r"#{2,4} A(\d{1,6})\b")
_ENTRY = re.compile(r"#{2,4} (?:\[.*\)|Todo|Idea)")
_TITLE = re.compile(r"# [BTI]-?\d")
_FENCE = re.compile(r"`{3,}+|~{3,}+")


class _Heading(NamedTuple):
    line: int
    section: int
    # This is 0 for the section's own heading.
    attempt: int

    @property
    def place(self) -> tuple[int, int]:
        return self.section, self.attempt


class Outline:
    """The lines of a file that look like the headings of sections and attempts, whether or not they are in a block."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    @cached_property
    def _headings(self) -> list[_Heading]:
        """The headings of attempts, and those of sections that are written like the first one."""
        found: list[_Heading] = []
        style = None
        for at, line in enumerate(self.lines):
            if found and (attempt := _ATTEMPT.match(line)):
                found.append(_Heading(at, found[-1].section, int(attempt[1])))
            elif (match := _SECTION.match(line)) and (name := item_section(match[2] + match[3])):
                style = style or (match[1], name.is_numbered)
                if style == (match[1], name.is_numbered):
                    found.append(_Heading(at, name.number, 0))
        return found

    @cached_property
    def _mentions(self) -> Counter[int]:
        return _attempt_numbers(self.lines)

    @cached_property
    def _unpaired_fences(self) -> set[str]:
        counts = Counter(fence[0] for line in self.lines if (fence := _FENCE.search(line)))
        return {fence for fence, count in counts.items() if count % 2}

    @cached_property
    def _last_lines(self) -> dict[tuple[int, int], int]:
        return {each.place: each.line for each in self._headings}

    def _hidden(self, start: int, end: int) -> list[_Heading]:
        """Return the file's own headings between two lines."""
        if not any(line.startswith(("#", "**")) or line[1:3] == ". " for line in self.lines[start:end]):
            return []
        headings = self._headings
        first, last = (bisect_left(headings, (line,)) for line in (start, end))
        inside, following = headings[first:last], headings[last : last + 1]
        if not inside or len(inside) == len(headings):
            return []
        above = headings[first - 1].place if first else (0, 0)
        own = [each for each in inside if each.place > above and self._last_lines[each.place] < end]
        # Attempts belong in sections 3 to 6, and a heading that stands after a later one is a copy.
        own = [each for each in own if each.section > 2 or not each.attempt]
        if following and following[0].place > above:
            own = [each for each in own if each.place < following[0].place]
        # A block that begins by repeating a section holds another record.
        return [] if inside[0].place <= (above[0], 0) else own

    def is_accidental_fence(self, start: int, end: int) -> bool:
        """A heading that the file is expected to have next ends a fence, unless the fence quotes a record."""
        hidden = self._hidden(start, end)
        if not hidden:
            return False
        number, inside = hidden[0].attempt, _attempt_numbers(self.lines[start:end])
        is_named, follows_named = (self._mentions[each] > inside[each] for each in (number, number - 1))
        # Programs print tildes, but backticks are nearly always meant. They give way only to an attempt that is known.
        is_doubtful = "`" not in self.lines[end] or not all(each.attempt for each in hidden)
        is_expected = not number or is_named or (is_doubtful and (number == 1 or follows_named))
        is_quotation = hidden[0].line == start + 1 or any(
            map(_TITLE.match, self.lines[start : hidden[0].line])
        )
        return self.lines[end].strip(" \t>") in self._unpaired_fences or (is_expected and not is_quotation)

    def is_accidental_comment(self, start: int, end: int) -> bool:
        """A writer who comments out sections or attempts begins directly above one, and ends where one ends."""
        hidden = self._hidden(start, end)
        if not hidden:
            return False
        above = [line.strip() for line in self.lines[start : hidden[0].line] if line.strip()]
        begins = hidden[0].line == start + 1 or above == ["<!--"]
        below = next((at for at in range(end + 1, len(self.lines)) if self.lines[at].strip()), None)
        if below is None:
            return not begins
        ends = self.lines[below][0] == "#" and not self.lines[below].startswith("####")
        leaves_attempt = _ATTEMPT.match(self.lines[below]) and not all(each.attempt for each in hidden)
        return not (begins and ends) or bool(leaves_attempt)

    def hides_entry(self, start: int, end: int) -> bool:
        """Return whether a block in an index holds the start of another entry.

        A summary may be cut off inside a fence, so two summaries can seem to enclose the entries between them.
        """
        used = [line for line in self.lines[start:end] if line.strip()]
        return any(
            above.startswith("Status: ") and _ENTRY.fullmatch(below) for above, below in pairwise(used)
        )


def _attempt_numbers(lines: list[str]) -> Counter[int]:
    return Counter(map(int, re.findall(r"\bA([1-9]\d{0,5})\b", "\n".join(lines))))
