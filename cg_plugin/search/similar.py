"""Items that may be one and the same, by their titles and descriptions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cg_plugin.model import Item
from cg_plugin.search.cards import item_card
from cg_plugin.search.index import WEIGHTS, Index, ranges
from cg_plugin.search.query import read_query
from cg_plugin.search.rank import rank, units, weigh

# An item is held against the best holders of its heaviest terms, so the work for one is the same in any tree.
_TERMS, _HOLDERS = 32, 32
# How alike two items are at least, where an item and itself make 1.
_ALIKE = 0.15
_SHOWN = 5
# How much of a new title an item has at least.
_COVERED = 0.4


class Similar(Mapping[str, list[str]]):
    """By an item's path, those of the items most like it, the closest first. Worked out on request."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._paths = [item.path for item in items]
        self._numbers = {path: number for number, path in enumerate(self._paths)}
        index = _index(items, marked=False)
        terms = np.repeat(np.arange(len(index.terms)), np.diff(index.starts))
        cards, weights = index.owner_array[index.lists // WEIGHTS], (index.lists % WEIGHTS) ** 2
        weights = weights.astype(np.int64) * index.in_vector[terms]
        self._own = np.bincount(cards, weights * weights, len(items))
        # Room for one item's products with all others. It is zero between two calls.
        self._sums = np.zeros(len(items), np.int64)
        shared = (index.counts[terms] > 1) & (weights > 0)
        terms, cards, weights = terms[shared], cards[shared], weights[shared]
        by_term, by_card = (np.lexsort((-weights, key)) for key in (terms, cards))
        self._holders, self._holders_weights = cards[by_term].astype(np.intp), weights[by_term]
        self._term_starts = np.searchsorted(terms[by_term], np.arange(len(index.terms) + 1))
        self._terms, self._weights = terms[by_card], weights[by_card]
        self._card_starts = np.searchsorted(cards[by_card], np.arange(len(items) + 1)).tolist()

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, path: str) -> list[str]:
        number = self._numbers[path]
        first, last = self._card_starts[number : number + 2]
        own = slice(first, min(last, first + _TERMS))
        starts = self._term_starts[self._terms[own]]
        sizes = np.minimum(self._term_starts[self._terms[own] + 1] - starts, _HOLDERS)
        held = ranges(starts, sizes)
        others = self._holders[held]
        np.add.at(self._sums, others, self._holders_weights[held] * self._weights[own].repeat(sizes))
        self._sums[number] = 0
        alike = self._sums[others] / np.sqrt(self._own[others] * self._own[number])
        self._sums[others] = 0
        kept = (alike >= _ALIKE).nonzero()[0]
        ranked = others[kept][np.lexsort((others[kept], -alike[kept]))]
        # Each stands there once for every term that it shares.
        return [self._paths[other] for other in dict.fromkeys(ranked[: _SHOWN * _TERMS].tolist())][:_SHOWN]


def close_to(title: str, items: Sequence[Item], limit: int) -> list[Item]:
    """Those of the best hits for a title that have much of it."""
    index, query = _index(items), read_query(title)
    hits, groups = rank(index, query)
    unknown = len(units(query, query.needed) - units(query, (group.term for group in groups)))
    whole = sum(group.weight for group in groups) + unknown * weigh(index, 1)
    return [items[hit.card] for hit in hits[:limit] if hit.covered >= _COVERED * whole]


def _index(items: Sequence[Item], marked: bool = True) -> Index:
    return Index([item_card(item, brief=True, marked=marked) for item in items])
