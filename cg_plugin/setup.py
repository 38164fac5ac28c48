"""Where a tree is and which options it has: what the plugin and every command start from."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from pathlib import Path

from cg_plugin.errors import NoTreeError, UsageError
from cg_plugin.layouts.discover import find_tree
from cg_plugin.model import Location
from cg_plugin.options import Options
from cg_plugin.sources.patterns import matcher
from cg_plugin.text import nfc

# The folders that a tree's pages and files may take up. Another tree can be mounted anywhere else.
UNDER_A_MOUNT = (
    "assets bugs changes code digests documents files health ideas items lessons next nodes ruled-out todos "
    "unassigned"
).split()


@dataclass(frozen=True)
class Host:
    """The site around the tree: the folders whose files it publishes, and the patterns of those that it does not."""

    folders: tuple[Path, ...]
    excluded: tuple[str, ...]


@dataclass(frozen=True)
class Setup:
    options: Options
    # The folder that the options' paths are relative to.
    base: Path
    # The tree's own folder, as an absolute path.
    folder: Path
    # The options of all the trees that mkdocs.yml names, this one among them.
    named: tuple[Options, ...] = ()
    # None where the tree is published on its own.
    host: Host | None = None
    # The mkdocs.yml that the options come from.
    config_file: Path | None = None
    # For `check --staged`: the baseline's content, where it is not that of the file on disk.
    staged_baseline: bytes | None = None

    @classmethod
    def find(
        cls,
        options: Options,
        base: Path,
        named: Sequence[Options] = (),
        host: Host | None = None,
        config_file: Path | None = None,
    ) -> Setup:
        return cls(options, base, find_tree(base / options.tree), tuple(named), host, config_file)

    def with_options(self, **changes: object) -> Setup:
        return with_options([self], **changes)[0]

    @property
    def name(self) -> str:
        return self._name(self.options)

    @property
    def label(self) -> str | None:
        """The name, where there are other trees to tell this one from."""
        return self.name if self.other_names() else None

    @property
    def baseline(self) -> Path | None:
        return self._baseline(self.options)

    @property
    def code_folder(self) -> Path | None:
        """What the paths of code and tests are relative to, if that is known."""
        root = self.options.code_root
        return (self.base / root).resolve() if root else repository_root(self.folder)

    @cached_property
    def code_prefix(self) -> str:
        """That folder from the repository's root."""
        root, folder = repository_root(self.folder), self.code_folder
        return _relative(folder, root) if root and folder and folder.is_relative_to(root) else ""

    def in_repository(self, code_path: str) -> str:
        """A record's code path, from the repository's root."""
        return f"{self.code_prefix}/{code_path.lstrip('/')}".lstrip("/").removesuffix("/.")

    def other_names(self) -> set[str]:
        return set(map(self._name, self.named)) - {self.name}

    def sharing_baseline(self) -> list[str]:
        """The names of the trees whose accepted findings are in this tree's file."""
        named = self.named or [self.options]
        return [self._name(each) for each in named if self._baseline(each) == self.baseline]

    def from_here(self) -> str:
        """The tree's folder as a terminal can open it."""
        return _relative(self.folder, Path.cwd())

    def from_repository(self) -> str:
        """The tree's folder from the repository's root; outside git, from mkdocs.yml."""
        root = repository_root(self.folder) or self.base.resolve()
        return _relative(self.folder, root) if self.folder.is_relative_to(root) else ""

    def location_in_config(self, text: str) -> Location:
        """Return the first line of mkdocs.yml that has this text, with the file's path from the tree."""
        path = self.config_file or self.base / "mkdocs.yml"
        lines = path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
        line = next((number for number, each in enumerate(lines, 1) if text in each), 1)
        return Location(Path(os.path.relpath(path.resolve(), self.folder)).as_posix(), line)

    def _name(self, options: Options) -> str:
        """The `tree` option, spelled alike on every machine."""
        path = Path(os.path.normpath(options.tree))
        # `context-tree serve` has its mkdocs.yml elsewhere, and the baseline shows where the project is.
        starts = (self.base.absolute(), Path(options.baseline).parent)
        inside = (
            path.relative_to(each) for each in starts if each.is_absolute() and path.is_relative_to(each)
        )
        return nfc(next(inside, path).as_posix())

    def _baseline(self, options: Options) -> Path | None:
        return Path(os.path.abspath(self.base / options.baseline)) if options.baseline else None


def with_options(setups: Sequence[Setup], **changes: object) -> list[Setup]:
    """These trees as a flag changes them. A value of None changes nothing."""
    update = {name: value for name, value in changes.items() if value is not None}
    chosen = [setup.options for setup in setups]

    def changed(options: Options) -> Options:
        return options.model_copy(update=update) if options in chosen else options

    return [replace(s, options=changed(s.options), named=tuple(map(changed, s.named))) for s in setups]


def find_all(named: Sequence[Options], config_file: Path, host: Host) -> list[Setup]:
    """The trees of one site, if they fit together. One that is not enabled need not be there."""
    setups = []
    for options in named:
        try:
            setups.append(Setup.find(options, config_file.parent, named, host, config_file))
        except NoTreeError:
            if options.enabled:
                raise
    for one, other in permutations(setups, 2):
        if one.options.enabled and other.options.enabled:
            _refuse_shared_addresses(one, other)
        if one.options.enabled and one.folder in other.folder.parents:
            _refuse_nesting(one, other)
    return setups


def _refuse_shared_addresses(one: Setup, other: Setup) -> None:
    outer, inner = (f"{setup.options.mount}/".lstrip("/").casefold() for setup in (one, other))
    if inner.startswith(outer) and inner.removeprefix(outer).partition("/")[0] in ("", *UNDER_A_MOUNT):
        raise UsageError(
            f"The trees '{one.name}' and '{other.name}' would both have pages at '/{inner}'. "
            "Give each a 'mount' of its own."
        )


def _refuse_nesting(outer: Setup, inner: Setup) -> None:
    inside, excluded = (
        inner.folder.relative_to(outer.folder).as_posix(),
        matcher(outer.options.exclude_patterns),
    )
    if not excluded(f"{inside}/"):
        raise UsageError(
            f"The tree '{inner.name}' lies inside '{outer.name}', which would publish it too. "
            f"Move it, or add '/{inside}/' to the 'exclude' option of '{outer.name}'."
        )


def repository_root(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def _relative(folder: Path, start: Path) -> str:
    if not folder.is_relative_to(start.parent):
        return folder.as_posix()
    relative = Path(os.path.relpath(folder, start)).as_posix()
    return "" if relative == "." else relative
