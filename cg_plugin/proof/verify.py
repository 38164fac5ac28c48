"""Run an attempt's tests before and after its commits, each time in a folder of its own."""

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

from cg_plugin.errors import UsageError
from cg_plugin.git.repository import Repository, environment, outside_the_tree
from cg_plugin.history.commits import Revision
from cg_plugin.parse.citations import CitedTest
from cg_plugin.proof.junit import Case, Outline, Result, bare_name, read_report, result_of
from cg_plugin.proof.regression_tests import Code, is_test_file
from cg_plugin.signals import uninterrupted
from cg_plugin.sources.names import is_within, join
from cg_plugin.sources.secrets import MASK, mask_secrets
from cg_plugin.text import printable, without_colours

PLACE = "{test}"

_LINES, _CHARACTERS, _BYTES = 30, 3000, 200_000
# What no shell gives a meaning, beyond matching files.
_INERT = re.compile(r"[\w./:#@=+,\[\]-]+")
_SECRET_NAME = re.compile(
    r"TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|(?:KEY|PASS|_PWD?|AUTH|COOKIE|DSN|SALT|WEBHOOK)S?(?![A-Z])"
)
# Whatever its name, such a value is no word that the output needs.
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S{12,}")
# A shell's statuses for a program that it cannot run or find, and that of `timeout`.
_NO_RUN = {124: "ran out of time", 126: "cannot start", 127: "cannot start"}
# An interpreter that lacks its script says only this, and exits as a failed test does.
_NO_SCRIPT = re.compile(
    r"\S*(?:python[\w.]*: (?:No module named|can't open file)|sh: \d+: (?:cannot|Can't) open) .*"
)


class Outcome(NamedTuple):
    status: int
    # The end of its output, fit to be published.
    tail: str
    # For each cited test that it was run for, by the JUnit reports that it left. Empty if it left none.
    results: Mapping[CitedTest, Result]
    # Whether a report or the output shows that it got as far as those tests.
    is_reached: bool


class ProofRun(NamedTuple):
    # As it may be published.
    command: str
    after: Outcome
    # None if it was not run, since the test does not pass with the fix.
    before: Outcome | None
    # Why it proves nothing, although the exit statuses would.
    flaw: str | None
    # The files that were in the run before as the fix left them, besides those of the tests.
    carried: list[str]

    @property
    def proves(self) -> bool:
        return self.before is not None and self.before.status != 0 and not self.flaw

    @property
    def is_by_status_alone(self) -> bool:
        return set(self.after.results.values()) != {"passed"}


class Verification:
    """`code_prefix` is the code root from the repository's, and `fixed` are the attempt's own files from there."""

    def __init__(
        self,
        git: Repository,
        revisions: Sequence[Revision],
        code_prefix: str,
        fixed: Sequence[str],
        seconds: float,
    ) -> None:
        if revisions[0].parent is None:
            raise UsageError(
                f"{revisions[0].hash[:7]} has no parent here, so there is no 'before'. Is this clone shallow?"
            )
        self.before, self.after = revisions[0].parent, revisions[-1].hash
        self._git, self._prefix, self._seconds = git, code_prefix, seconds
        self._revisions, self._fixed = revisions, fixed
        self._touched = {file.path for each in revisions for file in each.files}

    def strangers(self) -> list[str]:
        """The commits that change code between the two revisions, and are not the attempt's."""
        span = f"{self.before}..{self.after}"
        between = self._git.line("rev-list", "--no-merges", span, "--", *outside_the_tree(self._git)).split()
        return [name for name in between if all(name != each.hash for each in self._revisions)]

    def trials(self, tests: Sequence[CitedTest], command: Sequence[str]) -> Iterator[ProofRun]:
        """One for each test. A command that has no place for one is run once, for all."""
        has_place = any(PLACE in word for word in command)
        runs = (
            [(_filled(command, t.text), [t]) for t in tests] if has_place else [(list(command), list(tests))]
        )
        with self._checkout(self.after) as after:
            code = Code(after / self._prefix)
            found = {test.text: code.find(test) for test in tests}
            if missing := [text for text, place in found.items() if not place]:
                raise UsageError(
                    f"{self.after[:7]}, the attempt's last commit, does not have the test {missing[0]}. "
                    "Add the commit that wrote it to 'Commit:'."
                )
            cited = {join(self._prefix, place[0]) for place in found.values() if place}
            carried = self._support(command) - cited
            with self._checkout(self.before, cited | carried) as before:
                for words, own in runs:
                    passed = self._run(words, own, after)
                    flaw = _flaw_after(passed)
                    failed = self._run(words, own, before) if passed.status == 0 and not flaw else None
                    if failed and failed.status:
                        flaw = _flaw_before(failed, passed) or self._control(
                            words, own, failed, cited | carried
                        )
                    shown = self._published(shlex.join(words), after, words)
                    yield ProofRun(shown, passed, failed, flaw, sorted(carried))

    def _is_indexed(self, path: str) -> bool:
        return any(is_within(path, each) for each in self._fixed)

    def _support(self, command: Sequence[str]) -> set[str]:
        """Without its new helpers, data and runner, a test would fail for another reason than the bug."""
        named = {
            join(self._prefix, os.path.normpath(word))
            for word in re.split(r"[\s=;&|'\"]+", " ".join(command))
        }
        first = {file.path: file for each in reversed(self._revisions) for file in each.files}
        runners = {
            path for path in named & self._touched if not first[path].blobs[0] and not self._is_indexed(path)
        }
        return runners | {
            path for path in self._touched if is_test_file(path) and not self._may_be_the_fix(path)
        }

    def _may_be_the_fix(self, path: str) -> bool:
        """Of a file that looks like a test's. `fixtures/` may as well hold a product's code."""

        def is_surely_a_tests(each: str) -> bool:
            return is_test_file(each.replace("fixtures/", ""))

        if is_surely_a_tests(path):
            return self._is_indexed(path) and all(map(is_surely_a_tests, self._fixed))
        return self._is_indexed(path) if self._fixed else all(map(is_test_file, self._touched))

    def _control(
        self, words: list[str], tests: list[CitedTest], failed: Outcome, later: set[str]
    ) -> str | None:
        """A run that shows no sign of its tests must fail too when it lacks nothing but the fix itself."""
        rest = {path for path in self._touched - later if not self._is_indexed(path)}
        if failed.is_reached or not rest or not any(map(self._is_indexed, self._touched)):
            return None
        with self._checkout(self.before, later | rest) as folder:
            if self._run(words, tests, folder).status:
                return None
        return (
            f"before the fix it fails only for want of {', '.join(sorted(rest))}, and names no cited test. "
            "If the fix is there, add the file to the code index"
        )

    @contextmanager
    def _checkout(self, revision: str, later: set[str] | None = None) -> Iterator[Path]:
        """With the paths in `later` as the fix left them. An index of its own leaves git's state alone."""
        with tempfile.TemporaryDirectory(prefix="context-tree-", ignore_cleanup_errors=True) as temporary:
            # Some tools know a project by its folder's name.
            folder = Path(temporary).resolve() / "files" / (Path(self._git.top).name or "project")
            git = self._git._replace(folder=self._git.top)
            own = {"GIT_INDEX_FILE": os.path.join(temporary, "index")}
            git.run("read-tree", "--no-sparse-checkout", revision, variables=own)
            if later:
                rows = git.run("ls-tree", "-r", "-z", self.after).split(b"\0")
                paths = {row: os.fsdecode(row.partition(b"\t")[2]) for row in rows if row}
                wanted = (row for row, path in paths.items() if any(is_within(path, each) for each in later))
                git.run("update-index", "-z", "--index-info", given=b"\0".join(wanted) + b"\0", variables=own)
            git.run("checkout-index", "--all", f"--prefix={folder.as_posix()}/", variables=own)
            (folder / self._prefix).mkdir(parents=True, exist_ok=True)
            yield folder

    def _run(self, words: list[str], tests: Sequence[CitedTest], checkout: Path) -> Outcome:
        folder, program = checkout / self._prefix, words[0]
        # `.venv/bin/pytest` is in no commit.
        if os.path.dirname(program):
            program = str(folder / program) if (folder / program).exists() else os.path.abspath(program)
        # pytest leaves a report however it is started. Other runners leave theirs in the checkout, or none.
        report, earlier = checkout.parent / "context-tree-run.xml", _xml_files(checkout.parent)
        options = f"{shlex.quote(f'--junitxml={report}')} {os.environ.get('PYTEST_ADDOPTS', '')}"
        with tempfile.TemporaryFile() as output, ExitStack() as running:
            try:
                with uninterrupted():
                    process = subprocess.Popen(
                        [program, *words[1:]],
                        cwd=folder,
                        env=environment() | {"PWD": str(folder), "PYTEST_ADDOPTS": options},
                        stdin=subprocess.DEVNULL,
                        stdout=output,
                        stderr=subprocess.STDOUT,
                        start_new_session=True,
                    )
                    running.callback(_end, process)
            except OSError as error:
                raise UsageError(
                    f"'{words[0]}' cannot start: {error.strerror}. That proves nothing."
                ) from None
            try:
                status = process.wait(self._seconds)
            except subprocess.TimeoutExpired:
                raise UsageError(
                    f"'{shlex.join(words)}' ran for over {self._seconds:g} seconds. That proves nothing."
                ) from None
            running.close()
            output.seek(max(output.seek(0, os.SEEK_END) - _BYTES, 0))
            said = re.sub(rf"(?m)^.*{re.escape(report.name)}.*\n", "", output.read().decode(errors="replace"))
        text = self._published(said, checkout, words)
        tail = "\n".join(line.rstrip()[:300] for line in text.strip().split("\n")[-_LINES:])[-_CHARACTERS:]
        if why := _NO_RUN.get(127 if status and _NO_SCRIPT.fullmatch(said.strip()) else status):
            raise UsageError(
                f"'{shlex.join(words)}' {why}. That proves nothing." + (tail and f" It said:\n{tail}")
            )
        cases = list(_cases(path for path, _ in _xml_files(checkout.parent) - earlier))
        results = {test: _result(test, Code(folder), cases) for test in tests if cases}
        is_named = all(_is_mentioned(test, said) for test in tests)
        return Outcome(status, tail, results, is_named or set(results.values()) == {"failed"})

    def _published(self, text: str, checkout: Path, words: Sequence[str]) -> str:
        """With no colours, no folder of this machine, and no secret."""
        text = without_colours(text)
        # The command may set variables too.
        variables = [*os.environ.items(), *re.findall(r"(?<![\w-])([A-Z]\w*)=([^\s'\"]+)", " ".join(words))]
        for value in sorted((v for name, v in variables if _is_secret(name, v)), key=len, reverse=True):
            text = text.replace(value, MASK)
        text = printable(text)
        for project in (checkout / self._prefix, checkout, Path(self._git.top)):
            text = text.replace(f"{project}{os.sep}", "").replace(str(project), ".")
        text = re.sub(
            r"""(?:[A-Za-z]:)?[/\\][^\s"'(:]*[/\\](?=(?:site-packages|node_modules)[/\\])""", "", text
        )
        places = {
            **{value: "…" for _, value in variables if os.path.isabs(value) and value.count(os.sep) > 2},
            sys.prefix: "…",
            sys.base_prefix: "…",
            tempfile.gettempdir(): "…",
            os.path.expanduser("~"): "~",
        }
        for place in sorted(places, key=len, reverse=True):
            text = (
                re.sub(rf"(?<![\w.]){re.escape(place)}(?![\w.-])", places[place], text) if place[1:] else text
            )
        return mask_secrets(text)[0]


def _is_secret(name: str, value: str) -> bool:
    if _SECRET_NAME.search(name.upper()):
        # Masking "true" or "test" would garble the output.
        return len(value) > 5
    return _OPAQUE.fullmatch(value) is not None and not os.path.isabs(value) and not os.path.exists(value)


def _xml_files(folder: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in folder.rglob("*.xml") if path.is_file()}


def _cases(files: Iterable[Path]) -> Iterator[Case]:
    for file in files:
        with suppress(UsageError, OSError):
            yield from read_report(file)


def _result(test: CitedTest, code: Code, cases: Sequence[Case]) -> Result:
    place = code.find(test)
    return result_of(test, code.outline(place[0]) if place else Outline(), cases)


def _is_mentioned(test: CitedTest, output: str) -> bool:
    marks = (bare_name(test.name).rpartition("::")[2], test.path.rpartition("/")[2], test.classname)
    return any(mark and mark in output for mark in marks)


def _flaw_after(after: Outcome) -> str | None:
    for test, result in after.results.items():
        if after.status == 0 and result in ("skipped", "failed"):
            return f"{test.text} {'was skipped' if result == 'skipped' else 'failed'} after the fix"
    return None


def _flaw_before(before: Outcome, after: Outcome) -> str | None:
    """Whether it was something else that failed."""
    for test, result in before.results.items():
        # Other runners may name a test otherwise than its file does.
        is_expected = after.results.get(test) == "passed" or (test.name and test.path.endswith(".py"))
        if result in ("passed", "skipped") or (result == "absent" and is_expected):
            how = "passed" if result == "passed" else "did not run"
            return f"{test.text} {how} before the fix, and something else failed"
    return None


def _filled(command: Sequence[str], test: str) -> list[str]:
    """A record's text is one argument. Inside another, or after `-c`, a shell may read it."""
    is_inside = any(PLACE in word and word != PLACE for word in command)
    is_script = any(
        word == PLACE and re.fullmatch("|-[a-z]*c|/[cC]", flag)
        for flag, word in zip(["", *command], command, strict=False)
    )
    if (is_inside or is_script) and not _INERT.fullmatch(test):
        raise UsageError(
            f"The test '{test}' has characters that a shell would read. Give {PLACE} as an argument of its own."
        )
    return [word.replace(PLACE, test) for word in command]


def _end(process: subprocess.Popen[bytes]) -> None:
    """With all that it started."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
