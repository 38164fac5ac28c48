"""Find the `exclude` patterns that match nothing. A mistyped one would publish what it was meant to hide."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cg_plugin.model import Location, Problem
from cg_plugin.options import ExcludePattern
from cg_plugin.sources import names
from cg_plugin.sources.files import name_as_text
from cg_plugin.sources.patterns import matcher
from cg_plugin.text import nearest

REMEDY = (
    "Correct it or remove it. If the folder is absent in some checkouts, give the pattern 'optional: true'."
)


def unmatched_patterns(
    exclude: Sequence[ExcludePattern], folder: Path, encoding: str | None, records: Iterable[str] = ()
) -> dict[str, str | None]:
    """Return each required pattern that matches nothing, with the pattern that was probably meant.

    `records` has the paths of items that have no file of their own.
    """
    required = [each.pattern for each in exclude if not each.optional]
    paths = [*all_paths(folder, encoding), *records] if required else []
    return {
        pattern: _suggestion(pattern, paths)
        for pattern in required
        if not any(map(matcher([pattern.removeprefix("!")]), paths))
    }


def unmatched_problem(at: Location, pattern: str, suggestion: str | None) -> Problem:
    message = f"The 'exclude' pattern '{pattern}' matches nothing in the tree."
    return Problem(at, message, f"Did you mean '{suggestion}'? {REMEDY}" if suggestion else REMEDY)


def all_paths(tree: Path, encoding: str | None) -> Iterator[str]:
    """List the tree's files and folders, including ignored ones. A folder's path ends in a slash."""
    for folder, below, files in os.walk(tree):
        prefix = "".join(f"{name_as_text(name, encoding)}/" for name in Path(folder).relative_to(tree).parts)
        yield from (f"{prefix}{name_as_text(name, encoding)}/" for name in sorted(below))
        yield from (prefix + name_as_text(name, encoding) for name in sorted(files))
        below[:] = sorted(name for name in below if not names.is_ignored(name))


def _suggestion(pattern: str, paths: Sequence[str]) -> str | None:
    """Return the path whose name is closest to the pattern's, escaped so that it works as a pattern."""
    by_name = {_bare_name(path): path for path in reversed(paths)}
    found = nearest(_bare_name(pattern), by_name, 0.7)
    if found is None:
        return None
    return "!" * pattern.startswith("!") + re.sub(r"[\\*?\[\]]|^[#!]", r"\\\g<0>", by_name[found])


def _bare_name(path: str) -> str:
    """Return a path's last name without `-module` or `-node`, which would make all nodes look alike."""
    name = re.split(r"[/\\]", path.rstrip("/\\* "))[-1]
    return names.NODE_FOLDER.sub(r"\1", name)
