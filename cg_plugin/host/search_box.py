"""The search box of a site. One box covers all its trees and the host's own pages."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from markupsafe import Markup
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page
from mkdocs.utils import get_relative_url

from cg_plugin.host.mount import Mount
from cg_plugin.host.page import TreePage
from cg_plugin.host.public_text import public_pages
from cg_plugin.host.theme_frame import SEARCH_PLUGINS
from cg_plugin.site import ASSETS, search_metadata
from cg_plugin.site.search_index import write_search_index
from cg_plugin.site.urls import MOUNT, quote


class SearchBox:
    """The search box and its index. The index and the scripts are published under the first mount.

    Create this object after MkDocs has read the host's pages.
    """

    def __init__(self, mounts: Sequence[Mount], files: Files) -> None:
        self._mounts, self._first = mounts, mounts[0]
        self._catalogs = [mount.catalog for mount in mounts]
        # The folder of the index, relative to the site's root.
        self.folder = f"{self._first.urls.prefix}{ASSETS}/search/"
        self._host_files = [
            file for file in files.documentation_pages() if _is_searchable_host_page(file.page)
        ]
        labels = search_metadata.search_box_labels(self._catalogs)
        text = json.dumps(labels, ensure_ascii=False, separators=(",", ":")).replace("'", "&#39;")
        render = partial(self._first.site.render_part, "search", words=Markup(text))
        self._html = render(tree_number=None)
        # With several trees, each one's box says which tree it belongs to. They are numbered as in the index.
        self._html_by_mount = {
            mount: render(tree_number=number) if len(mounts) > 1 else self._html
            for number, mount in enumerate(mounts, 1)
        }

    def write_index(self) -> None:
        """Write the index. It reads the host's finished pages, so every other plugin must be done with them."""
        site_dir = Path(self._first.config.site_dir)
        host_pages = public_pages(self._host_files, site_dir, self._host_has_search())
        write_search_index(str(site_dir / self.folder), self._catalogs, host_pages)

    def html_for_mount(self, mount: Mount) -> str:
        """Return the search box for a tree's pages, or "" if that tree has `search: off`."""
        html = self._html_by_mount.get(mount, "")
        if mount is self._first:
            return html
        first_mount_url = mount.urls.site_root + quote(self._first.urls.prefix)
        return html.replace(MOUNT, first_mount_url)

    def html_for_host_page(self, page: Page) -> str:
        """Return the search box for a host page, or "" if the host has its own and no tree has `search: all`."""
        if self._host_has_search() and all(mount.options.search == "auto" for mount in self._mounts):
            return ""
        first_mount_url = get_relative_url(quote(self._first.urls.prefix) or "./", page.url)
        return self._html.replace(MOUNT, first_mount_url.rstrip("/") + "/")

    def _host_has_search(self) -> bool:
        plugins = self._first.config.plugins
        return any(plugins[name].config.get("enabled", True) for name in SEARCH_PLUGINS if name in plugins)


def _is_searchable_host_page(page: Page | None) -> bool:
    # Under `--dirty` an unchanged page is not read, so its `search` setting is unknown.
    if page is None or isinstance(page, TreePage) or page.content is None:
        return False
    search = page.meta.get("search")
    return not (isinstance(search, dict) and search.get("exclude"))
