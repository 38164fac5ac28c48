"""What refers to what in a tree, looked up once and in both directions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cg_plugin.model import Attempt, Item, Tree
from cg_plugin.tree.mentions import Source, find_mentions

# An attempt, by its item's path and its own id.
AttemptKey = tuple[str, str]
ItemAttempt = tuple[Item, Attempt]


@dataclass(frozen=True)
class References:
    """A name that leads nowhere has None. Items are keyed by their path."""

    refuters: Mapping[AttemptKey, Mapping[str, ItemAttempt | None]]
    refuted: Mapping[AttemptKey, Sequence[ItemAttempt]]
    blockers: Mapping[str, Mapping[str, Item | None]]
    # The file that a link leads to, by the file that it stands in and its target.
    links: Mapping[tuple[str, str], str | None]
    mentioned_in: Mapping[str, Sequence[Source]]

    def refuters_of(self, item: Item, attempt: Attempt) -> Mapping[str, ItemAttempt | None]:
        return self.refuters.get((item.path, attempt.id), {}) if attempt.refuters else {}

    def refutes(self, item: Item, attempt: Attempt) -> Sequence[ItemAttempt]:
        return self.refuted.get((item.path, attempt.id), ())


def resolve_references(tree: Tree, *, with_mentions: bool = False) -> References:
    """Mentions in prose are slow to find and only a site shows them, so they are found on request."""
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
    named = [(link.path, link.file) for link in tree.sources.links if link.file]
    named += [(item.path, path) for (path, _), found in refuted.items() for item, _ in found]
    return References(refuters, refuted, blockers, links, find_mentions(tree, named) if with_mentions else {})
