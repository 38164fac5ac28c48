"""Rules that compare the indexes with the items and folders that they list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from cg_plugin.checks.example import CART, ROOT, TAX
from cg_plugin.checks.items import is_misfiled, listed_paths, moved_by_hand
from cg_plugin.checks.registry import Example, Run, builtin
from cg_plugin.model import AutoFix, Entry, Item, Node, Problem, Tree
from cg_plugin.parse.header import split_title
from cg_plugin.sources import names
from cg_plugin.text import shorten
from cg_plugin.tree.entries import names_another, written_path
from cg_plugin.vocabulary import fold

_SECOND = "### [B2 Refund is a cent off](bugs/B2.md)\nStatus: Open"
_TAX_ENTRY = "#### [Tax](Tax-module/index.md)"


def _listed_items(tree: Tree) -> Iterator[tuple[Entry, Item]]:
    for node in tree.nodes_by_path.values():
        for section, entry in node.item_entries():
            item = tree.items_by_path.get(entry.refers or "") if entry.found else None
            if item and (section in (item.kind, "any") or is_misfiled(item)):
                yield entry, item


def _listed_nodes(tree: Tree, *sections: str) -> Iterator[tuple[Node, Entry, Node | None]]:
    for section in sections:
        for node in tree.nodes:
            for entry in node.entries.get(section, ()):
                yield node, entry, tree.nodes_by_path.get(entry.refers or "")


def _in_lost_folder(tree: Tree, entry: Entry) -> str | None:
    path = written_path(entry)
    return next(
        (folder for folder in sorted(tree.sources.lost_folders) if names.is_within(path, folder)), None
    )


@builtin(
    "status-mismatch",
    "error",
    "Copy the item's status to the entry.",
    Example(CART, "Status: Resolved", "Status: Pending"),
)
def status_mismatch(run: Run) -> Iterator[Problem]:
    """An index gives one status and the item another. Whoever reads only the index is misled."""
    for entry, item in _listed_items(run.tree):
        if entry.status and item.status and entry.status != item.status and not is_misfiled(item):
            at = entry.fields[0]
            message = f"The index says that {item.id} is {entry.status}, and the item says {item.status}."
            auto_fix = None if names_another(entry, item) else AutoFix("status", at, item.path)
            yield Problem(at, message, f"Write {item.status} here.", item.where("status"), auto_fix)


@builtin(
    "unlisted-item",
    "error",
    "List it in its node's index.",
    Example(CART, f"{_SECOND}\n\n## Todo", "## Todo"),
)
def unlisted_item(run: Run) -> Iterator[Problem]:
    """No index lists the item, so a reader who follows the indexes never meets it."""
    tree = run.tree
    listed = listed_paths(tree)
    unlisted = [item for item in tree.items if item.path not in listed and not is_misfiled(item)]
    if not unlisted:
        return
    ids = Counter(item.id.casefold() for item in tree.items)
    unknown = [node.folder for node in tree.nodes_by_path.values() if not node.indexed]
    unknown += [*tree.sources.lost_folders, *filter(names.NODE_FOLDER.match, tree.sources.hidden)]
    for item in unlisted:
        folder = names.parent(names.parent(item.path))
        if any(names.is_within(other, folder) for other in unknown):
            continue
        if run.options.rules.get("duplicate-id") != "off" and ids[item.id.casefold()] > 1:
            continue
        index = (tree.node(item.node) or tree.unassigned or tree.root).location
        auto_fix = (
            AutoFix(item.kind, index, item.path)
            if item.status and item.written_id in (None, item.id)
            else None
        )
        remedy = f"Add it under {item.kind.title()} in {index.path}."
        yield Problem(item.location, f"No index lists {item.id}.", remedy, auto_fix=auto_fix)


@builtin(
    "missing-item",
    "error",
    "Correct the link, restore the file, or remove the entry.",
    Example(CART, "(bugs/B2.md)", "(bugs/B22.md)"),
)
def missing_item(run: Run) -> Iterator[Problem]:
    """An index lists an item that has no file."""
    tree = run.tree
    seen: set[str] = set()
    for node in tree.nodes_by_path.values():
        for _, entry in node.item_entries():
            if entry.found or _in_lost_folder(tree, entry):
                continue
            meant, path = tree.items_by_path.get(entry.refers or ""), written_path(entry) or entry.title
            if path in seen or (meant and (is_misfiled(meant) or meant.written_id not in (None, meant.id))):
                continue
            seen.add(path)
            remedy = f"Did you mean {meant.path}?" if meant else ""
            message = f"'{shorten(entry.target or entry.title, 200)}' is listed, and there is no such item."
            auto_fix = moved_by_hand(entry, meant) if meant else None
            yield Problem(entry, message, remedy, meant.location if meant else None, auto_fix)


@builtin(
    "unlisted-child",
    "error",
    "List it under Sub.",
    Example(ROOT, f"#### [Cart](Cart-module/index.md)\n\n{_TAX_ENTRY}", _TAX_ENTRY),
)
def unlisted_child(run: Run) -> Iterator[Problem]:
    """A child folder is absent from its parent's Sub, so the indexes do not lead to it."""
    tree = run.tree
    listed: set[tuple[str | None, str | None]] = set()
    # A folder that was moved or renamed is reported at the entry that still points to its old place.
    for node, entry, other in _listed_nodes(tree, "sub"):
        listed.add((node.id if entry.found else None, entry.refers))
        if other and other.parent != node.id:
            listed.add((node.id, entry.title))
    for child in tree.nodes:
        parent, path = tree.node(child.parent), child.path
        if not parent or not parent.indexed or not child.indexed:
            continue
        if listed.isdisjoint([(parent.id, path), (None, path), (parent.id, child.title)]):
            message = f"The child '{shorten(child.title)}' is not listed under Sub."
            yield Problem(parent.location, message, "", child.location, AutoFix("sub", parent.location, path))


@builtin(
    "missing-node",
    "error",
    "Correct the link, or remove the entry.",
    Example(ROOT, "(Tax-module/index.md)", "(Taxes-module/index.md)"),
)
def missing_node(run: Run) -> Iterator[Problem]:
    """Sub or Related names a node that does not exist. A renamed folder is reported once."""
    tree = run.tree
    by_place: dict[str, list[tuple[Node, Entry, Node | None]]] = {}
    # A folder that was moved takes its own relative links out of place too.
    moved = [
        m.folder
        for node, entry, m in _listed_nodes(tree, "sub")
        if m and not entry.found and m.parent != node.id and node.parent
    ]
    for node, entry, meant in _listed_nodes(tree, "sub", "related"):
        if not entry.found and not (meant and any(names.is_within(node.folder, folder) for folder in moved)):
            by_place.setdefault(_in_lost_folder(tree, entry) or written_path(entry), []).append(
                (node, entry, meant)
            )
    for place, found in by_place.items():
        _, entry, meant = min(found, key=lambda each: each[0].folder != names.parent(place))
        others = [each[1] for each in found if each[1] is not entry]
        message = f"'{shorten(entry.target or '', 200)}' is listed, and there is no such node."
        remedy = f"Did you mean {meant.path}?" if meant else "Correct the link, or remove the entry."
        remedy += f" Other entries that lead there: {len(others)}." if others else ""
        yield Problem(entry, message, remedy, others[0] if others else None)


@builtin(
    "sub-not-child",
    "error",
    "Move the entry to Related, or move the folder.",
    Example(CART, "### Sub\n\nNULL", "### Sub\n\n#### [Tax](../Tax-module/index.md)"),
)
def sub_not_child(run: Run) -> Iterator[Problem]:
    """Sub names a node whose folder is not directly below. Only the root may list any descendant."""
    for node, entry, other in _listed_nodes(run.tree, "sub"):
        if entry.found and other and other.parent != node.id and (node.parent or other is node):
            yield Problem(
                entry, f"'{shorten(other.title)}' is not a child of this node.", other=other.location
            )


@builtin(
    "title-mismatch",
    "warning",
    "Copy the title to the entry.",
    Example(CART, "[B1 Total is a cent off]", "[B1 Total is wrong]"),
)
def title_mismatch(run: Run) -> Iterator[Problem]:
    """An entry's title is not that of the item or node that it leads to."""
    tree = run.tree
    pairs: list[tuple[Entry, str, Item | Node]] = [
        (entry, split_title(entry.title, item.id)[1], item)
        for entry, item in _listed_items(tree)
        if entry.title not in (f"{item.id} {item.title}", item.title)
    ]
    pairs += [
        (entry, entry.title, other)
        for node, entry, other in _listed_nodes(tree, "sub", "related")
        if entry.found and other and other.indexed and entry.title != other.title
        if other.parent == node.id or not node.parent or entry not in node.entries["sub"]
    ]
    for entry, written, record in pairs:
        cut_short = written.endswith(("…", "...")) and fold(record.title).startswith(fold(written))
        # With no link to end it, a title may be wrapped into what reads as the summary.
        whole = written + entry.summary.text if entry.summary and not entry.target else ""
        wrapped = len(fold(written)) < len(fold(record.title)) and fold(whole).startswith(fold(record.title))
        if written and record.title and fold(written) != fold(record.title) and not cut_short and not wrapped:
            message = f"The entry says '{shorten(written)}', and the title is '{shorten(record.title)}'."
            unsure = entry.span is None or (isinstance(record, Item) and names_another(entry, record))
            yield Problem(
                entry, message, "", record.location, None if unsure else AutoFix("title", entry, record.path)
            )


@builtin(
    "one-way-related",
    "warning",
    "List each under the other's Related.",
    Example(TAX, "#### [Cart](../Cart-module/index.md)", "NULL"),
)
def one_way_related(run: Run) -> Iterator[Problem]:
    """One node lists another as Related, and the other does not list it."""
    tree = run.tree
    related = {(node.id, other) for node in tree.nodes for other in node.related}
    doubtful = {node.id for node, entry, _ in _listed_nodes(tree, "related") if not entry.found}
    for node, entry, other in _listed_nodes(tree, "related"):
        if not entry.found or not other or not other.indexed or other is node:
            continue
        if (other.id, node.id) not in related and other.id not in doubtful:
            message = f"'{shorten(other.title)}' does not list '{shorten(node.title)}' as Related in return."
            auto_fix = AutoFix("related", other.location, node.path)
            yield Problem(entry, message, other=other.location, auto_fix=auto_fix)
