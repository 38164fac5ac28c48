"""Update a record that an earlier import wrote, and keep every value that a person edited."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from cg_plugin.edits.field_edits import set_attempt
from cg_plugin.edits.item_edits import Addition, add_to_sections, empty_attempt, put_own_section
from cg_plugin.edits.lines import Edit
from cg_plugin.importing.drafts import AttemptDraft, BugDraft, Fix, Refutation, Report
from cg_plugin.importing.ledger import TakenBug, other_reports_in, value_hash, value_hashes
from cg_plugin.model import Item
from cg_plugin.parse.citations import cited_commits, cited_tests
from cg_plugin.write.imported_prose import as_symptoms, as_title
from cg_plugin.write.imported_text import RecordWriter
from cg_plugin.write.transaction import Transaction
from cg_plugin.write.values import Setter, Value


def update_record(
    transaction: Transaction, bug: BugDraft, writer: RecordWriter, taken: TakenBug
) -> tuple[Item | None, list[str]]:
    """Queue the changes to a bug's record, and update its ledger entry.

    Return the changed item, or None if nothing changes, and notes for the user.
    """
    assert bug.item
    update = _Update(transaction, bug.item, writer, taken)
    for attempt in bug.attempts[len(bug.item.attempts) :]:
        update.open_attempt(f"A{attempt.number}")
    for attempt in bug.attempts:
        if attempt.fix:
            update.fill(bug, attempt, attempt.fix)
        if attempt.addition:
            update.extend(attempt, attempt.addition)
        if attempt.refutation:
            update.refute(attempt, attempt.refutation)
    if bug.report:
        update.put_report(bug, bug.report)
    for report in bug.other_reports:
        update.put_other_report(report)
    update.put_item_fields(bug)
    taken.issues, taken.tracker_status = bug.issues, bug.tracker_status
    return update.finish(), update.notes(bug)


class _Update:
    def __init__(self, transaction: Transaction, item: Item, writer: RecordWriter, taken: TakenBug) -> None:
        self._transaction, self._original, self._writer, self._taken = transaction, item, writer, taken
        self._path, self._before = item.path, value_hashes(item)
        names = {*self._before, *taken.values}
        self._edited = {name for name in names if self._before.get(name) != taken.values.get(name)}
        # The names of the edited values for which the import has something new.
        self._kept: list[str] = []
        self._setter: Setter | None = None

    @property
    def _item(self) -> Item:
        return self._transaction.item(self._path, "bug")

    def put(self, name: str, text: str, attempt_id: str | None = None) -> None:
        self._setter = self._setter or Setter(self._transaction, self._original)
        self._setter.put(Value(name, text), attempt_id)

    def _is_outdated(self, key: str, text: str, name: str) -> bool:
        """Return whether a value is to be written: it differs, and nobody has edited it. `key` is the ledger's."""
        wanted = value_hash(text)
        if wanted != self._before.get(key) and key in self._edited and wanted != self._taken.values.get(key):
            self._kept.append(name)
        return wanted != self._before.get(key) and key not in self._edited

    def _edit(self, edits: list[Edit], *intended: str) -> None:
        self._transaction.edit(edits)
        self._transaction.intend(self._path, *intended)
        self._setter = None

    def put_item_fields(self, bug: BugDraft) -> None:
        dates = {
            key: self._original.field(key) for key in ("date", "changed", "closed") if key not in self._edited
        }
        fields = self._writer.item_fields(bug, {key: each.value for key, each in dates.items() if each})
        if "status" in self._edited and self._original.status != bug.status:
            # These would contradict the status that somebody set.
            fields = {
                name: text for name, text in fields.items() if name not in ("Closed", "Resolution", "FixedIn")
            }
        for name, text in fields.items():
            if self._is_outdated(Value(name, text).key or name.lower(), text, name):
                self.put(name, text)

    def put_report(self, bug: BugDraft, report: Report) -> None:
        if self._is_outdated("title", title := as_title(report.title), "title"):
            # Until now the title was what the first fix said of itself.
            if self._original.imported_from == "git":
                self.put("Change", self._original.title, "A1")
            self.put("title", title)
        if report.text is not None and self._is_outdated(
            "symptoms", text := as_symptoms(report.text), "symptoms"
        ):
            self.put("symptoms", text)
        for attempt_id, label, text in self._writer.events(bug):
            item = self._item
            lines = self._transaction.lines(self._path)
            self._edit(add_to_sections(lines, item, [Addition(2, label, text)]), attempt_id, "events")

    def put_other_report(self, report: Report) -> None:
        heading, text = self._writer.other_report(report)
        is_saved = report.issue in other_reports_in(self._original)
        if (report.text is not None or not is_saved) and self._is_outdated(
            f"report {report.issue}", f"{heading} {text}", f"copy of {report.issue}"
        ):
            item = self._item
            old, lines = other_reports_in(item).get(report.issue), self._transaction.lines(self._path)
            self._edit(put_own_section(lines, item, old, heading, text or "NULL"), "sections")

    def open_attempt(self, attempt_id: str) -> None:
        item, lines = self._item, self._transaction.lines(self._path)
        current = item.field("current_attempt")
        self._edit(set_attempt(lines, current, attempt_id) if current else [], "current_attempt")
        self._edit(add_to_sections(lines, item, empty_attempt(item, attempt_id)[:1]), attempt_id)
        if not item.attempts:
            self.put("CurrentAttempt", attempt_id)

    def fill(self, bug: BugDraft, attempt: AttemptDraft, fix: Fix) -> None:
        values = {
            "verdict": "Confirmed",
            **self._writer.subject_field(bug, fix),
            **self._writer.fix_fields(fix),
        }
        values |= {
            "cause": self._writer.cause(fix),
            "code": _code_entries(fix.files),
        }
        for name, text in values.items():
            if text:
                self.put(name, text, f"A{attempt.number}")

    def extend(self, attempt: AttemptDraft, addition: Fix) -> None:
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
            if text and f"{saved.id} {name.lower()}" not in self._edited:
                self.put(name, text, saved.id)

    def refute(self, attempt: AttemptDraft, refutation: Refutation) -> None:
        values = {"verdict": "Refuted", "RefutedBy": f"A{refutation.refuter}", "RefutedOn": refutation.day}
        for name, text in (values | {"Refutation": self._writer.refutation(refutation)}).items():
            self.put(name, text, f"A{attempt.number}")

    def finish(self) -> Item | None:
        """Put the new hashes into the ledger. Return the item if it has changed."""
        if self._transaction.text(self._path) == self._transaction.tree.sources.texts[self._path]:
            return None
        item = self._item
        # An edited value keeps its old hash, so that it still counts as edited in the next import.
        kept = {name: value for name, value in self._taken.values.items() if name in self._edited}
        self._taken.values = kept | {
            name: value
            for name, value in value_hashes(item).items()
            if name not in self._edited or value != self._before.get(name)
        }
        return item

    def notes(self, bug: BugDraft) -> list[str]:
        item, notes = self._original, []
        if "status" in self._edited and item.status != bug.status:
            notes.append(
                f"{item.id} would now be {bug.status}, but keeps the status {item.status} that somebody set."
            )
        if kept := [name for name in self._kept if name != "Status"]:
            notes.append(
                f"{item.id} keeps what somebody edited here, although the source has changed: {', '.join(kept)}."
            )
        return notes


def _code_entries(paths: Iterable[str]) -> str:
    return "\n".join(f"`{path}` " for path in paths)
