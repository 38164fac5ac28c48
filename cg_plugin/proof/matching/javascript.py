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
    file_name = location.path.rpartition("/")[2]
    in_file = [
        case
        for case in (*index.containers, *index.candidates(file_name))
        if case.file
        and same_suffix(location.path.split("/"), case.file.split("/"))
        and (not finder or finder.is_closest(location.path, path_components(case.file)))
    ]
    definitions = [each for each in finder.definitions(location.path) if each.titles] if finder else []
    cited = join_titles(location.name)
    cases = [case for case in in_file if not case.name or not cited]
    candidates = [case for case in in_file if case.name and cited]
    # Cases without a file are looked up by the fixed words of each title.
    for each in definitions:
        if each.kind == "test" and (not cited or any(outer.contains(each) for outer in location.definitions)):
            words = re.sub(rf"\w*{COMPUTED}\w*", " ", join_titles(*each.titles))
            candidates += (case for case in index.candidates(words) if not case.file)
    outline = _Outline(definitions)
    found = _match_by_definition(location, outline, list(dict.fromkeys(candidates)))
    if cited and not found:
        # A helper function may give a test its title, or put it in a group that its definition does not show.
        is_fully_known = location.definitions and all(
            len(each.names) == len(each.titles) for each in location.definitions
        )
        without_file = [] if is_fully_known else [case for case in index.candidates(cited) if not case.file]
        found = _match_by_title(cited, outline, [*(case for case in in_file if case.name), *without_file])
    return cases + _resolve_duplicates(found)


class _Outline:
    """The tests and groups of one file."""

    def __init__(self, definitions: Sequence[Definition]) -> None:
        self._templates = [(join_titles(*each.titles), each) for each in definitions]

    def definitions_of(self, case: Case) -> list[Definition]:
        """Return the tests that produce the case's name with the most fixed text, or else the innermost group."""
        name = join_titles(*case.titles)
        fitting = [
            (title, each)
            for title, each in self._templates
            if each.kind == "test" and fits_title(title, name)
        ]
        # Without a file, a case that merely starts like a group may come from any other file.
        if not fitting and case.file:
            prefixes = [join_titles(*case.titles[:end]) for end in range(1, len(case.titles) + 1)]
            fitting = [
                (title, each)
                for title, each in self._templates
                if any(fits_title(title, prefix) for prefix in prefixes)
                or (_has_joined_titles(case) and name.startswith(f"{title} "))
            ]
        # A report that keeps the titles apart tells "a > b c" from "a b > c".
        ranks = [(len(title.replace(COMPUTED, "")), each.titles == case.titles) for title, each in fitting]
        return [each for (_, each), rank in zip(fitting, ranks, strict=True) if rank == max(ranks)]


def _has_joined_titles(case: Case) -> bool:
    """Return whether the case comes from jest-junit, which does not show where a test's own title starts."""
    return case.classname == case.name


def _match_by_definition(location: Location, outline: _Outline, cases: Sequence[Case]) -> list[Case]:
    """Return the cases that the cited definitions produced, or that any did if the whole file is cited."""
    cited = join_titles(location.name)
    matches: list[tuple[tuple[str, ...], Case]] = []
    for case in cases:
        sources = outline.definitions_of(case)
        # Without a file, a test whose whole title is computed fits the cases of other files too.
        is_certain = case.file or all(has_fixed_text(each.titles[-1]) for each in sources)
        if sources and not cited:
            matches.append(((), case if is_certain else as_ambiguous(case)))
        for definition in location.definitions:
            own = [each for each in sources if definition.contains(each)]
            if cited in title_suffixes(definition.names):
                if own:
                    is_unique = is_certain and len(own) == len(sources)
                    matches.append((definition.names, case if is_unique else as_ambiguous(case)))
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
                and not outline.definitions_of(case)
            ):
                partial_matches.append((full_name, as_ambiguous(case)))
    return full_matches or resolve_namesakes(partial_matches)


def _resolve_duplicates(cases: Sequence[Case]) -> list[Case]:
    """Mark a failure as ambiguous if a report without files also shows the same full name passing."""
    passed = {(case.report, case.identity) for case in cases if case.result == "passed" and not case.file}
    return [as_ambiguous(case) if (case.report, case.identity) in passed else case for case in cases]
