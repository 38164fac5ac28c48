"""Decide which cases of a report belong to a cited test."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from functools import cache

from cg_plugin.codebase.file_roles import JAVASCRIPT
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.finder import Location, TestFinder
from cg_plugin.proof.matching import go, java, javascript, qualified
from cg_plugin.proof.matching.case_index import CaseIndex
from cg_plugin.proof.reports import Case, Result

# The matcher for each file extension. Other languages, Python among them, report plain qualified names.
_MATCHERS = {".go": go.match, ".java": java.match, **dict.fromkeys(JAVASCRIPT, javascript.match)}
_WORST_FIRST: tuple[Result, ...] = ("failed", "ambiguous", "unnamed", "passed", "skipped")


class Matcher:
    """Looks up any number of cited tests in the same cases. Without a finder, only the names are compared."""

    def __init__(self, finder: TestFinder | None, cases: Sequence[Case]) -> None:
        self._finder, self._index = finder, CaseIndex(cases)
        self._matches = cache(self._match)

    def cases_of(self, test: CitedTest) -> list[Case]:
        """Return the test's cases. A failure that may be another test's has the result "ambiguous"."""
        return [case for case in self._matches(test) if case.result != "unnamed"]

    def result_of(self, test: CitedTest) -> Result:
        """Return the worst result among the test's cases."""
        results = {case.result for case in self._matches(test)}
        return next((result for result in _WORST_FIRST if result in results), "absent")

    def _match(self, test: CitedTest) -> list[Case]:
        if not self._finder:
            locations = [Location(test.path, test.name)]
        elif test.path and not test.name:
            locations = [Location(file, "") for file in self._finder.files_in(test.path)]
        else:
            locations = [self._finder.locate(test)]
        cases = list(self._index.run_failures)
        for location in locations:
            match = _MATCHERS.get(posixpath.splitext(location.path)[1], qualified.match)
            cases += match(test, location, self._finder, self._index)
        is_defined_in_full = any(each.definitions and each.path.endswith(JAVASCRIPT) for each in locations)
        if not cases and test.short_name and not is_defined_in_full:
            return self._match(test._replace(name=test.short_name, short_name=""))
        return list(dict.fromkeys(cases))
