"""Write the index as small static files, so that the browser (`search-index.js`) downloads only what a query needs.

A page that is opened from file:// cannot fetch JSON, so each file is a script:
`document.currentScript.value=[checksum,VALUE]`. The checksum is the same in all files of one index. It keeps a page
that stayed open while the site was rebuilt from mixing the files of two builds.

    File        VALUE
    index.js    The manifest: the constants that the browser shares with Python, the sizes of the index, and the
                tables that tell which file holds a term or a segment.
    t<N>.js     Part N of the sorted term dictionary: [the number of its first term, its terms separated by
                newlines, their document frequencies, the numbers of the l files that hold their postings].
    l<T>.js     The posting lists of the terms from number T on. Packed, with the term's number minus T as the key.
    p<N>.js     The positions of pairs of adjacent words, for matching phrases. A hash of the two term numbers gives
                both N and the key. Packed.
    s<S>.js     The segments from number S on. Each is [the metadata of its document, its passages], and a passage
                is [level, text, attempt, is_reason].

A packed file holds several lists in one string. Each value is stored as `key * stride + value`, where the stride is
greater than any value, and the sorted numbers are encoded by `_pack`.

Terms are stored apart from their postings so that a long query can choose its rarest terms before it downloads any
postings.
"""

from __future__ import annotations

import json
import os
import shutil
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from cg_plugin.memory import gc_paused
from cg_plugin.search import analysis, boilerplate, changed_files, failing_tests, query, rank, symbols
from cg_plugin.search.documents import SearchDocument
from cg_plugin.search.index import WEIGHT_STEPS, Index, Numbers

# The values that the search box shows for a document, such as its URL, title and status.
Metadata = dict[str, Any]

_TERM_CHARACTERS_PER_FILE = 1200
_POSTINGS_PER_FILE = 1200
_POSITIONS_PER_FILE = 2000
_SEGMENT_BYTES_PER_FILE = 7000
# This is the multiplier of Fibonacci hashing. search-index.js has the same number.
_HASH_MULTIPLIER = 0x9E3779B97F4A7C15
_DIGIT_SHIFTS = np.arange(0, 61, 5)[:, None]
_encode_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
# The browser reads these from the manifest, so that each is defined only in Python.
_CONSTANTS = {
    name: getattr(module, name)
    for module, names in (
        (analysis, "UNSPACED UNSPACED_ALPHABETS COMPATIBILITY_FORMS ZERO_WIDTH LANGUAGE_NAME"),
        (analysis, "SEPARATOR VERSION CAMEL_CASE_PART STEM_RULES"),
        (boilerplate, "RUNNER_LINE FRAMEWORK_FRAME AMBIGUOUS_LINE RUNNER_WORDS"),
        (changed_files, "CHANGE_PREFIX"),
        (failing_tests, "TEST_PREFIX ALL_TESTS MAX_FAILURES FAILURE_PATTERNS JAVA_FRAME GO_PACKAGE"),
        (failing_tests, "PLACE_PART NAME_PART TITLE_SEPARATOR"),
        (query, "INVISIBLE QUOTED FILE_EXTENSION LINE_NUMBER LOCATION_WORD STACK_FRAME ERROR_PREFIX"),
        (query, "ATTEMPT ID_FILLER ID_KIND ID_PADDING INCIDENTAL_NUMBER"),
        (query, "STOP_WORDS SHORT_QUERY_WORDS STACK_FRAME_WEIGHT MIN_MESSAGE_WORDS MAX_MESSAGE_WORDS"),
        (rank, "WEIGHT_STEPS MAX_TERMS MAX_POSTINGS MAX_PHRASE_PAIRS"),
        (rank, "COMPLETION_CANDIDATES MAX_COMPLETIONS MAX_COMPLETION_POSTINGS SUFFIX_COMPLETIONS"),
        (rank, "MAX_MESSAGE_DOCUMENTS MAX_NAMESAKES MIN_SHARED_WORDS"),
        (symbols, "PUNCTUATION MAX_SYMBOL_LENGTH OPERATOR RULER DOT_NAME NOT_A_SYMBOL"),
        (symbols, "SENTENCE_END SYMBOL_BOUNDARY REQUIRED_SYMBOL"),
    )
    for name in names.split()
}


def write_index(folder: str, documents: Sequence[SearchDocument], metadata: Sequence[Metadata]) -> None:
    """Index the documents and replace the folder's contents. `metadata` has an element for each document."""
    # Under `--dirty`, files of the old index would remain, and could contain text that is now excluded.
    shutil.rmtree(folder, ignore_errors=True)
    os.makedirs(folder, exist_ok=True)
    with gc_paused():
        index = Index(documents)
        checksum = zlib.crc32(_json([metadata, index.terms, _CONSTANTS]), zlib.crc32(index.all_postings.data))
        for name, value in _all_files(index, metadata):
            with open(f"{folder}/{name}", "wb") as file:
                # The byte order mark selects UTF-8 even if the server declares no encoding, or a different one.
                file.write(b"\xef\xbb\xbfdocument.currentScript.value=[%d,%b]\n" % (checksum, value))


def _all_files(index: Index, metadata: Sequence[Metadata]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the value of each file. The manifest comes last, because the other steps add to it."""
    manifest = {
        "constants": _CONSTANTS,
        "documentCount": index.document_count,
        "segmentCount": len(index.segments),
        "segmentStride": index.segment_stride,
        "termCount": len(index.terms),
    }
    yield from _segment_files(index, metadata, manifest)
    yield from _term_and_posting_files(index, manifest)
    yield from _pair_files(index, manifest)
    yield "index.js", _json(manifest)


def _segment_files(
    index: Index, metadata: Sequence[Metadata], manifest: dict[str, Any]
) -> Iterator[tuple[str, bytes]]:
    pending: list[bytes] = []
    file_starts, remaining = [0], _SEGMENT_BYTES_PER_FILE
    for number, (document, segment) in enumerate(zip(index.document_of_segment, index.segments, strict=True)):
        encoded = _json([metadata[document], segment])
        if len(encoded) > remaining and pending:
            yield f"s{file_starts[-1]}.js", b"[%b]" % b",".join(pending)
            file_starts.append(number)
            pending, remaining = [], _SEGMENT_BYTES_PER_FILE
        pending.append(encoded)
        remaining -= len(encoded)
    yield f"s{file_starts[-1]}.js", b"[%b]" % b",".join(pending)
    # These segments are not the first of their document. From them the browser computes any segment's document.
    continuations = np.flatnonzero(np.diff(index.document_of_segment_array) == 0) + 1
    manifest.update(
        segmentFileStarts=_pack(np.array([*file_starts, len(index.segments)])).decode(),
        continuationSegments=_pack(continuations).decode(),
    )


def _term_and_posting_files(index: Index, manifest: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    terms, list_sizes = index.terms, np.diff(index.posting_starts)
    posting_files = np.array(_file_boundaries(list_sizes.tolist(), _POSTINGS_PER_FILE))
    stride = len(index.segments) * WEIGHT_STEPS
    for first, last in pairwise(posting_files.tolist()):
        keys = np.repeat(np.arange(last - first), list_sizes[first:last])
        postings = index.all_postings[index.posting_starts[first] : index.posting_starts[last]]
        yield f"l{first}.js", b'"%b"' % _pack(keys * stride + postings)

    # The manifest lists every term file, so a large vocabulary gets larger files instead of more of them.
    capacity = max(_TERM_CHARACTERS_PER_FILE, len(terms) // 200)
    term_files = _file_boundaries([len(term) + 3 for term in terms], capacity)
    manifest["termFileStarts"] = [_distinguishing_prefix(terms[at], terms[at - 1]) for at in term_files[1:-1]]
    for number, (first, last) in enumerate(pairwise(term_files)):
        start, end = np.searchsorted(posting_files, first, "right") - 1, np.searchsorted(posting_files, last)
        frequencies = index.document_frequencies[first:last].tolist()
        value = [first, "\n".join(terms[first:last]), frequencies, posting_files[start:end].tolist()]
        yield f"t{number}.js", _json(value)


def _pair_files(index: Index, manifest: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    """Yield the phrase index. It has pairs and not single words, because a pair has far fewer positions."""
    file_count = index.word_count // _POSITIONS_PER_FILE + 1
    stride = len(index.segments) * index.segment_stride + 1
    # The numbers in one file must be exact in JavaScript (53 bits), and those of all files must fit in an int64.
    keys_per_file = min(1 << 22, (1 << 53) // stride, (1 << 63) // (file_count * stride))
    manifest.update(pairFileCount=file_count, pairKeysPerFile=keys_per_file)
    numbers, filled = np.empty(index.word_count, np.int64), 0
    for words, positions in index.word_batches():
        starts = np.flatnonzero((words[:-1] >= 0) & (words[1:] >= 0))
        pairs = words[starts].astype(np.uint64) * len(index.terms) + words[starts + 1].astype(np.uint64)
        hashes = (pairs * np.uint64(_HASH_MULTIPLIER) >> 16) % (file_count * keys_per_file)
        numbers[filled : filled + len(starts)] = hashes.astype(np.int64) * stride + positions[starts]
        filled += len(starts)
    numbers = numbers[:filled]
    numbers.sort()
    file_stride = keys_per_file * stride
    boundaries = np.searchsorted(numbers, np.arange(file_count + 1) * file_stride).tolist()
    for file, (first, last) in enumerate(pairwise(boundaries)):
        yield f"p{file}.js", b'"%b"' % _pack(numbers[first:last] - file * file_stride)


def _distinguishing_prefix(term: str, previous: str) -> str:
    """Return the shortest prefix of a term that sorts after the previous term."""
    return next(term[:size] for size in range(len(term) + 1) if term[:size] > previous)


def _file_boundaries(sizes: Sequence[int], capacity: int) -> list[int]:
    """Return the indexes at which files begin and end. An element larger than `capacity` gets its own file."""
    starts, remaining = [], 0
    for number, size in enumerate(sizes):
        if size > remaining:
            starts.append(number)
            remaining = capacity
        remaining -= size
    return [*starts, len(sizes)]


def _pack(ascending: Numbers) -> bytes:
    """Encode sorted integers as the gaps between them, in characters that need no escaping in a JSON string.

    Each gap is written in base 32, least significant digit first. Its last digit is stored as `ord("(") + digit`,
    and the others as `ord("]") + digit`.
    """
    gaps = ascending.astype(np.int64)
    gaps[1:] -= ascending[:-1]
    # The table has a column for each gap and a row for each digit. Unused cells become NUL and are then removed.
    digit_count = (int(gaps.max(initial=1)).bit_length() + 4) // 5
    shifted = gaps >> _DIGIT_SHIFTS[: digit_count + 1]
    has_more = shifted[1:] > 0
    digits = shifted[:-1].astype(np.uint8) & 31
    characters = digits + ord("(") + has_more.view(np.uint8) * (ord("]") - ord("("))
    characters[1:] *= has_more[:-1]
    return characters.T.copy().tobytes().translate(None, b"\0")


def _json(value: object) -> bytes:
    return _encode_json(value).encode(errors="replace")
