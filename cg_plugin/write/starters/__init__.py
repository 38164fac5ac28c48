"""The files that `init` adds to a project."""

from __future__ import annotations

import os
from pathlib import Path

from cg_plugin.disk.atomic import FileChange, write_all


class NewFiles:
    """Collects files to write together, and messages for the user. `add` never overwrites an existing file."""

    def __init__(self) -> None:
        self._changes: list[FileChange] = []
        self.messages: list[str] = []

    def add(self, path: Path, text: str) -> None:
        if os.path.lexists(path):
            self.messages.append(f"Kept {os.path.relpath(path)}")
        else:
            self.add_change(FileChange(path, None, text.encode()))

    def add_change(self, change: FileChange) -> None:
        self._changes.append(change)
        action = "Wrote" if change.old is None else "Kept" if change.old == change.new else "Updated"
        self.messages.append(f"{action} {os.path.relpath(change.path)}")

    def write(self) -> None:
        write_all(self._changes)
