"""Read every commit of the current branch with its message and its files, and follow a file to its path today."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from cg_plugin.git.repository import Repository, git_path


class LoggedFile(NamedTuple):
    """A file that a commit changed. Paths are relative to the repository's root."""

    path: str
    # This differs from `path` if the commit renamed the file.
    old_path: str
    # The hashes of the file before and after the commit. A hash is "" where there is no file.
    old_blob: str
    new_blob: str


class LoggedCommit(NamedTuple):
    hash: str
    parents: list[str]
    # The author's date, as YYYY-MM-DD in the author's time zone.
    day: str
    author: str
    message: str
    # A merge has no files.
    files: list[LoggedFile]
    # Its place in the log. A commit comes after its parents, and otherwise in the order of the authors' dates.
    position: int


def read_commit_log(repository: Repository) -> list[LoggedCommit]:
    """Return the commits of the current branch, oldest first."""
    # To detect a file that was both renamed and edited, git would fetch the blobs that a partial clone lacks.
    renames = "--find-renames=100%" if repository.partial_clone else "--find-renames"
    output = repository.run(
        *("log", "--reverse", "--author-date-order", "-z", "--raw", "--no-abbrev", renames),
        *(
            "--ignore-submodules",
            "--no-notes",
            "--format=%H %aI %P%x00%an%x00%B",
            "--ignore-missing",
            "HEAD",
            "--",
        ),
    )
    commits: list[LoggedCommit] = []
    fields = iter(output.split(b"\0"))
    for field in filter(None, (each.lstrip(b"\n") for each in fields)):
        if field[:1] == b":":
            commits[-1].files.append(_read_file(field, fields))
            continue
        name, time, *parents = field.decode().split()
        author, message = (next(fields).decode(errors="replace") for _ in range(2))
        commits.append(LoggedCommit(name, parents, time[:10], author, message, [], len(commits)))
    return commits


def _read_file(header: bytes, fields: Iterator[bytes]) -> LoggedFile:
    _, _, old, new, status = header.decode().split()
    old_path = git_path(next(fields))
    path = git_path(next(fields)) if status.startswith("R") else old_path
    return LoggedFile(path, old_path, old if old.strip("0") else "", new if new.strip("0") else "")


class FileRenames:
    """The renames in a log. `present` has the paths of the last commit."""

    def __init__(self, commits: Sequence[LoggedCommit], present: Container[str]) -> None:
        self._present = present
        # For each old path, the position of each commit that renamed it, and the new path.
        self._renames: dict[str, list[tuple[int, str]]] = {}
        for commit in commits:
            for file in commit.files:
                if file.old_path != file.path:
                    self._renames.setdefault(file.old_path, []).append((commit.position, file.path))

    def last_path(self, path: str, position: int) -> str:
        """Return the path that a file of the commit at `position` has today, or had when it was deleted."""
        used: set[tuple[int, str]] = set()
        while renames := [each for each in self._renames.get(path, ()) if each not in used]:
            later = [each for each in renames if each[0] > position]
            if not later and path in self._present:
                break
            # A branch may go on using a path after the main branch has renamed it.
            position, path = later[0] if later else renames[-1]
            used.add((position, path))
        return path
