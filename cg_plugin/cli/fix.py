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
from cg_plugin.write.transaction import Transaction, refuse_read_only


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
        snapshots = [take_snapshot(setup, Depth.CHECKED) for setup in setups]
        if len(snapshots) == 1:
            refuse_read_only(snapshots[0])
        # Among several trees, a read-only one is skipped. Its findings say where to fix it.
        editable = {
            each.setup.folder: each for each in snapshots if not each.tree.capabilities.edit_elsewhere
        }
        plans = [(snapshot, _plan(snapshot)) for snapshot in editable.values()]
        needed = [each for _, each in plans if each and (each.files or each.undecided)]
        apply_resolutions(needed, dry_run)
        if dry_run:
            outcomes = [_dry_run(*plan) for plan in plans]
            diff = "\n".join(each.diff for each in outcomes if each.diff)
            print_text(diff or ("Nothing else to fix." if needed else "Nothing to fix."))
            skipped = [each.report for each in snapshots if editable.get(each.setup.folder) is not each]
            exit_with(
                [_without_fixable(report) for report in (*(each.report for each in outcomes), *skipped)]
            )
        is_changed = _fix_findings(plans, after_resolutions=bool(needed))
    reports = [
        (take_snapshot(each.setup, Depth.CHECKED) if is_changed else each).report for each in snapshots
    ]
    print_reports(reports)
    exit_with(reports)


def _plan(snapshot: Snapshot) -> MergeResolution | None:
    """Plan how to resolve the tree's merge conflicts, and try the plan on a copy if the user has typed into them."""
    resolution = plan_resolution(snapshot)
    if resolution and not resolution.undecided and any(resolution.typed_words.values()):
        resolution.refuse_losing_typed_words(_dry_run(snapshot, resolution).tree)
    return resolution


def _fix_findings(plans: Sequence[tuple[Snapshot, MergeResolution | None]], after_resolutions: bool) -> bool:
    """Apply the automatic fixes, and return whether this command has changed any file."""
    snapshots = [take_snapshot(each.setup, Depth.CHECKED) if after_resolutions else each for each, _ in plans]
    transactions = [Transaction(snapshot) for snapshot in snapshots]
    fixed = sum(map(apply_fixes, transactions, (each.report for each in snapshots)))
    files = sum(map(_commit, transactions, (resolution for _, resolution in plans)))
    if files:
        print_text(f"Fixed {count(fixed, 'finding')} in {count(files, 'file')}.")
    elif not after_resolutions:
        print_text("Nothing to fix.")
    return bool(files) or after_resolutions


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
