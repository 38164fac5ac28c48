"""The ids that are taken elsewhere in the repository: on other branches, and in other worktrees."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from cg_plugin.errors import UsageError
from cg_plugin.git.repository import GitError, Repository, open_repository
from cg_plugin.history.log import PLAIN
from cg_plugin.sources import names

_RECORDS = tuple(f":(glob,icase)**/{folder}/*.md" for folder in names.KIND_FOLDERS)
# In each worktree's own git folder: the path of every record that a command has created there.
_CREATED = "context-tree-records"


def used_ids(folder: str) -> set[str]:
    """Return the id of every record that a branch ever had in this tree, or that another worktree has now."""
    tips = ("--branches", "--remotes", "--ignore-missing", "HEAD", "MERGE_HEAD", "REBASE_HEAD", "refs/stash")
    added = ("--full-history", "--diff-filter=A", "--name-only", "--format=", *PLAIN)
    try:
        git = open_repository(folder)
        committed = git.paths("log", *added, *tips, "--", *_RECORDS)
        return set(map(names.stem, (*committed, *_in_other_worktrees(git), *_noted_by_other_worktrees(git))))
    except GitError as error:
        if error.is_ordinary:
            return set()
        raise UsageError(f"git cannot say which ids other branches have used: {error}.") from None


def note_new_records(folder: str, paths: Iterable[str]) -> None:
    """Tell the other worktrees of new records. A container may see the shared git folder, but not our files."""
    records = list(filter(names.folder_kind, paths))
    # A sandbox may have made the git folder read-only.
    with suppress(GitError, OSError):
        git = open_repository(folder) if records else None
        if git and (git.common_folder / "worktrees").is_dir():
            with open(git.git_folder / _CREATED, "ab") as file:
                file.writelines(os.fsencode(f"{git.prefix}{path}\n") for path in records)


def _in_other_worktrees(git: Repository) -> Iterator[str]:
    listed = git.line("worktree", "list", "--porcelain").split("\n")
    tops = (Path(line.removeprefix("worktree ")) for line in listed if line.startswith("worktree "))
    for top in (top for top in tops if top != Path(git.top)):
        for folder, below, files in os.walk(top / git.prefix):
            below[:] = [name for name in below if not names.is_ignored(name)]
            yield from filter(names.folder_kind, (f"{Path(folder).name}/{name}" for name in files))


def _noted_by_other_worktrees(git: Repository) -> Iterator[str]:
    for folder in {git.common_folder, *git.common_folder.glob("worktrees/*")} - {git.git_folder}:
        if (folder / _CREATED).is_file():
            paths = os.fsdecode((folder / _CREATED).read_bytes()).splitlines()
            yield from (path for path in paths if path.startswith(git.prefix))
