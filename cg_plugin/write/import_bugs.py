"""Write drafted bugs into a tree: new records in the right nodes, and additions to earlier imported ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from cg_plugin.edits.index_edits import Listing, listing
from cg_plugin.errors import UsageError
from cg_plugin.history.used_ids import used_ids
from cg_plugin.importing.drafts import BugDraft
from cg_plugin.importing.ledger import LEDGER, Ledger, TakenBug, value_hashes
from cg_plugin.importing.placement import Titles, place_bugs
from cg_plugin.model import Item, Node
from cg_plugin.parse.item import read_item
from cg_plugin.snapshot import Snapshot
from cg_plugin.vocabulary import fold
from cg_plugin.write.imported_text import RecordWriter
from cg_plugin.write.new import (
    add_to_index,
    folder_for,
    new_ids,
    new_nodes,
    node_folder_name,
    writing_language,
)
from cg_plugin.write.transaction import Transaction
from cg_plugin.write.update_imported import update_record


def import_bugs(
    snapshot: Snapshot,
    transaction: Transaction,
    bugs: Sequence[BugDraft],
    source_files: Sequence[str],
    ledger: Ledger,
) -> tuple[dict[BugDraft, Item], list[str]]:
    """Queue the records, their index entries and the ledger. Return each bug's item, and notes for the user."""
    tree, new_bugs = snapshot.tree, [bug for bug in bugs if not bug.item]
    ids = dict(zip(new_bugs, new_ids(tree, "bug", used_ids(tree.sources.root)), strict=False))
    blamed = (other for bug in bugs for fix in bug.fixes for other in fix.regression_from)
    ids |= {bug: bug.item.id for bug in blamed if bug.item}
    writer = RecordWriter(ids, writing_language(tree, tree.root))
    nodes = _nodes_for(transaction, place_bugs(new_bugs, tree, _known_files(snapshot), source_files))
    folders = {
        node.id: folder_for(tree, node, "bug") for node in {node.id: node for node in nodes.values()}.values()
    }
    items, notes = {}, []
    listings: dict[str, list[Listing]] = {}
    for bug in new_bugs:
        path = f"{folders[nodes[bug].id]}/{ids[bug]}.md"
        transaction.create(path, text := writer.new_record(bug))
        items[bug] = read_item(path, text, "bug").item
        listings.setdefault(nodes[bug].path, []).append(listing(items[bug]))
        ledger.bugs[bug.key] = TakenBug(bug=bug.key, issues=bug.issues, values=value_hashes(items[bug]))
    for index, entries in listings.items():
        add_to_index(transaction, transaction.tree.nodes_by_path[index], "bug", entries)
    for bug in (each for each in bugs if each.item):
        if problem := _why_not_updated(snapshot, bug, writer, ledger):
            notes.append(problem)
        else:
            items[bug], kept = update_record(transaction, bug, writer, ledger.bugs[bug.key])
            notes += kept
    transaction.create(LEDGER, ledger.text(), overwrite=True)
    return items, notes


def _why_not_updated(snapshot: Snapshot, bug: BugDraft, writer: RecordWriter, ledger: Ledger) -> str | None:
    """Try an update on its own, so that one record that was rearranged by hand does not stop every later import."""
    assert bug.item
    try:
        update_record(Transaction(snapshot), bug, writer, ledger.bugs[bug.key].model_copy(deep=True))
    except UsageError:
        fixes = (name for fix in bug.fixes_and_additions for name in fix.commits[:1])
        reverts = (each.refutation.commit for each in bug.attempts if each.refutation)
        commits = ", ".join(name[:7] for name in (*fixes, *reverts))
        return (
            f"{bug.item.id} is laid out in a way that import cannot add to. Record {commits} in it by hand."
        )
    return None


def _known_files(snapshot: Snapshot) -> dict[str, list[Node]]:
    """Return, for each file that existing items name, the nodes of those items."""
    found: dict[str, list[Node]] = {}
    for item, attempt in snapshot.tree.attempts():
        if node := snapshot.tree.node(item.node):
            for ref in attempt.code:
                found.setdefault(snapshot.code_paths.current_path(ref), []).append(node)
    return found


def _nodes_for(transaction: Transaction, places: Mapping[BugDraft, Node | Titles]) -> dict[BugDraft, Node]:
    """Return each bug's node. Nodes that do not exist yet are created, one level at a time."""
    language = writing_language(transaction.tree, transaction.tree.root)
    wanted = sorted(
        {each for each in places.values() if isinstance(each, tuple)}, key=lambda each: str(each).lower()
    )
    paths: dict[Titles, str] = {(): transaction.tree.root.path}
    # Context Guard keeps the list of nodes in map.json, so none can be added here.
    can_add = "map.json" not in transaction.tree.sources.paths
    for depth in range(1, max(map(len, wanted), default=0) + 1):
        missing: dict[str, dict[str, str]] = {}
        level = list(dict.fromkeys(titles[:depth] for titles in wanted if len(titles) >= depth))
        for *above, title in level:
            parent = transaction.tree.nodes_by_path[paths[tuple(above)]]
            if (
                can_add
                and node_folder_name(title)
                and fold(title)
                and not _child_called(transaction, parent, title)
            ):
                missing.setdefault(parent.path, {}).setdefault(fold(title), title)
        for index, titles in missing.items():
            parent = transaction.tree.nodes_by_path[index]
            new_nodes(
                transaction, "module" if depth == 1 else "node", list(titles.values()), parent, language
            )
        transaction.reload()
        for titles_below in level:
            parent = transaction.tree.nodes_by_path[paths[titles_below[:-1]]]
            paths[titles_below] = (_child_called(transaction, parent, titles_below[-1]) or parent).path
    by_path = transaction.tree.nodes_by_path
    return {
        bug: by_path[paths[place] if isinstance(place, tuple) else place.path]
        for bug, place in places.items()
    }


def _child_called(transaction: Transaction, parent: Node, title: str) -> Node | None:
    """Return the child that has this title, or whose folder is named after it."""
    children = filter(None, map(transaction.tree.node, parent.children))
    names = {fold(title), fold(f"{title}-module"), fold(f"{title}-node")}
    return next(
        (each for each in children if names & {fold(each.title), fold(each.folder.rpartition("/")[2])}), None
    )
