"""Read the top of an attempt in section 4: its fields, any notes between them, and its claim.

The fields end at the label of the claim, such as `Cause:`. If there is no label, they end at the first prose.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cg_plugin.model import Text
from cg_plugin.parse import value_kinds as kinds
from cg_plugin.parse.excerpt import LITERAL, Excerpt, block_ends, dedent, dedented
from cg_plugin.parse.field_lines import RawField, is_unfinished
from cg_plugin.parse.field_rows import Row, read_row, split_joined_fields, unquote_fields
from cg_plugin.parse.field_table import Owner
from cg_plugin.parse.values import read_status
from cg_plugin.vocabulary import CLAIM_KEYS, fold, is_claim_label

# With no label, quoted fields may reach this many lines into what would be the first paragraph of prose.
_QUOTED_LINES = 4
# A line shorter than this may be the value of a short field that stands above it.
_SHORT_LINE = 12


class AttemptTop(NamedTuple):
    fields: tuple[RawField, ...] = ()
    notes: tuple[Text, ...] = ()
    claim: Text | None = None


class _ClaimLabel(NamedTuple):
    line: int
    name: str
    # The words that follow the label on its line.
    rest: str


class _Run(NamedTuple):
    """Lines that belong together: fields, of which the last may continue below, or else a note."""

    start: int
    fields: tuple[RawField, ...]


def read_attempt_top(body: Excerpt, kind: str) -> AttemptTop:
    """Read what stands between an attempt's heading and its code index. `kind` is the kind of the item."""
    body, rows, label = _read_rows(body)
    runs, prose_start = _group_rows(rows, has_label=label is not None)
    claim_start = label.line if label else prose_start or body.end

    fields: list[RawField] = []
    notes: list[Text] = []
    for run, end in zip(runs, block_ends([run.start for run in runs], claim_start), strict=True):
        lines = body.between(run.start, end)
        if run.fields:
            fields += (*run.fields[:-1], _with_continuation(run.fields[-1], lines))
        elif note := lines.text():
            notes.append(note)
    return AttemptTop(tuple(fields), tuple(notes), _claim(body.starting_at(claim_start), label, kind))


def _read_rows(body: Excerpt) -> tuple[Excerpt, list[Row], _ClaimLabel | None]:
    """Return the lines with their fields unquoted and separated, the rows above the label, and the label."""
    rows, label = _split_at_label(map(read_row, body.lines))
    count = len(rows) if label else _first_prose_paragraph(rows)
    if all(_is_single_field(row) for row in rows[:count] if row.line.syntax):
        return body, rows, label
    quoted = count + _QUOTED_LINES
    unquoted = [*unquote_fields(rows[:quoted]), *rows[quoted:]]
    separated = [*split_joined_fields(unquoted[:count], claim_follows=label is not None), *unquoted[count:]]
    # A label may have been among the quoted or joined fields.
    rows, earlier_label = _split_at_label(separated)
    return body.replacing(row.line for row in separated), rows, earlier_label or label


def _split_at_label(rows: Iterable[Row]) -> tuple[list[Row], _ClaimLabel | None]:
    """Return the rows above the label, with any fields that precede it on its own line, and the label."""
    above: list[Row] = []
    for row in rows:
        if row.line.syntax and (label := _claim_label(row)):
            on_its_line = [Row(row.line, row.fields[:-1])] if row.fields[1:] else []
            return above + on_its_line, label
        above.append(row)
    return above, None


def _claim_label(row: Row) -> _ClaimLabel | None:
    """Return the label if it is the last field on this row, or if the row is a heading such as `#### Cause`."""
    line = row.line
    if row.fields:
        last = row.fields[-1]
        return _ClaimLabel(line.number, last.name, last.value) if is_claim_label(last.name) else None
    is_heading = line.syntax.startswith(("#", "*")) and len(line.syntax) < 30
    return _ClaimLabel(line.number, line.syntax, "") if is_heading and is_claim_label(line.syntax) else None


def _first_prose_paragraph(rows: Sequence[Row]) -> int:
    """Return the index of the first row that follows a blank line and is not a field, or else the end."""
    for index in range(1, len(rows)):
        if rows[index].line.syntax and not rows[index].fields and not rows[index - 1].line.syntax:
            return index
    return len(rows)


def _is_single_field(row: Row) -> bool:
    """Return whether a row is one known field, with no other field hidden in its value."""
    field = row.fields[0] if row.fields else None
    return field is not None and field.spec is not None and ":" not in field.value and "：" not in field.value


def _group_rows(rows: Sequence[Row], has_label: bool) -> tuple[list[_Run], int | None]:
    """Group the rows into fields and notes. Also return the line on which a claim with no label begins."""
    last_known = max((row.line.number for row in rows if any(map(_is_known, row.fields))), default=0)
    runs: list[_Run] = []
    has_status = False
    for index, (line, fields) in enumerate(rows):
        if not line.syntax:
            continue
        previous = runs[-1].fields[-1] if runs and runs[-1].fields else None
        is_adjacent = index == 0 or bool(rows[index - 1].line.syntax)
        may_be_claim = not has_label and line.number > last_known
        if len(fields) > 1 or (fields and not _is_pasted(fields[0], previous, is_adjacent, has_status)):
            if may_be_claim and not is_adjacent:
                return runs, line.number
            runs.append(_Run(line.number, fields))
            has_status = has_status or any(field.kind is kinds.STATUS for field in fields)
        elif previous and _continues(
            previous, line.syntax, is_adjacent, has_label or line.number < last_known
        ):
            continue
        elif may_be_claim:
            return runs, line.number
        elif previous or not runs:
            runs.append(_Run(line.number, ()))
    return runs, None


def _is_known(field: RawField) -> bool:
    return field.spec is not None or field.is_citation


def _is_pasted(field: RawField, previous: RawField | None, is_adjacent: bool, has_status: bool) -> bool:
    """Return whether a field is really text inside a refutation, such as `Error: timeout` or `Status: 503`."""
    if not previous or previous.key != "refutation" or field.is_citation:
        return False
    if field.kind is kinds.STATUS:
        return has_status and not read_status(field.value).status
    if not is_adjacent:
        return False
    if field.key == previous.key:
        return fold(field.name) != fold(previous.name)
    if not field.spec or Owner.ATTEMPT not in field.spec.owner:
        return True
    return field.kind is kinds.DATE and not kinds.DATE.is_valid(field.value)


def _continues(field: RawField, line: str, is_adjacent: bool, is_before_claim: bool) -> bool:
    """Return whether a line is more of the field's value. After a blank line it may be a claim with no label."""
    if not field.is_short:
        return not field.value or is_adjacent or is_before_claim
    if not field.value:
        return is_adjacent or len(line) < _SHORT_LINE
    if not is_adjacent or line == LITERAL:
        return False
    return is_unfinished(field, line) or (field.kind is kinds.ATTEMPT_IDS and len(line) < _SHORT_LINE)


def _with_continuation(field: RawField, lines: Excerpt) -> RawField:
    """Return the field with the lines below its first line added to its value."""
    if not any(line.syntax for line in lines.lines[1:]):
        return field
    if text := lines.text(first_line=field.value):
        return field._replace(value=dedent(text.text, hanging=bool(field.value)), span=text.span)
    return field._replace(value="")


def _claim(lines: Excerpt, label: _ClaimLabel | None, kind: str) -> Text | None:
    if label is None:
        return lines.text()
    # The label of the other kind of item, such as `Solution:` in a bug, stays in the text.
    is_own_label = CLAIM_KEYS[fold(label.name)] == kind
    claim = lines.text(first_line=label.rest if is_own_label else f"{label.name.strip('#* ')}: {label.rest}")
    return dedented(claim) if lines.lines[0].syntax.startswith(("-", "+")) else claim
