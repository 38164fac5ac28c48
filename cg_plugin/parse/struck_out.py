"""Recognise text that is struck out or in a comment. It is shown on the page, but it sets no value."""

from __future__ import annotations

import re

from cg_plugin.markdown.link_syntax import hide_code

_STRUCK_OUT = re.compile(
    r"<!--.*?(?:-->|\Z)|~~[^~]{1,300}+~~|(?<!\w)~\w{1,20}+~|<(s|del|strike)>[^<]{0,300}+</\1>", re.DOTALL
)


def without_struck_out(value: str) -> str:
    """Return a value without its comments and struck-out parts."""
    return _STRUCK_OUT.sub(" ", value).strip() if "<" in value or "~" in value else value


def is_in_force(text: str, position: int) -> bool:
    """Return whether a position in a text lies outside code, comments and struck-out parts."""
    text = hide_code(text)
    return text[position] != "\0" and not any(
        position in range(*each.span()) for each in _STRUCK_OUT.finditer(text)
    )
