"""Write the search index of a site."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from cg_plugin.memory import gc_paused
from cg_plugin.search.cards import Card, item_card
from cg_plugin.search.files import IndexFiles
from cg_plugin.site import search_cards
from cg_plugin.site.catalog import Catalog


def write_search_index(
    folder: str, catalogs: Sequence[Catalog], host_pages: Iterable[search_cards.HostPage]
) -> None:
    several = len(catalogs) > 1
    entries: list[tuple[Card, search_cards.Head]] = []
    with gc_paused():
        for catalog in catalogs:
            cards = (item_card(view.item) for view in catalog.items.values())
            entries += zip(cards, search_cards.item_heads(catalog, several), strict=True)
            entries += search_cards.others(catalog, several)
        entries += map(search_cards.host_card, host_pages)
        IndexFiles([card for card, _ in entries], [head for _, head in entries], folder).write()
