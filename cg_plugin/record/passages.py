"""All that a record says in Markdown, piece by piece."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cg_plugin.model import Attempt, Entry, Field, Item, Section, Text
from cg_plugin.record.prose import Passage


def item_passages(item: Item) -> Iterator[Passage]:
    """Also those of its attempts."""
    yield from _texts((item.note, item.description, item.conclusion, *item.sections))
    yield from field_passages(item.fields)
    yield from ((event.location.line, event.text) for event in item.events)
    for attempt in item.attempts:
        yield from attempt_passages(attempt)
        yield from field_passages(attempt.fields)


def attempt_passages(attempt: Attempt) -> Iterator[Passage]:
    """But for its fields."""
    yield from _texts((attempt.claim, attempt.reproduction, *attempt.notes))
    yield from ((event.location.line, event.text) for event in attempt.events)
    yield from ((ref.location.line, ref.summary) for ref in attempt.code)
    yield from ((each.line, each.summary) for each in (*attempt.tests, *attempt.traces))


def index_passages(
    description: Text | None, sections: list[Section], entries: Iterable[Entry]
) -> Iterator[Passage]:
    return _texts((description, *sections, *(entry.summary for entry in entries)))


def field_passages(fields: list[Field]) -> Iterator[Passage]:
    return ((field.line, field.value) for field in fields)


def _texts(texts: Iterable[Text | Section | None]) -> Iterator[Passage]:
    return ((text.line, text.text) for text in texts if text)
