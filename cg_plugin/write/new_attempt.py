"""Add the next attempt to an item, and optionally refute an earlier attempt with it."""

from __future__ import annotations

from cg_plugin.edits.field_edits import set_attempt, set_status
from cg_plugin.edits.item_edits import add_to_sections, empty_attempt, refute
from cg_plugin.errors import UsageError
from cg_plugin.model import Attempt, Item, Tree
from cg_plugin.parse.reference import read_attempts
from cg_plugin.text import collapse_whitespace
from cg_plugin.write.set_values import copy_status
from cg_plugin.write.transaction import Transaction


def new_attempt(transaction: Transaction, item: Item, refutes: str | None, because: str) -> str:
    """Add an empty attempt, reopen the item if necessary, and return the attempt's id.

    `refutes` names an earlier attempt, possibly of another item, and `because` is the reason for refuting it.
    """
    if item.kind == "idea":
        raise UsageError(f"{item.id} is an idea, and ideas have no attempts.")
    if item.unknown or item.status is None:
        raise UsageError(f"{item.path} has errors. Run 'context-tree check', and fix them first.")
    current, last = item.field("current_attempt"), item.attempts[-1] if item.attempts else None
    if last and current and last.location.line == current.line:
        # Only the CurrentAttempt field names this attempt so far, so its number is still free.
        attempt_id = f"A{last.number}"
    else:
        attempt_id = f"A{last.number + 1}" if last else "A1"
    lines, additions = transaction.lines(item.path), empty_attempt(item, attempt_id)
    if current and item.current_attempt:
        transaction.edit(set_attempt(lines, current, attempt_id))
        transaction.intend(item.path, "current_attempt", value=attempt_id)
    if item.status not in ("Open", "InProgress"):
        _reopen(transaction, item)
    if refutes:
        owner, attempt = _find_attempt_to_refute(transaction.tree, item, attempt_id, refutes)
        owner_lines = transaction.lines(owner.path)
        edits, verdict = refute(
            owner_lines, owner, attempt, attempt_id if owner is item else f"{item.id}/{attempt_id}", because
        )
        transaction.edit(edits)
        for key, value in (("status", "Refuted"), ("refutation", collapse_whitespace(because))):
            transaction.intend(owner.path, attempt.id, key, value=value)
        for key in ("refuted_by", "events"):
            transaction.intend(owner.path, attempt.id, key)
        if owner is item:
            additions = verdict + additions
        else:
            transaction.edit(add_to_sections(owner_lines, owner, verdict))
    transaction.edit(add_to_sections(lines, item, additions))
    transaction.intend(item.path, attempt_id)
    # An existing event that names the new attempt now belongs to that attempt.
    transaction.intend(item.path, "events")
    result = transaction.item(item.path, item.kind)
    if not result.attempts or result.attempts[-1].id != attempt_id or result.unknown:
        raise UsageError(
            f"{item.path} is laid out in a way that this command cannot add to. Nothing was changed."
        )
    return attempt_id


def _reopen(transaction: Transaction, item: Item) -> None:
    """Set the item's status to InProgress, in its record and in the indexes."""
    for field in (field for field in item.fields if field.key == "status"):
        transaction.edit(set_status(transaction.lines(item.path), field, "InProgress", item.kind))
    transaction.intend(item.path, "status", value="InProgress")
    for node in transaction.tree.nodes_by_path.values():
        for entry in (entry for _, entry in node.item_entries() if entry.refers == item.path):
            copy_status(transaction, entry, item.model_copy(update={"status": "InProgress"}))


def _find_attempt_to_refute(tree: Tree, item: Item, new_id: str, refutes: str) -> tuple[Item, Attempt]:
    """Return the attempt that `refutes` names, with its item. Raise UsageError if it cannot be refuted."""
    reference = next(iter(read_attempts(refutes)), "")
    found = tree.resolve(reference, item) if reference else None
    if not found or (found[0] is item and found[1].id == new_id):
        raise UsageError(f"'{refutes}' is not an earlier attempt of {item.id}.")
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
