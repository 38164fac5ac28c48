"""The files that git saw renamed, so that what was said of an old name holds for the new one."""

from __future__ import annotations

from cg_plugin.git.repository import Repository, outside_the_tree

_RENAMED = ("--find-renames", "--diff-filter=R", "--name-status", "-z")


def later_names(repository: Repository) -> dict[str, list[str]]:
    """For each path from the repository's root, those that its file had afterwards, in order. git runs twice."""
    # To tell a renamed file that was also edited, git would fetch the versions that a partial clone lacks.
    exact = ["--find-renames=100%"] if repository.partial else []
    log = (
        "log",
        "--reverse",
        "--topo-order",
        "--full-history",
        "--format=",
        "--no-notes",
        *_RENAMED,
        *exact,
        "HEAD",
    )
    code = ("--", *outside_the_tree(repository))
    words = repository.paths(*log, *code) + repository.paths("diff-index", *_RENAMED, "HEAD", *code)
    later: dict[str, list[str]] = {}
    # The earlier names of each file, by its present one.
    earlier: dict[str, list[str]] = {}
    for old, new in zip(words[1::3], words[2::3], strict=True):
        earlier[new] = [*earlier.pop(old, ()), old]
        for name in earlier[new]:
            later.setdefault(name, []).append(new)
    return later
