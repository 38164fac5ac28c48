"""Read the simple values of fields: statuses, verdicts, priorities and blanks."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from cg_plugin.messages import Message
from cg_plugin.model import STATUSES, Location, Problem
from cg_plugin.parse.problems import Problems
from cg_plugin.parse.struck_out import without_struck_out
from cg_plugin.text import has_han, nearest, shorten
from cg_plugin.vocabulary import EMPTY, STATUS_KEYS, fold

_REMARK_START = re.compile(r"[(（\[【,，;；。]|\s[-–—]+\s|[—–]|[:：.]\s")
_VERDICT_BY = re.compile(r"(\S+) (?:by |(?=on |in |at |after |\d))(.+)")
_PRIORITY = re.compile(r"[\W_]*+[Pp]([0-3])(?!\d)")
_BLANK_WORDS = frozenset({"", "none", "null", "na", "无", "nothing"})
# Words that are not accepted as a status, and the status to suggest for them.
_SYNONYMS = {
    "Resolved": "Done Fixed Closed",
    "Done": "Resolved Closed Completed Finished",
    "Open": "New Reopened Todo Unresolved 未解决",
    "Confirmed": "Verified",
    "Refuted": "Disproved Rejected",
}
_STATUS_OWNERS = {
    "bug": Message("invalid-status.a-bug", "a bug"),
    "todo": Message("invalid-status.a-todo", "a todo"),
    "idea": Message("invalid-status.an-idea", "an idea"),
    "attempt": Message("invalid-status.an-attempt", "an attempt"),
}


class StatusValue(NamedTuple):
    """The status that a value names, in English, and whether the value has other words as well."""

    status: str | None
    has_remark: bool = False


class Verdict(NamedTuple):
    """What the label of an event says, as in `A1 / Refuted by Human`."""

    status: str | None
    actor: str | None


def plain_value(value: str) -> str:
    """Return a value without struck-out text and the markup around it. A placeholder becomes ""."""
    value = without_struck_out(value).strip()
    for mark in ("**", "`", "*", '"'):
        if len(value) > 2 * len(mark) and value.startswith(mark) and value.endswith(mark):
            value = value[len(mark) : -len(mark)]
    return "" if value in EMPTY else value


def is_blank(value: str) -> bool:
    """Return whether a value is empty, a placeholder, or a word such as "none"."""
    value = without_struck_out(value)
    return len(value) < 20 and (fold(value) in _BLANK_WORDS or value in EMPTY)


@lru_cache(maxsize=1024)
def read_status(value: str) -> StatusValue:
    """Read a status in any spelling. A value that asks a question or names two statuses has none."""
    if without_struck_out(value).strip() != value.strip():
        return StatusValue(read_status(without_struck_out(value)).status, has_remark=True)
    if "?" in value or "？" in value or "~~" in value:
        return StatusValue(None)
    if len(value) < 60 and (status := STATUS_KEYS.get(fold(value))):
        return StatusValue(status)
    parts = [part for part in _REMARK_START.split(value[:300]) if fold(part)]
    if not parts:
        return StatusValue(None)
    if len(parts) == 1:
        # The same status may be given in both languages.
        named = {STATUS_KEYS.get(fold(word)) for word in re.split(r"[\s/|]+", parts[0]) if fold(word)}
        return StatusValue(named.pop() if len(named) == 1 else None)
    status = STATUS_KEYS.get(fold(parts[0]))
    others = {STATUS_KEYS.get(fold(part)) for part in parts[1:]}
    return StatusValue(None) if others - {None, status} else StatusValue(status, None in others)


@lru_cache(maxsize=1024)
def read_verdict(label: str) -> Verdict:
    """Read the words between an event's attempt and its colon. Whatever is not a verdict is the actor."""
    verdict, actors = None, []
    for part in filter(None, map(str.strip, label.split("/"))):
        with_actor = _VERDICT_BY.fullmatch(part)
        status, has_remark = read_status(with_actor[1] if with_actor else part)
        if status in STATUSES["attempt"]:
            verdict = status
        if has_remark or status not in STATUSES["attempt"]:
            actors.append(part)
        elif with_actor:
            actors.append(with_actor[2])
    return Verdict(verdict, " / ".join(actors) or None)


def read_priority(value: str) -> str | None:
    """Return the priority from P0 to P3 that a value begins with."""
    match = _PRIORITY.match(unicodedata.normalize("NFKC", without_struck_out(value)[:40]))
    return f"P{match[1]}" if match else None


def check_status(value: str, kind: str, at: Location, problems: Problems) -> str | None:
    """Return the status in English if this kind of record can have it. Otherwise add to `problems`."""
    allowed = STATUSES[kind]
    status = read_status(value).status
    if status in allowed:
        return status
    message = Message(
        "invalid-status.value",
        "'{value}' is not a status of {owner}.",
        value=shorten(value),
        owner=_STATUS_OWNERS[kind],
    )
    problems.append(("invalid-status", Problem(at, message, _status_remedy(status or value, allowed))))
    return None


def _status_remedy(value: str, allowed: tuple[str, ...]) -> Message:
    spellings = {word: status for word, status in STATUS_KEYS.items() if status in allowed}
    spellings |= {fold(word): status for status in allowed for word in _SYNONYMS.get(status, "").split()}
    statuses = ", ".join(allowed)
    # Only a typo is corrected. A word that merely looks similar, or that negates a status, means something else.
    guess = nearest(fold(value[:60]), spellings, 0.6 if has_han(value) else 0.75)
    if guess and (guess == fold(value) or not re.match(r"(?i)\W*(?:un(?!fix)|not|未|不(?!修|采))", value)):
        return Message(
            "invalid-status.suggestion.remedy",
            "Did you mean '{suggestion}'? Use one of {statuses}.",
            suggestion=spellings[guess],
            statuses=statuses,
        )
    return Message("invalid-status.value.remedy", "Use one of {statuses}.", statuses=statuses)
