"""Find the commits that changed some lines of a file."""

from __future__ import annotations

import re
from concurrent.futures import ThreadPoolExecutor

from cg_plugin.git.patches import branch_patches
from cg_plugin.git.repository import Repository


def commits_to_lines(repository: Repository, path: str, first: int, last: int) -> set[str]:
    """Return the commits that changed these lines of a file in HEAD. `path` is relative to the repository's folder.

    `git log -L` also finds changes that were overwritten since, and `git blame` follows code that came from another
    file.
    """
    log = ("log", "--no-patch", "--format=%H", "--no-notes", f"-L{first},{last}:{path}", "HEAD")
    blame = (
        "blame",
        "--porcelain",
        "-w",
        "-C",
        "--ignore-revs-file=",
        f"-L{first},{last}",
        "HEAD",
        "--",
        path,
    )
    with ThreadPoolExecutor() as pool:
        output = b"\n".join(pool.map(lambda command: repository.run(*command), (log, blame)))
    return {name.decode() for name in re.findall(rb"(?m)^[0-9a-f]{40,}\b", output)}


def line_in_head(repository: Repository, path: str, line: int) -> int:
    """Return the number that a line of a working file has in HEAD, or that of the nearest line if it is new."""
    shift = 0
    for hunk in (hunk for patch in branch_patches(repository, "HEAD", [path]) for hunk in patch.hunks):
        if line < hunk.new_start + (not hunk.added):
            break
        if line < hunk.new_start + len(hunk.added):
            return max(hunk.old_start, 1)
        shift += len(hunk.removed) - len(hunk.added)
    return line + shift
