"""What the rules know beyond the text that they are parsing."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from cg_plugin.markdown.link_syntax import as_label

# A formatter may move the address to a line of its own.
DEFINITION = re.compile(
    r"\[(?!\^)([^\[\]\n]{1,200}+)\]:[ \t]*+\n?[ \t]*+(?:<([^<>\n]{1,2000}+)>|(?=\S*?[/.#])([^\s<]\S{0,2000}+))"
    r"(?:[ \t]*+\n?[ \t]*+(?<=\s)(?:\"([^\"\n]*+)\"|'([^'\n]*+)'))?[ \t]*+$",
    re.MULTILINE,
)
FOOTNOTE = re.compile(r"\[(\^[^\s\[\]]{1,100}+)\]")


class Definitions(NamedTuple):
    """By label. A footnote's keeps its `^`."""

    links: Mapping[str, tuple[str, str]]
    footnotes: frozenset[str]


NO_DEFINITIONS = Definitions({}, frozenset())


@dataclass(frozen=True)
class Scope:
    definitions: Definitions
    # A document is Markdown by intent, and a record is mostly pasted.
    document: bool
    # The line after each pasted block, by its first line.
    pasted: dict[int, int]
    defined: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)

    @cached_property
    def pasted_starts(self) -> list[int]:
        return sorted(self.pasted)


def scope_of(state: StateBlock | StateInline) -> Scope:
    scope: Scope = state.env["scope"]
    return scope


def target_and_title(definition: re.Match[str]) -> tuple[str, str]:
    return definition[2] or definition[3], definition[4] or definition[5] or ""


def candidate_definitions(source: str) -> Definitions:
    links: dict[str, tuple[str, str]] = {}
    footnotes = set()
    for start in re.finditer(r"(?m)^[ \t>]*+(?=\[)", source):
        if match := DEFINITION.match(source, start.end()):
            links.setdefault(as_label(match[1]), target_and_title(match))
        elif (match := FOOTNOTE.match(source, start.end())) and source.startswith(":", match.end()):
            footnotes.add(match[1])
    return Definitions(links, frozenset(footnotes))
