"""Give a document's headings their anchors and their levels on the page."""

from __future__ import annotations

import re
from html import escape, unescape

_HEADING_TAG = re.compile(r"<h([1-6])>(.*?)</h\1>", re.DOTALL)
_TAG = re.compile(r"<[^<>]*>")


def slug(heading: str) -> str:
    """Return GitHub's anchor for a heading, with a prefix so that it cannot clash with the page's own ids."""
    return "h-" + re.sub(r"[^\w -]", "", heading.lower().strip()).replace(" ", "-")[:200]


def anchors(titles: list[str]) -> list[str]:
    """Return a unique anchor for each heading."""
    found: dict[str, None] = {}
    for name in map(slug, titles):
        found[f"{name}-{len(found)}" if name in found else name] = None
    return list(found)


def anchor_headings(html: str, top: int, prefix: str = "") -> tuple[str, list[tuple[str, str]]]:
    """Add ids to the headings, and renumber their levels from `top`.

    Return the new HTML, and the anchor and title of each heading.
    """
    headings = _HEADING_TAG.findall(html)
    levels = sorted({level for level, _ in headings})
    titles = [unescape(_TAG.sub("", inner)) for _, inner in headings]
    names = iter(anchors(titles))

    def rewrite(match: re.Match[str]) -> str:
        level = min(top + levels.index(match[1]), 6)
        return f'<h{level} id="{prefix}{escape(next(names, ""))}">{match[2]}</h{level}>'

    return _HEADING_TAG.sub(rewrite, html), list(zip(anchors(titles), titles, strict=False))
