"""The plan of a change to several files. It holds enough to undo the change from any point."""

from __future__ import annotations

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple


class Step(NamedTuple):
    """The change to one file, with the digests of its content before and after. None means that there is no file."""

    path: Path
    before: str | None
    after: str | None

    @property
    def old_copy(self) -> Path:
        return self._temporary("old")

    @property
    def new_copy(self) -> Path:
        return self._temporary("new")

    def _temporary(self, suffix: str) -> Path:
        # The name is always the same, so a later write to this file removes a copy that was left behind.
        name = sha256(os.fsencode(self.path.name)).hexdigest()[:12]
        return self.path.with_name(f".context-tree-{name}-{suffix}.tmp")


class Plan(NamedTuple):
    steps: list[Step]
    # The folders that the change creates, parents first.
    folders: list[Path]

    def is_done(self) -> bool:
        return all(digest(read_file(step.path)) == step.after for step in self.steps)

    def undo(self) -> list[Step]:
        """Restore each file that was changed. Return the steps whose file somebody else has saved since."""
        saved_since = []
        for step in reversed(self.steps):
            content = read_file(step.path)
            if step.new_copy.exists() and step.before is None:
                # The step was not carried out. At most it reserved the name with an empty file.
                if content == b"":
                    step.path.unlink()
            elif digest(content) == step.after and step.before is None:
                step.path.unlink()
            elif digest(content) == step.after and step.old_copy.exists():
                move_into_place(step.old_copy, step.path)
            elif digest(content) != step.before:
                saved_since.append(step)
        return saved_since

    def clean_up(self) -> None:
        """Remove the temporary copies, and the new folders that are empty."""
        for step in self.steps:
            for copy in (step.new_copy, step.old_copy):
                with suppress(OSError):
                    copy.unlink()
        for folder in reversed(self.folders):
            with suppress(OSError):
                folder.rmdir()


def read_file(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def digest(content: bytes | None) -> str | None:
    return None if content is None else sha256(content).hexdigest()


def move_into_place(copy: Path, path: Path) -> None:
    if path.exists() and path.stat().st_uid != copy.stat().st_uid:
        # Only root can give a file away, so another user's file is overwritten in order to keep its owner.
        path.write_bytes(copy.read_bytes())
    else:
        copy.replace(path)
