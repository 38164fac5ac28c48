"""Open an item's next attempt, and perhaps refute an earlier one with it."""

from __future__ import annotations

from cg_plugin.edits.field_edits import set_attempt, set_status
from cg_plugin.edits.item_edits import add_to_sections, empty_attempt, refute
from cg_plugin.errors import UsageError
from cg_plugin.model import Attempt, Item, Tree
from cg_plugin.parse.reference import read_attempts
from cg_plugin.text import collapse_whitespace
from cg_plugin.write.change import copy_status
from cg_plugin.write.transaction import Transaction


def new_attempt(transaction: Transaction, item: Item, refutes: str | None, because: str) -> str:
    if item.kind == "idea":
        raise UsageError(f"{item.id} is an idea, and ideas have no attempts.")
    if item.unknown or item.status is None:
        raise UsageError(f"{item.path} has errors. Run 'context-tree check', and mend them first.")
    current, last = item.field("current_attempt"), item.attempts[-1] if item.attempts else None
    # An attempt that only CurrentAttempt names is the next one already.
    only_named = last and current and last.location.line == current.line
    name = f"A{(last.number if last else 0) + (not only_named)}"
    lines, additions = transaction.lines(item.path), empty_attempt(item, name)
    if current and item.current_attempt:
        transaction.edit(set_attempt(lines, current, name))
        transaction.intend(item.path, "current_attempt", value=name)
    if item.status not in ("Open", "InProgress"):
        _reopen(transaction, item)
    if refutes:
        owner, attempt = _refutable(transaction.tree, item, name, refutes)
        theirs = transaction.lines(owner.path)
        edits, verdict = refute(
            theirs, owner, attempt, name if owner is item else f"{item.id}/{name}", because
        )
        transaction.edit(edits)
        for key, value in (("status", "Refuted"), ("refutation", collapse_whitespace(because))):
            transaction.intend(owner.path, attempt.id, key, value=value)
        for key in ("refuted_by", "events"):
            transaction.intend(owner.path, attempt.id, key)
        if owner is item:
            additions = verdict + additions
        else:
            transaction.edit(add_to_sections(theirs, owner, verdict))
    transaction.edit(add_to_sections(lines, item, additions))
    transaction.intend(item.path, name)
    # An event that named it already is its own now.
    transaction.intend(item.path, "events")
    written = transaction.item(item.path, item.kind)
    if not written.attempts or written.attempts[-1].id != name or written.unknown:
        raise UsageError(
            f"{item.path} is laid out in a way that this command cannot add to. Nothing was changed."
        )
    return name


def _reopen(transaction: Transaction, item: Item) -> None:
    for field in (field for field in item.fields if field.key == "status"):
        transaction.edit(set_status(transaction.lines(item.path), field, "InProgress", item.kind))
    transaction.intend(item.path, "status", value="InProgress")
    for node in transaction.tree.nodes_by_path.values():
        for entry in (entry for _, entry in node.item_entries() if entry.refers == item.path):
            copy_status(transaction, entry, item.model_copy(update={"status": "InProgress"}))


def _refutable(tree: Tree, item: Item, new_id: str, refutes: str) -> tuple[Item, Attempt]:
    reference = next(iter(read_attempts(refutes)), "")
    found = tree.resolve(reference, item) if reference else None
    if not found or (found[0] is item and found[1].id == new_id):
        raise UsageError(f"'{refutes}' is no earlier attempt of {item.id}.")
    owner, attempt = found
    if attempt.status == "Refuted" or attempt.refuters or attempt.refutation:
        raise UsageError(f"{attempt.id} of {owner.id} is already refuted.")
    others = (each for each in owner.attempts if each is not attempt)
    if (
        owner is not item
        and owner.status == "Resolved"
        and all(each.status != "Confirmed" for each in others)
    ):
        raise UsageError(f"{owner.id} would be Resolved with no confirmed attempt. Reopen it first.")
    return found
