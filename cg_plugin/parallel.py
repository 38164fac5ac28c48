"""Apply a function to many items on several cores."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from cg_plugin.errors import UsageError, log

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_VARIABLE = "CONTEXT_TREE_WORKERS"
_MAX_WORKERS = 8
_ITEMS_PER_WORKER = 150
# A chunk's results are sent together, and later results wait in memory for them. The largest pages of a site are
# adjacent, so a larger chunk needs much more memory.
_CHUNK_SIZE = 5

# Only a worker has these: the function and the items.
_job: tuple[Callable[[Any], Any], Sequence[Any]]


def parallel_map(
    function: Callable[[_Item], _Result], items: Sequence[_Item]
) -> Generator[_Result, None, None]:
    """Yield the results in order, as `map` does. Close the generator to stop the workers early.

    Workers are forked, so only the results have to be picklable. If a worker dies, this process does the rest.
    """
    workers, done = worker_count(len(items)), 0
    if workers > 1:
        try:
            pool = ProcessPoolExecutor(
                workers, multiprocessing.get_context("fork"), _start_worker, (function, items)
            )
            try:
                for result in pool.map(_apply, range(len(items)), chunksize=_CHUNK_SIZE):
                    yield result
                    done += 1
            finally:
                pool.shutdown(cancel_futures=True)
        except (BrokenProcessPool, OSError, NotImplementedError):
            log.info("context-tree: A worker process died or could not start, so one process does the rest.")
    yield from map(function, items[done:])


def worker_count(items: int) -> int:
    given = os.environ.get(_VARIABLE)
    if given and not (given.isdecimal() and 1 <= int(given) <= 60):
        raise UsageError(f"{_VARIABLE} is '{given}', and should be a number from 1 to 60.")
    if sys.platform != "linux":
        # Forking is unsafe on macOS, and Windows does not have it.
        return 1
    return int(given) if given else min(_usable_cores(), _MAX_WORKERS, items // _ITEMS_PER_WORKER)


def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0))
    # A container may see all of a machine's cores, but get only a share of their time.
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, -(-quota // period))
    return cores


def _start_worker(function: Callable[[Any], Any], items: Sequence[Any]) -> None:
    global _job
    _job = function, items
    # The parent handles Ctrl+C, and shuts the pool down.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for its next task for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


def _apply(index: int) -> Any:
    function, items = _job
    return function(items[index])
