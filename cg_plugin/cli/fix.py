"""`context-tree fix`."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click

from cg_plugin.checks.report import Report
from cg_plugin.cli.common import exit_with, print_reports, say, tree_argument
from cg_plugin.cli.trees import find_trees
from cg_plugin.model import Tree
from cg_plugin.snapshot import Depth, Snapshot, take_snapshot
from cg_plugin.text import count
from cg_plugin.write.fix import apply_fixes
from cg_plugin.write.merge_resolution import MergeResolution, plan_resolution
from cg_plugin.write.saving import editing
from cg_plugin.write.transaction import Transaction


class _Outcome(NamedTuple):
    diff: str
    report: Report
    tree: Tree


@click.command("fix")
@tree_argument
@click.option("--dry-run", is_flag=True, help="Print the diff, and change nothing.")
def command(tree: str | None, config_file: str | None, dry_run: bool) -> None:
    """Repair what has one right answer.

    That is a stale status or title in an index, an unlisted item or child, a one-way Related, a stale
    CurrentAttempt, and a record that was moved or renamed by hand. In a merge or a rebase it keeps
    both sides' index entries, and of two new items with one id
    it renumbers the one that is not published. The exit status is 1 if anything is left that needs a person.

    \b
    Example:
      context-tree fix content --dry-run
    """
    setups = find_trees(tree, config_file).setups
    with editing([] if dry_run else setups):
        read = [take_snapshot(setup, Depth.CHECKED) for setup in setups]
        # A generated tree is refused, unless there are others. Its findings say where to mend it.
        mendable = {each.setup.folder: each for each in read if len(setups) == 1 or not each.tree.generated}
        snapshots = list(mendable.values())
        transactions = [Transaction(snapshot) for snapshot in snapshots]
        resolutions = [plan_resolution(snapshot) for snapshot in snapshots]
        settled = [each for each in resolutions if each and (each.files or each.undecided)]
        for snapshot, resolution in zip(snapshots, resolutions, strict=True):
            if resolution and not resolution.undecided and any(resolution.typed_words.values()):
                resolution.refuse_losing_typed_words(_dry_run(snapshot, resolution).tree)
        carry_out(settled, dry_run)
        if dry_run:
            tried = list(map(_dry_run, snapshots, resolutions))
            say(
                "\n".join(each.diff for each in tried if each.diff)
                or "Nothing " + "else " * bool(settled) + "to mend."
            )
            others = [each.report for each in read if mendable.get(each.setup.folder) is not each]
            exit_with([_unmendable(report) for report in (*(each.report for each in tried), *others)])
        if settled:
            snapshots = [take_snapshot(snapshot.setup, Depth.CHECKED) for snapshot in snapshots]
            transactions = [Transaction(snapshot) for snapshot in snapshots]
        mended = sum(map(apply_fixes, transactions, (each.report for each in snapshots)))
        files = sum(map(_commit, transactions, resolutions))
    if files or not settled:
        say(f"Mended {count(mended, 'finding')} in {count(files, 'file')}." if files else "Nothing to mend.")
    reports = [
        (take_snapshot(each.setup, Depth.CHECKED) if files or settled else each).report for each in read
    ]
    print_reports(reports)
    exit_with(reports)


def carry_out(resolutions: Sequence[MergeResolution], dry_run: bool = False) -> None:
    """Ends the command if a person must decide."""
    if undecided := [line for each in resolutions for line in each.undecided]:
        say("\n".join([*undecided, "Nothing was changed."]))
        raise SystemExit(1)
    for each in resolutions:
        if note := each.diff() if dry_run else each.back_up():
            say(note)
        if not dry_run:
            each.commit()
        say("\n".join(each.done))


def _dry_run(snapshot: Snapshot, settled: MergeResolution | None) -> _Outcome:
    """The diff of what is left to mend, and the findings, once a merge is settled in a copy."""
    setup = snapshot.setup
    with tempfile.TemporaryDirectory() as copy:
        if settled and settled.files:
            settled.copy_to(Path(copy))
            # The copy has no excluded files, so the patterns match nothing there.
            optional = [each.model_copy(update={"optional": True}) for each in setup.options.exclude]
            in_copy = replace(setup.with_options(exclude=optional), folder=Path(copy).resolve())
            snapshot = take_snapshot(in_copy, Depth.CHECKED)
        transaction = Transaction(snapshot)
        apply_fixes(transaction, snapshot.report)
        return _Outcome(transaction.diff(setup.display_folder()), transaction.report(), transaction.tree)


def _commit(transaction: Transaction, settled: MergeResolution | None) -> int:
    """Returns how many files changed."""
    if changed := transaction.changed():
        if note := transaction.back_up():
            say(note)
        transaction.commit()
        if settled:
            settled.stage(*changed)
    return len(changed)


def _unmendable(report: Report) -> Report:
    return replace(report, findings=[finding for finding in report.findings if not finding.problem.auto_fix])
