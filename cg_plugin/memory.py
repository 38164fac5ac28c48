"""Keep Python's cycle collector away from the model, and the process small."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def gc_paused() -> Iterator[None]:
    """The model is millions of objects with no cycles: collecting among them doubles the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def give_back() -> None:
    """glibc keeps much of what was freed, and a fork would have it twice."""
    if sys.platform == "linux":
        import ctypes

        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)


class Sweeper:
    """Frees what a rebuild has replaced. For a large tree that takes a second, so it waits for a lull."""

    _LULL, _MOST_WAITING = 1.0, 4

    def __init__(self) -> None:
        self._timer: threading.Timer | None = None
        self._waiting = 0

    def hold(self) -> None:
        """Before a rebuild."""
        if self._timer:
            self._timer.cancel()
        if self._waiting >= self._MOST_WAITING:
            self._sweep()
        gc.disable()

    def soon(self) -> None:
        self._waiting += 1
        self._timer = threading.Timer(self._LULL, self._sweep)
        self._timer.daemon = True
        self._timer.start()

    def _sweep(self) -> None:
        self._waiting = 0
        gc.collect()
        gc.enable()
