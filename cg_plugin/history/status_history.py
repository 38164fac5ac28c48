"""Follow an item's status, and decide which closing a written date belongs to."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from cg_plugin.history.changes import Change
from cg_plugin.model import is_finished

_USUAL_CLOSING = {"bug": "Resolved", "todo": "Done", "idea": "Accepted"}


class StatusHistory:
    """An item's changes of status, in the order in which they happened.

    A `Closed:` date stays with the closing for which it was written, so a later closing gets a date of its own.
    """

    def __init__(self, kind: str, first_status: str | None) -> None:
        self.events: list[Change] = []
        self._closed_status, self._open_status = (
            _USUAL_CLOSING[kind],
            "Proposed" if kind == "idea" else "Open",
        )
        self._first_status = None if is_finished(first_status) else first_status
        # A `Closed:` date that was written before the status changed.
        self._next_closing_day: str | None = None

    @property
    def status(self) -> str | None:
        return self.events[-1].new if self.events else self._first_status

    def change_to(self, status: str | None, step: Change) -> None:
        """Record the status that the item has after `step`."""
        if not status or status == self.status:
            return
        last = self.events[-1] if self.events else None
        if last and last.position == step.position and last.type == "reopened" and not is_finished(status):
            # This is the reopening that the record has just dated.
            last.new = status
        elif self.status or is_finished(status):
            # A record that reports a reopening does not say which status the item had just before it closed again.
            old = None if last and last.position == step.position else self.status
            self.events.append(replace(step, event="status" if old else "closed", old=old, new=status))
            if self.events[-1].type == "closed":
                self.events[-1].written_day, self._next_closing_day = self._next_closing_day, None
        else:
            self._first_status = status

    def add_reopening(self, closed: str | None, reopened: str | None, step: Change) -> None:
        """Add a closing and a reopening that the record itself reports."""
        closing = replace(step, event="closed", new=self._closed_status, written_day=closed, inferred_day="")
        reopening = replace(
            closing, event="status", old=closing.new, new=self._open_status, written_day=reopened
        )
        closings = self._closings()
        if closings and reopened and reopened < closings[-1].day:
            # It happened before a closing that is already known.
            later = next(event for event in closings if reopened < event.day)
            if not any(event.day == closed for event in closings):
                closing.position = reopening.position = later.position
                at = next(at for at, event in enumerate(self.events) if event is later)
                self.events[at:at] = [closing, reopening]
        elif is_finished(self.status):
            closings[-1].written_day = closings[-1].written_day or closed
            self.events.append(replace(reopening, old=self.status))
        elif closings and closings[-1].position != step.position and closed == closings[-1].day:
            # Somebody has already reopened the item by hand.
            return
        else:
            self.events += [closing, reopening]

    def close_again(self, day: str, step: Change) -> bool:
        """Add a closing on this day if the item was closed before it, and return whether it was."""
        closings = self._closings()
        is_later = is_finished(self.status) and "" < closings[-1].day < day
        if is_later and closings[-1].position != step.position:
            if self.events[-1].position == step.position:
                # A change such as WontFix to Resolved is part of this closing.
                self.events[-1].written_day = day
            self.events.append(replace(step, event="closed", new=self.status, written_day=day))
            return True
        return False

    def date_closing(self, day: str | None, step: Change) -> None:
        """Apply a `Closed:` date that was written in `step`, or erased if it is None."""
        closings = self._closings()
        self._next_closing_day = None
        if not day:
            if is_finished(self.status):
                closings[-1].written_day = None
            return
        is_new_closing = is_finished(self.status) and closings[-1].position == step.position
        if is_new_closing and all(event.day <= day for event in closings[:-1]):
            closings[-1].written_day = day
            return
        # The date is for the first closing that had not been undone by that day.
        ends = {id(before): after.day for before, after in self._undone_closings()}
        closing = next((each for each in closings if day < (ends.get(id(each)) or "9999")), None)
        if closing:
            closing.written_day = day
        else:
            self._next_closing_day = day

    def _closings(self) -> list[Change]:
        return [event for event in self.events if event.type == "closed"]

    def _undone_closings(self) -> list[tuple[Change, Change]]:
        """Return each closing that is over, with the reopening or the further closing that followed it."""
        turns = [event for event in self.events if event.type != "changed"]
        return [pair for pair in pairwise(turns) if pair[0].type == "closed"]
