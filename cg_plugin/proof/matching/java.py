"""Match Java tests, whose classes and methods may be reported by their display names."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cg_plugin.codebase.definitions import Definition
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.finder import Location, TestFinder
from cg_plugin.proof.matching.case_index import CaseIndex
from cg_plugin.proof.matching.qualified import match_among, qualified_names
from cg_plugin.proof.names import class_components, split_parameters
from cg_plugin.proof.reports import Case
from cg_plugin.text import nfc


def match(test: CitedTest, location: Location, finder: TestFinder | None, index: CaseIndex) -> list[Case]:
    definitions = finder.definitions(location.path) if finder else []
    outer_class = qualified_names(test, location)[0].module[-1]
    cases = [
        _with_method_name(_with_class_name(case, outer_class, definitions), definitions)
        for case in (*index.containers, *index.candidates(outer_class))
    ]
    if matches := match_among(test, location, finder, cases):
        return matches
    # The test may be one of the cases whose real name is still unknown.
    return [
        case._replace(result="unnamed")
        for case in cases
        if outer_class in class_components(case.classname)
        and (case.result == "unnamed" or _is_display_name(case.name))
    ]


def _is_display_name(name: str) -> bool:
    return bool(name) and not re.fullmatch(r"[^\W\d][\w$]*", split_parameters(name)[0])


def _label(definition: Definition) -> str:
    return nfc(definition.display_name).strip() or definition.names[-1]


def _with_class_name(case: Case, outer_class: str, definitions: Sequence[Definition]) -> Case:
    """Replace a class's display name with its real name. The suite says which file the case belongs to."""
    suite = class_components(case.suite)
    if outer_class not in suite or ("." in case.classname and " " not in case.classname):
        return case
    classes = {each.names: _label(each) for each in definitions if each.kind in ("group", "class")}
    found = [
        names
        for names, label in classes.items()
        if case.classname in (label, "$".join(names), " ".join(_labels_of(names, classes)))
    ]
    if len(found) == 1:
        package = suite[: suite.index(outer_class)]
        return case._replace(classname=".".join((*package, "$".join(found[0]))))
    # The display name is generated or shared, so the case may belong to any class in the file.
    is_only_class = sum(each.kind == "group" for each in definitions) == 1
    return case._replace(classname=case.suite, result=case.result if is_only_class else "unnamed")


def _labels_of(names: tuple[str, ...], classes: dict[tuple[str, ...], str]) -> list[str]:
    """Return the display names of a nested class and of the classes around it."""
    return [classes.get(names[:end], "") for end in range(1, len(names) + 1)]


def _with_method_name(case: Case, definitions: Sequence[Definition]) -> Case:
    """Replace a method's display name with its real name, if only one method can have produced it."""
    owner = tuple(case.classname.rpartition(".")[2].split("$"))
    methods = [each for each in definitions if each.kind == "test" and each.names[:-1] == owner]
    bare, parameters = split_parameters(case.name)
    if not case.name or any(each.names[-1] == bare and not each.display_name for each in methods):
        return case
    # JUnit's `ReplaceUnderscores` generates display names from the names of methods.
    found = [
        each for each in methods if case.name == _label(each) or bare == each.names[-1].replace("_", " ")
    ]
    if not found and _is_display_name(case.name):
        # An invocation of a parameterised test may be named only by its arguments, as in "[1] 5".
        repeated = [each for each in methods if each.is_parameterised]
        inherits = any(each.bases for each in definitions if each.names == owner)
        is_invocation = not inherits and (case.name.startswith("[") or methods == repeated)
        found = (
            [each for each in repeated if re.match(rf"{re.escape(_label(each))} ?[\[(]", case.name)]
            or [each for each in repeated if f"{case.classname}.{each.names[-1]}(" in case.details]
            or (repeated if is_invocation else [])
        )
        parameters = case.name if case.name.startswith("[") else f"[{case.name}]"
    return case._replace(name=found[0].names[-1] + parameters) if len(found) == 1 else case
