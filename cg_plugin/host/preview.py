"""The live preview under `serve`. After a save, each page is rendered only when a browser asks for it."""

from __future__ import annotations

import gc
import logging
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import escape
from mkdocs.commands.build import log as build_log
from mkdocs.config.defaults import MkDocsConfig

from cg_plugin.errors import UsageError
from cg_plugin.host.page import TreePage
from cg_plugin.host.progress import log
from cg_plugin.host.watch import Watcher
from cg_plugin.setup import Setup
from cg_plugin.text import printable

_BLANK = "context-tree-blank.html"
Application = Callable[[dict[str, Any], Any], Iterable[bytes]]


class Preview:
    def __init__(self) -> None:
        self._start_time = time.time_ns()
        # There once the server is. Until then pages are drawn as in any build.
        self.watcher: Watcher | None = None
        # A banner with what would have failed the build.
        self.failure = ""
        self._drawers: dict[str, Callable[[], str]] = {}
        self._writers: dict[str, Callable[[], None]] = {}
        self._watched: set[Path] = set()
        self._lock = threading.Lock()

    def follow(self, setups: Sequence[Setup], docs: Path) -> None:
        """Told at each build, since mkdocs.yml may name other trees by then."""
        # The server itself watches all of `docs`.
        self._watched.update(setup.folder for setup in setups if not setup.folder.is_relative_to(docs))
        for setup in setups:
            self._watched.update(setup.base / name for name in setup.options.custom_rules)
            self._watched.update([setup.baseline] if setup.baseline else [])

    def attach(self, server: Any) -> None:
        self.watcher = Watcher(self._watched, self._start_time)
        server.watch(str(self.watcher.signal_file))
        server.set_app(partial(self._respond, server.get_app(), server.mount_path))

    def begin(self) -> None:
        self._drawers, self._writers, self.failure = {}, {}, ""
        if self.watcher:
            self.watcher.is_building.set()
            # Free the last build now, because this one will freeze everything that exists.
            gc.collect()

    def end(self, site_dir: str) -> None:
        if self.watcher:
            with suppress(OSError):
                Path(site_dir, _BLANK).write_bytes(b"</body>")
        self.resume_watching()

    def resume_watching(self) -> None:
        """After a build, however it ended."""
        build_log.setLevel(logging.NOTSET)
        if self.watcher:
            self.watcher.is_building.clear()

    def close(self) -> None:
        if self.watcher:
            self.watcher.stop()

    def fail(self, message: str) -> None:
        self.failure = _banner(message)
        # Not as a warning: with `strict` the server would stop showing anything.
        log.info("context-tree: %s", printable(message))

    def defer(self, page: TreePage, config: MkDocsConfig, draw: Callable[[], str]) -> None:
        def on_request() -> str:
            page.deferred = False
            try:
                return config.plugins.on_post_page(draw(), page=page, config=config)
            except (UsageError, OSError) as error:
                return f"<body>{_banner(str(error))}</body>"

        if not self._drawers:
            # MkDocs would say of each that it is empty.
            build_log.setLevel(max(logging.WARNING, build_log.getEffectiveLevel()))
        page.deferred = True
        self._drawers[page.file.dest_uri] = on_request

    def defer_folder(self, folder: str, write: Callable[[], None]) -> None:
        """Its files are written when the first of them is asked for."""
        self._writers[folder] = cache(write)

    def with_failure(self, html: str) -> str:
        head, end, tail = html.rpartition("</body>")
        return head + self.failure + end + tail if end else html

    def _respond(
        self, server: Application, mount: str, environ: dict[str, Any], start_response: Any
    ) -> Iterable[bytes]:
        started: list[Any] = []
        # The server answers only once a rebuild is over, so after this the drawers are the newest.
        response = server(environ, lambda *given: started.extend(given))
        drawers, writers = self._drawers, list(self._writers.items())
        # The server may wait for another rebuild below. What belongs to this one is then out of date.
        again = partial(self._respond, server, mount, environ, start_response)
        path = environ["PATH_INFO"].encode("latin-1").decode(errors="ignore").removeprefix(mount)
        if write := next((each for folder, each in writers if path.startswith(folder)), None):
            with self._lock, suppress(OSError):
                write()
            started.clear()
            response = server(environ, lambda *given: started.extend(given))
            if drawers is not self._drawers:
                return again()
            start_response(*started)
            return response
        page = path + "index.html" * (not path or path.endswith("/"))
        draw = drawers.get(page)
        if not draw and f"{path}/index.html" in drawers:
            start_response("302 Found", [("Location", quote(f"{mount}{path}/"))])
            return []
        if not draw and self.failure and started[0].startswith("404") and path.endswith(("/", ".html")):
            # The edit may have cost the record its page, and that is the one that is open.
            draw = partial(self.with_failure, '<meta charset="utf-8"><body></body>')
        if not draw:
            start_response(*started)
            return response
        # An empty page comes back holding the server's reload script.
        blank = {**environ, "PATH_INFO": (mount + _BLANK).encode().decode("latin-1")}
        script = b"".join(server(blank, lambda *_: None)).removesuffix(b"</body>")
        if drawers is not self._drawers:
            return again()
        with self._lock:
            head, end, tail = draw().encode(errors="xmlcharrefreplace").rpartition(b"</body>")
        start_response("200 OK", [("Content-Type", "text/html")])
        return [head + script + end + tail]


def _banner(text: str) -> str:
    """It brings its own style, since it lies over the host's pages too."""
    style = (
        "position:fixed;inset:auto 0 0;z-index:99;max-height:45vh;overflow:auto;margin:0;padding:12px 20px;"
        "background:#7f1d1d;color:#fff;font:13px/1.5 monospace;white-space:pre-wrap"
    )
    return (
        f'<div id="ct-failure" role="alert" tabindex="0" style="{style}">context-tree: {escape(text)}</div>'
    )
