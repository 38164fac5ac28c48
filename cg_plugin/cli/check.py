"""`context-tree check`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from cg_plugin.checks import formats
from cg_plugin.checks.baseline import baseline_text, updated_entries
from cg_plugin.checks.finding import Finding
from cg_plugin.checks.report import Report
from cg_plugin.cli.common import (
    exit_with,
    fail_on_option,
    junit_option,
    print_reports,
    print_text,
    tree_argument,
)
from cg_plugin.cli.trees import find_trees
from cg_plugin.disk.atomic import FileChange, write_all
from cg_plugin.disk.plan import read_file
from cg_plugin.errors import UsageError
from cg_plugin.exposure import refuse_exposed_files
from cg_plugin.git.repository import open_repository
from cg_plugin.git.staged import read_staged, staged_overlay
from cg_plugin.options import BASELINE
from cg_plugin.setup import Setup, repository_root, with_options
from cg_plugin.snapshot import Depth, Snapshot, take_snapshot
from cg_plugin.sources.discover import source_of
from cg_plugin.text import count


@click.command("check")
@tree_argument
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github", "gitlab"]),
    default="text",
    help="How to print the findings.",
)
@click.option(
    "--since", metavar="REF", help="Also check that no history was rewritten since the merge base with REF."
)
@fail_on_option
@junit_option
@click.option(
    "--staged", is_flag=True, help="Check the tree as it would be committed, for a pre-commit hook."
)
@click.option("--baseline", metavar="FILE", help=f"The file of accepted findings. Default: {BASELINE}.")
@click.option(
    "--write-baseline", is_flag=True, help="Accept the current findings, so that only new ones fail."
)
def command(
    tree: str | None,
    config_file: str | None,
    style: str,
    since: str | None,
    fail_on: str | None,
    junit: list[str] | None,
    staged: bool,
    baseline: str | None,
    write_baseline: bool,
) -> None:
    """Check the tree for inconsistencies.

    \b
    Examples:
      context-tree check content
      context-tree check --format github --since origin/main
    """
    baseline_path = str(Path(baseline).absolute()) if baseline else None
    trees = find_trees(tree, config_file, read_staged if staged else Path.read_bytes)
    setups = with_options(trees.setups, fail_on=fail_on, baseline=baseline_path, junit=junit)
    if write_baseline and staged:
        raise UsageError("--write-baseline reads the files on disk, and cannot be used with --staged.")
    if write_baseline:
        exit_with(_write_baselines(setups, since))
    if staged:
        snapshots = list(filter(None, (_check_staged(setup, since) for setup in setups)))
    else:
        snapshots = [take_snapshot(setup, Depth.CHECKED, since=since) for setup in setups]
    reports = [snapshot.report for snapshot in snapshots]
    for report in reports:
        refuse_exposed_files(report.setup, report)
    if style == "text":
        print_reports(reports)
    elif style == "github":
        click.echo(formats.as_github(reports, {path for each in snapshots for path in _changed_files(each)}))
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            with open(summary, "a", encoding="utf-8") as file:
                file.write(formats.as_job_summary(reports))
    elif style == "gitlab":
        click.echo(formats.as_gitlab(reports))
        # A GitLab job sends stdout to a file, and its log should still say why it failed.
        click.echo(formats.as_text(reports), err=True)
    else:
        click.echo(formats.as_json(reports))
        for note in formats.notes(reports):
            click.echo(note, err=True)
    exit_with(reports)


def _changed_files(snapshot: Snapshot) -> list[str]:
    """Return the files that were changed or added since the merge base, relative to the repository's root."""
    if not snapshot.history.since:
        return []
    repository, base = open_repository(snapshot.tree.sources.root), snapshot.history.since.base
    return [
        *repository.run_fields("diff", "--name-only", "--no-relative", "--no-renames", "-z", base, "--"),
        *repository.run_fields("ls-files", "--others", "--exclude-standard", "--full-name", "-z"),
    ]


def _check_staged(setup: Setup, since: str | None) -> Snapshot | None:
    """Check the tree and the baseline as they are staged. Return None if no file of the tree is staged."""
    is_in_git_directory = setup.named_map and setup.origin == setup.folder
    overlay = None if is_in_git_directory else staged_overlay(setup.folder, setup.options.encoding)
    if overlay is None:
        return None
    baseline = setup.baseline
    if baseline and baseline.is_file() and repository_root(baseline.parent):
        changed = staged_overlay(baseline.parent, None, only=baseline.name)
        setup = replace(
            setup,
            staged_baseline=baseline_text([]).encode() if changed is None else changed.get(baseline.name),
        )
    if essential_file := source_of(setup.folder).CAPABILITIES.essential_file:
        # A commit has the working folder's own map, and none of those in git's directory.
        setup = replace(setup, named_map=setup.folder / essential_file)
    return take_snapshot(setup, Depth.CHECKED, since=since, overlay=overlay)


def _write_baselines(setups: list[Setup], since: str | None) -> list[Report]:
    """Write each tree's baseline, and return reports with the findings that a baseline cannot accept."""
    if any(not setup.baseline for setup in setups) and Path(BASELINE).exists():
        raise UsageError(f"{BASELINE} is not this tree's baseline. Name a file for it with --baseline.")
    reports = [take_snapshot(s.with_options(baseline=""), Depth.CHECKED, since=since).report for s in setups]
    if unmatched := [report for report in reports if report.sources.unmatched_patterns]:
        print_text("No baseline was written. Correct this first:")
        print_reports(unmatched)
        return unmatched
    by_path: dict[Path, list[tuple[Setup, Sequence[Finding]]]] = {}
    for setup, report in zip(setups, reports, strict=True):
        by_path.setdefault(setup.baseline or Path(BASELINE), []).append((setup, report.findings))
    for path, findings in by_path.items():
        entries = updated_entries(path, findings)
        write_all([FileChange(path, read_file(path), baseline_text(entries).encode())])
        print_text(f"{os.path.relpath(path)} now accepts {count(len(entries), 'finding')}. Commit it.")
    remaining = [replace(r, findings=[each for each in r.findings if each.rule == "secret"]) for r in reports]
    if any(report.findings for report in remaining):
        print_text("A baseline never accepts a secret:")
        print_reports(remaining)
    return remaining
