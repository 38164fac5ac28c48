"""Show each date in a record only once.

A field that holds only a date moves to the summary line of the item or attempt. A field that has other words too is
shown in full, and its date is left out of the summary line.
"""

from __future__ import annotations

from cg_plugin.history.written_dates import day_in, only_day
from cg_plugin.model import Attempt, Field, Item, is_finished
from cg_plugin.vocabulary import EMPTY


def other_fields(owner: Item | Attempt) -> list[Field]:
    """Return the fields that the page does not already show in full somewhere else."""
    if isinstance(owner, Item):
        keys = ["date", "changed", "closed"] if is_finished(owner.status) else ["date", "changed"]
    else:
        keys = ["date", "refuted_on"] if owner.status == "Refuted" else ["date"]
    return [
        field
        for field in owner.fields
        if not field.absorbed and field.value and field.value not in EMPTY
        if not (field.key == "imported" and isinstance(owner, Item) and owner.imported_from)
        if not (field.key in keys and only_day(field.value) and owner.field(field.key) is field)
    ]


def summary_day(owner: Item | Attempt, key: str, day: str | None) -> str | None:
    """Return the day for the summary line, or None if the page already shows it as part of a longer text."""
    if not day:
        return None
    texts = [field.value for field in other_fields(owner) if field.key == key]
    if isinstance(owner, Attempt) and key == "date" and not only_day(owner.title):
        texts.append(owner.title or "")
    elif isinstance(owner, Attempt) and key == "refuted_on":
        texts += [event.actor or "" for event in owner.events if event.verdict == "Refuted"]
    return None if day in map(day_in, texts) else day
