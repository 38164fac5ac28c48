"""Group the fixed items by their release, and assign each release to a Releases page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from cg_plugin.releases import Release, Releases
from cg_plugin.site.locale import Locale
from cg_plugin.site.urls import Urls, digest
from cg_plugin.site.views import ItemView

# A page takes further releases until it has this many items. It is also the most that one release lists.
ITEMS_PER_PAGE = 300


class ReleaseSection(NamedTuple):
    # This is None for the fixes that are not released yet.
    release: Release | None
    title: str
    views: list[ItemView]
    page: str
    anchor: str
    url: str

    @property
    def key(self) -> str:
        """Its value in the tables' `release` filter."""
        return self.release.name if self.release else "unreleased"


def release_sections(
    releases: Releases, views: Mapping[str, ItemView], urls: Urls, locale: Locale
) -> dict[Release | None, ReleaseSection]:
    """Return the sections, newest first."""
    groups: dict[Release | None, list[ItemView]] = {}
    for path, released in releases.by_item.items():
        groups.setdefault(released.release, []).append(views[path])
    ordered: list[Release | None] = [None] if None in groups else []
    named = sorted(filter(None, groups), key=lambda each: each.order, reverse=True)
    # The versions of different packages say nothing about which is newer.
    if any(each.version and each.version.is_of_package for each in named):
        named.sort(key=lambda each: each.day or "9999", reverse=True)
    sections, number, size = {}, 1, 0
    for release in (*ordered, *named):
        if size >= ITEMS_PER_PAGE:
            number, size = number + 1, 0
        size += len(groups[release])
        page = "releases" if number == 1 else f"releases/{number}"
        anchor = f"r-{digest(release.name)}" if release else "unreleased"
        title = release.name if release else locale("Not released yet")
        sections[release] = ReleaseSection(
            release, title, groups[release], page, anchor, f"{urls.page(page)}#{anchor}"
        )
    return sections
