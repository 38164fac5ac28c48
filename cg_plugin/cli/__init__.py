"""The `context-tree` command. Each subcommand has its own module, which is imported only when it is needed."""

from __future__ import annotations

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from cg_plugin.errors import UsageError
from cg_plugin.text import printable

COMMANDS = (
    "init",
    "import",
    "build",
    "serve",
    "check",
    "explain",
    "fix",
    "new",
    "set",
    "renumber",
    "verify",
    "diff",
    "search",
    "show",
    "tried",
    "export",
)


class _Commands(click.Group):
    """Loads subcommands on demand, and turns expected errors into a message and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # A module cannot be called `import`.
        module = "import_history" if cmd_name == "import" else cmd_name
        command: click.Command | None = (
            import_module(f"{__name__}.{module}").command if cmd_name in COMMANDS else None
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except (UsageError, OSError) as error:
            click.echo(printable(f"context-tree: {error}"), err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("context-tree: interrupted.", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mkdocs-context-tree", prog_name="context-tree")
def main() -> None:
    """Publish a Context Guard tree of bugs, todos and ideas, and check that it is consistent.

    If there is a mkdocs.yml in this folder or above it, the commands take the tree and the rules from it.
    The exit status is 0 on success, 1 if the tree is inconsistent, and 2 for a usage error or a missing tree.

    \b
    Examples:
      context-tree build content -o site
      context-tree check content
    """


def run() -> None:
    """Run the command line. This is the entry point of the console script.

    Garbage collection is turned off except for `serve`, because a command is short and keeps its objects to
    the end.
    """
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # Restart in UTF-8 mode, because under this locale Python cannot open a file with a Chinese name.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "cg_plugin", *sys.argv[1:]])
    if sys.argv[1:2] != ["serve"]:
        gc.disable()
    try:
        main(prog_name="context-tree")
    finally:
        gc.freeze()
