"""Run git in such a way that the user's configuration does not affect its output."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from cg_plugin.errors import UsageError
from cg_plugin.text import nfc

# These override the configuration values that would change the output that we parse.
_SETTINGS = (
    *("log.showSignature=false", "log.follow=false", "log.diffMerges=separate", "log.showRoot=true"),
    *(
        "diff.relative=false",
        f"diff.orderFile={os.devnull}",
        "color.ui=never",
        "i18n.logOutputEncoding=UTF-8",
    ),
)
# git sets these variables for a hook. They refer to the hook's repository and working folder, not ours.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
_FETCH_SECONDS = 120
# The files that belong to the tree when the tree's folder is the repository's root.
_TREE_FILES = ("**/bugs/**", "**/todos/**", "**/ideas/**", "**/index.md", "root_index.md")


class GitError(UsageError):
    """git is not installed, or a git command failed. The message is the first line of git's error output."""

    @property
    def is_no_repository(self) -> bool:
        """Whether git is not installed or the folder is in no repository. Both are normal situations."""
        return str(self).startswith(("git is not installed", "not a git repository"))


class Repository(NamedTuple):
    """A git repository, as seen from a folder inside it. That is usually the tree's folder."""

    folder: str
    # The path of `folder` from the repository's root. It ends in "/" unless it is empty.
    prefix: str
    # The commits whose parents are missing because the clone is shallow.
    shallow_commits: frozenset[str]
    # The git directory of this worktree.
    git_folder: Path
    # The git directory that all worktrees share.
    common_folder: Path
    # For a partial clone, the remote that has the missing objects and the clone's filter.
    partial_clone: tuple[str, str] | None

    @property
    def top(self) -> str:
        """The repository's top-level folder."""
        return os.path.normpath(os.path.join(self.folder, *[".."] * self.prefix.count("/")))

    def run(self, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] | None = None) -> bytes:
        return run(self.folder, *arguments, stdin=stdin, variables=variables)

    def run_text(
        self, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] | None = None
    ) -> str:
        """Run git and return its output as text, without surrounding whitespace."""
        return os.fsdecode(self.run(*arguments, stdin=stdin, variables=variables)).strip()

    def run_fields(self, *arguments: str) -> list[str]:
        """Run a git command that has `-z`, and return the NUL-separated fields of its output."""
        return [git_path(word.lstrip(b"\n")) for word in self.run(*arguments).split(b"\0") if word.strip()]

    def files(self, revision: str) -> dict[str, str]:
        """Map the path of each file in a revision to its blob hash. Paths are relative to `folder`."""
        lines = (
            line.partition(b"\t") for line in self.run("ls-tree", "-r", "-z", revision).split(b"\0") if line
        )
        return {os.fsdecode(path): header.split()[2].decode() for header, _, path in lines}

    def content(self, revision: str, path: str) -> bytes | None:
        """Return a file's content in a revision, or None if it is not there. `path` is relative to `folder`."""
        try:
            return self.run("cat-file", "blob", f"{revision}:./{path}")
        except GitError:
            return None

    @contextmanager
    def stream(self, *arguments: str, lines: Iterable[str]) -> Iterator[IO[bytes]]:
        """Run git on lines of input, and give its output as a file, because it may be too large for memory."""
        with tempfile.TemporaryFile() as output:
            run(self.folder, *arguments, stdin=_as_input_lines(lines), output=output)
            output.seek(0)
            yield output

    def blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """Return the content of each named object that exists. One git process reads them all."""
        return dict(self.each_blob(names))

    def each_blob(self, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yield each named object that exists with its content, one at a time."""
        wanted = self._fetched(names)
        with self.stream("cat-file", "--batch", "--buffer", lines=wanted) as output:
            for name in wanted:
                if len(header := output.readline().split()) == 3:
                    yield name, output.read(int(header[2]) + 1)[:-1]

    def blob_sizes(self, names: Iterable[str]) -> dict[str, int]:
        """Return the size of each named object that exists."""
        output = self.run_text("cat-file", "--batch-check", stdin=_as_input_lines(self._fetched(names)))
        return {row[0]: int(row[2]) for row in map(str.split, output.split("\n")) if len(row) == 3}

    def existing_commits(self, hashes: Iterable[str]) -> dict[str, str]:
        """Map each hash that leads to a commit on any branch to its full hash. It may be abbreviated, or a tag's."""
        requested = sorted(hashes)
        if not requested:
            return {}
        request = "".join(f"{name}^{{commit}}\n" for name in requested).encode()
        # Without this variable, a partial clone would ask its remote for each missing commit.
        output = self.run_text(
            "cat-file", "--batch-check", stdin=request, variables={"GIT_NO_LAZY_FETCH": "1"}
        )
        rows = zip(requested, map(str.split, output.split("\n")), strict=False)
        return {name: row[0] for name, row in rows if row[1:2] == ["commit"]}

    def _fetched(self, names: Iterable[str]) -> list[str]:
        wanted = list(dict.fromkeys(names))
        if self.partial_clone and wanted:
            self._fetch_missing(self.partial_clone[0], wanted)
        return wanted

    def _fetch_missing(self, remote: str, wanted: list[str]) -> None:
        """Fetch the blobs that a partial clone lacks in one request. git would fetch them one at a time."""
        present = self.run_text(
            "cat-file", "--batch-check=%(objectname)", "--batch-all-objects", "--unordered"
        )
        missing = set(wanted).difference(present.split())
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
                run(self.folder, *fetch, stdin=_as_input_lines(sorted(missing)), timeout=_FETCH_SECONDS)
        except GitError as error:
            raise GitError(
                f"this partial clone lacks old versions, and fetching them failed ({error})"
            ) from None


def environment() -> dict[str, str]:
    """Return this process's environment without the variables that tie git to one repository."""
    return {
        name: value
        for name, value in os.environ.items()
        if name not in _HOOK_VARIABLES and "_PATHSPECS" not in name
    }


def run(
    folder: str,
    *arguments: str,
    stdin: bytes = b"",
    variables: Mapping[str, str] | None = None,
    timeout: float | None = None,
    output: IO[bytes] | None = None,
) -> bytes:
    """Run git in `folder` and return its output, or raise GitError.

    `variables` are added to the environment. If `output` is given, the output is written there instead.
    """
    settings = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_FLUSH": "0"}
    env = environment() | settings | dict(variables or {})
    # This variable overrides the number of context lines that an option asks for.
    env.pop("GIT_DIFF_OPTS", None)
    command = ["git", "-C", folder, *(part for setting in _SETTINGS for part in ("-c", setting)), *arguments]
    try:
        process = subprocess.run(
            command,
            input=stdin,
            stdout=output or subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=env,
            timeout=timeout,
        )
    except OSError:
        raise GitError("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git did not finish in {timeout} seconds") from None
    if process.returncode:
        raise GitError(
            process.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        )
    return process.stdout or b""


def open_repository(folder: str) -> Repository:
    """Return the repository that contains `folder`, or raise GitError."""
    queries = (
        "--git-path",
        "shallow",
        "--git-path",
        "objects/pack",
        "--absolute-git-dir",
        "--git-common-dir",
        "--show-prefix",
    )
    shallow, packs, git_folder, common_folder, prefix, *_ = os.fsdecode(
        run(folder, "rev-parse", *queries)
    ).split("\n")
    shallow_commits = Path(folder, shallow).read_text().split() if Path(folder, shallow).is_file() else ()
    partial_clone = _promisor_remote(folder) if any(Path(folder, packs).glob("*.promisor")) else None
    return Repository(
        folder,
        prefix,
        frozenset(shallow_commits),
        Path(git_folder).resolve(),
        Path(folder, common_folder).resolve(),
        partial_clone,
    )


def outside_the_tree(repository: Repository) -> Sequence[str]:
    """Return pathspecs that match every file in the repository except the tree's."""
    if repository.prefix:
        return (":(top)", f":(top,exclude,literal){repository.prefix}")
    return (":(top)", *(f":(top,exclude,glob,icase){pattern}" for pattern in _TREE_FILES))


def literal(path: str) -> str:
    """Return the pathspec that matches exactly one path from the repository's root."""
    return f":(top,literal){path}"


def git_path(word: bytes) -> str:
    """Decode a path from git's output. The result is in NFC, with undecodable bytes replaced."""
    return nfc(os.fsdecode(word).encode(errors="replace").decode())


def _promisor_remote(folder: str) -> tuple[str, str] | None:
    """Return the name and the filter of the remote that a partial clone fetches from."""
    for line in os.fsdecode(run(folder, "config", "--list")).splitlines():
        name, _, value = line.partition("=")
        if name.startswith("remote.") and name.endswith(".partialclonefilter"):
            return name.removeprefix("remote.").rpartition(".")[0], value
    return None


def _as_input_lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
