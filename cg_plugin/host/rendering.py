"""Render tree pages in parallel, ahead of MkDocs, which requests them one at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from cg_plugin.host.page import TreePage
from cg_plugin.parallel import parallel_map
from cg_plugin.site.page import RenderedPage


class PageRenderer:
    def __init__(self, render: Callable[[TreePage], RenderedPage], expected: Sequence[TreePage]) -> None:
        """`expected` has the pages to render ahead, in the order in which MkDocs will request them."""
        self._render = render
        self._positions = {id(page): position for position, page in enumerate(expected)}
        self._results = parallel_map(self._render_or_none, expected)
        self._next_position = 0

    def render(self, page: TreePage) -> RenderedPage:
        """Return the page's result from the workers, or render it now if they have none."""
        result = None
        while self._next_position <= self._positions.get(id(page), -1):
            result = next(self._results, None)
            self._next_position += 1
        return result or self._render(page)

    def close(self) -> None:
        self._results.close()

    def _render_or_none(self, page: TreePage) -> RenderedPage | None:
        """Return None if a page fails. `render` then tries again, so that MkDocs reports the error for that page."""
        with suppress(Exception):
            return self._render(page)
        return None
