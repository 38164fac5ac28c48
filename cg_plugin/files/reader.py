"""List a tree's files, read each of them once, and resolve links to them."""

from __future__ import annotations

import os
import posixpath
from bisect import insort
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from cg_plugin.files import limits, names
from cg_plugin.files.decode import ENCODING_REMEDY, decode, first_bad_line
from cg_plugin.files.invisible import strip_invisible
from cg_plugin.files.limits import RefusedError
from cg_plugin.files.patterns import Matcher
from cg_plugin.files.secrets import ALLOW_MARKER, mask_secrets
from cg_plugin.messages import Message
from cg_plugin.model import Link, Location, Problem, SourceFiles
from cg_plugin.text import nfc, unescape


class PathFilter(NamedTuple):
    """The tests that decide which files are read."""

    matches_exclude: Matcher
    source_may_read: Matcher
    # This function takes the absolute path of a folder inside the tree.
    is_private_tree: Callable[[Path], bool]


class Files:
    """The files of a tree that is being read, and the problems found in them. `finish` returns the result.

    Most attributes become those of `SourceFiles`, where they are described. Paths are relative to the tree.
    """

    def __init__(
        self, root: str, path_filter: PathFilter, encoding: str | None, overlay: Mapping[str, bytes | None]
    ) -> None:
        """`overlay` maps paths to contents that replace those on disk, with None for an absent file or folder."""
        self.root, self.encoding = root, encoding
        self.paths: dict[str, str] = {}
        self.texts: dict[str, str] = {}
        self.unreadable: set[str] = set()
        self.hidden: set[str] = set()
        self.unknown_ids: set[str] = set()
        self.links: list[Link] = []
        self.attachments: set[str] = set()
        self.missing_folders: set[str] = set()
        self.problems: dict[str, list[Problem]] = {}
        self._filter, self.excluded_by_pattern = path_filter, path_filter.matches_exclude
        # The names of each folder's files and subfolders. They are sorted, so that no output depends on the order
        # on disk.
        self.folders: dict[str, tuple[list[str], list[str]]] = {}
        # This is called with the bytes of each file that is read from disk, to compare them with the manifest.
        self.on_bytes: Callable[[str, bytes], None] | None = None
        self.overlay = overlay
        self._walk("", root, 0)
        self._add_overlay_files()

    def _is_filtered(self, path: str) -> bool:
        """Return whether an `exclude` pattern or the source rejects the path. A folder's path ends in a slash."""
        return self.excluded_by_pattern(path) or not self._filter.source_may_read(path)

    def _add_overlay_files(self) -> None:
        """Add the files that exist only in the overlay."""
        for path, data in self.overlay.items():
            if data is not None and path not in self.paths and not self.is_excluded(path):
                folder, _, name = path.rpartition("/")
                self.paths[path] = os.path.join(self.root, path)
                insort(self._ensure_folder(folder)[0], name)

    def _ensure_folder(self, path: str) -> tuple[list[str], list[str]]:
        if path not in self.folders:
            insort(self._ensure_folder(names.parent(path))[1], path.rpartition("/")[2])
        return self.folders.setdefault(path, ([], []))

    def finish(self) -> SourceFiles:
        return SourceFiles(
            root=self.root,
            encoding=self.encoding,
            paths=self.paths,
            texts=self.texts,
            unreadable=frozenset(self.unreadable),
            hidden=frozenset(self.hidden),
            unknown_ids=frozenset(self.unknown_ids),
            links=tuple(self.links),
            attachments=frozenset(self.attachments),
            missing_folders=frozenset(self.missing_folders),
            problems=self.problems,
        )

    def _walk(self, folder: str, disk_path: str, depth: int) -> None:
        """List a folder and its subfolders. `folder` is relative to the tree."""
        files: list[str] = []
        folders: list[str] = []
        self.folders[folder] = files, folders
        with self.reporting_errors(folder or "."):
            if depth > limits.FOLDER_DEPTH:
                message = Message(
                    "unreadable-file.folder-depth",
                    "Folders are nested deeper than the limit of {limit} levels.",
                    limit=limits.FOLDER_DEPTH,
                )
                remedy = Message("unreadable-file.folder-depth.remedy", "Move the deepest folders up.")
                raise RefusedError(message, remedy)
            prefix = folder and folder + "/"
            entries = {entry.name: entry for entry in os.scandir(disk_path)}
            if folder and self._filter.is_private_tree(Path(disk_path)):
                # Nearly all of this folder is private, and the rest is a separate tree.
                self.hidden.add(folder)
                return
            for name in sorted(entries):
                entry = entries[name]
                if names.is_ignored(name):
                    continue
                name = name_as_text(name, self.encoding)
                path, is_file = prefix + name, entry.is_file(follow_symlinks=False)
                is_folder = not is_file and entry.is_dir(follow_symlinks=False)
                is_hidden_name = name[0] == "." and not (
                    is_folder and self._is_named_in_index(disk_path, name)
                )
                if is_hidden_name or self._is_filtered(f"{path}/" if is_folder else path):
                    self._hide(path, entry.path, is_folder)
                elif self.overlay.get(path, b"") is None:
                    continue
                elif is_folder:
                    folders.append(name)
                    self._walk(path, entry.path, depth + 1)
                elif is_file or self._check_special_file(path, entry.path):
                    files.append(name)
                    self.paths[path] = entry.path

    def _is_named_in_index(self, parent: str, name: str) -> bool:
        """Return whether a folder whose name begins with a dot is a node of the tree.

        A node's title may begin with a dot. If no index mentions the folder, its author intended to hide it.
        """
        if os.path.exists(os.path.join(self.root, "manifest.json")) or os.path.basename(parent) == "nodes":
            return True
        title = names.NODE_FOLDER.sub(r"\1", nfc(name))
        for index in os.scandir(parent):
            if index.name.lower() in (*names.INDEX_NAMES, names.ROOT_INDEX) and index.is_file():
                with suppress(RefusedError, OSError), open(index, "rb") as file:
                    text = nfc(unquote(decode(file.read(limits.FILE_BYTES), self.encoding).text))
                    if f"{nfc(name)}/" in text or f"{nfc(name)})" in text or title in text.split("\n"):
                        return True
        return False

    def _hide(self, path: str, disk_path: str, is_folder: bool) -> None:
        """Record an excluded file or folder, and the ids of the items that it may contain."""
        self.hidden.add(path)
        inside = [name for _, _, found in os.walk(disk_path) for name in found] if is_folder else [path]
        self.unknown_ids.update(map(names.stem, inside))

    def _check_special_file(self, path: str, disk_path: str) -> bool:
        """Check a symbolic link, a pipe or a device, and return whether to list it.

        A file that is refused is still listed, so that links to it are not also reported as broken.
        """
        target = os.path.realpath(disk_path)
        parts = os.path.relpath(target, self.root).split(os.sep)
        with self.reporting_errors(path):
            if parts[0] == "..":
                message = Message(
                    "unreadable-file.link-outside", "This symbolic link points outside the tree."
                )
                remedy = Message("unreadable-file.link-outside.remedy", "Put the file itself in the tree.")
                raise RefusedError(message, remedy)
            if os.path.isdir(target):
                return False
            folders = ["/".join(parts[:end]) + "/" for end in range(1, len(parts))]
            has_hidden_name = any(name[0] == "." or names.is_ignored(name) for name in parts)
            if has_hidden_name or any(map(self._is_filtered, [*folders, "/".join(parts)])):
                message = Message(
                    "unreadable-file.link-unpublished",
                    "This symbolic link points to a file that is not published.",
                )
                remedy = Message("unreadable-file.remove.remedy", "Remove it.")
                raise RefusedError(message, remedy)
            if not os.path.isfile(target):
                message = Message(
                    "unreadable-file.special-file",
                    "This is a pipe, a device or a broken symbolic link, not a file.",
                )
                remedy = Message("unreadable-file.remove.remedy", "Remove it.")
                raise RefusedError(message, remedy)
        return True

    def report(self, rule: str, problem: Problem) -> None:
        self.problems.setdefault(rule, []).append(problem)

    @contextmanager
    def reporting_errors(self, path: str) -> Iterator[None]:
        """Catch an error that makes the file unreadable, and report it as that file's only finding."""
        try:
            yield
        except (RefusedError, OSError) as error:
            self.refuse(path, error)

    def refuse(self, path: str, error: RefusedError | OSError) -> None:
        """Mark a file as unreadable, and report why."""
        if isinstance(error, OSError):
            error = RefusedError(
                Message("unreadable-file.os-error", "It cannot be read: {error}.", error=error.strerror),
                Message("unreadable-file.os-error.remedy", "Check its permissions."),
            )
        self.unreadable.add(path)
        self.unknown_ids.add(names.stem(path))
        self.report(error.rule, Problem(Location(path, error.line), error.message, error.remedy))

    def content(self, path: str) -> bytes:
        if (data := self.overlay.get(path)) is not None:
            return data
        data = read_bytes(self.paths[path])
        if self.on_bytes:
            self.on_bytes(path, data)
        return data

    def text(self, path: str) -> str | None:
        """Return the file's text with secrets masked. If it cannot be read, report that once and return None."""
        if path in self.unreadable:
            return None
        if path not in self.texts:
            try:
                self.store_text(path, self.decode_text(path, self.content(path)))
            except (RefusedError, OSError) as error:
                self.refuse(path, error)
                return None
        return self.texts[path]

    def decode_text(self, path: str, data: bytes) -> str:
        """Decode a file's bytes, and report it if the encoding had to be guessed."""
        decoded = decode(data, self.encoding)
        text = decoded.text
        if decoded.guessed:
            non_ascii_lines = (at for at, line in enumerate(text.split("\n"), 1) if not line.isascii())
            at = Location(path, first_bad_line(data, "utf-8") or next(non_ascii_lines, 1))
            message = Message(
                "guessed-encoding",
                "The encoding of this file had to be guessed. It was read as {encoding}.",
                encoding=decoded.codec,
            )
            self.report("guessed-encoding", Problem(at, message, ENCODING_REMEDY))
        return text

    def store_text(self, path: str, text: str) -> None:
        """Store a file's text with its secrets masked, and report the secrets."""
        self.texts[path], secrets = mask_secrets(text)
        for line, kind in secrets:
            remedy = Message(
                "secret.remedy",
                "Revoke it and remove it. If it is not a secret, write '{marker}' on this line or the one above.",
                marker=ALLOW_MARKER,
            )
            message = Message("secret", "This looks like {kind}.", kind=kind)
            self.report("secret", Problem(Location(path, line), message, remedy))

    def resolve(self, source: str, target: str, *, any_case: bool = False) -> str | None:
        """Return the file or folder that a link in the file `source` leads to, or None if there is none."""
        direct = f"{source.rpartition('/')[0]}/{target}"
        if direct in self.paths:
            return direct
        for path in link_candidates(source, target):
            if path in self.paths or path in self.folders:
                return path
            found = self._by_normalised_path.get(nfc(path))
            if found is None:
                found = self._by_visible_path.get(strip_invisible(nfc(path)))
            if found is None and any_case:
                found = self._by_casefolded_path.get(nfc(path).casefold())
            if found is not None:
                return found
        return None

    def is_excluded(self, path: str) -> bool:
        """Return whether the path is excluded or is in an excluded folder, whether or not it exists."""
        return self._is_absent_and_filtered(path) or any(
            names.is_within(nfc(path), nfc(hidden)) for hidden in self.hidden
        )

    def _is_absent_and_filtered(self, path: str) -> bool:
        """Return whether a path does not exist but would be excluded, like the folder of an optional pattern."""
        is_absent = path not in self.paths and path not in self.folders and not path.startswith("..")
        return is_absent and (self._is_filtered(path) or self._is_filtered(f"{path}/"))

    def is_unknown(self, path: str) -> bool:
        """Return whether the path is, or is inside, something excluded or unreadable.

        Rules treat such a path as neither present nor missing.
        """
        if self._is_absent_and_filtered(path):
            return True
        while path:
            if path in self.hidden or path in self.unreadable:
                return True
            path = names.parent(path)
        return False

    @cached_property
    def _by_normalised_path(self) -> dict[str, str]:
        """Each path by its normalised spelling, which is in NFC and has `bugs/` for `Bugs/` and `.md` for `.MD`."""
        found: dict[str, str] = {}
        normalised_folders = {"": ""}
        for folder, (files, folders) in self.folders.items():
            normalised = normalised_folders[folder]
            found.setdefault(normalised, folder)
            for name in folders:
                has_fixed_name = name.lower() in (
                    *names.KIND_FOLDERS,
                    *names.EVIDENCE_FOLDERS,
                    "nodes",
                    "unassigned",
                )
                normalised_folders[names.join(folder, name)] = names.join(
                    normalised, name.lower() if has_fixed_name else nfc(name)
                )
            for name in files:
                path, lower = names.join(folder, name), name.lower()
                found.setdefault(nfc(path), path)
                if lower in (*names.INDEX_NAMES, names.ROOT_INDEX):
                    name = lower.replace("readme", "index")
                    if not folder:
                        found.setdefault(names.ROOT_INDEX, path)
                elif lower.endswith(".md"):
                    name = name[:-3] + ".md"
                found.setdefault(names.join(normalised, nfc(name)), path)
        return found

    @cached_property
    def _by_visible_path(self) -> dict[str, str]:
        """Each path as a person would type it. macOS names a screenshot with a narrow space before AM or PM."""
        return {strip_invisible(normalised): path for normalised, path in self._by_normalised_path.items()}

    @cached_property
    def _by_casefolded_path(self) -> dict[str, str]:
        return {
            normalised.casefold(): path for normalised, path in reversed(self._by_normalised_path.items())
        }


def read_bytes(path: str) -> bytes:
    """Read a file, or raise `RefusedError` if it is too large."""
    with open(path, "rb", buffering=0, opener=_open_without_blocking) as file:
        if os.fstat(file.fileno()).st_size > limits.FILE_BYTES:
            message = Message(
                "unreadable-file.size",
                "The file is larger than the limit of {limit} MB.",
                limit=limits.FILE_BYTES >> 20,
            )
            remedy = Message(
                "unreadable-file.size.remedy", "Keep the part that matters, and link to the rest."
            )
            raise RefusedError(message, remedy)
        return file.read()


def _open_without_blocking(path: str, flags: int) -> int:
    """Opening a named pipe would otherwise wait until something writes to it."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def link_candidates(source: str, target: str) -> Iterator[str]:
    """Yield the paths that a link may refer to, the most likely first. A path outside the tree begins with `../`."""
    plain = unescape(target).replace("\\", "/")
    without_fragment = plain.partition("#")[0].partition("?")[0]
    for path in dict.fromkeys(
        (unquote(without_fragment).replace("\\", "/"), without_fragment, unquote(plain), plain)
    ):
        joined = posixpath.normpath(posixpath.join(names.parent(source), path).lstrip("/") or ".")
        yield "" if joined == "." else joined


def name_as_text(name: str, encoding: str | None) -> str:
    """Decode a file name that may not be UTF-8, such as one from an archive that was made on Chinese Windows."""
    try:
        return name if name.isascii() else decode(os.fsencode(name), encoding).written
    except RefusedError:
        return os.fsencode(name).decode(errors="backslashreplace").replace("\\", "%")
