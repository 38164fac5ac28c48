"""Back up files that git could not restore, before a command changes them."""

from __future__ import annotations

import os
import shlex
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from platformdirs import user_state_path

from cg_plugin.disk.atomic import FileChange, write_all
from cg_plugin.git.repository import GitError, run
from cg_plugin.text import count


def back_up(tree: Path, contents: Mapping[str, bytes], added: Sequence[str] = ()) -> str | None:
    """Copy the files that differ from git's index, and return a message that says how to restore them.

    `contents` has the current content of the files that will change, and `added` the paths that will be
    created. The result is None if no backup was needed.
    """
    unsaved = sorted(contents.keys() - _unmodified_files(tree)) if contents else []
    if not unsaved:
        return None
    parent = user_state_path("context-tree", appauthor=False) / "backups"
    try:
        parent.mkdir(parents=True, exist_ok=True)
    except OSError:
        # A CI job may not have a writable home folder.
        parent = Path(tempfile.gettempdir())
    folder = Path(tempfile.mkdtemp(prefix=f"{tree.name}-{time.strftime('%Y%m%d-%H%M%S')}-", dir=parent))
    write_all([FileChange(folder / path, None, contents[path]) for path in unsaved])
    restore = shlex.join(["cp", "-R", f"{folder}/.", str(tree)])
    if added:
        restore += f" && {shlex.join(['rm', *(str(tree / path) for path in added)])}"
    return f"Backed up {count(len(unsaved), 'file')} with uncommitted content. To undo the change: {restore}"


def _unmodified_files(tree: Path) -> set[str]:
    """Return the files whose content is the same on disk and in git's index."""
    try:
        tagged = run(str(tree), "ls-files", "-z", "-v", "--cached", "--modified").split(b"\0")
    except GitError:
        return set()
    clean = {os.fsdecode(line[2:]) for line in tagged if line[:1] == b"H"}
    return clean - {os.fsdecode(line[2:]) for line in tagged if line[:1] != b"H"}
