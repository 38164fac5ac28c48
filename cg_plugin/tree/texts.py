"""List the Markdown texts of an item, for search and for finding mentions."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.files import names
from cg_plugin.model import Attempt, Field, Item
from cg_plugin.parse.field_table import Owner, spec_of


def item_texts(item: Item) -> Iterator[str]:
    """Yield the texts of an item outside its attempts."""
    yield from (text.text for text in (item.conclusion, item.description, item.note) if text)
    yield from (f"{section.title}\n{section.text}" for section in item.sections)
    yield from (event.text for event in item.events)
    yield from _searchable_values(item.fields, Owner.ITEM)


def attempt_texts(attempt: Attempt) -> list[str]:
    """Return the texts of an attempt, without those of its evidence files."""
    prose = attempt.claim, attempt.refutation, attempt.reproduction, *attempt.notes
    return [
        *[text.text for text in prose if text],
        *[f"`{ref.written}` {ref.summary}" for ref in attempt.code],
        *[event.text for event in attempt.events],
        *_searchable_values(attempt.fields, Owner.ATTEMPT),
        *[evidence.summary for evidence in attempt.tests + attempt.traces],
        *([attempt.title] if attempt.title else []),
    ]


def evidence_texts(attempt: Attempt) -> Iterator[str]:
    """Yield the content of an attempt's evidence files. A file that is not Markdown becomes a code block."""
    for evidence in (*attempt.tests, *attempt.traces):
        if evidence.content:
            yield (
                evidence.content
                if names.is_markdown(evidence.file or "")
                else f"~~~~\n{evidence.content}\n~~~~"
            )


def _searchable_values(fields: list[Field], owner: Owner) -> Iterator[str]:
    """Yield the values of a team's own fields, and of those that the field table marks as searchable."""
    for field in fields:
        spec = spec_of(field)
        # A citation is shown wherever it stands. Any other field has a meaning only in its owner.
        if spec is None or (spec.searchable and (spec.kind.is_citation or owner in spec.owner)):
            yield field.value
