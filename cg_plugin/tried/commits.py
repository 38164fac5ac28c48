"""Read from git only what a question about some files needs, so that its cost does not grow with the history."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from cg_plugin.files.patterns import matcher
from cg_plugin.git.file_changes import are_on_branch
from cg_plugin.git.renames import names_before
from cg_plugin.git.repository import GitError, Repository, literal, open_repository
from cg_plugin.history import History, read_history, renames_in_code_root, start_reading_history
from cg_plugin.history.commits import cited_attempt_commits
from cg_plugin.model import Attempt
from cg_plugin.snapshot import Snapshot
from cg_plugin.tree.code_paths import resolve_code_paths

# Matches a commit message that may name an attempt, as in `B014/A2`.
_NAMES_AN_ATTEMPT = "[BbTt][-0-9A-Za-z]*[0-9a-z] ?(的|/|-| ) ?[Aa][0-9]"


def repository_of(snapshot: Snapshot) -> Repository | None:
    """Return the tree's repository as seen from its root, or None if git is not to be asked."""
    try:
        git = open_repository(str(snapshot.setup.folder)) if snapshot.setup.options.history else None
    except GitError:
        return None
    return git and git._replace(folder=git.top, prefix="")


def with_commits(snapshot: Snapshot, files: Collection[str], needs_changes: bool) -> Snapshot:
    """Return the snapshot with the commits and the renames that concern these files.

    `files` are relative to the repository's root. `needs_changes` is False if it is enough to know which attempts
    concern them, and not what those attempts changed.
    """
    git = repository_of(snapshot)
    if git and not snapshot.history.branch_commits:
        with suppress(GitError):
            cited = _cited_history(snapshot, git, files)
            if not _needs_inference(snapshot, cited, git, files, needs_changes):
                return _with_history(snapshot, cited)
    return with_whole_history(snapshot)


def with_whole_history(snapshot: Snapshot) -> Snapshot:
    """Return the snapshot with everything that git knows, if it does not have that already."""
    setup, history = snapshot.setup, snapshot.history
    if setup.options.history and not history.branch_commits:
        history = read_history(
            setup, snapshot.tree, start_reading_history(setup), matcher(setup.options.exclude_patterns)
        )
    return _with_history(snapshot, history)


def _with_history(snapshot: Snapshot, history: History) -> Snapshot:
    code_paths = resolve_code_paths(snapshot.tree, snapshot.setup.code_folder, history.renamed)
    return replace(snapshot, history=replace(history, since=snapshot.history.since), code_paths=code_paths)


def _cited_history(snapshot: Snapshot, git: Repository, files: Collection[str]) -> History:
    """Return the commits that records cite, and the earlier names of the files."""
    setup = snapshot.setup
    commits = cited_attempt_commits(open_repository(str(setup.folder)), snapshot.tree)
    # The earliest day on which an attempt knew each path. A code index has no day.
    days = {
        setup.in_repository(ref.file): "" for _, attempt in snapshot.tree.attempts() for ref in attempt.code
    }
    for revision in (revision for each in commits.values() for revision in each.revisions):
        for file in revision.files:
            days[file.path] = min(days.get(file.path) or revision.day, revision.day)
    gone = [day for path, day in days.items() if not os.path.lexists(os.path.join(git.folder, path))]
    later = names_before(git, files, since=min(gone)) if gone and files else {}
    return History(
        commits=commits,
        later_names=later,
        renamed=renames_in_code_root(setup, later),
        is_shallow=bool(git.shallow_commits),
    )


def _needs_inference(
    snapshot: Snapshot, cited: History, git: Repository, files: Collection[str], needs_changes: bool
) -> bool:
    """Return whether an attempt may have commits in these files that only the whole history can show."""
    names = {*files, *cited.later_names}
    relevant: list[str] = []
    uncited: list[Attempt] = []
    for item, attempt in snapshot.tree.attempts():
        commits = cited.commits.get((item.path, attempt.id))
        if commits and not commits.missing:
            relevant += (
                each.hash for each in commits.revisions if any(file.path in names for file in each.files)
            )
        elif attempt.status or attempt.claim or attempt.code:
            uncited.append(attempt)
    indexed = {snapshot.setup.in_repository(ref.file) for attempt in uncited for ref in attempt.code}
    if needs_changes and (indexed & names or not are_on_branch(git, relevant)):
        return True
    request = "".join(f"{line}\n" for line in ("HEAD", "--", *map(literal, names))).encode(errors="replace")
    search = ("rev-list", "-1", "--extended-regexp", f"--grep={_NAMES_AN_ATTEMPT}", "--stdin")
    return bool(uncited and names and git.run(*search, stdin=request))
