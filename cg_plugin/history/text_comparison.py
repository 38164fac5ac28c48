"""Compare two versions of a text, ignoring changes that do not affect its meaning."""

from __future__ import annotations

import re

from cg_plugin.files.secrets import MASK
from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.text import shorten

# List bullets, heading marks, code fences and HTML comments.
_MARKER = re.compile(r"^[ \t>]*+(?:[-*+]|\d+[.)]|#+|```.*|~~~.*)(?= |$)|<!--[^<>]{0,200}-->", re.MULTILINE)
# The characters that re-wrapping and formatters change: spacing, emphasis, escapes and table borders.
_LAYOUT = re.compile(r"[\s*_`\\|]++|-{3,}+")
_ID = re.compile(r"[BTI]-?\d+")


def without_layout(text: str) -> str:
    """Return the text without whitespace, Markdown formatting and link targets."""
    # Link targets are dropped because relative links change when a record is moved.
    return _LAYOUT.sub("", LINK.sub(r"\2", _MARKER.sub("", text))).replace(":---", "").replace("：", ":")


def is_same_text(old: str, new: str, renumbered: dict[str, str]) -> bool:
    """Return whether two texts are equal apart from formatting, removed secrets and renumbered ids.

    `renumbered` maps old ids to new ones.
    """
    before, after = without_layout(old), without_layout(new)
    updated = _ID.sub(lambda match: renumbered.get(match[0], match[0]), before)
    return (
        _equal_except_secrets(before, after)
        or _equal_except_secrets(updated, after)
        or _is_redaction(before, new)
    )


def first_difference(old: str, new: str, width: int) -> tuple[str, str]:
    """Return a one-line excerpt of each text, starting shortly before the first difference."""
    old, new = " ".join(old.split()), " ".join(new.split())
    differences = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    common_length = next(differences, min(len(old), len(new)))
    start = max(common_length - width // 3, 0)
    ellipsis = "…" if start else ""
    return ellipsis + shorten(old[start:], width), ellipsis + shorten(new[start:], width)


def _equal_except_secrets(old: str, new: str) -> bool:
    """Return whether `new` equals `old`, allowing any text in place of the secrets that are masked in `old`."""
    first, *middle = old.split(MASK)
    if not middle:
        return old == new
    last = middle.pop()
    position = len(first)
    for part in middle:
        position = new.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return new.startswith(first) and new[position:].endswith(last)


def _is_redaction(old: str, new: str) -> bool:
    """Return whether the only change is that secrets were replaced by a marker such as "[redacted]".

    This covers secrets that no pattern recognises. Each must be a single value without spaces.
    """
    marked = re.sub(
        r"(?i)[\[<(]?(?:redacted|removed|secret|token|已脱敏|已删除)[\]>)]|redacted|\*{3,}|x{4,}", MASK, new
    )
    if MASK not in marked or len(old) > 100_000:
        return False
    parts = [re.escape(without_layout(part)) for part in marked.split(MASK)[:4]]
    return re.fullmatch("[!-~]{4,200}?".join(parts), old) is not None
