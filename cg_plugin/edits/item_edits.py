"""Add attempts and verdicts to an item, in the style that it already has."""

from __future__ import annotations

import re
from typing import NamedTuple

from cg_plugin.edits.field_edits import set_status
from cg_plugin.edits.lines import Edit, Lines, heading
from cg_plugin.model import Attempt, Item, Section
from cg_plugin.parse.excerpt import BARE
from cg_plugin.vocabulary import colon, empty_claim, section_title

_LIST_ENTRY = re.compile(r"[-*+] \[?A\d")


class Addition(NamedTuple):
    """What to add to one section for an attempt. `label` is the attempt's id, perhaps with a verdict."""

    section: int
    label: str
    text: str
    code_index: bool = False


def empty_attempt(item: Item, attempt_id: str) -> list[Addition]:
    """Return the additions that open an attempt with nothing written yet."""
    claim = Addition(4, attempt_id, empty_claim(item.kind, item.language), code_index=True)
    return [claim, *(Addition(section, attempt_id, "NULL") for section in (3, 5, 6))]


def refute(
    lines: Lines, item: Item, attempt: Attempt, refuter: str, because: str
) -> tuple[list[Edit], list[Addition]]:
    """Return the edits and the additions that mark an attempt as refuted."""
    fields = ["Status: Refuted", f"RefutedBy: {refuter}", f"Refutation: {because}"]
    # If section 2 gives the attempt verdicts, the last of them has to agree with its status.
    has_verdicts = any(event.verdict for event in attempt.events)
    events = [Addition(2, f"{attempt.id} / Refuted", because)] if has_verdicts else []
    if (status := attempt.field("status")) and status.span:
        below = lines.insert(status.span.end_line + 1, fields[1:])
        return [*set_status(lines, status, "Refuted", item.kind), below], events
    if attempt.location.span:
        return [lines.insert(attempt.location.span.line, ["", *fields])], events
    return [], [Addition(4, attempt.id, "\n".join(fields)), *events]


def add_to_sections(lines: Lines, item: Item, additions: list[Addition]) -> list[Edit]:
    """Append each addition as a heading or a list entry, whichever its section uses. Create missing sections."""
    level = _section_level(item)
    edits: list[Edit] = []
    # New sections come last, because one may begin exactly where the additions to another end.
    for number in sorted({each.section for each in additions}, key=lambda n: (n not in item.parts, n)):
        part = item.parts.get(number)
        existing = lines.under(part.span) if part and part.span else []
        in_section = [each for each in additions if each.section == number]
        attempt_level = part.attempt_level if part else None
        uses_headings = (
            bool(attempt_level) or number == 4 or (number == 3 and not any(map(_LIST_ENTRY.match, existing)))
        )
        new = (
            _as_headings(in_section, level, attempt_level)
            if uses_headings
            else _as_list(in_section, item, level, existing)
        )
        if part and part.span:
            edits += lines.append(part.span, new, gap=uses_headings)
        else:
            edits += new_section(lines, item, number, new)
    return edits


def new_section(lines: Lines, item: Item, number: int, new: list[str]) -> list[Edit]:
    """Insert a numbered section, with these lines under its heading, above any later section."""
    title = heading(_section_level(item), f"{number}. {section_title(item.kind, number, item.language)}")
    later = [each.line for key, each in item.parts.items() if key > number]
    return lines.append(
        lines.everything._replace(end_line=min(later)) if later else lines.everything, [title, "", *new]
    )


def put_own_section(lines: Lines, item: Item, old: Section | None, title: str, text: str) -> list[Edit]:
    """Write a section that the format does not define, in place of an `old` one or else at the end."""
    new = [heading(_section_level(item), title), "", *text.split("\n")]
    if not old:
        return lines.append(lines.everything, new)
    starts = [each.line for each in (*item.parts.values(), *item.sections) if each.line > old.line]
    end = min(starts, default=lines.everything.end_line - 1)
    return [*lines.delete(old.line, end - 1), lines.insert(end, new)]


def _section_level(item: Item) -> int:
    return min(item.parts.values(), key=lambda part: part.line).level if item.parts else 2


def _as_headings(additions: list[Addition], level: int, attempt_level: int | None) -> list[str]:
    heading_level = attempt_level or (level if level == BARE else level + 1)
    new: list[str] = []
    for each in additions:
        new += ["", heading(heading_level, each.label), "", *each.text.strip("\n").split("\n")]
        if each.code_index:
            new += [
                "",
                heading(level, "code index", 2)
                if heading_level == BARE
                else heading(heading_level, "code index", 1),
            ]
            new += ["", "NULL"]
    return new[1:]


def _as_list(additions: list[Addition], item: Item, level: int, existing: list[str]) -> list[str]:
    bullets = (line[:2] for line in existing if line[:2] in ("- ", "* ", "+ "))
    bullet = next(bullets, "" if level == BARE else "- ")
    new = []
    for each in additions:
        first, *more = f"{bullet}{each.label}{colon(item.language)}{each.text}".split("\n")
        new += [first, *(" " * len(bullet) + line for line in more)]
    return [line.rstrip() for line in new]
