"""The search index of a site, as files."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cg_plugin.memory import gc_paused
from cg_plugin.search.cards import Card, item_card
from cg_plugin.search.files import IndexFiles
from cg_plugin.site import search_cards
from cg_plugin.site.catalog import Catalog

# Some cards, which may be pickled.
_Cards = list[Card] | bytes


@dataclass(frozen=True)
class SearchIndex:
    catalogs: Sequence[Catalog]
    host_pages: Sequence[search_cards.HostPage]
    folder: str
    # Gives the cards of the items, if there is one tree and another process has made them.
    made_ahead: Callable[[], Sequence[bytes]] = tuple

    def write(self) -> None:
        _files(*self._gather(()), self.folder).write()

    def __reduce__(self) -> tuple[object, ...]:
        """Another process needs the cards, and none of the trees."""
        return _files, (*self._gather(self.made_ahead()), self.folder)

    def _gather(self, made: Sequence[bytes]) -> tuple[list[_Cards], list[search_cards.Head]]:
        several = len(self.catalogs) > 1
        cards: list[_Cards] = []
        heads: list[search_cards.Head] = []

        def add(found: list[tuple[Card, search_cards.Head]]) -> None:
            cards.append([card for card, _ in found])
            heads.extend(head for _, head in found)

        with gc_paused():
            for catalog in self.catalogs:
                cards += made or [[item_card(view.item) for view in catalog.items.values()]]
                heads += search_cards.item_heads(catalog, several)
                add(list(search_cards.others(catalog, several)))
            add(list(map(search_cards.host_card, self.host_pages)))
        return cards, heads


def _files(cards: list[_Cards], heads: list[search_cards.Head], folder: str) -> IndexFiles:
    lists = (pickle.loads(each) if isinstance(each, bytes) else each for each in cards)
    return IndexFiles([card for each in lists for card in each], heads, folder)
