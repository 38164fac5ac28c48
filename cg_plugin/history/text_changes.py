"""Describe how a branch changed an item's texts, for the `diff` command."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from cg_plugin.files.names import parent
from cg_plugin.history.changes import Change
from cg_plugin.history.text_comparison import first_difference, without_layout
from cg_plugin.model import Attempt, Event, Item, Text
from cg_plugin.text import shorten

_EXCERPT_WIDTH = 200


def text_changes(old: Item, new: Item) -> Iterator[Change]:
    """Yield the item's move and its changes of text. Changes of formatting alone are ignored."""
    change = partial(Change, id=new.id, title=new.title)
    if (old_folder := parent(parent(old.path))) != (new_folder := parent(parent(new.path))):
        yield change("moved", old=old_folder or ".", new=new_folder or ".")
    texts: list[tuple[str, str | None, Text | str | None, Text | str | None]] = [
        ("retitled", None, old.title, new.title),
        ("description", None, old.description, new.description),
        ("conclusion", None, old.conclusion, new.conclusion),
    ]
    texts += [("claim", a.id, earlier.claim, a.claim) for a in new.attempts if (earlier := old.attempt(a.id))]
    for event, attempt_id, before, after in texts:
        if without_layout(_text(before)) != without_layout(_text(after)):
            old_excerpt, new_excerpt = first_difference(_text(before), _text(after), _EXCERPT_WIDTH)
            yield change(event, attempt=attempt_id, old=old_excerpt, new=new_excerpt)
    for each in _added(_event_texts(old.events), _event_texts(new.events)):
        yield change("event", new=shorten(each, _EXCERPT_WIDTH))
    for attempt in new.attempts:
        for event, text in _attempt_changes(old.attempt(attempt.id), attempt):
            yield change(event, attempt=attempt.id, new=shorten(text, _EXCERPT_WIDTH))


def _attempt_changes(old_attempt: Attempt | None, attempt: Attempt) -> Iterator[tuple[str, str]]:
    """Yield the event name and the text of each entry that was added to the attempt or dropped from it."""
    # An event that only repeats a new refutation is skipped, because the refutation is already reported.
    reason = (
        attempt.refutation.text
        if attempt.refutation and not (old_attempt and old_attempt.refutation)
        else None
    )
    events = _event_texts([event for event in attempt.events if event.text != reason])
    yield from (
        ("event", each) for each in _added(_event_texts(old_attempt.events) if old_attempt else [], events)
    )
    results = [[test.summary for test in each.tests] if each else [] for each in (old_attempt, attempt)]
    yield from (("test", each) for each in _added(*results))
    if old_attempt:
        yield from (("code", each) for each in _added(_code_files(old_attempt), _code_files(attempt)))
        yield from (("dropped", each) for each in _added(_entries(attempt), _entries(old_attempt)))


def _code_files(attempt: Attempt) -> list[str]:
    return [ref.file for ref in attempt.code]


def _entries(attempt: Attempt) -> list[str]:
    return [*_event_texts(attempt.events), *(test.summary for test in attempt.tests), *_code_files(attempt)]


def _event_texts(events: Sequence[Event]) -> list[str]:
    return [
        f"{by}: {each.text}" if (by := each.verdict or each.actor) else each.text
        for each in events
        if each.text
    ]


def _added(before: list[str], after: list[str]) -> Iterator[str]:
    """Yield the texts in `after` that are not in `before`, counting duplicates and ignoring formatting."""
    known = Counter(map(without_layout, before))
    for text in filter(None, after):
        known[without_layout(text)] -= 1
        if known[without_layout(text)] < 0:
            yield text


def _text(value: Text | str | None) -> str:
    return value.text if isinstance(value, Text) else value or ""
