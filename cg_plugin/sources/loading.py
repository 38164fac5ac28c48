"""Read a tree from its folder, whatever its source. A problem in a user's file is recorded instead of raised."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cg_plugin.errors import UsageError
from cg_plugin.files.exclusion import unmatched_patterns, unmatched_problem
from cg_plugin.files.names import folder_kind
from cg_plugin.files.patterns import matcher
from cg_plugin.files.reader import Files, PathFilter
from cg_plugin.memory import gc_paused
from cg_plugin.model import Tree
from cg_plugin.options import ExcludePattern, read_options
from cg_plugin.sources import working_folder
from cg_plugin.sources.discover import is_private_tree, locate_tree, source_of


def load_tree(
    path: str | os.PathLike[str],
    *,
    exclude: Sequence[str | Mapping[str, object]] = (),
    encoding: str | None = None,
) -> Tree:
    """Read the tree in or below `path`, leaving out what the .gitignore-style `exclude` patterns match.

    `encoding` is used for the files that are not UTF-8.
    Raises `UsageError` if there is not exactly one tree, or if a pattern matches nothing and is not written as
    `{"pattern": ..., "optional": True}`.
    """
    options = read_options({"exclude": exclude, "encoding": encoding})
    folder, named_map = locate_tree(path)
    with gc_paused():
        tree = read_tree(folder, options.exclude, options.encoding, named_map=named_map)
    refuse_unmatched_patterns(tree)
    return tree


def read_tree(
    folder: Path,
    exclude: Sequence[ExcludePattern] = (),
    encoding: str | None = None,
    overlay: Mapping[str, bytes | None] | None = None,
    named_map: Path | None = None,
) -> Tree:
    """Read the tree whose top folder is `folder`.

    `overlay` maps paths to contents that replace those on disk, with None for a file or folder that is treated as
    absent. `named_map` is the map to read a working folder with, instead of the one that it would choose.
    """
    source, patterns = source_of(folder), matcher([entry.pattern for entry in exclude])
    files = Files(
        str(folder), PathFilter(patterns, source.may_read, is_private_tree), encoding, overlay or {}
    )
    tree = working_folder.read(files, named_map) if named_map else source.read(files)
    unmatched = unmatched_patterns(exclude, files, [*tree.items_by_path, *filter(folder_kind, files.hidden)])
    sources = replace(
        files.finish(),
        capabilities=source.CAPABILITIES,
        unmatched_patterns=unmatched,
        elsewhere=tree.sources.elsewhere,
        named_map=named_map,
        notices=tree.sources.notices,
    )
    return tree.model_copy(update={"generated": bool(source.CAPABILITIES.edit_elsewhere), "sources": sources})


def refuse_unmatched_patterns(tree: Tree) -> None:
    """Raise `UsageError` if an `exclude` pattern matches nothing.

    A caller that runs no rules uses this, so that it does not print the files that a mistyped pattern should have
    hidden.
    """
    if patterns := tree.sources.unmatched_patterns:
        pattern, suggestion = next(iter(patterns.items()))
        problem = unmatched_problem(tree.root.location, pattern, suggestion)
        raise UsageError(f"unmatched-exclude: {problem.message} {problem.remedy}")
