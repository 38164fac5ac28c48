"""Write the search index of a site."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from cg_plugin.memory import gc_paused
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
        for catalog in catalogs:
            documents = (item_document(view.item) for view in catalog.items.values())
            entries += zip(documents, search_metadata.item_metadata(catalog, several), strict=True)
            entries += search_metadata.node_and_document_entries(catalog, several)
        entries += map(search_metadata.host_page_entry, host_pages)
        write_index(folder, [document for document, _ in entries], [metadata for _, metadata in entries])
