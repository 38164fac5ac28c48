"""`context-tree diff`."""

from __future__ import annotations

from dataclasses import replace

import click

from cg_plugin.checks.formats import with_tree
from cg_plugin.cli.common import say, tree_argument
from cg_plugin.cli.trees import find_trees
from cg_plugin.history.changes import Change, compare
from cg_plugin.history.details import details
from cg_plugin.text import markdown_text, to_json

# A forge refuses a comment of over 65,536 characters.
_COMMENT_SIZE = 60_000


@click.command("diff")
@tree_argument
@click.option(
    "--since", metavar="REF", required=True, help="Compare with the merge base with this branch or commit."
)
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "markdown"]),
    default="text",
    help="Markdown suits a comment.",
)
def command(tree: str | None, config_file: str | None, since: str, style: str) -> None:
    """Say what a branch changed, in the tree's terms.

    \b
    Example:
      context-tree diff content --since origin/main --format markdown
    """
    changes = [
        (snapshot.setup.label, replace(change, path=new.path if new else None))
        for snapshot in find_trees(tree, config_file).read(since)
        for old, new in (snapshot.history.since.versions if snapshot.history.since else ())
        for change in (*compare(old, new), *(details(old, new) if old and new else ()))
    ]
    if style == "json":
        click.echo(to_json({"changes": [with_tree(_as_json(change), label) for label, change in changes]}))
        return
    # A comment is published, and a deleted record may have been excluded while it existed.
    rows = [
        (
            f"{label}: {change}" if label else str(change),
            change.title if change.path or style == "text" else "",
        )
        for label, change in changes
    ]
    if not rows:
        say("No item, attempt or status changed.")
    elif style == "markdown":
        say(_markdown(rows))
    else:
        say("\n".join(f"{words}  ({title})" for words, title in rows))


def _as_json(change: Change) -> dict[str, object]:
    keys = ("id", "title", "event", "attempt", "old", "new", "path")
    return {key: getattr(change, key) for key in keys} | {"text": str(change)}


def _markdown(rows: list[tuple[str, str]]) -> str:
    lines, size = ["### Context tree", ""], 0
    for index, (words, title) in enumerate(rows):
        lines.append(f"- {markdown_text(words)} — {markdown_text(title)}".removesuffix(" — "))
        size += len(lines[-1]) + 1
        if size > _COMMENT_SIZE:
            lines[-1] = f"- And {len(rows) - index:,} more."
            break
    return "\n".join(lines)
