"""Let long paths wrap, by inserting <wbr> tags. The tag is not a character, so copied text is unchanged."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape

from markupsafe import Markup

# A shorter word fits on one line of a phone's screen, and is easier to read unbroken.
_MIN_LENGTH = 24
_LONG_WORD = re.compile(rf"(?<!\S)\S{{{_MIN_LENGTH},}}+")
_AFTER_FOLDER = re.compile(r"(?:(?<=[/\\])|(?<=::))(?=[^/\\:])")
_IN_NAME = re.compile(r"(?<=\w_)(?=[^\W_])|(?<=\w)(?=\.[A-Za-z])")


@lru_cache(maxsize=16384)
def path_code(text: str) -> Markup:
    """Return a <code> element that can wrap at any length, because a table cell may be very narrow."""
    return Markup(f"<code>{_add_breaks(escape(text, False))}</code>")


def code_span(text: str) -> str:
    return f"<code>{with_breaks(escape(text, False))}</code>"


def with_breaks(escaped: str) -> str:
    """Add break points to the long words of text that is already escaped and contains no tags."""
    # Most text has no separator, and these searches cost far less than the pattern.
    if len(escaped) < _MIN_LENGTH or not (
        "/" in escaped or "\\" in escaped or "_" in escaped or "::" in escaped
    ):
        return escaped
    return _LONG_WORD.sub(lambda word: _add_breaks(word[0]), escaped)


def _add_breaks(word: str) -> str:
    """Add a break point after each folder, and also inside each long name."""
    names = _AFTER_FOLDER.split(word)
    return "<wbr>".join(name if len(name) < _MIN_LENGTH else _IN_NAME.sub("<wbr>", name) for name in names)
