"""A page for each module and node."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from cg_plugin.model import KINDS, Entry, Node, Note, Text
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.page import Page
from cg_plugin.site.views import ItemView, NodeView

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(catalog: Catalog) -> Iterator[Page]:
    for path, view in catalog.nodes.items():
        yield Page(view.name, view.title, "node", path, path, source=path if view.node.indexed else None)


def context(site: Site, page: Page) -> dict[str, Any]:
    catalog, node_view = site.catalog, site.catalog.nodes[page.key]
    node, prose = node_view.node, site.prose(page.key)
    listed = (catalog.items.get(entry.refers or "") for _, entry in node.item_entries())
    return {
        "node": node,
        "prose": prose,
        "related": [catalog.node(other) for other in node.related],
        "tables": {kind: [view for view in node_view.items if view.item.kind == kind] for kind in KINDS},
        "listed_items": list(
            dict.fromkeys(view for view in listed if view and view.node_view is not node_view)
        ),
        "memory": [
            prose.document(text, 3, f"m{index}-")[0]
            for index, text in enumerate(node.memory)
            if not isinstance(text, Note)
        ],
        "notes": [text for text in node.memory if isinstance(text, Note)],
        "index_notes": list(_index_notes(catalog, node)),
    }


def _index_notes(catalog: Catalog, node: Node) -> Iterator[tuple[Entry, ItemView | NodeView | None]]:
    """Yield the index entries whose text is on no other page, each with the view that it refers to."""
    for _, entry in node.item_entries():
        view = catalog.items.get(entry.refers or "")
        if view:
            if _adds_to(entry.summary, view.item.description) or len(entry.fields) > 1:
                yield entry, view
        elif not entry.found:
            yield entry, None
    for entry in (*node.entries.get("sub", ()), *node.entries.get("related", ())):
        other = catalog.nodes.get(entry.refers or "")
        if other:
            if _adds_to(entry.summary, other.node.description):
                yield entry, other
        elif not entry.found:
            yield entry, None


def _adds_to(summary: Text | None, description: Text | None) -> bool:
    """Return whether an entry's summary is more than a copy, possibly shortened, of the description."""
    if summary is None:
        return False
    if description is None:
        return True
    if summary.text == description.text:
        return False
    return _without_spaces(summary.text).rstrip("….") not in _without_spaces(description.text)


# Many entries may summarise the same long text.
@lru_cache(maxsize=64)
def _without_spaces(text: str) -> str:
    return "".join(text.split())
