"""The links and the mentions in a file's prose. Most prose has neither, and the parser is never imported."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from cg_plugin.model import Link, Span
from cg_plugin.record.links import is_image, is_relative
from cg_plugin.record.outline import Outline

if TYPE_CHECKING:
    from markdown_it.token import Token

    from cg_plugin.record.markdown.scope import Definitions

MARKUP = r"\n\t\\`*_\[<>&|~#"
_MARKUP = re.compile(f"[{MARKUP}]")
# How far below the first line of its text a link is looked for, beyond the text's own lines.
_SLACK = 4
# A line number, and a text that a page draws as Markdown. The text begins on that line or just below it.
Passage = tuple[int, str]


def is_plain(text: str) -> bool:
    """True for one line of words, which needs no parser."""
    return text[:1].isalpha() and not (_MARKUP.search(text) or "://" in text or "www." in text)


def may_define(source: str) -> bool:
    return "]:" in source and re.search(r"(?m)^[ \t>]*+\[[^\[\]\n]{1,200}+\]:", source) is not None


def definitions_of(source: str) -> Definitions:
    from cg_plugin.record.markdown import definitions_in
    from cg_plugin.record.markdown.scope import NO_DEFINITIONS

    return definitions_in(source) if may_define(source) else NO_DEFINITIONS


def prose_links(outline: Outline, passages: Iterable[Passage], document: bool = False) -> list[Link]:
    """Every link and picture that leads to a file."""
    sign = "]" if may_define(outline.source) else "]("
    passages = [each for each in passages if sign in each[1]] if sign in outline.source else []
    if not passages:
        return []
    from cg_plugin.record.markdown import parse

    definitions = definitions_of(outline.source)
    found: list[Link] = []
    for line, text in passages:
        at, column, end = line - 1, 0, line + text.count("\n") + _SLACK
        for token in _inline_tokens(parse(text, definitions, document)):
            if token.type in ("link_open", "image") and is_relative(target := token.meta["target"]):
                span = _locate(outline, token.meta["typed"], at, column, end) or _locate(
                    outline, target, at, column, end
                )
                at, column = (span.line - 1, span.column + 1) if span else (at, column)
                # That of a reference link stands in its definition.
                span = span or _locate(outline, target, 0, 0, len(outline.written))
                place = span.line if span else at + 1
                is_picture = token.type == "image" and is_image(target)
                found.append(Link(outline.path, place, target, is_picture=is_picture, span=span))
    return found


def _inline_tokens(tokens: list[Token]) -> Iterator[Token]:
    return (child for token in tokens for child in token.children or ())


def _locate(outline: Outline, words: str, at: int, column: int, end: int) -> Span | None:
    lines = range(at, min(end, len(outline.written)))
    return next(filter(None, (outline.locate(words, line, column * (line == at)) for line in lines)), None)


def running_text(tokens: list[Token]) -> tuple[str, dict[int, int]]:
    """A paragraph's words without their markup; and where each token starts whose ids may become links."""
    words, starts, length, in_link = [], {}, 0, False
    for index, token in enumerate(tokens):
        in_link = token.type == "link_open" or (in_link and token.type != "link_close")
        if token.type == "text" and not in_link:
            starts[index] = length
        is_words = token.type in ("text", "code_inline") or token.nesting
        words.append(token.content if is_words else "\n" if token.type == "hardbreak" else " \ufffc ")
        length += len(words[-1])
    return "".join(words), starts
