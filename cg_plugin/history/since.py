"""The tree's items as they were where this branch left another."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from cg_plugin.errors import UsageError
from cg_plugin.git.renames import later_names
from cg_plugin.git.repository import GitError, Repository, open_repository
from cg_plugin.history.identity import pair
from cg_plugin.history.log import RECORDS, is_record_path
from cg_plugin.history.old_items import old_item
from cg_plugin.layouts.discover import source_of
from cg_plugin.layouts.loading import read_tree
from cg_plugin.model import Item, Location, Tree
from cg_plugin.options import Options
from cg_plugin.sources.patterns import Matcher, matcher
from cg_plugin.text import nfc

FETCH_HINT = (
    "Fetch the history with 'git fetch --unshallow' (GitHub Actions: fetch-depth: 0; GitLab: GIT_DEPTH: 0)."
)


class Versions(NamedTuple):
    """An item as it was and as it is. None where it did not exist, or no longer does."""

    old: Item | None
    new: Item | None


class Since(NamedTuple):
    # The merge base.
    base: str
    # Each item that differs from it. An old one has its path in the tree, or else today's.
    versions: list[Versions]
    # What `later_names` says. Asked for only if an attempt has lost a code entry.
    renames: dict[str, list[str]]


def read_since(tree: Tree, ref: str, options: Options) -> Since:
    """What differs from the merge base with `ref`."""
    try:
        repository = open_repository(tree.sources.root)
        base = _merge_base(repository, ref)
        if tree.capabilities.has_record_files:
            versions = _versions_by_file(repository, base, tree, matcher(options.exclude_patterns))
        else:
            versions = _versions_of_whole_tree(repository, base, tree, options)
        has_lost = any(_files(old) - _files(new) for old, new in versions if old and new)
        return Since(base, versions, later_names(repository) if has_lost else {})
    except GitError as error:
        needs = f"needs the tree '{tree.sources.root}' to be in a git repository" * error.is_ordinary
        raise UsageError(f"--since {needs or 'cannot read the history'}: {error}.") from None


def _versions_by_file(repository: Repository, base: str, tree: Tree, excluded: Matcher) -> list[Versions]:
    words = repository.paths("diff-index", "--raw", "-z", "--no-renames", "--no-abbrev", base, "--", *RECORDS)
    blobs = {
        path: line.split()[2]
        for line, path in zip(words[::2], words[1::2], strict=True)
        if line[1:4] == "100"
    }
    contents, prefix = repository.blobs(blobs.values()), nfc(repository.prefix)
    existed = set(repository.paths("ls-tree", "-r", "-z", "--name-only", "--full-name", base))
    today = {prefix + nfc(item.path): item for item in tree.items}
    before = {
        path: item
        for path, blob in blobs.items()
        if is_record_path(path.removeprefix(prefix))
        and (path in today or not os.path.lexists(os.path.join(repository.top, path)))
        and (item := old_item(path, contents.get(blob), tree.sources.encoding))
    }
    after = {path: item for path, item in today.items() if path in before or path not in existed}
    paired = pair(before, after)
    # With a new title and new symptoms, it is still held to a judged claim that it keeps.
    unpaired = (before.keys() - paired.values()) & (after.keys() - paired.keys())
    paired |= {path: path for path in unpaired if _judged(before[path]) & _judged(after[path])}
    for path, old in paired.items():
        before[old].location = Location(
            old.removeprefix(prefix) if old.startswith(prefix) else after[path].path, 1
        )
    versions = [Versions(before.get(paired.get(path, "")), item) for path, item in after.items()]
    for path in sorted(before.keys() - paired.values()):
        inside = path.removeprefix(prefix)
        hidden = excluded(inside) or before[path].id in tree.sources.unknown_ids
        if path.startswith(prefix) and not hidden:
            before[path].location = Location(inside, 1)
            versions.append(Versions(before[path], None))
    return versions


def _versions_of_whole_tree(
    repository: Repository, base: str, tree: Tree, options: Options
) -> list[Versions]:
    """Read the whole tree as it was at `base`, and pair its items with today's by path."""
    folder = Path(tree.sources.root)
    may_read = source_of(folder).may_read
    blobs = {path: blob for path, blob in repository.files(base).items() if may_read(path)}
    contents = repository.blobs(blobs.values())
    overlay = dict.fromkeys(tree.sources.paths) | {path: contents.get(blob) for path, blob in blobs.items()}
    before = read_tree(folder, options.exclude, options.encoding, overlay).items_by_path
    # If today's tree cannot be read at all, nothing is known to be gone.
    gone = [old for path, old in before.items() if path not in tree.items_by_path and tree.items]
    return [
        *(Versions(before.get(item.path), item) for item in tree.items),
        *(Versions(old, None) for old in gone),
    ]


def _judged(item: Item) -> set[str]:
    return {attempt.claim.text for attempt in item.attempts if attempt.claim and attempt.status}


def _files(item: Item) -> set[tuple[str, str]]:
    return {(attempt.id, ref.file) for attempt in item.attempts for ref in attempt.code}


def _merge_base(repository: Repository, ref: str) -> str:
    hint = f" This clone is shallow. {FETCH_HINT}" if repository.cut_off else ""
    try:
        commit = (
            repository.run("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
        )
    except GitError:
        raise UsageError(
            f"--since: git knows no commit '{ref}'.{hint or ' Fetch it, or check its name.'}"
        ) from None
    try:
        return repository.run("merge-base", commit, "HEAD").decode().strip()
    except GitError:
        raise UsageError(f"--since: '{ref}' and HEAD have no commit in common here.{hint}") from None
