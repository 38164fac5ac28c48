"""Convert texts to one array of token ids, for building the index.

The tokens are those of `analysis.tokenize` and `symbols.symbol_terms`, but this is faster on a large amount of text.
"""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count

import numpy as np

from cg_plugin.search import analysis
from cg_plugin.search.symbols import symbol_terms

# A piece is a run of unspaced text, or a run of other characters without whitespace. No token spans two pieces.
_split_pieces = re.compile(rf"[{analysis.UNSPACED}]+|[^\s{analysis.UNSPACED}]+").findall
# This stands for the id of an unspaced token until `TokenEncoder.flush` fills it in.
_PLACEHOLDER = array("i", [-1]).tobytes()
_MAX_CACHED_PIECES = 100_000
_MAX_PENDING_RUNS = 5000


class _PieceCache(dict[str, bytes]):
    """A cache from a piece of text to its token ids, as the bytes of an array.

    Words repeat, but Chinese sentences do not. An unspaced run is therefore not cached: it gets placeholders, and
    waits in `pending_runs` to be encoded together with other runs.
    """

    def __init__(self, id_of: Callable[[str], int]) -> None:
        self._id_of = id_of
        self.pending_runs: list[str] = []

    def __missing__(self, piece: str) -> bytes:
        if analysis.is_unspaced(piece) and len(piece) > 1:
            self.pending_runs.append(piece)
            return _PLACEHOLDER * (len(piece) + 1)
        if len(self) > _MAX_CACHED_PIECES:
            self.clear()
        tokens = analysis.tokenize(piece) + symbol_terms(piece)
        encoded = self[piece] = array("i", map(self._id_of, tokens)).tobytes()
        return encoded


class TokenEncoder:
    """Collects the id of every token, in order, in `ids`. `vocabulary` maps each distinct token to its id.

    Call `flush` before reading either of them.
    """

    def __init__(self) -> None:
        self.ids = array("i")
        self.vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
        self._id_of = self.vocabulary.__getitem__
        self._cache = _PieceCache(self._id_of)
        self._flushed_length = 0

    def add_tokens(self, tokens: Iterable[str]) -> None:
        self.ids.extend(map(self._id_of, tokens))

    def add_text(self, text: str) -> None:
        pieces = text.split() if text.isascii() else _split_pieces(analysis.normalize(text))
        self.ids.frombytes(b"".join(map(self._cache.__getitem__, pieces)))
        if len(self._cache.pending_runs) > _MAX_PENDING_RUNS:
            self.flush()

    def vocabulary_size(self) -> int:
        self.flush()
        return len(self.vocabulary)

    def flush(self) -> None:
        """Encode the pending runs, and replace their placeholders in `ids`."""
        if runs := self._cache.pending_runs:
            # Two adjacent code points are packed into one integer, which NumPy can also read as a string. A pair
            # that includes the NUL between two runs gives the first or last character of a run on its own.
            points = np.frombuffer("\0".join(["", *runs, ""]).encode("utf-32-le"), "<u4").astype("<u8")
            bigrams = np.where(points[:-1], points[:-1] | points[1:] << 32, points[1:])
            distinct, inverse = np.unique(bigrams, return_inverse=True)
            ids = np.fromiter(map(self._id_of, distinct.astype("<u8").view("<U2").tolist()), np.int32)
            unflushed = np.frombuffer(self.ids, np.int32)[self._flushed_length :]
            unflushed[unflushed < 0] = ids[inverse]
            runs.clear()
        self._flushed_length = len(self.ids)
