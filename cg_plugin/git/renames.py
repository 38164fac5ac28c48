"""Find renamed files, so that a record that names an old path also applies to the new one."""

from __future__ import annotations

from cg_plugin.git.repository import Repository, outside_the_tree

_RENAME_OPTIONS = ("--find-renames", "--diff-filter=R", "--name-status", "-z")


def later_names(repository: Repository) -> dict[str, list[str]]:
    """Map each old path to the paths that the file had afterwards, oldest first.

    Paths are relative to the repository's root. Staged renames are included.
    """
    # To detect a file that was both renamed and edited, git would fetch the blobs that a partial clone lacks.
    exact_only = ["--find-renames=100%"] if repository.partial_clone else []
    log = (
        "log",
        "--reverse",
        "--topo-order",
        "--full-history",
        "--format=",
        "--no-notes",
        *_RENAME_OPTIONS,
        *exact_only,
        "HEAD",
    )
    pathspecs = ("--", *outside_the_tree(repository))
    fields = repository.run_fields(*log, *pathspecs) + repository.run_fields(
        "diff-index", *_RENAME_OPTIONS, "HEAD", *pathspecs
    )
    later: dict[str, list[str]] = {}
    # The earlier names of each file, keyed by its current name.
    earlier: dict[str, list[str]] = {}
    for old, new in zip(fields[1::3], fields[2::3], strict=True):
        earlier[new] = [*earlier.pop(old, ()), old]
        for name in earlier[new]:
            later.setdefault(name, []).append(new)
    return later
