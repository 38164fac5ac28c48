"""Rules that compare an attempt's commits and tests with the repository and with test results."""

from __future__ import annotations

from collections.abc import Iterator

from cg_plugin.checks.example import BUG
from cg_plugin.checks.registry import Example, Run, builtin
from cg_plugin.files.names import is_within, parent
from cg_plugin.messages import Message
from cg_plugin.model import CLOSED, Item, Problem
from cg_plugin.parse.citations import cited_commits, verified_range
from cg_plugin.parse.cited_values import REMOVED
from cg_plugin.parse.proof_evidence import evidence_path
from cg_plugin.proof.regression_tests import RegressionTest
from cg_plugin.text import shorten

_CONFIRMED = "Status: Confirmed"


@builtin(
    "commit-not-found",
    "warning",
    Message(
        "commit-not-found.remedy",
        "Correct the hash, or push and fetch the commit. After a rebase, write the new hash or name the "
        "attempt in the commit message.",
    ),
    Example(BUG, _CONFIRMED, f"{_CONFIRMED}\nCommit: 3fa9c07", "git"),
)
def commit_not_found(run: Run) -> Iterator[Problem]:
    """`Commit:` names a commit that is not in the repository.

    Nothing is reported in a shallow clone, or if a squash or a rebase replaced the commit with another one
    that can be found.
    """
    for (path, attempt_id), commits in run.history.commits.items():
        attempt = run.tree.items_by_path[path].attempt(attempt_id)
        for field, name in (
            cited_commits(attempt) if attempt and commits.missing and not run.history.notice else ()
        ):
            if name in commits.missing:
                message = Message(
                    "commit-not-found",
                    "The commit {commit} of {attempt} is not in the repository.",
                    commit=name,
                    attempt=attempt_id,
                )
                yield Problem(field, message)


@builtin(
    "stale-proof",
    "warning",
    Message("stale-proof.remedy", "Run `context-tree verify` on the attempt again, or remove the field."),
    Example(BUG, _CONFIRMED, f"{_CONFIRMED}\nVerified: 1234567..abcdef0"),
)
def stale_proof(run: Run) -> Iterator[Problem]:
    """`Verified:` has no evidence, or the attempt's tests or its change are not the ones that were run."""
    for (path, attempt_id), proof in run.proofs.by_attempt.items():
        item, sources = run.tree.items_by_path[path], run.tree.sources
        attempt, file = item.attempt(attempt_id), evidence_path(parent(path), item.id, attempt_id)
        is_unknown = file in sources.unreadable or any(is_within(file, each) for each in sources.hidden)
        if proof.level == "stale" and not is_unknown and attempt and (verified := verified_range(attempt)):
            message = Message(
                "stale-proof",
                "The proof of {attempt} is stale. {reason}",
                attempt=attempt_id,
                reason=proof.reason,
            )
            yield Problem(verified[0], message)


def _confirmed_tests(run: Run) -> Iterator[tuple[Item, Message, RegressionTest]]:
    """Yield each regression test of a confirmed attempt, with its item and the phrase that names it."""
    for (path, attempt_id), regression_tests in run.regression_tests.items():
        item = run.tree.items_by_path[path]
        if (attempt := item.attempt(attempt_id)) and attempt.status == "Confirmed":
            for test in regression_tests:
                name = Message(
                    "regression-test",
                    "regression test {test} of {item}/{attempt}",
                    test=shorten(test.test.text, 200),
                    item=item.id,
                    attempt=attempt_id,
                )
                yield item, name, test


@builtin(
    "test-not-found",
    "warning",
    Message("test-not-found.remedy", "Restore the test, or write its new name here."),
    Example(BUG, _CONFIRMED, f"{_CONFIRMED}\nTest: src/total.py::test_rounding", "code_root"),
)
def test_not_found(run: Run) -> Iterator[Problem]:
    """A confirmed attempt's `Test:` was deleted or renamed, so nothing would detect a regression.

    A field that ends in `(since removed)` is not reported.
    """
    for _, name, test in _confirmed_tests(run):
        if test.is_missing and not test.field.value.endswith(REMOVED):
            message = Message("test-not-found", "The {test} is not in the repository.", test=name)
            yield Problem(test.field, message)


@builtin(
    "test-failed",
    "error",
    Message(
        "test-failed.remedy",
        "Fix the code. If the earlier fix was wrong, reopen the item with `context-tree new attempt`.",
    ),
    Example(BUG, _CONFIRMED, f"{_CONFIRMED}\nTest: src/total.py", "a failure"),
)
def test_failed(run: Run) -> Iterator[Problem]:
    """The regression test of a closed item failed. Needs a JUnit report."""
    for item, name, test in _confirmed_tests(run):
        if item.status in CLOSED and test.result == "failed":
            if item.kind == "bug":
                message = Message("test-failed.bug", "The {test} failed: the bug is back.", test=name)
            else:
                message = Message(
                    "test-failed.todo", "The {test} failed: the item is no longer done.", test=name
                )
            yield Problem(test.field, message)


@builtin(
    "test-not-run",
    "warning",
    Message("test-not-run.remedy", "Run the test, or pass every report of the test run."),
    Example(BUG, _CONFIRMED, f"{_CONFIRMED}\nTest: src/total.py", "an empty report"),
)
def test_not_run(run: Run) -> Iterator[Problem]:
    """The regression test of a closed item was skipped, or is missing or ambiguous in the test results.

    Needs a JUnit report.
    """
    for item, name, test in _confirmed_tests(run):
        if item.status not in CLOSED or test.is_missing:
            continue
        if test.result == "skipped":
            message = Message("test-not-run.skipped", "The {test} was skipped.", test=name)
        elif test.result == "absent":
            message = Message("test-not-run.absent", "The {test} is not in the report.", test=name)
        elif test.result == "ambiguous":
            message = Message(
                "test-not-run.ambiguous",
                "The {test} has the same name as another test in the report, and one of them failed.",
                test=name,
            )
        elif test.result == "unnamed":
            message = Message(
                "test-not-run.unnamed",
                "The {test} cannot be matched, because the report has only display names for its class.",
                test=name,
            )
        else:
            continue
        yield Problem(test.field, message)
