"""The files that `init` adds to a project."""

from __future__ import annotations

import os
from pathlib import Path

from cg_plugin.disk.atomic import FileChange, write_all


class NewFiles:
    """Collects files to write together, and messages for the user. An existing file is never overwritten."""

    def __init__(self) -> None:
        self._texts: dict[Path, bytes] = {}
        self.messages: list[str] = []

    def add(self, path: Path, text: str) -> None:
        if not os.path.lexists(path):
            self._texts[path] = text.encode()
        self.messages.append(f"{'Wrote' if path in self._texts else 'Kept'} {os.path.relpath(path)}")

    def write(self) -> None:
        write_all([FileChange(path, None, text) for path, text in self._texts.items()])
