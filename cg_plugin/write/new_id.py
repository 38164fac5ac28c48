"""Another id for an item that one side of a merge made. What only that side wrote can mean no other item."""

from __future__ import annotations

import re
from collections.abc import Container
from contextlib import suppress
from typing import NamedTuple

from cg_plugin.parse.outline import CODE, Outline
from cg_plugin.sources import names
from cg_plugin.sources.decode import decode
from cg_plugin.sources.limits import RefusedError

# An id alone, or at the start of a file's name.
_ID = r"(?<![A-Za-z0-9_])(?<![A-Za-z0-9]-){}(?![A-Za-z0-9]|[-_](?![Aa]\d)[A-Za-z0-9])"
_FILE = re.compile(r"[\w.-]*\.[A-Za-z]\w*")


class NewId(NamedTuple):
    old: str
    new: str
    # The folder of its record. Its evidence lies below.
    folder: str

    def owns(self, path: str) -> bool:
        """Whether a file is named as the record or its evidence would be."""
        name = path.rpartition("/")[2]
        return (
            names.is_within(path, self.folder) and re.match(_ID.format(re.escape(self.old)), name) is not None
        )

    def path(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        return names.join(folder, self.new + name.removeprefix(self.old)) if self.owns(path) else path

    def content(self, path: str, data: bytes, encoding: str | None, kept: Container[str] = ()) -> bytes:
        """Pasted code stays, and so do the lines in `kept`."""
        with suppress(RefusedError):
            decoded = decode(data, encoding) if names.is_markdown(path) else None
            if decoded and self.old in decoded.written:
                parts = re.split(r"(\r\n|\r|\n)", decoded.written)
                for at, mark in enumerate(Outline(path, decoded.text).marks):
                    if mark != CODE and parts[2 * at].strip() not in kept:
                        parts[2 * at] = re.sub(_ID.format(re.escape(self.old)), self._renamed, parts[2 * at])
                return "".join(parts).encode(decoded.codec)
        return data

    def message(self, text: bytes) -> bytes:
        """A commit that names the old id would be taken for the published item's."""
        words = re.sub(_ID.format(re.escape(self.old)), self._renamed, text.decode(errors="surrogateescape"))
        return words.encode(errors="surrogateescape")

    def _renamed(self, match: re.Match[str]) -> str:
        """`src/B3.py` and an address in the tracker keep their names."""
        before, file = match.string[: match.start()], _FILE.match(match.string, match.start())
        is_ours = file and (names.is_markdown(file[0]) or names.EVIDENCE_NAME.match(file[0]))
        is_foreign = re.search(r"://\S*$", before) or (not is_ours and (file or before.endswith(("/", "\\"))))
        return match[0] if is_foreign else self.new


def lines_of(data: bytes | None, encoding: str | None) -> set[str]:
    with suppress(RefusedError):
        return {line.strip() for line in decode(data or b"", encoding).text.split("\n")}
    return set()
