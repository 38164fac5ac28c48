"""Build an item's timeline: one ordered list of events, from git and from the dates in the record together.

The versions of the record are applied one at a time, oldest first, and the file on disk last. Without git, that file
is the only version. A written date belongs to the event for which it was written, and replaces the commit's date.
A later version can therefore add events, but changes an earlier event only by correcting its date.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from cg_plugin.history.changes import Change
from cg_plugin.history.dates import standing_refutation
from cg_plugin.history.day_order import put_days_in_order
from cg_plugin.history.replay import Version
from cg_plugin.history.status_history import StatusHistory
from cg_plugin.history.version_changes import version_changes
from cg_plugin.history.written_dates import reopenings
from cg_plugin.model import Item, is_finished

# The position of the changes that are not committed, which is after that of every commit.
_UNCOMMITTED = 1 << 60
# The order of the events of one version.
_ORDER = {"opened": 0, "renumbered": 1, "attempt": 2, "status": 4, "closed": 4, "confirmed": 5, "edited": 6}
_VERDICT_ORDER = 3
_ATTEMPT_EVENTS = ("attempt", "refuted", "confirmed", "withdrawn", "removed")


def build_timeline(item: Item, version: Version | None) -> list[Change]:
    """Return the item's events in the order in which they were recorded. The first is its opening.

    `version` is the item as it was last committed, if it ever was. An event's `day` is "" if it is unknown.
    """
    changes = [change for change in version.all_changes if change.event != "merged"] if version else []
    if not version or version.is_edited:
        uncommitted = version_changes(version.item if version else None, item, "", None)
        for change in uncommitted:
            change.position, change.is_uncommitted = _UNCOMMITTED, version is not None
        changes += uncommitted
    builder = _TimelineBuilder(item, next(change for change in changes if change.event == "opened"))
    for _, group in groupby(changes, lambda change: change.position):
        builder.apply(list(group))
    return builder.finish()


def listed_events(timeline: Sequence[Change]) -> list[Change]:
    """Return the events that pages list and count, oldest first.

    They are those with a date, except any that adds nothing to another event of the same day.
    """
    opening = timeline[0]
    days = {event.day for event in timeline if event.event != "edited"}
    listed = []
    for event in timeline:
        if event.event == "edited":
            is_implied = event.day in days
            days.add(event.day)
        else:
            is_implied = event.event == "attempt" and (event.position, event.day) == (
                opening.position,
                opening.day,
            )
        if event.day and not is_implied:
            listed.append(event)
    return sorted(listed, key=lambda event: event.day)


class _TimelineBuilder:
    def __init__(self, item: Item, opening: Change) -> None:
        self._item, self._reopenings = item, reopenings(item)
        self._opening = Change("opened", item.id, item.title, new=opening.new, path=item.path)
        self._opening.position = opening.position
        self._status = opening.new
        self._statuses = StatusHistory(item.kind, opening.new)
        self._by_attempt: dict[str, list[Change]] = {}
        self._others: list[Change] = []
        # The `RefutedOn:` dates that were written before the verdict, by attempt.
        self._next_refutation_days: dict[str, str | None] = {}
        # The day that each event was given when it was added to an existing record, by the event's `id`.
        self._first_days: dict[int, str | None] = {}

    def apply(self, changes: Sequence[Change]) -> None:
        """Add the changes of one version of the record."""
        by_event = {change.event: change for change in changes}
        is_first = changes[0].position == self._opening.position
        step = self._step(changes[0], by_event, is_first)
        if is_first:
            self._opening.commit = step.commit
            self._opening.inferred_day = step.commit.day if step.commit else ""
        for change in changes:
            if change.event in _ATTEMPT_EVENTS:
                self._add_attempt_event(change, step, "imported" in by_event)
            elif change.event == "renumbered":
                self._others.append(replace(step, event=change.event, old=change.old, new=change.new))
        self._apply_status(changes, by_event, step, is_first)
        for change in changes:
            if change.event in ("date", "refuted_on"):
                self._apply_date(change)
        self._add_edit(by_event, step, is_first)
        if not is_first and "imported" not in by_event:
            self._first_days |= {id(e): e.written_day for e in self._events() if e.position == step.position}

    def _step(self, change: Change, by_event: dict[str, Change], is_first: bool) -> Change:
        """Return a template for the events of one version, with the day that they get if none is written."""
        commit, day = change.commit, change.commit.day if change.commit else ""
        updated = (by_event["updated_on"].new if "updated_on" in by_event else None) or ""
        if "imported" in by_event:
            # An import reports what happened elsewhere. Its commit says nothing about when, or who did it.
            commit, day = None, "" if is_first else updated
        elif is_first and updated:
            day = min(day, updated)
        item = self._item
        return Change(
            "edited",
            item.id,
            item.title,
            commit=commit,
            path=item.path,
            position=change.position,
            inferred_day=day,
            is_uncommitted=change.is_uncommitted,
            merged_at=change.merged_at,
        )

    def _add_attempt_event(self, change: Change, step: Change, is_imported: bool) -> None:
        attempt_id = change.attempt or ""
        event = replace(step, event=change.event, attempt=attempt_id, old=change.old, new=change.new)
        event.is_discarded = change.is_discarded
        if is_imported and change.event in ("attempt", "confirmed"):
            event.inferred_day = ""
        if change.event == "refuted":
            event.written_day = self._next_refutation_days.pop(attempt_id, None)
        self._by_attempt.setdefault(attempt_id, []).append(event)

    def _apply_status(
        self, changes: Sequence[Change], by_event: dict[str, Change], step: Change, is_first: bool
    ) -> None:
        statuses, closed_on = self._statuses, by_event.get("closed_on")
        for change in changes:
            if change.event == "reopening":
                statuses.add_reopening(*self._reopenings.get(change.source, (change.old, change.new)), step)
            elif change.is_status_change:
                self._status = change.new
        if is_first and closed_on and self._status and not is_finished(self._status):
            # The item was closed and reopened before its first version.
            if not statuses.events:
                statuses.add_reopening(closed_on.new, None, step)
            closed_on = None
        statuses.change_to(self._status, step)
        if not closed_on:
            return
        # A date that comes with further work is for a further closing. For an import, that is any news from the
        # same source.
        imported = by_event.get("imported")
        work = ("status", "cited", *_ATTEMPT_EVENTS, *(["updated_on"] if imported else []))
        is_same_source = not imported or imported.old == imported.new
        is_later_work = is_same_source and any(event in by_event for event in work)
        if not (is_later_work and closed_on.new and statuses.close_again(closed_on.new, step)):
            statuses.date_closing(closed_on.new, step)

    def _apply_date(self, change: Change) -> None:
        if not change.attempt:
            self._opening.written_day = change.new
        elif change.event == "date":
            self._start_of(change.attempt, change.is_discarded).written_day = change.new
        elif refutation := self._refutation_for(change):
            refutation.written_day = change.new
        else:
            self._next_refutation_days[change.attempt] = change.new

    def _refutation_for(self, change: Change) -> Change | None:
        """Return the refutation that a `RefutedOn:` date was written for, if it has been recorded yet."""
        events = [
            e for e in self._by_attempt.get(change.attempt or "", ()) if e.is_discarded == change.is_discarded
        ]
        # Several merges may each have discarded one.
        return standing_refutation(events[-1:] if change.is_discarded else events)

    def _start_of(self, attempt_id: str, is_discarded: bool = False) -> Change:
        """Return the attempt's start. An attempt that has none yet was part of the item's first version."""
        events = self._by_attempt.setdefault(attempt_id, [])
        starts = [event for event in events if (event.event, event.is_discarded) == ("attempt", is_discarded)]
        if not starts:
            start = replace(self._opening, event="attempt", attempt=attempt_id, new=None)
            start.written_day, start.inferred_day = None, ""
            events.insert(0, start)
        return starts[-1] if starts else events[0]

    def _add_edit(self, by_event: dict[str, Change], step: Change, is_first: bool) -> None:
        updated = by_event.get("updated_on")
        if updated and updated.old and (updated.new or "9999") < updated.old:
            # A date that moves back is a correction. One that moves forward reports another edit.
            self._others = [event for event in self._others if event.written_day != updated.old]
        if updated and updated.new:
            self._others.append(replace(step, written_day=updated.new))
        elif "edited" in by_event or (step.is_uncommitted and not is_first):
            self._others.append(step)

    def _events(self) -> list[Change]:
        attempt_events = [event for events in self._by_attempt.values() for event in events]
        return [self._opening, *attempt_events, *self._statuses.events, *self._others]

    def finish(self) -> list[Change]:
        for attempt in self._item.attempts:
            self._start_of(attempt.id)
        events = sorted(self._events(), key=lambda e: (e.position, _ORDER.get(e.event, _VERDICT_ORDER)))
        uncorrected = [e for e in events if e.written_day and e.written_day == self._first_days.get(id(e))]
        put_days_in_order(events, [self._statuses.events, *self._by_attempt.values()], uncorrected)
        return events
