"""Which `*`, `_` and `~~` may open or close emphasis. The stock rules then pair them.

It is CommonMark's rule, with two changes: Chinese sets words apart as a space does, and a mark that is
part of a name, a pattern or a sum is text.
"""

from __future__ import annotations

import re
import unicodedata

from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter

_RUN = re.compile(r"\*++|_++|~++")
# `__init__`, `__FILE__` and `_a_b_`.
_NAME = re.compile(
    r"(?<![A-Za-z0-9])(?:__(?![A-Z][a-z]+__)[A-Za-z]\w*__\w*+|_++[^\W_]++(?:_++[^\W_]++)++_*+)", re.ASCII
)
_LONGEST = 6


def emphasis(state: StateInline, silent: bool) -> bool:
    source, start = state.src, state.pos
    run = _RUN.match(source, start, state.posMax)
    if not run:
        return False
    marks = run[0]
    name = _NAME.match(source, start, min(state.posMax, start + 200)) if marks[0] == "_" else None
    before = source[start - 1] if start else " "
    # In `*a*/*b*` the slash stands between two words, and not in a path.
    before = " " if before == "/" and source.endswith(f"{marks}/", 0, start) and state.delimiters else before
    after = source[run.end() : min(run.end() + 2, state.posMax)]
    opens, closes = (False, False) if name else _sides(marks, before, after.ljust(2))
    if not opens and not closes:
        state.pending += (name or run)[0]
        state.pos = (name or run).end()
        return True
    for mark in [marks] if marks == "~~" else marks:
        state.push("text", "", 0).content = mark
        length = 0 if marks == "~~" else len(marks)
        state.delimiters.append(Delimiter(ord(mark[0]), length, len(state.tokens) - 1, -1, opens, closes))
    state.pos = run.end()
    return True


def _sides(marks: str, before: str, after: str) -> tuple[bool, bool]:
    """`after` is the next two characters."""
    opens, closes = _flanks(after[0], before), _flanks(before, after[0])
    if marks[0] == "~":
        return (opens and after[0] not in "/^", closes and before != "^") if marks == "~~" else (False, False)
    if _is_latin(before) and _is_latin(after[0]):
        # `**Error**s`, but not `x**2`.
        return False, marks == "**" and after[0].isalpha()
    if (before == after[0] and before in "\"'") or len(marks) > _LONGEST:
        return False, False
    if marks[0] == "_":
        # Before the rest of a file's name, as in `conf_.py`, it closes nothing.
        goes_on = after[0] in "./\\-" and after[1].isalnum()
        return (
            opens and not before.isalnum() and before not in "/\\.$%@=-",
            closes and not after[0].isalnum() and not goes_on and before != "/",
        )
    if len(marks) == 1:
        return opens and before not in "/.=-" and (
            after[0] not in ".,;:)]}/=" or after.isupper()
        ), closes and before not in "/(=-"
    # `**.env**` is bold, and `**/*.py` is not.
    is_pattern = after[0] in ",;)]}" or (after[0] in "./" and not after[1].isalnum())
    return opens and not is_pattern, closes and before not in "/("


def _flanks(inside: str, outside: str) -> bool:
    if inside.isspace():
        return False
    return not _is_punctuation(inside) or _is_wide(inside) or _is_wide(outside) or not outside.isalnum()


def _is_latin(char: str) -> bool:
    return char.isascii() and char.isalnum()


def _is_punctuation(char: str) -> bool:
    return unicodedata.category(char)[0] in "PS"


def _is_wide(char: str) -> bool:
    return unicodedata.east_asian_width(char) in "WF"
