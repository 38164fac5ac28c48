"""Turn a line or a function's name into a range of a committed file, and the commits that changed that range."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cg_plugin.codebase.definitions import Definition, list_definitions
from cg_plugin.git.line_history import commits_to_lines, line_in_head
from cg_plugin.git.repository import Repository

# How many lines on each side of a line are searched. A change that was reverted has left no line of its own.
_NEARBY_LINES = 3


class Position(NamedTuple):
    first: int
    last: int
    description: str
    commits: set[str]


def find_positions(
    git: Repository, path: str, lines: tuple[int, int] | None, name: str
) -> Iterator[Position]:
    """Yield the ranges that a request may mean, the narrowest first. There are none if the file has no such place."""
    text = (git.content("HEAD", path) or b"").decode("utf-8-sig", "replace")
    definitions, line_count = (
        list_definitions(path, text),
        len(text.removesuffix("\n").split("\n")) if text else 0,
    )
    if lines:
        first, last = sorted(line_in_head(git, path, each) for each in lines)
        ranges = [[each] for each in _around(first, last, line_count, definitions)]
    else:
        ranges = [found] if (found := list(_named(name, text, definitions))) else []
    for spans in ranges:
        commits = set().union(*(commits_to_lines(git, path, first, last) for first, last, _ in spans))
        yield Position(spans[0][0], spans[-1][1], spans[0][2], commits)


def _around(
    first: int, last: int, line_count: int, definitions: Sequence[Definition]
) -> Iterator[tuple[int, int, str]]:
    if not 1 <= first <= line_count:
        return
    last = min(last, line_count)
    enclosing = [
        each
        for each in definitions
        if each.kind != "class" and each.first_line <= first <= last <= each.last_line
    ]
    start, end = (enclosing[-1].first_line, enclosing[-1].last_line) if enclosing else (1, line_count)
    near = max(first - _NEARBY_LINES, start), min(last + _NEARBY_LINES, end)
    if not enclosing:
        # Outside a function, neighbouring lines often have nothing to do with each other.
        yield first, last, f"line {first}" if first == last else f"lines {first}-{last}"
    yield *near, f"lines {near[0]}-{near[1]}"
    if enclosing and near != (start, end):
        yield start, end, ".".join(enclosing[-1].names)


def _named(name: str, text: str, definitions: Sequence[Definition]) -> Iterator[tuple[int, int, str]]:
    """Yield each definition with this name. In a language without a parser, it is recognised by its indentation."""
    parts = tuple(re.split(r"::|[.#]", name.removesuffix("()")))
    if definitions:
        matching = (
            each for each in definitions if each.names[-len(parts) :] == parts or each.names[-1] == name
        )
        yield from ((each.first_line, each.last_line, name) for each in matching)
        return
    header = rf"(?m)^([ \t]*)(?!return\b)(?:\w[\w<>\[\]*&:]* +[*&]?)+{re.escape(parts[-1])}\b[^;\n]*$"
    for match in re.finditer(
        rf"{header}(?:\n(?:\1[ \t].*|\1[{{)].*|[ \t]*$))*(?:\n\1(?:\}}|end\b).*)?", text
    ):
        first = text.count("\n", 0, match.start()) + 1
        yield first, first + match[0].rstrip().count("\n"), name
