"""Apply the values of the `set` command to an item, and update the indexes that list it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from cg_plugin.checks.append_only import find_rewrites
from cg_plugin.edits.field_edits import set_status
from cg_plugin.edits.index_edits import put_summary, retitle
from cg_plugin.errors import UsageError
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.history.old_items import parse_old_item
from cg_plugin.model import Entry, Item, Node
from cg_plugin.tree.texts import attempt_texts, item_texts
from cg_plugin.vocabulary import EMPTY
from cg_plugin.write.move import move_item
from cg_plugin.write.transaction import Transaction
from cg_plugin.write.values import Setter, Value


def set_values(
    transaction: Transaction, item: Item, attempt_id: str | None, values: Sequence[Value], node: Node | None
) -> tuple[Item, list[str]]:
    """Set values on an item or on one of its attempts, and move the item to `node` if one is given.

    Return the updated item and any notes for the user.
    """
    setter = Setter(transaction, item)
    before = setter.item
    for value in values:
        setter.put(value, attempt_id)
    if transaction.setup.options.rules.get("history-rewritten") != "off":
        _refuse_rewriting_history(transaction, before, setter.item)
    for attempt in setter.item.attempts:
        old_attempt = before.attempt(attempt.id)
        if (
            attempt.status != "Refuted"
            and attempt.field("refutation")
            and not (old_attempt and old_attempt.field("refutation"))
        ):
            raise UsageError(
                f"{attempt.id} is not refuted, so it has no refutation. For its claim, write cause=TEXT."
            )
    conclusions = [each.conclusion and each.conclusion.text for each in (before, setter.item)]
    if before.is_outdated and not setter.item.is_outdated and conclusions[0] == conclusions[1]:
        setter.notes.append(
            f"The conclusion is still the one that was refuted. Rewrite it: context-tree set {item.id} conclusion=TEXT"
        )
    for index in transaction.tree.nodes_by_path.values():
        for _, entry in index.item_entries():
            if entry.refers == item.path and entry.found:
                update_entry(transaction, entry, before, setter.item)
    transaction.reload()
    path = move_item(transaction, transaction.tree.items_by_path[item.path], node) if node else item.path
    transaction.reload()
    return transaction.tree.items_by_path[path], setter.notes


def needs_backup(old: Item, new: Item) -> bool:
    """Return whether the item was moved, or any of its text was replaced."""

    def texts(item: Item) -> set[str]:
        fields = [*item.fields, *(field for attempt in item.attempts for field in attempt.fields)]
        found = {
            item.title,
            *item_texts(item),
            *(text for attempt in item.attempts for text in attempt_texts(attempt)),
        }
        return found | {field.value for field in fields if field.key not in ("status", "current_attempt")}

    return old.path != new.path or bool(texts(old) - texts(new) - {"", *EMPTY})


def _refuse_rewriting_history(transaction: Transaction, before: Item, after: Item) -> None:
    if message := next(_history_rewrites(transaction, before, after), None):
        raise UsageError(
            f"That would rewrite history (history-rewritten): {message} Nothing was changed. To correct "
            f"it: context-tree new attempt {before.id} --refutes ATTEMPT --because TEXT"
        )


def _history_rewrites(transaction: Transaction, before: Item, after: Item) -> Iterator[str]:
    """Yield a message for each way in which the edit rewrites a finished attempt.

    The edit is also compared with the last commit, so that reopening an item does not unlock its attempts.
    """
    sources, committed = transaction.tree.sources, None
    with suppress(GitError):
        data = open_repository(sources.root).content("HEAD", before.path)
        committed = parse_old_item(before.path, data, sources.encoding)
    for old in filter(None, (before, committed)):
        known = {problem.message for problem in find_rewrites(old, before, {}, {})}
        yield from (each.message for each in find_rewrites(old, after, {}, {}) if each.message not in known)
    # Erasing a verdict is refused too, because the next command could then reword the attempt.
    for old_attempt, new_attempt in zip(before.attempts[:-1], after.attempts, strict=False):
        if old_attempt.status and not new_attempt.status:
            yield f"The verdict of {old_attempt.id} was erased."


def update_entry(transaction: Transaction, entry: Entry, old: Item, new: Item) -> None:
    """Update an index entry with whatever has changed in its item: the status, the title and the summary."""
    if new.status != old.status:
        copy_status(transaction, entry, new)
    if new.title != old.title:
        copy_title(transaction, entry, new)
    if (new.description and new.description.text) != (old.description and old.description.text):
        transaction.edit(put_summary(transaction.lines(entry.path), entry, old.description, new.description))
        transaction.intend(entry.path, "entry", new.path, "summary")


def copy_status(transaction: Transaction, entry: Entry, item: Item) -> None:
    """Update the status in an index entry to match the item, if the entry shows a status."""
    if entry.status and item.status:
        transaction.edit(set_status(transaction.lines(entry.path), entry.fields[0], item.status, item.kind))
        transaction.intend(entry.path, "entry", item.path, "status")


def copy_title(transaction: Transaction, entry: Entry, listed: Item | Node) -> None:
    """Update the title in an index entry to match the item or node that it lists."""
    if edits := retitle(transaction.lines(entry.path), entry, listed):
        transaction.edit(edits)
        transaction.intend(entry.path, "entry", listed.path, "title")
