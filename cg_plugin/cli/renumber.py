"""`context-tree renumber`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

import click

from cg_plugin.cli.common import print_text, tree_option
from cg_plugin.cli.fix import apply_resolutions
from cg_plugin.cli.trees import find_trees, in_one_tree
from cg_plugin.errors import UsageError
from cg_plugin.files.names import join
from cg_plugin.history.used_ids import used_ids
from cg_plugin.model import Item, Location, Tree
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import nfc, shorten
from cg_plugin.write.merge_resolution import plan_resolution
from cg_plugin.write.new import new_ids
from cg_plugin.write.renumber import renumber
from cg_plugin.write.saving import editing
from cg_plugin.write.transaction import Transaction


@click.command("renumber")
@click.argument("path")
@tree_option
def command(path: str, tree: str | None, config_file: str | None) -> None:
    """Give an item the next free id, and update its evidence and index entries.

    PATH is the item's file, relative to the current folder or to the tree. If both sides of a merge added that
    file, your side's item gets the new id.

    \b
    Example:
      context-tree renumber Cart-module/bugs/B014.md
    """
    trees = find_trees(tree, config_file)
    with editing(trees.setups):
        snapshots = trees.read()
        if _renumber_during_merge(snapshots, path):
            return
        snapshot, items = in_one_tree(
            snapshots, path, lambda each: _items_in_file(each, Path(path).resolve())
        )
        if not items:
            snapshot, items = in_one_tree(
                snapshots, path, lambda each: _items_in_file(each, Path(each.sources.root, path))
            )
        if not items:
            raise UsageError(f"'{path}' is not the file of an item that can be read.")
        item, transaction = items[0], Transaction(snapshot)
        new_id = next(new_ids(snapshot.tree, item.kind, used_ids(snapshot.tree.sources.root)))
        mentions = renumber(transaction, item, new_id)
        if note := transaction.back_up():
            print_text(note)
        transaction.commit()
    print_text(f"{item.id} '{item.title}' is now {new_id}.")
    lines = [(snapshot, location, line) for location, line in mentions] + list(
        _links_from_other_trees(snapshots, snapshot, item)
    )
    if lines:
        print_text(f"These lines still say {item.id}. Change those that mean {new_id}:")
    for source, location, line in lines:
        print_text(f"{join(source.setup.display_folder(), str(location))}: {shorten(line, 120)}")


def _renumber_during_merge(snapshots: list[Snapshot], path: str) -> bool:
    """Renumber the item as part of a merge in progress, and return whether that was done.

    If both sides of a merge used the same id, git knows which side wrote each mention, so all can be updated.
    """
    for snapshot in snapshots:
        folder = snapshot.setup.folder
        file = next((each for each in (Path(path).resolve(), folder / path) if each.is_file()), None)
        tree_path = file.relative_to(folder).as_posix() if file and file.is_relative_to(folder) else None
        resolution = (
            plan_resolution(snapshot, tree_path)
            if tree_path and not snapshot.tree.capabilities.edit_elsewhere
            else None
        )
        if resolution and resolution.merge_state and tree_path in resolution.renumbered:
            apply_resolutions([resolution])
            return True
        if resolution and resolution.merge_state and (resolution.files or resolution.undecided):
            raise UsageError("The tree is in the middle of a merge. Run 'context-tree fix' first.")
    return False


def _links_from_other_trees(
    snapshots: list[Snapshot], own: Snapshot, item: Item
) -> Iterator[tuple[Snapshot, Location, str]]:
    """Yield each link to the item from another tree, with that tree and the text of the line."""
    for other in snapshots:
        if other is own:
            continue
        path = Path(os.path.relpath(own.setup.folder / item.path, other.setup.folder)).as_posix()
        for link in other.tree.sources.links:
            if link.file == path:
                yield other, link, other.tree.sources.lines(link.path)[link.line - 1]


def _items_in_file(tree: Tree, file: Path) -> list[Item]:
    tree_path = nfc(Path(os.path.relpath(file, tree.sources.root)).as_posix())
    return [item for item in tree.items if nfc(item.path) == tree_path]
