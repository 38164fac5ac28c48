"""Replace the trees' source files with their pages in MkDocs' list of files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files

from cg_plugin.errors import NoTreeError, log
from cg_plugin.host import nav, other_plugins
from cg_plugin.host.file_origins import UNPUBLISHED, FileOrigins
from cg_plugin.host.mkdocs_yml import read_config
from cg_plugin.host.mount import Mount, url_conflict_error
from cg_plugin.host.ownership import FileOwnership, LinkAlias
from cg_plugin.host.theme_frame import SEARCH_PLUGINS
from cg_plugin.setup import Setup
from cg_plugin.snapshot import Depth, take_snapshot
from cg_plugin.sources.discover import find_tree
from cg_plugin.text import printable


class SiteFiles:
    """Edits the list of files in three steps. Other plugins' `on_files` hooks run between the steps."""

    def __init__(self, config: MkDocsConfig, origins: FileOrigins, mounts: Sequence[Mount]) -> None:
        self._config, self._origins, self._mounts = config, origins, mounts
        # For each mount, the result of `FileOwnership.remove_tree_files`.
        self._removed: list[dict[str, str]] = []
        # The titles that the `nav` setting gives to pages, by source URI.
        self._nav_titles: dict[str, str] = {}
        # The source URI of each file that the host writes, by its path in the output folder.
        self.host_sources: dict[str, str] = {}
        # Whether the site has nothing but the trees and the theme's files.
        self.is_only_publisher = False

    def replace_sources_with_pages(self, files: Files, setups: Sequence[Setup]) -> None:
        """Run the first step. Other plugins must not see the source files, and they may look for the pages."""
        self._removed = [mount.ownership.remove_tree_files(files) for mount in self._mounts]
        for setup in setups:
            if not self._mounts or not setup.options.enabled:
                # If a disabled tree is `docs_dir` itself, it must be read to tell its files from the host's.
                shares_docs = not setup.options.enabled and setup.folder == self._origins.docs
                tree = take_snapshot(setup, Depth.READ).tree if shares_docs else None
                FileOwnership(self._config, self._origins, setup, tree).remove_tree_files(files)
        for setup in included_trees(self._config):
            if FileOwnership(self._config, self._origins, setup, None).remove_tree_files(files):
                notice = (
                    f"left out the tree '{setup.name}' of {setup.config_file}. "
                    "To publish it, list it in this site too."
                )
                log.info("context-tree: %s", printable(notice))
        self._expand_nav_entries()
        if not other_plugins.uses_static_i18n(self._config):
            self._add_pages(files)

    def hide_pages_from_literate_nav(self, files: Files) -> None:
        """Run the second step: remove the pages until `finish`, or literate-nav would list every one of them."""
        if other_plugins.uses_literate_nav(self._config):
            for file in (file for mount in self._mounts for file in mount.files):
                if files.src_uris.get(file.src_uri) is file:
                    files.remove(file)

    def finish(self, files: Files) -> None:
        """Run the last step, after all other plugins: add any missing pages, and check for URL conflicts."""
        if other_plugins.uses_static_i18n(self._config):
            self._add_pages(files)
        tree_files = {file.dest_uri: file for mount in self._mounts for file in mount.files}
        published = [
            file
            for file in files
            if file.inclusion not in UNPUBLISHED
            and file is not tree_files.get(file.dest_uri)
            and not isinstance(file, LinkAlias)
        ]
        self.host_sources = {file.dest_uri: file.src_uri for file in published}
        if conflicts := sorted(self.host_sources.keys() & tree_files.keys()):
            raise url_conflict_error(self.host_sources[conflicts[0]])
        if other_plugins.uses_literate_nav(self._config):
            for file in tree_files.values():
                if file.src_uri not in files.src_uris:
                    files.append(file)
        # Another plugin may have replaced the `nav` setting since the first step.
        self._expand_nav_entries()
        for mount in self._mounts:
            mount.prepare_nav(self._nav_titles)
        # Theme overrides, hooks and other plugins may write files that are not in MkDocs' list.
        theme = self._config.theme
        other_plugin_names = [
            name for name in self._config.plugins if not name.startswith(("context-tree", *SEARCH_PLUGINS))
        ]
        self.is_only_publisher = not (
            theme.custom_dir
            or other_plugin_names
            or any(file.src_dir not in theme.dirs for file in published)
        )

    def _expand_nav_entries(self) -> None:
        for mount in self._mounts:
            self._config.nav = nav.expand_mount_entry(self._config.nav, mount.options.mount, self._nav_titles)

    def _add_pages(self, files: Files) -> None:
        host_urls = cache(lambda: self._origins.published_urls(files))

        def url_of(real_path: str) -> str | None:
            tree_urls = (url for mount in self._mounts if (url := mount.url_of(real_path)) is not None)
            return next(tree_urls, host_urls().get(real_path))

        for mount in self._mounts:
            mount.create_site(url_of)
        for mount in self._mounts:
            mount.add_pages(files)
        for mount, removed in zip(self._mounts, self._removed, strict=True):
            mount.add_aliases(files, removed)


def included_trees(config: MkDocsConfig) -> Iterator[Setup]:
    """Yield the trees of the sites that the monorepo plugin includes."""
    for path in other_plugins.included_configs(config):
        if included := read_config(path):
            for options in included.all_options:
                try:
                    folder = find_tree(path.parent / options.tree)
                except NoTreeError:
                    folder = (path.parent / options.tree).resolve()
                yield Setup(options, path.parent, folder, host=included.host, config_file=path)
