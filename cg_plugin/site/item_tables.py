"""Work out the columns of a table of items, and the values that its filters use."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.model import Item
from cg_plugin.parse.values import plain_value
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.views import ItemView
from cg_plugin.text import natural, shorten

DATES = ("opened", "changed", "closed")
# These query parameters already have a meaning, so a custom field with such a name gets a prefix.
_RESERVED_PARAMETERS = {
    "q",
    "sort",
    "rows",
    "status",
    "module",
    "priority",
    "proof",
    "release",
    "imported",
    "from",
    "to",
    "date",
    "csv",
    *DATES,
}
_MAX_CHOICES = 50


class CustomField(NamedTuple):
    """A filter for a field that the team defined. `values` is empty if there are too many for a drop-down list."""

    key: str
    name: str
    values: list[str]


def columns(views: Sequence[ItemView], catalog: Catalog) -> tuple[str, ...]:
    """Return the optional columns for which at least one item has a value."""
    found = {
        "priority": any(view.priority.label for view in views),
        "attempts": any(view.item.attempts for view in views),
        "opened": any(view.dates.opened for view in views),
        "changed": any(view.events for view in views),
        "closed": any(view.dates.closed for view in views),
        "release": any(view.item.path in catalog.releases.by_item for view in views),
        "proof": any(catalog.fix_state(view.item) for view in views),
    }
    return tuple(name for name, is_used in found.items() if is_used)


def custom_values_of(item: Item) -> dict[str, list[str]]:
    """Return the values of an item's custom fields, keyed by query parameter. A list is split into elements."""
    found: dict[str, list[str]] = {}
    for field in item.fields:
        if field.key is None and (value := plain_value(field.value)):
            listed = re.sub(r"^\[([^\[\]]*)\]$", r"\1", LINK.sub(r"\2", value[:400]))
            # A comma between two digits is part of a number.
            parts = (
                plain_value(part.removeprefix("- "))
                for part in re.split(r",(?!\d)|(?<!\d),|[，、\n]", listed)
            )
            found.setdefault(_parameter(field.name), []).extend(shorten(part) for part in parts if part)
    return found


def custom_fields(views: Sequence[ItemView]) -> list[CustomField]:
    """Return the custom fields of these items, the most used first."""
    values: dict[str, list[str]] = {}
    for view in views:
        for key, each in custom_values_of(view.item).items():
            values.setdefault(key, []).extend(each)
    names = {_parameter(field.name): field.name for view in reversed(views) for field in view.item.fields}
    found = []
    for key in sorted(values, key=lambda key: -len(values[key])):
        distinct = {value.lower(): value for value in reversed(values[key])}.values()
        found.append(
            CustomField(
                key, names[key], sorted(distinct, key=natural) if len(distinct) <= _MAX_CHOICES else []
            )
        )
    return found


def _parameter(name: str) -> str:
    return f"field-{name.lower()}" if name.lower() in _RESERVED_PARAMETERS else name.lower()
