"""Write the newest changes as an Atom feed, with one entry for each item in each commit, or on each written day."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from cg_plugin.history.changes import Change, Commit
from cg_plugin.site.pages.changes import change_url, describe_change
from cg_plugin.site.urls import MOUNT, quote
from cg_plugin.text import printable

if TYPE_CHECKING:
    from cg_plugin.site import Site

NAME = "changes.atom"
_MAX_ENTRIES = 100
_EntryKey = tuple[Commit | None, str, str | None, str]


def atom(site: Site) -> str:
    site_url, changes = site.host_settings.site_url, site.snapshot.history.changes
    base = f"{site_url.rstrip('/')}/{quote(site.urls.prefix)}" if site_url else "./"
    page = site.urls.page("changes")

    def add(parent: Element, **texts: str) -> None:
        for tag, text in texts.items():
            SubElement(parent, tag).text = printable(text)

    feed = Element("feed", {"xmlns": "http://www.w3.org/2005/Atom", "xml:lang": site.locale.language})
    title = site.catalog.root.title
    add(feed, title=f"{title}: {site.locale('Changes')}", id=uuid5(NAMESPACE_URL, base + title).urn)
    add(feed, updated=_time(changes[0]))
    add(SubElement(feed, "author"), name=title)
    SubElement(feed, "link", rel="self", href=base + NAME)
    SubElement(feed, "link", href=page.replace(MOUNT, base))
    for (commit, item_id, path, day), group in _entries(changes).items():
        entry = SubElement(feed, "entry")
        add(
            entry,
            title=f"{item_id}: "
            + "; ".join(describe_change(site.catalog, change) for change in reversed(group)),
        )
        # The entry's id must be stable and unique, even if items share an id or one commit records several days.
        path_part = path if item_id in site.catalog.shared_ids else ""
        day_part = "" if commit and day == commit.day else day
        # Without a commit, the feed's own name keeps the ids of two trees apart.
        origin = commit.hash if commit else base + title
        add(entry, id=uuid5(NAMESPACE_URL, f"{origin}/{item_id}/{path_part}{day_part}").urn)
        add(entry, updated=_time(group[0]), summary=group[0].title or item_id)
        SubElement(entry, "link", href=(change_url(site.catalog, group[0]) or page).replace(MOUNT, base))
        if commit and commit.author:
            add(SubElement(entry, "author"), name=commit.author)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(feed, encoding="unicode") + "\n"


def _entries(changes: Sequence[Change]) -> dict[_EntryKey, list[Change]]:
    """Group the newest changes by their commit, the item's id and path, and their day."""
    entries: dict[_EntryKey, list[Change]] = {}
    for change in changes:
        key = (change.commit, change.id, change.path, change.day)
        if key not in entries and len(entries) == _MAX_ENTRIES:
            break
        entries.setdefault(key, []).append(change)
    return entries


def _time(change: Change) -> str:
    """Return a change's timestamp. A date from a record has no time, and noon UTC is that day almost everywhere."""
    return (
        change.commit.time if change.commit and change.commit.day == change.day else f"{change.day}T12:00:00Z"
    )
