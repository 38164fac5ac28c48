"""Choose the nodes that the sidebar lists around the current one. Their number does not grow with the tree."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from cg_plugin.site.views import NodeView

_MAX_ROWS = 20
_MAX_LEVELS = 6


class Row(NamedTuple):
    """A row of the sidebar. If `more` is not 0, the row stands for that many unlisted children of `view`."""

    view: NodeView
    depth: int
    more: int = 0
    is_open: bool = False


def sidebar_rows(current: NodeView) -> list[Row]:
    """Return the rows for the current node's ancestors, with as many of each one's children as fit."""
    path = current.path_from_root[-_MAX_LEVELS:]
    next_on_path = dict(pairwise(path))
    quota = {view: int(view in next_on_path) for view in path}
    remaining = _MAX_ROWS - len(next_on_path)
    # Distribute the remaining rows one at a time, starting with the levels nearest to the current node.
    while remaining > 0 and (
        incomplete := [view for view in reversed(path) if quota[view] < len(view.children)]
    ):
        for view in incomplete[:remaining]:
            quota[view] += 1
        remaining -= len(incomplete)

    def rows(view: NodeView, depth: int) -> list[Row]:
        children, size = view.children, quota[view]
        at = children.index(next_on_path[view]) if view in next_on_path else 0
        # Centre the listed children on the one that leads to the current node.
        start = max(min(at - size // 2, len(children) - size), 0)
        found = []
        for child in children[start : start + size]:
            found.append(Row(child, depth, is_open=child in quota))
            if child in quota:
                found += rows(child, depth + 1)
        return [*found, Row(view, depth, len(children) - size)] if size < len(children) else found

    return [Row(path[0], 0, is_open=True), *rows(path[0], 0)]
