"""The modules and nodes around one place, in a fixed number of rows however large the tree is."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from cg_plugin.site.catalog import Place

ROWS = 20
_LEVELS = 6


class Row(NamedTuple):
    """`more` marks the row that stands for the children of `place` that have no row."""

    place: Place
    depth: int
    more: int = 0
    is_open: bool = False


def sidebar_rows(current: Place) -> list[Row]:
    trail = current.trail[-_LEVELS:]
    below = dict(pairwise(trail))
    room = {place: int(place in below) for place in trail}
    left = ROWS - len(below)
    # Deal out the rest a row at a time, to the nearest levels first.
    while left > 0 and (wanting := [place for place in reversed(trail) if room[place] < len(place.children)]):
        for place in wanting[:left]:
            room[place] += 1
        left -= len(wanting)

    def rows(place: Place, depth: int) -> list[Row]:
        children, size = place.children, room[place]
        at = children.index(below[place]) if place in below else 0
        start = max(min(at - size // 2, len(children) - size), 0)
        found = []
        for child in children[start : start + size]:
            found.append(Row(child, depth, is_open=child in room))
            found += rows(child, depth + 1) if child in room else []
        return [*found, Row(place, depth, len(children) - size)] if size < len(children) else found

    return [Row(trail[0], 0, is_open=True), *rows(trail[0], 0)]
