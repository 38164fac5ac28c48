"""Read one bug, todo or idea. This module runs the passes, and extracts what belongs to the item as a whole."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import NamedTuple

from cg_plugin.files.names import RECORD_NAME, stem
from cg_plugin.model import UNFINISHED, Item, Kind, Link, Location, Part, Section, Text
from cg_plugin.parse import near_misses
from cg_plugin.parse.attempts import extract_attempts
from cg_plugin.parse.discussion import read_discussion
from cg_plugin.parse.excerpt import is_rule, join_texts
from cg_plugin.parse.field_lines import RawField
from cg_plugin.parse.field_table import Owner
from cg_plugin.parse.field_values import FieldValues, model_field, resolve_fields
from cg_plugin.parse.normalise import normalise
from cg_plugin.parse.passages import item_passages
from cg_plugin.parse.problems import Problems
from cg_plugin.parse.prose import prose_links
from cg_plugin.parse.reference import read_attempts, read_ids
from cg_plugin.parse.sections import CAUSES, CUSTOM, DESCRIPTION, EVENTS
from cg_plugin.parse.structure import ItemStructure, build_structure
from cg_plugin.parse.title import split_title
from cg_plugin.parse.values import check_status, plain_value, read_priority
from cg_plugin.text import has_han
from cg_plugin.vocabulary import split_number


class ReadItem(NamedTuple):
    item: Item
    problems: Problems
    links: list[Link]


class _Identity(NamedTuple):
    """The id and the title that an item's own text gives, and where the title stands."""

    written_id: str | None
    title: str
    location: Location


def read_item(path: str, source: str, folder_kind: Kind) -> ReadItem:
    """Parse an item. Raises RefusedError if the file cannot be read at all."""
    file = normalise(path, source)
    structure = build_structure(file, folder_kind)
    item, problems = _extract_item(structure)
    problems += near_misses.in_item(structure, item)
    return ReadItem(item, problems, prose_links(file, source, item_passages(item)))


def is_record(item: Item) -> bool:
    """Return False for notes that are kept beside the records. Those are published as documents."""
    return bool(item.parts or item.field("status") or RECORD_NAME.match(item.id))


def _extract_item(structure: ItemStructure) -> tuple[Item, Problems]:
    path, item_id = structure.file.path, stem(structure.file.path)
    values = resolve_fields(path, structure.fields)
    problems, unknown, status = list(values.problems), values.conflicting, None
    if given := values.by_key.get("status"):
        status = check_status(given.value, structure.kind, given.to_model(path), problems)
        if status is None:
            unknown |= {"status"}

    named = read_attempts(values.value("current_attempt"))
    current = named[0].removeprefix(f"{item_id}/") if named else None
    attempts = extract_attempts(structure, _attempt_lines(structure, values, current, status))
    if attempts.has_duplicates:
        unknown |= {"attempts"}

    identity = _identity(structure, values, item_id)
    description, other_sections = _description_and_custom_sections(structure)
    other_sections += (*attempts.duplicate_texts, *_texts_outside_attempts(structure))
    discussions = [
        each.body for each in structure.sections if each.number == EVENTS and structure.kind == "idea"
    ]
    first_heading = next((each.heading.text for each in structure.sections if each.number), identity.title)
    item = Item(
        id=item_id,
        kind=structure.kind,
        title=identity.title,
        status=status,
        node=None,
        language="zh" if has_han(first_heading) else "en",
        reporter=plain_value(values.value("reporter")) or None,
        priority=read_priority(values.value("priority")),
        blocked_by=read_ids(values.value("blocked_by")),
        current_attempt=current,
        note=structure.note,
        description=description,
        conclusion=reduce(join_texts, [each.conclusion for each in structure.causes], None),
        attempts=attempts.attempts,
        events=[*attempts.other_events, *(event for body in discussions for event in read_discussion(body))],
        sections=sorted(other_sections, key=lambda section: section.line),
        fields=[
            field.to_model(path, absorbed=True)
            if _repeats_identity(field, item_id, identity.title)
            else model_field(path, field, Owner.ITEM, unknown)
            for field in structure.fields
        ],
        location=identity.location,
        parts=_parts(structure),
        written_id=identity.written_id,
        unknown=unknown,
    )
    return item, problems + attempts.problems


def _attempt_lines(
    structure: ItemStructure, values: FieldValues, current: str | None, status: str | None
) -> Mapping[int, int]:
    """Return the line of each attempt. In an unfinished item, CurrentAttempt alone may open the next one."""
    following = max(structure.attempt_lines, default=0) + 1
    if current == f"A{following}" and structure.kind != "idea" and status in (*UNFINISHED, None):
        return {**structure.attempt_lines, following: values.by_key["current_attempt"].line}
    return structure.attempt_lines


def _identity(structure: ItemStructure, values: FieldValues, item_id: str) -> _Identity:
    """Read the title line. The `Title` and `Id` fields supply whatever it lacks."""
    line, words = 1, ""
    if structure.title:
        line, words = structure.title.line, structure.title.text
    elif field := values.by_key.get("title"):
        line, words = field.line, field.value
    written_id, title = split_title(words, item_id)
    return _Identity(
        written_id or split_title(plain_value(values.value("id")), item_id)[0],
        title or split_title(values.value("title"), item_id)[1],
        Location(structure.file.path, line, span=structure.file.line(line).locate(words) if words else None),
    )


def _repeats_identity(field: RawField, item_id: str, title: str) -> bool:
    """Return whether this is an `Id` or `Title` field that only repeats the item's id or title."""
    repetitions = ((item_id, ""), (item_id, title), (None, title))
    return field.key in ("id", "title") and split_title(field.value, item_id) in repetitions


def _description_and_custom_sections(structure: ItemStructure) -> tuple[Text | None, list[Section]]:
    """Return the text of section 1, and the team's own sections. A second section 1 counts as one of those."""
    description, custom = None, []
    for number, heading, body in structure.sections:
        if number == DESCRIPTION and description is None:
            description = body.text()
        elif number in (DESCRIPTION, CUSTOM):
            text = body.text()
            custom.append(Section(body.path, heading.line, heading.text, text.text if text else ""))
    return description, custom


def _texts_outside_attempts(structure: ItemStructure) -> Iterator[Section]:
    """Yield each text in sections 2 to 6 that belongs to no attempt, titled with the name of its section."""
    texts = [(each.section, each.introduction) for each in structure.causes]
    texts += [(each.section, text) for each in structure.attempt_sections for text in each.other_texts]
    for section, text in texts:
        if text and not is_rule(text.text):
            yield Section(
                text.path, text.line, split_number(section.heading.text)[1].strip("*:："), text.text
            )


def _parts(structure: ItemStructure) -> dict[int, Part]:
    """Return where each standard section is, for commands that edit. Of two with one number, the first counts."""
    levels = {each.section.number: each.attempt_level for each in structure.attempt_sections}
    if structure.causes:
        levels[CAUSES] = structure.causes[-1].attempt_level
    return {
        number: Part(body.path, heading.line, heading.level, levels.get(number), span=body.span)
        for number, heading, body in reversed(structure.sections)
        if number != CUSTOM
    }
