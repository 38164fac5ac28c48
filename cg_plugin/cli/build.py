"""`context-tree build`."""

from __future__ import annotations

from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cg_plugin.cli.common import exit_with, language_option, print_reports, say, tree_argument
from cg_plugin.cli.trees import find_trees
from cg_plugin.exposure import refuse_exposed_files
from cg_plugin.host.loading import load_mkdocs
from cg_plugin.host.output import refuse_overlap
from cg_plugin.host.progress import Progress
from cg_plugin.options import read_options
from cg_plugin.setup import Setup
from cg_plugin.snapshot import Depth, take_snapshot

if TYPE_CHECKING:
    from cg_plugin.host.groundwork import Groundwork


@click.command("build")
@tree_argument
@click.option(
    "-o", "--output", metavar="SITE", default="site", show_default=True, help="The folder to publish to."
)
@click.option("--repo-url", metavar="URL", help="The repository, so that code paths and sources link to it.")
@language_option
def command(
    tree: str | None, config_file: str | None, output: str, repo_url: str | None, lang: str | None
) -> None:
    """Build the whole site. It needs no mkdocs.yml.

    The old site stays whole until the new one is complete.

    \b
    Example:
      context-tree build content -o site
    """
    trees = find_trees(tree, config_file)
    setup = trees.first().with_options(
        mount="", enabled=True, repo_url=read_options({"repo_url": repo_url}).repo_url
    )
    refuse_overlap(output, setup.folder)
    _build(setup, lang or trees.language, Path(output))
    say(f"Open {Path(output, 'index.html')}, or serve the folder: python3 -m http.server -d {output}")


def _build(setup: Setup, language: str | None, output: Path) -> None:
    progress, stack = Progress(), ExitStack()

    @cache
    def groundwork() -> Groundwork:
        # Not at the top: these imports are done while other processes read.
        load_mkdocs()
        from cg_plugin.host.groundwork import Groundwork

        return stack.enter_context(closing(Groundwork(None)))

    with stack:
        snapshot = take_snapshot(
            replace(setup, host=None),
            Depth.PUBLISHED,
            spans=False,
            meanwhile=groundwork,
            once_read=lambda tree: groundwork().begin(setup, language, tree),
        )
        refuse_exposed_files(setup, snapshot.report)
        if snapshot.report.failed:
            print_reports([snapshot.report])
            exit_with([snapshot.report])
        from cg_plugin.host.build import Begun
        from cg_plugin.host.standalone import standalone_site
        from cg_plugin.plugin import SnapshotPlugin

        with standalone_site(snapshot.tree, language) as site:
            site.build(SnapshotPlugin(Begun(snapshot, groundwork(), progress)), output)
