"""Compare map.json with the tree's folders, and report the differences under the rule `map-mismatch`."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.files import names
from cg_plugin.messages import Message
from cg_plugin.model import Location, Node, Problem
from cg_plugin.text import nfc
from cg_plugin.tree.layout import Layout
from cg_plugin.tree.metadata_files import MapEntry, NodeMap


def compare_map(layout: Layout, node_map: NodeMap) -> None:
    if node_map.present:
        for problem in _Comparison(layout, node_map).problems():
            layout.files.report("map-mismatch", problem)


class _Comparison:
    def __init__(self, layout: Layout, node_map: NodeMap) -> None:
        self.files, self.map = layout.files, node_map
        self.nodes = {nfc(folder): node for folder, node in layout.nodes.items()}
        self.by_id = {node.id: node for node in self.nodes.values()}
        # The index rules already report folders that were renamed or deleted, and folders that no index lists.
        self.reported = [*self.files.missing_folders, *self._unlisted_folders()]
        mapped = {entry.folder for entry in node_map.entries}
        self.unmapped = [
            node
            for folder, node in self.nodes.items()
            if folder not in mapped and not self._is_reported(folder)
        ]

    def problems(self) -> Iterator[Problem]:
        seen: set[str] = set()
        for entry in self.map.entries:
            if entry.id in seen:
                message = Message(
                    "map-mismatch.duplicate-id",
                    "map.json has two nodes with the id '{node}'.",
                    node=entry.id,
                )
                yield _problem(entry.line, message)
            elif node := self.nodes.get(entry.folder):
                yield from self._compare_node(entry, node)
            elif not self._is_reported(entry.folder):
                self._skip_intended_folder(entry)
                message = Message(
                    "map-mismatch.folder",
                    "map.json puts {node} in '{folder}', which is not a node's folder.",
                    node=entry.id,
                    folder=entry.folder,
                )
                yield _problem(entry.line, message)
            seen.add(entry.id)
        for node in self.unmapped:
            message = Message(
                "map-mismatch.missing-node",
                "map.json has no node for the folder '{folder}'.",
                folder=node.folder,
            )
            yield _problem(1, message, node)
        root = next(iter(self.nodes.values()))
        if self.map.root != root.id and root.id in seen:
            message = Message(
                "map-mismatch.root",
                "map.json names {mapped} as the root, but the top folder is {actual}.",
                mapped=self.map.root,
                actual=root.id,
            )
            yield _problem(1, message, root)

    def _compare_node(self, entry: MapEntry, node: Node) -> Iterator[Problem]:
        parent_mapped = not node.parent or nfc(self.by_id[node.parent].folder) in self.map.by_folder
        if node.id != entry.id:
            message = Message(
                "map-mismatch.shared-folder",
                "map.json puts both {first} and {second} in '{folder}'.",
                first=node.id,
                second=entry.id,
                folder=entry.folder,
            )
            yield _problem(entry.line, message)
        elif entry.parent != node.parent and parent_mapped:
            message = Message(
                "map-mismatch.parent",
                "map.json gives {node} the parent {mapped}, but its folder is in {actual}.",
                node=entry.id,
                mapped=entry.parent,
                actual=node.parent,
            )
            yield _problem(entry.line, message, node)
        elif entry.type not in (None, node.type) and names.NODE_FOLDER.match(node.folder):
            message = Message(
                "map-mismatch.type",
                "map.json calls {node} a {mapped}, but its folder is named as a {actual}.",
                node=entry.id,
                mapped=entry.type,
                actual=node.type,
            )
            yield _problem(entry.line, message, node)

    def _skip_intended_folder(self, entry: MapEntry) -> None:
        """Avoid a second finding for a mistyped path, which also leaves the intended folder out of the map."""
        siblings = (node for node in self.unmapped if names.parent(node.folder) == names.parent(entry.folder))
        intended = next(siblings, self.unmapped[0] if len(self.unmapped) == 1 else None)
        self.unmapped = [node for node in self.unmapped if node is not intended]
        self.reported.append(entry.folder)

    def _unlisted_folders(self) -> Iterator[str]:
        """Yield the folders of the nodes that their parent's index does not list."""
        subs = (entry for node in self.nodes.values() for entry in node.entries.get("sub", ()))
        listed = {entry.refers for entry in subs if entry.found}
        for folder, node in self.nodes.items():
            if node.parent and self.by_id[node.parent].indexed and node.path not in listed:
                yield folder

    def _is_reported(self, folder: str) -> bool:
        return self.files.is_unknown(folder) or any(names.is_within(folder, other) for other in self.reported)


def _problem(line: int, message: Message, node: Node | None = None) -> Problem:
    return Problem(Location("map.json", line), message, other=node.location if node else None)
