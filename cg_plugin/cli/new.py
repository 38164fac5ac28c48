"""`context-tree new`."""

from __future__ import annotations

import click

from cg_plugin.cli.common import language_option, print_text, tree_option
from cg_plugin.cli.set import read_values
from cg_plugin.cli.trees import find_item, find_node, find_trees, trees_containing
from cg_plugin.errors import UsageError
from cg_plugin.files.names import join
from cg_plugin.model import KINDS, Item, Language, Node
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import shorten
from cg_plugin.write.new import new_item, new_nodes, writing_language
from cg_plugin.write.new_attempt import new_attempt
from cg_plugin.write.saving import editing
from cg_plugin.write.set_values import needs_backup, set_values
from cg_plugin.write.transaction import Transaction
from cg_plugin.write.values import Value


@click.command("new")
@click.argument("what", type=click.Choice([*KINDS, "node", "module", "attempt"]))
@click.argument("words", metavar="TITLE|ID", nargs=-1)
@click.option(
    "--node", metavar="NODE", help="The title or folder of the node to add it to. Default: the root."
)
@click.option("--refutes", metavar="ATTEMPT", help="The earlier attempt that the new attempt disproves.")
@click.option("--because", metavar="TEXT", help="The reason for --refutes.")
@click.option(
    "--set",
    "pairs",
    metavar="NAME=VALUE",
    multiple=True,
    help="A value to set, as in the 'set' command. Can be repeated.",
)
@language_option
@tree_option
def command(
    what: str,
    words: tuple[str, ...],
    node: str | None,
    refutes: str | None,
    because: str | None,
    pairs: tuple[str, ...],
    lang: Language | None,
    tree: str | None,
    config_file: str | None,
) -> None:
    """Add an item, a node or an attempt, and update the index.

    A new attempt reopens an item that was closed or Pending. For a new bug, similar items are listed.

    \b
    Examples:
      context-tree new bug "Total is a cent off" --node Cart
      context-tree new attempt B014 --refutes A2 --because "It fails with one worker too."
    """
    values, node_value = read_values(pairs)
    titles = [value.text for value in values if value.key == "title" and what != "attempt"]
    title, reason = (" ".join(text.split()) for text in (" ".join(words or titles), because or ""))
    if bool(refutes) != bool(reason) or (refutes and what != "attempt"):
        raise UsageError("--refutes and --because must be used together, and only with 'new attempt'.")
    if pairs and what in ("node", "module"):
        raise UsageError("--set is for an item or an attempt.")
    if not title and what not in KINDS:
        raise UsageError(
            "Name the item: new attempt B014"
            if what == "attempt"
            else f'Give it a title: new {what} "Its title"'
        )
    trees = find_trees(tree, config_file)
    with editing(trees.setups):
        snapshots = trees.read()
        # If the node is given as a path, that path also selects the tree.
        if node and "/" in node.replace("\\", "/"):
            snapshots = trees_containing(snapshots, node)
        if what == "attempt":
            snapshot, item = find_item(snapshots, title, node)
            transaction = Transaction(snapshot)
            name = new_attempt(transaction, item, refutes, reason)
            target_node = find_node([snapshot], node_value)[1] if node_value is not None else None
            updated, notes = _set_attempt_values(transaction, item, name, values, target_node)
            action, path, replaces_text = f"Opened {name} in", updated.path, needs_backup(item, updated)
        else:
            snapshot, target_node = find_node(snapshots, node or node_value)
            transaction = Transaction(snapshot)
            path, notes = _create(transaction, what, title, target_node, lang, values)
            action, replaces_text = "Created", False
        if pairs:
            transaction.refuse_new_errors()
        if replaces_text and (note := transaction.back_up()):
            print_text(note)
        transaction.commit()
    print_text("\n".join([f"{action} {join(snapshot.setup.display_folder(), path)}", *notes]))
    if what == "bug" and title:
        _print_similar_items(snapshots, title)


def _create(
    transaction: Transaction,
    what: str,
    title: str,
    target_node: Node,
    lang: Language | None,
    values: list[Value],
) -> tuple[str, list[str]]:
    """Create an item or a node, and return its path and any notes for the user."""
    language = lang or writing_language(transaction.tree, target_node)
    if kind := next((kind for kind in KINDS if kind == what), None):
        title = title or ("未命名" if language == "zh" else "Untitled")
        return new_item(transaction, kind, title, target_node, language, values)
    return new_nodes(transaction, what, [title], target_node, language)[0], []


def _set_attempt_values(
    transaction: Transaction, item: Item, attempt_id: str, values: list[Value], target_node: Node | None
) -> tuple[Item, list[str]]:
    """Set the new attempt's values. Return the item, and notes that include each newly outdated conclusion."""
    outdated = {each.path for each in transaction.tree.items if each.is_outdated} - {item.path}
    transaction.reload()
    updated, notes = set_values(
        transaction, transaction.tree.items_by_path[item.path], attempt_id, values, target_node
    )
    for each in (each for each in transaction.tree.items if each.is_outdated and each.path not in outdated):
        notes.append(
            f"The conclusion of {each.id} is outdated: every attempt behind it was refuted. "
            f"Rewrite it: context-tree set {each.id} conclusion=TEXT"
        )
    return updated, notes


def _print_similar_items(snapshots: list[Snapshot], title: str) -> None:
    """Print up to three existing items that resemble the new bug's title."""
    # Imported here because NumPy is slow to import.
    from cg_plugin.search.similar import items_resembling

    setups = {id(item): each.setup for each in snapshots for item in each.tree.items}
    similar = items_resembling(title, [item for each in snapshots for item in each.tree.items], 3)
    if similar:
        print_text("It may be known already:")
    for item in similar:
        path = join(setups[id(item)].display_folder(), item.path)
        print_text(f"  {item.id} {shorten(item.title)} ({item.status or 'no status'}), {path}")
