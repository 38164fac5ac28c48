"""Turn page names into URLs and file paths.

The mount is the folder of the site that holds a tree's pages. A page's name is its path under the mount, without an
extension.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from cg_plugin.text import nfc

# URLs begin with this placeholder, so that a cached fragment of HTML works on any page. `Site.render` replaces it
# with the relative path to the mount.
MOUNT = "\ufdef"

_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f<>:\"/\\|?*#%\ufdd0-\ufdef]|^[. ]|[. ]$|\.(?=html?$|md$)")
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|(?:index|readme)$", re.IGNORECASE)
_NEEDS_ENCODING = re.compile("[^A-Za-z0-9/._~\u00a1-\u1fff\u3001-\ud7ff-]")


def digest(text: str, length: int = 8) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:length]


def safe_name(name: str) -> str:
    """Return the name itself if it is valid in a URL and on every file system, or else a variant with a hash."""
    name = nfc(name)
    if name and not _UNSAFE.search(name) and not _RESERVED.match(name) and len(name.encode()) < 200:
        return name
    return f"{_UNSAFE.sub('_', name[:50]).replace('.', '_')}-{digest(name)}"


def distinct(names: Sequence[str], keys: Sequence[str]) -> list[str]:
    """Make names unique on a case-insensitive file system, by adding a hash of its key to each repeated name."""
    seen: Counter[str] = Counter()
    found = []
    for name, key in zip(names, keys, strict=True):
        seen[name.casefold()] += 1
        found.append(name if seen[name.casefold()] == 1 else f"{name}-{digest(key)}")
    return found


def safe_path(path: str) -> str:
    safe = "/".join(map(safe_name, path.split("/")))
    # A very deep tree would exceed the system's limit on the length of a path.
    return safe if len(safe.encode()) < 600 else f"{safe_name(path.rpartition('/')[2][:50])}-{digest(path)}"


def quote(path: str) -> str:
    """Percent-encode a path, except for letters of any script. A Chinese path stays a third of the encoded length."""
    return _NEEDS_ENCODING.sub(
        lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode(errors="replace")), path
    )


class Urls:
    """The URLs of one mount. `directories` is MkDocs' `use_directory_urls` setting."""

    def __init__(self, mount: str, directories: bool) -> None:
        self.prefix = f"{mount}/" if mount else ""
        self.directories = directories
        self.site_root = MOUNT + "../" * self.prefix.count("/")

    def source(self, name: str) -> str:
        """Return the source path by which MkDocs knows the page."""
        return f"{self.prefix}{name}.md"

    def destination(self, name: str) -> str:
        """Return the path of the page's HTML file, relative to the site's folder."""
        path = self.prefix + self.path(name)
        return f"{path}index.html" if self.directories else path

    def path(self, name: str) -> str:
        """Return the page's URL relative to the mount, without percent-encoding."""
        if not self.directories:
            return f"{name}.html"
        return name.removesuffix("index") if _is_index(name) else name + "/"

    def page(self, name: str) -> str:
        return MOUNT + quote(self.path(name))

    def file(self, path: str) -> str:
        return MOUNT + quote(path)

    def relative_mount(self, name: str) -> str:
        """Return the relative URL from a page to the mount, such as `../../`."""
        return "../" * self.path(name).count("/") or "./"

    def from_site_root(self, url: str) -> str:
        """Make a URL that begins with `MOUNT` relative to the site's root."""
        return url.replace(MOUNT, quote(self.prefix))


def _is_index(name: str) -> bool:
    return name == "index" or name.endswith("/index")
