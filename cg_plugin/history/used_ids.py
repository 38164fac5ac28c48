"""Find the ids that are in use elsewhere in the repository, on other branches and in other worktrees."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from cg_plugin.errors import UsageError
from cg_plugin.files import names
from cg_plugin.git.repository import GitError, Repository, open_repository
from cg_plugin.history.log import PLAIN_LOG_OPTIONS

_RECORD_PATHSPECS = tuple(f":(glob,icase)**/{folder}/*.md" for folder in names.KIND_FOLDERS)
# The name of a file in each worktree's git directory. It lists every record that a command has created there.
_CREATED_RECORDS_FILE = "context-tree-records"


def used_ids(folder: str) -> set[str]:
    """Return the id of every record that a branch ever had in this tree, or that another worktree has now."""
    tips = ("--branches", "--remotes", "--ignore-missing", "HEAD", "MERGE_HEAD", "REBASE_HEAD", "refs/stash")
    added = ("--full-history", "--diff-filter=A", "--name-only", "--format=", *PLAIN_LOG_OPTIONS)
    try:
        git = open_repository(folder)
        committed = git.run_fields("log", *added, *tips, "--", *_RECORD_PATHSPECS)
        return set(map(names.stem, (*committed, *_in_other_worktrees(git), *_noted_by_other_worktrees(git))))
    except GitError as error:
        if error.is_no_repository:
            return set()
        raise UsageError(f"git cannot say which ids other branches have used: {error}.") from None


def note_new_records(folder: str, paths: Iterable[str]) -> None:
    """List new records in the git directory, so that other worktrees do not reuse their ids.

    A worktree in a container may be able to see the shared git directory but not this worktree's files.
    """
    records = list(filter(names.folder_kind, paths))
    # A sandbox may have made the git folder read-only.
    with suppress(GitError, OSError):
        git = open_repository(folder) if records else None
        if git and (git.common_folder / "worktrees").is_dir():
            with open(git.git_folder / _CREATED_RECORDS_FILE, "ab") as file:
                file.writelines(os.fsencode(f"{git.prefix}{path}\n") for path in records)


def _in_other_worktrees(git: Repository) -> Iterator[str]:
    """Yield the records that are on disk in the repository's other worktrees."""
    listed = git.run_text("worktree", "list", "--porcelain").split("\n")
    worktrees = (Path(line.removeprefix("worktree ")) for line in listed if line.startswith("worktree "))
    for worktree in (worktree for worktree in worktrees if worktree != Path(git.top)):
        for folder, subfolders, files in os.walk(worktree / git.prefix):
            subfolders[:] = [name for name in subfolders if not names.is_ignored(name)]
            yield from filter(names.folder_kind, (f"{Path(folder).name}/{name}" for name in files))


def _noted_by_other_worktrees(git: Repository) -> Iterator[str]:
    """Yield the records that other worktrees have listed with `note_new_records`."""
    for folder in {git.common_folder, *git.common_folder.glob("worktrees/*")} - {git.git_folder}:
        if (folder / _CREATED_RECORDS_FILE).is_file():
            paths = os.fsdecode((folder / _CREATED_RECORDS_FILE).read_bytes()).splitlines()
            yield from (path for path in paths if path.startswith(git.prefix))
