"""Change the value of a field, and keep its markup."""

from __future__ import annotations

import re

from cg_plugin.edits.lines import Edit, Insertion, Lines
from cg_plugin.errors import UsageError
from cg_plugin.model import Field, Span
from cg_plugin.parse.reference import read_attempts
from cg_plugin.parse.values import read_status
from cg_plugin.text import has_han
from cg_plugin.vocabulary import status_word

_WORDS = re.compile(r"[^\W_]+(?:[ _'-]?[^\W_]+)?")
_ATTEMPT = re.compile(r"(?<![A-Za-z\d])([AaＡ])?(\d{1,6})")
_ANCHOR = re.compile(r"(?<=#)a\d+")


def set_status(lines: Lines, field: Field, status: str, kind: str) -> list[Edit]:
    """Replace each spelling of the old status with the new status in the same language."""
    old, span = read_status(field.value).status, _span(field)

    def replacement(match: re.Match[str]) -> str:
        first = re.split("[ _'-]", match[0])[0]
        words = next((each for each in (match[0], first) if old and read_status(each) == (old, False)), None)
        if not words:
            return match[0]
        return status_word(status, kind, "zh" if has_han(words) else "en") + match[0][len(words) :]

    edits: list[Edit] = [*lines.substitute(span, _WORDS, replacement)]
    if edits or old == status:
        return edits
    return [lines.replace(span, status if field.value else f" {status}")]


def set_attempt(lines: Lines, field: Field, attempt_id: str) -> list[Edit]:
    """Replace the attempt that a field names, and the anchor of any link to it."""
    old = next(iter(read_attempts(field.value)), "").rpartition("A")[2]

    def replacement(match: re.Match[str]) -> str:
        # Any other number is a struck-out attempt, or part of an item's id.
        if str(int(match[2])) != old:
            return match[0]
        return attempt_id if match[1] else attempt_id[1:]

    named = list(lines.substitute(_span(field), _ATTEMPT, replacement))
    return [*named[:1], *lines.substitute(field.span, _ANCHOR, lambda _: attempt_id.lower())]


def set_value(lines: Lines, field: Field, value: str) -> list[Edit]:
    """Replace a value that takes one line."""
    return [lines.replace(_span(field), value)]


def add_field_below(lines: Lines, field: Field, name: str, value: str) -> list[Edit]:
    """Add a field below another. It copies the other field's markup if that field has its line to itself."""
    span, line = _span(field), lines[field.line]
    markup = re.fullmatch(
        rf"([\W\d_]*){re.escape(field.name)}([\W_]*)",
        line[: span.column] if span.line == field.line else line,
    )
    before, after = markup.groups() if markup and markup[2].strip() else ("", ": ")
    closing = " |" if before.startswith("|") else ""
    new = f"{before}{name}{after.rstrip()} {value}{closing}".replace("： ", "：")
    return [Insertion(lines.path, span.end_line + 1, [new])]


def _span(field: Field) -> Span:
    if field.span is None:
        raise UsageError(
            f"{field}: '{field.name}' is written in a way that cannot be changed. Edit it by hand."
        )
    return field.span
