"""Rules that compare the indexes with the items and folders that they list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from cg_plugin.checks.example import CART, ROOT, TAX
from cg_plugin.checks.items import is_misfiled, listed_paths, moved_item_fix
from cg_plugin.checks.registry import Example, Run, builtin
from cg_plugin.files import names
from cg_plugin.messages import Message
from cg_plugin.model import AutoFix, Entry, Item, Node, Problem, Tree
from cg_plugin.parse.title import split_title
from cg_plugin.text import shorten
from cg_plugin.tree.entries import has_wrong_id, written_path
from cg_plugin.vocabulary import fold

_B2_ENTRY = "### [B2 Refund is a cent off](bugs/B2.md)\nStatus: Open"
_TAX_ENTRY = "#### [Tax](Tax-module/index.md)"
_MISSING_NODE_REMEDY = Message("missing-node.remedy", "Correct the link, or remove the entry.")


def _did_you_mean(record: Item | Node) -> Message:
    return Message("did-you-mean.remedy", "Did you mean {path}?", path=record.path)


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


def _missing_folder_of(tree: Tree, entry: Entry) -> str | None:
    path = written_path(entry)
    return next(
        (folder for folder in sorted(tree.sources.missing_folders) if names.is_within(path, folder)), None
    )


@builtin(
    "status-mismatch",
    "error",
    Message("status-mismatch.general.remedy", "Copy the item's status to the entry."),
    Example(CART, "Status: Resolved", "Status: Pending"),
)
def status_mismatch(run: Run) -> Iterator[Problem]:
    """An index and an item give different statuses, which misleads anyone who reads only the index."""
    for entry, item in _listed_items(run.tree):
        if entry.status and item.status and entry.status != item.status and not is_misfiled(item):
            at = entry.fields[0]
            message = Message(
                "status-mismatch",
                "The index says that {item} is {index_status}, and the item says {item_status}.",
                item=item.id,
                index_status=entry.status,
                item_status=item.status,
            )
            auto_fix = None if has_wrong_id(entry, item) else AutoFix("status", at, item.path)
            remedy = Message("status-mismatch.remedy", "Write {status} here.", status=item.status)
            yield Problem(at, message, remedy, item.where("status"), auto_fix)


@builtin(
    "unlisted-item",
    "error",
    Message("unlisted-item.general.remedy", "List it in its node's index."),
    Example(CART, f"{_B2_ENTRY}\n\n## Todo", "## Todo"),
)
def unlisted_item(run: Run) -> Iterator[Problem]:
    """No index lists the item, so a reader who follows the indexes will not find it."""
    tree = run.tree
    listed = listed_paths(tree)
    unlisted = [item for item in tree.items if item.path not in listed and not is_misfiled(item)]
    if not unlisted:
        return
    ids = Counter(item.id.casefold() for item in tree.items)
    unknown = [node.folder for node in tree.nodes_by_path.values() if not node.indexed]
    unknown += [*tree.sources.missing_folders, *filter(names.NODE_FOLDER.match, tree.sources.hidden)]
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
        remedy = Message(
            "unlisted-item.remedy",
            "Add it under {heading} in {index}.",
            heading=item.kind.title(),
            index=index.path,
        )
        message = Message("unlisted-item", "No index lists {item}.", item=item.id)
        yield Problem(item.location, message, remedy, auto_fix=auto_fix)


@builtin(
    "missing-item",
    "error",
    Message("missing-item.remedy", "Correct the link, restore the file, or remove the entry."),
    Example(CART, "(bugs/B2.md)", "(bugs/B22.md)"),
)
def missing_item(run: Run) -> Iterator[Problem]:
    """An index lists an item that has no file."""
    tree = run.tree
    seen: set[str] = set()
    for node in tree.nodes_by_path.values():
        for _, entry in node.item_entries():
            if entry.found or _missing_folder_of(tree, entry):
                continue
            intended, path = tree.items_by_path.get(entry.refers or ""), written_path(entry) or entry.title
            if path in seen or (
                intended and (is_misfiled(intended) or intended.written_id not in (None, intended.id))
            ):
                continue
            seen.add(path)
            remedy = _did_you_mean(intended) if intended else ""
            message = Message(
                "missing-item",
                "'{target}' is listed, but there is no such item.",
                target=shorten(entry.target or entry.title, 200),
            )
            auto_fix = moved_item_fix(entry, intended) if intended else None
            yield Problem(entry, message, remedy, intended.location if intended else None, auto_fix)


@builtin(
    "unlisted-child",
    "error",
    Message("unlisted-child.remedy", "List it under Sub."),
    Example(ROOT, f"#### [Cart](Cart-module/index.md)\n\n{_TAX_ENTRY}", _TAX_ENTRY),
)
def unlisted_child(run: Run) -> Iterator[Problem]:
    """A child folder is not listed under Sub in its parent's index, so the indexes do not lead to it."""
    tree = run.tree
    listed: set[tuple[str | None, str | None]] = set()
    # A folder that was moved or renamed is reported at the entry that still points to its old path.
    for node, entry, other in _listed_nodes(tree, "sub"):
        listed.add((node.id if entry.found else None, entry.refers))
        if other and other.parent != node.id:
            listed.add((node.id, entry.title))
    for child in tree.nodes:
        parent, path = tree.node(child.parent), child.path
        if not parent or not parent.indexed or not child.indexed:
            continue
        if listed.isdisjoint([(parent.id, path), (None, path), (parent.id, child.title)]):
            message = Message(
                "unlisted-child", "The child '{title}' is not listed under Sub.", title=shorten(child.title)
            )
            yield Problem(parent.location, message, "", child.location, AutoFix("sub", parent.location, path))


@builtin(
    "missing-node",
    "error",
    _MISSING_NODE_REMEDY,
    Example(ROOT, "(Tax-module/index.md)", "(Taxes-module/index.md)"),
)
def missing_node(run: Run) -> Iterator[Problem]:
    """Sub or Related names a node that does not exist. A renamed folder is reported once."""
    tree = run.tree
    by_target: dict[str, list[tuple[Node, Entry, Node | None]]] = {}
    # Moving a folder also breaks the relative links inside it. Those are not reported separately.
    moved = [
        m.folder
        for node, entry, m in _listed_nodes(tree, "sub")
        if m and not entry.found and m.parent != node.id and node.parent
    ]
    for node, entry, intended in _listed_nodes(tree, "sub", "related"):
        is_in_moved_folder = intended and any(names.is_within(node.folder, folder) for folder in moved)
        if not entry.found and not is_in_moved_folder:
            target = _missing_folder_of(tree, entry) or written_path(entry)
            by_target.setdefault(target, []).append((node, entry, intended))
    for target, found in by_target.items():
        _, entry, intended = min(found, key=lambda each: each[0].folder != names.parent(target))
        others = [each[1] for each in found if each[1] is not entry]
        message = Message(
            "missing-node",
            "'{target}' is listed, but there is no such node.",
            target=shorten(entry.target or "", 200),
        )
        remedy = _did_you_mean(intended) if intended else _MISSING_NODE_REMEDY
        if others:
            remedy = Message(
                "missing-node.others.remedy",
                "{remedy} Other entries with the same target: {count}.",
                remedy=remedy,
                count=len(others),
            )
        yield Problem(entry, message, remedy, others[0] if others else None)


@builtin(
    "sub-not-child",
    "error",
    Message("sub-not-child.remedy", "Move the entry to Related, or move the folder."),
    Example(CART, "### Sub\n\nNULL", "### Sub\n\n#### [Tax](../Tax-module/index.md)"),
)
def sub_not_child(run: Run) -> Iterator[Problem]:
    """Sub lists a node that is not a direct child. Only the root may list any of its descendants."""
    for node, entry, other in _listed_nodes(run.tree, "sub"):
        if entry.found and other and other.parent != node.id and (node.parent or other is node):
            message = Message(
                "sub-not-child", "'{title}' is not a child of this node.", title=shorten(other.title)
            )
            yield Problem(entry, message, other=other.location)


@builtin(
    "title-mismatch",
    "warning",
    Message("title-mismatch.remedy", "Copy the title to the entry."),
    Example(CART, "[B1 Total is a cent off]", "[B1 Total is wrong]"),
)
def title_mismatch(run: Run) -> Iterator[Problem]:
    """An index entry's title differs from the title of the item or node that it links to."""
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
        is_truncated = written.endswith(("…", "...")) and fold(record.title).startswith(fold(written))
        # In an entry without a link, the rest of a wrapped title is parsed as the summary.
        whole = written + entry.summary.text if entry.summary and not entry.target else ""
        wrapped = len(fold(written)) < len(fold(record.title)) and fold(whole).startswith(fold(record.title))
        differs = written and record.title and fold(written) != fold(record.title)
        if differs and not is_truncated and not wrapped:
            message = Message(
                "title-mismatch",
                "The entry says '{written}', but the title is '{title}'.",
                written=shorten(written),
                title=shorten(record.title),
            )
            is_uncertain = entry.span is None or (isinstance(record, Item) and has_wrong_id(entry, record))
            auto_fix = None if is_uncertain else AutoFix("title", entry, record.path)
            yield Problem(entry, message, other=record.location, auto_fix=auto_fix)


@builtin(
    "one-way-related",
    "warning",
    Message("one-way-related.remedy", "List each node under the other's Related."),
    Example(TAX, "#### [Cart](../Cart-module/index.md)", "NULL"),
)
def one_way_related(run: Run) -> Iterator[Problem]:
    """One node lists another as Related, but the other node does not list the first."""
    tree = run.tree
    related = {(node.id, other) for node in tree.nodes for other in node.related}
    with_broken_links = {node.id for node, entry, _ in _listed_nodes(tree, "related") if not entry.found}
    for node, entry, other in _listed_nodes(tree, "related"):
        if not entry.found or not other or not other.indexed or other is node:
            continue
        if (other.id, node.id) not in related and other.id not in with_broken_links:
            message = Message(
                "one-way-related",
                "'{other}' does not list '{node}' as Related in return.",
                other=shorten(other.title),
                node=shorten(node.title),
            )
            auto_fix = AutoFix("related", other.location, node.path)
            yield Problem(entry, message, other=other.location, auto_fix=auto_fix)
