"""Text utilities that several stages use."""

from __future__ import annotations

import json
import posixpath
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# The ranges of Chinese characters, for use inside a character class.
HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
has_han = re.compile(f"[{HAN}]").search

_DIGITS = re.compile(r"[0-9]{1,12}")
# C0 and C1 control characters, line separators, and the marks that change the direction of text on a terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!#]")
_ESCAPE = re.compile(r"\\([()\[\]*_<>#|`!&])")
# A position after a file's name, such as a line number or a function. Group 1 is the file's extension.
_POSITION_SUFFIX = re.compile(
    r"(\.[A-Za-z]\w{0,9}+)(?:[:：#]| ?[(（]| [\w.]{1,80}+\()[^/\\]{0,300}+$|(?<=\w)::[^/\\]{0,300}+$"
)
# The start of something that GitHub turns into a link: a mention, an issue number, a URL or an emoji code.
_AUTOLINK_START = re.compile(r"@(?=\w)|[#!](?=\d)|:(?=//|[a-z_\\]+:)|www(?=\.)")


@lru_cache(maxsize=65536)
def natural(text: str) -> tuple[str, str]:
    """Return a sort key that orders numbers by value, so that B2 comes before B10."""
    return _DIGITS.sub(lambda match: match[0].zfill(12), text.casefold()), text


def nfc(text: str) -> str:
    """Return the text in Unicode's composed form. macOS may store file names in the decomposed form."""
    return unicodedata.normalize("NFC", text)


@lru_cache(maxsize=65536)
def code_path(written: str) -> str:
    """Normalise a path in the repository to NFC, with `/` as the separator and without `./`. The root is ""."""
    if "://" in written:
        return written
    path = posixpath.normpath(nfc(written).replace("\\", "/"))
    return "" if path == "." else path


@lru_cache(maxsize=65536)
def code_file(written: str) -> str:
    """Normalise a path like `code_path`, and remove any position in the file.

    Examples of positions are `:12,40`, `::reserve`, `#L3`, ` reserve()` and `(12)`.
    """
    return written if "://" in written else code_path(_POSITION_SUFFIX.sub(r"\1", written))


def printable(text: str) -> str:
    """Replace control characters with escape sequences, so that none reaches a terminal or an XML file."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def unescape(text: str) -> str:
    """Remove the backslashes that a Markdown formatter puts before punctuation. Windows paths are unchanged."""
    if "\\" not in text or re.search(r"\\[A-Za-z0-9.]", text):
        return text
    return _ESCAPE.sub(r"\1", text)


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, width: int = 80) -> str:
    """Return the text as one line of at most `width` characters, ending in an ellipsis if it was cut."""
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width and len(text) <= width * 4 else line[: width - 1].rstrip() + "…"


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the choice that is most similar to the word, ignoring case, or None if none is similar enough."""
    from difflib import get_close_matches

    by_casefold = {choice.casefold(): choice for choice in choices}
    found = get_close_matches(word[:200].casefold(), by_casefold, 1, cutoff)
    return by_casefold[found[0]] if found else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a sentence, with a leading space, that suggests the nearest choice, or "" if there is none."""
    found = nearest(word, choices)
    return f" Did you mean '{found}'?" if found else ""


def count(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 item" or "1,000 items"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def to_json(value: object) -> str:
    """Return indented JSON in which non-ASCII text is readable and every control character is escaped."""
    return escape_controls(json.dumps(value, ensure_ascii=False, indent=2))


def escape_controls(document: str) -> str:
    """Escape the control characters that `json.dumps` leaves in a JSON document."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", document)


def markdown_text(text: str) -> str:
    """Escape the text as one line of Markdown that GitHub or GitLab shows literally, without markup or links."""
    line = _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
    # A backslash does not stop GitHub from linking these, but an invisible word joiner does.
    return _AUTOLINK_START.sub(r"\g<0>&#8288;", line)


def without_colours(output: str) -> str:
    """Remove terminal escape sequences from a program's output, and normalise its line endings."""
    return (
        re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)", "", output)
        .replace("\r\n", "\n")
        .replace("\r", "\n")
    )


def fenced(text: str, language: str = "text") -> str:
    """Put the text in a Markdown code block whose fence is longer than any run of backticks in the text."""
    fence = "`" * max(max(map(len, re.findall("`+", text)), default=0) + 1, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def inline_code(text: str) -> str:
    """Put one line of text in a Markdown code span."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
