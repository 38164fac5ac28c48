"""Find the maps that Context Guard keeps in git's common directory, and the working folder that they belong to.

context-guard/main/map.json                     the shared map
context-guard/session-memory/<hash>/map.json    one session's private copy
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cg_plugin.files.limits import RefusedError
from cg_plugin.files.reader import read_bytes
from cg_plugin.git.repository import GitError, open_repository, run

MAP = "map.json"
WORKING_FOLDER = ".codex/context"
_STORE, _SHARED, _COPIES = "context-guard", "main", "session-memory"


@dataclass(frozen=True)
class Store:
    """The folder `context-guard`, which all worktrees of a repository share. It need not exist."""

    path: Path

    @classmethod
    def of(cls, folder: Path) -> Store | None:
        """Return the store of a working folder, or of the folder of a map in the store.

        Only the working folder at the top of a worktree has one. Any other is a sample or a copy.
        """
        if store := cls.containing(folder):
            return store
        top = folder.parent.parent
        if folder != top / WORKING_FOLDER or not os.path.exists(top / ".git"):
            return None
        try:
            return cls(open_repository(str(top)).common_folder / _STORE)
        except GitError:
            # git is not installed, or distrusts a repository that another user owns.
            return cls(top / ".git" / _STORE)

    @classmethod
    def containing(cls, folder: Path) -> Store | None:
        """Return the store if this is the folder of its shared map or of a private copy."""
        if is_private_copy(folder):
            return cls(folder.parent.parent)
        is_shared = folder.parts[-2:] == (_STORE, _SHARED) and os.path.exists(folder.parent.parent / "HEAD")
        return cls(folder.parent) if is_shared else None

    @property
    def shared_map(self) -> Path:
        return self.path / _SHARED / MAP

    def has_shared_map(self) -> bool:
        """Return whether the shared map replaces the seed.

        One that cannot be read does, so that the user gets an error and not the outdated seed.
        """
        data = read_json(self.shared_map)
        return os.path.lexists(self.shared_map) if data is None else data.get("root") is not None

    def private_copies(self) -> list[Path]:
        """Return the map of each session, the most recently changed first."""
        changed = {}
        for path in sorted(self.path.glob(f"{_COPIES}/*/{MAP}")):
            with suppress(OSError):
                changed[path] = path.stat().st_mtime_ns
        return sorted(changed, key=lambda path: -changed[path])

    def working_folders(self, map_folder: Path) -> list[Path]:
        """Return where the bug files that go with a map may be: in its session's worktree, or else the main one."""
        return [
            top / WORKING_FOLDER for top in (self._session_worktree(map_folder), self._main_worktree()) if top
        ]

    def _session_worktree(self, map_folder: Path) -> Path | None:
        from hashlib import sha256

        sessions = (read_json(self.path / "workbench-bindings.json") or {}).get("sessions")
        for session, binding in sessions.items() if isinstance(sessions, dict) else ():
            with suppress(KeyError, TypeError, ValueError):
                if sha256(f"{session}\0{binding['worktreeId']}".encode()).hexdigest() == map_folder.name:
                    top = Path(binding["worktreeRoot"])
                    # The path is absolute, so it leads to the original if the repository was copied.
                    return top if Store.of(top / WORKING_FOLDER) == self else None
        return None

    def _main_worktree(self) -> Path | None:
        common = self.path.parent
        if common.name == ".git":
            return common.parent
        try:
            # A submodule's git directory knows its worktree.
            return Path(os.fsdecode(run(str(common), "rev-parse", "--show-toplevel")).removesuffix("\n"))
        except GitError:
            return None


def is_private_copy(folder: Path) -> bool:
    return folder.parts[-3:-1] == (_STORE, _COPIES)


def read_json(path: Path) -> dict[str, object] | None:
    """Return the JSON object in a file, or None if there is none."""
    with suppress(OSError, RefusedError, ValueError, RecursionError):
        data = json.loads(read_bytes(str(path)))
        return data if isinstance(data, dict) else None
    return None
