"""Lay out the arrows above the attempt diagram, which lead from each attempt to the attempts that it refutes."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

# Each arrow runs in a horizontal lane. A thin lane has no room for a label. All sizes are in SVG units.
_LANE_HEIGHT, _THIN_LANE_HEIGHT, _CORNER_RADIUS = 21, 8, 8
# This is the greatest width of a character of a label. A Chinese character counts as two.
_CHARACTER_WIDTH = 8
_MAX_NAMES = 3


class AttemptNode(NamedTuple):
    """One attempt in the diagram. A refuter in the same item is named without the item id."""

    id: str
    status: str | None
    refuters: tuple[str, ...]


class Arcs:
    """The arrows and their labels, placed so that nothing crosses a label.

    Vertical lines are only at attempts, and labels are only between attempts. Each arrow gets a lane above
    everything that it spans. `parts` holds SVG elements whose baseline is y = 0. `step` is the distance between two
    attempts, and `label` is the text on each arrow, or empty if there is no room for one.
    """

    def __init__(self, attempts: Sequence[AttemptNode], step: int, label: str) -> None:
        self.parts: list[str] = []
        self.width, self._step = 0, step
        # This is the height in use above the gap between each attempt and the next.
        self._used_heights: dict[int, int] = {}
        indexes = {attempt.id: index for index, attempt in enumerate(attempts)}
        # The arrows from one attempt in one direction share a lane and a label.
        groups: dict[tuple[int, bool], list[int]] = {}
        external: dict[int, list[str]] = {}
        for position, attempt in enumerate(attempts):
            for name in dict.fromkeys(attempt.refuters):
                if indexes.get(name, position) == position:
                    external.setdefault(position, []).append(name)
                else:
                    groups.setdefault((indexes[name], position < indexes[name]), []).append(position)
        # Place the shortest arrows first, so that longer ones pass above them.
        spans = sorted(
            (max(abs(position - key[0]) for position in ends), key[0], ends) for key, ends in groups.items()
        )
        for _, refuter, refuted in spans:
            self._add_arrows(refuter, refuted, label)
        # Go from right to left, so that each label is placed above the arrows to its right.
        for position in reversed(external):
            self._add_external_arrow(position, external[position])
        self.height = max(self._used_heights.values(), default=0)

    def _add_arrows(self, refuter: int, refuted: list[int], label: str) -> None:
        """Add the arrows from one attempt to the attempts that it refutes on one side."""
        ends = [refuter, *refuted]
        y = self._reserve_lane(range(min(ends), max(ends)), _LANE_HEIGHT if label else _THIN_LANE_HEIGHT)
        # Arrows end beside an attempt's centre. The rare arrow that points forward ends further out.
        direction, offset = (-1, 8) if refuted[0] < refuter else (1, 13)
        start = self._x(refuter) + direction * offset
        corner = direction * min(_CORNER_RADIUS, self._step // 8)
        for position in refuted:
            end = self._x(position) - direction * offset
            bend = y + abs(corner)
            self._add_line(
                f"M{start} 2V{bend}Q{start} {y} {start + corner} {y}H{end - corner}Q{end} {y} {end} {bend}V2"
            )
        if label:
            self._add_label(self._x(refuter) + direction * self._step // 2, y - 4, label)

    def _add_external_arrow(self, position: int, names: list[str]) -> None:
        """Add a short arrow for refuters in other items. It names the first few, and the attempt's card names all."""
        text = ", ".join(name[:20] for name in names[:_MAX_NAMES])
        if len(names) > _MAX_NAMES:
            text += f" +{len(names) - _MAX_NAMES}"
        length = 10 + _CHARACTER_WIDTH * sum(1 if letter.isascii() else 2 for letter in text)
        y = self._reserve_lane(range(position, position + length // self._step + 1), _LANE_HEIGHT)
        x = self._x(position)
        self._add_line(f"M{x} {y - 13}V0")
        self._add_label(x + 5, y - 4, text, " ct-from")
        self.width = max(self.width, x + length)

    def _reserve_lane(self, gaps: range, height: int) -> int:
        """Reserve a lane above these gaps, and return its y coordinate."""
        floor = max(self._used_heights.get(gap, 18) for gap in gaps)
        self._used_heights |= dict.fromkeys(gaps, floor + height)
        return -floor

    def _x(self, position: int) -> int:
        return self._step // 2 + self._step * position

    def _add_line(self, path: str) -> None:
        self.parts.append(f'<path class="ct-arc" d="{path}" marker-end="url(#ct-arrow)"/>')

    def _add_label(self, x: int, y: int, text: str, extra_class: str = "") -> None:
        self.parts.append(f'<text class="ct-arc-label{extra_class}" x="{x}" y="{y}">{escape(text)}</text>')
