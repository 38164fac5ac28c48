"""Apply edits to a file's bytes, preserving its encoding and its line endings."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cg_plugin.edits.lines import Deletion, Edit, Insertion, Replacement
from cg_plugin.errors import UsageError
from cg_plugin.files.decode import decode
from cg_plugin.files.invisible import original_span, strip_invisible

_LINE_END = re.compile(r"(\r\n|\r|\n)")


def apply_edits(
    path: str, content: bytes, encoding: str | None, masked_lines: Sequence[str], edits: Sequence[Edit]
) -> bytes:
    """Return the content with the edits applied.

    The edits' columns refer to `masked_lines`, which are the file's lines as the parser saw them, with
    secrets masked.
    """
    text, codec, _ = decode(content, encoding)
    if text.encode(codec, "replace") != content:
        raise UsageError(
            f"{path} cannot be written back as {codec} without changing its bytes. Save it as UTF-8."
        )
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    parts = _LINE_END.split(text.removeprefix("\ufeff"))
    original_lines, ends = parts[::2], [*parts[1::2], ""]
    usual_end = max(("\n", "\r\n", "\r"), key=ends.count)
    lines = original_lines.copy()
    # Work backwards, so that no edit shifts the position of another.
    for edit in sorted({each for each in edits if isinstance(each, Replacement)}, reverse=True):
        index = edit.line - 1
        start, end = _original_columns(path, edit, original_lines[index], masked_lines[index])
        lines[index] = lines[index][:start] + edit.text + lines[index][end:]
    inserted, deleted = _insertions(edits), {each.line for each in edits if isinstance(each, Deletion)}
    for line in sorted({*inserted, *deleted}, reverse=True):
        new = inserted.get(line, [])
        end = line if line in deleted else line - 1
        lines[line - 1 : end], ends[line - 1 : end] = new, [usual_end] * len(new)
    # A file that did not end with a line ending still does not.
    ends = [*(end or usual_end for end in ends[:-1]), ""]
    try:
        return (bom + "".join(line + end for line, end in zip(lines, ends, strict=True))).encode(codec)
    except UnicodeEncodeError:
        raise UsageError(f"{path} is in {codec}, which cannot hold the new text. Save it as UTF-8.") from None


def _insertions(edits: Sequence[Edit]) -> dict[int, list[str]]:
    """Group the inserted lines by line number. Two adjacent insertions share the blank line between them."""
    found: dict[int, list[str]] = {}
    for edit in edits:
        if isinstance(edit, Insertion):
            new = found.setdefault(edit.line, [])
            if new[-1:] == edit.lines[:1] == [""]:
                new.pop()
            new += edit.lines
    return found


def _original_columns(path: str, edit: Replacement, original_line: str, masked_line: str) -> tuple[int, int]:
    """Convert an edit's columns in the masked line to columns in the original line.

    The original may have invisible characters and unmasked secrets. An edit that overlaps a secret is
    refused.
    """
    shift = 0
    real, masked = strip_invisible(original_line), strip_invisible(masked_line)
    if edit.end > _common_prefix_length(real, masked):
        if edit.start < len(masked) - _common_prefix_length(real[::-1], masked[::-1]):
            raise UsageError(f"{path}:{edit.line} holds a secret. Remove it first. Nothing was changed.")
        shift = len(real) - len(masked)
    return original_span(original_line, edit.start + shift, edit.end + shift)


def _common_prefix_length(one: str, other: str) -> int:
    """Return the length of the common prefix, or the length of `other` if one text is a prefix of the other."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(other))
