"""Recognise the test runner in a command, and make it run one cited test and write a report."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cg_plugin.errors import UsageError
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.finder import TestFinder
from cg_plugin.proof.runners.go import GO
from cg_plugin.proof.runners.javascript import JEST, MOCHA, NODE, VITEST
from cg_plugin.proof.runners.jvm import GRADLE, MAVEN
from cg_plugin.proof.runners.launchers import launcher_length, match_start, read_script
from cg_plugin.proof.runners.python import PYTEST, UNITTEST, report_variables
from cg_plugin.proof.runners.runner import PLACEHOLDER, Invocation, Request, RunnerType

__all__ = ["PLACEHOLDER", "Invocation", "Runner", "recognise", "report_variables"]

_RUNNER_TYPES = (PYTEST, UNITTEST, JEST, VITEST, MOCHA, NODE, GO, MAVEN, GRADLE)


class Runner(NamedTuple):
    """The test runner of one command."""

    type: RunnerType
    # The words that start the runner.
    launcher: Sequence[str]
    # The position in the command at which the runner's own arguments start.
    start: int
    # Whether npm starts the runner. It passes on only the options that follow `--`.
    is_behind_npm: bool = False

    def invocation(
        self, command: Sequence[str], test: CitedTest, finder: TestFinder, reports: Path
    ) -> Invocation:
        """Return how to run the cited test in the finder's folder, with a report that `read_run` finds.

        `command` is the one in which this runner was recognised, and `reports` is an empty folder.
        """
        if test.path.startswith(".."):
            raise UsageError(f"The test '{test.text}' is outside the code root.")
        launcher, arguments = _split(command, self)
        arguments = _without_selection(arguments, self.type)
        selection = self.type.select(Request(arguments, test, finder.locate(test), finder, reports))
        return Invocation([*launcher, *selection.arguments], selection.variables)


def recognise(command: Sequence[str], folder: Path) -> Runner | None:
    """Return the runner that a command starts in `folder`, or None if it is unknown.

    The result is also None if the placeholder is anywhere but where the runner takes a test.
    """
    runner = _find_runner(command, folder)
    if not runner:
        return None
    launcher, arguments = _split(command, runner)
    remaining = [*launcher, *_without_selection(arguments, runner.type)]
    return None if any(PLACEHOLDER in word for word in remaining) else runner


def _find_runner(command: Sequence[str], folder: Path | None) -> Runner | None:
    """Skip launchers until a runner is reached. Scripts in package.json are followed only if there is a folder."""
    position, is_behind_npm = 0, False
    while rest := command[position:]:
        for runner_type in _RUNNER_TYPES:
            if match := match_start(f"(?:{runner_type.command}) ", rest):
                start = position + match[0].count(" ")
                return Runner(runner_type, command[:start], start, is_behind_npm)
        if not folder and match_start(r"npm |(?:pnpm|yarn) (?!exec )", rest):
            return None
        is_npm = match_start("npm ", rest) is not None
        if folder and (script := read_script(rest, folder)):
            inner = _find_runner(script.words, None)
            # An option in the script cannot be removed, and runners reject or combine a repeated option.
            if not inner or _without_selection(script.words, inner.type) != script.words:
                return None
            return Runner(inner.type, [*command[:position], *script.call], position + script.length, is_npm)
        length = launcher_length(rest)
        if not length:
            return None
        position += length
        is_behind_npm = is_behind_npm or (is_npm and "--" not in rest[:length])
    return None


def _split(command: Sequence[str], runner: Runner) -> tuple[list[str], list[str]]:
    """Return the words that start the runner, and the runner's own arguments."""
    launcher, arguments = list(runner.launcher), list(command[runner.start :])
    if not runner.is_behind_npm:
        return launcher, arguments
    end = arguments.index("--") if "--" in arguments else len(arguments)
    for_npm = _without_selection(arguments[:end], runner.type)
    return [*launcher, *for_npm, "--"], arguments[end + 1 :]


def _without_selection(arguments: Sequence[str], runner_type: RunnerType) -> list[str]:
    """Remove the placeholder, and the options that the runner sets itself, with their values."""
    kept = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument in runner_type.replaced_options:
            next(remaining, None)
        elif argument != PLACEHOLDER and argument.partition("=")[0] not in runner_type.replaced_options:
            kept.append(argument)
    return kept
