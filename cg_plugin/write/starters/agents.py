"""Add the instructions for coding agents to AGENTS.md, or update them there."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

from cg_plugin.disk.atomic import FileChange
from cg_plugin.disk.plan import read_file
from cg_plugin.errors import UsageError
from cg_plugin.files.decode import decode
from cg_plugin.files.limits import RefusedError

_START, _END = "<!-- context-tree:start -->", "<!-- context-tree:end -->"
_LINE_END = r"\r\n|\r|\n"
# A marker counts only on a line of its own, so that a sentence can mention it. The first line may begin with a byte
# order mark, which for UTF-8 is three characters in Latin-1.
_MARKER = re.compile(
    r"(?<![^\r\n])(?:\ufeff|\xef\xbb\xbf)?[ \t]*(<!-- *context-tree:(start|end) *-->)[ \t]*(?![^\r\n])"
)


def instructions_change(path: Path) -> FileChange:
    """Return the change that puts the current instructions between the markers, and keeps every other byte."""
    try:
        old = read_file(path)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Nothing was changed.") from None
    data = old or b""
    codec = _codec(path, data)
    return FileChange(path, old, _with_instructions(path, data.decode(codec)).encode(codec))


def _codec(path: Path, data: bytes) -> str:
    """Return a codec that keeps the file's bytes, and that encodes ASCII text as the file's own encoding does."""
    if b"\0" not in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # The instructions are ASCII, so only UTF-16 and UTF-32 need to be told apart from other encodings.
        return "latin-1"
    try:
        return decode(data, None).codec
    except RefusedError:
        raise UsageError(f"{path} is not valid text. Save it as UTF-8. Nothing was changed.") from None


def _with_instructions(path: Path, text: str) -> str:
    first_line_end = re.search(_LINE_END, text)
    newline = first_line_end[0] if first_line_end else "\n"
    instructions = Path(__file__).with_name("agent-instructions.md").read_text("ascii")
    block = f"{_START}\n\n{instructions}\n{_END}".replace("\n", newline)
    markers = list(_MARKER.finditer(text))
    if not markers:
        ends_in_blank_line = not text or text.endswith(newline * 2)
        gap = "" if ends_in_blank_line else newline * (1 if text.endswith(newline) else 2)
        return text + gap + block + newline
    if [marker[2] for marker in markers] != ["start", "end"]:
        found = ", ".join(
            f"'{marker[2]}' on line {len(re.split(_LINE_END, text[: marker.start()]))}" for marker in markers
        )
        raise UsageError(
            f"The markers in {path} are damaged: found {found}. The file needs one line '{_START}' and, after it, "
            f"one line '{_END}'. Correct them, or delete them with the old instructions. Nothing was changed."
        )
    return text[: markers[0].start(1)] + block + text[markers[1].end(1) :]
