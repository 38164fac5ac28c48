"""`context-tree verify`."""

from __future__ import annotations

import click

from cg_plugin.cli.common import say, tree_option
from cg_plugin.cli.trees import attempt_named, find_item, find_trees
from cg_plugin.errors import UsageError
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.model import Attempt, Item
from cg_plugin.parse.citations import cited_tests, verified_range
from cg_plugin.proof.verify import ProofRun, Verification
from cg_plugin.signals import interruptible
from cg_plugin.snapshot import Depth, Snapshot, take_snapshot
from cg_plugin.sources.names import join
from cg_plugin.text import shorten
from cg_plugin.write.saving import editing
from cg_plugin.write.transaction import Transaction, refuse_read_only
from cg_plugin.write.verified import record_proof

_BY_STATUS = (
    "No JUnit report shows the cited tests in both runs, so this rests on the exit status: "
    "a skipped test looks like a pass, and any other failure like theirs. Read the output."
)


@click.command("verify")
@click.argument("name", metavar="ID[/A2]")
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=600,
    metavar="SECONDS",
    help="For each run. Default: 600.",
)
@tree_option
def command(
    name: str, words: tuple[str, ...], timeout: float, tree: str | None, config_file: str | None
) -> None:
    """Prove a fix: its cited tests must fail before its commits, and pass after.

    {test} in COMMAND stands for each test. The runs are in throwaway checkouts. On success the attempt gets
    'Verified:' and the end of each output. An ID alone means its last confirmed attempt that cites a test.

    \b
    Example:
      context-tree verify B014/A2 -- python -m pytest {test}
    """
    snapshots = find_trees(tree, config_file).read(depth=Depth.WITH_HISTORY)
    snapshot, item, attempt = _find(snapshots, name)
    verification, trials = _verification(snapshot, item, attempt, timeout), []
    before, after = revisions = verification.before[:7], verification.after[:7]
    with interruptible():
        for trial in verification.trials([test for _, test in cited_tests(attempt)], words):
            trials.append(trial)
            say(_told(trial, before, after))
    if not all(trial.proves for trial in trials):
        say(f"{item.id}/{attempt.id} is not verified. Nothing was written.")
        if earlier := verified_range(attempt):
            say(
                f"It still says 'Verified: {earlier[1]}..{earlier[2]}', which this run does not bear out: remove that."
            )
        raise SystemExit(1)
    if strangers := verification.strangers():
        listed = shorten(", ".join(name[:7] for name in strangers), 200)
        say(f"Other commits lie between {before} and {after}, and the fix may be theirs: {listed}.")
    if snapshot.tree.generated:
        say(f"{item.id}/{attempt.id} is verified. The tree is generated, so nothing was written.")
        return
    with editing([snapshot.setup]):
        # The runs may have taken long, and the record been edited meanwhile.
        fresh, item, now = _find([take_snapshot(snapshot.setup, Depth.READ)], f"{item.path}/{attempt.id}")
        if [test for _, test in cited_tests(now)] != [test for _, test in cited_tests(attempt)]:
            raise UsageError(f"{item.path} cites other tests by now. Nothing was written: try again.")
        transaction = Transaction(fresh)
        evidence = record_proof(transaction, item, now, revisions, trials)
        transaction.commit()
    here = snapshot.setup.display_folder()
    say(f"{item.id}/{attempt.id} is verified. Wrote {join(here, item.path)} and {join(here, evidence)}")


def _find(snapshots: list[Snapshot], name: str) -> tuple[Snapshot, Item, Attempt]:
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


def _verification(snapshot: Snapshot, item: Item, attempt: Attempt, seconds: float) -> Verification:
    setup, name = snapshot.setup, f"{item.id}/{attempt.id}"
    try:
        git = open_repository(str(setup.folder))
    except GitError as error:
        raise UsageError(f"verify needs the tree to be in a git repository: {error}.") from None
    commits = snapshot.history.commits.get((item.path, attempt.id))
    if commits and commits.lost:
        raise UsageError(f"{name} cites the commit {commits.lost[0]}, which this repository does not have.")
    if not commits:
        raise UsageError(
            snapshot.history.notice
            or f"{name} has no commit. Write 'Commit:' above its claim, or '{name}' in a message."
        )
    fixed = [setup.in_repository(ref.file) for ref in attempt.code]
    return Verification(git, commits.revisions, setup.code_prefix, fixed, seconds)


def _told(trial: ProofRun, before: str, after: str) -> str:
    if trial.flaw:
        return f"{(trial.before or trial.after).tail}\n\n{trial.command}: proves nothing: {trial.flaw}."
    if trial.before is None:
        status = trial.after.status
        return f"{trial.after.tail}\n\n{trial.command}: fails after the fix, at {after} (status {status})."
    if trial.proves:
        told = (
            f"{trial.before.tail}\n\n{trial.command}: failed before, at {before}; passed after, at {after}."
        )
        return f"{told}\n{_BY_STATUS}" if trial.is_by_status_alone or not trial.before.is_reached else told
    told = f"{trial.command}: passes before the fix too, at {before}, and so proves nothing."
    if trial.carried:
        listed = shorten(", ".join(trial.carried), 300)
        told += f" That run had the fix's own {listed}: if the fix is there, name it in the code index."
    return f"{told} If the project is installed as editable, it tested your checkout instead."
