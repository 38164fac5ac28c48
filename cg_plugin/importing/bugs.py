"""Go through a project's changes in order, and collect its fixes and their reverts into bugs."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date

from cg_plugin.importing.contents import Contents, FileEdit
from cg_plugin.importing.describe import describe_fix, explanation_of, messages_of, subjects_of
from cg_plugin.importing.drafts import AttemptDraft, BugDraft, Fix
from cg_plugin.importing.fixes import incidental_commits
from cg_plugin.importing.issues import IssueFinder
from cg_plugin.importing.known import HASH_LENGTH, KnownBugs, Link
from cg_plugin.importing.ledger import short_hash
from cg_plugin.importing.pull_requests import Change, split_message
from cg_plugin.importing.references import (
    Revert,
    cherry_picked_from,
    is_revert_title,
    read_revert,
    regression_sources,
)
from cg_plugin.importing.wording import Wording
from cg_plugin.model import UNFINISHED
from cg_plugin.text import collapse_whitespace, shorten
from cg_plugin.vocabulary import fold

# After a revert, a fix that names no issue is taken for the next attempt if it comes within this many days, changes
# one of the same files, and shares this much of its title's words.
_FOLLOW_UP_DAYS, _FOLLOW_UP_WORDS = 60, 0.5


class BugCollector:
    """Collects the fixes of one repository.

    `path_today` converts a path at a position in the log to the path that a record should cite.
    """

    def __init__(
        self,
        known: KnownBugs,
        wording: Wording,
        path_today: Callable[[str, int], str],
        issues: IssueFinder,
    ) -> None:
        self._known, self._wording, self._path_today = known, wording, path_today
        self._issues = issues
        # The bugs that this import has created or added to, in the order of their first change.
        self.bugs: dict[BugDraft, None] = {}
        self.test_edits: dict[Fix, list[FileEdit]] = {}
        # The changes that belong to a hand-written record, with that record.
        self.left_alone: list[tuple[Change, BugDraft]] = []
        # The latest change with each title and with each pull request's number.
        self._by_name: dict[str, Change] = {}
        # The hashes of the commits that only accompany a fix. Reverting one of them refutes nothing.
        self._incidental: list[str] = []
        # The changes that did not look like a fix, by their pull request's number and the hash of their title.
        self._passed_over: dict[tuple[str, str], tuple[Change, Contents]] = {}
        # The day of the revert for each bug that is open again.
        self._reopened: dict[BugDraft, str] = {}

    def note(self, change: Change) -> None:
        """Remember a change, so that a later one can name it. Call this for every change, after any `take`."""
        link = self._link_of(change)
        incidental = incidental_commits(change) if link and not link.is_revert else []
        self._incidental += (each.hash for each in incidental)
        subjects = set(subjects_of(change)) - {split_message(each.message)[0] for each in incidental}
        for name in (*map(fold, (change.title, *subjects)), change.pull_request):
            self._by_name[name] = change
        self._by_name.pop("", None)
        if link and link.is_revert and link.bug.attempts:
            self._reopened[link.bug] = change.landing.day

    def take(self, change: Change, contents: Contents, reason: str | None) -> None:
        """Take a new change. `reason` says why it is a fix, and is None if it does not look like one."""
        if begun := self._link_of(change):
            # An earlier import ran on the pull request's branch, before the rest of it was written.
            if reason and not (begun.is_revert or begun.attempt.is_refuted or begun.bug.is_left_alone):
                self._extend(begun._replace(change=contents.signature), change, contents)
            return
        revert = read_revert(change.title, messages_of(change))
        reverted = self._reverted_by(revert, contents) if revert else []
        for link in (each for each in reverted if not each.is_revert):
            self._refute(link, change)
        restored = next((each for each in reverted if each.is_revert), None)
        if reverted and not restored and (is_revert_title(change.title) or not reason):
            return
        # A maintainer may add the changelog entry in a second commit, which shows that the first one was a fix.
        name = (change.pull_request, _title_hash(change))
        if reason and name in self._passed_over:
            self.take(*self._passed_over.pop(name), reason)
        if original := restored or self._original_of(change, contents):
            self._repeat(original, change, contents)
        elif reason:
            fix = describe_fix(change, contents, reason, self._wording, self._path_today)
            bug = reverted[0].bug if reverted else self._bug_for(change, contents, fix)
            self._add_fix([bug or BugDraft(fix.commits[0][:HASH_LENGTH])], fix, change, contents)
        elif change.pull_request:
            self._passed_over[name] = (change, contents)

    def _link_of(self, change: Change | None) -> Link | None:
        commits = change.all_commits if change else ()
        return next(filter(None, (self._known.link_of(each.hash) for each in commits)), None)

    def _link_named(self, name: str) -> Link | None:
        """Return the link of a commit's hash or a pull request's number."""
        return self._link_of(self._by_name.get(name)) if name[0] in "#!" else self._known.link_of(name)

    def _reverted_by(self, revert: Revert, contents: Contents) -> list[Link]:
        """Return what a revert undoes, by the most exact thing that it names."""
        if names := revert.hashes or revert.pull_requests:
            main = (name for name in names if not any(each.startswith(name) for each in self._incidental))
            links = list(filter(None, map(self._link_named, main)))
            if links or not revert.title:
                return list({link.attempt: link for link in links}.values())
        title = fold(re.sub(r" *\([#!]\d+\)$", "", revert.title))
        if link := self._link_of(self._by_name.get(title)):
            return [link]
        return self._known.by_change.get(-contents.signature, [])[-1:]

    def _refute(self, link: Link, change: Change) -> None:
        remark = re.sub(r'^\w+ ".*"[\s,:.-]*|^[^"]*$', "", change.title)
        stated = f"{self._wording.explanation(remark)} {explanation_of(change, self._wording)}"
        commit = change.commits[0]
        for bug, attempt in link.attempts:
            if bug.is_left_alone:
                self._leave_alone(change, bug)
            elif not attempt.is_refuted:
                bug.refute(attempt, shorten(collapse_whitespace(stated), 1000), commit.hash, commit.day)
                self.bugs[bug] = None
        self._known.add((each.hash for each in change.all_commits), link._replace(is_revert=True))

    def _original_of(self, change: Change, contents: Contents) -> Link | None:
        """Return the attempt of which a change is a cherry-pick, another part, or a second application."""
        title = _title_hash(change)
        if picked := next(
            filter(None, map(self._known.link_of, cherry_picked_from(messages_of(change)))), None
        ):
            return None if picked.is_revert else picked
        for link in reversed(self._known.by_change.get(contents.signature, ())):
            if link.title == title or link.attempt.is_refuted or link.attempt.lost_commits:
                return link
        reapplied = re.match(r'(?i)re-?(?:appl[yi]|land|store)\w*:? "(.*?)(?: \([#!]\d+\))?"', change.title)
        other = self._by_name.get(fold(reapplied[1]) if reapplied else change.pull_request)
        is_same_work = other and (
            reapplied or other.landing.day == change.landing.day or _title_hash(other) == title
        )
        found = self._link_of(other) if is_same_work else None
        return None if not found or found.is_revert else found

    def _repeat(self, original: Link, change: Change, contents: Contents) -> None:
        """Add a change to the attempt that it repeats. It is a new attempt if it differs from one that was reverted."""
        for bug, attempt in original.attempts:
            if attempt.refutation and contents.signature == original.change:
                bug.withdraw_refutation(attempt)
        if original.attempt.is_refuted:
            reason = "it applies a reverted fix again"
            fix = describe_fix(change, contents, reason, self._wording, self._path_today)
            self._add_fix([bug for bug, _ in original.attempts], fix, change, contents)
        else:
            self._extend(original, change, contents)

    def _extend(self, link: Link, change: Change, contents: Contents) -> None:
        """Add the new commits of a change to an attempt, with their files, tests and issues."""
        bug, attempt = link.bug, link.attempt
        more = describe_fix(change, contents, "", self._wording, self._path_today)
        more.commits = [name for name in more.commits if not self._known.link_of(name)]
        if fix := attempt.fix or attempt.addition:
            fix.commits += more.commits
            fix.files = list(dict.fromkeys([*fix.files, *more.files]))
            fix.changelog = fix.changelog or more.changelog
            self.test_edits[fix] += contents.test_edits if contents.signature != link.change else []
        elif not bug.is_left_alone:
            attempt.addition = more
            self.bugs[bug], self.test_edits[more] = None, list(contents.test_edits)
        self._add_issues(bug, change, contents)
        new_commits = [each.hash for each in change.all_commits if not self._known.link_of(each.hash)]
        self._known.add(new_commits, link._replace(is_revert=False))

    def _bug_for(self, change: Change, contents: Contents, fix: Fix) -> BugDraft | None:
        """Return the known bug that a fix is for, or None if it is for a new one."""
        messages = messages_of(change)
        if written := self._known.written_by_hand(fix.title, change.title, messages):
            return written
        issues = self._issues.of(change, contents)
        if same_issue := next(filter(None, map(self._known.by_issue.get, issues)), None):
            return same_issue
        if same_number := self._link_of(self._by_name.get(change.pull_request)):
            return same_number.bug
        open_again = [bug for bug in reversed(self._reopened) if bug.status == "Open"]
        names = re.findall(r"#\d+|\b[0-9a-f]{7,40}\b", messages) if open_again else ()
        mentioned = {link.bug for link in map(self._link_named, names) if link}
        return next((bug for bug in open_again if bug in mentioned or self._follows_up(fix, bug)), None)

    def _follows_up(self, fix: Fix, bug: BugDraft) -> bool:
        saved_files = (ref.file for each in (bug.item.attempts if bug.item else ()) for ref in each.code)
        files = {*saved_files, *(path for each in bug.fixes for path in each.files)}
        days = (date.fromisoformat(fix.last_day) - date.fromisoformat(self._reopened[bug])).days
        old, new = _words(bug.item.title if bug.item else bug.fixes[0].title), _words(fix.title)
        is_alike = len(old & new) >= max(_FOLLOW_UP_WORDS * min(len(old), len(new)), 1)
        return days <= _FOLLOW_UP_DAYS and not files.isdisjoint(fix.files) and is_alike

    def _add_fix(self, bugs: list[BugDraft], fix: Fix, change: Change, contents: Contents) -> None:
        """Give a fix to these bugs, and to every other bug whose report it is for."""
        issues = self._issues.of(change, contents)
        reported = (self._known.by_issue[each] for each in issues if self._issues.is_bug(each))
        closed = {self._known.by_issue.get(each) for each in self._issues.closed_by(change)}
        attempts = []
        for bug in dict.fromkeys([*bugs, *reported]):
            if bug.is_left_alone:
                self._leave_alone(change, bug)
                attempts.append((bug, AttemptDraft(1, was_filled=True)))
                continue
            attempts.append((bug, bug.add_fix(fix)))
            self.bugs[bug], self.test_edits[fix] = None, list(contents.test_edits)
            if bug in closed and bug.tracker_status in UNFINISHED and not bug.report:
                bug.tracker_status = "Resolved"
        blamed = map(self._link_named, regression_sources(messages_of(change)))
        fix.regression_from = list({link.bug: None for link in blamed if link and link.bug not in bugs})
        self._add_issues(bugs[0], change, contents)
        link = Link(*attempts[0], contents.signature, _title_hash(change), also=tuple(attempts[1:]))
        self._known.add((each.hash for each in change.all_commits), link)

    def _add_issues(self, bug: BugDraft, change: Change, contents: Contents) -> None:
        for issue in self._issues.of(change, contents):
            owner = self._known.by_issue.setdefault(issue, bug)
            # An issue whose report has a record of its own is not this bug's issue.
            if issue not in bug.issues and (owner is bug or not self._issues.is_bug(issue)):
                bug.issues.append(issue)

    def _leave_alone(self, change: Change, bug: BugDraft) -> None:
        if bug.item:
            self.left_alone.append((change, bug))


def _title_hash(change: Change) -> str:
    """Return a hash of a change's title, without the name of a branch that a backport may put before it."""
    return short_hash(fold(re.sub(r"^\[[^\]]*\d[^\]]*\] *|(?: *\([#!]\d+\))+$", "", change.title)))


def _words(title: str) -> set[str]:
    """Return the starts of a title's longer words, and its pairs of Chinese characters."""
    return {each[:5] for each in re.findall(r"[a-z0-9_]{4,}", title.lower())} | set(
        re.findall(r"(?=([\u4e00-\u9fff]{2}))", title)
    )
