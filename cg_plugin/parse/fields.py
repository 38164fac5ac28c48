"""`Name: value` lines, however they are dressed, and the values that the format gives a meaning."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from sys import intern

from cg_plugin.model import STATUSES, Field, Location, Problem, Span, span_of
from cg_plugin.parse.reference import read_attempts, read_ids, without_references
from cg_plugin.parse.struck_out import without_struck_out
from cg_plugin.text import has_han, nearest, shorten
from cg_plugin.vocabulary import EMPTY, FIELD_KEYS, PLACEHOLDERS, STATUS_KEYS, fold

Problems = list[tuple[str, Problem]]

BULLET = r"(?:[-*+•·][ \t]++|\d{1,3}[.)、][ \t]*+)"
_LABEL = re.compile(
    rf"[ \t]{{0,3}}{BULLET}?(\*\*|__|[*_`])?([^\W\d_][\w \t/-]{{0,39}}?)(\1)?[ \t]{{0,3}}[:：]"
)
_ROW = re.compile(r"\| *+\**+([^|*]{1,40}?)\**+ *+\|([^|]*+)\|$")
SHORT = frozenset({"status", "reporter", "current_attempt", "priority", "refuted_by", "blocked_by", "id"})
# Nearly every field is spelled exactly so, and needs none of the patterns.
_USUAL = {
    name: FIELD_KEYS.get(fold(name))
    for name in ("Status", "Reporter", "CurrentAttempt", "RefutedBy", "Refutation", "Cause", "Approach")
}
_REMARK = re.compile(r"[(（\[【,，;；。]|\s[-–—]+\s|[—–]|[:：.]\s")
_VERDICT_BY = re.compile(r"(\S+) (?:by |(?=on |in |at |after |\d))(.+)")
_PRIORITY = re.compile(r"[\W_]*+[Pp]([0-3])(?!\d)")
_NOTHING = frozenset({"", "none", "null", "na", "无", "nothing"})
_LIKE = {
    "Resolved": "Done Fixed Closed",
    "Done": "Resolved Closed Completed Finished",
    "Confirmed": "Verified",
}


def split_label(line: str) -> tuple[str, str] | None:
    """The name and value of a line that has the form of a field."""
    match = _LABEL.match(line)
    if not match:
        row = _ROW.match(line) if line[:1] == "|" and len(line) < 500 else None
        return (row[1], row[2].strip()) if row and fold(row[1]) in FIELD_KEYS else None
    name, value = match[2].strip(), line[match.end() :]
    if match[1] and not match[3]:
        # The markup closes after the colon, or after the value.
        value = value[len(match[1]) :] if value.startswith(match[1]) else value.removesuffix(match[1])
    elif value[:1] in ("/", "\\") or name.count(" ") > 3 or (len(name) > 12 and has_han(name)):
        return None
    return name, value.strip()


def read_field(line: str, path: str, number: int, spans: bool = True) -> Field | None:
    """The field that a line begins with. `joined.py` has those that a formatter ran together."""
    name, colon, value = line.partition(": ")
    if colon and name in _USUAL and value[-1:] not in "\\>":
        value = value.strip()
        span = span_of((number, len(line) - len(value), number, len(line))) if spans else None
        return Field(path, number, _USUAL[name], intern(name), value, span=span)
    if not (label := split_label(line)):
        return None
    name, value = label
    column = line.index(value, line.index(name) + len(name)) if value else len(line)
    key = FIELD_KEYS.get(fold(name))
    value = without_break(value) if key in SHORT else value
    return Field(path, number, key, name, value, span=Span(number, column, number, column + len(value)))


def without_break(value: str) -> str:
    return value.removesuffix("\\").removesuffix("<br>").rstrip()


def is_cut_short(field: Field, line: str) -> bool:
    """Whether a short value goes on in the next line, where a formatter wrapped it."""
    value = field.value
    if value.count("(") + value.count("（") > value.count(")") + value.count("）"):
        return True
    if field.key == "status":
        return read_status(value)[0] is None and read_status(f"{value} {line}")[0] is not None
    return field.key in ("refuted_by", "blocked_by") and value[-1:] in (",", "，", "、")


def bare(value: str) -> str:
    """A value without the emphasis or backticks around it."""
    value = without_struck_out(value).strip()
    for mark in ("**", "`", "*", '"'):
        if len(value) > 2 * len(mark) and value.startswith(mark) and value.endswith(mark):
            value = value[len(mark) : -len(mark)]
    return "" if value in EMPTY else value


def is_blank(value: str) -> bool:
    value = without_struck_out(value)
    return len(value) < 20 and (fold(value) in _NOTHING or value in EMPTY)


@lru_cache(maxsize=1024)
def read_status(value: str) -> tuple[str | None, bool]:
    """The status that a value names, and whether other words follow it."""
    if without_struck_out(value).strip() != value.strip():
        return read_status(without_struck_out(value))[0], True
    if "?" in value or "？" in value or "~~" in value:
        return None, False
    if len(value) < 60 and (status := STATUS_KEYS.get(fold(value))):
        return status, False
    parts = [part for part in _REMARK.split(value[:300]) if fold(part)]
    if not parts:
        return None, False
    if len(parts) == 1:
        parts = [part for part in re.split(r"[\s/|]+", parts[0]) if fold(part)]
        named = {STATUS_KEYS.get(fold(part)) for part in parts}
        return (named.pop() if len(named) == 1 else None), False
    status = STATUS_KEYS.get(fold(parts[0]))
    others = {STATUS_KEYS.get(fold(part)) for part in parts[1:]}
    return (None, False) if others - {None, status} else (status, None in others)


@lru_cache(maxsize=1024)
def read_verdict(words: str) -> tuple[str | None, str | None]:
    """The verdict and the actor in what stands between an event's attempt and its colon."""
    verdict, actors = None, []
    for each in filter(None, map(str.strip, words.split("/"))):
        by = _VERDICT_BY.fullmatch(each)
        status, remark = read_status(by[1] if by else each)
        if status in STATUSES["attempt"]:
            verdict = status
        if remark or status not in STATUSES["attempt"]:
            actors.append(each)
        elif by:
            actors.append(by[2])
    return verdict, " / ".join(actors) or None


def read_priority(value: str) -> str | None:
    match = _PRIORITY.match(unicodedata.normalize("NFKC", without_struck_out(value)[:40]))
    return f"P{match[1]}" if match else None


def _meaning(field: Field) -> object:
    if field.key == "status":
        return read_status(field.value)[0] or field.value
    if field.key in ("refuted_by", "current_attempt"):
        return frozenset(read_attempts(field.value)) or field.value
    if field.key == "blocked_by":
        return frozenset(read_ids(field.value))
    return " ".join(bare(field.value).casefold().split())


def _says_nothing(field: Field) -> bool:
    if field.key == "status" and (field.value in PLACEHOLDERS or "~~" in field.value):
        # Somebody meant to give a status, so it is an invalid one and not a missing one.
        return False
    value = without_struck_out(field.value)
    return not value or value in EMPTY


def settle(fields: list[Field], problems: Problems) -> tuple[dict[str, Field], set[str]]:
    """Each known field by its key, and the keys that have two values."""
    known: dict[str, Field] = {}
    unknown: set[str] = set()
    for field in fields:
        if field.key is None or _says_nothing(field):
            continue
        if field.key in known and not without_struck_out(known[field.key].value):
            del known[field.key]
        first = known.setdefault(field.key, field)
        if (
            first is field
            or not without_struck_out(field.value)
            or field.key in unknown
            or _meaning(first) == _meaning(field)
        ):
            continue
        # Dates and reasons go by several names, and two names may well say two things.
        if field.key in SHORT or fold(first.name) == fold(field.name):
            unknown.add(field.key)
            message = f"{field.name} is given twice: '{shorten(first.value)}', then '{shorten(field.value)}'."
            problems.append(("conflicting-field", Problem(field, message, "Keep the right one.", first)))
    for key in unknown & SHORT:
        del known[key]
    return known, unknown


def absorb(fields: list[Field], keys: tuple[str, ...], unknown: set[str]) -> None:
    """Mark the fields with these keys that say no more than the value that was read from them."""
    for field in fields:
        key, value = field.key, field.value
        if key in keys and key not in unknown:
            field.absorbed = without_struck_out(value) == value and (
                key == "reporter" or _says_no_more(key, value[:300])
            )


@lru_cache(maxsize=1024)
def _says_no_more(key: str, value: str) -> bool:
    if key == "status":
        return not read_status(value)[1]
    if key == "priority":
        return bare(value).upper() == read_priority(value)
    return is_blank(value) or not fold(without_references(value))


def check_status(value: str, kind: str, at: Location, problems: Problems) -> str | None:
    """The status in English; or None, and a problem that suggests the nearest."""
    allowed = STATUSES[kind]
    status = read_status(value)[0]
    if status in allowed:
        return status
    spellings = {word: name for word, name in STATUS_KEYS.items() if name in allowed}
    spellings |= {fold(word): name for name in allowed for word in _LIKE.get(name, "").split()}
    guess = nearest(fold((status or value)[:60]), spellings, 0.5)
    remedy = f"Did you mean '{spellings[guess]}'? " if guess else ""
    message = f"'{shorten(value)}' is not a status of {'an' if kind[0] in 'ia' else 'a'} {kind}."
    problems.append(("invalid-status", Problem(at, message, f"{remedy}Use one of {', '.join(allowed)}.")))
    return None
