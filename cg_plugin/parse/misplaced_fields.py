"""The near misses that concern fields: a misspelled name, the wrong record, or a field inside prose.

The field table says which fields are looked for, and by which names.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from cg_plugin.messages import Message
from cg_plugin.model import STATUSES, Field, Location, Text
from cg_plugin.parse import value_kinds as kinds
from cg_plugin.parse.excerpt import LITERAL, Excerpt
from cg_plugin.parse.field_table import BY_KEY, BY_SPELLING, FIELDS, REASON, FieldSpec, Owner, citation_named
from cg_plugin.parse.problems import RuleProblem, unread_structure
from cg_plugin.parse.struck_out import is_in_force
from cg_plugin.parse.values import read_status
from cg_plugin.text import nearest, shorten
from cg_plugin.vocabulary import fold

# Citations are left out, because they count only at the start of a line. See `citations_in_text`.
_WATCHED = {spec.key: spec for spec in FIELDS if spec.near_miss_names and not spec.kind.is_citation}
_BY_NAME = {fold(name): spec for spec in _WATCHED.values() for name in spec.near_miss_names}
# `RefutedBy` is also found as `Refuted by`, `refuted-by` and `refuted_by`.
_NAMES = "|".join(
    r"[\s_-]?".join(map(re.escape, re.split(r" |(?<=[a-z])(?=[A-Z])", name)))
    for spec in _WATCHED.values()
    for name in spec.near_miss_names
)
_WITH_COLON = re.compile(
    rf"(?m)(?<![A-Za-z])((?i:{_NAMES}))\**\s?[:：]\**\s*+(.{{1,200}}?)(?=$|\s\**[A-Z]\w+\**:)"
)
_WITHOUT_COLON = re.compile(rf"(?m)^\W{{0,4}}((?i:{_NAMES}))\**(?: ?[-–—=>;→]+ ?| )(.{{1,40}})$")
_LABELLED_LINE = re.compile(r"(?m)^(?:[-*+] )?[*_]{0,2}([^\W\d_]{2,40})[*_]{0,2} ?[:：][*_]{0,2} *(.+)")


def _owner(kind: str) -> Owner:
    """Here and below, `kind` is the kind of an item, or "attempt"."""
    return Owner.ATTEMPT if kind == "attempt" else Owner.ITEM


def _is_valid(spec: FieldSpec, value: str, kind: str) -> bool:
    if spec.kind is not kinds.STATUS:
        return bool(spec.kind.is_valid(value))
    status, has_remark = read_status(value)
    return status in STATUSES[kind] and (kind == "attempt" or not has_remark)


def misnamed_or_misplaced_fields(fields: list[Field], kind: str) -> Iterator[RuleProblem]:
    """Warn of a custom field that was probably meant as one of ours, and of ours in the wrong record."""
    given = {field.key for field in fields}
    for field in fields:
        if field.key is None:
            meant = _intended_field(field.name, field.value, kind)
            if meant and meant.key not in given:
                yield _misnamed(field, meant)
        elif (
            (spec := _WATCHED.get(field.key))
            and _owner(kind) not in spec.owner
            and spec.warn_if_misplaced
            and _is_valid(spec, field.value, kind)
        ):
            yield _misplaced(field, spec)


@lru_cache(maxsize=1024)
def _intended_field(name: str, value: str, kind: str) -> FieldSpec | None:
    """Return Status if the value is a status, or else a field with a similar name that takes this value."""
    if read_status(value).status in STATUSES[kind]:
        return BY_KEY["status"]
    spellings = [
        spelling
        for spelling, spec in BY_SPELLING.items()
        if spec.key in _WATCHED and _owner(kind) in spec.owner and spelling != REASON
    ]
    similar = nearest(fold(name), spellings, 0.8)
    return BY_SPELLING[similar] if similar and _is_valid(BY_SPELLING[similar], value, kind) else None


def _misnamed(field: Field, meant: FieldSpec) -> RuleProblem:
    message = Message(
        "unread-structure.misnamed-field", "'{name}' is read as a field of your own.", name=field.name
    )
    remedy = Message(
        "unread-structure.misnamed-field.remedy",
        "If you mean {name}, write '{name}:'.",
        name=meant.english_name,
    )
    return unread_structure(field, message, remedy)


def _misplaced(field: Field, spec: FieldSpec) -> RuleProblem:
    message = Message(
        "unread-structure.misplaced-field", "The field '{name}' has no effect here.", name=field.name
    )
    if spec.owner is Owner.ITEM:
        remedy = Message(
            "unread-structure.misplaced-item-field.remedy", "Put it above the item's first section."
        )
    else:
        remedy = Message(
            "unread-structure.misplaced-attempt-field.remedy", "Put it in an attempt in section 4."
        )
    return unread_structure(field, message, remedy)


def begins_with_field(text: str) -> bool:
    return _WITH_COLON.match(text) is not None


def fields_in_text(
    file: Excerpt, text: Text | None, kind: str, colon_optional: bool = False
) -> Iterator[RuleProblem]:
    """Warn of each line of a text that has a field's name followed by a valid value."""
    if not text:
        return
    matches = list(_WITH_COLON.finditer(text.text)) if ":" in text.text or "：" in text.text else []
    if colon_optional:
        matches += _WITHOUT_COLON.finditer(text.text)
    reported = set()
    for match in matches:
        spec, value = _BY_NAME.get(fold(match[1])), match[2]
        if spec is None or not _is_valid(spec, value, kind):
            continue
        is_prose = match.re is _WITHOUT_COLON and (spec.kind.is_free_text or len(value.split()) > 2)
        at = None if is_prose else locate_match(file, text.line, match)
        if at and at.line not in reported:
            reported.add(at.line)
            yield unread_structure(at, _field_in_text(match), _where_to_write(spec, kind))


def citations_in_text(file: Excerpt, text: Text) -> Iterator[RuleProblem]:
    """Warn of each line of a claim or a note that is a citation, such as `Commit: 3fa9c07`."""
    for match in _LABELLED_LINE.finditer(text.text):
        spec = citation_named(match[1], match[2])
        if spec and spec.near_miss_names and (at := locate_match(file, text.line, match)):
            remedy = Message("unread-structure.citation-in-text.remedy", "Move it above the attempt's claim.")
            yield unread_structure(at, _field_in_text(match), remedy)


def _field_in_text(match: re.Match[str]) -> Message:
    return Message(
        "unread-structure.field-in-text",
        "'{text}' looks like a field, and is read as text.",
        text=shorten(match[0]),
    )


def _where_to_write(spec: FieldSpec, kind: str) -> Message:
    owner = _owner(kind) if spec.owner is Owner.BOTH else spec.owner
    if owner is Owner.ITEM:
        return Message(
            "unread-structure.item-field-in-text.remedy",
            "Write '{name}: …' on a line of its own above the first section. "
            "If it is pasted text, put it in backticks.",
            name=spec.english_name,
        )
    return Message(
        "unread-structure.attempt-field-in-text.remedy",
        "Write '{name}: …' on a line of its own under its attempt's heading in section 4, above the claim. "
        "If it is pasted text, put it in backticks.",
        name=spec.english_name,
    )


def locate_match(file: Excerpt, text_line: int, match: re.Match[str]) -> Location | None:
    """Return the line of the first group of a match, in a text that begins at or just below `text_line`.

    Return None if the group stands in code, a quote or a comment, or is struck out.
    """
    text, position = match.string, match.start(1)
    line_start = text.rfind("\n", 0, position) + 1
    words = text[line_start : position + 300].partition("\n")[0]
    expected = text_line + text.count("\n", 0, line_start)
    nearby = file.between(expected, expected + 5).lines
    line = next((each for each in nearby if words.strip() in each.original), file.line(text_line))
    if (
        not is_in_force(words, position - line_start)
        or words.lstrip().startswith(">")
        or line.syntax == LITERAL
    ):
        return None
    return Location(file.path, line.number)
