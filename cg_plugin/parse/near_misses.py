"""Warn of text that looks like structure and was not read as structure. The text itself stays where it is.

The description is never searched, because people paste whole reports there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from cg_plugin.messages import Message
from cg_plugin.model import STATUSES, Attempt, Event, Field, Item, Location, Section, Text
from cg_plugin.parse.attempt_headings import is_above_attempt_fields, read_attempt_heading
from cg_plugin.parse.code_index import CodeIndex
from cg_plugin.parse.excerpt import BULLET, Excerpt
from cg_plugin.parse.misplaced_fields import (
    begins_with_field,
    citations_in_text,
    fields_in_text,
    locate_match,
    misnamed_or_misplaced_fields,
)
from cg_plugin.parse.problems import RuleProblem, unread_structure
from cg_plugin.parse.reference import is_unclear
from cg_plugin.parse.sections import CAUSES, EVENTS, TESTS, TRACES
from cg_plugin.parse.structure import CausesSection, ItemStructure
from cg_plugin.parse.values import is_blank, read_verdict
from cg_plugin.text import nearest, shorten
from cg_plugin.vocabulary import STATUS_KEYS, fold, is_claim_label, subsection

_UNREAD_ENTRY = re.compile(
    rf"(?m)^{BULLET}[^:：\n]{{0,60}}?(?<![A-Za-z\d])(A\d{{1,6}})(?![A-Za-z\d])[^:：\n]{{0,60}}[:：]"
)
_JOINED_ENTRY = re.compile(r"(?<=\s)(A\d{1,6})\s/\s([^:：]{1,40})[:：]")
_FIRST_WORD = re.compile(r"[*_ ]*+(\w{2,10})[*_]*(?:[:：,，.。]|\sby\s|$)")
_VERDICT_WORDS = [word for word, status in STATUS_KEYS.items() if status in STATUSES["attempt"]]


def in_item(structure: ItemStructure, item: Item) -> Iterator[RuleProblem]:
    """Yield the near misses of an item."""
    file = structure.file
    for causes in structure.causes:
        yield from _in_headings(causes)
    yield from misnamed_or_misplaced_fields(item.fields, item.kind)
    yield from fields_in_text(file, item.note, item.kind, colon_optional=True)
    yield from fields_in_text(file, item.conclusion, "attempt")
    for section in item.sections:
        number = item.part_at(section.line) if item.kind != "idea" else None
        text = Text(file.path, section.line, section.text)
        yield from fields_in_text(file, text, "attempt" if number == CAUSES else item.kind)
        if number in (EVENTS, TESTS, TRACES):
            yield from _unread_entries(file, section)
    for attempt in item.attempts:
        yield from _in_attempt(file, attempt)
    if item.kind != "idea":
        for event in item.events:
            yield from _in_event(event, None)


def in_bare_code_index(code: CodeIndex) -> Iterator[RuleProblem]:
    """Warn of a code index with no markup that has text and yields no file."""
    if code.notes and not code.entries:
        message = Message(
            "unread-structure.code-index", "No file is read from '{text}'.", text=shorten(code.notes[0].text)
        )
        remedy = Message(
            "unread-structure.code-index.remedy", "Begin each entry with '- ' and put its path in backticks."
        )
        yield unread_structure(code.notes[0], message, remedy)


def _in_headings(causes: CausesSection) -> Iterator[RuleProblem]:
    """Warn of the headings in section 4 that look like an attempt's and were not read as one."""
    body, numbers = causes.section.body, {block.number for block in causes.blocks}
    attempt_lines = {block.line for block in causes.blocks}
    unread = [
        each for each in body.headings() if each.line not in attempt_lines and not subsection(each.text)
    ]
    if not unread:
        return
    # Directly under an attempt's own heading, any other heading may stand above the fields.
    first_lines = {line.number for block in causes.blocks if (line := block.body.first_content())}
    next_attempt = f"A{max(numbers, default=0) + 1}"
    for heading in unread:
        named = read_attempt_heading(heading, body.path)
        # A heading such as `A2 in detail` is a remark on an attempt that exists.
        names_attempt = named is not None and not (named.number in numbers and fold(named.rest))
        has_fields = is_above_attempt_fields(body, heading) and heading.line not in first_lines
        if (names_attempt or has_fields) and not is_claim_label(heading.text[:40]):
            message = Message(
                "unread-structure.attempt-heading",
                "'{heading}' looks like an attempt's heading, and is read as text.",
                heading=shorten(heading.text),
            )
            remedy = Message(
                "unread-structure.attempt-heading.remedy",
                "Give a new attempt the heading '{attempt}', at the level of the others.",
                attempt=next_attempt,
            )
            yield unread_structure(Location(body.path, heading.line), message, remedy)


def _unread_entries(file: Excerpt, section: Section) -> Iterator[RuleProblem]:
    for match in _UNREAD_ENTRY.finditer(section.text):
        if at := locate_match(file, section.line, match):
            message = Message(
                "unread-structure.attempt-entry",
                "This entry names {attempt}, and is not read as part of that attempt.",
                attempt=match[1],
            )
            remedy = Message(
                "unread-structure.attempt-entry.remedy",
                "Begin it with '- {attempt}:' or '- {attempt} / Confirmed:'.",
                attempt=match[1],
            )
            yield unread_structure(at, message, remedy)


def _in_attempt(file: Excerpt, attempt: Attempt) -> Iterator[RuleProblem]:
    yield from misnamed_or_misplaced_fields(attempt.fields, "attempt")
    for text in filter(None, (attempt.claim, *attempt.notes)):
        yield from fields_in_text(file, text, "attempt", colon_optional=True)
        if "\n" in text.text:
            yield from citations_in_text(file, text)
    for entry in attempt.code:
        if ":" in entry.summary or "：" in entry.summary:
            yield from fields_in_text(file, Text(file.path, entry.location.line, entry.summary), "attempt")
    # In a test or a reproduction, a status is as likely to be what was tested, unless it comes first.
    texts = [(test.line, test.summary) for test in attempt.tests]
    if attempt.reproduction:
        texts.append((attempt.reproduction.line, attempt.reproduction.text))
    for line, words in texts:
        if begins_with_field(words):
            yield from fields_in_text(file, Text(file.path, line, words.partition("\n")[0]), "attempt")
    yield from _in_verdict(attempt)
    if field := _unclear_refuter(attempt):
        message = Message(
            "unread-structure.unclear-refuter",
            "'{value}' does not say which attempt is meant.",
            value=shorten(field.value),
        )
        remedy = Message("unread-structure.unclear-refuter.remedy", "Name each as A2 or as B007/A2.")
        yield unread_structure(field, message, remedy)
    for event in attempt.events:
        yield from _in_event(event, attempt.status)


def _in_verdict(attempt: Attempt) -> Iterator[RuleProblem]:
    """Warn of a refutation, or a verdict in the heading, that the attempt's status does not reflect."""
    lacks_status = attempt.status is None and "status" not in attempt.unknown
    if attempt.status == "Confirmed" and attempt.refutation and not attempt.refuters:
        message = Message(
            "unread-structure.refutation-on-confirmed",
            "{attempt} is Confirmed, so its refutation refutes nothing.",
            attempt=attempt.id,
        )
        remedy = Message(
            "unread-structure.refutation-on-confirmed.remedy",
            "Set the status to Refuted, or call the field 'Reason'.",
        )
        yield unread_structure(attempt.refutation, message, remedy)
    elif lacks_status and attempt.title and read_verdict(attempt.title).status:
        message = Message(
            "unread-structure.verdict-in-heading",
            "The verdict in the heading of {attempt} is not its status.",
            attempt=attempt.id,
        )
        remedy = Message(
            "unread-structure.verdict-in-heading.remedy", "Write 'Status:' and the verdict under the heading."
        )
        yield unread_structure(attempt.location, message, remedy)


def _unclear_refuter(attempt: Attempt) -> Field | None:
    # Another rule reports an error for a refuted attempt whose RefutedBy names no attempt at all.
    if "refuted_by" in attempt.unknown or (attempt.status == "Refuted" and not attempt.refuters):
        return None
    field = attempt.field("refuted_by")
    return field if field and not is_blank(field.value) and is_unclear(field.value) else None


def _in_event(event: Event, status: str | None) -> Iterator[RuleProblem]:
    """Warn of the verdicts that an event hides. `status` is the status of the event's attempt."""
    if words := _unread_verdict(event, status):
        message = Message(
            "unread-structure.verdict",
            "'{text}' looks like a verdict, and is not read as one.",
            text=shorten(words),
        )
        remedy = Message(
            "unread-structure.verdict.remedy",
            "Write '{attempt} / Confirmed:' or '{attempt} / Refuted:', and the rest after the colon.",
            attempt=event.label,
        )
        yield unread_structure(event.location, message, remedy)
    for match in _JOINED_ENTRY.finditer(event.text) if "/" in event.text else ():
        if read_verdict(match[2]).status:
            message = Message(
                "unread-structure.verdict-inside-event",
                "The verdict on {attempt} stands inside an event of {other}, and is read as text.",
                attempt=match[1],
                other=event.label,
            )
            remedy = Message(
                "unread-structure.verdict-inside-event.remedy",
                "Begin each event with '- ' on a line of its own.",
            )
            yield unread_structure(event.location, message, remedy)


def _unread_verdict(event: Event, status: str | None) -> str | None:
    """Return the actor or the first word of an event with no verdict, if that looks like a verdict."""
    if event.verdict:
        return None
    if event.actor:
        return event.actor if _resembles_verdict(event.actor) else None
    first = _FIRST_WORD.match(event.text)
    # Prose that begins with the attempt's own status hides nothing.
    return first[1] if first and read_verdict(first[1]).status not in (None, status) else None


@lru_cache(maxsize=256)
def _resembles_verdict(words: str) -> bool:
    similar = (nearest(word, _VERDICT_WORDS, 0.8) for word in re.findall(r"[A-Za-z]{6,}", words))
    return bool(re.search(r"确认|推翻|证实", words)) or any(similar)
