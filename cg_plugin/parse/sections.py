"""Divide an item into its numbered sections.

Pasted text can look like structure, so a heading counts only where it fits the file's own style.
"""

from __future__ import annotations

from collections import Counter

from cg_plugin.model import Kind
from cg_plugin.parse.attempt_entries import opens_entry
from cg_plugin.parse.attempt_headings import is_structure
from cg_plugin.parse.blocks import Region
from cg_plugin.parse.outline import BARE, Heading, Outline
from cg_plugin.vocabulary import item_section, part, split_number


def find_sections(outline: Outline, folder_kind: Kind) -> tuple[Kind, list[Region]]:
    """The kind that the headings show, and the sections in file order."""
    known = [(heading, found) for heading in outline.headings if (found := item_section(heading.text))]
    kinds = [found[0] for _, found in known]
    usual = len({(heading.level, found[2]) for heading, found in known}) == 1
    complete = len({found[1] for _, found in known}) == len(known) == (2 if folder_kind == "idea" else 6)
    if usual and complete and kinds.count(folder_kind) + kinds.count("") == len(kinds):
        kind, level = folder_kind, known[0][0].level
        chosen = [(heading, found[1]) for heading, found in known]
    else:
        kind, level, chosen = _choose(outline, known, folder_kind)
    chosen += _unknown_sections(outline, chosen, level, kind)
    chosen.sort()
    ends = [heading.at for heading, _ in chosen[1:]] + [len(outline.lines)]
    return kind, [Region(number, heading, end) for (heading, number), end in zip(chosen, ends, strict=False)]


def _choose(
    outline: Outline, known: list[tuple[Heading, tuple[str, int, bool]]], folder_kind: Kind
) -> tuple[Kind, int, list[tuple[Heading, int]]]:
    marked = {heading.at for heading in outline.headings}
    known = known + [
        (heading, found)
        for heading in outline.bare(0, len(outline.lines))
        if heading.at not in marked
        and heading.text[-1] not in ".。"
        and (found := item_section(heading.text))
    ]
    if not known:
        return folder_kind, 2, []
    styles: dict[tuple[int, bool], set[int]] = {}
    for heading, found in known:
        styles.setdefault((heading.level, found[2]), set()).add(found[1])
    style = max(styles, key=lambda style: (len(styles[style]), style[0] != BARE, style[1], style[0] == 2))
    fitting = [(heading, found) for heading, found in known if (heading.level, found[2]) == style]
    votes = Counter(kind for kind, _ in {found[:2] for _, found in fitting} if kind)
    kind = folder_kind
    for other in ("bug", "todo", "idea"):
        if votes[other] > votes[kind]:
            kind = other

    def rank(heading: Heading, found: tuple[str, int, bool]) -> tuple[bool, bool, bool]:
        return found[0] in (kind, ""), (heading.level, found[2]) == style, heading.level != BARE

    candidates = [
        (heading, found)
        for heading, found in known
        if (found[0] == "idea") == (kind == "idea")
        and (found[2] or heading.level <= style[0] + 1 or heading.text.startswith("**"))
        and (heading.level != BARE or style[0] == BARE or not found[2] or _stands_alone(outline, heading))
        and (heading.level != BARE or style[0] != BARE or found[2] or not style[1])
    ]
    best: dict[int, tuple[bool, bool, bool]] = {}
    for heading, found in candidates:
        best[found[1]] = max(best.get(found[1], (False, False, False)), rank(heading, found))
    chosen = sorted((h, found) for h, found in candidates if rank(h, found) == best[found[1]])
    pasted = _pasted_in_description(chosen, style)
    return kind, style[0], [(heading, found[1]) for heading, found in chosen if heading not in pasted]


def _pasted_in_description(
    chosen: list[tuple[Heading, tuple[str, int, bool]]], style: tuple[int, bool]
) -> set[Heading]:
    """Those between section 1 and the next one that are of another style, or that the record has again later."""
    start = next((heading.at for heading, found in chosen if found[1] == 1), None)
    own = [
        (found[1], -heading.at)
        for heading, found in chosen
        if (heading.level, found[2]) == style and found[1] > 1
    ]
    if start is None or not own:
        return set()
    end = -min(own)[1]
    later = {1, *(found[1] for heading, found in chosen if heading.at >= end)}
    return {
        heading
        for heading, found in chosen
        if start < heading.at < end and (found[1] in later or (heading.level, found[2]) != style)
    }


def _stands_alone(outline: Outline, heading: Heading) -> bool:
    """False for `2. Test` in a numbered list of steps."""
    return not any(outline.marks[max(heading.at - 1, 0) : heading.at]) and (
        split_number(heading.text)[0] == (item_section(heading.text) or ("", 0))[1]
    )


def _unknown_sections(
    outline: Outline, chosen: list[tuple[Heading, int]], level: int, kind: Kind
) -> list[tuple[Heading, int]]:
    taken = {heading.at: number for heading, number in chosen}
    underlined = any(heading.end - heading.at == 2 for heading, _ in chosen)
    title = next((at for at, line in enumerate(outline.marks) if line), 0)
    if level == 1 and outline.headings:
        title = outline.headings[0].at
    others = {
        heading.at: heading
        for heading in outline.headings
        if heading.level == level and heading.at not in taken and heading.at > title
        if (underlined or heading.end - heading.at == 1) and not is_structure(heading.text)
    }
    if not others:
        return []
    # From the end: a heading is pasted text if the section that it stands in goes on after it.
    found: list[tuple[Heading, int]] = []
    missing = set(range(1, 3 if kind == "idea" else 7)) - set(taken.values())
    headings = {heading.at: heading for heading in outline.headings}
    first = min(taken, default=len(outline.marks))
    goes_on = False
    for at in reversed(range(len(outline.marks))):
        if at in taken:
            goes_on = False
        elif at in others:
            number = split_number(others[at].text)[0]
            if number in missing and (goes_on or number == 1):
                missing.discard(number)
                found.append((others[at], number or 0))
                goes_on = False
            elif at < first or (
                (not goes_on or (number or 0) > 6) and not _in_free_text(outline, at, chosen)
            ):
                found.append((others[at], 0))
                goes_on = False
        elif at in headings:
            goes_on = goes_on or is_structure(headings[at].text)
        else:
            goes_on = goes_on or opens_entry(outline.marks[at])
    return found


def _in_free_text(outline: Outline, at: int, chosen: list[tuple[Heading, int]]) -> bool:
    """Whether a heading stands where people paste reports: in the description, a reproduction or a claim."""
    above, number = max(pair for pair in chosen if pair[0].at < at)
    if number == 1:
        return True
    own = next(heading for heading in outline.headings if heading.at == at)
    # Elsewhere only its style tells it from a section of the team's own.
    unlike = split_number(above.text)[0] is not None and split_number(own.text)[0] is None
    if number not in (3, 4) or not unlike or all(heading.at < at for heading, _ in chosen):
        return False
    parts = (heading.text for heading in reversed(outline.headings) if above.at < heading.at < at)
    return part(next(filter(is_structure, parts), "")[:100]) != "code"
