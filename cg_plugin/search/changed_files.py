"""Build the keywords by which search finds the attempts that changed a file, or a line of it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from cg_plugin.model import Attempt
from cg_plugin.search import analysis
from cg_plugin.search.query import path_suffixes

# A keyword is this prefix and four values with spaces between them: a suffix of the file's path, the first line, the
# last line and the attempt's id. The keyword for the file as a whole has empty lines, so it sorts before the others.
CHANGE_PREFIX = f"{analysis.KEYWORD_PREFIX}changed="
_LINE_RANGE = re.compile(r"([0-9]{1,9})(?:[-–~]L?([0-9]{1,9}))?")


def change_keywords(attempts: Iterable[Attempt]) -> list[str]:
    """Return the keywords for the code indexes of an item's attempts. Each place leads to the first that lists it."""
    attempt_of_place: dict[str, str] = {}
    for attempt in attempts:
        for ref in attempt.code:
            for first, last in (("", ""), *_LINE_RANGE.findall(ref.lines or "")):
                for suffix in file_suffixes(ref.file):
                    attempt_of_place.setdefault(f"{suffix} {first} {last or first}", attempt.id)
    return [f"{CHANGE_PREFIX}{place} {attempt}" for place, attempt in attempt_of_place.items()]


@lru_cache(maxsize=16384)
def file_suffixes(path: str) -> list[str]:
    """Return the `path_suffixes` of a path from a record."""
    return [suffix for file in analysis.tokenize(path)[-1:] for suffix in path_suffixes(file)]
