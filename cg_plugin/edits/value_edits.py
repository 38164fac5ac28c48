"""Put a value into a record: in place of the old value or its NULL, or else where the format has it.

A text is passed as `new`, a list of lines.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import yaml

from cg_plugin.edits.field_edits import add_field_below
from cg_plugin.edits.item_edits import Addition, add_to_sections, new_section
from cg_plugin.edits.lines import Edit, Insertion, Lines, heading
from cg_plugin.model import Attempt, Evidence, Field, Item, Span, Text
from cg_plugin.parse.excerpt import BARE, PLAIN_BULLETS
from cg_plugin.parse.field_lines import read_field, split_label
from cg_plugin.parse.title import split_title, written_title
from cg_plugin.vocabulary import CLAIMS, CONCLUSIONS, EMPTY, colon, is_claim_label, spell, subsection

# The template of a pattern for a heading or an entry of one attempt.
_ENTRY = r"[\W\d_]*A{}(?!\d)"
# The start of a list entry, up to its text: the attempt, perhaps as a link, and a colon.
_BEFORE_TEXT = re.compile(r"[\W\d_]*A\d+[\]*]*(?:\([^()]*\))?\**(?: ?[:：]\** ?)?")


def put_title(lines: Lines, item: Item, title: str) -> list[Edit]:
    """Replace the title in the title line and in any Title field, or add a title line."""
    spans = [item.location.span, *(each.span for each in item.fields if each.key == "title")]
    edits: list[Edit] = []
    written = written_title(title)
    for span in filter(None, dict.fromkeys(spans)):
        words = lines[span.line][span.column : span.end_column]
        at = words.rfind(item.title) if item.title and written == title else -1
        new = (
            f"{item.id} {written}"
            if written != title or split_title(words.strip("'\""), item.id)[0]
            else title
        )
        if _in_front_matter(lines, span.line):
            new, span = _as_yaml(new), _with_quotes(lines, span)
        elif at >= 0:
            new = words[:at] + title + words[at + len(item.title) :]
        edits.append(lines.replace(span, new))
    return edits or [lines.insert(1, [f"# {item.id} {written}"])]


def put_description(lines: Lines, item: Item, new: list[str]) -> list[Edit]:
    if item.description:
        return _replace_text(lines, item.description, new)
    part = item.parts.get(1)
    return lines.append(part.span, new) if part and part.span else new_section(lines, item, 1, new)


def put_conclusion(lines: Lines, item: Item, new: list[str]) -> list[Edit]:
    if item.conclusion:
        return _replace_text(lines, item.conclusion, new)
    part = item.parts.get(4)
    section_level = part.level if part else 2
    level = (part and part.attempt_level) or (BARE if section_level == BARE else section_level + 1)
    with_heading = [heading(level, spell(CONCLUSIONS[item.kind], item.language)), "", *new]
    if not part or not part.span:
        return new_section(lines, item, 4, with_heading)
    starts = [each.location.line for each in item.attempts if each.location.span]
    for line in range(part.span.line, part.span.end_line):
        label = split_label(lines[line])
        if label and subsection(label[0]) == "conclusion" and label[1]:
            return _replace_from(lines, line, lines[line].rindex(label[1]), new)
        if subsection(lines[line]) == "conclusion":
            end = min([part.span.end_line, *(start for start in starts if start > line)])
            return lines.append(Span(line + 1, 0, end, 0), new)
    return (
        [Insertion(lines.path, min(starts), [*with_heading, ""])]
        if starts
        else lines.append(part.span, with_heading)
    )


def put_claim(lines: Lines, item: Item, attempt: Attempt, new: list[str]) -> list[Edit]:
    if attempt.claim:
        return _replace_text(lines, attempt.claim, new)
    label = spell(CLAIMS[item.kind], item.language) + colon(item.language)
    labelled = [label.rstrip(), "", *new] if _begins_block(new) else [label + new[0], *new[1:]]
    span = attempt.location.span
    if not span:
        return add_to_sections(lines, item, [Addition(4, attempt.id, "\n".join(labelled))])
    end = _code_heading(lines, span) or span.end_line
    for line in range(span.line, end):
        if (found := read_field(lines[line], line)) and found.span and is_claim_label(found.name):
            return _replace_from(lines, line, found.span.column, new)
    return lines.append(Span(span.line, 0, end, 0), labelled)


def put_reproduction(lines: Lines, item: Item, attempt: Attempt, new: list[str]) -> list[Edit]:
    if attempt.reproduction:
        return _replace_text(lines, attempt.reproduction, new)
    return _fill_blank(lines, item, 3, attempt, new) or _add_to_section(lines, item, 3, attempt, new)


def put_result(
    lines: Lines, item: Item, attempt: Attempt, new: list[str], replaced: Evidence | None
) -> list[Edit]:
    """Put a test result in place of `replaced` if that is one line, or else of a NULL, or else below the others."""
    start = _BEFORE_TEXT.match(lines[replaced.line]) if replaced else None
    if replaced and start and lines[replaced.line][start.end() :] == replaced.summary:
        return _replace_from(lines, replaced.line, start.end(), new, indent="  ")
    return _fill_blank(lines, item, 5, attempt, new) or _add_to_section(lines, item, 5, attempt, new)


def add_code(lines: Lines, item: Item, attempt: Attempt, path: str, summary: str) -> list[Edit]:
    """Add an entry to an attempt's code index, and create the index if there is none."""
    span, first = attempt.location.span, lines[attempt.code[0].location.line] if attempt.code else ""
    bullet = first[:2] if first[:2] in PLAIN_BULLETS else "" if attempt.code else "- "
    new = [f"{bullet}`{path}`", " " * len(bullet) + summary] if summary else [f"{bullet}`{path}`"]
    part = item.parts.get(4)
    with_heading = [heading((part and part.attempt_level) or 3, "code index", 1), "", *new]
    if not span:
        return add_to_sections(lines, item, [Addition(4, attempt.id, "\n".join(with_heading))])
    if line := _code_heading(lines, span):
        return lines.append(Span(line + 1, 0, span.end_line, 0), new, gap=not bullet)
    return lines.append(span, with_heading)


def put_field(
    lines: Lines, item: Item, owner: Item | Attempt, old: list[Field], name: str, value: str
) -> Iterator[list[Edit]]:
    """Yield the ways to write a field in place of the `old` ones, the plainest first. An empty value removes them."""
    spans = [_with_quotes(lines, each.span) for each in old if each.span]
    # The first old field gets the new value, if there is one, and the others are removed.
    removed = spans[1:] if value else spans
    deletions = [edit for span in removed for edit in lines.delete(span.line, span.end_line)]
    if not value:
        yield deletions
        return
    last = max((each.line for each in owner.fields if each.span), default=0)
    words = _as_yaml(value) if _in_front_matter(lines, spans[0].line if spans else last) else value
    if spans:
        yield [*_replace_from(lines, spans[0].line, spans[0].column, [words], spans[0]), *deletions]
        return
    # A new field goes above any refutation, since a line below one would be read as more of its text.
    refutations = [each.line for each in owner.fields if each.key == "refutation"]
    above = [each for each in owner.fields if each.span and all(each.line < line for line in refutations)]
    if above and name != "Status":
        yield add_field_below(lines, above[-1], name, words)
    new = [f"{name}: {words}"]
    if isinstance(owner, Item):
        top = min((each.line for each in item.fields), default=item.location.line + 1)
        yield [Insertion(lines.path, top, new if item.fields else ["", *new])]
    elif owner.location.span:
        top = min((each.line for each in owner.fields), default=owner.location.span.line)
        yield [Insertion(lines.path, top, new) if owner.fields else lines.insert(top, ["", *new])]
    else:
        yield add_to_sections(lines, item, [Addition(4, owner.id, new[0])])


def _in_front_matter(lines: Lines, line: int) -> bool:
    has_ended = (re.match(r"(?:---|\.\.\.)$|# [BTI][\d-]", lines[at]) for at in range(2, line + 1))
    return line > 1 and lines[1] == "---" and not any(has_ended)


def _with_quotes(lines: Lines, span: Span) -> Span:
    """Extend the span of a YAML value to include its quotes."""
    is_quoted = _in_front_matter(lines, span.line) and lines[span.line][: span.column].endswith(('"', "'"))
    return span._replace(column=span.column - 1, end_column=len(lines[span.end_line])) if is_quoted else span


def _as_yaml(value: str) -> str:
    """Return a value in quotes, unless YAML reads it unchanged without them."""
    with suppress(yaml.YAMLError, ValueError):
        if str(yaml.safe_load(f"name: {value}")["name"]) == value:
            return value
    return json.dumps(value, ensure_ascii=False)


def _replace_text(lines: Lines, old: Text, new: list[str]) -> list[Edit]:
    if not old.span:
        return []
    is_listed = old.span.column and lines[old.span.line].lstrip()[:2] in PLAIN_BULLETS
    return _replace_from(lines, old.span.line, old.span.column, new, old.span, "  " if is_listed else "")


def _replace_from(
    lines: Lines, line: int, column: int, new: list[str], span: Span | None = None, indent: str = ""
) -> list[Edit]:
    """Replace the text from this column to the end of `span`, or else to the end of the line."""
    last = span.end_line if span else line
    start, rest = lines[line][:column], lines[last][span.end_column :] if span else ""
    below = [(indent + each).rstrip() for each in new]
    if start and _begins_block(new):
        written = [start.rstrip(), "", *below]
    else:
        written = [start + (" " if start.endswith((":", ")", "*")) else "") + new[0], *below[1:]]
    written[-1] += rest
    # The start of the first line is not rewritten, so that any invisible characters in it survive.
    first = Span(line, min(column, len(written[0])), line, len(lines[line]))
    kept: list[Edit] = (
        [lines.replace(first, written[0][first.column :])] if column else lines.delete(line, line)
    )
    return [
        *kept,
        *lines.delete(line + 1, last),
        Insertion(lines.path, last + 1, written[1:] if column else written),
    ]


def _begins_block(new: list[str]) -> bool:
    """Return whether the first line begins a fence, a list, a quote or a table, and so cannot follow a label."""
    return re.match(r"```|~~~|[-*+>|] |\d+[.)] |\s", new[0]) is not None


def _fill_blank(lines: Lines, item: Item, section: int, attempt: Attempt, new: list[str]) -> list[Edit]:
    """Put text under the attempt's heading or into its empty entry. Return no edits if the section has neither."""
    part = item.parts.get(section)
    if part is None or part.span is None:
        return []
    end = part.span.end_line
    for line in range(part.span.line, end):
        start = _BEFORE_TEXT.match(lines[line])
        if not start or not re.match(_ENTRY.format(attempt.number), lines[line]):
            continue
        if part.attempt_level and not lines[line].startswith(PLAIN_BULLETS):
            later = (n for n in range(line + 1, end) if re.match(_ENTRY.format(r"\d+"), lines[n]))
            return lines.append(Span(line + 1, 0, next(later, end), 0), new)
        if lines[line][start.end() :] in ("", *EMPTY):
            has_colon = re.search("[:：]", start[0].rpartition(")")[2])
            first = new[0] if has_colon or _begins_block(new) else colon(item.language) + new[0]
            return _replace_from(lines, line, start.end(), [first, *new[1:]], indent="  ")
    return []


def _add_to_section(lines: Lines, item: Item, section: int, attempt: Attempt, new: list[str]) -> list[Edit]:
    text = "\n".join(["", "", *new] if _begins_block(new) else new)
    return add_to_sections(lines, item, [Addition(section, attempt.id, text)])


def _code_heading(lines: Lines, span: Span) -> int | None:
    """Return the line of the code index's heading within an attempt."""
    return next((n for n in range(span.line, span.end_line) if subsection(lines[n]) == "code"), None)
