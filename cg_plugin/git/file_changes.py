"""Read the files that commits changed, with their contents, and merge versions of a file."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from cg_plugin.git.repository import GitError, Repository, outside_the_tree

EXECUTABLE, SYMLINK, SUBMODULE = "100755", "120000", "160000"
_NO_FILE = "000000"


class Blob(NamedTuple):
    """A version of a file, as a commit refers to it."""

    mode: str
    hash: str


class FileChange(NamedTuple):
    """One commit's change to one file. A version is None where there is no file, so a rename is two changes."""

    # The path is relative to the repository's root.
    path: str
    old: Blob | None
    new: Blob | None


def file_changes(repository: Repository, parents: Mapping[str, str]) -> dict[str, list[FileChange]]:
    """Return what each commit changed outside the tree.

    `parents` maps each commit to the one to compare it with. That may be "" for a commit that is not a merge.
    """
    request = "".join(f"{commit} {parent}".rstrip() + "\n" for commit, parent in parents.items()).encode()
    command = (
        "diff-tree",
        "--stdin",
        "--always",
        "--root",
        "-r",
        "-z",
        "--raw",
        "--no-renames",
        "--ignore-submodules",
    )
    fields = iter(repository.run(*command, "--", *outside_the_tree(repository), stdin=request).split(b"\0"))
    found: dict[str, list[FileChange]] = {}
    for field in filter(None, fields):
        if not field.startswith(b":"):
            changes = found[field.decode()] = []
            continue
        old_mode, new_mode, old, new, _ = field[1:].decode().split()
        changes.append(FileChange(os.fsdecode(next(fields)), _blob(old_mode, old), _blob(new_mode, new)))
    return found


def files_at(repository: Repository, revision: str) -> dict[str, Blob]:
    """Return every file and submodule of a revision, by its path from the repository's root."""
    rows = filter(None, repository.run("ls-tree", "-r", "-z", "--full-tree", revision).split(b"\0"))
    return {
        os.fsdecode(path): Blob(*header.decode().split()[::2])
        for header, path in (row.split(b"\t", 1) for row in rows)
    }


def contents_of(repository: Repository, changes: Iterable[FileChange]) -> dict[str, bytes]:
    """Return the content of every version in the changes, by its hash."""
    return repository.blobs(blob.hash for each in changes for blob in (each.old, each.new) if blob)


def merge_contents(repository: Repository, ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
    """Apply the change from `base` to `theirs` to `ours`. Return None if there is a conflict."""
    if ours == base:
        return theirs
    with tempfile.TemporaryDirectory(prefix="context-tree-") as folder:
        files = {Path(folder, "ours"): ours, Path(folder, "base"): base, Path(folder, "theirs"): theirs}
        for path, content in files.items():
            path.write_bytes(content)
        try:
            return repository.run("merge-file", "--stdout", "--quiet", *map(str, files))
        except GitError:
            return None


def are_on_branch(repository: Repository, commits: Iterable[str]) -> bool:
    """Return whether all the commits are in the history of HEAD."""
    request = "".join(f"{commit}^{{commit}}\n" for commit in commits).encode()
    try:
        # Without this variable, a partial clone would ask its remote for each missing commit.
        variables = {"GIT_NO_LAZY_FETCH": "1"}
        return not repository.run("rev-list", "-1", "^HEAD", "--stdin", stdin=request, variables=variables)
    except GitError:
        return False


def _blob(mode: str, name: str) -> Blob | None:
    return None if mode == _NO_FILE else Blob(mode, name)
