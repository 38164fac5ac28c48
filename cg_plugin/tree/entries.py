"""Resolve each index entry to the node or item that it refers to, and assign each item to a node.

An entry with a broken link is still resolved to its most likely target, so that one mistake causes only one
finding.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict

from cg_plugin.files import names
from cg_plugin.files.reader import Files, link_candidates
from cg_plugin.messages import Message
from cg_plugin.model import KINDS, Entry, Item, Node, Text
from cg_plugin.parse.problems import Problems, unread_structure
from cg_plugin.parse.title import split_title
from cg_plugin.parse.values import check_status, read_status
from cg_plugin.tree.layout import Layout
from cg_plugin.vocabulary import fold

_DASH = re.compile(r" (?:--?|[–—|]) |——")


def written_path(entry: Entry) -> str:
    """Return the path that an entry's link points to, whether or not it exists."""
    return next(link_candidates(entry.path, entry.target)) if entry.target else ""


def _missing_folder(files: Files, path: str) -> str | None:
    """Return the topmost node folder in the path that does not exist, or None if they all exist."""
    parts = path.split("/")
    for end, name in enumerate(parts, 1):
        folder = "/".join(parts[:end])
        if names.NODE_FOLDER.match(name) and files.resolve("", folder, any_case=True) is None:
            return folder
    return None


def resolve_node_entries(layout: Layout) -> None:
    """Resolve the Sub and Related entries of every index, and set each node's related nodes and order of children."""
    nodes = layout.nodes.values()
    by_index = {node.path: node for node in nodes}
    by_title: dict[str, list[Node]] = defaultdict(list)
    for node in nodes:
        by_title[node.title].append(node)
    for node in nodes:
        _resolve_relations(layout, node, by_index, by_title)
    _guess_node_targets(layout, by_title)
    for node in nodes:
        related = (by_index.get(entry.refers or "") for entry in node.entries.get("related", ()))
        node.related = list(dict.fromkeys(other.id for other in related if other and other is not node))
        subs = node.entries.get("sub", ())
        lines = {by_index[entry.refers].id: entry.line for entry in subs if entry.refers}
        # Children that the index does not list come last.
        node.children.sort(key=lambda child: lines.get(child, math.inf))


def _resolve_relations(
    layout: Layout, node: Node, by_index: dict[str, Node], by_title: dict[str, list[Node]]
) -> None:
    """Resolve one node's Sub and Related entries by their links or, if they have none, by their titles."""
    files = layout.files
    # These entries are under neither a Sub nor a Related heading, so their targets decide which they are.
    unclassified = node.entries.pop("relations", [])
    resolved_ids: set[str] = set()
    for entry in (*node.entries.get("sub", ()), *node.entries.get("related", ()), *unclassified):
        if entry.target:
            path = files.resolve(entry.path, entry.target, any_case=True)
            if path is None:
                path = written_path(entry)
            target = layout.nodes.get(path) or by_index.get(path)
            entry.found = bool(target) or files.is_unknown(path)
        else:
            # Prefer a node that no earlier entry refers to, and then a child of this node.
            choices = [other for other in by_title[entry.title] if other is not node]
            target = min(
                choices, key=lambda other: (other.id in resolved_ids, other.parent != node.id), default=None
            )
            entry.found = True
        if target:
            entry.refers = target.path
            resolved_ids.add(target.id)
    for entry in unclassified:
        is_descendant = names.is_within(entry.refers or written_path(entry), node.folder)
        node.entries["sub" if is_descendant else "related"].append(entry)
    if node.indexed:
        for section in ("sub", "related"):
            _drop_excluded_entries(files, node, section)


def _drop_excluded_entries(files: Files, node: Node, section: str) -> None:
    """Remove the entries for excluded files, because their titles and summaries would reveal what those files say."""
    entries = node.entries.get(section, [])
    if all(entry.refers for entry in entries):
        return
    excluded_ids = files.unknown_ids - set(map(names.stem, files.unreadable))

    def is_excluded(entry: Entry) -> bool:
        if entry.target:
            return files.is_excluded(written_path(entry))
        # Without a link, an unresolved entry for a node could refer to any excluded folder.
        if section in ("sub", "related") and files.hidden:
            return True
        return split_title(entry.title)[0] in excluded_ids

    node.entries[section] = [entry for entry in entries if entry.refers or not is_excluded(entry)]


def _guess_node_targets(layout: Layout, by_title: dict[str, list[Node]]) -> None:
    """Resolve each broken link to a node by the entry's title, or to the only child that is not listed."""
    by_id = {node.id: node for node in layout.nodes.values()}
    for node in layout.nodes.values():
        subs = node.entries.get("sub", [])
        broken = [entry for entry in (*subs, *node.entries.get("related", ())) if not entry.found]
        if not broken:
            continue
        listed = {entry.refers for entry in subs}
        unlisted = [by_id[child] for child in node.children if by_id[child].location.path not in listed]
        broken_subs = [entry for entry in subs if not entry.found]
        for entry in broken:
            if folder := _missing_folder(layout.files, written_path(entry)):
                layout.files.missing_folders.add(folder)
            same_title = by_title.get(entry.title, [])
            guess = next((child for child in unlisted if child.title == entry.title), None)
            if guess is None and len(same_title) == 1:
                guess = same_title[0]
            if guess is None and len(unlisted) == 1 and broken_subs == [entry]:
                guess = unlisted[0]
            entry.refers = guess.location.path if guess else None


def resolve_item_entries(layout: Layout, items: list[Item], problems: Problems) -> None:
    """Resolve the bug, todo and idea entries of every index, and set the node of each item."""
    files = layout.files
    by_path = {item.path: item for item in items}
    by_id: dict[str, list[Item]] = defaultdict(list)
    for each in items:
        by_id[each.id.casefold()].append(each)
    unknown_ids = {item_id.casefold() for item_id in files.unknown_ids}
    entries = [
        (node, section, entry) for node in layout.all_nodes() for section, entry in node.item_entries()
    ]
    for node, _, entry in entries:
        if entry.target:
            path = files.resolve(entry.path, entry.target, any_case=True) or written_path(entry)
            entry.refers = path if path in by_path else None
            entry.found = path in by_path or files.is_unknown(path)
        else:
            written_id = (split_title(entry.title)[0] or "").casefold()
            item = max(
                by_id.get(written_id, ()), key=lambda item: _shared_folder_length(node, item), default=None
            )
            entry.refers, entry.found = item.path if item else None, bool(item) or written_id in unknown_ids
    _guess_item_targets([entry for _, _, entry in entries], items)

    for node in layout.all_nodes():
        for section in (*KINDS, "any"):
            _drop_excluded_entries(files, node, section)

    homes: dict[str, Node] = {}
    for node, section, entry in entries:
        item = by_path.get(entry.refers or "")
        _read_status(entry, item.kind if item else section, item, problems)
        if item and entry.found and entry.title != f"{item.id} {item.title}":
            _compare_titles(entry, item, problems)
        if item and node is not layout.unassigned:
            home = homes.setdefault(item.path, node)
            if _home_preference(node, item) > _home_preference(home, item):
                homes[item.path] = node
    for item in items:
        owner = homes.get(item.path) or layout.containing_node(item.path)
        item.node = owner.id if owner else None


def _compare_titles(entry: Entry, item: Item, problems: Problems) -> None:
    """Report an entry that has the wrong id, and use the two titles to tell where each of them ends.

    Neither an entry nor a record shows on its own where its title ends and a note begins.
    """
    written_id, title = split_title(entry.title, item.id)
    if has_wrong_id(entry, item):
        message = Message(
            "unread-structure.entry-id",
            "The entry says {written}, and its link leads to {item}.",
            written=written_id,
            item=item.id,
        )
        remedy = Message("unread-structure.entry-id.remedy", "Correct the id or the link.")
        problems.append(unread_structure(entry, message, remedy))
    elif not entry.target:
        _split_off_note(entry, title, item.title)
    elif (
        entry.span is None and item.title and title != item.title and fold(title).startswith(fold(item.title))
    ):
        _extend_title_from_note(item, title)


def _extend_title_from_note(item: Item, full_title: str) -> None:
    """Repair a title of several lines, whose later lines the record's parser read as the start of a note."""
    note = item.note
    if not note:
        return
    missing = fold(full_title).removeprefix(fold(item.title))
    lines = note.text.split("\n")
    title_lines = next(
        (count for count in range(len(lines) + 1) if fold("".join(lines[:count])) == missing), 0
    )
    if title_lines:
        rest = "\n".join(lines[title_lines:]).strip()
        item.title = full_title
        item.note = Text(item.path, note.line + title_lines, rest) if rest else None


def has_wrong_id(entry: Entry, item: Item) -> bool:
    """Return whether the entry's title begins with the id of a different item."""
    written_id = split_title(entry.title, item.id)[0]
    is_part_of_title = fold(item.title).startswith(fold(written_id or ""))
    return (
        written_id not in (None, item.id, item.written_id)
        and not is_part_of_title
        and fold(entry.title) != fold(item.title)
    )


def _split_off_note(entry: Entry, entry_title: str, item_title: str) -> None:
    """Move any text that follows the title of an entry without a link into the entry's summary."""
    # A dash marks the end of the title, but the item's title may contain dashes too.
    extra_dashes = list(_DASH.finditer(entry_title))[len(_DASH.findall(item_title)) :]
    has_field_on_title_line = entry.fields and entry.fields[0].line == entry.line
    if item_title and has_field_on_title_line and entry_title.startswith(f"{item_title} "):
        rest = entry_title[len(item_title) :]
    elif extra_dashes:
        rest = entry_title[extra_dashes[0].start() :]
    else:
        return
    parts = (rest.lstrip(" -–—|"), entry.summary.text if entry.summary else "")
    entry.title = entry.title.removesuffix(rest)
    entry.summary = Text(entry.path, entry.line, "\n".join(filter(None, parts)))


def _shared_folder_length(node: Node, item: Item) -> int:
    """Rank items that share an id: an item in the node's folder is best, and then one in the nearest ancestor."""
    folder = names.parent(names.parent(item.path))
    return len(folder) if names.is_within(node.folder, folder) else -1


def _home_preference(node: Node, item: Item) -> tuple[int, bool]:
    """Rank the nodes that list an item: the deepest is best, and then one whose folder contains the item."""
    return node.folder.count("/") + bool(node.folder), names.is_within(item.path, node.folder)


def _guess_item_targets(entries: list[Entry], items: list[Item]) -> None:
    """Resolve each broken entry to an item that no index lists, by its id, its file name or its title."""
    broken = [entry for entry in entries if not entry.found]
    if not broken:
        return
    listed = {entry.refers for entry in entries}
    unlisted: dict[str, Item] = {}
    for item in items:
        if item.path not in listed:
            for key in (item.title, item.written_id or item.id, item.id):
                unlisted[key.casefold()] = item
    unlisted.pop("", None)
    for entry in broken:
        written, title = split_title(entry.title)
        keys = (written or "", names.stem(written_path(entry)), title)
        entry.refers = next(
            (unlisted[key.casefold()].path for key in keys if key.casefold() in unlisted), None
        )


def _read_status(entry: Entry, kind: str, item: Item | None, problems: Problems) -> None:
    field = next((field for field in entry.fields if field.key == "status"), None)
    if field is None:
        return
    entry.status = read_status(field.value)[0]
    # Do not report a status that is valid for another kind of item, or whose item has an invalid status too.
    if entry.status is None and item and entry.found and "status" not in item.unknown:
        check_status(field.value, kind, field, problems)
