"""Compare a branch with the change that an attempt made, and find evidence that it undoes or repeats that change.

Editing, renaming, reformatting or moving an attempt's lines is normal work, and is no evidence.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from cg_plugin.codebase.code_lines import (
    is_distinctive,
    is_import,
    normalise,
    unformatted,
    without_comments,
    words,
)
from cg_plugin.git.patches import Hunk
from cg_plugin.tried.branch_files import FILE_EDGE, Branch, BranchFile, Edit

# The first line concerned in each file. Paths are relative to the repository's root.
Places = dict[str, int]

# "Most" of a change is this share of its characters.
_MOST = 0.6
# A line of this length is the attempt's own wherever it stands, if the file has it only once.
_UNMISTAKABLE_LENGTH = 25
# Code that is added within this many lines of a removal may be its replacement.
_NEARBY_LINES = 8


class _Step(NamedTuple):
    """One hunk of an attempt. Its lines keep their indentation, and have no comments and no blank lines."""

    above: list[str]
    removed: list[str]
    added: list[str]
    below: list[str]

    @property
    def before(self) -> list[str]:
        return self._in_context(self.removed)

    @property
    def after(self) -> list[str]:
        return self._in_context(self.added)

    def _in_context(self, lines: list[str]) -> list[str]:
        return [[FILE_EDGE, *self.above][-1], *lines, [*self.below, FILE_EDGE][0]]

    def reversed(self) -> _Step:
        return self._replace(removed=self.added, added=self.removed)


def _read_step(path: str, hunk: Hunk) -> _Step:
    def code(lines: Sequence[str]) -> list[str]:
        return [text for line in lines if (text := without_comments(path, line)[0])]

    return _Step(code(hunk.above), code(hunk.removed), code(hunk.added), code(hunk.below))


def _distinctive(lines: Iterable[str]) -> list[str]:
    return [line for line in map(normalise, lines) if is_distinctive(line)]


def _size(lines: Iterable[str]) -> int:
    return sum(map(len, lines))


class AttemptChange:
    """An attempt's hunks by file, each file with the branch's change to it, or with None if it has none."""

    def __init__(
        self, branch: Branch, files: Sequence[tuple[str, Sequence[Hunk], BranchFile | None]]
    ) -> None:
        self._branch = branch
        steps = [(file, _read_step(path, hunk)) for path, hunks, file in files for hunk in hunks]
        self._all_steps = [(file, step) for file, step in steps if step.removed != step.added]
        self._steps = [(file, step) for file, step in self._all_steps if file]
        # What the attempt only moved or reformatted is no part of its substance.
        real = [
            step
            for _, step in steps
            if unformatted(map(normalise, step.removed)) != unformatted(map(normalise, step.added))
        ]
        added = Counter(line for step in real for line in _distinctive(step.added))
        removed = Counter(line for step in real for line in _distinctive(step.removed))
        self._added, self._removed = added - removed, removed - added

    def undone(self) -> Places:
        """Return where the branch reverts the change, restores code that it replaced, or drops most of it."""
        if places := self._exactly([(file, step.reversed()) for file, step in self._all_steps]):
            return places
        restored = self._gained_in_place(self._removed)
        return {file.path: index + 1 for file, index in reversed(restored)} or self._dropped()

    def repeated(self) -> Places:
        """Return where the branch makes the change again, exactly or for the most part."""
        if places := self._exactly(self._all_steps):
            return places
        gained = self._gained_in_place(self._added)
        is_most = _size({file.new.lines[index] for file, index in gained}) >= _MOST * _size(self._added)
        return {file.path: index + 1 for file, index in reversed(gained)} if is_most else {}

    def touched(self) -> Places:
        """Return where the branch changes, moves or removes code that the attempt added."""
        lines = ((file, edit) for file, edit, own in self._edits_to_own_lines() if own)
        return {file.path: edit.line for file, edit in reversed(list(lines))}

    def is_near_an_edit(self) -> bool:
        """Return whether the branch changes code at a place that the attempt changed."""
        return any(_edits_near(file, step) for file, step in self._steps)

    def is_removed_with_its_feature(self) -> bool:
        """Return whether the branch removes the attempt's code, and everywhere with the code around it."""
        edits = [(file, edit, own) for file, edit, own in self._edits_to_own_lines() if own]
        return bool(edits) and all(
            self._removes_a_feature(file, edit, own) and self._gone(file, own, edit.line)
            for file, edit, own in edits
        )

    def _exactly(self, steps: Sequence[tuple[BranchFile | None, _Step]]) -> Places:
        """Return where the branch takes every one of the steps that it could. This sees order and indentation too."""
        possible = [(file, step) for file, step in steps if not file or file.old.count_run(step.before)]
        taken = [
            (file, step)
            for file, step in possible
            if file
            and file.new.count_run(step.before) < file.old.count_run(step.before)
            and file.new.count_run(step.after) > file.old.count_run(step.after)
        ]
        if len(taken) < len(possible) or not any(self._matters(file, step) for file, step in taken):
            return {}
        return {file.path: _line_of(file, step) for file, step in reversed(taken)}

    def _matters(self, file: BranchFile, step: _Step) -> bool:
        """Return False for a step that only moves code, or removes an import that nothing uses."""
        removed, added = list(map(normalise, step.removed)), list(map(normalise, step.added))
        if all(map(is_import, (*removed, *added))) and not added:
            return any(
                re.search(rf"\b{name}\b", file.new.text)
                for line in removed
                for name in re.findall(r"\w+", line)[-1:]
            )
        lost = list(filter(is_distinctive, removed))
        return bool(added or not lost or self._gone(file, lost, _line_of(file, step)))

    def _gained_in_place(self, wanted: Counter[str]) -> list[tuple[BranchFile, int]]:
        """Return the lines that the branch adds at the attempt's place and that are among the wanted ones."""
        found = []
        for file, step in self._steps:
            of_step = set(map(normalise, (*step.above, *step.removed, *step.added, *step.below)))
            lines = {line for line in _distinctive((*step.removed, *step.added)) if wanted[line]}
            for edit in file.edits:
                for index in (each for each in edit.gained if file.new.lines[each] in lines):
                    line = file.new.lines[index]
                    # In a new function or under a new condition, the line is new code of the same pattern.
                    blocks = {
                        file.new.lines[each] for each in file.new.block_starts(index) if each in edit.gained
                    }
                    if file.new.counts[line] <= file.old.counts[line] or blocks - of_step:
                        continue
                    old_neighbours = (file.new.lines[each] for each in _old_neighbours(file, edit, index))
                    if _shares_place(step, (*old_neighbours, *(file.old.lines[each] for each in edit.lost))):
                        found.append((file, index))
        return found

    def _dropped(self) -> Places:
        """Return where the branch removes most of what the attempt added, and puts nothing in its place."""
        places: Places = {}
        dropped: set[str] = set()
        for file, edit, own in self._edits_to_own_lines():
            is_replaced = _distinctive(file.new.lines[each] for each in edit.gained)
            if not own or is_replaced or self._removes_a_feature(file, edit, own):
                continue
            if gone := self._gone(file, own, edit.line):
                dropped |= gone
                places.setdefault(file.path, edit.line)
        return places if _size(dropped) >= _MOST * _size(self._added) else {}

    def _removes_a_feature(self, file: BranchFile, edit: Edit, own: Sequence[str]) -> bool:
        """Return whether an edit only removes code, and takes the code around the attempt's lines too."""
        if _distinctive(file.new.lines[each] for each in edit.gained):
            return False
        lost = {each for each in edit.lost if is_distinctive(file.old.lines[each])}
        own_indexes = lost & self._own_indexes[file]
        blocks = {start for each in own_indexes for start in file.old.block_starts(each)}
        is_mostly_other_code = _size(own) < _MOST * _size(file.old.lines[each] for each in lost)
        return is_mostly_other_code or bool(blocks & (lost - own_indexes))

    def _gone(self, file: BranchFile, lines: Sequence[str], line_number: int) -> set[str]:
        """Return those of some removed lines that the branch has neither moved nor written in other words nearby."""
        for edit in (each for each in file.edits if abs(each.line - line_number) <= _NEARBY_LINES):
            before = words(line for each in edit.lost if (line := file.old.lines[each]) not in lines)
            if (words(file.new.lines[each] for each in edit.gained) - before) & words(lines):
                return set()
        elsewhere, moved = [file.new.lines[each] for each in file.gained], self._branch.moved_lines(file)
        return {
            line
            for line in lines
            if not file.keeps(line) and line not in moved and not get_close_matches(line, elsewhere, 1, 0.7)
        }

    def _edits_to_own_lines(self) -> Iterator[tuple[BranchFile, Edit, list[str]]]:
        """Yield each edit of the attempt's files, with the attempt's lines that it takes away from there."""
        for file, indexes in self._own_indexes.items():
            for edit in file.edits:
                lines = (file.old.lines[each] for each in edit.lost if each in indexes)
                yield file, edit, [line for line in lines if unformatted([line]) not in edit.code]

    @cached_property
    def _own_indexes(self) -> dict[BranchFile, set[int]]:
        """The lines at the merge base that the attempt added. Their neighbours tell them from others like them."""
        found: dict[BranchFile, set[int]] = {}
        for file, step in self._steps:
            lines = list(map(normalise, (*step.above, *step.added, *step.below)))
            lost = {file.old.lines[index] for edit in file.edits for index in edit.lost}
            for position in range(len(step.above), len(step.above) + len(step.added)):
                if not self._added[line := lines[position]]:
                    continue
                if not file.old.counts[line]:
                    # The line has been edited since.
                    nearby = [file.old.lines[each] for edit in _edits_near(file, step) for each in edit.lost]
                    line = next(iter(get_close_matches(line, nearby, 1, 0.7)), line)
                if line in lost:
                    around = {*lines[max(position - 2, 0) : position], *lines[position + 1 : position + 3]}
                    found.setdefault(file, set()).update(_best_matches(file, line, around))
        return found


def _best_matches(file: BranchFile, line: str, around: set[str]) -> list[int]:
    """Return the indexes at which the old file has a line with the most of these lines around it, the nearest first."""
    old = file.old
    scores = {
        index: [
            len(around.intersection(old.lines[each] for each in old.neighbours(index, reach)))
            for reach in (1, 2)
        ]
        for index, each in enumerate(old.lines)
        if each == line
    }
    best = max(scores.values())
    is_unmistakable = len(scores) == 1 and (len(line) >= _UNMISTAKABLE_LENGTH or not around)
    return [index for index, score in scores.items() if score == best] if any(best) or is_unmistakable else []


def _edits_near(file: BranchFile, step: _Step) -> list[Edit]:
    return [edit for edit in file.edits if _shares_place(step, edit.surroundings)]


def _old_neighbours(file: BranchFile, edit: Edit, index: int) -> list[int]:
    """Return the unchanged lines near a line that the branch adds, or on each side of a small edit."""
    ends = (edit.gained[0], edit.gained[-1]) if len(edit.gained) <= 12 else (index,)
    return [each for end in ends for each in file.new.neighbours(end, 3) if each not in file.gained]


def _shares_place(step: _Step, lines: Iterable[str]) -> bool:
    """Return whether some lines stand where a step was made, because two of them are the step's own or its context."""
    markers = set(_distinctive((*step.above, *step.removed, *step.added, *step.below)))
    return len(markers.intersection(lines)) >= (2 if len(markers) > 3 else 1)


def _line_of(file: BranchFile, step: _Step) -> int:
    """Return the number of the line at which the branch takes a step."""
    changed = {line.strip() for line in (*step.removed, *step.added)}
    hunks = file.patch.hunks
    own = (each for each in hunks if changed.intersection(map(str.strip, (*each.removed, *each.added))))
    return max(next(own, hunks[0]).new_start, 1)
