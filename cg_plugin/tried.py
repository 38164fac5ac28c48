"""Find the attempts that concern given source files, or the files that a branch changes."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from cg_plugin.files.names import is_within
from cg_plugin.git.patches import branch_patches
from cg_plugin.git.repository import open_repository
from cg_plugin.model import Attempt, Item
from cg_plugin.proof.branch_alarms import Alarm, BranchAnalyser
from cg_plugin.snapshot import Snapshot
from cg_plugin.tree.code_paths import code_refs


class TriedAttempt(NamedTuple):
    """An attempt that concerns one of the requested files."""

    item: Item
    attempt: Attempt
    # The attempt's files that match the request, spelled as in the record.
    files: list[str]
    # For a branch, one changed line number in each file. Paths are relative to the repository's root.
    places: dict[str, int]
    alarm: Alarm | None = None


class MatchingDocument(NamedTuple):
    """A document that names one of the requested files."""

    title: str
    path: str


def tried_in(
    snapshot: Snapshot, wanted: Collection[str]
) -> tuple[list[TriedAttempt], list[MatchingDocument]]:
    """Return the attempts and the documents that name the `wanted` paths.

    A renamed file matches under every name that it has had.
    """
    attempts: dict[int, TriedAttempt] = {}
    documents: dict[MatchingDocument, None] = {}
    wanted = {*wanted, *(snapshot.code_paths.full_paths.get(path, path) for path in wanted)}
    for owner, attempt, ref in code_refs(snapshot.tree):
        if not any(_matches_any(file, wanted) for file in (ref.file, *snapshot.code_paths.all_paths(ref))):
            continue
        if attempt and isinstance(owner, Item):
            attempts.setdefault(id(attempt), TriedAttempt(owner, attempt, [], {})).files.append(ref.path)
        else:
            documents[MatchingDocument(owner.title, ref.location.path)] = None
    return list(attempts.values()), list(documents)


def tried_in_branch(snapshot: Snapshot, wanted: Collection[str]) -> list[TriedAttempt]:
    """Return the attempts that the branch undoes or repeats, then other refuted attempts in its files.

    If `wanted` is not empty, only those paths are considered.
    """
    setup, history = snapshot.setup, snapshot.history
    assert history.since
    git = open_repository(str(setup.folder))
    patches = [
        p for p in branch_patches(git, history.since.base) if not wanted or _matches_any(p.new, wanted)
    ]
    branch = BranchAnalyser(git, history.since.base, patches, history)
    found = []
    for item, attempt in snapshot.tree.attempts():
        commits = history.commits.get((item.path, attempt.id))
        recorded_paths = {
            setup.in_repository(snapshot.code_paths.recorded_path(ref)): ref.path for ref in attempt.code
        }
        alarm = branch.alarm(attempt, commits, list(recorded_paths)) if commits else None
        if not alarm and attempt.status != "Refuted":
            continue
        # Prefer the files that the record names. Its commits may have touched others too, such as a changelog.
        paths = recorded_paths
        if not paths and commits:
            paths = {file.path: file.path for revision in commits.revisions for file in revision.files}
        changed = {written: patch for path, written in paths.items() if (patch := branch.patch_of(path))}
        places = {
            p.new: next((line.new_number for line in (*p.added, *p.removed)), 1) for p in changed.values()
        }
        if alarm or places:
            found.append(TriedAttempt(item, attempt, list(changed), alarm.places if alarm else places, alarm))
    return sorted(found, key=lambda each: (each.alarm is None, each.attempt.status == "Refuted"))


def _matches_any(file: str, wanted: Collection[str]) -> bool:
    """Return whether a file matches any wanted path.

    A wanted path may be a folder, only the end of a path, or an absolute path from another machine's stack
    trace.
    """
    return any(
        is_within(file, path)
        or file.endswith(f"/{path}")
        or ("/" in file and path.endswith(f"/{file}") and re.match("/|[A-Za-z]:/", path))
        for path in wanted
    )
