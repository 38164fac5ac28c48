"""A table of all items of each kind, and one of them all."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from cg_plugin.model import KINDS, STATUSES
from cg_plugin.site.catalog import Place, Record
from cg_plugin.site.locale import KIND_TITLES
from cg_plugin.site.page import Page

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(site: Site) -> Iterator[Page]:
    present = {kind for kind, _ in site.catalog.root.totals}
    for kind, title in KIND_TITLES.items():
        tab = title if kind in present else None
        yield Page(f"{kind}s", site.locale(title), "table.html", partial(_context, site, kind), tab=tab)
    yield Page("items/index", site.locale("All items"), "table.html", partial(_context, site, None))


def modules_of(site: Site, records: list[Record]) -> list[Place]:
    """The places worth filtering by: those with one of these records in or below them."""
    used = {above for place in {record.place for record in records} for above in place.trail}
    return [place for place in site.catalog.places.values() if place in used and place.parent]


def _context(site: Site, kind: str | None) -> dict[str, Any]:
    records = [record for record in site.catalog.records.values() if kind in (None, record.item.kind)]
    used = {record.item.status for record in records}
    statuses = dict.fromkeys(status for each in ([kind] if kind else KINDS) for status in STATUSES[each])
    return {
        "kind": kind,
        "records": records,
        "statuses": [status for status in statuses if status in used],
        "priorities": sorted({record.item.priority for record in records if record.item.priority}),
        "modules": modules_of(site, records),
    }
