"""Whether a text still says the same."""

from __future__ import annotations

import re

from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.sources.secrets import MASK
from cg_plugin.text import shorten

_MARKER = re.compile(r"^[ \t>]*+(?:[-*+]|\d+[.)]|#+|```.*|~~~.*)(?= |$)|<!--[^<>]{0,200}-->", re.MULTILINE)
# What re-wrapping and formatters change: spacing, emphasis, escapes, and the rules of tables.
_LAYOUT = re.compile(r"[\s*_`\\|]++|-{3,}+")
_ID = re.compile(r"[BTI]-?\d+")


def without_layout(text: str) -> str:
    # A moved record's relative links change with it.
    return _LAYOUT.sub("", LINK.sub(r"\2", _MARKER.sub("", text))).replace(":---", "").replace("：", ":")


def is_same_text(old: str, new: str, renumbered: dict[str, str]) -> bool:
    """But for its layout, a secret that was removed, and the ids of items that have a new one."""
    before, after = without_layout(old), without_layout(new)
    updated = _ID.sub(lambda match: renumbered.get(match[0], match[0]), before)
    return _is_same(before, after) or _is_same(updated, after) or _is_redaction(before, new)


def first_difference(old: str, new: str, width: int) -> tuple[str, str]:
    """A line of each, from a little before their first difference."""
    old, new = " ".join(old.split()), " ".join(new.split())
    same = next(
        (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
    )
    start = max(same - width // 3, 0)
    return "…" * bool(start) + shorten(old[start:], width), "…" * bool(start) + shorten(new[start:], width)


def _is_same(old: str, new: str) -> bool:
    """Whether `new` is `old`, with anything in place of the secrets that were masked in it."""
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
    """Whether one unbroken value that no pattern knows gave way to a word that says it was removed."""
    marked = re.sub(
        r"(?i)[\[<(]?(?:redacted|removed|secret|token|已脱敏|已删除)[\]>)]|redacted|\*{3,}|x{4,}", MASK, new
    )
    if MASK not in marked or len(old) > 100_000:
        return False
    parts = [re.escape(without_layout(part)) for part in marked.split(MASK)[:4]]
    return re.fullmatch("[!-~]{4,200}?".join(parts), old) is not None
