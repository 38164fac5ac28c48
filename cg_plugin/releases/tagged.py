"""Find the tags that are releases, and the first of them that has a fix."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from packaging.version import Version

from cg_plugin.files.names import is_within
from cg_plugin.git.remotes import repository_names
from cg_plugin.git.repository import Repository
from cg_plugin.git.tags import Tag, TaggedHistory, read_tags
from cg_plugin.releases.versions import NamedVersion, read_version
from cg_plugin.vocabulary import fold

# A package's folder is at most this deep, as in `libs/web/name`.
_MAX_PACKAGE_DEPTH = 3


class TaggedRelease(NamedTuple):
    name: str
    version: NamedVersion
    day: str
    # Releases are in the order of this value: the time of the commit, the version, and then the longer name.
    order: tuple[int, Version, int]


def release_tags(repository: Repository) -> dict[Tag, NamedVersion]:
    versions = {tag: version for tag in read_tags(repository) if (version := read_version(tag.name))}
    # Beside `v1.2.3`, a tag such as `v1` is one that is moved with every release.
    dotted = {each.package for each in versions.values() if len(each.version.release) > 1}
    return {
        tag: each
        for tag, each in versions.items()
        if len(each.version.release) > 1 or each.package not in dotted
    }


class TaggedReleases:
    """The releases of a repository that has some. git runs a fixed number of times."""

    def __init__(self, repository: Repository, versions: dict[Tag, NamedVersion]) -> None:
        self._folders = _package_folders(repository, versions.values())
        # Beside plain versions, a tag such as `python-3.12` is about something else than the project.
        if any(not each.package for each in versions.values()):
            names = set(map(fold, repository_names(repository)))
            versions = {
                tag: each
                for tag, each in versions.items()
                if not each.package
                or each.is_of_package
                or self.is_package(each.package)
                or fold(each.package) in names
            }
        self.history = TaggedHistory(repository, list(versions))
        self.by_tag = {
            tag: TaggedRelease(
                tag.name, each, tag.day, (self.history.time(tag), each.version, -len(tag.name))
            )
            for tag, each in versions.items()
        }
        self._first = {
            each.version.package: each.order
            for each in sorted(self.by_tag.values(), key=lambda each: each.order, reverse=True)
        }

    def is_package(self, name: str) -> bool:
        """Return whether the prefix of a tag is a part of the repository that is released on its own."""
        return name in self._folders

    def with_fix(self, commits: Sequence[str], paths: Sequence[str]) -> list[TaggedRelease] | None:
        """Return the releases that have these commits, oldest first. Return None if no tag is for their files.

        The first of the paths that lies in a package decides whose releases count.
        """
        by_path = (
            {
                name
                for name, folders in self._folders.items()
                if any(is_within(path, each) for each in folders)
            }
            for path in paths
        )
        packages = next(filter(None, by_path), set[str]())
        if not packages and self._first.keys() <= self._folders.keys():
            return None
        # The tags of the whole repository count for a package only until it got its own.
        own_since = min((self._first[name] for name in packages), default=None)
        found = (self.by_tag[tag] for tag in self.history.tags_with(commits))
        return sorted(
            (
                each
                for each in found
                if each.version.package in packages
                or (
                    each.version.package not in self._folders
                    and (not own_since or each.order[0] < own_since[0])
                )
            ),
            key=lambda each: each.order,
        )


def _package_folders(repository: Repository, versions: Collection[NamedVersion]) -> dict[str, list[str]]:
    """Return the folders of each package that is released on its own. Any other prefix names the whole project."""
    names = {each.package for each in versions} - {""}
    if not names:
        return {}
    listed = repository.run_fields("ls-tree", "-r", "-d", "-z", "--name-only", "--full-tree", "HEAD")
    by_name: dict[str, list[str]] = {}
    # A project often has a folder of its own name, as in `name/` or `src/name/`.
    is_alone = len({each.package for each in versions}) == 1
    for folder in (each for each in listed if each.count("/") < _MAX_PACKAGE_DEPTH):
        if not is_alone or ("/" in folder and not folder.startswith(("src/", "lib/"))):
            by_name.setdefault(folder.rpartition("/")[2].lower(), []).append(folder)
    marked = {each.package for each in versions if each.is_of_package}
    found = {}
    for name in names:
        last = name.rpartition("/")[2]
        # The folder of `plugin-maps` may be `maps`.
        folders = by_name.get(last) or (by_name.get(last.partition("-")[2], []) if name in marked else [])
        if folders or (name in marked and len(marked) > 1):
            found[name] = folders
    return found
