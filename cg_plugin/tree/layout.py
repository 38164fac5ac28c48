"""Find the folders that are nodes, in a hand-written or a generated tree, and read their indexes."""

from __future__ import annotations

from cg_plugin.files import names
from cg_plugin.files.reader import Files
from cg_plugin.messages import Message
from cg_plugin.model import Location, Node, Problem
from cg_plugin.parse.index import IndexReader
from cg_plugin.text import natural, nfc
from cg_plugin.tree.metadata_files import NodeMap

ROOT_ID = "root"


def empty_node(node_id: str, folder: str, title: str, parent: Node | None, location: Location) -> Node:
    """Return a module with no index, children or text, for a source to fill in."""
    return Node(
        id=node_id,
        type="module",
        title=title,
        folder=folder,
        parent=parent.id if parent else None,
        children=[],
        related=[],
        description=None,
        entries={},
        sections=[],
        memory=[],
        language="en",
        location=location,
        parts={},
        indexed=False,
    )


class Layout:
    """The nodes of a tree. `nodes` is keyed by folder, and has each parent before its children."""

    def __init__(self, files: Files, node_map: NodeMap) -> None:
        self.files, self.map = files, node_map
        self.nodes: dict[str, Node] = {}
        self._readers: dict[str, IndexReader] = {}
        top_files, top_folders = files.folders[""]
        by_lower_name = {name.lower(): name for name in top_folders}
        has_root_index = any(name.lower() == names.ROOT_INDEX for name in top_files)
        self.generated = "nodes" in by_lower_name and not has_root_index
        self._unassigned_folder = by_lower_name.get("unassigned")
        self._ids = {entry.id for entry in node_map.entries}
        root = self._generated_root(by_lower_name["nodes"]) if self.generated else ""
        self._add_node(root, None)
        self.unassigned = None
        if self._unassigned_folder:
            self.unassigned = self._create_node(self._unassigned_folder, "unassigned", None)
        self._read_entries()

    def _generated_root(self, top: str) -> str:
        """Return the root node's folder in a generated tree. `top` is the `nodes` folder."""
        folders = [f"{top}/{name}" for name in self.files.folders[top][1]]
        mapped_root = self.files.resolve("", self.map.root_folder) if self.map.root_folder else None
        if mapped_root and mapped_root in self.files.folders:
            return mapped_root
        modules = [folder for folder in folders if names.NODE_FOLDER.match(folder)] or folders
        return modules[0] if len(modules) == 1 else top

    def _add_node(self, folder: str, parent: Node | None) -> None:
        entry = self.map.by_folder.get(nfc(folder))
        node_id = entry.id if entry else self._new_id(folder, parent)
        node = self.nodes[folder] = self._create_node(folder, node_id, parent)
        if parent:
            parent.children.append(node.id)
        self._add_descendants(folder, node)

    def _new_id(self, folder: str, parent: Node | None) -> str:
        """Return a unique id for a node that is not in map.json, which is its folder without any `nodes/`."""
        if not parent:
            node_id = ROOT_ID
        elif self.generated:
            node_id = nfc(folder).partition("/")[2]
        else:
            node_id = nfc(folder)
        while node_id in self._ids:
            node_id += "~"
        self._ids.add(node_id)
        return node_id

    def _add_descendants(self, folder: str, node: Node) -> None:
        for name in sorted(self.files.folders[folder][1], key=natural):
            subfolder = names.join(folder, name)
            if name.lower() in names.KIND_FOLDERS or subfolder == self._unassigned_folder:
                continue
            if (
                names.NODE_FOLDER.match(name)
                or nfc(subfolder) in self.map.by_folder
                or self._is_node(subfolder)
            ):
                self._add_node(subfolder, node)
            else:
                self._add_descendants(subfolder, node)

    def _is_node(self, folder: str) -> bool:
        """Return whether a folder without `-module` or `-node` in its name has an index with the format's sections."""
        path = self._index_path(folder)
        reader = self._reader(path) if path else None
        return reader is not None and reader.has_sections()

    def _index_path(self, folder: str) -> str | None:
        by_lower_name = {name.lower(): name for name in reversed(self.files.folders[folder][0])}
        wanted = names.INDEX_NAMES if folder else (names.ROOT_INDEX, *names.INDEX_NAMES)
        return next(
            (names.join(folder, by_lower_name[name]) for name in wanted if name in by_lower_name), None
        )

    def _reader(self, path: str) -> IndexReader | None:
        if path not in self._readers and (text := self.files.text(path)) is not None:
            with self.files.reporting_errors(path):
                self._readers[path] = IndexReader(path, text)
        return self._readers.get(path)

    def _create_node(self, folder: str, node_id: str, parent: Node | None) -> Node:
        path = self._index_path(folder)
        reader = self._reader(path) if path else None
        # A README in the top folder may describe the repository instead of the tree.
        if path and reader and path.lower() == "readme.md" and not reader.has_sections():
            path = reader = None
        expected = names.join(folder, "index.md" if folder else names.ROOT_INDEX)
        if path is None and not self.files.is_unknown(expected):
            remedy = Message(
                "missing-index.remedy", "Add {path}, with a title and the folder's entries.", path=expected
            )
            message = Message("missing-index", "This folder has no index.")
            self.files.report("missing-index", Problem(Location(folder or ".", 1), message, remedy))
        name = folder.rpartition("/")[2]
        suffix = names.NODE_FOLDER.match(name)
        title = (reader and reader.title) or nfc(suffix[1] if suffix else name) or "Project"
        location = Location(path or expected, reader.line if reader else 1)
        node = empty_node(node_id, folder, title, parent, location)
        node.type = "node" if suffix and suffix[2].lower() == "node" else "module"
        node.indexed = reader is not None
        return node

    def _read_entries(self) -> None:
        titles = {node.title for node in self.nodes.values()}
        hidden = (names.NODE_FOLDER.match(path.rpartition("/")[2]) for path in self.files.hidden)
        titles |= {match[1] for match in hidden if match}
        for node in self.all_nodes():
            if node.indexed:
                index = self._readers[node.path].read(titles, node is self.unassigned)
                node.description = index.description
                node.entries, node.sections = index.entries, index.sections
                node.language, node.parts = index.language, index.parts
                self.files.links += index.links
                for rule, problem in index.problems:
                    self.files.report(rule, problem)

    def all_nodes(self) -> list[Node]:
        """Return the nodes, followed by the node for `unassigned/` if the tree has that folder."""
        return list(filter(None, (*self.nodes.values(), self.unassigned)))

    def containing_node(self, path: str) -> Node | None:
        """Return the deepest node whose folder contains the path, or None for a path in `unassigned/`."""
        if self._unassigned_folder and names.is_within(path, self._unassigned_folder):
            return None
        while path and path not in self.nodes:
            path = names.parent(path)
        return self.nodes.get(path) or next(iter(self.nodes.values()))
