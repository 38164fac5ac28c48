"""Add attempts and refutations to a record that an earlier import wrote, and keep every value that a person edited."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from cg_plugin.edits.field_edits import set_attempt
from cg_plugin.edits.item_edits import add_to_sections, empty_attempt
from cg_plugin.importing.drafts import AttemptDraft, BugDraft, Fix, Refutation
from cg_plugin.importing.ledger import TakenBug, value_hashes
from cg_plugin.model import Item
from cg_plugin.parse.citations import cited_commits, cited_tests
from cg_plugin.write.imported_text import RecordWriter
from cg_plugin.write.set_values import copy_status
from cg_plugin.write.transaction import Transaction
from cg_plugin.write.values import Setter, Value

# The names under which the ledger has the hashes of the item's fields.
_LEDGER_NAMES = {
    "Status": "status",
    "Issue": "issue",
    "Date": "date",
    "Updated": "changed",
    "Closed": "closed",
}


def update_record(
    transaction: Transaction, bug: BugDraft, writer: RecordWriter, taken: TakenBug
) -> tuple[Item, list[str]]:
    """Queue the additions to a bug's record, and update its ledger entry. Return the item and notes for the user."""
    assert bug.item
    update, notes = _Update(transaction, bug.item, writer), []
    before = value_hashes(bug.item)
    edited = {name for name in {*before, *taken.values} if before.get(name) != taken.values.get(name)}
    for attempt in bug.attempts[len(bug.item.attempts) :]:
        update.open_attempt(f"A{attempt.number}")
    for attempt in bug.attempts:
        if attempt.fix:
            update.fill(attempt, attempt.fix)
        if attempt.addition:
            update.extend(attempt, attempt.addition, edited)
        if attempt.refutation:
            update.refute(attempt, attempt.refutation)
    status = bug.item.status if "status" in edited else bug.status
    fields = {"Status": bug.status, **writer.item_fields(bug)}
    fields |= _dates(bug, bug.item, edited)
    for name, text in fields.items():
        if _LEDGER_NAMES[name] not in edited and (name != "Closed" or status == bug.status):
            update.put(name, text)
    if status != bug.status:
        notes.append(
            f"{bug.item.id} would now be {bug.status}, but keeps the status {status} that somebody set."
        )
    item = update.finish()
    after = value_hashes(item)
    # An edited value keeps its old hash, so that it still counts as edited in the next import.
    written = {
        name: value for name, value in after.items() if name not in edited or value != before.get(name)
    }
    taken.values = {name: value for name, value in taken.values.items() if name in edited} | written
    taken.issues = bug.issues
    return item, notes


def _dates(bug: BugDraft, item: Item, edited: Collection[str]) -> dict[str, str]:
    """Return dates that span the saved events and the new ones. After an import with `--since`, those may be older."""
    saved = [each.value for key in ("date", "changed") if key not in edited and (each := item.field(key))]
    days = sorted([*saved, *(fix.first_day for fix in bug.fixes), bug.last_day])
    return {"Date": days[0], "Updated": days[-1], "Closed": days[-1] if bug.status == "Resolved" else ""}


class _Update:
    def __init__(self, transaction: Transaction, item: Item, writer: RecordWriter) -> None:
        self._transaction, self._original, self._writer = transaction, item, writer
        self._path = item.path

    @property
    def _item(self) -> Item:
        return self._transaction.item(self._path, "bug")

    def put(self, name: str, text: str, attempt_id: str | None = None) -> None:
        Setter(self._transaction, self._original).put(Value(name, text), attempt_id)

    def open_attempt(self, attempt_id: str) -> None:
        item, lines = self._item, self._transaction.lines(self._path)
        if current := item.field("current_attempt"):
            self._transaction.edit(set_attempt(lines, current, attempt_id))
        self._transaction.edit(add_to_sections(lines, item, empty_attempt(item, attempt_id)[:1]))
        self._transaction.intend(self._path, "current_attempt")
        self._transaction.intend(self._path, attempt_id)

    def fill(self, attempt: AttemptDraft, fix: Fix) -> None:
        values = {"verdict": "Confirmed", **self._writer.fix_fields(fix)}
        values |= {
            "cause": self._writer.cause(fix),
            "code": _code_entries(fix.files),
        }
        for name, text in values.items():
            if text:
                self.put(name, text, f"A{attempt.number}")

    def extend(self, attempt: AttemptDraft, addition: Fix, edited: Collection[str]) -> None:
        """Add commits, tests and files to a saved attempt. The commits replace any that the branch has lost."""
        saved = self._original.attempts[attempt.number - 1]
        commits = [name for _, name in cited_commits(saved) if name not in attempt.lost_commits]
        tests = list(dict.fromkeys([*(test.text for _, test in cited_tests(saved)), *addition.tests]))
        fields = self._writer.fix_fields(
            replace(addition, commits=[*commits, *addition.commits], tests=tests)
        )
        files = (path for path in addition.files if path not in {ref.file for ref in saved.code})
        values = {
            "Commit": fields["Commit"],
            "Test": fields["Test"] if addition.tests and not addition.are_tests_removed else "",
            "code": _code_entries(files),
        }
        present = {each.name for each in saved.fields}
        values |= {name: fields[name] for name in ("Pull request", "Changelog") if name not in present}
        for name, text in values.items():
            if text and f"{saved.id} {name.lower()}" not in edited:
                self.put(name, text, saved.id)

    def refute(self, attempt: AttemptDraft, refutation: Refutation) -> None:
        values = {"verdict": "Refuted", "RefutedBy": f"A{refutation.refuter}", "RefutedOn": refutation.day}
        for name, text in (values | {"Refutation": self._writer.refutation(refutation)}).items():
            self.put(name, text, f"A{attempt.number}")

    def finish(self) -> Item:
        """Copy the item's status to the indexes that list it, and return the item."""
        item = self._item
        for node in (
            self._transaction.tree.nodes_by_path.values() if item.status != self._original.status else ()
        ):
            for entry in (entry for _, entry in node.item_entries() if entry.refers == self._path):
                copy_status(self._transaction, entry, item)
        return item


def _code_entries(paths: Iterable[str]) -> str:
    return "\n".join(f"`{path}` " for path in paths)
