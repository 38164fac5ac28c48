"""Context Guard's working folder. Only what is named here is read: all else in it is private."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cg_plugin.layouts.protocol import Folder, Match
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
from cg_plugin.parse.fields import Problems, check_status
from cg_plugin.parse.reference import read_attempts
from cg_plugin.sources import names
from cg_plugin.sources.files import Files
from cg_plugin.sources.json_with_lines import JsonObject, JsonString, load
from cg_plugin.sources.limits import RefusedError
from cg_plugin.sources.secrets import mask_secrets
from cg_plugin.text import has_han, natural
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
_STATUSES: dict[str, dict[str, str]] = {
    "bug": {"handling": "InProgress", "recurred": "InProgress", "fixed": "Pending"},
    "todo": {"pending": "Open", "processing": "InProgress"},
}


def detect(folder: Folder) -> Match:
    """Recognise a working folder by its map, or else by its place or its files, since the map may be broken."""
    is_in_usual_place = folder.path.absolute().as_posix().endswith(f"/{USUAL_FOLDERS[0]}")
    own_files, own_folders = (
        folder.files & {MAP, "user-messages.md"},
        folder.folders.keys() & {"bugs", "fixes"},
    )
    if names.ROOT_INDEX in folder.files or not (own_files or is_in_usual_place):
        return Match.NONE
    data = b""
    with suppress(OSError):
        data = (folder.path / MAP).read_bytes()
    if _ROOT_NODE.search(data):
        is_working_folder = bool(is_in_usual_place or own_folders or _MAP_KEYS.search(data))
    elif "manifest.json" in folder.files or any(map(names.NODE_FOLDER.match, folder.child("nodes").folders)):
        is_working_folder = False
    else:
        is_working_folder = bool(own_files or own_folders) if is_in_usual_place else "fixes" in own_folders
    return Match.FALLBACK if is_working_folder else Match.NONE


def may_read(path: str) -> bool:
    return bool(_PUBLISHED.fullmatch(path)) and not path.lower().endswith(("/index.md", "/readme.md"))


def read(files: Files) -> Tree:
    texts = {path: text for path in files.paths if path != MAP and (text := files.text(path)) is not None}
    if MAP in files.paths:
        with files.reporting_errors(MAP):
            texts[MAP] = files.decoded(MAP, files.content(MAP))
            files.texts[MAP] = mask_secrets(texts[MAP])[0]
    found = WorkingFolder(texts, files.excluded_by_pattern)
    files.hidden.update(filter(files.excluded_by_pattern, found.item_paths))
    for rule, problem in found.problems:
        files.report(rule, problem)
    nodes = list(found.nodes.values())
    return Tree(nodes=nodes, items=found.items, unassigned=found.unassigned, documents=[], generated=True)


class WorkingFolder:
    """`texts` has each file by its path, and the map with its secrets: they are masked value by value."""

    def __init__(self, texts: Mapping[str, str], excluded: Callable[[str], bool]) -> None:
        self.problems: Problems = []
        self.nodes: dict[str, Node] = {}
        self.items: list[Item] = []
        self._files = read_bug_files(texts, self.problems)
        self._excluded = excluded
        # The path that each item would have as a file, whether it is excluded or not.
        self.item_paths = Counter[str]()
        try:
            self._read_map(load(texts[MAP]) if MAP in texts else JsonObject({"root": JsonObject()}))
        except RefusedError as error:
            self.problems = [(error.rule, Problem(Location(MAP, error.line), error.message, error.remedy))]
            self.nodes, self.items = {}, []
            self._node(JsonObject(), None)
        else:
            with_a_file = {name for name, files in self._files.items() if files.location.path != MAP}
            for name in sorted(with_a_file - {item.id for item in self.items if item.kind == "bug"}):
                self._item("bug", JsonObject({"id": name}), self._files[name].value("node"), 0)
        self.items.sort(key=lambda item: (KINDS.index(item.kind), natural(item.id)))
        is_lost = any(item.node is None for item in self.items)
        self.unassigned = _blank_node("unassigned", "unassigned", "Unassigned", None, 1) if is_lost else None

    def _read_map(self, data: object) -> None:
        if not isinstance(data, JsonObject) or not isinstance(data.get("root"), JsonObject):
            message = Message(
                "unreadable-file.map-root",
                "The map should be an object, with the top node as its 'root'.",
            )
            raise RefusedError(message, _REMEDY)
        self._node(data["root"], None)
        for bug in _objects(data, "unassigned_bugs"):
            self._item("bug", bug, None, 0)
        for flow in _objects(data, "flows"):
            ends = [self.nodes.get(str(flow.get(end))) for end in ("from", "to")]
            for one, other in (ends, ends[::-1]):
                if one and other and one is not other and other.id not in one.related:
                    one.related.append(other.id)

    def _node(self, data: JsonObject, parent: Node | None) -> None:
        name = self._words(data, "id") or (f"{parent.id}-{len(parent.children) + 1}" if parent else "root")
        if name in self.nodes:
            message = Message("unreadable-file.duplicate-node", "Two nodes have the id '{node}'.", node=name)
            raise RefusedError(message, _REMEDY, data.line)
        title = " ".join(self._words(data, "title").split()) or (name if parent else "Project")
        node = self.nodes[name] = _blank_node(
            name, f"nodes/{name}" if parent else "", title, parent, data.line
        )
        node.type = "module" if data.get("kind") == "module" or not data else "node"
        node.description, memory = self._text(data, "purpose"), self._text(data, "memoryDocument")
        node.memory += [memory] if memory else []
        if parent:
            parent.children.append(name)
        for kind in KINDS:
            for number, each in enumerate(_objects(data, f"{kind}s"), 1):
                self._item(kind, each, name, number)
        for child in (*_objects(data, "children"), *_objects(data, "_inbox")):
            self._node(child, node)

    def _item(self, kind: Kind, data: JsonObject, home: str | None, number: int) -> None:
        name = self._words(data, "id") or f"{kind[0].upper()}-{home or 'unassigned'}-{number}"
        files = self._files.get(name, BugFiles()) if kind == "bug" else BugFiles()
        path = f"{kind}s/{name.replace('/', '-')}.md"
        self.item_paths[path] += 1
        if self._excluded(path):
            return
        title, description = (
            self._words(data, "title") or files.title,
            self._text(data, "phenomenon", "description", "desc"),
        )
        if kind == "idea" and (text := self._text(data, "text")):
            title, _, rest = text.text.partition("\n")
            description = replace(text, text=rest.strip()) if rest.strip() else None
        at = Location(MAP, data.line) if data.line else files.location
        given = self._field(data, "state" if kind == "idea" else "status", "status") or files.fields.get(
            "status"
        )
        status = self._status(kind, given)
        listed = _objects(data, "attempts") if kind != "idea" else []
        attempts = [self._attempt(kind, each, n) for n, each in enumerate(listed, 1)]
        resolved = [(n, text) for n, each in enumerate(listed) if (text := self._text(each, "resolution"))]
        # The last that stands is the conclusion. Any other stays with its attempt.
        standing = [text for n, text in resolved if attempts[n].status != "Refuted"]
        for n, text in resolved:
            attempts[n].notes += [text] if text not in standing[-1:] else []
        attempts = attempts or ([files.attempt(at)] if kind == "bug" else [])
        item = Item(
            id=name,
            kind=kind,
            title=" ".join(title.split()),
            status=status,
            node=home if home in self.nodes else None,
            language="zh" if has_han(title) else "en",
            reporter=self._words(data, "reporter") or None,
            priority=None,
            blocked_by=[],
            current_attempt=attempts[-1].id if attempts else None,
            note=None,
            description=description or files.symptoms,
            conclusion=standing[-1] if standing else files.texts.get("conclusion"),
            attempts=attempts,
            events=[],
            sections=files.sections,
            fields=[each for each in (given, files.fields.get("keys")) if each],
            location=at,
            parts={4: Part(at.path, at.line, 2)} if attempts else {},
            written_id=None,
            unknown=frozenset(() if status else ["status"]),
            key=path if self.item_paths[path] == 1 else f"{self.item_paths[path]}/{path}",
        )
        self.items.append(item)

    def _status(self, kind: Kind, given: Field | None) -> str | None:
        if kind == "idea":
            return "Accepted" if given and fold(given.value) == "success" else "Proposed"
        if not given:
            return "Open"
        return _STATUSES[kind].get(fold(given.value)) or check_status(given.value, kind, given, self.problems)

    def _attempt(self, kind: Kind, data: JsonObject, number: int) -> Attempt:
        given, refuter = self._field(data, "status", "status"), self._field(data, "refutedBy", "refuted_by")
        status = check_status(given.value, "attempt", given, self.problems) if given else None
        refuters, reason = read_attempts(refuter.value) if refuter else [], self._text(data, "reason")
        is_refuted = status == "Refuted" or bool(refuters)
        tests = _objects(data, "test")
        event = self._text(data, "event")
        return Attempt(
            id=f"A{number}",
            title=None,
            status=status,
            refuted_by=refuters[0] if refuters else None,
            refuters=refuters,
            refutation=reason if is_refuted else None,
            claim=self._text(data, *("cause", "solution")[:: 1 if kind == "bug" else -1]),
            reproduction=self._text(data, "reproduction", "acceptance"),
            events=[
                Event(
                    label=f"A{number}",
                    verdict=None,
                    actor=self._words(data, "eventSource") or None,
                    text=event.text,
                    location=Location(MAP, event.line),
                )
            ]
            if event
            else [],
            code=[
                code_ref(path, self._words(each, "summary"), None, Location(MAP, each.line))
                for each in _objects(data, "codeIndex")
                if (path := self._words(each, "path"))
            ],
            tests=[
                Evidence(
                    MAP,
                    each.line or data.line,
                    self._words(each, "summary"),
                    content=self._words(each, "content") or None,
                )
                for each in tests
            ],
            traces=[],
            notes=[reason] if reason and not is_refuted else [],
            fields=[each for each in (given, refuter) if each],
            location=Location(MAP, data.line),
            unknown=frozenset(["status"] if given and not status else ()),
        )

    def _text(self, data: JsonObject, *keys: str) -> Text | None:
        """The first of these values that says anything."""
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

    def _words(self, data: JsonObject, key: str) -> str:
        return text.text if (text := self._text(data, key)) else ""

    def _field(self, data: JsonObject, name: str, key: str) -> Field | None:
        text = self._text(data, name)
        return Field(MAP, text.line, key, name, text.text, absorbed=True) if text else None


_REMEDY = Message(
    "unreadable-file.restore-map.remedy", "Restore the map, or let Context Guard write it again."
)


def _objects(data: JsonObject, key: str) -> list[JsonObject]:
    value = data.get(key) or []
    if key == "test" and not isinstance(value, list):
        value = [value if isinstance(value, JsonObject) else JsonObject({"summary": value})]
    if not isinstance(value, list) or not all(isinstance(each, JsonObject) for each in value):
        message = Message("unreadable-file.json-list", "'{key}' should be a list of objects.", key=key)
        raise RefusedError(message, _REMEDY, getattr(value, "line", data.line))
    return value


def _blank_node(name: str, folder: str, title: str, parent: Node | None, line: int) -> Node:
    return Node(
        id=name,
        type="module",
        title=title,
        folder=folder,
        parent=parent.id if parent else None,
        children=[],
        related=[],
        description=None,
        entries={},
        sections=[],
        memory=[],
        language="zh" if has_han(title) else "en",
        location=Location(MAP, line or 1),
        parts={},
        indexed=False,
        key=names.join(folder, "index.md"),
    )
