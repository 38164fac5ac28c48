"""Run git so that nobody's settings change what it prints."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_SETTINGS = ("log.showSignature=false", "log.follow=false", "diff.relative=false", "color.ui=never")
# A hook sets these for its own repository, relative to its own folder.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


class GitError(Exception):
    """git is absent, or refused. The message is its first line."""


class Repository(NamedTuple):
    folder: str
    # The tree's path from the repository's root, ending in "/" unless it is empty.
    prefix: str
    # Commits whose parents a shallow clone lacks.
    cut_off: frozenset[str]

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        return run(self.folder, *arguments, given=given)

    def blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """The content of each object that exists, with one process for all."""
        wanted = list(dict.fromkeys(names))
        output = self.run("cat-file", "--batch", "--buffer", given="".join(f"{n}\n" for n in wanted).encode())
        found, position = {}, 0
        for name in wanted:
            end = output.index(b"\n", position)
            header, position = output[position:end].split(), end + 1
            if len(header) == 3:
                found[name] = output[position : position + int(header[2])]
                position += int(header[2]) + 1
        return found


def run(folder: str, *arguments: str, given: bytes = b"") -> bytes:
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in _INHERITED and "_PATHSPECS" not in name
    }
    environment |= {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_FLUSH": "0"}
    command = ["git", "-C", folder, *(part for setting in _SETTINGS for part in ("-c", setting)), *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=environment, check=False)
    except OSError:
        raise GitError("git is not installed") from None
    if done.returncode:
        raise GitError(
            done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        )
    return done.stdout


def open_repository(folder: str) -> Repository:
    lines = os.fsdecode(run(folder, "rev-parse", "--git-path", "shallow", "--show-prefix")).split("\n")
    shallow = Path(folder, lines[0])
    return Repository(folder, lines[1], frozenset(shallow.read_text().split() if shallow.is_file() else ()))
