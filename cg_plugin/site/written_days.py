"""A date that is written in a record is shown once: in the line of dates, or else among its own words."""

from __future__ import annotations

from cg_plugin.history.dates import day_in, only_day
from cg_plugin.model import Attempt, Field, Item, is_finished
from cg_plugin.vocabulary import EMPTY


def other_fields(owner: Item | Attempt) -> list[Field]:
    """The fields that the page does not already show in full in a place of their own."""
    if isinstance(owner, Item):
        keys = ["date", "changed", *["closed"] * is_finished(owner.status)]
    else:
        keys = ["date", *["refuted_on"] * (owner.status == "Refuted")]
    return [
        field
        for field in owner.fields
        if not field.absorbed and field.value and field.value not in EMPTY
        if not (field.key in keys and only_day(field.value) and owner.field(field.key) is field)
    ]


def untold(owner: Item | Attempt, key: str, day: str | None) -> str | None:
    """The day, unless it is written with more words, and so is shown where they are."""
    if not day:
        return None
    texts = [field.value for field in other_fields(owner) if field.key == key]
    if isinstance(owner, Attempt) and key == "date" and not only_day(owner.title):
        texts.append(owner.title or "")
    elif isinstance(owner, Attempt) and key == "refuted_on":
        texts += [event.actor or "" for event in owner.events if event.verdict == "Refuted"]
    return None if day in map(day_in, texts) else day
