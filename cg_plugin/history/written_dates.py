"""Read the dates that a record gives, and describe how they differ between two versions of it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from functools import partial

from cg_plugin.history.changes import Change
from cg_plugin.model import Attempt, Item, is_finished
from cg_plugin.parse.citations import cited_commits
from cg_plugin.vocabulary import TRACKER_EVENT_KEYS, fold

_DATE = re.compile(r"(?<!\d)(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?!\d)日?")


def date_changes(old: Item | None, new: Item) -> Iterator[Change]:
    """Yield a change for each date that was written, edited or erased. No page lists these changes.

    The event `date` gives the day on which the item was opened or the attempt was started. `closed_on`,
    `refuted_on` and `updated_on` give the day of the closing, the refutation and the last edit. `reopening` says
    that the item was closed on the day `old` and reopened on the day `new`.
    """
    change = partial(Change, id=new.id, title=new.title)
    before, after = written_days(old) if old else {}, written_days(new)
    for (event, attempt_id), day in after.items():
        if day != (old_day := before.get((event, attempt_id))):
            yield change(event, attempt=attempt_id, old=old_day, new=day)
    known = reopenings(old) if old else {}
    for source, (closed, reopened) in reopenings(new).items():
        if source not in known:
            yield change("reopening", old=closed, new=reopened, source=source)


def written_days(item: Item) -> dict[tuple[str, str | None], str | None]:
    """Return each date that the record can give, keyed by its event in `date_changes` and the attempt's id."""
    days: dict[tuple[str, str | None], str | None] = {
        ("date", None): _day_in_field(item, "date"),
        ("closed_on", None): _day_in_field(item, "closed"),
        ("updated_on", None): _day_in_field(item, "changed"),
    }
    for attempt in item.attempts:
        days["date", attempt.id] = _started_on(attempt)
        days["refuted_on", attempt.id] = _refuted_on(attempt)
    return days


def reopenings(item: Item) -> dict[str, tuple[str | None, str | None]]:
    """Return the days of each closing that was undone and of its reopening, oldest first.

    The key names the source, and stays the same when the record grows or a day is corrected.
    """
    found = {f"tracker {number}": days for number, days in enumerate(_tracker_reopenings(item))}
    tracked = [(closed, reopened) for closed, reopened in found.values() if closed and reopened]
    for attempt_id, fixed, reverted in _reverted_fixes(item) if item.imported_from else ():
        # If the tracker reopened the bug around the same time, that is the same reopening.
        if not any(closed <= reverted and fixed <= reopened for closed, reopened in tracked):
            found[f"revert {attempt_id}"] = (fixed, reverted)
    return dict(sorted(found.items(), key=lambda pair: pair[1][1] or pair[1][0] or ""))


def _tracker_reopenings(item: Item) -> Iterator[tuple[str | None, str | None]]:
    events = [*item.events, *(event for attempt in item.attempts for event in attempt.events)]
    closed = None
    for event in sorted(events, key=lambda event: event.location.line):
        meaning = TRACKER_EVENT_KEYS.get(fold(event.text.partition("\n")[0][:80]))
        if meaning == "closed":
            closed = day_in(event.actor)
        elif meaning == "reopened":
            yield closed, day_in(event.actor)
            closed = None


def _reverted_fixes(item: Item) -> Iterator[tuple[str, str, str]]:
    """Yield the id, the day and the revert's day of each fix whose revert left the bug without a fix."""
    last_closing = _day_in_field(item, "closed") if is_finished(item.status) else None
    for attempt in item.attempts:
        if attempt.status != "Refuted" or not cited_commits(attempt):
            continue
        fixed, reverted = _started_on(attempt), _refuted_on(attempt)
        if not fixed or not reverted or reverted > (last_closing or reverted):
            continue
        later = (each for each in item.attempts if each.number > attempt.number)
        if not any((_started_on(each) or reverted) < reverted for each in later):
            yield attempt.id, fixed, reverted


def _started_on(attempt: Attempt) -> str | None:
    return _day_in_field(attempt, "date") or day_in(attempt.title)


def _refuted_on(attempt: Attempt) -> str | None:
    event_days = (day_in(event.actor) for event in attempt.events if event.verdict == "Refuted")
    return _day_in_field(attempt, "refuted_on") or next(filter(None, event_days), None)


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
