"""Find the `exclude` patterns that match nothing. A mistyped one would publish what it was meant to hide."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cg_plugin.files import names
from cg_plugin.files.patterns import matcher
from cg_plugin.files.reader import Files, name_as_text
from cg_plugin.messages import Message
from cg_plugin.model import Location, Problem
from cg_plugin.options import ExcludePattern
from cg_plugin.text import nearest

REMEDY = Message(
    "unmatched-exclude.remedy",
    "Correct it or remove it. If the folder is absent in some checkouts, give the pattern 'optional: true'.",
)


def unmatched_patterns(
    exclude: Sequence[ExcludePattern], files: Files, items: Iterable[str]
) -> dict[str, str | None]:
    """Return each required pattern that matches nothing, with a suggested correction or None.

    `items` has the paths of the items, which need not have files of their own.
    """
    required = [entry.pattern for entry in exclude if not entry.optional]
    if not required:
        return {}
    on_disk = list(_paths_on_disk(files))
    paths = [*on_disk, *items, *(path for path, data in files.overlay.items() if data is not None)]
    # git leaves a renamed folder behind if it has ignored files, so only a file that could be published counts.
    publishable = [path for path in paths if not path.endswith("/") and not _is_ignored(path)]
    return {
        pattern: _suggestion(pattern, on_disk)
        for pattern in required
        if not any(map(matcher([pattern.removeprefix("!")]), paths if _is_ignored(pattern) else publishable))
    }


def unmatched_problem(at: Location, pattern: str, suggestion: str | None) -> Problem:
    message = Message(
        "unmatched-exclude", "The 'exclude' pattern '{pattern}' matches nothing in the tree.", pattern=pattern
    )
    if not suggestion:
        return Problem(at, message, REMEDY)
    remedy = Message(
        "unmatched-exclude.suggestion.remedy",
        "Did you mean '{suggestion}'? {remedy}",
        suggestion=suggestion,
        remedy=REMEDY,
    )
    return Problem(at, message, remedy)


def _paths_on_disk(files: Files) -> Iterator[str]:
    """List the tree's files and folders, including excluded and ignored ones. A folder's path ends in a slash."""
    for folder, subfolders, file_names in os.walk(files.root):
        prefix = "".join(
            f"{name_as_text(name, files.encoding)}/" for name in Path(folder).relative_to(files.root).parts
        )
        paths = {
            name: prefix + name_as_text(name, files.encoding) for name in sorted((*subfolders, *file_names))
        }
        paths = {name: path for name, path in paths.items() if files.overlay.get(path, b"") is not None}
        yield from (f"{path}/" if name in subfolders else path for name, path in paths.items())
        subfolders[:] = [name for name in paths if name in subfolders and not names.is_ignored(name)]


def _is_ignored(path: str) -> bool:
    """Return whether the last name in a path or a pattern is one that the reader always ignores."""
    name = path.removeprefix("!").rstrip("/*").rpartition("/")[2]
    return bool(name) and names.is_ignored(name)


def _suggestion(pattern: str, paths: Sequence[str]) -> str | None:
    """Return the path whose name is closest to the pattern's, escaped so that it works as a pattern."""
    matches = matcher([pattern.removeprefix("!")])
    by_name = {_bare_name(path): path for path in reversed(paths) if not matches(path)}
    closest = nearest(_bare_name(pattern), by_name, 0.7)
    if closest is None:
        return None
    escaped = re.sub(r"[\\*?\[\]]|^[#!]", r"\\\g<0>", by_name[closest])
    return f"!{escaped}" if pattern.startswith("!") else escaped


def _bare_name(path: str) -> str:
    """Return a path's last name without `-module` or `-node`, which would make all nodes look alike."""
    name = re.split(r"[/\\]", path.rstrip("/\\* "))[-1]
    return names.NODE_FOLDER.sub(r"\1", name)
