"""Read a tree's history from git: dates, changes, each attempt's commits, and what a branch changed."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from cg_plugin.files.patterns import Matcher
from cg_plugin.git.renames import later_names
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.history.branch_diff import FETCH_HINT, BranchDiff
from cg_plugin.history.changes import Change
from cg_plugin.history.commits import AttemptCommits, AttemptKey, find_commits, missing_commits
from cg_plugin.history.dates import Dates, ItemHistory, item_history
from cg_plugin.history.log import Log, fetch_log
from cg_plugin.history.replay import replay
from cg_plugin.model import Attempt, Item, Tree
from cg_plugin.parse.citations import cited_commits, citing_attempts
from cg_plugin.setup import Setup


@dataclass(frozen=True)
class History:
    """Everything that git tells us about a tree. It is empty if git was not consulted."""

    # The dates and changes of each item, keyed by the item's path.
    by_item: Mapping[str, ItemHistory] = field(default_factory=dict)
    # The changes to all items, newest first.
    changes: Sequence[Change] = ()
    # A message that explains why dates are missing, if the user can do something about it.
    notice: str | None = None
    # The commits of each attempt.
    commits: Mapping[AttemptKey, AttemptCommits] = field(default_factory=dict)
    # The later names of each renamed file. Paths are relative to the repository's root.
    later_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The same for files in the code root, with paths relative to it as in records.
    renamed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The differences from the revision that `--since` names.
    since: BranchDiff | None = None
    # The paths of items whose id already belongs to another item on the default branch.
    unpublished_duplicates: frozenset[str] = frozenset()
    is_shallow: bool = False
    # The full hashes of all commits of the branch.
    branch_commits: Collection[str] = ()
    # The day of the branch's last commit, or "".
    last_day: str = ""

    def dates(self, item: Item) -> Dates:
        return self._item_history(item).dates

    def attempt_dates(self, item: Item, attempt: Attempt) -> tuple[str | None, str | None]:
        """Return the day on which the attempt was started, and the day on which it was refuted."""
        return self._item_history(item).attempts[attempt.id]

    def _item_history(self, item: Item) -> ItemHistory:
        return self.by_item.get(item.path) or item_history(item, None)


class PendingHistory(NamedTuple):
    """The results of git commands that run in the background while Python parses the tree."""

    # The log, or a message that explains why there is none. None means that there is no git repository.
    log: Future[Log | str | None]
    later_names: Future[dict[str, list[str]]]


def start_reading_history(setup: Setup) -> PendingHistory:
    """Start the slow git commands in a background thread."""

    def read_log() -> Log | str | None:
        try:
            return fetch_log(open_repository(str(setup.folder)), setup.options.authors)
        except GitError as error:
            remedy = " Add it to git's safe.directory." if "dubious ownership" in str(error) else ""
            return None if error.is_no_repository else f"No dates from git: {error}.{remedy}"

    def read_renames() -> dict[str, list[str]]:
        found = log.result()
        return later_names(found.repository) if isinstance(found, Log) and found.ancestry else {}

    pool = ThreadPoolExecutor(1)
    pending = PendingHistory(log := pool.submit(read_log), pool.submit(read_renames))
    pool.shutdown(wait=False)
    return pending


def cites_unknown_commits(tree: Tree) -> bool:
    """Return whether a `Commit:` field names a commit that the repository does not have.

    Only then does a check need the history, to see whether a squash or a rebase has replaced that commit.
    """
    with suppress(GitError):
        cites_commits = any(cited_commits(attempt) for _, attempt in citing_attempts(tree))
        return cites_commits and missing_commits(open_repository(tree.sources.root), tree)
    return False


def read_history(setup: Setup, tree: Tree, pending: PendingHistory | None, excluded: Matcher) -> History:
    """Wait for the background git commands, and combine their results with the tree."""
    log = pending.log.result() if pending else None
    if not pending or not isinstance(log, Log):
        return History(
            {item.path: item_history(item, None) for item in tree.items},
            notice=log if isinstance(log, str) else None,
        )
    if not tree.capabilities.has_record_files:
        # Items are not stored one to a file, so the history of the files says nothing about them.
        log = log._replace(steps=[])
    versions, deleted, named_in_messages = replay(log, tree, excluded)
    by_item = {item.path: item_history(item, versions.get(item.path)) for item in tree.items}
    changes = [change for history in by_item.values() for change in history.changes] + deleted
    changes.sort(key=lambda change: (change.day, change.position), reverse=True)
    is_shallow = bool(log.repository.shallow_commits)
    notice = f"This clone is shallow, so older dates are left out. {FETCH_HINT}" if is_shallow else None
    try:
        later = pending.later_names.result()
        commits = find_commits(log, tree, versions, named_in_messages, setup.in_repository)
    except GitError as error:
        return History(by_item, changes, f"No commits from git: {error}.", is_shallow=is_shallow)
    renamed = renames_in_code_root(setup, later)
    return History(
        by_item,
        changes,
        notice,
        commits,
        later,
        renamed,
        is_shallow=is_shallow,
        branch_commits=frozenset(log.ancestry),
        last_day=next((each.day for each in reversed(log.ancestry.values())), ""),
    )


def renames_in_code_root(setup: Setup, later: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """Return the renames inside the code root, with paths relative to it.

    An old name that another file has taken since is left out, because a record may mean that other file.
    """
    prefix, folder = setup.code_prefix and f"{setup.code_prefix}/", setup.code_folder
    return {
        old.removeprefix(prefix): [name.removeprefix(prefix) for name in names]
        for old, names in later.items()
        if folder and old.startswith(prefix) and not os.path.lexists(folder / old.removeprefix(prefix))
    }
