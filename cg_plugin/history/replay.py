"""Follow each item through the commits, on both sides of every merge, to list what happened to it.

Each commit has its own state, which is computed from the states of its parents. A change is therefore
attributed to the commit that made it, and `merges` decides which changes a merge keeps.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import is_
from typing import NamedTuple

from cg_plugin.files import names
from cg_plugin.files.decode import decode
from cg_plugin.files.limits import RefusedError
from cg_plugin.files.patterns import Matcher
from cg_plugin.files.secrets import mask_secrets
from cg_plugin.history.changes import Change, Commit
from cg_plugin.history.commit_messages import MentionResolver
from cg_plugin.history.identity import match_items
from cg_plugin.history.log import Log, Step
from cg_plugin.history.merges import Side, merged_changes, renumber_attempts
from cg_plugin.history.old_items import parse_old_item
from cg_plugin.history.version_changes import version_changes
from cg_plugin.model import Item, SourceFiles, Tree
from cg_plugin.text import nfc


class Version(NamedTuple):
    """An item as it is in one commit, with its history up to that commit."""

    item: Item
    blob: str
    # The changes, oldest first. In a shallow clone, those up to its oldest commit have no commit.
    all_changes: tuple[Change, ...]
    # The commit and the path at which the item first appeared. There are two if two branches added it.
    origins: frozenset[tuple[str, str]]
    # Whether the file on disk has been edited since.
    is_edited: bool = False

    @property
    def side(self) -> Side:
        return Side(self.item, self.all_changes)

    @property
    def changes(self) -> tuple[Change, ...]:
        """The changes that led to this version, which are those that no merge discarded."""
        return tuple(change for change in self.all_changes if not change.is_discarded)


# All items in one commit, keyed by their path from the repository's root.
_State = dict[str, Version]


class ReplayResult(NamedTuple):
    # The last committed version of each item, keyed by its path in the tree.
    versions: dict[str, Version]
    # The deletions. They have an id and a commit but no title, because the record may have been excluded.
    deleted: list[Change]
    # The commits whose messages name each attempt, keyed by the item's path and the attempt's id.
    named_in_messages: dict[tuple[str, str], list[str]]


def replay(log: Log, tree: Tree, excluded: Matcher) -> ReplayResult:
    """Replay the log from its oldest commit, and match the resulting items with the tree on disk."""
    prefix = nfc(log.repository.prefix)
    current_items = {prefix + nfc(item.path): item for item in tree.items}
    parsed = _unchanged_items(log, tree, current_items)

    def item_at(path: str, blob: str) -> Item | None:
        return parsed.get((path, blob)) or parse_old_item(path, log.blobs.get(blob), tree.sources.encoding)

    walker = _LogWalker(log, item_at)
    head = walker.run()
    versions = dict(_committed_versions(log, tree, head, current_items, parsed))
    surviving_origins = frozenset().union(*(version.origins for version in head.values()))
    surviving_names = {walker.name_of(path, version.item) for path, version in head.items()}
    deleted = [
        deletion
        for name, (path, version, deletion) in walker.deleted_items.items()
        if name not in surviving_names and surviving_origins.isdisjoint(version.origins)
        if _would_be_read(path, prefix, tree, excluded)
    ]
    origins = {origin: path for path, version in versions.items() for origin in version.origins}
    uncommitted = {item.id: item.path for item in tree.items if item.path not in versions}
    return ReplayResult(versions, deleted, walker.mentions.commits_by_attempt(origins, uncommitted))


class _LogWalker:
    """Computes the state of each commit in turn. `item_at` parses the record with a given path and blob hash."""

    def __init__(self, log: Log, item_at: Callable[[str, str], Item | None]) -> None:
        self.log, self.item_at = log, item_at
        self.mentions = MentionResolver(log.ancestry, {step.commit.hash for step in log.steps})
        # The last path, the last version and the deletion of each deleted item, keyed by `name_of`.
        self.deleted_items: dict[tuple[str, str, str], tuple[str, Version, Change]] = {}
        self._prefix = nfc(log.repository.prefix)

    def name_of(self, path: str, item: Item) -> tuple[str, str, str]:
        """Return what identifies a deleted item if it is restored.

        Another tree may have the same id and title, so outside this tree's folder the path must be the same too.
        """
        return "" if path.startswith(self._prefix) else path, item.id, item.title

    def run(self) -> _State:
        """Return the state of the last commit."""
        children_left = Counter(parent for step in self.log.steps for parent in step.parents)
        states: dict[str, _State] = {}
        state: _State = {}
        for step in self.log.steps:
            children_left.subtract(step.parents)
            known = [name for name in step.parents if name in states]
            parents = [states[name] if children_left[name] else states.pop(name) for name in known] or [{}]
            edits = self._edited_versions(step, parents) | _merge_histories(step, parents)
            # The first parent's state is updated in place unless another child still needs it.
            state = dict(parents[0]) if known and children_left[known[0]] else parents[0]
            for path in step.edits.keys() - edits.keys():
                state.pop(path, None)
            state.update(edits)
            states[step.commit.hash] = state
            self.mentions.visit(step.commit.hash, state, edits)
        return state

    def _edited_versions(self, step: Step, parents: list[_State]) -> _State:
        """Return the new version of each record that the commit edited, and note the items that it deleted."""
        versions: _State = {}
        new_items: dict[str, Item] = {}
        for path, blob in step.edits.items():
            old_versions = [parent[path] for parent in parents if path in parent]
            if unchanged := next((old for old in old_versions if old.blob == blob), None):
                versions[path] = unchanged
            elif blob and (item := self.item_at(path, blob)):
                new_items[path] = item
            elif blob and old_versions:
                # A version that cannot be parsed, for example because of conflict markers, counts as no
                # change.
                versions[path] = old_versions[0]._replace(blob=blob)
        # For each parent, the versions that this commit replaced or deleted.
        before = [
            {p: old for p in step.edits if (old := parent.get(p)) and old is not versions.get(p)}
            for parent in parents
        ]
        pairs = [match_items({path: old.item for path, old in each.items()}, new_items) for each in before]
        matched_paths = {path for paired in pairs for path in paired.values()}
        for path, item in new_items.items():
            old_versions = [
                each[paired[path]] for each, paired in zip(before, pairs, strict=True) if path in paired
            ]
            versions[path] = self._version(step, path, item, old_versions)
        for path, old in before[0].items():
            if path not in matched_paths and all(path in each for each in before):
                deletion = Change("deleted", old.item.id, "", commit=step.commit)
                deletion.inferred_day, deletion.position = step.commit.day, step.commit.position
                self.deleted_items.setdefault(self.name_of(path, old.item), (path, old, deletion))
        return versions

    def _version(self, step: Step, path: str, item: Item, old_versions: list[Version]) -> Version:
        """Return the item's version in this commit. `old_versions` has its version in each parent that has the item."""
        if not old_versions and self.name_of(path, item) in self.deleted_items:
            # The item was deleted and has been restored, so its history continues without the deletion.
            old_versions = [self.deleted_items.pop(self.name_of(path, item))[1]]
        blob = step.edits[path] or ""
        if moved := next((old for old in old_versions if (old.blob, old.item.id) == (blob, item.id)), None):
            return moved
        is_cut_off = step.commit.hash in self.log.repository.shallow_commits
        origins = frozenset().union(*(old.origins for old in old_versions)) or frozenset(
            {(step.commit.hash, path)}
        )
        if old_versions and item.status is None:
            item = item.model_copy(update={"status": old_versions[0].item.status})
        sides = [old.side for old in old_versions]
        return Version(item, blob, _changes_up_to(item, blob, step.commit, sides, is_cut_off), origins)


def _merge_histories(step: Step, parents: list[_State]) -> _State:
    """Combine the histories of items for which a merge took one side's file although both sides changed it.

    The other side may have made the same edit, or made an edit and undone it.
    """
    versions: _State = {}
    first = parents[0]
    for other in parents[1:]:
        for path, theirs in other.items():
            if theirs is first.get(path):
                continue
            ours = versions.get(path) or first.get(path)
            if not ours or (ours.blob != theirs.blob and not ours.origins & theirs.origins):
                continue
            blob = step.edits.get(path, ours.blob)
            taken = next((version for version in (ours, theirs) if version.blob == blob), None)
            if not taken:
                continue
            changes = merged_changes(_sides(taken.item, [ours.side, theirs.side]), taken.item, step.commit)
            if len(changes) == len(taken.all_changes) and all(map(is_, changes, taken.all_changes)):
                # Usually the other side is merely older. Reusing the object lets the next merge skip this item.
                versions[path] = taken
            else:
                versions[path] = taken._replace(all_changes=changes, origins=ours.origins | theirs.origins)
    return versions


def _changes_up_to(
    item: Item, blob: str, commit: Commit, parents: Sequence[Side], is_cut_off: bool
) -> tuple[Change, ...]:
    """Return the item's changes up to and including this commit. `is_cut_off` is true where a shallow clone begins.

    A change is attributed to this commit only if it is new compared with every parent.
    """
    parents = _sides(item, parents)
    old_items: list[Item | None] = [parent.item for parent in parents] or [None]
    new_changes, *against_other_parents = (version_changes(old, item, blob, commit) for old in old_items)
    for other_changes in against_other_parents:
        # Combining the texts of two sides is not an edit.
        keys = {change.key for change in other_changes if change.event != "edited"}
        new_changes = [change for change in new_changes if change.key in keys and not change.is_status_change]
    for change in new_changes:
        change.commit, change.position = None if is_cut_off else commit, commit.position
    inherited = merged_changes(parents, item, commit) if parents else ()
    return (*inherited, *new_changes)


def _sides(item: Item, parents: Sequence[Side]) -> Sequence[Side]:
    return [renumber_attempts(item, parent) for parent in parents] if len(parents) > 1 else parents


def _unchanged_items(log: Log, tree: Tree, current_items: dict[str, Item]) -> dict[tuple[str, str], Item]:
    """Return the current items that equal their last committed version, keyed by path and blob hash.

    Those versions do not have to be parsed again.
    """
    latest = {path: blob for step in log.steps for path, blob in step.edits.items()}
    return {
        (path, blob): item
        for path, item in current_items.items()
        if (blob := latest.get(path)) and _matches_current_text(log.blobs.get(blob), tree.sources, item.path)
    }


def _committed_versions(
    log: Log, tree: Tree, head: _State, current_items: dict[str, Item], parsed: dict[tuple[str, str], Item]
) -> Iterator[tuple[str, Version]]:
    """Yield each current item's path with its last committed version, following uncommitted moves and edits."""
    unchanged = {path for path, version in head.items() if (path, version.blob) in parsed}
    yield from ((current_items[path].path, head[path]) for path in current_items if path in unchanged)
    before = {
        path: version.item
        for path, version in head.items()
        if path not in unchanged
        and (path in current_items or not os.path.lexists(os.path.join(log.repository.top, path)))
    }
    for path, old in match_items(
        before, {path: item for path, item in current_items.items() if path not in unchanged}
    ).items():
        version, tree_path = head[old], current_items[path].path
        is_edited = not _matches_current_text(log.blobs.get(version.blob), tree.sources, tree_path)
        yield tree_path, version._replace(is_edited=is_edited or version.item.id != current_items[path].id)


def _would_be_read(path: str, prefix: str, tree: Tree, excluded: Matcher) -> bool:
    """Return whether a deleted record would be part of the tree if it still existed."""
    tree_path = path.removeprefix(prefix)
    hidden = excluded(tree_path) or any(map(names.is_ignored, tree_path.split("/")))
    # A folder whose name starts with a dot is hidden unless it is a node. If it is gone, assume that it was
    # hidden.
    node_folder = "/".join(tree_path.split("/")[:-2])
    hidden = hidden or (
        "/." in f"/{node_folder}" and not any(node.folder == node_folder for node in tree.nodes)
    )
    return path.startswith(prefix) and not hidden


def _matches_current_text(data: bytes | None, sources: SourceFiles, path: str) -> bool:
    """Return whether content from git equals the current text of the file at `path`."""
    text = sources.texts[path]
    try:
        old = decode(data or b"", sources.encoding).text
        return data is not None and (old == text or mask_secrets(old)[0] == text)
    except RefusedError:
        return False
