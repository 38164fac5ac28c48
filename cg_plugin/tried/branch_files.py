"""What a branch changes in each file, without comments and formatting."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from cg_plugin.codebase.code_lines import is_distinctive, normalise, unformatted, without_comments
from cg_plugin.codebase.definitions import Definition, list_definitions
from cg_plugin.git.patches import Hunk, Patch
from cg_plugin.git.repository import Repository, outside_the_tree

# A larger file is data.
_MAX_BYTES = 2_000_000
# Stands for the line before the first and after the last one of a file.
FILE_EDGE = "\0"


class Version:
    """One version of a file. Its lists have an entry for every line, which is "" for a blank line or a comment."""

    def __init__(self, path: str, content: bytes) -> None:
        is_text = b"\0" not in content and len(content) <= _MAX_BYTES
        self.text = content.decode("utf-8-sig", "replace") if is_text else ""
        self.indented = without_comments(path, self.text)
        self.lines = list(map(normalise, self.indented))
        self.counts, self._path = Counter(self.lines), path

    @cached_property
    def definitions(self) -> list[Definition]:
        return list_definitions(self._path, self.text)

    @cached_property
    def unformatted(self) -> str:
        return unformatted(self.lines)

    @cached_property
    def _joined(self) -> str:
        return "\n".join(["", FILE_EDGE, *filter(None, self.indented), FILE_EDGE, ""])

    def count_run(self, indented: Sequence[str]) -> int:
        """Count how often these lines of code stand together, with exactly this text."""
        return self._joined.count("\n".join(["", *indented, ""]))

    def depth(self, index: int) -> int:
        return len(self.indented[index]) - len(self.indented[index].lstrip())

    def block_starts(self, index: int) -> Iterator[int]:
        """Yield the first lines of the blocks around a line, as its indentation shows them."""
        depth = self.depth(index)
        for each in range(index - 1, -1, -1):
            if self.lines[each] and self.depth(each) < depth:
                depth = self.depth(each)
                yield each

    def neighbours(self, index: int, reach: int) -> list[int]:
        """Return the indexes of up to `reach` lines of code on each side of a line."""
        above = [each for each in range(max(index - 8 * reach, 0), index) if self.lines[each]]
        below = [
            each for each in range(index + 1, min(index + 8 * reach, len(self.lines))) if self.lines[each]
        ]
        return [*above[-reach:], *below[:reach]]


class Edit(NamedTuple):
    """One place where a branch changes code. Lines that it only reorders or indents there are in neither list."""

    # The line number in the new file.
    line: int
    # Indexes into the old and the new version.
    lost: list[int]
    gained: list[int]
    # All the code that stands there now, without formatting.
    code: str
    # The three lines of code on each side of its start.
    surroundings: list[str]


class BranchFile:
    def __init__(self, patch: Patch, old: bytes, new: bytes) -> None:
        self.patch, self.path = patch, patch.new
        self.old, self.new = Version(patch.old, old), Version(patch.new, new)

    @cached_property
    def edits(self) -> list[Edit]:
        return [edit for hunk in self.patch.hunks if (edit := self._edit(hunk))]

    @cached_property
    def changes_code(self) -> bool:
        return self.old.unformatted != self.new.unformatted

    @cached_property
    def gained(self) -> set[int]:
        return {index for edit in self.edits for index in edit.gained}

    def keeps(self, line: str) -> bool:
        """Return whether the file still has a line's code as often as before, however it is wrapped or placed."""
        code = unformatted([line])
        return self.new.unformatted.count(code) >= self.old.unformatted.count(code)

    def _edit(self, hunk: Hunk) -> Edit | None:
        removed = _code_indexes(self.old, hunk.old_start, len(hunk.removed))
        added = _code_indexes(self.new, hunk.new_start, len(hunk.added))
        old, new = [self.old.lines[each] for each in removed], [self.new.lines[each] for each in added]
        if unformatted(old) == unformatted(new):
            return None
        lost, gained = Counter(old) - Counter(new), Counter(new) - Counter(old)
        return Edit(
            max(hunk.new_start, 1),
            [each for each in removed if lost[self.old.lines[each]]],
            [each for each in added if gained[self.new.lines[each]]],
            unformatted(new),
            [self.new.lines[each] for each in self.new.neighbours(max(hunk.new_start, 1) - 1, 3)],
        )


def _code_indexes(version: Version, start: int, length: int) -> list[int]:
    return [
        each for each in range(start - 1, min(start - 1 + length, len(version.lines))) if version.lines[each]
    ]


class Branch:
    """The working files, compared with the commit `base`. `git` is at the repository's root."""

    def __init__(
        self, git: Repository, base: str, patches: Sequence[Patch], untracked: Sequence[str]
    ) -> None:
        self.git, self.base = git, base
        self._patches = {name: patch for patch in patches for name in (patch.old, patch.new)}
        self._untracked, self._files = untracked, dict[str, BranchFile]()

    @property
    def paths(self) -> set[str]:
        """The old and the new paths of the files that it changes."""
        return set(self._patches)

    def load(self, paths: Iterable[str]) -> None:
        """Read these files with one git process, in preparation for `file`."""
        patches = {self._patches[path].new: self._patches[path] for path in paths if path in self._patches}
        names = {
            path: f"{self.base}:{patch.old}" for path, patch in patches.items() if path not in self._files
        }
        old = self.git.blobs(name for name in names.values() if "\n" not in name) if names else {}
        for path, name in names.items():
            self._files[path] = BranchFile(patches[path], old.get(name, b""), self._working_file(path))

    def file(self, names: Iterable[str]) -> BranchFile | None:
        """Return the branch's change to the file that has or had one of these names."""
        patch = next(filter(None, map(self._patches.get, names)), None)
        if patch:
            self.load([patch.new])
        return patch and self._files[patch.new]

    def files_like(self, path: str) -> list[BranchFile]:
        """Return the other changed or untracked files with the same suffix, to which code may have moved."""
        suffix = os.path.splitext(path)[1]
        paths = {each.new for each in self._patches.values() if each.new.endswith(suffix)} - {path}
        self.load(paths)
        for name in (each for each in self._untracked if each.endswith(suffix)):
            paths.add(name)
            if name not in self._files:
                content = self._working_file(name)
                whole = Hunk(0, [], 1, content.decode(errors="replace").split("\n"))
                self._files[name] = BranchFile(Patch(name, name, [whole]), b"", content)
        return [self._files[each] for each in sorted(paths)]

    def moved_lines(self, file: BranchFile) -> set[str]:
        """Return the lines that the branch takes out of a file and adds to another, together with a neighbour."""

        def pairs(version: Version, indexes: Iterable[int]) -> set[tuple[str, str]]:
            return set(pairwise(filter(is_distinctive, (version.lines[each] for each in indexes))))

        lost = pairs(file.old, (index for edit in file.edits for index in edit.lost))
        others = self.files_like(file.path) if lost else []
        return {
            line
            for other in others
            for pair in lost & pairs(other.new, sorted(other.gained))
            for line in pair
        }

    def _working_file(self, path: str) -> bytes:
        file = Path(self.git.folder, path)
        if file.is_symlink():
            return os.fsencode(file.readlink())
        return file.read_bytes() if file.is_file() else b""


def untracked_files(git: Repository) -> list[str]:
    """Return the files outside the tree that are neither tracked nor ignored, relative to the repository's root."""
    return git.run_fields(
        "ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--", *outside_the_tree(git)
    )
