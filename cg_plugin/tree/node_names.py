"""Find the nodes that a name on the command line may refer to."""

from __future__ import annotations

from cg_plugin.model import Node, Tree
from cg_plugin.text import nfc


def nodes_named(tree: Tree, name: str) -> list[Node]:
    """Return the nodes that match the name, using the first of three ways of matching that finds any.

    The name may be a node's id or folder, its title or the end of its folder, or a longer path that ends in its folder.
    """
    wanted = nfc(name).replace("\\", "/").strip("/").removesuffix("/index.md").casefold()
    folders = [(node, nfc(node.folder).casefold()) for node in tree.nodes]
    exact = [node for node, folder in folders if wanted in (node.id.casefold(), folder)]
    partial = [
        node
        for node, folder in folders
        if wanted == node.title.casefold() or f"/{folder}".endswith(f"/{wanted}")
    ]
    by_longer_path = [node for node, folder in folders if folder and wanted.endswith(f"/{folder}")]
    return exact or partial or by_longer_path[-1:]
