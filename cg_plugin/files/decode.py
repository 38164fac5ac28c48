"""Decode a file's bytes, guessing the encoding if it is unknown."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

from cg_plugin.files.limits import RefusedError
from cg_plugin.messages import Message

ENCODING_REMEDY = Message(
    "encoding.remedy", "Save it as UTF-8, or name its encoding in the 'encoding' option."
)
# The codecs that a byte order mark identifies. Each names its byte order, so that a file is written back in the
# same order. UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_CODECS_WITH_BOM = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8", "gb18030")
_GUESSABLE_CODECS = ("utf-8", "gb18030", "cp1252", "utf-16-le", "utf-16-be")
# The character ranges of Western European, other Latin, Greek, Cyrillic, Hebrew and Arabic letters.
_ALPHABETS = ("\xa0-\xff", "\xc0-\u017f", "\u0386-\u03ce", "\u0400-\u045f", "\u05d0-\u05ea", "\u0621-\u064a")
# Two adjacent non-ASCII characters that do not belong to the same alphabet.
_MIXED_ALPHABETS = re.compile(rf"(?!{'|'.join(f'[{each}]{{2}}' for each in _ALPHABETS)})[^\0-\x7f]{{2}}")
_ASCII_OR_COMMON_GBK = re.compile(rb"(?:[\0-\x7f]++|[\xc2-\xd7][\xa1-\xbf])*+")


class Decoded(NamedTuple):
    # The text with its byte order mark and its original line endings, so that encoding it with `codec` gives the
    # original bytes.
    written: str
    codec: str
    guessed: bool = False

    @property
    def text(self) -> str:
        """The text without a byte order mark, and with `\\n` for every line ending."""
        return self.written.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes, encoding: str | None) -> Decoded:
    """Decode the bytes, or raise `RefusedError` if they are not text.

    `encoding` applies to a file that is not UTF-8 and has no byte order mark. If it is None, the encoding is
    guessed.
    """
    try:
        text = data.decode()
        if _is_probably_gbk(data, text) and codecs.lookup(encoding or "gbk").name.startswith("gb"):
            return Decoded(data.decode("gb18030"), "gb18030", not encoding)
        if "\0" not in text:
            return Decoded(text, "utf-8")
    except UnicodeDecodeError:
        pass
    known = next((name for name in _CODECS_WITH_BOM if data.startswith("\ufeff".encode(name))), encoding)
    codec = known or _guess_encoding(data)
    try:
        text = data.decode(codec) if codec else "\0"
    except UnicodeDecodeError:
        codec = known or "utf-8"
        message = Message(
            "unreadable-file.invalid-bytes",
            "This line has bytes that are not valid {encoding}.",
            encoding=codec.upper(),
        )
        raise RefusedError(message, ENCODING_REMEDY, first_bad_line(data, codec) or 1) from None
    if "\0" in text:
        message = Message("unreadable-file.binary", "This is not a text file: it contains NUL bytes.")
        remedy = Message("unreadable-file.binary.remedy", "Restore it, or give it another name.")
        raise RefusedError(message, remedy)
    return Decoded(text, codec, not known)


def first_bad_line(data: bytes, codec: str) -> int | None:
    """Return the number of the first line that is not valid in the encoding, or None if all lines are valid."""
    before, bad, _ = data.decode(codec, "replace").partition("\ufffd")
    return before.count("\n") + 1 if bad else None


def _is_probably_gbk(data: bytes, as_utf8: str) -> bool:
    """Return whether bytes that are valid UTF-8 are more likely to be GBK.

    A word or two in GBK, such as 系统 or 目录, can be valid UTF-8 by chance, and detection libraries then report UTF-8.
    """
    return not as_utf8.isascii() and bool(
        _ASCII_OR_COMMON_GBK.fullmatch(data) and _MIXED_ALPHABETS.search(as_utf8)
    )


def _guess_encoding(data: bytes) -> str:
    """Return the most likely codec's name, or "" if the data seems to be binary."""
    from chardet import detect

    # Leave out ASCII lines, because the format's English headings would outweigh the few words that show the
    # encoding.
    sample = data if b"\0" in data else b"\n".join(line for line in data.splitlines() if not line.isascii())
    name = detect(sample, include_encodings=_GUESSABLE_CODECS)["encoding"]
    if name:
        return codecs.lookup(name).name
    return "" if b"\0" in data else "utf-8"
