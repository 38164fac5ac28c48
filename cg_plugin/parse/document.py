"""A Markdown file beside the records: its title, and what a fix report or a reflection says in it."""

from __future__ import annotations

import re

from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.model import CodeRef, Document, Field, Lesson, Link, Location, make_document
from cg_plugin.parse.code_index import code_ref, dedent, places_in
from cg_plugin.parse.fields import BULLET, bare, split_label
from cg_plugin.parse.front_matter import read_front_matter
from cg_plugin.parse.header import take_title
from cg_plugin.parse.outline import CODE, Outline
from cg_plugin.parse.passages import field_passages
from cg_plugin.parse.prose import prose_links
from cg_plugin.sources.names import stem
from cg_plugin.text import shorten, unescape
from cg_plugin.vocabulary import fold

_FIELDS = {
    fold(word): key
    for key, words in {
        "title": "问题标题|Issue title|Problem title",
        "type": "问题类型|Type|Issue type|Problem type",
        "priority": "优先级|Priority",
        "location": "所在位置|位置|Location",
        "date": "日期|Date",
        "severity": "严重程度|严重性|Severity",
        "recurrence": "复发次数|Recurrence",
        "root_cause": "根因|根本原因|Root Cause",
        "fix": "修复|修复方案|Fix",
        "trigger": "触发条件|未来触发|Future Trigger|Trigger",
        "lesson": "教训|Lesson|Lessons|Lesson learned",
    }.items()
    for word in words.split("|")
}
_OF_REPORT = ("title", "type", "priority", "location", "date")
_OF_PATTERN = ("root_cause", "fix", "trigger")
_PATTERN = re.compile(r"PC-?\d+\s?[:：.]?\s?(.*)")
_CLASS = re.compile(r"(?:Pattern Class|模式类别|模式分类)\**\s?[:：]\s?(.*)", re.IGNORECASE)
_SEVERITY = re.compile(r"[(（]([Pp]\d)[)）]")
_PLACE = re.compile(r"(?<![\w./\\-])[\w./\\-]{1,300}\.[A-Za-z]\w{0,9}+(?:[:：]\d[\d,-]{0,60}(?<=\d))?")
_CELLS = re.compile(r"\| *+\**+([^|*]{1,40}?)\**+ *+\|([^|]*+)\|$")
_LIST_ITEM = re.compile(BULLET)


def read_document(path: str, source: str, node: str | None) -> tuple[Document, list[Link]]:
    outline = Outline(path, source)
    fields = read_front_matter(outline)
    for field in fields:
        field.key = _FIELDS.get(fold(field.name), field.key)
    title = take_title(outline, len(outline.lines), plain=False)
    fields += _banner(outline)
    lessons = _lessons(outline, next((shorten(f.value) for f in fields if f.key == "severity"), None))
    reported = _report_fields(outline)
    # Only a report has a location or a type: elsewhere a "Priority:" line is prose.
    if {field.key for field in reported} & {"location", "type", "title"} and len(reported) > 1:
        fields += reported
        # Plain lines of a report on one problem move into the fields. A table or a heading keeps its place.
        lines = [outline.marks[field.line - 1] for field in reported]
        plain = all(
            line[0] not in "#|" and line.endswith(f.value) for line, f in zip(lines, reported, strict=True)
        )
        for field in reported if plain and len({field.key for field in reported}) == len(reported) else ():
            outline.blank(field.line - 1, field.line)
    named = next((field.value for field in fields if field.key == "title"), None)
    # Documents keep their own spacing: a diagram may be drawn with ideographic spaces.
    raw = source.split("\n")
    outline.lines = [raw[at].rstrip() if line else line for at, line in enumerate(outline.lines)]
    code = [ref for field in fields if field.key == "location" for ref in _places(field)]
    code += places_in("\n".join(outline.lines), Location(path, 1))
    document = make_document(
        title=unescape(title[1]) if title and title[1] else named or stem(path),
        node=node,
        body=outline.text(0, len(outline.lines)),
        fields=fields,
        code=list({(ref.file, ref.lines): ref for ref in code}.values()),
        lessons=lessons,
        headings=[LINK.sub(r"\2", heading.text) for heading in outline.headings],
        location=Location(path, title[0] if title else 1),
    )
    body = [(document.body.line, document.body.text)] if document.body else []
    return document, prose_links(outline, [*field_passages(fields), *body], document=True)


def _labelled(line: str) -> tuple[str, str, str] | None:
    """The key, name and value of a line that gives one of the fields above."""
    cells = _CELLS.match(line) if len(line) < 1000 else None
    label = (cells[1], cells[2].strip()) if cells else split_label(line.lstrip("#> "))
    key = _FIELDS.get(fold(label[0])) if label else None
    return (key, *label) if key and label else None


def _banner(outline: Outline) -> list[Field]:
    """A reflection's `> Date: … | Severity: … | Recurrence: …` line."""
    at = next((at for at, line in enumerate(outline.marks) if line), 0)
    line = outline.marks[at]
    labels = [_labelled(part.strip()) for part in re.split("[|｜]", line[1:1000])] if line[:1] == ">" else []
    if not labels or not all(labels) or len(line) > 1000:
        return []
    outline.blank(at, at + 1)
    return [Field(outline.path, at + 1, key, name, bare(value)) for key, name, value in filter(None, labels)]


def _report_fields(outline: Outline) -> list[Field]:
    found = []
    headings = {heading.at: _FIELDS.get(fold(heading.text[:60])) for heading in outline.headings}
    for at, line in enumerate(outline.marks):
        label = _labelled(line) if line else None
        if not label and (key := headings.get(at)):
            label = key, line.strip("# :："), ""
        if label and label[0] in _OF_REPORT:
            value = label[2] or _value_below(outline, at)
            found += [Field(outline.path, at + 1, label[0], label[1], value)] if value else []
    return found


def _value_below(outline: Outline, at: int) -> str:
    lines: list[str] = []
    for line in outline.marks[at + 1 : at + 30]:
        if (lines and not line) or line[:1] in ("#", CODE) or line.startswith("```") or _labelled(line):
            break
        lines += [line.strip()] if line else []
    return "\n".join(lines)


def _places(field: Field) -> list[CodeRef]:
    at = Location(field.path, field.line)
    return [code_ref(place, "", None, at) for place in _PLACE.findall(field.value[:4000])]


def _lessons(outline: Outline, severity: str | None) -> list[Lesson]:
    lessons: list[Lesson] = []
    headings = {heading.at: heading for heading in outline.headings}
    block: Lesson | None = None
    for at, line in enumerate(outline.marks):
        if at in headings:
            match = _PATTERN.match(headings[at].text[:1000].strip("*"))
            block = _pattern(outline.path, at, match[1], severity) if match else None
            lessons += [block] if block else []
        elif line and (label := _labelled(line)):
            key, value = label[0], _with_continuation(outline, at, label[2])
            if key == "lesson" and value:
                lessons.append(
                    Lesson(outline.path, at + 1, value, block.pattern_class if block else None, severity)
                )
            elif block and key in _OF_PATTERN:
                setattr(block, key, value)
    return lessons


def _pattern(path: str, at: int, words: str, severity: str | None) -> Lesson:
    named, rated = _CLASS.search(words), _SEVERITY.search(words)
    title = _SEVERITY.sub("", words[: named.start()] if named else words).strip(" -–—|*")
    return Lesson(
        path,
        at + 1,
        title,
        bare(named[1]) if named else None,
        rated[1].upper() if rated else severity,
        is_pattern=True,
    )


def _with_continuation(outline: Outline, at: int, value: str) -> str:
    """The rest of its paragraph, and all that is indented under it."""
    marks, end = outline.marks, at + 1
    margin = len(marks[at]) - len(marks[at].lstrip())
    for below in range(at + 1, min(len(marks), at + 200)):
        line = outline.lines[below]
        inside = (marks[below] == CODE and below not in outline.comments) or len(line) - len(
            line.lstrip()
        ) > margin
        if line and (_labelled(marks[below]) or not (inside or (below == end and _is_prose(line)))):
            break
        end = below + 1 if line else end
    return dedent("\n".join([value, *outline.lines[at + 1 : end]]))


def _is_prose(line: str) -> bool:
    return line[0] != "#" and not _LIST_ITEM.match(line)
