"""Split text into tokens, and a token into words and index terms.

A token is a word, several words joined by separators (as in a path), or a bigram of adjacent characters in
*unspaced* text, which is text in a script such as Chinese or Thai.
The browser receives the public patterns with the index, so each must mean the same in JavaScript.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from operator import add

from cg_plugin.text import HAN, nfc

# These ranges have the letters and marks of each script, without its digits and punctuation.
_THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
_LAO = "\u0e81-\u0ece\u0edc-\u0edf"
_BURMESE = "\u1000-\u103f\u1050-\u108f\u109a-\u109d"
_KHMER = "\u1780-\u17d3\u17d7\u17dc\u17dd"
UNSPACED_ALPHABETS = _THAI + _LAO + _BURMESE + _KHMER
# These are the scripts that are written without spaces, and Korean, which attaches particles to its words.
UNSPACED = f"{UNSPACED_ALPHABETS}\u3040-\u30ff\uac00-\ud7af{HAN}"
# These are replaced before text is split, because that changes its tokens: full-width and half-width forms, Chinese
# radicals, and the unspaced characters that stand for two. NFKC on all text would join `™` to the word before it.
COMPATIBILITY_FORMS = "[\u0e33\u0eb3\u0edc\u0edd\u2e80-\u2fdf\u309b\u309c\u309f\u30ff\uff01-\uffee]+"
# Some writers put zero-width characters between the words of unspaced text, and others do not.
ZERO_WIDTH = f"[\u200b-\u200d](?<=[{UNSPACED}].)"
# In `C++`, `g++`, `F#` and `C#9` the signs are part of the word. In `i++` and `main.c#L8` they are not.
LANGUAGE_NAME = r"[CcGg]\+\+|[A-Za-z]#(?![A-Za-z0-9#])|(?<![.])[CcFf]#(?=[0-9])"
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
SYMBOL_PREFIX = "="
# A keyword describes a document and is not in its text: the kind, the status, or a file that the record names.
KEYWORD_PREFIX = ":"

_ACCENT = re.compile("[\u0300-\u036f]")
_LETTER = rf"[^\W_{UNSPACED}]"
_WORD = re.compile(rf"(?:{LANGUAGE_NAME}|{_LETTER}(?:{_LETTER}|{_ACCENT.pattern}){{0,79}})")
_ASCII_WORD = rf"(?:{LANGUAGE_NAME}|[A-Za-z0-9]{{1,80}}+)"
_TOKEN = re.compile(rf"[{UNSPACED}]+|{_WORD.pattern}(?:{SEPARATOR}{_WORD.pattern}){{0,40}}")
# On ASCII text this matches the same as `_TOKEN`, and is twice as fast.
_ASCII_TOKEN = re.compile(rf"{_ASCII_WORD}(?:{SEPARATOR}+{_ASCII_WORD}){{0,40}}+")
_CAMEL_CASE_PART = re.compile(CAMEL_CASE_PART)
_COMPATIBILITY_FORMS = re.compile(COMPATIBILITY_FORMS)
_ZERO_WIDTH = re.compile(ZERO_WIDTH)
_COMPONENT_SEPARATOR = re.compile(r"[_-]*[./\\][-_./\\]*")
_VERSION = re.compile(VERSION)
_STEM_RULES = [(re.compile(pattern), replacement) for pattern, replacement in STEM_RULES]
is_unspaced = re.compile(f"[{UNSPACED}]").match
is_unspaced_alphabet = re.compile(f"[{UNSPACED_ALPHABETS}]").match
is_language_name = re.compile(LANGUAGE_NAME).fullmatch


def normalize(text: str) -> str:
    """Return the text in the form in which it is split: composed, and with each character in its usual width."""
    if text.isascii():
        return text
    text = _COMPATIBILITY_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return nfc(_ZERO_WIDTH.sub("", text))


def tokenize(text: str, edges: bool = True) -> list[str]:
    """Return the tokens of a text.

    A run of unspaced text becomes overlapping bigrams, so that any part of the run can be found. With `edges`, the
    run's first and last characters are tokens too, which a phrase needs if it begins or ends with one of them.
    """
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    tokens: list[str] = []
    for piece in _TOKEN.findall(normalize(text)):
        if is_unspaced(piece) and len(piece) > 1:
            bigrams = map(add, piece, piece[1:])
            tokens += (piece[0], *bigrams, piece[-1]) if edges else bigrams
        else:
            tokens.append(piece)
    return tokens


def fold(text: str) -> str:
    """Return the text in lower case, without accents, ligatures or full-width forms.

    JavaScript has no `casefold`. A round trip through upper case joins the same letters, such as `ß` and `ss`, and
    also Turkish `ı` and `i`. search-query.js and filters.js take the same steps.
    """
    if text.isascii():
        return text.lower()
    lower = unicodedata.normalize("NFKD", text).lower().upper().lower()
    return nfc(_ACCENT.sub("", lower).replace("ς", "σ"))


def split_words(token: str) -> list[str]:
    """Return the words of a token, not yet folded. A bigram counts as one word."""
    return [token] if token.isalnum() or is_unspaced(token) else _WORD.findall(token)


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
    if token.isalnum() or is_unspaced(token):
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
    if len(token) == 2 and is_unspaced(token):
        # A bigram is also indexed under each of its two characters.
        terms += list(terms[0])
    return terms
