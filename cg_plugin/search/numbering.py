"""Texts as one row of numbers, a number for each of their chunks. It gives what `words.chunks` does, faster."""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count

import numpy as np

from cg_plugin.search import words

# No chunk reaches over the end of one of these.
_cut = re.compile(rf"[{words.CJK}]+|[^\s{words.CJK}]+").findall
# Holds a chunk's place in the row until `settle`.
_LATER = array("i", [-1]).tobytes()
_MOST_PIECES, _MOST_RUNS = 100_000, 5000


class _Pieces(dict[str, bytes]):
    """The numbers of each piece. Words come again, but Chinese sentences do not: those wait in `runs`."""

    def __init__(self, number: Callable[[str], int]) -> None:
        self._number = number
        self.runs: list[str] = []

    def __missing__(self, piece: str) -> bytes:
        if words.is_cjk(piece) and piece[1:]:
            self.runs.append(piece)
            return _LATER * (len(piece) + 1)
        if len(self) > _MOST_PIECES:
            self.clear()
        found = self[piece] = array("i", map(self._number, words.chunks(piece))).tobytes()
        return found


class Numbering:
    """`row` and `distinct` are complete after `settle`."""

    def __init__(self) -> None:
        self.row = array("i")
        self.distinct: defaultdict[str, int] = defaultdict(count().__next__)
        self._number = self.distinct.__getitem__
        self._pieces, self._settled = _Pieces(self._number), 0

    def add_chunks(self, chunks: Iterable[str]) -> None:
        self.row.extend(map(self._number, chunks))

    def add_text(self, text: str) -> None:
        pieces = text.split() if text.isascii() else _cut(text)
        self.row.frombytes(b"".join(map(self._pieces.__getitem__, pieces)))
        if len(self._pieces.runs) > _MOST_RUNS:
            self.settle()

    def distinct_count(self) -> int:
        self.settle()
        return len(self.distinct)

    def settle(self) -> None:
        if runs := self._pieces.runs:
            # Beside a NUL, the first and the last character of each run stand alone.
            points = np.frombuffer("\0".join(["", *runs, ""]).encode("utf-32-le"), "<u4").astype("<u8")
            pairs = np.where(points[:-1], points[:-1] | points[1:] << 32, points[1:])
            distinct, places = np.unique(pairs, return_inverse=True)
            numbers = np.fromiter(map(self._number, distinct.astype("<u8").view("<U2").tolist()), np.int32)
            fresh = np.frombuffer(self.row, np.int32)[self._settled :]
            fresh[fresh < 0] = numbers[places]
            runs.clear()
        self._settled = len(self.row)
