"""The MkDocs hooks. The work is in `host/`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jinja2 import Environment
from mkdocs.config.base import ConfigErrors, ConfigWarnings, LegacyConfig, ValidationError
from mkdocs.config.config_options import Type
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from cg_plugin.errors import UsageError
from cg_plugin.host.build import Build
from cg_plugin.host.current import set_current
from cg_plugin.host.output import mark_site
from cg_plugin.host.page import TreePage
from cg_plugin.host.preview import Preview
from cg_plugin.host.progress import Progress
from cg_plugin.memory import gc_paused
from cg_plugin.options import read_options
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import printable

# MkDocs advises priorities from 100 to -100, and other plugins use both ends.
_FIRST, _LAST = 1000, -1000


@contextmanager
def _as_plugin_error() -> Iterator[None]:
    try:
        yield
    except (UsageError, OSError) as error:
        raise PluginError(printable(f"context-tree: {error}")) from None


class ContextTreePlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """Each instance holds one tree's options. The first has the build, since the trees share a nav and a search."""

    supports_multiple_instances = True
    # Unless this is declared, `enabled: false` makes MkDocs skip us, and publish the tree's raw files.
    config_scheme = (("enabled", Type(bool, default=True)),)

    def __init__(self) -> None:
        self._build: Build | None = None
        self._unfinished: list[Build | None] = []
        self._preview: Preview | None = None
        self._config: MkDocsConfig | None = None
        self._starts_clean = False

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[ConfigErrors, ConfigWarnings]:
        super().load_config({}, config_file_path)
        self._config_file = Path(config_file_path or "mkdocs.yml").absolute()
        try:
            self.options = read_options(options)
        except UsageError as error:
            return [("options", ValidationError(str(error)))], []
        return [], []

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._preview = Preview() if command == "serve" else None
        self._starts_clean = command == "build" and not dirty

    @event_priority(_FIRST)
    def on_config(self, config: MkDocsConfig) -> None:
        # Before a plugin puts a copy in its place, and not again when one builds anew with the same config.
        if config is not self._config:
            self._config, self._docs = config, Path(config.docs_dir).resolve()

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        # MkDocs empties the site's folder right after this, so all that can fail does so here.
        self._drop()
        if self is not _instances(config)[0]:
            return
        self._build = build = Build(config, self._docs, self._preview, self._start_progress())
        if self._preview:
            self._preview.begin()
        with _as_plugin_error(), gc_paused():
            try:
                build.mount(self._snapshots(build))
            except UsageError as error:
                build.fail(error)
        if self._preview:
            self._preview.follow(build.setups, self._docs)
        set_current(mount.catalog for mount in build.mounts.values())

    def _start_progress(self) -> Progress:
        return Progress()

    def _snapshots(self, build: Build) -> list[Snapshot]:
        return build.read([each.options for each in _instances(build.config)], self._config_file)

    @event_priority(50)
    def _begin_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        if self._build:
            with _as_plugin_error():
                self._build.begin_files(files)
        return files

    @event_priority(-99)
    def _step_aside(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        if self._build:
            self._build.files.step_aside(files)
        return files

    @event_priority(_LAST)
    def _end_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        if self._build:
            with _as_plugin_error():
                self._build.end_files(files)
        return files

    on_files = CombinedEvent(_begin_files, _step_aside, _end_files)

    @event_priority(-90)
    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> Navigation:
        if self._build:
            self._build.add_to_nav(nav)
        return nav

    @event_priority(-90)
    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> Environment:
        if self._build:
            with _as_plugin_error():
                self._build.prepare(env, files)
        return env

    @event_priority(-100)
    def on_page_context(self, context: Any, /, *, page: Page, config: MkDocsConfig, nav: Navigation) -> Any:
        if self._build:
            with _as_plugin_error():
                self._build.add_to_page(page, context)
        return context

    @event_priority(-100)
    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        if isinstance(page, TreePage) and page.deferred:
            return ""
        return self._preview.with_failure(output) if self._preview else output

    def _write_files(self, *, config: MkDocsConfig) -> None:
        # static-i18n builds each other language between this hook and the last one, so builds nest.
        self._unfinished.append(self._build)
        if self._build:
            with _as_plugin_error():
                self._build.write_files()
        if self._preview:
            self._preview.end(config.site_dir)

    @event_priority(_LAST)
    def _finish_site(self, *, config: MkDocsConfig) -> None:
        if build := self._unfinished.pop():
            with _as_plugin_error():
                build.write_search_index()
                if not self._preview:
                    mark_site(Path(config.site_dir), self._starts_clean and build.files.is_whole_site)

    on_post_build = CombinedEvent(_write_files, _finish_site)

    def on_serve(self, server: Any, /, *, config: MkDocsConfig, builder: Any) -> Any:
        if self._build and self._preview:
            self._preview.attach(server)
        return server

    def on_build_error(self, *, error: Exception) -> None:
        self._unfinished.clear()
        self._drop()
        if self._preview:
            self._preview.resume_watching()

    def on_shutdown(self) -> None:
        self._drop()
        if self._preview:
            self._preview.close()

    def _drop(self) -> None:
        if self._build:
            self._build.close()
            set_current(())
        self._build = None


class SnapshotPlugin(ContextTreePlugin):  # type: ignore[no-untyped-call]
    """The plugin of `context-tree build`, which has read the tree already in order to configure the site."""

    def __init__(self, snapshot: Snapshot, progress: Progress) -> None:
        super().__init__()
        self._snapshot, self._progress = snapshot, progress

    def _start_progress(self) -> Progress:
        return self._progress

    def _snapshots(self, build: Build) -> list[Snapshot]:
        return [self._snapshot]


def _instances(config: MkDocsConfig) -> list[ContextTreePlugin]:
    return [plugin for plugin in config.plugins.values() if isinstance(plugin, ContextTreePlugin)]
