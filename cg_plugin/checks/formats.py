"""Format findings for the terminal, JSON, GitHub and GitLab. Each format escapes users' text in its own way."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from posixpath import normpath

from cg_plugin.checks.baseline import BaselineEntry
from cg_plugin.checks.finding import Finding
from cg_plugin.checks.report import Report
from cg_plugin.files.names import join
from cg_plugin.model import Location, Notice
from cg_plugin.text import count, markdown_text, nfc, printable, to_json

Colorize = Callable[[str, str], str]
_SUMMARY_ROWS = 300
_NOTICE_PLACES = 10


def _unique_by_report(reports: Sequence[Report]) -> Iterator[tuple[Report, list[Finding]]]:
    """Yield each report with its findings, leaving out those that an earlier mount of the same tree has."""
    seen: set[tuple[Finding, str]] = set()
    for report in reports:
        yield report, [finding for finding in report.findings if (finding, finding.message) not in seen]
        seen.update((finding, finding.message) for finding in report.findings)


def _unique_findings(reports: Sequence[Report]) -> list[Finding]:
    return [finding for _, findings in _unique_by_report(reports) for finding in findings]


def _with_repository_paths(reports: Sequence[Report]) -> Iterator[tuple[str, Finding]]:
    """Yield each finding with its path relative to the repository's root."""
    for report, findings in _unique_by_report(reports):
        folder = report.setup.folder_in_repository()
        yield from ((_file(report, folder, finding.path), finding) for finding in findings)


def _file(report: Report, folder: str, path: str) -> str:
    """Return where a file of the tree really is, which is in `folder` unless it was read from git's directory."""
    real_path = report.sources.elsewhere.get(path)
    return report.setup.display_file(real_path) if real_path else normpath(join(folder, path))


def summary(reports: Sequence[Report]) -> str:
    findings = _unique_findings(reports)
    errors = sum(finding.severity == "error" for finding in findings)
    parts = [f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}."]
    if fixable := sum(finding.problem.auto_fix is not None for finding in findings):
        parts.append(f"'context-tree fix' can correct {fixable:,}.")
    if accepted := sum({report.setup.name: len(report.accepted) for report in reports}.values()):
        parts.append(f"The baseline accepts {accepted:,} more.")
    return " ".join(parts)


def notice_text(report: Report, notice: Notice) -> str:
    """Format a notice as one line. It names places, but never shows their text."""
    folder, more = report.setup.display_folder(), len(notice.places) - _NOTICE_PLACES
    places = ", ".join(f"{_file(report, folder, at.path)}:{at.line}" for at in notice.places[:_NOTICE_PLACES])
    see = places and (f"See {places} and {more:,} more." if more > 0 else f"See {places}.")
    return _one_line(" ".join(filter(None, ("notice:", notice.message, see, notice.advice))))


def notes(reports: Sequence[Report]) -> list[str]:
    """List the notices and the stale baseline entries. They never fail the check."""
    notices = (notice_text(report, notice) for report in reports for notice in report.sources.notices)
    return [*dict.fromkeys(notices), *_stale_entries(reports)]


def _stale_entries(reports: Sequence[Report]) -> list[str]:
    """List the baseline entries that no longer match a finding."""
    # Two mounts of one tree may have different rules, so an entry is stale only if neither mount uses it.
    stale: dict[tuple[str, Path | None], Counter[BaselineEntry]] = {}
    for report in reports:
        key, entries = (report.setup.name, report.setup.baseline), Counter(report.stale)
        stale[key] = stale.get(key, entries) & entries
    lines = [
        printable(f"stale baseline entry: {join(entry.tree, entry.path)}: {entry.rule}: {entry.message}")
        for entries in stale.values()
        for entry in entries.elements()
    ]
    return [*lines, "Drop stale entries with 'context-tree check --write-baseline'."] if lines else []


def as_text(reports: Sequence[Report], colorize: Colorize = lambda text, color: text) -> str:
    """Format findings like compiler errors, with paths relative to the current directory."""
    blocks = [
        block
        for report, findings in _unique_by_report(reports)
        for block in _blocks(report, findings, colorize)
    ]
    return "\n".join([*blocks, *notes(reports), summary(reports)])


def _blocks(report: Report, findings: list[Finding], colorize: Colorize) -> Iterator[str]:
    folder, lines_of = report.setup.display_folder(), cache(report.sources.lines)

    def excerpt(at: Location) -> list[str]:
        line = "".join(lines_of(at.path)[at.line - 1 : at.line]).rstrip()
        shown = _one_line(line[:200] + "…" * (len(line) > 200))
        return [f"{colorize(f'{at.line:>6} |', 'blue')} {shown}"] if line else []

    for finding in findings:
        problem, color = finding.problem, "red" if finding.severity == "error" else "yellow"
        place = _one_line(f"{_file(report, folder, finding.path)}:{finding.line}:")
        lines = [
            f"{place} {colorize(f'{finding.severity}[{finding.rule}]', color)}: {_one_line(problem.message)}"
        ]
        # A line with a secret is not shown, because it may contain another one that was not detected.
        lines += excerpt(problem.at) if finding.rule != "secret" else []
        if other := problem.other:
            place = _one_line(f"{_file(report, folder, other.path)}:{other.line}")
            lines += [f"  {colorize('see', 'blue')} {place}", *excerpt(other)]
        lines += [f"  {colorize('help:', 'green')} {_one_line(problem.remedy)}"] if problem.remedy else []
        yield "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def with_tree(row: dict[str, object], tree: str | None) -> dict[str, object]:
    """Add the name of the tree to a JSON row. `tree` is None unless there are several trees."""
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

    findings = [with_tree(row(finding), finding.tree) for finding in _unique_findings(reports)]
    notices = [
        with_tree(_notice_row(notice), report.setup.label)
        for report in {report.setup.origin: report for report in reports}.values()
        for notice in report.sources.notices
    ]
    return to_json({"findings": findings, **({"notices": notices} if notices else {})})


def _notice_row(notice: Notice) -> dict[str, object]:
    places = [{"path": at.path, "line": at.line} for at in notice.places]
    return {"message": f"{notice.message} {notice.advice}".rstrip(), "places": places}


def _escape_for_github(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def annotation(level: str, path: str, line: int, title: str, message: str) -> str:
    """Return a GitHub Actions workflow command that annotates a line."""
    file, title = (_escape_for_github(text).replace(":", "%3A").replace(",", "%2C") for text in (path, title))
    return f"::{level} file={file},line={line},title={title}::{_escape_for_github(message)}"


def as_github(reports: Sequence[Report], changed_files: Collection[str]) -> str:
    """Format findings as annotations. GitHub shows only ten of each level, so those in `changed_files` come first."""
    findings = sorted(_with_repository_paths(reports), key=lambda pair: nfc(pair[0]) not in changed_files)
    lines = [annotation(f.severity, path, f.line, f.rule, f.message) for path, f in findings]
    lines += [f"::notice::{_escape_for_github(note.removeprefix('notice: '))}" for note in notes(reports)]
    return "\n".join([*lines, summary(reports)])


def as_job_summary(reports: Sequence[Report]) -> str:
    worst_first = sorted(_with_repository_paths(reports), key=lambda pair: pair[1].severity)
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
    """Return an entry of a GitLab Code Quality report. GitLab tracks it across reports by `identity`."""
    from hashlib import sha256

    return {
        "description": message,
        "check_name": name,
        "fingerprint": sha256(json.dumps(identity).encode()).hexdigest(),
        "severity": severity,
        "location": {"path": path, "lines": {"begin": line}},
    }


def as_gitlab(reports: Sequence[Report]) -> str:
    seen: Counter[tuple[str, ...]] = Counter()

    def row(path: str, finding: Finding) -> dict[str, object]:
        severity = "major" if finding.severity == "error" else "minor"
        # GitLab treats a finding as new if its fingerprint changes, so the layout of the identity is fixed.
        tree = [finding.tree] if finding.tree else []
        key = (*tree, finding.rule, finding.path, finding.problem.message)
        seen[key] += 1
        identity = [key, seen[key]]
        return quality_entry(severity, path, finding.line, finding.rule, finding.message, identity)

    return to_json([row(path, finding) for path, finding in _with_repository_paths(reports)])
