"""Make a throwaway copy of a revision in which tests can run with the user's installed dependencies."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cg_plugin.errors import UsageError
from cg_plugin.git.file_changes import EXECUTABLE, SUBMODULE, SYMLINK, files_at
from cg_plugin.git.repository import Repository
from cg_plugin.proof.source_change import FileVersion, Overlay

# An install generates modules of these kinds beside the source, such as `_version.py` or a compiled extension.
_GENERATED_SUFFIXES = (".py", ".so", ".pyd", ".node")
# One package of a JavaScript workspace imports what another has built into these folders.
_BUILD_FOLDERS = ("dist", "lib", "es", "esm", "cjs", "build")
# Tools keep caches in hidden folders of node_modules. Only these hidden folders hold packages.
_HIDDEN_PACKAGE_FOLDERS = (".bin", ".pnpm", ".store")


class ProjectCopy(NamedTuple):
    # The user's checkout, and the copy's counterpart of it.
    checkout: Path
    root: Path
    # The path of the code root, relative to both.
    code_prefix: str

    @property
    def code_root(self) -> Path:
        return self.root / self.code_prefix

    def without_root(self, text: str) -> str:
        """Make the paths in a program's output relative, if they lie in the copy or in the checkout."""
        for folder in map(str, (self.code_root, self.root, self.checkout)):
            text = text.replace(f"file://{folder}", folder).replace(folder + os.sep, "").replace(folder, ".")
        return text

    @property
    def has_redirected_python(self) -> bool:
        """Whether a Python process has started with `python_variables`. It then leaves this file behind."""
        return self.root.with_name("python-started").exists()

    def python_variables(self) -> dict[str, str]:
        """Return the environment variables that make Python import the project from this copy."""
        folders = (self.code_root / "src", self.code_root / "lib", self.code_root)
        # These come first so that they also win over an ordinary install, or one with another layout.
        import_roots = [
            str(folder)
            for folder in folders
            if any(folder.glob("*/__init__.py")) and not (folder / "__init__.py").exists()
        ]
        paths = [str(Path(__file__).with_name("python_startup")), *import_roots, os.environ.get("PYTHONPATH")]
        return {
            "PYTHONPATH": os.pathsep.join(filter(None, paths)),
            "PYTHONDONTWRITEBYTECODE": "1",
            "CONTEXT_TREE_CHECKOUT": str(self.checkout),
            "CONTEXT_TREE_COPY": str(self.root),
        }


class Checkout:
    """The user's checkout, from which copies are made. Neither its files nor its git state are changed."""

    def __init__(self, git: Repository, code_prefix: str) -> None:
        self.git = git._replace(folder=git.top, prefix="")
        self.root, self.code_prefix = Path(git.top).resolve(), code_prefix

    @contextmanager
    def copy(self, revision: str, overlay: Overlay) -> Iterator[ProjectCopy]:
        """Check out a revision into a temporary folder, and apply the overlay to it."""
        with tempfile.TemporaryDirectory(prefix="context-tree-", ignore_cleanup_errors=True) as temporary:
            # Some tools identify a project by the name of its folder.
            root = Path(temporary).resolve() / "files" / (self.root.name or "project")
            own_index = {"GIT_INDEX_FILE": os.path.join(temporary, "index")}
            self.git.run("read-tree", "--no-sparse-checkout", revision, variables=own_index)
            self.git.run("checkout-index", "--all", f"--prefix={root.as_posix()}/", variables=own_index)
            (root / self.code_prefix).mkdir(parents=True, exist_ok=True)
            self._copy_generated_files(root)
            for path, version in sorted(overlay.items(), key=lambda each: each[1] is not None):
                _replace_file(root, path, version)
            self._add_dependencies(root)
            yield ProjectCopy(self.root, root, self.code_prefix)

    def _untracked(self, *options: str) -> list[Path]:
        output = self.git.run("ls-files", "-z", "--others", "--directory", *options)
        return [Path(os.fsdecode(path)) for path in output.split(b"\0") if path]

    @cached_property
    def _ignored(self) -> list[Path]:
        return self._untracked("--ignored", "--exclude-standard")

    @cached_property
    def _node_modules(self) -> list[Path]:
        return [path for path in self._untracked() if path.name == "node_modules"]

    @cached_property
    def _submodules(self) -> list[str]:
        return [path for path, blob in files_at(self.git, "HEAD").items() if blob.mode == SUBMODULE]

    def _copy_generated_files(self, root: Path) -> None:
        for path in self._ignored:
            source, target = self.root / path, root / path
            if os.path.lexists(target) or not target.parent.is_dir():
                continue
            if source.is_file() and path.suffix in _GENERATED_SUFFIXES:
                shutil.copy(source, target)
            elif source.is_dir() and (path.name == "vendor" or self._is_built_workspace_package(path)):
                shutil.copytree(source, target, symlinks=True)

    def _is_built_workspace_package(self, path: Path) -> bool:
        is_package = len(path.parts) > 1 and (self.root / path.parent / "package.json").exists()
        return is_package and path.name in _BUILD_FOLDERS

    def _add_dependencies(self, root: Path) -> None:
        for path in self._node_modules:
            if (root / path).parent.is_dir() and (self.root / path).is_dir():
                self._link_packages(self.root / path, root / path, root)
        for name in self._submodules:
            # git leaves an empty folder in the place of a submodule.
            if (root / name).is_dir() and not any((root / name).iterdir()):
                without_git = shutil.ignore_patterns(".git")
                shutil.copytree(
                    self.root / name, root / name, symlinks=True, ignore=without_git, dirs_exist_ok=True
                )

    def _link_packages(self, source: Path, target: Path, root: Path) -> None:
        """Link each package of a node_modules folder, so that a tool's cache is written to the copy.

        A workspace package links to the project's own source, so its link must lead into the copy.
        """
        target.mkdir(exist_ok=True)
        for entry in source.iterdir():
            link, real = target / entry.name, entry.resolve()
            if os.path.lexists(link):
                continue
            if entry.name[0] == "." and entry.name not in _HIDDEN_PACKAGE_FOLDERS:
                # A hidden file is a package manager's record of the install. Yarn runs nothing without its own.
                if entry.is_file():
                    shutil.copy(entry, link)
                continue
            if entry.name[0] == "@" or entry.name == ".bin":
                self._link_packages(entry, link, root)
                continue
            if real.is_relative_to(self.root) and "node_modules" not in real.relative_to(self.root).parts:
                real = root / real.relative_to(self.root)
            link.symlink_to(real, target_is_directory=entry.is_dir())


def _replace_file(root: Path, path: str, version: FileVersion | None) -> None:
    file = root / path
    if not file.parent.resolve().is_relative_to(root):
        raise UsageError(f"{path} lies behind a symbolic link that leaves the repository.")
    file.unlink(missing_ok=True)
    if version is None:
        # Python would import an empty folder as a package.
        while file.parent != root and file.parent.is_dir() and not any(file.parent.iterdir()):
            file = file.parent
            file.rmdir()
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    if version.mode == SYMLINK:
        file.symlink_to(os.fsdecode(version.content))
    else:
        file.write_bytes(version.content)
        file.chmod(0o755 if version.mode == EXECUTABLE else 0o644)
