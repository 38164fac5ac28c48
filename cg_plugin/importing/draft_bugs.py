"""Draft what an import adds to a tree, from a repository's history and from a tracker's issues."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from cg_plugin.errors import UsageError
from cg_plugin.git.remotes import remotes_of, repository_names
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.importing.drafts import BugDraft
from cg_plugin.importing.from_git import CommitHistory, FoundFixes, find_fixes, read_history
from cg_plugin.importing.issues import IssueFinder
from cg_plugin.importing.known import KnownBugs
from cg_plugin.importing.progress import Progress
from cg_plugin.importing.tracker.identity import distinct_issues
from cg_plugin.importing.tracker.issues import Issue
from cg_plugin.importing.tracker.join import ReportJoiner
from cg_plugin.setup import Setup


class Drafts(NamedTuple):
    # The new bugs, and the existing ones that may gain something.
    bugs: list[BugDraft]
    # Today's source files, relative to the code root.
    source_files: list[str]
    commit_count: int
    notes: list[str]


def draft_bugs(
    setup: Setup,
    known: KnownBugs,
    issues: Sequence[Issue] | None,
    since: str | None,
    match: Sequence[re.Pattern[str]],
    progress: Progress,
) -> Drafts:
    """`issues` is None if no export was given. `since` and `match` are as the command has them."""
    history = _history(setup, since, is_required=issues is None or since is not None)
    remotes = remotes_of(history.git) if history else []
    joiner = ReportJoiner(distinct_issues(issues or (), known.ledger.issues, remotes), known, progress)
    finder = IssueFinder(repository_names(history.git) if history else (), known.ledger.issues)
    # The export may show which issue a commit that was imported earlier is for.
    for change in history.changes if history and issues else ():
        if (link := known.link_of(change.landing.hash)) and not link.is_revert:
            for issue in finder.of(change):
                known.by_issue.setdefault(issue, link.bug)
    joiner.start_bugs()
    fixes = find_fixes(setup, history, known, finder, match, progress) if history else FoundFixes([], [], [])
    notes = joiner.finish() if issues is not None else []
    notes += (
        f"{change.commits[0].hash[:7]} belongs to {bug.item.id}, which was written by hand and is left as it is."
        for change, bug in fixes.left_alone
        if bug.item
    )
    bugs = (
        sorted(dict.fromkeys([*fixes.bugs, *joiner.bugs]), key=lambda bug: _first_day(bug, known))
        if issues
        else fixes.bugs
    )
    return Drafts(bugs, fixes.source_files, len(history.wanted) if history else 0, notes)


def _history(setup: Setup, since: str | None, *, is_required: bool) -> CommitHistory | None:
    try:
        git = open_repository(str(setup.folder))
    except GitError as error:
        if is_required:
            raise UsageError(
                f"import needs the tree '{setup.folder}' to be in a git repository: {error}."
            ) from None
        return None
    history = read_history(git, since)
    if is_required and not history.log:
        raise UsageError("This repository has no commits yet, so there is nothing to import.")
    return history if history.log else None


def _first_day(bug: BugDraft, known: KnownBugs) -> str:
    """Return the day by which new bugs are numbered."""
    if bug.report:
        return known.ledger.issues[bug.report.issue].opened[:10]
    return min((fix.first_day for fix in bug.fixes), default="")
