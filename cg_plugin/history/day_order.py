"""Move the days of an item's events so that no event is earlier than one that had to precede it.

Commits are made in different time zones, and often some time after the work that they record. A new event gives way
to those that were recorded before it, so that past reports stay. Only a corrected date moves older events.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from cg_plugin.history.changes import Change

# The events that a closing follows from.
_FIX_EVENTS = ("attempt", "confirmed")


def put_days_in_order(
    events: Sequence[Change], sequences: Sequence[Sequence[Change]], uncorrected: Sequence[Change]
) -> None:
    """Move the days of `events`, which begin with the opening.

    Each of `sequences` has the changes of status or the events of one attempt. `uncorrected` has the events that were
    added to an existing record together with their written day.
    """
    opening = events[0]
    recorded = sorted(events, key=lambda event: (event.merged_at or event.position, event.position))
    _even_out_time_zones(recorded)
    for event in uncorrected:
        _limit_own_version(event, events)
    for event in uncorrected:
        event.inferred_day, event.written_day = event.day, None
    first_written = min(filter(None, (event.written_day for event in events)), default="9999")
    opening.inferred_day = min(opening.inferred_day, first_written)
    # If the item is older than its first commit, only a written date can say when its attempts started.
    is_new = opening.commit is not None and opening.day == opening.commit.day
    for event in events:
        if event.event == "attempt" and event.position == opening.position and is_new:
            event.inferred_day = opening.day
        _not_before(event, opening)
    statuses, *attempts = sequences
    for sequence in attempts:
        _keep_in_order([event for event in sequence if not event.is_discarded])
    _follow_causes(recorded)
    _keep_in_order(statuses)


def _even_out_time_zones(events: Sequence[Change]) -> None:
    """Give no commit an earlier day than a commit that was made before it."""
    commits = [
        (event, datetime.fromisoformat(event.commit.time.replace("Z", "+00:00")))
        for event in events
        if event.commit and event.inferred_day == event.commit.day
    ]
    for (earlier, earlier_time), (event, time) in pairwise(commits):
        if earlier_time <= time:
            event.inferred_day = max(event.inferred_day, earlier.inferred_day)


def _limit_own_version(dated: Change, events: Sequence[Change]) -> None:
    """Move back what one commit recorded together with a dated closing or refutation, and had to precede it."""
    for event in events:
        if event.position == dated.position and _is_cause(event, dated):
            event.inferred_day = min(event.inferred_day, dated.day)


def _follow_causes(events: Sequence[Change]) -> None:
    """Move each closing after the fixes that were recorded by then, and each refutation after its attempts."""
    fixes = [(at, event) for at, event in enumerate(events) if event.event in _FIX_EVENTS]
    for at, event in enumerate(events):
        if event.type == "closed" or event.event == "refuted":
            for fix_at, fix in fixes:
                is_earlier = fix_at < at and fix.position < event.position
                if (is_earlier or fix.position == event.position) and _is_cause(fix, event):
                    _not_before(event, fix)


def _is_cause(event: Change, result: Change) -> bool:
    if result.event == "refuted":
        attempts = (result.attempt, *(result.new or "").split(", "))
        return (event.event, event.is_discarded) == (
            "attempt",
            result.is_discarded,
        ) and event.attempt in attempts
    return result.type == "closed" and event.event in _FIX_EVENTS


def _keep_in_order(sequence: Sequence[Change]) -> None:
    """Move each inferred day of the sequence between the days before it and the written days after it."""
    limit = "9999"
    for event in reversed(sequence):
        event.inferred_day = min(event.inferred_day, limit)
        limit = min(limit, event.written_day or limit)
    dated = [event for event in sequence if event.day]
    for earlier, event in pairwise(dated):
        _not_before(event, earlier)


def _not_before(event: Change, earlier: Change) -> None:
    if event.inferred_day:
        event.inferred_day = max(event.inferred_day, earlier.day)
