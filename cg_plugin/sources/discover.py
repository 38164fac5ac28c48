"""Find the tree in or below a folder, and the source that can read it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from cg_plugin.errors import NoTreeError, UsageError
from cg_plugin.files.names import ROOT_INDEX
from cg_plugin.sources import generated, hand_written, working_folder
from cg_plugin.sources.protocol import Folder, Match, Source

# The first source that recognises a folder reads it.
SOURCES: list[Source] = [working_folder, generated, hand_written]
_LOOKED_FOR = (
    f"Looked there and below for {ROOT_INDEX}, a nodes/ folder of '*-module' folders, or .codex/context."
)
_MAX_DEPTH = 8


def source_of(path: Path) -> Source:
    """Return the source that reads the tree in this folder."""
    folder = Folder.at(path)
    return next((source for source in SOURCES if source.detect(folder)), hand_written)


def is_private_tree(path: Path) -> bool:
    """Return whether the folder is a tree whose source files must never be published."""
    folder = Folder.at(path)
    return any(source.CAPABILITIES.is_private and source.detect(folder) for source in SOURCES)


def find_tree(folder: str | os.PathLike[str]) -> Path:
    """Return the absolute path of the tree in or below a folder. Raise `UsageError` unless there is exactly one."""
    start = Path(folder)
    if not start.is_dir():
        reason = "is a file, not a folder" if start.exists() else "does not exist"
        raise NoTreeError(f"No context tree: '{start}' {reason}. {_LOOKED_FOR}")
    matches = dict(_search(start))
    best = max(matches.values(), default=Match.NONE)
    found = [path for path, match in matches.items() if match == best]
    if best <= Match.FALLBACK and start not in matches:
        found = _in_usual_folders(start) or found or _in_this_repository(start)
    if len(found) > 1:
        names = "".join(f"\n  {path}" for path in sorted(found)[:20])
        raise UsageError(f"'{start}' holds {len(found)} context trees. Name one of them:{names}")
    if not found:
        listing = Folder.at(start)
        state = "holds none" if listing.files or listing.folders else "is empty"
        raise NoTreeError(f"No context tree: '{start}' {state}. {_LOOKED_FOR}")
    return found[0].resolve()


def _match(folder: Folder) -> Match:
    return next(filter(None, (source.detect(folder) for source in SOURCES)), Match.NONE)


def _search(start: Path) -> Iterator[tuple[Path, Match]]:
    """Yield each tree in or below `start`, without looking inside a tree, a built site or a virtual environment."""
    level = [start]
    for _ in range(_MAX_DEPTH):
        next_level: list[Path] = []
        for folder in map(Folder.at, level):
            is_site = {"llms.txt", "404.html"} <= folder.files and ROOT_INDEX not in folder.files
            if is_site and folder.path != start:
                continue
            if match := _match(folder):
                yield folder.path, match
            elif "pyvenv.cfg" not in folder.files:
                children = (folder.path / name for name in folder.folders.values())
                next_level += (child for child in children if not child.is_symlink())
        level = next_level


def _in_usual_folders(project: Path) -> list[Path]:
    """Return the trees in the hidden folders that the sources name, such as `.codex/context`."""
    candidates = ((source, project / name) for source in SOURCES for name in source.USUAL_FOLDERS)
    return [path for source, path in candidates if source.detect(Folder.at(path))]


def _in_this_repository(start: Path) -> list[Path]:
    """If the search starts in the current folder, return the trees in the usual folders at the repository's root."""
    cwd = Path.cwd()
    root = next((folder for folder in (cwd, *cwd.parents) if (folder / ".git").exists()), None)
    return _in_usual_folders(root) if root and start.resolve() == cwd else []
