"""Recognise a `Name: value` line, whether it is plain, in bold, in a list or in a table."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from cg_plugin.model import Field, Span
from cg_plugin.parse import value_kinds as kinds
from cg_plugin.parse.excerpt import BULLET
from cg_plugin.parse.field_table import FieldSpec, citation_named, field_named
from cg_plugin.parse.values import read_status
from cg_plugin.text import has_han

_LABEL = re.compile(
    rf"[ \t]{{0,3}}{BULLET}?(\*\*|__|[*_`])?([^\W\d_][\w \t/-]{{0,39}}?)(\1)?[ \t]{{0,3}}[:：]"
)
# A table row of two cells: a name and a value.
TABLE_ROW = re.compile(r"\| *+\**+([^|*]{1,40}?)\**+ *+\|([^|]*+)\|$")


class RawField(NamedTuple):
    """A field as it is written, before it is compared with the other fields of its record."""

    line: int
    name: str
    value: str
    span: Span | None
    # None for a team's own field, and for a citation, which depends on the value.
    spec: FieldSpec | None

    @property
    def key(self) -> str | None:
        return self.spec.key if self.spec else None

    @property
    def kind(self) -> kinds.ValueKind | None:
        return self.spec.kind if self.spec else None

    @property
    def is_short(self) -> bool:
        return self.spec is not None and self.spec.kind.is_short

    @property
    def is_citation(self) -> bool:
        return citation_named(self.name, self.value) is not None

    def to_model(self, path: str, absorbed: bool = False) -> Field:
        return Field(path, self.line, self.key, self.name, self.value, absorbed, span=self.span)


def split_label(line: str) -> tuple[str, str] | None:
    """Return the name and the value of a line that has the form of a field."""
    match = _LABEL.match(line)
    if not match:
        row = TABLE_ROW.match(line) if len(line) < 500 else None
        return (row[1], row[2].strip()) if row and field_named(row[1]) else None
    opener, name, closer = match.groups()
    name, value = name.strip(), line[match.end() :]
    if opener and not closer:
        # The markup closes after the colon, or after the value.
        value = value[len(opener) :] if value.startswith(opener) else value.removesuffix(opener)
    elif value.startswith(("/", "\\")) or name.count(" ") > 3 or (len(name) > 12 and has_han(name)):
        # This is an address, a Windows path or a sentence.
        return None
    return name, value.strip()


# The same few lines, such as `Status: Refuted`, occur at the same few places in most records.
@lru_cache(maxsize=4096)
def read_field(line: str, number: int = 0) -> RawField | None:
    """Return the field that a line begins with. Its value is the rest of the line."""
    if not (label := split_label(line)):
        return None
    name, value = label
    column = line.index(value, line.index(name) + len(name)) if value else len(line)
    spec = field_named(name)
    if spec and spec.kind.is_short:
        value = without_line_break(value)
    return RawField(number, name, value, Span(number, column, number, column + len(value)), spec)


def without_line_break(value: str) -> str:
    """Remove the backslash or `<br>` that forces a line break in Markdown."""
    return value.removesuffix("\\").removesuffix("<br>").rstrip()


def is_unfinished(field: RawField, next_line: str) -> bool:
    """Return whether a short value continues on the next line, because a formatter wrapped it."""
    value = field.value
    if value.count("(") + value.count("（") > value.count(")") + value.count("）"):
        return True
    if field.kind is kinds.STATUS:
        return not read_status(value).status and bool(read_status(f"{value} {next_line}").status)
    return field.kind is not None and field.kind.is_list and value.endswith((",", "，", "、"))
