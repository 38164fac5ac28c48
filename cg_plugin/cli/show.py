"""`context-tree show`."""

from __future__ import annotations

import click

from cg_plugin.cli.common import print_text, tree_option
from cg_plugin.cli.trees import find_trees, in_one_tree, items_named, no_such_item
from cg_plugin.digest import item_digest
from cg_plugin.parse.citations import cited_commits
from cg_plugin.snapshot import Depth
from cg_plugin.tried.commits import with_whole_history


@click.command("show")
@click.argument("item_id", metavar="ID")
@tree_option
def command(item_id: str, tree: str | None, config_file: str | None) -> None:
    """Print a summary of an item: its conclusion, then each attempt.

    \b
    Example:
      context-tree show B014
    """
    snapshots = find_trees(tree, config_file).read(depth=Depth.WITH_PROOFS)
    snapshot, items = in_one_tree(snapshots, item_id, lambda each: items_named(each, item_id))
    if not items:
        raise no_such_item(snapshots, item_id)
    # Only the history knows the commits of an attempt that cites none.
    if any(each.status and not cited_commits(each) for item in items for each in item.attempts):
        snapshot = with_whole_history(snapshot)
    print_text("\n".join(item_digest(snapshot, item) for item in items).rstrip())
