"""The second pass: divide the lines of an item into an immutable structure.

ItemStructure
    title, fields and note
    sections                 every section, as lines
    causes                   section 4: the conclusion, and a CauseBlock for each attempt
    attempt_sections         sections 2, 3, 5 and 6: an AttemptBlock for each heading or list entry
"""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import NamedTuple

from cg_plugin.files import limits
from cg_plugin.model import Kind, Text
from cg_plugin.parse.attempt_entries import EntryList, find_entries, split_joined_entries
from cg_plugin.parse.attempt_headings import find_attempt_headings
from cg_plugin.parse.excerpt import Excerpt, Heading, block_ends, dedented
from cg_plugin.parse.field_lines import RawField, split_label
from cg_plugin.parse.front_matter import read_front_matter
from cg_plugin.parse.header import read_header
from cg_plugin.parse.sections import CAUSES, EVENTS, REPRODUCTION, TESTS, TRACES, ItemSection, find_sections
from cg_plugin.parse.title import Title, find_title
from cg_plugin.text import shorten
from cg_plugin.vocabulary import EMPTY, subsection

# The sections that establish attempts, the most reliable first. A doubtful heading or entry counts only if
# a more reliable section has its attempt. Events establish no attempt, so they are judged against all of these.
_BY_RELIABILITY = (CAUSES, REPRODUCTION, TESTS, TRACES)


class CauseBlock(NamedTuple):
    """What section 4 says of one attempt."""

    number: int
    line: int
    title: str
    # Everything under the attempt's heading, including the code index.
    body: Excerpt
    code_heading: Heading | None


class CausesSection(NamedTuple):
    section: ItemSection
    conclusion: Text | None
    blocks: tuple[CauseBlock, ...]
    # The text above both the conclusion and the attempts.
    introduction: Text | None
    # The level of the last attempt's heading.
    attempt_level: int | None


class AttemptBlock(NamedTuple):
    """What one heading or list entry of section 2, 3, 5 or 6 says of one attempt."""

    number: int
    line: int
    # The other words of the heading, or the qualifier of the entry.
    label: str
    target: str | None
    text: Text | None


class AttemptSection(NamedTuple):
    section: ItemSection
    blocks: tuple[AttemptBlock, ...]
    # The texts that belong to no attempt.
    other_texts: tuple[Text, ...]
    # The level of the last attempt's heading. It is None for a list.
    attempt_level: int | None


class ItemStructure(NamedTuple):
    file: Excerpt
    kind: Kind
    title: Title | None
    # The fields of the front matter, and then those of the header.
    fields: tuple[RawField, ...]
    note: Text | None
    sections: tuple[ItemSection, ...]
    causes: tuple[CausesSection, ...]
    attempt_sections: tuple[AttemptSection, ...]
    # For each attempt, its line in the most reliable section that has it.
    attempt_lines: Mapping[int, int]


def build_structure(file: Excerpt, folder_kind: Kind) -> ItemStructure:
    front_fields, body = read_front_matter(file)
    kind, sections = find_sections(body, folder_kind)
    top = body.before(sections[0].heading.line) if sections else body
    title = find_title(top, needs_markup=any(field.key == "title" for field in front_fields))
    header = read_header(top.without(title.consumed) if title else top)

    causes: list[CausesSection] = []
    attempt_sections: list[AttemptSection] = []
    attempt_lines: dict[int, int] = {}
    for section in (each for number in _BY_RELIABILITY for each in sections if each.number == number):
        blocks: tuple[CauseBlock | AttemptBlock, ...]
        if section.number == CAUSES:
            causes.append(_divide_causes(section, attempt_lines))
            blocks = causes[-1].blocks
        else:
            attempt_sections.append(_divide_by_attempt(section, attempt_lines))
            blocks = attempt_sections[-1].blocks
        for block in blocks:
            attempt_lines.setdefault(block.number, block.line)
    if kind != "idea":
        attempt_sections += [
            _divide_by_attempt(each, attempt_lines) for each in sections if each.number == EVENTS
        ]
    return ItemStructure(
        file=file,
        kind=kind,
        title=title,
        fields=(*front_fields, *header.fields),
        note=header.note,
        sections=sections,
        causes=tuple(causes),
        attempt_sections=tuple(attempt_sections),
        attempt_lines=attempt_lines,
    )


class _CauseStart(NamedTuple):
    number: int
    title: str
    line: int
    body_start: int


def _divide_causes(section: ItemSection, known: Container[int]) -> CausesSection:
    body = section.body
    headings = find_attempt_headings(body, CAUSES, known)
    starts = [_CauseStart(each.number, each.title, each.heading.line, each.heading.end) for each in headings]
    if not headings:
        # In a file with no markup, a line such as `A1: retry theory` serves as a heading.
        entries, body = find_entries(body, ())
        starts = [
            _CauseStart(number, f"{entry.qualifier} {entry.rest}".strip(), entry.line, entry.line + 1)
            for entry in entries
            for number in entry.numbers
        ]
    lines = [start.line for start in starts]
    above_attempts = body.before(lines[0]) if lines else body

    conclusion_heading = _find_subsection(body, "conclusion")
    if conclusion_heading:
        end = next((line for line in lines if line > conclusion_heading.line), body.end)
        conclusion = body.between(conclusion_heading.end, end).text()
        introduction = above_attempts.before(conclusion_heading.line).text()
    else:
        introduction, conclusion = _split_at_conclusion_label(above_attempts)

    blocks = []
    for start, end in zip(starts, block_ends(lines, body.end), strict=True):
        if conclusion_heading and start.line < conclusion_heading.line < end:
            end = conclusion_heading.line
        block = body.between(start.body_start, end)
        blocks.append(
            CauseBlock(start.number, start.line, start.title, block, _find_subsection(block, "code"))
        )
    level = headings[-1].heading.level if headings else None
    return CausesSection(section, conclusion, tuple(blocks), introduction, level)


def _find_subsection(body: Excerpt, name: str) -> Heading | None:
    """Find the heading of the conclusion or of a code index. A heading with markup is preferred."""
    for find_headings in (body.headings, body.bare_headings):
        for heading in find_headings():
            if subsection(heading.text) == name:
                return heading
    return None


def _split_at_conclusion_label(lines: Excerpt) -> tuple[Text | None, Text | None]:
    """Return the text above a line such as `Current conclusion: text`, and the conclusion that begins there."""
    for line in lines.lines:
        label = split_label(line.syntax)
        if label and subsection(label[0]) == "conclusion":
            return lines.before(line.number).text(), lines.starting_at(line.number).text(first_line=label[1])
    return lines.text(), None


def _divide_by_attempt(section: ItemSection, known: Container[int]) -> AttemptSection:
    """Divide a section at its attempts' headings or, if it has none, at its list entries."""
    body = section.body
    # Only reproductions are usually under headings. Elsewhere a line that is only `A1` is an entry.
    may_have_headings = section.number == REPRODUCTION or body.headings()
    headings = find_attempt_headings(body, section.number, known) if may_have_headings else []
    if headings:
        lines = [each.heading.line for each in headings]
        blocks = [
            AttemptBlock(
                each.number, each.heading.line, each.title, None, body.between(each.heading.end, end).text()
            )
            for each, end in zip(headings, block_ends(lines, body.end), strict=True)
        ]
        other_texts, level = [body.before(lines[0]).text()], headings[-1].heading.level
    else:
        blocks, other_texts = _entry_blocks(find_entries(body, known), known)
        level = None
    blocks = [
        block._replace(text=None) if block.text and block.text.text in EMPTY else block for block in blocks
    ]
    return AttemptSection(section, tuple(blocks), tuple(filter(None, other_texts)), level)


def _entry_blocks(entries: EntryList, known: Container[int]) -> tuple[list[AttemptBlock], list[Text | None]]:
    """Return a block for each attempt of each entry, and the texts that belong to no attempt."""
    starts, body = entries
    lines = [start.line for start in starts]
    blocks: list[AttemptBlock] = []
    other_texts = [body.before(lines[0] if lines else body.end).text()]
    for start, end in zip(starts, block_ends(lines, body.end), strict=True):
        entry = body.between(start.line, end)
        if not start.numbers:
            other_texts.append(entry.text())
        for copies, number in enumerate(start.numbers):
            # Past the limit, an attempt gets only the start of the entry's first line.
            is_whole = copies < limits.COPIES
            text = (
                entry.text(start.rest) if is_whole else entry.before(start.line + 1).text(shorten(start.rest))
            )
            text = dedented(text, hanging=bool(start.rest))
            if text and entry.lines[0].syntax.startswith(("A", "[")):
                blocks += [
                    AttemptBlock(each.numbers[0], each.line, each.qualifier, each.target, piece)
                    for each, piece in split_joined_entries(start._replace(numbers=(number,)), text, known)
                ]
            else:
                blocks.append(AttemptBlock(number, start.line, start.qualifier, start.target, text))
    return blocks, other_texts
