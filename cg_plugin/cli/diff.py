"""`context-tree diff`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import click

from cg_plugin.checks.formats import with_tree
from cg_plugin.cli.common import print_text, tree_argument
from cg_plugin.cli.trees import find_trees
from cg_plugin.history.changes import Change, compare
from cg_plugin.history.text_changes import text_changes
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import markdown_text, to_json

# GitHub rejects a comment of more than 65,536 characters.
_MAX_COMMENT_SIZE = 60_000


@click.command("diff")
@tree_argument
@click.option(
    "--since",
    metavar="REF",
    required=True,
    help="Compare with the merge base of HEAD and this branch or commit.",
)
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "markdown"]),
    default="text",
    help="The output format. Use markdown for a pull request comment.",
)
def command(tree: str | None, config_file: str | None, since: str, style: str) -> None:
    """List the changes that a branch made to items and attempts.

    \b
    Example:
      context-tree diff content --since origin/main --format markdown
    """
    snapshots = find_trees(tree, config_file).read(since)
    changes = [(snapshot.setup.label, change) for snapshot in snapshots for change in _changes(snapshot)]
    if style == "json":
        click.echo(to_json({"changes": [with_tree(_as_json(change), label) for label, change in changes]}))
        return
    # Markdown omits a deleted item's title, because a comment is public and the record may have been
    # excluded.
    rows = [
        (
            f"{label}: {change}" if label else str(change),
            change.title if change.path or style == "text" else "",
        )
        for label, change in changes
    ]
    if not rows:
        print_text("No item, attempt or status changed.")
    elif style == "markdown":
        print_text(_markdown(rows))
    else:
        print_text("\n".join(f"{description}  ({title})" for description, title in rows))


def _changes(snapshot: Snapshot) -> Iterator[Change]:
    """Yield the changes to each item since the merge base, with the item's current path."""
    assert snapshot.history.since
    for old, new in snapshot.history.since.versions:
        changes = list(compare(old, new))
        if old and new:
            changes += text_changes(old, new)
        for change in changes:
            yield replace(change, path=new.path if new else None)


def _as_json(change: Change) -> dict[str, object]:
    keys = ("id", "title", "event", "attempt", "old", "new", "path")
    return {key: getattr(change, key) for key in keys} | {"text": str(change)}


def _markdown(rows: list[tuple[str, str]]) -> str:
    lines, size = ["### Context tree", ""], 0
    for index, (description, title) in enumerate(rows):
        lines.append(f"- {markdown_text(description)} — {markdown_text(title)}".removesuffix(" — "))
        size += len(lines[-1]) + 1
        if size > _MAX_COMMENT_SIZE:
            lines[-1] = f"- And {len(rows) - index:,} more."
            break
    return "\n".join(lines)
