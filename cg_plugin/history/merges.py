"""Combine an item's changes from the sides of a merge.

The first side's events have already been reported, so they all stay. Another side adds what is new, unless the merge
discarded it. Whatever difference then remains is a change that the merge itself made.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cg_plugin.history.changes import Change, Commit
from cg_plugin.history.written_dates import written_days
from cg_plugin.model import Attempt, Item, is_finished

# The event that each kind of written date belongs to.
_DATED_EVENTS = {"date": "attempt", "refuted_on": "refuted"}


class Side(NamedTuple):
    """An item as it is in one parent of a commit, with its changes up to that parent."""

    item: Item
    changes: tuple[Change, ...]


def merged_changes(sides: Sequence[Side], item: Item, merge: Commit) -> tuple[Change, ...]:
    """Return the changes that the item inherits from its versions in the parents, with those that reconcile them."""
    ours, *others = sides
    changes = ours.changes
    for theirs in others:
        changes = _combine(Side(ours.item, changes), theirs, item, merge)
    return changes


def _combine(ours: Side, theirs: Side, item: Item, merge: Commit) -> tuple[Change, ...]:
    our_commits, their_commits = ({change.position for change in side.changes} for side in (ours, theirs))
    own = [change for change in ours.changes if change.position not in their_commits]
    incoming = [change for change in theirs.changes if change.position not in our_commits]
    if not incoming and ours.item is item:
        # Usually the other side is merely older.
        return ours.changes
    discarded = _discarded_attempt_changes(own, ours, theirs, item)
    added = [change for change in incoming if not _is_overruled(change, theirs, ours, item)]
    added = _without_copies(added, [change for change in own if id(change) not in discarded])
    added = _without_conflicting_statuses(added, ours, own)
    # If both sides corrected a date, only the correction that the merge kept counts.
    corrected = {(each.event, each.attempt) for each in added if each.event in _DATED_EVENTS and each.old}
    outdated = {
        id(each)
        for each in own
        if each.old and (each.event, each.attempt) in corrected and _is_overruled(each, ours, theirs, item)
    }
    # A commit that adds nothing leaves a mark, so that a later merge does not offer its changes again.
    left_out = {change.position for change in incoming} - {change.position for change in added}
    changes = [
        *(
            replace(change, is_discarded=True) if id(change) in discarded else change
            for change in ours.changes
            if id(change) not in outdated
        ),
        *(replace(change, merged_at=merge.position) for change in added),
        *(Change("merged", item.id, item.title, position=position) for position in left_out),
    ]
    changes.sort(key=lambda change: change.position)
    return (*changes, *_remaining_changes(changes, ours.item, item, merge))


def _is_overruled(change: Change, side: Side, other: Side, item: Item) -> bool:
    """Return whether the merge took the value that this side's change concerns from the other side."""

    def likeness(version: Item) -> list[bool]:
        values = zip(_affected_values(version, change), _affected_values(item, change), strict=False)
        return [value == kept for value, kept in values]

    return likeness(side.item) < likeness(other.item)


def _discarded_attempt_changes(own: Sequence[Change], ours: Side, theirs: Side, item: Item) -> set[int]:
    """Return the `id` of each of our changes to an attempt that the merge did not keep, and of their dates."""
    lost = {
        (change.event, change.attempt)
        for change in own
        if change.attempt and change.event not in _DATED_EVENTS and _is_overruled(change, ours, theirs, item)
    }
    return {id(each) for each in own if (_DATED_EVENTS.get(each.event, each.event), each.attempt) in lost}


def _without_copies(incoming: Sequence[Change], own: Sequence[Change]) -> list[Change]:
    """Leave out the changes that our side has made too, and their dates. Changes of status are not compared."""
    unmatched = Counter(each.key for each in own if not each.is_status_change and each.event != "closed_on")
    copied: set[tuple[str, str | None]] = set()
    kept = []
    for change in incoming:
        if unmatched[change.key] and change.event not in _DATED_EVENTS:
            unmatched[change.key] -= 1
            copied.add((change.event, change.attempt))
        elif (_DATED_EVENTS.get(change.event), change.attempt) not in copied:
            kept.append(change)
    if ("opened", None) in copied:
        # Both sides added the item, and its history begins with our opening.
        opening = next(change for change in own if change.event == "opened")
        return [change for change in kept if change.position > opening.position]
    return kept


def _without_conflicting_statuses(incoming: list[Change], ours: Side, own: Sequence[Change]) -> list[Change]:
    """Keep the changes of status, and their `Closed:` dates, from the first one that can follow our last."""
    theirs = [change for change in incoming if change.is_status_change]
    our_first = next((change for change in own if change.is_status_change), None)
    if not theirs or (
        our_first and theirs[-1].position < our_first.position and theirs[-1].new == our_first.old
    ):
        # They were undone before ours began, so both fit.
        return incoming
    our_last = max((change.position for change in ours.changes if change.is_status_change), default=-1)
    can_follow = (
        change.position
        for change in theirs
        if change.position > our_last and is_finished(change.old) == is_finished(ours.item.status)
    )
    start = next(can_follow, incoming[-1].position + 1)
    return [
        change
        for change in incoming
        if not (change.is_status_change or change.event == "closed_on")
        or not theirs[0].position <= change.position < start
    ]


def _remaining_changes(changes: Sequence[Change], ours: Item, item: Item, merge: Commit) -> list[Change]:
    """Return the change of status that leads from the combined changes to the merged item, with its date."""
    last = next((change for change in reversed(changes) if change.is_status_change), None)
    status = last.new if last else ours.status
    if not status or not item.status or status == item.status:
        return []
    remaining = [Change("status", item.id, item.title, old=status, new=item.status)]
    closed_on = written_days(item)["closed_on", None]
    # An older date would be taken for a correction of an earlier closing.
    since = last.commit.day if last and last.commit else ""
    is_new = closed_on and closed_on > since and closed_on != written_days(ours)["closed_on", None]
    if is_new and remaining[0].type == "closed":
        remaining.append(Change("closed_on", item.id, item.title, new=closed_on))
    return [replace(change, commit=merge, position=merge.position) for change in remaining]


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
        return replace(change, attempt=attempt_id, new=new)

    attempts = [
        each.model_copy(update={"id": new_ids.get(each.id, each.id), "refuters": renumbered(each.refuters)})
        for each in side.item.attempts
    ]
    return Side(
        side.item.model_copy(update={"attempts": attempts}), tuple(map(renumbered_change, side.changes))
    )


def _affected_values(item: Item, change: Change) -> tuple[object, ...]:
    """Return the item's values that the change concerns, the most telling first."""
    if change.event in _DATED_EVENTS:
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
