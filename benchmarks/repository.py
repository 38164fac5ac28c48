"""Create a long git history for a generated tree."""

from __future__ import annotations

import random
import re
import subprocess
from pathlib import Path

from cg_plugin import load_tree


def commit_history(folder: Path, tree: str, commits: int) -> None:
    """Create a history in which each item changes status several times, and ends up as the file on disk.

    In each group of five commits, two are on main, two are on a branch, and one merges the branch. Each commit
    except the merge changes one item.
    """
    paths = sorted(path for path in (folder / tree).rglob("*.md"))
    items = [path for path in paths if path.parent.name in ("bugs", "todos", "ideas")]
    order = (items * (commits // len(items) + 1))[: commits // 5 * 4]
    random.Random(1).shuffle(order)
    edits_left = {path: order.count(path) for path in items}
    stream, last_mark = bytearray(), 0

    def commit(files: dict[Path, bytes], *parents: int) -> int:
        """Add a commit to the `git fast-import` stream, and return its mark."""
        nonlocal last_mark
        last_mark += 1
        timestamp = 1_750_000_000 + last_mark * 6000
        lines = [
            "commit refs/heads/main",
            f"mark :{last_mark}",
            f"committer Benchmark <> {timestamp} +0000",
            "data 0",
        ]
        lines += (f"{word} :{parent}" for word, parent in zip(("from", "merge"), parents, strict=False))
        stream.extend("".join(f"{line}\n" for line in lines).encode())
        for path, content in files.items():
            name = path.relative_to(folder).as_posix()
            stream.extend(f'M 644 inline "{name}"\ndata {len(content)}\n'.encode() + content + b"\n")
        return last_mark

    def next_version(path: Path) -> dict[Path, bytes]:
        edits_left[path] -= 1
        content = path.read_bytes()
        if edits_left[path]:
            status = (
                b"Proposed" if path.parent.name == "ideas" else (b"Open", b"InProgress")[edits_left[path] % 2]
            )
            content = (
                re.sub(rb"Status: \w+", b"Status: " + status, content, count=1)
                + b"\nDraft %d.\n" % edits_left[path]
            )
        return {path: content}

    main = commit({path: path.read_bytes() for path in paths if path not in edits_left})
    for start in range(0, len(order), 4):
        first, second, third, fourth = map(next_version, order[start : start + 4])
        ours, theirs = commit(second, commit(first, main)), commit(fourth, commit(third, main))
        main = commit(third | fourth, ours, theirs)
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=folder, check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=bytes(stream), check=True)


def commit_fixes(folder: Path, tree: str, cites: bool) -> None:
    """Create a commit for each attempt that changes the attempt's code files, and then commit the tree.

    If `cites` is true, each attempt gets a `Commit` field that names its commit.
    """
    attempts = [(item, each) for item, each in load_tree(folder / tree).attempts() if each.code]
    stream = ""
    for number, (_, attempt) in enumerate(attempts, 1):
        stream += f"commit refs/heads/main\ncommitter Benchmark <> {1_750_000_000 + number} +0000\ndata 0\n"
        text = "".join(f"line_{line} = {number * (line % 9 == 0)}\n" for line in range(60))
        stream += "".join(f"M 644 inline {ref.file}\ndata {len(text)}\n{text}\n" for ref in attempt.code)

    def git(*arguments: str, stdin: str = "") -> str:
        command = ["git", "-c", "user.name=Benchmark", "-c", "user.email=", *arguments]
        return subprocess.run(
            command, cwd=folder, input=stdin, text=True, capture_output=True, check=True
        ).stdout

    git("init", "-b", "main")
    git("fast-import", stdin=stream)
    git("checkout", "main", "--", ".")
    if cites:
        # Go backwards, so that an inserted line does not move the attempts that are still to be edited.
        for (item, attempt), name in zip(attempts[::-1], git("rev-list", "main").split(), strict=False):
            path = folder / tree / item.path
            lines = path.read_bytes().split(b"\n")
            lines.insert(attempt.location.line, f"Commit: {name[:9]}".encode())
            # The file may be a hard link into a tree that other cases use.
            path.unlink()
            path.write_bytes(b"\n".join(lines))
    git("add", ".")
    git("commit", "-m", "Tree")
