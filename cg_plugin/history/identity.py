"""Match the items before a change with the items after it, although paths, ids and titles may change."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from difflib import SequenceMatcher

from cg_plugin.model import Item

_MAX_CANDIDATES = 20


def compact_description(item: Item) -> str:
    """Return the item's description without whitespace, for comparisons."""
    return "".join(item.description.text.split()) if item.description else ""


def is_different_item(old: Item, new: Item) -> bool:
    """Return whether two records are different items, and not two versions of one.

    They are different if both the title and the description differ by more than a typo or an addition. If the
    old item has no description, the attempts' claims are compared instead.
    """
    if old.title == new.title or _similarity(old.title.casefold(), new.title.casefold()) >= 0.93:
        return False
    if compact_description(old):
        return not _have_similar_descriptions(old, new)
    old_claims, new_claims = (
        {each.claim.text for each in item.attempts if each.claim} for item in (old, new)
    )
    return bool(old_claims) and old_claims.isdisjoint(new_claims)


def are_copies(one: Item, other: Item) -> bool:
    """Return whether two records are probably copies of one item, as after a squash or an unfinished move.

    Renumbering one of them would turn one item into two.
    """
    if compact_description(one) and compact_description(other):
        return one.title == other.title and _have_similar_descriptions(one, other)
    return one.title == other.title


def _have_similar_descriptions(one: Item, other: Item) -> bool:
    short, long = sorted((compact_description(one), compact_description(other)), key=len)
    return bool(short) and (long.startswith(short) or _similarity(short, long) >= 0.9)


def _similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:2000], other[:2000]).ratio()


# Functions that return a value that two versions of one item share, from the most reliable to the least.
_MATCH_KEYS: tuple[Callable[[str, Item], Hashable], ...] = (
    lambda path, item: (path, item.title),
    lambda path, item: compact_description(item) and (path, compact_description(item)),
    lambda path, item: (item.id, item.title),
    lambda path, item: (item.kind, item.title, compact_description(item)),
    lambda path, item: (item.kind, item.title),
    lambda path, item: path,
    lambda path, item: item.id,
    lambda path, item: compact_description(item) and (item.kind, compact_description(item)),
)


def _may_be_later_version(old: Item, new: Item) -> bool:
    """Return whether `new` can be a later version of `old`.

    If the id changed, an equal title is not enough, because many bugs have a title such as "Flaky test".
    """
    return (
        are_copies(old, new)
        if old.id != new.id and old.title == new.title
        else not is_different_item(old, new)
    )


def match_items(before: Mapping[str, Item], after: Mapping[str, Item]) -> dict[str, str]:
    """Map each path in `after` to the path of the same item in `before`, if there is one.

    Both arguments hold only the files that changed.
    """
    paired: dict[str, str] = {}
    unmatched = dict(before)
    for key in _MATCH_KEYS:
        if not unmatched or len(paired) == len(after):
            break
        paths_by_key: dict[Hashable, list[str]] = {}
        for path, item in unmatched.items():
            paths_by_key.setdefault(key(path, item), []).append(path)
        for path, item in after.items():
            if path in paired or not (value := key(path, item)):
                continue
            paths = paths_by_key.get(value)
            if paths and _may_be_later_version(unmatched[nearest := _nearest(path, paths)], item):
                paired[path] = nearest
                paths.remove(nearest)
                del unmatched[nearest]
    rewritten = (path for path in after if path in unmatched and path not in paired)
    return paired | {path: path for path in rewritten if _has_same_attempts(before[path], after[path])}


def _nearest(path: str, candidates: Sequence[str]) -> str:
    """Return the candidate that shares the most folder names with `path`, since two trees may have equal records."""
    folders = set(path.split("/"))
    return max(candidates[:_MAX_CANDIDATES], key=lambda each: len(folders.intersection(each.split("/"))))


def _has_same_attempts(old: Item, new: Item) -> bool:
    """Return whether a record that got a new title and new symptoms kept its id and its attempts."""
    old_claims, new_claims = (
        [each.claim and each.claim.text for each in item.attempts] for item in (old, new)
    )
    is_kept = old_claims == new_claims or any(claim and claim in new_claims for claim in old_claims)
    return old.id == new.id and is_kept
