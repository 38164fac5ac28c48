"""Derive the dates of an item and its attempts from the item's timeline."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cg_plugin.history.changes import Change
from cg_plugin.model import Attempt, Item, is_finished


class Dates(NamedTuple):
    """An item's dates as YYYY-MM-DD. `since` is the day on which the item got its current status."""

    opened: str | None
    changed: str | None
    closed: str | None
    since: str | None


def item_dates(item: Item, timeline: Sequence[Change]) -> Dates:
    opening = timeline[0]
    closings = [event.day for event in timeline if event.type == "closed" and is_finished(item.status)]
    status_days = [event.day for event in timeline if event.is_status_change]
    if not status_days and opening.day:
        # The item had this status when it was first recorded, but cannot have had it before its last attempt.
        first = (
            event for event in timeline if event.position == opening.position and event.event != "edited"
        )
        status_days = [max(opening.day, *(event.written_day or "" for event in first))]
    # An edit that is not committed yet is the last change, and has no date.
    changed = "" if timeline[-1].is_uncommitted and not timeline[-1].day else max(e.day for e in timeline)
    days = (opening.day, changed, "".join(closings[-1:]), "".join(status_days[-1:]) if item.status else "")
    return Dates(*(day or None for day in days))


def attempt_dates(attempt: Attempt, timeline: Sequence[Change]) -> tuple[str | None, str | None]:
    """Return the day on which the attempt was started, and the day on which it was refuted."""
    events = [event for event in timeline if event.attempt == attempt.id and not event.is_discarded]
    starts = [event.day for event in events if event.event == "attempt"]
    refutation = standing_refutation(events) if attempt.status == "Refuted" else None
    return "".join(starts[-1:]) or None, (refutation and refutation.day) or None


def standing_refutation(events: Sequence[Change]) -> Change | None:
    """Return the first refutation since an attempt last had another verdict, given the attempt's events.

    Adding a second refuting attempt later does not change the date of the refutation.
    """
    found = None
    for event in events:
        if event.event == "refuted":
            found = found or event
        elif event.event != "attempt":
            found = None
    return found
