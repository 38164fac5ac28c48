"""Remove the invisible characters that editors and web pages leave in text."""

from __future__ import annotations

import re

from cg_plugin.text import HAN

# Joiners are significant in emoji and in some scripts, so they are removed only next to ASCII or Chinese text.
_INVISIBLE = re.compile(
    f"[\xad\u200b\u200e\u200f\u2060\ufeff]|(?<![^ -~{HAN}])[\u200c\u200d]|[\u200c\u200d](?![^ -~{HAN}])"
)
_SPACES = re.compile("[\xa0\u2007\u202f\u3000]")


def strip_invisible(line: str) -> str:
    """Remove invisible characters, and replace special spaces with ordinary ones."""
    return _SPACES.sub(" ", _INVISIBLE.sub("", line))


def original_span(line: str, start: int, end: int) -> tuple[int, int]:
    """Convert a range of columns in `strip_invisible(line)` to the corresponding range in `line`."""
    for match in _INVISIBLE.finditer(line):
        if match.start() <= start:
            start, end = start + 1, end + 1
        elif match.start() < end:
            end += 1
    return start, end
