"""Read a repository's tags, and find which of them contain each change."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cg_plugin.git.repository import Repository

_CHERRY_PICK = re.compile(r"cherry.picked from commit ([0-9a-f]{40,64})")


class Tag(NamedTuple):
    name: str
    commit: str
    # The day on which it was made. A lightweight tag has the day of its commit.
    day: str


class _Commit(NamedTuple):
    parents: list[str]
    # The committer's time in seconds.
    time: int
    # A commit and its cherry-picks have the same value here.
    change: str


def read_tags(repository: Repository) -> list[Tag]:
    """Return the tags that lead to a commit, directly or through other tags."""
    listed = repository.run(
        "for-each-ref", "--format=%(refname) %(objectname) %(creatordate:short)", "refs/tags"
    )
    rows = [line.decode(errors="replace").split(" ") for line in listed.splitlines()]
    commits = repository.existing_commits(target for _, target, _ in rows)
    return [
        Tag(name.removeprefix("refs/tags/"), commits[target], day)
        for name, target, day in rows
        if target in commits
    ]


class TaggedHistory:
    """The commits of the current branch and of some tags. One git process reads them."""

    def __init__(self, repository: Repository, tags: Sequence[Tag]) -> None:
        self._commits = _read_commits(repository, [tag.commit for tag in tags])
        # For each commit, and then for each change, a number with one bit for each tag that contains it.
        by_commit = dict.fromkeys(self._commits, 0)
        for position, tag in enumerate(tags):
            by_commit[tag.commit] |= 1 << position
        self._by_change: dict[str, int] = {}
        for name, commit in reversed(self._commits.items()):
            for parent in commit.parents:
                by_commit[parent] |= by_commit[name]
            self._by_change[commit.change] = self._by_change.get(commit.change, 0) | by_commit.pop(name)
        self._tags = tags

    def __contains__(self, commit: str) -> bool:
        return commit in self._commits

    def time(self, tag: Tag) -> int:
        """Return when a tag's commit was made. That is never before an ancestor, whatever its clock said."""
        return self._commits[tag.commit].time

    def tags_with(self, commits: Iterable[str]) -> list[Tag]:
        """Return the tags that contain each of these commits or a cherry-pick of it."""
        bits = (1 << len(self._tags)) - 1
        for name in commits:
            bits &= self._by_change[self._commits[name].change]
        return [tag for tag, bit in zip(self._tags, reversed(f"{bits:b}"), strict=False) if bit == "1"]


def _read_commits(repository: Repository, tips: Sequence[str]) -> dict[str, _Commit]:
    """Return the commits by hash, parents first."""
    output = repository.run(
        *("log", "--reverse", "--topo-order", "-z", "--no-notes", "--format=%H %ct %P%n%at %ae %s%n%b"),
        *("--stdin", "--ignore-missing", "HEAD", "--"),
        stdin="".join(f"{tip}\n" for tip in tips).encode(),
    )
    entries = [entry.split("\n", 2) for entry in output.decode(errors="replace").split("\0") if entry]
    # A cherry-pick keeps the author, the author's time and the subject, or else it names the original.
    changes = {header.partition(" ")[0]: authorship for header, authorship, _ in entries}
    commits: dict[str, _Commit] = {}
    for header, authorship, body in entries:
        name, time, *parents = header.split()
        picked = _CHERRY_PICK.search(body)
        latest = max([int(time), *(commits[parent].time for parent in parents)])
        commits[name] = _Commit(parents, latest, changes.get(picked[1], authorship) if picked else authorship)
    return commits
