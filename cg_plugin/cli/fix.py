"""`context-tree fix`."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click

from cg_plugin.checks.report import Report
from cg_plugin.cli.common import exit_with, print_reports, print_text, tree_argument
from cg_plugin.cli.trees import find_trees
from cg_plugin.model import Tree
from cg_plugin.snapshot import Depth, Snapshot, take_snapshot
from cg_plugin.text import count
from cg_plugin.write.fix import apply_fixes
from cg_plugin.write.merge_resolution import MergeResolution, plan_resolution
from cg_plugin.write.saving import editing
from cg_plugin.write.transaction import Transaction


class _Outcome(NamedTuple):
    """The diff, the findings and the tree that `fix` would produce."""

    diff: str
    report: Report
    tree: Tree


@click.command("fix")
@tree_argument
@click.option("--dry-run", is_flag=True, help="Print the diff, and change nothing.")
def command(tree: str | None, config_file: str | None, dry_run: bool) -> None:
    """Fix the findings that have only one correct solution.

    These are an outdated status or title in an index, an unlisted item or child node, a one-way Related link,
    an outdated CurrentAttempt, and a record that was moved or renamed by hand.

    During a merge or a rebase, the index entries of both sides are kept. If two new items have the same id,
    the unpublished one is renumbered. The exit status is 1 if anything remains to be fixed by hand.

    \b
    Example:
      context-tree fix content --dry-run
    """
    setups = find_trees(tree, config_file).setups
    with editing([] if dry_run else setups):
        all_snapshots = [take_snapshot(setup, Depth.CHECKED) for setup in setups]
        # A generated tree is skipped if there are other trees, and refused otherwise. Its findings say where
        # to fix it.
        editable = {
            each.setup.folder: each for each in all_snapshots if len(setups) == 1 or not each.tree.generated
        }
        snapshots = list(editable.values())
        transactions = [Transaction(snapshot) for snapshot in snapshots]
        resolutions = [plan_resolution(snapshot) for snapshot in snapshots]
        needed_resolutions = [each for each in resolutions if each and (each.files or each.undecided)]
        for snapshot, resolution in zip(snapshots, resolutions, strict=True):
            if resolution and not resolution.undecided and any(resolution.typed_words.values()):
                resolution.refuse_losing_typed_words(_dry_run(snapshot, resolution).tree)
        apply_resolutions(needed_resolutions, dry_run)
        if dry_run:
            outcomes = list(map(_dry_run, snapshots, resolutions))
            diff = "\n".join(each.diff for each in outcomes if each.diff)
            print_text(diff or ("Nothing else to fix." if needed_resolutions else "Nothing to fix."))
            skipped = [each.report for each in all_snapshots if editable.get(each.setup.folder) is not each]
            exit_with(
                [_without_fixable(report) for report in (*(each.report for each in outcomes), *skipped)]
            )
        if needed_resolutions:
            snapshots = [take_snapshot(snapshot.setup, Depth.CHECKED) for snapshot in snapshots]
            transactions = [Transaction(snapshot) for snapshot in snapshots]
        fixed = sum(map(apply_fixes, transactions, (each.report for each in snapshots)))
        files = sum(map(_commit, transactions, resolutions))
    if files:
        print_text(f"Fixed {count(fixed, 'finding')} in {count(files, 'file')}.")
    elif not needed_resolutions:
        print_text("Nothing to fix.")
    reports = [
        (take_snapshot(each.setup, Depth.CHECKED) if files or needed_resolutions else each).report
        for each in all_snapshots
    ]
    print_reports(reports)
    exit_with(reports)


def apply_resolutions(resolutions: Sequence[MergeResolution], dry_run: bool = False) -> None:
    """Write the merge resolutions, or print their diffs in a dry run. Exit with status 1 if a person must decide."""
    if undecided := [line for each in resolutions for line in each.undecided]:
        print_text("\n".join([*undecided, "Nothing was changed."]))
        raise SystemExit(1)
    for each in resolutions:
        note = each.diff() if dry_run else each.back_up()
        if note:
            print_text(note)
        if not dry_run:
            each.commit()
        print_text("\n".join(each.messages))


def _dry_run(snapshot: Snapshot, resolution: MergeResolution | None) -> _Outcome:
    """Return what `fix` would do after the merge resolution, which is applied to a temporary copy of the tree."""
    setup = snapshot.setup
    with tempfile.TemporaryDirectory() as copy:
        if resolution and resolution.files:
            resolution.copy_to(Path(copy))
            # The copy has no excluded files, so the patterns match nothing there.
            optional = [each.model_copy(update={"optional": True}) for each in setup.options.exclude]
            in_copy = replace(setup.with_options(exclude=optional), folder=Path(copy).resolve())
            snapshot = take_snapshot(in_copy, Depth.CHECKED)
        transaction = Transaction(snapshot)
        apply_fixes(transaction, snapshot.report)
        return _Outcome(transaction.diff(setup.display_folder()), transaction.report(), transaction.tree)


def _commit(transaction: Transaction, resolution: MergeResolution | None) -> int:
    """Back up and write the changes, stage them during a merge, and return the number of changed files."""
    if changed := transaction.changed():
        if note := transaction.back_up():
            print_text(note)
        transaction.commit()
        if resolution:
            resolution.stage(*changed)
    return len(changed)


def _without_fixable(report: Report) -> Report:
    """Return the report without the findings that have an automatic fix."""
    return replace(report, findings=[finding for finding in report.findings if not finding.problem.auto_fix])
