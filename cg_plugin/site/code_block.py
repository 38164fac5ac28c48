"""Render a fenced block of code, a log or a diagram as HTML."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from html import escape
from itertools import pairwise
from typing import Any

from cg_plugin.markdown.signs import BOX_DRAWING, POINTER, are_aligned

_PLAIN_LANGUAGES = ("text", "log", "txt", "plain", "plaintext")
# Every Mermaid block begins with this text, so a page can be searched for it.
MERMAID = '<div class="ct-code ct-mermaid">'
_IRREGULAR_WIDTH = re.compile("[^\x00-\u02ff\u2500-\u257f]")
_MAX_ALIGNED_SIZE = 200_000
_MAX_TAB_SIZE = 80
# The line under a table's header, with a joint between two columns.
_TABLE_RULE = re.compile(r"[-=:] ?[+|] ?[-=:]{2}")
# Larger blocks are not highlighted, because lexers can backtrack badly on huge input.
_MAX_HIGHLIGHT_SIZE, _MAX_HIGHLIGHT_LINE = 20_000, 500
# This maps a part of a Pygments token type to a CSS class suffix. The first match is used.
_TOKEN_CLASSES = {
    "Comment": "c",
    "Keyword": "k",
    "Word": "k",
    "String": "s",
    "Number": "n",
    "Function": "f",
    "Class": "f",
    "Tag": "f",
    "Builtin": "n",
    "Exception": "k",
    "Inserted": "ins",
    "Deleted": "del",
    "Prompt": "c",
    "Subheading": "f",
}


def code_block(code: str, info: str = "") -> str:
    """Return the HTML for a block. `info` is the text after the opening fence."""
    language = info.strip().partition(" ")[0].strip("{}.").lower()[:30]
    classes, body = "ct-code", None
    if language == "mermaid":
        classes += " ct-mermaid"
    elif len(code) < _MAX_ALIGNED_SIZE and (layout := _fixed_layout(code, language)):
        classes += f" {layout}"
        body = _IRREGULAR_WIDTH.sub(_fixed_width_span, escape(code, quote=False))
    elif (
        language and len(code) < _MAX_HIGHLIGHT_SIZE and max(map(len, code.split("\n"))) < _MAX_HIGHLIGHT_LINE
    ):
        body = _highlight(code, language)
    # A text diagram scrolls instead of wrapping, and a scrolling element must be focusable with the keyboard.
    focus_attributes = ' tabindex="0" lang="en"' if "diagram" in classes else ""
    tab_size = _tab_size(code) if "ct-aligned" in classes else ""
    # Text after the fence is shown as a caption, unless it is only the name of a language.
    is_language = not info.strip() or language in _PLAIN_LANGUAGES or "mermaid" in classes or _lexer(language)
    caption_text = info.strip() if " " in info.strip() or not is_language else ""
    caption = f'<p class="ct-dim">{escape(caption_text, quote=False)}</p>' if caption_text else ""
    language_attribute = (
        f' data-language="{escape(language)}"'
        if language and not caption_text and classes == "ct-code"
        else ""
    )
    body = body or escape(code, quote=False)
    attributes = f'class="{classes}"{focus_attributes}{language_attribute}'
    return f"{caption}<div {attributes}><pre><code{tab_size}>{body}</code></pre></div>"


def _fixed_layout(code: str, language: str) -> str | None:
    """Return the classes of a block whose lines must not wrap, because its characters line up across them."""
    if BOX_DRAWING.search(code):
        return "ct-diagram"
    if language and _lexer(language):
        return None
    has_columns = _TABLE_RULE.search(code) or any(
        POINTER.match(below) or are_aligned(above, below) for above, below in pairwise(code.split("\n"))
    )
    return "ct-diagram ct-aligned" if has_columns else None


def _tab_size(code: str) -> str:
    """Return an attribute that puts the tab stops past the widest cell, if one tab separates each two cells."""
    cells = [cell for line in code.split("\n") for cell in line.split("\t")[:-1]]
    if not cells or any(line.startswith("\t") or "\t\t" in line for line in code.split("\n")):
        return ""
    widest = max(sum(map(_width, cell)) for cell in cells)
    return f' style="tab-size: {min(widest + 2, _MAX_TAB_SIZE)}"'


def _width(char: str) -> int:
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def _fixed_width_span(match: re.Match[str]) -> str:
    """Wrap a character in a fixed-width span, because no font makes CJK exactly twice as wide as Latin."""
    if unicodedata.category(match[0]) in ("Mn", "Cf"):
        return match[0]
    return f'<span class="ct-w{_width(match[0])}">{match[0]}</span>'


@lru_cache(maxsize=64)
def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return (
            None
            if language in _PLAIN_LANGUAGES
            else get_lexer_by_name(language, stripnl=False, ensurenl=False)
        )
    except ClassNotFound:
        return None


@lru_cache(maxsize=4096)
def _highlight(code: str, language: str) -> str | None:
    """Return highlighted HTML, or None if the language is unknown or its lexer would alter the text."""
    lexer = _lexer(language)
    if lexer is None:
        return None
    tokens = list(lexer.get_tokens(code))
    # Some lexers drop a last line that does not end with a newline.
    if "".join(text for _, text in tokens) != code:
        tokens = list(lexer.get_tokens(code + "\n"))
        if "".join(text for _, text in tokens) != code + "\n":
            return None
    parts = []
    for token, text in tokens:
        css_class, text = _token_class(token), escape(text, quote=False)
        parts.append(f'<span class="ct-{css_class}">{text}</span>' if css_class else text)
    return "".join(parts)


@lru_cache(maxsize=256)
def _token_class(token: tuple[str, ...]) -> str | None:
    """Return the CSS class suffix for a Pygments token type. site.css has light and dark colours for each."""
    for part, css_class in _TOKEN_CLASSES.items():
        if part in tuple(token):
            return css_class
    return None
