"""`context-tree show`."""

from __future__ import annotations

import click

from cg_plugin.cli.common import items_named, open_project, say, tree_option
from cg_plugin.digest import item_digest


@click.command("show")
@click.argument("item_id", metavar="ID")
@tree_option
def command(item_id: str, tree: str | None, config_file: str | None) -> None:
    """Print an item's digest: its conclusion, then each attempt.

    \b
    Example:
      context-tree show B014
    """
    project = open_project(tree, config_file)
    say("\n".join(item_digest(project.tree, item) for item in items_named(project, item_id)).rstrip())
