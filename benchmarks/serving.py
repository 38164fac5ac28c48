"""Measure how long an author waits for an updated page under `mkdocs serve`."""

from __future__ import annotations

import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

from benchmarks.measure import ENVIRONMENT


def measure_reload_time(folder: Path, saves: int) -> float:
    """Return the median time from saving a bug's file until the server returns its page with the new text."""
    record = next(folder.glob("tree/**/B001.md"))
    text = record.read_text(encoding="utf-8")
    # The file may be a hard link into a tree that other cases use.
    record.unlink()
    record.write_text(text, encoding="utf-8")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    waits = []
    command = ["mkdocs", "serve", "-q", "--livereload", "-a", address]
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT) as server:
        try:
            _wait_for(address, "B001")
            for number in range(saves):
                time.sleep(6 + number / 3)
                words = f"Edit number {number}."
                record.write_text(text.replace("\n\n## 2", f" {words}\n\n## 2", 1), encoding="utf-8")
                saved = time.perf_counter()
                _wait_for(address, words)
                waits.append(time.perf_counter() - saved)
        finally:
            server.terminate()
    print(
        f"  {'from a save to the fresh page':34}{median(waits):8.2f} s  ({min(waits):.2f} to {max(waits):.2f})"
    )
    return median(waits)


def _wait_for(address: str, words: str) -> None:
    opener, deadline = build_opener(ProxyHandler({})), time.monotonic() + 600
    while time.monotonic() < deadline:
        with suppress(OSError), opener.open(f"http://{address}/context/items/B001/", timeout=60) as response:
            if words in response.read().decode():
                return
        time.sleep(0.05)
    raise SystemExit("The server did not return the updated page within ten minutes.")
