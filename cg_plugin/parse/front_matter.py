"""A YAML header, read as fields that keep their lines and their values as typed."""

from __future__ import annotations

import json
import re
from typing import Any

from cg_plugin.model import Field, Span
from cg_plugin.parse.outline import Outline
from cg_plugin.sources import limits
from cg_plugin.sources.limits import RefusedError
from cg_plugin.text import shorten
from cg_plugin.vocabulary import FIELD_KEYS, fold, item_section

_KEY = re.compile(r"[\"']?[^\W\d][\w \"'.-]{0,60}[:：]|[{?]")
_TITLE_LINE = re.compile(r"#{1,6} +\W{0,3}[BTI][\d-]")
# YAML would cut these at " #", and reject them at ": " or a leading "[". People mean the whole line.
_PROSE = re.compile(r"((?:title|标题|description|summary) *): +([^\"'|>&].*)", re.IGNORECASE)
# Nor is `#4410` a comment to them.
_TICKET = re.compile(r"([^\W\d][\w -]{0,40}): +((?![\"'|>&\[{])(?:.*? )?#[^\s#].*)")
_WIDE_COLON = re.compile(r"^([^\W\d][\w -]{0,40})： *")
_ALIAS = re.compile(r"(?<![^\s\[{,])\*[\w-]")
_NESTING = re.compile(r"[\[{]|[-?] (?=[-?] )")


def read_front_matter(outline: Outline) -> list[Field]:
    """The header's fields, taken out of the outline. None where `---` is only a rule."""
    marks = outline.marks
    start = next((at for at, line in enumerate(marks) if line), 0)
    if marks[start] != "---":
        return []
    end = next((at for at in range(start + 1, len(marks)) if marks[at] in ("---", "...")), None)
    if end is None:
        return []
    lines = outline.lines[start + 1 : end]
    first = next((line for line in lines if line and line[0] != "#"), None)
    if (first and not _KEY.match(first.lstrip())) or any(map(_is_record_heading, lines)):
        return []
    if first is None and any(lines):
        return []
    fields = _parse(outline.path, lines, start + 2)
    for field in fields:
        field.span = _value_span(outline, field, end)
    outline.blank(start, end + 1)
    return fields


def _value_span(outline: Outline, field: Field, end: int) -> Span | None:
    """YAML's own marks are of no use: they point into the lines as `_parse` mends them."""
    at = field.line - 1
    after = outline.written[at].find(field.name) + len(field.name)
    below = (outline.locate(field.value, line) for line in range(at + 1, min(at + 3, end)))
    return outline.locate(field.value, at, after) or next(filter(None, below), None)


def _is_record_heading(line: str) -> bool:
    return line[:1] == "#" and bool(
        _TITLE_LINE.match(line) or (line[:2] == "##" and item_section(line[2:90]))
    )


def _parse(path: str, lines: list[str], first_line: int) -> list[Field]:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    for at, line in enumerate(lines):
        lines[at] = line = _WIDE_COLON.sub(r"\1: ", line.replace(":\t", ": "))
        runs_on = at + 1 < len(lines) and lines[at + 1][:1] == " "
        if not runs_on and (match := _PROSE.match(line) or _TICKET.match(line)):
            lines[at] = f"{match[1]}: {json.dumps(match[2], ensure_ascii=False)}"
    source = "\n".join(lines)
    _refuse_excess(source, first_line)

    # Nodes, not values: they know their lines, `no` stays a word, and an alias is never expanded.
    base: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    loader = type("NodeLoader", (base,), {"get_single_data": base.get_single_node})
    try:
        root: Any = YAMLHandler().load(source, Loader=loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line_number = first_line + min(mark.line if mark else 0, len(lines) - 1)
        cause = getattr(error, "problem", None) or "it holds a control character"
        remedy = (
            "Put quotes around a value that holds ': ' or begins with punctuation, and indent with spaces."
        )
        raise _invalid(f"The front matter is not YAML: {cause}.", remedy, line_number) from None
    if not isinstance(root, yaml.MappingNode):
        raise _invalid("The front matter is not a list of fields.", "Write 'key: value' lines.", first_line)

    def typed(node: Any) -> str:
        if isinstance(node, yaml.ScalarNode):
            return "" if node.tag.endswith(":null") else str(node.value).strip()
        if all(isinstance(child, yaml.ScalarNode) for child in node.value):
            return ", ".join(map(typed, node.value))
        return source[node.start_mark.index : node.end_mark.index].strip()

    fields: dict[str, Field] = {}
    for key, value in root.value:
        name, line_number = typed(key), first_line + key.start_mark.line
        if name.casefold() in fields:
            message = f"The front matter repeats the key '{shorten(name)}'."
            raise _invalid(message, "Keep the right one.", line_number)
        fields[name.casefold()] = Field(path, line_number, FIELD_KEYS.get(fold(name)), name, typed(value))
    return list(fields.values())


def _refuse_excess(source: str, line: int) -> None:
    for size, limit, unit in (
        (len(source), limits.FRONT_MATTER_BYTES, "characters"),
        (len(_ALIAS.findall(source)), limits.YAML_ALIASES, "YAML aliases"),
        (len(_NESTING.findall(source)), limits.YAML_BRACKETS, "nested collections"),
    ):
        if size > limit:
            message = f"The front matter is past the limit of {limit:,} {unit}."
            raise RefusedError(message, "Move the data below the header, into a code fence.", line)


def _invalid(message: str, remedy: str, line: int) -> RefusedError:
    return RefusedError(message, remedy, line, "invalid-front-matter")
