"""Read the test reports that a user supplies, or that one run of a test command leaves behind."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from cg_plugin.errors import UsageError
from cg_plugin.proof.reports.case import Case, Result, message_in
from cg_plugin.proof.reports.go import read_events, readable_output
from cg_plugin.proof.reports.jest import read_jest
from cg_plugin.proof.reports.junit import OtherXmlError, read_junit
from cg_plugin.text import nfc, without_colours

__all__ = ["Case", "Result", "read_reports", "read_run", "readable_output"]

# What a tool prints when it stops before any test, and writes no report. Group 1 has the message.
_LOAD_ERRORS = (
    # pytest cannot import a conftest.py.
    re.compile(r"(?m)^ImportError while loading conftest .*\n(?:(?!E ).*\n)*E +(.*)"),
    # Mocha cannot load a test file.
    re.compile(r"Exception during run: (.*)"),
    # The Java compiler fails under Maven.
    re.compile(r"(?m)^\[ERROR\] (.*\.java:\[\d+,\d+\] .*(?:\n(?:\[ERROR\])? {2,}\S.*)*)"),
    # The Java compiler fails under Gradle.
    re.compile(r"(?m)^(\S.*\.java:\d+: error: .*(?:\n +\S.*)*)"),
)


def read_reports(patterns: Sequence[str], base: Path) -> list[Case]:
    """Read the cases of JUnit reports. Each pattern is a file, a folder or a glob, relative to `base`."""
    cases: list[Case] = []
    for pattern in patterns:
        path = base / pattern
        if path.is_dir():
            files = sorted(path.glob("*.xml"))
        elif path.exists():
            files = [path]
        else:
            files = [base / name for name in sorted(glob.glob(pattern, root_dir=base, recursive=True))]
        if not files:
            raise UsageError(f"There is no JUnit report at '{path}'. Run the tests first.")
        errors = []
        for file in files:
            try:
                cases += read_junit(file)
            except OtherXmlError as error:
                errors.append(error)
        if len(errors) == len(files):
            raise errors[0]
    return cases


def read_run(copy: Path, reports: Path, output: Path, started: float) -> list[Case]:
    """Return the cases that one run of a test command produced in a copy of the project.

    `reports` is the folder that the runner was asked to write to, `output` has the run's stdout and stderr, and
    `started` is the value of `time.time()` before the run.
    """
    text = without_colours(output.read_text("utf-8", "replace"))
    files = sorted((*reports.glob("*.*"), *_new_xml_files(copy, started)))
    cases = [*_read_files(files), *read_events(text)] or _load_errors(text)
    folders = (nfc(copy.resolve().as_posix()), nfc(copy.as_posix()))
    return [_without_folder(_without_folder(case, folders[0]), folders[1]) for case in cases]


def _read_files(files: Sequence[Path]) -> list[Case]:
    """Return the cases of the files that are reports, and skip the other files."""
    cases = []
    for file in files:
        with suppress(UsageError, OSError):
            cases += read_jest(file) if file.suffix == ".json" else read_junit(file)
    return cases


def _new_xml_files(copy: Path, started: float) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(copy):
        subfolders[:] = (name for name in subfolders if name not in ("node_modules", ".git"))
        # Maven and Gradle copy a project's resources, which may include sample reports, into these folders.
        if Path(folder).as_posix().endswith(("/target/classes", "/target/test-classes", "/build/resources")):
            subfolders.clear()
            continue
        for path in (Path(folder, name) for name in names if name.endswith(".xml")):
            if not path.is_symlink() and path.is_file() and path.stat().st_mtime > started:
                yield path


def _load_errors(output: str) -> list[Case]:
    matches = (pattern.search(output) for pattern in _LOAD_ERRORS)
    return [Case("failed", message=message_in(match[1]), details=match[0]) for match in matches if match]


def _without_folder(case: Case, folder: str) -> Case:
    """Make the paths that identify a case relative. A test's parameters can be paths too."""
    prefix = f"{folder}/"
    return case._replace(
        file=case.file.removeprefix(prefix),
        classname=case.classname.replace(prefix, ""),
        name=case.name.replace(prefix, ""),
        titles=tuple(title.replace(prefix, "") for title in case.titles),
    )
