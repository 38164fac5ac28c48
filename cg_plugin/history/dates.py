"""Work out an item's dates. A date written in the record takes precedence over the date of a commit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from cg_plugin.history.changes import Change
from cg_plugin.history.replay import Version
from cg_plugin.model import Attempt, Item, is_finished

_DATE = re.compile(r"(?<!\d)(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?!\d)日?")


class Dates(NamedTuple):
    """An item's dates as YYYY-MM-DD. `since` is the day on which the item got its current status."""

    opened: str | None
    changed: str | None
    closed: str | None
    since: str | None


class ItemHistory(NamedTuple):
    dates: Dates
    # For each attempt id, the day on which it was started and the day on which it was refuted.
    attempts: dict[str, tuple[str | None, str | None]]
    # The changes, oldest first. Each has the item's current id, title and path.
    changes: list[Change]


def item_history(item: Item, version: Version | None) -> ItemHistory:
    """Return an item's dates and changes. `version` is the item as it was last committed, if it ever was."""
    closed = _day_in_field(item, "closed") if is_finished(item.status) else None
    opened, changed = _day_in_field(item, "date"), _day_in_field(item, "changed")
    if not version:
        attempts = {each.id: _attempt_days(each, None, []) for each in item.attempts}
        return ItemHistory(Dates(opened, changed, closed, None), attempts, [])
    changes = [replace(c, id=item.id, title=item.title, path=item.path) for c in version.changes]
    changes = [change for change in changes if change.event != "cited"]
    committed = version.item
    opening = next((change for change in changes if change.event == "opened"), None)
    status_changes = [change for change in changes if change.event in ("status", "closed")]
    closing = _last(
        [change for change in status_changes if is_finished(change.new) and not is_finished(change.old)]
    )
    status_change = _last([change for change in status_changes if change.new == item.status]) or opening
    is_committed = committed.status == item.status
    opened = _apply_written_day(opened, opening)
    closed = _apply_written_day(closed, closing if is_committed and is_finished(item.status) else None)
    attempts = {each.id: _attempt_days(each, committed.attempt(each.id), changes) for each in item.attempts}
    since = status_change.day if status_change and is_committed else None
    if since and status_change is opening:
        # The item already had this status when it was first committed, but cannot have had it before its last
        # attempt.
        since = max([since, *written_days(item)])
    return ItemHistory(Dates(opened, changed or version.changed, closed, since), attempts, changes)


def written_days(item: Item) -> list[str]:
    """Return the days on which the item's attempts were started or refuted, as written in the record."""
    return [day for each in item.attempts for day in _attempt_days(each, None, []) if day]


def _attempt_days(
    attempt: Attempt, committed: Attempt | None, changes: list[Change]
) -> tuple[str | None, str | None]:
    """Return the days on which the attempt was started and refuted.

    This also updates `changes` with the dates that the record gives.
    """
    started_on = _day_in_field(attempt, "date") or day_in(attempt.title)
    refuted_on = None
    if attempt.status == "Refuted":
        event_days = (day_in(event.actor) for event in attempt.events if event.verdict == "Refuted")
        refuted_on = _day_in_field(attempt, "refuted_on") or next(event_days, None)
    if not committed:
        return started_on, refuted_on
    attempt_changes = [change for change in changes if change.attempt == attempt.id]
    start = _last([change for change in attempt_changes if change.event == "attempt"])
    opening = next((change for change in changes if change.event == "opened"), None)
    # An attempt with no start of its own was committed together with its item. If the item is older than that
    # commit, only a written date can say when the attempt started.
    if not start and opening and (started_on or not opening.written_day):
        start = replace(opening, event="attempt", attempt=attempt.id, new=None)
        if started_on and started_on != start.day:
            changes.append(start)
    refutation = _refutation(attempt_changes) if committed.status == attempt.status == "Refuted" else None
    return _apply_written_day(started_on, start), _apply_written_day(refuted_on, refutation)


def _refutation(changes: list[Change]) -> Change | None:
    """Return the first refutation since the attempt last had another verdict.

    Adding a second refuting attempt later does not change the date of the refutation.
    """
    last_other = max((index for index, change in enumerate(changes) if change.event != "refuted"), default=-1)
    refutations = changes[last_other + 1 :] or [change for change in changes if change.event == "refuted"]
    return refutations[0] if refutations else None


def _apply_written_day(written: str | None, change: Change | None) -> str | None:
    """Return the written day if there is one, and store it in the change. Otherwise return the change's day."""
    if change and written:
        change.written_day = written
    return written or (change.day if change else None)


def _last(changes: Sequence[Change]) -> Change | None:
    return changes[-1] if changes else None


def _day_in_field(record: Item | Attempt, key: str) -> str | None:
    found = record.field(key)
    return day_in(found.value) if found else None


def day_in(text: str | None) -> str | None:
    """Return the first date in the text. Only year-first forms count, because 03/04/2026 is ambiguous."""
    match = _DATE.search(text[:200]) if text else None
    try:
        return date(*map(int, match.groups())).isoformat() if match else None
    except ValueError:
        return None


def only_day(text: str | None) -> str | None:
    """Return the date in the text, provided that the text contains no other words."""
    return None if re.search(r"[^\W_]", _DATE.sub("", text or "", count=1)) else day_in(text)
