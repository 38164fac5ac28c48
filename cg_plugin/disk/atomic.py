"""Change several files, or none of them."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cg_plugin.disk.journal import JOURNAL, write_journal
from cg_plugin.disk.plan import Plan, Step, digest, move_into_place, read_file
from cg_plugin.errors import UsageError
from cg_plugin.signals import interruptible, uninterrupted


class FileChange(NamedTuple):
    """`old` is the content that the caller read, and `new` is the one to write. None means that there is no file."""

    path: Path
    old: bytes | None
    new: bytes | None
    # A file that is moved keeps the mode and the owner that it had at this path.
    moved_from: Path | None = None


def write_all(changes: Sequence[FileChange], tree: Path | None = None) -> None:
    """Write every change, or undo them all after an error or an interrupt.

    A caller that holds the lock of a `tree` passes it. The next command then undoes the change even after SIGKILL.
    """
    if tree:
        _refuse_symbolic_links(changes, tree)
    by_step = {_step(change): change for change in changes if change.old != change.new}
    missing = (each for each in _folders_above(step.path for step in by_step) if not each.exists())
    plan = Plan(list(by_step), sorted(missing))
    with interruptible():
        try:
            if tree:
                with _explained(tree / JOURNAL):
                    write_journal(tree, plan)
            _prepare(by_step)
            _carry_out(plan)
        except BaseException:
            _finish(plan, tree, undo=True)
            raise
        _finish(plan, tree, undo=False)


def saved_meanwhile(path: object) -> UsageError:
    return UsageError(f"{path} was saved just now by something else. Nothing was changed: try again.")


def _refuse_symbolic_links(changes: Sequence[FileChange], tree: Path) -> None:
    """The reader follows no link to a folder and no link out of the tree, so it would never see such a file."""
    paths = [change.path for change in changes if change.path.is_relative_to(tree)]
    folders = _folders_above(paths)
    for path in (*sorted(folder for folder in folders if tree in folder.parents), *paths):
        if path.is_symlink() and (path in folders or not path.resolve().is_relative_to(tree)):
            raise UsageError(
                f"'{path}' is a symbolic link, so what is written there would not be part of the "
                "tree. Replace the link with what it leads to. Nothing was changed."
            )


def _folders_above(paths: Iterable[Path]) -> set[Path]:
    parents = {path.parent for path in paths}
    return {folder for parent in parents for folder in (parent, *parent.parents)}


def _step(change: FileChange) -> Step:
    # A symbolic link to a file stays a link.
    path = change.path if change.new is None else change.path.resolve()
    return Step(path, digest(change.old), digest(change.new))


def _prepare(changes: Mapping[Step, FileChange]) -> None:
    """Do everything that needs disk space, so that only renaming is left."""
    for step, change in changes.items():
        source = change.moved_from or step.path
        with _explained(change.path):
            like = source.stat() if source.exists() else None
            if like and not (like.st_mode & 0o222 and os.access(source, os.W_OK)):
                raise PermissionError(0, "it is read-only")
            step.path.parent.mkdir(parents=True, exist_ok=True)
            for copy, content in ((step.old_copy, change.old), (step.new_copy, change.new)):
                if content is not None:
                    _write_copy(copy, content, like)


def _write_copy(copy: Path, content: bytes, like: os.stat_result | None) -> None:
    copy.unlink(missing_ok=True)
    with open(copy, "xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if like:
        for user in (like.st_uid, -1) if hasattr(os, "chown") else ():
            with suppress(PermissionError):
                os.chown(copy, user, like.st_gid)
        copy.chmod(stat.S_IMODE(like.st_mode))


def _carry_out(plan: Plan) -> None:
    # Deletions come last, so that the text of a file that is moved is always on the disk under a real name.
    for step in sorted(plan.steps, key=lambda step: step.after is None):
        with _explained(step.path):
            if digest(read_file(step.path)) != step.before:
                raise saved_meanwhile(step.path)
            if step.before is None:
                # This fails if the name was taken since the line above.
                step.path.touch(exist_ok=False)
                step.new_copy.replace(step.path)
            elif step.after is None:
                step.path.unlink()
            else:
                move_into_place(step.new_copy, step.path)


def _finish(plan: Plan, tree: Path | None, undo: bool) -> None:
    with uninterrupted():
        if undo:
            plan.undo()
        plan.clean_up()
        if tree:
            (tree / JOURNAL).unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from None
