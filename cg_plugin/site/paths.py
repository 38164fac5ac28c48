"""Where a long path may break. A <wbr> is no character, so what is copied stays as it was typed."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape

from markupsafe import Markup

# What is shorter fits on a phone's line, and reads best whole.
_LONG = 24
_RUN = re.compile(rf"(?<!\S)\S{{{_LONG},}}+")
_AFTER_FOLDER = re.compile(r"(?:(?<=[/\\])|(?<=::))(?=[^/\\:])")
_IN_NAME = re.compile(r"(?<=\w_)(?=[^\W_])|(?<=\w)(?=\.[A-Za-z])")


@lru_cache(maxsize=16384)
def path_code(text: str) -> Markup:
    """For a table's cell, which may be too narrow even for a short one."""
    return Markup(f"<code>{_broken(escape(text, False))}</code>")


def code_span(text: str) -> str:
    return f"<code>{with_breaks(escape(text, False))}</code>"


def with_breaks(escaped: str) -> str:
    """For text that is escaped, and has no tags yet."""
    # Most text has no separator, and these searches cost far less than the pattern.
    if len(escaped) < _LONG or not ("/" in escaped or "\\" in escaped or "_" in escaped or "::" in escaped):
        return escaped
    return _RUN.sub(lambda run: _broken(run[0]), escaped)


def _broken(run: str) -> str:
    names = _AFTER_FOLDER.split(run)
    return "<wbr>".join(name if len(name) < _LONG else _IN_NAME.sub("<wbr>", name) for name in names)
