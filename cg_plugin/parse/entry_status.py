"""The status that an index gives an item: on a line of its own, run into the summary, or in a table's column."""

from __future__ import annotations

import re

from cg_plugin.model import Field, Location, Span
from cg_plugin.parse.fields import Problems, is_blank, read_field, read_status
from cg_plugin.parse.near_misses import unread
from cg_plugin.parse.outline import CODE, Outline
from cg_plugin.parse.struck_out import is_in_force, without_struck_out
from cg_plugin.vocabulary import FIELD_KEYS, STATUS_WORDS, fold

_ANY_LABEL = re.compile(r"[*_]{0,2}((?i:status)|状态|狀態)[*_]{0,2} ?[:：][*_]{0,2}")
# Within a line, not the end of a phrase: `returned status:` and `订单状态：` are the summary's own words.
STATUS_LABEL = re.compile(
    rf"(?:^|(?<=[^\w\s])|(?<=[^\w\s]\s)|(?<![A-Za-z])(?=\W*Status)|(?<=\s)(?=\W*[状狀])){_ANY_LABEL.pattern}"
)
_LIKE_STATUS = re.compile(r"(?:(Status:) \w+|^\W*[A-Za-z]+\W* ?[-–—=:：] ?(\w+(?: \w+)?))\W*$")
_NEXT_LABEL = re.compile(r"(?<=\s)([A-Z]\w{1,30}):\s")
_CELL = re.compile(r"(?<=\|)(?:\\\||[^|])*+")
_LONGEST = 60


def take_fields(outline: Outline, start: int, end: int, problems: Problems) -> list[Field]:
    """From the entry's last status on: the summary above that is pasted text, and may have its own."""
    marks, lines = outline.marks, outline.lines
    labelled = [
        at
        for at in reversed(range(start, end))
        if marks[at] != CODE and (":" in lines[at] or "：" in lines[at])
    ]
    # One on a line of its own comes before one that ends a sentence, and that before a line that is no status.
    for own_line, valid in ((True, True), (False, True), (True, False)):
        for at in labelled:
            if fields := _take_status(outline, at, end, own_line, valid):
                for below in range(at + 1, end):
                    if lines[below] and (field := read_field(marks[below], outline.path, below + 1)):
                        fields.append(field)
                        lines[below] = ""
                return [field for field in fields if field.key != "status" or not is_blank(field.value)]
    if field := _take_cell(outline, start) or _take_word(outline, start):
        return [field]
    last = max((at for at in range(start, end) if lines[at] and marks[at] != CODE), default=start)
    if (match := _LIKE_STATUS.search(without_struck_out(lines[last][-200:]))) and (
        match[1] or read_status(match[2])[0]
    ):
        message = "The entry ends in what looks like its status, and is not read as one."
        remedy = "Write 'Status:' and the item's status on a line of its own."
        problems.append(unread(Location(outline.path, last + 1), message, remedy))
    return []


def _take_status(outline: Outline, at: int, end: int, own_line: bool, valid: bool) -> list[Field]:
    lines, line = outline.lines, outline.lines[at]
    own = read_field(line.strip(), outline.path, at + 1)
    if own_line != (own is not None and own.key == "status"):
        return []
    if own and line == outline.written[at] == f"Status: {own.value}" and own.value in STATUS_WORDS:
        lines[at] = ""
        return [own]
    labels = [
        each
        for each in (_ANY_LABEL if own_line else STATUS_LABEL).finditer(line[:5000])
        if is_in_force(line, each.start(1))
    ]
    if not labels:
        return []
    label = labels[0 if own_line else -1]
    # The value may be wrapped, and other fields may be joined to it.
    below = next((n for n in range(at + 1, end) if not lines[n] or outline.marks[n] == CODE), end)
    for stop in reversed(range(at + 1, min(below, at + 3) + 1)):
        value, *more = _NEXT_LABEL.split(" ".join([line[label.end() :], *lines[at + 1 : stop]]))
        value = value.strip(" \t|*_\\" if own_line else " \t|*_\\)）]。.")
        status, has_remark = read_status(value)
        is_whole = stop == at + 1 or not has_remark or "(" in value
        if (status and is_whole and (own_line or len(value) < _LONGEST)) or (not valid and stop == at + 1):
            lines[at:stop] = [
                "" if own_line else line[: label.start()].rstrip(" (（[|"),
                *[""] * (stop - at - 1),
            ]
            span = _span(outline, at, stop, label[1], value)
            fields = [Field(outline.path, at + 1, "status", label[1], " ".join(value.split()), span=span)]
            for name, words in zip(more[::2], more[1::2], strict=True):
                fields.append(Field(outline.path, at + 1, FIELD_KEYS.get(fold(name)), name, words.strip()))
            return fields
    return []


def _span(outline: Outline, at: int, stop: int, name: str, value: str) -> Span | None:
    """From the value's first word to its last, each looked for after the one before."""
    places, line, column = [], at, outline.written[at].rfind(name) + len(name)
    for word in value.split():
        found = (outline.locate(word, each, column * (each == line)) for each in range(line, stop))
        if not (place := next(filter(None, found), None)):
            return None
        places.append(place)
        line, column = place.line - 1, place.end_column
    return Span(*places[0][:2], *places[-1][2:]) if places else None


def _take_cell(outline: Outline, at: int) -> Field | None:
    row = outline.written[at]
    if row[:1] != "|":
        return None
    top = next((line + 1 for line in reversed(range(at)) if outline.written[line][:1] != "|"), 0)
    for name, cell in zip(_CELL.findall(outline.written[top]), _CELL.finditer(row), strict=False):
        value = cell[0].strip()
        if FIELD_KEYS.get(fold(name)) == "status" and not is_blank(value):
            cells = (each.strip() for each in outline.lines[at].split("|"))
            outline.lines[at] = " | ".join(each for each in cells if each and each != value)
            span = outline.locate(value, at, cell.start())
            return Field(outline.path, at + 1, "status", name.strip(" *"), value, span=span)
    return None


def _take_word(outline: Outline, at: int) -> Field | None:
    """`- [B1 Title](bugs/B1.md) — Open`."""
    value = outline.lines[at].strip(" ()（）[]*`")
    if not value or len(value) > 20 or read_status(value)[1] or not read_status(value)[0]:
        return None
    outline.lines[at] = ""
    span = outline.locate(value, at, outline.written[at].rfind(value))
    return Field(outline.path, at + 1, "status", "Status", value, span=span)
