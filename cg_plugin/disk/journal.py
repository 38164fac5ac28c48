"""A tree's write lock and its journal. The journal holds the plan of the change that is being written.

Both files lie in the tree, which is the one place that every writer is sure to share.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cg_plugin.disk.lock import locked
from cg_plugin.disk.plan import Plan, Step
from cg_plugin.errors import UsageError
from cg_plugin.signals import interruptible

LOCK = ".context-tree.lock"
JOURNAL = ".context-tree-journal.json"


@contextmanager
def locked_tree(tree: Path, wait: bool = True) -> Iterator[list[str]]:
    """Take the tree's write lock, and recover from a killed writer. Yields what the user should know of that."""
    with interruptible(), locked(tree / LOCK, wait):
        yield _recover(tree)


def recover(tree: Path) -> list[str]:
    """Do the same for a command that only reads. It waits only while files are being replaced."""
    is_changing = (tree / JOURNAL).exists()
    if is_changing or (tree / LOCK).exists():
        try:
            with locked_tree(tree, wait=is_changing) as notes:
                return notes
        except OSError as error:
            if is_changing:
                raise UsageError(
                    f"A change to '{tree}' is half made, and cannot be undone: {error}"
                ) from None
    return []


def write_journal(tree: Path, plan: Plan) -> None:
    """Paths are relative, since a container may see the tree at another path. Files outside it are left out."""
    steps = [(_relative(step.path, tree), *step[1:]) for step in plan.steps if _is_inside(step.path, tree)]
    folders = [_relative(folder, tree) for folder in plan.folders if _is_inside(folder, tree)]
    with open(tree / JOURNAL, "x", encoding="ascii") as file:
        json.dump({"steps": steps, "folders": folders}, file)
        file.flush()
        os.fsync(file.fileno())


def _read_journal(tree: Path) -> Plan:
    # A writer that was killed before its journal was complete had not changed anything yet.
    with suppress(ValueError, KeyError, TypeError):
        data = json.loads((tree / JOURNAL).read_bytes())
        steps = [Step(tree / path, before, after) for path, before, after in data["steps"]]
        folders = [tree / path for path in data["folders"]]
        # A journal may have come with a clone, so it is trusted with nothing outside the tree.
        if all(_is_inside(path, tree) for path in (*(step.path for step in steps), *folders)):
            return Plan(steps, folders)
    return Plan([], [])


def _recover(tree: Path) -> list[str]:
    if not (tree / JOURNAL).exists():
        return []
    plan, notes = _read_journal(tree), []
    if not plan.is_done():
        notes.append(f"A command was killed while it was writing to '{tree}'. Its change has been undone.")
        for step in plan.undo():
            notes.append(f"'{step.path}' has changed since then, and was left as it is.")
            earlier = step.path.with_name(f"{step.path.name}.orig")
            if step.old_copy.exists() and not os.path.lexists(earlier):
                step.old_copy.rename(earlier)
                notes.append(f"Its text from before the command is in '{earlier}'.")
    plan.clean_up()
    (tree / JOURNAL).unlink()
    return notes


def _is_inside(path: Path, tree: Path) -> bool:
    real = path.resolve()
    return real.is_relative_to(tree) and ".git" not in _relative(real, tree).lower().split("/")


def _relative(path: Path, tree: Path) -> str:
    return path.relative_to(tree).as_posix()
