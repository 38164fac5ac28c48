"""Decide which of two items with the same id must be renumbered."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from cg_plugin.git.merge_state import BASE, OURS, THEIRS, MergeState
from cg_plugin.git.repository import Repository
from cg_plugin.history.identity import are_copies
from cg_plugin.history.old_items import parse_old_item
from cg_plugin.history.published import PublishedItems, items_sharing_an_id
from cg_plugin.model import Item, Tree


class ItemToRenumber(NamedTuple):
    item: Item
    # The item that keeps the id.
    kept_item: Item
    # A revision that has `kept_item` but not `item`.
    kept_revision: str
    # The merge stage that has `item`, if both items have the same path.
    stage: int | None


class DuplicateIds:
    """Finds the items to renumber. The item that is published on the default branch keeps its id.

    `chosen` is the path of an item that the user asked to renumber. If it is given, the user's own item is
    renumbered wherever the default branch does not decide.
    """

    def __init__(self, tree: Tree, git: Repository, merging: MergeState | None, chosen: str | None) -> None:
        self._tree, self._merging, self._chosen = tree, merging, chosen
        self._published, self.files_at = PublishedItems(git, tree.sources.encoding), cache(git.files)
        # The duplicates that could not be decided, each with the path of the user's own item.
        self.undecided: list[tuple[list[Item], str]] = []

    def at_one_path(self, conflicts: Mapping[str, Mapping[int, bytes]]) -> Iterator[ItemToRenumber]:
        """Yield the items to renumber where both sides of a merge added a record at the same path."""
        for path, sides in conflicts.items():
            parsed = (
                parse_old_item(path, sides.get(stage), self._tree.sources.encoding)
                for stage in (OURS, THEIRS)
            )
            duplicates = list(filter(None, parsed))
            if BASE in sides or len(duplicates) < 2 or not self._merging:
                continue
            published = None if are_copies(*duplicates) else self._published.find(duplicates)
            # `kept` is an index into `duplicates`: 0 for our side and 1 for theirs.
            if published:
                kept, fallback_revision = published
            elif self._chosen:
                kept, fallback_revision = (1 if self._merging.own_stage == OURS else 0), "HEAD"
            else:
                self.undecided.append((duplicates, path))
                continue
            kept_stage, renumbered_stage = (THEIRS, OURS) if kept else (OURS, THEIRS)
            revision = self._merging.sides.get(kept_stage) or fallback_revision
            yield ItemToRenumber(duplicates[1 - kept], duplicates[kept], revision, renumbered_stage)

    def at_two_paths(self, reported: Container[str]) -> Iterator[ItemToRenumber]:
        """Yield the items to renumber where records at different paths have the same id.

        `reported` has the paths with a `duplicate-id` finding. Other duplicates are left alone, because a tree
        may number its items separately in each node.
        """
        sides = list(self._merging.sides.values()) if self._merging else []
        for duplicates in items_sharing_an_id(self._tree):
            paths = [item.path for item in duplicates]
            if self._chosen not in paths and not any(path in reported for path in paths):
                continue
            # For each item, the sides of the merge that have it.
            revisions = [[side for side in sides if path in self.files_at(side)] for path in paths]
            published = self._published.find(duplicates)
            if self._merging and len(sides) == 2 and sorted(revisions) == sorted([side] for side in sides):
                # Each side of the merge added one of the two items.
                own = revisions.index([self._merging.sides[self._merging.own_stage]])
                if self._chosen in paths:
                    kept = 1 - paths.index(self._chosen)
                elif published:
                    kept = published[0]
                elif self._chosen:
                    kept = 1 - own
                else:
                    self.undecided.append((duplicates, paths[own]))
                    continue
                yield ItemToRenumber(duplicates[1 - kept], duplicates[kept], revisions[kept][0], None)
            elif published:
                kept, branch = published
                for item in duplicates:
                    if not are_copies(item, duplicates[kept]):
                        yield ItemToRenumber(item, duplicates[kept], branch, None)
