"""Find the trees that a command works on, and the item, attempt or node that its arguments name."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import click

from cg_plugin.checks.formats import notice_text
from cg_plugin.disk.journal import recover
from cg_plugin.errors import UsageError
from cg_plugin.host.mkdocs_yml import Config, ReadFile, find_config, read_config
from cg_plugin.model import Attempt, Item, Node, Tree
from cg_plugin.options import Options
from cg_plugin.parse.reference import listed_references
from cg_plugin.setup import Setup, find_all
from cg_plugin.snapshot import Depth, Snapshot, take_snapshot
from cg_plugin.sources.discover import TreeLocation, locate_tree
from cg_plugin.text import did_you_mean, printable
from cg_plugin.tree.node_names import nodes_named

_T = TypeVar("_T")


class Trees(NamedTuple):
    """The trees that a command works on."""

    setups: list[Setup]
    # The `theme.language` of the mkdocs.yml that names them.
    language: str | None = None

    def first(self) -> Setup:
        """Return the first tree, for a command that handles only one. Print a note if there are others."""
        first = self.setups[0]
        if others := [setup.name for setup in self.setups if setup.origin != first.origin]:
            note = (
                f"context-tree: using only '{first.name}'. To use another tree, name it: {', '.join(others)}"
            )
            click.echo(printable(note), err=True)
        return first

    def read(self, since: str | None = None, depth: Depth = Depth.READ) -> list[Snapshot]:
        """Take a snapshot of each tree. A tree that is mounted twice is read once."""
        distinct: dict[Path, Setup] = {}
        for setup in self.setups:
            distinct.setdefault(setup.origin, setup)
        snapshots = [take_snapshot(setup, depth, since=since) for setup in distinct.values()]
        for snapshot in snapshots:
            warn_if_stale(snapshot)
        return snapshots


def warn_if_stale(snapshot: Snapshot) -> None:
    """Print the notices that say that newer records may exist, so that an answer is not taken to be complete."""
    for notice in snapshot.tree.sources.notices:
        if notice.is_stale:
            click.echo(f"context-tree: {notice_text(snapshot.report, notice)}", err=True)


def find_trees(tree: str | None, config_file: str | None, read: ReadFile = Path.read_bytes) -> Trees:
    """Return the tree that the user names, or else all trees in mkdocs.yml.

    Any write that an earlier command left unfinished is recovered first.
    """
    trees = _find_trees(tree, config_file, read)
    for note in (note for setup in trees.setups for note in recover(setup.folder)):
        click.echo(printable(f"context-tree: {note}"), err=True)
    return trees


def _find_trees(tree: str | None, config_file: str | None, read: ReadFile) -> Trees:
    explicit_config = read_config(Path(config_file), read) if config_file else None
    if config_file and not explicit_config:
        raise UsageError(f"{config_file} does not use the context-tree plugin.")
    if not tree:
        config = explicit_config or find_config(Path.cwd(), read)
        if config:
            setups = find_all(config.all_options, config.path, config.host)
            return Trees(setups or [Setup.find(config.all_options[0], config.path.parent)], config.language)
        return Trees([Setup.find(Options(), Path())])
    location = locate_tree(tree)
    folder, named_map = location
    # The mkdocs.yml nearest to the tree takes precedence over the one nearest to the current folder.
    tree_config = explicit_config or find_config(folder if named_map else Path(tree).resolve(), read)
    if tree_config and (trees := _trees_in_config(tree_config, location)):
        return trees
    config = explicit_config or find_config(Path.cwd(), read)
    if not config:
        return Trees([Setup(Options(tree=tree), Path(), folder, named_map=named_map)])
    # If mkdocs.yml does not name this tree, its rules still apply, but not the options specific to its own
    # tree.
    overrides: dict[str, object] = {
        "tree": str(folder),
        "baseline": "",
        "code_root": None,
        "junit": [],
        "repo_url": None,
    }
    if not explicit_config:
        # The patterns were written for another tree, so they need not match in this one.
        overrides["exclude"] = [
            each.model_copy(update={"optional": True}) for each in config.all_options[0].exclude
        ]
    options = config.all_options[0].model_copy(update=overrides)
    setup = Setup(options, config.path.parent, folder, config_file=config.path, named_map=named_map)
    return (_trees_in_config(config, location) if config != tree_config else None) or Trees([setup])


def _trees_in_config(config: Config, location: TreeLocation) -> Trees | None:
    """Return the configuration's entries for the tree, or None if it has none.

    The entry of a working folder also applies to its other maps, so that the same records are excluded.
    """
    setups = []
    for options in config.all_options:
        with suppress(UsageError):
            setups.append(
                Setup.find(options, config.path.parent, config.all_options, config.host, config.path)
            )
    setups = [setup for setup in setups if setup.folder == location.folder]
    setups = [setup for setup in setups if setup.named_map == location.named_map] or [
        replace(setup, named_map=location.named_map) for setup in setups
    ]
    return Trees(setups, config.language) if setups else None


def trees_containing(snapshots: list[Snapshot], path: str) -> list[Snapshot]:
    """Return the innermost tree that contains the path, or all trees if none does."""
    inside = [each for each in snapshots if Path(path).resolve().is_relative_to(each.setup.folder)]
    return sorted(inside, key=lambda each: each.setup.folder)[-1:] or snapshots


def in_one_tree(
    snapshots: Sequence[Snapshot], name: str, find: Callable[[Tree], list[_T]]
) -> tuple[Snapshot, list[_T]]:
    """Call `find` on each tree, and return the one tree that has results, with those results.

    If no tree has any, return the first tree and an empty list. If several have, raise UsageError.
    """
    found = [(snapshot, each) for snapshot in snapshots if (each := find(snapshot.tree))]
    if len(found) > 1:
        choices = " or ".join(
            f"'--tree {Setup.display_file(snapshot.setup.origin) or '.'}'" for snapshot, _ in found
        )
        raise UsageError(f"{len(found)} trees have '{name}'. Choose one with {choices}.")
    return found[0] if found else (snapshots[0], [])


def items_named(tree: Tree, item_id: str) -> list[Item]:
    """Return the items with this id, ignoring case. A reference to an attempt, such as B014/A2, also works."""
    named = listed_references(item_id)
    for name in (item_id, *(each.item for each in named if each.item and len(named) == 1)):
        folded = name.casefold()
        if found := tree.items_by_id.get(name) or [
            item for item in tree.items if item.id.casefold() == folded
        ]:
            return found
    return []


def no_such_item(snapshots: Sequence[Snapshot], item_id: str) -> UsageError:
    ids = (each for snapshot in snapshots for each in snapshot.tree.items_by_id)
    return UsageError(f"No item has the id '{item_id}'.{did_you_mean(item_id, ids)}")


def find_item(snapshots: list[Snapshot], name: str, node: str | None = None) -> tuple[Snapshot, Item]:
    """Return the one item that `name` identifies, with its tree.

    `name` is an id or the item's file. The file or `node` is needed if the tree numbers its items per node.
    """

    def find(tree: Tree) -> list[Item]:
        node_ids = {each.id for each in nodes_named(tree, node)} if node else ()
        return [item for item in named(tree) if not node or item.node in node_ids]

    def named(tree: Tree) -> list[Item]:
        file = re.sub(r"(?<=\.md)[/#][Aa]\d+$", "", name)
        tree_path = Path(os.path.relpath(file, tree.sources.root)).as_posix() if file.endswith(".md") else ""
        item = tree.items_by_path.get(tree_path) or tree.items_by_path.get(file)
        return [item] if item else items_named(tree, name)

    if not any(named(each.tree) for each in snapshots):
        raise no_such_item(snapshots, name)
    snapshot, items = in_one_tree(snapshots, name, find)
    if len(items) != 1:
        choice = f"Give its file in place of its id, as in {items[0].path}" if items else "Check --node"
        raise UsageError(f"{len(items)} items have the id {name} there. {choice}.")
    return snapshot, items[0]


def attempt_named(item: Item, name: str) -> Attempt | None:
    """Return the attempt in a name such as `B014/A2`, or None if the name has no attempt."""
    named = [
        each.attempt for each in listed_references(name.rpartition(".md")[2].lstrip("/#")) if each.attempt
    ]
    if not named or item.id.casefold() == name.casefold():
        return None
    if attempt := item.attempt(named[0]):
        return attempt
    raise UsageError(f"{item.id} has no attempt {named[0]}. Open one: context-tree new attempt {item.id}")


def find_node(snapshots: list[Snapshot], name: str | None) -> tuple[Snapshot, Node]:
    """Return the node with this title or folder, with its tree. Without a name, return the root node."""
    if name is None:
        here = trees_containing(snapshots, ".")[0]
        return here, here.tree.root
    snapshot, nodes = in_one_tree(snapshots, name, lambda tree: nodes_named(tree, name))
    if len(nodes) > 1:
        raise UsageError(
            f"'{name}' matches several nodes. Name one of: {', '.join(node.id for node in nodes[:10])}"
        )
    if not nodes:
        titles = (node.title for each in snapshots for node in each.tree.nodes)
        raise UsageError(f"No node is called '{name}'.{did_you_mean(name, titles)}")
    return snapshot, nodes[0]
