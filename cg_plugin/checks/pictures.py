"""Pictures outside the tree. We never publish one, so a page can show it only if the site around us does."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from cg_plugin.errors import NoTreeError
from cg_plugin.layouts.loading import read_tree
from cg_plugin.model import Link, Tree
from cg_plugin.setup import Host, Setup
from cg_plugin.sources.patterns import matcher


def unpublished_pictures(tree: Tree, setup: Setup | None) -> list[Link]:
    """Those that exist. The reader has reported the others."""
    outside = [
        (link, path)
        for link in tree.sources.links
        if link.is_picture and link.file and link.file.startswith("../")
        if os.path.isfile(path := os.path.normpath(os.path.join(tree.sources.root, link.file)))
    ]
    if not (outside and setup and setup.host):
        return [link for link, _ in outside]
    published = {*_of_host(setup.host), *_of_other_trees(setup, [Path(path) for _, path in outside])}
    return [link for link, path in outside if path not in published]


def _of_host(host: Host) -> Iterator[str]:
    """By their real paths, since `docs_dir` may hold a symbolic link to the pictures."""
    excluded = matcher(host.excluded)
    for top in host.folders:
        for folder, _, files in os.walk(top, followlinks=True):
            for path in (Path(folder, name) for name in files):
                if not excluded(path.relative_to(top).as_posix()):
                    yield os.path.realpath(path)


def _of_other_trees(setup: Setup, wanted: list[Path]) -> Iterator[str]:
    """A tree publishes only what it links to. So one that holds a wanted picture has to be read."""
    for options in (each for each in setup.named if each.enabled):
        try:
            folder = Setup.find(options, setup.base).folder
        except NoTreeError:
            continue
        if any(path.is_relative_to(folder) for path in wanted):
            attached = read_tree(folder, options.exclude, options.encoding).sources.attachments
            yield from (str(folder / path) for path in attached)
