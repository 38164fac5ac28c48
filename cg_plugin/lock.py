"""Let one process at a time work on a folder. The system releases the lock if the process is killed."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits its turn, and leaves no file behind."""
    while True:
        with open(path, "ab") as file:
            if sys.platform == "win32":
                import msvcrt

                try:
                    msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                except OSError:
                    continue
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
            # The one before us removes the file as it leaves: then we hold a lock that nobody else can see.
            try:
                if not os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                    continue
            except FileNotFoundError:
                continue
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()
            return
