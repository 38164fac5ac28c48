"""Assemble the Markdown files in a folder into one tree, with its nodes, items, evidence and documents."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.files import names
from cg_plugin.files.reader import Files
from cg_plugin.model import KINDS, Item, Node, Tree
from cg_plugin.parse.item import ReadItem, is_record, read_item
from cg_plugin.parse.problems import Problems
from cg_plugin.text import natural
from cg_plugin.tree.documents import read_documents
from cg_plugin.tree.entries import resolve_item_entries, resolve_node_entries
from cg_plugin.tree.evidence import EvidenceFiles
from cg_plugin.tree.layout import Layout
from cg_plugin.tree.map_comparison import compare_map
from cg_plugin.tree.metadata_files import NodeMap


def read_markdown_tree(files: Files) -> Tree:
    problems: Problems = []
    node_map = NodeMap(files)
    layout = Layout(files, node_map)
    resolve_node_entries(layout)
    items = list(_read_items(layout, problems))
    items.sort(key=lambda item: (KINDS.index(item.kind), natural(item.id), item.path))
    resolve_item_entries(layout, items, problems)
    for rule, problem in problems:
        files.report(rule, problem)
    documents = read_documents(layout, items, EvidenceFiles(layout, items).attach())
    compare_map(layout, node_map)
    return Tree(
        nodes=_in_reading_order(layout),
        items=items,
        unassigned=layout.unassigned,
        documents=documents,
        generated=False,
    )


def _read_items(layout: Layout, problems: Problems) -> Iterator[Item]:
    """Yield the records in each node's bugs/, todos/ and ideas/ folders, and add their problems to `problems`."""
    files = layout.files
    for node in layout.all_nodes():
        for folder in files.folders[node.folder][1]:
            if folder.lower() not in names.KIND_FOLDERS:
                continue
            folder = names.join(node.folder, folder)
            for path in (f"{folder}/{name}" for name in files.folders[folder][0]):
                parsed = _read_item(files, path)
                if parsed and is_record(parsed.item):
                    problems += parsed.problems
                    files.links += parsed.links
                    yield parsed.item


def _read_item(files: Files, path: str) -> ReadItem | None:
    if (kind := names.folder_kind(path)) and (source := files.text(path)) is not None:
        with files.reporting_errors(path):
            return read_item(path, source, kind)
    return None


def _in_reading_order(layout: Layout) -> list[Node]:
    """Return the nodes in depth-first order, starting with the root."""
    by_id = {node.id: node for node in layout.nodes.values()}
    ordered, stack = [], [next(iter(by_id))]
    while stack:
        ordered.append(by_id[stack.pop()])
        stack += reversed(ordered[-1].children)
    return ordered
