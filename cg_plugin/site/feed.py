"""Write the newest changes as an Atom feed, with one entry for each item in each commit."""

from __future__ import annotations

from itertools import groupby, islice
from typing import TYPE_CHECKING
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from cg_plugin.history.changes import Change
from cg_plugin.site.pages.changes import change_url, describe_change
from cg_plugin.site.urls import MOUNT, quote
from cg_plugin.text import printable

if TYPE_CHECKING:
    from cg_plugin.site import Site

NAME = "changes.atom"
_MAX_ENTRIES = 100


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
    for (commit, item_id, path, day), found in islice(
        groupby(changes, lambda c: (c.commit, c.id, c.path, c.day)), _MAX_ENTRIES
    ):
        assert commit
        group = list(found)
        entry = SubElement(feed, "entry")
        add(
            entry, title=f"{item_id}: " + "; ".join(describe_change(site.catalog, change) for change in group)
        )
        # The entry's id must be stable and unique, even if items share an id or one commit records several days.
        path_part = path if item_id in site.catalog.shared_ids else ""
        day_part = day if day != commit.day else ""
        add(entry, id=uuid5(NAMESPACE_URL, f"{commit.hash}/{item_id}/{path_part}{day_part}").urn)
        add(entry, updated=_time(group[0]), summary=group[0].title or item_id)
        SubElement(entry, "link", href=(change_url(site.catalog, group[0]) or page).replace(MOUNT, base))
        if commit.author:
            add(SubElement(entry, "author"), name=commit.author)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(feed, encoding="unicode") + "\n"


def _time(change: Change) -> str:
    """Return a change's timestamp. A date from a record has no time, and noon UTC is that day almost everywhere."""
    return (
        change.commit.time if change.commit and change.commit.day == change.day else f"{change.day}T12:00:00Z"
    )
