"""The Next up page: the items that are ready, blocked, waiting for acceptance, or without a valid status."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

from cg_plugin.model import UNFINISHED, Item, is_finished
from cg_plugin.parse.planning import blockers_in_prose
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.page import Page
from cg_plugin.site.pages.table import filter_options
from cg_plugin.site.views import ItemView

if TYPE_CHECKING:
    from cg_plugin.site import Site

# An open bug that was imported is listed for this long after its last change, and only this many such bugs are.
_IMPORTS_STAY, _MAX_IMPORTS = timedelta(days=90), 10


def pages(catalog: Catalog) -> Iterator[Page]:
    if any(item.status in UNFINISHED or _lacks_status(item) for item in catalog.tree.items):
        yield Page("next", catalog.locale("Next up"), "next", tab="Next up")


def context(site: Site, page: Page) -> dict[str, Any]:
    catalog, ready, blocked = site.catalog, [], []
    unfinished = [view for view in catalog.items.values() if view.item.status in UNFINISHED]
    order, dependents = _effective_order(catalog, unfinished)
    old = _old_imports(catalog).difference(dependents)
    views = [view for view in unfinished if view not in old]
    # An item that takes its priority from others comes before those that have the same priority themselves.
    views.sort(key=lambda view: (order[view], order[view] == view.priority.order))
    for view in views:
        if view.item.status != "Pending":
            blockers, text_blockers = _blockers(catalog, view), blockers_in_prose(view.item)
            if blockers or text_blockers:
                blocked.append((view, blockers, text_blockers))
            else:
                ready.append(view)
    without_status = [view for view in catalog.items.values() if _lacks_status(view.item)]
    return {
        "ready": ready,
        "blocked": blocked,
        "waiting": waiting(catalog),
        "without_status": sorted(without_status, key=lambda view: view.priority.order),
        "raised": [
            (view, order[view], [other for other in dependents[view] if order[other] == order[view]])
            for view in ready
            if order[view] != view.priority.order
        ],
        "old_import_count": len(old),
        "unranked": sorted({view.priority.label for view in views if not view.priority.rank} - {""})[:10],
        **filter_options(catalog, views + without_status),
    }


def _lacks_status(item: Item) -> bool:
    """Return whether a bug or a todo has a missing or invalid status, and so may be unfinished."""
    return item.status is None and item.kind != "idea"


def _effective_order(
    catalog: Catalog, unfinished: list[ItemView]
) -> tuple[dict[ItemView, str], dict[ItemView, list[ItemView]]]:
    """Return the sort key of each item, and the items that each blocker blocks directly.

    An item is as urgent as the most urgent unfinished item that waits for it, directly or through others.
    """
    order: dict[ItemView, str] = {}
    dependents: dict[ItemView, list[ItemView]] = {}
    # The most urgent items go first, so each item is visited once, even in a cycle.
    for start in sorted(unfinished, key=lambda view: view.priority.order):
        stack = [start]
        while stack:
            if (view := stack.pop()) in order:
                continue
            order[view] = start.priority.rank or view.priority.order
            # The work on a pending item is done, so nothing holds it up.
            blockers = _blockers(catalog, view).values() if view.item.status != "Pending" else ()
            for blocker in dict.fromkeys(each for each in blockers if each and each is not view):
                dependents.setdefault(blocker, []).append(view)
                stack.append(blocker)
    return order, dependents


def _old_imports(catalog: Catalog) -> set[ItemView]:
    """Return the imported bugs that have been open for so long that they are history, and nobody's next task.

    Setting a priority or another status keeps such a bug in the list. Age is counted up to the branch's last commit,
    so that the same input always gives the same page.
    """
    views = catalog.items.values()
    latest = max(catalog.snapshot.history.last_day, *(view.dates.changed or "" for view in views))
    oldest = (date.fromisoformat(latest) - _IMPORTS_STAY).isoformat() if latest else ""
    untouched = [
        view
        for view in views
        if view.item.imported_from and view.item.status == "Open" and not view.priority.label
    ]
    newest_first = sorted(untouched, key=lambda view: view.dates.changed or "", reverse=True)
    return set(untouched) - {
        view for view in newest_first[:_MAX_IMPORTS] if (view.dates.changed or "") >= oldest
    }


def _blockers(catalog: Catalog, view: ItemView) -> dict[str, ItemView | None]:
    """Return an item's blockers, keyed by the id as written. A deferred or missing item still blocks."""
    named = catalog.snapshot.references.blockers.get(view.item.path, {})
    return {
        name: catalog.items[other.path] if other else None
        for name, other in named.items()
        if not other or other.status == "Deferred" or not is_finished(other.status)
    }


def waiting(catalog: Catalog) -> list[tuple[ItemView, int | None]]:
    """Return the pending items with their age in days, the oldest first.

    The age is counted up to the tree's last change, so that the same input always gives the same page. In the
    browser, page.js updates it to today.
    """
    views = catalog.items.values()
    latest = max((view.dates.changed or "" for view in views), default="")

    def age(since: str | None) -> int | None:
        return (
            max((date.fromisoformat(latest) - date.fromisoformat(since)).days, 0)
            if since and latest
            else None
        )

    found = [(view, age(view.dates.since)) for view in views if view.item.status == "Pending"]
    return sorted(found, key=lambda pair: (-(pair[1] or 0), pair[0].priority.order))
