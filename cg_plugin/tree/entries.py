"""Join each index entry to the node or item that it means, and give each item its home.

An entry that leads nowhere is still joined to what it most likely meant, so that one slip is one finding.
"""

from __future__ import annotations

import re
from collections import defaultdict

from cg_plugin.model import KINDS, Entry, Item, Node, Text
from cg_plugin.parse.fields import Problems, check_status, read_status
from cg_plugin.parse.header import split_title
from cg_plugin.parse.near_misses import unread
from cg_plugin.sources import names
from cg_plugin.sources.files import Files, candidates
from cg_plugin.tree.layout import Layout
from cg_plugin.vocabulary import fold

_DASH = re.compile(r" (?:--?|[–—|]) |——")


def written_path(entry: Entry) -> str:
    """Where an entry's link points, whether or not anything is there."""
    return next(candidates(entry.path, entry.target)) if entry.target else ""


def lost_folder(files: Files, path: str) -> str | None:
    """The topmost node folder on this path that does not exist."""
    parts = path.split("/")
    for end, name in enumerate(parts, 1):
        folder = "/".join(parts[:end])
        if names.NODE_FOLDER.match(name) and files.resolve("", folder, any_case=True) is None:
            return folder
    return None


def join_nodes(layout: Layout) -> None:
    files, nodes = layout.files, layout.nodes
    by_title: dict[str, list[Node]] = defaultdict(list)
    by_index = {node.path: node for node in nodes.values()}
    for node in nodes.values():
        by_title[node.title].append(node)
    for node in nodes.values():
        # With no Related or Sub heading, an entry is whichever its target makes it.
        loose = node.entries.pop("relations", [])
        taken: set[str] = set()
        for entry in (*node.entries.get("sub", ()), *node.entries.get("related", ()), *loose):
            if entry.target:
                path = files.resolve(entry.path, entry.target, any_case=True)
                path = written_path(entry) if path is None else path
                found = nodes.get(path) or by_index.get(path)
                entry.found = bool(found) or files.is_unknown(path)
            else:
                choices = [other for other in by_title[entry.title] if other is not node]
                found = min(choices, key=lambda n: (n.id in taken, n.parent != node.id), default=None)
                entry.found = True
            if found:
                entry.refers = found.path
                taken.add(found.id)
        for entry in loose:
            below = names.is_within(entry.refers or written_path(entry), node.folder)
            node.entries["sub" if below else "related"].append(entry)
        for section in ("sub", "related") if node.indexed else ():
            _drop_excluded(files, node, section)
    _guess_nodes(layout, by_title)
    for node in nodes.values():
        related = (by_index.get(entry.refers or "") for entry in node.entries.get("related", ()))
        node.related = list(dict.fromkeys(other.id for other in related if other and other is not node))
        order = {by_index[e.refers].id: e.line for e in node.entries.get("sub", ()) if e.refers}
        node.children.sort(key=lambda child: order.get(child, 1 << 60))


def _drop_excluded(files: Files, node: Node, section: str) -> None:
    """An entry's title and summary would tell what the excluded file says."""
    if section in node.entries and not all(entry.refers for entry in node.entries[section]):
        hidden_ids = files.unknown_ids - set(map(names.stem, files.unreadable))
        node.entries[section] = [
            entry
            for entry in node.entries[section]
            if entry.refers
            or not (
                files.is_excluded(written_path(entry))
                if entry.target
                else (section in ("sub", "related") and files.hidden)
                or split_title(entry.title)[0] in hidden_ids
            )
        ]


def _guess_nodes(layout: Layout, by_title: dict[str, list[Node]]) -> None:
    by_id = {node.id: node for node in layout.nodes.values()}
    for node in layout.nodes.values():
        subs = node.entries.get("sub", [])
        broken = [entry for entry in (*subs, *node.entries.get("related", ())) if not entry.found]
        if not broken:
            continue
        listed = {entry.refers for entry in subs}
        spare = [by_id[child] for child in node.children if by_id[child].location.path not in listed]
        lost_subs = [entry for entry in subs if not entry.found]
        for entry in broken:
            if folder := lost_folder(layout.files, written_path(entry)):
                layout.files.lost_folders.add(folder)
            named = by_title.get(entry.title, [])
            guess = next((n for n in spare if n.title == entry.title), named[0] if len(named) == 1 else None)
            if guess is None and len(spare) == 1 and lost_subs == [entry]:
                guess = spare[0]
            entry.refers = guess.location.path if guess else None


def join_items(layout: Layout, items: list[Item], problems: Problems) -> None:
    files = layout.files
    by_path = {item.path: item for item in items}
    by_id: dict[str, list[Item]] = defaultdict(list)
    for each in items:
        by_id[each.id.casefold()].append(each)
    refused = {item_id.casefold() for item_id in files.unknown_ids}
    pairs = [
        (node, section, entry)
        for node in filter(None, (*layout.nodes.values(), layout.unassigned))
        for section, entry in node.item_entries()
    ]
    for node, _, entry in pairs:
        if entry.target:
            path = files.resolve(entry.path, entry.target, any_case=True) or written_path(entry)
            entry.refers = path if path in by_path else None
            entry.found = path in by_path or files.is_unknown(path)
        else:
            written = (split_title(entry.title)[0] or "").casefold()
            item = max(by_id.get(written, ()), key=lambda item: _closeness(node, item), default=None)
            entry.refers, entry.found = item.path if item else None, bool(item) or written in refused
    _guess_items([entry for _, _, entry in pairs], items)

    for node in filter(None, (*layout.nodes.values(), layout.unassigned)):
        for section in (*KINDS, "any"):
            _drop_excluded(files, node, section)

    homes: dict[str, Node] = {}
    for node, section, entry in pairs:
        item = by_path.get(entry.refers or "")
        _read_status(entry, item.kind if item else section, item, problems)
        if item and entry.found and entry.title != f"{item.id} {item.title}":
            _compare_titles(entry, item, problems)
        if item and node is not layout.unassigned:
            home = homes.setdefault(item.path, node)
            if _rank(node, item) > _rank(home, item):
                homes[item.path] = node
    for item in items:
        found = homes.get(item.path) or layout.holder(item.path)
        item.node = found.id if found else None


def _compare_titles(entry: Entry, item: Item, problems: Problems) -> None:
    """Only beside its item is it clear where an entry's title ends, and whether it is that item's at all."""
    written_id, title = split_title(entry.title, item.id)
    if names_another(entry, item):
        message = f"The entry says {written_id}, and its link leads to {item.id}."
        problems.append(unread(entry, message, "Correct the id or the link."))
    elif not entry.target:
        _split_off_note(entry, title, item.title)
    elif (
        entry.span is None and item.title and title != item.title and fold(title).startswith(fold(item.title))
    ):
        # The title has several lines, and the item's own further ones were taken for a note.
        rest, note = fold(title).removeprefix(fold(item.title)), item.note
        lines = note.text.split("\n") if note else []
        used = next((n for n in range(len(lines) + 1) if fold("".join(lines[:n])) == rest), 0)
        left = "\n".join(lines[used:]).strip()
        if used:
            item.title, item.note = title, Text(item.path, note.line + used, left) if note and left else None


def names_another(entry: Entry, item: Item) -> bool:
    written_id = split_title(entry.title, item.id)[0]
    is_part_of_title = fold(item.title).startswith(fold(written_id or ""))
    return (
        written_id not in (None, item.id, item.written_id)
        and not is_part_of_title
        and fold(entry.title) != fold(item.title)
    )


def _split_off_note(entry: Entry, written: str, title: str) -> None:
    """With no link, nothing but a dash marks the end of a title. The item's own may have dashes too."""
    dashes = list(_DASH.finditer(written))[len(_DASH.findall(title)) :]
    joined = (
        bool(title)
        and entry.fields
        and entry.fields[0].line == entry.line
        and written.startswith(f"{title} ")
    )
    if joined or dashes:
        end = len(title) if joined else dashes[0].start()
        note = "\n".join(
            filter(None, (written[end:].lstrip(" -–—|"), entry.summary.text if entry.summary else ""))
        )
        entry.title, entry.summary = (
            entry.title.removesuffix(written[end:]),
            Text(entry.path, entry.line, note),
        )


def _closeness(node: Node, item: Item) -> int:
    folder = names.parent(names.parent(item.path))
    return len(folder) if names.is_within(node.folder, folder) else -1


def _rank(node: Node, item: Item) -> tuple[int, bool]:
    return node.folder.count("/") + bool(node.folder), names.is_within(item.path, node.folder)


def _guess_items(entries: list[Entry], items: list[Item]) -> None:
    broken = [entry for entry in entries if not entry.found]
    if not broken:
        return
    listed = {entry.refers for entry in entries}
    spare: dict[str, Item] = {}
    for item in items:
        if item.path not in listed:
            for key in (item.title, item.written_id or item.id, item.id):
                spare[key.casefold()] = item
    spare.pop("", None)
    for entry in broken:
        written, title = split_title(entry.title)
        keys = (written or "", names.stem(written_path(entry)), title)
        entry.refers = next((spare[key.casefold()].path for key in keys if key.casefold() in spare), None)


def _read_status(entry: Entry, kind: str, item: Item | None, problems: Problems) -> None:
    field = next((field for field in entry.fields if field.key == "status"), None)
    if field is None:
        return
    entry.status = read_status(field.value)[0]
    # One that repeats its item's slip, or names another kind's status, is not a second slip.
    if entry.status is None and item and entry.found and "status" not in item.unknown:
        check_status(field.value, kind, field, problems)
