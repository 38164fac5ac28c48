"""Run an attempt's tests before and after its commits, each time in a temporary checkout."""

from __future__ import annotations

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cg_plugin.codebase.file_roles import is_test_file
from cg_plugin.errors import UsageError
from cg_plugin.files.names import is_within, join
from cg_plugin.files.secrets import MASK, mask_secrets
from cg_plugin.git.repository import Repository, environment, outside_the_tree
from cg_plugin.history.commits import Revision
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.finder import TestFinder
from cg_plugin.proof.matching import result_of
from cg_plugin.proof.names import split_parameters
from cg_plugin.proof.reports import Case, Result
from cg_plugin.proof.reports.junit import read_junit
from cg_plugin.signals import uninterrupted
from cg_plugin.text import printable, without_colours

# The placeholder in the user's command that is replaced by each cited test.
PLACEHOLDER = "{test}"

# How much of the end of a run's output is read, and how much of that is kept.
_READ_BYTES = 200_000
_TAIL_LINES, _TAIL_CHARACTERS = 30, 3000
# Characters that have no special meaning in any shell, apart from matching file names.
_SHELL_SAFE = re.compile(r"[\w./:#@=+,\[\]-]+")
# Matches the names of environment variables that hold secrets.
_SECRET_NAME = re.compile(
    r"TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|(?:KEY|PASS|_PWD?|AUTH|COOKIE|DSN|SALT|WEBHOOK)S?(?![A-Z])"
)
# A long value of letters and digits is masked whatever its variable is called.
_LOOKS_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S{12,}")
# The exit statuses of `timeout`, and of a shell that cannot run or find a program.
_ABORT_REASONS = {124: "ran out of time", 126: "cannot start", 127: "cannot start"}
# An interpreter that cannot find its script prints only this, and exits like a failed test.
_MISSING_SCRIPT = re.compile(
    r"\S*(?:python[\w.]*: (?:No module named|can't open file)|sh: \d+: (?:cannot|Can't) open) .*"
)


class Outcome(NamedTuple):
    """The result of running the test command once."""

    status: int
    # The end of the output, with secrets and local paths removed.
    tail: str
    # The result of each cited test according to the run's JUnit reports. It is empty if there were none.
    results: Mapping[CitedTest, Result]
    # Whether a report or the output shows that the run reached the cited tests.
    reached_tests: bool


class ProofRun(NamedTuple):
    """The results of one command after the fix and before it."""

    # The command line, with secrets and local paths removed.
    command: str
    after: Outcome
    # This is None if the run was skipped because the test does not pass with the fix.
    before: Outcome | None
    # The reason why the runs prove nothing although their exit statuses are right.
    flaw: str | None
    # The support files, such as test helpers, that were copied from the fix into the run before it.
    support_files: list[str]

    @property
    def proves(self) -> bool:
        """Whether the command failed before the fix and passed after it, with no flaw."""
        return self.before is not None and self.before.status != 0 and not self.flaw

    @property
    def relies_on_exit_status(self) -> bool:
        """Whether the exit status is the only evidence, because no report shows that the cited tests passed."""
        return set(self.after.results.values()) != {"passed"}


class Verification:
    """Runs an attempt's tests at the parent of its first commit and at its last commit.

    `code_prefix` is the code root, and `indexed_files` are the files in the attempt's code index. Both are
    relative to the repository's root. `timeout` is the limit for each run, in seconds.
    """

    def __init__(
        self,
        git: Repository,
        revisions: Sequence[Revision],
        code_prefix: str,
        indexed_files: Sequence[str],
        timeout: float,
    ) -> None:
        if revisions[0].parent is None:
            raise UsageError(
                f"{revisions[0].hash[:7]} has no parent here, so there is no 'before'. Is this clone shallow?"
            )
        self.before, self.after = revisions[0].parent, revisions[-1].hash
        self._git, self._prefix, self._timeout = git, code_prefix, timeout
        self._revisions, self._indexed_files = revisions, indexed_files
        self._changed_files = {file.path for each in revisions for file in each.files}

    def unrelated_commits(self) -> list[str]:
        """Return the commits between the two revisions that change code and do not belong to the attempt."""
        span = f"{self.before}..{self.after}"
        between = self._git.run_text(
            "rev-list", "--no-merges", span, "--", *outside_the_tree(self._git)
        ).split()
        return [name for name in between if all(name != each.hash for each in self._revisions)]

    def run_tests(self, tests: Sequence[CitedTest], command: Sequence[str]) -> Iterator[ProofRun]:
        """Run the command for each test, or once for all tests if it has no placeholder."""
        if any(PLACEHOLDER in argument for argument in command):
            runs = [(_fill_placeholder(command, test.text), [test]) for test in tests]
        else:
            runs = [(list(command), list(tests))]
        with self._checkout(self.after) as after_folder:
            finder = TestFinder(after_folder / self._prefix)
            locations = {test.text: finder.find(test) for test in tests}
            if missing := [text for text, location in locations.items() if not location]:
                raise UsageError(
                    f"{self.after[:7]}, the attempt's last commit, does not have the test {missing[0]}. "
                    "Add the commit that wrote it to 'Commit:'."
                )
            test_files = {join(self._prefix, location[0]) for location in locations.values() if location}
            support_files = self._support_files(command) - test_files
            copied = test_files | support_files
            with self._checkout(self.before, copied) as before_folder:
                for arguments, selected in runs:
                    after = self._run(arguments, selected, after_folder)
                    flaw = _flaw_after(after)
                    before = None
                    if after.status == 0 and not flaw:
                        before = self._run(arguments, selected, before_folder)
                    if before and before.status != 0:
                        flaw = _flaw_before(before, after) or self._control_run(
                            arguments, selected, before, copied
                        )
                    command_line = self._sanitise(shlex.join(arguments), after_folder, arguments)
                    yield ProofRun(command_line, after, before, flaw, sorted(support_files))

    def _is_indexed(self, path: str) -> bool:
        return any(is_within(path, each) for each in self._indexed_files)

    def _support_files(self, command: Sequence[str]) -> set[str]:
        """Return the test helpers, test data and new runner scripts that the attempt's commits changed.

        They are copied into the run before the fix. Without them, a test would fail for a reason other than
        the bug.
        """
        command_paths = {
            join(self._prefix, os.path.normpath(argument))
            for argument in re.split(r"[\s=;&|'\"]+", " ".join(command))
        }
        first_change = {file.path: file for each in reversed(self._revisions) for file in each.files}
        runners = {
            path
            for path in command_paths & self._changed_files
            if not first_change[path].blobs[0] and not self._is_indexed(path)
        }
        return runners | {
            path for path in self._changed_files if is_test_file(path) and not self._may_be_the_fix(path)
        }

    def _may_be_the_fix(self, path: str) -> bool:
        """Return whether a file that looks like test support may be the fix itself, and so must not be copied.

        For example, a folder called `fixtures/` may hold product code.
        """

        def is_certainly_test_file(each: str) -> bool:
            return is_test_file(each.replace("fixtures/", ""))

        if is_certainly_test_file(path):
            return self._is_indexed(path) and all(map(is_certainly_test_file, self._indexed_files))
        return self._is_indexed(path) if self._indexed_files else all(map(is_test_file, self._changed_files))

    def _control_run(
        self, arguments: list[str], tests: list[CitedTest], failed: Outcome, copied: set[str]
    ) -> str | None:
        """Check an unexplained failure with a control run, and return the flaw if there is one.

        If the failed run shows no sign of the cited tests, it may only have lacked another file from the
        attempt's commits. The control run has every changed file except those in the code index, and must
        fail too.
        """
        other_files = {path for path in self._changed_files - copied if not self._is_indexed(path)}
        if failed.reached_tests or not other_files or not any(map(self._is_indexed, self._changed_files)):
            return None
        with self._checkout(self.before, copied | other_files) as folder:
            if self._run(arguments, tests, folder).status:
                return None
        return (
            f"before the fix it fails only because it lacks {', '.join(sorted(other_files))}, "
            "and its output names no cited test. "
            "If the fix is in such a file, add the file to the code index"
        )

    @contextmanager
    def _checkout(self, revision: str, copied: set[str] | None = None) -> Iterator[Path]:
        """Check out a revision into a temporary folder, with the `copied` paths as they are after the fix.

        A temporary index is used, so that the repository's own state does not change.
        """
        with tempfile.TemporaryDirectory(prefix="context-tree-", ignore_cleanup_errors=True) as temporary:
            # Some tools identify a project by the name of its folder.
            folder = Path(temporary).resolve() / "files" / (Path(self._git.top).name or "project")
            git = self._git._replace(folder=self._git.top)
            index_variables = {"GIT_INDEX_FILE": os.path.join(temporary, "index")}
            git.run("read-tree", "--no-sparse-checkout", revision, variables=index_variables)
            if copied:
                rows = git.run("ls-tree", "-r", "-z", self.after).split(b"\0")
                paths = {row: os.fsdecode(row.partition(b"\t")[2]) for row in rows if row}
                wanted = (row for row, path in paths.items() if any(is_within(path, each) for each in copied))
                git.run(
                    "update-index",
                    "-z",
                    "--index-info",
                    stdin=b"\0".join(wanted) + b"\0",
                    variables=index_variables,
                )
            git.run("checkout-index", "--all", f"--prefix={folder.as_posix()}/", variables=index_variables)
            (folder / self._prefix).mkdir(parents=True, exist_ok=True)
            yield folder

    def _run(self, arguments: list[str], tests: Sequence[CitedTest], checkout: Path) -> Outcome:
        """Run the command in a checkout, and collect its output and any JUnit reports that it writes."""
        folder = checkout / self._prefix
        earlier_xml = _xml_files(checkout.parent)
        status, output = self._execute(arguments, folder, checkout.parent / "context-tree-run.xml")
        lines = self._sanitise(output, checkout, arguments).strip().split("\n")
        tail = "\n".join(line.rstrip()[:300] for line in lines[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
        lacks_script = status != 0 and _MISSING_SCRIPT.fullmatch(output.strip())
        if reason := _ABORT_REASONS.get(127 if lacks_script else status):
            details = f" Its output was:\n{tail}" if tail else ""
            raise UsageError(f"'{shlex.join(arguments)}' {reason}. That proves nothing.{details}")
        cases = list(_read_cases(path for path, _ in _xml_files(checkout.parent) - earlier_xml))
        results = {test: result_of(test, TestFinder(folder), cases) for test in tests} if cases else {}
        are_mentioned = all(_is_mentioned(test, output) for test in tests)
        return Outcome(status, tail, results, are_mentioned or set(results.values()) == {"failed"})

    def _execute(self, arguments: list[str], folder: Path, report: Path) -> tuple[int, str]:
        """Run the command in `folder`, and return its exit status and the end of its output."""
        program = arguments[0]
        # A program such as `.venv/bin/pytest` is not committed, so it is taken from the current folder.
        if os.path.dirname(program):
            program = str(folder / program) if (folder / program).exists() else os.path.abspath(program)
        # This makes pytest write `report` however it is started. Other runners may write theirs in the checkout.
        options = f"{shlex.quote(f'--junitxml={report}')} {os.environ.get('PYTEST_ADDOPTS', '')}"
        with tempfile.TemporaryFile() as output, ExitStack() as running:
            try:
                with uninterrupted():
                    process = subprocess.Popen(
                        [program, *arguments[1:]],
                        cwd=folder,
                        env=environment() | {"PWD": str(folder), "PYTEST_ADDOPTS": options},
                        stdin=subprocess.DEVNULL,
                        stdout=output,
                        stderr=subprocess.STDOUT,
                        start_new_session=True,
                    )
                    running.callback(_kill_process_group, process)
            except OSError as error:
                raise UsageError(
                    f"'{arguments[0]}' cannot start: {error.strerror}. That proves nothing."
                ) from None
            try:
                status = process.wait(self._timeout)
            except subprocess.TimeoutExpired:
                raise UsageError(
                    f"'{shlex.join(arguments)}' ran for over {self._timeout:g} seconds. That proves nothing."
                ) from None
            running.close()
            output.seek(max(output.seek(0, os.SEEK_END) - _READ_BYTES, 0))
            text = output.read().decode(errors="replace")
        # Drop the line in which pytest announces the report.
        return status, re.sub(rf"(?m)^.*{re.escape(report.name)}.*\n", "", text)

    def _sanitise(self, text: str, checkout: Path, arguments: Sequence[str]) -> str:
        """Remove colours, secrets and this machine's paths from the text, so that it can be published."""
        text = without_colours(text)
        # The command line may set environment variables too.
        variables = [
            *os.environ.items(),
            *re.findall(r"(?<![\w-])([A-Z]\w*)=([^\s'\"]+)", " ".join(arguments)),
        ]
        for value in sorted((v for name, v in variables if _is_secret(name, v)), key=len, reverse=True):
            text = text.replace(value, MASK)
        text = printable(text)
        for project in (checkout / self._prefix, checkout, Path(self._git.top)):
            text = text.replace(f"{project}{os.sep}", "").replace(str(project), ".")
        text = re.sub(
            r"""(?:[A-Za-z]:)?[/\\][^\s"'(:]*[/\\](?=(?:site-packages|node_modules)[/\\])""", "", text
        )
        replacements = {
            **{value: "…" for _, value in variables if os.path.isabs(value) and value.count(os.sep) > 2},
            sys.prefix: "…",
            sys.base_prefix: "…",
            tempfile.gettempdir(): "…",
            os.path.expanduser("~"): "~",
        }
        for path in sorted(replacements, key=len, reverse=True):
            if len(path) > 1:
                text = re.sub(rf"(?<![\w.]){re.escape(path)}(?![\w.-])", replacements[path], text)
        return mask_secrets(text)[0]


def _is_secret(name: str, value: str) -> bool:
    """Return whether an environment variable's value should be masked."""
    if _SECRET_NAME.search(name.upper()):
        # Masking "true" or "test" would garble the output.
        return len(value) > 5
    return (
        _LOOKS_RANDOM.fullmatch(value) is not None and not os.path.isabs(value) and not os.path.exists(value)
    )


def _xml_files(folder: Path) -> set[tuple[Path, int]]:
    """Return each XML file below the folder with its modification time, so that new reports can be detected."""
    return {(path, path.stat().st_mtime_ns) for path in folder.rglob("*.xml") if path.is_file()}


def _read_cases(files: Iterable[Path]) -> Iterator[Case]:
    """Yield the cases of the files that are JUnit reports, and skip the other files."""
    for file in files:
        with suppress(UsageError, OSError):
            yield from read_junit(file)


def _is_mentioned(test: CitedTest, output: str) -> bool:
    names = (split_parameters(test.name)[0].rpartition("::")[2], test.path.rpartition("/")[2], test.classname)
    return any(name and name in output for name in names)


def _flaw_after(after: Outcome) -> str | None:
    """Return a flaw if the command succeeded although its report shows a cited test as skipped or failed."""
    for test, result in after.results.items():
        if after.status == 0 and result in ("skipped", "failed"):
            return f"{test.text} {'was skipped' if result == 'skipped' else 'failed'} after the fix"
    return None


def _flaw_before(before: Outcome, after: Outcome) -> str | None:
    """Return a flaw if the report shows that the run before the fix failed because of another test."""
    for test, result in before.results.items():
        # Runners other than pytest may report a test under another name, so its absence alone means nothing.
        is_expected = after.results.get(test) == "passed" or (test.name and test.path.endswith(".py"))
        if result in ("passed", "skipped") or (result == "absent" and is_expected):
            how = "passed" if result == "passed" else "did not run"
            return f"{test.text} {how} before the fix, and something else failed"
    return None


def _fill_placeholder(command: Sequence[str], test: str) -> list[str]:
    """Replace the placeholder in the command with a cited test.

    The test's name comes from a record and is untrusted. It is safe as a whole argument, but a shell may
    interpret it inside another argument or after `-c`.
    """
    is_inside = any(PLACEHOLDER in argument and argument != PLACEHOLDER for argument in command)
    is_script = any(
        argument == PLACEHOLDER and re.fullmatch("|-[a-z]*c|/[cC]", flag)
        for flag, argument in zip(["", *command], command, strict=False)
    )
    if (is_inside or is_script) and not _SHELL_SAFE.fullmatch(test):
        raise UsageError(
            f"The test '{test}' has characters that a shell would read. Give {PLACEHOLDER} as an argument of its own."
        )
    return [argument.replace(PLACEHOLDER, test) for argument in command]


def _kill_process_group(process: subprocess.Popen[bytes]) -> None:
    """Kill the process and all processes that it started."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
