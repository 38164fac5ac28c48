"""A tree's history: each item's timeline, each attempt's commits, and what a branch changed."""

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
from cg_plugin.history.dates import Dates, attempt_dates, item_dates
from cg_plugin.history.log import Log, fetch_log
from cg_plugin.history.replay import replay
from cg_plugin.history.timeline import build_timeline, listed_events
from cg_plugin.model import Attempt, Item, Tree
from cg_plugin.parse.citations import cited_commits, citing_attempts
from cg_plugin.setup import Setup


@dataclass(frozen=True)
class History:
    """What git and the dates in the records tell us about a tree. It is empty if the history was not read."""

    # All events of each item, keyed by the item's path. Every date is derived from these.
    timelines: Mapping[str, Sequence[Change]] = field(default_factory=dict)
    # The listed events of all items, and the deletions, newest first.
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
        return item_dates(item, self._timeline(item))

    def events(self, item: Item) -> list[Change]:
        """Return the item's events that pages list and count, oldest first."""
        return listed_events(self._timeline(item))

    def attempt_dates(self, item: Item, attempt: Attempt) -> tuple[str | None, str | None]:
        """Return the day on which the attempt was started, and the day on which it was refuted."""
        return attempt_dates(attempt, self._timeline(item))

    def _timeline(self, item: Item) -> Sequence[Change]:
        return self.timelines.get(item.path) or build_timeline(item, None)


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
        timelines = {item.path: build_timeline(item, None) for item in tree.items}
        return History(timelines, _newest_first(timelines, ()), log if isinstance(log, str) else None)
    if not tree.capabilities.has_record_files:
        # Items are not stored one to a file, so the history of the files says nothing about them.
        log = log._replace(steps=[])
    versions, deleted, named_in_messages = replay(log, tree, excluded)
    timelines = {item.path: build_timeline(item, versions.get(item.path)) for item in tree.items}
    changes = _newest_first(timelines, deleted)
    is_shallow = bool(log.repository.shallow_commits)
    notice = f"This clone is shallow, so older dates are left out. {FETCH_HINT}" if is_shallow else None
    try:
        later = pending.later_names.result()
        commits = find_commits(log, tree, versions, named_in_messages, setup.in_repository)
    except GitError as error:
        return History(timelines, changes, f"No commits from git: {error}.", is_shallow=is_shallow)
    renamed = renames_in_code_root(setup, later)
    return History(
        timelines,
        changes,
        notice,
        commits,
        later,
        renamed,
        is_shallow=is_shallow,
        branch_commits=frozenset(log.ancestry),
        last_day=next((each.day for each in reversed(log.ancestry.values())), ""),
    )


def _newest_first(timelines: Mapping[str, Sequence[Change]], deleted: Sequence[Change]) -> list[Change]:
    events = [event for timeline in timelines.values() for event in reversed(listed_events(timeline))]
    return sorted([*events, *deleted], key=lambda event: (event.day, event.position), reverse=True)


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
