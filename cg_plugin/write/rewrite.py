"""Carry edits out on a file's bytes, in its own encoding and line ends."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cg_plugin.edits.lines import Deletion, Edit, Insertion, Replacement
from cg_plugin.errors import UsageError
from cg_plugin.sources.decode import decode
from cg_plugin.sources.invisible import original_span, strip_invisible

_LINE_END = re.compile(r"(\r\n|\r|\n)")


def rewrite(
    path: str, content: bytes, encoding: str | None, seen: Sequence[str], edits: Sequence[Edit]
) -> bytes:
    """`seen` is the file's lines as the reader had them, with secrets masked."""
    text, codec, _ = decode(content, encoding)
    if text.encode(codec, "replace") != content:
        raise UsageError(
            f"{path} cannot be written back as {codec} without changing its bytes. Save it as UTF-8."
        )
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    parts = _LINE_END.split(text.removeprefix("\ufeff"))
    written, ends = parts[::2], [*parts[1::2], ""]
    usual_end = max(("\n", "\r\n", "\r"), key=ends.count)
    lines = written.copy()
    # From the end, so that no edit moves the place of another.
    for edit in sorted({each for each in edits if isinstance(each, Replacement)}, reverse=True):
        at = edit.line - 1
        start, end = _columns(path, edit, written[at], seen[at])
        lines[at] = lines[at][:start] + edit.text + lines[at][end:]
    inserted, deleted = _insertions(edits), {each.line for each in edits if isinstance(each, Deletion)}
    for line in sorted({*inserted, *deleted}, reverse=True):
        new, end = inserted.get(line, []), line - (line not in deleted)
        lines[line - 1 : end], ends[line - 1 : end] = new, [usual_end] * len(new)
    # A file that had no last line end still has none.
    ends = [*(end or usual_end for end in ends[:-1]), ""]
    try:
        return (mark + "".join(line + end for line, end in zip(lines, ends, strict=True))).encode(codec)
    except UnicodeEncodeError:
        raise UsageError(f"{path} is in {codec}, which cannot hold the new text. Save it as UTF-8.") from None


def _insertions(edits: Sequence[Edit]) -> dict[int, list[str]]:
    """By line. Two that meet share the blank line between them."""
    found: dict[int, list[str]] = {}
    for edit in edits:
        if isinstance(edit, Insertion):
            new = found.setdefault(edit.line, [])
            new += edit.lines[new[-1:] == edit.lines[:1] == [""] :]
    return found


def _columns(path: str, edit: Replacement, written: str, seen: str) -> tuple[int, int]:
    """The reader's columns as the file's own, which count invisible characters and whole secrets."""
    shift = 0
    real, masked = strip_invisible(written), strip_invisible(seen)
    if edit.end > _shared(real, masked):
        if edit.start < len(masked) - _shared(real[::-1], masked[::-1]):
            raise UsageError(f"{path}:{edit.line} holds a secret. Remove it first. Nothing was changed.")
        shift = len(real) - len(masked)
    return original_span(written, edit.start + shift, edit.end + shift)


def _shared(one: str, other: str) -> int:
    """How many characters they begin with alike."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(other))
