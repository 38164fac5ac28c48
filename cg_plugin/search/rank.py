"""Rank the documents of an index for a query.

Hits are ordered first by the kind of match (`Match`), then by `Change`, and then by a score: the dot product of the
query's and the document's term weights, multiplied by a factor for how much of the query the document covers.

A term's weight is TF-IDF: `(1 + log(tf)) * log((N + 1) / (df + 0.5))`. A document's weights are divided by the
length of its vector. `index` computes them once for each `Level`, from the text up to and including that level, and
keeps the highest from the description on. A long pasted log therefore does not lower the weight of the text before
it. Finally, 70% of the term's weight in the title alone is added.

All sums are of integers, so that the JavaScript port (`search-rank.js`) gives exactly the same order.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from math import floor, log, sqrt
from typing import NamedTuple

from cg_plugin.search import analysis
from cg_plugin.search.changed_files import CHANGE_PREFIX
from cg_plugin.search.failing_tests import TEST_PREFIX, Key
from cg_plugin.search.index import WEIGHT_STEPS, Index, TermInfo
from cg_plugin.search.query import MIN_MESSAGE_WORDS, STACK_FRAME_WEIGHT, Query

# These limit the browser's downloads for one query. Only the terms with the highest weights are used, and a long
# phrase is checked only at a sample of its word pairs.
MAX_TERMS = 48
MAX_POSTINGS = 90_000
MAX_PHRASE_PAIRS = 8
# An incomplete word is expanded to the most frequent of the first terms that begin with it.
COMPLETION_CANDIDATES = 256
MAX_COMPLETIONS = 8
MAX_COMPLETION_POSTINGS = 12_000
# These finish a partly typed suffix, so that `chargin` finds a document that only has `charge`.
SUFFIX_COMPLETIONS = ("g", "ng", "n", "on", "ion", "d")
# An error message matches only if it is in few enough documents.
MAX_MESSAGE_DOCUMENTS = 3
# A failing test is compared with at most this many cited tests of the same name, and a line of a file with at
# most this many changed ranges.
MAX_NAMESAKES = 256
# A document resembles test output only if the terms that they share are as rare as this many unique words.
MIN_SHARED_WORDS = 2

# Pairs of adjacent words in a phrase, keyed by the offset of the first word.
_Pairs = dict[int, tuple[TermInfo, TermInfo]]


class Match(IntEnum):
    """The kinds of match, from best to worst."""

    ID = 0
    TEST = 1
    CHANGED_FILE = 2
    PHRASE = 3
    MESSAGE = 4
    PATH = 5
    ALL_WORDS = 6
    SOME_WORDS = 7


class Change(IntEnum):
    """What an item's attempts changed of the file that the query names, from best to worst."""

    LINE = 0
    FILE = 1
    NOTHING = 2


class QueryTerm(NamedTuple):
    """A term of the query. `variants` has the index terms that match it: the term itself and its completions."""

    weight: int
    # The weight that the term would have if it occurred only once in the query.
    rarity: int
    text: str
    variants: dict[str, TermInfo]


@dataclass(slots=True)
class Hit:
    document: int
    match: Match = Match.SOME_WORDS
    change: Change = Change.NOTHING
    # This is true if the document matches only part of the query.
    similar: bool = True
    # The segment in which an id, test, phrase, message or path matched.
    segment: int | None = None
    # The attempt that the query named together with an id, that cites a failing test, or that changed the file.
    attempt: str = ""
    dot_product: int = 0
    # The total weight and rarity of the query terms that the document contains, and their `coverage_units`.
    matched_weight: int = 0
    matched_rarity: int = 0
    matched_units: set[str] = field(default_factory=set)
    # If `segment` is None, the segment with the highest score is shown.
    segment_scores: Counter[int] = field(default_factory=Counter)


class Ranking(NamedTuple):
    """The hits, best first, and the query terms that were used to find them."""

    hits: list[Hit]
    terms: list[QueryTerm]


def rank(index: Index, query: Query, current_tree: Container[int] = ()) -> Ranking:
    """Rank the documents. `current_tree` has the numbers of those in the tree that the user is looking at."""
    terms = [term for text in query.term_counts if (term := _expand_term(index, query, text))]
    required_units = coverage_units(query, query.required)
    all_words_indexed = coverage_units(query, (term.text for term in terms)) == required_units
    if not all_words_indexed and (query.quoted or not _has_enough_known_words(query, terms)):
        terms = []
    terms = list(_top_terms(terms))
    hits = _score_documents(index, query, terms)
    searched_units = coverage_units(query, (term.text for term in terms))
    with_all_words = {
        document for document, hit in hits.items() if searched_units and hit.matched_units == searched_units
    }

    def promote(match: Match, segment: int, similar: bool) -> None:
        """Record a kind of match for the segment's document, unless it already has a better one."""
        if hit := hits.get(index.document_of_segment[segment]):
            hit.similar = hit.similar and similar
            if hit.match > match:
                hit.match, hit.segment = match, segment

    for document in with_all_words:
        hits[document].match = Match.ALL_WORDS
        hits[document].similar = searched_units != required_units or bool(query.failing_tests)
    for segment, is_longest_suffix in _path_matches(index, query):
        promote(Match.PATH, segment, similar=not is_longest_suffix)
    phrase_segments = _phrase_matches(index, query, with_all_words)
    for segment in phrase_segments:
        promote(Match.PHRASE, segment, similar=not all_words_indexed)
    if not (phrase_segments and all_words_indexed):
        for message in query.messages:
            for segment in _message_matches(index, message):
                promote(Match.MESSAGE, segment, similar=False)
    _mark_changes(index, query, hits)
    for match, segment, attempt in (*_test_matches(index, query), *_id_matches(index, query)):
        document = index.document_of_segment[segment]
        hits.setdefault(document, Hit(document)).attempt = attempt
        promote(match, segment, similar=False)

    results = (hit for hit in hits.values() if _is_listed(index, query, hit))
    return Ranking(sorted(results, key=lambda hit: _order(query, hit, hit.document in current_tree)), terms)


def coverage_units(query: Query, terms: Iterable[str]) -> set[str]:
    """Return the parts of the query's required words that these terms cover.

    A unit is a term, or one Chinese, Japanese or Korean character. Some bigrams span two words, so such a character
    counts as covered if either of its bigrams is. An alphabet such as Thai has too few letters for that rule.
    """
    units: set[str] = set()
    for term in terms:
        if term in query.required:
            by_character = analysis.is_unspaced(term) and not analysis.is_unspaced_alphabet(term)
            units.update(list(term) if by_character else [term])
    return units


def query_weight(index: Index, document_frequency: int, count: int = 1, boost: float = 1) -> int:
    """Return the TF-IDF weight of a term that occurs `count` times in the query, scaled to a positive integer."""
    total = index.document_count
    idf = log((total + 1) / (min(document_frequency, total) + 0.5))
    return 1 + floor(16 * boost * (1 + log(count)) * idf)


def _is_listed(index: Index, query: Query, hit: Hit) -> bool:
    """Return whether a hit matches well enough for this kind of query."""
    if query.quoted:
        return hit.match <= Match.PHRASE
    if query.is_test_output and hit.match is Match.SOME_WORDS:
        return hit.matched_rarity >= MIN_SHARED_WORDS * query_weight(index, 1)
    return True


def _order(query: Query, hit: Hit, is_in_current_tree: bool) -> tuple[float, ...]:
    """Return a hit's sort key. Ids are local to a tree, so an id means the current tree's item if there is one."""
    is_foreign_id = hit.match is Match.ID and not is_in_current_tree
    return hit.match, is_foreign_id, hit.change, -_score(query, hit), not is_in_current_tree, hit.document


def _score(query: Query, hit: Hit) -> float:
    # The user chose each word of a short query, so coverage matters more than it does for pasted text.
    weight = hit.matched_weight
    coverage = float(weight * weight) if query.is_short else sqrt(sqrt(weight))
    return hit.dot_product * coverage


def _expand_term(index: Index, query: Query, text: str) -> QueryTerm | None:
    """Look up a term, and its completions if it may be incomplete. Return None if the index has none of them."""
    info = index.lookup(text)
    variants = {text: info} if info else {}
    word = query.required.get(text)
    if word and not query.quoted and word[0] != analysis.SYMBOL_PREFIX:
        is_last = word == query.words[-1]
        if query.is_short and (is_last or not info):
            variants |= _completions(index, word)
        if is_last and not variants and len(word) > 4:
            stems = (analysis.stem(word + suffix) for suffix in SUFFIX_COMPLETIONS)
            variants = {stem: found for stem in stems if (found := index.lookup(stem))}
    if not variants:
        return None
    boost = 1 if text in query.primary_terms else STACK_FRAME_WEIGHT
    frequency = _total_frequency(variants)
    weight = query_weight(index, frequency, query.term_counts[text], boost)
    return QueryTerm(weight, query_weight(index, frequency, boost=boost), text, variants)


def _total_frequency(variants: dict[str, TermInfo]) -> int:
    return sum(info.document_frequency for info in variants.values())


def _completions(index: Index, word: str) -> dict[str, TermInfo]:
    """Return the most frequent terms that begin with a word, apart from its other forms. `C` is not `C++`."""
    # Unspaced text is already indexed by single characters, and line number 73 should not match 7312.
    if analysis.is_unspaced(word) or (word.isascii() and word.isdigit() and len(word) < 4):
        return {}
    candidates = [
        (term, info)
        for term, info in index.terms_with_prefix(word, COMPLETION_CANDIDATES)
        if analysis.stem(term) != analysis.stem(word) and not analysis.is_language_name(term)
    ]
    candidates.sort(key=lambda candidate: -candidate[1].document_frequency)
    completions, budget = {}, MAX_COMPLETION_POSTINGS
    for term, info in candidates[:MAX_COMPLETIONS]:
        if budget > 0:
            completions[term] = info
            budget -= info.document_frequency
    return completions


def _has_enough_known_words(query: Query, terms: list[QueryTerm]) -> bool:
    """Return whether a query that has unknown words should get results at all.

    Any text shares a few short words with the tree by chance. The index must therefore contain an identifier, a path
    or a long word from the query, or else a quarter of the query's words. Four words are always enough.
    """
    known = [term.text for term in terms if term.text in term.variants]
    if any(term[0] in (analysis.COMPOUND_PREFIX, analysis.KEYWORD_PREFIX) for term in known):
        return True
    word_count = len(query.primary_terms & query.required.keys())
    min_length = 4 if word_count > 3 else 3
    words = [query.required.get(term) or term for term in known if term in query.primary_terms]
    significant = [
        word
        for word in words
        if len(word) >= (2 if analysis.is_unspaced(word) else min_length)
        or analysis.is_language_name(word)
        or word[0] == analysis.SYMBOL_PREFIX
    ]
    if any(len(word) > 7 for word in significant):
        return True
    # A stem here comes from a part of a camel-case name, such as "Error", and counts as half a word.
    return sum(0.5 if word[0] == analysis.STEM_PREFIX else 1 for word in significant) >= min(
        word_count / 4, 4
    )


def _top_terms(terms: list[QueryTerm]) -> Iterator[QueryTerm]:
    """Yield the terms with the highest weights, until `MAX_TERMS` or `MAX_POSTINGS` is reached."""
    budget = MAX_POSTINGS
    for term in sorted(terms, key=lambda term: -term.weight)[:MAX_TERMS]:
        if budget > 0:
            budget -= _total_frequency(term.variants)
            yield term


def _score_documents(index: Index, query: Query, terms: list[QueryTerm]) -> dict[int, Hit]:
    """Return a hit for each document that contains one of the terms, keyed by the document's number."""
    hits: dict[int, Hit] = {}
    for term in terms:
        # This has the weight and the segment of the best variant in each document.
        best: dict[int, tuple[int, int]] = {}
        for variant, info in term.variants.items():
            # A completion counts half as much as the term itself.
            factor = 2 if variant == term.text else 1
            for posting in index.postings(info):
                segment, root = divmod(posting, WEIGHT_STEPS)
                weight, document = root * root * factor, index.document_of_segment[segment]
                if document not in best or weight > best[document][0]:
                    best[document] = weight, segment
        units = coverage_units(query, [term.text])
        for document, (weight, segment) in best.items():
            if document not in hits:
                hits[document] = Hit(document)
            hit = hits[document]
            hit.dot_product += term.weight * weight
            hit.matched_weight += term.weight
            hit.matched_rarity += term.rarity
            hit.matched_units |= units
            hit.segment_scores[segment] += term.weight * term.weight
    return hits


def _segments_with(index: Index, term: str) -> list[int]:
    info = index.lookup(term)
    return [posting // WEIGHT_STEPS for posting in index.postings(info)] if info else []


def _id_matches(index: Index, query: Query) -> list[tuple[Match, int, str]]:
    """Return (kind, segment, attempt) for the first reading of the query as ids that matches anything."""
    for reading in query.id_readings:
        matches = [
            (Match.ID, segment, attempt)
            for term, attempt in reading
            for segment in _segments_with(index, term)
        ]
        if matches:
            return matches
    return []


def _test_matches(index: Index, query: Query) -> list[tuple[Match, int, str]]:
    """Return (kind, segment, attempt) for the citations of each failing test, under its first key that has any."""
    matches = []
    for test in query.failing_tests:
        citations = (_closest_citations(index, key, min_length) for key, min_length in test.cited_as())
        for keyword in next(filter(None, citations), []):
            attempt = keyword.rpartition("/")[2]
            matches += [(Match.TEST, segment, attempt) for segment in _segments_with(index, keyword)]
    return matches


def _closest_citations(index: Index, key: Key, min_length: int) -> list[str]:
    """Return the keywords of the cited tests that match a key, and that have the most parts in common with it."""
    by_length: dict[int, list[str]] = {}
    for keyword, _ in index.terms_with_prefix(f"{TEST_PREFIX}{key[0]}/", MAX_NAMESAKES):
        cited = tuple(keyword.removeprefix(TEST_PREFIX).split("/")[:-1])
        length = min(len(cited), len(key))
        if length >= min_length and cited[:length] == key[:length]:
            by_length.setdefault(length, []).append(keyword)
    return by_length[max(by_length)] if by_length else []


def _path_matches(index: Index, query: Query) -> list[tuple[int, bool]]:
    """Return the segments that contain the longest indexed suffix of each path in the query.

    Each comes with whether that suffix is the longest that the path has. Such matches come first.
    """
    matches = []
    for suffixes in query.paths:
        if suffix := next((each for each in suffixes if index.lookup(each)), None):
            matches += [(segment, suffix == suffixes[0]) for segment in _segments_with(index, suffix)]
    return sorted(matches, key=lambda match: not match[1])


def _mark_changes(index: Index, query: Query, hits: dict[int, Hit]) -> None:
    """Mark the hits in which an attempt changed the file that the query names, and make them lead to that attempt."""
    if not query.location:
        return
    suffixes, line, is_whole_query = query.location
    suffix = next((each for each in suffixes if index.lookup(each)), suffixes[0])
    # A shorter suffix may belong to a file of the same name in another folder.
    is_same_file = suffix == suffixes[0]
    match = Match.CHANGED_FILE if is_same_file and is_whole_query else Match.PATH
    for keyword, _ in index.terms_with_prefix(f"{CHANGE_PREFIX}{suffix} ", MAX_NAMESAKES):
        _, first, last, attempt = keyword.split(" ", 3)
        if first and (line is None or not int(first) <= line <= int(last)):
            continue
        change = Change.LINE if first else Change.FILE
        for segment in _segments_with(index, keyword):
            if (hit := hits.get(index.document_of_segment[segment])) and hit.change > change:
                hit.change, hit.attempt, hit.match = change, attempt, min(hit.match, match)
                hit.similar = hit.similar and not is_same_file


def _message_matches(index: Index, words: list[str]) -> list[int]:
    """Return the segments that contain the longest prefix of an error message, whose end is not known."""
    segments: list[int] = []
    length = 0
    pairs = _word_pairs(index, words, range(len(words) - 1))
    for candidates, word_count in _intersect_pairs(index, words, pairs):
        if not candidates:
            break
        segments, length = candidates, word_count
        if length >= MIN_MESSAGE_WORDS and len(segments) == 1:
            break
    documents = {index.document_of_segment[segment] for segment in segments}
    return segments if length >= MIN_MESSAGE_WORDS and len(documents) <= MAX_MESSAGE_DOCUMENTS else []


def _phrase_matches(index: Index, query: Query, documents: set[int]) -> list[int]:
    """Return the segments of these documents that contain the whole query as a phrase."""
    if not documents:
        return []
    words, pair_count = query.words, len(query.words) - 1
    if pair_count <= 0:
        # A query without words consists of symbols.
        term = words[0] if words else next(iter(query.required))
        return [each for each in _segments_with(index, term) if index.document_of_segment[each] in documents]
    if query.is_short or query.quoted:
        offsets = list(range(pair_count))
    else:
        offsets = [(pair_count - 1) * step // (MAX_PHRASE_PAIRS - 1) for step in range(MAX_PHRASE_PAIRS)]
    pairs = _word_pairs(index, words, offsets)
    if query.quoted and len(pairs) < pair_count:
        return []
    segments: list[int] = []
    for segments, _ in _intersect_pairs(index, words, pairs, documents):
        if not segments:
            break
    return segments


def _word_pairs(index: Index, words: list[str], offsets: Iterable[int]) -> _Pairs:
    """Return the pairs at these offsets whose words are both in the index.

    An unknown word, such as the request id in a pasted error, is in no pair and therefore matches any word.
    """
    return {
        offset: (first, second)
        for offset in offsets
        if (first := index.lookup(words[offset])) and (second := index.lookup(words[offset + 1]))
    }


def _intersect_pairs(
    index: Index, words: list[str], pairs: _Pairs, documents: set[int] | None = None
) -> Iterator[tuple[list[int], int]]:
    """Match a phrase one pair at a time, so that the caller can stop early.

    After each lookup, yield the segments that contain all pairs so far at the right distances, and the number of
    words that those pairs cover. With `documents`, search only in those.
    """
    stride = index.segment_stride
    phrase_starts: set[int] | None = None
    covered: set[int] = set()
    looked_up: set[int] = set()
    for offset, pair in pairs.items():
        has_next = offset + 1 in pairs
        # Bigrams overlap, so a bigram is implied by the bigrams before and after it.
        neighbours = words[offset - 1 : offset + 2]
        if (
            offset - 2 in looked_up
            and has_next
            and all(analysis.is_unspaced(w) and len(w) > 1 for w in neighbours)
        ):
            covered.add(offset)
        # The first word is already checked, and the next pair will check the second.
        if offset in covered and has_next:
            continue
        starts = {
            position - offset
            for position in index.pair_positions(*pair)
            if documents is None or index.document_of_segment[position // stride] in documents
        }
        phrase_starts = starts if phrase_starts is None else phrase_starts & starts
        covered |= {offset, offset + 1}
        looked_up.add(offset)
        yield sorted({(start + offset) // stride for start in phrase_starts}), len(covered)
