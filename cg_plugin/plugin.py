"""The MkDocs plugin. Its hooks delegate their work to the `host` package."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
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
from cg_plugin.host.current_build import set_current_catalogs
from cg_plugin.host.mkdocs_yml import inherited_files
from cg_plugin.host.output_folder import update_marker
from cg_plugin.host.page import TreePage
from cg_plugin.host.preview import CONFIG_SOURCE, ConfigSource, Preview
from cg_plugin.host.progress import Progress
from cg_plugin.memory import gc_paused
from cg_plugin.options import read_options
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import printable

# MkDocs recommends priorities from 100 to -100, and other plugins use both of those values.
_FIRST, _LAST = 1000, -1000


@contextmanager
def _as_plugin_error() -> Iterator[None]:
    try:
        yield
    except (UsageError, OSError) as error:
        raise PluginError(printable(f"context-tree: {error}")) from None


class ContextTreePlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """Publishes one tree. A site lists the plugin once for each tree.

    The first instance builds all the trees, because they share the navigation and the search index.
    """

    supports_multiple_instances = True
    # Unless `enabled` is declared here, `enabled: false` makes MkDocs skip the plugin and publish the tree's source
    # files.
    config_scheme = (("enabled", Type(bool, default=True)),)

    def __init__(self) -> None:
        self._build: Build | None = None
        self._unfinished_builds: list[Build | None] = []
        self._preview: Preview | None = None
        self._config: MkDocsConfig | None = None
        self._is_clean_build = False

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
        self._is_clean_build = command == "build" and not dirty

    @event_priority(_FIRST)
    def on_config(self, config: MkDocsConfig) -> None:
        # Record `docs_dir` before another plugin replaces it with a copy. Do not record it again when a plugin
        # starts another build with the same configuration.
        if config is not self._config:
            self._config, self._docs = config, Path(config.docs_dir).resolve()

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        # MkDocs empties the output folder right after this hook, so everything that can fail is done here.
        self._close_build()
        if self is not _instances(config)[0]:
            return
        self._build = build = Build(config, self._docs, self._preview, self._start_progress())
        if self._preview:
            self._preview.start_build()
        with _as_plugin_error(), gc_paused():
            try:
                build.mount_trees(self._snapshots(build))
            except UsageError as error:
                build.fail(error)
        if self._preview:
            self._preview.watch_setups(build.setups, self._docs)
        set_current_catalogs(mount.catalog for mount in build.mounts.values())

    def _start_progress(self) -> Progress:
        return Progress()

    def _snapshots(self, build: Build) -> list[Snapshot]:
        return build.read([plugin.options for plugin in _instances(build.config)], self._config_file)

    @event_priority(50)
    def _add_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        if self._build:
            with _as_plugin_error():
                self._build.add_files(files)
        return files

    @event_priority(-99)
    def _hide_pages_from_literate_nav(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        if self._build:
            self._build.files.hide_pages_from_literate_nav(files)
        return files

    @event_priority(_LAST)
    def _finish_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        if self._build:
            with _as_plugin_error():
                self._build.finish_files(files)
        return files

    on_files = CombinedEvent(_add_files, _hide_pages_from_literate_nav, _finish_files)

    @event_priority(-90)
    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> Navigation:
        if self._build:
            self._build.add_to_nav(nav)
        return nav

    @event_priority(-90)
    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> Environment:
        if self._build:
            with _as_plugin_error():
                self._build.prepare_rendering(env, files)
        return env

    @event_priority(-100)
    def on_page_context(self, context: Any, /, *, page: Page, config: MkDocsConfig, nav: Navigation) -> Any:
        if self._build:
            with _as_plugin_error():
                self._build.add_to_page(page, context)
        return context

    @event_priority(-100)
    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        # MkDocs writes no file for a page whose output is empty.
        if isinstance(page, TreePage) and page.is_deferred:
            return ""
        return self._preview.with_error_banner(output) if self._preview else output

    def _write_files(self, *, config: MkDocsConfig) -> None:
        # static-i18n builds each other language between this hook and the last one, so builds nest.
        self._unfinished_builds.append(self._build)
        if self._build:
            with _as_plugin_error():
                self._build.write_files()
        if self._preview:
            self._preview.end_build(config.site_dir)

    @event_priority(_LAST)
    def _finish_site(self, *, config: MkDocsConfig) -> None:
        if build := self._unfinished_builds.pop():
            with _as_plugin_error():
                build.write_search_index()
                if not self._preview:
                    update_marker(
                        Path(config.site_dir), self._is_clean_build and build.files.is_only_publisher
                    )

    on_post_build = CombinedEvent(_write_files, _finish_site)

    def on_serve(self, server: Any, /, *, config: MkDocsConfig, builder: Any) -> Any:
        if self._build and self._preview:
            source = config.extra.get(CONFIG_SOURCE) or ConfigSource(
                partial(inherited_files, self._config_file)
            )
            self._preview.attach(server, source)
        return server

    def on_build_error(self, *, error: Exception) -> None:
        self._unfinished_builds.clear()
        self._close_build()
        if self._preview:
            self._preview.resume_watching()

    def on_shutdown(self) -> None:
        self._close_build()
        if self._preview:
            self._preview.close()

    def _close_build(self) -> None:
        if self._build:
            self._build.close()
            set_current_catalogs(())
        self._build = None


class SnapshotPlugin(ContextTreePlugin):  # type: ignore[no-untyped-call]
    """The plugin that `context-tree build` uses. That command has already read the tree to configure the site."""

    def __init__(self, snapshot: Snapshot, progress: Progress) -> None:
        super().__init__()
        self._snapshot, self._progress = snapshot, progress

    def _start_progress(self) -> Progress:
        return self._progress

    def _snapshots(self, build: Build) -> list[Snapshot]:
        return [self._snapshot]


def _instances(config: MkDocsConfig) -> list[ContextTreePlugin]:
    return [plugin for plugin in config.plugins.values() if isinstance(plugin, ContextTreePlugin)]
