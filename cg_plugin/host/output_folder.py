"""Protect the output folder: replace a site only when the new one is complete, and never erase other files."""

from __future__ import annotations

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cg_plugin.disk.lock import locked
from cg_plugin.errors import UsageError

# This file lists what a build wrote, so that the next build can verify that it erases nothing else.
MARKER = ".context-tree.json"
# File managers create these files, and they are safe to erase.
_SYSTEM_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")


def refuse_overlap(site_dir: str | Path, tree: Path) -> None:
    """Raise `UsageError` if the output folder contains the tree or is inside it."""
    site = Path(site_dir).resolve()
    if tree.is_relative_to(site):
        raise UsageError(
            f"The output folder '{site}' contains the tree, and a build would erase it. Build elsewhere."
        )
    if site.is_relative_to(tree):
        raise UsageError(f"The output folder '{site}' is inside the tree '{tree}'. Build elsewhere.")


@contextmanager
def replace_atomically(output: Path) -> Iterator[Path]:
    """Yield an empty folder, which replaces `output` if the block ends without an exception."""
    output = output.resolve()
    if output.exists() and not output.is_dir():
        raise UsageError(f"'{output}' is a file, not a folder.")
    if os.path.ismount(output) or Path.cwd().is_relative_to(output):
        raise UsageError(
            f"'{output}' is a mount point or the current folder, and cannot be replaced. Name a folder inside it."
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{output.name}.context-tree-"
    backup = output.with_name(f"{prefix}old")
    with locked(output.with_name(f"{prefix}lock")):
        # Clean up after a build that was killed.
        if backup.is_dir() and not output.exists():
            backup.rename(output)
        for leftover in output.parent.iterdir():
            if leftover.name.startswith(prefix) and leftover.is_dir():
                shutil.rmtree(leftover, ignore_errors=True)
        _refuse_foreign_files(output)
        work = Path(tempfile.mkdtemp(prefix=prefix, dir=output.parent))
        try:
            new = work / "site"
            new.mkdir()
            yield new
            _write_marker(new, _list_files(new))
            _refuse_foreign_files(output)
            _move_into_place(new, output, backup)
        finally:
            shutil.rmtree(work, ignore_errors=True)


def _move_into_place(new: Path, output: Path, backup: Path) -> None:
    """Move `new` to `output`. The old site, if there is one, ends up in the parent folder of `new`."""
    if not output.exists():
        new.rename(output)
        return
    shutil.copymode(output, new)
    if not _swap_folders(new, output):
        output.rename(backup)
        try:
            new.rename(output)
        finally:
            # Restore the old site if the new one did not arrive.
            backup.rename(new.with_name("old") if output.exists() else output)


def update_marker(site: Path, is_replaceable: bool) -> None:
    """Write the marker after `mkdocs build`, if `context-tree build` may replace this site.

    An old marker is always removed, because MkDocs keeps hidden files when it empties the folder.
    """
    (site / MARKER).unlink(missing_ok=True)
    if is_replaceable:
        _write_marker(site, (path for path in _list_files(site) if not path.startswith(".")))


def _write_marker(site: Path, files: Iterable[str]) -> None:
    text = json.dumps({"schema": 1, "files": sorted(files)}, indent=0)
    (site / MARKER).write_text(text)


def _list_files(folder: str | Path, prefix: str = "") -> Iterator[str]:
    for entry in os.scandir(folder):
        if entry.is_dir(follow_symlinks=False):
            yield from _list_files(entry.path, f"{prefix}{entry.name}/")
        elif entry.name not in _SYSTEM_FILES:
            yield prefix + entry.name


def _refuse_foreign_files(output: Path) -> None:
    """Raise `UsageError` if the folder has a file that the marker does not list."""
    if not output.exists():
        return
    try:
        written = {MARKER, *json.loads((output / MARKER).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        written = set()
    if foreign := next((path for path in _list_files(output) if path not in written), None):
        raise UsageError(
            f"'{output}' holds files that context-tree did not write, such as '{foreign}'. "
            "A build replaces the whole folder: name an empty or a new one."
        )


def _swap_folders(one: Path, other: Path) -> bool:
    """Swap two folders atomically. Return False if the system cannot do that."""
    if sys.platform not in ("linux", "darwin"):
        return False
    import ctypes

    library, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    # The flag is RENAME_EXCHANGE on Linux and RENAME_SWAP on macOS.
    at_fdcwd, exchange_flag = -100, 2
    if hasattr(library, "renameat2"):
        return bool(library.renameat2(at_fdcwd, first, at_fdcwd, second, exchange_flag) == 0)
    return hasattr(library, "renamex_np") and library.renamex_np(first, second, exchange_flag) == 0
