"""Write the search index of a site."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cg_plugin.memory import gc_paused
from cg_plugin.search.analysis import KEYWORD_PREFIX
from cg_plugin.search.documents import SearchDocument, item_document
from cg_plugin.search.files import Metadata, write_index
from cg_plugin.site import search_metadata
from cg_plugin.site.catalog import Catalog


def write_search_index(
    folder: str, catalogs: Sequence[Catalog], host_pages: Iterable[search_metadata.HostPage]
) -> None:
    """Write one index for all the trees and the host's own pages."""
    several = len(catalogs) > 1
    entries: list[tuple[SearchDocument, Metadata]] = []
    with gc_paused():
        for number, catalog in enumerate(catalogs, 1):
            documents = (item_document(view.item) for view in catalog.items.values())
            found = list(zip(documents, search_metadata.item_metadata(catalog, several), strict=True))
            found += search_metadata.node_and_document_entries(catalog, several)
            entries += ((_in_tree(each, number), metadata) for each, metadata in found) if several else found
        entries += map(search_metadata.host_page_entry, host_pages)
        write_index(folder, [document for document, _ in entries], [metadata for _, metadata in entries])


def _in_tree(document: SearchDocument, number: int) -> SearchDocument:
    """Add the keyword by which the search box finds the documents of the tree whose page is open."""
    return replace(document, keywords=(*document.keywords, f"{KEYWORD_PREFIX}tree={number}"))
