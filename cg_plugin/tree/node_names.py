"""The nodes that a name on the command line may mean."""

from __future__ import annotations

from cg_plugin.model import Node, Tree
from cg_plugin.text import nfc


def nodes_named(tree: Tree, name: str) -> list[Node]:
    """By its id or folder; failing that by its title or the end of its folder; or by a path from above."""
    wanted = nfc(name).replace("\\", "/").strip("/").removesuffix("/index.md").casefold()
    folders = [(node, nfc(node.folder).casefold()) for node in tree.nodes]
    return (
        [node for node, folder in folders if wanted in (node.id.casefold(), folder)]
        or [n for n, folder in folders if wanted == n.title.casefold() or f"/{folder}".endswith(f"/{wanted}")]
        or [node for node, folder in folders if folder and wanted.endswith(f"/{folder}")][-1:]
    )
