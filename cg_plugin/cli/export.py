"""`context-tree export`."""

from __future__ import annotations

import click

from cg_plugin import export
from cg_plugin.cli.common import tree_argument
from cg_plugin.cli.trees import find_trees, warn_if_stale
from cg_plugin.releases import read_releases
from cg_plugin.snapshot import Depth, take_snapshot
from cg_plugin.text import printable, to_json


@click.command("export")
@tree_argument
@click.option(
    "--format",
    "style",
    type=click.Choice(["json", "csv"]),
    default="json",
    help="json has the whole tree, and csv has one row for each item.",
)
@click.option("--schema", is_flag=True, help="Print the JSON Schema of the export instead.")
def command(tree: str | None, config_file: str | None, style: str, schema: bool) -> None:
    """Print everything that could be parsed, even if the tree has errors.

    \b
    Examples:
      context-tree export content > tree.json
      context-tree export content --format csv > items.csv
    """
    if schema:
        click.echo(to_json(export.json_schema()))
        return
    snapshot = take_snapshot(find_trees(tree, config_file).first(), Depth.WITH_HISTORY)
    warn_if_stale(snapshot)
    model, releases = snapshot.tree, read_releases(snapshot)
    if style == "csv" and snapshot.history.notice:
        click.echo(printable(snapshot.history.notice), err=True)
    if style == "csv":
        click.echo(export.as_csv(model, snapshot.history, releases).encode(), nl=False)
    else:
        click.echo(export.as_json(model, snapshot.proofs, releases))
