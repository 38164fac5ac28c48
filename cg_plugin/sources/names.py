"""What a file or folder is, going by its name."""

from __future__ import annotations

import re

from cg_plugin.model import Kind
from cg_plugin.text import nfc

KIND_FOLDERS: dict[str, Kind] = {"bugs": "bug", "todos": "todo", "ideas": "idea"}
EVIDENCE_FOLDERS = ("tests", "traces")
INDEX_NAMES = ("index.md", "readme.md")
ROOT_INDEX = "root_index.md"
# Context Guard's working state: never read, and never published.
PRIVATE = frozenset({"sessions", "legacy-records", "runtime-state.json"})
BOOKKEEPING = frozenset({"map.json", "manifest.json", "migration-report.json"})
NODE_FOLDER = re.compile(r"(.*)-(module|node)(?:--(.+))?$", re.IGNORECASE | re.DOTALL)
EVIDENCE_NAME = re.compile(r"(.+)[-_][Aa](\d{1,6})(?:[-_. ].*)?$")
RECORD_NAME = re.compile(r"[BTI](?:\d+|-[A-Za-z0-9-]+)$")
_QUALIFIER = r"(?:[\W_]|bugs?|todos?|ideas?|new|blank|zh|cn|en|缺陷|待办|想法|[BTI](?:0+|x+|n+))*+"
_TEMPLATE = re.compile(rf"{_QUALIFIER}(?:templates?|模[板版]){_QUALIFIER}|[BTI]-?(?:xx+|nn+)", re.IGNORECASE)

_NO_ITEMS = tuple(f"/{name}" for name in (*INDEX_NAMES, "memory.md"))
_JUNK = frozenset({"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "node_modules", "$recycle.bin"})
_BACKUPS = ("~", ".bak", ".orig", ".rej", ".swp", ".swo", ".tmp", ":zone.identifier")


def is_ignored(name: str) -> bool:
    if name[-3:] == ".md" and name[0] not in ".~":
        return False
    lower = name.lower()
    return (
        (name[0] == "." and (name[1:2] == "_" or not NODE_FOLDER.match(name)))
        or lower.endswith(_BACKUPS)
        or lower in _JUNK
        or lower in PRIVATE
        or name.startswith("~$")
        or name[0] == name[-1] == "#"
    )


def is_markdown(path: str) -> bool:
    return path.endswith(".md") or path.lower().endswith((".md", ".markdown"))


def stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return nfc(name.rpartition(".")[0] or name)


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def is_template(path: str) -> bool:
    """`TEMPLATE.md`, `_bug-template.md` or `Bxxx.md`; but `email-template.md` may be a bug's name."""
    return _TEMPLATE.fullmatch(path.rpartition("/")[2].rpartition(".")[0]) is not None


def folder_kind(path: str) -> Kind | None:
    """The kind of item that a file at this path would be."""
    kind = kind_above(path)
    if not kind or not is_markdown(path) or path.lower().endswith(_NO_ITEMS) or is_template(path):
        return None
    return kind


def kind_above(path: str) -> Kind | None:
    """The kind of the folder that a file lies in, whatever the file is."""
    return KIND_FOLDERS.get(path.rpartition("/")[0].rpartition("/")[2].lower())


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")
