"""`context-tree serve`."""

from __future__ import annotations

import click

from cg_plugin.cli.common import language_option, tree_argument
from cg_plugin.cli.trees import find_trees
from cg_plugin.host import standalone
from cg_plugin.snapshot import Depth, take_snapshot


@click.command("serve")
@tree_argument
@click.option(
    "-a",
    "--dev-addr",
    metavar="HOST:PORT",
    default="127.0.0.1:8000",
    show_default=True,
    help="The address to listen on.",
)
@language_option
def command(tree: str | None, config_file: str | None, dev_addr: str, lang: str | None) -> None:
    """Preview the site, rebuilding it on every save.

    \b
    Example:
      context-tree serve content
    """
    trees = find_trees(tree, config_file)
    setup = trees.first()
    with standalone.standalone_site(take_snapshot(setup, Depth.READ).tree, lang or trees.language) as site:
        site.serve(setup, dev_addr)
