"""A page for each module and node."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from cg_plugin.model import KINDS, Entry, Node, Text
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.page import Page
from cg_plugin.site.views import ItemView, NodeView

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(catalog: Catalog) -> Iterator[Page]:
    for path, view in catalog.nodes.items():
        yield Page(view.name, view.title, "node", path, path, source=path if view.node.indexed else None)


def context(site: Site, page: Page) -> dict[str, Any]:
    catalog, home = site.catalog, site.catalog.nodes[page.subject]
    node, prose = home.node, site.prose(page.subject)
    listed = (catalog.items.get(entry.refers or "") for _, entry in node.item_entries())
    return {
        "node": node,
        "prose": prose,
        "related": [catalog.node(other) for other in node.related],
        "tables": {kind: [view for view in home.items if view.item.kind == kind] for kind in KINDS},
        "elsewhere": list(dict.fromkeys(view for view in listed if view and view.home is not home)),
        "memory": [prose.document(text, 3, f"m{index}-")[0] for index, text in enumerate(node.memory)],
        "remarks": list(_remarks(catalog, node)),
    }


def _remarks(catalog: Catalog, node: Node) -> Iterator[tuple[Entry, ItemView | NodeView | None]]:
    """What the index alone says of its entries would otherwise reach no page."""
    for _, entry in node.item_entries():
        view = catalog.items.get(entry.refers or "")
        if (
            _adds_to(entry.summary, view.item.description) or len(entry.fields) > 1
            if view
            else not entry.found
        ):
            yield entry, view
    for entry in (*node.entries.get("sub", ()), *node.entries.get("related", ())):
        other = catalog.nodes.get(entry.refers or "")
        if _adds_to(entry.summary, other.node.description) if other else not entry.found:
            yield entry, other


def _adds_to(summary: Text | None, said: Text | None) -> bool:
    """Whether an entry's summary is more than a copy, perhaps cut short, of what it summarises."""
    if summary is None or said is None or summary.text == said.text:
        return summary is not None and said is None
    return _without_spaces(summary.text).rstrip("….") not in _without_spaces(said.text)


# Many entries may summarise the same long text.
@lru_cache(maxsize=64)
def _without_spaces(text: str) -> str:
    return "".join(text.split())
