"""Load and run custom rules. An exception in one becomes a usage error instead of a traceback."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from cg_plugin.checks.registry import Rule, Run, rules_in
from cg_plugin.errors import UsageError
from cg_plugin.model import Location, Problem


def load_rules(path: Path) -> list[Rule]:
    from runpy import run_path

    try:
        defined = rules_in(run_path(str(path)))
    except Exception as error:
        raise _usage_error(f"Cannot load the rules in {path}", error) from None
    if not defined:
        raise UsageError(f"{path} defines no rule. Put @rule('a-name') on a function.")
    return defined


def run_custom_rule(rule: Rule, run: Run) -> Iterator[Problem]:
    try:
        for problem in rule.find(run) or ():
            if not isinstance(problem, Problem) or not isinstance(problem.at, Location):
                raise TypeError("a rule should yield Problem(location, message)")
            yield problem
    except Exception as error:
        raise _usage_error(f"The rule '{rule.name}' failed", error) from None


def _usage_error(what: str, error: Exception) -> UsageError:
    from traceback import extract_tb

    # The first frame outside this package is in the user's file.
    internal = (str(Path(__file__).parents[1]), "<")
    frames = (frame for frame in extract_tb(error.__traceback__) if not frame.filename.startswith(internal))
    place = next(
        (f" at {frame.filename}:{frame.lineno}" for frame in frames if "runpy" not in frame.filename), ""
    )
    return UsageError(f"{what}{place}: {type(error).__name__}: {error}")
