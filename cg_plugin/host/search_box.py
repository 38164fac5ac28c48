"""The one search box of a site, over all its trees and the host's own pages."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from markupsafe import Markup
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page
from mkdocs.utils import get_relative_url

from cg_plugin.host.frame import SEARCH_PLUGINS
from cg_plugin.host.groundwork import Groundwork
from cg_plugin.host.mount import Mount
from cg_plugin.host.page import TreePage
from cg_plugin.host.public_text import public_pages
from cg_plugin.site import ASSETS, search_cards
from cg_plugin.site.search_index import SearchIndex
from cg_plugin.site.urls import MOUNT, quote


class SearchBox:
    """The index and the scripts lie under the first of the mounts."""

    def __init__(self, mounts: Sequence[Mount], files: Files, groundwork: Groundwork) -> None:
        """Once the host's pages have their content."""
        self._mounts, self._first = mounts, mounts[0]
        # From the site's root.
        self.folder = f"{self._first.urls.prefix}{ASSETS}/search/"
        pages = (file.page for file in files.documentation_pages())
        self.host_files = [
            page.file for page in pages if page and not isinstance(page, TreePage) and _is_searched(page)
        ]
        # It has the trees alone, and so can be written before the host's pages are finished.
        self.index = SearchIndex(
            [mount.catalog for mount in mounts],
            [],
            str(Path(self._first.config.site_dir, self.folder)),
            groundwork.pickled_cards,
        )
        words = search_cards.box_words(self.index.catalogs)
        text = json.dumps(words, ensure_ascii=False, separators=(",", ":")).replace("'", "&#39;")
        self._html = self._first.site.part("search", words=Markup(text))

    def write_with_host_pages(self) -> None:
        """Call this when every other plugin has finished with the site."""
        pages = public_pages(self.host_files, Path(self._first.config.site_dir), self._host_has_search())
        replace(self.index, host_pages=list(pages)).write()

    def _host_has_search(self) -> bool:
        installed = self._first.config.plugins
        return any(
            installed[name].config.get("enabled", True) for name in SEARCH_PLUGINS if name in installed
        )

    def for_mount(self, mount: Mount) -> str:
        if mount is self._first:
            return self._html
        way_over = mount.urls.site_root + quote(self._first.urls.prefix)
        return self._html.replace(MOUNT, way_over) if mount in self._mounts else ""

    def for_host(self, page: Page) -> str:
        """Nothing for a page that has a search of its own, unless `search: all` asks."""
        if self._host_has_search() and all(mount.options.search == "auto" for mount in self._mounts):
            return ""
        way_over = get_relative_url(quote(self._first.urls.prefix) or "./", page.url)
        return self._html.replace(MOUNT, way_over.rstrip("/") + "/")


def _is_searched(page: Page) -> bool:
    search = page.meta.get("search")
    # Under `--dirty` an unchanged page is not read, so its `search` setting is unknown.
    return page.content is not None and not (isinstance(search, dict) and search.get("exclude"))
