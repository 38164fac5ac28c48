"""Find items that may be duplicates of each other, by comparing their titles and descriptions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cg_plugin.model import Item
from cg_plugin.search.documents import summary_document
from cg_plugin.search.index import WEIGHT_STEPS, Index, concatenate_ranges
from cg_plugin.search.query import parse_query
from cg_plugin.search.rank import coverage_units, query_weight, rank

# An item is compared only by its highest-weighted terms, and only with the items in which each of those terms has
# the highest weights. The work for one item therefore does not grow with the tree.
_MAX_TERMS = 32
_MAX_POSTINGS_PER_TERM = 32
# The similarity of two items is the cosine of the angle between their vectors.
_MIN_SIMILARITY = 0.15
_MAX_RESULTS = 5
# An item resembles a new title if it contains this share of the title's total term weight.
_MIN_TITLE_COVERAGE = 0.4


class SimilarItems:
    """An index that finds the items that are most similar to one of its items."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._paths = [item.path for item in items]
        self._numbers = {path: number for number, path in enumerate(self._paths)}
        index = _index(items, with_keywords=False)
        # These three arrays have an element for each posting.
        terms = np.repeat(np.arange(len(index.terms)), np.diff(index.posting_starts))
        documents = index.document_of_segment_array[index.all_postings // WEIGHT_STEPS]
        weights = ((index.all_postings % WEIGHT_STEPS) ** 2).astype(np.int64) * index.in_vector[terms]
        self._squared_norms = np.bincount(documents, weights * weights, len(items))
        # `similar_to` adds up its dot products in this buffer, and resets it to zero before it returns.
        self._dot_products = np.zeros(len(items), np.int64)

        # Keep the postings of terms that several items share, sorted in two ways, with the highest weights first.
        is_shared = (index.document_frequencies[terms] > 1) & (weights > 0)
        terms, documents, weights = terms[is_shared], documents[is_shared], weights[is_shared]
        by_term = np.lexsort((-weights, terms))
        self._documents_by_term, self._weights_by_term = documents[by_term].astype(np.intp), weights[by_term]
        self._term_starts = np.searchsorted(terms[by_term], np.arange(len(index.terms) + 1))
        by_document = np.lexsort((-weights, documents))
        self._terms_by_document, self._weights_by_document = terms[by_document], weights[by_document]
        self._document_starts = np.searchsorted(documents[by_document], np.arange(len(items) + 1)).tolist()

    def similar_to(self, path: str) -> list[str]:
        """Return the paths of the items that resemble the item at `path`, the most similar first."""
        number = self._numbers[path]
        first, last = self._document_starts[number : number + 2]
        top = slice(first, min(last, first + _MAX_TERMS))
        terms, weights = self._terms_by_document[top], self._weights_by_document[top]
        starts = self._term_starts[terms]
        sizes = np.minimum(self._term_starts[terms + 1] - starts, _MAX_POSTINGS_PER_TERM)
        postings = concatenate_ranges(starts, sizes)
        others = self._documents_by_term[postings]
        np.add.at(self._dot_products, others, self._weights_by_term[postings] * weights.repeat(sizes))
        self._dot_products[number] = 0
        norms = np.sqrt(self._squared_norms[others] * self._squared_norms[number])
        similarity = self._dot_products[others] / norms
        self._dot_products[others] = 0
        kept = (similarity >= _MIN_SIMILARITY).nonzero()[0]
        ranked = others[kept][np.lexsort((others[kept], -similarity[kept]))]
        # `ranked` lists an item once for each term that it shares.
        distinct = dict.fromkeys(ranked[: _MAX_RESULTS * _MAX_TERMS].tolist())
        return [self._paths[other] for other in distinct][:_MAX_RESULTS]


def items_resembling(title: str, items: Sequence[Item], limit: int) -> list[Item]:
    """Search for a new title, and return those of the first `limit` hits that contain much of it."""
    index, query = _index(items), parse_query(title)
    hits, terms = rank(index, query)
    # A word that is not in the index weighs as much as a word that is in one item.
    unknown = coverage_units(query, query.required) - coverage_units(query, (term.text for term in terms))
    total_weight = sum(term.weight for term in terms) + len(unknown) * query_weight(index, 1)
    min_weight = _MIN_TITLE_COVERAGE * total_weight
    return [items[hit.document] for hit in hits[:limit] if hit.matched_weight >= min_weight]


def _index(items: Sequence[Item], with_keywords: bool = True) -> Index:
    return Index([summary_document(item, with_keywords) for item in items])
