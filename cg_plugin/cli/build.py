"""`context-tree build`."""

from __future__ import annotations

import gc
from dataclasses import replace
from pathlib import Path

import click

from cg_plugin.cli.common import (
    exit_with,
    fail_on_option,
    junit_option,
    language_option,
    print_reports,
    print_text,
    tree_argument,
)
from cg_plugin.cli.trees import find_trees
from cg_plugin.exposure import refuse_exposed_files
from cg_plugin.host.output_folder import refuse_overlap
from cg_plugin.host.progress import Progress
from cg_plugin.host.standalone import standalone_site
from cg_plugin.options import read_options
from cg_plugin.setup import Setup
from cg_plugin.snapshot import Depth, take_snapshot


@click.command("build")
@tree_argument
@click.option(
    "-o",
    "--output",
    metavar="SITE",
    default="site",
    show_default=True,
    help="The folder to write the site to.",
)
@click.option(
    "--repo-url", metavar="URL", help="The repository's URL, for links to code and to source files."
)
@language_option
@fail_on_option
@junit_option
def command(
    tree: str | None,
    config_file: str | None,
    output: str,
    repo_url: str | None,
    lang: str | None,
    fail_on: str | None,
    junit: list[str] | None,
) -> None:
    """Build the whole site. It needs no mkdocs.yml.

    The existing site is replaced only when the new one is complete.

    \b
    Example:
      context-tree build content -o site
    """
    trees = find_trees(tree, config_file)
    setup = trees.first().with_options(
        mount="",
        enabled=True,
        repo_url=read_options({"repo_url": repo_url}).repo_url,
        fail_on=fail_on,
        junit=junit,
    )
    refuse_overlap(output, setup.folder)
    _build(setup, lang or trees.language, Path(output))
    print_text(f"Open {Path(output, 'index.html')}, or serve the folder: python3 -m http.server -d {output}")


def _build(setup: Setup, language: str | None, output: Path) -> None:
    progress = Progress()
    # A standalone site has none of the pages that mkdocs.yml configures.
    snapshot = take_snapshot(replace(setup, host=None), Depth.PUBLISHED)
    refuse_exposed_files(setup, snapshot.report)
    if snapshot.report.failed:
        print_reports([snapshot.report])
        exit_with([snapshot.report])
    # Commands run without garbage collection, but rendering creates cycles. The model is kept out of collections.
    gc.freeze()
    gc.enable()
    with standalone_site(snapshot.tree, language) as site:
        # Imported here so that `context-tree --help` does not load MkDocs.
        from cg_plugin.plugin import SnapshotPlugin

        site.build(SnapshotPlugin(snapshot, progress), output)
