"""What git knows of a tree: dates, changes, commits, and how a branch differs."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from cg_plugin.git.renames import later_names
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.history.changes import Change
from cg_plugin.history.commits import Commits, Key, find_commits, missing_commits
from cg_plugin.history.dates import Dates, ItemHistory, item_history
from cg_plugin.history.log import Log, fetch_log
from cg_plugin.history.replay import replay
from cg_plugin.history.since import FETCH_HINT, Since
from cg_plugin.model import Attempt, Item, Tree
from cg_plugin.parse.citations import cited_commits, citing_attempts
from cg_plugin.setup import Setup
from cg_plugin.sources.patterns import Matcher


@dataclass(frozen=True)
class History:
    # By the item's path. One that git does not know has none.
    by_item: Mapping[str, ItemHistory] = field(default_factory=dict)
    # The latest day first.
    changes: Sequence[Change] = ()
    # Why dates are missing, where the user can do something about it.
    notice: str | None = None
    # By an item's path and an attempt's id.
    commits: Mapping[Key, Commits] = field(default_factory=dict)
    # The names that files got later: by their path from the repository's root, and by a record's code path.
    later_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    renamed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    since: Since | None = None
    # The paths of items that share their id with one that the default branch had first.
    unpublished_duplicates: frozenset[str] = frozenset()
    is_shallow: bool = False

    def dates(self, item: Item) -> Dates:
        return self._life(item).dates

    def attempt_dates(self, item: Item, attempt: Attempt) -> tuple[str | None, str | None]:
        """When it appeared, and when it was refuted."""
        return self._life(item).attempts[attempt.id]

    def _life(self, item: Item) -> ItemHistory:
        return self.by_item.get(item.path) or item_history(item, None)


class PendingHistory(NamedTuple):
    """git works on another core while Python reads the tree."""

    # The log; or why there is none, where that is worth saying.
    log: Future[Log | str | None]
    later_names: Future[dict[str, list[str]]]


def start_reading_history(setup: Setup) -> PendingHistory:
    def ask_log() -> Log | str | None:
        try:
            return fetch_log(open_repository(str(setup.folder)), setup.options.authors)
        except GitError as error:
            remedy = " Add it to git's safe.directory." if "dubious ownership" in str(error) else ""
            return None if error.is_ordinary else f"No dates from git: {error}.{remedy}"

    def ask_names() -> dict[str, list[str]]:
        found = log.result()
        return later_names(found.repository) if isinstance(found, Log) and found.ancestry else {}

    pool = ThreadPoolExecutor(1)
    asked = PendingHistory(log := pool.submit(ask_log), pool.submit(ask_names))
    pool.shutdown(wait=False)
    return asked


def cites_unknown_commits(tree: Tree) -> bool:
    """Only then does a check need the history, to see whether another commit stands in."""
    with suppress(GitError):
        is_cited = any(cited_commits(attempt) for _, attempt in citing_attempts(tree))
        return is_cited and missing_commits(open_repository(tree.sources.root), tree)
    return False


def read_history(setup: Setup, tree: Tree, asked: PendingHistory | None, excluded: Matcher) -> History:
    log = asked.log.result() if asked else None
    if not asked or not isinstance(log, Log):
        return History(
            {item.path: item_history(item, None) for item in tree.items},
            notice=log if isinstance(log, str) else None,
        )
    if not tree.capabilities.has_record_files:
        # The versions of its files are not the versions of its items.
        log = log._replace(steps=[])
    present, deleted, named = replay(log, tree, excluded)
    by_item = {item.path: item_history(item, present.get(item.path)) for item in tree.items}
    stories = (*(life.changes for life in by_item.values()), deleted)
    changes = sorted((c for story in stories for c in story), key=lambda c: (c.day, c.place), reverse=True)
    is_shallow = bool(log.repository.cut_off)
    notice = f"This clone is shallow, so older dates are left out. {FETCH_HINT}" if is_shallow else None
    try:
        later = asked.later_names.result()
        commits = find_commits(log, tree, present, named, setup.in_repository)
    except GitError as error:
        return History(by_item, changes, f"No commits from git: {error}.", is_shallow=is_shallow)
    return History(by_item, changes, notice, commits, later, _renamed(setup, later), is_shallow=is_shallow)


def _renamed(setup: Setup, later: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """Of those in the code root. Where another file has the old name by now, a record may mean that one."""
    prefix, folder = setup.code_prefix and f"{setup.code_prefix}/", setup.code_folder
    return {
        old.removeprefix(prefix): [name.removeprefix(prefix) for name in names]
        for old, names in later.items()
        if folder and old.startswith(prefix) and not os.path.lexists(folder / old.removeprefix(prefix))
    }
