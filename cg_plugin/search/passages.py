"""Choose the passage and the line to show for a hit."""

from __future__ import annotations

import textwrap
from functools import lru_cache

from cg_plugin.search import analysis
from cg_plugin.search.documents import Level, Passage
from cg_plugin.search.index import Index
from cg_plugin.search.query import Query
from cg_plugin.search.rank import Hit, Match, QueryTerm
from cg_plugin.search.symbols import symbol_terms


def best_passage(index: Index, query: Query, terms: list[QueryTerm], hit: Hit) -> Passage | None:
    """Return the passage that matches the query best.

    A hit always shows its title. If the title matches best, return the next passage, unless that is an attempt's.
    """
    number = hit.segment
    if number is None:
        number = max(sorted(hit.segment_scores), key=hit.segment_scores.__getitem__)
    segment = index.segments[number]
    phrase = f" {' '.join(query.words)} "

    def score(passage: Passage) -> tuple[bool, int]:
        if hit.match <= Match.TEST or hit.attempt:
            return passage.attempt == hit.attempt, 0
        words = " ".join(analysis.folded_words(analysis.tokenize(passage.text)))
        return bool(words) and phrase in f" {words} ", _matched_weight(passage.text, terms)

    best = max(segment, key=score, default=None)
    if best and best.level is Level.TITLE:
        return segment[1] if len(segment) > 1 and not segment[1].attempt else None
    return best


def matching_line(passage: Passage, terms: list[QueryTerm]) -> str:
    """Return the line of a passage that matches best. Very long lines are wrapped first."""
    lines = [piece for line in passage.text.split("\n") for piece in textwrap.wrap(line, 280)]
    return max(lines, key=lambda line: _matched_weight(line, terms), default="").strip()


def _matched_weight(text: str, terms: list[QueryTerm]) -> int:
    """Return the sum of the squared weights of the query terms that occur in a text."""
    present = set[str]().union(symbol_terms(text), *map(_terms_of_token, set(analysis.tokenize(text))))
    return sum(term.weight * term.weight for term in terms if not present.isdisjoint(term.variants))


@lru_cache(maxsize=16384)
def _terms_of_token(token: str) -> list[str]:
    """Return a token's terms, each also as a keyword, so that a file's name matches the keyword for that file."""
    return [form for term in analysis.index_terms(token) for form in (term, analysis.KEYWORD_PREFIX + term)]
