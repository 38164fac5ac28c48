"""Run a command in a process that is forked from a prepared one.

Importing modules and compiling templates take most of the time of a small build, and are done only once this way.
"""

import multiprocessing
import os
import sys
import tempfile
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

COMMANDS = {"context-tree": ("cg_plugin.cli", "run"), "mkdocs": ("mkdocs.__main__", "cli")}
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        *(
            "cg_plugin.cli.build",
            "cg_plugin.plugin",
            "cg_plugin.host.standalone",
            "cg_plugin.markdown.parser",
        ),
        *("mkdocs.__main__", "mkdocs.commands.build", "mkdocs.commands.serve", __name__, "tests.warm"),
    ]
)


@contextmanager
def started(program, arguments, cwd, log, **variables):
    """Yield the process of a command that prints to the file `log`, and kill the process afterwards."""
    Path(log).write_bytes(b"")
    given = (
        program,
        list(map(str, arguments)),
        os.path.abspath(cwd),
        os.environ | variables,
        os.path.abspath(log),
    )
    process = _CONTEXT.Process(target=_run, args=given)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


def forked(program, arguments, cwd, **variables):
    """Return the command's exit status and all that it printed."""
    with (
        tempfile.NamedTemporaryFile() as output,
        started(program, arguments, cwd, output.name, **variables) as process,
    ):
        process.join(200)
        return process.exitcode, output.read().decode()


def _run(program, arguments, cwd, environment, output):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    handle = os.open(output, os.O_WRONLY | os.O_APPEND)
    os.dup2(handle, 1)
    os.dup2(handle, 2)
    sys.argv = [program, *arguments]
    module, name = COMMANDS[program]
    getattr(import_module(module), name)()
