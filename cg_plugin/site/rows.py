"""What a table of items needs to know of them: its columns, and what its filters can choose from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from cg_plugin.history.changes import Change
from cg_plugin.history.dates import written_days
from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.model import Item, is_finished
from cg_plugin.parse.fields import bare
from cg_plugin.site.proof import how_sure
from cg_plugin.site.views import ItemView
from cg_plugin.text import natural, shorten

DATES = ("opened", "changed", "closed")
# The names that the address has for other things.
_TAKEN = {"q", "sort", "rows", "status", "module", "priority", "proof", "from", "to", "date", "csv", *DATES}
_CHOICES = 50


class OwnField(NamedTuple):
    """A field of the team's own. With too many values to choose from, it has none."""

    key: str
    name: str
    values: list[str]


def columns(views: Sequence[ItemView], has_proof: bool) -> tuple[str, ...]:
    """Those that some row has a value for."""
    found = {
        "priority": any(view.priority.label for view in views),
        "attempts": any(view.item.attempts for view in views),
        **{name: any(getattr(view.dates, name) for view in views) for name in DATES},
        "proof": has_proof and any(how_sure(view.item) for view in views),
    }
    return tuple(name for name, is_used in found.items() if is_used)


def own_values(item: Item) -> dict[str, list[str]]:
    """By the field's name in the address. A list has each of its parts."""
    found: dict[str, list[str]] = {}
    for field in item.fields:
        if field.key is None and (value := bare(field.value)):
            listed = re.sub(r"^\[([^\[\]]*)\]$", r"\1", LINK.sub(r"\2", value[:400]))
            # A comma between figures is a number's.
            parts = (bare(part.removeprefix("- ")) for part in re.split(r",(?!\d)|(?<!\d),|[，、\n]", listed))
            found.setdefault(_key(field.name), []).extend(shorten(part) for part in parts if part)
    return found


def own_fields(views: Sequence[ItemView]) -> list[OwnField]:
    """The most used first."""
    values: dict[str, list[str]] = {}
    for view in views:
        for key, each in own_values(view.item).items():
            values.setdefault(key, []).extend(each)
    names = {_key(field.name): field.name for view in reversed(views) for field in view.item.fields}
    found = []
    for key in sorted(values, key=lambda key: -len(values[key])):
        distinct = {value.lower(): value for value in reversed(values[key])}.values()
        found.append(
            OwnField(key, names[key], sorted(distinct, key=natural) if len(distinct) <= _CHOICES else [])
        )
    return found


def _key(name: str) -> str:
    return f"field-{name.lower()}" if name.lower() in _TAKEN else name.lower()


def turn(change: Change) -> str:
    """`opened`, `closed` or `reopened`; for any other change, `changed`."""
    if change.event in ("status", "closed") and is_finished(change.new) != is_finished(change.old):
        return "closed" if is_finished(change.new) else "reopened"
    return "opened" if change.event == "opened" else "changed"


def days(view: ItemView, changes: Sequence[Change]) -> list[tuple[str, str]]:
    """Each turn in its life, with its day. Written days need no git."""
    found = [(turn(change), change.day) for change in changes]
    found += [(name, day) for name, day in zip(DATES, view.dates, strict=False) if day]
    found += [("changed", day) for day in written_days(view.item)]
    return sorted(set(found))
