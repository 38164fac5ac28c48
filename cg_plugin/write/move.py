"""Move an item to another node. Its evidence, its entries and the links from and to it follow."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cg_plugin.edits.index_edits import carried, leaves_text, link_target, remove_entry
from cg_plugin.edits.lines import Edit
from cg_plugin.markdown.link_syntax import is_relative
from cg_plugin.model import Entry, Evidence, Item, Link, Location, Node, Span, Tree
from cg_plugin.sources import names
from cg_plugin.sources.files import link_candidates
from cg_plugin.write.new import folder_for, list_in
from cg_plugin.write.transaction import Transaction


def own_files(tree: Tree, item: Item) -> list[str]:
    """Its evidence and what that or it links to, where they lie below its folder and nothing else uses them."""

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
    """Returns its new path."""
    tree, old, new = transaction.tree, names.parent(item.path), folder_for(transaction.tree, node, item.kind)
    moves = {path: new + path.removeprefix(old) for path in (item.path, *own_files(tree, item)) if old != new}
    for path, to in moves.items():
        transaction.move(path, to)
    path = moves.get(item.path, item.path)
    for at, target, file in _links(tree):
        if at.path in moves or file in moves:
            transaction.edit(
                _retarget(transaction, at, target, moves.get(at.path, at.path), moves.get(file, file))
            )
    entries = [
        (n, e) for n in tree.nodes_by_path.values() for _, e in n.item_entries() if e.refers == item.path
    ]
    # The deepest node that lists an item is its home.
    leaving = [
        (n, e) for n, e in entries if n is tree.unassigned or not names.is_within(node.folder, n.folder)
    ]
    is_listed = any(holder is node for holder, _ in entries)
    leaving += [(n, e) for n, e in entries if n.id == item.node and not is_listed and (n, e) not in leaving]
    for holder, entry in entries:
        if (holder, entry) in leaving:
            transaction.edit(remove_entry(transaction.lines(entry.path), holder, entry))
            transaction.intend(entry.path, "links")
            transaction.intend(entry.path, "entry", path)
            if leaves_text(transaction.lines(entry.path), holder, entry):
                # It is then read as part of what stands above.
                above = [each for _, each in holder.item_entries() if each.line < entry.line]
                transaction.intend(entry.path, "sections")
                for name in ("summary", "fields") if above else ():
                    transaction.intend(entry.path, "entry", above[-1].refers or "", name)
        elif entry.target and moves:
            transaction.edit(_retarget(transaction, entry, entry.target, entry.path, path))
    if not is_listed:
        list_in(
            transaction,
            node,
            item.kind,
            carried(item, path, [(transaction.lines(e.path), n, e) for n, e in leaving], node.path),
        )
    transaction.intend(item.path, "node", value=node.id)
    return path


def _links(tree: Tree) -> Iterator[tuple[Location, str, str]]:
    """Each with its target as it is written, and the file that this means."""
    links: list[Evidence | Link] = [
        *tree.sources.links,
        *(each for item in tree.items for each in evidence_of(item)),
    ]
    yield from ((link, link.target, link.file) for link in links if link.target and link.file is not None)
    for _, attempt in tree.attempts():
        for ref in (ref for ref in attempt.code if ref.target and is_relative(ref.target)):
            yield ref.location, ref.target or "", next(link_candidates(ref.location.path, ref.target or ""))


def _retarget(transaction: Transaction, at: Location, target: str, source: str, file: str) -> list[Edit]:
    if file in link_candidates(source, target) or target.startswith(("#", "/")):
        return []
    lines, place = transaction.lines(at.path), re.split("[#?]", target)[0]
    new = link_target(source, file)
    pattern = re.compile(rf"(?:(?<=[(<\s])|^){re.escape(place)}(?=[)>\s#?]|$)")
    # That of a reference link stands in its definition.
    own = None if isinstance(at, Entry) else at.span
    spans = (
        own and Span(own.line, 0, own.line, len(lines[own.line])),
        lines.whole(at.line),
        lines.everything,
    )
    return next(filter(None, (list(lines.substitute(span, pattern, lambda _: new)) for span in spans)), [])
