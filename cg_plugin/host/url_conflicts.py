"""Detect a host page that has the same URL as a tree page, before MkDocs empties the output folder."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from mkdocs.structure.files import File

from cg_plugin.host.mount import Mount, url_conflict_error


def refuse_url_conflicts(mounts: Sequence[Mount]) -> None:
    host_pages = [(mount, path) for mount in mounts for path in _host_pages(mount, mounts)]
    if not host_pages:
        return
    tree_destinations = {
        _destination(mount.source_uri(page.name), mount) for mount in mounts for page in mount.pages
    }
    for mount, path in host_pages:
        source = path.relative_to(mount.ownership.docs).as_posix()
        exclude_docs = mount.config.exclude_docs
        is_excluded = exclude_docs and exclude_docs.match_file(source)
        if _destination(source, mount) in tree_destinations and not is_excluded:
            raise url_conflict_error(path)


def _destination(source: str, mount: Mount) -> str:
    """Return the path, relative to the output folder, to which MkDocs would write a source file."""
    return File(source, None, "", mount.config.use_directory_urls).dest_uri


def _host_pages(mount: Mount, mounts: Sequence[Mount]) -> Iterator[Path]:
    """Yield the host pages whose URLs would be at or below the mount's URL."""
    ownerships = [other.ownership for other in mounts]
    tree_folders = {ownership.folder for ownership in ownerships}
    start = mount.ownership.docs / mount.options.mount
    paths = []
    # `context.md` has the same URL as `context/index.md`.
    if mount.options.mount and (sibling := start.with_name(f"{start.name}.md")).is_file():
        paths.append(sibling)
    for folder, subfolders, files in os.walk(start):
        subfolders[:] = [name for name in subfolders if Path(folder, name) not in tree_folders]
        paths += [Path(folder, name) for name in files if name.endswith((".md", ".html"))]
    for path in paths:
        if all(
            ownership.belongs_to_host(path.relative_to(ownership.folder).as_posix())
            for ownership in ownerships
            if path.is_relative_to(ownership.folder)
        ):
            yield path
