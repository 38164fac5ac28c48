"""Every refuted claim, why it fell, and what refuted it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cg_plugin.model import Attempt
from cg_plugin.site.catalog import Record
from cg_plugin.site.page import Page
from cg_plugin.site.pages.tables import modules_of
from cg_plugin.text import natural

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(site: Site) -> Iterator[Page]:
    tab = "Ruled out" if any(attempt.status == "Refuted" for _, attempt in site.tree.attempts()) else None
    yield Page("ruled-out", site.locale("Ruled out"), "ruled-out.html", lambda: _context(site), tab=tab)


def refuted(site: Site) -> list[tuple[Record, Attempt, str | None]]:
    """With the day of each refutation, newest first. Without dates, a higher id counts as newer."""
    found = [
        (site.catalog.records[item.path], attempt, site.history.attempt_dates(item, attempt)[1])
        for item, attempt in site.tree.attempts()
        if attempt.status == "Refuted"
    ]
    return sorted(
        found,
        key=lambda row: (row[2] or "", row[0].item.kind == "bug", natural(row[0].id), row[1].number),
        reverse=True,
    )


def _context(site: Site) -> dict[str, Any]:
    rows = refuted(site)
    return {"ruled_out": rows, "modules": modules_of(site, [record for record, _, _ in rows])}
