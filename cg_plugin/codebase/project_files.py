"""List a project's own files and read its manifests. A missing or invalid manifest is read as empty."""

from __future__ import annotations

import json
import os
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any

# Folders of other people's code, of build output, and of projects that are only samples.
_SKIPPED_FOLDERS = frozenset(
    "node_modules vendor third_party site-packages target dist example examples fixtures testdata".split()
)


class ProjectFiles:
    """The files in and below a folder. All paths are relative to the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def paths(self) -> list[str]:
        """The paths of all files, except in hidden folders and folders that do not hold the project's own code."""
        paths: list[str] = []
        for parent, folders, names in os.walk(self._folder):
            folders[:] = [name for name in folders if name not in _SKIPPED_FOLDERS and name[0] != "."]
            relative = Path(parent).relative_to(self._folder)
            paths += ((relative / name).as_posix() for name in names)
        return sorted(paths)

    def has(self, *paths: str) -> bool:
        """Return whether any of the files exists."""
        return any(os.path.isfile(self._folder / path) for path in paths)

    def text(self, path: str) -> str:
        try:
            return (self._folder / path).read_text("utf-8-sig", "replace") if self.has(path) else ""
        except OSError:
            return ""

    def table(self, path: str, dotted_key: str) -> dict[str, Any]:
        """Return the mapping at a key such as `tool.poetry` in a TOML or JSON file, or {} if there is none."""
        parse = tomllib.loads if path.endswith(".toml") else json.loads
        try:
            value = parse(self.text(path))
        except ValueError:
            return {}
        for key in dotted_key.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, dict) else {}
