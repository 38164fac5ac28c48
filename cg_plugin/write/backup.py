"""Keep a copy of what git could not restore, before it is changed."""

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


def back_up(tree: Path, contents: Mapping[str, bytes], added: Sequence[str] = ()) -> str | None:
    """Returns how to go back, if a copy was needed."""
    unsaved = sorted(contents.keys() - _in_git(tree)) if contents else []
    if not unsaved:
        return None
    parent = user_state_path("context-tree", appauthor=False) / "backups"
    try:
        parent.mkdir(parents=True, exist_ok=True)
    except OSError:
        # A CI job may have no home to write to.
        parent = Path(tempfile.gettempdir())
    folder = Path(tempfile.mkdtemp(prefix=f"{tree.name}-{time.strftime('%Y%m%d-%H%M%S')}-", dir=parent))
    write_all([FileChange(folder / path, None, contents[path]) for path in unsaved])
    back = shlex.join(["cp", "-R", f"{folder}/.", str(tree)])
    back += f" && {shlex.join(['rm', *(str(tree / path) for path in added)])}" if added else ""
    return f"Git could not restore {len(unsaved)} of the files, so they are backed up. To go back: {back}"


def _in_git(tree: Path) -> set[str]:
    """Files that are exactly as git's index has them."""
    try:
        tagged = run(str(tree), "ls-files", "-z", "-v", "--cached", "--modified").split(b"\0")
    except GitError:
        return set()
    clean = {os.fsdecode(line[2:]) for line in tagged if line[:1] == b"H"}
    return clean - {os.fsdecode(line[2:]) for line in tagged if line[:1] != b"H"}
