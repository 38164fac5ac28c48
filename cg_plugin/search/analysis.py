"""Split text into tokens, and a token into words and index terms.

A token is a word, several words joined by separators (as in a path), or a bigram of adjacent CJK characters.
The browser receives the public patterns with the index, so each must mean the same in JavaScript.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from operator import add

from cg_plugin.text import HAN

# These are the scripts that are written without spaces, and Korean, which attaches particles to its words.
CJK = f"\u3040-\u30ff\uac00-\ud7af{HAN}"
SEPARATOR = r"[-_./\\]{1,4}"
VERSION = "[0-9]+(?:[.][0-9]+)+"
CAMEL_CASE_PART = "[A-Z][A-Z0-9]*(?![a-z])|[A-Z]?[a-z][a-z0-9]*"
# The English stemmer applies each of these (pattern, replacement) pairs in order.
STEM_RULES = (
    ("(?<=..)ie[sd]$", "y"),
    ("(?<=..[^su])(?<!si)(?<!lia)s$", ""),
    ("^([^aeiou]*[aeiouy][^aeiouwxy])(?:ed|ing)$", r"\1e"),
    ("^(.*[aeiouy].*[^e]|..+[aiouy])(?:ed|ing)$", r"\1"),
    ("(?<=..[^pi])ly$|(?<=...)(?:ness|ful)$", ""),
    ("(?<=..)ification$", "ify"),
    ("(?<=.[ai])bility$", "ble"),
    ("(?<=....)(?:i[sz]ation|i[sz]e?r?|at(?:ion|or|ive|e)?)$", ""),
    ("(?<=.....)(?:ment|ity|ive?|[ae]nc[ey]?|[ae]nt|[ai]ble?|al)$|(?<=......)[eo]r$|(?<=...[st])ion$", ""),
    ("^(?![^aeiou]*[aeiouy][^aeiouwxy]e$)(...+)e$", r"\1"),
    (r"(?<=..)([bdgklmnprstz])\1$", r"\1"),
)
# A term that is not a plain word has a prefix for its type. No word begins with one of these characters.
STEM_PREFIX = "*"
COMPOUND_PREFIX = "/"
ID_PREFIX = "#"
# A keyword describes a document and is not in its text: the kind, the status, or a file that the record names.
KEYWORD_PREFIX = ":"

_WORD = re.compile(rf"[^\W_{CJK}]{{1,80}}")
_TOKEN = re.compile(rf"[{CJK}]+|{_WORD.pattern}(?:{SEPARATOR}{_WORD.pattern}){{0,40}}")
# On ASCII text this matches the same as `_TOKEN`, and is twice as fast.
_ASCII_TOKEN = re.compile(rf"[A-Za-z0-9]{{1,80}}+(?:{SEPARATOR}+[A-Za-z0-9]{{1,80}}+){{0,40}}+")
_CAMEL_CASE_PART = re.compile(CAMEL_CASE_PART)
_ACCENT = re.compile("[\u0300-\u036f]")
_COMPONENT_SEPARATOR = re.compile(r"[_-]*[./\\][-_./\\]*")
_VERSION = re.compile(VERSION)
_STEM_RULES = [(re.compile(pattern), replacement) for pattern, replacement in STEM_RULES]
is_cjk = re.compile(f"[{CJK}]").match


def tokenize(text: str, edges: bool = True) -> list[str]:
    """Return the tokens of NFC-normalised text.

    A run of CJK characters becomes overlapping bigrams, so that any part of the run can be found. With `edges`, the
    run's first and last characters are tokens too, which a phrase needs if it begins or ends with one of them.
    """
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    tokens: list[str] = []
    for piece in _TOKEN.findall(text):
        if is_cjk(piece) and len(piece) > 1:
            bigrams = map(add, piece, piece[1:])
            tokens += (piece[0], *bigrams, piece[-1]) if edges else bigrams
        else:
            tokens.append(piece)
    return tokens


def fold(text: str) -> str:
    """Return the text in lower case, without accents or full-width forms."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text).lower()))


def split_words(token: str) -> list[str]:
    """Return the words of a token, not yet folded. A CJK bigram counts as one word."""
    return [token] if token.isalnum() or is_cjk(token) else _WORD.findall(token)


def folded_words(tokens: Iterable[str]) -> list[str]:
    return [fold(word) for token in tokens for word in split_words(token)]


def camel_case_parts(word: str) -> list[str]:
    """Return `submit` and `feedback` for `submitFeedback`, and nothing for a word that has only one part."""
    parts = [] if word.islower() or not word.isascii() else _CAMEL_CASE_PART.findall(word)
    return [part.lower() for part in parts if len(part) > 1] if len(parts) > 1 else []


def is_stemmable(word: str) -> bool:
    return word.isascii() and word.isalpha()


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """Return the term that all grammatical forms of a folded word share."""
    if not is_stemmable(word):
        return word
    for pattern, replacement in _STEM_RULES:
        # A search that fails is much faster than a substitution that changes nothing.
        if pattern.search(word):
            word = pattern.sub(replacement, word)
    return STEM_PREFIX + word


def version_numbers(token: str) -> list[str]:
    """Return the version numbers in a token. They are indexed whole, so that `3.1.2` does not match `2.1.3`."""
    return _VERSION.findall(token)


def compound_terms(token: str) -> list[str]:
    """Return the terms that keep joined words together, such as `hold_id`, `sms.py` and `notify.sms.py`.

    Only the last three components of a path or a dotted name are used, because those are the same on any machine.
    """
    if token.isalnum() or is_cjk(token):
        return []
    components = _COMPONENT_SEPARATOR.split(fold(token))
    compounds = [*version_numbers(token), *(each for each in components[-3:] if "_" in each or "-" in each)]
    if len(components) > 1 and not components[-1].isdigit():
        compounds.append(".".join(components[-2:]))
        if len(components) > 2 and ("/" in token or "\\" in token):
            compounds.append(".".join(components[-3:]))
    return [COMPOUND_PREFIX + compound for compound in compounds]


def index_terms(token: str) -> list[str]:
    """Return every term under which a token is indexed."""
    terms = compound_terms(token)
    for word in split_words(token):
        for each in (fold(word), *camel_case_parts(word)):
            terms.append(each)
            if is_stemmable(each):
                terms.append(stem(each))
    if len(token) == 2 and is_cjk(token):
        # A bigram is also indexed under each of its two characters.
        terms += list(terms[0])
    return terms
