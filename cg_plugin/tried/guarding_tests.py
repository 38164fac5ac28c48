"""Find out what a branch does to the tests that guard a fix."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from cg_plugin.codebase.code_lines import unformatted, words
from cg_plugin.codebase.definitions import Definition, can_parse
from cg_plugin.codebase.file_roles import is_test_file
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.finder import definitions_named
from cg_plugin.proof.names import class_components, name_components
from cg_plugin.tried.branch_files import Branch, BranchFile, Version

# The ways to switch a test off whatever the circumstances. They are matched against a normalised line.
_SKIP = re.compile(
    r"(?:@|^pytestmark=\[?)(?:\w+\.)*"
    r"(?:(?:skip|expectedFailure|Disabled|Ignore)\b|xfail\b(?!\((?!\w+=(?!=)|\)|$))|(?:skip[Ii]f|xfail)\(True)"
    r"|^(?:pytest\.(?:skip|xfail)|self\.skipTest|t\.Skip\w*|this\.skip)\("
    r"|\b(?:it|test|describe)\.(?:skip|todo|fails|failing)\b|^x(?:it|test|describe)\(|\bskip:true"
)
_ASSERTION = re.compile(r"(?i)assert|expect|raises|\bt\.(?:Error|Fatal)")
# A test that has this share of another's words is that test, renamed or moved.
_SAME_TEST = 0.5


class TestChange(NamedTuple):
    what: Literal["removed", "edited"]
    path: str
    line: int


def file_of(branch: Branch, test: CitedTest, code_prefix: str) -> tuple[BranchFile, str] | None:
    """Return the changed file that has a cited test, and the test's name in it."""
    if test.path:
        file = branch.file([f"{code_prefix}/{test.path}".lstrip("/")])
        return (file, test.name) if file else None
    components = [*class_components(test.classname), *name_components(test.name)]
    for path in sorted(filter(is_test_file, branch.paths)):
        stem = path.rpartition("/")[2].partition(".")[0]
        if stem in components and (file := branch.file([path])):
            return file, "::".join(components[components.index(stem) + 1 :])
    return None


def tests_added_by(file: BranchFile, added_lines: Iterable[str]) -> list[str]:
    """Return the names of the tests at the merge base whose first line is one of these."""
    added, lines = set(map(str.strip, added_lines)), file.old.text.split("\n")
    tests = (each for each in file.old.definitions if each.kind == "test")
    return ["::".join(each.names) for each in tests if lines[each.name_line - 1].strip() in added]


def change_to_test(branch: Branch, file: BranchFile, name: str) -> TestChange | None:
    """Return whether the branch deletes or disables a test, or only edits it. A name of "" means the whole file."""
    line = max(file.patch.hunks[0].new_start, 1) if file.patch.hunks else 1
    if not file.changes_code:
        return None
    if not can_parse(file.path):
        word = "".join(name_components(name)[-1:])
        is_gone = not file.new.unformatted or (word in file.old.text and word not in file.new.text)
        return TestChange("removed" if is_gone else "edited", file.path, line)
    everything = file.old.definitions
    named = definitions_named(file.patch.old, everything, name) if name else everything
    tests = [each for each in everything if each.kind == "test" and any(one.contains(each) for one in named)]
    outcomes = [_outcome(branch, file, test) for test in tests]
    # A citation of a whole file or group still guards the fix while one of its tests runs.
    if outcomes and all(each and each.what == "removed" for each in outcomes):
        return outcomes[0]
    return next((each._replace(what="edited") for each in outcomes if each), None)


def _outcome(branch: Branch, file: BranchFile, test: Definition) -> TestChange | None:
    same = [(file, each) for each in file.new.definitions if each.kind == "test" and each.names == test.names]
    if not (found := next(iter(same), None) or next(_successors(branch, file, test), None)):
        hunks = (each for each in file.patch.hunks if each.old_start + len(each.removed) > test.name_line)
        return TestChange("removed", file.path, max(next((each.new_start for each in hunks), 1), 1))
    new_file, new = found
    is_emptied = _is_emptied(_body(file.old, test), _body(new_file.new, new))
    if not _is_skipped(file.old, test) and (is_emptied or _is_skipped(new_file.new, new)):
        return TestChange("removed", new_file.path, new.first_line)
    is_same = unformatted(_lines(file.old, test)) == unformatted(_lines(new_file.new, new))
    return None if is_same else TestChange("edited", new_file.path, new.name_line)


def _successors(
    branch: Branch, file: BranchFile, test: Definition
) -> Iterator[tuple[BranchFile, Definition]]:
    """Yield the tests that the branch adds or extends, and that have this test's name or gain most of its words."""
    body = words(_body(file.old, test))
    for other in (file, *filter(lambda each: is_test_file(each.path), branch.files_like(file.path))):
        before = {each.names: words(_lines(other.old, each)) for each in other.old.definitions}
        for each in (each for each in other.new.definitions if each.kind == "test"):
            gained = words(_lines(other.new, each)) - before.get(each.names, words([]))
            is_alike = (gained & body).total() >= _SAME_TEST * body.total()
            if gained and (is_alike or each.names[-1] == test.names[-1]):
                yield other, each


def _is_emptied(old_body: Sequence[str], new_body: Sequence[str]) -> bool:
    """Return whether a test loses all its calls and assertions, or all its assertions with nothing in their place."""
    had_checks, has_checks = (any(map(_ASSERTION.search, each)) for each in (old_body, new_body))
    had_calls, has_calls = ("(" in "".join(each) for each in (old_body, new_body))
    if has_checks or (has_calls and not set(new_body) <= set(old_body)):
        return False
    return had_checks or (had_calls and not has_calls)


def _is_skipped(version: Version, test: Definition) -> bool:
    """Return whether a test, a group around it or its module is switched off, or the test returns at once."""
    headers = (each for each in version.definitions if each.contains(test))
    lines = [line for each in headers for line in version.lines[each.first_line - 1 : each.name_line]]
    lines += (line for line in version.lines if line.startswith("pytestmark"))
    # A statement that is indented further may depend on a condition.
    body = [each for each in range(test.name_line, test.last_line) if version.lines[each]]
    lines += (version.lines[each] for each in body if version.depth(each) <= version.depth(body[0]))
    return _body(version, test)[:1] in (["return"], ["return;"]) or any(map(_SKIP.search, lines))


def _lines(version: Version, test: Definition) -> list[str]:
    return version.lines[test.first_line - 1 : test.last_line]


def _body(version: Version, test: Definition) -> list[str]:
    """Return a test's lines of code below its name, or what follows the name if it has only one line."""
    lines = (
        version.lines[test.name_line : test.last_line]
        or re.split(r"\):|\)\{|=>", version.lines[test.name_line - 1], maxsplit=1)[1:]
    )
    return [line for line in lines if re.search(r"\w", line)]
