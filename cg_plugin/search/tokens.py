"""Text to the distinct terms that Pagefind indexes. `search-engine.js` splits a query to match.

Chinese goes in as overlapping pairs, so that any substring is found while English keeps its stemming.
Each term goes in once for a page: Pagefind's time and memory grow with every occurrence.
"""

from __future__ import annotations

import re
import unicodedata
from operator import add

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
_RUN = re.compile(f"[{_CJK}]+")
_WORD = re.compile(rf"[^\W_{_CJK}]+")
_ASCII_WORD = re.compile("[A-Za-z0-9]+")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NARROW = {
    code: code - 0xFEE0 for code in (*range(0xFF10, 0xFF1A), *range(0xFF21, 0xFF3B), *range(0xFF41, 0xFF5B))
}
_LONGEST = 80


def terms(text: str) -> list[str]:
    found: dict[str, None] = {}
    for word in dict.fromkeys((_ASCII_WORD if text.isascii() else _WORD).findall(text)):
        if not word.isascii():
            word = unicodedata.normalize("NFC", word).translate(_NARROW)
        lower = word.lower()
        found[lower[:_LONGEST]] = None
        # `submitFeedback` is found by either word.
        if lower[1:] != word[1:] and len(word) < _LONGEST:
            found.update(dict.fromkeys(hump.lower() for hump in _HUMP.findall(word) if len(hump) > 2))
    runs = [] if text.isascii() else _RUN.findall(text)
    for run in runs:
        found.update(dict.fromkeys(map(add, run, run[1:])))
    # One character finds the pairs that begin with it, so it needs a term only if it begins none.
    # The "0" keeps Pagefind from offering that term for a pair that the index lacks.
    firsts = set("".join(run[:-1] for run in runs))
    return [*found, *dict.fromkeys(run[-1] + "0" for run in runs if run[-1] not in firsts)]


def id_term(item_id: str) -> str:
    """A term that this id alone has. It begins with a letter that no word does, so it is never near a word."""
    return "\ua66e" + "".join(f"{byte:x}" for byte in item_id.lower().encode()) + "0"
