"""Prove an attempt: run its tests with its source change, and then with only that change reversed."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import Literal, NamedTuple

from cg_plugin.codebase.file_roles import is_test_file
from cg_plugin.files.names import join
from cg_plugin.git.file_changes import SUBMODULE, contents_of, file_changes, files_at
from cg_plugin.git.repository import GitError
from cg_plugin.history import History
from cg_plugin.history.branch_diff import FETCH_HINT
from cg_plugin.history.commits import Revision
from cg_plugin.model import Attempt, Item
from cg_plugin.parse.citations import cited_tests
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.parse.proof_evidence import ProofEvidence, TestEvidence, Weakness
from cg_plugin.proof.command import CannotRunError
from cg_plugin.proof.failures import missing_names
from cg_plugin.proof.finder import TestFinder
from cg_plugin.proof.levels import WEAKNESSES
from cg_plugin.proof.new_names import failing_line, lacks_new_name
from cg_plugin.proof.project_copy import Checkout, ProjectCopy
from cg_plugin.proof.source_change import FileVersion, Overlay, SourceChange, source_files
from cg_plugin.proof.test_runs import Failure, TestCommand, TestResult
from cg_plugin.setup import Setup
from cg_plugin.text import shorten

# The reasons for which an attempt is not proven, each with the words that a summary uses for it.
NOT_PROVEN = {
    "no-test": "it cites no test",
    "no-commit": "its commits are unknown",
    "no-source-change": "its commits change no source file",
    "test-not-found": "there is no such test",
    "skipped": "a test is skipped",
    "fails-with-fix": "a test fails with the fix",
    "passes-without-fix": "a test passes without the fix too",
    "not-run-without-fix": "a test did not run without the fix",
    "cannot-reverse": "its change cannot be reversed on its own",
    "old-code-does-not-run": "only its own commit could show it, and that no longer passes its tests here",
    "cannot-start": "the command cannot start",
    "timeout": "the command ran out of time",
}
# After these results on the current code, the attempt's own commit may still give a proof.
_TRY_OWN_COMMIT = ("cannot-reverse", "test-not-found", "passes-without-fix", "not-run-without-fix")
_PYTHON_PATH_HINT = (
    "The command replaces PYTHONPATH, so an editable install may have imported your checkout and not the copy. "
    "Add to that variable instead."
)
_DOES_NOT_PASS = ("test-not-found", "skipped", "fails-with-fix", "cannot-start")


class Outcome(NamedTuple):
    """The result of verifying one attempt."""

    level: Literal["verified", "weak", "not-proven"]
    # A weakness, or a key of NOT_PROVEN. It is None for a verified attempt.
    reason: str | None
    message: str
    evidence: ProofEvidence | None = None
    # The end of the output of the run that decided against a proof, with secrets masked.
    output: str = ""


class _NotProvenError(Exception):
    def __init__(self, reason: str, message: str, output: str = "") -> None:
        self.outcome = Outcome("not-proven", reason, message, output=output)


class _Trial(NamedTuple):
    """One revision on which to try the proof."""

    revision: str
    kind: Literal["current-code", "fix-commit"]
    # Files of the current code that the revision lacks, such as a test that was written later.
    added: Overlay
    # Each cited test, as it is called in this revision.
    tests: Sequence[CitedTest]


class Verifier:
    """Verifies the attempts of one tree."""

    def __init__(self, setup: Setup, history: History, checkout: Checkout, command: TestCommand) -> None:
        self.setup, self.history, self.checkout, self.command = setup, history, checkout, command
        self.head = checkout.git.run_text("rev-parse", "HEAD")

    def verify(self, item: Item, attempt: Attempt) -> Outcome:
        try:
            if not cited_tests(attempt):
                raise _NotProvenError("no-test", "It cites no test.")
            return _Verification(self, attempt, self._revisions(item, attempt)).run()
        except _NotProvenError as error:
            return error.outcome

    def _revisions(self, item: Item, attempt: Attempt) -> list[Revision]:
        commits = self.history.commits.get((item.path, attempt.id))
        hint = f" This clone is shallow. {FETCH_HINT}" if self.history.is_shallow else ""
        if not commits:
            advice = f"Write 'Commit:' above its claim, or '{item.id}/{attempt.id}' in a commit message."
            raise _NotProvenError(
                "no-commit", f"It has no commit.{hint or f' {self.history.notice or advice}'}"
            )
        if commits.missing:
            hint = hint or " Fetch it, or correct 'Commit:'."
            message = f"It cites the commit {commits.missing[0]}, which this repository does not have.{hint}"
            raise _NotProvenError("no-commit", message)
        if not all(each.parent for each in commits.revisions):
            raise _NotProvenError("no-commit", f"Its first commit has no parent to compare it with.{hint}")
        return commits.revisions


class _Verification:
    """The verification of one attempt."""

    def __init__(self, verifier: Verifier, attempt: Attempt, revisions: Sequence[Revision]) -> None:
        self._verifier, self._revisions = verifier, revisions
        self._checkout, self._command, self._git = verifier.checkout, verifier.command, verifier.checkout.git
        self._tests = list(dict.fromkeys(test for _, test in cited_tests(attempt)))
        by_commit = file_changes(self._git, {each.hash: each.parent or "" for each in revisions})
        self._changed = [file for each in revisions for file in by_commit[each.hash]]
        # A script that the command names belongs to the tests, even if the attempt's commits added it.
        self._scripts = {self._in_repository(path) for path in self._command.named_paths()}
        indexed = {self._in_repository(ref.file) for ref in attempt.code}
        sources = source_files(verifier.setup, attempt, self._changed)
        if not (tested := [each for each in sources if each.path not in self._scripts - indexed]):
            raise _NotProvenError(
                "no-source-change",
                "Its commits change only tests and documentation. If the fix is in a file that only looks like "
                "one of those, name that file in the code index.",
            )
        contents = contents_of(self._git, sources)
        self._change = SourceChange(tested, contents)
        self._sources = SourceChange(sources, contents)

    def run(self) -> Outcome:
        """Try the current code first, and the attempt's own last commit if that settles nothing."""
        head, last = self._verifier.head, self._revisions[-1].hash
        if last == head:
            return self._try(self._own_commit())
        current = self._try(_Trial(head, "current-code", {}, self._tests))
        if current.reason not in (*_TRY_OWN_COMMIT, "missing-name"):
            return current
        # Without its test, only the change itself shows that the current code still has the fix.
        if current.reason == "test-not-found" and not self._reversal(head):
            return current
        own = self._try(self._own_commit())
        if own.evidence:
            return current if own.level == current.level else own
        if current.evidence or own.reason == current.reason:
            return current
        message = f"{current.message} {own.message}"
        if own.reason not in _DOES_NOT_PASS:
            return own._replace(message=message)
        reason = "test-not-found" if current.reason == "test-not-found" else "old-code-does-not-run"
        return own._replace(reason=reason, message=message)

    def _own_commit(self) -> _Trial:
        """Prepare the attempt's last commit, with the tests and scripts that it lacks taken from the current code."""
        last, head = self._revisions[-1].hash, self._verifier.head
        then, now = files_at(self._git, last), files_at(self._git, head)
        wanted, tests = self._scripts - then.keys(), []
        with self._checkout.copy(last, {}) as old, self._checkout.copy(head, {}) as new:
            old_tests, new_tests = TestFinder(old.code_root), TestFinder(new.code_root)
            for test in self._tests:
                found = test if old_tests.find(test) else self._before_move(test, old_tests, new_tests)
                if not found and (location := new_tests.find(test)):
                    # The test may need fixtures and helpers that were written with it.
                    support = {path for path in now if is_test_file(path)} - {
                        each.path for each in self._change.files
                    }
                    wanted |= {self._in_repository(location[0]), *support}
                tests.append(found or test)
        blobs = {
            path: now[path]
            for path in wanted
            if path in now and now[path] != then.get(path) and now[path].mode != SUBMODULE
        }
        contents = self._git.blobs(blob.hash for blob in blobs.values())
        added: Overlay = {path: FileVersion(blob.mode, contents[blob.hash]) for path, blob in blobs.items()}
        return _Trial(last, "fix-commit", added, tests)

    def _before_move(self, test: CitedTest, old: TestFinder, new: TestFinder) -> CitedTest | None:
        """Return the test under its old path, if the attempt's commits had it in a file that it has left since."""
        paths = {self._in_code_root(each.path) for each in self._changed if is_test_file(each.path)}
        candidates = [
            test._replace(text=path + test.text[len(test.path) :], path=path)
            for path in sorted(paths)
            if test.path and test.name
        ]
        moved = [each for each in candidates if old.find(each) and not new.find(each)]
        return moved[0] if len(moved) == 1 else None

    def _try(self, trial: _Trial) -> Outcome:
        where = "the current code" if trial.kind == "current-code" else "the fix's own commit"
        where = f"{where} ({trial.revision[:7]})"
        try:
            evidence = self._prove(trial)
        except CannotRunError as error:
            return Outcome("not-proven", error.reason, f"On {where}: {error}", output=error.output)
        except _NotProvenError as error:
            return error.outcome._replace(message=f"On {where}: {error.outcome.message}")
        reason = f" {WEAKNESSES[evidence.weakness]}" if evidence.weakness else ""
        return Outcome(evidence.level, evidence.weakness, f"Tested on {where}.{reason}", evidence)

    def _reversal(self, revision: str) -> Overlay | None:
        return self._change.reverse(self._git, revision, self._verifier.history.later_names)

    def _prove(self, trial: _Trial) -> ProofEvidence:
        changed_paths = [self._in_code_root(each.path) for each in self._change.files]
        with self._checkout.copy(trial.revision, trial.added) as copy:
            with_fix = [_require_pass(each) for each in self._command.run(copy, trial.tests, changed_paths)]
        if not (reversal := self._reversal(trial.revision)):
            raise _NotProvenError("cannot-reverse", "The change does not reverse cleanly.")
        with self._checkout.copy(trial.revision, trial.added | reversal) as copy:
            try:
                without_fix = self._command.run(copy, trial.tests, changed_paths)
            except CannotRunError as error:
                message = f"The tests pass with the fix. Without it: {error}"
                raise _NotProvenError(error.reason, message, error.output) from None
            judged = [self._judge(trial, copy, *pair) for pair in zip(with_fix, without_fix, strict=True)]
        weaknesses = sorted(weakness for _, weakness in judged if weakness)
        return ProofEvidence(
            level="weak" if weaknesses else "verified",
            weakness=weaknesses[-1] if weaknesses else None,
            range=f"{self._revisions[0].parent:.7}..{self._revisions[-1].hash:.7}",
            commits=[each.hash for each in self._revisions],
            day=self._revisions[0].day,
            files=sorted({each.path for each in self._sources.files}),
            change=self._sources.fingerprint(),
            tested_on=trial.kind,
            tested_commit=trial.revision,
            tests=[
                TestEvidence(test=test.text, message=shorten(failure.line, 300), location=failure.location)
                for test, (failure, _) in zip(self._tests, judged, strict=True)
            ],
        )

    def _judge(
        self, trial: _Trial, copy: ProjectCopy, with_fix: TestResult, without_fix: TestResult
    ) -> tuple[Failure, Weakness | None]:
        """Return the failure that best shows the bug, and its weakness if it has one."""
        name = with_fix.test.text
        if without_fix.result == "passed":
            is_redirected = copy.has_redirected_python or not (
                with_fix.has_report and with_fix.file.endswith(".py")
            )
            hint = "" if is_redirected else f" {_PYTHON_PATH_HINT}"
            raise _NotProvenError("passes-without-fix", f"{name} passes without the fix too.{hint}")
        # A case that exists only without the fix, such as one for each entry of a table, was never seen to pass.
        failures = [
            each
            for each in without_fix.failures
            if each.case is None or each.case in with_fix.passed_cases or not with_fix.has_report
        ]
        if not failures:
            raise _NotProvenError(
                "not-run-without-fix", f"{name} did not run without the fix.", without_fix.output
            )
        has_reports = with_fix.has_report and without_fix.has_report
        finder = TestFinder(copy.code_root)
        lacking_a_name = [
            each for each in failures if lacks_new_name(each, with_fix.test, finder, self._change)
        ]
        for failure in (each for each in failures if each not in lacking_a_name):
            if trial.kind == "fix-commit" or not self._may_come_from_later_code(
                failure, copy, with_fix.has_report
            ):
                return failure, None if has_reports else "exit-status"
        if lacking_a_name:
            return lacking_a_name[0], "missing-name"
        raise _NotProvenError("cannot-reverse", "Later code depends on the change.", without_fix.output)

    def _may_come_from_later_code(self, failure: Failure, copy: ProjectCopy, had_report: bool) -> bool:
        """Return whether the current code may fail because it has come to depend on the change, and not for the bug."""
        if missing_names(failure.text) or (had_report and failure.case is None):
            return True
        file, line = failing_line(failure, copy.code_root)
        if not line or is_test_file(file):
            return False
        try:
            self._git.run(
                "grep", "--quiet", "--fixed-strings", "-e", line, self._revisions[0].parent or "", "--"
            )
        except GitError:
            # The line that crashed did not exist when the bug did.
            return True
        return False

    def _in_code_root(self, path: str) -> str:
        return posixpath.relpath(path, self._checkout.code_prefix or ".")

    def _in_repository(self, path: str) -> str:
        return join(self._checkout.code_prefix, path)


def _require_pass(found: TestResult) -> TestResult:
    name = found.test.text
    if found.result == "absent":
        problem = "did not run" if found.file else "is not in the committed code"
        raise _NotProvenError("test-not-found", f"There is no such test: {name} {problem}.", found.output)
    if found.result == "skipped":
        raise _NotProvenError("skipped", f"{name} is skipped.")
    if found.result == "failed":
        error = shorten(found.failures[0].line, 200) if found.failures else ""
        if found.runner_stopped:
            raise _NotProvenError(
                "cannot-start", f"The runner stopped before it ran {name}. {error}".strip(), found.output
            )
        raise _NotProvenError("fails-with-fix", f"{name} fails with the fix. {error}".strip(), found.output)
    return found
