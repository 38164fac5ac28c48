"""Wrap nodes, items and documents with what templates need: a page name, a URL, a label and a place in the tree."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from markupsafe import Markup

from cg_plugin.history.changes import Change
from cg_plugin.history.dates import Dates
from cg_plugin.model import ACTIVE, CLOSED, STATUSES, Document, Item, Node
from cg_plugin.parse.planning import Priority, priority_of
from cg_plugin.site.locale import Locale

_STATUS_ORDER = (*ACTIVE, *CLOSED, "Accepted", *STATUSES["bug"], "Cancelled", "Rejected", None)


@dataclass(frozen=True, eq=False)
class NodeView:
    """A node, or the folder of unassigned items.

    Nodes are numbered depth first, so a node and its descendants have the numbers from `number` to
    `last_descendant`. The module filter in filters.js relies on that.
    """

    node: Node
    name: str
    url: str
    title: str
    label: Markup
    parent: NodeView | None
    number: int
    children: list[NodeView] = field(default_factory=list)
    items: list[ItemView] = field(default_factory=list)
    documents: list[DocumentView] = field(default_factory=list)
    # This counts the items of the node and its descendants, by kind and status.
    totals: Counter[tuple[str, str | None]] = field(default_factory=Counter)

    @cached_property
    def last_descendant(self) -> int:
        return self.children[-1].last_descendant if self.children else self.number

    @cached_property
    def unfinished_count(self) -> int:
        """The number of unfinished items in the node and its descendants."""
        return sum(count for (_, status), count in self.totals.items() if status in ACTIVE)

    @property
    def path_from_root(self) -> list[NodeView]:
        """The nodes from the root down to this one."""
        nodes = [self]
        while nodes[-1].parent:
            nodes.append(nodes[-1].parent)
        return nodes[::-1]

    def counts(self, kind: str | None = None, unfinished_only: bool = False) -> list[tuple[str | None, int]]:
        """Count the items of the node and its descendants by status, with the unfinished statuses first."""
        found: Counter[str | None] = Counter()
        for (each, status), count in self.totals.items():
            if kind in (None, each) and (status in ACTIVE or not unfinished_only):
                found[status] += count
        return sorted(found.items(), key=lambda pair: _STATUS_ORDER.index(pair[0]))


@dataclass(frozen=True, eq=False)
class ItemView:
    item: Item
    id: str
    name: str
    url: str
    node_view: NodeView
    dates: Dates
    # The events that pages list and count, oldest first.
    events: list[Change]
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
    node_view: NodeView
    id = ""
