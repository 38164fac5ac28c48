"""The public functions `current_tree` and `page_path`, which give scripts access to the running build."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from cg_plugin.errors import UsageError
from cg_plugin.model import Item, Node, Tree

if TYPE_CHECKING:
    from cg_plugin.site.catalog import Catalog

_catalogs: list[Catalog] = []


def set_current_catalogs(catalogs: Iterable[Catalog]) -> None:
    _catalogs[:] = catalogs


def current_tree() -> Tree:
    """Return the tree that the plugin has read, or the first tree if there are several.

    This works only during a build, for example in a mkdocs-gen-files script.
    """
    return _current_catalogs()[0].tree


def page_path(record: Item | Node) -> str:
    """Return the path of an item's or a node's page, relative to `docs_dir`, for use in a Markdown link.

    This works only during a build.
    """
    # Several trees may have a file at the record's path. Prefer the tree whose record is equal to this one.
    candidates: list[tuple[Item | Node, str]] = []
    for catalog in _current_catalogs():
        if item_view := catalog.items.get(record.path):
            candidates.append((item_view.item, catalog.urls.source(item_view.name)))
        elif node_view := catalog.nodes.get(record.path):
            candidates.append((node_view.node, catalog.urls.source(node_view.name)))
    if not candidates:
        raise UsageError(f"{record.path} is in none of this site's trees.")
    return next((path for candidate, path in candidates if candidate == record), candidates[0][1])


def _current_catalogs() -> list[Catalog]:
    if not _catalogs:
        raise UsageError("This works only during a build of a site that has the context-tree plugin.")
    return _catalogs
