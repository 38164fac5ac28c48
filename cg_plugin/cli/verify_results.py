"""Set up `context-tree verify` for a tree, and print its results as text or JSON."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import click

from cg_plugin.cli.common import print_text
from cg_plugin.errors import UsageError
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.model import Attempt, Item
from cg_plugin.proof.project_copy import Checkout
from cg_plugin.proof.test_runs import TestCommand
from cg_plugin.proof.verify import NOT_PROVEN, Outcome, Verifier
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import to_json

_LEVELS = {"verified": "is verified", "weak": "has a weak proof", "not-proven": "is not proven"}
_REASONS = {
    "exit-status": "there was only an exit status",
    "missing-name": "a test only lacked a name that the fix introduces",
    **NOT_PROVEN,
}


def make_verifier(snapshot: Snapshot, timeout: float) -> Verifier:
    setup = snapshot.setup
    if not setup.options.test_command:
        raise UsageError(
            "There is no test command. Give one after '--', as in '-- python -m pytest {test}', or set the "
            "option 'test_command' in mkdocs.yml."
        )
    command = TestCommand(setup.options.test_command, timeout)
    try:
        checkout = Checkout(open_repository(str(setup.folder)), setup.code_prefix)
        return Verifier(setup, snapshot.history, checkout, command)
    except GitError as error:
        raise UsageError(f"verify needs the tree to be in a git repository with commits: {error}.") from None


@dataclass
class Results:
    """Prints each result as it comes, or collects them all for one JSON document."""

    is_json: bool
    rows: list[dict[str, Any]] = field(default_factory=list)

    def add(
        self,
        snapshot: Snapshot,
        item: Item,
        attempt: Attempt,
        outcome: Outcome,
        with_details: bool,
        **more: object,
    ) -> None:
        evidence = outcome.evidence
        self.rows.append(
            {
                "tree": snapshot.setup.name,
                "id": item.id,
                "attempt": attempt.id,
                "path": item.path,
                "level": outcome.level,
                "reason": outcome.reason,
                "message": outcome.message,
                "tested_on": evidence and evidence.tested_on,
                "tests": [test.model_dump() for test in evidence.tests] if evidence else [],
                **more,
            }
        )
        if self.is_json:
            return
        if with_details and outcome.output:
            print_text(f"{outcome.output}\n")
        print_text(f"{item.id}/{attempt.id} {_LEVELS[outcome.level]}. {outcome.message}")
        for test in evidence.tests if evidence and with_details else ():
            print_text(f"  {test.test} fails without the fix{': ' if test.failure else '.'}{test.failure}")

    def print_summary(self, if_empty: str = "") -> None:
        """Print the counts by outcome and by reason. In JSON, print the results with them."""
        counts = {level: sum(row["level"] == level for row in self.rows) for level in _LEVELS}
        reasons = Counter((row["level"], row["reason"]) for row in self.rows if row["reason"])
        if self.is_json:
            by_reason = {reason: number for (_, reason), number in reasons.most_common()}
            click.echo(to_json({"results": self.rows, "counts": counts, "reasons": by_reason}))
            return
        lines = [""] if self.rows else [if_empty]
        for level, total in counts.items() if self.rows else ():
            lines.append(f"{total} {level.replace('-', ' ')}")
            lines += (
                f"  {n}: {_REASONS[reason]}" for (each, reason), n in reasons.most_common() if each == level
            )
        print_text("\n".join(lines))
