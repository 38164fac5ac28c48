"""An item's days: those written in its record, and else those of its changes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from cg_plugin.history.changes import Change
from cg_plugin.history.replay import Version
from cg_plugin.model import Attempt, Item, is_finished

_DATE = re.compile(r"(?<!\d)(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?!\d)日?")


class Dates(NamedTuple):
    """Days as YYYY-MM-DD. `since` is when the item took its present status."""

    opened: str | None
    changed: str | None
    closed: str | None
    since: str | None


class ItemHistory(NamedTuple):
    dates: Dates
    # For each attempt: when it appeared, and when it was refuted.
    attempts: dict[str, tuple[str | None, str | None]]
    # Oldest first, with today's id, title and path.
    changes: list[Change]


def item_history(item: Item, version: Version | None) -> ItemHistory:
    """`version` is the item as it was last committed."""
    closed = _written(item, "closed") if is_finished(item.status) else None
    opened, changed = _written(item, "date"), _written(item, "changed")
    if not version:
        attempts = {each.id: _attempt_days(each, None, []) for each in item.attempts}
        return ItemHistory(Dates(opened, changed, closed, None), attempts, [])
    changes = [replace(c, id=item.id, title=item.title, path=item.path) for c in version.changes]
    changes, was = [change for change in changes if change.event != "cited"], version.item
    opening = next((change for change in changes if change.event == "opened"), None)
    statuses = [change for change in changes if change.event in ("status", "closed")]
    closing = _last(
        [change for change in statuses if is_finished(change.new) and not is_finished(change.old)]
    )
    taken = _last([change for change in statuses if change.new == item.status]) or opening
    is_committed = was.status == item.status
    opened = _day(opened, opening)
    closed = _day(closed, closing if is_committed and is_finished(item.status) else None)
    attempts = {each.id: _attempt_days(each, was.attempt(each.id), changes) for each in item.attempts}
    since = taken.day if taken and is_committed else None
    if since and taken is opening:
        # It came into git with this status, which it did not have before its last attempt.
        since = max([since, *written_days(item)])
    return ItemHistory(Dates(opened, changed or version.changed, closed, since), attempts, changes)


def written_days(item: Item) -> list[str]:
    """When its attempts began and fell, as far as the record says."""
    return [day for each in item.attempts for day in _attempt_days(each, None, []) if day]


def _attempt_days(
    attempt: Attempt, was: Attempt | None, changes: list[Change]
) -> tuple[str | None, str | None]:
    written, fell = _written(attempt, "date") or day_in(attempt.title), None
    if attempt.status == "Refuted":
        in_event = (day_in(event.actor) for event in attempt.events if event.verdict == "Refuted")
        fell = _written(attempt, "refuted_on") or next(in_event, None)
    if not was:
        return written, fell
    own = [change for change in changes if change.attempt == attempt.id]
    start = _last([change for change in own if change.event == "attempt"])
    opening = next((change for change in changes if change.event == "opened"), None)
    # It came with its item. If that is older than its commit, only a written day says when.
    if not start and opening and (written or not opening.written):
        start = replace(opening, event="attempt", attempt=attempt.id, new=None)
        changes += [start] if written and written != start.day else []
    fall = next(_falls(own), None) if was.status == attempt.status == "Refuted" else None
    return _day(written, start), _day(fell, fall)


def _falls(own: list[Change]) -> Iterator[Change]:
    """Since it last had another verdict. A further refuter does not make it fall again."""
    stood = max((at for at, change in enumerate(own) if change.event != "refuted"), default=-1)
    return iter(own[stood + 1 :] or [change for change in own if change.event == "refuted"])


def _day(written: str | None, change: Change | None) -> str | None:
    """A written day becomes the change's too."""
    if change and written:
        change.written = written
    return written or (change.day if change else None)


def _last(changes: Sequence[Change]) -> Change | None:
    return changes[-1] if changes else None


def _written(record: Item | Attempt, key: str) -> str | None:
    found = record.field(key)
    return day_in(found.value) if found else None


def day_in(text: str | None) -> str | None:
    """The first date in the text. Only year-first forms count: 03/04/2026 is two different days."""
    match = _DATE.search(text[:200]) if text else None
    try:
        return date(*map(int, match.groups())).isoformat() if match else None
    except ValueError:
        return None


def only_day(text: str | None) -> str | None:
    """The date, if the text has no other words."""
    return None if re.search(r"[^\W_]", _DATE.sub("", text or "", count=1)) else day_in(text)
