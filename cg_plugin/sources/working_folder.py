"""The source for Context Guard's working folder, which keeps its nodes and items in map.json.

Only map.json and the Markdown files in bugs/ and fixes/ are read. Everything else in the folder is private.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cg_plugin.files import names
from cg_plugin.files.json_with_lines import JsonObject, JsonString, load
from cg_plugin.files.limits import RefusedError
from cg_plugin.files.reader import Files
from cg_plugin.files.secrets import mask_secrets
from cg_plugin.messages import Message
from cg_plugin.model import (
    KINDS,
    Attempt,
    Capabilities,
    Event,
    Evidence,
    Field,
    Item,
    Kind,
    Location,
    Node,
    Part,
    Problem,
    Text,
    Tree,
)
from cg_plugin.parse.bug_files import BugFiles, read_bug_files
from cg_plugin.parse.code_index import code_ref
from cg_plugin.parse.problems import Problems
from cg_plugin.parse.reference import read_attempts
from cg_plugin.parse.values import check_status
from cg_plugin.sources.protocol import Folder, Match
from cg_plugin.text import has_han, natural
from cg_plugin.tree.layout import empty_node
from cg_plugin.vocabulary import EMPTY, fold

MAP = "map.json"
CAPABILITIES = Capabilities(
    edit_elsewhere=Message("working-folder.remedy", "Context Guard owns this folder: make the change there."),
    has_record_files=False,
    is_private=True,
    essential_file=MAP,
)
USUAL_FOLDERS: tuple[str, ...] = (".codex/context",)
_PUBLISHED = re.compile(r"map\.json|(?:bugs|fixes)/(?:[^/]+\.md)?")
_ROOT_NODE = re.compile(rb'"root"\s*:\s*\{')
_MAP_KEYS = re.compile(rb'"(?:unassigned_bugs|flows|bugs|todos|memoryDocument)"\s*:')
# The working folder's own status words, with the statuses that they correspond to.
_STATUSES: dict[str, dict[str, str]] = {
    "bug": {"handling": "InProgress", "recurred": "InProgress", "fixed": "Pending"},
    "todo": {"pending": "Open", "processing": "InProgress"},
}


def detect(folder: Folder) -> Match:
    """Recognise a working folder by its map or, because the map may be broken, by its location and its files."""
    is_in_usual_place = folder.path.absolute().as_posix().endswith(f"/{USUAL_FOLDERS[0]}")
    known_files = folder.files & {MAP, "user-messages.md"}
    known_folders = folder.folders.keys() & {"bugs", "fixes"}
    if names.ROOT_INDEX in folder.files or not (known_files or is_in_usual_place):
        return Match.NONE
    data = b""
    with suppress(OSError):
        data = (folder.path / MAP).read_bytes()
    if _ROOT_NODE.search(data):
        is_working_folder = bool(is_in_usual_place or known_folders or _MAP_KEYS.search(data))
    elif "manifest.json" in folder.files or any(map(names.NODE_FOLDER.match, folder.child("nodes").folders)):
        is_working_folder = False
    else:
        is_working_folder = (
            bool(known_files or known_folders) if is_in_usual_place else "fixes" in known_folders
        )
    return Match.FALLBACK if is_working_folder else Match.NONE


def may_read(path: str) -> bool:
    return bool(_PUBLISHED.fullmatch(path)) and not path.lower().endswith(("/index.md", "/readme.md"))


def read(files: Files) -> Tree:
    texts = {path: text for path in files.paths if path != MAP and (text := files.text(path)) is not None}
    if MAP in files.paths and MAP not in files.unreadable:
        with files.reporting_errors(MAP):
            texts[MAP] = files.decode_text(MAP, files.content(MAP))
            files.texts[MAP] = mask_secrets(texts[MAP])[0]
    reader = _Reader(texts, files.excluded_by_pattern)
    files.hidden.update(filter(files.excluded_by_pattern, reader.item_paths))
    for rule, problem in reader.problems:
        files.report(rule, problem)
    nodes = list(reader.nodes.values())
    return Tree(nodes=nodes, items=reader.items, unassigned=reader.unassigned, documents=[], generated=True)


class _Reader:
    """Builds the nodes and items from the map and the bug files.

    `texts` has each file's text by its path. The map's secrets are not masked yet, because masking could break its
    JSON. Each value is masked when it is read.
    """

    def __init__(self, texts: Mapping[str, str], is_excluded: Callable[[str], bool]) -> None:
        self.problems: Problems = []
        self.nodes: dict[str, Node] = {}
        self.items: list[Item] = []
        self._bug_files = read_bug_files(texts, self.problems)
        self._is_excluded = is_excluded
        # The path that each item would have as a file, whether it is excluded or not.
        self.item_paths = Counter[str]()
        try:
            self._read_map(load(texts[MAP]) if MAP in texts else JsonObject({"root": JsonObject()}))
        except RefusedError as error:
            self.problems = [(error.rule, Problem(Location(MAP, error.line), error.message, error.remedy))]
            self.nodes, self.items = {}, []
            self._read_node(JsonObject(), None)
        else:
            ids_with_files = {name for name, files in self._bug_files.items() if files.location.path != MAP}
            for name in sorted(ids_with_files - {item.id for item in self.items if item.kind == "bug"}):
                self._read_item("bug", JsonObject({"id": name}), self._bug_files[name].value("node"), 0)
        self.items.sort(key=lambda item: (KINDS.index(item.kind), natural(item.id)))
        has_unassigned = any(item.node is None for item in self.items)
        self.unassigned = (
            _map_node("unassigned", "unassigned", "Unassigned", None, 1) if has_unassigned else None
        )

    def _read_map(self, data: object) -> None:
        if not isinstance(data, JsonObject) or not isinstance(data.get("root"), JsonObject):
            message = Message(
                "unreadable-file.map-root",
                "The map should be an object, with the top node as its 'root'.",
            )
            raise RefusedError(message, _REMEDY)
        self._read_node(data["root"], None)
        for bug in _objects(data, "unassigned_bugs"):
            self._read_item("bug", bug, None, 0)
        for flow in _objects(data, "flows"):
            ends = [self.nodes.get(str(flow.get(end))) for end in ("from", "to")]
            for one, other in (ends, ends[::-1]):
                if one and other and one is not other and other.id not in one.related:
                    one.related.append(other.id)

    def _read_node(self, data: JsonObject, parent: Node | None) -> None:
        name = self._string(data, "id") or (f"{parent.id}-{len(parent.children) + 1}" if parent else "root")
        if name in self.nodes:
            message = Message("unreadable-file.duplicate-node", "Two nodes have the id '{node}'.", node=name)
            raise RefusedError(message, _REMEDY, data.line)
        title = " ".join(self._string(data, "title").split()) or (name if parent else "Project")
        node = self.nodes[name] = _map_node(name, f"nodes/{name}" if parent else "", title, parent, data.line)
        node.type = "module" if data.get("kind") == "module" or not data else "node"
        node.description, memory = self._text(data, "purpose"), self._text(data, "memoryDocument")
        if memory:
            node.memory.append(memory)
        if parent:
            parent.children.append(name)
        for kind in KINDS:
            for number, item_data in enumerate(_objects(data, f"{kind}s"), 1):
                self._read_item(kind, item_data, name, number)
        for child in (*_objects(data, "children"), *_objects(data, "_inbox")):
            self._read_node(child, node)

    def _read_item(self, kind: Kind, data: JsonObject, node_id: str | None, number: int) -> None:
        """Add an item. `number` is its position in its node, and is used in its id if the map gives it none."""
        name = self._string(data, "id") or f"{kind[0].upper()}-{node_id or 'unassigned'}-{number}"
        files = self._bug_files.get(name, BugFiles()) if kind == "bug" else BugFiles()
        path = f"{kind}s/{name.replace('/', '-')}.md"
        self.item_paths[path] += 1
        if self._is_excluded(path):
            return
        title = self._string(data, "title") or files.title
        description = self._text(data, "phenomenon", "description", "desc")
        if kind == "idea" and (text := self._text(data, "text")):
            title, _, rest = text.text.partition("\n")
            description = replace(text, text=rest.strip()) if rest.strip() else None
        at = Location(MAP, data.line) if data.line else files.location
        status_name = "state" if kind == "idea" else "status"
        status_field = self._field(data, status_name, "status") or files.fields.get("status")
        status = self._read_status(kind, status_field)
        attempts, conclusion = self._read_attempts(kind, data)
        if not attempts and kind == "bug":
            attempts = [files.attempt(at)]
        item = Item(
            id=name,
            kind=kind,
            title=" ".join(title.split()),
            status=status,
            node=node_id if node_id in self.nodes else None,
            language="zh" if has_han(title) else "en",
            reporter=self._string(data, "reporter") or None,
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

    def _read_status(self, kind: Kind, status_field: Field | None) -> str | None:
        if kind == "idea":
            return "Accepted" if status_field and fold(status_field.value) == "success" else "Proposed"
        if not status_field:
            return "Open"
        return _STATUSES[kind].get(fold(status_field.value)) or check_status(
            status_field.value, kind, status_field, self.problems
        )

    def _read_attempts(self, kind: Kind, data: JsonObject) -> tuple[list[Attempt], Text | None]:
        """Return an item's attempts, and its conclusion, which is the last resolution that was not refuted.

        Every other resolution becomes a note on its attempt.
        """
        entries = _objects(data, "attempts") if kind != "idea" else []
        attempts = [self._read_attempt(kind, entry, number) for number, entry in enumerate(entries, 1)]
        resolutions = [
            (attempt, text)
            for attempt, entry in zip(attempts, entries, strict=True)
            if (text := self._text(entry, "resolution"))
        ]
        conclusion = next(
            (text for attempt, text in reversed(resolutions) if attempt.status != "Refuted"), None
        )
        for attempt, text in resolutions:
            if text != conclusion:
                attempt.notes.append(text)
        return attempts, conclusion

    def _read_attempt(self, kind: Kind, data: JsonObject, number: int) -> Attempt:
        status_field, refuter = (
            self._field(data, "status", "status"),
            self._field(data, "refutedBy", "refuted_by"),
        )
        status = (
            check_status(status_field.value, "attempt", status_field, self.problems) if status_field else None
        )
        refuters, reason = read_attempts(refuter.value) if refuter else [], self._text(data, "reason")
        is_refuted = status == "Refuted" or bool(refuters)
        tests = _objects(data, "test")
        event = self._text(data, "event")
        claim_keys = ("cause", "solution") if kind == "bug" else ("solution", "cause")
        return Attempt(
            id=f"A{number}",
            title=None,
            status=status,
            refuted_by=refuters[0] if refuters else None,
            refuters=refuters,
            refutation=reason if is_refuted else None,
            claim=self._text(data, *claim_keys),
            reproduction=self._text(data, "reproduction", "acceptance"),
            events=[
                Event(
                    label=f"A{number}",
                    verdict=None,
                    actor=self._string(data, "eventSource") or None,
                    text=event.text,
                    location=Location(MAP, event.line),
                )
            ]
            if event
            else [],
            code=[
                code_ref(path, self._string(each, "summary"), None, Location(MAP, each.line))
                for each in _objects(data, "codeIndex")
                if (path := self._string(each, "path"))
            ],
            tests=[
                Evidence(
                    MAP,
                    each.line or data.line,
                    self._string(each, "summary"),
                    content=self._string(each, "content") or None,
                )
                for each in tests
            ],
            traces=[],
            notes=[reason] if reason and not is_refuted else [],
            fields=[each for each in (status_field, refuter) if each],
            location=Location(MAP, data.line),
            unknown=frozenset(["status"] if status_field and not status else ()),
        )

    def _text(self, data: JsonObject, *keys: str) -> Text | None:
        """Return the first of the keys' values that is not empty, with its secrets masked and reported."""
        for key in keys:
            value: Any = data.get(key)
            if isinstance(value, list) and all(isinstance(each, str) for each in value):
                value = JsonString("\n".join(value), value[0].line if value else 0)
            if isinstance(value, list | dict):
                message = Message("unreadable-file.json-string", "'{key}' should be a string.", key=key)
                raise RefusedError(message, _REMEDY, getattr(value, "line", data.line))
            line = getattr(value, "line", data.line)
            text, secrets = mask_secrets(
                "" if value is None else str(value).replace("\r\n", "\n").replace("\0", "").strip()
            )
            for _, kind in secrets:
                message = Message("secret", "This looks like {kind}.", kind=kind)
                if (found := ("secret", Problem(Location(MAP, line), message))) not in self.problems:
                    self.problems.append(found)
            if text and text not in EMPTY:
                return Text(MAP, line, text)
        return None

    def _string(self, data: JsonObject, key: str) -> str:
        return text.text if (text := self._text(data, key)) else ""

    def _field(self, data: JsonObject, name: str, key: str) -> Field | None:
        text = self._text(data, name)
        return Field(MAP, text.line, key, name, text.text, absorbed=True) if text else None


_REMEDY = Message(
    "unreadable-file.restore-map.remedy", "Restore the map, or let Context Guard write it again."
)


def _objects(data: JsonObject, key: str) -> list[JsonObject]:
    """Return the list of objects under a key. The key `test` may also have a single object or a string."""
    value = data.get(key) or []
    if key == "test" and not isinstance(value, list):
        value = [value if isinstance(value, JsonObject) else JsonObject({"summary": value})]
    if not isinstance(value, list) or not all(isinstance(each, JsonObject) for each in value):
        message = Message("unreadable-file.json-list", "'{key}' should be a list of objects.", key=key)
        raise RefusedError(message, _REMEDY, getattr(value, "line", data.line))
    return value


def _map_node(name: str, folder: str, title: str, parent: Node | None, line: int) -> Node:
    """Return an empty node that is located at a line of map.json."""
    node = empty_node(name, folder, title, parent, Location(MAP, line or 1))
    node.language = "zh" if has_han(title) else "en"
    node.key = names.join(folder, "index.md")
    return node
