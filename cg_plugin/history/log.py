"""Read the commits that change a record, on both sides of every merge, and each version of each record.

git runs four times whatever the size of the tree, and three more times in a partial clone.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from cg_plugin.files import names
from cg_plugin.files.secrets import mask_secrets
from cg_plugin.git.repository import GitError, Repository, git_path
from cg_plugin.history.changes import Commit
from cg_plugin.history.commit_messages import Ancestor, read_ancestry

# These match in the whole repository, so that a record's history survives a rename of the tree's folder.
RECORD_PATHSPECS = tuple(f":(top,glob,icase)**/{folder}/*.md" for folder in names.KIND_FOLDERS)
# Options that make `git log` list a merge's files against each parent, and omit what settings may add.
PLAIN_LOG_OPTIONS = (
    "-m",
    "-z",
    "--no-renames",
    "--no-abbrev",
    "--no-notes",
    "--no-decorate",
    "--encoding=UTF-8",
)
# The subjects that git gives to a pull, and to a merge of the default branch into another one.
_UPSTREAM_MERGE = re.compile(
    r"Merge (?:remote-tracking )?branch '(?:(?:\S+[/:])?(?:main|master|trunk)'|(\S+)' of \S+ into \1$)"
)
_EMAIL_ADDRESS = re.compile(r"\S*@\S*")


class Step(NamedTuple):
    """A commit in the log, and the records that it changed."""

    commit: Commit
    # The nearest ancestors that are in the log. The first is on the branch whose reports people have read.
    parents: list[str]
    # The blob hash of each record that differs from a parent, or None if the file was deleted.
    edits: dict[str, str | None]


class Log(NamedTuple):
    """The raw history from git. It does not depend on the parsed tree, so both can be read at the same time."""

    repository: Repository
    # Parents come before their children. Otherwise, commits are ordered by author date.
    steps: list[Step]
    # The content of every version of every record, keyed by blob hash.
    blobs: dict[str, bytes]
    # All commits of the branch, including those that change no record.
    ancestry: dict[str, Ancestor]


def fetch_log(repository: Repository, authors: bool) -> Log:
    """Read the log of the current branch. Authors' names are kept only if `authors` is true."""
    if repository.partial_clone and "tree:" in repository.partial_clone[1]:
        raise GitError(
            "this clone is treeless, and git would fetch once for each commit. Use --filter=blob:none"
        )
    output = repository.run(
        *(
            "log",
            "--full-history",
            "--parents",
            "--author-date-order",
            "--reverse",
            "--raw",
            *PLAIN_LOG_OPTIONS,
        ),
        *("--format=%x01%H %aI %P%x01%aN%x01%s", "--ignore-missing", "HEAD", "--", *RECORD_PATHSPECS),
        f":(top,glob)**/{names.LEDGER}",
    )
    steps: list[Step] = []
    fields = iter(output.split(b"\0"))
    for field in fields:
        field = field.lstrip(b"\n")
        if field[:1] == b"\x01":
            header, author, subject = field[1:].decode(errors="replace").split("\x01", 2)
            name, time, *parents = header.split()
            if _UPSTREAM_MERGE.match(subject):
                parents.reverse()
            # A merge is printed once for each parent.
            if not steps or steps[-1].commit.hash != name:
                # Some people use their email address as their name, and it must not be published.
                public_name = mask_secrets(_EMAIL_ADDRESS.sub("", author))[0].strip() if authors else ""
                steps.append(Step(Commit(name, time, public_name or None, len(steps)), parents, {}))
        elif field[:1] == b":":
            _, mode, _, blob, _ = field.decode().split()
            path = git_path(next(fields))
            if path.rpartition("/")[2] == names.LEDGER:
                steps[-1] = steps[-1]._replace(commit=steps[-1].commit._replace(changes_ledger=True))
            elif is_record_path(path.removeprefix(repository.prefix)):
                steps[-1].edits[path] = blob if mode.startswith("100") else None
    blobs = repository.blobs(blob for step in steps for blob in step.edits.values() if blob)
    return Log(repository, steps, blobs, read_ancestry(repository))


@lru_cache(maxsize=65536)
def is_record_path(path: str) -> bool:
    return names.folder_kind(path) is not None and not names.PRIVATE.intersection(path.split("/"))
