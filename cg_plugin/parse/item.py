"""One bug, todo or idea, from its text."""

from __future__ import annotations

import re
from typing import NamedTuple

from cg_plugin.model import UNFINISHED, Item, Kind, Link, Location, Section, Text, make_event, make_item
from cg_plugin.parse import near_misses
from cg_plugin.parse.attempt import NONE_UNKNOWN, AttemptReader
from cg_plugin.parse.blocks import Region
from cg_plugin.parse.code_index import dedent
from cg_plugin.parse.fields import (
    BULLET,
    Problems,
    absorb,
    bare,
    check_status,
    read_priority,
    settle,
)
from cg_plugin.parse.front_matter import read_front_matter
from cg_plugin.parse.header import read_header, split_title, take_title
from cg_plugin.parse.outline import Outline
from cg_plugin.parse.passages import item_passages
from cg_plugin.parse.prose import prose_links
from cg_plugin.parse.reference import read_attempts, read_ids
from cg_plugin.parse.sections import find_sections
from cg_plugin.sources.names import RECORD_NAME, stem
from cg_plugin.text import has_han

_NAMED = re.compile(r"[AaＡ](\d{1,6})")
_COMMENT = re.compile(
    rf"{BULLET}?\*{{0,2}}[CcＣ](\d{{1,6}})\*{{0,2}} ?(?:[/／] ?([^:：]{{1,60}}))?[:：]\*{{0,2}}"
)


class ReadItem(NamedTuple):
    item: Item
    problems: Problems
    links: list[Link]


def read_item(
    path: str, source: str, folder_kind: Kind, *, brief: bool = False, spans: bool = True
) -> ReadItem:
    """`brief` reads only what history compares: fields, the description, verdicts and claims."""
    outline = Outline(path, source, spans=spans)
    fields = read_front_matter(outline)
    kind, regions = find_sections(outline, folder_kind)
    header_end = regions[0].heading.at if regions else len(outline.lines)
    titled = any(field.key == "title" for field in fields)
    title_line = take_title(outline, header_end, plain=not titled)
    more, note = read_header(outline, header_end)
    fields += more

    problems: Problems = []
    known, unknown = settle(fields, problems)
    if title_line is None and "title" in known:
        title_line = known["title"].line, known["title"].value
    item_id = stem(path)
    written_id, title = split_title(title_line[1], item_id) if title_line else (None, "")
    if not title and "title" in known:
        title = split_title(known["title"].value, item_id)[1]
    if written_id is None and "id" in known:
        written_id = split_title(bare(known["id"].value), item_id)[0]
    status = None
    if given := known.get("status"):
        status = check_status(given.value, kind, given, problems)
        if status is None:
            unknown.add("status")

    reader = AttemptReader(outline, kind, problems, brief)
    current = (
        _current_attempt(known["current_attempt"].value, item_id) if "current_attempt" in known else None
    )
    description = _read_sections(reader, regions)
    if current and "/" not in current and (status in UNFINISHED or status is None):
        _open_next(reader, int(current[1:]), known["current_attempt"].line)
    if reader.duplicated:
        unknown.add("attempts")

    absorb(fields, ("status", "reporter", "priority", "current_attempt"), unknown)
    for field in fields:
        if field.key in ("id", "title"):
            field.absorbed = split_title(field.value, item_id) in (
                (item_id, ""),
                (item_id, title),
                (None, title),
            )

    parts = {
        number: outline.part(heading, end, reader.levels.get(number))
        for number, heading, end in reversed(regions)
        if number
    }
    sample = next((region.heading.text for region in regions if region.number), title)
    item = make_item(
        id=item_id,
        kind=kind,
        title=title,
        status=status,
        node=None,
        language="zh" if has_han(sample) else "en",
        reporter=bare(known["reporter"].value) or None if "reporter" in known else None,
        priority=read_priority(known["priority"].value) if "priority" in known else None,
        blocked_by=read_ids(known["blocked_by"].value) if "blocked_by" in known else [],
        current_attempt=current,
        note=note,
        description=description,
        conclusion=reader.conclusion,
        attempts=reader.attempts(),
        events=reader.loose_events,
        sections=sorted(reader.sections, key=lambda section: section.line),
        fields=fields,
        location=_title_location(outline, title_line),
        parts=parts,
        written_id=written_id,
        unknown=frozenset(unknown) if unknown else NONE_UNKNOWN,
    )
    if brief:
        return ReadItem(item, problems, [])
    problems += near_misses.in_item(outline, item)
    return ReadItem(item, problems, prose_links(outline, item_passages(item)))


def _current_attempt(value: str, item_id: str) -> str | None:
    return next((name.removeprefix(f"{item_id}/") for name in read_attempts(value)), None)


def _title_location(outline: Outline, title_line: tuple[int, str] | None) -> Location:
    line, words = title_line or (1, "")
    return Location(
        outline.path, line, span=outline.locate(words, line - 1) if words and outline.spans else None
    )


def is_record(item: Item) -> bool:
    """False for notes kept beside the records, which are documents."""
    return bool(item.parts or item.field("status") or RECORD_NAME.match(item.id))


def _read_sections(reader: AttemptReader, regions: list[Region]) -> Text | None:
    """Returns section 1. Events go last: they attach to attempts, and never make one."""
    outline, description = reader.outline, None
    named = set(map(int, _NAMED.findall(outline.source))) if reader.brief else set()
    for region in sorted(regions, key=lambda region: (4, 3, 5, 6, 2, 1, 0).index(region.number)):
        if region.number == 4:
            reader.read_causes(region)
        elif region.number == 1 and description is None:
            description = outline.text(region.heading.end, region.end)
        elif reader.brief:
            # Usually section 4 has every attempt that the file names anywhere.
            if region.number >= 3 and not reader.drafts.keys() >= named:
                reader.note_attempts(region)
        elif region.number == 3:
            reader.read_reproduction(region)
        elif region.number > 4:
            reader.read_evidence(region)
        elif region.number == 2 and reader.kind == "idea":
            _read_discussion(reader, region)
        elif region.number == 2:
            reader.read_events(region)
        else:
            text = outline.text(region.heading.end, region.end)
            title = region.heading.text
            reader.sections.append(
                Section(outline.path, region.heading.at + 1, title, text.text if text else "")
            )
    return description


def _open_next(reader: AttemptReader, current: int, line: int) -> None:
    """An unfinished item's CurrentAttempt may name the next attempt before any section has it."""
    if current == max(reader.drafts, default=0) + 1 and reader.kind != "idea":
        draft = reader.draft(current, line - 1)
        draft.events = [event for event in reader.loose_events if event.label == f"A{current}"]
        reader.loose_events = [event for event in reader.loose_events if event.label != f"A{current}"]


def _read_discussion(reader: AttemptReader, region: Region) -> None:
    outline = reader.outline
    found = [
        (at, match)
        for at in range(region.heading.end, region.end)
        if (match := _COMMENT.match(outline.marks[at]))
    ]
    if text := outline.text(region.heading.end, found[0][0] if found else region.end):
        location = Location(outline.path, text.line)
        reader.loose_events.append(
            make_event(label="", verdict=None, actor=None, text=text.text, location=location)
        )
    for (at, match), end in zip(found, [*(at for at, _ in found[1:]), region.end], strict=False):
        text = outline.text(at, end, match.string[match.end() :].strip())
        event = make_event(
            label=f"C{int(match[1])}",
            verdict=None,
            actor=match[2] and match[2].strip(" *"),
            text=dedent(text.text) if text else "",
            location=Location(outline.path, at + 1),
        )
        reader.loose_events.append(event)
