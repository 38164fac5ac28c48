"""`context-tree fix`."""

from __future__ import annotations

import click

from cg_plugin.cli.common import find_options, print_report, say, tree_argument
from cg_plugin.project import Project
from cg_plugin.text import count
from cg_plugin.write.files import editing
from cg_plugin.write.fix import mend


@click.command("fix")
@tree_argument
@click.option("--dry-run", is_flag=True, help="Print the diff, and change nothing.")
def command(tree: str | None, config_file: str | None, dry_run: bool) -> None:
    """Repair what has one right answer.

    That is a stale status or title in an index, an unlisted item or child, a one-way Related and a stale
    CurrentAttempt. The exit status is 1 if findings are left that need a person.

    \b
    Example:
      context-tree fix content --dry-run
    """
    options = find_options(tree, config_file)
    with editing(options) as edits:
        report = edits.project.check()
        mendable = [finding for finding in (*report.findings, *report.accepted) if finding.problem.mend]
        mend(edits, mendable)
        if dry_run:
            say(edits.diff() or "Nothing to mend.")
            report.findings = [finding for finding in report.findings if not finding.problem.mend]
            raise SystemExit(int(report.failed))
        files = len(edits.changed())
        for note in edits.apply():
            say(note)
    say(
        f"Mended {count(len(mendable), 'finding')} in {count(files, 'file')}."
        if files
        else "Nothing to mend."
    )
    project = Project.read(options) if files else edits.project
    report = project.check()
    print_report(report, project)
    raise SystemExit(int(report.failed))
