"""Decide which files in a tree's folder belong to the host, and keep the tree's source files out of the site."""

from __future__ import annotations

import os
from collections.abc import Iterator

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from cg_plugin.exposure import private_siblings
from cg_plugin.files import names
from cg_plugin.files.patterns import matcher
from cg_plugin.host.file_origins import FileOrigins
from cg_plugin.model import Tree
from cg_plugin.setup import Setup


class LinkAlias(File):
    """A stand-in for a record's source file, which makes the host's links to that file lead to its page."""

    def is_documentation_page(self) -> bool:
        return False

    def copy_file(self, dirty: bool = False) -> None:
        """Copy nothing, because the record's page is written separately."""


class FileOwnership:
    """Separates one tree's files from the host's files, which share a folder if the tree is `docs_dir` itself."""

    def __init__(self, config: MkDocsConfig, origins: FileOrigins, setup: Setup, tree: Tree | None) -> None:
        """If `tree` is None, because it is not published, no file in its folder belongs to the host."""
        self.docs, self.folder = origins.docs, setup.folder
        self._tree, self._origins, self._setup = tree, origins, setup
        self._is_excluded = matcher(setup.options.exclude_patterns)
        scripts = [str(script) for script in config.extra_javascript]
        images = [config.theme.get("logo"), config.theme.get("favicon")]
        self._paths_in_config = set(_nested_strings([config.nav, config.extra_css, scripts, images]))
        nodes = tree.nodes_by_path.values() if tree else ()
        self._top_level_names = {node.path.partition("/")[0] for node in nodes}

    def belongs_to_host(self, path: str) -> bool:
        """Return whether the host publishes the file at this path, which is relative to the tree's folder."""
        tree = self._tree
        if self.docs != self.folder or tree is None or tree.capabilities.is_private:
            return False
        if path in tree.items_by_path or path in tree.nodes_by_path:
            return False
        if names.PRIVATE.intersection(path.lower().split("/")) or self._is_excluded(path):
            return False
        if path in self._paths_in_config:
            return True
        # A tree that is mounted below the site's root leaves the rest of `docs_dir` to the host.
        top_level_name = path.partition("/")[0]
        return (
            bool(self._setup.options.mount)
            and not self._is_part_of_tree(top_level_name)
            and not names.is_ignored(top_level_name)
        )

    def _is_part_of_tree(self, top_level_name: str) -> bool:
        return (
            top_level_name in self._top_level_names
            or top_level_name.lower() in (*names.KIND_FOLDERS, *names.METADATA_FILES, "memory.md")
            or bool(names.NODE_FOLDER.match(top_level_name))
        )

    def host_paths(self) -> frozenset[str]:
        """Return the paths in the tree's folder that belong to the host."""
        if self._tree is None:
            return frozenset()
        return frozenset(filter(self.belongs_to_host, self._tree.sources.paths))

    def remove_tree_files(self, files: Files) -> dict[str, str]:
        """Remove the tree's files, and the private files next to the tree, from MkDocs' list of files.

        Return a mapping from the source URI of each removed tree file to its path in the tree.
        """
        removed = {}
        root = f"{self.folder}{os.sep}"
        private_prefixes = tuple(f"{path}{os.sep}" for path in private_siblings(self._setup))
        for file, origin, is_in_docs in self._origins.locate(files):
            path = origin
            if not path.startswith(root) and os.path.islink(path):
                path = os.path.realpath(path)
            tree_path = path.removeprefix(root).replace(os.sep, "/")
            is_tree_file = is_in_docs and path.startswith(root) and not self.belongs_to_host(tree_path)
            if is_tree_file:
                removed[file.src_uri] = tree_path
            is_private = f"{path}{os.sep}".startswith(private_prefixes)
            if (is_tree_file or is_private) and file.src_uri in files.src_uris:
                files.remove(file)
        return removed


def _nested_strings(value: object) -> Iterator[str]:
    """Yield every string in a structure of lists and dictionaries, except the dictionaries' keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _nested_strings(list(value.values()))
    elif isinstance(value, list):
        for element in value:
            yield from _nested_strings(element)
