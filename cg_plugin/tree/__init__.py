"""Join the Markdown files in a folder into one tree: its nodes, items, evidence and documents."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.errors import UsageError as UsageError
from cg_plugin.memory import gc_paused as gc_paused
from cg_plugin.model import KINDS, Item, Node, Tree
from cg_plugin.options import ExcludePattern as ExcludePattern
from cg_plugin.options import read_options as read_options
from cg_plugin.parse.fields import Problems
from cg_plugin.parse.item import ReadItem, is_record, read_item
from cg_plugin.sources import names
from cg_plugin.sources.exclusion import unmatched_patterns as unmatched_patterns
from cg_plugin.sources.exclusion import unmatched_problem as unmatched_problem
from cg_plugin.sources.files import Files
from cg_plugin.sources.patterns import matcher as matcher
from cg_plugin.sources.secrets import mask_secrets as mask_secrets
from cg_plugin.text import natural
from cg_plugin.tree.documents import read_documents
from cg_plugin.tree.entries import join_items, join_nodes
from cg_plugin.tree.evidence import EvidenceFiles
from cg_plugin.tree.generated import NodeMap
from cg_plugin.tree.generated import watch_manifest as watch_manifest
from cg_plugin.tree.layout import Layout
from cg_plugin.tree.reconcile import compare_map


def read_markdown_tree(files: Files) -> Tree:
    problems: Problems = []
    node_map = NodeMap(files)
    layout = Layout(files, node_map)
    join_nodes(layout)
    items = list(_read_items(layout, problems))
    items.sort(key=lambda item: (KINDS.index(item.kind), natural(item.id), item.path))
    join_items(layout, items, problems)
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
    files = layout.files
    for node in filter(None, (*layout.nodes.values(), layout.unassigned)):
        for folder in files.folders[node.folder][1]:
            if folder.lower() not in names.KIND_FOLDERS:
                continue
            folder = names.join(node.folder, folder)
            for path in (f"{folder}/{name}" for name in files.folders[folder][0]):
                found = _read_item(files, path)
                if found and is_record(found.item):
                    problems += found.problems
                    files.links += found.links
                    yield found.item


def _read_item(files: Files, path: str) -> ReadItem | None:
    if (kind := names.folder_kind(path)) and (source := files.text(path)) is not None:
        with files.reporting_errors(path):
            return read_item(path, source, kind)
    return None


def _in_reading_order(layout: Layout) -> list[Node]:
    by_id = {node.id: node for node in layout.nodes.values()}
    ordered, waiting = [], [next(iter(by_id))]
    while waiting:
        ordered.append(by_id[waiting.pop()])
        waiting += reversed(ordered[-1].children)
    return ordered
