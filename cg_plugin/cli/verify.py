"""`context-tree verify`."""

from __future__ import annotations

import click

from cg_plugin.cli.common import print_text, tree_option
from cg_plugin.cli.trees import Trees, attempt_named, find_item, find_trees
from cg_plugin.cli.verify_all import verify_all
from cg_plugin.cli.verify_results import Results, make_verifier
from cg_plugin.errors import UsageError
from cg_plugin.files.names import join
from cg_plugin.model import Attempt, Item
from cg_plugin.parse.citations import cited_tests
from cg_plugin.proof.selection import changed_proofs, recorded_level
from cg_plugin.setup import with_options
from cg_plugin.signals import interruptible
from cg_plugin.snapshot import Depth, Snapshot
from cg_plugin.write.record_proof import NewProof, record_proofs
from cg_plugin.write.transaction import refuse_read_only

# These reasons say nothing about the fix. They mean that the command or the record is wrong.
_USAGE_ERRORS = ("no-commit", "test-not-found", "cannot-start", "timeout")


@click.command("verify")
@click.argument("words", metavar="[ID[/A2]] [-- COMMAND...]", nargs=-1)
@click.option(
    "--all", "everything", is_flag=True, help="Prove every confirmed attempt that lacks a current proof."
)
@click.option(
    "--since",
    metavar="REF",
    help="Repeat the proofs that this branch adds or changes, and fail if one is below its recorded level. "
    "Nothing is written.",
)
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text", help="Default: text.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=600,
    metavar="SECONDS",
    help="The time limit for each run. Default: 600.",
)
@tree_option
def command(
    words: tuple[str, ...],
    everything: bool,
    since: str | None,
    style: str,
    timeout: float,
    tree: str | None,
    config_file: str | None,
) -> None:
    """Prove a fix: its cited tests must pass with its change, and fail with that change reversed.

    The tests run in a throwaway copy, with COMMAND or else with the option test_command. {test} stands for each
    cited test. A proven attempt gets a 'Verified:' field and an evidence file. An ID without an attempt means
    the item's last confirmed attempt that cites a test.

    \b
    Examples:
      context-tree verify --all
      context-tree verify B014/A2 -- python -m pytest {test}
      context-tree verify --since main
    """
    if everything and since is not None:
        raise UsageError("Give either --all or --since.")
    is_single = not everything and since is None
    if is_single and not words:
        raise UsageError("Name an item, as in 'verify B014', or give --all or --since.")
    test_command = list(words[1:] if is_single else words)
    found = find_trees(tree, config_file)
    trees = Trees(with_options(found.setups, history=True, test_command=test_command or None))
    snapshots = trees.read(since=since, depth=Depth.WITH_HISTORY)
    if (
        test_command
        and not is_single
        and any(each.tree.find(words[0].partition("/")[0]) for each in snapshots)
    ):
        raise UsageError(f"Give either an item or {'--all' if everything else '--since'}.")
    results = Results(is_json=style == "json")
    with interruptible():
        if is_single:
            status = _verify_one(snapshots, words[0], timeout, results)
        elif everything:
            status = verify_all(snapshots, timeout, results)
        else:
            status = _verify_branch(snapshots, timeout, results)
    raise SystemExit(status)


def _verify_one(snapshots: list[Snapshot], name: str, timeout: float, results: Results) -> int:
    snapshot, item, attempt = _find_attempt(snapshots, name)
    outcome = make_verifier(snapshot, timeout).verify(item, attempt)
    if outcome.reason in _USAGE_ERRORS and not results.is_json:
        output = f" The output was:\n{outcome.output}" if outcome.output else ""
        raise UsageError(f"{item.id}/{attempt.id} is not proven. {outcome.message}{output}")
    note = ""
    if outcome.evidence and snapshot.tree.capabilities.edit_elsewhere:
        note = "The tree is generated, so nothing was written."
    elif outcome.evidence:
        record_proofs(snapshot.setup, [proof := NewProof(item, attempt, outcome.evidence)])
        here = snapshot.setup.display_folder()
        note = f"Wrote {join(here, item.path)} and {join(here, proof.path)}"
    elif snapshot.proofs.of(item, attempt):
        note = "Nothing was written. Its 'Verified:' field is from an earlier run, which this one does not confirm."
    results.add(snapshot, item, attempt, outcome, with_details=True)
    if results.is_json:
        results.print_summary()
    elif note:
        print_text(note)
    return 0 if outcome.evidence else 2 if outcome.reason in _USAGE_ERRORS else 1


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


def _verify_branch(snapshots: list[Snapshot], timeout: float, results: Results) -> int:
    has_failed = False
    for snapshot in snapshots:
        attempts = list(changed_proofs(snapshot.tree, snapshot.history))
        if not attempts:
            continue
        verifier = make_verifier(snapshot, timeout)
        for item, attempt in attempts:
            recorded = recorded_level(snapshot.proofs.by_attempt[item.path, attempt.id])
            outcome = verifier.verify(item, attempt)
            holds = outcome.level in ("verified", recorded)
            if not holds:
                outcome = outcome._replace(
                    message=f"{outcome.message} Its record claims the level '{recorded}'."
                )
            results.add(
                snapshot, item, attempt, outcome, with_details=not holds, recorded=recorded, holds=holds
            )
            has_failed |= not holds
    results.print_summary("This branch adds or changes no proof.")
    return int(has_failed)
