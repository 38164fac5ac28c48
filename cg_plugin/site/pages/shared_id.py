"""A page that lists the items that share an id."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cg_plugin.site.catalog import Catalog
from cg_plugin.site.page import Page

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(catalog: Catalog) -> Iterator[Page]:
    for item_id, name in catalog.shared_ids.items():
        yield Page(name, item_id, "shared-id", item_id)


def context(site: Site, page: Page) -> dict[str, Any]:
    return {"views": [site.catalog.items[item.path] for item in site.snapshot.tree.items_by_id[page.key]]}
