"""Give a tree a long git history."""

from __future__ import annotations

import random
import re
import subprocess
from pathlib import Path


def commit_history(folder: Path, tree: str, commits: int) -> None:
    """Each commit changes one item, which goes through statuses and ends as the file on disk."""
    paths = sorted(path for path in (folder / tree).rglob("*.md"))
    items = [path for path in paths if path.parent.name in ("bugs", "todos", "ideas")]
    order = (items * (commits // len(items) + 1))[: commits - 1]
    random.Random(1).shuffle(order)
    left = {path: order.count(path) for path in items}
    stream = bytearray()

    def commit(number: int, files: dict[Path, bytes]) -> None:
        stream.extend(
            f"commit refs/heads/main\ncommitter Benchmark <> {1_750_000_000 + number * 6000} +0000\ndata 0\n".encode()
        )
        for path, content in files.items():
            stream.extend(
                f'M 644 inline "{path.relative_to(folder).as_posix()}"\ndata {len(content)}\n'.encode()
                + content
                + b"\n"
            )

    commit(0, {path: path.read_bytes() for path in paths if path not in left})
    for number, path in enumerate(order, 1):
        left[path] -= 1
        content = path.read_bytes()
        if left[path]:
            status = b"Proposed" if path.parent.name == "ideas" else (b"Open", b"InProgress")[left[path] % 2]
            content = (
                re.sub(rb"Status: \w+", b"Status: " + status, content, count=1)
                + b"\nDraft %d.\n" % left[path]
            )
        commit(number, {path: content})
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=folder, check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=bytes(stream), check=True)
