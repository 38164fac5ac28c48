"""Insert anchors at given source lines of a document, so that the Lessons page can link to each lesson."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Mapping

from cg_plugin.model import Document

_BREAK = "<br>\n"


def lesson_anchors(document: Document) -> dict[int, str]:
    """Return the anchor of each lesson, keyed by its line in the file."""
    lessons = document.lessons if document.body else []
    return {lesson.line: f"lesson-{number}" for number, lesson in enumerate(lessons, 1)}


class LineAnchors:
    """Inserts each anchor once, while the blocks of a text are rendered in order."""

    def __init__(self, text: str, names: Mapping[int, str]) -> None:
        from cg_plugin.markdown.blocks import fences_on_their_own

        lines, source_line, parser_line = text.split("\n"), 0, 0
        self._pending: deque[tuple[int, str]] = deque()
        for line, name in sorted(names.items()):
            # The parser moves some fences to a line of their own, which shifts its line numbers.
            parser_line += len(fences_on_their_own(lines[source_line : max(line, 0)]))
            source_line = max(line, 0)
            self._pending.append((parser_line, name))

    def insert(self, html: str, lines: list[int] | None) -> str:
        """Return a block's HTML with all pending anchors before the end of `lines`, or all if that is None."""
        start, end = lines or (0, sys.maxsize)
        rows = html.split(_BREAK)
        while self._pending and self._pending[0][0] < end:
            line, name = self._pending.popleft()
            at = min(max(line - start, 0), len(rows) - 1)
            rows[at] = f'<span class="ct-place" id="{name}"></span>{rows[at]}'
        return _BREAK.join(rows)
