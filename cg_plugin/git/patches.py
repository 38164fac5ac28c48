"""The lines that a branch added and removed."""

from __future__ import annotations

import codecs
import re
from dataclasses import dataclass, field

from cg_plugin.git.repository import Repository, git_path, outside_the_tree

_PATCH = ("--patch", "--unified=0", "--find-renames", "--no-prefix", "--no-ext-diff", "--no-textconv")
_HUNK = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


@dataclass(slots=True)
class Line:
    # In the file that has it; and in the new file, where a removed line would stand.
    number: int
    place: int


@dataclass(slots=True)
class Patch:
    """Of one file. Paths are from the repository's root."""

    old: str
    new: str
    added: list[Line] = field(default_factory=list)
    removed: list[Line] = field(default_factory=list)


def branch_patches(repository: Repository, base: str) -> list[Patch]:
    """From a commit to the files on disk, outside the tree."""
    # `diff` leaves out a file that was only touched, where `diff-index` would need the index refreshed.
    settings = (
        "-c",
        "diff.autoRefreshIndex=true",
        "-c",
        "diff.interHunkContext=0",
        "-c",
        "diff.submodule=short",
    )
    return _patches(repository.run(*settings, "diff", *_PATCH, base, "--", *outside_the_tree(repository)))


def _patches(output: bytes) -> list[Patch]:
    patches: list[Patch] = []
    for text in re.split(rb"(?m)^diff --git ", output)[1:]:
        head, *hunks = re.split(rb"(?m)^(?=@@ -)", text)
        named = [
            _path(name) for name in re.findall(rb"(?m)^(?:---|\+\+\+|rename from|rename to) (.*?)\t?$", head)
        ]
        # A binary file, or a change of mode, has its name twice in the first line.
        first = head.partition(b"\n")[0]
        named = [name for name in named if name != "/dev/null"] or [_path(first[: len(first) // 2])]
        patches.append(patch := Patch(named[0], named[-1]))
        for hunk in hunks:
            match = _HUNK.match(hunk)
            assert match
            old, removed, new, added = (int(each or 1) for each in match.groups())
            patch.removed += (Line(number, max(new, 1)) for number in range(old, old + removed))
            patch.added += (Line(number, number) for number in range(new, new + added))
    return patches


def _path(name: bytes) -> str:
    return git_path(codecs.escape_decode(name[1:-1])[0] if name[:1] == b'"' else name)
