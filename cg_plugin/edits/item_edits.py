"""Add attempts and verdicts to an item, in the style that it already has."""

from __future__ import annotations

import re
from typing import NamedTuple

from cg_plugin.edits.field_edits import set_status
from cg_plugin.edits.lines import Edit, Lines, heading
from cg_plugin.model import Attempt, Item
from cg_plugin.parse.outline import BARE
from cg_plugin.vocabulary import colon, empty_claim, section_title

_LISTED = re.compile(r"[-*+] \[?A\d")


class Addition(NamedTuple):
    """What one section is to say of an attempt. `label` is its id, perhaps with a verdict."""

    section: int
    label: str
    text: str
    code_index: bool = False


def empty_attempt(item: Item, attempt_id: str) -> list[Addition]:
    claim = Addition(4, attempt_id, empty_claim(item.kind, item.language), code_index=True)
    return [claim, *(Addition(section, attempt_id, "NULL") for section in (3, 5, 6))]


def refute(
    lines: Lines, item: Item, attempt: Attempt, refuter: str, because: str
) -> tuple[list[Edit], list[Addition]]:
    fields = ["Status: Refuted", f"RefutedBy: {refuter}", f"Refutation: {because}"]
    # The last verdict in section 2, if it has one, has to agree.
    events = [Addition(2, f"{attempt.id} / Refuted", because)] * any(
        event.verdict for event in attempt.events
    )
    if (status := attempt.field("status")) and status.span:
        below = lines.insert(status.span.end_line + 1, fields[1:])
        return [*set_status(lines, status, "Refuted", item.kind), below], events
    if attempt.location.span:
        return [lines.insert(attempt.location.span.line, ["", *fields])], events
    return [], [Addition(4, attempt.id, "\n".join(fields)), *events]


def add_to_sections(lines: Lines, item: Item, additions: list[Addition]) -> list[Edit]:
    """Append each as a heading or as a list entry, whichever its section uses. A missing section is made."""
    level = _level(item)
    edits: list[Edit] = []
    # New sections last: they may begin just where another one's additions end.
    for number in sorted({each.section for each in additions}, key=lambda n: (n not in item.parts, n)):
        part = item.parts.get(number)
        there = lines.under(part.span) if part and part.span else []
        own = [each for each in additions if each.section == number]
        attempt_level = part.attempt_level if part else None
        headed = attempt_level or number == 4 or (number == 3 and not any(map(_LISTED.match, there)))
        new = _headed(own, level, attempt_level) if headed else _listed(own, item, level, there)
        if part and part.span:
            edits += lines.append(part.span, new, gap=bool(headed))
        else:
            edits += new_section(lines, item, number, new)
    return edits


def new_section(lines: Lines, item: Item, number: int, new: list[str]) -> list[Edit]:
    title = heading(_level(item), f"{number}. {section_title(item.kind, number, item.language)}")
    later = [each.line for key, each in item.parts.items() if key > number]
    return lines.append(
        lines.everything._replace(end_line=min(later)) if later else lines.everything, [title, "", *new]
    )


def _level(item: Item) -> int:
    return min(item.parts.values(), key=lambda part: part.line).level if item.parts else 2


def _headed(additions: list[Addition], level: int, attempt_level: int | None) -> list[str]:
    own = attempt_level or (level if level == BARE else level + 1)
    new: list[str] = []
    for each in additions:
        new += ["", heading(own, each.label), "", *each.text.strip("\n").split("\n")]
        if each.code_index:
            new += ["", heading(level, "code index", 2) if own == BARE else heading(own, "code index", 1)]
            new += ["", "NULL"]
    return new[1:]


def _listed(additions: list[Addition], item: Item, level: int, there: list[str]) -> list[str]:
    bullets = (line[:2] for line in there if line[:2] in ("- ", "* ", "+ "))
    bullet = next(bullets, "" if level == BARE else "- ")
    entries = (f"{bullet}{each.label}{colon(item.language)}{each.text}".split("\n") for each in additions)
    return [
        (" " * len(bullet) * bool(at) + line).rstrip() for entry in entries for at, line in enumerate(entry)
    ]
