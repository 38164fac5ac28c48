"""Build a working folder's nodes and items from its map and its bug files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from cg_plugin.files import names
from cg_plugin.files.json_with_lines import JsonObject, load
from cg_plugin.files.limits import RefusedError
from cg_plugin.messages import Message
from cg_plugin.model import KINDS, Field, Item, Kind, Location, Node, Note, Part, Problem, Text
from cg_plugin.parse.bug_files import BugFiles, read_bug_files
from cg_plugin.parse.problems import Problems
from cg_plugin.parse.values import check_status
from cg_plugin.sources.working_folder.map_attempts import read_map_attempts
from cg_plugin.sources.working_folder.map_values import REMEDY, MapValues
from cg_plugin.sources.working_folder.store import MAP
from cg_plugin.text import collapse_whitespace, has_han, natural
from cg_plugin.tree.layout import empty_node
from cg_plugin.vocabulary import fold

# The working folder's own status words, with the statuses that they correspond to.
_STATUSES: dict[str, dict[str, str]] = {
    "bug": {"handling": "InProgress", "recurred": "InProgress", "fixed": "Pending"},
    "todo": {"pending": "Open", "processing": "InProgress"},
}
_PROPOSALS = {"accepted": None, "proposed": "Proposed", "cancelled": "Cancelled"}


class MapReader:
    """`texts` has each file's text by its path. The map's text still has its secrets."""

    def __init__(self, texts: Mapping[str, str], is_excluded: Callable[[str], bool]) -> None:
        self.problems: Problems = []
        self.nodes: dict[str, Node] = {}
        self.items: list[Item] = []
        self.values = MapValues(self.problems)
        self.bug_files = read_bug_files(texts, self.problems)
        # The places in the bug files that are not published, because the map says something else.
        self.overridden: list[Location] = []
        self._is_excluded = is_excluded
        # The path that each item would have as a file, whether it is excluded or not.
        self.item_paths = Counter[str]()
        try:
            self._read_map(load(texts[MAP]) if MAP in texts else JsonObject({"root": JsonObject()}))
        except RefusedError as error:
            self.problems = [(error.rule, Problem(Location(MAP, error.line), error.message, error.remedy))]
            self.nodes, self.items, self.bug_files, self.overridden = {}, [], {}, []
            self.values = MapValues(self.problems)
            self._read_node(JsonObject(), None)
        ids_with_files = {name for name, files in self.bug_files.items() if files.location.path != MAP}
        for name in sorted(ids_with_files - {item.id for item in self.items if item.kind == "bug"}):
            self._read_item("bug", JsonObject({"id": name}), self.bug_files[name].value("node"), 0)
        self.items.sort(key=lambda item: (KINDS.index(item.kind), natural(item.id)))
        has_unassigned = any(item.node is None for item in self.items)
        self.unassigned = (
            _map_node("unassigned", "unassigned", "Unassigned", None, 1) if has_unassigned else None
        )

    def _read_map(self, data: object) -> None:
        if not isinstance(data, JsonObject) or not (
            isinstance(data.get("root"), JsonObject) or _is_empty(data)
        ):
            message = Message(
                "unreadable-file.map-root",
                "The map should be an object, with the top node as its 'root'.",
            )
            raise RefusedError(message, REMEDY)
        values, root = self.values, data["root"] or JsonObject()
        values.take(data, "v", "bootstrap", "project", "root")
        self._read_node(root, None)
        if not root.get("title") and (
            project := collapse_whitespace(values.optional_string(data, "project"))
        ):
            next(iter(self.nodes.values())).title = project
        for bug in values.objects(data, "unassigned_bugs"):
            self._read_item("bug", bug, None, 0)
        for flow in (*values.objects(data, "flows"), *values.optional_objects(root, "flows")):
            ends = [self.nodes.get(str(flow.get(end))) for end in ("from", "to")]
            values.take(flow, *(("from", "to") if all(ends) else ()))
            for one, other in (ends, ends[::-1]):
                if one and other and one is not other and other.id not in one.related:
                    one.related.append(other.id)

    def _read_node(self, data: JsonObject, parent: Node | None) -> None:
        values = self.values
        name = values.string(data, "id") or (f"{parent.id}-{len(parent.children) + 1}" if parent else "root")
        if name in self.nodes:
            message = Message("unreadable-file.duplicate-node", "Two nodes have the id '{node}'.", node=name)
            raise RefusedError(message, REMEDY, data.line)
        title = collapse_whitespace(values.string(data, "title")) or (name if parent else "Project")
        node = self.nodes[name] = _map_node(name, f"nodes/{name}" if parent else "", title, parent, data.line)
        node.type = "module" if values.optional_string(data, "kind") == "module" or not data else "node"
        node.description, node.memory = values.text(data, "purpose"), self._read_memory(data)
        if (proposal := str(data.get("proposal"))) in _PROPOSALS:
            node.status = _PROPOSALS[proposal]
            values.take(data, "proposal")
        if parent:
            parent.children.append(name)
        for kind in KINDS:
            for number, item_data in enumerate(values.objects(data, f"{kind}s"), 1):
                self._read_item(kind, item_data, name, number)
        for child in (*values.objects(data, "children"), *values.objects(data, "_inbox")):
            self._read_node(child, node)

    def _read_memory(self, data: JsonObject) -> list[Note | Text]:
        """Return a node's memory document, and then each of the older notes that the document does not repeat."""
        document = self.values.text(data, "memoryDocument")
        memory: list[Note | Text] = [document] if document else []
        repeated = {line.strip("-* ") for line in document.text.split("\n")} if document else set()
        for entry in self.values.optional_objects(data, "memories"):
            text = self.values.optional_string(entry, "text")
            if text and text not in repeated:
                state = self.values.optional_string(entry, "state")
                memory.append(Note(MAP, entry["text"].line, text, state or None))
        return memory

    def _read_item(self, kind: Kind, data: JsonObject, node_id: str | None, number: int) -> None:
        """Add an item. `number` is its position in its node, and is used in its id if the map gives it none."""
        values = self.values
        name = values.string(data, "id") or f"{kind[0].upper()}-{node_id or 'unassigned'}-{number}"
        files = self.bug_files.get(name, BugFiles()) if kind == "bug" else BugFiles()
        path = f"{kind}s/{name.replace('/', '-')}.md"
        self.item_paths[path] += 1
        if self._is_excluded(path):
            # The user chose to leave it out, so none of it needs a notice.
            values.take(data, *data)
            if kind == "bug":
                self.bug_files.pop(name, None)
            return
        title, description = self._read_title_and_description(kind, data)
        title = title or files.title
        at = Location(MAP, data.line) if data.line else files.location
        status_name = "state" if kind == "idea" else "status"
        status_field = values.field(data, status_name, "status") or files.fields.get("status")
        status = self._read_status(kind, status_field)
        attempts, conclusion = read_map_attempts(values, kind, data, self.problems)
        if not attempts and kind == "bug":
            attempts = [files.attempt(at)]
        item = Item(
            id=name,
            kind=kind,
            title=collapse_whitespace(title),
            status=status,
            node=node_id if node_id in self.nodes else None,
            language="zh" if has_han(title) else "en",
            reporter=values.string(data, "reporter") or None,
            priority=None,
            blocked_by=[],
            current_attempt=attempts[-1].id if attempts else None,
            note=None,
            description=description or files.symptoms,
            conclusion=conclusion or files.texts.get("conclusion"),
            attempts=attempts,
            events=[],
            sections=files.sections,
            fields=[each for each in (status_field, files.fields.get("keys")) if each],
            location=at,
            parts={4: Part(at.path, at.line, 2)} if attempts else {},
            written_id=None,
            unknown=frozenset(() if status else ["status"]),
            key=path if self.item_paths[path] == 1 else f"{self.item_paths[path]}/{path}",
        )
        self.items.append(item)
        self.overridden += files.missing_from(item, node_id, status_field)

    def _read_title_and_description(self, kind: Kind, data: JsonObject) -> tuple[str, Text | None]:
        if kind == "idea" and (text := self.values.text(data, "text")):
            title, _, rest = text.text.partition("\n")
            return title, replace(text, text=rest.strip()) if rest.strip() else None
        title = self.values.string(data, "title")
        description = self.values.text(data, "phenomenon", "description", "desc")
        if kind == "todo" and description and not title:
            title = description.text.partition("\n")[0]
        return title, description

    def _read_status(self, kind: Kind, status_field: Field | None) -> str | None:
        if kind == "idea":
            return "Accepted" if status_field and fold(status_field.value) == "success" else "Proposed"
        if not status_field:
            return "Open"
        return _STATUSES[kind].get(fold(status_field.value)) or check_status(
            status_field.value, kind, status_field, self.problems
        )


def _is_empty(data: JsonObject) -> bool:
    """Return whether this is the map that Context Guard writes before it has any node."""
    return "root" in data and data["root"] is None and data.get("bootstrap") == "pending"


def _map_node(name: str, folder: str, title: str, parent: Node | None, line: int) -> Node:
    """Return an empty node that is located at a line of map.json."""
    node = empty_node(name, folder, title, parent, Location(MAP, line or 1))
    node.language = "zh" if has_han(title) else "en"
    node.key = names.join(folder, "index.md")
    return node
