"""Which passage of a card a hit leads to."""

from __future__ import annotations

import textwrap
from functools import lru_cache

from cg_plugin.search import words
from cg_plugin.search.cards import Level, Passage
from cg_plugin.search.index import Index
from cg_plugin.search.query import Query
from cg_plugin.search.rank import Group, Hit, Match


def best_passage(index: Index, query: Query, groups: list[Group], hit: Hit) -> Passage | None:
    """The one with the most of the query. Where that is the title, the one after it, with no attempt."""
    sheet = index.sheets[
        hit.sheet if hit.sheet >= 0 else max(sorted(hit.by_sheet), key=hit.by_sheet.__getitem__)
    ]
    phrase = f" {' '.join(query.words)} "

    def worth(passage: Passage) -> tuple[bool, int]:
        if hit.match is Match.ID:
            return passage.attempt == hit.attempt, 0
        chunks = words.chunks(passage.text)
        row = " ".join(words.fold(word) for chunk in chunks for word in words.words(chunk))
        return phrase in f" {row} ", _weight(chunks, groups)

    best = max(sheet, key=worth, default=None)
    if best and best.level is Level.TITLE:
        return next((each for each in sheet[1:2] if not each.attempt), None)
    return best


def matching_line(passage: Passage, groups: list[Group]) -> str:
    """Of a very long line, the best stretch."""
    lines = [piece for line in passage.text.split("\n") for piece in textwrap.wrap(line, 280)]
    return max(lines, key=lambda line: _weight(words.chunks(line), groups), default="").strip()


def _weight(chunks: list[str], groups: list[Group]) -> int:
    terms = set[str]().union(*map(_terms, set(chunks)))
    return sum(group.weight * group.weight for group in groups if not terms.isdisjoint(group.entries))


@lru_cache(maxsize=16384)
def _terms(chunk: str) -> list[str]:
    return [form for term in words.terms(chunk) for form in (term, words.MARK + term)]
