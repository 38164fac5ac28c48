"""Read the value of `set … code=`: paths, each perhaps with a summary."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cg_plugin.text import collapse_whitespace

_WORD = re.compile(r"(?:[^\s,，：]|[,，](?=\d))+")
_LOOKS_LIKE_PATH = re.compile(r".*[./]\S*[\w/]|\S+/")
_BEFORE_SUMMARY = re.compile(r"^[\s:：,，]*(?:[-–—] )?")
# A path may have this many words.
_MAX_WORDS = 12


def code_entries(text: str, code_root: Path) -> Iterator[tuple[str, str]]:
    """Yield each path and its summary. A line has one path and a summary, or several paths."""
    for line in filter(None, map(collapse_whitespace, text.split("\n"))):
        paths = list(_paths(re.sub(r"^[-*] ", "", line), code_root))
        if all(_LOOKS_LIKE_PATH.fullmatch(path) for path, _ in paths):
            yield from ((path, "") for path, _ in paths)
        else:
            yield paths[0][0], _BEFORE_SUMMARY.sub("", paths[0][1])


def _paths(line: str, code_root: Path) -> Iterator[tuple[str, str]]:
    """Divide a line into possible paths, and yield each with the rest of the line.

    Several words are one path if they are in backticks, or if a file has that name.
    """
    while first := _WORD.search(line):
        line = line[first.start() :]
        if quoted := re.match(r"`([^`]+)`:?", line):
            path, line = quoted[1], line[quoted.end() :]
        else:
            starts = [line[: word.end()] for word in _WORD.finditer(line[:1000])][:_MAX_WORDS]
            existing = (each for each in reversed(starts) if _exists(each, code_root))
            typed = next(existing, starts[0])
            path, line = typed.rstrip(":") or typed, line[len(typed) :]
        yield path, line


def _exists(typed: str, code_root: Path) -> bool:
    return os.path.lexists(code_root / re.sub(r"(?::[\d,-]*|::\S+)$", "", typed))
