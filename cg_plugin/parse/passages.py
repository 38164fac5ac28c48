"""List the Markdown texts of a record with their line numbers, so that their links can be found."""

from __future__ import annotations

from collections.abc import Iterable

from cg_plugin.model import Entry, Field, Item, Section, Text
from cg_plugin.parse.prose import Passage


def item_passages(item: Item) -> list[Passage]:
    """Return the passages of an item and of its attempts."""
    found = _texts((item.note, item.description, item.conclusion, *item.sections))
    found += field_passages(item.fields)
    found += [(event.location.line, event.text) for event in item.events]
    for attempt in item.attempts:
        found += _texts((attempt.claim, attempt.reproduction, *attempt.notes))
        found += [(event.location.line, event.text) for event in attempt.events]
        found += [(ref.location.line, ref.summary) for ref in attempt.code]
        found += [(each.line, each.summary) for each in attempt.tests + attempt.traces]
        found += field_passages(attempt.fields)
    return found


def index_passages(
    description: Text | None, sections: list[Section], entries: Iterable[Entry]
) -> list[Passage]:
    return _texts((description, *sections, *(entry.summary for entry in entries)))


def field_passages(fields: list[Field]) -> list[Passage]:
    return [(field.line, field.value) for field in fields]


def _texts(texts: Iterable[Text | Section | None]) -> list[Passage]:
    return [(text.line, text.text) for text in texts if text]
