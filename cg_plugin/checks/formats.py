"""Findings for people and for machines. Each format escapes users' text in its own way."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from posixpath import normpath

from cg_plugin.checks.baseline import Accepted
from cg_plugin.checks.finding import Finding
from cg_plugin.checks.report import Report
from cg_plugin.model import Location
from cg_plugin.sources.names import join
from cg_plugin.text import count, markdown_text, printable, to_json

Paint = Callable[[str, str], str]
_SUMMARY_ROWS = 300


def _each(reports: Sequence[Report]) -> Iterator[tuple[Report, list[Finding]]]:
    """A tree that is mounted twice has each finding once."""
    seen: set[tuple[Finding, str]] = set()
    for report in reports:
        yield report, [finding for finding in report.findings if (finding, finding.message) not in seen]
        seen.update((finding, finding.message) for finding in report.findings)


def _findings(reports: Sequence[Report]) -> list[Finding]:
    return [finding for _, findings in _each(reports) for finding in findings]


def _in_repository(reports: Sequence[Report]) -> Iterator[tuple[str, Finding]]:
    """Each finding with its path from the repository's root."""
    for report, findings in _each(reports):
        folder = report.setup.from_repository()
        yield from ((normpath(join(folder, finding.path)), finding) for finding in findings)


def summary(reports: Sequence[Report]) -> str:
    findings = _findings(reports)
    errors = sum(finding.severity == "error" for finding in findings)
    parts = [f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}."]
    if fixable := sum(finding.problem.auto_fix is not None for finding in findings):
        parts.append(f"'context-tree fix' can mend {fixable:,}.")
    if accepted := sum({report.setup.name: len(report.accepted) for report in reports}.values()):
        parts.append(f"The baseline accepts {accepted:,} more.")
    return " ".join(parts)


def notes(reports: Sequence[Report]) -> list[str]:
    """List the baseline entries that no longer match a finding. They fail nothing."""
    in_use = {Accepted.of(finding) for report in reports for finding in report.accepted}
    lines = [
        printable(f"stale baseline entry: {join(entry.tree, entry.path)}: {entry.rule}: {entry.message}")
        for report in reports
        for entry in report.stale
        # Another mount of the tree may have other rules.
        if entry not in in_use or len(reports) == 1
    ]
    return [*lines, "Drop stale entries with 'context-tree check --write-baseline'."] if lines else []


def as_text(reports: Sequence[Report], paint: Paint = lambda text, colour: text) -> str:
    """As a compiler does it, with paths from where the command ran."""
    blocks = [block for report, findings in _each(reports) for block in _blocks(report, findings, paint)]
    return "\n".join([*blocks, *notes(reports), summary(reports)])


def _blocks(report: Report, findings: list[Finding], paint: Paint) -> Iterator[str]:
    folder, lines_of = report.setup.from_here(), cache(report.sources.lines)

    def excerpt(at: Location) -> list[str]:
        line = "".join(lines_of(at.path)[at.line - 1 : at.line]).rstrip()
        shown = _one_line(line[:200] + "…" * (len(line) > 200))
        return [f"{paint(f'{at.line:>6} |', 'blue')} {shown}"] if line else []

    for finding in findings:
        problem, colour = finding.problem, "red" if finding.severity == "error" else "yellow"
        place = _one_line(f"{normpath(join(folder, finding.path))}:{finding.line}:")
        lines = [
            f"{place} {paint(f'{finding.severity}[{finding.rule}]', colour)}: {_one_line(problem.message)}"
        ]
        # The line of a secret may hold more of them than the patterns know.
        lines += excerpt(problem.at) if finding.rule != "secret" else []
        if other := problem.other:
            lines += [f"  {paint('see', 'blue')} {_one_line(join(folder, str(other)))}", *excerpt(other)]
        lines += [f"  {paint('help:', 'green')} {_one_line(problem.remedy)}"] if problem.remedy else []
        yield "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def with_tree(row: dict[str, object], tree: str | None) -> dict[str, object]:
    """A row of JSON says which tree it is from only where there are several."""
    return {**row, "tree": tree} if tree else row


def as_json(reports: Sequence[Report]) -> str:
    def row(finding: Finding) -> dict[str, object]:
        return {
            "rule": finding.rule,
            "severity": finding.severity,
            "path": finding.path,
            "line": finding.line,
            "message": finding.message,
            "other": finding.other and {"path": finding.other.path, "line": finding.other.line},
            "fixable": finding.problem.auto_fix is not None,
        }

    return to_json({"findings": [with_tree(row(finding), finding.tree) for finding in _findings(reports)]})


def _data(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def annotation(level: str, path: str, line: int, title: str, message: str) -> str:
    """A workflow command of GitHub's."""
    file, title = (_data(text).replace(":", "%3A").replace(",", "%2C") for text in (path, title))
    return f"::{level} file={file},line={line},title={title}::{_data(message)}"


def as_github(reports: Sequence[Report]) -> str:
    lines = [annotation(f.severity, path, f.line, f.rule, f.message) for path, f in _in_repository(reports)]
    lines += [f"::notice::{_data(note)}" for note in notes(reports)]
    return "\n".join([*lines, summary(reports)])


def as_job_summary(reports: Sequence[Report]) -> str:
    worst_first = sorted(_in_repository(reports), key=lambda pair: pair[1].severity)
    rows = [
        f"| {f.severity} | {f.rule} | {markdown_text(path)}:{f.line} | {markdown_text(f.message)} |"
        for path, f in worst_first[:_SUMMARY_ROWS]
    ]
    table = ["| Severity | Rule | Where | What |", "|---|---|---|---|", *rows] if rows else []
    more = (
        ["", f"And {len(worst_first) - len(rows):,} more, in the log."]
        if len(worst_first) > len(rows)
        else []
    )
    return "\n".join(["## Context tree", "", summary(reports), "", *table, *more, ""])


def quality_entry(
    severity: str, path: str, line: int, name: str, message: str, identity: object
) -> dict[str, object]:
    """Of GitLab's Code Quality, which knows it from one report to the next by its `identity`."""
    from hashlib import sha256

    return {
        "description": message,
        "check_name": name,
        "fingerprint": sha256(json.dumps(identity).encode()).hexdigest(),
        "severity": severity,
        "location": {"path": path, "lines": {"begin": line}},
    }


def as_gitlab(reports: Sequence[Report]) -> str:
    seen: Counter[Accepted] = Counter()

    def row(path: str, finding: Finding) -> dict[str, object]:
        entry, severity = Accepted.of(finding), "major" if finding.severity == "error" else "minor"
        seen[entry] += 1
        identity = [entry if entry.tree else entry[1:], seen[entry]]
        return quality_entry(severity, path, finding.line, finding.rule, finding.message, identity)

    return to_json([row(path, finding) for path, finding in _in_repository(reports)])
