"""Put a value into a record: in the place of the old one, of its NULL, or where the format has it."""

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
from cg_plugin.parse.fields import read_field, split_label
from cg_plugin.parse.header import split_title
from cg_plugin.parse.outline import BARE
from cg_plugin.vocabulary import CLAIM_KEYS, CLAIMS, CONCLUSIONS, EMPTY, colon, fold, part, spell

_ENTRY = r"[\W\d_]*A{}(?!\d)"
# An entry of a list up to its text: the attempt, perhaps as a link, and a colon.
_BEFORE_TEXT = re.compile(r"[\W\d_]*A\d+[\]*]*(?:\([^()]*\))?\**(?: ?[:：]\** ?)?")


def put_title(lines: Lines, item: Item, title: str) -> list[Edit]:
    spans = [item.location.span, *(each.span for each in item.fields if each.key == "title")]
    edits: list[Edit] = []
    for span in filter(None, dict.fromkeys(spans)):
        words = lines[span.line][span.column : span.end_column]
        at = words.rfind(item.title) if item.title else -1
        new = f"{item.id} {title}" if split_title(words.strip("'\""), item.id)[0] else title
        if _is_yaml(lines, span.line):
            new, span = _for_yaml(new), _with_quotes(lines, span)
        elif at >= 0:
            new = words[:at] + title + words[at + len(item.title) :]
        edits.append(lines.replace(span, new))
    return edits or [lines.insert(1, [f"# {item.id} {title}"])]


def put_description(lines: Lines, item: Item, new: list[str]) -> list[Edit]:
    if item.description:
        return _instead(lines, item.description, new)
    own = item.parts.get(1)
    return lines.append(own.span, new) if own and own.span else new_section(lines, item, 1, new)


def put_conclusion(lines: Lines, item: Item, new: list[str]) -> list[Edit]:
    if item.conclusion:
        return _instead(lines, item.conclusion, new)
    own = item.parts.get(4)
    level = (own and own.attempt_level) or (
        own.level if own and own.level == BARE else (own.level if own else 2) + 1
    )
    titled = [heading(level, spell(CONCLUSIONS[item.kind], item.language)), "", *new]
    if not own or not own.span:
        return new_section(lines, item, 4, titled)
    starts = [each.location.line for each in item.attempts if each.location.span]
    for line in range(own.span.line, own.span.end_line):
        label = split_label(lines[line])
        if label and part(label[0]) == "conclusion" and label[1]:
            return _after(lines, line, lines[line].rindex(label[1]), new)
        if part(lines[line][:100]) == "conclusion":
            end = min([own.span.end_line, *(start for start in starts if start > line)])
            return lines.append(Span(line + 1, 0, end, 0), new)
    return [Insertion(lines.path, min(starts), [*titled, ""])] if starts else lines.append(own.span, titled)


def put_claim(lines: Lines, item: Item, attempt: Attempt, new: list[str]) -> list[Edit]:
    if attempt.claim:
        return _instead(lines, attempt.claim, new)
    label = spell(CLAIMS[item.kind], item.language) + colon(item.language)
    labelled = [label.rstrip(), "", *new] if _is_block(new) else [label + new[0], *new[1:]]
    span = attempt.location.span
    if not span:
        return add_to_sections(lines, item, [Addition(4, attempt.id, "\n".join(labelled))])
    end = _code_heading(lines, span) or span.end_line
    for line in range(span.line, end):
        if (found := read_field(lines[line], "", line)) and found.span and fold(found.name) in CLAIM_KEYS:
            return _after(lines, line, found.span.column, new)
    return lines.append(Span(span.line, 0, end, 0), labelled)


def put_reproduction(lines: Lines, item: Item, attempt: Attempt, new: list[str]) -> list[Edit]:
    if attempt.reproduction:
        return _instead(lines, attempt.reproduction, new)
    return _in_the_blank(lines, item, 3, attempt, new) or _added(lines, item, 3, attempt, new)


def put_result(
    lines: Lines, item: Item, attempt: Attempt, new: list[str], replaced: Evidence | None
) -> list[Edit]:
    """In the place of a result of one line, or else of a NULL, or else below the others."""
    start = _BEFORE_TEXT.match(lines[replaced.line]) if replaced else None
    if replaced and start and lines[replaced.line][start.end() :] == replaced.summary:
        return _after(lines, replaced.line, start.end(), new, indent="  ")
    return _in_the_blank(lines, item, 5, attempt, new) or _added(lines, item, 5, attempt, new)


def add_code(lines: Lines, item: Item, attempt: Attempt, path: str, summary: str) -> list[Edit]:
    span, first = attempt.location.span, lines[attempt.code[0].location.line] if attempt.code else ""
    bullet = first[:2] if first[:2] in ("- ", "* ", "+ ") else "" if attempt.code else "- "
    new = [f"{bullet}`{path}`", *[" " * len(bullet) + summary] * bool(summary)]
    own = item.parts.get(4)
    titled = [heading((own and own.attempt_level) or 3, "code index", 1), "", *new]
    if not span:
        return add_to_sections(lines, item, [Addition(4, attempt.id, "\n".join(titled))])
    if line := _code_heading(lines, span):
        return lines.append(Span(line + 1, 0, span.end_line, 0), new, gap=not bullet)
    return lines.append(span, titled)


def put_field(
    lines: Lines, item: Item, owner: Item | Attempt, old: list[Field], name: str, value: str
) -> Iterator[list[Edit]]:
    """Ways to write it, the plainest first. An empty value takes the field out."""
    spans = [_with_quotes(lines, each.span) for each in old if each.span]
    gone = [edit for span in spans[bool(value) :] for edit in lines.delete(span.line, span.end_line)]
    if not value:
        yield gone
        return
    last = max((each.line for each in owner.fields if each.span), default=0)
    words = _for_yaml(value) if _is_yaml(lines, spans[0].line if spans else last) else value
    if spans:
        yield [*_after(lines, spans[0].line, spans[0].column, [words], spans[0]), *gone]
        return
    # What follows a refutation is taken for more of it.
    anchors = [each for each in owner.fields if each.span and each.key != "refutation"]
    reason = min((each.line for each in owner.fields if each.key == "refutation"), default=1 << 30)
    for anchor in [each for each in anchors if each.line < reason][-1:] if name != "Status" else ():
        yield add_field_below(lines, anchor, name, words)
    own = [f"{name}: {words}"]
    if isinstance(owner, Item):
        top = min((each.line for each in item.fields), default=item.location.line + 1)
        yield [Insertion(lines.path, top, own if item.fields else ["", *own])]
    elif owner.location.span:
        top = min((each.line for each in owner.fields), default=owner.location.span.line)
        yield [Insertion(lines.path, top, own) if owner.fields else lines.insert(top, ["", *own])]
    else:
        yield add_to_sections(lines, item, [Addition(4, owner.id, own[0])])


def _is_yaml(lines: Lines, line: int) -> bool:
    has_ended = (re.match(r"(?:---|\.\.\.)$|# [BTI][\d-]", lines[at]) for at in range(2, line + 1))
    return line > 1 and lines[1] == "---" and not any(has_ended)


def _with_quotes(lines: Lines, span: Span) -> Span:
    is_quoted = _is_yaml(lines, span.line) and lines[span.line][: span.column].endswith(('"', "'"))
    return span._replace(column=span.column - 1, end_column=len(lines[span.end_line])) if is_quoted else span


def _for_yaml(value: str) -> str:
    """In quotes, unless any reader of YAML takes it as it is."""
    with suppress(yaml.YAMLError, ValueError):
        if str(yaml.safe_load(f"name: {value}")["name"]) == value:
            return value
    return json.dumps(value, ensure_ascii=False)


def _instead(lines: Lines, old: Text, new: list[str]) -> list[Edit]:
    if not old.span:
        return []
    is_listed = old.span.column and lines[old.span.line].lstrip()[:2] in ("- ", "* ", "+ ")
    return _after(lines, old.span.line, old.span.column, new, old.span, "  " * bool(is_listed))


def _after(
    lines: Lines, line: int, column: int, new: list[str], span: Span | None = None, indent: str = ""
) -> list[Edit]:
    """In the place of what stands from this column on, to the end of `span` or else of the line."""
    last = span.end_line if span else line
    start, rest = lines[line][:column], lines[last][span.end_column :] if span else ""
    below = [(indent + each).rstrip() for each in new]
    if start and _is_block(new):
        written = [start.rstrip(), "", *below]
    else:
        written = [start + " " * start.endswith((":", ")", "*")) + new[0], *below[1:]]
    written[-1] += rest
    # The line itself is kept, with whatever invisible characters its start has.
    first = Span(line, min(column, len(written[0])), line, len(lines[line]))
    kept: list[Edit] = (
        [lines.replace(first, written[0][first.column :])] if column else lines.delete(line, line)
    )
    return [*kept, *lines.delete(line + 1, last), Insertion(lines.path, last + 1, written[bool(column) :])]


def _is_block(new: list[str]) -> bool:
    """Whether its first line means something else after a label."""
    return re.match(r"```|~~~|[-*+>|] |\d+[.)] |\s", new[0]) is not None


def _in_the_blank(lines: Lines, item: Item, section: int, attempt: Attempt, new: list[str]) -> list[Edit]:
    """Where a section has the attempt, and nothing or NULL for it."""
    span = own.span if (own := item.parts.get(section)) else None
    for line in range(span.line, span.end_line) if span else ():
        start = _BEFORE_TEXT.match(lines[line])
        if span and start and re.match(_ENTRY.format(attempt.number), lines[line]):
            if own and own.attempt_level and lines[line][:2] not in ("- ", "* ", "+ "):
                later = (
                    n for n in range(line + 1, span.end_line) if re.match(_ENTRY.format(r"\d+"), lines[n])
                )
                return lines.append(Span(line + 1, 0, next(later, span.end_line), 0), new)
            if lines[line][start.end() :] in ("", *EMPTY):
                mark = "" if re.search("[:：]", start[0].rpartition(")")[2]) else colon(item.language)
                return _after(
                    lines,
                    line,
                    start.end(),
                    [mark + new[0], *new[1:]] if not _is_block(new) else new,
                    indent="  ",
                )
    return []


def _added(lines: Lines, item: Item, section: int, attempt: Attempt, new: list[str]) -> list[Edit]:
    return add_to_sections(
        lines, item, [Addition(section, attempt.id, "\n".join([*[""] * 2 * _is_block(new), *new]))]
    )


def _code_heading(lines: Lines, span: Span) -> int | None:
    return next((n for n in range(span.line, span.end_line) if part(lines[n][:100]) == "code"), None)
