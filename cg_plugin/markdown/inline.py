"""The inline rules that keep the characters of a line as they were typed."""

from __future__ import annotations

import re

from markdown_it import rules_inline as builtin
from markdown_it.rules_inline import StateInline

from cg_plugin.markdown.escapes import escapes
from cg_plugin.markdown.scope import scope_of

# Text up to the next character at which another rule may begin.
_TEXT = re.compile(r"(?:[^\n\\`*_~\[!<&hw]++|h(?!ttps?://)|w(?!ww\.))++")
_COMMENT = re.compile(r"<!--(?:[^<-]++|<(?!!--)|-(?!->)){0,2000}+-->")

# The marks after a backslash that is kept. They belong to the path too, unless they close bold text around it.
_IN_PATH = re.compile(r"\\(?:\\|_++|\*(?!\*))?")
# An apostrophe, or the start of `name' or of other text whose next backtick opens a word.
_QUOTATION_MARK = re.compile(
    r"(?<=[A-Za-z])`(?=[a-z]{1,2}\b(?![`(.]))|`[\w./-]++'(?![\w`'])|`[^`\s][^`]{0,2000}+(?<=\s)`(?=[\w/.-])"
)


def text(state: StateInline, silent: bool) -> bool:
    """Parse plain text. Unlike the built-in rule, it also stops at a web address."""
    match = _TEXT.match(state.src, state.pos, state.posMax)
    if match:
        state.pending += match[0]
        state.pos = match.end()
    return match is not None


def newline(state: StateInline, silent: bool) -> bool:
    """Parse a line end as a line break. The next line keeps its indentation."""
    if state.src[state.pos] != "\n":
        return False
    state.pending = state.pending.rstrip(" ")
    state.push("hardbreak", "br", 0)
    state.pos += 1
    return True


def backslash(state: StateInline, silent: bool) -> bool:
    """Parse a backslash. A formatter's `\\_` is an underscore, but a path or a pattern keeps its backslashes."""
    match = _IN_PATH.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if state.pos in escapes(state.src):
        state.pending += state.src[state.pos + 1]
        state.pos += 2
    else:
        state.pending += match[0]
        state.pos = match.end()
    return True


def code(state: StateInline, silent: bool) -> bool:
    """Parse a code span, and keep the spaces at its ends. A backtick that is used as a quotation mark is text."""
    start, count = state.pos, len(state.tokens)
    if _QUOTATION_MARK.match(state.src, start, state.posMax) or not builtin.backtick(state, silent):
        return False
    if (
        len(state.tokens) > count
        and (token := state.tokens[-1]).type == "code_inline"
        and "`" not in token.content
    ):
        token.content = state.src[start : state.pos].strip("`").replace("\n", " ")
    return True


def comment(state: StateInline, silent: bool) -> bool:
    """Parse a comment. A record shows it as plain text, since it may be pasted XML. A document hides it."""
    match = _COMMENT.match(state.src, state.pos, state.posMax)
    if match:
        if not scope_of(state).document:
            state.push("comment", "", 0).content = match[0]
        state.pos = match.end()
    return match is not None


def entity(state: StateInline, silent: bool) -> bool:
    """Parse an HTML entity, but only in a document. In a record, `&amp;` may be the bug itself."""
    return scope_of(state).document and builtin.entity(state, silent)
