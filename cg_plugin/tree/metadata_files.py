"""Read map.json and manifest.json, with which Context Guard describes a tree that it generated."""

from __future__ import annotations

import json
import re
from hashlib import sha256
from typing import Any, NamedTuple

from cg_plugin.files import names
from cg_plugin.files.json_with_lines import refusing_invalid_json
from cg_plugin.files.limits import RefusedError
from cg_plugin.files.reader import Files
from cg_plugin.messages import Message
from cg_plugin.model import Location, Problem
from cg_plugin.text import nfc

_REGENERATE = Message("unreadable-file.regenerate.remedy", "Generate the tree again.")
_ID_LINE = re.compile(r'"id"\s*:\s*"([^"\n]*)"')


class MapEntry(NamedTuple):
    """A node as map.json describes it."""

    id: str
    type: object
    parent: object
    folder: str
    line: int


class NodeMap:
    """The content of map.json. `present` is False if the file is missing or unreadable."""

    def __init__(self, files: Files) -> None:
        self.entries: list[MapEntry] = []
        self.root: object = None
        data = _load_json(files, "map.json", "nodes", ("id", "path"))
        self.present = data is not None
        if data:
            source = files.texts["map.json"].split("\n")
            lines = {
                match[1]: number for number, line in enumerate(source, 1) if (match := _ID_LINE.search(line))
            }
            self.root = data.get("root")
            for node in data["nodes"]:
                path = nfc(node["path"].replace("\\", "/")).removeprefix("./")
                folder = names.parent(path) if names.is_markdown(path) else path.rstrip("/")
                line = lines.get(node["id"], 1)
                self.entries.append(MapEntry(node["id"], node.get("type"), node.get("parent"), folder, line))
        first_by_id = {entry.id: entry for entry in reversed(self.entries) if entry.id}
        self.by_folder = {entry.folder: entry for entry in first_by_id.values()}
        roots = [entry for entry in self.entries if entry.id == self.root and entry.folder.count("/") == 1]
        self.root_folder = roots[0].folder if roots else None


def watch_manifest(files: Files) -> None:
    """Arrange for each file to be compared with its checksum in manifest.json when it is read."""
    data = _load_json(files, "manifest.json", "files", ("path", "sha256"))
    if not data:
        return
    expected = {nfc(entry["path"]): entry["sha256"].lower() for entry in data["files"]}

    def compare(path: str, content: bytes) -> None:
        digest = expected.pop(nfc(path), None)
        if digest is None or sha256(content).hexdigest() == digest:
            return
        # git may have converted the line endings.
        unix = content.replace(b"\r\n", b"\n")
        variants = (unix, unix.replace(b"\r", b"\n"), unix.replace(b"\n", b"\r\n"))
        if digest not in (sha256(form).hexdigest() for form in variants):
            message = Message(
                "manifest-mismatch",
                "This file was changed after Context Guard wrote it, and the change will be lost.",
            )
            files.report(
                "manifest-mismatch", Problem(Location(path, 1), message, other=Location("manifest.json", 1))
            )

    files.on_bytes = compare


def _load_json(files: Files, path: str, key: str, required: tuple[str, str]) -> dict[str, Any] | None:
    """Read a JSON object whose `key` is a list of objects, each of which has the `required` strings.

    Return None if the file is missing. If it is invalid, report that and return None.
    """
    text = files.text(path) if path in files.paths else None
    if text is None:
        return None
    with files.reporting_errors(path):
        with refusing_invalid_json(text, _REGENERATE):
            data = json.loads(text)
            # This fails if a string contains half of a surrogate pair.
            json.dumps(data, ensure_ascii=False).encode()
        rows = data.get(key) if isinstance(data, dict) else None
        if not isinstance(rows, list) or not all(
            isinstance(row, dict) and all(isinstance(row.get(name), str) for name in required) for row in rows
        ):
            message = Message(
                "unreadable-file.json-keys",
                "'{key}' should be a list of objects with {first} and {second}.",
                key=key,
                first=required[0],
                second=required[1],
            )
            raise RefusedError(message, _REGENERATE)
        return dict(data)
    return None
