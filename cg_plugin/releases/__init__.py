"""Find the first release that has each fix: as `FixedIn:` says, or else from git's tags."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from packaging.version import Version

from cg_plugin.codebase.file_roles import is_product_source
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.model import CLOSED, Item
from cg_plugin.parse.values import is_blank, plain_value
from cg_plugin.proof.levels import current_fix
from cg_plugin.releases.tagged import TaggedReleases, release_tags
from cg_plugin.releases.versions import NamedVersion, read_version
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import natural, shorten

_NO_RELEASE = re.compile(
    r"(?i)unreleased|not (?:yet )?released.*|tb[ad]|n/?a|none|unknown|\W+|next(?: \w+)?|待定|未发布|下个版本"
)


class Release(NamedTuple):
    name: str
    # This is None for a written name such as "Spring update".
    version: NamedVersion | None
    # The day of its tag, or "" if it has no tag.
    day: str = ""

    @property
    def order(self) -> tuple[Version, tuple[str, str]]:
        return self.version.version if self.version else Version("0"), natural(self.name)


class Released(NamedTuple):
    """Where a fix is. `release` is None if it is known that no release has it yet."""

    release: Release | None
    # The name of an earlier pre-release that had it.
    pre_release: str | None = None


@dataclass(frozen=True)
class Releases:
    # This is keyed by the item's path. An item is missing if it is not fixed, or if its release is unknown.
    by_item: Mapping[str, Released] = field(default_factory=dict)

    def name_of(self, item: Item) -> str | None:
        found = self.by_item.get(item.path)
        return found.release.name if found and found.release else None


def read_releases(snapshot: Snapshot) -> Releases:
    """`snapshot` must have the history. git runs a fixed number of times."""
    fixed = [item for item in snapshot.tree.items if item.status in (*CLOSED, "Pending")]
    tagged = _tagged_releases(snapshot) if fixed and snapshot.history.branch_commits else None
    # A written `1.2` is the same release as the tag `v1.2.0`, and as another record's `V1.2`.
    known: dict[object, Release] = {}
    for each in sorted(tagged.by_tag.values(), key=lambda each: len(each.name)) if tagged else ():
        release = known[each.version[:2]] = Release(each.name, each.version, each.day)
        if tagged and not tagged.is_package(each.version.package):
            known["", each.version.version] = release
    by_item = {}
    for item in fixed:
        if written := _written_release(item):
            key = written.version[:2] if written.version else written.name.casefold()
            by_item[item.path] = Released(known.setdefault(key, written))
        elif tagged and item.kind == "bug" and (found := _first_tagged(snapshot, tagged, item)):
            by_item[item.path] = found
    return Releases(by_item)


def _tagged_releases(snapshot: Snapshot) -> TaggedReleases | None:
    with suppress(GitError):
        repository = open_repository(str(snapshot.setup.folder))
        if versions := release_tags(repository):
            return TaggedReleases(repository, versions)
    return None


def _written_release(item: Item) -> Release | None:
    """Return the release in `FixedIn:`. If it lists several, the lowest version is the first."""
    written = item.field("fixed_in")
    if not written or is_blank(written.value):
        return None
    text = re.sub(r"[(（].*?[)）]|^\[|\]$", "", LINK.sub(r"\2", written.value))
    names = filter(None, (plain_value(each).strip() for each in re.split(r"[,;，；、\n]| and | / ", text)))
    releases = [
        Release(shorten(name, 60), read_version(name)) for name in names if not _NO_RELEASE.fullmatch(name)
    ]
    return min(releases, key=lambda each: (not each.version, each.order), default=None)


def _first_tagged(snapshot: Snapshot, tagged: TaggedReleases, item: Item) -> Released | None:
    """Return the first release that has all of the current fix. A pre-release counts until a release follows it."""
    attempt = current_fix(item)
    commits = snapshot.history.commits.get((item.path, attempt.id)) if attempt else None
    if not commits or commits.missing:
        return None
    # A commit that only adds a test or a changelog entry is not needed for the fix to work.
    with_code = [
        each for each in commits.revisions if any(is_product_source(file.path) for file in each.files)
    ]
    revisions = with_code or commits.revisions
    files = [file for each in revisions for file in each.files]
    files.sort(
        key=lambda file: (is_product_source(file.path), (file.added or 0) + (file.removed or 0)), reverse=True
    )
    # The commits of other branches are a backport, unless they are in no tag and may have been squashed away.
    sides: dict[bool, list[str]] = {}
    for each in (each for each in revisions if each.hash in tagged.history):
        sides.setdefault(each.hash in snapshot.history.branch_commits, []).append(each.hash)
    by_side = [tagged.with_fix(hashes, [file.path for file in files]) for hashes in sides.values()]
    found = sorted((each for side in by_side for each in side or ()), key=lambda each: each.order)
    if not found:
        is_proven = by_side and None not in by_side and not snapshot.history.is_shallow
        return Released(None) if is_proven else None
    first = next((each for each in found if not each.version.version.is_prerelease), found[0])
    return Released(
        Release(first.name, first.version, first.day), None if first is found[0] else found[0].name
    )
