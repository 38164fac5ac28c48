"""The signals that ask a process to stop."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from types import FrameType

_INTERRUPTS = [each for each in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", None)) if each]


def interruptible() -> AbstractContextManager[None]:
    """Make SIGTERM and SIGHUP raise KeyboardInterrupt, as Ctrl+C does, so that clean-up code runs."""
    return _handled_by(signal.default_int_handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Delay an interrupt until the block has ended."""
    received: list[int] = []
    try:
        with _handled_by(lambda number, _: received.append(number)):
            yield
    finally:
        if received:
            signal.raise_signal(received[0])


@contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    with ExitStack() as restore:
        for each in _INTERRUPTS if threading.current_thread() is threading.main_thread() else ():
            # A signal that is ignored, as under nohup, stays ignored.
            if signal.getsignal(each) != signal.SIG_IGN:
                restore.callback(signal.signal, each, signal.signal(each, handler))
        yield
