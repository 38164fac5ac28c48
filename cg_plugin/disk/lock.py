"""Let one process at a time work on a folder."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[None]:
    """Hold the lock file `path`. Without `wait`, raise TimeoutError if another process holds it."""
    from filelock import FileLock

    # The mode lets every user who shares the folder open the file.
    with FileLock(path, mode=0o666, blocking=wait):
        try:
            yield
        finally:
            # Otherwise it would stay in the user's project.
            with suppress(OSError):
                path.unlink()


@contextmanager
def locked_without_writing(folder: Path) -> Iterator[None]:
    """Lock a folder that a sandbox may have made read-only, such as `.git`."""
    if sys.platform == "win32":
        with locked(folder / "context-tree.lock"):
            yield
        return
    import fcntl

    with ExitStack() as stack:
        descriptor = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        # Some network file systems cannot lock a folder.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
