"""The table pages: one for each kind of item, and one for all items."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cg_plugin.model import KINDS, STATUSES
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.item_tables import custom_fields
from cg_plugin.site.locale import KIND_TITLES
from cg_plugin.site.page import Page
from cg_plugin.site.views import ItemView, NodeView

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(catalog: Catalog) -> Iterator[Page]:
    present = {kind for kind, _ in catalog.root.totals}
    for kind, title in KIND_TITLES.items():
        yield Page(f"{kind}s", catalog.locale(title), "table", kind, tab=title if kind in present else None)
    yield Page("items/index", catalog.locale("All items"), "table")


def context(site: Site, page: Page) -> dict[str, Any]:
    kind = page.key or None
    views = [view for view in site.catalog.items.values() if kind in (None, view.item.kind)]
    # An import numbers its bugs from the oldest, and nobody wants to start ten years ago.
    if 2 * sum(1 for view in views if view.item.imported_from) > len(views):
        views = sorted(views, key=lambda view: view.dates.changed or "9999")[::-1]
    used = {view.item.status for view in views}
    statuses = dict.fromkeys(status for each in ([kind] if kind else KINDS) for status in STATUSES[each])
    return {
        "kind": kind,
        "views": views,
        # A reopened item has no closing date, but a report on a past period shows when it was closed then.
        "report_columns": ("closed",)
        if any(e.type == "closed" for view in views for e in view.events)
        else (),
        "statuses": [status for status in statuses if status in used],
        **filter_options(site.catalog, views),
    }


def filter_options(catalog: Catalog, views: list[ItemView]) -> dict[str, Any]:
    """Return the template variables that list the options of the filters for these items."""
    priorities = sorted({(view.priority.order, view.priority.label) for view in views if view.priority.label})
    return {
        "priorities": [label for _, label in priorities],
        "modules": modules_of(catalog, views),
        "custom_fields": custom_fields(views),
    }


def modules_of(catalog: Catalog, items: list[ItemView]) -> list[NodeView]:
    """Return the nodes for the module filter: those that contain one of these items at any depth."""
    used = {ancestor for node in {view.node_view for view in items} for ancestor in node.path_from_root}
    return [view for view in catalog.nodes.values() if view in used and view.parent]
