"""The source for a tree of Markdown files that people and the `context-tree` commands edit."""

from __future__ import annotations

from cg_plugin.files.names import KIND_FOLDERS, NODE_FOLDER, ROOT_INDEX
from cg_plugin.files.reader import Files
from cg_plugin.model import Capabilities, Tree
from cg_plugin.sources.protocol import Folder, Match
from cg_plugin.tree import read_markdown_tree

CAPABILITIES = Capabilities()
USUAL_FOLDERS: tuple[str, ...] = ()


def detect(folder: Folder) -> Match:
    if ROOT_INDEX in folder.files or _has_nodes_folder(folder):
        return Match.COMPLETE
    nodes = (folder.child(name) for name in folder.folders if NODE_FOLDER.match(name))
    has_items = "index.md" in folder.files and folder.folders.keys() & KIND_FOLDERS
    has_nodes = any("index.md" in node.files or node.folders.keys() & KIND_FOLDERS for node in nodes)
    return Match.INCOMPLETE if has_items or has_nodes else Match.NONE


def may_read(path: str) -> bool:
    return True


def read(files: Files) -> Tree:
    return read_markdown_tree(files)


def _has_nodes_folder(folder: Folder) -> bool:
    """Return whether the root module is in `nodes/`, as Context Guard writes it. A built site does not count."""
    nodes = folder.child("nodes").folders if "nodes" in folder.folders else {}
    has_modules = "index.html" not in folder.files and any(map(NODE_FOLDER.match, nodes))
    return has_modules or bool(nodes and "map.json" in folder.files)
