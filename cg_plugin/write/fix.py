"""Apply the automatic fixes that rules attach to their findings."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.checks.report import Report
from cg_plugin.edits.field_edits import set_attempt
from cg_plugin.edits.index_edits import Listing, add_entries, listing
from cg_plugin.files import names
from cg_plugin.model import AutoFix, Entry, Field, Item, Node, Tree
from cg_plugin.tree.entries import written_path
from cg_plugin.write.move import move_item, own_files
from cg_plugin.write.renumber import renumber
from cg_plugin.write.set_values import copy_status, copy_title
from cg_plugin.write.transaction import Transaction


def apply_fixes(transaction: Transaction, report: Report) -> int:
    """Apply every automatic fix in the report, and return how many findings were fixed."""
    moved = {auto_fix.value: auto_fix.at for auto_fix in _auto_fixes(report) if auto_fix.action == "moved"}
    for path, entry in moved.items():
        assert isinstance(entry, Entry)
        _finish_move(transaction, transaction.tree.items_by_path[path], written_path(entry))
    fixes = [
        each for each in _auto_fixes(transaction.report() if moved else report) if each.action != "moved"
    ]
    tree = transaction.tree
    # The entries to add, keyed by the index's path, then by section, then by the path of the item or node.
    additions: dict[str, dict[str, dict[str, Listing]]] = {}
    for auto_fix in fixes:
        location = auto_fix.at
        if auto_fix.action == "attempt":
            assert isinstance(location, Field)
            transaction.edit(set_attempt(transaction.lines(location.path), location, auto_fix.value))
            transaction.intend(location.path, "current_attempt", value=auto_fix.value)
        elif auto_fix.action == "status":
            entries = (entry for _, entry in tree.nodes_by_path[location.path].item_entries())
            entry = next(entry for entry in entries if entry.fields and entry.fields[0] is location)
            copy_status(transaction, entry, tree.items_by_path[auto_fix.value])
        elif auto_fix.action == "title":
            assert isinstance(location, Entry)
            copy_title(transaction, location, _item_or_node(tree, auto_fix.value))
        else:
            section = additions.setdefault(location.path, {}).setdefault(auto_fix.action, {})
            section[auto_fix.value] = listing(_item_or_node(tree, auto_fix.value))
            transaction.intend(location.path, "entry", auto_fix.value)
    for index, sections in additions.items():
        listings = {name: list(each.values()) for name, each in sections.items()}
        transaction.edit(add_entries(transaction.lines(index), tree.nodes_by_path[index], listings))
    return len(moved) + len(fixes)


def _auto_fixes(report: Report) -> Iterator[AutoFix]:
    return filter(None, (finding.problem.auto_fix for finding in (*report.findings, *report.accepted)))


def _finish_move(transaction: Transaction, item: Item, old_path: str) -> None:
    """Complete a move or rename that was done by hand.

    The record is first put back at the path in its index. The normal move then updates the evidence and the
    links.
    """
    tree, folder = transaction.tree, names.parent(item.path)
    ancestors = (node for node in tree.nodes if names.is_within(item.path, node.folder))
    destination = max(ancestors, key=lambda node: len(node.folder), default=tree.root)
    transaction.move(item.path, old_path)
    for path in own_files(tree, item) if folder != names.parent(old_path) else ():
        transaction.move(path, names.parent(old_path) + path.removeprefix(folder))
    transaction.reload(check=False)
    if folder != names.parent(old_path):
        old_path = move_item(
            transaction,
            transaction.tree.items_by_path[old_path],
            transaction.tree.nodes_by_path[destination.path],
        )
        transaction.reload()
    if names.stem(old_path) != item.id:
        renumber(transaction, transaction.tree.items_by_path[old_path], item.id)
        transaction.reload()


def _item_or_node(tree: Tree, path: str) -> Item | Node:
    return tree.items_by_path.get(path) or tree.nodes_by_path[path]
