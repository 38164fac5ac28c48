"""List the lines that a branch added and removed, by parsing `git diff`."""

from __future__ import annotations

import codecs
import re
from dataclasses import dataclass, field

from cg_plugin.git.repository import Repository, git_path, outside_the_tree

_PATCH_OPTIONS = ("--patch", "--unified=0", "--find-renames", "--no-prefix", "--no-ext-diff", "--no-textconv")
_HUNK_HEADER = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


@dataclass(slots=True)
class Line:
    """A line that was added or removed."""

    # The line number in the new file for an added line, and in the old file for a removed line.
    number: int
    # The line number in the new file. For a removed line, this is where it would have been.
    new_number: int


@dataclass(slots=True)
class Patch:
    """The changes to one file. `old` and `new` are its paths, relative to the repository's root."""

    old: str
    new: str
    added: list[Line] = field(default_factory=list)
    removed: list[Line] = field(default_factory=list)


def branch_patches(repository: Repository, base: str) -> list[Patch]:
    """Return the changes between the commit `base` and the working files, leaving out the tree's own files."""
    # `git diff` ignores a file whose timestamp alone changed. `git diff-index` would need a refreshed index.
    settings = (
        "-c",
        "diff.autoRefreshIndex=true",
        "-c",
        "diff.interHunkContext=0",
        "-c",
        "diff.submodule=short",
    )
    return _parse_patches(
        repository.run(*settings, "diff", *_PATCH_OPTIONS, base, "--", *outside_the_tree(repository))
    )


def _parse_patches(output: bytes) -> list[Patch]:
    patches: list[Patch] = []
    for text in re.split(rb"(?m)^diff --git ", output)[1:]:
        header, *hunks = re.split(rb"(?m)^(?=@@ -)", text)
        paths = [
            _parse_path(name)
            for name in re.findall(rb"(?m)^(?:---|\+\+\+|rename from|rename to) (.*?)\t?$", header)
        ]
        # A binary file or a mode change has no such lines, but the first line has the file's name twice.
        first_line = header.partition(b"\n")[0]
        paths = [name for name in paths if name != "/dev/null"] or [
            _parse_path(first_line[: len(first_line) // 2])
        ]
        patches.append(patch := Patch(paths[0], paths[-1]))
        for hunk in hunks:
            match = _HUNK_HEADER.match(hunk)
            assert match
            old, removed, new, added = (int(each or 1) for each in match.groups())
            patch.removed += (Line(number, max(new, 1)) for number in range(old, old + removed))
            patch.added += (Line(number, number) for number in range(new, new + added))
    return patches


def _parse_path(name: bytes) -> str:
    """Decode a path from a diff header, where git quotes names that have special characters."""
    return git_path(codecs.escape_decode(name[1:-1])[0] if name[:1] == b'"' else name)
