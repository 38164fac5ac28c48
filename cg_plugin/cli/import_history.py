"""`context-tree import`."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

import click

from cg_plugin.cli.common import print_text, tree_option
from cg_plugin.cli.trees import find_trees
from cg_plugin.disk.plan import read_file
from cg_plugin.errors import NoTreeError, UsageError
from cg_plugin.git.repository import GitError
from cg_plugin.importing.drafts import BugDraft
from cg_plugin.importing.from_git import Drafts, draft_bugs
from cg_plugin.importing.known import KnownBugs
from cg_plugin.importing.ledger import LEDGER, Ledger, read_ledger
from cg_plugin.model import Item
from cg_plugin.setup import Setup
from cg_plugin.snapshot import Depth, Snapshot, take_snapshot
from cg_plugin.text import count
from cg_plugin.write.import_bugs import import_bugs
from cg_plugin.write.saving import editing
from cg_plugin.write.transaction import Transaction

_T = TypeVar("_T")
_PUBLISHING_NOTICE = (
    "Commit messages become text that the site publishes. Names, addresses and trailers are left out and secrets "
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
@click.option("--dry-run", is_flag=True, help="List what would be imported and why, and write nothing.")
@tree_option
def command(
    since: str | None, patterns: tuple[str, ...], dry_run: bool, tree: str | None, config_file: str | None
) -> None:
    """Write a record for each bug that the current branch's history fixes.

    A later run adds only what is new. It keeps your edits, and does not bring back a record that you deleted.

    \b
    Examples:
      context-tree import
      context-tree import --since v2.0 --match "^SHOP-\\d+" --dry-run
    """
    match = [_compile(each) for each in patterns]
    try:
        # An excluded record must be read too, or its commits would be imported into a record that is published.
        setup = find_trees(tree, config_file).first().with_options(exclude=[], history=True)
    except NoTreeError as error:
        raise UsageError(f"{error} Run 'context-tree init' first.") from None
    with editing([setup]):
        snapshot = _read_tree(setup)
        transaction, ledger = Transaction(snapshot), read_ledger(read_file(setup.folder / LEDGER))
        known = KnownBugs(snapshot.tree, ledger, snapshot.history.commits)
        try:
            drafts = draft_bugs(setup, known, since, match, _progress)
        except GitError as error:
            raise UsageError(
                f"git failed to read the history, so nothing was imported: {error}. The clone may be incomplete "
                "or damaged. Check it with 'git fsck', or import in a new, full clone."
            ) from None
        items, notes = import_bugs(snapshot, transaction, drafts.bugs, drafts.source_files, ledger)
        if not dry_run:
            transaction.commit()
    if dry_run:
        print_text("\n".join(line for bug, item in items.items() for line in _listing(bug, item)))
    print_text("\n".join([*notes, *_summary(setup, drafts, items, ledger, dry_run)]))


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
    return take_snapshot(setup, Depth.WITH_HISTORY) if snapshot.tree.items else snapshot


def _progress(values: Iterable[_T], label: str, length: int) -> Iterator[_T]:
    if not sys.stderr.isatty() or not length:
        yield from values
        return
    with click.progressbar(values, length, label, file=sys.stderr) as bar:
        yield from bar


def _listing(bug: BugDraft, item: Item) -> Iterator[str]:
    yield f"{item.id} {item.title} ({item.status}){', already imported' if bug.item else ''}"
    for attempt in bug.attempts:
        if attempt.fix:
            commits = ", ".join(commit[:7] for commit in attempt.fix.commits)
            yield f"  A{attempt.number} {commits}: {attempt.fix.reason}"
        if attempt.refutation:
            yield f"  A{attempt.number} is refuted: {attempt.refutation.commit[:7]} reverts it"


def _summary(
    setup: Setup, drafts: Drafts, items: Mapping[BugDraft, Item], ledger: Ledger, dry_run: bool
) -> Iterator[str]:
    for change, bug in drafts.left_alone:
        assert bug.item
        yield f"{change.commits[0].hash[:7]} belongs to {bug.item.id}, which was written by hand and is left as it is."
    commits = count(drafts.commit_count, "commit")
    if not items:
        hint = (
            "" if ledger.commits else " If your fixes are worded in another way, give a pattern with --match."
        )
        yield f"Found no new fix in {commits}.{hint}"
        return
    folder, new_count = setup.display_folder() or ".", sum(not bug.item for bug in items)
    sentences = []
    if new_count:
        verb = "Would import" if dry_run else "Imported"
        sentences.append(f"{verb} {count(new_count, 'bug')} from {commits} into {folder}.")
    if updated_count := len(items) - new_count:
        sentences.append(
            f"{'Would update' if dry_run else 'Updated'} {count(updated_count, 'existing bug')}."
        )
    with_tests = sum(any(fix.tests for fix in bug.fixes) for bug in items)
    reverted = sum(attempt.refutation is not None for bug in items for attempt in bug.attempts)
    yield f"{' '.join(sentences)} With a test: {with_tests:,}. Reverted fixes: {reverted:,}."
    yield _PUBLISHING_NOTICE
    if not dry_run:
        yield f"Next: 'context-tree build', and 'context-tree verify --all'. Commit {LEDGER} with the records."
