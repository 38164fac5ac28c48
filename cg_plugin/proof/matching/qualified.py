"""Match tests that are reported by a qualified name: a module or a package, any classes, and a function."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.finder import Location, TestFinder
from cg_plugin.proof.matching.ambiguity import resolve_namesakes
from cg_plugin.proof.matching.case_index import CaseIndex
from cg_plugin.proof.names import (
    class_components,
    name_components,
    path_components,
    same_suffix,
    split_parameters,
)
from cg_plugin.proof.reports import Case


class QualifiedName(NamedTuple):
    # The components that stand for the file. A report may have more or fewer of the leading ones.
    module: tuple[str, ...]
    # The classes and the function in the file. A report must have all of them.
    inner: tuple[str, ...]


def qualified_names(test: CitedTest, location: Location) -> list[QualifiedName]:
    """Return the full name of each test that a citation refers to."""
    cited = name_components(location.name)
    written = (*class_components(test.classname), *name_components(test.name))
    module = path_components(location.path)
    if not test.path:
        module = written[: len(written) - len(cited)] or module
    names = []
    for inner in dict.fromkeys(each.names for each in location.definitions) or [cited]:
        # On the JVM, a file's outermost class takes the place of a module.
        is_class = inner[:1] == module[-1:] or bool(location.definitions and location.path.endswith(".java"))
        if is_class and inner and not location.path.endswith(".py"):
            names.append(QualifiedName((*module[:-1], inner[0]), inner[1:]))
        else:
            names.append(QualifiedName(module, inner))
    return names


def match(test: CitedTest, location: Location, finder: TestFinder | None, index: CaseIndex) -> list[Case]:
    names = qualified_names(test, location)
    candidates = [case for name in names for case in index.candidates(*name.module[-1:], *name.inner)]
    cases = match_among(test, location, finder, [*index.containers, *candidates])
    if not finder and not test.name:
        cases += [case for case in candidates if f"/{test.path}/" in f"/{case.file}"]
    return cases


def match_among(
    test: CitedTest, location: Location, finder: TestFinder | None, cases: Iterable[Case]
) -> list[Case]:
    """Return those of the cases that have the cited name, or that stand for a module or a class around it."""
    names, parameters = qualified_names(test, location), split_parameters(location.name)[1]
    return resolve_namesakes(
        [
            ((module, name.inner), case)
            for case in cases
            for name in names
            for module in _matching_modules(name, parameters, case)
            if not (finder and test.path and module) or finder.is_closest(location.path, module)
        ]
    )


def _matching_modules(cited: QualifiedName, parameters: str, case: Case) -> Iterator[tuple[str, ...]]:
    """If the case matches, yield the reported name of its module. That is empty for a package above the module."""
    bare, reported_parameters = split_parameters(case.name)
    owner = class_components(case.classname)
    # pytest-xdist appends a test's group to its name.
    reported = (*owner, bare.partition("@")[0]) if case.name else owner
    full_name = (*cited.module, *cited.inner)
    for end in range(len(cited.inner) + 1, len(reported) + 1):
        if same_suffix(full_name, reported[:end]) and has_parameters(reported_parameters, parameters):
            yield reported[: end - len(cited.inner)]
            return
    # A Go package does not contain the packages below it.
    shortest = len(cited.module) if "/" in case.classname else 1
    for end in range(shortest, len(full_name) + 1) if owner and not case.name else ():
        # A single component must be the whole name, because as a suffix it would match too much.
        if same_suffix(full_name[:end], owner) and (end > 1 or len(owner) == 1):
            yield owner if end == len(cited.module) else ()
            return


def has_parameters(reported: str, cited: str) -> bool:
    """Return whether a case has the cited parameters or subtest. A citation without any matches every case."""
    cited = cited.removesuffix("()")
    # Surefire puts the types of a method's parameters before the number of the invocation.
    spellings = (reported, re.sub(r"^\([^)]*\)", "", reported))
    # pytest escapes non-ASCII parameters, and Go replaces the spaces in a subtest's name.
    return not cited or any(
        spelling == each or spelling.startswith((f"{each}/", f"{each}[", f"{each} ", f"{each}@"))
        for spelling in spellings
        for each in (cited, cited.encode("unicode_escape").decode(), cited.replace(" ", "_"))
    )
