"""Write drafted bugs into a tree: new records in the right nodes, and additions to earlier imported ones."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from cg_plugin.edits.index_edits import Listing, listing
from cg_plugin.errors import UsageError
from cg_plugin.files.names import LEDGER
from cg_plugin.history.used_ids import used_ids
from cg_plugin.importing.drafts import BugDraft
from cg_plugin.importing.ledger import Ledger, TakenBug, value_hashes
from cg_plugin.importing.placement import Titles, place_bugs
from cg_plugin.importing.progress import Progress
from cg_plugin.model import Entry, Node
from cg_plugin.parallel import parallel_map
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
from cg_plugin.write.set_values import update_entry
from cg_plugin.write.transaction import Transaction
from cg_plugin.write.update_imported import update_record


def import_bugs(
    snapshot: Snapshot,
    transaction: Transaction,
    bugs: Sequence[BugDraft],
    source_files: Sequence[str],
    ledger: Ledger,
    progress: Progress,
) -> tuple[dict[BugDraft, Listing], list[str]]:
    """Queue the records, their index entries and the ledger. Return what is new or changed, and notes."""
    tree, new_bugs = snapshot.tree, [bug for bug in bugs if not bug.item]
    ids = dict(zip(new_bugs, new_ids(tree, "bug", used_ids(tree.sources.root)), strict=False))
    blamed = (other for bug in bugs for fix in bug.fixes for other in fix.regression_from)
    originals = (bug.report.original for bug in bugs if bug.report and bug.report.original)
    ids |= {bug: bug.item.id for bug in (*blamed, *originals) if bug.item}
    writer = RecordWriter(ids, ledger.issues, writing_language(tree, tree.root))
    nodes = _nodes_for(transaction, place_bugs(new_bugs, tree, _known_files(snapshot), source_files))
    folders = {
        node.id: folder_for(tree, node, "bug") for node in {node.id: node for node in nodes.values()}.values()
    }

    def make_record(bug: BugDraft) -> tuple[str, Listing, dict[str, str]]:
        text, item = writer.new_record(bug, f"{folders[nodes[bug].id]}/{ids[bug]}.md")
        return text, listing(item), value_hashes(item)

    items, texts = {}, {}
    listings: dict[str, list[Listing]] = {}
    records = progress(parallel_map(make_record, new_bugs), "Writing records", len(new_bugs))
    for bug, (text, entry, hashes) in zip(new_bugs, records, strict=True):
        items[bug], texts[entry.path] = entry, text
        # The record has just been parsed. Its title is enough for the check of the index that lists it.
        transaction.create(entry.path, f"# {entry.title}\n")
        listings.setdefault(nodes[bug].path, []).append(entry)
        ledger.bugs[bug.key] = TakenBug(
            bug=bug.key, issues=bug.issues, values=hashes, tracker_status=bug.tracker_status
        )
    for index, entries in listings.items():
        add_to_index(transaction, transaction.tree.nodes_by_path[index], "bug", entries)
    old_bugs = [bug for bug in bugs if bug.item]
    updated, notes = _update_records(
        transaction, progress(old_bugs, "Updating records", len(old_bugs)), writer, ledger
    )
    transaction.reload()
    for path, text in texts.items():
        transaction.create(path, text, overwrite=True)
    transaction.create(LEDGER, ledger.text(), overwrite=True)
    return items | updated, notes


def _update_records(
    transaction: Transaction, bugs: Iterable[BugDraft], writer: RecordWriter, ledger: Ledger
) -> tuple[dict[BugDraft, Listing], list[str]]:
    """Update the records and their index entries. One that was rearranged by hand must not stop every later import."""
    entries: dict[str | None, list[Entry]] = {}
    for _, entry in (
        each for node in transaction.tree.nodes_by_path.values() for each in node.item_entries()
    ):
        entries.setdefault(entry.refers, []).append(entry)
    items, notes = {}, []
    for bug in bugs:
        assert bug.item
        try:
            item, kept = update_record(transaction, bug, writer, ledger.bugs[bug.key])
        except UsageError:
            transaction.discard(bug.item.path)
            item, kept = (
                None,
                [f"{bug.item.id} is laid out in a way that import cannot add to. {_what_to_record(bug)}"],
            )
        notes += kept
        if item:
            items[bug] = listing(item)
            for entry in entries.get(item.path, ()):
                update_entry(transaction, entry, bug.item, item)
    return items, notes


def _what_to_record(bug: BugDraft) -> str:
    fixes = (name[:7] for fix in bug.fixes_and_additions for name in fix.commits[:1])
    reverts = (each.refutation.commit[:7] for each in bug.attempts if each.refutation)
    reports = (each.issue for each in (bug.report, *bug.other_reports) if each)
    return f"Record {', '.join((*fixes, *reverts, *reports))} in it by hand."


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
