"""Where the host's files really come from. A plugin may have put a copy in the place of `docs_dir`."""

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
    # With linked folders followed.
    path: str
    # Whether MkDocs found it in `docs_dir`, and not in a theme or through a plugin.
    in_docs: bool


class Origins:
    def __init__(self, config: MkDocsConfig, docs: Path) -> None:
        """`docs` is `docs_dir` as mkdocs.yml has it."""
        self.docs, self._current = docs, os.path.realpath(config.docs_dir)
        self._copied = {"": str(docs)} | {f"{place}/": each for place, each in copied_folders(config).items()}

    def of(self, files: Files) -> Iterator[Origin]:
        """Those that are on the disk. One that several folders may have given comes once for each."""
        real = cache(os.path.realpath)
        for file in list(files):
            if file.abs_src_path and file.src_dir is not None:
                in_docs = real(file.src_dir) == self._current
                moved = in_docs and self._current != str(self.docs)
                for path in (moved and self._originals(file.src_uri)) or [file.abs_src_path]:
                    folder, name = os.path.split(path)
                    yield Origin(file, os.path.join(real(folder), name), in_docs)

    def _originals(self, source: str) -> list[str]:
        paths = (
            os.path.join(folder, source.removeprefix(place))
            for place, folder in self._copied.items()
            if source.startswith(place)
        )
        return list(filter(os.path.lexists, paths))

    def addresses(self, files: Files) -> dict[str, str]:
        """The address of each file that the host publishes, by its real path; an index's also by its folder's."""
        found = {
            os.path.realpath(path) if os.path.islink(path) else path: file.url
            for file, path, _ in self.of(files)
            if file.inclusion not in UNPUBLISHED
        }
        for index in ("index.md", "README.md"):
            for path in [path for path in found if os.path.basename(path) == index]:
                found.setdefault(os.path.dirname(path), found[path])
        return found
