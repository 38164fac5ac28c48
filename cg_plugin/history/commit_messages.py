"""Every commit of this branch, and the attempts that their messages name."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping
from functools import cache
from typing import NamedTuple, Protocol

from cg_plugin.git.repository import Repository
from cg_plugin.model import Item
from cg_plugin.parse.reference import ReferenceParser

# A commit with this subject takes back whatever it names.
_REVERT = re.compile(r'(?i)revert(?: "|(?:\(.*?\))?!?:)')
# What stands before an id that is the object of a verb against it. Such a commit is no part of the attempt.
_AGAINST = re.compile(
    r"""(?ix)
    # Right before it: "which refutes B1/A1".
    (?: \b(?:revert\w*|refut\w*|supersed\w*|undoes|undoing|replaces|replacing|unlike|instead\ of)
      | 推翻|回退|回滚|撤销 ) [了掉]?[ `]*$
    # A word that may be a noun must open its clause: "Undo B1/A1", "Refutes: B1/A1", and not "Fix undo: B1/A1".
    | (?:^|[,;.:，；。：])\W* (?:revert|refut|supersed|undo|replac|drop|remov|推翻|回退|回滚|撤销) [a-z]*[:： `]*$
    # With no bracket or stop between them: "Revert the fix for B1/A1".
    | ^\W* (?:revert(?:s|ed)?\ (?!to\b)|roll\ ?back\ |back\ out\ |回退|回滚) [^,;:(\[，；：（]*$
    """
)
_MAY_NAME = re.compile(r"[Aa]\d")


class Ancestor(NamedTuple):
    parents: list[str]
    # Items' ids with their attempts.
    named: list[tuple[str, str]]


class _Naming(NamedTuple):
    commit: str
    item: str
    attempt: str


_Origin = tuple[str, str]


def read_ancestry(repository: Repository) -> dict[str, Ancestor]:
    """By hash, parents first. No message leaves this function."""
    output = repository.run(
        *("log", "--reverse", "--topo-order", "-z", "--format=%H %P%n%B", "--no-notes", "--encoding=UTF-8"),
        *("--ignore-missing", "HEAD", "--"),
    )
    found = {}
    for entry in filter(None, output.decode(errors="replace").split("\0")):
        facts, _, message = entry.partition("\n")
        name, *parents = facts.split()
        found[name] = Ancestor(parents, list(_named(message[:5000])) if _MAY_NAME.search(message) else [])
    return found


@cache
def _parser() -> ReferenceParser:
    return ReferenceParser(())


def _named(message: str) -> Iterator[tuple[str, str]]:
    text = re.sub(r"\b[bti]\d+[/ -]a\d+\b", lambda match: match[0].upper(), message)
    for each in () if _REVERT.match(text) else _parser().find(text):
        before = text[: each.span[0]].rpartition("\n")[2][-200:]
        if each.item and each.attempt and not _AGAINST.search(before):
            yield each.item, each.attempt


class _Held(Protocol):
    @property
    def item(self) -> Item: ...
    @property
    def origins(self) -> frozenset[_Origin]: ...


class Namings:
    """Which item each message means: the one that had the id in that commit, or else the next to get it."""

    def __init__(self, ancestry: Mapping[str, Ancestor], steps: Container[str]) -> None:
        # By the last commit at or before them that touched a record. Every merge counts as one.
        self._at: dict[str, list[_Naming]] = {}
        # By the id that no item has yet.
        self._early: dict[str, list[_Naming]] = {}
        self._paths: dict[str, set[str]] = {}
        self._meant: list[tuple[frozenset[_Origin], _Naming]] = []
        last: dict[str, str] = {}
        for name, (parents, named) in ancestry.items():
            last[name] = name if name in steps else last.get(parents[0], "") if parents else ""
            for item, attempt in named:
                where = (
                    self._at.setdefault(last[name], []) if last[name] else self._early.setdefault(item, [])
                )
                where.append(_Naming(name, item, attempt))

    def meet(self, commit: str, state: Mapping[str, _Held], edited: Mapping[str, _Held]) -> None:
        for path, version in edited.items():
            self._paths.setdefault(version.item.id, set()).add(path)
            self._meant += ((version.origins, each) for each in self._early.pop(version.item.id, ()))
        for each in self._at.get(commit, ()):
            holders = [state[path] for path in self._paths.get(each.item, ()) if path in state]
            if not holders:
                self._early.setdefault(each.item, []).append(each)
            elif (
                not holders[1:]
                or len(holders := [one for one in holders if one.item.attempt(each.attempt)]) == 1
            ):
                self._meant.append((holders[0].origins, each))

    def resolved(
        self, origins: Mapping[_Origin, str], uncommitted: Mapping[str, str]
    ) -> dict[tuple[str, str], list[str]]:
        """Both give today's paths: by where an item first appeared, and by the id of one that git does not have."""
        paths = [(next(filter(None, map(origins.get, sorted(own))), None), each) for own, each in self._meant]
        paths += [(uncommitted.get(item), each) for item, early in self._early.items() for each in early]
        found: dict[tuple[str, str], list[str]] = {}
        for path, each in paths:
            if path:
                found.setdefault((path, each.attempt), []).append(each.commit)
        return found
