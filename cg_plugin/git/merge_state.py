"""Read the state of a merge, rebase or cherry-pick that is in progress."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from cg_plugin.git.repository import GitError, Repository

# The stage numbers that git's index gives to the three versions of a conflicted file.
BASE, OURS, THEIRS = 1, 2, 3


class MergeState(NamedTuple):
    # The commit of each side, by stage. THEIRS is missing after a squash merge or a stash pop.
    sides: dict[int, str]
    # In a rebase, git calls the user's own work "theirs".
    is_rebase: bool
    # The stages in the index for each conflicted file. Paths are relative to the tree's folder.
    conflicts: dict[str, set[int]]

    @property
    def own_stage(self) -> int:
        """The stage that holds the user's own work."""
        return THEIRS if self.is_rebase else OURS


def read_merge_state(repository: Repository) -> MergeState | None:
    """Return the state of the operation in progress, or None if there is none."""
    conflicts: dict[str, set[int]] = {}
    for line in filter(None, repository.run("ls-files", "--unmerged", "-z").split(b"\0")):
        header, _, path = line.partition(b"\t")
        conflicts.setdefault(os.fsdecode(path), set()).add(int(header[-1:]))
    is_rebase = any((repository.git_folder / name).is_dir() for name in ("rebase-merge", "rebase-apply"))
    sides = {OURS: "HEAD"}
    for name in ("CHERRY_PICK_HEAD", "REBASE_HEAD", "MERGE_HEAD"):
        if name == "REBASE_HEAD" and not is_rebase:
            # It is left over from an earlier rebase.
            continue
        with suppress(GitError):
            sides[THEIRS] = repository.run_text("rev-parse", "--quiet", "--verify", name)
    return MergeState(sides, is_rebase, conflicts) if conflicts or is_rebase or THEIRS in sides else None
