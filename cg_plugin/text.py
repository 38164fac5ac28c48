"""Small facts about text that several stages need."""

from __future__ import annotations

import json
import posixpath
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
has_han = re.compile(f"[{HAN}]").search

_DIGITS = re.compile(r"[0-9]{1,12}")
# C0 and C1 controls, line separators, and the marks that reorder text on a terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#]")
_ESCAPE = re.compile(r"\\([()\[\]*_<>#|`!&])")
_IN_FILE = re.compile(
    r"(\.[A-Za-z]\w{0,9}+)(?:[:：#]| ?[(（]| [\w.]{1,80}+\()[^/\\]{0,300}+$|(?<=\w)::[^/\\]{0,300}+$"
)
_REFERENCE = re.compile(r"@(?=\w)|[#!](?=\d)|:(?=//|[a-z_\\]+:)|www(?=\.)")


@lru_cache(maxsize=65536)
def natural(text: str) -> tuple[str, str]:
    """A sort key that puts B2 before B10."""
    return _DIGITS.sub(lambda match: match[0].zfill(12), text.casefold()), text


def nfc(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


@lru_cache(maxsize=65536)
def code_path(written: str) -> str:
    """One spelling for a path in the repository: composed, with `/`, and with no `./`. Its root is ""."""
    if "://" in written:
        return written
    path = posixpath.normpath(nfc(written).replace("\\", "/"))
    return "" if path == "." else path


@lru_cache(maxsize=65536)
def code_file(written: str) -> str:
    """The same, without the place in the file: `:12,40`, `::reserve`, `#L3`, ` reserve()` or `(12)`."""
    return written if "://" in written else code_path(_IN_FILE.sub(r"\1", written))


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that none reaches a terminal or XML."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def unescape(text: str) -> str:
    """Undo the backslashes that a formatter puts before punctuation, and leave Windows paths alone."""
    if "\\" not in text or re.search(r"\\[A-Za-z0-9.]", text):
        return text
    return _ESCAPE.sub(r"\1", text)


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, width: int = 80) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width and len(text) <= width * 4 else line[: width - 1].rstrip() + "…"


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    folded = {choice.casefold(): choice for choice in choices}
    found = get_close_matches(word[:200].casefold(), folded, 1, cutoff)
    return folded[found[0]] if found else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    found = nearest(word, choices)
    return f" Did you mean '{found}'?" if found else ""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def to_json(value: object) -> str:
    """Readable JSON in which no control character stands unescaped."""
    return escape_controls(json.dumps(value, ensure_ascii=False, indent=2))


def escape_controls(document: str) -> str:
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", document)


def markdown_text(text: str) -> str:
    """One line that a forge shows as typed: no markup, and no mention or issue link."""
    line = _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
    # A backslash does not stop GitHub from linking these, and an invisible joiner does.
    return _REFERENCE.sub(r"\g<0>&#8288;", line)


def without_colours(output: str) -> str:
    """What a program printed, with `\\n` for every line end."""
    return (
        re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)", "", output)
        .replace("\r\n", "\n")
        .replace("\r", "\n")
    )


def fenced(text: str) -> str:
    fence = "`" * max(max(map(len, re.findall("`+", text)), default=0) + 1, 3)
    return f"{fence}text\n{text}\n{fence}"
