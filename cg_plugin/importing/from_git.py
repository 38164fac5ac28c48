"""Find the fixes in a repository's history that a tree does not have yet."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from cg_plugin.codebase.file_roles import is_product_source
from cg_plugin.errors import UsageError
from cg_plugin.files.names import is_within
from cg_plugin.git.commit_log import FileRenames, LoggedCommit, read_commit_log
from cg_plugin.git.file_changes import files_at
from cg_plugin.git.repository import GitError, Repository
from cg_plugin.history.branch_diff import FETCH_HINT
from cg_plugin.importing.bugs import BugCollector
from cg_plugin.importing.changed_tests import TestNamer
from cg_plugin.importing.changelogs import is_changelog, is_fragment
from cg_plugin.importing.contents import Contents, read_contents
from cg_plugin.importing.describe import messages_of
from cg_plugin.importing.drafts import BugDraft
from cg_plugin.importing.fixes import fix_reason, is_ruled_out
from cg_plugin.importing.issues import IssueFinder
from cg_plugin.importing.known import KnownBugs
from cg_plugin.importing.progress import Progress
from cg_plugin.importing.pull_requests import Change, group_commits
from cg_plugin.importing.references import cherry_picked_from, read_revert
from cg_plugin.importing.wording import Wording
from cg_plugin.parse.cited_values import read_tests
from cg_plugin.setup import Setup

# A change to more source files than this is a sweep through the code, whatever its message says.
_MAX_SOURCE_FILES = 50


class FoundFixes(NamedTuple):
    # The new bugs, and the existing ones that gain an attempt or a refutation.
    bugs: list[BugDraft]
    # The changes that belong to a record which the import does not edit, with that record.
    left_alone: list[tuple[Change, BugDraft]]
    # Today's source files, relative to the code root.
    source_files: list[str]


class CommitHistory(NamedTuple):
    git: Repository
    log: list[LoggedCommit]
    changes: list[Change]
    # The hashes of the commits to import.
    wanted: Collection[str]


def read_history(git: Repository, since: str | None) -> CommitHistory:
    """Read the current branch. `since` leaves out the commits that a revision has."""
    if git.shallow_commits:
        raise UsageError(f"This clone is shallow, so most of its history is missing. {FETCH_HINT}")
    git = git._replace(folder=git.top, prefix="")
    log = read_commit_log(git)
    wanted = _commits_since(git, since) if since is not None else {commit.hash for commit in log}
    return CommitHistory(git, log, group_commits(log) if log else [], wanted)


def find_fixes(
    setup: Setup,
    history: CommitHistory,
    known: KnownBugs,
    issues: IssueFinder,
    match: Sequence[re.Pattern[str]],
    progress: Progress,
) -> FoundFixes:
    """`match` has a team's own patterns for a fix's message."""
    git, log, changes, wanted = history
    present = files_at(git, "HEAD")
    renames, tree_folder = FileRenames(log, present), setup.folder_in_repository()

    def is_source(path: str) -> bool:
        in_tree = bool(tree_folder) and is_within(path, tree_folder)
        return is_product_source(path) and is_within(path, setup.code_prefix) and not in_tree

    def in_code_root(path: str) -> str:
        return posixpath.relpath(path, setup.code_prefix or ".")

    known.find_lost_commits(commit.hash for commit in log)
    new_changes = [
        change
        for change in changes
        if change.landing.hash in wanted and not all(known.link_of(each.hash) for each in change.all_commits)
    ]
    contents = read_contents(
        git, _candidates(changes, new_changes, is_source, issues, match), is_source, progress
    )
    wording = Wording(commit.author for commit in log)
    collector = BugCollector(
        known,
        wording,
        lambda path, position: in_code_root(renames.last_path(path, position)),
        issues,
    )
    for change in changes:
        if found := contents.get(change.landing.hash):
            collector.take(change, found, _reason(change, found, issues, match))
        collector.note(change)
    named = TestNamer(git, present, renames).name_tests(list(collector.test_edits.values()), progress)
    for fix, (tests, are_removed) in zip(collector.test_edits, named, strict=True):
        citations = (f"{in_code_root(path)}::{name}".removesuffix("::") for path, name in tests)
        fix.tests = [each for each in citations if not each.startswith("..") and read_tests(f"`{each}`")]
        fix.are_tests_removed = are_removed
    bugs = [bug for bug in collector.bugs if bug.has_news]
    return FoundFixes(bugs, collector.left_alone, [in_code_root(path) for path in present if is_source(path)])


def _candidates(
    changes: Sequence[Change],
    new_changes: Sequence[Change],
    is_source: Callable[[str], bool],
    issues: IssueFinder,
    match: Sequence[re.Pattern[str]],
) -> list[Change]:
    """Return the new changes that may be a fix, a revert or a repeat of one. Only their patches are read."""

    def sources(change: Change) -> frozenset[str]:
        return frozenset(
            file.path for commit in change.commits for file in commit.files if is_source(file.path)
        )

    reverts = {
        change.landing.hash: sources(change)
        for change in changes
        if read_revert(change.title, messages_of(change))
    }
    reverted_files = set(reverts.values())
    pull_requests = Counter(change.pull_request for change in changes if change.pull_request)

    def is_candidate(change: Change) -> bool:
        files = sources(change)
        if change.landing.parents and issues.has_reports and any(map(issues.is_bug, issues.of(change))):
            return True
        if not change.landing.parents or not 0 < len(files) <= _MAX_SOURCE_FILES:
            return False
        if change.landing.hash in reverts or _matches(match, change):
            return True
        paths = (file.path for commit in change.commits for file in commit.files)
        return not is_ruled_out(change.title) and bool(
            files in reverted_files
            or pull_requests[change.pull_request] > 1
            or any(is_changelog(path) or is_fragment(path) for path in paths)
            or cherry_picked_from(messages_of(change))
            or fix_reason(change, (), changes_tests=True)
        )

    return list(filter(is_candidate, new_changes))


def _reason(
    change: Change, contents: Contents, issues: IssueFinder, match: Sequence[re.Pattern[str]]
) -> str | None:
    """Return why a change is a fix, or None. What the tracker says about its issues comes before its own words."""
    named = issues.of(change, contents)
    if any(map(issues.is_confidential, named)):
        return None
    # Teams put an issue's key on every commit for it, so a change to tests or documents must also close the issue.
    is_work = contents.changes_code and not is_ruled_out(change.title)
    if bug := next(filter(issues.is_bug, named if is_work else issues.closed_by(change)), None):
        return f"it is for the bug {bug}"
    if not contents.changes_code or any(map(issues.is_feature, named)):
        return None
    reason = fix_reason(change, contents.entries, changes_tests=bool(contents.test_edits))
    return reason or ("its message matches --match" if _matches(match, change) else None)


def _matches(patterns: Sequence[re.Pattern[str]], change: Change) -> bool:
    texts = (change.title, *(commit.message for commit in change.all_commits))
    return any(pattern.search(text) for pattern in patterns for text in texts)


def _commits_since(git: Repository, revision: str) -> Collection[str]:
    try:
        base = git.run_text("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except GitError:
        raise UsageError(
            f"--since: git cannot find the commit '{revision}'. Give a tag, a branch or a hash."
        ) from None
    return set(git.run_text("rev-list", f"{base}..HEAD", "--").split())
