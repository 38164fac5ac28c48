"""`context-tree renumber`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

import click

from cg_plugin.cli.common import say, tree_option
from cg_plugin.cli.fix import carry_out
from cg_plugin.cli.trees import find_trees, in_one_tree
from cg_plugin.errors import UsageError
from cg_plugin.history.ids import used_ids
from cg_plugin.model import Item, Location, Tree
from cg_plugin.snapshot import Snapshot
from cg_plugin.sources.names import join
from cg_plugin.text import nfc, shorten
from cg_plugin.write.merge_resolution import plan_resolution
from cg_plugin.write.new import next_id
from cg_plugin.write.renumber import renumber
from cg_plugin.write.saving import editing
from cg_plugin.write.transaction import Transaction


@click.command("renumber")
@click.argument("path")
@tree_option
def command(path: str, tree: str | None, config_file: str | None) -> None:
    """Give an item the next free id, with its evidence and index entries.

    PATH is the item's file, from here or from the tree. Where both sides of a merge added it, yours gets the id.

    \b
    Example:
      context-tree renumber Cart-module/bugs/B014.md
    """
    trees = find_trees(tree, config_file)
    with editing(trees.setups):
        snapshots = trees.read()
        if _settled_in_a_merge(snapshots, path):
            return
        snapshot, items = in_one_tree(snapshots, path, lambda each: _at(each, Path(path).resolve()))
        if not items:
            snapshot, items = in_one_tree(
                snapshots, path, lambda each: _at(each, Path(each.sources.root, path))
            )
        if not items:
            raise UsageError(f"'{path}' is not the file of an item that can be read.")
        item, transaction = items[0], Transaction(snapshot)
        new_id = next_id(snapshot.tree, item.kind, used_ids(snapshot.tree.sources.root))
        mentions = renumber(transaction, item, new_id)
        if note := transaction.back_up():
            say(note)
        transaction.commit()
    say(f"{item.id} '{item.title}' is now {new_id}.")
    lines = [(snapshot, at, line) for at, line in mentions] + list(
        _links_from_others(snapshots, snapshot, item)
    )
    if lines:
        say(f"These lines still say {item.id}. Change those that mean {new_id}:")
    for where, at, line in lines:
        say(f"{join(where.setup.display_folder(), str(at))}: {shorten(line, 120)}")


def _settled_in_a_merge(snapshots: list[Snapshot], path: str) -> bool:
    """Where two sides of a merge took one id, it is known which side wrote each mention."""
    for snapshot in snapshots:
        folder = snapshot.setup.folder
        file = next((each for each in (Path(path).resolve(), folder / path) if each.is_file()), None)
        inside = file.relative_to(folder).as_posix() if file and file.is_relative_to(folder) else None
        found = plan_resolution(snapshot, inside) if inside and not snapshot.tree.generated else None
        if found and found.merging and inside in found.renumbered:
            carry_out([found])
            return True
        if found and found.merging and (found.files or found.undecided):
            raise UsageError("The tree is in the middle of a merge. Run 'context-tree fix' first.")
    return False


def _links_from_others(
    snapshots: list[Snapshot], own: Snapshot, item: Item
) -> Iterator[tuple[Snapshot, Location, str]]:
    for other in snapshots:
        path = Path(os.path.relpath(own.setup.folder / item.path, other.setup.folder)).as_posix()
        for link in other.tree.sources.links if other is not own else ():
            if link.file == path:
                yield other, link, other.tree.sources.lines(link.path)[link.line - 1]


def _at(tree: Tree, file: Path) -> list[Item]:
    inside = nfc(Path(os.path.relpath(file, tree.sources.root)).as_posix())
    return [item for item in tree.items if nfc(item.path) == inside]
