"""What else a reviewer needs to hear of a branch: the texts that it gave an item."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from cg_plugin.history.changes import Change
from cg_plugin.history.text_comparison import first_difference, without_layout
from cg_plugin.model import Attempt, Event, Item, Text
from cg_plugin.sources.names import parent
from cg_plugin.text import shorten

_WIDTH = 200


def details(old: Item, new: Item) -> Iterator[Change]:
    change = partial(Change, id=new.id, title=new.title)
    if (was := parent(parent(old.path))) != (now := parent(parent(new.path))):
        yield change("moved", old=was or ".", new=now or ".")
    texts: list[tuple[str, str | None, Text | str | None, Text | str | None]] = [
        ("retitled", None, old.title, new.title),
        ("description", None, old.description, new.description),
        ("conclusion", None, old.conclusion, new.conclusion),
    ]
    texts += [("claim", a.id, earlier.claim, a.claim) for a in new.attempts if (earlier := old.attempt(a.id))]
    for event, attempt_id, before, after in texts:
        if without_layout(_text(before)) != without_layout(_text(after)):
            said, says = first_difference(_text(before), _text(after), _WIDTH)
            yield change(event, attempt=attempt_id, old=said, new=says)
    for each in _added(_events(old.events), _events(new.events)):
        yield change("event", new=shorten(each, _WIDTH))
    for attempt in new.attempts:
        for event, text in _of(old.attempt(attempt.id), attempt):
            yield change(event, attempt=attempt.id, new=shorten(text, _WIDTH))


def _of(was: Attempt | None, attempt: Attempt) -> Iterator[tuple[str, str]]:
    # One that repeats a new refutation is told as that.
    reason = attempt.refutation.text if attempt.refutation and not (was and was.refutation) else None
    events = _events([event for event in attempt.events if event.text != reason])
    yield from (("event", each) for each in _added(_events(was.events) if was else [], events))
    results = [[test.summary for test in each.tests] if each else [] for each in (was, attempt)]
    yield from (("test", each) for each in _added(*results))
    if was:
        yield from (("code", each) for each in _added(_code(was), _code(attempt)))
        yield from (("dropped", each) for each in _added(_entries(attempt), _entries(was)))


def _code(attempt: Attempt) -> list[str]:
    return [ref.file for ref in attempt.code]


def _entries(attempt: Attempt) -> list[str]:
    return [*_events(attempt.events), *(test.summary for test in attempt.tests), *_code(attempt)]


def _events(events: Sequence[Event]) -> list[str]:
    return [
        f"{by}: {each.text}" if (by := each.verdict or each.actor) else each.text
        for each in events
        if each.text
    ]


def _added(before: list[str], after: list[str]) -> Iterator[str]:
    known = Counter(map(without_layout, before))
    for text in filter(None, after):
        known[without_layout(text)] -= 1
        if known[without_layout(text)] < 0:
            yield text


def _text(value: Text | str | None) -> str:
    return value.text if isinstance(value, Text) else value or ""
