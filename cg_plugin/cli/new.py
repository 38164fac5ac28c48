"""`context-tree new`."""

from __future__ import annotations

import click

from cg_plugin.cli.common import language_option, say, tree_option
from cg_plugin.cli.set import read_values
from cg_plugin.cli.trees import find_item, find_node, find_trees, holding
from cg_plugin.errors import UsageError
from cg_plugin.model import KINDS, Item, Language, Node
from cg_plugin.snapshot import Snapshot
from cg_plugin.sources.names import join
from cg_plugin.text import shorten
from cg_plugin.write.attempt import new_attempt
from cg_plugin.write.change import needs_backup, set_values
from cg_plugin.write.new import new_item, new_node, writing_language
from cg_plugin.write.saving import editing
from cg_plugin.write.transaction import Transaction
from cg_plugin.write.values import Value


@click.command("new")
@click.argument("what", type=click.Choice([*KINDS, "node", "module", "attempt"]))
@click.argument("words", metavar="TITLE|ID", nargs=-1)
@click.option("--node", metavar="NODE", help="Where it goes: a node's title or folder. Default: the root.")
@click.option("--refutes", metavar="ATTEMPT", help="For an attempt: the earlier one that it disproves.")
@click.option("--because", metavar="TEXT", help="With --refutes: what disproved it.")
@click.option(
    "--set",
    "pairs",
    metavar="NAME=VALUE",
    multiple=True,
    help="A value, as the command 'set' takes it. Repeatable.",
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

    A new attempt reopens an item that was closed or waiting. After a new bug, items close to it are named.

    \b
    Examples:
      context-tree new bug "Total is a cent off" --node Cart
      context-tree new attempt B014 --refutes A2 --because "It fails with one worker too."
    """
    values, place = read_values(pairs)
    titles = [value.text for value in values if value.key == "title" and what != "attempt"]
    title, reason = (" ".join(text.split()) for text in (" ".join(words or titles), because or ""))
    if bool(refutes) != bool(reason) or (refutes and what != "attempt"):
        raise UsageError("--refutes and --because go together, and with 'new attempt'.")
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
        # A node may be given as a path, which says what tree it is in.
        snapshots = holding(snapshots, node) if node and "/" in node.replace("\\", "/") else snapshots
        if what == "attempt":
            snapshot, item = find_item(snapshots, title, node)
            transaction = Transaction(snapshot)
            name = new_attempt(transaction, item, refutes, reason)
            home = find_node([snapshot], place)[1] if place is not None else None
            now, notes = _fill(transaction, item, name, values, home)
            done, path, replaces_text = f"Opened {name} in", now.path, needs_backup(item, now)
        else:
            snapshot, home = find_node(snapshots, node or place)
            transaction = Transaction(snapshot)
            path, notes = _create(transaction, what, title, home, lang, values)
            done, replaces_text = "Created", False
        if pairs:
            transaction.refuse_new_errors()
        if replaces_text and (note := transaction.back_up()):
            say(note)
        transaction.commit()
    say("\n".join([f"{done} {join(snapshot.setup.display_folder(), path)}", *notes]))
    if what == "bug" and title:
        _name_close_items(snapshots, title)


def _create(
    transaction: Transaction, what: str, title: str, home: Node, lang: Language | None, values: list[Value]
) -> tuple[str, list[str]]:
    language = lang or writing_language(transaction.tree, home)
    if kind := next((kind for kind in KINDS if kind == what), None):
        title = title or ("未命名" if language == "zh" else "Untitled")
        return new_item(transaction, kind, title, home, language, values)
    return new_node(transaction, what, title, home, language), []


def _fill(
    transaction: Transaction, item: Item, attempt_id: str, values: list[Value], home: Node | None
) -> tuple[Item, list[str]]:
    """The new attempt's values, and a word on each conclusion that its refutation has outdated."""
    outdated = {each.path for each in transaction.tree.items if each.is_outdated} - {item.path}
    transaction.read_again()
    now, notes = set_values(transaction, transaction.tree.items_by_path[item.path], attempt_id, values, home)
    for each in (each for each in transaction.tree.items if each.is_outdated and each.path not in outdated):
        notes.append(
            f"The conclusion of {each.id} is outdated: no attempt behind it still stands. "
            f"Rewrite it: context-tree set {each.id} conclusion=TEXT"
        )
    return now, notes


def _name_close_items(snapshots: list[Snapshot], title: str) -> None:
    # Not above: NumPy is slow to import.
    from cg_plugin.search.similar import close_to

    setups = {id(item): each.setup for each in snapshots for item in each.tree.items}
    close = close_to(title, [item for each in snapshots for item in each.tree.items], 3)
    if close:
        say("It may be known already:")
    for item in close:
        path = join(setups[id(item)].display_folder(), item.path)
        say(f"  {item.id} {shorten(item.title)} ({item.status or 'no status'}), {path}")
