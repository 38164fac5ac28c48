"""Share tasks between this process and others. A result is the same whoever works it out."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

from cg_plugin.errors import UsageError
from cg_plugin.memory import give_back

_State = TypeVar("_State")
_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
VARIABLE = "CONTEXT_TREE_WORKERS"
# How many processes are of use, and how many shares of work pay for one. A spawned worker
# must first import everything, and then holds a copy of its own of the state.
_LIMITS = {"fork": (8, 1), "spawn": (4, 8)}


def workers_for(shares: float) -> int:
    """How many other processes to start. A share is as much work as pays for a fork."""
    if given := os.environ.get(VARIABLE):
        if not given.isdecimal() or not 0 < int(given) <= 60:
            raise UsageError(f"{VARIABLE} is '{given}', and should be a number from 1 to 60.")
        return int(given) - 1
    if shares < 2:
        return 0
    most, price = _LIMITS[_method()]
    return max(min(_cores(), most, int(shares / price)) - 1, 0)


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # A container may have all of a machine's cores, for a part of the time.
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, -(-quota // period))
    return cores


def is_forked() -> bool:
    """Whether a worker has this process's objects without being sent them."""
    return _method() == "fork"


def _method() -> str:
    import multiprocessing

    is_spawned = sys.platform != "linux" or multiprocessing.get_start_method(allow_none=True) == "spawn"
    return "spawn" if is_spawned else "fork"


class Shared(Generic[_State, _Task, _Result]):
    """Whoever is free takes the next task. With no worker, a task is done when its result is asked for.

    A task that raises in a worker is done again here, so that the error is this process's own.
    `on_loss` hears of a worker that died, and its tasks are then done here. With none, that is an error.
    Workers that are `apart` are spawned on any system. A fork soon has a copy of each page that either side reads.
    A worker rests once it holds `ahead` bytes of results. They are fetched whenever one is waited for.
    """

    def __init__(
        self,
        do: Callable[[_State, _Task], _Result],
        state: _State,
        tasks: Sequence[_Task],
        on_loss: Callable[[str], None] | None = None,
        apart: bool = False,
        ahead: float = 64 << 20,
    ) -> None:
        self._apart, self._ahead = apart, ahead
        self._do, self._state, self._tasks, self._on_loss = do, state, tasks, on_loss
        self._own: dict[int, _Result] = {}
        # Still pickled. Empty for a task that raised.
        self._received: dict[int, bytes] = {}
        # Each process, by the connection that it sends on.
        self._workers: dict[Any, Any] = {}
        # No worker needs to do the tasks before this one.
        self._wanted = 0
        self._is_closed = False

    def __enter__(self) -> Shared[_State, _Task, _Result]:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_workers(self, count: int) -> None:
        """Where the system grants none, this process does it all."""
        count = 0 if self._is_closed else min(count, len(self._tasks) - self._wanted)
        if count <= 0:
            return
        work = self._do, self._state, self._tasks
        with suppress(OSError, ImportError, AssertionError, pickle.PicklingError), ExitStack() as pipes:
            give_back()
            if self._context.get_start_method() == "fork":
                for _ in range(count):
                    self._start(work)
                return
            # Not as an argument: `start` would wait for ever for a process that died before it had read it all.
            inputs = []
            with suppress(OSError):
                for _ in range(count):
                    theirs, ours = map(pipes.enter_context, self._context.Pipe(duplex=False))
                    with theirs:
                        self._start(theirs)
                    inputs.append(ours)
            # Only now, while they start.
            data = pickle.dumps(work, pickle.HIGHEST_PROTOCOL)
            for ours in inputs:
                with suppress(OSError):
                    ours.send_bytes(data)

    def _start(self, given: object) -> None:
        with _starting():
            # The first lock starts a process too, multiprocessing's own, and that lifts the block on interrupts.
            first = self._take()
        ours, theirs = self._context.Pipe(duplex=False)
        arguments = given, first, self._next, theirs, self._ahead
        process = self._context.Process(target=_work, args=arguments, daemon=True)
        with theirs, _starting():
            process.start()
            self._workers[ours] = process

    def has_workers(self) -> bool:
        """Whether any is still at work."""
        while self._workers and self._receive(0):
            pass
        return bool(self._workers)

    def result(self, number: int) -> _Result:
        """Once for each task."""
        while self._workers and number not in self._own and number not in self._received:
            if not self._receive(0):
                taken = self._take()
                if taken is not None and taken < len(self._tasks):
                    self._own[taken] = self._do(self._state, self._tasks[taken])
                else:
                    self._receive(0 if taken is None else None)
        self._wanted = max(self._wanted, number + 1)
        if number in self._own:
            return self._own.pop(number)
        data = self._received.pop(number, b"")
        return pickle.loads(data) if data else self._do(self._state, self._tasks[number])

    def close(self) -> None:
        self._is_closed = True
        for connection, process in self._workers.items():
            process.kill()
            process.join()
            connection.close()
        self._workers = {}

    @cached_property
    def _context(self) -> Any:
        import multiprocessing

        return multiprocessing.get_context("spawn" if self._apart else _method())

    @cached_property
    def _next(self) -> Any:
        return self._context.Value("i", 0)

    def _take(self) -> int | None:
        return _take(self._next, 0.1, self._wanted)

    def _receive(self, timeout: float | None) -> bool:
        from multiprocessing.connection import wait

        ready: list[Any] = wait(list(self._workers), timeout)
        for connection in ready:
            try:
                message = connection.recv_bytes()
                self._received[int.from_bytes(message[:4])] = message[4:]
            except (EOFError, OSError):
                process = self._workers.pop(connection)
                connection.close()
                process.join()
                if process.exitcode:
                    self._lose(process.exitcode)
                    break
        return bool(ready)

    def _lose(self, status: int) -> None:
        self.close()
        how = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
        message = f"A worker process {how}. If memory is short, {VARIABLE}=1 needs the least."
        if not self._on_loss:
            raise UsageError(message)
        self._on_loss(message)


def _take(counter: Any, timeout: float | None, least: int = 0) -> int | None:
    """None if a worker holds the lock, and may have died with it."""
    if not counter.get_lock().acquire(timeout=timeout):
        return None
    try:
        counter.value = max(counter.value, least) + 1
        return int(counter.value) - 1
    finally:
        counter.get_lock().release()


@contextmanager
def _starting() -> Iterator[None]:
    """A worker neither runs the user's script again, nor takes a `signal.py` in this folder for Python's."""
    main, safe_path = sys.modules["__main__"], os.environ.get("PYTHONSAFEPATH", "")
    with _interrupts_held(), warnings.catch_warnings():
        # Of a fork beside a thread. Ours wait for git or for a browser, and hold no lock that a task needs.
        warnings.simplefilter("ignore", DeprecationWarning)
        sys.modules["__main__"], os.environ["PYTHONSAFEPATH"] = ModuleType("__main__"), "1"
        try:
            yield
        finally:
            # Empty is as good as unset, and cannot trip a thread that is copying the environment.
            sys.modules["__main__"], os.environ["PYTHONSAFEPATH"] = main, safe_path


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A new process inherits the block. Here it is not enough, since any other thread may take the signal."""
    heard: list[object] = []
    with ExitStack() as undo:
        undo.callback(lambda: signal.raise_signal(signal.SIGINT) if heard else None)
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT):
            handler = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
            undo.callback(signal.signal, signal.SIGINT, handler)
        if mask := getattr(signal, "pthread_sigmask", None):
            undo.callback(mask, signal.SIG_SETMASK, mask(signal.SIG_BLOCK, [signal.SIGINT]))
        yield


def _work(given: Any, first: int | None, counter: Any, connection: Any, ahead: float) -> None:
    from queue import Queue

    def send() -> None:
        with suppress(OSError):
            for message in iter(waiting.get, None):
                connection.send_bytes(message)
                waiting.task_done()
        # Freeing the state would take as long as many tasks.
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # A pipe holds little, and the next task need not wait for it.
    waiting: Queue[bytes | None] = Queue()
    # In bytes, since the queue was last empty.
    queued = 0
    sender = threading.Thread(target=send, daemon=True)
    sender.start()
    # The other end waits whenever the sender does.
    sys.setswitchinterval(0.0005)
    gc.disable()
    try:
        do, state, tasks = given if isinstance(given, tuple) else pickle.loads(given.recv_bytes())
    except Exception:
        # The other end has stopped, or has a class that only it can import. Then it does the tasks.
        os._exit(0)
    number = _take(counter, None) if first is None else first
    while number is not None and number < len(tasks):
        gc.freeze()
        data = b""
        with suppress(Exception):
            data = pickle.dumps(do(state, tasks[number]), pickle.HIGHEST_PROTOCOL)
        queued = len(data) + (0 if waiting.empty() else queued)
        waiting.put(number.to_bytes(4) + data)
        if queued > ahead:
            waiting.join()
        gc.collect()
        number = _take(counter, None)
    waiting.put(None)
    sender.join()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)
