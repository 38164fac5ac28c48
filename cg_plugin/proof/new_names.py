"""Decide whether a test failed only because it uses a name that the fix introduces."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from cg_plugin.codebase.code_lines import code_lines
from cg_plugin.codebase.file_roles import is_test_file
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.failures import missing_names
from cg_plugin.proof.finder import TestFinder
from cg_plugin.proof.source_change import SourceChange
from cg_plugin.proof.test_runs import Failure

# A property, a key or an import that does not exist gives one of these, and no error that names it.
_MISSING_VALUE = re.compile(r"\b(?:undefined|NaN|KeyError)\b")


def lacks_new_name(failure: Failure, test: CitedTest, finder: TestFinder, change: SourceChange) -> bool:
    """If only the product uses a name that it lacks, such as a forgotten import, that is a real bug."""
    test_file = finder.locate(test).path
    failed_file, line = failing_line(failure, finder.folder)
    is_in_test = failed_file == test_file or is_test_file(failed_file)
    if failure.is_load_failure and is_in_test:
        return True
    code = "\n".join([*_code_of(test, finder), line if is_in_test else ""])
    missing = missing_names(failure.text)
    new_names = [
        *filter(change.introduces, missing.names | (missing.undefined if is_in_test else set())),
        *filter(change.adds_line_with, missing.functions if is_in_test or not failed_file else ()),
    ]
    if is_in_test and _MISSING_VALUE.search(failure.line):
        new_names += filter(change.is_new_word, _names_taken_from_product(line, code))
    return any(not code.strip() or re.search(rf"(?<!\w){re.escape(name)}(?!\w)", code) for name in new_names)


def failing_line(failure: Failure, code_root: Path) -> tuple[str, str]:
    """Return the file in which a failure was raised, and the text of that line. Both are "" if they are unknown."""
    file, _, number = failure.location.rpartition(":")
    if not file or not (code_root / file).is_file():
        return file, ""
    lines = (code_root / file).read_text("utf-8", "replace").split("\n")
    return file, "".join(lines[int(number) - 1 : int(number)]).strip()


def _code_of(test: CitedTest, finder: TestFinder) -> Iterator[str]:
    """Yield the lines of a test's file, without comments and without the file's other tests."""
    location = finder.locate(test)
    if not (finder.folder / location.path).is_file():
        return
    others = {
        number
        for each in (finder.definitions(location.path) if location.definitions else ())
        if each.kind == "test" and not any(cited.contains(each) for cited in location.definitions)
        for number in range(each.first_line, each.last_line + 1)
    }
    lines = code_lines(location.path, (finder.folder / location.path).read_bytes())
    yield from (line for number, line in enumerate(lines, 1) if number not in others)


def _names_taken_from_product(line: str, code: str) -> set[str]:
    """Return the properties, keys and imported names that a line of a test uses."""
    imports = " ".join(re.findall(r"(?s)\bimport\b.*?\bfrom\b|\{[^{}]*\} ?= ?require\b", code))
    imported = set(re.findall(r"\w+", line)).intersection(re.findall(r"\w+", imports))
    return imported.union(re.findall(r"""(?:\.|\[["'])(\w+)""", line))
