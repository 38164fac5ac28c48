"""Rules that hold an attempt's commits and tests against the repository, and against a run of the tests."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.checks.example import BUG
from cg_plugin.checks.registry import Example, Run, builtin
from cg_plugin.model import CLOSED, Item, Problem
from cg_plugin.parse.citations import cited_commits
from cg_plugin.proof.regression_tests import RegressionTest
from cg_plugin.text import shorten

_CONFIRMED = "Status: Confirmed"
_NO_RESULT = {
    "skipped": "was skipped",
    "absent": "is not in the report",
    "ambiguous": "cannot be told in the report from another of its name, and one of them failed",
}


@builtin(
    "commit-not-found",
    "warning",
    "Correct it, or push and fetch it. After a rebase, write the new hash or name the attempt in the commit's message.",
    Example(BUG, _CONFIRMED, f"{_CONFIRMED}\nCommit: 3fa9c07", "git"),
)
def commit_not_found(run: Run) -> Iterator[Problem]:
    """`Commit:` names none in the repository.

    It is silent in a shallow clone, and where another commit stands in after a squash or a rebase.
    """
    for (path, attempt_id), commits in run.history.commits.items():
        attempt = run.tree.items_by_path[path].attempt(attempt_id)
        for field, name in (
            cited_commits(attempt) if attempt and commits.lost and not run.history.notice else ()
        ):
            if name in commits.lost:
                yield Problem(field, f"The commit {name} of {attempt_id} is not in the repository.")


def _guards(run: Run) -> Iterator[tuple[Item, str, RegressionTest]]:
    """Those of confirmed attempts, each with the words for it."""
    for (path, attempt_id), regression_tests in run.regression_tests.items():
        item = run.tree.items_by_path[path]
        if (attempt := item.attempt(attempt_id)) and attempt.status == "Confirmed":
            yield from (
                (item, f"{shorten(g.test.text, 200)}, which guards {item.id}/{attempt_id},", g)
                for g in regression_tests
            )


@builtin(
    "test-not-found",
    "warning",
    "Restore the test, or write its new name here.",
    Example(BUG, _CONFIRMED, f"{_CONFIRMED}\nTest: src/total.py::test_rounding", "code_root"),
)
def test_not_found(run: Run) -> Iterator[Problem]:
    """A confirmed attempt's `Test:` was deleted or renamed, so nothing would tell if the bug came back."""
    for _, name, guard in _guards(run):
        if guard.is_missing:
            yield Problem(guard.field, f"The test {name} is not in the repository.")


@builtin(
    "test-failed",
    "error",
    "Mend the code. If the old fix was wrong, reopen the item with `context-tree new attempt`.",
    Example(BUG, _CONFIRMED, f"{_CONFIRMED}\nTest: src/total.py", "a failure"),
)
def test_failed(run: Run) -> Iterator[Problem]:
    """A test that guards a closed item has failed. Needs a JUnit report."""
    for item, name, guard in _guards(run):
        if item.status in CLOSED and guard.result == "failed":
            what = "the bug is back" if item.kind == "bug" else "it is no longer done"
            yield Problem(guard.field, f"The test {name} failed: {what}.")


@builtin(
    "test-not-run",
    "warning",
    "Run it, or give every report of the run.",
    Example(BUG, _CONFIRMED, f"{_CONFIRMED}\nTest: src/total.py", "an empty report"),
)
def test_not_run(run: Run) -> Iterator[Problem]:
    """A test that guards a closed item was skipped, or is absent or ambiguous in the run. Needs a JUnit report."""
    for item, name, guard in _guards(run):
        if item.status in CLOSED and (how := _NO_RESULT.get(guard.result or "")) and not guard.is_missing:
            yield Problem(guard.field, f"The test {name} {how}.")
