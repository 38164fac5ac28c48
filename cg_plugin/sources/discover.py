"""Find the tree in or below a folder, and the source that can read it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cg_plugin.errors import NoTreeError, UsageError
from cg_plugin.files.names import ROOT_INDEX
from cg_plugin.sources import generated, hand_written, working_folder
from cg_plugin.sources.protocol import Folder, Match, Source
from cg_plugin.sources.working_folder.store import MAP, WORKING_FOLDER, Store, is_private_copy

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


class TreeLocation(NamedTuple):
    """The absolute path of a tree's folder and, if a map in git's directory stands for the tree, of that map."""

    folder: Path
    named_map: Path | None = None


def find_tree(folder: str | os.PathLike[str]) -> Path:
    """Return the absolute path of the tree in or below a folder. Raise `UsageError` unless there is exactly one."""
    return locate_tree(folder).folder


def locate_tree(name: str | os.PathLike[str]) -> TreeLocation:
    """Like `find_tree`, but also return the map if `name` leads to one in git's directory.

    Such a map is read with the bug files of its working folder, which is then the tree's folder.
    """
    start = Path(name)
    if start.name == MAP and Store.containing(start.parent.resolve()):
        start = start.parent
    try:
        found = _only_tree(start)
    except NoTreeError:
        if not (shared := _shared_map_for(start.resolve())):
            raise
        found = shared.parent
    if store := Store.containing(found):
        folders = (
            each.resolve() for each in store.working_folders(found) if working_folder.detect(Folder.at(each))
        )
        return TreeLocation(next(folders, found), found / MAP)
    return TreeLocation(found)


def _shared_map_for(start: Path) -> Path | None:
    """Return the shared map of a worktree that has no working folder, as a new one has none if git ignores it."""
    store = Store.of(start) or Store.of((_this_repository(start) or start) / WORKING_FOLDER)
    return store.shared_map if store and not Store.containing(start) and store.has_shared_map() else None


def _only_tree(start: Path) -> Path:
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
            # A session's private copy is a tree only for a user who names it.
            if (is_site or is_private_copy(folder.path.resolve())) and folder.path != start:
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
    root = _this_repository(start)
    return _in_usual_folders(root) if root else []


def _this_repository(start: Path) -> Path | None:
    """If the search starts in the current folder, return the root of its repository."""
    cwd = Path.cwd()
    roots = (folder for folder in (cwd, *cwd.parents) if (folder / ".git").exists())
    return next(roots, None) if start.resolve() == cwd else None
