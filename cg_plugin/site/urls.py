"""Where each page lives. A page's name is its path under the mount, with no extension."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from cg_plugin.text import nfc

# Stands for the way up to the mount until a page is finished, so that a fragment fits any page.
MOUNT = "\ufdef"

_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f<>:\"/\\|?*#%\ufdd0-\ufdef]|^[. ]|[. ]$|\.(?=html?$|md$)")
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|(?:index|readme)$", re.IGNORECASE)
_QUOTED = re.compile("[^A-Za-z0-9/._~\u00a1-\u1fff\u3001-\ud7ff-]")


def digest(text: str, length: int = 8) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:length]


def safe_name(name: str) -> str:
    """The name itself wherever a URL and every disk can hold it."""
    name = nfc(name)
    if name and not _UNSAFE.search(name) and not _RESERVED.match(name) and len(name.encode()) < 200:
        return name
    return f"{_UNSAFE.sub('_', name[:50]).replace('.', '_')}-{digest(name)}"


def distinct(names: Sequence[str], keys: Sequence[str]) -> list[str]:
    """The names, with a mark on those that a case-blind disk would take for an earlier one."""
    seen: Counter[str] = Counter()
    found = []
    for name, key in zip(names, keys, strict=True):
        seen[name.casefold()] += 1
        found.append(name if seen[name.casefold()] == 1 else f"{name}-{digest(key)}")
    return found


def safe_path(path: str) -> str:
    safe = "/".join(map(safe_name, path.split("/")))
    # A very deep tree would pass the system's limit on a path.
    return safe if len(safe.encode()) < 600 else f"{safe_name(path.rpartition('/')[2][:50])}-{digest(path)}"


def quote(path: str) -> str:
    """Percent-encode all but letters, which keeps Chinese paths a third as long."""
    return _QUOTED.sub(
        lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode(errors="replace")), path
    )


class Urls:
    def __init__(self, mount: str, directories: bool) -> None:
        self.prefix = f"{mount}/" if mount else ""
        self.directories = directories
        self.site_root = MOUNT + "../" * self.prefix.count("/")

    def source(self, name: str) -> str:
        """The path by which MkDocs knows the page."""
        return f"{self.prefix}{name}.md"

    def destination(self, name: str) -> str:
        """The page's file, from the site's folder."""
        return self.prefix + self.path(name) + "index.html" * self.directories

    def path(self, name: str) -> str:
        """The page's address from the mount, before it is quoted."""
        if not self.directories:
            return f"{name}.html"
        return name.removesuffix("index") if _is_index(name) else name + "/"

    def page(self, name: str) -> str:
        return MOUNT + quote(self.path(name))

    def file(self, path: str) -> str:
        return MOUNT + quote(path)

    def depth(self, name: str) -> int:
        """How many folders below the mount a page lies."""
        return name.count("/") + (self.directories and not _is_index(name))

    def way_up(self, name: str) -> str:
        return "../" * self.depth(name) or "./"

    def from_site_root(self, url: str) -> str:
        return url.replace(MOUNT, quote(self.prefix))


def _is_index(name: str) -> bool:
    return name == "index" or name.endswith("/index")
