"""Report a build's progress, with a page counter on a terminal and a log line for each phase."""

from __future__ import annotations

import logging
import sys
import time

from cg_plugin.errors import log
from cg_plugin.text import count

_PAGES_PER_UPDATE = 200


class Progress:
    def __init__(self) -> None:
        self.total = 0
        self._phase_start = time.monotonic()
        self._pages_done, self._line = 0, ""

    def count_page(self) -> None:
        self._pages_done += 1
        if self._pages_done == self.total:
            self._show("")
        elif (
            self._pages_done % _PAGES_PER_UPDATE == 0
            and sys.stderr.isatty()
            and log.isEnabledFor(logging.INFO)
        ):
            self._show(f"Rendering pages: {self._pages_done:,} of {self.total:,}")

    def end_pages(self) -> None:
        self._show("")
        self.phase(f"rendered {count(self._pages_done, 'page')}")

    def phase(self, description: str) -> None:
        """Log that a phase has ended, with the time that it took."""
        now = time.monotonic()
        log.info("context-tree: %s (%.1f s)", description, now - self._phase_start)
        self._phase_start = now

    def _show(self, line: str) -> None:
        """Overwrite the counter's line on the terminal."""
        if line or self._line:
            sys.stderr.write(f"\r{' ' * len(self._line)}\r{line}")
            sys.stderr.flush()
        self._line = line
