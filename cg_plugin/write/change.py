"""What `set` does to an item, and to the indexes that list it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from cg_plugin.checks.append_only import find_rewrites
from cg_plugin.edits.field_edits import set_status
from cg_plugin.edits.index_edits import put_summary, retitle
from cg_plugin.errors import UsageError
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.history.old_items import old_item
from cg_plugin.model import Entry, Item, Node
from cg_plugin.tree.texts import attempt_texts, item_texts
from cg_plugin.vocabulary import EMPTY
from cg_plugin.write.move import move_item
from cg_plugin.write.transaction import Transaction
from cg_plugin.write.values import Setter, Value


def set_values(
    transaction: Transaction, item: Item, attempt_id: str | None, values: Sequence[Value], node: Node | None
) -> tuple[Item, list[str]]:
    """Returns the item as it then is, and what its author should hear."""
    setter = Setter(transaction, item)
    before = setter.item
    for value in values:
        setter.put(value, attempt_id)
    if transaction.setup.options.rules.get("history-rewritten") != "off":
        for message in _rewritten(transaction, before, setter.item):
            raise UsageError(
                f"That would rewrite history (history-rewritten): {message} Nothing was changed. To correct "
                f"it: context-tree new attempt {item.id} --refutes ATTEMPT --because TEXT"
            )
    for now in setter.item.attempts:
        was = before.attempt(now.id)
        if now.status != "Refuted" and now.field("refutation") and not (was and was.field("refutation")):
            raise UsageError(
                f"{now.id} is not refuted, so it has no refutation. For its claim, write cause=TEXT."
            )
    conclusions = [each.conclusion and each.conclusion.text for each in (before, setter.item)]
    if before.is_outdated and not setter.item.is_outdated and conclusions[0] == conclusions[1]:
        setter.notes.append(
            f"The conclusion is still the one that was refuted. Rewrite it: context-tree set {item.id} conclusion=TEXT"
        )
    for holder in transaction.tree.nodes_by_path.values():
        for entry in (
            entry for _, entry in holder.item_entries() if entry.refers == item.path and entry.found
        ):
            if setter.item.status != before.status:
                copy_status(transaction, entry, setter.item)
            if setter.item.title != before.title:
                copy_title(transaction, entry, setter.item)
            if any(value.key == "description" for value in values):
                lines = transaction.lines(entry.path)
                transaction.edit(put_summary(lines, entry, before.description, setter.item.description))
                transaction.intend(entry.path, "entry", item.path, "summary")
    transaction.read_again()
    path = move_item(transaction, transaction.tree.items_by_path[item.path], node) if node else item.path
    transaction.read_again()
    return transaction.tree.items_by_path[path], setter.notes


def needs_backup(old: Item, new: Item) -> bool:
    """Whether the item was moved, or any text of it was replaced."""

    def texts(item: Item) -> set[str]:
        fields = [*item.fields, *(field for attempt in item.attempts for field in attempt.fields)]
        found = {
            item.title,
            *item_texts(item),
            *(text for attempt in item.attempts for text in attempt_texts(attempt)),
        }
        return found | {field.value for field in fields if field.key not in ("status", "current_attempt")}

    return old.path != new.path or bool(texts(old) - texts(new) - {"", *EMPTY})


def _rewritten(transaction: Transaction, before: Item, after: Item) -> Iterator[str]:
    """Also against the last commit: an item that was only just reopened has its attempts closed still."""
    sources, committed = transaction.tree.sources, None
    with suppress(GitError):
        data = open_repository(sources.root).content("HEAD", before.path)
        committed = old_item(before.path, data, sources.encoding)
    for old in filter(None, (before, committed)):
        known = {problem.message for problem in find_rewrites(old, before, {}, {})}
        yield from (each.message for each in find_rewrites(old, after, {}, {}) if each.message not in known)
    # With its verdict gone, the next command could reword it.
    for was, now in zip(before.attempts[:-1], after.attempts, strict=False):
        if was.status and not now.status:
            yield f"The verdict of {was.id} was erased."


def copy_status(transaction: Transaction, entry: Entry, item: Item) -> None:
    if entry.status and item.status:
        transaction.edit(set_status(transaction.lines(entry.path), entry.fields[0], item.status, item.kind))
        transaction.intend(entry.path, "entry", item.path, "status")


def copy_title(transaction: Transaction, entry: Entry, listed: Item | Node) -> None:
    if edits := retitle(transaction.lines(entry.path), entry, listed):
        transaction.edit(edits)
        transaction.intend(entry.path, "entry", listed.path, "title")
