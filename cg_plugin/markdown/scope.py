"""The context that the Markdown rules need besides the text that they are parsing."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from cg_plugin.markdown.link_syntax import as_label
from cg_plugin.markdown.pasted import Block

# A formatter may move the address to a line of its own.
DEFINITION = re.compile(
    r"\[(?!\^)([^\[\]\n]{1,200}+)\]:[ \t]*+\n?[ \t]*+(?:<([^<>\n]{1,2000}+)>|(?=\S*?[/.#])([^\s<]\S{0,2000}+))"
    r"(?:[ \t]*+\n?[ \t]*+(?<=\s)(?:\"([^\"\n]*+)\"|'([^'\n]*+)'))?[ \t]*+$",
    re.MULTILINE,
)
FOOTNOTE = re.compile(r"\[(\^[^\s\[\]]{1,100}+)\]")


class Definitions(NamedTuple):
    """The targets and titles of a file's links by label, and the labels of its footnotes with their `^`."""

    links: Mapping[str, tuple[str, str]]
    footnotes: frozenset[str]


NO_DEFINITIONS = Definitions({}, frozenset())


@dataclass(frozen=True)
class Scope:
    """The context of one parse."""

    definitions: Definitions
    # A document is written as Markdown, whereas much of a record is pasted text.
    document: bool
    # The block of output that each line is in, and the lines that open a closed fence.
    output: dict[int, Block] = field(default_factory=dict)
    fences: frozenset[int] = frozenset()
    # The labels that the rules have seen defined, and seen used.
    defined: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)

    @cached_property
    def output_lines(self) -> list[int]:
        return sorted(self.output)


def scope_of(state: StateBlock | StateInline) -> Scope:
    scope: Scope = state.env["scope"]
    return scope


def target_and_title(definition: re.Match[str]) -> tuple[str, str]:
    return definition[2] or definition[3], definition[4] or definition[5] or ""


def candidate_definitions(source: str) -> Definitions:
    """Return every line that looks like a definition, whether or not the file uses it."""
    links: dict[str, tuple[str, str]] = {}
    footnotes = set()
    for start in re.finditer(r"(?m)^[ \t>]*+(?=\[)", source):
        if match := DEFINITION.match(source, start.end()):
            links.setdefault(as_label(match[1]), target_and_title(match))
        elif (match := FOOTNOTE.match(source, start.end())) and source.startswith(":", match.end()):
            footnotes.add(match[1])
    return Definitions(links, frozenset(footnotes))
