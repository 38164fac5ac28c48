"""Find credentials in text and mask them.

Masking happens when a file is read, so no later stage has a secret that it could print or publish.
"""

from __future__ import annotations

import re
import string
from bisect import bisect_right
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from cg_plugin.files.secret_patterns import secret_patterns

MASK = "[secret]"
# This comment marks a line, or the line after it, as containing no secret.
ALLOW_MARKER = "context-tree: allow-secret"

# Text that rendering removes or replaces, and that could therefore split a secret in the source: a backslash
# escape, an entity, an invisible character, or emphasis inside a word.
_LOST_IN_RENDERING = re.compile(
    r"\\(?=[!-/:-@\[\]-`{-~])|&#?\w{2,8};|[\xad\u200b-\u200f\u2060\ufeff\xa0\u3000]|(?<=[\w-])(?:\*{1,3}|`|~~)(?=[\w-])"
)
_TOKEN_BYTES = (string.ascii_letters + string.digits + "_-").encode()
# A translation table that turns each character of a token into "a", and every other character into a space.
_TOKEN_BYTES_TO_A = bytes(ord("a") if byte in _TOKEN_BYTES else ord(" ") for byte in range(256))
_LOST_IN_RENDERING_BYTES = "\\*`~&#;\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff".encode()
_LONG_WORD = b"a" * 20


class _Secret(NamedTuple):
    """A secret that was found, with its offsets in the text."""

    start: int
    end: int
    # Where the whole match starts, including any text before the value that identifies it as a secret.
    match_start: int
    kind: str


def _may_contain_secret(text: str) -> bool:
    """Return False for text that cannot contain a secret. This fast test rules out nearly every file.

    It ignores every character that `_LOST_IN_RENDERING` can remove, and some others.
    """
    if "@" in text and ":" in text and "//" in text.replace("\\", ""):
        return True
    data = text.encode(errors="replace")
    return (
        _LONG_WORD in data.translate(_TOKEN_BYTES_TO_A, _LOST_IN_RENDERING_BYTES)
        or b"earer" in data
        or b"LTAI" in data
    )


def _find(text: str) -> Iterator[_Secret]:
    for kind in secret_patterns():
        for match in filter(kind.is_real, kind.pattern.finditer(text)):
            start, end = match.span("value" if "value" in match.re.groupindex else 1)
            yield _Secret(start, end, match.start(), kind.name)


def _find_in_rendered(text: str) -> Iterator[_Secret]:
    """Find the secrets in the text as a page would show it, and yield them with their offsets in the source."""
    # From `offsets[i]` in the rendered text onwards, the source is `shifts[i]` characters further on.
    offsets, shifts = [0], [0]

    def render(match: re.Match[str]) -> str:
        if match[0].startswith("&"):
            shown = unescape(match[0])
        elif match[0].isspace():
            shown = " "
        else:
            shown = ""
        shifts.append(shifts[-1] + len(match[0]) - len(shown))
        offsets.append(match.end() - shifts[-1])
        return shown

    def in_source(offset: int) -> int:
        return offset + shifts[bisect_right(offsets, offset) - 1]

    rendered = _LOST_IN_RENDERING.sub(render, text)
    if rendered != text:
        for start, end, match_start, kind in _find(rendered):
            yield _Secret(in_source(start), in_source(end), in_source(match_start), kind)


def mask_secrets(text: str) -> tuple[str, list[tuple[int, str]]]:
    """Return the text with its secrets masked, and the line number and kind of each secret.

    Masking does not change the number of lines.
    """
    if not _may_contain_secret(text):
        return text, []
    # If two secrets start at the same offset, the longer one comes first.
    secrets = sorted((*_find(text), *_find_in_rendered(text)), key=lambda secret: (secret.start, -secret.end))
    if not secrets:
        return text, []
    allowed_lines = _allowed_lines(text)
    parts: list[str] = []
    kinds_by_line: dict[int, str] = {}
    masked_until = counted_until = 0
    line = 1
    for start, end, match_start, kind in secrets:
        if start < masked_until:
            # This secret overlaps the previous one, so extend that mask.
            parts.append("\n" * text.count("\n", masked_until, end))
            masked_until = max(masked_until, end)
            continue
        line += text.count("\n", counted_until, start)
        counted_until = start
        match_line = line - text.count("\n", match_start, start)
        if match_line not in allowed_lines:
            kinds_by_line.setdefault(match_line, kind)
            parts += [text[masked_until:start], MASK, "\n" * text.count("\n", start, end)]
            masked_until = end
    return "".join(parts) + text[masked_until:], list(kinds_by_line.items())


def _allowed_lines(text: str) -> set[int]:
    """Return the numbers of the lines that have `ALLOW_MARKER` or follow it, skipping a code fence in between."""
    lines = text.split("\n")
    allowed = set()
    for number, line in enumerate(lines, 1):
        if ALLOW_MARKER in line:
            allowed |= {number, number + 1}
            if number < len(lines) and lines[number].lstrip().startswith(("```", "~~~")):
                allowed.add(number + 2)
    return allowed
