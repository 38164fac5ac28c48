"""Tell MkDocs' server when a tree, its git history or its configuration changes.

The server's own watcher scans every half second, even during a rebuild, which slows a large tree's rebuild by half.
This one pauses during a rebuild, scans a large tree less often, and skips the files that the reader ignores.
The server watches a single file, which this watcher rewrites after each change.
"""

from __future__ import annotations

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from cg_plugin.files.names import is_ignored
from cg_plugin.git.repository import GitError, open_repository

# A file's modification time in nanoseconds, and its size.
_FileState = tuple[int, int]
_MIN_PAUSE_SECONDS = 0.2
_SERVER_START_SECONDS = 1.0


class Watcher:
    def __init__(
        self, paths: set[Path], build_start: int, find_more: Callable[[], Iterable[Path]] = tuple
    ) -> None:
        """Watch these files and folders. They need not exist yet, and the caller may add to the set.

        `build_start` is when the first build began, in nanoseconds. A file that was saved after that counts as changed.
        `find_more` is called before each scan, for files whose names are not known in advance.
        """
        self._paths, self._find_more = paths, find_more
        self.is_building = threading.Event()
        self._is_stopped = threading.Event()
        self._folder = tempfile.TemporaryDirectory(prefix="context-tree-")
        self.signal_file = Path(self._folder.name, "changed")
        self.signal_file.touch()
        states, now = self._states(), time.time_ns()
        self._known_states = {
            path: state for path, state in states.items() if not build_start <= state[0] <= now
        }
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._is_stopped.set()
        self._folder.cleanup()

    def _states(self) -> dict[str, _FileState]:
        return dict(_scan(self._paths.union(self._find_more())))

    def _run(self) -> None:
        # At first the server is not watching the signal file yet.
        pause = _SERVER_START_SECONDS
        while not self._is_stopped.wait(pause):
            start = time.monotonic()
            if not self.is_building.is_set() and (states := self._states()) != self._known_states:
                self._known_states = states
                with suppress(OSError):
                    self.signal_file.write_text(str(time.time_ns()))
            # Pause for long enough that scanning takes at most a fifth of the time.
            pause = max(_MIN_PAUSE_SECONDS, 4 * (time.monotonic() - start))


def git_paths(folder: Path) -> list[Path]:
    """Return the files and folders that change when the folder's repository gets a commit, a checkout or a tag."""
    try:
        repository = open_repository(str(folder))
    except GitError:
        # `git init` would create one of these.
        return [each / ".git" / "HEAD" for each in (folder, *folder.parents)]
    shared = ("refs/heads", "refs/tags", "packed-refs", "reftable", "shallow")
    return [
        *(repository.git_folder / name for name in ("HEAD", "reftable")),
        *(repository.common_folder / name for name in shared),
    ]


def _scan(roots: Iterable[Path]) -> Iterator[tuple[str, _FileState]]:
    """Yield the path and the state of each file at or below the roots, except ignored files."""
    paths = [str(root) for root in roots if os.path.isfile(root)]
    for root in roots:
        for folder, subfolders, files in os.walk(root):
            subfolders[:] = [name for name in subfolders if not is_ignored(name)]
            paths += (os.path.join(folder, name) for name in files if not is_ignored(name))
    for path in paths:
        with suppress(OSError):
            state = os.stat(path)
            yield path, (state.st_mtime_ns, state.st_size)
