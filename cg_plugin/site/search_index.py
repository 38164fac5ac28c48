"""The search index of a site, as files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap

from cg_plugin.memory import no_collection
from cg_plugin.search.files import IndexFiles
from cg_plugin.site import search_cards
from cg_plugin.site.catalog import Catalog


@dataclass(frozen=True)
class SearchIndex:
    catalogs: Sequence[Catalog]
    # The address, title and HTML of each.
    host_pages: Sequence[tuple[str, str, str]]
    folder: str

    def write(self) -> None:
        self._files().write()

    def __reduce__(self) -> tuple[object, ...]:
        """Another process needs the cards, and none of the trees."""
        return IndexFiles, tuple(self._files())

    def _files(self) -> IndexFiles:
        several = len(self.catalogs) > 1
        with no_collection():
            found = [
                each for catalog in self.catalogs for each in search_cards.catalog_cards(catalog, several)
            ]
        cards, heads = zip(*found, *starmap(search_cards.host_card, self.host_pages), strict=True)
        return IndexFiles(cards, heads, self.folder)
