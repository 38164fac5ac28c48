"""List the lines that a branch or a commit added and removed, by parsing git's patches."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from cg_plugin.git.repository import Repository, git_path, literal, outside_the_tree

# These leave nothing to the user's configuration.
_PATCH_OPTIONS = (
    *("--patch", "--find-renames", "-l1000", "--no-prefix", "--no-ext-diff", "--no-textconv", "--no-color"),
    *("--diff-algorithm=myers", "--indent-heuristic", "--inter-hunk-context=0", "--ignore-submodules"),
)
_SETTINGS = ("-c", "diff.suppressBlankEmpty=false", "-c", f"core.attributesFile={os.devnull}")
_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Hunk(NamedTuple):
    """Adjacent lines that were replaced. If a side has no lines, its start is the number of the line above."""

    old_start: int
    removed: list[str]
    new_start: int
    added: list[str]
    # The unchanged lines on each side, if they were asked for.
    above: Sequence[str] = ()
    below: Sequence[str] = ()


class Patch(NamedTuple):
    """The changes to one file. `old` and `new` are its paths, relative to the repository's root."""

    old: str
    new: str
    hunks: list[Hunk]


class FileDiff(NamedTuple):
    """The changes to one file as git prints them. Each hunk begins with its `@@` line."""

    old: str
    new: str
    hunks: list[bytes]

    def parsed(self) -> Patch:
        return Patch(self.old, self.new, [hunk for text in self.hunks for hunk in _parse_hunks(text)])


def branch_patches(repository: Repository, base: str, paths: Sequence[str] = ()) -> list[Patch]:
    """Return the changes between the commit `base` and the working files, in `paths` or else outside the tree."""
    # `git diff` ignores a file whose timestamp alone changed. `git diff-index` would need a refreshed index.
    command = (
        *_SETTINGS,
        "-c",
        "diff.autoRefreshIndex=true",
        "diff",
        "--unified=0",
        *_PATCH_OPTIONS,
        base,
        "--",
    )
    output = repository.run(*command, *(map(literal, paths) if paths else outside_the_tree(repository)))
    return [each.parsed() for each in _split_files(output)]


def commit_patches(
    repository: Repository, commits: Iterable[str], context: int = 0
) -> Iterator[tuple[str, list[Patch]]]:
    """Yield the changes of `commit_diffs`, parsed."""
    for name, diffs in commit_diffs(repository, commits, context):
        yield name, [each.parsed() for each in diffs]


def commit_diffs(
    repository: Repository, commits: Iterable[str], context: int
) -> Iterator[tuple[str, list[FileDiff]]]:
    """Yield each commit's hash with its changes, in the given order. One git process reads them all.

    The hash of a merge must be followed by a space and the parent to compare it with.
    """
    exact_only = ["--find-renames=100%"] if repository.partial_clone else []
    command = ("diff-tree", "--stdin", "--always", "--root", "-r", "--format=%x01%H", f"--unified={context}")
    with repository.stream(*_SETTINGS, *command, *_PATCH_OPTIONS, *exact_only, lines=commits) as output:
        lines: list[bytes] = []
        # Every line of a patch has a prefix, so only a commit's header begins with this byte.
        for line in chain(output, [b"\x01"]):
            if line[:1] == b"\x01" and lines:
                yield lines[0][1:].strip().decode(), _split_files(b"".join(lines))
                lines = []
            lines.append(line)


def _split_files(output: bytes) -> list[FileDiff]:
    files: list[FileDiff] = []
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
        files.append(FileDiff(paths[0], paths[-1], hunks))
    return files


def _parse_hunks(text: bytes) -> Iterator[Hunk]:
    """Parse one of git's hunks. If it has unchanged lines, it may join several of ours."""
    header, *lines = text.decode(errors="replace").split("\n")
    match = _HUNK_HEADER.match(header)
    assert match
    # For an empty side, git gives the line above.
    old, new = int(match[1]) + (match[2] == "0"), int(match[3]) + (match[4] == "0")
    lines = [line.rstrip("\r") for line in lines if line[:1] in (" ", "-", "+")]
    runs = [list(run) for _, run in groupby(lines, lambda line: line[0] == " ")]
    for index, run in enumerate(runs):
        removed, added, unchanged = ([line[1:] for line in run if line[0] == sign] for sign in "-+ ")
        if not unchanged:
            above = [line[1:] for line in runs[index - 1][-3:]] if index else []
            below = [line[1:] for each in runs[index + 1 : index + 2] for line in each[:3]]
            yield Hunk(old - (not removed), removed, new - (not added), added, above, below)
        old, new = old + len(removed) + len(unchanged), new + len(added) + len(unchanged)


def _parse_path(name: bytes) -> str:
    """Decode a path from a diff header, where git quotes names that have special characters."""
    return git_path(codecs.escape_decode(name[1:-1])[0] if name[:1] == b'"' else name)
