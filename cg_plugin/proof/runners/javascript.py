"""Run one test with Jest, Vitest, Mocha or the test runner of Node.js."""

from __future__ import annotations

import json
import os
import re

from cg_plugin.codebase.definitions import COMPUTED
from cg_plugin.codebase.file_roles import JAVASCRIPT
from cg_plugin.proof.runners.runner import Invocation, Request, RunnerType, as_pattern, with_options

# Matches the parts of a title that a dot in a pattern cannot stand for.
_UNKNOWN_TEXT = re.compile(f"[{COMPUTED}\r\n]")


def _files(request: Request) -> list[str]:
    """Return the cited files as absolute paths, because a package manager may run in another folder."""
    finder, path = request.finder, request.location.path
    files = [
        file
        for file in finder.files_in(path)
        if file == path
        or (file.endswith(JAVASCRIPT) and any(each.titles for each in finder.definitions(file)))
    ]
    return [str(finder.folder.resolve() / file) for file in files or [path]]


def _name_option(option: str, request: Request) -> list[str]:
    """Return the option that selects the cited tests by their full names, or none to run the whole file."""
    patterns = []
    for definition in request.location.definitions:
        titles = (
            "[^]*".join(map(as_pattern, _UNKNOWN_TEXT.split(title))) for title in definition.titles if title
        )
        # Vitest 5 joins titles with " > ". The start is left open for groups that a helper function adds.
        patterns.append(" (> )?".join(titles) + ("$" if definition.kind == "test" else " "))
    return [f"{option}=(^| )({'|'.join(patterns)})"] if patterns else []


def _select_with_jest(request: Request) -> Invocation:
    options = [
        *("--ci", "--updateSnapshot=false", "--watch=false", "--watchAll=false", "--coverage=false"),
        f"--cacheDirectory={request.reports / 'cache'}",
        *("--json", f"--outputFile={request.reports / 'jest.json'}"),
        *_name_option("--testNamePattern", request),
        "--runTestsByPath",
    ]
    return Invocation([*with_options(request.arguments, *options), *_files(request)], {})


def _select_with_vitest(request: Request) -> Invocation:
    options = [
        *("--run", "--no-cache", "--bail=0"),
        *("--reporter=default", "--reporter=json", f"--outputFile.json={request.reports / 'vitest.json'}"),
        *_name_option("--testNamePattern", request),
    ]
    # In CI, Vitest does not write missing snapshots.
    return Invocation(with_options(request.arguments, *_files(request), *options), {"CI": "true"})


def _select_with_mocha(request: Request) -> Invocation:
    options = [
        *("--no-bail", "--reporter=xunit", f"--reporter-option=output={request.reports / 'mocha.xml'}"),
        *_name_option("--grep", request),
    ]
    return Invocation([*with_options(request.arguments, *options), *_files(request)], {})


def _select_with_node(request: Request) -> Invocation:
    """Run the whole file, because the meaning of a name pattern differs between versions of Node.js."""
    # Node.js reads no option after a file, and a script in package.json may already name files.
    destination = json.dumps(str(request.reports / "node.xml"), ensure_ascii=False)
    options = (
        f"{os.environ.get('NODE_OPTIONS', '')} --test-reporter=spec --test-reporter-destination=stdout "
        f"--test-reporter=junit --test-reporter-destination={destination}"
    )
    return Invocation([*request.arguments, *_files(request)], {"NODE_OPTIONS": options.strip()})


JEST = RunnerType(
    "Jest",
    "jest",
    _select_with_jest,
    (
        "-t",
        "--testNamePattern",
        "--testPathPattern",
        "--testPathPatterns",
        "--outputFile",
        "--cacheDirectory",
    ),
)
VITEST = RunnerType(
    "Vitest",
    "vitest",
    _select_with_vitest,
    ("-t", "--testNamePattern", "--outputFile", "--outputFile.json", "--bail"),
)
MOCHA = RunnerType("Mocha", "_?mocha", _select_with_mocha, ("-g", "--grep", "-f", "--fgrep"))
NODE = RunnerType(
    "node --test",
    r"(?:node|tsx)(?= (?:-\S+ (?:[^-\s]\S* )?)*?--test(?: |$))",
    _select_with_node,
    ("--test-name-pattern", "--test-reporter", "--test-reporter-destination"),
)
