"""Move an item to another node, together with its evidence, and update its index entries and all links."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cg_plugin.edits.index_edits import leaves_text, link_target, moved_listing, remove_entry
from cg_plugin.edits.lines import Edit
from cg_plugin.files import names
from cg_plugin.files.reader import link_candidates
from cg_plugin.markdown.link_syntax import is_relative
from cg_plugin.model import Entry, Evidence, Item, Link, Location, Node, Span, Tree
from cg_plugin.write.new import add_to_index, folder_for
from cg_plugin.write.transaction import Transaction


def own_files(tree: Tree, item: Item) -> list[str]:
    """Return the files that move with an item: its evidence, and the files that it or its evidence links to.

    A file is included only if it is below the item's folder and no other item uses it.
    """

    def used_by(paths: set[str], items: list[Item]) -> set[str]:
        evidence = {each.file for one in items for each in evidence_of(one) if each.file}
        return evidence | {
            link.file for link in tree.sources.links if link.file and link.path in paths | evidence
        }

    others = [other for other in tree.items if other is not item]
    own = used_by({item.path}, [item]) - used_by({other.path for other in others}, others)
    files = own & (tree.sources.paths.keys() - tree.items_by_path.keys())
    return sorted(path for path in files if names.is_within(path, names.parent(item.path)))


def evidence_of(item: Item) -> Iterator[Evidence]:
    return (each for attempt in item.attempts for each in (*attempt.tests, *attempt.traces))


def move_item(transaction: Transaction, item: Item, node: Node) -> str:
    """Move the item to `node`, and return its new path."""
    tree = transaction.tree
    old_folder, new_folder = names.parent(item.path), folder_for(tree, node, item.kind)
    moves = {}
    if old_folder != new_folder:
        moves = {
            path: new_folder + path.removeprefix(old_folder) for path in (item.path, *own_files(tree, item))
        }
    for path, destination in moves.items():
        transaction.move(path, destination)
    for location, target, file in _all_links(tree):
        if location.path in moves or file in moves:
            source = moves.get(location.path, location.path)
            transaction.edit(_retarget(transaction, location, target, source, moves.get(file, file)))
    new_path = moves.get(item.path, item.path)
    _move_entries(transaction, item, node, new_path)
    transaction.intend(item.path, "node", value=node.id)
    return new_path


def _move_entries(transaction: Transaction, item: Item, node: Node, new_path: str) -> None:
    """List the item in the index of `node`, and remove or update its entries in other indexes."""
    tree = transaction.tree
    entries = [
        (index, entry)
        for index in tree.nodes_by_path.values()
        for _, entry in index.item_entries()
        if entry.refers == item.path
    ]
    # An item belongs to the deepest node that lists it, so only the ancestors of `node` may keep an entry.
    removed = [
        (index, entry)
        for index, entry in entries
        if index is tree.unassigned or not names.is_within(node.folder, index.folder)
    ]
    is_listed = any(index is node for index, _ in entries)
    if not is_listed:
        removed += [
            (index, entry)
            for index, entry in entries
            if index.id == item.node and (index, entry) not in removed
        ]
    for index, entry in entries:
        if (index, entry) in removed:
            _remove_entry(transaction, index, entry, new_path)
        elif entry.target and new_path != item.path:
            transaction.edit(_retarget(transaction, entry, entry.target, entry.path, new_path))
    if not is_listed:
        old_entries = [(transaction.lines(entry.path), index, entry) for index, entry in removed]
        add_to_index(transaction, node, item.kind, [moved_listing(item, new_path, old_entries, node.path)])


def _remove_entry(transaction: Transaction, index: Node, entry: Entry, new_path: str) -> None:
    transaction.edit(remove_entry(transaction.lines(entry.path), index, entry))
    transaction.intend(entry.path, "links")
    transaction.intend(entry.path, "entry", new_path)
    if leaves_text(transaction.lines(entry.path), index, entry):
        # The text that stays behind will be parsed as part of the section or the entry above it.
        transaction.intend(entry.path, "sections")
        if above := [each for _, each in index.item_entries() if each.line < entry.line]:
            for name in ("summary", "fields"):
                transaction.intend(entry.path, "entry", above[-1].refers or "", name)


def _all_links(tree: Tree) -> Iterator[tuple[Location, str, str]]:
    """Yield the location of each link in the tree, its target as written, and the file that it resolves to."""
    links: list[Evidence | Link] = [
        *tree.sources.links,
        *(each for item in tree.items for each in evidence_of(item)),
    ]
    yield from ((link, link.target, link.file) for link in links if link.target and link.file is not None)
    for _, attempt in tree.attempts():
        for ref in (ref for ref in attempt.code if ref.target and is_relative(ref.target)):
            yield ref.location, ref.target or "", next(link_candidates(ref.location.path, ref.target or ""))


def _retarget(
    transaction: Transaction, location: Location, target: str, source: str, file: str
) -> list[Edit]:
    """Return the edits that make a link point to `file` once the linking file is at `source`."""
    if file in link_candidates(source, target) or target.startswith(("#", "/")):
        return []
    lines, old_target = transaction.lines(location.path), re.split("[#?]", target)[0]
    new_target = link_target(source, file)
    pattern = re.compile(rf"(?:(?<=[(<\s])|^){re.escape(old_target)}(?=[)>\s#?]|$)")
    # Search ever wider, because the target of a reference link is in its definition elsewhere in the file.
    link_span = None if isinstance(location, Entry) else location.span
    spans = (
        link_span and Span(link_span.line, 0, link_span.line, len(lines[link_span.line])),
        lines.whole(location.line),
        lines.everything,
    )
    return next(
        filter(None, (list(lines.substitute(span, pattern, lambda _: new_target)) for span in spans)), []
    )
