"""What a source must provide. Code outside this package asks for a capability, and never which source it has."""

from __future__ import annotations

import os
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Protocol

from cg_plugin.model import Capabilities, Tree
from cg_plugin.sources.files import Files
from cg_plugin.sources.names import is_ignored


@dataclass(frozen=True)
class Folder:
    """A folder with the names in it. Ignored names, such as hidden files, are left out."""

    path: Path
    # In lower case.
    files: frozenset[str]
    # The real name of each subfolder, by its name in lower case.
    folders: dict[str, str]

    @classmethod
    def at(cls, path: Path) -> Folder:
        """List a folder. One that is missing or unreadable is empty."""
        try:
            entries = [entry for entry in os.scandir(path) if not is_ignored(entry.name)]
            folders = {entry.name.lower(): entry.name for entry in entries if os.path.isdir(entry)}
        except OSError:
            entries, folders = [], {}
        return cls(path, frozenset(entry.name.lower() for entry in entries).difference(folders), folders)

    def child(self, name: str) -> Folder:
        return Folder.at(self.path / self.folders.get(name, name))


class Match(IntEnum):
    """How well a folder fits a source. Where a search finds several trees, it takes the best match."""

    NONE = 0
    # A tree that is used only if the project has no other.
    FALLBACK = 1
    # A tree that lacks its top index.
    INCOMPLETE = 2
    COMPLETE = 3


class Source(Protocol):
    CAPABILITIES: Capabilities
    # Hidden folders to look in, from the project's root. The search for a tree skips all others.
    USUAL_FOLDERS: tuple[str, ...]

    def detect(self, folder: Folder) -> Match:
        """Say whether the folder is the top of a tree of this kind."""

    def may_read(self, path: str) -> bool:
        """Say whether a path in the tree may be read and published. A folder's path ends in a slash."""

    def read(self, files: Files) -> Tree:
        """Build the tree. Report a fault in a file through `files`, and do not raise."""
