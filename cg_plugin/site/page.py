"""A page before it is drawn, and after."""

from __future__ import annotations

from typing import NamedTuple


class Page(NamedTuple):
    """Plain values alone, so that any process with the same snapshot can draw it."""

    name: str
    title: str
    # Its template, and its key in `pages.KINDS`.
    kind: str
    # Which one of its kind: a path, an id, a number.
    subject: str = ""
    # The index of the node that it belongs to.
    home: str | None = None
    # The page's label in the bar at the top. A page with nothing to show has none.
    tab: str | None = None
    # The page whose tab is marked while this one is open.
    under: str | None = None
    source: str | None = None


class RenderedPage(NamedTuple):
    """The parts of a page that a theme's frame has places for."""

    bar: str
    sidebar: str
    content: str
    contents: str
