"""Run git so that nobody's settings change what it prints."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cg_plugin.errors import UsageError
from cg_plugin.text import nfc

_SETTINGS = (
    *("log.showSignature=false", "log.follow=false", "log.diffMerges=separate", "log.showRoot=true"),
    *(
        "diff.relative=false",
        f"diff.orderFile={os.devnull}",
        "color.ui=never",
        "i18n.logOutputEncoding=UTF-8",
    ),
)
# A hook sets these for its own repository, relative to its own folder.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
_FETCH_SECONDS = 120
# Where a tree is the whole repository, what is its own.
_OWN = ("**/bugs/**", "**/todos/**", "**/ideas/**", "**/index.md", "root_index.md")


class GitError(UsageError):
    """git is absent, or refused. The message is its first line."""

    @property
    def is_ordinary(self) -> bool:
        """Whether there simply is no git, or no repository."""
        return str(self).startswith(("git is not installed", "not a git repository"))


class Repository(NamedTuple):
    folder: str
    # The tree's path from the repository's root, ending in "/" unless it is empty.
    prefix: str
    # Commits whose parents a shallow clone lacks.
    cut_off: frozenset[str]
    # This checkout's own part of .git.
    git_folder: Path
    # The part that all worktrees share.
    common_folder: Path
    # For a partial clone: the remote that has the rest, and its filter.
    partial: tuple[str, str] | None

    @property
    def top(self) -> str:
        return os.path.normpath(os.path.join(self.folder, *[".."] * self.prefix.count("/")))

    def run(self, *arguments: str, given: bytes = b"", variables: Mapping[str, str] | None = None) -> bytes:
        return run(self.folder, *arguments, given=given, variables=variables)

    def line(self, *arguments: str, given: bytes = b"", variables: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.run(*arguments, given=given, variables=variables)).strip()

    def paths(self, *arguments: str) -> list[str]:
        """The words that a command prints with `-z`."""
        return [git_path(word.lstrip(b"\n")) for word in self.run(*arguments).split(b"\0") if word.strip()]

    def files(self, revision: str) -> dict[str, str]:
        """The blob at each path from the tree's folder."""
        lines = (
            line.partition(b"\t") for line in self.run("ls-tree", "-r", "-z", revision).split(b"\0") if line
        )
        return {os.fsdecode(path): facts.split()[2].decode() for facts, _, path in lines}

    def content(self, revision: str, path: str) -> bytes | None:
        """Of one file, by its path from the tree's folder."""
        try:
            return self.run("cat-file", "blob", f"{revision}:./{path}")
        except GitError:
            return None

    def blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """The content of each object that exists, with one process for all."""
        wanted = list(dict.fromkeys(names))
        if self.partial and wanted:
            self._fetch(self.partial[0], wanted)
        output = self.run("cat-file", "--batch", "--buffer", given=_lines(wanted))
        found, position = {}, 0
        for name in wanted:
            end = output.index(b"\n", position)
            header, position = output[position:end].split(), end + 1
            if len(header) == 3:
                found[name] = output[position : position + int(header[2])]
                position += int(header[2]) + 1
        return found

    def _fetch(self, remote: str, wanted: list[str]) -> None:
        """Left to itself, git would fetch each missing blob on its own."""
        here = self.line("cat-file", "--batch-check=%(objectname)", "--batch-all-objects", "--unordered")
        missing = set(wanted).difference(here.split())
        quiet = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no")
        fetch = (
            "-c",
            "fetch.negotiationAlgorithm=noop",
            "fetch",
            *quiet,
            "--filter=blob:none",
            "--stdin",
            remote,
        )
        try:
            if missing:
                run(self.folder, *fetch, given=_lines(sorted(missing)), seconds=_FETCH_SECONDS)
        except GitError as error:
            raise GitError(
                f"this partial clone lacks old versions, and fetching them failed ({error})"
            ) from None


def environment() -> dict[str, str]:
    """Ours, less what ties git to one repository."""
    return {
        name: value
        for name, value in os.environ.items()
        if name not in _INHERITED and "_PATHSPECS" not in name
    }


def run(
    folder: str,
    *arguments: str,
    given: bytes = b"",
    variables: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> bytes:
    settings = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_FLUSH": "0"}
    env = environment() | settings | dict(variables or {})
    command = ["git", "-C", folder, *(part for setting in _SETTINGS for part in ("-c", setting)), *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=env, timeout=seconds)
    except OSError:
        raise GitError("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"no answer in {seconds} seconds") from None
    if done.returncode:
        raise GitError(
            done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        )
    return done.stdout


def open_repository(folder: str) -> Repository:
    asked = (
        "--git-path",
        "shallow",
        "--git-path",
        "objects/pack",
        "--absolute-git-dir",
        "--git-common-dir",
        "--show-prefix",
    )
    shallow, packs, own, common, prefix, *_ = os.fsdecode(run(folder, "rev-parse", *asked)).split("\n")
    cut_off = Path(folder, shallow).read_text().split() if Path(folder, shallow).is_file() else ()
    partial = _promisor(folder) if any(Path(folder, packs).glob("*.promisor")) else None
    return Repository(
        folder, prefix, frozenset(cut_off), Path(own).resolve(), Path(folder, common).resolve(), partial
    )


def outside_the_tree(repository: Repository) -> Sequence[str]:
    """For git: all files but the tree's."""
    own = [f":(top,exclude,literal){repository.prefix}"] if repository.prefix else []
    return (":(top)", *(own or (f":(top,exclude,glob,icase){each}" for each in _OWN)))


def git_path(word: bytes) -> str:
    """A path as git prints it, composed, and with no undecodable byte left in it."""
    return nfc(os.fsdecode(word).encode(errors="replace").decode())


def _promisor(folder: str) -> tuple[str, str] | None:
    for line in os.fsdecode(run(folder, "config", "--list")).splitlines():
        name, _, value = line.partition("=")
        if name.startswith("remote.") and name.endswith(".partialclonefilter"):
            return name.removeprefix("remote.").rpartition(".")[0], value
    return None


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
