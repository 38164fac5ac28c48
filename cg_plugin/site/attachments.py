"""Publish the files that records link to, in such a way that none can run a script in the site's origin."""

from __future__ import annotations

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from cg_plugin.files import limits
from cg_plugin.model import Tree
from cg_plugin.site.urls import digest, distinct, safe_path
from cg_plugin.tree.evidence import MEDIA_EXTENSIONS

# A browser does not execute files of these types. Any other file gets the extra extension .txt or .bin.
_SAFE_EXTENSIONS = (
    *MEDIA_EXTENSIONS,
    *(".txt", ".log", ".csv", ".json", ".pdf", ".zip", ".gz", ".tgz", ".tar", ".7z", ".xz"),
    *(".xlsx", ".docx", ".pptx", ".pcap", ".wav"),
)
_MAX_EMBEDDED_BYTES = 2_000_000
# Every image from a record begins with this text, so a page can be searched for it.
PICTURE = '<img class="ct-picture"'
_SVG_IMAGE = re.compile(rf'{PICTURE} data-svg="(\w+)"')


class Attachments:
    """The linked files of a tree. `names` maps each file's path in the tree to its path under the mount."""

    def __init__(self, tree: Tree, paths: list[str]) -> None:
        self.sources = tree.sources
        stems = distinct([f"files/{safe_path(path + self._extra_extension(path))}" for path in paths], paths)
        self.names = {
            path: name
            if name.lower().endswith((*_SAFE_EXTENSIONS, ".bin"))
            else name + (self._extra_extension(path) or Path(path).suffix)
            for path, name in zip(paths, stems, strict=True)
        }
        self._masked = {problem.at.path for problem in self.sources.problems.get("secret", ())}

    def _extra_extension(self, path: str) -> str:
        return (
            ""
            if path.lower().endswith(_SAFE_EXTENSIONS)
            else ".txt"
            if path in self.sources.texts
            else ".bin"
        )

    def content(self, path: str) -> bytes:
        """Return a file's bytes, with any secrets in it masked."""
        return (
            self.sources.texts[path].encode()
            if path in self._masked
            else Path(self.sources.paths[path]).read_bytes()
        )

    @cached_property
    def _svg_paths(self) -> dict[str, str]:
        """The SVG files that are small enough to embed, keyed by the hash that identifies each in a page."""
        paths = (path for path in self.names if path.lower().endswith(".svg"))
        return {digest(path, 16): path for path in paths if len(self.content(path)) < _MAX_EMBEDDED_BYTES}

    def svg_attribute(self, path: str) -> str | None:
        """Return the attribute by which `embed_svgs` finds an <img>, or None if the file is too large."""
        key = digest(path, 16)
        return f'data-svg="{key}"' if key in self._svg_paths else None

    def embed_svgs(self, html: str) -> str:
        """Give a page's SVG images their `data:` URL, which has no origin if a reader opens it.

        Only the first few uses of a file get the URL. In the browser, pictures.js copies it to the others.
        """
        copies: Counter[str] = Counter()

        def embed(image: re.Match[str]) -> str:
            copies[image[1]] += 1
            if copies[image[1]] > limits.COPIES:
                return image[0]
            data = b64encode(self.content(self._svg_paths[image[1]])).decode()
            return f'{image[0]} src="data:image/svg+xml;base64,{data}"'

        return _SVG_IMAGE.sub(embed, html)

    def files(self) -> Iterator[tuple[str, bytes]]:
        return ((name, self.content(path)) for path, name in self.names.items())
