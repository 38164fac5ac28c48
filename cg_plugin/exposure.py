"""Refuse a tree whose private files are in a folder that MkDocs publishes.

The plugin removes those files from its own builds, but any build without the plugin would publish them.
"""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from cg_plugin.checks.report import Report
from cg_plugin.errors import UsageError
from cg_plugin.files import names
from cg_plugin.files.patterns import matcher
from cg_plugin.files.reader import name_as_text
from cg_plugin.setup import Setup
from cg_plugin.sources.discover import is_private_tree
from cg_plugin.sources.working_folder.store import Store


def refuse_exposed_files(setup: Setup, report: Report | None = None) -> None:
    """Raise `UsageError` if MkDocs can reach a private file of the tree, directly or through a symbolic link.

    If `report` is given, a file with a masked secret counts as private too, unless the report fails the build.
    """
    if not setup.host:
        return
    tree = setup.folder
    secrets = report.sources.problems.get("secret", ()) if report and not report.failed else ()
    store = Store.of(tree)
    for docs in setup.host.folders:
        for entry, target in _reachable_from(docs):
            is_link = entry != docs
            # A docs_dir inside the tree holds the user's own pages, so it is no leak if the tree excludes it.
            overlaps_tree = tree.is_relative_to(target) or (is_link and target.is_relative_to(tree))
            private: list[Path] = []
            if overlaps_tree:
                private += _private_inside(setup)
                private += (tree / secret.at.path for secret in secrets)
            private += filter(Path.exists, private_siblings(setup))
            exposed = [path for path in private if _overlap(path, target)]
            if exposed and is_link:
                raise _exposure_error(entry, exposed[0], _how_to_unlink(entry))
            if exposed and overlaps_tree:
                raise _exposure_error(entry, exposed[0], _how_to_move(setup, exposed, target))
            if store and _overlap(store.path, target) and store.path.exists():
                remedy = _how_to_unlink(entry) if is_link else "Use another folder as 'docs_dir'."
                raise _exposure_error(entry, store.path, remedy)


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _how_to_unlink(link: Path) -> str:
    return f"Remove that link:\n\n  {_shell_command('rm', link)}"


def _exposure_error(entry: Path, example: Path, remedy: str) -> UsageError:
    return UsageError(
        f"Any build that does not run this plugin publishes all of '{os.path.relpath(entry)}', including private or "
        f"excluded files such as '{os.path.relpath(example)}'. {remedy}"
    )


def private_siblings(setup: Setup) -> Iterator[Path]:
    """Yield the paths at which Context Guard may keep private working state, one or two folders above the tree."""
    tree, configured = setup.folder, (setup.base / setup.options.tree).resolve()
    is_in_store = tree.parent.name == "content" or (tree / "manifest.json").exists()
    for parent in tree.parents[:2]:
        if is_in_store or parent.is_relative_to(configured) or (parent / "runtime-state.json").exists():
            yield from (parent / name for name in sorted(names.PRIVATE))


def _reachable_from(docs: Path) -> Iterator[tuple[Path, Path]]:
    """Yield `docs` and each symbolic link that MkDocs would follow from it, with the real path that it leads to."""
    entries, seen = [docs], set()
    for entry in entries:
        target = Path(os.path.realpath(entry))
        if target not in seen:
            seen.add(target)
            yield entry, target
            for folder, subfolders, files in os.walk(target):
                paths = (os.path.join(folder, name) for name in (*subfolders, *files))
                entries += map(Path, sorted(filter(os.path.islink, paths)))


def _private_inside(setup: Setup) -> Iterator[Path]:
    """Yield the tree's private and excluded files and folders."""
    tree, is_excluded = setup.folder, matcher(setup.options.exclude_patterns)
    for folder, subfolders, files in os.walk(tree):
        subfolders[:] = sorted(name for name in subfolders if name != ".git")
        if is_private_tree(Path(folder)):
            yield Path(folder)
        for name in (*subfolders, *sorted(files)):
            path = Path(folder, name)
            tree_path = "/".join(
                name_as_text(part, setup.options.encoding) for part in path.relative_to(tree).parts
            )
            if name in subfolders:
                tree_path += "/"
            if name.lower() in names.PRIVATE or is_excluded(tree_path):
                yield path


def _how_to_move(setup: Setup, exposed: Sequence[Path], docs: Path) -> str:
    """Return instructions, with a shell command, for moving the tree out of the published folder."""
    source = Path(os.path.commonpath([setup.folder, *exposed]))
    candidates = (
        setup.base / (f"{source.name}-{number}" if number > 1 else source.name) for number in count(1)
    )
    destination = next(path for path in candidates if not os.path.lexists(path))
    command = _shell_command("mv", source, destination)
    if source == docs and setup.options.mount and not is_private_tree(docs):
        # The user's own pages are in the same folder as the tree's files, and must stay there.
        private = {path.relative_to(docs).parts[0] for path in exposed}
        entries = [
            docs / name for name in sorted(os.listdir(docs)) if name in private or _is_part_of_a_tree(name)
        ]
        command = f"{_shell_command('mkdir', destination)} && {_shell_command('mv', *entries, destination)}"
    elif source == docs:
        command += f" && {_shell_command('mkdir', docs)} && {_shell_command('touch', docs / '.gitkeep')}"
    option = (destination / setup.folder.relative_to(source)).relative_to(setup.base).as_posix()
    return f"Move the tree out, and then set the plugin's 'tree' option to '{option}':\n\n  {command}"


def _is_part_of_a_tree(name: str) -> bool:
    fixed_names = (
        names.ROOT_INDEX,
        "memory.md",
        "nodes",
        "unassigned",
        *names.KIND_FOLDERS,
        *names.METADATA_FILES,
    )
    return name.lower() in fixed_names or bool(names.NODE_FOLDER.match(name))


def _shell_command(program: str, *paths: Path) -> str:
    return shlex.join([program, *map(os.path.relpath, paths)])
