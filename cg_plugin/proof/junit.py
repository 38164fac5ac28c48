"""JUnit reports, as pytest, Surefire, Jest and Go's tools write them."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from cg_plugin.errors import UsageError
from cg_plugin.parse.citations import JAVASCRIPT, CitedTest
from cg_plugin.text import code_path, nfc

# "ambiguous": a test of its name failed, which may be another's.
Result = Literal["failed", "ambiguous", "passed", "skipped", "absent"]
_WORST_FIRST: tuple[Result, ...] = ("failed", "ambiguous", "passed", "skipped")


class Case(NamedTuple):
    # The steps of its class's name, or of its package's.
    steps: list[str]
    # "" for a module or a package that pytest could not collect.
    name: str
    # Few tools say.
    file: str
    result: Result
    report: Path


class Outline(NamedTuple):
    """What a test's file tells of its cases, where a report does not name that file."""

    # Each as a pattern for the end of a case's name.
    titles: Sequence[re.Pattern[str]] = ()
    # The titles of JavaScript's `describe`, in order.
    groups: Sequence[str] = ()
    # Go's import path, or its end.
    package: str = ""


class _OtherXmlError(UsageError):
    """Sound XML that is no report, such as Failsafe and TestNG leave beside theirs."""


def read_reports(patterns: Sequence[str], base: Path) -> list[Case]:
    cases: list[Case] = []
    for pattern in patterns:
        path = base / pattern
        matching = [base / name for name in sorted(glob.glob(pattern, root_dir=base, recursive=True))]
        files = sorted(path.glob("*.xml")) if path.is_dir() else [path] if path.exists() else matching
        if not files:
            raise UsageError(f"There is no JUnit report at '{path}'. Run the tests first.")
        others = []
        for file in files:
            try:
                cases += read_report(file)
            except _OtherXmlError as error:
                others.append(error)
        if len(others) == len(files):
            raise others[0]
    return cases


def read_report(path: Path) -> Iterator[Case]:
    from xml.etree import ElementTree

    from junitparser import Attr, JUnitXml, JUnitXmlError, TestCase

    class WithFile(TestCase):
        file = Attr()

    try:
        # With the standard parser, which fetches no entity, whether or not lxml is installed.
        report = JUnitXml.fromroot(ElementTree.parse(path).getroot())  # type: ignore[arg-type]
    except JUnitXmlError:
        raise _OtherXmlError(
            f"{path}: this is not a JUnit report: its root is no <testsuites> or <testsuite>."
        ) from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        line = f":{error.position[0]}" if isinstance(error, ElementTree.ParseError) else ""
        raise UsageError(f"{path}{line}: this is not a JUnit report: {error}.") from None
    for suite in report:
        for case in map(WithFile.fromelem, suite):
            result: Result = (
                "failed" if case.is_failure or case.is_error else "skipped" if case.is_skipped else "passed"
            )
            # Jest may be told to name each suite after its file.
            file = case.file or next(
                (each for each in (case.classname, suite.name) if each and each.endswith(JAVASCRIPT)), ""
            )
            owner, name = nfc(case.classname or ""), nfc(case.name or "").strip()
            if any(each.message in ("collection failure", "collection skipped") for each in case.result):
                owner, name = f"{owner}.{name}".strip("."), ""
            yield Case(_steps(owner), name, code_path(file), result, path)


def plain_title(name: str) -> str:
    """A JavaScript test's name, with a space after each group, as Jest writes it."""
    return re.sub(r" *(?:::|[>›] ) *", " ", name)


def bare_name(name: str) -> str:
    """Without its parameters, or its subtest."""
    return re.split(r"[\[({/]", name)[0].strip()


def result_of(test: CitedTest, outline: Outline, cases: Sequence[Case]) -> Result:
    """Of all the cases that it stands for."""
    # Most cases are told apart by one word, which keeps a thousand guards quick against a large report.
    word = (
        re.split(r"[^\w$]+", bare_name(test.name))[-1]
        if test.path.endswith((".py", ".go")) or not test.path
        else ""
    )
    near = [case for case in cases if word in case.name or word in case.steps or not case.name]
    if test.path.endswith(JAVASCRIPT):
        found = set(_in_javascript(test, outline, near))
    elif test.path.endswith(".go"):
        found = set(_in_go(test, outline, near))
    elif test.path and "." not in test.path.rpartition("/")[2]:
        found = {case.result for case in near if _in_folder(test, case)}
    else:
        found = set(_results([c for c in near if (_in_file if test.path else _in_class)(test, c)]))
    return next((result for result in _WORST_FIRST if result in found), "absent")


def _results(cases: Sequence[Case]) -> Iterator[Result]:
    """A short citation may fit a class or a package of the same name in two places."""
    failed = {tuple(case.steps) for case in cases if case.result == "failed"}
    places = {tuple(case.steps) for case in cases}
    for case in cases:
        has_twin = case.result == "failed" and any(each[-1] == case.steps[-1] for each in places - failed)
        yield "ambiguous" if has_twin else case.result


def _unsure(cases: Iterable[Case]) -> Iterator[Result]:
    return ("ambiguous" if case.result == "failed" else case.result for case in cases)


def _in_javascript(test: CitedTest, outline: Outline, cases: Sequence[Case]) -> Iterator[Result]:
    cited = plain_title(test.name)
    titles = [t for t in outline.titles if not cited or (t.search(cited) and re.search("[%$]", cited))]
    if cited and not titles:
        titles = [re.compile(rf"(?:^| ){re.escape(cited)}$")]
    own, others = [], []
    for case in cases:
        name = plain_title(case.name)
        groups = [name[: match.start()] for title in titles if (match := title.search(name))]
        if groups and case.file:
            yield from [case.result] if _end_alike(test.path.split("/"), case.file.split("/")) else []
        elif any(_is_made_of(each, outline.groups) for each in groups):
            own.append(case)
        elif groups:
            others.append(case)
    # One run has the same name twice if two files do.
    passed = {(case.report, case.name) for case in own if case.result == "passed"}
    yield from (case.result for case in own if (case.report, case.name) not in passed)
    yield from _unsure([case for case in own if (case.report, case.name) in passed] if own else others)


def _is_made_of(name: str, groups: Sequence[str]) -> bool:
    rests = {f"{name} ".lstrip()}
    for group in groups:
        rests |= {rest.removeprefix(f"{group} ") for rest in rests}
    return "" in rests


def _in_go(test: CitedTest, outline: Outline, cases: Sequence[Case]) -> Iterator[Result]:
    named = [
        case
        for case in cases
        if (
            _is_named(test.name, case.name) if test.name else any(t.search(case.name) for t in outline.titles)
        )
    ]
    package = outline.package or test.path.rpartition("/")[0].rpartition("/")[2]
    if not package:
        return _unsure(named)
    return _results([case for case in named if _end_alike(_steps(package), case.steps)])


def _in_folder(test: CitedTest, case: Case) -> bool:
    owners = case.steps[:-1] if case.name else case.steps
    return test.path.rpartition("/")[2] in owners or f"/{test.path}/" in f"/{case.file}"


def _in_class(test: CitedTest, case: Case) -> bool:
    steps = _steps(test.classname)
    whole = [*steps, test.name]
    if not case.name:
        return _holds(case, whole)
    is_its_class = test.name in case.steps and _end_alike(
        whole, case.steps[: case.steps.index(test.name) + 1]
    )
    return is_its_class or (_end_alike(steps, case.steps) and _is_named(test.name, case.name))


def _in_file(test: CitedTest, case: Case) -> bool:
    *folders, file = test.path.split("/")
    stem, bare = file.rpartition(".")[0], bare_name(test.name)
    *classes, last = re.split(r"::|\.", bare)
    if not case.name and _holds(case, [*folders, stem, *classes, last]):
        return True
    if stem not in case.steps or not _end_alike(
        [*folders, stem], case.steps[: (at := case.steps.index(stem)) + 1]
    ):
        return False
    inside = case.steps[at + 1 :]
    named = _is_named(last + test.name[len(bare) :], case.name) and (not classes or classes == inside)
    return not test.name or named or inside[: len(classes) + 1] == [*classes, last]


def _holds(uncollected: Case, steps: Sequence[str]) -> bool:
    """Whether it is the test's module, or a package around that. One step alone fits too much."""
    starts = (steps[:end] for end in range(1, len(steps) + 1))
    return any(
        each == uncollected.steps or (each[1:] and _end_alike(each, uncollected.steps)) for each in starts
    )


def _is_named(cited: str, name: str) -> bool:
    """A name with no parameters stands for all of them."""
    bare = bare_name(cited)
    rest = cited[len(bare) :].removesuffix("()")
    # pytest escapes a parameter that is not ASCII, and Go has no space in a subtest's name.
    spellings = (rest, rest.encode("unicode_escape").decode(), rest.replace(" ", "_"))
    return any(
        name.startswith(bare + each) and name[len(bare + each) :][:1] in ("", *"[({/") for each in spellings
    )


def _steps(name: str) -> list[str]:
    return re.split(r"[./$]", name)


def _end_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    """A report's names begin wherever the tests were run from."""
    return all(a == b for a, b in zip(reversed(one), reversed(other), strict=False))
