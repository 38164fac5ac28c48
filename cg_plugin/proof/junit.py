"""Read the JUnit reports of pytest, Surefire, Jest and Go's tools, and look up a cited test's result."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from cg_plugin.errors import UsageError
from cg_plugin.parse.cited_values import JAVASCRIPT, CitedTest
from cg_plugin.text import code_path, nfc

# "ambiguous" means that a test with this name failed, but it may be a different test from the cited one.
Result = Literal["failed", "ambiguous", "passed", "skipped", "absent"]
_WORST_FIRST: tuple[Result, ...] = ("failed", "ambiguous", "passed", "skipped")


class Case(NamedTuple):
    """One test case in a report."""

    # The components of the class or package name, such as ["tests", "test_cart", "TestTotal"].
    components: list[str]
    # The name is "" for a module or a package that pytest could not collect.
    name: str
    # The test's file, or "". Few tools report it.
    file: str
    result: Result
    report: Path


class TestOutline(NamedTuple):
    """Facts from a test's source file that identify its cases when the report does not name the file."""

    # One pattern for each test in the file, which matches the end of a case's name.
    titles: Sequence[re.Pattern[str]] = ()
    # The titles of the JavaScript `describe` blocks, in order.
    groups: Sequence[str] = ()
    # The Go import path, or its last component.
    package: str = ""


class _OtherXmlError(UsageError):
    """The file is valid XML but not a JUnit report. Failsafe and TestNG leave such files beside their reports."""


def read_reports(patterns: Sequence[str], base: Path) -> list[Case]:
    """Read the cases of all reports. Each pattern is a file, a folder or a glob, relative to `base`."""
    cases: list[Case] = []
    for pattern in patterns:
        path = base / pattern
        if path.is_dir():
            files = sorted(path.glob("*.xml"))
        elif path.exists():
            files = [path]
        else:
            files = [base / name for name in sorted(glob.glob(pattern, root_dir=base, recursive=True))]
        if not files:
            raise UsageError(f"There is no JUnit report at '{path}'. Run the tests first.")
        errors = []
        for file in files:
            try:
                cases += read_report(file)
            except _OtherXmlError as error:
                errors.append(error)
        if len(errors) == len(files):
            raise errors[0]
    return cases


def read_report(path: Path) -> Iterator[Case]:
    from xml.etree import ElementTree

    from junitparser import Attr, JUnitXml, JUnitXmlError, TestCase

    class WithFile(TestCase):
        file = Attr()

    try:
        # Use the standard library's parser even if lxml is installed, because it fetches no external
        # entities.
        report = JUnitXml.fromroot(ElementTree.parse(path).getroot())  # type: ignore[arg-type]
    except JUnitXmlError:
        raise _OtherXmlError(
            f"{path}: this is not a JUnit report: its root is not <testsuites> or <testsuite>."
        ) from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        line = f":{error.position[0]}" if isinstance(error, ElementTree.ParseError) else ""
        raise UsageError(f"{path}{line}: this is not a JUnit report: {error}.") from None
    for suite in report:
        for case in map(WithFile.fromelem, suite):
            result: Result = (
                "failed" if case.is_failure or case.is_error else "skipped" if case.is_skipped else "passed"
            )
            # Jest can be configured to name each suite after its file.
            file = case.file or next(
                (each for each in (case.classname, suite.name) if each and each.endswith(JAVASCRIPT)), ""
            )
            owner, name = nfc(case.classname or ""), nfc(case.name or "").strip()
            if any(each.message in ("collection failure", "collection skipped") for each in case.result):
                owner, name = f"{owner}.{name}".strip("."), ""
            yield Case(_split_name(owner), name, code_path(file), result, path)


def plain_title(name: str) -> str:
    """Normalise a JavaScript test's name, so that a space follows each group as in Jest's reports."""
    return re.sub(r" *(?:::|[>›] ) *", " ", name)


def bare_name(name: str) -> str:
    """Return a test's name without its parameters or its subtest."""
    return re.split(r"[\[({/]", name)[0].strip()


def result_of(test: CitedTest, outline: TestOutline, cases: Sequence[Case]) -> Result:
    """Return the worst result among the cases that a cited test refers to."""
    # Filtering by one word first keeps this fast for a thousand cited tests and a large report.
    word = ""
    if test.path.endswith((".py", ".go")) or not test.path:
        word = re.split(r"[^\w$]+", bare_name(test.name))[-1]
    candidates = [case for case in cases if word in case.name or word in case.components or not case.name]
    if test.path.endswith(JAVASCRIPT):
        results = set(_javascript_results(test, outline, candidates))
    elif test.path.endswith(".go"):
        results = set(_go_results(test, outline, candidates))
    elif test.path and "." not in test.path.rpartition("/")[2]:
        results = {case.result for case in candidates if _matches_folder(test, case)}
    else:
        matches = _matches_file if test.path else _matches_class
        results = set(_results([case for case in candidates if matches(test, case)]))
    return next((result for result in _WORST_FIRST if result in results), "absent")


def _results(cases: Sequence[Case]) -> Iterator[Result]:
    """Yield the cases' results. A failure is ambiguous if a class or package of the same name elsewhere had none."""
    failed = {tuple(case.components) for case in cases if case.result == "failed"}
    owners = {tuple(case.components) for case in cases}
    for case in cases:
        is_ambiguous = case.result == "failed" and any(
            each[-1] == case.components[-1] for each in owners - failed
        )
        yield "ambiguous" if is_ambiguous else case.result


def _uncertain_results(cases: Iterable[Case]) -> Iterator[Result]:
    """Yield the results of cases that may belong to another test, with each failure reported as ambiguous."""
    return ("ambiguous" if case.result == "failed" else case.result for case in cases)


def _javascript_results(test: CitedTest, outline: TestOutline, cases: Sequence[Case]) -> Iterator[Result]:
    """Yield the results for a JavaScript test. If the report names no files, cases are matched by their groups."""
    cited = plain_title(test.name)
    titles = [t for t in outline.titles if not cited or (t.search(cited) and re.search("[%$]", cited))]
    if cited and not titles:
        titles = [re.compile(rf"(?:^| ){re.escape(cited)}$")]
    in_known_groups, in_other_groups = [], []
    for case in cases:
        name = plain_title(case.name)
        groups = [name[: match.start()] for title in titles if (match := title.search(name))]
        if groups and case.file:
            if _same_suffix(test.path.split("/"), case.file.split("/")):
                yield case.result
        elif any(_consists_of_groups(each, outline.groups) for each in groups):
            in_known_groups.append(case)
        elif groups:
            in_other_groups.append(case)
    # If two files have a test of the same name, one report lists that name twice.
    passed = {(case.report, case.name) for case in in_known_groups if case.result == "passed"}
    yield from (case.result for case in in_known_groups if (case.report, case.name) not in passed)
    yield from _uncertain_results(
        [case for case in in_known_groups if (case.report, case.name) in passed]
        if in_known_groups
        else in_other_groups
    )


def _consists_of_groups(name: str, groups: Sequence[str]) -> bool:
    """Return whether `name` consists only of titles from `groups`, in their order."""
    remainders = {f"{name} ".lstrip()}
    for group in groups:
        remainders |= {remainder.removeprefix(f"{group} ") for remainder in remainders}
    return "" in remainders


def _go_results(test: CitedTest, outline: TestOutline, cases: Sequence[Case]) -> Iterator[Result]:
    """Return the results for a Go test, or for all tests in a Go file."""
    named = [
        case
        for case in cases
        if (
            _matches_name(test.name, case.name)
            if test.name
            else any(t.search(case.name) for t in outline.titles)
        )
    ]
    package = outline.package or test.path.rpartition("/")[0].rpartition("/")[2]
    if not package:
        return _uncertain_results(named)
    return _results([case for case in named if _same_suffix(_split_name(package), case.components)])


def _matches_folder(test: CitedTest, case: Case) -> bool:
    """Return whether the case belongs to a test that is cited as a folder."""
    owners = case.components[:-1] if case.name else case.components
    return test.path.rpartition("/")[2] in owners or f"/{test.path}/" in f"/{case.file}"


def _matches_class(test: CitedTest, case: Case) -> bool:
    """Return whether the case belongs to a test that is cited by its class name, without a path."""
    components = _split_name(test.classname)
    full_name = [*components, test.name]
    if not case.name:
        return _contains_test(case, full_name)
    is_its_class = test.name in case.components and _same_suffix(
        full_name, case.components[: case.components.index(test.name) + 1]
    )
    return is_its_class or (_same_suffix(components, case.components) and _matches_name(test.name, case.name))


def _matches_file(test: CitedTest, case: Case) -> bool:
    """Return whether the case belongs to a test that is cited by its file."""
    *folders, file = test.path.split("/")
    stem, bare = file.rpartition(".")[0], bare_name(test.name)
    *classes, last = re.split(r"::|\.", bare)
    if not case.name and _contains_test(case, [*folders, stem, *classes, last]):
        return True
    if stem not in case.components:
        return False
    module_end = case.components.index(stem) + 1
    if not _same_suffix([*folders, stem], case.components[:module_end]):
        return False
    case_classes = case.components[module_end:]
    name_matches = _matches_name(last + test.name[len(bare) :], case.name) and (
        not classes or classes == case_classes
    )
    return not test.name or name_matches or case_classes[: len(classes) + 1] == [*classes, last]


def _contains_test(uncollected: Case, components: Sequence[str]) -> bool:
    """Return whether an uncollected module or package contains the test with these name components.

    A single component must match exactly, because as a suffix it would match too much.
    """
    prefixes = (components[:end] for end in range(1, len(components) + 1))
    return any(
        prefix == uncollected.components or (prefix[1:] and _same_suffix(prefix, uncollected.components))
        for prefix in prefixes
    )


def _matches_name(cited: str, name: str) -> bool:
    """Return whether a case's name matches the cited name. A cited name without parameters matches them all."""
    bare = bare_name(cited)
    rest = cited[len(bare) :].removesuffix("()")
    # pytest escapes non-ASCII parameters, and Go replaces the spaces in a subtest's name.
    spellings = (rest, rest.encode("unicode_escape").decode(), rest.replace(" ", "_"))
    return any(
        name.startswith(bare + each) and name[len(bare + each) :][:1] in ("", *"[({/") for each in spellings
    )


def _split_name(name: str) -> list[str]:
    return re.split(r"[./$]", name)


def _same_suffix(one: Sequence[str], other: Sequence[str]) -> bool:
    """Return whether one sequence is a suffix of the other.

    The start of a name in a report depends on the folder in which the tests were run.
    """
    return all(a == b for a, b in zip(reversed(one), reversed(other), strict=False))
