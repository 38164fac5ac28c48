"""Make the text of an imported bug's record."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from cg_plugin.edits.new_files import with_sections
from cg_plugin.importing.drafts import AttemptDraft, BugDraft, Fix, Refutation, Report
from cg_plugin.importing.known import HASH_LENGTH
from cg_plugin.importing.ledger import OTHER_REPORT_HEADINGS, TakenIssue
from cg_plugin.importing.references import regression_sources
from cg_plugin.importing.tracker.columns import FORGES
from cg_plugin.model import Item, Language
from cg_plugin.parse.cited_values import REMOVED
from cg_plugin.text import inline_code
from cg_plugin.vocabulary import CLAIMS, CONCLUSIONS, TRACKER_EVENTS, colon, spell
from cg_plugin.write.imported_prose import PLACE, as_cause, as_line, as_section, as_title, with_symptoms

# A sentence that only blames a commit or a pull request.
_BLAME = re.compile(
    r"(?im)(?:^|(?<=\.) )(?:(?:this|it) (?:is|was) )?(?:an? )?regression (?:introduced |caused )?(?:from|in|by|since) "
    r"(?:commit |PR )?(?:[0-9a-f]{7,64}|#\d+)(?:\.$|\Z)"
)
_SENTENCES = {
    "en": {
        "reverted": "Reverted in {}.",
        "regression": "A regression from {}.",
    },
    "zh": {
        "reverted": "已在 {} 中回滚。",
        "regression": "由 {} 的修复引入。",
    },
}


class RecordWriter:
    """Words the values of imported bugs.

    `ids` has the id of every bug that has or is about to get a record, and `issues` is from the ledger.
    """

    def __init__(
        self, ids: Mapping[BugDraft, str], issues: Mapping[str, TakenIssue], language: Language
    ) -> None:
        self._ids, self._issues, self._language = ids, issues, language

    def item_fields(self, bug: BugDraft, saved: Mapping[str, str]) -> dict[str, str]:
        """Return the item's fields that an import keeps up to date. An empty value means no field.

        `saved` has the dates that an earlier import wrote, by their key. New commits may be older than those.
        """
        own = (self._issues[each] for each in bug.issues if each in self._issues)
        main = next((each for each in own if each.is_main and each.bug == bug.key), None)
        has_commits = any(not each.is_empty for each in bug.attempts)
        fields = {
            "Status": bug.status,
            "Imported": ", ".join((["git"] if has_commits else []) + ([main.tracker] if main else [])),
            "Issue": ", ".join(map(self._issue_link, bug.issues)),
        }
        return (
            fields | _dates(bug, main, saved) | (self._report_fields(bug, bug.report) if bug.report else {})
        )

    def _issue_link(self, issue: str) -> str:
        taken = self._issues.get(issue)
        if taken and taken.url:
            return f"[{issue}]({taken.url})"
        # The site would link a plain number to the forge, which has another issue of that number.
        return f"`{issue}`" if taken and taken.tracker not in FORGES and issue[0] == "#" else issue

    def _report_fields(self, bug: BugDraft, report: Report) -> dict[str, str]:
        fields = {"Priority": report.priority, "Resolution": report.resolution}
        if report.version is not None:
            is_fixed = bug.status == "Resolved"
            fields["FixedIn"], fields["Target version"] = (
                (report.version, "") if is_fixed else ("", report.version)
            )
        if report.resolution is not None:
            fields["Duplicate of"] = self._ids.get(report.original, "") if report.original else ""
        return {name: as_line(value) for name, value in fields.items() if value is not None}

    def events(self, bug: BugDraft) -> Iterator[tuple[str, str, str]]:
        """Yield the attempt, the label and the text of each new event. Its attempt is the last one before it."""
        for day, is_reopening in bug.report.status_changes if bug.report else ():
            earlier = [each for each in bug.attempts if not (each.fix and day and each.fix.first_day > day)]
            attempt = f"A{earlier[-1].number if earlier else 1}"
            text = spell(TRACKER_EVENTS["reopened" if is_reopening else "closed"], self._language)
            yield attempt, f"{attempt} / {day}" if day else attempt, text

    def other_report(self, report: Report) -> tuple[str, str]:
        """Return the heading and the text of the section for another issue's report."""
        heading = OTHER_REPORT_HEADINGS[self._language].format(report.issue, as_title(report.title))
        return heading, as_section(report.text or "")

    def fix_fields(self, fix: Fix) -> dict[str, str]:
        # A title needs backticks, and in a path with `__tests__` they keep a forge from showing bold text.
        needs_backticks = any(re.search(r"[ ,;]|__", test) for test in fix.tests)
        tests = ", ".join(
            f"`{test}`" if needs_backticks or fix.are_tests_removed else test for test in fix.tests
        )
        return {
            "Date": fix.last_day,
            "Commit": ", ".join(commit[:HASH_LENGTH] for commit in fix.commits),
            "Test": f"{tests} {REMOVED}" if tests and fix.are_tests_removed else tests,
            "Pull request": fix.pull_request,
            "Changelog": as_line(fix.changelog),
        }

    def cause(self, fix: Fix) -> str:
        """Return the explanation, as code if Markdown or the format would take it for something else."""
        ids = [self._ids[bug] for bug in fix.regression_from if bug in self._ids]
        regression = _SENTENCES[self._language]["regression"].format(", ".join(ids)) if ids else ""
        # The sentence that links to the other bug replaces one that says the same with a hash.
        is_repeated = len(regression_sources(fix.cause)) <= len(ids)
        cause = _BLAME.sub("", fix.cause).strip("\n") if is_repeated else fix.cause
        return "\n\n".join(filter(None, (as_cause(cause), regression)))

    def refutation(self, refutation: Refutation) -> str:
        if refutation.reason:
            return as_line(refutation.reason)
        return _SENTENCES[self._language]["reverted"].format(refutation.commit[:HASH_LENGTH])

    def subject_field(self, bug: BugDraft, fix: Fix) -> dict[str, str]:
        """Return the field that keeps what a fix says of itself, if the bug has its title from a report."""
        return {"Change": as_line(fix.title)} if bug.report or bug.tracker_status else {}

    def new_record(self, bug: BugDraft, path: str) -> tuple[str, Item]:
        """Return the text of a new bug's record, and the item that it gives."""
        fields = {"Status": "", "CurrentAttempt": f"A{len(bug.attempts)}" if bug.attempts else ""}
        fields |= self.item_fields(bug, {})
        conclusion = f"### {spell(CONCLUSIONS['bug'], self._language)}\n\nNULL"
        causes = "\n\n".join([conclusion, *(self._attempt(bug, each) for each in bug.attempts)])
        events = "\n".join(f"- {label}{colon(self._language)}{text}" for _, label, text in self.events(bug))
        bodies = [PLACE, events or "NULL", "NULL", causes, "NULL", "NULL"]
        title = f"{self._ids[bug]} {as_title((bug.report or bug.fixes[0]).title)}"
        record = with_sections(title, _field_lines(fields), bodies, "bug", self._language)
        others = map(self.other_report, bug.other_reports)
        record += "".join(f"\n## {heading}\n\n{text or 'NULL'}\n" for heading, text in others)
        return with_symptoms(path, record, (bug.report and bug.report.text) or "")

    def _attempt(self, bug: BugDraft, attempt: AttemptDraft) -> str:
        fix, refutation, fields = attempt.fix, attempt.refutation, {}
        if fix:
            fields["Status"] = "Refuted" if refutation else "Confirmed"
            fields |= self.subject_field(bug, fix) | self.fix_fields(fix)
        if refutation:
            fields |= {"RefutedBy": f"A{refutation.refuter}", "RefutedOn": refutation.day}
            fields["Refutation"] = self.refutation(refutation)
        cause = (self.cause(fix) if fix else "") or "NULL"
        label = spell(CLAIMS["bug"], self._language) + colon(self._language)
        claim = label + cause if cause[0].isalnum() else f"{label.rstrip()}\n\n{cause}"
        code = "\n".join(f"- {inline_code(path)}" for path in (fix.files if fix else ())) or "NULL"
        return "\n\n".join(
            filter(None, (f"### A{attempt.number}", _field_lines(fields), claim, "#### code index", code))
        )


def _dates(bug: BugDraft, issue: TakenIssue | None, saved: Mapping[str, str]) -> dict[str, str]:
    """Return when a bug was opened, last changed and closed: as its tracker says, or else as its commits do."""
    reported = [time[:10] for time in (issue.opened, issue.updated, issue.closed)] if issue else ["", "", ""]
    days = sorted(
        filter(None, (*saved.values(), *reported, *(fix.first_day for fix in bug.fixes), bug.last_day))
    )
    closed = max(bug.last_day, saved.get("closed", "")) if bug.status == "Resolved" else ""
    if issue and issue.status == bug.status:
        closed = reported[2] or closed
    return {"Date": reported[0] or "".join(days[:1]), "Updated": "".join(days[-1:]), "Closed": closed}


def _field_lines(fields: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in fields.items() if value)
