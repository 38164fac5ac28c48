"""List the lines that a branch or a commit added and removed, by parsing git's patches."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from cg_plugin.git.repository import Repository, git_path, outside_the_tree

_PATCH_OPTIONS = ("--patch", "--unified=0", "--find-renames", "--no-prefix", "--no-ext-diff", "--no-textconv")
_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


@dataclass(slots=True)
class Line:
    """A line that was added or removed."""

    # The line number in the new file for an added line, and in the old file for a removed line.
    number: int
    # The line number in the new file. For a removed line, this is where it would have been.
    new_number: int


class Hunk(NamedTuple):
    """Adjacent lines that were replaced. If a side has no lines, its start is the number of the line above."""

    old_start: int
    removed: list[str]
    new_start: int
    added: list[str]


@dataclass
class Patch:
    """The changes to one file. `old` and `new` are its paths, relative to the repository's root."""

    old: str
    new: str
    hunks: list[Hunk]

    @cached_property
    def added(self) -> list[Line]:
        numbers = (hunk.new_start + offset for hunk in self.hunks for offset in range(len(hunk.added)))
        return [Line(number, number) for number in numbers]

    @cached_property
    def removed(self) -> list[Line]:
        return [
            Line(hunk.old_start + offset, max(hunk.new_start, 1))
            for hunk in self.hunks
            for offset in range(len(hunk.removed))
        ]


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


def commit_patches(repository: Repository, commits: Iterable[str]) -> Iterator[tuple[str, list[Patch]]]:
    """Yield each commit's hash with its changes, in the given order. One git process reads them all."""
    exact_only = ["--find-renames=100%"] if repository.partial_clone else []
    command = ("diff-tree", "--stdin", "--always", "--root", "-r", "--ignore-submodules", "--format=%x01%H")
    with repository.stream(*command, *_PATCH_OPTIONS, *exact_only, lines=commits) as output:
        lines: list[bytes] = []
        # Every line of a patch has a prefix, so only a commit's header begins with this byte.
        for line in chain(output, [b"\x01"]):
            if line[:1] == b"\x01" and lines:
                yield lines[0][1:].strip().decode(), _parse_patches(b"".join(lines))
                lines = []
            lines.append(line)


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
        patches.append(Patch(paths[0], paths[-1], list(map(_parse_hunk, hunks))))
    return patches


def _parse_hunk(text: bytes) -> Hunk:
    header, *lines = text.decode(errors="replace").split("\n")
    match = _HUNK_HEADER.match(header)
    assert match
    removed, added = ([line[1:].rstrip("\r") for line in lines if line[:1] == sign] for sign in "-+")
    return Hunk(int(match[1]), removed, int(match[2]), added)


def _parse_path(name: bytes) -> str:
    """Decode a path from a diff header, where git quotes names that have special characters."""
    return git_path(codecs.escape_decode(name[1:-1])[0] if name[:1] == b'"' else name)
