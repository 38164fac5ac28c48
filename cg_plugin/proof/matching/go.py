"""Match Go tests, which are reported by their package and their name, without a file."""

from __future__ import annotations

import posixpath

from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.finder import Location, TestFinder
from cg_plugin.proof.matching.ambiguity import as_ambiguous, resolve_namesakes
from cg_plugin.proof.matching.case_index import CaseIndex
from cg_plugin.proof.names import class_components, same_suffix, split_parameters
from cg_plugin.proof.reports import Case


def reported_names(location: Location, finder: TestFinder | None) -> list[list[str]]:
    """Return the name of each cited test as Go reports it, split at its slashes.

    A method of a test suite is reported as a subtest of whichever test runs the suite, for which "" stands.
    """
    bare, subtest = split_parameters(location.name)
    subtests = subtest.replace(" ", "_").split("/")[1:]
    definitions = location.definitions
    if finder and not location.name:
        definitions = [each for each in finder.definitions(location.path) if each.kind == "test"]
    names = [["", each.names[-1]] if each.names[1:] else [each.names[0]] for each in definitions]
    return [[*name, *subtests] for name in names or ([[bare]] if bare else [])]


def match(test: CitedTest, location: Location, finder: TestFinder | None, index: CaseIndex) -> list[Case]:
    cases = list(index.containers)
    for name in reported_names(location, finder):
        cases += (case for case in index.candidates(*name) if _is_within(case.name.split("/"), name))
    folder = posixpath.basename(posixpath.dirname(location.path))
    package = class_components(test.classname or (finder.go_package(location.path) if finder else folder))
    if not package:
        return [as_ambiguous(case) for case in cases]
    return resolve_namesakes(
        [
            (case.classname, case)
            for case in cases
            if case.classname and same_suffix(package, class_components(case.classname))
        ]
    )


def _is_within(reported: list[str], cited: list[str]) -> bool:
    """Return whether a case is the cited test or one of its subtests."""
    return reported[: len(cited)] == [cited[0] or reported[0], *cited[1:]]
