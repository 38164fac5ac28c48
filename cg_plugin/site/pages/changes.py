"""The Changes pages: the history of all items, newest first."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

from cg_plugin.history.changes import WORDING, Change
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.page import Page
from cg_plugin.site.urls import MOUNT

if TYPE_CHECKING:
    from cg_plugin.site import Site

_CHANGES_PER_PAGE = 500


def pages(catalog: Catalog) -> Iterator[Page]:
    for number, (first, last) in enumerate(pairwise(_page_boundaries(catalog.snapshot.history.changes)), 1):
        tab = "Changes" if number == 1 else None
        # The key tells `context` the page's number, and which slice of the changes it shows.
        key = f"{number} {first} {last}"
        yield Page(_page_name(number), catalog.locale("Changes"), "changes", key, tab=tab, tab_page="changes")


def context(site: Site, page: Page) -> dict[str, Any]:
    changes = site.snapshot.history.changes
    number, first, last = map(int, page.key.split())
    return {
        "days": _by_day(site.catalog, changes[first:last]),
        # A date filter can match changes on other pages, so each page lists the date ranges of all.
        "page_ranges": [
            (_page_name(at), _script_name(at), changes[end - 1].day, changes[start].day)
            for at, (start, end) in enumerate(pairwise(_page_boundaries(changes)), 1)
        ],
        "newer": _page_name(number - 1) if number > 1 else None,
        "older": _page_name(number + 1) if last < len(changes) else None,
    }


def page_scripts(site: Site) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of a script for each page, if there are several, that holds the page's list.

    The filter loads these, because a page that was opened from `file://` can load a script but not another page.
    """
    changes = site.snapshot.history.changes
    ranges = list(pairwise(_page_boundaries(changes)))
    for number, (first, last) in enumerate(ranges if len(ranges) > 1 else (), 1):
        html = site.render_part("change-list", days=_by_day(site.catalog, changes[first:last]))
        yield (
            _script_name(number),
            f"document.currentScript.html = {json.dumps(html.replace(MOUNT, './'))};\n",
        )


def _by_day(
    catalog: Catalog, changes: Sequence[Change]
) -> list[tuple[str, list[tuple[Change, str, str | None]]]]:
    return [
        (day, [(change, describe_change(catalog, change), change_url(catalog, change)) for change in group])
        for day, group in groupby(changes, lambda change: change.day)
    ]


def describe_change(catalog: Catalog, change: Change) -> str:
    """Return a short description of a change, in the site's language."""
    old, new = change.old, change.new
    kind = catalog.items[change.path].item.kind if change.path else ""
    if change.event in ("status", "closed", "withdrawn"):
        old, new = (catalog.locale.status(status, kind) if status else None for status in (old, new))
    return catalog.locale(WORDING[change.event], attempt=change.attempt, old=old, new=new)


def change_url(catalog: Catalog, change: Change) -> str | None:
    view = catalog.items.get(change.path or "")
    if view and change.attempt and view.item.attempt(change.attempt):
        return f"{view.url}#{change.attempt.lower()}"
    return view.url if view else None


def _page_boundaries(changes: Sequence[Change]) -> list[int]:
    """Return the indexes at which pages begin and end. A day is split only if it fills half a page."""
    starts = [0]
    while (end := starts[-1] + _CHANGES_PER_PAGE) < len(changes):
        earlier = range(end, end - _CHANGES_PER_PAGE // 2, -1)
        starts.append(next((at for at in earlier if changes[at].day != changes[at - 1].day), end))
    return [*starts, len(changes)] if changes else []


def _script_name(number: int) -> str:
    return f"changes-{number}.js"


def _page_name(number: int) -> str:
    return "changes" if number == 1 else f"changes/{number}"
