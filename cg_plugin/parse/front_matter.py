"""Read YAML front matter as fields that keep their line numbers and their values as typed."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from cg_plugin.files import limits
from cg_plugin.files.limits import RefusedError
from cg_plugin.messages import Message
from cg_plugin.model import Span
from cg_plugin.parse.excerpt import Excerpt
from cg_plugin.parse.field_lines import RawField
from cg_plugin.parse.field_table import field_named
from cg_plugin.text import shorten
from cg_plugin.vocabulary import item_section

_KEY = re.compile(r"[\"']?[^\W\d][\w \"'.-]{0,60}[:：]|[{?]")
_TITLE_LINE = re.compile(r"#{1,6} +\W{0,3}[BTI][\d-]")
# YAML would cut these values at " #", and reject them at ": " or a leading "[". People mean the whole line.
_PROSE = re.compile(r"((?:title|标题|description|summary) *): +([^\"'|>&].*)", re.IGNORECASE)
# People do not mean `#4410` as a comment either.
_TICKET = re.compile(r"([^\W\d][\w -]{0,40}): +((?![\"'|>&\[{])(?:.*? )?#[^\s#].*)")
_WIDE_COLON = re.compile(r"^([^\W\d][\w -]{0,40})： *")
_ALIAS = re.compile(r"(?<![^\s\[{,])\*[\w-]")
_NESTING = re.compile(r"[\[{]|[-?] (?=[-?] )")

# This loader returns nodes and not values: a node knows its line, `no` stays a word, and no alias is expanded.
_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NodeLoader = type("NodeLoader", (_SafeLoader,), {"get_single_data": _SafeLoader.get_single_node})


class FrontMatter(NamedTuple):
    fields: tuple[RawField, ...]
    # The file with the lines of the front matter blank.
    rest: Excerpt


def read_front_matter(file: Excerpt) -> FrontMatter:
    """Read a file's front matter, if it has any. Raises RefusedError if that is invalid or too large."""
    block = _find_block(file)
    if block is None:
        return FrontMatter((), file)
    fields = _parse(block)
    return FrontMatter(fields, file.without(range(block.start - 1, block.end + 1)))


def _find_block(file: Excerpt) -> Excerpt | None:
    """Return the lines between the two delimiters, or None if the first `---` is only a horizontal rule."""
    opener = file.first_content()
    if opener is None or opener.syntax != "---":
        return None
    below = file.starting_at(opener.number + 1)
    closer = next((line for line in below.lines if line.syntax in ("---", "...")), None)
    if closer is None:
        return None
    block = below.before(closer.number)
    texts = [line.text for line in block.lines if line.text]
    first = next((text for text in texts if not text.startswith("#")), "")
    if texts and (not _KEY.match(first.lstrip()) or any(map(_is_record_heading, texts))):
        return None
    return block


def _is_record_heading(line: str) -> bool:
    return bool(_TITLE_LINE.match(line) or (line.startswith("##") and item_section(line[2:90])))


def _parse(block: Excerpt) -> tuple[RawField, ...]:
    source = _as_yaml([line.text for line in block.lines])
    _refuse_past_limits(source, block.start)
    fields: dict[str, RawField] = {}
    for key, node in _load_mapping(source, block).value:
        name, value, line = _as_typed(key, source), _as_typed(node, source), block.start + key.start_mark.line
        if name.casefold() in fields:
            message = Message(
                "invalid-front-matter.repeated-key",
                "The front matter repeats the key '{key}'.",
                key=shorten(name),
            )
            remedy = Message("invalid-front-matter.repeated-key.remedy", "Keep the right one.")
            raise RefusedError(message, remedy, line, "invalid-front-matter")
        span = _value_span(block.between(line, line + 3), name, value)
        fields[name.casefold()] = RawField(line, name, value, span, field_named(name))
    return tuple(fields.values())


def _as_yaml(lines: list[str]) -> str:
    """Return the lines as YAML that means what their author meant. Each line keeps its number."""
    result = []
    for typed, below in zip(lines, [*lines[1:], ""], strict=False):
        line = _WIDE_COLON.sub(r"\1: ", typed.replace(":\t", ": "))
        match = None if below.startswith(" ") else _PROSE.match(line) or _TICKET.match(line)
        result.append(f"{match[1]}: {json.dumps(match[2], ensure_ascii=False)}" if match else line)
    return "\n".join(result)


def _load_mapping(source: str, block: Excerpt) -> yaml.MappingNode:
    try:
        root = YAMLHandler().load(source, Loader=_NodeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = min(block.start + (mark.line if mark else 0), block.end - 1)
        cause = getattr(error, "problem", None) or Message(
            "invalid-front-matter.control-character", "it holds a control character"
        )
        message = Message(
            "invalid-front-matter.syntax", "The front matter is not YAML: {cause}.", cause=cause
        )
        remedy = Message(
            "invalid-front-matter.syntax.remedy",
            "Put quotes around a value that holds ': ' or begins with punctuation, and indent with spaces.",
        )
        raise RefusedError(message, remedy, line, "invalid-front-matter") from None
    if not isinstance(root, yaml.MappingNode):
        message = Message("invalid-front-matter.not-a-mapping", "The front matter is not a list of fields.")
        remedy = Message("invalid-front-matter.not-a-mapping.remedy", "Write 'key: value' lines.")
        raise RefusedError(message, remedy, block.start, "invalid-front-matter")
    return root


def _as_typed(node: Any, source: str) -> str:
    """Return the text of a YAML node. A list of simple values gets commas between them."""
    if isinstance(node, yaml.ScalarNode):
        return "" if node.tag.endswith(":null") else str(node.value).strip()
    if all(isinstance(child, yaml.ScalarNode) for child in node.value):
        return ", ".join(_as_typed(child, source) for child in node.value)
    return source[node.start_mark.index : node.end_mark.index].strip()


def _value_span(lines: Excerpt, name: str, value: str) -> Span | None:
    """Search for a value from its key on. YAML's own positions refer to the text that `_as_yaml` made."""
    for line in lines.lines:
        start = line.original.find(name) + len(name) if line.number == lines.start else 0
        if span := line.locate(value, start):
            return span
    return None


def _refuse_past_limits(source: str, line: int) -> None:
    if len(source) > limits.FRONT_MATTER_BYTES:
        message = Message(
            "unreadable-file.front-matter-size",
            "The front matter is past the limit of {limit} characters.",
            limit=f"{limits.FRONT_MATTER_BYTES:,}",
        )
    elif len(_ALIAS.findall(source)) > limits.YAML_ALIASES:
        message = Message(
            "unreadable-file.front-matter-aliases",
            "The front matter is past the limit of {limit} YAML aliases.",
            limit=limits.YAML_ALIASES,
        )
    elif len(_NESTING.findall(source)) > limits.YAML_BRACKETS:
        message = Message(
            "unreadable-file.front-matter-nesting",
            "The front matter is past the limit of {limit} nested collections.",
            limit=limits.YAML_BRACKETS,
        )
    else:
        return
    remedy = Message(
        "unreadable-file.front-matter.remedy", "Move the data below the header, into a code fence."
    )
    raise RefusedError(message, remedy, line)
