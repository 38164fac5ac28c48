"""Normalise the lines of a source file, so that comments and formatting do not affect a comparison."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

# Lines such as `else:` and imports occur in any change, so they do not identify a particular one.
_BOILERPLATE = re.compile(
    r"\W*(?:else|try|finally|end|pass)?\W*"
    r"|(?:import\b(?![(.=:])|from\b(?!=).*\bimport\b|using [\w.]+;|use [\w\\]+[:\\;]|#include\b).*"
)
# The Pygments token types to drop. It classes `#define` as a comment, and a docstring as a string.
_COMMENT = re.compile(r"Token\.(?:Comment(?!\.Preproc)|Literal\.String\.Doc)")
# A file with more characters than this is probably data, and would take seconds to tokenise.
_MAX_LEXED_SIZE = 300_000
# The maximum number of lines over which one statement is assumed to be wrapped.
_MAX_WRAPPED_LINES = 20


@lru_cache(maxsize=256)
def code_lines(path: str, content: bytes) -> Sequence[str]:
    """Return one normalised line for each line of the file, or an empty list for a binary file."""
    if b"\0" in content:
        return []
    text = content.decode("utf-8-sig", "replace").replace("\r", "")
    return [_normalise(line) for line in _without_comments(path, text).split("\n")]


def is_distinctive(line: str) -> bool:
    """Return whether a normalised line is specific enough to identify a change."""
    return not _BOILERPLATE.fullmatch(line)


def rewrapped_lines(
    old: Sequence[str], removed: Sequence[int], new: Sequence[str], added: Sequence[int]
) -> Iterator[tuple[list[int], list[int]]]:
    """Yield the indexes of old and of new lines that hold the same code, however it is wrapped.

    `removed` and `added` are the indexes of one hunk's lines in `old` and `new`.
    """
    if not removed or not added:
        return
    new_runs: dict[str, list[list[int]]] = {}
    for code, run in _joined_runs(new, added):
        new_runs.setdefault(code, []).append(run)
    for code, run in _joined_runs(old, removed):
        if new_runs.get(code):
            yield run, new_runs[code].pop(0)


def _joined_runs(lines: Sequence[str], starts: Iterable[int]) -> Iterator[tuple[str, list[int]]]:
    """Yield each run of lines that begins at one of `starts`, joined into one string, with the lines' indexes.

    The trailing commas and the parentheses that a formatter adds when it wraps a statement are removed.
    """
    for start in starts:
        run: list[int] = []
        for index in range(start, min(start + _MAX_WRAPPED_LINES, len(lines))):
            if lines[index] and lines[start]:
                run = [*run, index]
                text = re.sub(r",(?=\n?[)\]}])|;$", "", "\n".join(lines[each] for each in run))
                yield re.sub(r"\s", "", text), run
                if unbracketed := re.fullmatch(r"(.*)\(\n((?s:.*))\n\)(.*)", text):
                    yield re.sub(r"\s", "", "".join(unbracketed.groups())), run


def _normalise(line: str) -> str:
    """Remove all whitespace except one space between words, and use one kind of quote."""
    return re.sub(r"(?<!\w) | (?!\w)", "", " ".join(line.split())).replace("'", '"')


def _without_comments(path: str, text: str) -> str:
    """Remove comments and docstrings, and keep every line at its line number."""
    from pygments.lexers import get_lexer_for_filename
    from pygments.util import ClassNotFound

    with suppress(ClassNotFound):
        if len(text) <= _MAX_LEXED_SIZE:
            tokens = get_lexer_for_filename(path, stripnl=False).get_tokens(text)
            return "".join(
                "\n" * part.count("\n") if _COMMENT.match(str(kind)) else part for kind, part in tokens
            )
    return text
