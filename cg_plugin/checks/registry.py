"""Define rules. A rule is a function with a name, a severity, a reason, a remedy and an example."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Literal, NamedTuple

from cg_plugin.history import History
from cg_plugin.messages import Message
from cg_plugin.model import Attempt, Item, Problem, Tree
from cg_plugin.options import Options
from cg_plugin.proof.levels import Proofs
from cg_plugin.proof.regression_tests import RegressionTests
from cg_plugin.setup import Setup
from cg_plugin.tree.references import ItemAttempt, References

Severity = Literal["error", "warning"]
_VERDICT = attrgetter("verdict")


class Example(NamedTuple):
    """An edit of the tree in `example.py` that triggers a rule.

    The edit replaces `good` with `bad`. It adds the file if `good` is None, and deletes it if `bad` is None.
    """

    path: str
    good: str | None
    bad: str | None
    # What else the example needs: "generated", "code_root", "config", "git" or "since"; "cp1252" for a file
    # in that encoding; or "a failure" or "an empty report" for a JUnit report.
    needs: str = ""


@dataclass(frozen=True)
class Run:
    """The inputs and the state that all rules share while one tree is checked."""

    tree: Tree
    references: References
    history: History
    options: Options
    code_root: Path | None = None
    regression_tests: RegressionTests = field(default_factory=dict)
    proofs: Proofs = field(default_factory=Proofs)
    # None for a tree from load_tree(), which has no configuration.
    setup: Setup | None = None
    # The ids of attempts that already have an error, by their item's path.
    reported_attempts: dict[str, set[str]] = field(default_factory=dict)

    def parser_problems(self, rule_name: str) -> Sequence[Problem]:
        return self.tree.sources.problems.get(rule_name, [])

    @cached_property
    def disputed(self) -> list[ItemAttempt]:
        """The attempts that are refuted according to their status, their `RefutedBy` or an event.

        Only these attempts can contradict themselves.
        """
        return [
            (item, attempt)
            for item, attempt in self.tree.attempts()
            if attempt.status == "Refuted" or attempt.refuters or "Refuted" in map(_VERDICT, attempt.events)
        ]


Find = Callable[[Run], Iterable[Problem]]


@dataclass(frozen=True)
class Rule:
    name: str
    severity: Severity
    reason: str
    remedy: str
    example: Example | None
    find: Find


def rules_in(namespace: dict[str, object]) -> list[Rule]:
    return [value for value in namespace.values() if isinstance(value, Rule)]


def builtin(name: str, severity: Severity, remedy: Message, example: Example) -> Callable[[Find], Rule]:
    """Return a decorator that turns a function into a built-in rule.

    The function's docstring is the rule's reason. `remedy` is used for problems that have none of their own.
    """
    return lambda find: Rule(name, severity, inspect.getdoc(find) or "", remedy, example, find)


def parser_rule(name: str, severity: Severity, reason: str, remedy: Message, example: Example) -> Rule:
    """Return a rule that reports the problems that were recorded under its name while the tree was parsed."""
    return Rule(name, severity, reason, remedy, example, lambda run: run.parser_problems(name))


def per_disputed_attempt(check_attempt: Callable[[Run, Item, Attempt], Problem | None]) -> Find:
    """Apply a check to each disputed attempt.

    Among the rules that use this decorator, only the first that finds a problem in an attempt reports it.
    """

    def find(run: Run) -> Iterator[Problem]:
        for item, attempt in run.disputed:
            problem = check_attempt(run, item, attempt)
            if problem and attempt.id not in run.reported_attempts.get(item.path, ()):
                run.reported_attempts.setdefault(item.path, set()).add(attempt.id)
                yield problem

    find.__doc__ = check_attempt.__doc__
    return find


def rule(name: str, severity: Severity = "error") -> Callable[[Callable[[Tree], Iterable[Problem]]], Rule]:
    """Make a custom rule from a function that takes the tree and yields problems."""
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name) or severity not in ("error", "warning"):
        raise ValueError("a rule needs a name like 'needs-test', and the severity 'error' or 'warning'")
    return lambda find: Rule(name, severity, inspect.getdoc(find) or "", "", None, lambda run: find(run.tree))
