"""All that a file says, value by value, so that what an edit changed can be held against what it was meant to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from cg_plugin.model import Attempt, Entry, Field, Item, Node, Section, Text, Tree
from cg_plugin.parse.header import split_title
from cg_plugin.text import collapse_whitespace
from cg_plugin.vocabulary import fold

Key = tuple[str, ...]
Facts = dict[Key, object]


def field_name(each: Field) -> str:
    return each.key or f"field {fold(each.name)}"


@dataclass(frozen=True)
class Reader:
    """`clean` takes out of each text what may differ everywhere, and `moves` has the new path of each file."""

    clean: Callable[[str], str] = collapse_whitespace
    moves: Mapping[str, str] = field(default_factory=dict)

    def of_file(self, tree: Tree, path: str) -> Facts:
        if item := tree.items_by_path.get(path):
            return self.of_item(item)
        if node := tree.nodes_by_path.get(path):
            return _without_blanks(self._node(node))
        return _without_blanks(iter([(("text",), self.clean(tree.sources.texts.get(path, "")))]))

    def of_item(self, item: Item) -> Facts:
        return _without_blanks(self._item(item))

    def _item(self, item: Item) -> Iterator[tuple[Key, object]]:
        for name in ("kind", "status", "node", "current_attempt"):
            yield (name,), getattr(item, name)
        for name in ("title", "written_id", "description", "conclusion", "note"):
            yield (name,), self._text(getattr(item, name))
        yield ("sections",), [self._section(each) for each in item.sections]
        yield (
            ("events",),
            [(each.label, each.verdict, each.actor, self.clean(each.text)) for each in item.events],
        )
        yield from self._fields(item.fields)
        for attempt in item.attempts:
            yield from (((attempt.id, *key), value) for key, value in self._attempt(attempt))

    def _attempt(self, attempt: Attempt) -> Iterator[tuple[Key, object]]:
        yield ("status",), attempt.status
        for name in ("title", "claim", "reproduction", "refutation"):
            yield (name,), self._text(getattr(attempt, name))
        yield ("notes",), [self.clean(each.text) for each in attempt.notes]
        yield ("events",), [(each.verdict, each.actor, self.clean(each.text)) for each in attempt.events]
        yield ("code",), [(ref.written, self.clean(ref.summary)) for ref in attempt.code]
        for name, group in (("tests", attempt.tests), ("traces", attempt.traces)):
            yield (name,), [self.clean(each.summary) for each in group if each.summary]
            yield (name, "files"), sorted(self.moves.get(each.file, each.file) for each in group if each.file)
        yield from self._fields(attempt.fields)

    def _node(self, node: Node) -> Iterator[tuple[Key, object]]:
        yield ("title",), node.title
        yield ("description",), self._text(node.description)
        yield ("sections",), [self._section(each) for each in node.sections]
        for section, entries in node.entries.items():
            for entry in entries:
                meant = self.moves.get(entry.refers or "", entry.refers) or entry.target or entry.title
                yield from ((("entry", meant, name), [value]) for name, value in self._entry(section, entry))

    def _entry(self, section: str, entry: Entry) -> Iterator[tuple[str, object]]:
        written_id, title = split_title(entry.title)
        yield from {"section": section, "id": self._text(written_id), "title": self.clean(title)}.items()
        yield from {
            "status": entry.status,
            "summary": self._text(entry.summary),
            "found": entry.found,
        }.items()
        yield "fields", [(each.name, self.clean(each.value)) for each in entry.fields if each.key != "status"]

    def _fields(self, fields: list[Field]) -> Iterator[tuple[Key, object]]:
        return (((field_name(each), "written"), [self.clean(each.value)]) for each in fields)

    def _section(self, section: Section) -> tuple[str, str]:
        return section.title, self.clean(section.text)

    def _text(self, value: Text | str | None) -> str:
        return self.clean(value.text if isinstance(value, Text) else value or "")


def _without_blanks(facts: Iterator[tuple[Key, object]]) -> Facts:
    """What is said twice under one key is one list."""
    found: Facts = {}
    for key, value in facts:
        earlier = found.get(key)
        if value:
            found[key] = (
                [*earlier, *value] if isinstance(earlier, list) and isinstance(value, list) else value
            )
    return found


# For a value that may become anything.
ANY = object()


def unintended(before: Facts, after: Facts, intended: Mapping[Key, object]) -> Key | None:
    """The first value that differs and should not, or is not what it should be. A key covers all below it."""
    for key in sorted({*before, *after, *intended}):
        if key in intended and intended[key] is not ANY:
            if (after.get(key) or None) != (intended[key] or None):
                return key
        elif before.get(key) != after.get(key) and not any(key[:n] in intended for n in range(len(key) + 1)):
            return key
    return None
