"""Find renamed files, so that a record that names an old path also applies to the new one."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from cg_plugin.git.repository import Repository, git_path, literal, outside_the_tree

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
    return _chains(zip(fields[1::3], fields[2::3], strict=True))


def names_before(repository: Repository, paths: Collection[str], since: str) -> dict[str, list[str]]:
    """Return the part of `later_names` that leads to these files, from the commits since a day, which may be "".

    Only the commits that added one of the files are compared for renames, which is much faster than comparing all.
    """
    exact_only = ["--find-renames=100%"] if repository.partial_clone else []
    fields = repository.run_fields("diff-index", *_RENAME_OPTIONS, "HEAD")
    # They are newest first.
    renames = list(zip(fields[1::3], fields[2::3], strict=True))
    pending = {*paths, *(old for old, new in renames if new in paths)}
    known = set(pending)
    while pending:
        request = "".join(f"{line}\n" for line in ("HEAD", "--", *map(literal, pending))).encode(
            errors="replace"
        )
        log = ("log", "--no-renames", "--diff-filter=A", "--format=%H", "--no-notes", "--no-patch", "--stdin")
        commits = repository.run(*log, *([f"--since={since}T00:00+14:00"] if since else []), stdin=request)
        compare = ("diff-tree", "--stdin", "-r", "--no-commit-id", *_RENAME_OPTIONS, *exact_only)
        fields = [git_path(each) for each in repository.run(*compare, stdin=commits).split(b"\0") if each]
        found = [(old, new) for old, new in zip(fields[1::3], fields[2::3], strict=True) if new in pending]
        renames += found
        pending = {old for old, _ in found} - known
        known |= pending
    return _chains(reversed(renames))


def _chains(renames: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Join renames, oldest first, into the later names of each path."""
    later: dict[str, list[str]] = {}
    # The earlier names of each file, keyed by its current name.
    earlier: dict[str, list[str]] = {}
    for old, new in renames:
        earlier[new] = [*earlier.pop(old, ()), old]
        for name in earlier[new]:
            later.setdefault(name, []).append(new)
    return later
