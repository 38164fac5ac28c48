"""Bytes to text."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

from cg_plugin.messages import Message
from cg_plugin.sources.limits import RefusedError

NAME_IT = Message("encoding.remedy", "Save it as UTF-8, or name its encoding in the 'encoding' option.")
# Each with its byte order, which a writer has to keep. UTF-32's little-endian mark begins with UTF-16's.
_MARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8", "gb18030")
_LIKELY = ("utf-8", "gb18030", "cp1252", "utf-16-le", "utf-16-be")
# Two letters beyond ASCII, side by side, that are not of one alphabet.
_ALPHABETS = ("\xa0-\xff", "\xc0-\u017f", "\u0386-\u03ce", "\u0400-\u045f", "\u05d0-\u05ea", "\u0621-\u064a")
_NO_WORD = re.compile(rf"(?!{'|'.join(f'[{each}]{{2}}' for each in _ALPHABETS)})[^\0-\x7f]{{2}}")
_SHORT_CHINESE = re.compile(rb"(?:[\0-\x7f]++|[\xc2-\xd7][\xa1-\xbf])*+")


class Decoded(NamedTuple):
    # With any byte order mark and its own line ends, so that `codec` gives the bytes back.
    written: str
    codec: str
    guessed: bool = False

    @property
    def text(self) -> str:
        return as_text(self.written)


def as_text(written: str) -> str:
    """With no byte order mark, and `\\n` for every line end."""
    text = written.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode(data: bytes, encoding: str | None) -> Decoded:
    """`encoding` is that of a file which is not UTF-8 and has no byte order mark. With None it is guessed."""
    try:
        text = data.decode()
        if _is_gbk_too(data, text) and codecs.lookup(encoding or "gbk").name.startswith("gb"):
            return Decoded(data.decode("gb18030"), "gb18030", not encoding)
        if "\0" not in text:
            return Decoded(text, "utf-8")
    except UnicodeDecodeError:
        pass
    known = next((name for name in _MARKED if data.startswith("\ufeff".encode(name))), encoding)
    codec = known or _guess(data)
    try:
        text = data.decode(codec) if codec else "\0"
    except UnicodeDecodeError:
        codec = known or "utf-8"
        message = Message(
            "unreadable-file.invalid-bytes",
            "This line has bytes that are not valid {encoding}.",
            encoding=codec.upper(),
        )
        raise RefusedError(message, NAME_IT, first_bad_line(data, codec) or 1) from None
    if "\0" in text:
        message = Message("unreadable-file.binary", "This is not a text file: it contains NUL bytes.")
        remedy = Message("unreadable-file.binary.remedy", "Restore it, or give it another name.")
        raise RefusedError(message, remedy)
    return Decoded(text, codec, not known)


def first_bad_line(data: bytes, codec: str) -> int | None:
    before, bad, _ = data.decode(codec, "replace").partition("\ufffd")
    return before.count("\n") + 1 if bad else None


def _is_gbk_too(data: bytes, as_utf8: str) -> bool:
    """A word or two in GBK, such as 系统 or 目录, is valid UTF-8 by chance, and no library doubts that."""
    return not as_utf8.isascii() and bool(_SHORT_CHINESE.fullmatch(data) and _NO_WORD.search(as_utf8))


def _guess(data: bytes) -> str:
    from chardet import detect

    # The format's English headings would outvote the few words that the encoding matters to.
    telling = data if b"\0" in data else b"\n".join(line for line in data.splitlines() if not line.isascii())
    name = detect(telling, include_encodings=_LIKELY)["encoding"]
    return codecs.lookup(name).name if name else "" if b"\0" in data else "utf-8"
