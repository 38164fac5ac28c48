"""Files that records link to, published so that none can run script in the site's origin."""

from __future__ import annotations

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from cg_plugin.model import Tree
from cg_plugin.site.urls import digest, distinct, safe_path
from cg_plugin.sources import limits
from cg_plugin.tree.evidence import MEDIA_EXTENSIONS

# A browser runs none of these. Anything else is published with an extension that it will not run.
_INERT = (
    *MEDIA_EXTENSIONS,
    *(".txt", ".log", ".csv", ".json", ".pdf", ".zip", ".gz", ".tgz", ".tar", ".7z", ".xz"),
    *(".xlsx", ".docx", ".pptx", ".pcap", ".wav"),
)
_INLINE_BYTES = 2_000_000
PICTURE = '<img class="ct-picture"'
_SVG_IMAGE = re.compile(rf'{PICTURE} data-svg="(\w+)"')


class Attachments:
    def __init__(self, tree: Tree, paths: list[str]) -> None:
        self.sources = tree.sources
        stems = distinct([f"files/{safe_path(path + self._suffix(path))}" for path in paths], paths)
        self.names = {
            path: name
            if name.lower().endswith((*_INERT, ".bin"))
            else name + (self._suffix(path) or Path(path).suffix)
            for path, name in zip(paths, stems, strict=True)
        }
        self._masked = {problem.at.path for problem in self.sources.problems.get("secret", ())}

    def _suffix(self, path: str) -> str:
        return "" if path.lower().endswith(_INERT) else ".txt" if path in self.sources.texts else ".bin"

    def content(self, path: str) -> bytes:
        return (
            self.sources.texts[path].encode()
            if path in self._masked
            else Path(self.sources.paths[path]).read_bytes()
        )

    @cached_property
    def _svg_paths(self) -> dict[str, str]:
        """The SVG files that are small enough to embed, by the key that stands for each in a page."""
        paths = (path for path in self.names if path.lower().endswith(".svg"))
        return {digest(path, 16): path for path in paths if len(self.content(path)) < _INLINE_BYTES}

    def svg_attribute(self, path: str) -> str | None:
        """Return the attribute by which `embed_svgs` finds an <img>, or None if the file is too large."""
        key = digest(path, 16)
        return f'data-svg="{key}"' if key in self._svg_paths else None

    def embed_svgs(self, html: str) -> str:
        """Give a page's SVG pictures their data: URL, which has no origin if it is opened.

        Only the first few uses of a file get it. In the browser, pictures.js copies it to the others.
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
