"""Hand cards to the shard processes, one at a time so that memory stays level, and tidy up after them."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cg_plugin.errors import UsageError

Card = dict[str, Any]
# Pagefind needs about 160 KB for each page of a shard.
SHARD_SIZE = 2500


class SearchIndex:
    def __init__(self, folder: Path, held: bool) -> None:
        """A `held` index starts at `finish`, and is not waited for: under `serve` the page comes first."""
        self.folder, self._held = folder, held
        self._pool = ThreadPoolExecutor(1)
        self._released = threading.Event()
        if held:
            self._pool.submit(self._released.wait)
        self._shards: list[Future[None]] = []
        self._titles: list[Card] = []
        self._process: subprocess.Popen[bytes] | None = None
        self._cancelled = False

    @property
    def shards(self) -> int:
        return len(self._shards)

    def add(self, cards: list[Card]) -> None:
        (self.folder / "cards").mkdir(parents=True, exist_ok=True)
        count = -(-len(cards) // SHARD_SIZE)
        for part in (cards[start::count] for start in range(count)):
            pages = self.folder / f"input-{self.shards}"
            pages.mkdir(exist_ok=True)
            (pages / "cards.json").write_bytes(json.dumps(part, ensure_ascii=False).encode(errors="replace"))
            self._shards.append(self._pool.submit(self._build, self.shards))
        self._titles += [{key: value for key, value in card.items() if key != "parts"} for card in cards]

    def finish(self) -> None:
        # A script, since a page opened from file:// may fetch nothing else.
        titles = json.dumps(self._titles, ensure_ascii=False, separators=(",", ":"))
        (self.folder / "titles.js").write_bytes(
            f"\ufeffwindow.contextTreeTitles={titles}\n".encode(errors="replace")
        )
        self._released.set()
        self._pool.shutdown(wait=not self._held)
        for shard in () if self._held else self._shards:
            shard.result()

    def cancel(self) -> None:
        self._cancelled = True
        self._released.set()
        if self._process:
            self._process.kill()
        self._pool.shutdown(cancel_futures=True)

    def _build(self, number: int) -> None:
        from pagefind_bin import get_executable

        # -S and a path of our own: it needs only the standard library, and starts in half the time.
        start = (
            f"import sys; sys.path.append({str(Path(__file__).parents[2])!r}); "
            "from cg_plugin.search.shard import main; main(*sys.argv[1:])"
        )
        command = [
            sys.executable,
            "-I",
            "-S",
            "-c",
            start,
            str(self.folder),
            str(number),
            str(get_executable()),
        ]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            self._process = process
            if self._cancelled:
                process.kill()
            output = process.communicate()[0]
        shutil.rmtree(self.folder / f"input-{number}", ignore_errors=True)
        if process.returncode:
            cause = (
                output.decode(errors="replace").strip().rpartition("\n")[2]
                or f"exit status {process.returncode}"
            )
            raise UsageError(f"Cannot build the search index: {cause}")
        # Pagefind also writes user interfaces that we do not use, and its code again for every shard.
        for path in (self.folder / str(number)).iterdir():
            if path.suffix in (".js", ".css", ".pagefind") and (
                number or path.name not in ("pagefind.js", "wasm.en.pagefind")
            ):
                path.unlink()
