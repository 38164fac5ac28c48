"""Combine an item's changes from the sides of a merge, and leave out those that the merge discarded."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from cg_plugin.history.changes import Change
from cg_plugin.history.written_dates import written_days
from cg_plugin.model import Attempt, Item, is_finished


class Side(NamedTuple):
    """An item as it is in one parent of a commit, with its changes up to that parent."""

    item: Item
    changes: tuple[Change, ...]


def merged_changes(sides: Sequence[Side], item: Item) -> tuple[Change, ...]:
    """Return the changes that the item inherits from its versions in the parents."""
    if len(sides) < 2:
        return sides[0].changes if sides else ()
    if undone := _undone_status_changes(sides):
        # With these on every side, they are neither discarded nor taken for copies of the other side's changes.
        sides = [sides[0], *(Side(side.item, (*side.changes, *undone)) for side in sides[1:])]
    return reduce(_combine_changes, (_surviving_changes(side, sides, item) for side in sides))


def _undone_status_changes(sides: Sequence[Side]) -> list[Change]:
    """Return the first parent's changes of status if it had undone them before another side changed the status.

    The merge discards nothing then. It adds later work to the branch whose reports people have already read.
    """
    ours, theirs = sides[0].changes, [change for side in sides[1:] for change in side.changes]
    shared = set(map(id, ours)).intersection(map(id, theirs))
    own, others = ([c for c in each if c.is_status_change and id(c) not in shared] for each in (ours, theirs))
    if not own or not others or own[0].old != own[-1].new or own[-1].position > others[0].position:
        return []
    return [c for c in ours if id(c) not in shared and (c.is_status_change or c.event == "closed_on")]


def renumber_attempts(item: Item, side: Side) -> Side:
    """Return `side` with its attempts numbered as in `item`. Attempts are matched by their claims.

    If both sides of a merge added an attempt with the same number, the merge gives one of them the next
    number.
    """
    claims = Counter(each.claim.text for each in item.attempts if each.claim)
    id_by_claim = {
        each.claim.text: each.id for each in item.attempts if each.claim and claims[each.claim.text] == 1
    }
    new_ids = {
        a.id: new
        for a in side.item.attempts
        if a.claim and (new := id_by_claim.get(a.claim.text, a.id)) != a.id
    }
    if not new_ids:
        return side

    def renumbered(ids: Sequence[str]) -> list[str]:
        return [new_ids.get(each, each) for each in ids]

    def renumbered_change(change: Change) -> Change:
        attempt_id, new = change.attempt and new_ids.get(change.attempt, change.attempt), change.new
        if new and change.event == "refuted":
            new = ", ".join(renumbered(new.split(", ")))
        # A change that both sides share must remain one object.
        is_same = (attempt_id, new) == (change.attempt, change.new)
        return change if is_same else replace(change, attempt=attempt_id, new=new)

    attempts = [
        each.model_copy(update={"id": new_ids.get(each.id, each.id), "refuters": renumbered(each.refuters)})
        for each in side.item.attempts
    ]
    return Side(
        side.item.model_copy(update={"attempts": attempts}), tuple(map(renumbered_change, side.changes))
    )


def _surviving_changes(side: Side, sides: Sequence[Side], item: Item) -> tuple[Change, ...]:
    """Return one side's changes, without those to a value that the merge took from another side."""
    shared = {id(change) for other in sides if other is not side for change in other.changes}

    def likeness(other: Side, change: Change) -> list[bool]:
        values = zip(_affected_values(other.item, change), _affected_values(item, change), strict=False)
        return [theirs == kept for theirs, kept in values]

    return tuple(
        change
        for change in side.changes
        if id(change) in shared or likeness(side, change) == max(likeness(other, change) for other in sides)
    )


def _affected_values(item: Item, change: Change) -> tuple[object, ...]:
    """Return the item's values that the change concerns, the most telling first."""
    if change.event in ("date", "refuted_on"):
        return (written_days(item).get((change.event, change.attempt)),)
    if change.event == "closed_on":
        return item.status, written_days(item)["closed_on", None]
    if not change.attempt:
        return (item.status,) if change.is_status_change else ()
    attempt = item.attempt(change.attempt)
    if not attempt:
        return (False,)
    if change.event == "attempt":
        return True, _claim(attempt)
    if change.event == "refuted":
        refuters = [_claim(each) for each in item.attempts if each.id in attempt.refuters]
        return True, attempt.status, attempt.refutation and attempt.refutation.text, refuters
    return True, attempt.status


def _claim(attempt: Attempt) -> str | None:
    return attempt.claim.text if attempt.claim else None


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
    # The last change of status that was kept.
    status: Change | None = None
    for change in merged:
        is_ours, is_theirs = (id(change) in side for side in sides)
        if is_ours != is_theirs:
            if unmatched[is_theirs, change.key]:
                unmatched[is_theirs, change.key] -= 1
                continue
            # A change from Open to Pending does not reopen what the other side has closed in the meantime.
            is_concurrent = change.is_status_change and status and id(status) not in sides[is_theirs]
            if status and is_concurrent and is_finished(change.old) != is_finished(status.new):
                continue
            unmatched[is_ours, change.key] += 1
        status = change if change.is_status_change else status
        kept.append(change)
    last = next((change for change in reversed(merged) if change.is_status_change), None)
    if last and status and last.new != status.new:
        # It is not a copy after all, since the status has changed again after its original.
        return tuple(sorted([*kept, last], key=lambda change: change.position))
    return tuple(kept)
