"""A node, an item and a document as the pages see them: with an address, a label and a place in the tree."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from markupsafe import Markup

from cg_plugin.history.dates import Dates
from cg_plugin.model import ACTIVE, CLOSED, STATUSES, Document, Item, Node
from cg_plugin.parse.planning import Priority, priority_of
from cg_plugin.site.locale import Locale

_ORDER = (*ACTIVE, *CLOSED, "Accepted", *STATUSES["bug"], "Cancelled", "Rejected", None)


@dataclass(frozen=True, eq=False)
class NodeView:
    """Also of the unassigned folder. The numbers `first` to `last` are its own and those of all below it."""

    node: Node
    name: str
    url: str
    title: str
    label: Markup
    parent: NodeView | None
    first: int
    children: list[NodeView] = field(default_factory=list)
    items: list[ItemView] = field(default_factory=list)
    documents: list[DocumentView] = field(default_factory=list)
    # Items here and below, by kind and status.
    totals: Counter[tuple[str, str | None]] = field(default_factory=Counter)

    @cached_property
    def last(self) -> int:
        return self.children[-1].last if self.children else self.first

    @cached_property
    def active(self) -> int:
        return sum(number for (_, status), number in self.totals.items() if status in ACTIVE)

    @property
    def trail(self) -> list[NodeView]:
        """From the root down to this one."""
        trail = [self]
        while trail[-1].parent:
            trail.append(trail[-1].parent)
        return trail[::-1]

    def counts(self, kind: str | None = None, active_only: bool = False) -> list[tuple[str | None, int]]:
        """Items here and below by status, unfinished first."""
        found: Counter[str | None] = Counter()
        for (each, status), number in self.totals.items():
            if kind in (None, each) and (status in ACTIVE or not active_only):
                found[status] += number
        return sorted(found.items(), key=lambda pair: _ORDER.index(pair[0]))


@dataclass(frozen=True, eq=False)
class ItemView:
    item: Item
    id: str
    name: str
    url: str
    home: NodeView
    dates: Dates
    locale: Locale

    @cached_property
    def label(self) -> Markup:
        return self.locale.label(self.item.title)

    @cached_property
    def priority(self) -> Priority:
        return priority_of(self.item)


@dataclass(frozen=True, eq=False)
class DocumentView:
    document: Document
    name: str
    url: str
    label: Markup
    home: NodeView
    id = ""
