"""Keep the tree's raw files out of the host's site."""

from __future__ import annotations

import os
from collections.abc import Iterator

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from cg_plugin.exposure import private_beside
from cg_plugin.host.origins import Origins
from cg_plugin.model import Tree
from cg_plugin.setup import Setup
from cg_plugin.sources import names
from cg_plugin.sources.patterns import matcher


class Alias(File):
    """A record's place in `docs_dir`. The host's links to it lead to its page, and nothing is copied."""

    def is_documentation_page(self) -> bool:
        return False

    def copy_file(self, dirty: bool = False) -> None:
        """The page that it stands for is written on its own."""


class HostFiles:
    """With no `tree`, as when it is not published, nothing in the tree's folder is the host's."""

    def __init__(self, config: MkDocsConfig, origins: Origins, setup: Setup, tree: Tree | None) -> None:
        options, folder = setup.options, setup.folder
        self.docs, self.folder, self.tree, self._origins = origins.docs, folder, tree, origins
        self._setup = setup
        self._excluded = matcher(options.exclude_patterns)
        self._named = set(_strings([config.nav, config.extra_css, list(map(str, config.extra_javascript))]))
        self._named.update(_strings([config.theme.get("logo"), config.theme.get("favicon")]))
        # With the tree as docs_dir and a mount of its own, the host's pages lie among the tree's folders.
        self._shares_root = self.docs == folder and bool(options.mount)
        self._tops = {each.path.partition("/")[0] for each in (tree.nodes_by_path.values() if tree else ())}

    def owns(self, path: str) -> bool:
        """Whether a path from the tree is the host's to publish, although it lies in the tree."""
        if (
            self.docs != self.folder
            or self.tree is None
            or self.tree.capabilities.is_private
            or path in self.tree.items_by_path
            or path in self.tree.nodes_by_path
        ):
            return False
        top = path.partition("/")[0]
        if names.PRIVATE.intersection(path.lower().split("/")) or self._excluded(path):
            return False
        ours = top in self._tops or top.lower() in (*names.KIND_FOLDERS, *names.BOOKKEEPING, "memory.md")
        return path in self._named or (
            self._shares_root and not ours and not names.NODE_FOLDER.match(top) and not names.is_ignored(top)
        )

    def own_paths(self) -> frozenset[str]:
        paths = self.tree.sources.paths if self.tree and self.docs == self.folder else ()
        return frozenset(filter(self.owns, paths))

    def withdraw(self, files: Files) -> dict[str, str]:
        """Take the tree out of the host's files. Returns each one's path in the tree, by its source URI."""
        withdrawn, root = {}, f"{self.folder}{os.sep}"
        private = tuple(f"{path}{os.sep}" for path in private_beside(self._setup))
        for file, path, in_docs in self._origins.of(files):
            path = os.path.realpath(path) if not path.startswith(root) and os.path.islink(path) else path
            inside = path[len(root) :].replace(os.sep, "/") if path.startswith(root) else None
            if in_docs and inside is not None and not self.owns(inside):
                withdrawn[file.src_uri] = inside
            elif not f"{path}{os.sep}".startswith(private):
                continue
            if file.src_uri in files.src_uris:
                files.remove(file)
        return withdrawn


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
