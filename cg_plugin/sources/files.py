"""The tree's files: list them once, read each once, and find the one that a link means."""

from __future__ import annotations

import os
import posixpath
from bisect import insort
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from sys import intern
from typing import NamedTuple
from urllib.parse import unquote

from cg_plugin.messages import Message
from cg_plugin.model import Link, Location, Problem, Sources
from cg_plugin.sources import limits, names
from cg_plugin.sources.decode import NAME_IT, decode, first_bad_line
from cg_plugin.sources.limits import RefusedError
from cg_plugin.sources.patterns import Matcher
from cg_plugin.sources.secrets import ALLOW, mask_secrets
from cg_plugin.text import nfc, unescape

_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_CHUNK = 65536


class PathFilter(NamedTuple):
    """What decides which files are read."""

    matches_exclude: Matcher
    source_may_read: Matcher
    # Takes the real path of a folder inside the tree.
    is_private_tree: Callable[[Path], bool]


class Files:
    """Gathers, while a tree is read, what `finish` hands on as its `Sources`."""

    def __init__(
        self, root: str, path_filter: PathFilter, encoding: str | None, overlay: Mapping[str, bytes | None]
    ) -> None:
        """`overlay` has contents to read in place of the disk's, with None for a file or folder that is absent."""
        self.root, self.encoding = root, encoding
        self.paths: dict[str, str] = {}
        self.texts: dict[str, str] = {}
        self.unreadable: set[str] = set()
        self.hidden: set[str] = set()
        self.unknown_ids: set[str] = set()
        self.links: list[Link] = []
        self.attachments: set[str] = set()
        self.lost_folders: set[str] = set()
        self.problems: dict[str, list[Problem]] = {}
        self._filter, self.excluded_by_pattern = path_filter, path_filter.matches_exclude
        # Each folder's file names and folder names, sorted, so that the order on disk never shows.
        self.folders: dict[str, tuple[list[str], list[str]]] = {}
        # Called with each file's bytes, for the manifest.
        self.on_bytes: Callable[[str, bytes], None] | None = None
        self.overlay = overlay
        self._walk("", root, 0)
        self._add_new_files()

    def excluded(self, path: str) -> bool:
        return self.excluded_by_pattern(path) or not self._filter.source_may_read(path)

    def _add_new_files(self) -> None:
        for path, data in self.overlay.items():
            if data is not None and path not in self.paths and not self.is_excluded(path):
                folder, _, name = path.rpartition("/")
                self.paths[path] = os.path.join(self.root, path)
                insort(self._folder(folder)[0], name)

    def _folder(self, path: str) -> tuple[list[str], list[str]]:
        if path not in self.folders:
            insort(self._folder(names.parent(path))[1], path.rpartition("/")[2])
        return self.folders.setdefault(path, ([], []))

    def finish(self) -> Sources:
        return Sources(
            root=self.root,
            encoding=self.encoding,
            paths=self.paths,
            texts=self.texts,
            unreadable=frozenset(self.unreadable),
            hidden=frozenset(self.hidden),
            unknown_ids=frozenset(self.unknown_ids),
            links=tuple(self.links),
            attachments=frozenset(self.attachments),
            lost_folders=frozenset(self.lost_folders),
            problems=self.problems,
        )

    def _walk(self, folder: str, real: str, depth: int) -> None:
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
            entries = {entry.name: entry for entry in os.scandir(real)}
            if folder and self._filter.is_private_tree(Path(real)):
                # Nearly all of it is private, and the rest is a tree of its own.
                self.hidden.add(folder)
                return
            for name in sorted(entries):
                entry = entries[name]
                if names.is_ignored(name):
                    continue
                name = name_as_text(name, self.encoding)
                path, is_file = intern(prefix + name), entry.is_file(follow_symlinks=False)
                is_folder = not is_file and entry.is_dir(follow_symlinks=False)
                unlisted = name[0] == "." and not (is_folder and self._is_listed(real, name))
                if unlisted or self.excluded(path + "/" * is_folder):
                    self._hide(path, entry.path, is_folder)
                elif self.overlay.get(path, b"") is None:
                    continue
                elif is_folder:
                    folders.append(name)
                    self._walk(path, entry.path, depth + 1)
                elif is_file or self._admit(path, entry.path):
                    files.append(name)
                    self.paths[path] = entry.path

    def _is_listed(self, parent: str, name: str) -> bool:
        """A node's title may begin with a dot. A folder that no index names is hidden on purpose."""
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

    def _hide(self, path: str, real: str, is_folder: bool) -> None:
        self.hidden.add(path)
        inside = [name for _, _, found in os.walk(real) for name in found] if is_folder else [path]
        self.unknown_ids.update(map(names.stem, inside))

    def _admit(self, path: str, real: str) -> bool:
        """Whether to list a symbolic link, a pipe or a device. One that is refused is not missing."""
        target = os.path.realpath(real)
        inside = os.path.relpath(target, self.root).split(os.sep)
        with self.reporting_errors(path):
            if inside[0] == "..":
                message = Message(
                    "unreadable-file.link-outside", "This symbolic link points outside the tree."
                )
                remedy = Message("unreadable-file.link-outside.remedy", "Put the file itself in the tree.")
                raise RefusedError(message, remedy)
            if os.path.isdir(target):
                return False
            hidden = any(self.excluded("/".join(inside[:end]) + "/") for end in range(1, len(inside)))
            hidden = hidden or any(name[0] == "." for name in inside)
            if any(map(names.is_ignored, inside)) or hidden or self.excluded("/".join(inside)):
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
        """Turn a refusal into the file's only finding."""
        try:
            yield
        except (RefusedError, OSError) as error:
            self.refuse(path, error)

    def refuse(self, path: str, error: RefusedError | OSError) -> None:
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
        """The file's text with secrets masked, or None once its refusal is reported."""
        if path in self.unreadable:
            return None
        if path not in self.texts:
            try:
                self.keep(path, self.decoded(path, self.content(path)))
            except (RefusedError, OSError) as error:
                self.refuse(path, error)
                return None
        return self.texts[path]

    def decoded(self, path: str, data: bytes) -> str:
        found = decode(data, self.encoding)
        text = found.text
        if found.guessed:
            beyond_ascii = (at for at, each in enumerate(text.split("\n"), 1) if not each.isascii())
            at = Location(path, first_bad_line(data, "utf-8") or next(beyond_ascii, 1))
            message = Message(
                "guessed-encoding",
                "The encoding of this file had to be guessed. It was read as {encoding}.",
                encoding=found.codec,
            )
            self.report("guessed-encoding", Problem(at, message, NAME_IT))
        return text

    def keep(self, path: str, text: str) -> None:
        self.texts[path], found = mask_secrets(text)
        for line, kind in found:
            remedy = Message(
                "secret.remedy",
                "Revoke it and remove it. If it is not a secret, write '{marker}' on this line or the one above.",
                marker=ALLOW,
            )
            message = Message("secret", "This looks like {kind}.", kind=kind)
            self.report("secret", Problem(Location(path, line), message, remedy))

    def resolve(self, source: str, target: str, *, any_case: bool = False) -> str | None:
        """The file or folder that a link in `source` leads to."""
        direct = f"{source.rpartition('/')[0]}/{target}"
        if direct in self.paths:
            return intern(direct)
        for path in candidates(source, target):
            if path in self.paths or path in self.folders:
                return path
            found = self._spellings.get(nfc(path))
            if found is None and any_case:
                found = self._any_case.get(nfc(path).casefold())
            if found is not None:
                return found
        return None

    def is_excluded(self, path: str) -> bool:
        return self._matches_pattern(path) or any(
            names.is_within(nfc(path), nfc(hidden)) for hidden in self.hidden
        )

    def _matches_pattern(self, path: str) -> bool:
        """Also true of what is absent here, such as the folder of an optional pattern."""
        is_absent = path not in self.paths and path not in self.folders and not path.startswith("..")
        return is_absent and (self.excluded(path) or self.excluded(f"{path}/"))

    def is_unknown(self, path: str) -> bool:
        """Whether the path is, or lies in, something excluded or refused: neither here nor missing."""
        if self._matches_pattern(path):
            return True
        while path:
            if path in self.hidden or path in self.unreadable:
                return True
            path = names.parent(path)
        return False

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Paths by their usual spelling: composed, `bugs/` for `Bugs/`, `.md` for `.MD`."""
        found: dict[str, str] = {}
        usual_folders = {"": ""}
        for folder, (files, folders) in self.folders.items():
            usual = usual_folders[folder]
            found.setdefault(usual, folder)
            for name in folders:
                fixed = name.lower() in (*names.KIND_FOLDERS, *names.EVIDENCE_FOLDERS, "nodes", "unassigned")
                usual_folders[names.join(folder, name)] = names.join(
                    usual, name.lower() if fixed else nfc(name)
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
                found.setdefault(names.join(usual, nfc(name)), path)
        return found

    @cached_property
    def _any_case(self) -> dict[str, str]:
        return {usual.casefold(): path for usual, path in reversed(self._spellings.items())}


def read_bytes(path: str) -> bytes:
    handle = os.open(path, _FLAGS)
    try:
        data = os.read(handle, _CHUNK)
        if len(data) == _CHUNK:
            if os.fstat(handle).st_size > limits.FILE_BYTES:
                message = Message(
                    "unreadable-file.size",
                    "The file is larger than the limit of {limit} MB.",
                    limit=limits.FILE_BYTES >> 20,
                )
                remedy = Message(
                    "unreadable-file.size.remedy", "Keep the part that matters, and link to the rest."
                )
                raise RefusedError(message, remedy)
            data += b"".join(iter(lambda: os.read(handle, 1 << 22), b""))
    finally:
        os.close(handle)
    return data


def candidates(source: str, target: str) -> Iterator[str]:
    """The tree paths that a link may mean, likeliest first. Outside the tree they begin with `../`."""
    plain = unescape(target).replace("\\", "/")
    cut = plain.partition("#")[0].partition("?")[0]
    for path in dict.fromkeys((unquote(cut).replace("\\", "/"), cut, unquote(plain), plain)):
        joined = posixpath.normpath(posixpath.join(names.parent(source), path).lstrip("/") or ".")
        yield "" if joined == "." else joined


def name_as_text(name: str, encoding: str | None) -> str:
    """A name from an archive made on Chinese Windows is not UTF-8."""
    try:
        return name if name.isascii() else decode(os.fsencode(name), encoding).written
    except RefusedError:
        return os.fsencode(name).decode(errors="backslashreplace").replace("\\", "%")
