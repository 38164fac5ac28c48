"""Normalise the lines of a source file, so that comments and formatting do not affect a comparison."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

_IMPORT = re.compile(
    r"(?:import\b(?![(.=:])|from\b(?!=).*\bimport\b|using [\w.]+;|use [\w\\]+[:\\;]|#include\b).*"
)
# Lines such as `else:` occur in any change, so they do not identify a particular one.
_BOILERPLATE = re.compile(r"\W*(?:else|try|finally|end|pass)?\W*")
# Such a parenthesis may change the order of evaluation, so it is not formatting.
_PARENTHESIS_AT_AN_OPERATOR = re.compile(r"\)(?=[*/%&|]|and\b)|(?:(?<=[*/%&|!-])|(?<=\band))\(")
_STRING = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_LONG_STRING = r'''"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\''''
# For each family of languages, a pattern that matches a string, or a comment as the group `comment`. A real lexer
# would take longer for one large file than the whole command may.
_COMMENTS = {
    "py pyi": rf"(?P<comment>#.*|^[ \t]*[ru]?(?:{_LONG_STRING}))|{_LONG_STRING}|{_STRING}",
    "sh bash zsh rb pl r ex exs yml yaml toml cfg": rf"(?P<comment>(?<!\S)#.*)|{_STRING}",
    "sql lua hs": rf"(?P<comment>--.*)|{_STRING}",
    "c h cc cpp hpp cs java kt scala groovy go rs swift dart php "
    "js jsx mjs cjs ts tsx vue svelte css less scss html xml": (
        rf"(?P<comment>(?<![:\\])//.*|/\*(?s:.*?)\*/|<!--(?s:.*?)-->)|{_STRING}|`[^`]*`"
    ),
}
_BY_SUFFIX = {
    f".{suffix}": re.compile(pattern, re.MULTILINE)
    for names, pattern in _COMMENTS.items()
    for suffix in names.split()
}


def without_comments(path: str, text: str) -> list[str]:
    """Return the lines of a text without comments and docstrings. Every line keeps its number and its indentation."""
    if pattern := _BY_SUFFIX.get(posixpath.splitext(path)[1].lower()):
        text = pattern.sub(lambda match: "\n" * match[0].count("\n") if match["comment"] else match[0], text)
    return [line.rstrip() for line in text.split("\n")]


def code_lines(path: str, content: bytes) -> list[str]:
    """Return one normalised line for each line of the file."""
    return list(map(normalise, without_comments(path, content.decode("utf-8-sig", "replace"))))


@lru_cache(maxsize=65536)
def normalise(line: str) -> str:
    """Remove all whitespace except one space between words, and use one kind of quote."""
    return re.sub(r"(?<!\w) | (?!\w)", "", " ".join(line.split())).replace("'", '"')


def unformatted(lines: Iterable[str]) -> str:
    """Join normalised lines, without the spaces, commas, semicolons and parentheses that a formatter may add."""
    return re.sub(r"[ ,;()\\]", "", _PARENTHESIS_AT_AN_OPERATOR.sub("¦", "".join(lines)))


def words(lines: Iterable[str]) -> Counter[str]:
    return Counter(re.findall(r"\w+", " ".join(lines)))


def is_import(line: str) -> bool:
    return _IMPORT.fullmatch(line) is not None


def is_distinctive(line: str) -> bool:
    """Return whether a normalised line is specific enough to identify a change."""
    return not _BOILERPLATE.fullmatch(line) and not is_import(line)
