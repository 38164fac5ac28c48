"""The Overview page: what needs attention. Each count links to a table of the items that it counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from heapq import nlargest
from typing import TYPE_CHECKING, Any

from cg_plugin.site.catalog import Catalog
from cg_plugin.site.page import Page
from cg_plugin.site.pages.next_up import waiting
from cg_plugin.site.pages.ruled_out import refuted

if TYPE_CHECKING:
    from cg_plugin.site import Site

_MAX_ROWS, _MAX_SHORT_LIST, _MAX_PERIODS = 12, 6, 12


def pages(catalog: Catalog) -> Iterator[Page]:
    yield Page(
        "index", catalog.root.title, "overview", tab="Overview", source=catalog.root.node.location.path
    )


def context(site: Site, page: Page) -> dict[str, Any]:
    root, pending = site.catalog.root, waiting(site.catalog)
    recurring = (file for file in site.catalog.files.values() if file.bug_count > 1)
    bugs = (item for item in site.catalog.tree.items if item.kind == "bug")
    changes = site.snapshot.history.changes
    return {
        "root": root,
        "prose": site.prose(root.node.path),
        "waiting": pending[:_MAX_ROWS],
        "waiting_count": len(pending),
        "modules": nlargest(
            _MAX_ROWS, root.children, key=lambda view: (view.unfinished_count, view.totals.total())
        ),
        "files": nlargest(_MAX_SHORT_LIST, recurring, key=lambda file: (file.bug_count, file.refuted_count)),
        "ruled_out": refuted(site.catalog, _MAX_SHORT_LIST),
        "proof_counts": Counter(filter(None, map(site.catalog.fix_state, bugs))),
        "last_change": changes[0].day if changes else None,
        "trend": _trend(site),
    }


def _trend(site: Site) -> list[tuple[str, int, int]]:
    """Return the last periods, each with the number of items that were opened and closed in it.

    The periods are months, or days if the history is short.
    """
    changes = site.snapshot.history.changes
    events = [(each.type, each.day, each.path) for each in changes if each.type in ("opened", "closed")]
    days = sorted(day for _, day, _ in events)
    if not days:
        return []
    first, last = date.fromisoformat(days[0]), date.fromisoformat(days[-1])
    if (last - first).days < _MAX_PERIODS:
        periods = [(first + timedelta(offset)).isoformat() for offset in range((last - first).days + 1)]
    else:
        months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)[-_MAX_PERIODS:]
        periods = [f"{month // 12:04}-{month % 12 + 1:02}" for month in months]
    width = len(periods[0])
    items = Counter((name, period) for name, period, _ in {(n, day[:width], path) for n, day, path in events})
    return [(period, items["opened", period], items["closed", period]) for period in periods]
