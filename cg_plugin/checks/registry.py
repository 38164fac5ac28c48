"""What a rule is: a function, with its name, severity, reason, remedy and example beside it."""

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
from cg_plugin.model import Attempt, Item, Problem, Tree
from cg_plugin.options import Options
from cg_plugin.proof.regression_tests import RegressionTests
from cg_plugin.setup import Setup
from cg_plugin.tree.references import ItemAttempt, References

Severity = Literal["error", "warning"]
_VERDICT = attrgetter("verdict")


class Example(NamedTuple):
    """An edit of the tree in `example.py`. A `good` of None adds the file, a `bad` of None deletes it."""

    path: str
    good: str | None
    bad: str | None
    # What else the example needs: "generated", "code_root", "config", "git", "since", to be saved as "cp1252",
    # or in a JUnit report "a failure" or "an empty report".
    needs: str = ""


@dataclass(frozen=True)
class Run:
    """What one run's rules share."""

    tree: Tree
    references: References
    history: History
    options: Options
    code_root: Path | None = None
    regression_tests: RegressionTests = field(default_factory=dict)
    # None for a tree that was loaded on its own.
    setup: Setup | None = None
    # Attempts that already have an error, by their item's path.
    faulted: dict[str, set[str]] = field(default_factory=dict)

    def seen_by_reader(self, rule_name: str) -> Sequence[Problem]:
        return self.tree.sources.problems.get(rule_name, [])

    @cached_property
    def disputed(self) -> list[ItemAttempt]:
        """The attempts that a status, a refuter or an event calls refuted. No other can contradict itself."""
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


def builtin(name: str, severity: Severity, remedy: str, example: Example) -> Callable[[Find], Rule]:
    """The function's docstring is the rule's reason, and `remedy` serves problems that bring none."""
    return lambda find: Rule(name, severity, inspect.getdoc(find) or "", remedy, example, find)


def from_reader(name: str, severity: Severity, reason: str, remedy: str, example: Example) -> Rule:
    """A rule whose problems only the reader can see."""
    return Rule(name, severity, reason, remedy, example, lambda run: run.seen_by_reader(name))


def per_disputed_attempt(judge: Callable[[Run, Item, Attempt], Problem | None]) -> Find:
    """Of the rules made with this, only the first that applies to an attempt reports."""

    def find(run: Run) -> Iterator[Problem]:
        for item, attempt in run.disputed:
            if (problem := judge(run, item, attempt)) and attempt.id not in run.faulted.get(item.path, ()):
                run.faulted.setdefault(item.path, set()).add(attempt.id)
                yield problem

    find.__doc__ = judge.__doc__
    return find


def rule(name: str, severity: Severity = "error") -> Callable[[Callable[[Tree], Iterable[Problem]]], Rule]:
    """Make a rule of your own from a function that takes the tree and yields problems."""
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name) or severity not in ("error", "warning"):
        raise ValueError("a rule needs a name like 'needs-test', and the severity 'error' or 'warning'")
    return lambda find: Rule(name, severity, inspect.getdoc(find) or "", "", None, lambda run: find(run.tree))
