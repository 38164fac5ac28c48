"""Decide which of several items with the same id is the one published on the default branch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from cg_plugin.files import names
from cg_plugin.git.repository import GitError, Repository, open_repository
from cg_plugin.history.identity import are_copies, compact_description, is_different_item
from cg_plugin.history.old_items import parse_old_item
from cg_plugin.model import Item, Tree

_DEFAULT_BRANCH_NAMES = ("HEAD", "main", "master", "trunk", "develop")


class PublishedItems:
    """The records on the remote's default branch and on the local default branch."""

    def __init__(self, repository: Repository, encoding: str | None) -> None:
        self._repository, self._encoding = repository, encoding

    def find(self, duplicates: Sequence[Item]) -> tuple[int, str] | None:
        """Return the index of the published item among `duplicates`, and the branch that has it.

        The result is None unless a default branch has exactly one of them.
        """
        for ref, records in self._records:
            blobs = records.get(duplicates[0].id.casefold())
            if not blobs:
                continue
            if len(blobs) > 1:
                return None
            [(path, blob)] = blobs.items()
            published = parse_old_item(path, self._repository.blobs([blob]).get(blob), self._encoding)
            scores = [_match_score(published, item) if published else 0 for item in duplicates]
            best = max(scores)
            return (scores.index(best), ref) if best and scores.count(best) == 1 else None
        return None

    @cached_property
    def _records(self) -> list[tuple[str, dict[str, dict[str, str]]]]:
        """Each default branch with its records, as a map from case-folded id to path to blob hash."""
        found = []
        for ref in self._default_branches():
            records: dict[str, dict[str, str]] = {}
            for path, blob in self._repository.files(ref).items():
                if names.folder_kind(path):
                    records.setdefault(names.stem(path).casefold(), {})[path] = blob
            found.append((ref, records))
        return found

    def _default_branches(self) -> Iterator[str]:
        """Yield the ref of the remote's default branch and then that of the local one, where they exist."""
        listed = self._repository.run_text(
            "for-each-ref", "--format=%(refname) %(symref)", "refs/remotes", "refs/heads"
        )
        refs = {
            name: target or name for name, _, target in (line.partition(" ") for line in listed.split("\n"))
        }
        remotes = ["origin", *(name.split("/")[2] for name in refs if name.startswith("refs/remotes/"))]
        # A clone of an empty repository never learns the remote's HEAD.
        candidates = (
            refs.get(f"refs/remotes/{remote}/{name}") for remote in remotes for name in _DEFAULT_BRANCH_NAMES
        )
        remote = next(filter(None, candidates), None)
        configured = self._repository.run_text("config", "--default=", "init.defaultBranch")
        local = (
            refs.get(f"refs/heads/{name}")
            for name in (remote and remote.split("/", 3)[3], configured, *_DEFAULT_BRANCH_NAMES)
        )
        yield from filter(None, (remote, next(filter(None, local), None)))


def _match_score(published: Item, item: Item) -> int:
    """Score how well an item matches the published one. The description counts most and the path least."""
    if is_different_item(published, item):
        return 0
    score = 0
    if compact_description(item) and compact_description(item) == compact_description(published):
        score += 4
    if item.title == published.title:
        score += 2
    if item.path == published.path:
        score += 1
    return score


def items_sharing_an_id(tree: Tree) -> list[list[Item]]:
    """Return each group of items that have the same id, ignoring case.

    Most file systems cannot hold both `b1.md` and `B1.md`, and people read them as the same id.
    """
    if len(set(map(str.casefold, tree.items_by_id))) == len(tree.items):
        return []
    by_id: dict[str, list[Item]] = {}
    for item in tree.items:
        by_id.setdefault(item.id.casefold(), []).append(item)
    return [items for items in by_id.values() if len(items) > 1]


def unpublished_duplicates(tree: Tree) -> frozenset[str]:
    """Return the paths of the items whose id already belongs to a different, published item."""
    groups = items_sharing_an_id(tree)
    if not groups:
        return frozenset()
    paths = set()
    with suppress(GitError):
        published = PublishedItems(open_repository(tree.sources.root), tree.sources.encoding)
        for duplicates in groups:
            if match := published.find(duplicates):
                paths |= {item.path for item in duplicates if not are_copies(item, duplicates[match[0]])}
    return frozenset(paths)
