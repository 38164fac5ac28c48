"""Read the status that an index gives an item: on its own line, at the end of the summary, or in a table cell."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from cg_plugin.messages import Message
from cg_plugin.model import Location, Span
from cg_plugin.parse.excerpt import LITERAL, Excerpt, Line
from cg_plugin.parse.field_lines import RawField, read_field
from cg_plugin.parse.field_table import BY_KEY, field_named
from cg_plugin.parse.problems import RuleProblem, unread_structure
from cg_plugin.parse.struck_out import is_in_force, without_struck_out
from cg_plugin.parse.values import is_blank, read_status
from cg_plugin.text import collapse_whitespace
from cg_plugin.vocabulary import STATUS_WORDS

_STATUS = BY_KEY["status"]
_ANY_STATUS_LABEL = re.compile(rf"[*_]{{0,2}}((?i:{_STATUS.spellings}))[*_]{{0,2}} ?[:：][*_]{{0,2}}")
# Inside a line, the label must not be the end of a phrase, as it is in `returned status:` and `订单状态：`.
STATUS_LABEL = re.compile(
    r"(?:^|(?<=[^\w\s])|(?<=[^\w\s]\s)|(?<![A-Za-z])(?=\W*Status)|(?<=\s)(?=\W*[状狀]))"
    + _ANY_STATUS_LABEL.pattern
)
_LIKE_STATUS = re.compile(r"(?:(Status:) \w+|^\W*[A-Za-z]+\W* ?[-–—=:：] ?(\w+(?: \w+)?))\W*$")
_NEXT_LABEL = re.compile(r"(?<=\s)([A-Z]\w{1,30}):\s")
_CELL = re.compile(r"(?<=\|)(?:\\\||[^|])*+")
# Limits on a status: its length at the end of a sentence, and the lines that it may be wrapped over.
_LONGEST_VALUE = 60
_MOST_LINES = 3


class EntryFields(NamedTuple):
    # The status comes first.
    fields: list[RawField]
    # The entry without the fields, which leaves its summary.
    rest: Excerpt


def read_entry_fields(entry: Excerpt, table_header: str | None) -> EntryFields | None:
    """Read the last status of an entry, and the fields below it. The summary above may quote another status.

    `entry` has had its title removed. `table_header` is the first row of the table that it stands in, if any.
    """
    labelled = [
        line
        for line in reversed(entry.lines)
        if line.syntax != LITERAL and (":" in line.text or "：" in line.text)
    ]
    # Prefer a valid status on its own line, then one that ends a sentence, then an invalid one on its own line.
    for on_own_line, must_be_valid in ((True, True), (False, True), (True, False)):
        for line in labelled:
            if found := _labelled_status(entry, line, on_own_line, must_be_valid):
                return _with_fields_below(found)
    return (_status_in_cell(entry, table_header) if table_header else None) or _status_after_title(entry)


def unread_status(entry: Excerpt) -> Iterator[RuleProblem]:
    """Warn if an entry in which no status was found ends in something that looks like one."""
    last = next((line for line in reversed(entry.lines) if line.text and line.syntax != LITERAL), None)
    match = _LIKE_STATUS.search(without_struck_out(last.text[-200:])) if last else None
    if last and match and (match[1] or read_status(match[2]).status):
        message = Message(
            "unread-structure.entry-status",
            "The entry ends in what looks like its status, and is not read as one.",
        )
        remedy = Message(
            "unread-structure.entry-status.remedy",
            "Write 'Status:' and the item's status on a line of its own.",
        )
        yield unread_structure(Location(entry.path, last.number), message, remedy)


def _with_fields_below(found: EntryFields) -> EntryFields:
    lines = found.rest.starting_at(found.fields[0].line + 1).lines
    below = [field for line in lines if line.syntax and (field := read_field(line.syntax, line.number))]
    fields = [
        field for field in (*found.fields, *below) if field.spec is not _STATUS or not is_blank(field.value)
    ]
    return EntryFields(fields, found.rest.without(field.line for field in below))


def _labelled_status(
    entry: Excerpt, line: Line, on_own_line: bool, must_be_valid: bool
) -> EntryFields | None:
    field = read_field(line.text.strip(), line.number)
    if on_own_line != (field is not None and field.spec is _STATUS):
        return None
    if field and field.value in STATUS_WORDS and line.text == line.original == f"Status: {field.value}":
        # No formatter has touched this line, so the lines below are not part of its value.
        return EntryFields([field], entry.without([line.number]))
    pattern = _ANY_STATUS_LABEL if on_own_line else STATUS_LABEL
    labels = [each for each in pattern.finditer(line.text[:5000]) if is_in_force(line.text, each.start(1))]
    if not labels:
        return None
    label = labels[0] if on_own_line else labels[-1]

    # The value may be wrapped, and other fields may be joined to it. Try the longest reading first.
    for lines in _possible_extents(entry, line):
        below = lines.lines[1:]
        value, *joined = _NEXT_LABEL.split(
            " ".join([line.text[label.end() :], *(each.text for each in below)])
        )
        value = value.strip(" \t|*_\\" if on_own_line else " \t|*_\\)）]。.")
        status, has_remark = read_status(value)
        takes_in_prose = below and has_remark and "(" not in value
        is_valid = status and not takes_in_prose and (on_own_line or len(value) < _LONGEST_VALUE)
        if is_valid or not (must_be_valid or below):
            span = _value_span(lines, label[1], value)
            fields = [RawField(line.number, label[1], collapse_whitespace(value), span, _STATUS)]
            for name, words in zip(joined[::2], joined[1::2], strict=True):
                fields.append(RawField(line.number, name, words.strip(), None, field_named(name)))
            summary = "" if on_own_line else line.text[: label.start()].rstrip(" (（[|")
            rest = entry.replacing([line.rewritten(summary), *(each.rewritten("") for each in below)])
            return EntryFields(fields, rest)
    return None


def _possible_extents(entry: Excerpt, first: Line) -> list[Excerpt]:
    """Return each run of lines that a value beginning on this line could take, the longest first."""
    extents = [entry.between(first.number, first.number + 1)]
    for line in entry.between(first.number + 1, first.number + _MOST_LINES).lines:
        if not line.text or line.syntax == LITERAL:
            break
        extents.insert(0, entry.between(first.number, line.number + 1))
    return extents


def _value_span(lines: Excerpt, name: str, value: str) -> Span | None:
    """Return the span from the value's first word to its last. Each word is looked for after the one before."""
    spans: list[Span] = []
    number, column = lines.start, lines.lines[0].original.rfind(name) + len(name)
    for word in value.split():
        found = (
            line.locate(word, column if line.number == number else 0)
            for line in lines.starting_at(number).lines
        )
        if not (span := next(filter(None, found), None)):
            return None
        spans.append(span)
        number, column = span.line, span.end_column
    return Span(spans[0].line, spans[0].column, number, column) if spans else None


def _status_in_cell(entry: Excerpt, table_header: str) -> EntryFields | None:
    row = entry.lines[0]
    for name, cell in zip(_CELL.findall(table_header), _CELL.finditer(row.original), strict=False):
        value = cell[0].strip()
        if field_named(name) is _STATUS and not is_blank(value):
            field = RawField(row.number, name.strip(" *"), value, row.locate(value, cell.start()), _STATUS)
            others = (each for each in map(str.strip, row.text.split("|")) if each not in ("", value))
            return EntryFields([field], entry.replacing([row.rewritten(" | ".join(others))]))
    return None


def _status_after_title(entry: Excerpt) -> EntryFields | None:
    """Read a status with no label, as in `- [B1 Title](bugs/B1.md) — Open`."""
    line = entry.lines[0]
    value = line.text.strip(" ()（）[]*`")
    if len(value) > 20 or not read_status(value).status or read_status(value).has_remark:
        return None
    span = line.locate(value, line.original.rfind(value))
    return EntryFields([RawField(line.number, "Status", value, span, _STATUS)], entry.without([line.number]))
