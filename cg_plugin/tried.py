"""What was tried in some files, or in those that a branch changes."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from cg_plugin.git.patches import branch_patches
from cg_plugin.git.repository import open_repository
from cg_plugin.model import Attempt, Item
from cg_plugin.proof.branch import Alarm, Branch
from cg_plugin.snapshot import Snapshot
from cg_plugin.sources.names import is_within
from cg_plugin.tree.code_paths import code_refs


class Tried(NamedTuple):
    item: Item
    attempt: Attempt
    # Those of its files that were asked about, as it names them.
    files: list[str]
    # For a branch: each file from the repository's root, with a line that the branch changed there.
    places: dict[str, int]
    alarm: Alarm | None = None


class Report(NamedTuple):
    title: str
    path: str


def tried_in(snapshot: Snapshot, wanted: Collection[str]) -> tuple[list[Tried], list[Report]]:
    """With the documents that name them. A file is known by all the names that it has had."""
    attempts: dict[int, Tried] = {}
    reports: dict[Report, None] = {}
    wanted = {*wanted, *(snapshot.code_paths.full_paths.get(path, path) for path in wanted)}
    for owner, attempt, ref in code_refs(snapshot.tree):
        if not any(_is_among(file, wanted) for file in (ref.file, *snapshot.code_paths.all_paths(ref))):
            continue
        if attempt and isinstance(owner, Item):
            attempts.setdefault(id(attempt), Tried(owner, attempt, [], {})).files.append(ref.path)
        else:
            reports[Report(owner.title, ref.location.path)] = None
    return list(attempts.values()), list(reports)


def tried_by_the_branch(snapshot: Snapshot, wanted: Collection[str]) -> list[Tried]:
    """Alarms first, and then what else was refuted in its files. With `wanted`, only in those."""
    setup, history = snapshot.setup, snapshot.history
    assert history.since
    git = open_repository(str(setup.folder))
    patches = [p for p in branch_patches(git, history.since.base) if not wanted or _is_among(p.new, wanted)]
    branch = Branch(git, history.since.base, patches, history)
    found = []
    for item, attempt in snapshot.tree.attempts():
        commits = history.commits.get((item.path, attempt.id))
        named = {
            setup.in_repository(snapshot.code_paths.recorded_path(ref)): ref.path for ref in attempt.code
        }
        alarm = branch.alarm(attempt, commits, list(named)) if commits else None
        if not alarm and attempt.status != "Refuted":
            continue
        # Its record says best what it was about. Its commits may have touched a changelog too.
        paths = named or {
            f.path: f.path for each in (commits.revisions if commits else ()) for f in each.files
        }
        changed = {written: patch for path, written in paths.items() if (patch := branch.patch_of(path))}
        places = {p.new: next((line.place for line in (*p.added, *p.removed)), 1) for p in changed.values()}
        if alarm or places:
            found.append(Tried(item, attempt, list(changed), alarm.places if alarm else places, alarm))
    return sorted(found, key=lambda each: (each.alarm is None, each.attempt.status == "Refuted"))


def _is_among(file: str, wanted: Collection[str]) -> bool:
    """A wanted path may be cut short, or be from another machine's trace."""
    return any(
        is_within(file, path)
        or file.endswith(f"/{path}")
        or ("/" in file and path.endswith(f"/{file}") and re.match("/|[A-Za-z]:/", path))
        for path in wanted
    )
