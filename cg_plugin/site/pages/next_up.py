"""What is ready to be worked on, what is blocked, and what waits for a person."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Any

from cg_plugin.model import ACTIVE, UNFINISHED
from cg_plugin.site.catalog import Record
from cg_plugin.site.page import Page

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(site: Site) -> Iterator[Page]:
    if any(item.status in UNFINISHED for item in site.tree.items):
        yield Page("next", site.locale("Next up"), "next.html", lambda: _context(site), tab="Next up")


def waiting(site: Site) -> list[tuple[Record, int | None]]:
    """Pending items, longest wait first, with their age in days.

    The age is counted to the last change, so that the same input gives the same page. A script brings it up to today.
    """
    records = site.catalog.records.values()
    today = max((record.dates.changed or "" for record in records), default="")

    def age(since: str | None) -> int | None:
        return (
            max((date.fromisoformat(today) - date.fromisoformat(since)).days, 0) if since and today else None
        )

    found = [(record, age(record.dates.since)) for record in records if record.item.status == "Pending"]
    return sorted(found, key=lambda pair: -(pair[1] or 0))


def _context(site: Site) -> dict[str, Any]:
    ready, blocked = [], []
    for record in sorted(site.catalog.records.values(), key=lambda record: record.item.priority or "P9"):
        item = record.item
        if item.status in ("Open", "InProgress"):
            named = (site.catalog.find(name, item) for name in item.blocked_by)
            if blockers := [other for other in named if other and other.item.status in ACTIVE]:
                blocked.append((record, blockers))
            else:
                ready.append(record)
    return {"ready": ready, "blocked": blocked, "waiting": waiting(site)}
