"""Find linked images outside the tree that the site does not publish.

The plugin never copies a file from outside the tree, so a page can show such an image only if the host site
or another tree publishes it.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from cg_plugin.errors import NoTreeError
from cg_plugin.files.patterns import matcher
from cg_plugin.model import Link, Tree
from cg_plugin.setup import Host, Setup
from cg_plugin.sources.loading import read_tree


def unpublished_pictures(tree: Tree, setup: Setup | None) -> list[Link]:
    """Return the links to images that exist but are not published. The parser reports missing images."""
    outside = [
        (link, path)
        for link in tree.sources.links
        if link.is_picture and link.file and link.file.startswith("../")
        if os.path.isfile(path := os.path.normpath(os.path.join(tree.sources.root, link.file)))
    ]
    if not (outside and setup and setup.host):
        return [link for link, _ in outside]
    published = {
        *_published_by_host(setup.host),
        *_published_by_other_trees(setup, [Path(path) for _, path in outside]),
    }
    return [link for link, path in outside if path not in published]


def _published_by_host(host: Host) -> Iterator[str]:
    """Yield the real paths of the host site's files, because `docs_dir` may contain symbolic links."""
    excluded = matcher(host.excluded)
    for top in host.folders:
        for folder, _, files in os.walk(top, followlinks=True):
            for path in (Path(folder, name) for name in files):
                if not excluded(path.relative_to(top).as_posix()):
                    yield os.path.realpath(path)


def _published_by_other_trees(setup: Setup, wanted: list[Path]) -> Iterator[str]:
    """Yield the attachments of each tree whose folder contains a wanted image.

    A tree publishes only the files that it links to, so such a tree has to be read.
    """
    for options in (each for each in setup.all_options if each.enabled):
        try:
            folder = Setup.find(options, setup.base).folder
        except NoTreeError:
            continue
        if any(path.is_relative_to(folder) for path in wanted):
            attached = read_tree(folder, options.exclude, options.encoding).sources.attachments
            yield from (str(folder / path) for path in attached)
