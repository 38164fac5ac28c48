"""`context-tree import`."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

import click

from cg_plugin.cli.common import print_text, tree_option
from cg_plugin.cli.trees import find_trees
from cg_plugin.disk.plan import read_file
from cg_plugin.edits.index_edits import Listing
from cg_plugin.errors import NoTreeError, UsageError
from cg_plugin.files.names import LEDGER
from cg_plugin.git.repository import GitError
from cg_plugin.importing.draft_bugs import Drafts, draft_bugs
from cg_plugin.importing.drafts import BugDraft
from cg_plugin.importing.known import KnownBugs
from cg_plugin.importing.ledger import Ledger, read_ledger
from cg_plugin.importing.tracker.columns import NAMEABLE, Columns
from cg_plugin.importing.tracker.export_files import read_exports
from cg_plugin.importing.tracker.issues import read_issues
from cg_plugin.setup import Setup
from cg_plugin.snapshot import Depth, Snapshot, take_snapshot
from cg_plugin.text import count, did_you_mean
from cg_plugin.write.import_bugs import import_bugs
from cg_plugin.write.saving import editing
from cg_plugin.write.transaction import Transaction

_T = TypeVar("_T")
_PUBLISHING_NOTICE = (
    "{} become text that the site publishes. Names, addresses and trailers are left out and secrets "
    "are masked, but read the records before you publish them."
)


@click.command("import")
@click.option(
    "--since", metavar="REF", help="Leave out the commits that this tag, branch or commit already has."
)
@click.option(
    "--match",
    "patterns",
    metavar="REGEX",
    multiple=True,
    help="Also take a commit for a fix if its message matches this. Can be repeated.",
)
@click.option(
    "--issues",
    "exports",
    metavar="PATH",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Also read a tracker's export: a JSON or CSV file, or a folder of them. Can be repeated.",
)
@click.option(
    "--column",
    "columns",
    metavar="NAME=HEADER",
    multiple=True,
    help=f"Name a column of the export that is not recognised. NAME is one of: {', '.join(NAMEABLE)}.",
)
@click.option("--dry-run", is_flag=True, help="List what would be imported and why, and write nothing.")
@tree_option
def command(
    since: str | None,
    patterns: tuple[str, ...],
    exports: tuple[Path, ...],
    columns: tuple[str, ...],
    dry_run: bool,
    tree: str | None,
    config_file: str | None,
) -> None:
    """Write a record for each bug that the current branch's history fixes, or that a tracker's export reports.

    A later run adds only what is new. It keeps your edits, and does not bring back a record that you deleted.

    \b
    Examples:
      context-tree import
      context-tree import --since v2.0 --match "^SHOP-\\d+" --dry-run
      context-tree import --issues issues.csv --column title=Résumé
    """
    match, named_columns = [_compile(each) for each in patterns], dict(map(_named_column, columns))
    if columns and not exports:
        raise UsageError("--column names a column of an export, so it needs --issues.")
    try:
        # An excluded record must be read too, or its commits would be imported into a record that is published.
        setup = find_trees(tree, config_file).first().with_options(exclude=[], history=True)
    except NoTreeError as error:
        raise UsageError(f"{error} Run 'context-tree init' first.") from None
    issues, read_notes = read_issues(
        read_exports(exports, Columns(named_columns), setup.options.encoding, _progress)
    )
    with editing([setup]):
        snapshot = _read_tree(setup)
        transaction, ledger = Transaction(snapshot), read_ledger(read_file(setup.folder / LEDGER))
        known = KnownBugs(snapshot.tree, ledger, snapshot.history.commits)
        try:
            drafts = draft_bugs(setup, known, issues if exports else None, since, match, _progress)
        except GitError as error:
            raise UsageError(
                f"git failed to read the history, so nothing was imported: {error}. The clone may be incomplete "
                "or damaged. Check it with 'git fsck', or import in a new, full clone."
            ) from None
        items, notes = import_bugs(snapshot, transaction, drafts.bugs, drafts.source_files, ledger, _progress)
        if not dry_run:
            transaction.commit()
    if dry_run and items:
        print_text("\n".join(line for bug, item in items.items() for line in _listing(bug, item)))
    summary = _summary(setup, drafts, items, ledger, dry_run, has_export=bool(exports))
    print_text("\n".join([*drafts.notes, *read_notes, *notes, *summary]))


def _named_column(argument: str) -> tuple[str, str]:
    name, _, header = (part.strip() for part in argument.partition("="))
    if name.lower() not in NAMEABLE or not header:
        raise UsageError(
            f"--column takes NAME=HEADER, and not '{argument}'.{did_you_mean(name, NAMEABLE) if header else ''} "
            f"The names are: {', '.join(NAMEABLE)}."
        )
    return name.lower(), header


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except re.error as error:
        raise UsageError(f"--match: '{pattern}' is not a regular expression: {error}.") from None


def _read_tree(setup: Setup) -> Snapshot:
    snapshot = take_snapshot(setup, Depth.READ)
    if unreadable := sorted(snapshot.tree.sources.unreadable):
        raise UsageError(
            f"{unreadable[0]} cannot be read, so its bug might be imported again. Run 'context-tree check', and fix "
            "it first."
        )
    # A hand-written record may have commits that it does not cite, and any record's files may have been renamed.
    return take_snapshot(setup, Depth.WITH_HISTORY) if any(snapshot.tree.attempts()) else snapshot


def _progress(values: Iterable[_T], label: str, length: int) -> Iterator[_T]:
    if not sys.stderr.isatty() or not length:
        yield from values
        return
    with click.progressbar(values, length, label, file=sys.stderr) as bar:
        yield from bar


def _listing(bug: BugDraft, item: Listing) -> Iterator[str]:
    yield f"{item.title} ({item.status}){', already imported' if bug.item else ''}"
    if bug.report:
        yield f"  Reported in {bug.report.issue}"
    for attempt in bug.attempts:
        if attempt.fix:
            commits = ", ".join(commit[:7] for commit in attempt.fix.commits)
            yield f"  A{attempt.number} {commits}: {attempt.fix.reason}"
        if attempt.refutation:
            yield f"  A{attempt.number} is refuted: {attempt.refutation.commit[:7]} reverts it"


def _summary(
    setup: Setup,
    drafts: Drafts,
    items: Mapping[BugDraft, Listing],
    ledger: Ledger,
    dry_run: bool,
    *,
    has_export: bool,
) -> Iterator[str]:
    commits = count(drafts.commit_count, "commit")
    source = commits
    if has_export:
        source = f"{commits} and the export" if drafts.commit_count else "the export"
    if not items:
        hint = (
            "" if ledger.commits else " If your fixes are worded in another way, give a pattern with --match."
        )
        yield f"Found nothing new in {source}." if has_export else f"Found no new fix in {commits}.{hint}"
        return
    folder, new_count = setup.display_folder() or ".", sum(not bug.item for bug in items)
    sentences = []
    if new_count:
        verb = "Would import" if dry_run else "Imported"
        sentences.append(f"{verb} {count(new_count, 'bug')} from {source} into {folder}.")
    if updated_count := len(items) - new_count:
        sentences.append(
            f"{'Would update' if dry_run else 'Updated'} {count(updated_count, 'existing bug')}."
        )
    if has_export and drafts.commit_count:
        joined = sum(bool(bug.report) and any(not each.is_empty for each in bug.attempts) for bug in items)
        sentences.append(f"With a report and its fix: {joined:,}.")
    if drafts.commit_count:
        with_tests = sum(any(fix.tests for fix in bug.fixes) for bug in items)
        reverted = sum(attempt.refutation is not None for bug in items for attempt in bug.attempts)
        sentences.append(f"With a test: {with_tests:,}. Reverted fixes: {reverted:,}.")
    yield " ".join(sentences)
    yield _PUBLISHING_NOTICE.format("Reports and commit messages" if has_export else "Commit messages")
    if not dry_run:
        verify = ", and 'context-tree verify --all'" if drafts.commit_count else ""
        yield f"Next: 'context-tree build'{verify}. Commit {LEDGER} with the records."
