"""Read the commits of the current branch, and find the attempts that their messages name."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping
from functools import cache
from typing import NamedTuple, Protocol

from cg_plugin.git.repository import Repository
from cg_plugin.model import Item
from cg_plugin.parse.reference import ReferenceParser

# A commit with such a subject reverts whatever it names.
_REVERT_SUBJECT = re.compile(r'(?i)revert(?: "|(?:\(.*?\))?!?:)')
# Matches the text before an attempt's id if the message undoes or refutes that attempt. Such a commit is not
# one of the attempt's commits.
_UNDOING_VERB = re.compile(
    r"""(?ix)
    # The verb comes directly before the id: "which refutes B1/A1".
    (?: \b(?:revert\w*|refut\w*|supersed\w*|undoes|undoing|replaces|replacing|unlike|instead\ of)
      | 推翻|回退|回滚|撤销 ) [了掉]?[ `]*$
    # A word that can be a noun must start its clause: "Undo B1/A1" or "Refutes: B1/A1", but not "Fix undo: B1/A1".
    | (?:^|[,;.:，；。：])\W* (?:revert|refut|supersed|undo|replac|drop|remov|推翻|回退|回滚|撤销) [a-z]*[:： `]*$
    # The verb starts the line, and no bracket or punctuation precedes the id: "Revert the fix for B1/A1".
    | ^\W* (?:revert(?:s|ed)?\ (?!to\b)|roll\ ?back\ |back\ out\ |回退|回滚) [^,;:(\[，；：（]*$
    """
)
# A quick test that avoids parsing most messages.
_ATTEMPT_ID = re.compile(r"[Aa]\d")


class Ancestor(NamedTuple):
    """A commit that is reachable from HEAD."""

    parents: list[str]
    day: str
    # The item id and the attempt id of each attempt that the message names.
    named: list[tuple[str, str]]


class _Mention(NamedTuple):
    """A commit message's reference to an attempt."""

    commit: str
    item: str
    attempt: str


# The commit and the path at which an item first appeared. This identifies an item across renames.
_Origin = tuple[str, str]


def read_ancestry(repository: Repository) -> dict[str, Ancestor]:
    """Return every commit of the current branch by hash, parents first. The messages themselves are not kept."""
    output = repository.run(
        *(
            "log",
            "--reverse",
            "--topo-order",
            "-z",
            "--format=%H %as %P%n%B",
            "--no-notes",
            "--encoding=UTF-8",
        ),
        *("--ignore-missing", "HEAD", "--"),
    )
    ancestry = {}
    for entry in filter(None, output.decode(errors="replace").split("\0")):
        header, _, message = entry.partition("\n")
        commit, day, *parents = header.split()
        ancestry[commit] = Ancestor(
            parents, day, list(_attempts_named_in(message[:5000])) if _ATTEMPT_ID.search(message) else []
        )
    return ancestry


@cache
def _parser() -> ReferenceParser:
    return ReferenceParser(())


def _attempts_named_in(message: str) -> Iterator[tuple[str, str]]:
    """Yield the item id and the attempt id of each attempt that the message names and does not undo."""
    text = re.sub(r"\b[bti]\d+[/ -]a\d+\b", lambda match: match[0].upper(), message)
    if _REVERT_SUBJECT.match(text):
        return
    for reference in _parser().find(text):
        before = text[: reference.span[0]].rpartition("\n")[2][-200:]
        if reference.item and reference.attempt and not _UNDOING_VERB.search(before):
            yield reference.item, reference.attempt


class _ItemVersion(Protocol):
    """The part of `replay.Version` that this module needs. Importing that class would be circular."""

    @property
    def item(self) -> Item: ...
    @property
    def origins(self) -> frozenset[_Origin]: ...


class MentionResolver:
    """Decides which item each commit message refers to, since an id can pass from one item to another.

    A message refers to the item that had the id in that commit, or else to the next item that gets the id.
    """

    def __init__(self, ancestry: Mapping[str, Ancestor], steps: Container[str]) -> None:
        """`steps` has the hashes of the commits that `visit` will see: all merges, and those that edit a record."""
        # The mentions, grouped by the nearest step at or before their commit.
        self._by_step: dict[str, list[_Mention]] = {}
        # The mentions of ids that no item has yet, grouped by id.
        self._pending: dict[str, list[_Mention]] = {}
        self._paths_by_id: dict[str, set[str]] = {}
        # Each resolved mention, with the origins of its item.
        self._resolved: list[tuple[frozenset[_Origin], _Mention]] = []
        nearest_step: dict[str, str] = {}
        for commit, (parents, _, named) in ancestry.items():
            if commit in steps:
                nearest_step[commit] = commit
            elif parents and parents[0] in nearest_step:
                nearest_step[commit] = nearest_step[parents[0]]
            for item, attempt in named:
                mention = _Mention(commit, item, attempt)
                if commit in nearest_step:
                    self._by_step.setdefault(nearest_step[commit], []).append(mention)
                else:
                    self._pending.setdefault(item, []).append(mention)

    def visit(
        self, commit: str, state: Mapping[str, _ItemVersion], edited: Mapping[str, _ItemVersion]
    ) -> None:
        """Resolve the mentions of one step. `state` has all items in that commit, and `edited` those it changed."""
        for path, version in edited.items():
            self._paths_by_id.setdefault(version.item.id, set()).add(path)
            for mention in self._pending.pop(version.item.id, ()):
                self._resolved.append((version.origins, mention))
        for mention in self._by_step.get(commit, ()):
            candidates = [state[path] for path in self._paths_by_id.get(mention.item, ()) if path in state]
            if not candidates:
                self._pending.setdefault(mention.item, []).append(mention)
            elif len(candidates) > 1:
                candidates = [version for version in candidates if version.item.attempt(mention.attempt)]
            if len(candidates) == 1:
                self._resolved.append((candidates[0].origins, mention))

    def commits_by_attempt(
        self, origins: Mapping[_Origin, str], uncommitted: Mapping[str, str]
    ) -> dict[tuple[str, str], list[str]]:
        """Return the commits that name each attempt, keyed by the item's current path and the attempt's id.

        `origins` maps the origin of each committed item to its current path. `uncommitted` maps the id of each
        other item to its path.
        """
        paths = [
            (next(filter(None, map(origins.get, sorted(item_origins))), None), mention)
            for item_origins, mention in self._resolved
        ]
        for item_id, mentions in self._pending.items():
            paths += [(uncommitted.get(item_id), mention) for mention in mentions]
        commits: dict[tuple[str, str], list[str]] = {}
        for path, mention in paths:
            if path:
                commits.setdefault((path, mention.attempt), []).append(mention.commit)
        return commits
