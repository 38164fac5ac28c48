"""Read files as they would be committed, where that differs from the files on disk."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from cg_plugin.files.reader import name_as_text
from cg_plugin.git.repository import GitError, Repository, open_repository

_FILE_MODES = ("100644", "100755")


def staged_overlay(folder: Path, encoding: str | None, only: str = ".") -> dict[str, bytes | None] | None:
    """Return the staged content of each file that differs on disk, with None for whatever is not staged.

    Paths are relative to `folder`, and `only` limits them. The result is None if nothing there is staged.
    """
    try:
        git = open_repository(str(folder))
    except GitError as error:
        raise GitError(f"--staged needs '{folder}' to be in a git repository: {error}.") from None
    variables = _commit_index_variables(git)

    def git_fields(*arguments: str) -> list[str]:
        output = git.run(*arguments, "-z", "--", f":(literal){only}", variables=variables)
        return os.fsdecode(output).split("\0")[:-1]

    if not git_fields("ls-files"):
        return None
    overlay: dict[str, bytes | None] = {
        path.rstrip("/"): None for path in git_fields("ls-files", "--others", "--directory")
    }
    # The pre-commit framework has already stashed unstaged edits, unless the user asked it to check them.
    changed = (
        [] if os.environ.get("PRE_COMMIT") else git_fields("diff", "--raw", "--relative", "--no-renames")
    )
    unmerged = {line.partition("\t")[2] for line in git_fields("ls-files", "--unmerged")}
    for header, path in zip(changed[::2], changed[1::2], strict=True):
        mode, *_, status = header.lstrip(":").split()
        if status == "A":
            # The file was added with `git add --intent-to-add`, so it will not be committed.
            overlay[path] = None
        elif mode in _FILE_MODES and path not in unmerged:
            overlay[path] = git.run("cat-file", "--filters", f":./{path}", variables=variables)
    return {
        "/".join(name_as_text(name, encoding) for name in path.split("/")): data
        for path, data in overlay.items()
    }


def _commit_index_variables(git: Repository) -> dict[str, str]:
    """Return the environment variable that selects the index being committed, if a hook was given one.

    `git commit -a` and `git commit PATH` run their hooks with a temporary index.
    """
    index = Path(git.top, os.environ.get("GIT_INDEX_FILE", "")).resolve()
    return {"GIT_INDEX_FILE": str(index)} if index.is_file() and index.parent == git.git_folder else {}


def read_staged(path: Path) -> bytes:
    """Return a file's staged content. For a file that is not staged, return its content on disk."""
    with suppress(GitError):
        if content := (staged_overlay(path.parent, None, only=path.name) or {}).get(path.name):
            return content
    return path.read_bytes()
