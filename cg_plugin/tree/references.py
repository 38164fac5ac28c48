"""Resolve the references between records once, in both directions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cg_plugin.model import Attempt, Item, Tree
from cg_plugin.tree.mentions import Mentioner, find_mentions

# An attempt is identified by its item's path and its own id.
AttemptKey = tuple[str, str]
ItemAttempt = tuple[Item, Attempt]


@dataclass(frozen=True)
class References:
    """The resolved references of a tree. Items are keyed by path, and a name that cannot be resolved maps to None."""

    # The attempts that refute each attempt, by the names that its RefutedBy field uses.
    refuters: Mapping[AttemptKey, Mapping[str, ItemAttempt | None]]
    # The attempts that each attempt refutes.
    refuted: Mapping[AttemptKey, Sequence[ItemAttempt]]
    blockers: Mapping[str, Mapping[str, Item | None]]
    # The file that each link leads to, by the path of the file that contains the link and the link's target.
    links: Mapping[tuple[str, str], str | None]
    mentioned_in: Mapping[str, Sequence[Mentioner]]

    def refuters_of(self, item: Item, attempt: Attempt) -> Mapping[str, ItemAttempt | None]:
        return self.refuters.get((item.path, attempt.id), {})

    def refutes(self, item: Item, attempt: Attempt) -> Sequence[ItemAttempt]:
        return self.refuted.get((item.path, attempt.id), ())


def resolve_references(tree: Tree, *, with_mentions: bool = False) -> References:
    """Resolve the references. Mentions in prose are optional, as they are slow to find and only a site shows them."""
    refuters: dict[AttemptKey, dict[str, ItemAttempt | None]] = {}
    refuted: dict[AttemptKey, list[ItemAttempt]] = {}
    for item, attempt in tree.attempts():
        for name in attempt.refuters:
            found = refuters.setdefault((item.path, attempt.id), {})[name] = tree.resolve(name, item)
            if found:
                refuted.setdefault((found[0].path, found[1].id), []).append((item, attempt))
    blockers = {
        item.path: {name: tree.find(name, item) for name in item.blocked_by}
        for item in tree.items
        if item.blocked_by
    }
    links = {(link.path, link.target): link.file for link in tree.sources.links}
    file_links = [(link.path, link.file) for link in tree.sources.links if link.file]
    file_links += [(item.path, path) for (path, _), found in refuted.items() for item, _ in found]
    return References(
        refuters, refuted, blockers, links, find_mentions(tree, file_links) if with_mentions else {}
    )
