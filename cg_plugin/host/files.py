"""The trees' part in MkDocs' list of files, in three steps that other plugins run between."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files

from cg_plugin.errors import NoTreeError
from cg_plugin.host import nav, other_plugins
from cg_plugin.host.docs import Alias, HostFiles
from cg_plugin.host.frame import SEARCH_PLUGINS
from cg_plugin.host.mkdocs_yml import read_config
from cg_plugin.host.mount import Mount, clash
from cg_plugin.host.origins import UNPUBLISHED, Origins
from cg_plugin.host.progress import log
from cg_plugin.layouts.discover import find_tree
from cg_plugin.setup import Setup
from cg_plugin.snapshot import Depth, take_snapshot
from cg_plugin.text import printable


class SiteFiles:
    def __init__(self, config: MkDocsConfig, origins: Origins, mounts: Sequence[Mount]) -> None:
        self._config, self._origins, self._mounts = config, origins, mounts
        self._withdrawn: list[dict[str, str]] = []
        # The names that the host's nav gives pages.
        self._titles: dict[str, str] = {}
        # The source of each file that the host writes, by its path in the site.
        self.hosts: dict[str, str] = {}
        self.is_whole_site = False

    def begin(self, files: Files, setups: Sequence[Setup]) -> None:
        """Before other plugins, which must see no raw file and may look for our pages."""
        self._withdrawn = [mount.host.withdraw(files) for mount in self._mounts]
        for setup in setups:
            if not self._mounts or not setup.options.enabled:
                # In docs_dir itself, only the tree knows which files are the host's.
                shared = not setup.options.enabled and setup.folder == self._origins.docs
                tree = take_snapshot(setup, Depth.READ).tree if shared else None
                HostFiles(self._config, self._origins, setup, tree).withdraw(files)
        for setup in included_trees(self._config):
            if HostFiles(self._config, self._origins, setup, None).withdraw(files):
                _say(
                    f"left out the tree '{setup.name}' of {setup.config_file}. To publish it, list it in this site too."
                )
        self._point_nav()
        if not other_plugins.builds_each_language(self._config):
            self._add(files)

    def step_aside(self, files: Files) -> None:
        """Before the plugins that run last."""
        if other_plugins.lists_every_page(self._config):
            for file in (file for mount in self._mounts for file in mount.files):
                if files.src_uris.get(file.src_uri) is file:
                    files.remove(file)

    def end(self, files: Files) -> None:
        if other_plugins.builds_each_language(self._config):
            self._add(files)
        ours = {file.dest_uri: file for mount in self._mounts for file in mount.files}
        published = [
            file
            for file in files
            if file.inclusion not in UNPUBLISHED
            and file is not ours.get(file.dest_uri)
            and not isinstance(file, Alias)
        ]
        self.hosts = {file.dest_uri: file.src_uri for file in published}
        if taken := sorted(self.hosts.keys() & ours.keys()):
            raise clash(self.hosts[taken[0]])
        if other_plugins.lists_every_page(self._config):
            for file in ours.values():
                if file.src_uri not in files.src_uris:
                    files.append(file)
        # A plugin may have written the nav since.
        self._point_nav()
        for mount in self._mounts:
            mount.ready_for_nav(self._titles)
        # Overrides, hooks and other plugins may write files that are in no list.
        theme = self._config.theme
        others = [
            name for name in self._config.plugins if not name.startswith(("context-tree", *SEARCH_PLUGINS))
        ]
        self.is_whole_site = not (
            theme.custom_dir or others or any(file.src_dir not in theme.dirs for file in published)
        )

    def _point_nav(self) -> None:
        for mount in self._mounts:
            self._config.nav = nav.point_at(self._config.nav, mount.options.mount, self._titles)

    def _add(self, files: Files) -> None:
        hosts = cache(lambda: self._origins.addresses(files))

        def address(real_path: str) -> str | None:
            found = (url for mount in self._mounts if (url := mount.address(real_path)) is not None)
            return next(found, hosts().get(real_path))

        for mount in self._mounts:
            mount.open_site(address)
        for mount in self._mounts:
            mount.add_pages(files)
        for mount, sources in zip(self._mounts, self._withdrawn, strict=True):
            mount.add_aliases(files, sources)


def included_trees(config: MkDocsConfig) -> Iterator[Setup]:
    """Yield the trees of the sites that monorepo includes."""
    for path in other_plugins.included_configs(config):
        if included := read_config(path):
            for options in included.named:
                try:
                    folder = find_tree(path.parent / options.tree)
                except NoTreeError:
                    folder = (path.parent / options.tree).resolve()
                yield Setup(options, path.parent, folder, host=included.host, config_file=path)


def _say(text: str) -> None:
    log.info("context-tree: %s", printable(text))
