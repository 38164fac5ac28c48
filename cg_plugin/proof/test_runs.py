"""Run cited tests in a copy of the project, and return each one's result with its secrets masked."""

from __future__ import annotations

import os
import re
import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cg_plugin.git.repository import environment
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.command import CannotRunError, execute, fill_placeholder, read_command
from cg_plugin.proof.failures import error_in_output, failure_line, failure_location
from cg_plugin.proof.finder import TestFinder
from cg_plugin.proof.matching import Matcher
from cg_plugin.proof.project_copy import ProjectCopy
from cg_plugin.proof.redaction import Redactor
from cg_plugin.proof.reports import Case, Result, read_run, readable_output
from cg_plugin.proof.runners import PLACEHOLDER, Invocation, recognise, report_variables

# How much of the end of a run's output is read, and how much of that is shown.
_READ_BYTES = 100_000
_TAIL_LINES, _LINE_LENGTH = 30, 300
# The exit statuses of `timeout`, and of a shell that cannot run or find a program.
_CANNOT_START = ("cannot-start", "The command cannot start.")
_ABORTS = {124: ("timeout", "The command ran out of time."), 126: _CANNOT_START, 127: _CANNOT_START}
# pnpm can install before it runs a program. In the copy, it would write through the links into the user's packages.
_NO_INSTALL = {"pnpm_config_verify_deps_before_run": "false"}
# An interpreter that cannot find its script prints only this, and exits like a failed test.
_MISSING_SCRIPT = re.compile(
    r"\S*(?:python[\w.]*: (?:No module named|can't open file)|sh: \d+: (?:cannot|Can't) open) .*"
)


class Failure(NamedTuple):
    """How one case of a cited test failed, or how the whole command did if there is no report."""

    # The identity of the case. It is None if the test did not load, or if there is no report.
    case: tuple[str, ...] | None
    is_load_failure: bool
    # The whole message, and one line of it.
    text: str
    line: str
    location: str


class TestResult(NamedTuple):
    test: CitedTest
    # The test's file, relative to the code root, or "" if the copy does not have the test.
    file: str
    # If there is no report, this is "passed" or "failed" according to the exit status.
    result: Result
    has_report: bool = False
    passed_cases: Collection[tuple[str, ...]] = ()
    failures: Sequence[Failure] = ()
    # The last lines of the run's output.
    output: str = ""
    # Whether a recognised runner failed before it reported any test, as it does for a wrong option.
    runner_stopped: bool = False


class _Run(NamedTuple):
    status: int
    output: str
    cases: list[Case]
    # Whether the runner always reports a test that it ran.
    expects_report: bool


class TestCommand:
    """The user's test command. `timeout` is the limit for each run, in seconds."""

    def __init__(self, written: str | Sequence[str], timeout: float) -> None:
        self._words, self._timeout = read_command(written), timeout
        self._redactor = Redactor(self._words)

    def named_paths(self) -> set[str]:
        """Return each word of the command as a path, in case it names a script."""
        return {os.path.normpath(word) for word in re.findall(r"[^\s=;&|'\"]+", " ".join(self._words))}

    def run(
        self, copy: ProjectCopy, tests: Sequence[CitedTest], changed_files: Sequence[str]
    ) -> list[TestResult]:
        """Run each test. `changed_files` are relative to the code root, and help to locate a failure."""
        finder = TestFinder(copy.code_root)
        words = [_with_python_path(_with_local_program(word, copy), copy) for word in self._words]
        runner = recognise(words, copy.code_root)
        results, run = [], None
        for test in tests:
            if not any(finder.candidates(test)):
                results.append(TestResult(test, "", "absent"))
                continue
            # A command that cannot select a test runs once for all of them.
            if run is None or runner or any(PLACEHOLDER in word for word in words):
                with tempfile.TemporaryDirectory(prefix="context-tree-") as temporary:
                    reports = Path(temporary, "reports")
                    reports.mkdir()
                    if runner:
                        invocation = runner.invocation(words, test, finder, reports)
                    else:
                        invocation = Invocation(fill_placeholder(words, test.text), report_variables(reports))
                    run = self._run(invocation, copy, reports, bool(runner and runner.type.writes_report))
            results.append(self._result(test, run, copy, finder, changed_files))
        return results

    def _run(self, invocation: Invocation, copy: ProjectCopy, reports: Path, expects_report: bool) -> _Run:
        variables = {
            **environment(),
            **_NO_INSTALL,
            **_environment_manager_variables(self._words, copy),
            **copy.python_variables(),
            **invocation.variables,
            "PWD": str(copy.code_root),
        }
        output_file, started = reports.with_name("output"), time.time()
        status = execute(invocation.arguments, copy.code_root, variables, output_file, self._timeout)
        with output_file.open("rb") as stream:
            stream.seek(max(output_file.stat().st_size - _READ_BYTES, 0))
            output = self._redact(readable_output(stream.read().decode(errors="replace")), copy).strip()
        if abort := _ABORTS.get(127 if status and _MISSING_SCRIPT.fullmatch(output) else status):
            raise CannotRunError(*abort, _tail(output))
        return _Run(status, output, read_run(copy.root, reports, output_file, started), expects_report)

    def _result(
        self, test: CitedTest, run: _Run, copy: ProjectCopy, finder: TestFinder, changed_files: Sequence[str]
    ) -> TestResult:
        matcher, location, tail = Matcher(finder, run.cases), finder.locate(test), _tail(run.output)
        result, cases = matcher.result_of(test), matcher.cases_of(test)

        def locate(traceback: str) -> str:
            return failure_location(traceback, copy.code_root, location.path, changed_files)

        if result in ("passed", "failed", "skipped"):
            failures = []
            for case in (each for each in cases if each.result == "failed"):
                text = self._redact(case.message[:_READ_BYTES], copy)
                identity = None if case.is_load_failure else case.identity
                where = locate(copy.without_root(case.details))
                failures.append(Failure(identity, case.is_load_failure, text, failure_line(text), where))
            passed = {case.identity for case in cases if case.result == "passed"}
            return TestResult(test, location.path, result, True, passed, failures, tail)
        if not location.is_found:
            return TestResult(test, "", "absent", output=tail)
        if result == "absent" and (run.cases or (run.expects_report and run.status == 0)):
            return TestResult(test, location.path, "absent", output=tail)
        if run.status == 0:
            return TestResult(test, location.path, "passed", output=tail)
        failure = Failure(None, False, run.output, error_in_output(run.output), locate(run.output))
        return TestResult(
            test, location.path, "failed", failures=[failure], output=tail, runner_stopped=run.expects_report
        )

    def _redact(self, text: str, copy: ProjectCopy) -> str:
        return self._redactor.redact(copy.without_root(text))


def _tail(output: str) -> str:
    return "\n".join(line.rstrip()[:_LINE_LENGTH] for line in output.split("\n")[-_TAIL_LINES:])


def _with_local_program(word: str, copy: ProjectCopy) -> str:
    """Make a word absolute if it names a program that is not committed, such as `.venv/bin/pytest`."""
    if os.path.dirname(word) and not os.path.lexists(copy.code_root / word):
        for folder in (copy.checkout / copy.code_prefix, Path.cwd()):
            if os.path.isfile(folder / word) and os.access(folder / word, os.X_OK):
                return os.path.abspath(folder / word)
    return word


def _with_python_path(word: str, copy: ProjectCopy) -> str:
    """If the word sets PYTHONPATH, keep in it the folders that make Python import from the copy."""
    name, _, value = word.partition("=")
    return f"{name}={copy.python_variables()[name]}{os.pathsep}{value}" if name == "PYTHONPATH" else word


def _environment_manager_variables(words: Sequence[str], copy: ProjectCopy) -> Mapping[str, str]:
    """Make a command such as `uv run` use the checkout's virtual environment, without changing it."""
    folders = (copy.checkout / copy.code_prefix / ".venv", copy.checkout / ".venv")
    folder = next(filter(Path.is_dir, folders), None)
    if not folder or "run" not in words[1:2] or Path(words[0]).stem not in ("uv", "poetry", "pipenv", "pdm"):
        return {}
    active = os.environ.get("VIRTUAL_ENV", str(folder))
    return {"VIRTUAL_ENV": active, "UV_PROJECT_ENVIRONMENT": str(folder), "UV_NO_SYNC": "1"}
