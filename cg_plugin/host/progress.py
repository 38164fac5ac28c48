"""How far a build is: a counter on a terminal, and one line for each phase everywhere."""

from __future__ import annotations

import logging
import sys
import time

from cg_plugin.text import count

log = logging.getLogger("mkdocs.plugins.context_tree")
_EVERY = 200


class Progress:
    def __init__(self) -> None:
        self._since = time.monotonic()
        self._done, self._line = 0, ""

    def step(self, pages: int, total: int) -> None:
        self._done += pages
        if self._done == total:
            self._clear()
        elif self._done % _EVERY < pages and sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
            self._line = f"Drawing pages: {self._done:,} of {total:,}"
            sys.stderr.write(f"\r{self._line}")
            sys.stderr.flush()

    def end_drawing(self) -> None:
        """Not at the last step, which never comes if a hook has dropped a page."""
        self._clear()
        self.phase(f"drew {count(self._done, 'page')}")

    def _clear(self) -> None:
        if self._line:
            sys.stderr.write(f"\r{' ' * len(self._line)}\r")
            sys.stderr.flush()
        self._line = ""

    def phase(self, what: str) -> None:
        now = time.monotonic()
        log.info("context-tree: %s (%.1f s)", what, now - self._since)
        self._since = now
