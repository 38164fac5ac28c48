"""Compare the tree's items with their versions at the merge base with another branch, for `--since`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from cg_plugin.errors import UsageError
from cg_plugin.files.patterns import Matcher, matcher
from cg_plugin.git.renames import later_names
from cg_plugin.git.repository import GitError, Repository, open_repository
from cg_plugin.history.identity import match_items
from cg_plugin.history.log import RECORD_PATHSPECS, is_record_path
from cg_plugin.history.old_items import parse_old_item
from cg_plugin.model import Item, Location, Tree
from cg_plugin.options import Options
from cg_plugin.sources.discover import source_of
from cg_plugin.sources.loading import read_tree
from cg_plugin.text import nfc

FETCH_HINT = (
    "Fetch the history with 'git fetch --unshallow' (GitHub Actions: fetch-depth: 0; GitLab: GIT_DEPTH: 0)."
)


class ItemVersions(NamedTuple):
    """An item at the merge base and now. `old` is None for a new item, and `new` is None for a deleted one."""

    old: Item | None
    new: Item | None


class BranchDiff(NamedTuple):
    """The differences between the merge base and the files on disk."""

    # The hash of the merge base.
    base: str
    # The items that differ. An old version that lay outside the tree's folder is given the current path.
    versions: list[ItemVersions]
    # Each old path with its later names. It is read only if a file has disappeared from an attempt's code index.
    renames: dict[str, list[str]]


def read_branch_diff(tree: Tree, ref: str, options: Options) -> BranchDiff:
    """Return how the tree differs from the merge base of HEAD and `ref`."""
    try:
        repository = open_repository(tree.sources.root)
        base = _merge_base(repository, ref)
        if tree.capabilities.has_record_files:
            versions = _versions_by_file(repository, base, tree, matcher(options.exclude_patterns))
        else:
            versions = _versions_of_whole_tree(repository, base, tree, options)
        has_lost_code_entry = any(
            _code_entries(old) - _code_entries(new) for old, new in versions if old and new
        )
        return BranchDiff(base, versions, later_names(repository) if has_lost_code_entry else {})
    except GitError as error:
        if error.is_no_repository:
            problem = f"needs the tree '{tree.sources.root}' to be in a git repository"
        else:
            problem = "cannot read the history"
        raise UsageError(f"--since {problem}: {error}.") from None


def _versions_by_file(repository: Repository, base: str, tree: Tree, excluded: Matcher) -> list[ItemVersions]:
    """Parse the old version of each record file that changed, and match it with a current item."""
    fields = repository.run_fields(
        "diff-index", "--raw", "-z", "--no-renames", "--no-abbrev", base, "--", *RECORD_PATHSPECS
    )
    blobs = {
        path: line.split()[2]
        for line, path in zip(fields[::2], fields[1::2], strict=True)
        if line[1:4] == "100"
    }
    contents, prefix = repository.blobs(blobs.values()), nfc(repository.prefix)
    existed = set(repository.run_fields("ls-tree", "-r", "-z", "--name-only", "--full-name", base))
    current_items = {prefix + nfc(item.path): item for item in tree.items}
    before = {
        path: item
        for path, blob in blobs.items()
        if is_record_path(path.removeprefix(prefix))
        and (path in current_items or not os.path.lexists(os.path.join(repository.top, path)))
        and (item := parse_old_item(path, contents.get(blob), tree.sources.encoding))
    }
    after = {path: item for path, item in current_items.items() if path in before or path not in existed}
    paired = match_items(before, after)
    for path, old in paired.items():
        before[old].location = Location(
            old.removeprefix(prefix) if old.startswith(prefix) else after[path].path, 1
        )
    versions = [ItemVersions(before.get(paired.get(path, "")), item) for path, item in after.items()]
    for path in sorted(before.keys() - paired.values()):
        tree_path = path.removeprefix(prefix)
        hidden = excluded(tree_path) or before[path].id in tree.sources.unknown_ids
        if path.startswith(prefix) and not hidden:
            before[path].location = Location(tree_path, 1)
            versions.append(ItemVersions(before[path], None))
    return versions


def _versions_of_whole_tree(
    repository: Repository, base: str, tree: Tree, options: Options
) -> list[ItemVersions]:
    """Read the whole tree as it was at `base`, and pair its items with the current ones by path."""
    folder = Path(tree.sources.root)
    may_read = source_of(folder).may_read
    blobs = {path: blob for path, blob in repository.files(base).items() if may_read(path)}
    contents = repository.blobs(blobs.values())
    overlay = dict.fromkeys(tree.sources.paths) | {path: contents.get(blob) for path, blob in blobs.items()}
    before = read_tree(
        folder, options.exclude, options.encoding, overlay, tree.sources.named_map
    ).items_by_path
    # If the current tree cannot be read at all, no item is known to be deleted.
    deleted = [old for path, old in before.items() if path not in tree.items_by_path and tree.items]
    return [
        *(ItemVersions(before.get(item.path), item) for item in tree.items),
        *(ItemVersions(old, None) for old in deleted),
    ]


def _code_entries(item: Item) -> set[tuple[str, str]]:
    return {(attempt.id, ref.file) for attempt in item.attempts for ref in attempt.code}


def _merge_base(repository: Repository, ref: str) -> str:
    hint = f" This clone is shallow. {FETCH_HINT}" if repository.shallow_commits else ""
    try:
        commit = (
            repository.run("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
        )
    except GitError:
        raise UsageError(
            f"--since: git cannot find the commit '{ref}'.{hint or ' Fetch it, or check its name.'}"
        ) from None
    try:
        return repository.run("merge-base", commit, "HEAD").decode().strip()
    except GitError:
        raise UsageError(f"--since: '{ref}' and HEAD have no commit in common here.{hint}") from None
