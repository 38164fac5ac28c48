"""Anchors at given lines of a document, such as its lessons."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Mapping

from cg_plugin.model import Document

_BREAK = "<br>\n"


def lesson_anchors(document: Document) -> dict[int, str]:
    """By the line of the file."""
    lessons = document.lessons if document.body else []
    return {lesson.line: f"lesson-{number}" for number, lesson in enumerate(lessons, 1)}


class Places:
    """Hands out each anchor once, as the text's blocks are drawn in order."""

    def __init__(self, text: str, names: Mapping[int, str]) -> None:
        from cg_plugin.markdown.blocks import fences_on_their_own

        lines, done, parsed = text.split("\n"), 0, 0
        self._waiting: deque[tuple[int, str]] = deque()
        for line, name in sorted(names.items()):
            # The parser counts a line more for each fence that it moves to a line of its own.
            parsed += len(fences_on_their_own(lines[done : max(line, 0)]))
            done = max(line, 0)
            self._waiting.append((parsed, name))

    def within(self, html: str, lines: list[int] | None) -> str:
        """A block's HTML with the anchors up to its end. With no `lines`, all that are left."""
        start, end = lines or (0, sys.maxsize)
        rows = html.split(_BREAK)
        while self._waiting and self._waiting[0][0] < end:
            line, name = self._waiting.popleft()
            at = min(max(line - start, 0), len(rows) - 1)
            rows[at] = f'<span class="ct-place" id="{name}"></span>{rows[at]}'
        return _BREAK.join(rows)
