"""A merge, rebase or cherry-pick that git has stopped in."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from cg_plugin.git.repository import GitError, Repository

# git's stages.
BASE, OURS, THEIRS = 1, 2, 3


class MergeState(NamedTuple):
    # The commit of each side. A squash or a stash does not say what theirs is.
    sides: dict[int, str]
    # In a rebase, the user's own work is what git calls theirs.
    is_rebase: bool
    # The stages that git has of each path that it could not merge, from the tree's folder.
    conflicts: dict[str, set[int]]

    @property
    def own(self) -> int:
        return THEIRS if self.is_rebase else OURS


def read_merge_state(repository: Repository) -> MergeState | None:
    conflicts: dict[str, set[int]] = {}
    for line in filter(None, repository.run("ls-files", "--unmerged", "-z").split(b"\0")):
        facts, _, path = line.partition(b"\t")
        conflicts.setdefault(os.fsdecode(path), set()).add(int(facts[-1:]))
    is_rebase = any((repository.git_folder / name).is_dir() for name in ("rebase-merge", "rebase-apply"))
    sides = {OURS: "HEAD"}
    # REBASE_HEAD may be left over from an old rebase.
    for name in ("CHERRY_PICK_HEAD", *["REBASE_HEAD"] * is_rebase, "MERGE_HEAD"):
        with suppress(GitError):
            sides[THEIRS] = repository.line("rev-parse", "--quiet", "--verify", name)
    return MergeState(sides, is_rebase, conflicts) if conflicts or is_rebase or THEIRS in sides else None
