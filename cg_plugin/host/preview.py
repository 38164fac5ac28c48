"""The live preview under `serve`. After a rebuild, each page is rendered only when a browser requests it."""

from __future__ import annotations

import gc
import logging
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import escape
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException

from cg_plugin.errors import UsageError, log
from cg_plugin.host.page import TreePage
from cg_plugin.host.watch import Watcher, git_paths
from cg_plugin.setup import Setup
from cg_plugin.sources.working_folder.store import Store
from cg_plugin.text import printable

_mkdocs_log = logging.getLogger("mkdocs")
_build_log = logging.getLogger("mkdocs.commands.build")
# An empty page that is requested from MkDocs' server in order to obtain its live reload script.
_BLANK_PAGE = "context-tree-blank.html"
# The key in the `extra` setting under which `context-tree serve` passes its `ConfigSource` to the plugin.
CONFIG_SOURCE = "context_tree_config_source"
WsgiApplication = Callable[[dict[str, Any], Any], Iterable[bytes]]


class ConfigSource(NamedTuple):
    """Where the configuration that MkDocs reads comes from, beyond the one file that its server watches."""

    files: Callable[[], Iterable[Path]]
    # This is called before each rebuild, to bring MkDocs' file up to date.
    refresh: Callable[[], None] = lambda: None


class Preview:
    """The state that lasts for as long as the server runs, across rebuilds."""

    def __init__(self) -> None:
        self._start_time = time.time_ns()
        # This is set when the server starts. Until then, pages are rendered as in any other build.
        self.watcher: Watcher | None = None
        # The HTML that shows the error which would have failed the build, if there is one.
        self.error_banner = ""
        # This takes the place of every page while the last rebuild has not completed. The old pages are not shown,
        # because the edit that stopped it may have been meant to exclude them.
        self._failure_page = ""
        # These two dictionaries are keyed by path in the output folder, and each build replaces them.
        self._page_renderers: dict[str, Callable[[], str]] = {}
        self._folder_writers: dict[str, Callable[[], None]] = {}
        self._watched: set[Path] = set()
        self._stores: set[Store] = set()
        self._lock = threading.Lock()

    def watch_setups(self, setups: Sequence[Setup], docs: Path) -> None:
        """Watch each tree, its history, its custom rules and its baseline. Every build calls this, as they may move."""
        # The server itself watches all of `docs`.
        self._watched.update(setup.folder for setup in setups if not setup.folder.is_relative_to(docs))
        for setup in setups:
            self._watched.update(setup.base / name for name in setup.options.custom_rules)
            for folder in {setup.folder, setup.code_folder or setup.folder}:
                self._watched.update(git_paths(folder))
            if store := Store.of(setup.folder):
                self._stores.add(store)
            if setup.baseline:
                self._watched.add(setup.baseline)

    def _maps_in_stores(self) -> list[Path]:
        """Of a store, only the maps are watched, because Context Guard often rewrites the files beside them."""
        return [path for store in self._stores.copy() for path in (store.shared_map, *store.private_copies())]

    def attach(self, server: Any, source: ConfigSource) -> None:
        """Start watching for changes, and intercept the rebuilds of MkDocs' server and the requests to it."""
        self._watched.update(source.files())
        self.watcher = Watcher(self._watched, self._start_time, self._maps_in_stores)
        server.watch(str(self.watcher.signal_file))
        server.set_app(partial(self._respond, server.get_app(), server.mount_path))
        server.builder = partial(self._rebuild, server.builder, source, server.root)

    def _rebuild(
        self, build: Callable[..., None], source: ConfigSource, site_dir: str, *arguments: Any
    ) -> None:
        """Rebuild the site, and show the reason if that fails. MkDocs itself would stop answering requests."""
        # MkDocs logs what is wrong, and then raises an exception that only says that it has stopped.
        problems = BufferingHandler(sys.maxsize)
        problems.setLevel(logging.WARNING)
        _mkdocs_log.addHandler(problems)
        try:
            self._watched.update(source.files())
            source.refresh()
            build(*arguments)
            self._failure_page = ""
        except Exception as error:
            is_expected = isinstance(error, MkDocsException | UsageError | OSError)
            reason = str(error) if is_expected else traceback.format_exc()
            message = "\n".join([*(record.getMessage() for record in problems.buffer), reason.strip()])
            self._failure_page = f'<meta charset="utf-8"><body>{_banner(message)}</body>'
            self._page_renderers, self._folder_writers = {}, {}
            self.end_build(site_dir)
            log.error("context-tree: the rebuild failed. %s", printable(reason.strip()))
        finally:
            _mkdocs_log.removeHandler(problems)

    def start_build(self) -> None:
        self._page_renderers, self._folder_writers, self.error_banner = {}, {}, ""
        if self.watcher:
            self.watcher.is_building.set()
            # Free the previous build now, because this build will freeze every object that exists.
            gc.collect()

    def end_build(self, site_dir: str) -> None:
        if self.watcher:
            with suppress(OSError):
                Path(site_dir, _BLANK_PAGE).write_bytes(b"</body>")
        self.resume_watching()

    def resume_watching(self) -> None:
        """Undo the changes that last for one build, whether the build succeeded or failed."""
        _build_log.setLevel(logging.NOTSET)
        if self.watcher:
            self.watcher.is_building.clear()

    def close(self) -> None:
        if self.watcher:
            self.watcher.stop()

    def fail(self, message: str) -> None:
        self.error_banner = _banner(message)
        # Log at the info level, because with `strict` a warning would stop the server from showing anything.
        log.info("context-tree: %s", printable(message))

    def defer_page(self, page: TreePage, config: MkDocsConfig, render: Callable[[], str]) -> None:
        """Register the function that renders a page when a browser requests it."""

        def on_request() -> str:
            page.is_deferred = False
            try:
                return config.plugins.on_post_page(render(), page=page, config=config)
            except (UsageError, OSError) as error:
                return f"<body>{_banner(str(error))}</body>"

        if not self._page_renderers:
            # MkDocs would otherwise log that each deferred page is empty.
            _build_log.setLevel(max(logging.WARNING, _build_log.getEffectiveLevel()))
        page.is_deferred = True
        self._page_renderers[page.file.dest_uri] = on_request

    def defer_folder(self, folder: str, write: Callable[[], None]) -> None:
        """Register the function that writes a folder's files when the first of them is requested."""
        self._folder_writers[folder] = cache(write)

    def with_error_banner(self, html: str) -> str:
        head, end, tail = html.rpartition("</body>")
        return head + self.error_banner + end + tail if end else html

    def _respond(
        self, server: WsgiApplication, mount_path: str, environ: dict[str, Any], start_response: Any
    ) -> Iterable[bytes]:
        """Answer a request as a WSGI application that wraps MkDocs' own.

        Each call to `server` waits for a running rebuild to end. If a rebuild happens between two calls, the
        deferred pages and folders are out of date, so the request is handled again from the start.
        """
        status_and_headers, body = _call(server, environ)
        renderers, writers = self._page_renderers, list(self._folder_writers.items())
        retry = partial(self._respond, server, mount_path, environ, start_response)
        path = environ["PATH_INFO"].encode("latin-1").decode(errors="ignore").removeprefix(mount_path)

        if write := next((writer for folder, writer in writers if path.startswith(folder)), None):
            with self._lock, suppress(OSError):
                write()
            status_and_headers, body = _call(server, environ)
            if renderers is not self._page_renderers:
                return retry()
            start_response(*status_and_headers)
            return body

        render = renderers.get(f"{path}index.html" if not path or path.endswith("/") else path)
        if not render and f"{path}/index.html" in renderers:
            start_response("302 Found", [("Location", quote(f"{mount_path}{path}/"))])
            return []
        is_missing_page = status_and_headers[0].startswith("404") and path.endswith(("/", ".html"))
        if not render and self.error_banner and is_missing_page:
            # The edit that caused the error may have removed the page that is open in the browser.
            render = partial(self.with_error_banner, '<meta charset="utf-8"><body></body>')
        if self._failure_page and not environ["PATH_INFO"].startswith("/livereload/"):
            render = partial(str, self._failure_page)
        if not render:
            start_response(*status_and_headers)
            return body

        script = _live_reload_script(server, mount_path, environ)
        if renderers is not self._page_renderers:
            return retry()
        with self._lock:
            head, end, tail = render().encode(errors="xmlcharrefreplace").rpartition(b"</body>")
        start_response("200 OK", [("Content-Type", "text/html")])
        return [head + script + end + tail]


def _call(server: WsgiApplication, environ: dict[str, Any]) -> tuple[list[Any], Iterable[bytes]]:
    """Call a WSGI application, and return the arguments that it passed to `start_response` and the body."""
    status_and_headers: list[Any] = []
    body = server(environ, lambda *arguments: status_and_headers.extend(arguments))
    return status_and_headers, body


def _live_reload_script(server: WsgiApplication, mount_path: str, environ: dict[str, Any]) -> bytes:
    """Return the script that MkDocs' server inserts into every page that it serves."""
    path = (mount_path + _BLANK_PAGE).encode().decode("latin-1")
    _, body = _call(server, {**environ, "PATH_INFO": path})
    return b"".join(body).removesuffix(b"</body>")


def _banner(text: str) -> str:
    """Return an error banner. Its style is inline, because host pages do not load the plugin's stylesheet."""
    style = (
        "position:fixed;inset:auto 0 0;z-index:99;max-height:45vh;overflow:auto;margin:0;padding:12px 20px;"
        "background:#7f1d1d;color:#fff;font:13px/1.5 monospace;white-space:pre-wrap"
    )
    return (
        f'<div id="ct-failure" role="alert" tabindex="0" style="{style}">context-tree: {escape(text)}</div>'
    )
