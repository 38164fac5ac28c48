"""Extract the attempts of an item, each of which is scattered over sections 2 to 6."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cg_plugin.files import limits
from cg_plugin.files.limits import RefusedError
from cg_plugin.markdown.link_syntax import LINK, is_relative
from cg_plugin.messages import Message
from cg_plugin.model import Attempt, Event, Evidence, Location, Problem, Section, Text
from cg_plugin.parse import near_misses
from cg_plugin.parse.claim import AttemptTop, read_attempt_top
from cg_plugin.parse.code_index import CodeIndex, read_code_index, split_joined_paths
from cg_plugin.parse.excerpt import BARE, Excerpt, join_texts
from cg_plugin.parse.field_lines import RawField
from cg_plugin.parse.field_table import REASON, Owner
from cg_plugin.parse.field_values import model_field, resolve_fields
from cg_plugin.parse.problems import Problems, RuleProblem
from cg_plugin.parse.reference import read_attempts
from cg_plugin.parse.sections import EVENTS, REPRODUCTION, TESTS, TRACES
from cg_plugin.parse.structure import AttemptBlock, CauseBlock, ItemStructure
from cg_plugin.parse.values import check_status, is_blank, read_verdict
from cg_plugin.vocabulary import fold


class ItemAttempts(NamedTuple):
    attempts: list[Attempt]
    # The events about attempts that the item does not have.
    other_events: list[Event]
    # The text of each block of section 4 that repeats an attempt's number.
    duplicate_texts: list[Section]
    has_duplicates: bool
    problems: Problems


def extract_attempts(structure: ItemStructure, lines: Mapping[int, int]) -> ItemAttempts:
    """Extract the attempts whose numbers are in `lines`, which also gives the line of each."""
    path = structure.file.path
    _refuse_too_many(lines)
    causes: dict[int, CauseBlock] = {}
    duplicates = []
    for cause in (block for section in structure.causes for block in section.blocks):
        if causes.setdefault(cause.number, cause) is not cause:
            duplicates.append(cause)
    problems = [_duplicate_problem(path, each, causes[each.number]) for each in duplicates]

    # The blocks of each attempt, by the number of their section.
    blocks: dict[int, defaultdict[int, list[AttemptBlock]]] = {number: defaultdict(list) for number in lines}
    other_events = []
    for divided in structure.attempt_sections:
        for block in divided.blocks:
            if block.number in blocks:
                blocks[block.number][divided.section.number].append(block)
            else:
                other_events.append(_event(path, block))

    attempts = []
    for number in sorted(lines):
        attempt, own_problems = _attempt(structure, number, lines[number], causes.get(number), blocks[number])
        attempts.append(attempt)
        problems += own_problems
    duplicate_texts = [
        Section(path, each.line, f"A{each.number}", text.text)
        for each in duplicates
        if (text := each.body.text())
    ]
    return ItemAttempts(attempts, other_events, duplicate_texts, bool(duplicates), problems)


def _refuse_too_many(lines: Mapping[int, int]) -> None:
    if len(lines) > limits.ATTEMPTS:
        message = Message(
            "unreadable-file.attempts",
            "The item is past the limit of {limit} attempts.",
            limit=f"{limits.ATTEMPTS:,}",
        )
        remedy = Message("unreadable-file.attempts.remedy", "Split it into several items.")
        raise RefusedError(message, remedy, list(lines.values())[limits.ATTEMPTS])


def _duplicate_problem(path: str, duplicate: CauseBlock, first: CauseBlock) -> RuleProblem:
    message = Message(
        "duplicate-attempt.twice", "{attempt} appears twice in section 4.", attempt=f"A{duplicate.number}"
    )
    remedy = Message(
        "duplicate-attempt.twice.remedy", "Give this one the next free number, or merge the two."
    )
    return "duplicate-attempt", Problem(
        Location(path, duplicate.line), message, remedy, Location(path, first.line)
    )


def _attempt(
    structure: ItemStructure,
    number: int,
    line: int,
    cause: CauseBlock | None,
    blocks: defaultdict[int, list[AttemptBlock]],
) -> tuple[Attempt, Problems]:
    file, path = structure.file, structure.file.path
    top, code, problems = (
        _read_cause(cause, structure.kind) if cause else (AttemptTop(), CodeIndex([], []), [])
    )
    fields = _resolve_reasons(top.fields)
    values = resolve_fields(path, fields)
    problems += values.problems

    status, unknown = None, values.conflicting
    if (given := values.by_key.get("status")) and not is_blank(given.value):
        status = check_status(given.value, "attempt", given.to_model(path), problems)
        if status is None:
            unknown |= {"status"}
    refuters = read_attempts(values.value("refuted_by"))
    refutation = values.by_key.get("refutation")

    # The first heading that has words gives the title. Other words in a reproduction's heading become a note.
    title, reproduction, notes = cause.title if cause else "", None, [*top.notes, *code.notes]
    for block in blocks[REPRODUCTION]:
        reproduction = join_texts(reproduction, block.text)
        title = title or block.label
        if block.label not in ("", title):
            notes.append(Text(path, block.line, block.label))

    attempt = Attempt(
        id=f"A{number}",
        title=title or None,
        status=status,
        refuted_by=refuters[0] if refuters else None,
        refuters=refuters,
        refutation=Text(path, refutation.line, refutation.value, span=refutation.span)
        if refutation
        else None,
        claim=top.claim,
        reproduction=reproduction,
        events=[_event(path, block) for block in blocks[EVENTS]],
        code=code.entries,
        tests=[_evidence(file, block) for block in blocks[TESTS]],
        traces=[_evidence(file, block) for block in blocks[TRACES]],
        notes=notes,
        fields=[
            field.to_model(path, absorbed=True)
            if field is refutation
            else model_field(path, field, Owner.ATTEMPT, unknown)
            for field in fields
        ],
        location=Location(path, line, span=cause.body.span if cause else None),
        unknown=unknown,
    )
    return attempt, problems


def _read_cause(cause: CauseBlock, kind: str) -> tuple[AttemptTop, CodeIndex, Problems]:
    body, heading = cause.body, cause.code_heading
    if heading is None:
        return read_attempt_top(body, kind), CodeIndex([], []), []
    top, code = (
        read_attempt_top(body.before(heading.line), kind),
        read_code_index(body.starting_at(heading.end)),
    )
    if heading.level != BARE:
        return top, code, []
    code = split_joined_paths(code)
    return top, code, list(near_misses.in_bare_code_index(code))


def _resolve_reasons(fields: Sequence[RawField]) -> Sequence[RawField]:
    """Make `Reason:` a team's own field, unless the attempt was refuted and has no other refutation."""
    if not any(map(_is_reason, fields)):
        return fields
    others = [field for field in fields if not is_blank(field.value) and not _is_reason(field)]
    is_refuted = any(
        field.key == "refuted_by"
        or (field.key == "status" and read_verdict(field.value).status != "Confirmed")
        for field in others
    )
    if is_refuted and not any(field.key == "refutation" for field in others):
        return fields
    return [field._replace(spec=None) if _is_reason(field) else field for field in fields]


def _is_reason(field: RawField) -> bool:
    return fold(field.name) == REASON


def _event(path: str, block: AttemptBlock) -> Event:
    verdict = read_verdict(block.label)
    return Event(
        label=f"A{block.number}",
        verdict=verdict.status,
        actor=verdict.actor,
        text=block.text.text if block.text else "",
        location=Location(path, block.line),
    )


def _evidence(file: Excerpt, block: AttemptBlock) -> Evidence:
    """Return a test or a trace. Its file is linked from the attempt's name, or else is the whole text."""
    summary, target = block.text.text if block.text else "", block.target
    span = file.line(block.line).locate(target) if target else None
    if block.text and target is None and summary.startswith("[") and (link := LINK.fullmatch(summary)):
        target, summary, span = link[3] or link[5], link[2], block.text.span
    if target and not is_relative(target):
        summary, target = f"[A{block.number}](<{target}>) {summary}".strip(), None
    if block.label:
        summary = f"{block.label}: {summary}" if summary else block.label
    return Evidence(file.path, block.line, summary, target or None, span=span)
