"""`context-tree tried`."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

import click

from cg_plugin.checks.formats import annotation, quality_entry, with_tree
from cg_plugin.cli.common import print_text, tree_option
from cg_plugin.cli.trees import find_trees
from cg_plugin.digest import attempt_digest, conclusion_entry
from cg_plugin.errors import UsageError
from cg_plugin.history.branch_diff import FETCH_HINT
from cg_plugin.model import Text
from cg_plugin.setup import Setup, repository_root
from cg_plugin.snapshot import Depth, Snapshot
from cg_plugin.text import code_file, code_path, markdown_text, shorten, to_json
from cg_plugin.tried import MatchingDocument, TriedAttempt, tried_in, tried_in_branch

# Attempts, each with the label of its tree.
_Found = Sequence[tuple[str | None, TriedAttempt]]
# The rule name that CI annotations show for each kind of alarm.
_RULES = {"undone": "fix-undone", "repeated": "refuted-change-repeated", None: "refuted-here"}
_MAX_COMMENT_ROWS = 15

# Matches the text around a pasted path: a line number, or the rest of a line from a Python traceback.
_AROUND_PATH = re.compile(r':\d+(?:-\d+)?$|^\s*File "|", line \d+.*$')


@click.command("tried")
@click.argument("paths", metavar="PATH...", nargs=-1)
@click.option("--since", metavar="REF", help="Use the files that differ from the merge base with REF.")
@tree_option
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "markdown", "github", "gitlab"]),
    default="text",
    help="The output format. markdown, github and gitlab are for a pull request, and need --since.",
)
def command(
    paths: tuple[str, ...], since: str | None, tree: str | None, config_file: str | None, style: str
) -> None:
    """List what was tried in these files or folders, and what was ruled out.

    With --since, list the refuted attempts in the files that this branch changes. Warnings come first if the
    branch undoes a confirmed fix or repeats a refuted change. They do not affect the exit status, and nothing
    is printed if there is nothing to report.

    \b
    Examples:
      context-tree tried src/billing/period.py
      context-tree tried --since origin/main --format github
    """
    if since is None and (not paths or style not in ("text", "json")):
        raise UsageError(
            f"--format {style} needs --since." if paths else "Name a file or a folder, or give --since."
        )
    snapshots = find_trees(tree, config_file).read(since, Depth.WITH_HISTORY)
    if since is None:
        _print_files(snapshots, paths, style)
    else:
        _print_branch(snapshots, paths, style)


def _print_branch(snapshots: Sequence[Snapshot], paths: tuple[str, ...], style: str) -> None:
    """Print the attempts that concern the files that the branch changes."""
    if any(each.history.is_shallow for each in snapshots):
        click.echo(
            f"This clone is shallow, so an undone fix or a repeated change may be missed. {FETCH_HINT}",
            err=True,
        )
    found = [
        (s.setup.label, each)
        for s in snapshots
        for each in tried_in_branch(s, _requested_paths(s.setup, paths))
    ]
    found.sort(key=lambda each: each[1].alarm is None)
    if style == "json":
        click.echo(_as_json(found, []))
    elif style == "gitlab":
        entries = [
            _as_code_quality(label, tried, path, line)
            for label, tried in found
            for path, line in tried.places.items()
        ]
        click.echo(to_json(entries))
    elif found:
        formatters = {"text": _as_text, "markdown": _as_comment, "github": _as_annotations}
        print_text("\n".join(formatters[style](found)))


def _print_files(snapshots: Sequence[Snapshot], paths: tuple[str, ...], style: str) -> None:
    """Print the attempts and the documents that name the given paths."""
    found = [(each, *tried_in(each, _requested_paths(each.setup, paths))) for each in snapshots]
    if style == "json":
        attempts = [(tree.setup.label, each) for tree, tried, _ in found for each in tried]
        documents = [(tree.setup.label, each) for tree, _, reports in found for each in reports]
        click.echo(_as_json(attempts, documents))
    else:
        lines = [line for each in found for line in _digest(*each)]
        print_text("\n".join(lines[1:]) or f"No attempt names {', '.join(paths)}.")


def _requested_paths(setup: Setup, paths: Sequence[str]) -> set[str]:
    """Return each path both as it was typed and relative to the code root."""
    code_root, found = setup.options.code_root, set()
    root = setup.base / code_root if code_root else repository_root(Path.cwd()) or setup.base
    for path in (code_file(_AROUND_PATH.sub("", each)) or "." for each in paths):
        from_root = code_path(os.path.relpath(Path(path).resolve(), root.resolve()))
        found |= {from_root, code_path(path)} - {""} or {from_root}
    return found


def _digest(snapshot: Snapshot, attempts: list[TriedAttempt], reports: list[MatchingDocument]) -> list[str]:
    """Return one tree's results as lines of Markdown, starting with a blank line."""
    lines, last, label = [], None, snapshot.setup.label
    for item, attempt, *_ in attempts:
        if item is not last:
            lines += ["", f"## {item.id} {item.title} ({item.status})", ""]
            lines += conclusion_entry(item)
        lines += attempt_digest(item, attempt, snapshot.proofs)
        last = item
    if reports:
        lines += ["", "## Reports", "", *(f"- {each.title} ({each.path})" for each in reports)]
    return ["", f"# {label}", *lines] if label and lines else lines


def _describe(label: str | None, tried: TriedAttempt) -> list[str]:
    """Return a sentence about how the branch relates to the attempt, then the attempt's claim and outcome."""
    item, attempt = tried.item, tried.attempt
    name = f"{item.id}/{attempt.id} ({shorten(item.title)}{f', in {label}' if label else ''})"
    if not tried.alarm:
        summary = f"{name} was tried here, and refuted."
    elif tried.alarm.what == "undone":
        summary = f"This branch undoes the confirmed fix of {name}."
    else:
        summary = f"This branch repeats the change of {name}, which was refuted."
    details: dict[str, Text | None] = {"It claimed": attempt.claim, "Why it was refuted": attempt.refutation}
    if attempt.status != "Refuted":
        details = {"The cause was" if item.kind == "bug" else "The approach was": attempt.claim}
    details["Outdated conclusion" if item.is_outdated else "Conclusion"] = item.conclusion
    return [summary, *(f"{heading}: {shorten(text.text, 300)}" for heading, text in details.items() if text)]


def _format_places(tried: TriedAttempt) -> str:
    return ", ".join(f"{path}:{line}" for path, line in tried.places.items())


def _as_text(found: _Found) -> list[str]:
    lines = []
    for label, tried in found:
        summary, *details = _describe(label, tried)
        lines += ["", summary, f"  {_format_places(tried)}", *(f"  {line}" for line in details)]
    return lines[1:]


def _as_comment(found: _Found) -> list[str]:
    lines = ["### Tried before", ""]
    for label, tried in found[:_MAX_COMMENT_ROWS]:
        first, *rest = map(markdown_text, _describe(label, tried))
        lines.append(
            f"- {f'**{first}**' if tried.alarm else first} {markdown_text(shorten(_format_places(tried), 300))}"
        )
        lines += (f"  - {each}" for each in rest)
    if len(found) > _MAX_COMMENT_ROWS:
        lines.append(f"- And {len(found) - _MAX_COMMENT_ROWS:,} more.")
    return lines


def _as_annotations(found: _Found) -> list[str]:
    return [
        annotation(
            "warning" if each.alarm else "notice", path, line, _rule(each), "\n".join(_describe(label, each))
        )
        for label, each in found
        for path, line in each.places.items()
    ]


def _as_code_quality(label: str | None, tried: TriedAttempt, path: str, line: int) -> dict[str, object]:
    """Return one entry of a GitLab Code Quality report."""
    identity = [label, _rule(tried), tried.item.id, tried.attempt.id, path]
    severity = "major" if tried.alarm else "info"
    return quality_entry(severity, path, line, _rule(tried), " ".join(_describe(label, tried)), identity)


def _rule(tried: TriedAttempt) -> str:
    return _RULES[tried.alarm.what if tried.alarm else None]


def _as_json(found: _Found, reports: Sequence[tuple[str | None, MatchingDocument]]) -> str:
    def row(tried: TriedAttempt) -> dict[str, object]:
        item, attempt = tried.item, tried.attempt
        places = [{"path": path, "line": line} for path, line in tried.places.items()]
        return {
            "item": item.id,
            "title": item.title,
            "item_status": item.status,
            "conclusion": item.conclusion and item.conclusion.text,
            "attempt": attempt.id,
            "status": attempt.status,
            "claim": attempt.claim and attempt.claim.text,
            "refuted_by": attempt.refuted_by,
            "refutation": attempt.refutation and attempt.refutation.text,
            "files": tried.files,
            "path": item.location.path,
            **({"alarm": tried.alarm and tried.alarm.what, "places": places} if places else {}),
        }

    documents = [with_tree({"title": each.title, "path": each.path}, label) for label, each in reports]
    return to_json(
        {"attempts": [with_tree(row(each), label) for label, each in found], "documents": documents}
    )
