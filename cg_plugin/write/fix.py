"""Carry out the repairs that rules have attached to their findings."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.checks.report import Report
from cg_plugin.edits.field_edits import set_attempt
from cg_plugin.edits.index_edits import Listing, add_entries, listing
from cg_plugin.model import AutoFix, Entry, Field, Item, Node, Tree
from cg_plugin.sources import names
from cg_plugin.tree.entries import written_path
from cg_plugin.write.change import copy_status, copy_title
from cg_plugin.write.move import move_item, own_files
from cg_plugin.write.renumber import renumber
from cg_plugin.write.transaction import Transaction


def apply_fixes(transaction: Transaction, report: Report) -> int:
    """Returns how many findings it mends."""
    moved = {repair.value: repair.at for repair in _repairs(report) if repair.action == "moved"}
    for path, entry in moved.items():
        assert isinstance(entry, Entry)
        _finish_move(transaction, transaction.tree.items_by_path[path], written_path(entry))
    repairs = [each for each in _repairs(transaction.report() if moved else report) if each.action != "moved"]
    tree = transaction.tree
    # By index, then by section, then by the path of what is listed.
    additions: dict[str, dict[str, dict[str, Listing]]] = {}
    for repair in repairs:
        at = repair.at
        if repair.action == "attempt":
            assert isinstance(at, Field)
            transaction.edit(set_attempt(transaction.lines(at.path), at, repair.value))
            transaction.intend(at.path, "current_attempt", value=repair.value)
        elif repair.action == "status":
            entries = (entry for _, entry in tree.nodes_by_path[at.path].item_entries())
            entry = next(entry for entry in entries if entry.fields and entry.fields[0] is at)
            copy_status(transaction, entry, tree.items_by_path[repair.value])
        elif repair.action == "title":
            assert isinstance(at, Entry)
            copy_title(transaction, at, _at(tree, repair.value))
        else:
            section = additions.setdefault(at.path, {}).setdefault(repair.action, {})
            section[repair.value] = listing(_at(tree, repair.value))
            transaction.intend(at.path, "entry", repair.value)
    for index, sections in additions.items():
        listings = {name: list(each.values()) for name, each in sections.items()}
        transaction.edit(add_entries(transaction.lines(index), tree.nodes_by_path[index], listings))
    return len(moved) + len(repairs)


def _repairs(report: Report) -> Iterator[AutoFix]:
    return filter(None, (finding.problem.auto_fix for finding in (*report.findings, *report.accepted)))


def _finish_move(transaction: Transaction, item: Item, old: str) -> None:
    """Put the record back where its index has it, and do the whole move from there."""
    tree, folder = transaction.tree, names.parent(item.path)
    homes = (node for node in tree.nodes if names.is_within(item.path, node.folder))
    home = max(homes, key=lambda node: len(node.folder), default=tree.root)
    transaction.move(item.path, old)
    for path in own_files(tree, item) if folder != names.parent(old) else ():
        transaction.move(path, names.parent(old) + path.removeprefix(folder))
    transaction.read_again(check=False)
    if folder != names.parent(old):
        old = move_item(
            transaction, transaction.tree.items_by_path[old], transaction.tree.nodes_by_path[home.path]
        )
        transaction.read_again()
    if names.stem(old) != item.id:
        renumber(transaction, transaction.tree.items_by_path[old], item.id)
        transaction.read_again()


def _at(tree: Tree, path: str) -> Item | Node:
    return tree.items_by_path.get(path) or tree.nodes_by_path[path]
