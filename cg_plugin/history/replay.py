"""Follow each item through the commits, on both sides of every merge, to list what happened to it.

Each commit has its own state, made from its parents'. So an event belongs to the commit that made it, and what a
merge threw away never happened.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress
from operator import is_, is_not
from typing import NamedTuple

from cg_plugin.history.changes import Change, Commit, citing, compare
from cg_plugin.history.commit_messages import Namings
from cg_plugin.history.identity import pair
from cg_plugin.history.log import Log, Step
from cg_plugin.history.old_items import old_item
from cg_plugin.model import Item, Sources, Tree
from cg_plugin.sources import names
from cg_plugin.sources.decode import decode
from cg_plugin.sources.limits import RefusedError
from cg_plugin.sources.patterns import Matcher
from cg_plugin.sources.secrets import mask_secrets
from cg_plugin.text import nfc


class Version(NamedTuple):
    """An item as one commit has it."""

    item: Item
    blob: str
    # The day of its last edit. None where a shallow clone cannot know it, or an edit is not committed.
    changed: str | None
    # Oldest first. Those from before a shallow clone's first commit are missing.
    changes: tuple[Change, ...]
    # The commit and path at which it first appeared. Where two sides added it, both.
    origins: frozenset[tuple[str, str]]


# By the path from the repository's root.
_State = dict[str, Version]


class Replayed(NamedTuple):
    # The last committed version of each item, by its path in the tree.
    present: dict[str, Version]
    # These hold an id and a commit, and none of the record's text: it may have been excluded while it existed.
    deleted: list[Change]
    # The commits whose messages name an attempt, by its item's path and its id.
    named: dict[tuple[str, str], list[str]]


def replay(log: Log, tree: Tree, excluded: Matcher) -> Replayed:
    prefix = nfc(log.repository.prefix)
    today = {prefix + nfc(item.path): item for item in tree.items}
    parsed = _as_committed(log, tree, today)

    def item_at(path: str, blob: str) -> Item | None:
        return parsed.get((path, blob)) or old_item(path, log.blobs.get(blob), tree.sources.encoding)

    walk = _Walk(log, item_at)
    head = walk.run()
    present = dict(_present(log, tree, head, today, parsed))
    living = frozenset().union(*(version.origins for version in head.values()))
    living_names = {(version.item.id, version.item.title) for version in head.values()}
    deleted = [
        deletion
        for name, (path, version, deletion) in walk.ended.items()
        if name not in living_names and living.isdisjoint(version.origins)
        if _would_be_read(path, prefix, tree, excluded)
    ]
    origins = {origin: path for path, version in present.items() for origin in version.origins}
    uncommitted = {item.id: item.path for item in tree.items if item.path not in present}
    return Replayed(present, deleted, walk.namings.resolved(origins, uncommitted))


class _Walk:
    def __init__(self, log: Log, item_at: Callable[[str, str], Item | None]) -> None:
        self.log, self.item_at = log, item_at
        self.namings = Namings(log.ancestry, {step.commit.hash for step in log.steps})
        # Deleted items by id and title, with their last path.
        self.ended: dict[tuple[str, str], tuple[str, Version, Change]] = {}

    def run(self) -> _State:
        waiting = Counter(parent for step in self.log.steps for parent in step.parents)
        states: dict[str, _State] = {}
        state: _State = {}
        for step in self.log.steps:
            waiting.subtract(step.parents)
            known = [name for name in step.parents if name in states]
            parents = [states[name] if waiting[name] else states.pop(name) for name in known] or [{}]
            edits = self._follow(step, parents) | _met(step, parents)
            state = states[step.commit.hash] = dict(parents[0]) if known and waiting[known[0]] else parents[0]
            for path in step.edits.keys() - edits.keys():
                state.pop(path, None)
            state.update(edits)
            self.namings.meet(step.commit.hash, state, edits)
        return state

    def _follow(self, step: Step, parents: list[_State]) -> _State:
        """The new version at each edited path that has one."""
        found: _State = {}
        come: dict[str, Item] = {}
        for path, blob in step.edits.items():
            olds = [parent[path] for parent in parents if path in parent]
            if same := next((old for old in olds if old.blob == blob), None):
                found[path] = same
            elif blob and (item := self.item_at(path, blob)):
                come[path] = item
            elif blob and olds:
                # A version that cannot be read, as with conflict markers, changes nothing.
                found[path] = olds[0]._replace(blob=blob)
        before = [
            {p: old for p in step.edits if (old := parent.get(p)) and old is not found.get(p)}
            for parent in parents
        ]
        pairs = [pair({path: old.item for path, old in each.items()}, come) for each in before]
        continued = {path for paired in pairs for path in paired.values()}
        for path, item in come.items():
            olds = [each[paired[path]] for each, paired in zip(before, pairs, strict=True) if path in paired]
            found[path] = self._version(step, path, item, olds)
        for path, old in before[0].items():
            if path not in continued and all(path in each for each in before):
                deletion = Change("deleted", old.item.id, "", commit=step.commit)
                self.ended.setdefault((old.item.id, old.item.title), (path, old, deletion))
        return found

    def _version(self, step: Step, path: str, item: Item, olds: list[Version]) -> Version:
        if not olds and (item.id, item.title) in self.ended:
            # A deletion that was undone is no part of the item's story.
            olds = [self.ended.pop((item.id, item.title))[1]]
        blob = step.edits[path] or ""
        if moved := next((old for old in olds if (old.blob, old.item.id) == (blob, item.id)), None):
            return moved
        commit = None if step.commit.hash in self.log.repository.cut_off else step.commit
        origins = frozenset().union(*(old.origins for old in olds)) or frozenset({(step.commit.hash, path)})
        return Version(*_advance(olds, item, blob, commit), origins)


def _met(step: Step, parents: list[_State]) -> _State:
    """Items for which a merge took one side's file, though the other side has changes of its own too.

    That side may have made the same edit, or made one and undone it.
    """
    found: _State = {}
    first = parents[0]
    for other in parents[1:]:
        for path in compress(other, map(is_not, other.values(), map(first.get, other))):
            olds = [old for old in (found.get(path) or first.get(path), other[path]) if old]
            blob = step.edits.get(path, olds[0].blob)
            same = next((old for old in olds if old.blob == blob), None)
            if same and olds[1:] and (olds[0].blob == olds[1].blob or olds[0].origins & olds[1].origins):
                changes, origins = _merged_changes(olds, same.item), olds[0].origins | olds[1].origins
                # Usually the other side is only older, and the next merge then sees one object on both sides.
                is_older = len(changes) == len(same.changes) and all(map(is_, changes, same.changes))
                found[path] = same if is_older else same._replace(changes=changes, origins=origins)
    return found


def _advance(
    olds: Sequence[Version], item: Item, blob: str, commit: Commit | None
) -> tuple[Item, str, str | None, tuple[Change, ...]]:
    """`olds` has the item as each parent has it. What is news to all of them is this commit's work."""
    if olds and item.status is None:
        item = item.model_copy(update={"status": olds[0].item.status})
    olds = [_with_numbers_of(item, old) for old in olds] if olds[1:] else olds
    before: list[Item | None] = [old.item for old in olds]
    own, *others = ([*compare(was, item), *citing(was, item)] for was in before or [None])
    for other in others:
        own = [change for change in own if change.key in {each.key for each in other}]
    for change in own:
        change.commit = commit
    changes = _merged_changes(olds, item)
    changed = max(old.changed or "" for old in olds) if others and not own else commit and commit.day
    return item, blob, changed or None, (*changes, *own) if commit else changes


def _merged_changes(olds: Sequence[Version], item: Item) -> tuple[Change, ...]:
    if not olds[1:]:
        return olds[0].changes if olds else ()
    return reduce(_both, (_standing(old, olds, item) for old in olds))


def _with_numbers_of(item: Item, old: Version) -> Version:
    """Where both sides added an attempt with one number, a merge gives one of them the next."""
    claims = Counter(each.claim.text for each in item.attempts if each.claim)
    now = {each.claim.text: each.id for each in item.attempts if each.claim and claims[each.claim.text] == 1}
    moved = {a.id: new for a in old.item.attempts if a.claim and (new := now.get(a.claim.text, a.id)) != a.id}
    if not moved:
        return old
    attempts = [each.model_copy(update={"id": moved.get(each.id, each.id)}) for each in old.item.attempts]
    changes = tuple(replace(c, attempt=moved[c.attempt]) if c.attempt in moved else c for c in old.changes)
    return old._replace(item=old.item.model_copy(update={"attempts": attempts}), changes=changes)


def _standing(old: Version, olds: Sequence[Version], item: Item) -> tuple[Change, ...]:
    """One side's changes, less its own to a status or an attempt that the merge took from another side."""

    def value(version: Item, change: Change) -> object:
        attempt = version.attempt(change.attempt) if change.attempt else None
        return (
            (attempt and [attempt.status]) if change.attempt else change.key[0] == "status" and version.status
        )

    shared = {id(change) for other in olds if other is not old for change in other.changes}
    return tuple(
        change
        for change in old.changes
        if id(change) in shared
        or value(old.item, change) == value(item, change)
        or all(value(other.item, change) != value(item, change) for other in olds)
    )


def _both(ours: tuple[Change, ...], theirs: tuple[Change, ...]) -> tuple[Change, ...]:
    """The changes of two sides. One that each side made on its own is kept from the earlier."""
    sides = [set(map(id, side)) for side in (ours, theirs)]
    merged = sorted(
        {id(change): change for change in (*ours, *theirs)}.values(), key=lambda change: change.place
    )
    kept: list[Change] = []
    unmatched: Counter[tuple[bool, object]] = Counter()
    for change in merged:
        is_ours, is_theirs = (id(change) in side for side in sides)
        if is_ours != is_theirs and unmatched[is_theirs, change.key]:
            unmatched[is_theirs, change.key] -= 1
        else:
            unmatched[is_ours, change.key] += is_ours != is_theirs
            kept.append(change)
    return tuple(kept)


def _as_committed(log: Log, tree: Tree, today: dict[str, Item]) -> dict[tuple[str, str], Item]:
    """Today's items that are as git last saw them, by path and blob. They need no second parsing."""
    latest = {path: blob for step in log.steps for path, blob in step.edits.items()}
    return {
        (path, blob): item
        for path, item in today.items()
        if (blob := latest.get(path)) and _is_same(log.blobs.get(blob), tree.sources, item.path)
    }


def _present(
    log: Log, tree: Tree, head: _State, today: dict[str, Item], parsed: dict[tuple[str, str], Item]
) -> Iterator[tuple[str, Version]]:
    """Through whatever is not committed yet."""
    same = {path for path, version in head.items() if (path, version.blob) in parsed}
    yield from ((today[path].path, head[path]) for path in today if path in same)
    before = {
        path: version.item
        for path, version in head.items()
        if path not in same and (path in today or not os.path.lexists(os.path.join(log.repository.top, path)))
    }
    for path, old in pair(before, {path: item for path, item in today.items() if path not in same}).items():
        version, inside = head[old], today[path].path
        is_edited = not _is_same(log.blobs.get(version.blob), tree.sources, inside)
        yield inside, version._replace(changed=None) if is_edited else version


def _would_be_read(path: str, prefix: str, tree: Tree, excluded: Matcher) -> bool:
    inside = path.removeprefix(prefix)
    hidden = excluded(inside) or any(map(names.is_ignored, inside.split("/")))
    # A node's folder may begin with a dot, and one that is gone cannot show that it was not hidden.
    dotted = "/".join(inside.split("/")[:-2])
    hidden = hidden or ("/." in f"/{dotted}" and not any(node.folder == dotted for node in tree.nodes))
    return path.startswith(prefix) and not hidden


def _is_same(data: bytes | None, sources: Sources, path: str) -> bool:
    text = sources.texts[path]
    try:
        old = decode(data or b"", sources.encoding).text
        return data is not None and (old == text or mask_secrets(old)[0] == text)
    except RefusedError:
        return False
