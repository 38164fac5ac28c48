"""The data model of a tree, with the file and line of every value. It does no I/O and does not know MkDocs.

Records are pydantic models. The values in them are slotted dataclasses, because a large tree has millions.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, GetPydanticSchema, field_serializer
from pydantic import Field as _Option

from cg_plugin.text import code_file

Kind = Literal["bug", "todo", "idea"]
Language = Literal["en", "zh"]

KINDS: tuple[Kind, ...] = ("bug", "todo", "idea")
STATUSES: dict[str, tuple[str, ...]] = {
    "bug": ("Open", "InProgress", "Pending", "Resolved", "Unfixable", "Deferred", "WontFix"),
    "todo": ("Open", "InProgress", "Done", "Cancelled"),
    "idea": ("Proposed", "Accepted", "Rejected"),
    "attempt": ("Refuted", "Confirmed"),
}
UNFINISHED = ("Open", "InProgress", "Pending")
CLOSED = ("Resolved", "Done")
# The statuses that still need attention: unfinished work, and ideas that are not decided yet.
ACTIVE = (*UNFINISHED, "Proposed")
# Marks a field that is never exported, so that pydantic neither validates it nor copies it.
_OPAQUE = GetPydanticSchema(lambda _, handler: handler(Any))


def is_finished(status: str | None) -> bool:
    """Return whether an item needs no more attention. An item without a status does not count as finished."""
    return status is not None and status not in ACTIVE


class Span(NamedTuple):
    """A range of text in a file. Lines count from 1 and columns from 0, and the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(slots=True)
class Location:
    """A path relative to the tree, with `/`, and a 1-based line."""

    path: str
    line: int
    # Where the value starts and ends, for the commands that edit it. The value may be a text, a field's value,
    # a title, a link, or the text under a heading.
    span: Annotated[Span | None, _OPAQUE, _Option(exclude=True)] = field(
        default=None, kw_only=True, compare=False, repr=False
    )

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(slots=True)
class Text(Location):
    """Markdown, as its author wrote it."""

    text: str


@dataclass(slots=True)
class Note(Text):
    """A short entry of a node's memory, with the state that Context Guard gave it, such as `failed`."""

    state: str | None


@dataclass(slots=True)
class Field(Location):
    """A `Name: value` line. `key` is the format's name for it, or None if the format has none."""

    key: str | None
    name: str
    value: str
    # True if an attribute of the record, such as `status`, holds the whole value. The export then omits the field.
    absorbed: Annotated[bool, _Option(exclude=True)] = False


@dataclass(slots=True)
class Section(Location):
    """Text under a heading that the format does not define, or that belongs to no attempt."""

    title: str
    text: str


@dataclass(slots=True)
class Part(Location):
    """A heading that the format defines."""

    level: int
    # The level of the last attempt's heading under it. None if the attempts are a list, or if there are none.
    attempt_level: int | None = None


@dataclass(slots=True)
class Link(Location):
    """A relative link or image. `file` is the path that it leads to, which begins with `../` outside the tree."""

    target: str
    file: str | None = None
    # Whether a page displays the file instead of linking to it.
    is_picture: bool = False


@dataclass(slots=True)
class Evidence(Location):
    """A test or a trace: the record's line about it, and the file that the line refers to."""

    summary: str
    target: str | None = None
    file: str | None = None
    content: str | None = None


@dataclass(slots=True)
class Entry(Location):
    """An entry of an index. `refers` is the path of the item or index that it refers to."""

    title: str
    target: str | None
    summary: Text | None
    fields: list[Field]
    status: str | None = None
    refers: str | None = None
    found: bool = False


@dataclass(slots=True)
class Lesson(Location):
    """A pattern block or a lesson line of a reflection."""

    title: str
    pattern_class: str | None = None
    severity: str | None = None
    root_cause: str | None = None
    fix: str | None = None
    trigger: str | None = None
    is_pattern: bool = False
    related: str | None = None
    # The text of a pattern block that is in none of its fields.
    notes: Text | None = None


@dataclass(slots=True)
class AutoFix:
    """A correction that `fix` can make: set a value on a line, add an entry to an index, or finish a move."""

    action: str
    at: Location
    value: str


@dataclass(slots=True)
class Problem:
    """What a rule found: its location, what is wrong, how to fix it, and any other location that disagrees."""

    at: Location
    message: str
    remedy: str = ""
    other: Location | None = None
    auto_fix: AutoFix | None = None


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that a source left out on purpose. It is not a finding, so it never fails a check."""

    message: str
    places: Sequence[Location] = ()
    # What the user can do. It may name paths on this machine, so it is printed but never published.
    advice: str = ""
    # Whether newer records may exist, so that the commands that answer questions print the notice too.
    is_stale: bool = False


class Event(BaseModel):
    """A line of section 2, or of an idea's discussion."""

    label: str
    verdict: str | None
    actor: str | None
    text: str
    location: Location


class CodeRef(BaseModel):
    """An entry of a code index, or a place that a document names."""

    path: str
    lines: str | None
    summary: str
    target: str | None
    location: Location

    @property
    def file(self) -> str:
        """The normalised `path`, by which references to one file are compared."""
        return code_file(self.path) or "."

    @property
    def written(self) -> str:
        return f"{self.path}:{self.lines}" if self.lines else self.path


class _WithFields(BaseModel):
    location: Location
    fields: list[Field]

    @field_serializer("fields")
    def _other_fields(self, fields: list[Field]) -> list[Field]:
        return [each for each in fields if not each.absorbed]

    def field(self, key: str) -> Field | None:
        """Return the first field with this key, or with this name if it is a team's own field."""
        for each in self.fields:
            if each.key == key or each.name == key:
                return each
        return None

    def where(self, key: str) -> Location:
        """Return the location of a field, or the location of the heading if there is no such field."""
        return self.field(key) or self.location


class Attempt(_WithFields):
    """One attempt, gathered from the five sections that it is scattered over."""

    id: str
    title: str | None
    status: str | None
    refuted_by: str | None
    refuters: list[str]
    refutation: Text | None
    claim: Text | None
    reproduction: Text | None = _Option(description="For a todo, the acceptance criteria.")
    events: list[Event]
    code: list[CodeRef]
    tests: list[Evidence]
    traces: list[Evidence]
    notes: list[Text]
    # The keys of fields that are invalid or conflicting. They are reported once, and other rules skip them.
    unknown: frozenset[str] = _Option(exclude=True)

    @property
    def number(self) -> int:
        return int(self.id[1:])


class Item(_WithFields):
    """A bug, a todo or an idea."""

    id: str
    kind: Kind
    title: str
    status: str | None
    node: str | None = _Option(description="The id of the home node; null if unassigned.")
    language: Language
    reporter: str | None
    priority: str | None
    blocked_by: list[str]
    current_attempt: str | None
    note: Text | None
    description: Text | None
    conclusion: Text | None
    attempts: list[Attempt]
    events: list[Event] = _Option(description="An idea's discussion, and events that name no attempt.")
    sections: list[Section]
    # The numbered sections that the file has.
    parts: Annotated[dict[int, Part], _OPAQUE] = _Option(exclude=True)
    written_id: str | None = _Option(exclude=True)
    unknown: frozenset[str] = _Option(exclude=True)
    # If one file holds many items: the path that this item would have as a file of its own.
    key: str = _Option(default="", exclude=True)

    @property
    def path(self) -> str:
        return self.key or self.location.path

    @property
    def imported_from(self) -> str | None:
        """Where `import` took the item from, such as "git". None if a person wrote it."""
        found = self.field("imported")
        return found.value if found and found.value.lower() not in ("", "no", "false", "null") else None

    @property
    def is_outdated(self) -> bool:
        """Whether the conclusion is based only on refuted attempts.

        A conclusion that names the last refuter was written after the refutation, so it is not outdated.
        Nor is the conclusion of an item that was given up.
        """
        refuted = [each for each in self.attempts if each.status == "Refuted"]
        if not self.conclusion or not refuted or self.status not in (*UNFINISHED, *CLOSED):
            return False
        # An attempt of a todo is valid even without a verdict.
        if any(
            a.status == "Confirmed" or (self.kind == "todo" and a.claim and not a.status)
            for a in self.attempts
        ):
            return False
        return not any(
            re.search(rf"(?<![A-Za-z0-9]){name}(?!\d)", self.conclusion.text)
            for name in map(re.escape, refuted[-1].refuters)
        )

    def part_at(self, line: int) -> int | None:
        """Return the number of the section that this line is in."""
        above = [(part.line, number) for number, part in self.parts.items() if part.line <= line]
        return max(above)[1] if above else None

    def attempt(self, attempt_id: str) -> Attempt | None:
        number = int(attempt_id[1:])
        if 0 < number <= len(self.attempts) and self.attempts[number - 1].id == attempt_id:
            return self.attempts[number - 1]
        return next((attempt for attempt in self.attempts if attempt.id == attempt_id), None)


class Node(BaseModel):
    """A module or a node: a folder and its index."""

    id: str
    type: Literal["module", "node"]
    title: str
    folder: str
    parent: str | None
    children: list[str]
    related: list[str]
    description: Text | None
    entries: dict[str, list[Entry]] = _Option(description="By section: related, sub, bug, todo, idea.")
    sections: list[Section]
    memory: list[Note | Text]
    status: str | None = _Option(
        default=None, description="Proposed or Cancelled; null for an ordinary node."
    )
    language: Language
    location: Location
    # The index's sections, with the same keys as `entries`. `relations` is the heading above Related and Sub.
    parts: Annotated[dict[str, Part], _OPAQUE] = _Option(exclude=True)
    # False where the index is missing or unreadable, so that its entries are unknown.
    indexed: bool = _Option(exclude=True)
    # If one file holds many nodes: the path that this node's index would have.
    key: str = _Option(default="", exclude=True)

    @property
    def path(self) -> str:
        return self.key or self.location.path

    def item_entries(self) -> Iterator[tuple[str, Entry]]:
        """Yield each entry that lists an item, with the name of its section."""
        for section in (*KINDS, "any"):
            for entry in self.entries.get(section, ()):
                yield section, entry


class Document(_WithFields):
    """A Markdown file that is neither a record, an index nor evidence."""

    title: str
    node: str | None
    body: Text | None
    code: list[CodeRef]
    lessons: list[Lesson]
    headings: list[str] = _Option(exclude=True)

    @property
    def path(self) -> str:
        return self.location.path


@dataclass(frozen=True, slots=True)
class Capabilities:
    """How a source differs from a hand-written tree."""

    # Set if another program owns the files, so that our commands must not edit them. It says where to make changes.
    edit_elsewhere: str | None = None
    # Whether each item is one Markdown file with the format's sections, so that git can follow it.
    has_record_files: bool = True
    # Whether the raw files hold private text, so that none of them may be published as it is.
    is_private: bool = False
    # A file without which nothing is known about the tree.
    essential_file: str | None = None


@dataclass(frozen=True, slots=True)
class SourceFiles:
    """The files that a tree was read from. Paths are relative to the tree."""

    root: str = ""
    capabilities: Capabilities = Capabilities()
    # The `encoding` option.
    encoding: str | None = None
    # The real path of each file.
    paths: Mapping[str, str] = field(default_factory=dict)
    # The text of each file that was read, with secrets masked.
    texts: Mapping[str, str] = field(default_factory=dict)
    unreadable: frozenset[str] = frozenset()
    # Each `exclude` pattern that matches nothing, with the pattern that was probably meant.
    unmatched_patterns: Mapping[str, str | None] = field(default_factory=dict)
    # The excluded files and folders. Rules treat them as neither present nor missing.
    hidden: frozenset[str] = frozenset()
    # The ids that the unreadable and the hidden files may have.
    unknown_ids: frozenset[str] = frozenset()
    links: tuple[Link, ...] = ()
    # Files that links and attempts lead to, other than Markdown.
    attachments: frozenset[str] = frozenset()
    # Folders that indexes name and that do not exist.
    missing_folders: frozenset[str] = frozenset()
    # The problems that were found while reading, by rule.
    problems: Mapping[str, Sequence[Problem]] = field(default_factory=dict)
    # The real path of each file that is read from git's directory. The repository's URL has no such file.
    elsewhere: Mapping[str, Path] = field(default_factory=dict)
    # The map that was asked for, if the source did not choose one itself.
    named_map: Path | None = None
    notices: Sequence[Notice] = ()

    def lines(self, path: str) -> list[str]:
        return self.texts.get(path, "").split("\n")


class Tree(BaseModel):
    """A whole tree. `nodes` is in reading order, root first."""

    generated: bool
    nodes: list[Node]
    items: list[Item]
    unassigned: Node | None
    documents: list[Document]
    sources: Annotated[SourceFiles, _OPAQUE] = _Option(default=SourceFiles(), exclude=True, repr=False)

    @property
    def capabilities(self) -> Capabilities:
        return self.sources.capabilities

    @property
    def root(self) -> Node:
        return self.nodes[0]

    def node(self, node_id: str | None) -> Node | None:
        return self._nodes.get(node_id or "")

    def find(self, item_id: str, near: Item | None = None) -> Item | None:
        """Return the item with this id. If several have it, prefer the one in the same node as `near`."""
        found = self.items_by_id.get(item_id) or self.items_by_id.get(item_id[:1].upper() + item_id[1:])
        if not found:
            return None
        if near and len(found) > 1:
            return self._ids_by_node.get((found[0].id, near.node), found[0])
        return found[0]

    def resolve(self, reference: str, near: Item) -> tuple[Item, Attempt] | None:
        """Return the attempt that a reference such as `A2` or `B007/A2` in the item `near` refers to."""
        item_id, _, attempt_id = reference.rpartition("/")
        item = self.find(item_id, near) if item_id else near
        attempt = item.attempt(attempt_id) if item else None
        return (item, attempt) if item and attempt else None

    def attempts(self) -> Iterator[tuple[Item, Attempt]]:
        for item in self.items:
            for attempt in item.attempts:
                yield item, attempt

    @cached_property
    def _nodes(self) -> dict[str, Node]:
        return {node.id: node for node in self.nodes}

    @cached_property
    def items_by_id(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for item in self.items:
            found.setdefault(item.id, []).append(item)
        return found

    @cached_property
    def _ids_by_node(self) -> dict[tuple[str, str | None], Item]:
        return {(item.id, item.node): item for item in reversed(self.items)}

    @cached_property
    def items_by_path(self) -> dict[str, Item]:
        return {item.path: item for item in self.items}

    @cached_property
    def nodes_by_path(self) -> dict[str, Node]:
        """Each node, and the unassigned folder, by the path of its index."""
        return {node.path: node for node in (*self.nodes, self.unassigned) if node}
