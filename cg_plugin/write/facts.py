"""List all that a file says as facts, so that what an edit changed can be compared with what it should change."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from cg_plugin.model import Attempt, Entry, Field, Item, Node, Section, Text, Tree
from cg_plugin.parse.title import split_title
from cg_plugin.text import collapse_whitespace
from cg_plugin.vocabulary import fold

# The path to a fact, such as ("A1", "claim").
Key = tuple[str, ...]
Facts = dict[Key, object]


# In a mapping of intended changes, this stands for a fact that may get any value.
ANY = object()


def field_fact(key: str | None, name: str) -> str:
    """Return what stands for a field in the key of a fact, given the field's key in the model and its name."""
    return key or f"field {fold(name)}"


@dataclass(frozen=True)
class FactReader:
    """Turns an item, a node or another file into facts."""

    # Removes from each text the differences that do not count.
    clean: Callable[[str], str] = collapse_whitespace
    # The new path of each file that moves.
    moves: Mapping[str, str] = field(default_factory=dict)

    def of_file(self, tree: Tree, path: str) -> Facts:
        if item := tree.items_by_path.get(path):
            return self.of_item(item)
        if node := tree.nodes_by_path.get(path):
            return _collect(self._node(node))
        return _collect(iter([(("text",), self.clean(tree.sources.texts.get(path, "")))]))

    def of_item(self, item: Item) -> Facts:
        return _collect(self._item(item))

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
                target = self.moves.get(entry.refers or "", entry.refers) or entry.target or entry.title
                yield from ((("entry", target, name), [value]) for name, value in self._entry(section, entry))

    def _entry(self, section: str, entry: Entry) -> Iterator[tuple[str, object]]:
        written_id, title = split_title(entry.title)
        yield "section", section
        yield "id", self._text(written_id)
        yield "title", self.clean(title)
        yield "status", entry.status
        yield "summary", self._text(entry.summary)
        yield "found", entry.found
        yield "fields", [(each.name, self.clean(each.value)) for each in entry.fields if each.key != "status"]

    def _fields(self, fields: list[Field]) -> Iterator[tuple[Key, object]]:
        return (((field_fact(each.key, each.name), "written"), [self.clean(each.value)]) for each in fields)

    def _section(self, section: Section) -> tuple[str, str]:
        return section.title, self.clean(section.text)

    def _text(self, value: Text | str | None) -> str:
        return self.clean(value.text if isinstance(value, Text) else value or "")


def _collect(facts: Iterator[tuple[Key, object]]) -> Facts:
    """Return the facts that are not empty. Lists under the same key are joined."""
    found: Facts = {}
    for key, value in facts:
        earlier = found.get(key)
        if value:
            found[key] = (
                [*earlier, *value] if isinstance(earlier, list) and isinstance(value, list) else value
            )
    return found


def first_unintended(before: Facts, after: Facts, intended: Mapping[Key, object]) -> Key | None:
    """Return the first fact that changed and should not have, or that did not get its intended value.

    An intended key also allows any change to the longer keys that begin with it.
    """
    for key in sorted({*before, *after, *intended}):
        if key in intended and intended[key] is not ANY:
            if (after.get(key) or None) != (intended[key] or None):
                return key
        elif before.get(key) != after.get(key) and not any(key[:n] in intended for n in range(len(key) + 1)):
            return key
    return None
