"""Every refuted claim, why it fell, and what refuted it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from cg_plugin.model import Attempt, Item
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.code_files import CodeFile
from cg_plugin.site.page import Page
from cg_plugin.site.pages.table import modules_of
from cg_plugin.site.views import ItemView
from cg_plugin.text import natural

if TYPE_CHECKING:
    from cg_plugin.site import Site


_FILES = 8


class Refuted(NamedTuple):
    view: ItemView
    attempt: Attempt
    day: str | None
    # Each file that it changed, with its row on the Code page and what was done there.
    changes: list[tuple[str, CodeFile | None, str]]


def pages(catalog: Catalog) -> Iterator[Page]:
    tab = "Ruled out" if any(attempt.status == "Refuted" for _, attempt in catalog.tree.attempts()) else None
    yield Page("ruled-out", catalog.locale("Ruled out"), "ruled-out", tab=tab)


def context(site: Site, page: Page) -> dict[str, Any]:
    rows = refuted(site.catalog)
    return {"ruled_out": rows, "modules": modules_of(site.catalog, [row.view for row in rows])}


def refuted(catalog: Catalog, limit: int | None = None) -> list[Refuted]:
    """Newest first. Without dates, a higher id counts as newer."""
    found = [
        (catalog.snapshot.history.attempt_dates(item, attempt)[1], item, attempt)
        for item, attempt in catalog.tree.attempts()
        if attempt.status == "Refuted"
    ]
    found.sort(
        key=lambda row: (row[0] or "", row[1].kind == "bug", natural(row[1].id), row[2].number), reverse=True
    )
    return [
        Refuted(catalog.items[item.path], attempt, day, _changes(catalog, item, attempt))
        for day, item, attempt in found[:limit]
    ]


def _changes(catalog: Catalog, item: Item, attempt: Attempt) -> list[tuple[str, CodeFile | None, str]]:
    """Where the record names no file, its commits may."""
    commits = None if attempt.code else catalog.snapshot.history.commits.get((item.path, attempt.id))
    if commits:
        paths = dict.fromkeys(file.path for each in commits.revisions for file in each.files)
        return [(path, catalog.files.get(path), "") for path in [*paths][:_FILES]]
    return [((file := catalog.file(ref)).path, file, ref.summary) for ref in attempt.code]
