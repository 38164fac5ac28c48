"""Decide which value each field of one record has, when a field may be empty, struck out or repeated."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cg_plugin.messages import Message
from cg_plugin.model import Field, Problem
from cg_plugin.parse import value_kinds as kinds
from cg_plugin.parse.field_lines import RawField
from cg_plugin.parse.field_table import Owner
from cg_plugin.parse.problems import Problems, RuleProblem
from cg_plugin.parse.struck_out import without_struck_out
from cg_plugin.text import shorten
from cg_plugin.vocabulary import EMPTY, PLACEHOLDERS, fold


class FieldValues(NamedTuple):
    # The field that gives each key its value.
    by_key: Mapping[str, RawField]
    # The keys that have two different values.
    conflicting: frozenset[str]
    problems: Problems

    def value(self, key: str) -> str:
        """Return the value of a field, or "" if it has none."""
        return self.by_key[key].value if key in self.by_key else ""


def resolve_fields(path: str, fields: Sequence[RawField]) -> FieldValues:
    """Choose the first value of each field. A short field that has two different values gets neither."""
    by_key: dict[str, RawField] = {}
    conflicting: set[str] = set()
    problems: Problems = []
    for field in fields:
        if field.spec is None or _is_empty(field):
            continue
        key, kind = field.spec.key, field.spec.kind
        first = by_key.get(key)
        if first is None or not without_struck_out(first.value):
            by_key[key] = field
        elif key not in conflicting and _contradicts(field, first, kind):
            conflicting.add(key)
            problems.append(_conflict(path, first, field))
    for key in conflicting:
        if by_key[key].is_short:
            del by_key[key]
    return FieldValues(by_key, frozenset(conflicting), problems)


def _is_empty(field: RawField) -> bool:
    if field.kind is kinds.STATUS and (field.value in PLACEHOLDERS or "~~" in field.value):
        # Somebody meant to give a status, so this is an invalid status and not a missing one.
        return False
    value = without_struck_out(field.value)
    return not value or value in EMPTY


def _contradicts(field: RawField, first: RawField, kind: kinds.ValueKind) -> bool:
    if not without_struck_out(field.value) or kind.meaning(first.value) == kind.meaning(field.value):
        return False
    # Dates and reasons have several names, and `Opened` may well differ from `Reported`.
    return kind.is_short or fold(first.name) == fold(field.name)


def _conflict(path: str, first: RawField, second: RawField) -> RuleProblem:
    message = Message(
        "conflicting-field.twice",
        "{name} is given twice: '{first}', then '{second}'.",
        name=second.name,
        first=shorten(first.value),
        second=shorten(second.value),
    )
    remedy = Message("conflicting-field.twice.remedy", "Keep the right one.")
    return "conflicting-field", Problem(second.to_model(path), message, remedy, first.to_model(path))


def model_field(path: str, field: RawField, owner: Owner, unknown: frozenset[str]) -> Field:
    """Return a field for the model. It is absorbed if an attribute of its record holds all that it says.

    `unknown` has the keys whose values are invalid or in conflict.
    """
    spec = field.spec
    absorbed = (
        spec is not None
        and spec.has_attribute
        and owner in spec.owner
        and spec.key not in unknown
        and without_struck_out(field.value) == field.value
        and not spec.kind.has_remark(field.value[:300])
    )
    return field.to_model(path, absorbed)
