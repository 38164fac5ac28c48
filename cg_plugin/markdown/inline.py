"""The inline rules that keep the characters of a line as they were typed."""

from __future__ import annotations

import re

from markdown_it import rules_inline as builtin
from markdown_it.rules_inline import StateInline

from cg_plugin.markdown.scope import scope_of

# Text up to the next character at which another rule may begin.
_TEXT = re.compile(r"(?:[^\n\\`*_~\[!<&hw]++|h(?!ttps?://)|w(?!ww\.))++")
_COMMENT = re.compile(r"<!--(?:[^<-]++|<(?!!--)|-(?!->)){0,2000}+-->")

# What formatters escape: markup anywhere, and at the start of a line what would open a block.
_ESCAPE = re.compile(r"\\[_*\[\]<>#`~&!]|(?<!\S)\\(?:[-+=|]|\$\d)|(?<=\d)\\[.)](?!\S)")
# A backslash that escapes nothing, a drive, a variable, a relative path, or the anchors of a pattern.
_PATH_OR_PATTERN = re.compile(
    r"\\[^\W_]|\\[\\(]|\\\..|[A-Za-z]:\\|%\w+%\\|^\W?\.\.?\\|\^|(?<!^\\)\$|\w\\\*\."
)
_FORMATTED = re.compile(r"(?<!\S)\\_|\\_\w*\\_")
_ENDS_PROSE = re.compile(r"[*_`]*+\w[\w'’，、]*+[*_`.,:;!?。：；！？]*+")
# How many characters of a word are looked at, on each side of a backslash.
_WORD_LIMIT = 80
_WORD_END = re.compile(rf"\S{{0,{_WORD_LIMIT}}}+")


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
    source, at = state.src, state.pos
    if source[at] != "\\":
        return False
    head = source[max(at - _WORD_LIMIT, 0) : at].rsplit(None, 1)[-1] if source[at - 1 : at].strip() else ""
    tail = _WORD_END.match(source, at, state.posMax)
    word, after = head + (tail[0] if tail else ""), source[at + 1 : min(at + 2, state.posMax)]
    if after == "\n" and _ENDS_PROSE.fullmatch(head) and source[at + 2 : at + 3] not in " \t":
        # This is a Markdown line break, and not a shell command that continues.
        state.pos += 1
    elif _ESCAPE.match(source, at, state.posMax) and not _is_literal(word, source, at - len(head)):
        state.pending += after
        state.pos += 2
    else:
        # The next character is part of the path too, unless it closes the markup around the path.
        kept = after if after in "\\_*" and not source.startswith("**", at + 1) else ""
        state.pending += "\\" + kept
        state.pos += 1 + len(kept)
    return True


def _is_literal(word: str, source: str, start: int) -> bool:
    """Return whether the backslashes in a word belong to a path or a pattern, and are not escapes."""
    if _PATH_OR_PATTERN.search(word):
        return True
    folder, _, name = word.partition("\\")
    mark = name[:1]
    if not folder[-1:].isalnum():
        return False
    if mark not in ("_", "*"):
        return re.match(r"[#~&!]\w|\[[^\\]*\.\w", name) is not None
    # `name\_x` is a path or an escape. A formatter would have escaped every such mark in the word.
    if word.count(mark) > word.count(f"\\{mark}"):
        return True
    if mark == "_":
        return name[1:2].isalnum() and not _FORMATTED.search(source, max(start - 2000, 0), start + 2000)
    closes = re.search(r"(?<!\w)\\\*\S", source[max(start - 500, 0) : start])
    return not (closes or name[1:2].isalnum() or word.count("*") > 1)


def code(state: StateInline, silent: bool) -> bool:
    """Parse a code span, and keep the spaces at its ends. After a stray backtick they separate two words."""
    start, count = state.pos, len(state.tokens)
    if not builtin.backtick(state, silent):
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
