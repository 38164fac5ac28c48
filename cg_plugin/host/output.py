"""Replace a published site only once the new one is complete."""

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

# Lists what a build wrote, so that the next one can tell that it erases nothing else.
MARKER = ".context-tree.json"
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def refuse_overlap(site_dir: str | Path, tree: Path) -> None:
    site = Path(site_dir).resolve()
    if tree.is_relative_to(site):
        raise UsageError(
            f"The site's folder '{site}' holds the tree, and a build would erase it. Build elsewhere."
        )
    if site.is_relative_to(tree):
        raise UsageError(f"The site's folder '{site}' lies inside the tree '{tree}'. Build elsewhere.")


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """Yields an empty folder, which takes the place of `output` if the block ends well."""
    output = output.resolve()
    if output.exists() and not output.is_dir():
        raise UsageError(f"'{output}' is a file, not a folder.")
    if os.path.ismount(output) or Path.cwd().is_relative_to(output):
        raise UsageError(
            f"'{output}' is a mount point or the current folder, and cannot be replaced. Name a folder inside it."
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{output.name}.context-tree-"
    aside = output.with_name(f"{prefix}old")
    with locked(output.with_name(f"{prefix}lock")):
        if aside.is_dir() and not output.exists():
            aside.rename(output)
        for left in output.parent.iterdir():
            if left.name.startswith(prefix) and left.is_dir():
                shutil.rmtree(left, ignore_errors=True)
        _refuse_foreign_files(output)
        work = Path(tempfile.mkdtemp(prefix=prefix, dir=output.parent))
        try:
            new = work / "site"
            new.mkdir()
            yield new
            _write_marker(new, _files(new))
            _refuse_foreign_files(output)
            if output.exists():
                shutil.copymode(output, new)
            if not output.exists():
                new.rename(output)
            elif not _exchange(new, output):
                output.rename(aside)
                try:
                    new.rename(output)
                finally:
                    aside.rename(work / "old" if output.exists() else output)
        finally:
            shutil.rmtree(work, ignore_errors=True)


def mark_site(site: Path, is_ours: bool) -> None:
    """After `mkdocs build`. It keeps hidden files when it empties the folder, an older marker among them."""
    (site / MARKER).unlink(missing_ok=True)
    if is_ours:
        _write_marker(site, (path for path in _files(site) if not path.startswith(".")))


def _write_marker(site: Path, files: Iterable[str]) -> None:
    text = json.dumps({"schema": 1, "files": sorted(files)}, indent=0)
    (site / MARKER).write_text(text)


def _files(folder: str | Path, prefix: str = "") -> Iterator[str]:
    for entry in os.scandir(folder):
        if entry.is_dir(follow_symlinks=False):
            yield from _files(entry.path, f"{prefix}{entry.name}/")
        elif entry.name not in _LITTER:
            yield prefix + entry.name


def _refuse_foreign_files(output: Path) -> None:
    if not output.exists():
        return
    try:
        ours = {MARKER, *json.loads((output / MARKER).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        ours = set()
    if foreign := next((path for path in _files(output) if path not in ours), None):
        raise UsageError(
            f"'{output}' holds files that context-tree did not write, such as '{foreign}'. "
            "A build replaces the whole folder: name an empty or a new one."
        )


def _exchange(one: Path, other: Path) -> bool:
    """Swap two folders in one step, where the system can."""
    if sys.platform not in ("linux", "darwin"):
        return False
    import ctypes

    library, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    here, swap = -100, 2
    if hasattr(library, "renameat2"):
        return bool(library.renameat2(here, first, here, second, swap) == 0)
    return hasattr(library, "renamex_np") and library.renamex_np(first, second, swap) == 0
