"""Lock the trees that a command edits, and write the command's changes."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from cg_plugin.disk.atomic import FileChange, write_all
from cg_plugin.disk.journal import locked_tree
from cg_plugin.disk.lock import locked_without_writing
from cg_plugin.errors import UsageError
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.history.used_ids import note_new_records
from cg_plugin.setup import Setup
from cg_plugin.text import printable


@contextmanager
def editing(setups: Sequence[Setup]) -> Iterator[None]:
    """Wait until no other command is editing these trees, in this worktree or in another of their repository.

    Take the snapshot inside this block, so that two commands never take the same id.
    """
    trees, repositories = sorted({setup.folder for setup in setups}), set()
    for tree in trees:
        with suppress(GitError):
            repositories.add(open_repository(str(tree)).common_folder)
    with ExitStack() as locks:
        for folder in sorted(repositories):
            locks.enter_context(locked_without_writing(folder))
        for tree in trees:
            try:
                notes = locks.enter_context(locked_tree(tree))
            except OSError as error:
                raise UsageError(
                    f"Cannot write in '{tree}': {error.strerror}. Nothing was changed."
                ) from None
            sys.stderr.writelines(printable(f"context-tree: {note}\n") for note in notes)
        yield


def save(tree: Path, changes: Sequence[FileChange]) -> None:
    """Write the changes. Call this inside `editing`."""
    write_all(changes, tree)
    created = (each.path for each in changes if each.old is None and each.path.is_relative_to(tree))
    note_new_records(str(tree), (path.relative_to(tree).as_posix() for path in created))
