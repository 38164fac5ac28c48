"""A tree's location and options, which are the starting point of the plugin and of every command."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from pathlib import Path

from cg_plugin.errors import NoTreeError, UsageError
from cg_plugin.files.patterns import matcher
from cg_plugin.model import Location
from cg_plugin.options import Options
from cg_plugin.sources.discover import locate_tree
from cg_plugin.text import nfc

# The folders below a mount that a tree's pages and files may use. Another tree cannot be mounted in them.
RESERVED_FOLDERS = (
    "assets bugs changes code digests documents files health ideas items lessons next nodes ruled-out todos "
    "unassigned"
).split()


@dataclass(frozen=True)
class Host:
    """The MkDocs site that contains the tree: the folders that it publishes, and the patterns that it excludes."""

    folders: tuple[Path, ...]
    excluded: tuple[str, ...]


@dataclass(frozen=True)
class Setup:
    """One tree's folder and options, and the configuration that they come from."""

    options: Options
    # The folder that the options' paths are relative to.
    base: Path
    # The tree's own folder, as an absolute path.
    folder: Path
    # The options of every tree in mkdocs.yml, including this one.
    all_options: tuple[Options, ...] = ()
    # This is None if the tree is published on its own.
    host: Host | None = None
    # The mkdocs.yml that the options come from.
    config_file: Path | None = None
    # Under `check --staged`, the staged content of the baseline if it differs from the file on disk.
    staged_baseline: bytes | None = None
    # The map to read a working folder with, if the user named one.
    named_map: Path | None = None

    @classmethod
    def find(
        cls,
        options: Options,
        base: Path,
        all_options: Sequence[Options] = (),
        host: Host | None = None,
        config_file: Path | None = None,
    ) -> Setup:
        """Create a setup for the tree in or below the folder that the `tree` option names."""
        folder, named_map = locate_tree(base / options.tree)
        return cls(options, base, folder, tuple(all_options), host, config_file, named_map=named_map)

    @property
    def origin(self) -> Path:
        """The folder that leads to this tree when it is named. It tells apart the maps of one working folder."""
        return self.named_map.parent if self.named_map else self.folder

    def with_options(self, **changes: object) -> Setup:
        return with_options([self], **changes)[0]

    @property
    def name(self) -> str:
        return self._name(self.options)

    @property
    def label(self) -> str | None:
        """The tree's name if the site has several trees, and otherwise None."""
        return self.name if self.other_names() else None

    @property
    def baseline(self) -> Path | None:
        return self._baseline(self.options)

    @property
    def code_folder(self) -> Path | None:
        """The folder that the paths of code and tests are relative to, or None if it is unknown."""
        root = self.options.code_root
        return (self.base / root).resolve() if root else repository_root(self.folder)

    @cached_property
    def code_prefix(self) -> str:
        """The path of `code_folder`, relative to the repository's root."""
        root, folder = repository_root(self.folder), self.code_folder
        return _relative(folder, root) if root and folder and folder.is_relative_to(root) else ""

    def in_repository(self, code_path: str) -> str:
        """Convert a code path from a record to a path relative to the repository's root."""
        return f"{self.code_prefix}/{code_path.lstrip('/')}".lstrip("/").removesuffix("/.")

    def other_names(self) -> set[str]:
        """Return the names of the site's other trees."""
        return set(map(self._name, self.all_options)) - {self.name}

    def names_sharing_baseline(self) -> list[str]:
        """Return the names of the trees that use the same baseline file as this tree, including this tree."""
        all_options = self.all_options or [self.options]
        return [self._name(options) for options in all_options if self._baseline(options) == self.baseline]

    def display_folder(self) -> str:
        """Return the tree's folder for display: relative to the current folder if it is nearby, otherwise absolute."""
        return _relative(self.folder, Path.cwd())

    @staticmethod
    def display_file(path: Path) -> str:
        """Return the path of a file outside the tree's folder, in the style of `display_folder`."""
        return _relative(path, Path.cwd())

    def folder_in_repository(self) -> str:
        """Return the tree's folder relative to the repository's root or, outside git, to the folder of mkdocs.yml."""
        root = repository_root(self.folder) or self.base.resolve()
        return _relative(self.folder, root) if self.folder.is_relative_to(root) else ""

    def location_in_config(self, text: str) -> Location:
        """Return the location, relative to the tree, of the first line in mkdocs.yml that contains the text."""
        path = self.config_file or self.base / "mkdocs.yml"
        lines = path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
        line = next((number for number, content in enumerate(lines, 1) if text in content), 1)
        return Location(Path(os.path.relpath(path.resolve(), self.folder)).as_posix(), line)

    def _name(self, options: Options) -> str:
        """Return a tree's name, which is its `tree` option normalised to be the same on every machine."""
        path = Path(os.path.normpath(options.tree))
        # `context-tree serve` makes all paths absolute and puts mkdocs.yml in a temporary folder. In that case,
        # the baseline's folder shows where the project is.
        for project in (self.base.absolute(), Path(options.baseline).parent):
            if project.is_absolute() and path.is_relative_to(project):
                return nfc(path.relative_to(project).as_posix())
        return nfc(path.as_posix())

    def _baseline(self, options: Options) -> Path | None:
        return Path(os.path.abspath(self.base / options.baseline)) if options.baseline else None


def with_options(setups: Sequence[Setup], **changes: object) -> list[Setup]:
    """Return copies of the setups with options overridden, as by command-line flags. None overrides nothing."""
    update = {name: value for name, value in changes.items() if value is not None}
    chosen = [setup.options for setup in setups]

    def updated(options: Options) -> Options:
        return options.model_copy(update=update) if options in chosen else options

    return [
        replace(setup, options=updated(setup.options), all_options=tuple(map(updated, setup.all_options)))
        for setup in setups
    ]


def find_all(all_options: Sequence[Options], config_file: Path, host: Host) -> list[Setup]:
    """Find the trees of one site, and check that they do not overlap. A disabled tree need not exist."""
    setups = []
    for options in all_options:
        try:
            setups.append(Setup.find(options, config_file.parent, all_options, host, config_file))
        except NoTreeError:
            if options.enabled:
                raise
    for one, other in permutations(setups, 2):
        if one.options.enabled and other.options.enabled:
            _refuse_overlapping_mounts(one, other)
        if one.options.enabled and one.folder in other.folder.parents:
            _refuse_nesting(one, other)
    return setups


def _refuse_overlapping_mounts(one: Setup, other: Setup) -> None:
    outer, inner = (f"{setup.options.mount}/".lstrip("/").casefold() for setup in (one, other))
    if inner.startswith(outer) and inner.removeprefix(outer).partition("/")[0] in ("", *RESERVED_FOLDERS):
        raise UsageError(
            f"The trees '{one.name}' and '{other.name}' would both have pages at '/{inner}'. "
            "Give each a 'mount' of its own."
        )


def _refuse_nesting(outer: Setup, inner: Setup) -> None:
    inside = inner.folder.relative_to(outer.folder).as_posix()
    is_excluded = matcher(outer.options.exclude_patterns)
    if not is_excluded(f"{inside}/"):
        raise UsageError(
            f"The tree '{inner.name}' is inside '{outer.name}', which would publish it too. "
            f"Move it, or add '/{inside}/' to the 'exclude' option of '{outer.name}'."
        )


def repository_root(folder: Path) -> Path | None:
    """Return the root of the git repository that contains the folder, or None outside a repository."""
    return next((candidate for candidate in (folder, *folder.parents) if (candidate / ".git").exists()), None)


def _relative(folder: Path, start: Path) -> str:
    """Return the folder relative to `start`, or its absolute path if that would need more than one `..`."""
    if not folder.is_relative_to(start.parent):
        return folder.as_posix()
    relative = Path(os.path.relpath(folder, start)).as_posix()
    return "" if relative == "." else relative
