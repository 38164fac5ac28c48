"""Locate each test that an attempt cites in the source code, and look up its result in the JUnit reports."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from cg_plugin.codebase.file_roles import JAVASCRIPT
from cg_plugin.model import Field, Tree
from cg_plugin.parse.citations import cited_tests, citing_attempts
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.finder import TestFinder
from cg_plugin.proof.matching import Matcher
from cg_plugin.proof.reports import Result, read_reports
from cg_plugin.setup import Setup


class RegressionTest(NamedTuple):
    """A test that an attempt cites in a `Test:` field, with its location and its result."""

    field: Field
    test: CitedTest
    # The path relative to the code root. It is None if the test was not found or there is no code root.
    file: str | None
    line: int | None
    is_missing: bool
    # The result is None if no JUnit report was given.
    result: Result | None


# The cited tests, keyed by the item's path and the attempt's id.
RegressionTests = Mapping[tuple[str, str], list[RegressionTest]]


def find_regression_tests(setup: Setup, tree: Tree) -> RegressionTests:
    finder = TestFinder(folder) if (folder := setup.code_folder) else None
    matcher = Matcher(finder, read_reports(setup.options.junit, setup.base)) if setup.options.junit else None
    return {
        (item.path, attempt.id): [_look_up_test(field, test, finder, matcher) for field, test in cited]
        for item, attempt in citing_attempts(tree)
        if (cited := cited_tests(attempt))
    }


def _look_up_test(
    field: Field, test: CitedTest, finder: TestFinder | None, matcher: Matcher | None
) -> RegressionTest:
    file, line = (finder and finder.find(test)) or (None, None)
    result = matcher.result_of(test) if matcher else None
    # An inherited or generated test has no definition to find, but a result in the report shows that it exists.
    # A JavaScript test in a report without files may be another file's.
    if finder and matcher and not file:
        cases = [case for case in matcher.cases_of(test) if case.name and case.result != "ambiguous"]
        if any(case.file or not test.path.endswith(JAVASCRIPT) for case in cases):
            file = next((each for each, _ in finder.candidates(test)), None)
    return RegressionTest(field, test, file, line, finder is not None and file is None, result)
