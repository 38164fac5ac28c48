"""Pair each line of a list of fields with the fields on it.

Usually a line has one field. Two things disturb that: the fields may stand in a quote, and a formatter
takes neighbouring lines for one paragraph, which it joins and wraps anywhere.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cg_plugin.model import Span
from cg_plugin.parse.excerpt import BULLET, LITERAL, Line
from cg_plugin.parse.field_lines import RawField, read_field, without_line_break
from cg_plugin.parse.field_table import FieldSpec, citation_named, field_named
from cg_plugin.parse.struck_out import is_in_force
from cg_plugin.vocabulary import is_claim_label

_COLON = re.compile(r"(\*\*|__)?[:：](?(1)|(?:\*\*|__)?)(?![/\\])")
# A name may begin after a space, or after the end of a Chinese sentence.
_NAME_START = re.compile(r"(?:(?<!\S)|(?<=[。；！？]))(?:\*\*|__)?(?=[^\W\d_])")
_CUSTOM_NAME = re.compile(r"[A-Z][\w-]*(?:\s[a-z]+){0,2}|[a-z][\w-]{3,}|[^\W\x00-\x7f]{2,6}")
_BLOCK_START = re.compile(rf"[ \t]*+(?:{BULLET}(?<=\s)|#+\s|[|>{LITERAL}]|```|~~~)")
_LABEL_AT_LINE_START = re.compile(r"(?m)^\w+: ")
# How many lines of a paragraph are tried as the start of joined fields. Each try reads the rest of the paragraph.
_MOST_TRIES = 20
# The key that the label of a claim has here. A claim is not in the field table, but it may be joined to fields.
_CLAIM = "claim"


class Row(NamedTuple):
    line: Line
    fields: tuple[RawField, ...]


class _Label(NamedTuple):
    """A name and its colon, by their positions in the text of a paragraph."""

    start: int
    end: int
    name: str
    spec: FieldSpec | None

    @property
    def key(self) -> str | None:
        if self.spec:
            return self.spec.key
        return _CLAIM if is_claim_label(self.name) else None

    @property
    def is_short(self) -> bool:
        return self.spec is not None and self.spec.kind.is_short


def read_row(line: Line) -> Row:
    field = read_field(line.syntax, line.number) if line.syntax else None
    return Row(line, (field,) if field else ())


def unquote_fields(rows: Sequence[Row]) -> list[Row]:
    """Return the rows with their quote marks removed, if the quote has fields that the other rows lack."""
    unquoted = (read_field(row.line.syntax.lstrip("> ")) for row in rows if row.line.syntax.startswith(">"))
    inside = [field for field in unquoted if field and field.spec]
    if not any(field.is_short for field in inside) or _keys(rows) & {field.key for field in inside}:
        return list(rows)
    return [read_row(_unquoted(row.line)) if row.line.syntax.startswith(">") else row for row in rows]


def _unquoted(line: Line) -> Line:
    # A space takes the place of the mark, so that the columns stay right.
    return line.rewritten(" " + line.syntax[1:] if line.syntax.strip("> ") else "")


def _keys(rows: Iterable[Row]) -> set[str | None]:
    return {field.key for row in rows for field in row.fields}


def split_joined_fields(rows: Sequence[Row], claim_follows: bool) -> list[Row]:
    """Return the rows with the fields of each joined paragraph on one row, and the consumed rows blank.

    `claim_follows` is false if the label of a claim may be hidden among the joined fields.
    """
    text = "\n".join([row.line.syntax for row in rows])
    if text.count(":") + text.count("：") == len(_LABEL_AT_LINE_START.findall(text)):
        return list(rows)
    given = _keys(rows) | ({_CLAIM} if claim_follows else set())
    return [row for paragraph in _paragraphs(rows) for row in _split_paragraph(paragraph, given)]


def _paragraphs(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    breaks = [
        index
        for index, row in enumerate(rows)
        if index == 0 or not row.line.syntax or _BLOCK_START.match(row.line.syntax)
    ]
    return (rows[start:end] for start, end in pairwise([*breaks, len(rows)]))


def _split_paragraph(rows: Sequence[Row], given: Container[str | None]) -> Sequence[Row]:
    starts = [index for index, row in enumerate(rows) if row.fields and not row.line.syntax.startswith("|")]
    for start in starts[:_MOST_TRIES]:
        joined = rows[start:]
        if fields := _joined_fields(joined, given):
            blanks = [Row(row.line.rewritten(""), ()) for row in joined]
            if fields[-1].is_short:
                return [*rows[:start], Row(joined[0].line, fields), *blanks[1:]]
            # A long last value continues from its own line, as the value of any other field does.
            last = fields[-1].line - joined[0].line.number
            return [*rows[:start], *blanks[:last], Row(joined[last].line, fields), *joined[last + 1 :]]
    return rows


def _joined_fields(rows: Sequence[Row], given: Container[str | None]) -> tuple[RawField, ...]:
    """Return the fields of a paragraph that begins with a field, or nothing if each has its own line."""
    text = "\n".join(row.line.syntax for row in rows)
    labels = _find_labels(text[:5000], rows[0].fields[0], given)
    if all(text[label.start - 1] == "\n" for label in labels[1:]):
        return ()

    def line_and_column(position: int) -> tuple[int, int]:
        line = rows[0].line.number + text.count("\n", 0, position)
        return line, position - text.rfind("\n", 0, position) - 1

    last_end = len(text) if labels[-1].is_short else (text + "\n").index("\n", labels[-1].end)
    fields = []
    for label, end in zip(labels, [*(each.start for each in labels[1:]), last_end], strict=True):
        written = text[label.end : end]
        value, start = without_line_break(written.strip().rstrip(" |")), end - len(written.lstrip())
        span = Span(*line_and_column(start), *line_and_column(start + len(value)))
        line = line_and_column(label.end)[0]
        fields.append(RawField(line, label.name, re.sub(r"\n\s+", "\n", value), span, label.spec))
    return tuple(fields)


def _find_labels(text: str, first: RawField, given: Container[str | None]) -> list[_Label]:
    colons = _COLON.finditer(text, text.find(first.name))
    first_colon = next(colons, None)
    labels = [_Label(0, first_colon.end() if first_colon else len(text), first.name, first.spec)]
    is_joined = False
    for colon in colons:
        previous = labels[-1]
        if previous.key == _CLAIM:
            break
        label = _label_before(text, colon, previous.end)
        if label and _begins_field(text, label, previous, given, is_joined):
            labels.append(label)
            is_joined = is_joined or text[label.start - 1] != "\n"
    return labels


def _label_before(text: str, colon: re.Match[str], earliest: int) -> _Label | None:
    """Return the longest known name before a colon, or else the shortest that could be a team's own."""
    labels = []
    for start in _NAME_START.finditer(text, max(earliest, colon.start() - 30), colon.start()):
        name = " ".join(text[start.end() : colon.start()].split())
        if re.fullmatch(r"[\w -]+", name):
            labels.append(_Label(start.start(), colon.end(), name, field_named(name)))
    known = (label for label in labels if label.key)
    custom = (label for label in reversed(labels) if _CUSTOM_NAME.fullmatch(label.name))
    return next(known, None) or next(custom, None)


def _begins_field(
    text: str, label: _Label, previous: _Label, given: Container[str | None], is_joined: bool
) -> bool:
    """Return whether a label begins another field, and is not part of the previous field's value.

    `given` has the keys that begin a line. `is_joined` says that an earlier label stood inside a line.
    """
    previous_value, rest = text[previous.end : label.start], text[label.end :]
    starts_line, is_lower_case = text[label.start - 1] == "\n", label.name[0].islower()
    in_brackets = previous_value.count("(") > previous_value.count(")")
    if not starts_line and (not previous_value.strip() or in_brackets or not is_in_force(text, label.start)):
        return False
    # A short value ends wherever a word has a colon.
    if previous.is_short:
        return True
    if citation_named(label.name, "".join(rest.split(maxsplit=1)[:1])):
        return starts_line or not is_lower_case
    # After free text, words such as `the real cause:` are more of that text.
    if is_lower_case and not starts_line and previous.key:
        return False
    in_refutation = previous.key == "refutation"
    if label.key is None:
        return not in_refutation and (starts_line or (is_joined and not is_lower_case))
    if starts_line and not in_refutation:
        return True
    # Inside free text, a field counts only if the record lacks it and its value is of the right kind.
    if not starts_line and label.key in given:
        return False
    if label.spec is None:
        return True
    return not in_refutation if label.spec.kind.is_free_text else label.spec.kind.may_begin(rest[:40].strip())
