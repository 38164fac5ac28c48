"""`context-tree set`."""

from __future__ import annotations

from collections.abc import Sequence

import click

from cg_plugin.cli.common import print_text, standard_input, tree_option
from cg_plugin.cli.trees import attempt_named, find_item, find_node, find_trees
from cg_plugin.errors import UsageError
from cg_plugin.files.names import join
from cg_plugin.markdown.pasted import is_output
from cg_plugin.text import fenced
from cg_plugin.write.saving import editing
from cg_plugin.write.set_values import needs_backup, set_values
from cg_plugin.write.transaction import Transaction
from cg_plugin.write.values import Value, read_value


@click.command("set")
@click.argument("name", metavar="ID[/A2]")
@click.argument("pairs", metavar="NAME=VALUE...", nargs=-1, required=True)
@tree_option
def command(name: str, pairs: tuple[str, ...], tree: str | None, config_file: str | None) -> None:
    """Set fields or text of an item or an attempt, and update the indexes to match.

    For an item, NAME is title, status, node, symptoms, conclusion or any field. For an attempt, it is status,
    cause, reproduction, code, commit, test, result or any field. A VALUE of - is read from standard input.
    A change that would rewrite history or add an error is refused.

    \b
    Examples:
      context-tree set B014/A2 cause="Each line is rounded." code=src/total.py commit=HEAD
      context-tree set B014 status=Resolved conclusion="Round once, at the end."
    """
    trees, (values, node_name) = find_trees(tree, config_file), read_values(pairs)
    with editing(trees.setups):
        snapshot, item = find_item(trees.read(), name)
        transaction, attempt = Transaction(snapshot), attempt_named(item, name)
        node = find_node([snapshot], node_name)[1] if node_name is not None else None
        updated, notes = set_values(transaction, item, attempt.id if attempt else None, values, node)
        transaction.refuse_new_errors()
        is_changed = bool(transaction.changed())
        if needs_backup(item, updated) and (note := transaction.back_up()):
            print_text(note)
        transaction.commit()
    done = "Moved to" if updated.path != item.path else "Changed" if is_changed else "Nothing to change in"
    print_text("\n".join([f"{done} {join(snapshot.setup.display_folder(), updated.path)}", *notes]))


def read_values(pairs: Sequence[str]) -> tuple[list[Value], str | None]:
    """Return the values, and separately the name of the node. Repeated commits or tests are joined into a list."""
    split = [pair.partition("=") for pair in pairs]
    if bad := next((name for name, equals, _ in split if not equals), None):
        raise UsageError(f"'{bad}' should be NAME=VALUE. Put quotes around a value with spaces.")
    if sum(text == "-" for _, _, text in split) > 1:
        raise UsageError("Only one value can come from standard input.")
    values: dict[object, Value] = {}
    for number, (name, _, text) in enumerate(split):
        value = _piped_value(name) if text == "-" else read_value(name, text)
        if value.is_citation_list and value.key in values:
            value = value._replace(text=f"{values[value.key].text}, {value.text}")
        values[value.key if value.is_citation_list or value.key == "node" else number] = value
    node = values.pop("node", None)
    return list(values.values()), node.text if node else None


def _piped_value(name: str) -> Value:
    """Read a value from standard input. A program's output is put in a code block, and prose stays as it is."""
    if not (text := standard_input()).strip():
        raise UsageError(f"Standard input had nothing for '{name}'.")
    value = read_value(name, text)
    return value._replace(text=fenced(value.text)) if value.is_text and is_output(value.text) else value
