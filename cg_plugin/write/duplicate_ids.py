"""Of two items with one id, the one that gets another."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from cg_plugin.git.merge_state import BASE, OURS, THEIRS, MergeState
from cg_plugin.git.repository import Repository
from cg_plugin.history.identity import are_copies
from cg_plugin.history.old_items import old_item
from cg_plugin.history.published import PublishedItems, items_sharing_an_id
from cg_plugin.model import Item, Tree


class ItemToRenumber(NamedTuple):
    item: Item
    # The item that keeps the id, and a commit that has that one and not this.
    twin: Item
    other: str
    # The stage of the side that made it, where both are at one path.
    stage: int | None


class DuplicateIds:
    """With `chosen`, the user's own items give way where nothing else decides, and the one at that path does."""

    def __init__(self, tree: Tree, git: Repository, merging: MergeState | None, chosen: str | None) -> None:
        self._tree, self._merging, self._chosen = tree, merging, chosen
        self._published, self.files_at = PublishedItems(git, tree.sources.encoding), cache(git.files)
        # Twins for which nothing decides, each with the path of the user's own.
        self.undecided: list[tuple[list[Item], str]] = []

    def at_one_path(self, conflicts: Mapping[str, Mapping[int, bytes]]) -> Iterator[ItemToRenumber]:
        for path, sides in conflicts.items():
            found = (
                old_item(path, sides.get(stage), self._tree.sources.encoding) for stage in (OURS, THEIRS)
            )
            twins = list(filter(None, found))
            if BASE in sides or len(twins) < 2 or not self._merging:
                continue
            first = None if are_copies(*twins) else self._published.first(twins)
            keeps = first[0] if first else THEIRS - self._merging.own if self._chosen else None
            if keeps is None:
                self.undecided.append((twins, path))
            else:
                other = self._merging.sides.get(OURS + keeps) or (first[1] if first else "HEAD")
                yield ItemToRenumber(twins[1 - keeps], twins[keeps], other, THEIRS - keeps)

    def at_two_paths(self, reported: Container[str]) -> Iterator[ItemToRenumber]:
        """`reported` has the paths with a `duplicate-id`. A tree may number per node."""
        sides = list(self._merging.sides.values()) if self._merging else []
        for twins in items_sharing_an_id(self._tree):
            paths = [twin.path for twin in twins]
            if self._chosen not in paths and not any(path in reported for path in paths):
                continue
            having = [[side for side in sides if path in self.files_at(side)] for path in paths]
            apart = len(sides) == 2 and sorted(having) == sorted([side] for side in sides)
            own = having.index([self._merging.sides[self._merging.own]]) if apart and self._merging else 0
            first = self._published.first(twins)
            if apart and self._chosen and (self._chosen in paths or not first):
                first = 1 - (paths.index(self._chosen) if self._chosen in paths else own), ""
            if first:
                twin, other = twins[first[0]], having[first[0]][0] if apart else first[1]
                late = (each for each in twins if each is not twin and (apart or not are_copies(each, twin)))
                yield from (ItemToRenumber(each, twin, other, None) for each in late)
            elif apart:
                self.undecided.append((twins, paths[own]))
