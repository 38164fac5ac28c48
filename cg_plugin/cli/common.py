"""Options, input and output that several commands share."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

import click

from cg_plugin.checks.formats import as_text
from cg_plugin.checks.report import Report
from cg_plugin.files.decode import decode
from cg_plugin.files.limits import RefusedError
from cg_plugin.text import printable

_F = TypeVar("_F", bound=Callable[..., Any])
_config_option = click.option(
    "-f", "--config-file", metavar="FILE", help="The mkdocs.yml to take options from. Default: the nearest."
)


def tree_argument(function: _F) -> _F:
    """Add the optional TREE argument and --config-file to a command."""
    return click.argument("tree", required=False)(_config_option(function))


def tree_option(function: _F) -> _F:
    """Add --tree and --config-file to a command that has other positional arguments."""
    option = click.option(
        "--tree",
        metavar="TREE",
        help="The tree's folder. Default: the trees in mkdocs.yml, or the tree below the current folder.",
    )
    return option(_config_option(function))


def language_option(function: _F) -> _F:
    return click.option("--lang", type=click.Choice(["en", "zh"]), help="The language. Default: the tree's.")(
        function
    )


def junit_option(function: _F) -> _F:
    """Add --junit to a command. Its value is a list of absolute paths, or None if the flag is not given."""

    def absolute_paths(
        context: click.Context, option: click.Parameter, paths: Sequence[str]
    ) -> list[str] | None:
        return [os.path.abspath(path) for path in paths if path] if paths else None

    return click.option(
        "--junit",
        metavar="FILE",
        multiple=True,
        callback=absolute_paths,
        help='A JUnit report with the results of the cited tests, or "" for none. Can be repeated.',
    )(function)


def fail_on_option(function: _F) -> _F:
    return click.option(
        "--fail-on",
        type=click.Choice(["error", "warning", "never"]),
        help="The lowest severity that gives exit status 1.",
    )(function)


def print_text(text: str) -> None:
    """Print text with its control characters escaped, so that a record cannot control the terminal."""
    click.echo(printable(text))


def print_reports(reports: Sequence[Report]) -> None:
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def paint(text: str, colour: str) -> str:
        return click.style(text, fg=colour, bold=True) if coloured else text

    click.echo(as_text(reports, paint))


def exit_with(reports: Sequence[Report]) -> NoReturn:
    """Exit with status 1 if any report failed, and otherwise with 0."""
    raise SystemExit(int(any(report.failed for report in reports)))


def standard_input() -> str:
    """Read standard input as text. Invalid bytes are tolerated, because a failing program may print anything."""
    data = sys.stdin.buffer.read()
    try:
        return decode(data, None).text
    except RefusedError:
        return data.decode(errors="replace").replace("\0", "")
