"""The interface of a source. Code outside this package checks a tree's capabilities, not which source it has."""

from __future__ import annotations

import os
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Protocol

from cg_plugin.files.names import is_ignored
from cg_plugin.files.reader import Files
from cg_plugin.model import Capabilities, Tree


@dataclass(frozen=True)
class Folder:
    """A folder's listing. Ignored names, such as those of hidden files, are left out."""

    path: Path
    # The names of the files, in lower case.
    files: frozenset[str]
    # The real name of each subfolder, by its name in lower case.
    folders: dict[str, str]

    @classmethod
    def at(cls, path: Path) -> Folder:
        """List a folder. The listing is empty if the folder is missing or unreadable."""
        try:
            entries = [entry for entry in os.scandir(path) if not is_ignored(entry.name)]
            folders = {entry.name.lower(): entry.name for entry in entries if _is_folder(entry)}
        except OSError:
            entries, folders = [], {}
        return cls(path, frozenset(entry.name.lower() for entry in entries).difference(folders), folders)

    def child(self, name: str) -> Folder:
        return Folder.at(self.path / self.folders.get(name, name))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """Return whether the entry is a folder or a symbolic link to one."""
    # `entry.is_dir` needs no system call, but it raises an error for a link that cannot be followed.
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


class Match(IntEnum):
    """How well a folder matches a source. If a search finds several trees, it takes the best match."""

    NONE = 0
    # A tree that is used only if the project has no other.
    FALLBACK = 1
    # A tree that lacks its top index.
    INCOMPLETE = 2
    COMPLETE = 3


class Source(Protocol):
    CAPABILITIES: Capabilities
    # The hidden folders to search, relative to the project's root. The search skips all other hidden folders.
    USUAL_FOLDERS: tuple[str, ...]

    def detect(self, folder: Folder) -> Match:
        """Return how well the folder matches the top folder of a tree of this kind."""

    def may_read(self, path: str) -> bool:
        """Return whether a path in the tree may be read and published. A folder's path ends in a slash."""

    def read(self, files: Files) -> Tree:
        """Build the tree. Report problems in files through `files` instead of raising them.

        Of the tree's `sources`, only `notices` and `elsewhere` are kept. The loader fills in the rest.
        """
