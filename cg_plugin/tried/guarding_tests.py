"""Find out what a branch does to the tests that guard a fix."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from cg_plugin.codebase.code_lines import unformatted
from cg_plugin.codebase.definitions import Definition, can_parse
from cg_plugin.codebase.file_roles import is_test_file
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.finder import definitions_named
from cg_plugin.proof.names import class_components, name_components
from cg_plugin.tried.branch_files import Branch, BranchFile, Version

# The ways to switch a test off whatever the circumstances. They are matched against a normalised line.
_SKIP = re.compile(
    r"^(?:@|pytestmark=\[?)(?:\w+\.)*(?:skip|xfail|expectedFailure|Disabled|Ignore)\b|skip[Ii]f\(True"
    r"|^(?:pytest\.(?:skip|xfail)|self\.skipTest|t\.Skip\w*|this\.skip)\(|\b(?:it|test|describe)\.(?:skip|todo|fails|failing)\b"
    r"|^x(?:it|test|describe)\(|\bskip:true"
)
# A test that kept this share of its lines under another name or in another file was renamed or moved.
_SAME_TEST = 0.7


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
    old_body = _body(file.old, test)
    same = [(file, each) for each in file.new.definitions if each.names == test.names]
    if not (found := next(iter(same), None) or next(_successors(branch, file, test), None)):
        hunks = (each for each in file.patch.hunks if each.old_start + len(each.removed) > test.name_line)
        return TestChange("removed", file.path, max(next((each.new_start for each in hunks), 1), 1))
    new_file, new = found
    was_skipped = _is_skipped(file.old, test)
    is_emptied = any("(" in line or "assert" in line for line in old_body) and not any(
        "(" in line or "assert" in line for line in _body(new_file.new, new)
    )
    if not was_skipped and (is_emptied or _is_skipped(new_file.new, new)):
        return TestChange("removed", new_file.path, new.first_line)
    whole = (
        file.old.lines[test.first_line - 1 : test.last_line],
        new_file.new.lines[new.first_line - 1 : new.last_line],
    )
    return (
        None
        if unformatted(whole[0]) == unformatted(whole[1])
        else TestChange("edited", new_file.path, new.name_line)
    )


def _successors(
    branch: Branch, file: BranchFile, test: Definition
) -> Iterator[tuple[BranchFile, Definition]]:
    """Yield the tests that the branch adds or extends, and that have this test's name or most of its lines."""
    body = set(_body(file.old, test))
    for other in (file, *branch.files_like(file.path)):
        for each in other.new.definitions if other is file or is_test_file(other.path) else ():
            is_changed = not other.gained.isdisjoint(range(each.first_line - 1, each.last_line))
            is_alike = bool(body) and len(body.intersection(_body(other.new, each))) >= _SAME_TEST * len(body)
            if each.kind == "test" and is_changed and (is_alike or each.names[-1] == test.names[-1]):
                yield other, each


def _is_skipped(version: Version, test: Definition) -> bool:
    """Return whether a test, a group around it or its module is switched off, or the test returns at once."""
    headers = (each for each in version.definitions if each.contains(test))
    lines = [line for each in headers for line in version.lines[each.first_line - 1 : each.name_line]]
    lines += (line for line in version.lines if line.startswith("pytestmark"))
    first_statement = "".join(_body(version, test)[:1])
    return first_statement in ("return", "return;") or any(map(_SKIP.search, (*lines, first_statement)))


def _body(version: Version, test: Definition) -> list[str]:
    """Return a test's lines of code below its name, or what follows the name if it has only one line."""
    lines = (
        version.lines[test.name_line : test.last_line]
        or re.split(r"\):|\)\{|=>", version.lines[test.name_line - 1], maxsplit=1)[1:]
    )
    return [line for line in lines if re.search(r"\w", line)]
