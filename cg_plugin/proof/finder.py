"""Find a cited test in the project's source files."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cg_plugin.codebase.definitions import Definition, can_parse, list_definitions
from cg_plugin.codebase.file_roles import JAVASCRIPT
from cg_plugin.git.repository import GitError, git_path, run
from cg_plugin.parse.cited_values import SOURCE_SUFFIXES, CitedTest
from cg_plugin.proof.names import (
    class_components,
    fits_title,
    has_fixed_text,
    join_titles,
    name_components,
    path_components,
    same_suffix,
    title_suffixes,
)

_NOT_SOURCE = (".md", ".class", ".pyc", ".xml", ".txt")
# These languages have no parser here, but their declarations and comments look like Java's.
_LIKE_JAVA = (".kt", ".scala", ".groovy", ".cs", ".rs", ".php")
# In these patterns, `{0}` stands for the name. In a declaration, it follows a type or a keyword, or is quoted.
_DECLARATION = r"""(?<![\w.])(?!(?:return|new|await|assert|else)\b)\w+[>\]]*[ \t]+{0}(?!\w)|["`]{0}["`]"""
_QUOTED = r"""(['"`]){0}\1"""
_WORD_OUTSIDE_COMMENT = r"(?m)^[^#\n]*?(?<!\w){0}(?!\w)"
# Matches a string literal (group 1) or a C-style comment.
_STRING_OR_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|\\.)|//.*|/\*[\s\S]*?\*/"""
)


class Location(NamedTuple):
    """Where a cited test is, or where it should be if it was not found."""

    # The file or the folder. It is "" if the test is cited by a class that no file seems to define.
    path: str
    # The test's name in the file. "" stands for the whole file.
    name: str
    is_found: bool = False
    line: int | None = None
    # What the name refers to. An inherited or generated test has no definition, and a short name can have several.
    definitions: Sequence[Definition] = ()


class TestFinder:
    """Finds tests in the source files below a code root. Each file is read and parsed at most once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._text = cache(self._read)
        self.definitions = cache(self._parse)

    def find(self, test: CitedTest) -> tuple[str, int | None] | None:
        """Return the test's file and line, or None if it is not found. A test cited as a whole file has no line."""
        location = self.locate(test)
        return (location.path, location.line) if location.is_found else None

    def locate(self, test: CitedTest) -> Location:
        """Return the test's location, or the most likely one if the test is not found."""
        likely = None
        for file, name in self.candidates(test):
            location = self._locate_in(file, name)
            if test.short_name and file.endswith(JAVASCRIPT) and not location.is_found:
                shortened = self._locate_in(file, test.short_name)
                location = shortened if shortened.is_found else location
            if location.is_found:
                return location
            likely = likely or location
        return likely or Location(test.path, test.name)

    def candidates(self, test: CitedTest) -> Iterator[tuple[str, str]]:
        """Return the files that may contain the test, each with the name to look for in it."""
        found = [(test.path, test.name)] if test.path else self._class_candidates(test)
        return (
            (file, name)
            for file, name in found
            if not file.startswith("..") and os.path.exists(self.folder / file)
        )

    def files_in(self, path: str) -> list[str]:
        """Return the source files below a folder, or the path itself if there are none."""
        files = self._files if os.path.isdir(self.folder / path) else []
        return [file for file in files if file.startswith(f"{path}/") and file.endswith(SOURCE_SUFFIXES)] or [
            path
        ]

    def is_closest(self, file: str, reported: Sequence[str]) -> bool:
        """Return whether no other file fits the components of a path in a report better than `file` does."""

        def closeness(each: str) -> tuple[int, bool]:
            components = path_components(each)
            shared = min(len(components), len(reported)) if same_suffix(components, reported) else 0
            return shared, len(components) == shared

        if path_components(file) == tuple(reported):
            return True
        namesakes = self._files_by_stem.get(PurePosixPath(file).stem, ())
        return all(closeness(each) <= closeness(file) for each in namesakes)

    def go_module(self, path: str) -> tuple[str, str] | None:
        """Return the folder and the name of the Go module that contains a file or a folder."""
        for folder in (PurePosixPath(path), *PurePosixPath(path).parents):
            if module := re.search(r'(?m)^module\s+"?([^\s"]+)', self._text(f"{folder}/go.mod")):
                return str(folder), module[1]
        return None

    def go_package(self, file: str) -> str:
        """Return a Go file's import path, or only the end of it if there is no go.mod."""
        folder = PurePosixPath(file).parent
        if module := self.go_module(file):
            return str(module[1] / folder.relative_to(module[0]))
        clause = re.search(r"(?m)^package (\w+?)(?:_test)?\b", self._text(file))
        return folder.name or (clause[1] if clause else "")

    def _locate_in(self, file: str, name: str) -> Location:
        if not name:
            return Location(file, name, is_found=True)
        definitions = definitions_named(file, self.definitions(file), name)
        if inherited_at := self._inheriting_class_line(file, name_components(name)):
            return Location(file, name, True, inherited_at)
        line = definitions[0].name_line if definitions else self._search_text(file, name)
        return Location(file, name, line is not None, line, definitions)

    def _inheriting_class_line(self, file: str, names: tuple[str, ...]) -> int | None:
        """Return the line of the Python class that inherits the named test, if the class does not define it."""
        if not file.endswith(".py"):
            return None
        by_names = {each.names: each for each in self.definitions(file)}
        subclass = by_names.get(names[:-1])
        if not subclass or names in by_names:
            return None
        bases = list(subclass.bases)
        for base in bases:
            for each in (
                each for other in self._files_by_class.get(base, ()) for each in self.definitions(other)
            ):
                if each.names[-2:] == (base, names[-1]):
                    return subclass.name_line
                if each.names[-1] == base:
                    bases += (name for name in each.bases if name not in bases)
        return None

    def _search_text(self, file: str, name: str) -> int | None:
        """Return the line of a test in a language without a parser, or of a title that is passed to a helper."""
        text = self._text(file)
        words: Sequence[str]
        if file.endswith(JAVASCRIPT):
            pattern, words = _QUOTED, [name]
        elif can_parse(file):
            return None
        else:
            pattern = _DECLARATION if file.endswith(_LIKE_JAVA) else _WORD_OUTSIDE_COMMENT
            words = name_components(name)
        if file.endswith((*JAVASCRIPT, *_LIKE_JAVA)):
            text = _STRING_OR_COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
        matches = [re.search(pattern.format(re.escape(word)), text) for word in words]
        return (
            text.count("\n", 0, matches[-1].start()) + 1 if matches and matches[-1] and all(matches) else None
        )

    def _class_candidates(self, test: CitedTest) -> Iterator[tuple[str, str]]:
        """Yield the candidate files for a test that is cited by its class, each with the name to look for.

        The cited name may itself be a class or a module, and the class may be a Go package.
        """
        package = class_components(test.classname)
        components = [*package, test.name]
        for index in reversed(range(len(components))):
            files = self._files_by_stem.get(components[index], ())
            # Among files with the same name, prefer the one whose folders best match the package.
            for file in sorted(
                files, key=lambda file: (-len(set(file.split("/")) & set(package)), len(file))
            ):
                if not file.endswith(".go"):
                    yield file, "::".join(components[index + 1 :])
        for go_package, files in self._go_test_files.items():
            if same_suffix(go_package, package):
                yield from ((file, test.name) for file in files)
        yield from ((file, "::".join(components)) for file in self._files_by_class.get(components[0], ()))

    @cached_property
    def _files(self) -> list[str]:
        """The files below the code root, without documents and build products."""
        try:
            listed = run(str(self.folder), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            files = [git_path(word) for word in listed.split(b"\0") if word]
        except GitError:
            files = []
        return sorted(file for file in files or _walk(self.folder) if not file.endswith(_NOT_SOURCE))

    @cached_property
    def _files_by_stem(self) -> dict[str, list[str]]:
        """The source files, by their name without its extension."""
        found: dict[str, list[str]] = {}
        for file in self._files:
            found.setdefault(posixpath.basename(file).rpartition(".")[0], []).append(file)
        return found

    @cached_property
    def _files_by_class(self) -> dict[str, list[str]]:
        """The Python files, by the name of each class that they seem to define."""
        found: dict[str, list[str]] = {}
        for file in self._files:
            if file.endswith(".py"):
                for name in set(re.findall(r"class +(\w+)", self._text(file))):
                    found.setdefault(name, []).append(file)
        return found

    @cached_property
    def _go_test_files(self) -> dict[tuple[str, ...], list[str]]:
        """Go's test files, by the components of their package's import path."""
        found: dict[tuple[str, ...], list[str]] = {}
        for file in self._files:
            if file.endswith("_test.go"):
                found.setdefault(class_components(self.go_package(file)), []).append(file)
        return found

    def _read(self, file: str) -> str:
        """Return a file's text, or "" if it is unreadable or outside the code root."""
        with suppress(OSError):
            if not file.startswith("..") and (self.folder / file).is_file():
                return (self.folder / file).read_text("utf-8-sig", "replace")
        return ""

    def _parse(self, file: str) -> list[Definition]:
        return list_definitions(file, self._text(file))


def _walk(root: Path) -> Iterator[str]:
    """Yield the files below a folder that git does not track, without hidden folders and installed packages."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = (
            each for each in subfolders if each[0] != "." and each not in ("node_modules", "site-packages")
        )
        yield from (Path(folder, name).relative_to(root).as_posix() for name in names)


def _with_name(definitions: Sequence[Definition], names: tuple[str, ...], file: str) -> list[Definition]:
    """Return the definitions with exactly these names, or else those whose enclosing classes were left out."""
    # A citation need not repeat the class that a Java file is named after.
    full_names = (names, (PurePosixPath(file).stem, *names))
    exact = [each for each in definitions if each.names in full_names]
    return exact or [each for each in definitions if names and each.names[-len(names) :] == names]


def definitions_named(file: str, definitions: Sequence[Definition], name: str) -> Sequence[Definition]:
    """Return the definitions of a file that a cited name refers to."""
    if file.endswith(JAVASCRIPT):
        return _with_title(definitions, name)
    return _with_name(definitions, name_components(name), file)


def _with_title(definitions: Sequence[Definition], name: str) -> list[Definition]:
    """Return the JavaScript tests and groups that a citation refers to.

    A full name comes before one without its outer groups, and a literal title before one that a template produces.
    """
    cited = join_titles(name)
    tests = [each for each in definitions if each.titles]
    return (
        [each for each in tests if join_titles(*each.names) == cited]
        or [each for each in tests if cited in title_suffixes(each.names)]
        or [
            each
            for each in tests
            if any(
                has_fixed_text(title) and fits_title(title, cited) for title in title_suffixes(each.titles)
            )
        ]
    )
