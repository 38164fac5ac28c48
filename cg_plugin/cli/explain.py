"""`context-tree explain`."""

from __future__ import annotations

from pathlib import Path
from textwrap import indent

import click

from cg_plugin.checks import RULES, all_rules
from cg_plugin.checks.registry import Rule
from cg_plugin.cli.common import print_text
from cg_plugin.errors import UsageError
from cg_plugin.host.mkdocs_yml import find_config
from cg_plugin.text import did_you_mean, printable


@click.command("explain")
@click.argument("rule", required=False)
def command(rule: str | None) -> None:
    """Explain a rule, with examples and a remedy, or list all rules.

    \b
    Example:
      context-tree explain status-mismatch
    """
    rules = dict(RULES)
    if rule not in RULES and (config := find_config(Path.cwd())):
        for options in config.all_options:
            rules |= all_rules(options, config.path.parent)
    if rule is None:
        print_text("\n".join(f"{each.severity:8}{each.name}" for each in rules.values()))
    elif rule in rules:
        print_text(f"{rule} ({rules[rule].severity})\n\n{explanation(rules[rule])}")
    else:
        raise UsageError(
            f"Unknown rule '{rule}'.{did_you_mean(rule, rules)} 'context-tree explain' lists them."
        )


def explanation(rule: Rule) -> str:
    """Describe a rule in Markdown that is also readable as plain text. The manual's rule reference uses this too."""
    parts = [rule.reason]
    if example := rule.example:
        for label, text, absent in (
            ("Bad", example.bad, "The file was deleted."),
            ("Good", example.good, "No such file."),
        ):
            parts += [
                f"{label}, in {example.path}:",
                indent(absent if text is None else printable(text), "    "),
            ]
    return "\n\n".join([*parts, f"Remedy: {rule.remedy}"] if rule.remedy else parts)
