"""Fields that a formatter ran together. It takes neighbouring lines for one paragraph, and wraps that anywhere."""

from __future__ import annotations

import re
from collections.abc import Container
from typing import NamedTuple

from cg_plugin.model import Field, Span
from cg_plugin.parse.citations import read_citation
from cg_plugin.parse.fields import BULLET, SHORT, read_field, read_priority, read_status, without_break
from cg_plugin.parse.outline import CODE, Outline
from cg_plugin.parse.reference import reference_at
from cg_plugin.parse.struck_out import is_in_force
from cg_plugin.vocabulary import CITATION_KEYS, CLAIM_KEYS, FIELD_KEYS, fold

_COLON = re.compile(r"(\*\*|__)?[:：](?(1)|(?:\*\*|__)?)(?![/\\])")
# Where a name may begin: after a space, or after the end of a Chinese sentence.
_NAME_START = re.compile(r"(?:(?<!\S)|(?<=[。；！？]))(?:\*\*|__)?(?=[^\W\d_])")
_OWN_NAME = re.compile(r"[A-Z][\w-]*(?:\s[a-z]+){0,2}|[a-z][\w-]{3,}|[^\W\x00-\x7f]{2,6}")
_OWN_BLOCK = re.compile(rf"[ \t]*+(?:{BULLET}(?<=\s)|#+\s|[|>{CODE}]|```|~~~)")
_ONE_TO_A_LINE = re.compile(r"(?m)^\w+: ")
# How many lines of a paragraph are tried as the start of joined fields. Each try reads the rest of the paragraph.
_FIRST_FIELDS = 20


class _Label(NamedTuple):
    start: int
    end: int
    name: str
    # "claim" for that of a claim.
    key: str | None


def unjoin(outline: Outline, start: int, end: int, has_claim: bool = True) -> dict[int, list[Field]]:
    """The fields of each such paragraph, by the one line of it that is left in the outline.

    A last value that may be long is left to run on from its own line, as that of any other field does.
    """
    marks, found = outline.marks, {}
    text = "\n".join(marks[start:end])
    if text.count(":") + text.count("：") == len(_ONE_TO_A_LINE.findall(text)):
        return {}
    opening = {at: field for at in range(start, end) if marks[at] and (field := read_field(marks[at], "", 0))}
    given = {field.key for field in opening.values()} | {"claim" if has_claim else None}
    at = start
    while at < end:
        stop = next((n for n in range(at + 1, end) if not marks[n] or _OWN_BLOCK.match(marks[n])), end)
        firsts = [line for line in range(at, stop) if line in opening and marks[line][0] != "|"]
        for first in firsts[:_FIRST_FIELDS]:
            if fields := _fields(outline, first, stop, opening[first], given):
                is_open = fields[-1].key not in SHORT
                kept = fields[-1].line - 1 if is_open else first
                for line in range(first, kept if is_open else stop):
                    if line != kept:
                        marks[line] = outline.lines[line] = ""
                found[kept] = fields
                break
        at = stop
    return found


def _fields(
    outline: Outline, start: int, end: int, first: Field, given: Container[str | None]
) -> list[Field]:
    text = "\n".join(outline.marks[start:end])
    labels = _labels(text[:5000], first, given)
    if all(text[label.start - 1] == "\n" for label in labels[1:]):
        return []

    def place(position: int) -> tuple[int, int]:
        return start + 1 + text.count("\n", 0, position), position - text.rfind("\n", 0, position) - 1

    fields = []
    for label, stop in zip(labels, [*(each.start for each in labels[1:]), len(text)], strict=True):
        if label is labels[-1] and label.key not in SHORT:
            stop = (text + "\n").index("\n", label.end)
        written = text[label.end : stop]
        value, begins = without_break(written.strip().rstrip(" |")), stop - len(written.lstrip())
        span = Span(*place(begins), *place(begins + len(value)))
        value = re.sub(r"\n\s+", "\n", value)
        key = None if label.key == "claim" else label.key
        fields.append(Field(outline.path, place(label.end)[0], key, label.name, value, span=span))
    return fields


def _labels(text: str, first: Field, given: Container[str | None]) -> list[_Label]:
    colons = _COLON.finditer(text, text.find(first.name))
    opener = next(colons, None)
    labels = [_Label(0, opener.end() if opener else len(text), first.name, _key(first.name))]
    is_joined = False
    for colon in colons:
        owner = labels[-1]
        label = _label_before(text, colon, owner.end)
        if owner.key == "claim":
            break
        if label and _is_next_field(text, label, owner, given, is_joined):
            labels.append(label)
            is_joined = is_joined or text[label.start - 1] != "\n"
    return labels


def _key(name: str) -> str | None:
    return "claim" if fold(name) in CLAIM_KEYS else FIELD_KEYS.get(fold(name))


def _label_before(text: str, colon: re.Match[str], floor: int) -> _Label | None:
    """The longest name before this colon that the format knows; or else the shortest that may be the team's own."""
    starts = _NAME_START.finditer(text, max(floor, colon.start() - 30), colon.start())
    names = [(match.start(), " ".join(text[match.end() : colon.start()].split())) for match in starts]
    names = [(start, name) for start, name in names if re.fullmatch(r"[\w -]+", name)]
    known = ((start, name) for start, name in names if _key(name))
    own = ((start, name) for start, name in reversed(names) if _OWN_NAME.fullmatch(name))
    start, name = next(known, None) or next(own, (0, ""))
    return _Label(start, colon.end(), name, _key(name)) if name else None


def _is_next_field(
    text: str, label: _Label, owner: _Label, given: Container[str | None], is_joined: bool
) -> bool:
    before, value = text[owner.end : label.start], text[label.end : label.end + 40].strip()
    starts_line = text[label.start - 1] == "\n"
    in_brackets = before.count("(") > before.count(")")
    if not starts_line and (not before.strip() or in_brackets or not is_in_force(text, label.start)):
        return False
    # A short value ends wherever a word has a colon.
    if owner.key in SHORT:
        return True
    if (cited := CITATION_KEYS.get(fold(label.name))) and read_citation(
        cited, "".join(text[label.end :].split()[:1])
    ):
        return starts_line or not label.name[0].islower()
    # After free text, `the real cause:` is more of it.
    if label.name[0].islower() and not starts_line and owner.key:
        return False
    if label.key is None:
        return owner.key != "refutation" and (starts_line or (is_joined and not label.name[0].islower()))
    if starts_line and owner.key != "refutation":
        return True
    # In free text, only a field that is missing and has the right kind of value.
    return (starts_line or label.key not in given) and _may_be_value(
        label.key, value, owner.key == "refutation"
    )


def _may_be_value(key: str, value: str, in_refutation: bool) -> bool:
    words = value.split()
    if key == "status":
        return any(read_status(" ".join(words[:count]))[0] for count in (1, 2))
    if key in ("refuted_by", "current_attempt", "blocked_by"):
        return reference_at(value.lstrip("[`*")) is not None
    if key == "priority":
        return read_priority(value) is not None
    if key in ("date", "changed", "closed", "refuted_on"):
        return value[:1].isdigit()
    return key == "claim" or (key in ("reporter", "refutation") and not in_refutation)


def unquote(outline: Outline, start: int, end: int) -> None:
    """Fields in a quote are fields, where there are none outside it."""
    marks = outline.marks
    quoted = [at for at in range(start, end) if marks[at][:1] == ">"]
    if not quoted:
        return

    def keys(lines: list[str]) -> set[str | None]:
        return {field.key for line in lines if (field := read_field(line, "", 0))} - {None}

    inside = keys([marks[at].lstrip("> ") for at in quoted])
    if inside & SHORT and not inside & keys(marks[start:end]):
        for at in quoted:
            marks[at] = outline.lines[at] = " " + marks[at][1:] if marks[at].strip("> ") else ""
