"""`context-tree verify`."""

from __future__ import annotations

import click

from cg_plugin.cli.common import print_text, tree_option
from cg_plugin.cli.trees import attempt_named, find_item, find_trees
from cg_plugin.errors import UsageError
from cg_plugin.files.names import join
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.model import Attempt, Item
from cg_plugin.parse.citations import cited_tests, verified_range
from cg_plugin.proof.verify import ProofRun, Verification
from cg_plugin.signals import interruptible
from cg_plugin.snapshot import Depth, Snapshot, take_snapshot
from cg_plugin.text import shorten
from cg_plugin.write.record_proof import record_proof
from cg_plugin.write.saving import editing
from cg_plugin.write.transaction import Transaction, refuse_read_only

_EXIT_STATUS_WARNING = (
    "No JUnit report shows the cited tests in both runs, so this result relies on the exit status: "
    "a skipped test looks like a pass, and an unrelated failure looks like a failed test. Read the output."
)


@click.command("verify")
@click.argument("name", metavar="ID[/A2]")
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=600,
    metavar="SECONDS",
    help="The time limit for each run. Default: 600.",
)
@tree_option
def command(
    name: str, words: tuple[str, ...], timeout: float, tree: str | None, config_file: str | None
) -> None:
    """Prove a fix: its cited tests must fail before its commits, and pass after.

    {test} in COMMAND is replaced by each cited test. The tests run in temporary checkouts. On success, the
    attempt gets a 'Verified:' field and an evidence file with the end of each run's output. An ID without an
    attempt means the item's last confirmed attempt that cites a test.

    \b
    Example:
      context-tree verify B014/A2 -- python -m pytest {test}
    """
    snapshots = find_trees(tree, config_file).read(depth=Depth.WITH_HISTORY)
    snapshot, item, attempt = _find_attempt(snapshots, name)
    verification, runs = _prepare_verification(snapshot, item, attempt, timeout), []
    before, after = revisions = verification.before[:7], verification.after[:7]
    with interruptible():
        for run in verification.run_tests([test for _, test in cited_tests(attempt)], words):
            runs.append(run)
            print_text(_describe(run, before, after))
    if not all(run.proves for run in runs):
        print_text(f"{item.id}/{attempt.id} is not verified. Nothing was written.")
        if earlier := verified_range(attempt):
            print_text(
                f"It still says 'Verified: {earlier[1]}..{earlier[2]}', which this run does not confirm. Remove it."
            )
        raise SystemExit(1)
    if unrelated := verification.unrelated_commits():
        listed = shorten(", ".join(name[:7] for name in unrelated), 200)
        print_text(
            f"Other commits lie between {before} and {after}, and one of them may be the fix: {listed}."
        )
    if snapshot.tree.capabilities.edit_elsewhere:
        print_text(f"{item.id}/{attempt.id} is verified. The tree is generated, so nothing was written.")
        return
    with editing([snapshot.setup]):
        # Read the record again, because it may have been edited while the tests ran.
        fresh, item, current_attempt = _find_attempt(
            [take_snapshot(snapshot.setup, Depth.READ)], f"{item.path}/{attempt.id}"
        )
        if [test for _, test in cited_tests(current_attempt)] != [test for _, test in cited_tests(attempt)]:
            raise UsageError(
                f"{item.path} was edited and now cites other tests. Nothing was written: try again."
            )
        transaction = Transaction(fresh)
        evidence = record_proof(transaction, item, current_attempt, revisions, runs)
        transaction.commit()
    here = snapshot.setup.display_folder()
    print_text(
        f"{item.id}/{attempt.id} is verified. Wrote {join(here, item.path)} and {join(here, evidence)}"
    )


def _find_attempt(snapshots: list[Snapshot], name: str) -> tuple[Snapshot, Item, Attempt]:
    """Return the attempt to verify, with its tree and its item."""
    snapshot, item = find_item(snapshots, name)
    if not snapshot.tree.capabilities.has_record_files:
        refuse_read_only(snapshot)
    named = attempt_named(item, name)
    attempts = [named] if named else [each for each in item.attempts if each.status != "Refuted"]
    citing = sorted(filter(cited_tests, attempts), key=lambda each: each.status == "Confirmed")
    if not citing:
        raise UsageError(
            f"{name} cites no test. Write one above the attempt's claim: 'Test: tests/test_x.py::test_name'."
        )
    return snapshot, item, citing[-1]


def _prepare_verification(snapshot: Snapshot, item: Item, attempt: Attempt, timeout: float) -> Verification:
    """Prepare the verification of the attempt's commits. Raise UsageError if they are unknown or missing."""
    setup, name = snapshot.setup, f"{item.id}/{attempt.id}"
    try:
        git = open_repository(str(setup.folder))
    except GitError as error:
        raise UsageError(f"verify needs the tree to be in a git repository: {error}.") from None
    commits = snapshot.history.commits.get((item.path, attempt.id))
    if commits and commits.missing:
        raise UsageError(
            f"{name} cites the commit {commits.missing[0]}, which this repository does not have."
        )
    if not commits:
        raise UsageError(
            snapshot.history.notice
            or f"{name} has no commit. Write 'Commit:' above its claim, or '{name}' in a message."
        )
    indexed_files = [setup.in_repository(ref.file) for ref in attempt.code]
    return Verification(git, commits.revisions, setup.code_prefix, indexed_files, timeout)


def _describe(run: ProofRun, before: str, after: str) -> str:
    """Return the message that reports the result of one command."""
    if run.flaw:
        return f"{(run.before or run.after).tail}\n\n{run.command}: proves nothing: {run.flaw}."
    if run.before is None:
        status = run.after.status
        return f"{run.after.tail}\n\n{run.command}: fails after the fix, at {after} (status {status})."
    if run.proves:
        message = f"{run.before.tail}\n\n{run.command}: failed before, at {before}; passed after, at {after}."
        return (
            f"{message}\n{_EXIT_STATUS_WARNING}"
            if run.relies_on_exit_status or not run.before.reached_tests
            else message
        )
    message = f"{run.command}: passes before the fix too, at {before}, and so proves nothing."
    if run.support_files:
        listed = shorten(", ".join(run.support_files), 300)
        message += (
            f" That run used {listed} from the fix's commits. If the fix is there, name it in the code index."
        )
    return f"{message} If the project is installed as editable, it tested your checkout instead."
