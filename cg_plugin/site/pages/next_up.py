"""The Next up page: the items that are ready, blocked, or waiting for acceptance."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

from cg_plugin.model import UNFINISHED, is_finished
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
    if any(item.status in UNFINISHED for item in catalog.tree.items):
        yield Page("next", catalog.locale("Next up"), "next", tab="Next up")


def context(site: Site, page: Page) -> dict[str, Any]:
    catalog, ready, blocked = site.catalog, [], []
    old = _old_imports(catalog)
    views = [view for view in catalog.items.values() if view.item.status in UNFINISHED and view not in old]
    for view in sorted(views, key=lambda view: view.priority.order):
        if view.item.status != "Pending":
            blockers, text_blockers = _blockers(catalog, view), blockers_in_prose(view.item)
            if blockers or text_blockers:
                blocked.append((view, blockers, text_blockers))
            else:
                ready.append(view)
    return {
        "ready": ready,
        "blocked": blocked,
        "waiting": waiting(catalog),
        "old_import_count": len(old),
        "unranked": sorted({view.priority.label for view in views if not view.priority.rank} - {""})[:10],
        **filter_options(catalog, views),
    }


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
