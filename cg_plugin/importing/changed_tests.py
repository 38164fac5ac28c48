"""Name the tests that a fix added or changed, as they are called today."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from cg_plugin.codebase.definitions import COMPUTED, Definition, can_parse, list_definitions
from cg_plugin.codebase.file_roles import JAVASCRIPT, has_test_name, is_test_file
from cg_plugin.git.commit_log import FileRenames
from cg_plugin.git.file_changes import Blob
from cg_plugin.git.patches import Patch
from cg_plugin.git.repository import Repository
from cg_plugin.importing.contents import FileEdit, code_of
from cg_plugin.importing.progress import Progress
from cg_plugin.parse.cited_values import SOURCE_SUFFIXES

# A fix that changes more tests than this only adapts them, and then just its new tests are cited.
_MAX_TESTS = 10
# A test of the same name in another file is the same test if it kept this share of its words. A test of another
# name in the same file is the same test if it kept this share of its lines.
_MOVED_WORDS, _RENAMED_LINES = 0.7, 0.8


class _Test(NamedTuple):
    path: str
    definition: Definition
    # The lines below its name.
    body: Sequence[str]

    @property
    def lines(self) -> set[str]:
        return {line.strip() for line in self.body if re.search(r"\w", line)}

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", "\n".join(self.body)))


class NamedTests(NamedTuple):
    """The path and the name of each test of one fix. A name is "" for a whole file."""

    tests: list[tuple[str, str]]
    # True if all of the fix's tests have since been removed. They then have the last names that they had.
    are_removed: bool


class _Found(NamedTuple):
    is_new: bool
    is_removed: bool


class TestNamer:
    """Finds today's name for each test that a fix touched. `present` has the files of the last commit."""

    def __init__(self, git: Repository, present: Mapping[str, Blob], renames: FileRenames) -> None:
        self._git, self._present, self._renames = git, present, renames
        self._tests_today = cache(lambda path: _tests_in(path, self._texts_today.get(path, "")))

    def name_tests(self, fixes: Sequence[Sequence[FileEdit]], progress: Progress) -> list[NamedTests]:
        """Return the tests in each fix's list of edits."""
        found: list[dict[tuple[str, str], _Found]] = [{} for _ in fixes]
        by_blob: dict[str, list[tuple[int, FileEdit]]] = {}
        for index, edit in ((index, edit) for index, edits in enumerate(fixes) for edit in edits):
            path = self._renames.last_path(edit.file.path, edit.commit.position)
            if can_parse(edit.file.path):
                by_blob.setdefault(edit.file.new_blob, []).append((index, edit))
            elif has_test_name(path) and path.endswith(SOURCE_SUFFIXES):
                found[index][path, ""] = _Found(not edit.file.old_blob, path not in self._present)
        for blob, content in progress(self._git.each_blob(by_blob), "Finding tests", len(by_blob)):
            for index, edit in by_blob[blob]:
                for key, test in self._touched_tests(edit, content.decode("utf-8-sig", "replace")):
                    # A later commit of the same pull request may change a test that an earlier one added.
                    found[index].setdefault(key, test)
        return list(map(_choose, found))

    def _touched_tests(self, edit: FileEdit, text: str) -> Iterator[tuple[tuple[str, str], _Found]]:
        tests = _tests_in(edit.file.path, text)
        path = self._renames.last_path(edit.file.path, edit.commit.position)
        for test, is_new in _touched(tests, edit.patch):
            today = self._today(test, path, {each.definition.names for each in tests})
            if name := _name(today, self._tests_today(today.path)) if today else _name(test, tests):
                yield ((today or test).path, name), _Found(is_new, today is None)

    def _today(self, test: _Test, path: str, names_then: set[tuple[str, ...]]) -> _Test | None:
        """Return the test as it is today, or None if it is gone. `path` is where its file is today."""
        names, in_file = test.definition.names, self._tests_today(path)
        if same := next((each for each in in_file if each.definition.names == names), None):
            return same
        new_in_file = [each for each in in_file if each.definition.names not in names_then]
        words, lines = test.words, test.lines
        moved = [each for each in new_in_file if _stem(each) == _stem(test)] or [
            each
            for other, text in self._texts_today.items()
            if other != path and names[-1] in text
            for each in self._tests_today(other)
            if each.definition.names[-1] == names[-1] and len(words & each.words) >= _MOVED_WORDS * len(words)
        ]
        renamed = (
            each for each in new_in_file if len(lines & each.lines) >= max(_RENAMED_LINES * len(lines), 3)
        )
        return max(moved or renamed, key=lambda each: len(words & each.words), default=None)

    @cached_property
    def _texts_today(self) -> dict[str, str]:
        blobs = {
            path: blob.hash for path, blob in self._present.items() if is_test_file(path) and can_parse(path)
        }
        contents = self._git.blobs(blobs.values())
        return {path: contents.get(blob, b"").decode("utf-8-sig", "replace") for path, blob in blobs.items()}


def _choose(found: Mapping[tuple[str, str], _Found]) -> NamedTests:
    """Return the tests to cite: those that still exist if there are any, and only the new ones if there are many."""
    existing = {key: test for key, test in found.items() if not test.is_removed}
    tests = existing or found
    chosen = [key for key, test in tests.items() if test.is_new or len(tests) <= _MAX_TESTS]
    return NamedTests(chosen[:_MAX_TESTS], are_removed=not existing)


def _name(test: _Test, in_file: Sequence[_Test]) -> str:
    """Return the name to cite, or "" if a record cannot hold it."""
    names = test.definition.names
    if test.path.endswith(JAVASCRIPT):
        is_unique = sum(each.definition.names[-1] == names[-1] for each in in_file) == 1
        name = names[-1] if is_unique else " > ".join(names)
    elif test.path.endswith(".java") and names[0] == posixpath.basename(test.path).removesuffix(".java"):
        name = "::".join(names[1:])
    else:
        name = "::".join(names)
    # In a Java test's name, a dollar sign would be read as the start of a nested class.
    if "$" in name and not test.path.endswith(JAVASCRIPT):
        return ""
    return "" if re.search(rf"[`\n{COMPUTED}]|~~|\]\(", name) or len(name) > 300 else name.strip()


def _stem(test: _Test) -> str:
    """Return a test's own name without what a change of naming style would alter."""
    return re.sub(r"^test|^should|[\W_]+", "", test.definition.names[-1].lower())


def _tests_in(path: str, text: str) -> list[_Test]:
    lines = text.split("\n")
    definitions = (each for each in list_definitions(path, text) if each.kind == "test")
    return [_Test(path, each, lines[each.name_line : each.last_line]) for each in definitions]


def _touched(tests: Sequence[_Test], patch: Patch) -> Iterator[tuple[_Test, bool]]:
    """Yield each test whose code the patch changes, and whether the test is new."""
    added, above_removal = set(), set()
    for hunk in patch.hunks:
        before = Counter(code_of(hunk.removed))
        added |= {
            hunk.new_start + offset
            for offset, line in enumerate(hunk.added)
            if code_of([line]) and line.strip() not in before
        }
        if before and not code_of(hunk.added):
            above_removal.add(hunk.new_start)
    removed_text = "\n".join(line for hunk in patch.hunks for line in hunk.removed)
    for test in tests:
        first, last, name = test.definition.first_line, test.definition.last_line, test.definition.names[-1]
        if any(first <= line <= last for line in added) or any(
            first <= line < last for line in above_removal
        ):
            yield test, test.definition.name_line in added and name not in removed_text
