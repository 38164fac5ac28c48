"""Find the original path of each of the host's files. A plugin may have replaced `docs_dir` with a copy."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

from cg_plugin.host.other_plugins import copied_folders

UNPUBLISHED = (InclusionLevel.EXCLUDED, InclusionLevel.DRAFT)


class Origin(NamedTuple):
    file: File
    # The file's original path, with symbolic links to folders resolved.
    path: str
    # Whether MkDocs found the file in `docs_dir`, rather than in a theme or through a plugin.
    is_in_docs: bool


class FileOrigins:
    def __init__(self, config: MkDocsConfig, docs: Path) -> None:
        """`docs` is the `docs_dir` that mkdocs.yml sets, before any plugin has changed it."""
        self.docs, self._current_docs = docs, os.path.realpath(config.docs_dir)
        self._copied_folders = {"": str(docs)} | {
            f"{prefix}/": folder for prefix, folder in copied_folders(config).items()
        }

    def locate(self, files: Files) -> Iterator[Origin]:
        """Yield the origin of each file that is on disk. A copy with several possible originals is yielded for each."""
        real_path = cache(os.path.realpath)
        for file in list(files):
            if file.abs_src_path and file.src_dir is not None:
                is_in_docs = real_path(file.src_dir) == self._current_docs
                is_copy = is_in_docs and self._current_docs != str(self.docs)
                originals = self._original_paths(file.src_uri) if is_copy else []
                for path in originals or [file.abs_src_path]:
                    folder, name = os.path.split(path)
                    yield Origin(file, os.path.join(real_path(folder), name), is_in_docs)

    def _original_paths(self, source: str) -> list[str]:
        paths = (
            os.path.join(folder, source.removeprefix(prefix))
            for prefix, folder in self._copied_folders.items()
            if source.startswith(prefix)
        )
        return list(filter(os.path.lexists, paths))

    def published_urls(self, files: Files) -> dict[str, str]:
        """Return the URL of each file that the host publishes, by its real path. A folder has its index page's URL."""
        urls = {
            os.path.realpath(path) if os.path.islink(path) else path: file.url
            for file, path, _ in self.locate(files)
            if file.inclusion not in UNPUBLISHED
        }
        for index in ("index.md", "README.md"):
            for path in [path for path in urls if os.path.basename(path) == index]:
                urls.setdefault(os.path.dirname(path), urls[path])
        return urls
