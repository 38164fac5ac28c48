"""Find the commits that belong to each attempt, and the files that those commits changed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from cg_plugin.files import names
from cg_plugin.git.repository import GitError, Repository, git_path, outside_the_tree
from cg_plugin.history.log import Log
from cg_plugin.history.replay import Version
from cg_plugin.model import Attempt, Item, Tree
from cg_plugin.parse.citations import cited_commits, citing_attempts

# How an attempt's commits were found. "written": its `Commit:` field cites them. "named": their messages name
# the attempt. "added": the commit added the attempt or its `Commit:` field, and also changed its code.
# "same-change": they make the change that the attempt's proof tested.
FoundBy = Literal["written", "named", "added", "same-change"]
# An item's path and an attempt's id.
AttemptKey = tuple[str, str]
# The git modes of entries that have a blob. A submodule has none.
_BLOB_MODES = ("100644", "100755", "120000")


class ChangedFile(NamedTuple):
    # The path is relative to the repository's root.
    path: str
    # The line counts are None for a binary file, and in a partial clone.
    added: int | None
    removed: int | None
    is_deleted: bool
    # The blob hashes before and after the commit. A hash is "" where there is no file.
    blobs: tuple[str, str]


class Revision(NamedTuple):
    """A commit and the files that it changed."""

    hash: str
    day: str
    # The hash of the first parent.
    parent: str | None
    # The tree's own files are left out.
    files: list[ChangedFile]


class AttemptCommits(NamedTuple):
    """The commits of one attempt, oldest first."""

    revisions: list[Revision]
    found_by: FoundBy
    # The hashes of the commits that `Commit:` does not cite.
    inferred: frozenset[str]
    # The cited hashes that are not in the repository, and for which no replacement was found.
    missing: list[str]


def missing_commits(repository: Repository, tree: Tree) -> bool:
    """Return whether any `Commit:` field cites a commit that the repository does not have."""
    cited = {name for _, attempt in citing_attempts(tree) for _, name in cited_commits(attempt)}
    return len(repository.existing_commits(cited)) < len(cited)


def cited_attempt_commits(repository: Repository, tree: Tree) -> dict[AttemptKey, AttemptCommits]:
    """Return the commits that each attempt cites, without line counts. This reads no other commit."""
    cited = {
        (item.path, attempt.id): [name for _, name in citations]
        for item, attempt in citing_attempts(tree)
        if (citations := cited_commits(attempt))
    }
    full = repository.existing_commits({name for names in cited.values() for name in names})
    revisions = read_revisions(repository, set(full.values()), with_counts=False)
    return {
        key: AttemptCommits(
            sorted((revisions[full[name]] for name in hashes if name in full), key=lambda each: each.day),
            "written",
            frozenset(),
            [name for name in hashes if name not in full],
        )
        for key, hashes in cited.items()
    }


def find_commits(
    log: Log,
    tree: Tree,
    versions: Mapping[str, Version],
    named: Mapping[AttemptKey, list[str]],
    in_repository: Callable[[str], str],
) -> dict[AttemptKey, AttemptCommits]:
    """Return the commits of each attempt that has any. git runs twice, whatever the size of the tree.

    `named` has the commits whose messages name each attempt. `in_repository` converts a code path in a record
    to a path relative to the repository's root.
    """
    order = {name: position for position, name in enumerate(log.ancestry)}
    reachable = sorted(order)
    # For each attempt, the full hash of each cited commit, or None if that commit is not on this branch.
    cited = {
        (item.path, attempt.id): {name: _expand_hash(name, reachable) for _, name in citations}
        for item, attempt in citing_attempts(tree)
        if (citations := cited_commits(attempt))
    }
    on_this_branch = {full for hashes in cited.values() for full in hashes.values() if full}
    on_other_branches = log.repository.existing_commits(
        {name for hashes in cited.values() for name, full in hashes.items() if not full}
    )
    fully_resolved = {key for key, hashes in cited.items() if all(hashes.values())}
    recording = {
        (item.path, attempt.id): list(_recording_commits(versions[item.path], attempt))
        for item, attempt in tree.attempts()
        if attempt.code and item.path in versions and (item.path, attempt.id) not in fully_resolved
    }
    revisions = read_revisions(
        log.repository, on_this_branch.union(on_other_branches.values(), *named.values(), *recording.values())
    )

    def infer(key: AttemptKey, attempt: Attempt) -> tuple[FoundBy, list[str]]:
        """Return the commits whose messages name the attempt, or else the commit that recorded it."""
        if hashes := [name for name in named.get(key, ()) if revisions[name].files]:
            hashes = [name for name in hashes if len(log.ancestry[name].parents) < 2] or hashes
            hashes.sort(key=order.__getitem__)
            return "named", list(_without_reverts(revisions[name] for name in hashes))
        hashes = [
            name
            for name in recording.get(key, ())
            if _changes_indexed_code(revisions[name], attempt, in_repository)
        ]
        return "added", hashes[:1]

    def commits_of(item: Item, attempt: Attempt) -> AttemptCommits | None:
        key = item.path, attempt.id
        hashes = [full for full in cited.get(key, {}).values() if full]
        unresolved = [name for name, full in cited.get(key, {}).items() if not full]
        found_by, candidates = ("written", []) if key in fully_resolved else infer(key, attempt)
        inferred = frozenset(candidates).difference(hashes)
        missing = []
        if inferred:
            hashes += candidates
        else:
            found_by = "written"
            hashes += [on_other_branches[name] for name in unresolved if name in on_other_branches]
            missing = [name for name in unresolved if name not in on_other_branches]
        if not hashes and not missing:
            return None
        hashes = sorted(dict.fromkeys(hashes), key=lambda name: order.get(name, len(order)))
        return AttemptCommits([revisions[name] for name in hashes], found_by, inferred, missing)

    return {
        (item.path, attempt.id): commits
        for item, attempt in tree.attempts()
        if (commits := commits_of(item, attempt))
    }


def _expand_hash(prefix: str, sorted_hashes: list[str]) -> str | None:
    """Return the full hash that starts with `prefix`, if there is exactly one."""
    index = bisect_left(sorted_hashes, prefix)
    matches = [name for name in sorted_hashes[index : index + 2] if name.startswith(prefix)]
    return matches[0] if len(matches) == 1 else None


def _without_reverts(revisions: Iterable[Revision]) -> Iterator[str]:
    """Yield the commits' hashes, except for commits that only restore files to their state before the attempt."""
    original_blobs: dict[str, str] = {}
    for revision in revisions:
        if not all(
            any(file.blobs) and original_blobs.get(file.path) == file.blobs[1] for file in revision.files
        ):
            original_blobs = {file.path: file.blobs[0] for file in revision.files} | original_blobs
            yield revision.hash


def _recording_commits(version: Version, attempt: Attempt) -> Iterator[str]:
    """Yield the commit that last edited the attempt's `Commit:` field, then the commit that added the attempt."""
    changes = [change for change in version.changes if change.attempt == attempt.id]
    cited = [change for change in changes if change.event == "cited"]
    started = [change for change in changes if change.event == "attempt"]
    opened = [c for c in version.changes if c.event == "opened" and version.item.attempt(attempt.id)]
    return (change.commit.hash for change in (*cited[-1:], *(started[-1:] or opened[:1])) if change.commit)


def _changes_indexed_code(revision: Revision, attempt: Attempt, in_repository: Callable[[str], str]) -> bool:
    """Return whether the commit changed a file in the attempt's code index."""
    paths = [in_repository(ref.file) for ref in attempt.code]
    return any(path and names.is_within(file.path, path) for file in revision.files for path in paths)


def read_revisions(
    repository: Repository, hashes: Iterable[str], with_counts: bool = True
) -> dict[str, Revision]:
    """Read the date, the first parent and the changed files of each commit, with one git process."""
    request = "".join(f"{name}\n" for name in sorted(hashes)).encode()
    if not request:
        return {}

    def diff(*options: str) -> bytes:
        command = ("diff-tree", "--stdin", "--always", "--root", "-r", "-m", "-z", "--raw", *options)
        return repository.run(
            *command, "--format=%x01%H %aI %P", "--", *outside_the_tree(repository), stdin=request
        )

    output = None
    # To count lines, a partial clone would fetch each commit's files, and a mirror may lack the largest ones.
    if with_counts and not repository.partial_clone:
        with suppress(GitError):
            output = diff("--find-renames", "--numstat")
    output = output or diff("--find-renames=100%")
    found: dict[str, Revision] = {}
    for entry in output.split(b"\x01")[1:]:
        header, *fields = entry.split(b"\0")
        name, time, *parents = header.decode().split()
        # git prints a merge once for each parent. The oldest commit of a shallow clone appears to add every
        # file.
        if name not in found:
            files = [] if name in repository.shallow_commits else _parse_changed_files(iter(fields))
            found[name] = Revision(name, time[:10], next(iter(parents), None), files)
    return found


def _parse_changed_files(fields: Iterator[bytes]) -> list[ChangedFile]:
    """Parse one commit's `--raw` and `--numstat` output. Private files are left out."""
    files: dict[str, ChangedFile] = {}
    for field in filter(None, (each.lstrip(b"\n") for each in fields)):
        if field[:1] == b":":
            old_mode, new_mode, old, new, status = field[1:].decode().split()
            blobs = (old if old_mode in _BLOB_MODES else "", new if new_mode in _BLOB_MODES else "")
            if status.startswith("R"):
                # Skip the old path of a renamed file.
                next(fields)
            path = git_path(next(fields))
            files[path] = ChangedFile(path, None, None, status == "D", blobs)
            continue
        added, removed, name = field.split(b"\t", 2)
        if not name:
            # The old and the new path of a renamed file follow as separate fields.
            _, name = next(fields), next(fields)
        path = git_path(name)
        if added != b"-":
            files[path] = files[path]._replace(added=int(added), removed=int(removed))
    return [file for file in files.values() if not names.PRIVATE.intersection(file.path.split("/"))]
