"""What looks like structure and was not read as such. The text is kept where it stands, and gets a warning."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from cg_plugin.model import STATUSES, Attempt, Event, Field, Item, Location, Problem, Text
from cg_plugin.parse.attempt_headings import named_attempt, opens_attempt
from cg_plugin.parse.blocks import Block
from cg_plugin.parse.citations import read_citation
from cg_plugin.parse.fields import BULLET, is_blank, read_priority, read_status, read_verdict
from cg_plugin.parse.outline import CODE, Heading, Outline
from cg_plugin.parse.reference import is_unclear, read_ids, reference_at
from cg_plugin.parse.struck_out import is_in_force
from cg_plugin.text import nearest, shorten
from cg_plugin.vocabulary import (
    CITATION_KEYS,
    CLAIM_KEYS,
    FIELD_KEYS,
    FIELDS,
    STATUS_KEYS,
    fold,
    part,
    spell,
)

Found = Iterator[tuple[str, Problem]]

_OF_ITEM = ("status", "current_attempt", "priority", "blocked_by")
_OF_ATTEMPT = ("status", "refuted_by", "refutation")
_NAMES = (
    r"Status|状态|Verdict|Refuted[\s_-]?by|推翻者|被推翻|Refutation|推翻依据"
    r"|Blocked[\s_-]?by|Current\s?Attempt|Priority"
)
_WITH_COLON = re.compile(
    rf"(?<![A-Za-z])((?i:{_NAMES}))\**\s?[:：]\**\s*+(.{{1,200}}?)(?=$|\s\**[A-Z]\w+\**:)", re.MULTILINE
)
_WITHOUT_COLON = re.compile(rf"(?m)^\W{{0,4}}((?i:{_NAMES}))\**(?: ?[-–—=>;→]+ ?| )(.{{1,40}})$")
_UNREAD_ENTRY = re.compile(
    rf"(?m)^{BULLET}[^:：\n]{{0,60}}?(?<![A-Za-z\d])(A\d{{1,6}})(?![A-Za-z\d])[^:：\n]{{0,60}}[:：]"
)
_JOINED_ENTRY = re.compile(r"(?<=\s)(A\d{1,6})\s/\s([^:：]{1,40})[:：]")
_FIRST_WORD = re.compile(r"[*_ ]*+(\w{2,10})[*_]*(?:[:：,，.。]|\sby\s|$)")
_VERDICTS = {word: status for word, status in STATUS_KEYS.items() if status in STATUSES["attempt"]}
_CITATION = re.compile(r"(?m)^(?:[-*+] )?[*_]{0,2}([^\W\d_]{2,8})[*_]{0,2} ?[:：][*_]{0,2} *(.+)")


def unread(at: Location, message: str, remedy: str) -> tuple[str, Problem]:
    return "unread-structure", Problem(Location(at.path, at.line), message, remedy)


def in_headings(outline: Outline, headings: list[Heading], blocks: list[Block]) -> Found:
    """Those of section 4 that are no attempt's."""
    read, numbers = {block.at for block in blocks}, {block.number for block in blocks}
    for heading in headings:
        if heading.at in read or part(heading.text[:100]) or fold(heading.text[:40]) in CLAIM_KEYS:
            continue
        named = named_attempt(heading, outline.path)
        is_remark = named is not None and named.number in numbers and bool(fold(named.rest))
        # Under its own attempt's heading, any heading may stand above the fields.
        is_first = any(
            block.start <= heading.at and not any(outline.marks[block.start : heading.at]) for block in blocks
        )
        if (named and not is_remark) or (opens_attempt(outline, heading) and not is_first):
            message = f"'{shorten(heading.text)}' looks like an attempt's heading, and is read as text."
            remedy = f"Head a new attempt 'A{max(numbers, default=0) + 1}', at the level of the others."
            yield unread(Location(outline.path, heading.at + 1), message, remedy)


def in_code_index(notes: list[Text]) -> Found:
    """In a file with no markup, a formatter runs each path into its summary."""
    for note in notes[:1]:
        message = f"No file is read from '{shorten(note.text)}'."
        yield unread(note, message, "Begin each entry with '- ' and put its path in backticks.")


def in_item(outline: Outline, item: Item) -> Found:
    """All but its description, which is where reports are pasted."""
    yield from _in_fields(item.fields, _OF_ITEM, item.kind, "in an attempt in section 4")
    yield from _in_text(outline, item.note, item.kind, loose=True)
    yield from _in_text(outline, item.conclusion, "attempt")
    for section in item.sections:
        number = item.part_at(section.line) if item.kind != "idea" else None
        yield from _in_text(
            outline, Text(item.path, section.line, section.text), "attempt" if number == 4 else item.kind
        )
        for match in _UNREAD_ENTRY.finditer(section.text) if number in (2, 5, 6) else ():
            at = _line_of(outline, section, match)
            message = f"This entry names {match[1]}, and is not read as one of its."
            yield from (
                [unread(at, message, f"Begin it with '- {match[1]}:' or '- {match[1]} / Confirmed:'.")]
                if at
                else []
            )
    for attempt in item.attempts:
        yield from _in_attempt(outline, attempt)
    for event in item.events if item.kind != "idea" else ():
        yield from _in_event(event, None)


def _in_attempt(outline: Outline, attempt: Attempt) -> Found:
    yield from _in_fields(attempt.fields, _OF_ATTEMPT, "attempt", "above the item's first section")
    for text in filter(None, (attempt.claim, *attempt.notes)):
        yield from _in_text(outline, text, "attempt", loose=True)
        if "\n" in text.text:
            yield from _citations_in(outline, text)
    for ref in attempt.code:
        if ":" in ref.summary or "：" in ref.summary:
            yield from _in_text(outline, Text(outline.path, ref.location.line, ref.summary), "attempt")
    # In the other sections a status is as likely to be what was tested, unless it comes first.
    firsts = [(each.line, each.summary) for each in attempt.tests]
    firsts += [(attempt.reproduction.line, attempt.reproduction.text)] if attempt.reproduction else []
    for line, words in firsts:
        if _WITH_COLON.match(words):
            yield from _in_text(outline, Text(outline.path, line, words.partition("\n")[0]), "attempt")
    if attempt.status == "Confirmed" and attempt.refutation and not attempt.refuters:
        message = f"{attempt.id} is Confirmed, so its refutation refutes nothing."
        yield unread(attempt.refutation, message, "Set the status to Refuted, or call the field 'Reason'.")
    elif (
        attempt.title
        and attempt.status is None
        and "status" not in attempt.unknown
        and read_verdict(attempt.title)[0]
    ):
        message = f"The verdict in the heading of {attempt.id} is not its status."
        yield unread(attempt.location, message, "Write 'Status:' and the verdict under the heading.")
    # On a refuted attempt, a value that names no attempt at all is an error.
    field = attempt.field("refuted_by") if attempt.refuters or attempt.status != "Refuted" else None
    if (
        field
        and "refuted_by" not in attempt.unknown
        and not is_blank(field.value)
        and is_unclear(field.value)
    ):
        message = f"'{shorten(field.value)}' does not say which attempt is meant."
        yield unread(field, message, "Name each as A2 or as B007/A2.")
    for event in attempt.events:
        yield from _in_event(event, attempt.status)


def _in_event(event: Event, status: str | None) -> Found:
    first = _FIRST_WORD.match(event.text) if not event.actor else None
    # Prose that begins with the attempt's own verdict hides nothing.
    words = first[1] if first and read_verdict(first[1])[0] not in (None, status) else None
    words = event.actor if event.actor and _has_verdict(event.actor) else words
    if words and not event.verdict:
        remedy = (
            f"Write '{event.label} / Confirmed:' or '{event.label} / Refuted:', and the rest after the colon."
        )
        yield unread(
            event.location, f"'{shorten(words)}' looks like a verdict, and is not read as one.", remedy
        )
    for match in _JOINED_ENTRY.finditer(event.text) if "/" in event.text else ():
        if read_verdict(match[2])[0]:
            message = (
                f"The verdict on {match[1]} stands inside an event of {event.label}, and is read as text."
            )
            yield unread(event.location, message, "Begin each event with '- ' on a line of its own.")


@lru_cache(maxsize=256)
def _has_verdict(words: str) -> bool:
    close = (nearest(word, _VERDICTS, 0.8) for word in re.findall(r"[A-Za-z]{6,}", words))
    return bool(re.search(r"确认|推翻|证实", words)) or any(close)


def _in_fields(fields: list[Field], own: tuple[str, ...], kind: str, elsewhere: str) -> Found:
    given = {field.key for field in fields}
    for field in fields:
        if field.key is None and (key := _meant(field.name, field.value, own, kind)) and key not in given:
            name = spell(FIELDS[key], "en")
            yield unread(
                field,
                f"'{field.name}' is read as a field of your own.",
                f"If you mean {name}, write '{name}:'.",
            )
        elif (
            field.key in ("refuted_by", "blocked_by", "current_attempt")
            and field.key not in own
            and _is_value(field.key, field.value, kind)
        ):
            yield unread(field, f"{field.name} means nothing here.", f"Put it {elsewhere}.")


@lru_cache(maxsize=1024)
def _meant(name: str, value: str, own: tuple[str, ...], kind: str) -> str | None:
    """The key that a field of another name has the value of, if the name is close to it or the value a status."""
    if "status" in own and read_status(value)[0] in STATUSES[kind]:
        return "status"
    spellings = {word: key for word, key in FIELD_KEYS.items() if key in own and word != "reason"}
    close = nearest(fold(name), spellings, 0.8)
    return spellings[close] if close and _is_value(spellings[close], value, kind) else None


def _is_value(key: str, value: str, kind: str) -> bool:
    if key == "status":
        return read_status(value)[0] in STATUSES[kind] and (kind == "attempt" or not read_status(value)[1])
    if key == "priority":
        return read_priority(value) is not None
    if key == "blocked_by":
        return bool(read_ids(value))
    return key == "refutation" or reference_at(value.lstrip("[`*")) is not None


def _in_text(outline: Outline, text: Text | None, kind: str, loose: bool = False) -> Found:
    """With `loose`, also a field that lacks its colon."""
    if not text:
        return
    matches: Iterable[re.Match[str]] = (
        _WITH_COLON.finditer(text.text) if ":" in text.text or "：" in text.text else ()
    )
    lines = set()
    for match in (*matches, *(_WITHOUT_COLON.finditer(text.text) if loose else ())):
        key = FIELD_KEYS.get(fold(match[1]), "status")
        is_prose = match.re is _WITHOUT_COLON and (key == "refutation" or len(match[2].split()) > 2)
        at = None if is_prose or not _is_value(key, match[2], kind) else _line_of(outline, text, match)
        if at and at.line not in lines:
            lines.add(at.line)
            name = spell(FIELDS[key], "en")
            is_items = key in _OF_ITEM and (key != "status" or kind != "attempt")
            place = (
                "above the first section"
                if is_items
                else "under its attempt's heading in section 4, above the claim"
            )
            remedy = (
                f"Write '{name}: …' on a line of its own {place}. If it is pasted text, put it in backticks."
            )
            yield unread(at, f"'{shorten(match[0])}' looks like a field, and is read as text.", remedy)


def _citations_in(outline: Outline, text: Text) -> Found:
    for match in _CITATION.finditer(text.text):
        key = CITATION_KEYS.get(fold(match[1]), "issue")
        if key != "issue" and read_citation(key, match[2]) and (at := _line_of(outline, text, match)):
            message = f"'{shorten(match[0])}' looks like a field, and is read as text."
            yield unread(at, message, "Move it above the attempt's claim.")


def _line_of(outline: Outline, text: Location, match: re.Match[str]) -> Location | None:
    """Where in the file a match stands. None if that is in code, a quote or a comment, or is struck out."""
    start = match.string.rfind("\n", 0, match.start(1)) + 1
    offset, column = match.string.count("\n", 0, start), match.start(1) - start
    line = match.string[start : match.start(1) + 300].partition("\n")[0]
    above = range(text.line - 1 + offset, min(text.line + offset + 4, len(outline.written)))
    at = next((at for at in above if line.strip() in outline.written[at]), text.line - 1)
    if not is_in_force(line, column) or line.lstrip().startswith(">") or outline.marks[at] == CODE:
        return None
    return Location(outline.path, at + 1)
