"""The Ruled out page: every refuted claim, the reason, and the attempt that refuted it."""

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


_MAX_FILES = 8


class RefutedAttempt(NamedTuple):
    view: ItemView
    attempt: Attempt
    day: str | None
    # This has the path of each changed file, its row on the Code page, and a summary of the change.
    changes: list[tuple[str, CodeFile | None, str]]


def pages(catalog: Catalog) -> Iterator[Page]:
    tab = "Ruled out" if any(attempt.status == "Refuted" for _, attempt in catalog.tree.attempts()) else None
    yield Page("ruled-out", catalog.locale("Ruled out"), "ruled-out", tab=tab)


def context(site: Site, page: Page) -> dict[str, Any]:
    rows = refuted(site.catalog)
    return {"ruled_out": rows, "modules": modules_of(site.catalog, [row.view for row in rows])}


def refuted(catalog: Catalog, limit: int | None = None) -> list[RefutedAttempt]:
    """Return the refuted attempts, newest first. Without dates, a higher id counts as newer."""
    found = [
        (catalog.snapshot.history.attempt_dates(item, attempt)[1], item, attempt)
        for item, attempt in catalog.tree.attempts()
        if attempt.status == "Refuted"
    ]
    found.sort(
        key=lambda row: (row[0] or "", row[1].kind == "bug", natural(row[1].id), row[2].number), reverse=True
    )
    return [
        RefutedAttempt(catalog.items[item.path], attempt, day, _changes(catalog, item, attempt))
        for day, item, attempt in found[:limit]
    ]


def _changes(catalog: Catalog, item: Item, attempt: Attempt) -> list[tuple[str, CodeFile | None, str]]:
    """Return the files that the attempt's record names, or else those that its commits changed."""
    commits = None if attempt.code else catalog.snapshot.history.commits.get((item.path, attempt.id))
    if commits:
        paths = dict.fromkeys(file.path for each in commits.revisions for file in each.files)
        return [(path, catalog.files.get(path), "") for path in [*paths][:_MAX_FILES]]
    return [((file := catalog.file(ref)).path, file, ref.summary) for ref in attempt.code]
