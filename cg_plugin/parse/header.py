"""Read the header of an item: the fields and the free note between its title and its first section."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from cg_plugin.model import Text
from cg_plugin.parse import value_kinds as kinds
from cg_plugin.parse.excerpt import LITERAL, Excerpt, Line, is_rule
from cg_plugin.parse.field_lines import RawField, is_unfinished
from cg_plugin.parse.field_rows import Row, read_row, split_joined_fields, unquote_fields

_BLOCK_START = re.compile(r"#+ |>|```|~~~")
_TABLE_DELIMITER = re.compile(r"\|[ :|-]*+$")
# A table holds fields if one of its first rows is a field.
_TABLE_LOOKAHEAD = 12


class Header(NamedTuple):
    fields: tuple[RawField, ...]
    # Everything that is not a field.
    note: Text | None


def read_header(header: Excerpt) -> Header:
    rows = split_joined_fields(unquote_fields([read_row(line) for line in header.lines]), claim_follows=True)
    fields: list[RawField] = []
    consumed: set[int] = set()
    # Whether the next line may continue the value of the last field.
    is_open = False
    for index, (line, row_fields) in enumerate(rows):
        if not line.syntax or line.in_comment or line.number in consumed:
            is_open = is_open and not fields[-1].value
        elif not fields and _begins_table_of_fields(rows[index : index + _TABLE_LOOKAHEAD]):
            consumed.update((line.number, line.number + 1))
        elif len(row_fields) > 1 or (row_fields and "```" not in line.syntax):
            fields += row_fields
            consumed.add(line.number)
            is_open = True
        elif is_open and _continues(fields[-1], line.syntax):
            fields[-1] = _extended(fields[-1], line)
            consumed.add(line.number)
        else:
            is_open = False
    note = header.replacing(row.line for row in rows).without(consumed).text()
    return Header(tuple(fields), note)


def _begins_table_of_fields(rows: Sequence[Row]) -> bool:
    return (
        len(rows) > 2
        and rows[0].line.syntax.startswith("|")
        and _TABLE_DELIMITER.match(rows[1].line.syntax) is not None
        and any(row.fields and row.line.syntax.startswith("|") for row in rows[2:])
    )


def _continues(field: RawField, line: str) -> bool:
    """Return whether a line is more of the field's value."""
    if line == LITERAL or _BLOCK_START.match(line) or is_rule(line):
        return False
    if not field.value or not field.is_short or is_unfinished(field, line):
        return True
    if field.kind is kinds.ITEM_IDS and field.value.startswith("- ") and line.startswith("- "):
        return True
    return line[0] in " \t" and field.kind not in (kinds.STATUS, kinds.ATTEMPT_ID)


def _extended(field: RawField, line: Line) -> RawField:
    """Return the field with one more line in its value."""
    words = line.syntax.strip()
    if not field.value:
        return field._replace(value=words, span=line.locate(words))
    span = field.span and field.span._replace(end_line=line.number, end_column=len(line.syntax))
    return field._replace(value=f"{field.value}\n{words}", span=span)
