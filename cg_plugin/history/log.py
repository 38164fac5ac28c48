"""The commits that touch a record, on both sides of every merge, with each version that they made.

For this git runs four times whatever the size of the tree, and three more in a partial clone.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from cg_plugin.git.repository import GitError, Repository, git_path
from cg_plugin.history.changes import Commit
from cg_plugin.history.commit_messages import Ancestor, read_ancestry
from cg_plugin.sources import names
from cg_plugin.sources.secrets import mask_secrets

# From the repository's top, so that a record is followed to before its tree's folder was renamed.
RECORDS = tuple(f":(top,glob,icase)**/{folder}/*.md" for folder in names.KIND_FOLDERS)
# For `git log`: each commit's files, a merge's against each parent, and nothing that a setting adds.
PLAIN = ("-m", "-z", "--no-renames", "--no-abbrev", "--no-notes", "--no-decorate", "--encoding=UTF-8")
_ADDRESS = re.compile(r"\S*@\S*")


class Step(NamedTuple):
    commit: Commit
    # The nearest ancestors that are in the log.
    parents: list[str]
    # The blob at each path that differs from a parent's. None where there is no longer a file.
    edits: dict[str, str | None]


class Log(NamedTuple):
    """Everything that git is asked for. It needs no tree, and so can be fetched while one is read."""

    repository: Repository
    # A commit stands after its parents, and else in the order of their dates.
    steps: list[Step]
    blobs: dict[str, bytes]
    # Also the commits that touch no record.
    ancestry: dict[str, Ancestor]


def fetch_log(repository: Repository, authors: bool) -> Log:
    if repository.partial and "tree:" in repository.partial[1]:
        raise GitError(
            "this clone is treeless, and git would fetch once for each commit. Use --filter=blob:none"
        )
    output = repository.run(
        *("log", "--full-history", "--parents", "--author-date-order", "--reverse", "--raw", *PLAIN),
        *("--format=%x01%H %aI %P%x01%aN", "--ignore-missing", "HEAD", "--", *RECORDS),
    )
    steps: list[Step] = []
    words = iter(output.split(b"\0"))
    for word in words:
        word = word.lstrip(b"\n")
        if word[:1] == b"\x01":
            facts, _, author = word[1:].decode(errors="replace").partition("\x01")
            name, time, *parents = facts.split()
            # A merge is printed once for each parent.
            if not steps or steps[-1].commit.hash != name:
                # People do put their address where their name belongs.
                shown = mask_secrets(_ADDRESS.sub("", author))[0].strip() if authors else ""
                steps.append(Step(Commit(name, time, shown or None, len(steps)), parents, {}))
        elif word[:1] == b":":
            _, mode, _, blob, _ = word.decode().split()
            path = git_path(next(words))
            if is_record_path(path.removeprefix(repository.prefix)):
                steps[-1].edits[path] = blob if mode.startswith("100") else None
    blobs = repository.blobs(blob for step in steps for blob in step.edits.values() if blob)
    return Log(repository, steps, blobs, read_ancestry(repository))


@lru_cache(maxsize=65536)
def is_record_path(path: str) -> bool:
    return names.folder_kind(path) is not None and not names.PRIVATE.intersection(path.split("/"))
