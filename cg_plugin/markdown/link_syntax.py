"""Find links and code spans in one line, in linear time and without the Markdown parser."""

from __future__ import annotations

import re
from collections.abc import Iterator

_TICKS = re.compile("`+")
# The groups are the `!` of an image, the label, a target in angle brackets, its title, and a plain target.
# The quantifiers are bounded and possessive, so that no line can make the pattern backtrack.
LINK = re.compile(
    r"(!?)\[((?:[^\[\]\n]|\[[^\[\]\n]{0,200}+\]){0,600}+)\]\("
    r"(?:<([^<>\n]{0,2000}+)>( ++\"[^\"\n]{0,300}+\")?|((?:[^()\n]|\([^()\n]{0,200}+\)){0,2000}+))\)"
)
# The line that gives a reference link its target.
LINK_DEFINITION = re.compile(r'(?m)^ {0,3}\[[^\[\]\n]{1,600}+\]: ++(?:<[^<>\n]*+>|\S++)(?: ++"[^"\n]*+")?$')
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{0,30}:|//|\\\\")


def code_spans(line: str) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each code span, including its backticks."""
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
    """Return the line with each character of its code spans replaced by NUL."""
    if "`" not in line:
        return line
    parts, done = [], 0
    for start, end in code_spans(line):
        parts += [line[done:start], "\0" * (end - start)]
        done = end
    return "".join(parts) + line[done:]


def as_label(words: str) -> str:
    """Return the form in which the labels of reference links are compared."""
    return " ".join(words.casefold().split())


def is_image(target: str) -> bool:
    return target.partition("#")[0].partition("?")[0].lower().endswith(IMAGES)


def is_relative(target: str) -> bool:
    """Return whether a target is a path, and not an anchor or an address with a scheme."""
    return bool(target) and target[0] != "#" and not _SCHEME.match(target)
