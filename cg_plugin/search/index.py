"""The index of some cards: which of them have each term and at what weight, and where each word stands.

A weight is TF-IDF over the length of the card's vector. It is the best of those that the card has when read
down to each level, so that a long log takes nothing from the symptoms above it, and most of the title's is added.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cg_plugin.memory import gc_paused
from cg_plugin.search import words
from cg_plugin.search.cards import HOSTS, SHEET_BYTES, Card, Level, Passage
from cg_plugin.search.numbering import Numbering

Numbers = NDArray[Any]
# A posting is its sheet times this, plus the square root of its weight.
WEIGHTS = 128
_TITLE_SHARE = 0.7
# A dump of ids has millions of words, and each costs some 400 bytes.
_NEW_CHUNKS = 100_000
# So many chunks are worked on at once: their arrays fit the processor's cache.
_BATCH = 15_000
_APART = ""


class Entry(NamedTuple):
    """A term: its place among all, and how many of the trees' cards have it."""

    number: int
    cards: int


def ranges(starts: Numbers, lengths: Numbers) -> Numbers:
    """The numbers of each range, one range after another."""
    shifts = (starts - lengths.cumsum() + lengths).repeat(lengths)
    found: Numbers = np.arange(len(shifts)) + shifts
    return found


class _Lists:
    """A list of numbers for each chunk."""

    def __init__(self, lists: Sequence[Sequence[str]], numbers: dict[str, int]) -> None:
        self.lengths = np.fromiter(map(len, lists), np.int32, len(lists))
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._flat = np.array([numbers[term] for each in lists for term in each], np.int32)

    def of(self, chunks: Numbers) -> Numbers:
        return self._flat.take(ranges(self._starts.take(chunks), self.lengths.take(chunks)))


class Index:
    """The host's pages come last and count for nothing, so that the command line, which lacks them, agrees."""

    def __init__(self, cards: Sequence[Card]) -> None:
        self.cards = cards
        self.size = sum(card.kind != HOSTS for card in cards)
        self.sheets: list[list[Passage]] = []
        # The card of each sheet.
        self.owners: list[int] = []
        # For each passage: where it ends among the chunks, its sheet, and its level.
        self._passages = array("q")
        with gc_paused():
            self._chunks, self._distinct, batches = self._read()
            lists = [[each] if _is_mark(each) else words.terms(each) for each in self._distinct]
            self.terms = sorted({term for each in lists for term in each})
            self._numbers = dict(zip(self.terms, count()))
            expansions = _Lists(lists, self._numbers)
            del lists
        self._batches = list(pairwise(batches))
        self._weigh([self._count(expansions, *batch) for batch in self._batches])

    def look(self, term: str) -> Entry | None:
        number = self._numbers.get(term)
        return None if number is None else Entry(number, int(self.counts[number]))

    def beginning(self, word: str, limit: int) -> list[tuple[str, Entry]]:
        """The first terms that begin with this word."""
        first = bisect_left(self.terms, word)
        found = enumerate(self.terms[first : first + limit], first)
        return [(term, Entry(n, int(self.counts[n]))) for n, term in found if term.startswith(word)]

    def postings(self, entry: Entry) -> list[int]:
        found: list[int] = self.lists[self.starts[entry.number] : self.starts[entry.number + 1]].tolist()
        return found

    def places(self, first: Entry, second: Entry) -> list[int]:
        """Where one word stands just before another: the sheet times `span`, plus the place on it."""
        return [
            place
            for row, places in self._rows
            for place in places[:-1][(row[:-1] == first.number) & (row[1:] == second.number)].tolist()
        ]

    @cached_property
    def span(self) -> int:
        """More than any sheet has words."""
        return 1 + max((sum(len(each.text) + 1 for each in sheet) for sheet in self.sheets), default=0)

    @cached_property
    def _words(self) -> _Lists:
        lists = [
            [] if _is_mark(each) else [*map(words.fold, words.words(each))] for each in self._distinct[1:]
        ]
        return _Lists([[_APART], *lists], {**self._numbers, _APART: -1})

    @cached_property
    def length(self) -> int:
        """That of all `rows` together."""
        return int(self._words.lengths[np.frombuffer(self._chunks, np.int32)].sum())

    def rows(self) -> Iterator[tuple[Numbers, Numbers]]:
        """Every word in order, with -1 after each passage, and the place of each."""
        for batch in self._batches:
            chunks, passages, table = self._batch(*batch)
            sheets = np.repeat(table[passages, 1], self._words.lengths[chunks])
            firsts = np.searchsorted(sheets, np.arange(sheets[0], sheets[-1] + 1))
            yield (
                self._words.of(chunks),
                sheets * self.span + np.arange(len(sheets)) - firsts[sheets - sheets[0]],
            )

    @cached_property
    def _rows(self) -> list[tuple[Numbers, Numbers]]:
        return list(self.rows())

    def _read(self) -> tuple[array[int], list[str], list[int]]:
        """Returns every chunk's number, the distinct chunks, and the passages at which batches begin and end."""
        numbering, batches, batch_start = Numbering(), [0], 0
        row, apart = numbering.row, numbering.distinct[_APART]
        for owner, card in enumerate(self.cards):
            numbering.add_chunks(card.marks)
            for sheet in _within_the_limit(list(card.sheets()), numbering):
                for passage in sheet or [Passage(Level.TITLE, "")]:
                    numbering.add_text(passage.text)
                    row.append(apart)
                    self._passages.extend((len(row), len(self.sheets), passage.level))
                self.sheets.append(sheet)
                self.owners.append(owner)
            if len(row) - batch_start > _BATCH or owner == len(self.cards) - 1:
                batches.append(len(self._passages) // 3)
                batch_start = len(row)
        numbering.settle()
        return row, list(numbering.distinct), batches

    def _batch(self, first: int, last: int) -> tuple[Numbers, Numbers, Numbers]:
        """Its chunks, the passage of each, and the table of those passages."""
        start = self._passages[3 * first - 3] if first else 0
        table = np.frombuffer(self._passages, np.int64).reshape(-1, 3)[first:last]
        passages = np.repeat(np.arange(last - first), np.diff(table[:, 0], prepend=start))
        return np.frombuffer(self._chunks, np.int32)[start : table[-1, 0]], passages, table

    @cached_property
    def owner_array(self) -> Numbers:
        return np.array(self.owners, np.int32)

    def _count(self, expansions: _Lists, first: int, last: int) -> tuple[Numbers, Numbers, Numbers]:
        """For each term of each card: the term, its first sheet, and how often it occurs down to each level."""
        chunks, passages, table = self._batch(first, last)
        keys = np.left_shift(expansions.of(chunks), 32, dtype=np.int64)
        keys |= passages.repeat(expansions.lengths.take(chunks))
        keys.sort()
        passages, owners = keys & 0xFFFFFFFF, self.owner_array[table[:, 1]]
        # With its card's first passage in place of its own, a key is the same for all of a term on a card.
        keys -= (np.arange(len(owners)) - owners.searchsorted(owners)).take(passages)
        is_first = np.ones(len(keys), bool)
        is_first[1:] = keys[1:] != keys[:-1]
        rows = len(firsts := is_first.nonzero()[0])
        cells = is_first.cumsum() + (table[:, 2] * rows - 1).take(passages)
        often = np.bincount(cells, minlength=len(Level) * rows).reshape(len(Level), rows)
        for level in range(1, len(Level)):
            often[level] += often[level - 1]
        return (
            (keys.take(firsts) >> 32).astype(np.int32),
            table[:, 1].astype(np.int32).take(passages.take(firsts)),
            np.minimum(often, 255).astype(np.uint8),
        )

    def _weigh(self, batches: list[tuple[Numbers, Numbers, Numbers]]) -> None:
        self.counts = np.zeros(len(self.terms), np.int64)
        for terms, sheets, _ in batches:
            np.add.at(self.counts, terms[self.owner_array.take(sheets) < self.size], 1)
        rarity = np.log((self.size + 1) / (np.minimum(self.counts, self.size) + 0.5))
        self.in_vector = np.fromiter(map(_is_in_vector, self.terms), bool, len(self.terms))
        damped = np.concatenate(([0], 1 + np.log(np.arange(1, 256))))
        keys, done = np.empty(sum(len(terms) for terms, _, _ in batches), np.int64), 0
        while batches:
            terms, sheets, often = batches.pop()
            owners, counted = self.owner_array.take(sheets).astype(np.intp), self.in_vector.take(terms)
            # From the batch's first card, so that the sums below are as short as the batch.
            owners -= owners.min(initial=len(self.cards))
            weights = damped.take(often) * rarity.take(terms)
            for level in weights:
                level /= np.sqrt(np.bincount(owners, level * level * counted) + 1e-9).take(owners)
            weight = np.minimum(weights, 1, out=weights)[1:].max(axis=0) + _TITLE_SHARE * weights[0]
            roots = np.ceil(np.sqrt(weight / (1 + _TITLE_SHARE)) * (WEIGHTS - 1)).astype(np.int64)
            keys[done : done + len(terms)] = terms.astype(np.int64) << 32 | sheets * WEIGHTS + roots
            done += len(terms)
        keys.sort()
        # The postings of term n are lists[starts[n] : starts[n + 1]], by sheet.
        self.starts = np.searchsorted(keys, np.arange(len(self.terms) + 1) << 32)
        self.lists = keys.astype(np.uint32)


def _within_the_limit(sheets: list[list[Passage]], numbering: Numbering) -> Iterator[list[Passage]]:
    """A card's sheets, until those that were read have brought too many new chunks."""
    # So few bytes cannot bring so many, and counting is slow.
    if len(sheets) * SHEET_BYTES < _NEW_CHUNKS:
        yield from sheets
        return
    most = numbering.distinct_count() + _NEW_CHUNKS
    for sheet in sheets:
        yield sheet
        if numbering.distinct_count() > most:
            break


def _is_mark(chunk: str) -> bool:
    return chunk[:1] in (words.ID, words.MARK)


def _is_in_vector(term: str) -> bool:
    """A word counts once, by its stem or its pairs."""
    return not (_is_mark(term) or words.has_forms(term) or len(term) == 1)
