"""An index as small static files, which `search-index.js` reads. They are scripts, so file:// serves them too."""

from __future__ import annotations

import json
import os
import shutil
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from cg_plugin.memory import gc_paused
from cg_plugin.search import query, rank, words
from cg_plugin.search.cards import Card
from cg_plugin.search.index import WEIGHTS, Index, Numbers

MANIFEST = "index.js"
# What a file holds: characters of terms, postings, places of pairs, and bytes of sheets.
_TERMS, _POSTINGS, _PLACES, _SHEETS = 1200, 1200, 2000, 7000
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_SCATTER = 0x9E3779B97F4A7C15
_SHIFTS = np.arange(0, 61, 5)[:, None]
# The browser takes these from here, so that each is written once.
_RULES = {
    name: getattr(module, name)
    for module, names in (
        (words, "CJK JOINT VERSION HUMP ENDINGS"),
        (query, "UNSEEN QUOTED FILE LINE FRAME ERROR ATTEMPT AROUND_ID KIND_OF_ID NOT_OF_ID"),
        (query, "COMMON SHORT IN_A_FRAME MESSAGE"),
        (rank, "TERMS POSTINGS PAIRS LOOKED_AT COMPLETIONS COMPLETION_POSTINGS WEIGHTS"),
        (rank, "RESTS MESSAGE_WORDS MESSAGE_CARDS"),
    )
    for name in names.split()
}


class IndexFiles(NamedTuple):
    cards: Sequence[Card]
    # What a hit shows of each.
    heads: Sequence[dict[str, Any]]
    folder: str

    def write(self) -> None:
        # After `--dirty`, an old index would still have what is now excluded.
        shutil.rmtree(self.folder, ignore_errors=True)
        os.makedirs(self.folder, exist_ok=True)
        with gc_paused():
            for name, data in _files(Index(self.cards), self.heads):
                with open(f"{self.folder}/{name}", "wb") as file:
                    file.write(data)


def _files(index: Index, heads: Sequence[dict[str, Any]]) -> Iterator[tuple[str, bytes]]:
    # By this a page that stayed open while the site was replaced knows not to mix the two.
    stamp = zlib.crc32(_json([heads, index.terms, _RULES]), zlib.crc32(index.lists.data))
    manifest = {"rules": _RULES, "size": index.size, "span": index.span, "terms": len(index.terms)}

    def files() -> Iterator[tuple[str, bytes]]:
        yield from _sheets(index, heads, manifest)
        yield from _terms(index, manifest)
        yield from _pairs(index, manifest)
        yield MANIFEST, _json(manifest)

    for name, data in files():
        # The byte order mark is for servers that name no encoding, or another.
        yield name, b"\xef\xbb\xbfdocument.currentScript.value=[%d,%b]\n" % (stamp, data)


def _sheets(
    index: Index, heads: Sequence[dict[str, Any]], manifest: dict[str, Any]
) -> Iterator[tuple[str, bytes]]:
    texts: list[bytes] = []
    cuts, room = [0], _SHEETS
    for at, (owner, sheet) in enumerate(zip(index.owners, index.sheets, strict=True)):
        text = _json([heads[owner], sheet])
        if len(text) > room and texts:
            yield f"s{cuts[-1]}.js", b"[%b]" % b",".join(texts)
            cuts.append(at)
            texts, room = [], _SHEETS
        texts.append(text)
        room -= len(text)
    yield f"s{cuts[-1]}.js", b"[%b]" % b",".join(texts)
    continued = np.flatnonzero(np.diff(index.owner_array) == 0) + 1
    count = len(index.sheets)
    manifest.update(
        sheets=count,
        sheetFiles=_packed(np.array([*cuts, count])).decode(),
        continued=_packed(continued).decode(),
    )


def _terms(index: Index, manifest: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    """Terms lie apart from their postings, so that a long query can choose its rarest before it fetches any."""
    terms, sizes = index.terms, np.diff(index.starts)
    lists = np.array(_cuts(sizes.tolist(), _POSTINGS))
    for first, last in pairwise(lists.tolist()):
        within = np.repeat(np.arange(last - first), sizes[first:last]) * (len(index.sheets) * WEIGHTS)
        yield (
            f"l{first}.js",
            b'"%b"' % _packed(within + index.lists[index.starts[first] : index.starts[last]]),
        )
    cuts = _cuts([len(term) + 3 for term in terms], max(_TERMS, len(terms) // 200))
    manifest["firsts"] = [_start_after(terms[at], terms[at - 1]) for at in cuts[1:-1]]
    for number, (first, last) in enumerate(pairwise(cuts)):
        own = lists[np.searchsorted(lists, first, "right") - 1 : np.searchsorted(lists, last)]
        entries = [first, "\n".join(terms[first:last]), index.counts[first:last].tolist(), own.tolist()]
        yield f"t{number}.js", _json(entries)


def _pairs(index: Index, manifest: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    """The places of each two neighbouring words, by a hash of the two. Few places have the same two."""
    files, stride = index.length // _PLACES + 1, len(index.sheets) * index.span + 1
    # As many as keep a file's numbers exact in JavaScript, and all of them within 64 bits.
    keys = min(1 << 22, (1 << 53) // stride, (1 << 63) // (files * stride))
    manifest.update(pairFiles=files, pairKeys=keys)
    found, done = np.empty(index.length, np.int64), 0
    for row, places in index.rows():
        at = np.flatnonzero((row[:-1] >= 0) & (row[1:] >= 0))
        pairs = row[at].astype(np.uint64) * len(index.terms) + row[at + 1].astype(np.uint64)
        hashes = (pairs * np.uint64(_SCATTER) >> 16) % (files * keys)
        found[done : done + len(at)] = hashes.astype(np.int64) * stride + places[at]
        done += len(at)
    found = found[:done]
    found.sort()
    cuts = np.searchsorted(found, np.arange(files + 1) * (keys * stride)).tolist()
    for number, (first, last) in enumerate(pairwise(cuts)):
        yield f"p{number}.js", b'"%b"' % _packed(found[first:last] - number * keys * stride)


def _start_after(term: str, before: str) -> str:
    """As much of a term as tells it from the one before."""
    return next(term[:size] for size in range(len(term) + 1) if term[:size] > before)


def _cuts(sizes: Sequence[int], most: int) -> list[int]:
    """Where files begin and end. What is larger than `most` is alone in its own."""
    cuts, room = [], 0
    for at, size in enumerate(sizes):
        if size > room:
            cuts.append(at)
            room = most
        room -= size
    return [*cuts, len(sizes)]


def _packed(ascending: Numbers) -> bytes:
    """The gaps, five bits to a character: from `]` on while more follow, and from `(` on for the last."""
    gaps = ascending.astype(np.int64)
    gaps[1:] -= ascending[:-1]
    # A row for each character of the longest. Where a gap has ended there is a NUL.
    rests = gaps >> _SHIFTS[: (int(gaps.max(initial=1)).bit_length() + 4) // 5 + 1]
    more = rests[1:] > 0
    characters = (rests[:-1].astype(np.uint8) & 31) + ord("(") + more.view(np.uint8) * (ord("]") - ord("("))
    characters[1:] *= more[:-1]
    return characters.T.copy().tobytes().translate(None, b"\0")


def _json(value: object) -> bytes:
    return _as_json(value).encode(errors="replace")
