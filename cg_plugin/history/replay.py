"""Follow each item through the commits, on both sides of every merge, to list what happened to it.

Each commit has its own state, which is computed from the states of its parents. A change is therefore
attributed to the commit that made it, and changes that a merge discarded are not listed.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import is_
from typing import NamedTuple

from cg_plugin.files import names
from cg_plugin.files.decode import decode
from cg_plugin.files.limits import RefusedError
from cg_plugin.files.patterns import Matcher
from cg_plugin.files.secrets import mask_secrets
from cg_plugin.history.changes import Change, Commit, citation_changes, compare
from cg_plugin.history.commit_messages import MentionResolver
from cg_plugin.history.identity import match_items
from cg_plugin.history.log import Log, Step
from cg_plugin.history.old_items import parse_old_item
from cg_plugin.model import Item, SourceFiles, Tree
from cg_plugin.text import nfc


class Version(NamedTuple):
    """An item as it is in one commit, with its history up to that commit."""

    item: Item
    blob: str
    # The day of the last edit. It is None if the edit is uncommitted, or older than a shallow clone's
    # history.
    changed: str | None
    # The changes, oldest first. A shallow clone lacks those before its oldest commit.
    changes: tuple[Change, ...]
    # The commit and the path at which the item first appeared. There are two if two branches added it.
    origins: frozenset[tuple[str, str]]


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
    surviving_names = {(version.item.id, version.item.title) for version in head.values()}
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
        # The last path, the last version and the deletion of each deleted item, keyed by id and title.
        self.deleted_items: dict[tuple[str, str], tuple[str, Version, Change]] = {}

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
                self.deleted_items.setdefault((old.item.id, old.item.title), (path, old, deletion))
        return versions

    def _version(self, step: Step, path: str, item: Item, old_versions: list[Version]) -> Version:
        """Return the item's version in this commit. `old_versions` has its version in each parent that has the item."""
        if not old_versions and (item.id, item.title) in self.deleted_items:
            # The item was deleted and has been restored, so its history continues without the deletion.
            old_versions = [self.deleted_items.pop((item.id, item.title))[1]]
        blob = step.edits[path] or ""
        if moved := next((old for old in old_versions if (old.blob, old.item.id) == (blob, item.id)), None):
            return moved
        commit = None if step.commit.hash in self.log.repository.shallow_commits else step.commit
        origins = frozenset().union(*(old.origins for old in old_versions)) or frozenset(
            {(step.commit.hash, path)}
        )
        return _next_version(old_versions, item, blob, commit, origins)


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
            changes = _merged_changes([ours, theirs], taken.item)
            if len(changes) == len(taken.changes) and all(map(is_, changes, taken.changes)):
                # Usually the other side is merely older. Reusing the object lets the next merge skip this item.
                versions[path] = taken
            else:
                versions[path] = taken._replace(changes=changes, origins=ours.origins | theirs.origins)
    return versions


def _next_version(
    old_versions: Sequence[Version],
    item: Item,
    blob: str,
    commit: Commit | None,
    origins: frozenset[tuple[str, str]],
) -> Version:
    """Return the version that follows the parents' versions. `commit` is None where a shallow clone begins.

    A change is attributed to this commit only if it is new compared with every parent.
    """
    if old_versions and item.status is None:
        item = item.model_copy(update={"status": old_versions[0].item.status})
    is_merge = len(old_versions) > 1
    if is_merge:
        old_versions = [_renumber_attempts(item, old) for old in old_versions]
    old_items: list[Item | None] = [old.item for old in old_versions] or [None]
    new_changes, *against_other_parents = (
        [*compare(old, item), *citation_changes(old, item)] for old in old_items
    )
    for other_changes in against_other_parents:
        keys = {change.key for change in other_changes}
        new_changes = [change for change in new_changes if change.key in keys]
    for change in new_changes:
        change.commit = commit
    if is_merge and not new_changes:
        changed = max(old.changed or "" for old in old_versions) or None
    else:
        changed = commit.day if commit else None
    changes = _merged_changes(old_versions, item)
    return Version(item, blob, changed, (*changes, *new_changes) if commit else changes, origins)


def _merged_changes(old_versions: Sequence[Version], item: Item) -> tuple[Change, ...]:
    """Return the changes that the item inherits from its versions in the parents."""
    if len(old_versions) < 2:
        return old_versions[0].changes if old_versions else ()
    return reduce(_combine_changes, (_surviving_changes(old, old_versions, item) for old in old_versions))


def _renumber_attempts(item: Item, old: Version) -> Version:
    """Return `old` with its attempts numbered as in `item`. Attempts are matched by their claims.

    If both sides of a merge added an attempt with the same number, the merge gives one of them the next
    number.
    """
    claims = Counter(each.claim.text for each in item.attempts if each.claim)
    id_by_claim = {
        each.claim.text: each.id for each in item.attempts if each.claim and claims[each.claim.text] == 1
    }
    new_ids = {
        a.id: new
        for a in old.item.attempts
        if a.claim and (new := id_by_claim.get(a.claim.text, a.id)) != a.id
    }
    if not new_ids:
        return old
    attempts = [each.model_copy(update={"id": new_ids.get(each.id, each.id)}) for each in old.item.attempts]
    changes = tuple(
        replace(c, attempt=new_ids[c.attempt]) if c.attempt in new_ids else c for c in old.changes
    )
    return old._replace(item=old.item.model_copy(update={"attempts": attempts}), changes=changes)


def _surviving_changes(old: Version, old_versions: Sequence[Version], item: Item) -> tuple[Change, ...]:
    """Return one side's changes, without those to a status or an attempt that the merge took from another side."""
    shared = {id(change) for other in old_versions if other is not old for change in other.changes}
    return tuple(
        change
        for change in old.changes
        if id(change) in shared
        or _affected_value(old.item, change) == _affected_value(item, change)
        or all(_affected_value(other.item, change) != _affected_value(item, change) for other in old_versions)
    )


def _affected_value(item: Item, change: Change) -> object:
    """Return the item's value for the status or the attempt that the change concerns."""
    if change.attempt:
        attempt = item.attempt(change.attempt)
        return (attempt is not None, attempt and attempt.status)
    return item.status if change.event in ("status", "closed") else None


def _combine_changes(ours: tuple[Change, ...], theirs: tuple[Change, ...]) -> tuple[Change, ...]:
    """Merge the changes of two sides in log order. Of a change that both made independently, keep the earlier."""
    sides = [set(map(id, side)) for side in (ours, theirs)]
    merged = sorted(
        {id(change): change for change in (*ours, *theirs)}.values(), key=lambda change: change.position
    )
    kept: list[Change] = []
    # Counts the changes that only one side has made so far, keyed by whether that side is ours and by the
    # change.
    unmatched: Counter[tuple[bool, object]] = Counter()
    for change in merged:
        is_ours, is_theirs = (id(change) in side for side in sides)
        if is_ours != is_theirs and unmatched[is_theirs, change.key]:
            unmatched[is_theirs, change.key] -= 1
        else:
            if is_ours != is_theirs:
                unmatched[is_ours, change.key] += 1
            kept.append(change)
    return tuple(kept)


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
        yield tree_path, version._replace(changed=None) if is_edited else version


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
