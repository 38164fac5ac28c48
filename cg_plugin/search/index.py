"""The inverted index: which documents contain each term and with what weight, and where each word occurs.

`rank` explains the weights. Documents, segments, tokens and terms are all identified by their number in a list.
A large tree has millions of tokens, so the index is built with NumPy, from one batch of documents at a time.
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
from cg_plugin.search import analysis
from cg_plugin.search.documents import HOST_PAGE, SEGMENT_BYTES, Level, Passage, SearchDocument
from cg_plugin.search.token_ids import TokenEncoder

Numbers = NDArray[Any]
# A posting is one integer: `segment * WEIGHT_STEPS + root`. The segment is the document's first that contains the
# term, and `root` is the square root of the term's weight, scaled to be less than WEIGHT_STEPS.
WEIGHT_STEPS = 128
_TITLE_BOOST = 0.7
# Indexing of a document stops after it has added this many tokens to the vocabulary. A dump of ids can have
# millions, and each takes about 400 bytes of memory.
_MAX_NEW_TOKENS = 100_000
# The arrays for a batch of this size fit in the processor's cache.
_BATCH_TOKENS = 15_000
# This token follows each passage, so that no phrase matches across two passages. Its id is 0.
_PASSAGE_END = ""


class TermInfo(NamedTuple):
    """A term's number in `Index.terms`, and how many of the trees' documents contain the term."""

    number: int
    document_frequency: int


class _Batch(NamedTuple):
    """The tokens and passages of some consecutive documents. Passages are numbered from 0 in each batch."""

    tokens: Numbers
    passage_of_token: Numbers
    segment_of_passage: Numbers
    level_of_passage: Numbers


class _TermCounts(NamedTuple):
    """The term frequencies of a batch. Each array has an element for each distinct term of each document."""

    terms: Numbers
    first_segments: Numbers
    # This has a row for each `Level`, which counts the occurrences at that level and at all earlier levels.
    frequencies: Numbers


def concatenate_ranges(starts: Numbers, lengths: Numbers) -> Numbers:
    """Return the integers of several ranges in one array: starts (2, 7) and lengths (2, 1) give (2, 3, 7)."""
    shifts = (starts - lengths.cumsum() + lengths).repeat(lengths)
    numbers: Numbers = np.arange(len(shifts)) + shifts
    return numbers


class _TokenTable:
    """A list of term numbers for each token of the vocabulary, stored in one flat array."""

    def __init__(self, term_lists: Sequence[Sequence[str]], term_numbers: dict[str, int]) -> None:
        self.lengths = np.fromiter(map(len, term_lists), np.int32, len(term_lists))
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._flat = np.array([term_numbers[term] for each in term_lists for term in each], np.int32)

    def expand(self, tokens: Numbers) -> Numbers:
        """Return the lists of these tokens, concatenated."""
        return self._flat.take(concatenate_ranges(self._starts.take(tokens), self.lengths.take(tokens)))


class Index:
    """The index of some documents.

    Pages of the host site must come last. They are left out of `document_count` and of the document frequencies, so
    that the command line, which does not have those pages, ranks in the same way as the site.
    """

    def __init__(self, documents: Sequence[SearchDocument]) -> None:
        self.documents = documents
        self.document_count = sum(document.kind != HOST_PAGE for document in documents)
        self.segments: list[list[Passage]] = []
        self.document_of_segment: list[int] = []
        # This has three numbers for each passage: its end in `_tokens`, its segment, and its level.
        self._passages = array("q")
        with gc_paused():
            self._tokens, self._vocabulary, batch_boundaries = self._tokenize_documents()
            term_lists = [
                [token] if _has_no_words(token) else analysis.index_terms(token) for token in self._vocabulary
            ]
            self.terms = sorted({term for each in term_lists for term in each})
            self._term_numbers = dict(zip(self.terms, count()))
            terms_of_token = _TokenTable(term_lists, self._term_numbers)
            del term_lists
        self._batch_ranges = list(pairwise(batch_boundaries))
        self._build_postings([self._count_terms(terms_of_token, batch) for batch in self._batches()])

    def lookup(self, term: str) -> TermInfo | None:
        number = self._term_numbers.get(term)
        return None if number is None else self._term_info(number)

    def terms_with_prefix(self, prefix: str, limit: int) -> list[tuple[str, TermInfo]]:
        """Return the first `limit` terms, in sorted order, that begin with the prefix."""
        first = bisect_left(self.terms, prefix)
        candidates = enumerate(self.terms[first : first + limit], first)
        return [(term, self._term_info(number)) for number, term in candidates if term.startswith(prefix)]

    def postings(self, term: TermInfo) -> list[int]:
        start, end = self.posting_starts[term.number : term.number + 2]
        postings: list[int] = self.all_postings[start:end].tolist()
        return postings

    def pair_positions(self, first: TermInfo, second: TermInfo) -> list[int]:
        """Return the positions at which the first word is directly followed by the second."""
        return [
            position
            for words, positions in self._cached_word_batches
            for position in positions[:-1][
                (words[:-1] == first.number) & (words[1:] == second.number)
            ].tolist()
        ]

    @cached_property
    def segment_stride(self) -> int:
        """A number above any segment's word count. A word's position is `segment * segment_stride + offset`."""
        longest = 0
        for batch in self._batches():
            segments = batch.segment_of_passage[batch.passage_of_token]
            word_counts = np.bincount(segments - segments[0], self._words_of_token.lengths[batch.tokens])
            longest = max(longest, int(word_counts.max()))
        return longest + 1

    @cached_property
    def word_count(self) -> int:
        """The total length of all `word_batches`."""
        return int(self._words_of_token.lengths[np.frombuffer(self._tokens, np.int32)].sum())

    @cached_property
    def document_of_segment_array(self) -> Numbers:
        return np.array(self.document_of_segment, np.int32)

    def word_batches(self) -> Iterator[tuple[Numbers, Numbers]]:
        """Yield the term numbers of each batch's words in order, and their positions. A passage ends with -1."""
        for batch in self._batches():
            segments = np.repeat(
                batch.segment_of_passage[batch.passage_of_token], self._words_of_token.lengths[batch.tokens]
            )
            segment_starts = np.searchsorted(segments, np.arange(segments[0], segments[-1] + 1))
            offsets = np.arange(len(segments)) - segment_starts[segments - segments[0]]
            yield self._words_of_token.expand(batch.tokens), segments * self.segment_stride + offsets

    @cached_property
    def _cached_word_batches(self) -> list[tuple[Numbers, Numbers]]:
        return list(self.word_batches())

    @cached_property
    def _words_of_token(self) -> _TokenTable:
        word_lists = [
            [] if _has_no_words(token) else [*map(analysis.fold, analysis.split_words(token))]
            for token in self._vocabulary[1:]
        ]
        return _TokenTable([[_PASSAGE_END], *word_lists], {**self._term_numbers, _PASSAGE_END: -1})

    def _term_info(self, number: int) -> TermInfo:
        return TermInfo(number, int(self.document_frequencies[number]))

    def _tokenize_documents(self) -> tuple[array[int], list[str], list[int]]:
        """Fill in the segments and passages.

        Return the ids of all tokens, the vocabulary, and the numbers of the passages at which batches begin and end.
        """
        encoder, batch_boundaries, batch_start = TokenEncoder(), [0], 0
        ids, passage_end = encoder.ids, encoder.vocabulary[_PASSAGE_END]
        for number, document in enumerate(self.documents):
            encoder.add_tokens(document.keywords)
            for segment in _limit_new_tokens(list(document.segments()), encoder):
                for passage in segment or [Passage(Level.TITLE, "")]:
                    encoder.add_text(passage.text)
                    ids.append(passage_end)
                    self._passages.extend((len(ids), len(self.segments), passage.level))
                self.segments.append(segment)
                self.document_of_segment.append(number)
            if len(ids) - batch_start > _BATCH_TOKENS or number == len(self.documents) - 1:
                batch_boundaries.append(len(self._passages) // 3)
                batch_start = len(ids)
        encoder.flush()
        return ids, list(encoder.vocabulary), batch_boundaries

    def _batches(self) -> Iterator[_Batch]:
        start = 0
        for first, last in self._batch_ranges:
            ends, segments, levels = np.frombuffer(self._passages, np.int64).reshape(-1, 3)[first:last].T
            passage_of_token = np.repeat(np.arange(last - first), np.diff(ends, prepend=start))
            tokens = np.frombuffer(self._tokens, np.int32)[start : ends[-1]]
            yield _Batch(tokens, passage_of_token, segments, levels)
            start = ends[-1]

    def _count_terms(self, terms_of_token: _TokenTable, batch: _Batch) -> _TermCounts:
        # Each occurrence of a term gets a sort key, with the term in the high 32 bits and the passage in the low.
        keys = np.left_shift(terms_of_token.expand(batch.tokens), 32, dtype=np.int64)
        keys |= batch.passage_of_token.repeat(terms_of_token.lengths.take(batch.tokens))
        keys.sort()
        passages, documents = keys & 0xFFFFFFFF, self.document_of_segment_array[batch.segment_of_passage]
        # Replace each passage by the first of its document, so that a term has only one key in each document.
        keys -= (np.arange(len(documents)) - documents.searchsorted(documents)).take(passages)
        is_first = np.ones(len(keys), bool)
        is_first[1:] = keys[1:] != keys[:-1]
        firsts = is_first.nonzero()[0]
        # Count the occurrences in a table that has a row for each level and a column for each distinct key.
        columns = len(firsts)
        cells = is_first.cumsum() + (batch.level_of_passage * columns - 1).take(passages)
        frequencies = np.bincount(cells, minlength=len(Level) * columns).reshape(len(Level), columns)
        for level in range(1, len(Level)):
            frequencies[level] += frequencies[level - 1]
        return _TermCounts(
            (keys.take(firsts) >> 32).astype(np.int32),
            batch.segment_of_passage.astype(np.int32).take(passages.take(firsts)),
            np.minimum(frequencies, 255).astype(np.uint8),
        )

    def _build_postings(self, batches: list[_TermCounts]) -> None:
        """Compute the document frequencies and the postings. `batches` is emptied on the way, to free memory."""
        total = self.document_count
        self.document_frequencies = np.zeros(len(self.terms), np.int64)
        for terms, segments, _ in batches:
            np.add.at(
                self.document_frequencies, terms[self.document_of_segment_array.take(segments) < total], 1
            )
        idf = np.log((total + 1) / (np.minimum(self.document_frequencies, total) + 0.5))
        self.in_vector = np.fromiter(map(_is_in_vector, self.terms), bool, len(self.terms))
        sublinear_tf = np.concatenate(([0], 1 + np.log(np.arange(1, 256))))
        keys, filled = np.empty(sum(len(batch.terms) for batch in batches), np.int64), 0
        while batches:
            terms, segments, frequencies = batches.pop()
            documents = self.document_of_segment_array.take(segments).astype(np.intp)
            # Number the batch's documents from 0, so that the result of `bincount` is no longer than the batch.
            documents -= documents.min(initial=len(self.documents))
            in_vector = self.in_vector.take(terms)
            weights = sublinear_tf.take(frequencies) * idf.take(terms)
            # Normalise each document's vector to unit length, separately at each level.
            for row in weights:
                row /= np.sqrt(np.bincount(documents, row * row * in_vector) + 1e-9).take(documents)
            np.minimum(weights, 1, out=weights)
            weight = weights[Level.DESCRIPTION :].max(axis=0) + _TITLE_BOOST * weights[Level.TITLE]
            roots = np.ceil(np.sqrt(weight / (1 + _TITLE_BOOST)) * (WEIGHT_STEPS - 1)).astype(np.int64)
            keys[filled : filled + len(terms)] = (
                terms.astype(np.int64) << 32 | segments * WEIGHT_STEPS + roots
            )
            filled += len(terms)
        keys.sort()
        # The postings of term n are all_postings[posting_starts[n] : posting_starts[n + 1]], sorted by segment.
        self.posting_starts = np.searchsorted(keys, np.arange(len(self.terms) + 1) << 32)
        self.all_postings = keys.astype(np.uint32)


def _limit_new_tokens(segments: list[list[Passage]], encoder: TokenEncoder) -> Iterator[list[Passage]]:
    """Yield a document's segments until the caller's encoding of them has added too many new tokens."""
    # A short document cannot reach the limit, and measuring the vocabulary is slow.
    if len(segments) * SEGMENT_BYTES < _MAX_NEW_TOKENS:
        yield from segments
        return
    limit = encoder.vocabulary_size() + _MAX_NEW_TOKENS
    for segment in segments:
        yield segment
        if encoder.vocabulary_size() > limit:
            break


def _has_no_words(token: str) -> bool:
    """Return whether a token is an id, a keyword or a symbol. Each of these is its own term, and has no position."""
    return token[:1] in (analysis.ID_PREFIX, analysis.KEYWORD_PREFIX, analysis.SYMBOL_PREFIX)


def _is_in_vector(term: str) -> bool:
    """Return whether a term counts towards the length of a document's vector.

    Each word should count only once, so an English word counts by its stem and unspaced text by its bigrams.
    """
    return not (_has_no_words(term) or analysis.is_stemmable(term) or len(term) == 1)
