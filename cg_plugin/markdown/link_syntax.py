"""The link that an entry or a field is made of, and code spans, found in linear time."""

from __future__ import annotations

import re
from collections.abc import Iterator

_TICKS = re.compile("`+")
# Bounded and possessive, so that no line can make it backtrack.
LINK = re.compile(
    r"(!?)\[((?:[^\[\]\n]|\[[^\[\]\n]{0,200}+\]){0,600}+)\]\("
    r"(?:<([^<>\n]{0,2000}+)>( ++\"[^\"\n]{0,300}+\")?|((?:[^()\n]|\([^()\n]{0,200}+\)){0,2000}+))\)"
)
# The line that gives a reference link its target.
LINK_DEFINITION = re.compile(r'(?m)^ {0,3}\[[^\[\]\n]{1,600}+\]: ++(?:<[^<>\n]*+>|\S++)(?: ++"[^"\n]*+")?$')
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{0,30}:|//|\\\\")


def code_spans(line: str) -> Iterator[tuple[int, int]]:
    """The start and end of each code span, backticks included."""
    runs = [match.span() for match in _TICKS.finditer(line)]
    partner: dict[int, int] = {}
    latest: dict[int, int] = {}
    for index in reversed(range(len(runs))):
        width = runs[index][1] - runs[index][0]
        if width in latest:
            partner[index] = latest[width]
        latest[width] = index
    index = 0
    while index < len(runs):
        if index in partner:
            yield runs[index][0], runs[partner[index]][1]
            index = partner[index]
        index += 1


def hide_code(line: str) -> str:
    """The line, at the same length, with each code span blotted out."""
    if "`" not in line:
        return line
    parts, done = [], 0
    for start, end in code_spans(line):
        parts += [line[done:start], "\0" * (end - start)]
        done = end
    return "".join(parts) + line[done:]


def as_label(words: str) -> str:
    return " ".join(words.casefold().split())


def is_image(target: str) -> bool:
    return target.partition("#")[0].partition("?")[0].lower().endswith(IMAGES)


def is_relative(target: str) -> bool:
    return bool(target) and target[0] != "#" and not _SCHEME.match(target)
