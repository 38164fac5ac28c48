"""Determine one path for each code file, however the records spell it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cg_plugin.model import Attempt, CodeRef, Document, Item, Location, Node, Tree
from cg_plugin.parse.code_index import places_in

_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/")
# An ellipsis that stands for folders which were left out, as in `src/…/cart.py`.
_ELIDED = re.compile(r"(?:^|(?<=/))(?:…|\.\.\.)/")
# The start of a path that is relative to another folder, or whose first folders were left out.
_UNKNOWN_START = re.compile(r"^(?:/|(?:\.\./)++)")


def code_refs(tree: Tree) -> Iterator[tuple[Item | Document | Node, Attempt | None, CodeRef]]:
    """Yield each reference to code, with the record and the attempt that contain it.

    A node is yielded for the references in its memory.
    """
    yield from ((item, attempt, ref) for item, attempt in tree.attempts() for ref in attempt.code)
    yield from ((document, None, ref) for document in tree.documents for ref in document.code)
    for node in tree.nodes:
        for text in node.memory:
            yield from ((node, None, ref) for ref in places_in(text.text, Location(text.path, text.line)))


@dataclass(frozen=True)
class CodePaths:
    """Maps the code paths in records to paths in the repository, both when they were written and now."""

    # The repository path for each path that is abbreviated or comes from another machine.
    full_paths: Mapping[str, str] = field(default_factory=dict)
    # The later paths of each file that git saw renamed, in order.
    renamed: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def recorded_path(self, ref: CodeRef) -> str:
        """Return the file's path at the time that the record was written."""
        return self.full_paths.get(file := ref.file, file)

    def current_path(self, ref: CodeRef) -> str:
        """Return the file's path after all its renames."""
        return self.all_paths(ref)[-1]

    def all_paths(self, ref: CodeRef) -> list[str]:
        """Return every path that the file has had since the record was written, the oldest first."""
        return [self.recorded_path(ref), *self.renamed.get(self.recorded_path(ref), ())]


def resolve_code_paths(tree: Tree, code_root: Path | None, renamed: Mapping[str, Sequence[str]]) -> CodePaths:
    """Resolve the absolute and the abbreviated code paths in the tree's records."""

    def exists(path: str) -> bool:
        return path in renamed or bool(code_root and os.path.lexists(code_root / path))

    written = {ref.file for _, _, ref in code_refs(tree) if "://" not in ref.file}
    full_paths = {path: _make_relative(path, written, exists) for path in filter(_ABSOLUTE.match, written)}
    full_paths |= _expand_abbreviations({full_paths.get(path, path) for path in written}, renamed, exists)
    # An absolute path may have been reduced to a path that is itself abbreviated.
    full_paths = {path: full_paths.get(result, result) for path, result in full_paths.items()}
    return CodePaths({path: result for path, result in full_paths.items() if path != result}, renamed)


def _make_relative(path: str, written: set[str], exists: Callable[[str], bool]) -> str:
    """Return the longest suffix of an absolute path that is a known file, or the path itself if there is none."""
    for suffix in _path_suffixes(path):
        if "/" in suffix and (suffix in written or exists(suffix)):
            return suffix
        # A file name alone is not enough: `/usr/lib/json/setup.py` is not the project's `setup.py`.
        if path == f"/{suffix}" and exists(suffix):
            return suffix
    return path


def _expand_abbreviations(
    paths: set[str], renamed: Mapping[str, Sequence[str]], exists: Callable[[str], bool]
) -> dict[str, str]:
    """Map each path that is not a file itself, and that abbreviates exactly one other path, to that path."""
    expansions = {}
    # For each suffix, the paths that end in it. They are keyed by current path, so a renamed file counts once.
    by_suffix: dict[str, dict[str, str]] = {}
    for path in sorted(paths, key=_longest_first):
        *before_ellipsis, end = _ELIDED.split(path)
        start = before_ellipsis[0] if before_ellipsis else ""
        same_end = by_suffix.get(_UNKNOWN_START.sub("", end), {}).values()
        matches = [other for other in same_end if other.startswith(start)]
        if len(matches) == 1 and not exists(path.lstrip("/")):
            expansions[path] = matches[0]
        elif not before_ellipsis:
            versions = [path, *renamed.get(path, ())]
            for version in versions:
                for suffix in _abbreviations(version):
                    by_suffix.setdefault(suffix, {}).setdefault(versions[-1], path)
    return expansions


def _abbreviations(path: str) -> list[str]:
    """Return the ways in which a record may refer to the file at this path."""
    suffixes = [path, *_path_suffixes(path)]
    if path.startswith("../"):
        # `../other/src/a.py` is not the project's `src/a.py`.
        return [_UNKNOWN_START.sub("", path), suffixes[-1]]
    return suffixes


def _longest_first(path: str) -> tuple[int, bool, str]:
    """Return a sort key that puts a path after every path that it could abbreviate."""
    end = _UNKNOWN_START.sub("", _ELIDED.split(path)[-1])
    return -len(end), end != path, path


def _path_suffixes(path: str) -> Iterator[str]:
    """Yield the part of the path after each slash, the longest first."""
    return (path[match.end() :] for match in re.finditer("/(?=.)", path))
