"""Generate the manual's reference pages from the code, so that they are always up to date."""

from pathlib import Path

import click
import mkdocs_gen_files

from cg_plugin.checks import RULES
from cg_plugin.cli import COMMANDS, main
from cg_plugin.cli.explain import explanation
from cg_plugin.export import json_schema
from cg_plugin.options import Options
from cg_plugin.text import to_json


def write(path: str, *blocks: str) -> None:
    with mkdocs_gen_files.open(path, "w") as file:
        file.write("\n\n".join(blocks) + "\n")


def help_of(name: str) -> str:
    context = click.Context(main, info_name="context-tree", terminal_width=88)
    command = main.get_command(context, name)
    assert command
    return f"## {name}\n\n```text\n{command.get_help(click.Context(command, context, name))}\n```"


def default_of(name: str) -> str:
    value = getattr(Options(), name)
    return f"`{str(value).lower()}`" if value or value is False else "none"


write(
    "reference/commands.md",
    "# Commands",
    "A command exits with status 0 on success, 1 if the tree is inconsistent, and 2 if the command was used "
    "incorrectly or there is nothing to read. Set `NO_COLOR` to turn colour off.",
    *map(help_of, COMMANDS),
)
write(
    "reference/options.md",
    "# Options",
    "Paths are relative to `mkdocs.yml`. Patterns are relative to the tree, and work as in `.gitignore`.",
    "\n".join(
        ["| Option | Default | Meaning |", "|---|---|---|"]
        + [
            f"| `{name}` | {default_of(name)} | {field.description} |"
            for name, field in Options.model_fields.items()
        ]
    ),
)
write(
    "reference/rules.md",
    "# Rules",
    "Each example shows an edit to a small fictional tree that triggers the rule. The test suite runs every example.",
    *(f"## {rule.name}\n\n*{rule.severity.title()}.* {explanation(rule)}" for rule in RULES.values()),
)
write("reference/export.schema.json", to_json(json_schema()))
write(
    "changelog.md", (Path(__file__).parents[1] / "CHANGELOG.md").read_text("utf-8").replace("](docs/", "](")
)
