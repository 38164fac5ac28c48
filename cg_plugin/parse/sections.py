"""Divide an item into its numbered sections.

Pasted text can look like structure, so a heading counts only if it fits the style of the file's other headings.
"""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from cg_plugin.model import KINDS, Kind
from cg_plugin.parse.attempt_entries import is_bulleted_entry
from cg_plugin.parse.attempt_headings import is_inner_heading
from cg_plugin.parse.excerpt import BARE, Excerpt, Heading, block_ends
from cg_plugin.vocabulary import SectionName, item_section, split_number, subsection

# The numbers of the sections. An idea has only the first two, and its second section is the discussion.
CUSTOM, DESCRIPTION, EVENTS, REPRODUCTION, CAUSES, TESTS, TRACES = range(7)


class ItemSection(NamedTuple):
    # CUSTOM for a section that the format does not define.
    number: int
    heading: Heading
    body: Excerpt


class _Style(NamedTuple):
    level: int
    is_numbered: bool


class _Candidate(NamedTuple):
    """A heading that has the name of a section."""

    heading: Heading
    name: SectionName

    @property
    def style(self) -> _Style:
        return _Style(self.heading.level, self.name.is_numbered)


def find_sections(file: Excerpt, folder_kind: Kind) -> tuple[Kind, tuple[ItemSection, ...]]:
    """Return the kind of item that the headings show, and the sections in the order of the file."""
    headings = file.headings()
    candidates = [_Candidate(heading, name) for heading in headings if (name := item_section(heading.text))]
    if _are_standard(candidates, folder_kind):
        kind, style, chosen = folder_kind, candidates[0].style, candidates
    else:
        candidates += _bare_candidates(file)
        style = _usual_style(candidates)
        kind = _likeliest_kind(candidates, style, folder_kind)
        chosen = _without_pasted(_best_candidates(file, candidates, style, kind), style)
    numbers = {each.heading: each.name.number for each in chosen}
    numbers |= _unnamed_sections(file, headings, numbers, style.level, kind)
    starts = sorted(numbers)
    ends = block_ends([heading.line for heading in starts], file.end)
    return kind, tuple(
        ItemSection(numbers[heading], heading, file.between(heading.end, end))
        for heading, end in zip(starts, ends, strict=True)
    )


def _numbers_of(kind: Kind) -> set[int]:
    return set(range(DESCRIPTION, (EVENTS if kind == "idea" else TRACES) + 1))


def _are_standard(candidates: list[_Candidate], kind: Kind) -> bool:
    """Return whether the file has each section of its kind exactly once, all in one style."""
    return (
        len({each.style for each in candidates}) == 1
        and len({each.name.number for each in candidates}) == len(candidates) == len(_numbers_of(kind))
        and all(each.name.kind in (kind, "") for each in candidates)
    )


def _bare_candidates(file: Excerpt) -> list[_Candidate]:
    return [
        _Candidate(heading, name)
        for heading in file.bare_headings()
        if not file.line(heading.line).heading
        and not heading.text.endswith((".", "。"))
        and (name := item_section(heading.text))
    ]


def _usual_style(candidates: list[_Candidate]) -> _Style:
    """Return the style that has the most sections. In a tie, prefer markup, then numbers, then level 2."""
    numbers: dict[_Style, set[int]] = {}
    for each in candidates:
        numbers.setdefault(each.style, set()).add(each.name.number)
    return max(
        numbers,
        key=lambda style: (len(numbers[style]), style.level != BARE, style.is_numbered, style.level == 2),
        default=_Style(2, True),
    )


def _likeliest_kind(candidates: list[_Candidate], style: _Style, folder_kind: Kind) -> Kind:
    """Return the kind that most of the sections belong to. In a tie, the folder decides."""
    sections = {(each.name.kind, each.name.number) for each in candidates if each.style == style}
    votes = Counter(kind for kind, _ in sections)
    kinds: tuple[Kind, ...] = (folder_kind, *KINDS)
    return max(kinds, key=lambda kind: votes[kind])


def _best_candidates(
    file: Excerpt, candidates: list[_Candidate], style: _Style, kind: Kind
) -> list[_Candidate]:
    """Keep, for each section, the headings that fit the file's kind and style best."""

    def rank(each: _Candidate) -> tuple[bool, bool, bool]:
        return each.name.kind in (kind, ""), each.style == style, each.heading.level != BARE

    plausible = [each for each in candidates if _is_plausible(file, each, style, kind)]
    best = {each.name.number: rank(each) for each in sorted(plausible, key=rank)}
    return sorted(each for each in plausible if rank(each) == best[each.name.number])


def _is_plausible(file: Excerpt, candidate: _Candidate, style: _Style, kind: Kind) -> bool:
    heading, name = candidate
    if (name.kind == "idea") != (kind == "idea"):
        return False
    if not name.is_numbered and heading.level > style.level + 1 and not heading.text.startswith("**"):
        return False
    if heading.level != BARE:
        return True
    if style.level == BARE:
        return name.is_numbered or not style.is_numbered
    # Among proper headings, `2. Test` is more likely a step in a numbered list.
    return not name.is_numbered or (
        file.follows_blank(heading.line) and split_number(heading.text)[0] == name.number
    )


def _without_pasted(chosen: list[_Candidate], style: _Style) -> list[_Candidate]:
    """Drop the headings inside the description that have another style, or that occur again after it."""
    start = next((each.heading.line for each in chosen if each.name.number == DESCRIPTION), None)
    following = [each for each in chosen if each.style == style and each.name.number > DESCRIPTION]
    if start is None or not following:
        return chosen
    # The description ends at the last heading of the next section.
    end = min(following, key=lambda each: (each.name.number, -each.heading.line)).heading.line
    repeated = {DESCRIPTION, *(each.name.number for each in chosen if each.heading.line >= end)}
    return [
        each
        for each in chosen
        if not (start < each.heading.line < end and (each.name.number in repeated or each.style != style))
    ]


def _unnamed_sections(
    file: Excerpt, headings: list[Heading], named: dict[Heading, int], level: int, kind: Kind
) -> dict[Heading, int]:
    """Return the other headings that begin a section: a team's own, or a standard one known by its number."""
    others = _other_headings(file, headings, named, level)
    if not others:
        return {}
    found: dict[Heading, int] = {}
    missing = _numbers_of(kind) - set(named.values())
    named_lines = {heading.line for heading in named}
    first_named = min(named_lines, default=file.end)
    # Go upwards. A heading is pasted text if attempts stand between it and the next section.
    attempts_follow = False
    for line in reversed(file.lines):
        if line.number in named_lines:
            attempts_follow = False
        elif line.heading is None:
            attempts_follow = attempts_follow or is_bulleted_entry(line.syntax)
        elif line.heading not in others:
            attempts_follow = attempts_follow or is_inner_heading(line.heading.text)
        else:
            number = split_number(line.heading.text)[0] or CUSTOM
            may_be_custom = not attempts_follow or number > TRACES
            if number in missing and (attempts_follow or number == DESCRIPTION):
                missing.discard(number)
                found[line.heading], attempts_follow = number, False
            elif line.number < first_named or (
                may_be_custom and not _is_pasted(line.heading, headings, named)
            ):
                found[line.heading], attempts_follow = CUSTOM, False
    return found


def _other_headings(
    file: Excerpt, headings: list[Heading], named: dict[Heading, int], level: int
) -> set[Heading]:
    """Return the headings below the title that look like the sections' headings but have unknown names."""
    first = file.first_content()
    title_line = headings[0].line if level == 1 and headings else first.number if first else file.start
    uses_underlines = any(heading.is_underlined for heading in named)
    return {
        heading
        for heading in headings
        if heading.level == level and heading not in named and heading.line > title_line
        if (uses_underlines or not heading.is_underlined) and not is_inner_heading(heading.text)
    }


def _is_pasted(heading: Heading, headings: list[Heading], named: dict[Heading, int]) -> bool:
    """Return whether a heading stands where people paste reports: in a description, a reproduction or a claim."""
    section = max(each for each in named if each.line < heading.line)
    if named[section] == DESCRIPTION:
        return True
    # Outside the description, only a missing number distinguishes it from a team's own section.
    lacks_number = split_number(section.text)[0] is not None and split_number(heading.text)[0] is None
    if named[section] not in (REPRODUCTION, CAUSES) or not lacks_number or section == max(named):
        return False
    above = (each.text for each in reversed(headings) if section.line < each.line < heading.line)
    return subsection(next(filter(is_inner_heading, above), "")) != "code"
