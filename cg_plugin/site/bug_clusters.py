"""Find the source files in which bugs cluster."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from cg_plugin.codebase.file_roles import is_documentation, is_test_file
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.code_files import CodeFile
from cg_plugin.site.views import ItemView
from cg_plugin.text import natural

_Value = TypeVar("_Value", int, str)
# With fewer bugs than this, the table of all files is short enough to read.
_MIN_BUGS, _ROWS = 30, 10


class BugClusters(NamedTuple):
    # Each file with its number of fixed bugs, with the day of its latest fix, and with its number of refuted fixes.
    most_fixed: list[tuple[CodeFile, int]]
    latest: list[tuple[CodeFile, str]]
    refuted: list[tuple[CodeFile, int]]


def bug_clusters(catalog: Catalog) -> BugClusters | None:
    """Return the files that stand out, or None for a small tree. Tests and deleted files are left out."""
    if (
        len({view for file in catalog.files.values() for view in file.items if view.item.kind == "bug"})
        < _MIN_BUGS
    ):
        return None
    files = [
        file
        for file in catalog.files.values()
        if not (is_test_file(file.path) or is_documentation(file.path))
    ]
    folder = catalog.snapshot.setup.code_folder
    # If the code is not beside the tree, no file is found.
    files = [file for file in files if folder and os.path.lexists(folder / file.path)] or files
    counts, days, refuted = [], [], []
    for file in files:
        attempts = [
            (owner, attempt)
            for owner, attempt, _ in file.mentions
            if attempt and isinstance(owner, ItemView) and owner.item.kind == "bug"
        ]
        fixes = [(view, attempt) for view, attempt in attempts if attempt.status == "Confirmed"]
        counts.append((file, len({view for view, _ in fixes})))
        fixed_on = (
            catalog.snapshot.history.attempt_dates(view.item, each)[0] or view.dates.closed
            for view, each in fixes
        )
        days.append((file, max(filter(None, fixed_on), default="")))
        refuted.append((file, len({(view, each.id) for view, each in attempts if each.status == "Refuted"})))
    return BugClusters(_highest(counts), _highest(days), _highest(refuted))


def _highest(rows: Iterable[tuple[CodeFile, _Value]]) -> list[tuple[CodeFile, _Value]]:
    by_path = sorted((row for row in rows if row[1]), key=lambda row: natural(row[0].path))
    return sorted(by_path, key=lambda row: row[1], reverse=True)[:_ROWS]
