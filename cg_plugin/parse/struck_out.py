"""What is struck out or stands in a comment is shown, and says nothing."""

from __future__ import annotations

import re

from cg_plugin.markdown.link_syntax import hide_code

_NOT_LIVE = re.compile(
    r"<!--.*?(?:-->|\Z)|~~[^~]{1,300}+~~|(?<!\w)~\w{1,20}+~|<(s|del|strike)>[^<]{0,300}+</\1>", re.DOTALL
)


def without_struck_out(value: str) -> str:
    return _NOT_LIVE.sub(" ", value).strip() if "<" in value or "~" in value else value


def is_in_force(text: str, position: int) -> bool:
    """Nor is what stands in code."""
    text = hide_code(text)
    return text[position] != "\0" and not any(
        position in range(*each.span()) for each in _NOT_LIVE.finditer(text)
    )
