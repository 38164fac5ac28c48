"""Which of two items with one id is published on the default branch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from cg_plugin.git.repository import GitError, Repository, open_repository
from cg_plugin.history.identity import are_copies, described, is_another
from cg_plugin.history.old_items import old_item
from cg_plugin.model import Item, Tree
from cg_plugin.sources import names

_USUAL = ("HEAD", "main", "master", "trunk", "develop")


class PublishedItems:
    """The records of the remote's default branch, and of the local one."""

    def __init__(self, repository: Repository, encoding: str | None) -> None:
        self._repository, self._encoding = repository, encoding

    def first(self, twins: Sequence[Item]) -> tuple[int, str] | None:
        """Which of these items with one id a default branch has, if it has just one; and that branch."""
        for ref, records in self._records:
            if paths := records.get(twins[0].id.casefold()):
                data = self._repository.blobs(paths.values()) if len(paths) == 1 else {}
                known = [
                    item for p, blob in paths.items() if (item := old_item(p, data.get(blob), self._encoding))
                ]
                likeness = [_likeness(known[0], twin) if known else 0 for twin in twins]
                best = max(likeness)
                return (likeness.index(best), ref) if best and likeness.count(best) == 1 else None
        return None

    @cached_property
    def _records(self) -> list[tuple[str, dict[str, dict[str, str]]]]:
        """For each branch: by id, the blob at each path."""
        found = []
        for ref in self._default_branches():
            records: dict[str, dict[str, str]] = {}
            for path, blob in self._repository.files(ref).items():
                if names.folder_kind(path):
                    records.setdefault(names.stem(path).casefold(), {})[path] = blob
            found.append((ref, records))
        return found

    def _default_branches(self) -> Iterator[str]:
        listed = self._repository.line(
            "for-each-ref", "--format=%(refname) %(symref)", "refs/remotes", "refs/heads"
        )
        refs = {
            name: target or name for name, _, target in (line.partition(" ") for line in listed.split("\n"))
        }
        remotes = ["origin", *(name.split("/")[2] for name in refs if name.startswith("refs/remotes/"))]
        # A clone of an empty repository never learns the remote's HEAD.
        named = (refs.get(f"refs/remotes/{remote}/{name}") for remote in remotes for name in _USUAL)
        remote = next(filter(None, named), None)
        usual = self._repository.line("config", "--default=", "init.defaultBranch")
        local = (
            refs.get(f"refs/heads/{name}") for name in (remote and remote.split("/", 3)[3], usual, *_USUAL)
        )
        yield from filter(None, (remote, next(filter(None, local), None)))


def _likeness(known: Item, twin: Item) -> int:
    if is_another(known, twin):
        return 0
    return (
        4 * (bool(described(twin)) and described(twin) == described(known))
        + 2 * (twin.title == known.title)
        + (twin.path == known.path)
    )


def items_sharing_an_id(tree: Tree) -> list[list[Item]]:
    """Most disks cannot hold both `b1.md` and `B1.md`, and people take them for one id."""
    if len(set(map(str.casefold, tree.items_by_id))) == len(tree.items):
        return []
    by_id: dict[str, list[Item]] = {}
    for item in tree.items:
        by_id.setdefault(item.id.casefold(), []).append(item)
    return [items for items in by_id.values() if items[1:]]


def unpublished_duplicates(tree: Tree) -> frozenset[str]:
    """The paths of the items whose id a published one has too."""
    found = set()
    with suppress(GitError):
        shared = items_sharing_an_id(tree)
        published = (
            PublishedItems(open_repository(tree.sources.root), tree.sources.encoding) if shared else None
        )
        for twins in shared:
            if published and (first := published.first(twins)):
                found |= {twin.path for twin in twins if not are_copies(twin, twins[first[0]])}
    return frozenset(found)
