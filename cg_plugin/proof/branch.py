"""Whether a branch undoes a confirmed fix, or makes a refuted attempt's change again."""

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

from cg_plugin.git.patches import Line, Patch
from cg_plugin.git.repository import GitError, Repository
from cg_plugin.history import History
from cg_plugin.history.commits import Commits, Revision
from cg_plugin.model import Attempt
from cg_plugin.proof.code_lines import code_lines, is_telling, unchanged
from cg_plugin.proof.regression_tests import is_test_file
from cg_plugin.sources.names import is_within

# How much of an attempt's change, by its characters, makes it the same change.
_SAME = 0.6


class Alarm(NamedTuple):
    what: Literal["undone", "repeated"]
    # Each file from the repository's root, with the first line of the branch's that it is about.
    places: dict[str, int]


class _Made(NamedTuple):
    """What an attempt did to one file, less what it only moved."""

    added: Counter[str]
    removed: Counter[str]
    # The file's lines before its first commit, and after its last.
    before: Sequence[str]
    after: Sequence[str]


class _Edit(NamedTuple):
    """What the branch does to the code of one file, less what it only lays out anew."""

    old: Sequence[str]
    new: Sequence[str]
    removed: list[tuple[Line, str]]
    added: list[tuple[Line, str]]


class Branch:
    def __init__(self, git: Repository, base: str, patches: Sequence[Patch], history: History) -> None:
        self._git, self._base, self._history = git._replace(folder=git.top, prefix=""), base, history
        self._patches = {name: patch for patch in patches for name in (patch.old, patch.new)}
        self._own = set(git.line("rev-list", f"{base}..HEAD").split())
        self._edit = cache(self._read_edit)

    def patch_of(self, path: str) -> Patch | None:
        """The branch's, of the file that once had this name."""
        return next(filter(None, map(self._patches.get, self._names(path))), None)

    def alarm(self, attempt: Attempt, commits: Commits, own_files: Sequence[str]) -> Alarm | None:
        """By its commits in the base, whatever the branch's messages name. A first commit made no fix."""
        revisions = [each for each in commits.revisions if each.parent and each.hash not in self._own]
        is_continued = any(each.hash in self._own for each in commits.revisions) and self._settles(attempt)
        if attempt.status is None or is_continued:
            return None
        paths = {file.path for each in revisions for file in each.files}
        # A commit may have done much else, such as raising a version. The code index says what was meant.
        indexed = {p for p in paths if any(is_within(n, f) for n in self._names(p) for f in own_files)}
        tests = set() if commits.how == "added" else set(filter(is_test_file, paths)) - indexed
        code = indexed or (set() if commits.how == "added" else paths - tests)
        if attempt.status == "Refuted":
            places = self._repeating(self._made(revisions, code))
            return Alarm("repeated", places) if places else None
        made = self._made(revisions, code | tests)
        hashes = [each.hash for each in revisions]
        places = {self._name(path): at for path in made for at in self._undoing(path, made[path], hashes)[:1]}
        if not places and not any(each.added for path, each in made.items() if not is_test_file(path)):
            # A fix that only took lines out is undone by putting them back.
            places = self._repeating(
                {path: each._replace(added=each.removed, removed=Counter()) for path, each in made.items()}
            )
        return Alarm("undone", places) if places else None

    def _names(self, path: str) -> Sequence[str]:
        return (path, *self._history.later_names.get(path, ()))

    def _name(self, path: str) -> str:
        return patch.new if (patch := self.patch_of(path)) else path

    def _settles(self, attempt: Attempt) -> bool:
        """Whether it is this branch that gives it its status."""
        for old, new in self._history.since.versions if self._history.since else ():
            if new and new.attempt(attempt.id) == attempt:
                earlier = old.attempt(attempt.id) if old else None
                return earlier is None or earlier.status != attempt.status
        return False

    def _made(self, revisions: Sequence[Revision], paths: set[str]) -> dict[str, _Made]:
        """Empty if the branch changes none of them."""
        if not any(map(self.patch_of, paths)):
            return {}
        files = [file for each in revisions for file in each.files if file.path in paths]
        blobs = self._git.blobs(blob for file in files for blob in file.blobs if blob)
        made = {}
        for path in sorted(paths):
            versions = [
                [code_lines(path, blobs.get(b, b"")) for b in f.blobs] for f in files if f.path == path
            ]
            before = Counter(line for old, _ in versions for line in old if is_telling(line))
            after = Counter(line for _, new in versions for line in new if is_telling(line))
            made[path] = _Made(after - before, before - after, versions[0][0], versions[-1][1])
        return made

    def _read_edit(self, path: str) -> _Edit:
        if not (patch := self.patch_of(path)):
            return _Edit([], [], [], [])
        file = Path(self._git.top, patch.new)
        content = (
            os.fsencode(file.readlink())
            if file.is_symlink()
            else file.read_bytes()
            if file.is_file()
            else b""
        )
        old = code_lines(patch.old, self._git.content(self._base, patch.old) or b"")
        new = code_lines(patch.new, content)
        removed = {line.number - 1: line for line in patch.removed if line.number <= len(old)}
        added = {line.number - 1: line for line in patch.added if line.number <= len(new)}
        kept_old: set[int] = set()
        kept_new: set[int] = set()
        # The lines that a hunk removes share the place where those that it adds begin.
        for place, hunk in groupby(removed, lambda at: removed[at].place):
            following = list(takewhile(added.__contains__, count(place - 1)))
            for before, after in unchanged(old, list(hunk), new, following):
                kept_old.update(before)
                kept_new.update(after)
        return _Edit(
            old,
            new,
            [(line, old[at]) for at, line in removed.items() if at not in kept_old and old[at]],
            [(line, new[at]) for at, line in added.items() if at not in kept_new and new[at]],
        )

    def _undoing(self, path: str, made: _Made, hashes: Sequence[str]) -> list[int]:
        """The places where it does."""
        patch, edit = self.patch_of(path), self._edit(path)
        if not made.added and not made.removed:
            return [line.place for line in patch.added] if patch and _reorders_back(made, edit) else []
        lost = _net(edit.removed, edit.added)
        gone = [(line, code) for line, code in edit.removed if made.added[code] and lost[code]]
        if gone:
            # Code that moves to another file takes a neighbour along.
            moved = {code for pair in _pairs(edit.removed) & self._arrivals(path) for code in pair}
            gone = [(line, code) for line, code in gone if code not in moved]
        # Where the file has such a line elsewhere too, git says whose each is.
        shared = {code for _, code in gone if edit.old.count(code) > made.added[code]}
        blamed = self._blame(path) if shared else {}
        return [line.place for line, code in gone if code not in shared or blamed.get(line.number) in hashes]

    def _arrivals(self, path: str) -> set[tuple[str, str]]:
        """Each two lines that the branch adds together, in a file of this one's kind."""
        ending = os.path.splitext(self._name(path))[1]
        edits = (self._edit(name) for name in self._patches if os.path.splitext(name)[1] == ending)
        return {pair for edit in edits for pair in _pairs(edit.added)}

    def _blame(self, path: str) -> dict[int, str]:
        with suppress(GitError):
            if patch := self.patch_of(path):
                output = self._git.run(
                    "blame", "--porcelain", "-w", "--ignore-revs-file=", self._base, "--", patch.old
                )
                rows = re.findall(rb"(?m)^([0-9a-f]{40,}) \d+ (\d+)", output)
                return {int(number): name.decode() for name, number in rows}
        return {}

    def _repeating(self, made: dict[str, _Made]) -> dict[str, int]:
        """By the lines that it added; or, if there are none, by those that it removed."""
        adds = any(each.added for each in made.values())
        places: dict[str, int] = {}
        same = whole = 0
        for path, each in made.items():
            edit, wanted = self._edit(path), each.added if adds else each.removed
            lines, others = (edit.added, edit.removed) if adds else (edit.removed, edit.added)
            done = _net(lines, others) & wanted
            same += sum(map(len, done.elements()))
            whole += sum(map(len, wanted.elements()))
            if done:
                places[self._name(path)] = next(line.place for line, code in lines if done[code])
        return places if same >= _SAME * whole else {}


def _net(lines: Sequence[tuple[Line, str]], others: Sequence[tuple[Line, str]]) -> Counter[str]:
    return Counter(code for _, code in lines) - Counter(code for _, code in others)


def _pairs(lines: Sequence[tuple[Line, str]]) -> set[tuple[str, str]]:
    return set(pairwise(code for _, code in lines if is_telling(code)))


def _reorders_back(made: _Made, edit: _Edit) -> bool:
    """For a fix that only changed the order of lines."""
    before, after, old, new = (
        list(filter(is_telling, each)) for each in (made.before, made.after, edit.old, edit.new)
    )
    differ = [at for at, (was, became) in enumerate(zip(before, after, strict=False)) if was != became]
    if not differ:
        return False
    wrong, right = (each[differ[0] : differ[-1] + 1] for each in (before, after))
    return _count(right, new) < _count(right, old) and _count(wrong, new) > _count(wrong, old)


def _count(run: list[str], lines: list[str]) -> int:
    return sum(lines[at : at + len(run)] == run for at, line in enumerate(lines) if line == run[0])
