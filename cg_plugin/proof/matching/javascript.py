"""Match JavaScript tests, which are reported by their titles, with or without a file.

Some reports join the titles with spaces, so a name alone does not show where a group's title ends. Each case is
therefore assigned to the definition in the source file that explains its full name best.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from cg_plugin.codebase.definitions import COMPUTED, Definition
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.finder import Location, TestFinder
from cg_plugin.proof.matching.ambiguity import as_ambiguous, resolve_namesakes
from cg_plugin.proof.matching.case_index import CaseIndex
from cg_plugin.proof.names import (
    fits_title,
    has_fixed_text,
    join_titles,
    path_components,
    same_suffix,
    title_suffixes,
)
from cg_plugin.proof.reports import Case


def match(test: CitedTest, location: Location, finder: TestFinder | None, index: CaseIndex) -> list[Case]:
    def is_in_file(case: Case) -> bool:
        return same_suffix(location.path.split("/"), case.file.split("/")) and (
            not finder or finder.is_closest(location.path, path_components(case.file))
        )

    definitions = [each for each in finder.definitions(location.path) if each.titles] if finder else []
    outline, cited = _Outline(definitions), join_titles(location.name)
    load_failures = [case for case in index.containers if is_in_file(case)]
    if not cited:
        with_file = [case for case in index.candidates(location.path.rpartition("/")[2]) if is_in_file(case)]
        without_file = [case for case in _candidates(definitions, index) if not case.file]
        return load_failures + with_file + _resolve_duplicates(_match_any_definition(outline, without_file))
    candidates = [
        case for case in _candidates(location.definitions, index) if not case.file or is_in_file(case)
    ]
    cases = _match_by_definition(location, outline, candidates)
    if not cases:
        # A helper function may give a test its title, or put it in a group that its definition does not show.
        may_use_helper = not location.definitions or any(
            len(each.names) > len(each.titles) for each in location.definitions
        )
        candidates = [
            case for case in index.candidates(cited) if (is_in_file(case) if case.file else may_use_helper)
        ]
        if location.definitions:
            candidates = [case for case in candidates if not outline.has_test_for(case)]
        cases = _match_by_title(cited, outline, candidates)
    return load_failures + _resolve_duplicates(cases)


def _candidates(definitions: Sequence[Definition], index: CaseIndex) -> list[Case]:
    """Return the cases that have the fixed words of any of the definitions."""
    texts = (re.sub(rf"\w*{COMPUTED}\w*", " ", join_titles(*each.titles)) for each in definitions)
    return list(dict.fromkeys(case for text in texts for case in index.candidates(text)))


class _Outline:
    """The tests and groups of one file."""

    def __init__(self, definitions: Sequence[Definition]) -> None:
        self._by_title: dict[str, list[Definition]] = {}
        for each in definitions:
            self._by_title.setdefault(join_titles(*each.titles), []).append(each)
        self._templates = [title for title in self._by_title if COMPUTED in title]

    def definitions_of(self, case: Case) -> list[Definition]:
        """Return the tests that produce the case's name with the most fixed text, or else the innermost group."""
        fitting = [each for each in self._fitting(join_titles(*case.titles)) if each.kind == "test"]
        # Without a file, a case that merely starts like a group may come from any other file.
        if not fitting and case.file:
            titles = case.name.split() if _has_joined_titles(case) else case.titles
            prefixes = (join_titles(*titles[:end]) for end in range(1, len(titles)))
            fitting = [
                each
                for prefix in prefixes
                for each in self._fitting(prefix)
                if each.kind == "group" or not _has_joined_titles(case)
            ]

        def rank(definition: Definition) -> tuple[int, bool]:
            # A report that keeps the titles apart tells "a > b c" from "a b > c".
            return len(
                join_titles(*definition.titles).replace(COMPUTED, "")
            ), definition.titles == case.titles

        best = max(map(rank, fitting), default=None)
        return [each for each in fitting if rank(each) == best]

    def has_test_for(self, case: Case) -> bool:
        return any(each.kind == "test" for each in self.definitions_of(case))

    def _fitting(self, name: str) -> list[Definition]:
        titles = (name, *(template for template in self._templates if fits_title(template, name)))
        return [each for title in titles for each in self._by_title.get(title, ())]


def _has_joined_titles(case: Case) -> bool:
    """Return whether the case comes from jest-junit, which does not show where a test's own title starts."""
    return case.classname == case.name


def _is_distinctive(case: Case, sources: Sequence[Definition]) -> bool:
    """Return whether the case can only be from this file. A wholly computed title fits any file's cases."""
    return bool(case.file) or all(has_fixed_text(each.titles[-1]) for each in sources)


def _match_any_definition(outline: _Outline, cases: Sequence[Case]) -> list[Case]:
    """Return the cases that a test in the file produced."""
    return [
        case if _is_distinctive(case, sources) else as_ambiguous(case)
        for case in cases
        if (sources := outline.definitions_of(case))
    ]


def _match_by_definition(location: Location, outline: _Outline, cases: Sequence[Case]) -> list[Case]:
    """Return the cases that the cited definitions produced."""
    cited = join_titles(location.name)
    matches = []
    for case in cases:
        sources = outline.definitions_of(case)
        for definition in location.definitions:
            own = [each for each in sources if definition.contains(each)]
            if own and cited in title_suffixes(definition.names):
                is_certain = own == sources and _is_distinctive(case, sources)
                matches.append((definition.names, case if is_certain else as_ambiguous(case)))
            elif own and _is_instance(cited, definition, case):
                matches.append((definition.names, case))
    return resolve_namesakes(matches)


def _is_instance(cited: str, template: Definition, case: Case) -> bool:
    """Return whether a case of a template has the cited title, which is one of those that the template produces."""
    name = f" {join_titles(*case.titles)} "
    return name.endswith(f" {cited} ") if template.kind == "test" else f" {cited} " in name


def _match_by_title(cited: str, outline: _Outline, cases: Sequence[Case]) -> list[Case]:
    """Return the cases that have the cited title or are in a group that has it, without the help of a definition."""
    full_matches, partial_matches = [], []
    for case in cases:
        for end in range(1, len(case.titles) + 1):
            full_name, *shorter_names = title_suffixes(case.titles[:end])
            if full_name == cited:
                full_matches.append(case)
            elif cited in shorter_names:
                partial_matches.append((full_name, case))
            elif (
                _has_joined_titles(case)
                and full_name.endswith(f" {cited}")
                and not outline.has_test_for(case)
            ):
                partial_matches.append((full_name, as_ambiguous(case)))
    return full_matches or resolve_namesakes(partial_matches)


def _resolve_duplicates(cases: Sequence[Case]) -> list[Case]:
    """Mark a failure as ambiguous if a report without files also shows the same full name passing."""
    passed = {(case.report, case.identity) for case in cases if case.result == "passed" and not case.file}
    return [as_ambiguous(case) if (case.report, case.identity) in passed else case for case in cases]
