"""Characters that an editor or a web page leaves in text, and that nobody sees."""

from __future__ import annotations

import re

from cg_plugin.text import HAN

# Joiners mean something in emoji and in some scripts, so they go only beside Latin or Chinese text.
_INVISIBLE = re.compile(
    f"[\xad\u200b\u200e\u200f\u2060\ufeff]|(?<![^ -~{HAN}])[\u200c\u200d]|[\u200c\u200d](?![^ -~{HAN}])"
)
_SPACES = re.compile("[\xa0\u2007\u202f\u3000]")


def strip_invisible(line: str) -> str:
    """The line with no invisible characters, and ordinary spaces."""
    return _SPACES.sub(" ", _INVISIBLE.sub("", line))


def original_span(line: str, start: int, end: int) -> tuple[int, int]:
    """The columns of `line` at which this stretch of `tidy(line)` stands."""
    for match in _INVISIBLE.finditer(line):
        if match.start() <= start:
            start, end = start + 1, end + 1
        elif match.start() < end:
            end += 1
    return start, end
