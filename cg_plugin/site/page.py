"""What a page module hands back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from cg_plugin.site.catalog import Place


@dataclass(slots=True)
class Page:
    """`context` is called only when the page is drawn, so that one page is in memory at a time."""

    name: str
    title: str
    template: str
    context: Callable[[], dict[str, Any]] = field(default=dict)
    place: Place | None = None
    # The page's label in the bar at the top. A page with nothing to show has none.
    tab: str | None = None
    # The page whose tab is marked while this one is open.
    under: str | None = None
    source: str | None = None


class Drawn(NamedTuple):
    """The parts of a page that a theme's frame has places for."""

    bar: str
    sidebar: str
    content: str
    contents: str
