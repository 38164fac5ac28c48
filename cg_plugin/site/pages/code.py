"""The Code pages: each source file with the attempts that changed it.

A large project gets several numbered pages, and an index page that lists only the names of the files.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cg_plugin.site.bug_clusters import bug_clusters
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.page import Page
from cg_plugin.text import natural

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(catalog: Catalog) -> Iterator[Page]:
    title = catalog.locale("Code")
    yield Page("code", title, "code", tab="Code" if catalog.files else None)
    names = _numbered_pages(catalog)
    for number, name in enumerate(names, 1):
        yield Page(name, f"{title} {number}/{len(names)}", "code", tab_page="code")


def context(site: Site, page: Page) -> dict[str, Any]:
    on_this_page = [file for file in site.catalog.files.values() if file.page == page.name]
    files = sorted(on_this_page or site.catalog.files.values(), key=lambda file: natural(file.path))
    return {
        "files": files,
        "clusters": bug_clusters(site.catalog) if page.name == "code" else None,
        "detailed": bool(on_this_page),
        "file_count": len(site.catalog.files),
        "numbered_pages": _numbered_pages(site.catalog),
    }


def _numbered_pages(catalog: Catalog) -> list[str]:
    """Return the names of the numbered pages. There are none if all files fit on one page."""
    return sorted({file.page for file in catalog.files.values()} - {"code"}, key=natural)
