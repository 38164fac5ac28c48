"""Many files to one tree. Reading never raises on a user's file: it records a problem and goes on."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cg_plugin.errors import UsageError
from cg_plugin.memory import gc_paused
from cg_plugin.model import KINDS, Item, Node, Tree
from cg_plugin.options import ExcludePattern, read_options
from cg_plugin.parse.fields import Problems
from cg_plugin.parse.item import ReadItem, is_record, read_item
from cg_plugin.sources import names
from cg_plugin.sources.discover import find_tree, is_working_folder
from cg_plugin.sources.exclusion import unmatched_patterns, unmatched_problem
from cg_plugin.sources.files import Files
from cg_plugin.sources.patterns import matcher
from cg_plugin.sources.secrets import mask_secrets
from cg_plugin.text import natural
from cg_plugin.tree.documents import read_documents
from cg_plugin.tree.entries import join_items, join_nodes
from cg_plugin.tree.evidence import EvidenceFiles
from cg_plugin.tree.generated import NodeMap, watch_manifest
from cg_plugin.tree.layout import Layout
from cg_plugin.tree.reconcile import compare_map
from cg_plugin.tree.working import MAP, WorkingFolder, is_published


def load_tree(
    path: str | os.PathLike[str],
    *,
    exclude: Sequence[str | Mapping[str, object]] = (),
    encoding: str | None = None,
) -> Tree:
    """Read the tree in or below `path`, leaving out what the .gitignore-style `exclude` patterns match.

    `encoding` is that of the files that are not UTF-8.
    Raises `UsageError` if there is not exactly one tree, or if a pattern matches nothing and is not written as
    `{"pattern": ..., "optional": True}`.
    """
    options = read_options({"exclude": exclude, "encoding": encoding})
    with gc_paused():
        tree = read_tree(find_tree(path), options.exclude, options.encoding)
    refuse_unmatched_patterns(tree)
    return tree


def refuse_unmatched_patterns(tree: Tree) -> None:
    """Stop a caller that runs no rules, before it prints what a mistyped pattern was meant to hide."""
    for pattern, suggestion in tree.sources.unmatched_patterns.items():
        problem = unmatched_problem(tree.root.location, pattern, suggestion)
        raise UsageError(f"unmatched-exclude: {problem.message} {problem.remedy}")


def read_tree(
    folder: Path,
    exclude: Sequence[ExcludePattern] = (),
    encoding: str | None = None,
    overlay: Mapping[str, bytes | None] | None = None,
) -> Tree:
    if is_working_folder(folder):
        return _read_working_folder(folder, exclude, encoding, overlay or {})
    files = Files(str(folder), matcher([each.pattern for each in exclude]), encoding, overlay or {})
    problems: Problems = []
    watch_manifest(files)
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
    return Tree.model_construct(
        generated="manifest.json" in files.paths,
        nodes=_in_reading_order(layout),
        items=items,
        unassigned=layout.unassigned,
        documents=documents,
        sources=replace(files.finish(), unmatched_patterns=unmatched_patterns(exclude, folder, encoding)),
    )


def _read_working_folder(
    folder: Path, exclude: Sequence[ExcludePattern], encoding: str | None, overlay: Mapping[str, bytes | None]
) -> Tree:
    excluded = matcher([each.pattern for each in exclude])
    files = Files(str(folder), lambda path: not is_published(path) or excluded(path), encoding, overlay)
    texts = {path: text for path in files.paths if path != MAP and (text := files.text(path)) is not None}
    if MAP in files.paths:
        with files.reporting_errors(MAP):
            texts[MAP] = files.decoded(MAP, files.content(MAP))
            files.texts[MAP] = mask_secrets(texts[MAP])[0]
    found = WorkingFolder(texts, excluded)
    for rule, problem in found.problems:
        files.report(rule, problem)
    unmatched = unmatched_patterns(exclude, folder, encoding, found.item_paths)
    sources = replace(files.finish(), is_working_folder=True, unmatched_patterns=unmatched)
    nodes = list(found.nodes.values())
    return Tree.model_construct(
        generated=True,
        nodes=nodes,
        items=found.items,
        unassigned=found.unassigned,
        documents=[],
        sources=sources,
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
