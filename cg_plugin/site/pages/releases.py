"""The Releases pages: what each release fixed, newest first."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cg_plugin.site.catalog import Catalog
from cg_plugin.site.page import Page
from cg_plugin.site.release_sections import ITEMS_PER_PAGE

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(catalog: Catalog) -> Iterator[Page]:
    for name in _page_names(catalog):
        tab = "Releases" if name == "releases" else None
        yield Page(name, catalog.locale("Releases"), "releases", tab=tab, tab_page="releases")


def context(site: Site, page: Page) -> dict[str, Any]:
    names = _page_names(site.catalog)
    at = names.index(page.name)
    return {
        "sections": [each for each in site.catalog.release_sections.values() if each.page == page.name],
        "limit": ITEMS_PER_PAGE,
        "newer": names[at - 1] if at else None,
        "older": names[at + 1] if at + 1 < len(names) else None,
    }


def _page_names(catalog: Catalog) -> list[str]:
    return list(dict.fromkeys(each.page for each in catalog.release_sections.values()))
