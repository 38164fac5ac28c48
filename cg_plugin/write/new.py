"""Create new items and nodes from the format's templates."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from cg_plugin.edits.index_edits import Listing, add_entries, listing
from cg_plugin.edits.new_files import index_text, item_text
from cg_plugin.errors import UsageError
from cg_plugin.files import names
from cg_plugin.history.used_ids import used_ids
from cg_plugin.model import Kind, Language, Node, Tree
from cg_plugin.parse.title import split_title
from cg_plugin.text import nfc
from cg_plugin.write.transaction import Transaction
from cg_plugin.write.values import Setter, Value


def writing_language(tree: Tree, node: Node) -> Language:
    """Return the language that most of the node's records use, or that of its index if it has no records."""
    languages = [item.language for item in tree.items if item.node == node.id] or [node.language]
    return max(languages, key=languages.count)


def new_ids(tree: Tree, kind: Kind, elsewhere: Iterable[str]) -> Iterator[str]:
    """Yield the ids after the highest one that any file, any index entry or `elsewhere` uses.

    The number is padded with zeros to the width of the existing ids.
    """
    letter = kind[0].upper()
    taken = {
        *elsewhere,
        *tree.sources.unknown_ids,
        *(path.rpartition("/")[2].partition(".")[0] for path in tree.sources.paths),
    }
    taken |= {
        split_title(entry.title)[0] or ""
        for node in tree.nodes_by_path.values()
        for _, entry in node.item_entries()
    }
    numbers = [match for each in taken if (match := re.fullmatch(r"([BTIbti])([0-9]{1,9})", each))]
    same_kind = [match[2] for match in numbers if match[1].upper() == letter]
    width = min(map(len, same_kind or [match[2] for match in numbers]), default=3)
    return (f"{letter}{number:0{width}}" for number in count(max(map(int, same_kind), default=0) + 1))


def folder_for(tree: Tree, node: Node, kind: Kind) -> str:
    """Return the node's folder for items of this kind. An existing spelling such as `Bugs/` is kept."""
    folders = (names.parent(item.path) for item in tree.items if names.folder_kind(item.path) == kind)
    return next(
        (each for each in folders if names.parent(each) == node.folder), names.join(node.folder, f"{kind}s")
    )


def new_item(
    transaction: Transaction,
    kind: Kind,
    title: str,
    node: Node,
    language: Language,
    values: Sequence[Value] = (),
) -> tuple[str, list[str]]:
    """Create an item and list it in the node's index. Return its path and any notes for the user."""
    item_id = next(new_ids(transaction.tree, kind, used_ids(transaction.tree.sources.root)))
    path = f"{folder_for(transaction.tree, node, kind)}/{item_id}.md"
    transaction.create(path, item_text(item_id, title, kind, language))
    setter = Setter(transaction, transaction.item(path, kind))
    for value in values:
        setter.put(value, None)
    add_to_index(transaction, node, kind, [listing(setter.item)])
    return path, setter.notes


def node_folder_name(title: str) -> str:
    """Return the part of a node's folder name that comes from its title. It is "" if the title cannot give one."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*#%]+', "-", title)[:60].strip(" .-~$")


def new_nodes(
    transaction: Transaction, suffix: str, titles: Sequence[str], parent: Node, language: Language
) -> list[str]:
    """Create nodes below `parent`, and return the paths of their indexes. `suffix` is "node" or "module"."""
    if "map.json" in transaction.tree.sources.paths:
        raise UsageError("This tree has a map.json, which Context Guard writes. Add the node there.")
    taken = {nfc(node.folder).casefold() for node in transaction.tree.nodes}
    listings = []
    for title in titles:
        if not (name := node_folder_name(title)):
            raise UsageError(f"A {suffix} needs a title that can name a folder.")
        folder = names.join(parent.folder, f"{name}-{suffix}")
        if nfc(folder).casefold() in taken:
            raise UsageError(f"{folder} already exists.")
        transaction.create(f"{folder}/index.md", index_text(title, language))
        listings.append(Listing(title, f"{folder}/index.md", None))
    add_to_index(transaction, parent, "sub", listings)
    return [each.path for each in listings]


def add_to_index(transaction: Transaction, node: Node, section: str, listings: Sequence[Listing]) -> None:
    """Add entries to a section of the node's index."""
    if not node.indexed:
        raise UsageError(f"{node.path} is missing or unreadable. Fix it first.")
    transaction.edit(add_entries(transaction.lines(node.path), node, {section: listings}))
    for new in listings:
        transaction.intend(node.path, "entry", new.path)
        transaction.intend(node.path, "entry", new.path, "found", value=[True])
