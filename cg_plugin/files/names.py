"""Classify files and folders by their names, and manipulate paths that are relative to the tree."""

from __future__ import annotations

import re

from cg_plugin.model import Kind
from cg_plugin.text import nfc

KIND_FOLDERS: dict[str, Kind] = {"bugs": "bug", "todos": "todo", "ideas": "idea"}
EVIDENCE_FOLDERS = ("tests", "traces")
INDEX_NAMES = ("index.md", "readme.md")
ROOT_INDEX = "root_index.md"
# The file in which `import` notes what it has taken.
LEDGER = ".imported.json"
# These names hold Context Guard's working state, which is never read or published.
PRIVATE = frozenset({"sessions", "legacy-records", "runtime-state.json"})
# These files describe a tree that Context Guard generated.
METADATA_FILES = frozenset({"map.json", "manifest.json", "migration-report.json"})
# A node's folder, such as `Cart-module`. The groups are the title, the type, and any suffix after `--`.
NODE_FOLDER = re.compile(r"(.*)-(module|node)(?:--(.+))?$", re.IGNORECASE | re.DOTALL)
# The stem of a test or trace file, such as `B002-A1`. The groups are the item's id and the attempt's number.
EVIDENCE_NAME = re.compile(r"(.+)[-_][Aa](\d{1,6})(?:[-_. ].*)?$")
# The stem of a record's file, which is the item's id.
RECORD_NAME = re.compile(r"[BTI](?:\d+|-[A-Za-z0-9-]+)$")
# What may come before or after the word "template" in the name of a record template.
_TEMPLATE_AFFIX = r"(?:[\W_]|bugs?|todos?|ideas?|new|blank|zh|cn|en|缺陷|待办|想法|[BTI](?:0+|x+|n+))*+"
_TEMPLATE = re.compile(
    rf"{_TEMPLATE_AFFIX}(?:templates?|模[板版]){_TEMPLATE_AFFIX}|[BTI]-?(?:xx+|nn+)", re.IGNORECASE
)

_NON_ITEM_SUFFIXES = tuple(f"/{name}" for name in (*INDEX_NAMES, "memory.md"))
_TOOL_FILES = frozenset(
    {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "node_modules", "$recycle.bin"}
)
_BACKUP_SUFFIXES = ("~", ".bak", ".orig", ".rej", ".swp", ".swo", ".tmp", ":zone.identifier")


def is_ignored(name: str) -> bool:
    """Return whether the name is that of a hidden, temporary, backup or private file, which is never read."""
    lower = name.lower()
    return (
        (name[0] == "." and (name[1:2] == "_" or not NODE_FOLDER.match(name)))
        or lower.endswith(_BACKUP_SUFFIXES)
        or lower in _TOOL_FILES
        or lower in PRIVATE
        or name.startswith("~$")
        or name[0] == name[-1] == "#"
    )


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return nfc(name.rpartition(".")[0] or name)


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def is_template(path: str) -> bool:
    """Return whether the file is a record template, such as `TEMPLATE.md`, `_bug-template.md` or `Bxxx.md`.

    A name such as `email-template.md` does not count, because it may be the name of a bug.
    """
    return _TEMPLATE.fullmatch(path.rpartition("/")[2].rpartition(".")[0]) is not None


def folder_kind(path: str) -> Kind | None:
    """Return the kind of item that a file at this path would be, or None if it would not be an item."""
    kind = kind_above(path)
    if not kind or not is_markdown(path) or path.lower().endswith(_NON_ITEM_SUFFIXES) or is_template(path):
        return None
    return kind


def kind_above(path: str) -> Kind | None:
    """Return the kind of item that the file's folder is for, whatever the file itself is."""
    return KIND_FOLDERS.get(path.rpartition("/")[0].rpartition("/")[2].lower())


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")
