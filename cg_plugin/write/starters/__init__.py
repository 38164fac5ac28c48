"""The files that `init` adds to a project."""

from __future__ import annotations

import os
from pathlib import Path

from cg_plugin.disk.atomic import FileChange, write_all


class NewFiles:
    """Written together, with what there is to say of them. One that is there already is kept."""

    def __init__(self) -> None:
        self._texts: dict[Path, bytes] = {}
        self.said: list[str] = []

    def add(self, path: Path, text: str) -> None:
        if not os.path.lexists(path):
            self._texts[path] = text.encode()
        self.said.append(f"{'Wrote' if path in self._texts else 'Kept'} {os.path.relpath(path)}")

    def write(self) -> None:
        write_all([FileChange(path, None, text) for path, text in self._texts.items()])
