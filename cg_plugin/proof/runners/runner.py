"""What a test runner is given, and what it must provide."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.proof.finder import Location, TestFinder

# In the user's command, this stands for the cited test.
PLACEHOLDER = "{test}"


class Invocation(NamedTuple):
    arguments: list[str]
    # The environment variables to set, in addition to the user's own.
    variables: dict[str, str]


class Request(NamedTuple):
    """A request to run one cited test."""

    # The user's arguments for the runner, without the placeholder and the options that the runner replaces.
    arguments: list[str]
    test: CitedTest
    location: Location
    finder: TestFinder
    # An empty folder for the report.
    reports: Path


class RunnerType(NamedTuple):
    name: str
    # Matches the start of a command that runs it. The program is given without its folder, and words are joined
    # by spaces.
    command: str
    # Returns the arguments that follow that start.
    select: Callable[[Request], Invocation]
    # The options that `select` sets itself. Each takes a value. They are removed from the user's command.
    replaced_options: Sequence[str] = ()
    # Whether the runner reports every test that it runs. If it does, a test that is in no report did not run.
    writes_report: bool = True


def as_operand(path: str) -> str:
    """Return a relative path in a form that no program reads as an option or as a file of arguments."""
    return path if re.match(r"\w", path) else f"./{path}"


def as_pattern(text: str) -> str:
    """Return a regular expression for JavaScript or Go that matches the text, with a dot for each punctuation mark.

    No punctuation from a title then reaches the shell that a package manager starts. Escaping would not work,
    because pnpm doubles backslashes.
    """
    return re.sub(r"[^\w \x80-\U0010ffff]", ".", text)


def with_options(arguments: Sequence[str], *options: str) -> list[str]:
    """Add options after the user's own, so that they take precedence, but before any `--`."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return [*arguments[:end], *options, *arguments[end:]]
