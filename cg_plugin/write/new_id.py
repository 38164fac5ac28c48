"""Give a new id to an item that one side of a merge created.

The id is replaced only in what that side wrote, because there it can mean no other item.
"""

from __future__ import annotations

import re
from collections.abc import Container
from contextlib import suppress
from typing import NamedTuple

from cg_plugin.files import names
from cg_plugin.files.decode import decode
from cg_plugin.files.limits import RefusedError
from cg_plugin.parse.excerpt import LITERAL
from cg_plugin.parse.normalise import normalise

# The template of a pattern for an id that stands alone or begins a file's name.
_ID = r"(?<![A-Za-z0-9_])(?<![A-Za-z0-9]-){}(?![A-Za-z0-9]|[-_](?![Aa]\d)[A-Za-z0-9])"
_FILE = re.compile(r"[\w.-]*\.[A-Za-z]\w*")


class NewId(NamedTuple):
    """The change of one item's id."""

    old: str
    new: str
    # The folder of the item's record. Its evidence is in folders below that.
    folder: str

    def owns(self, path: str) -> bool:
        """Return whether a file has the name of the item's record or of its evidence."""
        name = path.rpartition("/")[2]
        return (
            names.is_within(path, self.folder) and re.match(_ID.format(re.escape(self.old)), name) is not None
        )

    def path(self, path: str) -> str:
        """Return the path that a file has after the change."""
        folder, _, name = path.rpartition("/")
        return names.join(folder, self.new + name.removeprefix(self.old)) if self.owns(path) else path

    def content(self, path: str, data: bytes, encoding: str | None, kept: Container[str] = ()) -> bytes:
        """Return a file's content with the new id. Code blocks, comments and the lines in `kept` do not change."""
        with suppress(RefusedError):
            decoded = decode(data, encoding) if names.is_markdown(path) else None
            if decoded and self.old in decoded.written:
                # The lines are at the even positions, and their line ends at the odd ones.
                parts = re.split(r"(\r\n|\r|\n)", decoded.written)
                for index, line in enumerate(normalise(path, decoded.text).lines):
                    if line.syntax != LITERAL and parts[2 * index].strip() not in kept:
                        parts[2 * index] = re.sub(
                            _ID.format(re.escape(self.old)), self._renamed, parts[2 * index]
                        )
                return "".join(parts).encode(decoded.codec)
        return data

    def message(self, text: bytes) -> bytes:
        """Return a commit message with the new id. With the old id it would refer to the other item."""
        words = re.sub(_ID.format(re.escape(self.old)), self._renamed, text.decode(errors="surrogateescape"))
        return words.encode(errors="surrogateescape")

    def _renamed(self, match: re.Match[str]) -> str:
        """Return the new id, unless the match is part of an address or of a path such as `src/B3.py`."""
        before, file = match.string[: match.start()], _FILE.match(match.string, match.start())
        is_ours = file and (names.is_markdown(file[0]) or names.EVIDENCE_NAME.match(file[0]))
        is_foreign = re.search(r"://\S*$", before) or (not is_ours and (file or before.endswith(("/", "\\"))))
        return match[0] if is_foreign else self.new


def lines_of(data: bytes | None, encoding: str | None) -> set[str]:
    """Return the stripped lines of a file, or none if the file cannot be decoded."""
    with suppress(RefusedError):
        return {line.strip() for line in decode(data or b"", encoding).text.split("\n")}
    return set()
