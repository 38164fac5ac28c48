"""Read a Markdown file that is not a record: its title, and the fields of a fix report or a reflection."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cg_plugin.files.names import stem
from cg_plugin.markdown.escapes import without_escapes
from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.model import CodeRef, Document, Field, Lesson, Link, Location, Text
from cg_plugin.parse.code_index import code_ref, places_in
from cg_plugin.parse.excerpt import BULLET, LITERAL, Excerpt, Heading, Line, dedent
from cg_plugin.parse.field_lines import TABLE_ROW, split_label
from cg_plugin.parse.front_matter import read_front_matter
from cg_plugin.parse.normalise import normalise
from cg_plugin.parse.passages import field_passages
from cg_plugin.parse.prose import prose_links
from cg_plugin.parse.title import find_title
from cg_plugin.parse.values import plain_value
from cg_plugin.text import shorten
from cg_plugin.vocabulary import DOCUMENT_FIELD_KEYS, fold

_REPORT_KEYS = ("title", "type", "priority", "location", "date")
_PATTERN_KEYS = ("root_cause", "fix", "trigger", "related")
_PATTERN_HEADING = re.compile(r"PC-?\d+\s?[:：.]?\s?(.*)")
_PATTERN_CLASS = re.compile(r"(?:Pattern Class|模式类别|模式分类)\**\s?[:：]\s?(.*)", re.IGNORECASE)
_SEVERITY = re.compile(r"[(（]([Pp]\d)[)）]")
_FILE = re.compile(r"(?<![\w./\\-])[\w./\\-]{1,300}\.[A-Za-z]\w{0,9}+(?:[:：]\d[\d,-]{0,60}(?<=\d))?")
_LIST_ITEM = re.compile(BULLET)
_TABLE_DELIMITER = re.compile(r"\|[-:| ]+")


class _Label(NamedTuple):
    """A line that gives one of the fields of a document."""

    key: str
    name: str
    value: str


def read_document(path: str, source: str, node: str | None) -> tuple[Document, list[Link]]:
    """Parse a document, and return it with its links. Raises RefusedError if the file cannot be read at all."""
    front_fields, below_front = read_front_matter(normalise(path, source))
    title = find_title(below_front, needs_markup=True)
    below_title = below_front.without(title.consumed) if title else below_front
    banner = _read_banner(below_title)
    content = below_title.without(field.line for field in banner)
    report = _read_report_fields(content)
    body = _with_original_spacing(content.without(_movable_lines(content, report)), source)

    fields = [
        replace(field.to_model(path), key=DOCUMENT_FIELD_KEYS.get(fold(field.name), field.key))
        for field in front_fields
    ]
    fields += (*banner, *report)
    given_title = next((field.value for field in fields if field.key == "title"), None)
    severity = next((shorten(field.value) for field in fields if field.key == "severity"), None)
    code = [ref for field in fields if field.key == "location" for ref in _files_in(field)]
    code += places_in("\n".join(line.text for line in body.lines), Location(path, 1))
    text = body.text()
    document = Document(
        title=without_escapes(title.text) if title and title.text else given_title or stem(path),
        node=node,
        body=text,
        fields=fields,
        code=list({(ref.file, ref.lines): ref for ref in code}.values()),
        lessons=_read_lessons(content, severity),
        headings=[LINK.sub(r"\2", heading.text) for heading in body.headings()],
        location=Location(path, title.line if title else 1),
    )
    passages = field_passages(fields) + ([(text.line, text.text)] if text else [])
    return document, prose_links(body, source, passages, document=True)


def _with_original_spacing(body: Excerpt, source: str) -> Excerpt:
    """Restore unusual spaces, because a diagram may be drawn with ideographic ones."""
    raw = source.split("\n")
    return body.replacing(
        line._replace(text=raw[line.number - 1].rstrip()) for line in body.lines if line.text
    )


def _read_label(line: str) -> _Label | None:
    row = TABLE_ROW.match(line) if len(line) < 1000 else None
    label = (row[1], row[2].strip()) if row else split_label(line.lstrip("#> "))
    key = DOCUMENT_FIELD_KEYS.get(fold(label[0])) if label else None
    return _Label(key, *label) if key and label else None


def _read_banner(body: Excerpt) -> list[Field]:
    """Return the fields of a reflection's first line: `> Date: … | Severity: … | Recurrence: …`."""
    line = body.first_content()
    if line is None or not line.syntax.startswith(">") or len(line.syntax) > 1000:
        return []
    labels = [_read_label(part.strip()) for part in re.split("[|｜]", line.syntax[1:])]
    fields = [
        Field(body.path, line.number, each.key, each.name, plain_value(each.value)) for each in labels if each
    ]
    return fields if all(labels) else []


def _read_report_fields(body: Excerpt) -> list[Field]:
    """Return the fields of a fix report, or nothing if the document is not one."""
    fields = []
    for line in body.lines:
        label = _read_label(line.syntax)
        if not label and line.heading and (key := DOCUMENT_FIELD_KEYS.get(fold(line.heading.text[:60]))):
            label = _Label(key, line.syntax.strip("# :："), "")
        if label and label.key in _REPORT_KEYS and (value := label.value or _value_below(body, line)):
            fields.append(Field(body.path, line.number, label.key, label.name, value))
    # Only a report has a location, a type or a problem title. Elsewhere a `Priority:` line is prose.
    is_report = len(fields) > 1 and any(field.key in ("location", "type", "title") for field in fields)
    return fields if is_report else []


def _movable_lines(body: Excerpt, report: list[Field]) -> list[int]:
    """Return the lines that the page shows as fields instead of in the body.

    Those are the plain lines of a report on one problem. A table or a heading keeps its place.
    """
    lines = [body.line(field.line).syntax for field in report]
    are_plain = all(
        line[0] not in "#|" and line.endswith(field.value) for line, field in zip(lines, report, strict=True)
    )
    is_one_problem = len({field.key for field in report}) == len(report)
    return [field.line for field in report] if are_plain and is_one_problem else []


def _value_below(body: Excerpt, label: Line) -> str:
    """Return the paragraph under a label that has no value on its own line."""
    texts: list[str] = []
    for line in body.between(label.number + 1, label.number + 30).lines:
        text = line.syntax
        if (texts and not text) or text.startswith(("#", LITERAL, "```")) or _read_label(text):
            break
        if text:
            texts.append(text.strip())
    return "\n".join(texts)


def _files_in(field: Field) -> list[CodeRef]:
    at = Location(field.path, field.line)
    return [code_ref(file, "", None, at) for file in _FILE.findall(field.value[:4000])]


def _read_lessons(body: Excerpt, severity: str | None) -> list[Lesson]:
    """Return the pattern blocks and lesson lines of a reflection. `severity` is that of the whole document."""
    lessons: list[Lesson] = []
    start = body.start
    for heading, words, end in _pattern_blocks(body):
        lessons += _read_block(body.between(start, heading.line), None, severity)
        pattern = _read_pattern(body.path, heading.line, words, severity)
        lessons += (pattern, *_read_block(body.between(heading.end, end), pattern, severity))
        start = end
    return lessons + _read_block(body.between(start, body.end), None, severity)


def _pattern_blocks(body: Excerpt) -> Iterator[tuple[Heading, str, int]]:
    """Yield the heading of each pattern, its words after `PC-1:`, and the end of its block with its subsections."""
    current: tuple[Heading, str] | None = None
    for heading in body.headings():
        match = _PATTERN_HEADING.match(heading.text[:1000].strip("*"))
        if current and (match or heading.level <= current[0].level):
            yield *current, heading.line
            current = None
        if match:
            current = heading, match[1]
    if current:
        yield *current, body.end


def _read_block(block: Excerpt, pattern: Lesson | None, severity: str | None) -> list[Lesson]:
    """Return the lesson lines of a block. If it is a pattern's block, put all its other text into the pattern."""
    lessons: list[Lesson] = []
    used: set[int] = set()
    for line in block.lines:
        if line.heading or not (label := _read_label(line.syntax)):
            continue
        value, end = _with_continuation(block, line, label.value)
        # Outside a pattern, a `Related` line belongs to the lesson directly above it.
        follows_lesson = label.key == "related" and line.number - 1 in used
        owner = pattern or (lessons[-1] if follows_lesson else None)
        if label.key == "lesson" and value:
            pattern_class = pattern.pattern_class if pattern else None
            lessons.append(Lesson(block.path, line.number, value, pattern_class, severity))
        elif owner and label.key in _PATTERN_KEYS:
            setattr(owner, label.key, "\n\n".join(filter(None, (getattr(owner, label.key), value))))
        else:
            continue
        used.update(range(line.number, end))
    if pattern:
        pattern.notes = _remaining_text(block, used)
    return lessons


def _remaining_text(block: Excerpt, used: set[int]) -> Text | None:
    """Return a block's text without the used lines. A table keeps its other rows, or is left out if it has none."""
    lines = [
        line.rewritten("") if line.number in used else line
        for line in block.lines
        if not (line.number in used and line.syntax.startswith("|"))
    ]
    for at, line in enumerate(lines):
        has_rows = any(below.syntax.startswith("|") for below in lines[at + 1 : at + 2])
        if at and _TABLE_DELIMITER.fullmatch(line.syntax) and not has_rows:
            lines[at - 1 : at + 1] = lines[at - 1].rewritten(""), line.rewritten("")
    return block._replace(lines=tuple(lines)).text()


def _read_pattern(path: str, line: int, words: str, severity: str | None) -> Lesson:
    """Read the words after `PC-1:`, as in `Title (P0) — Pattern Class: name`."""
    named, rated = _PATTERN_CLASS.search(words), _SEVERITY.search(words)
    return Lesson(
        path,
        line,
        title=_SEVERITY.sub("", words[: named.start()] if named else words).strip(" -–—|*"),
        pattern_class=plain_value(named[1]) if named else None,
        severity=rated[1].upper() if rated else severity,
        is_pattern=True,
    )


def _with_continuation(body: Excerpt, first: Line, value: str) -> tuple[str, int]:
    """Return a value with the rest of its paragraph and all that is indented under it, and the line after that."""
    end = first.number + 1
    for line in body.between(end, first.number + 200).lines:
        if not line.text:
            continue
        is_code = line.syntax == LITERAL and not line.in_comment
        is_nested = is_code or _indentation(line.text) > _indentation(first.syntax)
        is_same_paragraph = (
            line.number == end and line.text[0] not in "#|" and not _LIST_ITEM.match(line.text)
        )
        if _read_label(line.syntax) or not (is_nested or is_same_paragraph):
            break
        end = line.number + 1
    following = (line.text for line in body.between(first.number + 1, end).lines)
    return dedent("\n".join([value, *following])), end


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
