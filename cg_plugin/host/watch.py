"""Tell MkDocs' server when the tree changes.

Its own watcher spends as long on a tree of 5,000 files as our rebuild does, and keeps at it during the rebuild.
This one rests then, skips what the reader skips, and touches one file for the server to watch. Looking at a large
tree takes long and is done seldom, so between two looks it keeps an eye on the files that are likely to be saved.
"""

from __future__ import annotations

import os
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from cg_plugin.sources.names import is_ignored

_State = tuple[int, int]
_PAUSE, _SERVER_START, _LIKELY = 0.05, 1.0, 50


class Watcher:
    def __init__(self, paths: set[Path], since: int) -> None:
        """Files and folders, which need not exist yet. The caller may add to them.

        The first build began at `since`, in nanoseconds, and may have missed what was saved later.
        """
        self._paths = paths
        self.building = threading.Event()
        self._stopped = threading.Event()
        self._temporary = tempfile.TemporaryDirectory(prefix="context-tree-")
        self.signal = Path(self._temporary.name, "changed")
        self.signal.touch()
        self.after_signal: Callable[[], None] = lambda: None
        self._likely: deque[str] = deque(maxlen=_LIKELY)
        found, now = dict(_states([str(path) for path in paths])), time.time_ns()
        self._seen = {path: state for path, state in found.items() if not since <= state[0] <= now}
        # The server is not yet watching the signal.
        due = time.monotonic() + _SERVER_START if self._seen != found else 0.0
        threading.Thread(target=self._run, args=(due,), daemon=True).start()

    def expect(self, path: str) -> None:
        """A file whose page is open, or that was just saved."""
        self._likely.append(path)

    def stop(self) -> None:
        self._stopped.set()
        self._temporary.cleanup()

    def _run(self, due: float) -> None:
        rest = 0.0
        while not self._stopped.wait(_PAUSE):
            started = time.monotonic()
            if self.building.is_set():
                # The pages that are reloaded after it come first.
                due = started + rest / 4
            elif self._glance():
                due = started + 1
            elif started >= due:
                self._look()
                rest = 4 * (time.monotonic() - started)
                due = time.monotonic() + rest

    def _glance(self) -> bool:
        # A look may have the state of a link itself, and would never agree with that of its file.
        likely = [
            path for path in set(self._likely.copy()) if path in self._seen and not os.path.islink(path)
        ]
        changed = {path: state for path, state in _file_states(likely) if self._seen[path] != state}
        if changed:
            self._tell(self._seen | changed)
        return bool(changed)

    def _look(self) -> None:
        now: dict[str, _State] = {}
        for path, state in _states([str(path) for path in self._paths.copy()]):
            now[path] = state
            if len(now) % 500 == 0 and (self.building.is_set() or self._glance()):
                return
        if now != self._seen:
            for path in [path for path, state in now.items() if self._seen.get(path) != state][:_LIKELY]:
                self.expect(path)
            self._tell(now)

    def _tell(self, seen: dict[str, _State]) -> None:
        self._seen = seen
        with suppress(OSError):
            self.signal.write_text(str(time.time_ns()))
            self.after_signal()


def _file_states(paths: list[str]) -> Iterator[tuple[str, _State]]:
    for path in filter(os.path.isfile, paths):
        with suppress(OSError):
            state = os.stat(path)
            yield path, (state.st_mtime_ns, state.st_size)


def _states(roots: list[str]) -> Iterator[tuple[str, _State]]:
    yield from _file_states(roots)
    folders = roots.copy()
    for folder in folders:
        with suppress(OSError):
            for entry in list(os.scandir(folder)):
                if is_ignored(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    state = entry.stat(follow_symlinks=False)
                    yield entry.path, (state.st_mtime_ns, state.st_size)
