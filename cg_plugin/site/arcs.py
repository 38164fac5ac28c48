"""The refutations above a row of attempts, laid out so that no line and no label runs through a label."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

# A lane has room for a line and, unless it is thin, its label.
_LANE, _THIN_LANE, _CORNER = 21, 8, 8
# No letter of a label is wider. One of Chinese counts as two.
_LETTER = 8
_NAMES = 3


class Stop(NamedTuple):
    """All that the drawing has of an attempt. A refuter in the same item has its bare id."""

    id: str
    status: str | None
    refuters: tuple[str, ...]


class Arcs:
    """Lines rise only at attempts, and labels lie only between them, each in a lane above all that it spans.

    `parts` is SVG that stands on y = 0. `word` is the label of an arc, if there is room for one.
    """

    def __init__(self, attempts: Sequence[Stop], step: int, word: str) -> None:
        self.parts: list[str] = []
        self.width, self._step = 0, step
        # The height that is taken between each attempt and the next.
        self._taken: dict[int, int] = {}
        places = {attempt.id: index for index, attempt in enumerate(attempts)}
        # What one attempt refutes on one side of it shares a lane and a label.
        fans: dict[tuple[int, bool], list[int]] = {}
        elsewhere: dict[int, list[str]] = {}
        for at, attempt in enumerate(attempts):
            for name in dict.fromkeys(attempt.refuters):
                if places.get(name, at) == at:
                    elsewhere.setdefault(at, []).append(name)
                else:
                    fans.setdefault((places[name], at < places[name]), []).append(at)
        spans = sorted((max(abs(at - key[0]) for at in ends), key[0], ends) for key, ends in fans.items())
        for _, refuter, refuted in spans:
            self._fan(refuter, refuted, word)
        # From the right, so that a label passes over the lines of those after it.
        for at in reversed(elsewhere):
            self._stem(at, elsewhere[at])
        self.height = max(self._taken.values(), default=0)

    def _fan(self, refuter: int, refuted: list[int], word: str) -> None:
        ends = [refuter, *refuted]
        y = self._lane(range(min(ends), max(ends)), _LANE if word else _THIN_LANE)
        # Beside an attempt's middle, and further out for the rare arc that points forward.
        way, aside = (-1, 8) if refuted[0] < refuter else (1, 13)
        start, turn = self._x(refuter) + way * aside, way * min(_CORNER, self._step // 8)
        for at in refuted:
            end = self._x(at) - way * aside
            bend = y + abs(turn)
            self._line(
                f"M{start} 2V{bend}Q{start} {y} {start + turn} {y}H{end - turn}Q{end} {y} {end} {bend}V2"
            )
        if word:
            self._label(self._x(refuter) + way * self._step // 2, y - 4, word)

    def _stem(self, at: int, names: list[str]) -> None:
        """For refuters in other items. The card names them all."""
        words = ", ".join(name[:20] for name in names[:_NAMES])
        words += f" +{len(names) - _NAMES}" if len(names) > _NAMES else ""
        length = 10 + _LETTER * sum(1 if letter.isascii() else 2 for letter in words)
        y, x = self._lane(range(at, at + length // self._step + 1), _LANE), self._x(at)
        self._line(f"M{x} {y - 13}V0")
        self._label(x + 5, y - 4, words, " ct-from")
        self.width = max(self.width, x + length)

    def _lane(self, gaps: range, room: int) -> int:
        floor = max(self._taken.get(gap, 18) for gap in gaps)
        self._taken |= dict.fromkeys(gaps, floor + room)
        return -floor

    def _x(self, at: int) -> int:
        return self._step // 2 + self._step * at

    def _line(self, path: str) -> None:
        self.parts.append(f'<path class="ct-arc" d="{path}" marker-end="url(#ct-arrow)"/>')

    def _label(self, x: int, y: int, words: str, kind: str = "") -> None:
        self.parts.append(f'<text class="ct-arc-label{kind}" x="{x}" y="{y}">{escape(words)}</text>')
