"""Give each bug report to the bug that it is about: one that the tree has, one from git, or a new one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from cg_plugin.importing.drafts import AttemptDraft, BugDraft, Report, StatusChange
from cg_plugin.importing.known import KnownBugs
from cg_plugin.importing.ledger import TakenIssue, issue_hash, short_hash
from cg_plugin.importing.progress import Progress
from cg_plugin.importing.tracker.dates import is_earlier
from cg_plugin.importing.tracker.issues import Issue
from cg_plugin.importing.tracker.report_text import ReportWording
from cg_plugin.importing.tracker.summary import Summary
from cg_plugin.model import UNFINISHED
from cg_plugin.parallel import parallel_map

_CONFIDENTIAL_TITLE = "Confidential issue"


class ReportJoiner:
    """Joins one import's issues to bugs. Call `start_bugs` before the fixes are collected, and `finish` after."""

    def __init__(self, issues: Mapping[str, Issue], known: KnownBugs, progress: Progress) -> None:
        self._all, self._known, self._progress = issues, known, progress
        self._taken, self._wording = known.ledger.issues, ReportWording(issues.values())
        self.bugs: dict[BugDraft, None] = {}
        self._with_main_issue = {each.bug for each in self._taken.values() if each.is_main}
        self._summary = Summary()
        # The ledger's entries as they were before this import.
        self._earlier = {key: self._taken[key].model_copy() for key in issues if key in self._taken}
        self._issues = {key: issue for key, issue in issues.items() if self._is_usable(issue)}
        self._order = {key: position for position, key in enumerate(issues)}
        has_bugs = "bug" in {
            *(each.kind for each in issues.values()),
            *(each.kind for each in self._taken.values()),
        }
        # If no issue is marked as a bug, then every issue is one unless it is marked as something else.
        self._bug_kinds = ("bug",) if has_bugs else (None,)
        self._summary.takes_unmarked = not has_bugs
        for issue in self._issues.values():
            self._remember(issue)

    def start_bugs(self) -> None:
        """Find or create a bug for each issue that is marked as one, so that its fixes can be added to it."""
        originals = {key: found for key, issue in self._issues.items() if (found := self._original_of(issue))}
        for duplicate, original in originals.items():
            # A commit may have named the duplicate and not the original.
            if (bug := self._known.by_issue.get(duplicate)) and bug.key not in self._with_main_issue:
                self._known.by_issue.setdefault(original, bug)
        own = [issue for key, issue in self._issues.items() if key not in originals and self._is_bug(issue)]
        reports = self._progress(parallel_map(self._report, own), "Converting reports", len(own))
        for issue, report in zip(own, reports, strict=True):
            self._add(issue, report, self._bug_for(issue))
        for duplicate, original in originals.items():
            self._add_duplicate(self._issues[duplicate], self._known.by_issue[original])

    def finish(self) -> list[str]:
        """Give the other issues to the bugs that git has found for them. Return notes for the user."""
        for key, issue in self._issues.items():
            bug = self._known.by_issue.get(key)
            if issue.kind == "feature":
                self._summary.left_out["marked as a feature"] += 1
            elif bug and not self._taken[key].bug:
                self._add(issue, self._report(issue), bug)
            elif not bug:
                self._summary.left_out["not marked as a bug"] += 1
                del self._taken[key]
        return list(self._summary.notes(self._all.values(), self._known))

    def _is_usable(self, issue: Issue) -> bool:
        earlier = self._earlier.get(issue.key)
        if earlier and is_earlier(issue.updated, earlier.updated):
            self._summary.left_out["older than what was imported before"] += 1
            return False
        if earlier and issue.is_confidential is None:
            issue.is_confidential = earlier.is_confidential
        if issue.is_confidential:
            self._summary.left_out["confidential"] += 1
            self._entry(issue).is_confidential = True
        # A report that has become confidential must be removed from its record.
        return not issue.is_confidential or bool(earlier and earlier.bug)

    def _entry(self, issue: Issue) -> TakenIssue:
        return self._taken.setdefault(issue.key, TakenIssue(issue=issue.key, tracker=issue.tracker))

    def _remember(self, issue: Issue) -> None:
        """Put what the export says into the ledger. What it has no column for stays as it was."""
        taken = self._entry(issue)
        taken.kind, taken.title = issue.kind or taken.kind, short_hash(issue.title)
        taken.is_confidential = bool(issue.is_confidential)
        taken.url, taken.project = issue.url or taken.url, issue.project or taken.project
        taken.opened, taken.updated = issue.opened or taken.opened, issue.updated or taken.updated
        taken.status = issue.outcome.status or taken.status or "Open"
        taken.closed = "" if taken.status in UNFINISHED else issue.closed or taken.closed
        taken.closed_by = sorted({*taken.closed_by, *issue.closed_by})

    def _is_bug(self, issue: Issue) -> bool:
        return issue.kind in self._bug_kinds or bool(issue.kind != "feature" and self._taken[issue.key].bug)

    def _original_of(self, issue: Issue) -> str | None:
        """Return the bug that an issue duplicates. A duplicate of a duplicate leads to the end of the chain."""
        chain = [issue.key]
        while (last := self._issues.get(chain[-1])) and last.outcome.is_duplicate:
            known = [key for key in last.originals if key in self._issues or key in self._known.by_issue]
            if not known:
                break
            # Of two issues that name each other, the older one is the original.
            if known[0] in chain:
                chain.append(min(chain[chain.index(known[0]) :], key=self._order.__getitem__))
                break
            chain.append(known[0])
        is_bug = (
            self._is_bug(self._issues[chain[-1]]) if chain[-1] in self._issues else chain[-1] not in self._all
        )
        return chain[-1] if is_bug and chain[-1] != issue.key else None

    def _bug_for(self, issue: Issue) -> BugDraft:
        bug, earlier = self._known.by_issue.get(issue.key), self._earlier.get(issue.key)
        was_duplicate = earlier and not earlier.is_main and earlier.status == "WontFix"
        if not bug or (was_duplicate and issue.outcome.status in UNFINISHED):
            bug = self._known.written_by_hand(issue.title, "", "") or BugDraft(issue_hash(issue.key))
        return bug

    def _add(self, issue: Issue, report: Report, bug: BugDraft) -> None:
        """Make an issue's report the bug's own, or one of its other reports if it has its own already."""
        taken = self._taken[issue.key]
        self._known.by_issue[issue.key], taken.bug = bug, bug.key or issue_hash(issue.key)
        taken.is_main |= bug.key not in self._with_main_issue and not bug.is_left_alone
        if bug.is_left_alone:
            self._summary.left_out["written by hand or deleted here"] += 1
            return
        self.bugs[bug] = None
        if not taken.is_main:
            bug.other_reports.append(report)
            return
        self._with_main_issue.add(bug.key)
        bug.report, bug.issues = report, list(dict.fromkeys([issue.key, *bug.issues]))
        earlier = self._earlier.get(issue.key)
        # A commit may have closed the issue since. That holds until the tracker says something new.
        is_new = not earlier or (earlier.status, earlier.updated) != (taken.status, taken.updated)
        if (is_new or not bug.tracker_status) and (issue.outcome.status or not bug.attempts):
            bug.tracker_status = taken.status
        report.status_changes = self._new_status_changes(issue, earlier)
        if report.status_changes and not bug.attempts:
            bug.attempts.append(AttemptDraft(1))

    def _add_duplicate(self, issue: Issue, original: BugDraft) -> None:
        own, report = self._known.by_issue.get(issue.key), self._report(issue)
        # Its wording cannot be added to a record that somebody wrote, so it then needs a record of its own.
        if original.item and original.is_left_alone and own in (None, original):
            own = BugDraft(issue_hash(issue.key))
        if own and own is not original:
            self._add(issue, replace(report, original=original), own)
        else:
            self._known.by_issue[issue.key], self._taken[issue.key].bug = original, original.key
            self._summary.duplicate_count += 1
        if not original.is_left_alone:
            self.bugs[original] = None
            original.other_reports.append(report)

    def _report(self, issue: Issue) -> Report:
        if issue.is_confidential:
            return Report(issue.key, _CONFIDENTIAL_TITLE, text="")
        wording = self._wording
        return Report(
            issue=issue.key,
            title=wording.title(issue),
            text=wording.text(issue),
            resolution=wording.line(issue.outcome.resolution, issue) if issue.outcome.status else None,
            priority=issue.priority and wording.line(issue.priority, issue),
            version=issue.version and wording.line(issue.version, issue, 200),
            component=tuple(wording.line(each, issue) for each in issue.component),
        )

    def _new_status_changes(self, issue: Issue, earlier: TakenIssue | None) -> list[StatusChange]:
        """Return the closings and reopenings that the record does not have yet."""
        taken = self._taken[issue.key]
        ends = [0, *(at + 1 for at, change in enumerate(issue.status_changes) if change.is_reopening)]
        new = issue.status_changes[ends[taken.reopenings] :] if taken.reopenings < len(ends) else []
        was_closed = earlier and earlier.status not in UNFINISHED and earlier.is_main
        if earlier and was_closed and taken.status in UNFINISHED and len(new) < 2:
            # The export does not list its events, but the earlier export showed the closing.
            day = next((each.day for each in new if each.day), issue.updated[:10])
            new = [
                StatusChange(earlier.closed[:10], is_reopening=False),
                StatusChange(day, is_reopening=True),
            ]
        taken.reopenings += sum(change.is_reopening for change in new)
        return new
