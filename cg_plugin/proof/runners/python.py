"""Run one test with pytest or unittest."""

from __future__ import annotations

import os
import posixpath
import re
import shlex
from pathlib import Path

from cg_plugin.codebase.file_roles import has_test_name
from cg_plugin.proof.names import class_components, name_components, split_parameters
from cg_plugin.proof.runners.runner import Invocation, Request, RunnerType, as_operand, with_options

# Matches an argument after which a path is a place to look for tests, and not the value of an option.
_BEFORE_OPERAND = re.compile(
    r"[^-].*|--?|-[qvxsl]+|-r\w+|--.*=.*|--(?:quiet|verbose|exitfirst|strict.*|no-.*)|"
)


def report_variables(reports: Path) -> dict[str, str]:
    """Return the environment variables that make pytest write a report, even if a script or `make` starts it."""
    option = shlex.quote(f"--junitxml={reports / 'pytest.xml'}")
    return {"PYTEST_ADDOPTS": f"{os.environ.get('PYTEST_ADDOPTS', '')} {option}".strip()}


def _names(request: Request) -> list[tuple[str, ...]]:
    """Return the classes and the function of each cited test. The names are empty if a whole file is cited."""
    location = request.location
    if not location.path:
        return [(*class_components(request.test.classname)[-1:], *name_components(location.name))]
    return list(dict.fromkeys(each.names for each in location.definitions)) or [
        name_components(location.name)
    ]


def _without_paths(request: Request) -> list[str]:
    """Return the user's arguments without the files and folders of tests, which would all be run."""
    return [
        argument
        for previous, argument in zip(["", *request.arguments], request.arguments, strict=False)
        if not (_BEFORE_OPERAND.fullmatch(previous) and os.path.exists(request.finder.folder / argument))
    ]


def _select_with_pytest(request: Request) -> Invocation:
    options = [f"--junitxml={request.reports / 'pytest.xml'}", "--maxfail=0"]
    path, parameters = request.location.path, split_parameters(request.location.name)[1]
    if not path:
        words = re.findall(r"\w+", " ".join(_names(request)[0]))
        return Invocation(with_options(request.arguments, *options, "-k", " and ".join(words)), {})
    # pytest escapes other characters in a parameter's id, unless it is configured not to.
    if not re.fullmatch(r"\[[ -\[\]-~]*\]", parameters):
        parameters = ""
    node_ids = ["::".join((as_operand(path), *names)) + parameters for names in _names(request)]
    return Invocation([*with_options(_without_paths(request), *options), *node_ids], {})


def _select_with_unittest(request: Request) -> Invocation:
    """Select by file and pattern. Given a dotted name, unittest would call whatever that name refers to."""
    path = request.location.path
    files = (
        [each for each in request.finder.files_in(path) if each == path or has_test_name(each)]
        if path
        else []
    )
    modules = [posixpath.basename(file).removesuffix(".py") for file in files if file.endswith(".py")]
    options = []
    for module in modules or [""]:
        for names in _names(request):
            pattern = ".".join(filter(None, (module, *names)))
            options += ["-k", f"*{pattern}", "-k", f"*{pattern}.*"]
    if "discover" in request.arguments:
        return Invocation([*request.arguments, *options], {})
    operands = [as_operand(file) for file in files if file.endswith(".py")]
    return Invocation([*_without_paths(request), *options, *operands], {})


PYTEST = RunnerType("pytest", r"py\.?test(?:-3)?", _select_with_pytest, ("-k", "--junitxml", "--junit-xml"))
UNITTEST = RunnerType("unittest", "unittest", _select_with_unittest, ("-k",), writes_report=False)
