"""`context-tree diff`."""

from __future__ import annotations

import click

from cg_plugin.cli.common import open_project, say, tree_argument
from cg_plugin.history.changes import Change, compare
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
    changes = []
    for old, new in open_project(tree, config_file).versions(since):
        for change in compare(old, new):
            change.path = new.path if new else None
            changes.append(change)
    if style == "json":
        keys = ("id", "title", "event", "attempt", "old", "new", "path")
        click.echo(
            to_json(
                {
                    "changes": [
                        {key: getattr(each, key) for key in keys} | {"text": str(each)} for each in changes
                    ]
                }
            )
        )
    elif not changes:
        say("No item, attempt or status changed.")
    else:
        say(
            _markdown(changes)
            if style == "markdown"
            else "\n".join(f"{each}  ({each.title})" for each in changes)
        )


def _markdown(changes: list[Change]) -> str:
    lines, size = ["### Context tree", ""], 0
    for index, change in enumerate(changes):
        lines.append(f"- {markdown_text(str(change))} — {markdown_text(change.title)}")
        size += len(lines[-1]) + 1
        if size > _COMMENT_SIZE:
            lines[-1] = f"- And {len(changes) - index:,} more."
            break
    return "\n".join(lines)
