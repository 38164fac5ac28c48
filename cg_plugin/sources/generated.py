"""The source for a tree that Context Guard's server generates. It is a Markdown tree with a manifest."""

from __future__ import annotations

from cg_plugin.files.reader import Files
from cg_plugin.messages import Message
from cg_plugin.model import Capabilities, Tree
from cg_plugin.sources import hand_written
from cg_plugin.sources.protocol import Folder, Match
from cg_plugin.tree import read_markdown_tree
from cg_plugin.tree.metadata_files import watch_manifest

CAPABILITIES = Capabilities(
    edit_elsewhere=Message(
        "generated.remedy", "This tree is generated: make the change in Context Guard, and generate it again."
    )
)
USUAL_FOLDERS: tuple[str, ...] = ()


def detect(folder: Folder) -> Match:
    return hand_written.detect(folder) if "manifest.json" in folder.files else Match.NONE


def may_read(path: str) -> bool:
    return True


def read(files: Files) -> Tree:
    watch_manifest(files)
    return read_markdown_tree(files)
