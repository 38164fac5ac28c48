"""`context-tree tried`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import click

from cg_plugin.checks.formats import with_tree
from cg_plugin.cli.common import junit_option, print_text, tree_option
from cg_plugin.cli.trees import Trees, find_trees
from cg_plugin.cli.tried_branch import attempt_row, print_branch
from cg_plugin.digest import attempt_digest, conclusion_entry
from cg_plugin.errors import UsageError
from cg_plugin.setup import with_options
from cg_plugin.snapshot import Depth, Snapshot
from cg_plugin.text import count, shorten, to_json
from cg_plugin.tried.paths import Answer, TriedAttempt, tried_in

# A coding agent pays for every byte, so the default text stops at this size, and long values are cut.
_MAX_BYTES, _MAX_VALUE_LENGTH, _MAX_DOCUMENTS = 3600, 300, 5


@click.command("tried")
@click.argument("paths", metavar="PATH[:LINE|::NAME]...", nargs=-1)
@click.option("--since", metavar="REF", help="Judge what this branch changes since its merge base with REF.")
@junit_option
@click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help="Print this many attempts. Default: about 4 KB of text, or all of them in JSON.",
)
@tree_option
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "markdown", "github", "gitlab"]),
    default="text",
    help="The output format. markdown, github and gitlab are for a pull request, and need --since.",
)
def command(
    paths: tuple[str, ...],
    since: str | None,
    junit: list[str] | None,
    limit: int | None,
    tree: str | None,
    config_file: str | None,
    style: str,
) -> None:
    """List what was tried in these files, folders, lines or functions, with refuted attempts first.

    With --since, warn if this branch undoes a confirmed fix or repeats a refuted change. With --junit too, the
    fix's tests decide. A warning does not affect the exit status, and nothing is printed if there is nothing to say.

    \b
    Examples:
      context-tree tried src/billing/period.py:120
      context-tree tried src/billing/period.py::next_period
      context-tree tried --since origin/main --junit run.xml --format github
    """
    if since is None and (not paths or junit or style not in ("text", "json")):
        needs_since = "--junit" if junit else f"--format {style}"
        raise UsageError(
            f"{needs_since} needs --since." if paths else "Name a file or a folder, or give --since."
        )
    trees = find_trees(tree, config_file)
    if since is not None:
        # A report that the option names may be from another branch, so only the flag counts.
        print_branch(Trees(with_options(trees.setups, junit=junit or [])).read(since), paths, style, limit)
        return
    answers = [tried_in(each, paths) for each in trees.read(depth=Depth.WITH_PROOFS)]
    if style == "json":
        click.echo(_as_json(answers, limit))
    else:
        print_text(_as_text(answers, paths, limit))


def _all_attempts(answers: Sequence[Answer]) -> list[tuple[Snapshot, TriedAttempt]]:
    found = [(answer.snapshot, each) for answer in answers for each in answer.attempts]
    return sorted(found, key=lambda each: each[1].attempt.status != "Refuted")


def _notes(answers: Sequence[Answer]) -> list[str]:
    return list(dict.fromkeys(note for answer in answers for note in answer.notes))


def _as_json(answers: Sequence[Answer], limit: int | None) -> str:
    found = _all_attempts(answers)
    return to_json(
        {
            "attempts": [attempt_row(snapshot.setup.label, *each) for snapshot, each in found[:limit]],
            "documents": [
                with_tree(each._asdict(), answer.snapshot.setup.label)
                for answer in answers
                for each in answer.documents
            ],
            "omitted": len(found[limit:]) if limit else 0,
            "notes": _notes(answers),
        }
    )


def _as_text(answers: Sequence[Answer], paths: Sequence[str], limit: int | None) -> str:
    found, blocks = _all_attempts(answers), _notes(answers)
    documents = [f"- {shorten(each.title)} ({each.path})" for answer in answers for each in answer.documents]
    if len(documents) > _MAX_DOCUMENTS and not limit:
        documents[_MAX_DOCUMENTS:] = [f"- And {len(documents) - _MAX_DOCUMENTS:,} more."]
    room, shown = _MAX_BYTES - len("".join([*blocks, *documents]).encode()), 0
    for block in _attempt_blocks(found[:limit]):
        room -= len(block.encode()) + 2
        if room < 0 and shown and not limit:
            break
        blocks.append(block)
        shown += 1
    if left_out := found[shown:]:
        refuted = sum(each.attempt.status == "Refuted" for _, each in left_out)
        blocks.append(
            f"Left out: {count(len(left_out), 'more attempt')}, {refuted:,} of them refuted. "
            "Ask about PATH:LINE or PATH::NAME, or give --limit."
        )
    if documents:
        blocks.append("\n".join(["## Reports", "", *documents]))
    if not found and not documents and not any(note.startswith("Attempts in") for note in blocks):
        blocks.append(f"No attempt names {', '.join(paths)}.")
    return "\n\n".join(blocks)


def _attempt_blocks(found: Sequence[tuple[Snapshot, TriedAttempt]]) -> Iterator[str]:
    """Yield each attempt as Markdown, under its item's heading unless the attempt before it has the same item."""
    last_item, concluded = None, set()
    for snapshot, (item, attempt, _) in found:
        lines = []
        if item is not last_item:
            label = f", in {snapshot.setup.label}" if snapshot.setup.label else ""
            lines += [f"## {item.id} {shorten(item.title, 150)} ({item.status}{label})", ""]
            lines += conclusion_entry(item, _MAX_VALUE_LENGTH) if id(item) not in concluded else []
        last_item = item
        concluded.add(id(item))
        yield "\n".join([*lines, *attempt_digest(snapshot, item, attempt, _MAX_VALUE_LENGTH)])
