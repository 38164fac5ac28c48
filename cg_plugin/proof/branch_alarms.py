"""Detect whether a branch undoes a confirmed fix or repeats the change of a refuted attempt."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import count, groupby, pairwise, takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from cg_plugin.codebase.file_roles import is_test_file
from cg_plugin.files.names import is_within
from cg_plugin.git.patches import Line, Patch
from cg_plugin.git.repository import GitError, Repository
from cg_plugin.history import History
from cg_plugin.history.commits import AttemptCommits, Revision
from cg_plugin.model import Attempt
from cg_plugin.proof.code_lines import code_lines, is_distinctive, rewrapped_lines

# A branch repeats an attempt if it makes at least this fraction of its change, counted in characters.
_REPEAT_THRESHOLD = 0.6


class Alarm(NamedTuple):
    """A warning that the branch undoes or repeats an attempt's change."""

    what: Literal["undone", "repeated"]
    # The first line concerned in each file. Paths are relative to the repository's root.
    places: dict[str, int]


class _AttemptChange(NamedTuple):
    """The lines of code that an attempt added to one file and removed from it. Moved lines do not count."""

    added: Counter[str]
    removed: Counter[str]
    # The file's lines before the attempt's first commit and after its last.
    before: Sequence[str]
    after: Sequence[str]


class _BranchChange(NamedTuple):
    """The branch's change to the code of one file. Lines that were only reformatted do not count."""

    old: Sequence[str]
    new: Sequence[str]
    removed: list[tuple[Line, str]]
    added: list[tuple[Line, str]]


class BranchAnalyser:
    """Compares a branch's diff with the commits of earlier attempts."""

    def __init__(self, git: Repository, base: str, patches: Sequence[Patch], history: History) -> None:
        self._git, self._base, self._history = git._replace(folder=git.top, prefix=""), base, history
        self._patches = {name: patch for patch in patches for name in (patch.old, patch.new)}
        self._branch_commits = set(git.run_text("rev-list", f"{base}..HEAD").split())
        self._edit = cache(self._read_edit)

    def patch_of(self, path: str) -> Patch | None:
        """Return the branch's patch for the file that has or once had this path."""
        return next(filter(None, map(self._patches.get, self._all_names(path))), None)

    def alarm(self, attempt: Attempt, commits: AttemptCommits, indexed_files: Sequence[str]) -> Alarm | None:
        """Return an alarm if the branch undoes this confirmed attempt or repeats this refuted one.

        Only the attempt's commits before the branch count, whatever the branch's own messages name. A root
        commit is ignored, because it cannot be a fix. `indexed_files` are the files in the attempt's code
        index.
        """
        revisions = [
            each for each in commits.revisions if each.parent and each.hash not in self._branch_commits
        ]
        is_continued_here = any(each.hash in self._branch_commits for each in commits.revisions)
        if attempt.status is None or (is_continued_here and self._sets_status_of(attempt)):
            return None
        paths = {file.path for each in revisions for file in each.files}
        # A commit may have made unrelated changes, such as raising a version. The code index says which files
        # matter.
        indexed = {
            path
            for path in paths
            if any(is_within(name, file) for name in self._all_names(path) for file in indexed_files)
        }
        code, tests = indexed, set()
        if commits.found_by != "added":
            tests = set(filter(is_test_file, paths)) - indexed
            code = indexed or paths - tests
        if attempt.status == "Refuted":
            places = self._repeated_lines(self._attempt_changes(revisions, code))
            return Alarm("repeated", places) if places else None
        changes = self._attempt_changes(revisions, code | tests)
        hashes = [each.hash for each in revisions]
        places = {
            self._current_name(path): line
            for path in changes
            for line in self._undone_lines(path, changes[path], hashes)[:1]
        }
        if not places and not any(each.added for path, each in changes.items() if not is_test_file(path)):
            # A fix that only removed lines is undone by adding them back.
            places = self._repeated_lines(
                {path: each._replace(added=each.removed, removed=Counter()) for path, each in changes.items()}
            )
        return Alarm("undone", places) if places else None

    def _all_names(self, path: str) -> Sequence[str]:
        return (path, *self._history.later_names.get(path, ()))

    def _current_name(self, path: str) -> str:
        return patch.new if (patch := self.patch_of(path)) else path

    def _sets_status_of(self, attempt: Attempt) -> bool:
        """Return whether the attempt gets its current status on this branch."""
        assert self._history.since
        for old, new in self._history.since.versions:
            if new and new.attempt(attempt.id) == attempt:
                earlier = old.attempt(attempt.id) if old else None
                return earlier is None or earlier.status != attempt.status
        return False

    def _attempt_changes(self, revisions: Sequence[Revision], paths: set[str]) -> dict[str, _AttemptChange]:
        """Return what the commits changed in each of the files, or nothing if the branch changes none of them."""
        if not any(map(self.patch_of, paths)):
            return {}
        files = [file for each in revisions for file in each.files if file.path in paths]
        blobs = self._git.blobs(blob for file in files for blob in file.blobs if blob)
        changes = {}
        for path in sorted(paths):
            versions = [
                [code_lines(path, blobs.get(b, b"")) for b in f.blobs] for f in files if f.path == path
            ]
            before = Counter(line for old, _ in versions for line in old if is_distinctive(line))
            after = Counter(line for _, new in versions for line in new if is_distinctive(line))
            changes[path] = _AttemptChange(after - before, before - after, versions[0][0], versions[-1][1])
        return changes

    def _read_edit(self, path: str) -> _BranchChange:
        """Return the branch's change to a file, without comments and formatting."""
        if not (patch := self.patch_of(path)):
            return _BranchChange([], [], [], [])
        file = Path(self._git.top, patch.new)
        if file.is_symlink():
            content = os.fsencode(file.readlink())
        elif file.is_file():
            content = file.read_bytes()
        else:
            content = b""
        old = code_lines(patch.old, self._git.content(self._base, patch.old) or b"")
        new = code_lines(patch.new, content)
        removed = {line.number - 1: line for line in patch.removed if line.number <= len(old)}
        added = {line.number - 1: line for line in patch.added if line.number <= len(new)}
        kept_old: set[int] = set()
        kept_new: set[int] = set()
        # All lines that a hunk removes have the same `new_number`, which is where its added lines begin.
        for new_number, hunk in groupby(removed, lambda index: removed[index].new_number):
            following = list(takewhile(added.__contains__, count(new_number - 1)))
            for before, after in rewrapped_lines(old, list(hunk), new, following):
                kept_old.update(before)
                kept_new.update(after)
        return _BranchChange(
            old,
            new,
            [(line, old[index]) for index, line in removed.items() if index not in kept_old and old[index]],
            [(line, new[index]) for index, line in added.items() if index not in kept_new and new[index]],
        )

    def _undone_lines(self, path: str, change: _AttemptChange, hashes: Sequence[str]) -> list[int]:
        """Return the line numbers at which the branch undoes the attempt's change to one file."""
        patch, edit = self.patch_of(path), self._edit(path)
        if not change.added and not change.removed:
            return (
                [line.new_number for line in patch.added] if patch and _restores_order(change, edit) else []
            )
        net_removed = _net_lines(edit.removed, edit.added)
        undone = [(line, code) for line, code in edit.removed if change.added[code] and net_removed[code]]
        if undone:
            # A line counts as moved to another file if it reappears there together with a neighbouring line.
            moved = {
                code for pair in _consecutive_pairs(edit.removed) & self._added_pairs(path) for code in pair
            }
            undone = [(line, code) for line, code in undone if code not in moved]
        # If the file has the same line elsewhere too, `git blame` tells whether the attempt added this one.
        ambiguous = {code for _, code in undone if edit.old.count(code) > change.added[code]}
        blamed = self._blame(path) if ambiguous else {}
        return [
            line.new_number
            for line, code in undone
            if code not in ambiguous or blamed.get(line.number) in hashes
        ]

    def _added_pairs(self, path: str) -> set[tuple[str, str]]:
        """Return each pair of consecutive lines that the branch adds to files with the same extension as `path`."""
        extension = os.path.splitext(self._current_name(path))[1]
        edits = (self._edit(name) for name in self._patches if os.path.splitext(name)[1] == extension)
        return {pair for edit in edits for pair in _consecutive_pairs(edit.added)}

    def _blame(self, path: str) -> dict[int, str]:
        """Map each line number of the file at the merge base to the commit that wrote the line."""
        with suppress(GitError):
            if patch := self.patch_of(path):
                output = self._git.run(
                    "blame", "--porcelain", "-w", "--ignore-revs-file=", self._base, "--", patch.old
                )
                rows = re.findall(rb"(?m)^([0-9a-f]{40,}) \d+ (\d+)", output)
                return {int(number): name.decode() for name, number in rows}
        return {}

    def _repeated_lines(self, changes: dict[str, _AttemptChange]) -> dict[str, int]:
        """Return the first repeated line in each file, or nothing if the branch repeats too little of the change.

        The attempt's added lines are compared. If it added none, its removed lines are compared.
        """
        adds_lines = any(change.added for change in changes.values())
        places: dict[str, int] = {}
        repeated_size = total_size = 0
        for path, change in changes.items():
            edit, wanted = self._edit(path), change.added if adds_lines else change.removed
            lines, others = (edit.added, edit.removed) if adds_lines else (edit.removed, edit.added)
            repeated = _net_lines(lines, others) & wanted
            repeated_size += sum(map(len, repeated.elements()))
            total_size += sum(map(len, wanted.elements()))
            if repeated:
                places[self._current_name(path)] = next(
                    line.new_number for line, code in lines if repeated[code]
                )
        return places if repeated_size >= _REPEAT_THRESHOLD * total_size else {}


def _net_lines(lines: Sequence[tuple[Line, str]], others: Sequence[tuple[Line, str]]) -> Counter[str]:
    """Count the code in `lines` that is not cancelled out by the same code in `others`."""
    return Counter(code for _, code in lines) - Counter(code for _, code in others)


def _consecutive_pairs(lines: Sequence[tuple[Line, str]]) -> set[tuple[str, str]]:
    return set(pairwise(code for _, code in lines if is_distinctive(code)))


def _restores_order(change: _AttemptChange, edit: _BranchChange) -> bool:
    """Return whether the branch restores the order of lines that a fix only reordered."""
    before, after, old, new = (
        list(filter(is_distinctive, each)) for each in (change.before, change.after, edit.old, edit.new)
    )
    differ = [
        index
        for index, (old_line, new_line) in enumerate(zip(before, after, strict=False))
        if old_line != new_line
    ]
    if not differ:
        return False
    wrong, right = (each[differ[0] : differ[-1] + 1] for each in (before, after))
    loses_fixed_order = _count_occurrences(right, new) < _count_occurrences(right, old)
    gains_old_order = _count_occurrences(wrong, new) > _count_occurrences(wrong, old)
    return loses_fixed_order and gains_old_order


def _count_occurrences(run: list[str], lines: list[str]) -> int:
    """Count how often the consecutive lines `run` occur in `lines`."""
    return sum(lines[index : index + len(run)] == run for index, line in enumerate(lines) if line == run[0])
