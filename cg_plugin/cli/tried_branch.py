"""`context-tree tried --since`: print what a branch undoes, repeats or touches, in each format."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click

from cg_plugin.checks.formats import annotation, quality_entry, with_tree
from cg_plugin.cli.common import print_text
from cg_plugin.git.repository import open_repository
from cg_plugin.history.branch_diff import FETCH_HINT
from cg_plugin.model import Attempt, Item
from cg_plugin.parse.citations import runnable_tests
from cg_plugin.proof.regression_tests import find_regression_tests
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import markdown_text, shorten, to_json
from cg_plugin.tried.branch import BranchFinding, judge_branch
from cg_plugin.tried.paths import requested_paths

# Findings, each with the label of its tree.
_Found = Sequence[tuple[str | None, BranchFinding]]
# The rule name that CI annotations show for each kind of alarm.
_RULES = {"undone": "fix-undone", "repeated": "refuted-change-repeated"}
_SENTENCES = {
    "code": "This branch undoes the confirmed fix of {}.",
    "test-removed": "This branch undoes the confirmed fix of {}: it deletes or disables its test.",
    "test-failed": "This branch undoes the confirmed fix of {}: its test fails.",
    "repeated": "This branch repeats the change of {}, which was refuted.",
}
_MAX_COMMENT_ROWS, _MAX_NAMED = 15, 8


class _Message(NamedTuple):
    """One alarm, or the single quiet line about everything else."""

    rule: str
    is_alarm: bool
    lines: list[str]
    places: dict[str, int]
    # What tells it from other messages in a later run.
    identity: list[str | None]


def print_branch(snapshots: Sequence[Snapshot], paths: Sequence[str], style: str, limit: int | None) -> None:
    found = []
    for snapshot in snapshots:
        setup = snapshot.setup
        results = find_regression_tests(setup, snapshot.tree) if setup.options.junit else {}
        found += [
            (setup.label, each) for each in judge_branch(snapshot, requested_paths(setup, paths), results)
        ]
    if any(open_repository(str(each.setup.folder)).shallow_commits for each in snapshots):
        click.echo(
            f"This clone is shallow, so an undone fix or a repeated change may be missed. {FETCH_HINT}",
            err=True,
        )
    found.sort(key=lambda each: (each[1].alarm is None, each[1].attempt.status == "Refuted"))
    messages = list(_messages(found))[:limit]
    if style == "json":
        rows = [_branch_row(label, each) for label, each in found[:limit]]
        click.echo(to_json({"attempts": rows, "documents": [], "omitted": len(found) - len(rows)}))
    elif style == "gitlab":
        click.echo(to_json([entry for each in messages for entry in _as_code_quality(each)]))
    elif messages:
        formatters = {"text": _as_text, "markdown": _as_comment, "github": _as_annotations}
        print_text("\n".join(formatters[style](messages)))


def attempt_row(label: str | None, item: Item, attempt: Attempt, files: list[str]) -> dict[str, object]:
    row: dict[str, object] = {
        "item": item.id,
        "title": item.title,
        "item_status": item.status,
        "conclusion": item.conclusion and item.conclusion.text,
        "attempt": attempt.id,
        "status": attempt.status,
        "claim": attempt.claim and attempt.claim.text,
        "refuted_by": attempt.refuted_by,
        "refutation": attempt.refutation and attempt.refutation.text,
        "files": files,
        "path": item.location.path,
        "tests": runnable_tests(attempt),
    }
    return with_tree(row, label)


def _branch_row(label: str | None, found: BranchFinding) -> dict[str, object]:
    places = [{"path": path, "line": line} for path, line in found.places.items()]
    more = {"alarm": found.alarm, "touched": found.is_touched, "places": places}
    return attempt_row(label, found.item, found.attempt, found.files) | more


def _messages(found: _Found) -> Iterator[_Message]:
    for label, each in found:
        if each.alarm:
            identity = [label, _RULES[each.alarm], each.item.id, each.attempt.id]
            yield _Message(_RULES[each.alarm], True, _describe_alarm(label, each), each.places, identity)
    alarmed = {id(each.item) for _, each in found if each.alarm}
    if quiet := [each for _, each in found if each.is_touched and id(each.item) not in alarmed]:
        first_place = dict(list(quiet[0].places.items())[:1])
        rule = "refuted-here" if quiet[0].attempt.status == "Refuted" else "fix-touched"
        yield _Message(rule, False, [_quiet_line(quiet)], first_place, [None, rule])


def _describe_alarm(label: str | None, found: BranchFinding) -> list[str]:
    """Return a sentence about the alarm, then the attempt's claim and outcome."""
    item, attempt = found.item, found.attempt
    name = f"{item.id}/{attempt.id} ({shorten(item.title)}{f', in {label}' if label else ''})"
    if found.alarm == "repeated":
        details = {"It claimed": attempt.claim, "Why it was refuted": attempt.refutation}
    else:
        details = {"The cause was" if item.kind == "bug" else "The approach was": attempt.claim}
    details["Outdated conclusion" if item.is_outdated else "Conclusion"] = item.conclusion
    lines = [_SENTENCES[found.evidence or "code"].format(name)]
    lines += (f"{heading}: {shorten(text.text, 300)}" for heading, text in details.items() if text)
    if found.alarm == "undone":
        lines += [f"Tests: {_listed(tests)}"] if (tests := runnable_tests(attempt)) else []
        lines.append(f"If that is intended, record why: context-tree new attempt {item.id}")
    return lines


def _quiet_line(found: Sequence[BranchFinding]) -> str:
    fixes = [each for each in found if each.attempt.status != "Refuted"]
    refuted = [f"{each.item.id}/{each.attempt.id}" for each in found if each.attempt.status == "Refuted"]
    tests = [test for each in fixes for test in runnable_tests(each.attempt)]
    sentences = (
        fixes and f"This branch touches the fix of {_listed([each.item.id for each in fixes])}.",
        tests and f"Tests to run: {_listed(tests)}.",
        refuted and f"Tried here before, and refuted: {_listed(refuted)}.",
    )
    return " ".join(each for each in sentences if isinstance(each, str))


def _listed(names: Sequence[str]) -> str:
    distinct = [shorten(each, 200) for each in dict.fromkeys(names)]
    more = f" and {len(distinct) - _MAX_NAMED:,} more" if len(distinct) > _MAX_NAMED else ""
    return ", ".join(distinct[:_MAX_NAMED]) + more


def _format_places(message: _Message) -> str:
    return shorten(", ".join(f"{path}:{line}" for path, line in message.places.items()), 300)


def _as_text(messages: Sequence[_Message]) -> list[str]:
    lines = []
    for message in messages:
        details = [_format_places(message), *message.lines[1:]] if message.is_alarm else []
        lines += ["", message.lines[0], *(f"  {line}" for line in details)]
    return lines[1:]


def _as_comment(messages: Sequence[_Message]) -> list[str]:
    alarms = [each for each in messages if each.is_alarm]
    lines = ["### Tried before", ""] if alarms else []
    for message in alarms[:_MAX_COMMENT_ROWS]:
        first, *rest = map(markdown_text, message.lines)
        lines += [
            f"- **{first}** {markdown_text(_format_places(message))}",
            *(f"  - {each}" for each in rest),
        ]
    if len(alarms) > _MAX_COMMENT_ROWS:
        lines.append(f"- And {len(alarms) - _MAX_COMMENT_ROWS:,} more.")
    quiet = [markdown_text(each.lines[0]) for each in messages if not each.is_alarm]
    return [*lines, "", *quiet] if lines and quiet else lines or quiet


def _as_annotations(messages: Sequence[_Message]) -> list[str]:
    return [
        annotation("warning" if each.is_alarm else "notice", path, line, each.rule, "\n".join(each.lines))
        for each in messages
        for path, line in each.places.items()
    ]


def _as_code_quality(message: _Message) -> Iterator[dict[str, object]]:
    """Yield the entries of a GitLab Code Quality report."""
    for path, line in message.places.items():
        severity, identity = "major" if message.is_alarm else "info", [*message.identity, path]
        yield quality_entry(severity, path, line, message.rule, " ".join(message.lines), identity)
