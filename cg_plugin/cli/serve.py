"""`context-tree serve`."""

from __future__ import annotations

from pathlib import Path

import click

from cg_plugin.cli.common import language_option, tree_argument
from cg_plugin.cli.trees import find_trees
from cg_plugin.host import standalone
from cg_plugin.host.mkdocs_yml import inherited_files, possible_configs
from cg_plugin.setup import Setup
from cg_plugin.site.locale import tree_language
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
    """Preview the site, rebuilding it on every save and every commit.

    \b
    Example:
      context-tree serve content
    """
    first_tree = take_snapshot(find_trees(tree, config_file).first(), Depth.READ).tree

    def find_setup() -> tuple[Setup, str]:
        trees = find_trees(tree, config_file)
        return trees.setups[0], lang or trees.language or tree_language(first_tree)

    def config_files() -> list[Path]:
        starts = (Path.cwd(), Path(tree or ".").resolve())
        paths = (
            [Path(config_file)]
            if config_file
            else [path for start in starts for path in possible_configs(start)]
        )
        return [file for path in paths for file in (path, *inherited_files(path))]

    with standalone.standalone_site(first_tree, lang) as site:
        site.serve(dev_addr, find_setup, config_files)
