"""Decide which `*`, `_` and `~~` may open or close emphasis. markdown-it's own rules then pair them.

This follows CommonMark, with two changes: a Chinese character separates words as a space does, and a mark
that is part of an identifier, a glob or a formula is text.
"""

from __future__ import annotations

import re
import unicodedata

from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter

_RUN = re.compile(r"\*++|_++|~++")
# Identifiers such as `__init__`, `__FILE__` and `_a_b_`.
_NAME = re.compile(
    r"(?<![A-Za-z0-9])(?:__(?![A-Z][a-z]+__)[A-Za-z]\w*__\w*+|_++[^\W_]++(?:_++[^\W_]++)++_*+)", re.ASCII
)
_LONGEST_RUN = 3
_CODE = re.compile(r"[;={}\\]|->|::")


def emphasis(state: StateInline, silent: bool) -> bool:
    """Parse a run of emphasis marks, as delimiters or as text."""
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
    opens, closes = (False, False) if name else _opens_and_closes(marks, before, after.ljust(2))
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


def restore_unclear(state: StateInline) -> None:
    """Turn a pair of marks back into text if it encloses code, or if it took only a part of a run of marks."""
    tokens, openers = state.tokens, []
    # How many of the tokens so far look like code, and how many parentheses are open.
    code = depth = 0
    for index, token in enumerate(tokens):
        if token.type == "text":
            code += _CODE.search(token.content) is not None
            depth += token.content.count("(") - token.content.count(")")
        elif token.type in ("em_open", "strong_open"):
            openers.append((index, code, depth))
        elif token.type in ("em_close", "strong_close"):
            start, *before = openers.pop()
            reach = len(token.markup)
            outside = tokens[max(start - reach, 0) : start] + tokens[index + 1 : index + 1 + reach]
            is_partial = any(each.type == "text" and each.content == token.markup[0] for each in outside)
            if is_partial or (token.markup != "**" and before != [code, depth]):
                for each in (tokens[start], token):
                    each.type, each.tag, each.nesting, each.content = "text", "", 0, each.markup


def _opens_and_closes(marks: str, before: str, after: str) -> tuple[bool, bool]:
    """Return whether the marks may open emphasis, and whether they may close it. `after` has two characters."""
    opens, closes = _flanks(after[0], before), _flanks(before, after[0])
    if marks[0] == "~":
        return (opens and after[0] not in "/^", closes and before != "^") if marks == "~~" else (False, False)
    if _is_latin(before) and _is_latin(after[0]):
        # Inside a word, `**Error**s` closes bold text and `x**2` does not.
        return False, marks == "**" and after[0].isalpha()
    opens = opens and after[0] != "|"
    if (before == after[0] and before in "\"'") or len(marks) > _LONGEST_RUN:
        return False, False
    if marks[0] == "_":
        # An underscore inside a file name, as in `conf_.py`, closes nothing.
        name_continues = after[0] in "./\\-" and after[1].isalnum()
        return (
            opens and not before.isalnum() and before not in "/\\.$%@=-",
            closes and not after[0].isalnum() and not name_continues and before != "/",
        )
    if len(marks) == 1:
        return opens and before not in "/.=-" and (
            after[0] not in ".,;:)]}/=" or after.isupper()
        ), closes and before not in "/(=-"
    # `**.env**` is bold, and `**/*.py` is not.
    is_pattern = after[0] in ",;)]}" or (after[0] in "./" and not after[1].isalnum())
    return opens and not is_pattern, closes and before not in "/("


def _flanks(inside: str, outside: str) -> bool:
    """Return whether marks are "flanking" in CommonMark's sense, given the characters inside and outside them."""
    if inside.isspace():
        return False
    return not _is_punctuation(inside) or _is_wide(inside) or _is_wide(outside) or not outside.isalnum()


def _is_latin(char: str) -> bool:
    return char.isascii() and char.isalnum()


def _is_punctuation(char: str) -> bool:
    return unicodedata.category(char)[0] in "PS"


def _is_wide(char: str) -> bool:
    return unicodedata.east_asian_width(char) in "WF"
