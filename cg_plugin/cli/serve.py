"""`context-tree serve`."""

from __future__ import annotations

import click

from cg_plugin.cli.common import language_option, open_project, tree_argument
from cg_plugin.host import standalone


@click.command("serve")
@tree_argument
@click.option(
    "-a",
    "--dev-addr",
    metavar="HOST:PORT",
    default="127.0.0.1:8000",
    show_default=True,
    help="Where to listen.",
)
@language_option
def command(tree: str | None, config_file: str | None, dev_addr: str, lang: str | None) -> None:
    """Preview the site, rebuilding it on every save.

    \b
    Example:
      context-tree serve content
    """
    standalone.serve(open_project(tree, config_file), dev_addr, lang)
