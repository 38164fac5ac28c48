"""The bugs and attempts that an import is going to write, or to add to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cg_plugin.model import Item

IssueKind = Literal["bug", "feature", "other"]


class StatusChange(NamedTuple):
    # This is "" if it is unknown.
    day: str
    is_reopening: bool


@dataclass(eq=False)
class Report:
    """What a tracker says about a bug, ready to be published. None means that the export has no such column."""

    # The issue as `#12` or as a key.
    issue: str
    title: str
    text: str | None
    # The tracker's word for what our status does not say, such as "Cannot Reproduce".
    resolution: str | None = None
    priority: str | None = None
    version: str | None = None
    # The names of its component, from the outermost.
    component: tuple[str, ...] = ()
    # Each reopening that the record does not have yet, after the closing that it undid.
    status_changes: list[StatusChange] = field(default_factory=list)
    # The bug that this one duplicates, if both have a record.
    original: BugDraft | None = None


@dataclass(eq=False)
class Fix:
    """What git says about one attempt. Paths are today's, and relative to the code root."""

    title: str
    # Why the change was taken for a fix.
    reason: str
    commits: list[str]
    first_day: str
    last_day: str
    cause: str
    changelog: str
    pull_request: str
    # The changed source files, the most changed first.
    files: list[str]
    tests: list[str] = field(default_factory=list)
    are_tests_removed: bool = False
    # The bugs whose fixes caused this one, according to its message.
    regression_from: list[BugDraft] = field(default_factory=list)


class Refutation(NamedTuple):
    # The number of the attempt that refutes this one.
    refuter: int
    # The revert's stated reason, or "".
    reason: str
    commit: str
    day: str


@dataclass(eq=False)
class AttemptDraft:
    number: int
    # These are what this import adds to the attempt. `addition` has further commits of a fix that is already saved.
    fix: Fix | None = None
    addition: Fix | None = None
    refutation: Refutation | None = None
    # These two describe the record before this import.
    was_filled: bool = False
    was_refuted: bool = False
    # The imported commits that the branch no longer has, because they were amended or rebased.
    lost_commits: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.fix or self.was_filled)

    @property
    def is_refuted(self) -> bool:
        return self.was_refuted or self.refutation is not None


@dataclass(eq=False)
class BugDraft:
    # The hash of its first commit, or of its issue. The ledger uses this, because a record's id and path can change.
    key: str
    attempts: list[AttemptDraft] = field(default_factory=list)
    issues: list[str] = field(default_factory=list)
    # The existing record, if there is one.
    item: Item | None = None
    # True if the record was written by hand or was deleted, so that an import must leave it as it is.
    is_left_alone: bool = False
    # The bug's own report in this import's export, and the reports of other issues that are the same bug.
    report: Report | None = None
    other_reports: list[Report] = field(default_factory=list)
    # The status that its tracker last gave it, unless a commit has closed the issue since. None if it has no report.
    tracker_status: str | None = None

    @property
    def fixes(self) -> list[Fix]:
        return [each.fix for each in self.attempts if each.fix]

    @property
    def fixes_and_additions(self) -> list[Fix]:
        return [fix for each in self.attempts if (fix := each.fix or each.addition)]

    @property
    def has_news(self) -> bool:
        has_commits = any(each.fix or each.addition or each.refutation for each in self.attempts)
        return has_commits or bool(self.report or self.other_reports)

    @property
    def status(self) -> str:
        """The tracker decides, except that a bug whose last fix was reverted is not resolved."""
        is_fixed = bool(self.attempts) and not self.attempts[-1].is_empty
        if self.tracker_status is None:
            return "Resolved" if is_fixed else "Open"
        is_reverted = not is_fixed and any(each.is_refuted for each in self.attempts)
        return "Open" if is_reverted and self.tracker_status == "Resolved" else self.tracker_status

    @property
    def last_day(self) -> str:
        """The day of the latest commit that this import adds, or ""."""
        refuted = (each.refutation.day for each in self.attempts if each.refutation)
        return max((*refuted, *(each.last_day for each in self.fixes_and_additions)), default="")

    def add_fix(self, fix: Fix) -> AttemptDraft:
        """Put a fix into the empty attempt that a revert left, or else into a new attempt."""
        if not self.attempts or not self.attempts[-1].is_empty:
            self.attempts.append(AttemptDraft(len(self.attempts) + 1))
        self.attempts[-1].fix = fix
        return self.attempts[-1]

    def refute(self, attempt: AttemptDraft, reason: str, commit: str, day: str) -> None:
        """Refute an attempt by the next one that stands. If there is none, add an empty one."""
        later = [each for each in self.attempts[attempt.number :] if not each.is_refuted]
        if not later:
            self.attempts.append(AttemptDraft(len(self.attempts) + 1))
        attempt.refutation = Refutation((later or self.attempts[-1:])[0].number, reason, commit, day)

    def withdraw_refutation(self, attempt: AttemptDraft) -> None:
        attempt.refutation = None
        last = self.attempts[-1]
        is_refuter = any(each.refutation and each.refutation.refuter == last.number for each in self.attempts)
        is_saved = self.item is not None and last.number <= len(self.item.attempts)
        if last.is_empty and not is_refuter and not is_saved:
            self.attempts.pop()
