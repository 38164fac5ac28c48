"""The user's test command: read it, put a cited test into it safely, and run it."""

from __future__ import annotations

import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path

from cg_plugin.errors import UsageError
from cg_plugin.proof.runners import PLACEHOLDER
from cg_plugin.signals import uninterrupted

_SHELL_OPERATORS = {"&&", "||", "|", ";", "&", ">", ">>", "<", ">&"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*")
# A word of a command that only starts another, such as `timeout 5` or `env A=1`.
_WRAPPER_WORD = re.compile(
    r"(?:.*/)?(?:env|timeout|nice|time|nohup|exec|sudo|xargs|command)|-.*|[\d.]+[smh]?|\w+=.*"
)
# A shell script that takes its arguments for a command.
_RUNS_ITS_ARGUMENTS = re.compile(r"""(?:^|[;&|]|\bexec|\beval) *"?\$\{?[0-9@*]""")
# Characters that have no special meaning in any shell, apart from matching file names.
_SHELL_SAFE = re.compile(r"[\w./:#@=+,\[\]-]+")
# Programs that take code as an argument, each with the options that announce it. None means any argument.
_RUNS_CODE = {
    r"(?:ba|da|z|k|c|tc|fi|a)?sh|su|flock|script": r"-[a-z]*c[a-z]*|--command",
    r"python[\d.]*|py|npx|npm": r"-[A-Za-z]*c|--call",
    r"node|bun|deno|perl|ruby|php": r"-[A-Za-z]*[eEpr]|--eval|--print|eval",
    r"cmd": r"/[cCkK]",
    r"env": r"-S|--split-string",
    r"eval|ssh|watch|pwsh|powershell": None,
}


class CannotRunError(UsageError):
    """The test command could not start, or did not finish. That says nothing about a fix."""

    def __init__(self, reason: str, message: str, output: str = "") -> None:
        super().__init__(message)
        self.reason, self.output = reason, output


def read_command(written: str | Sequence[str]) -> list[str]:
    """Return the arguments of a command as the user wrote it. Refuse one that would run a record's text."""
    if isinstance(written, str):
        lexer = shlex.shlex(written, posix=True, punctuation_chars=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        needs_shell = "\n" in written.strip() or _SHELL_OPERATORS.intersection(lexer)
        written = ["sh", "-c", written] if needs_shell else shlex.split(written)
    command = ["env", *written] if _ASSIGNMENT.fullmatch(written[0]) else list(written)
    for position, argument in enumerate(command):
        if argument.strip() == PLACEHOLDER and _would_be_run(command[:position]):
            raise UsageError(
                f"This command would run {PLACEHOLDER} itself, and a record's text is never run. "
                f"Give {PLACEHOLDER} to a test runner as an argument."
            )
    return command


def _would_be_run(before: Sequence[str]) -> bool:
    """Return whether an argument that follows these would be the program, or code for an interpreter."""
    if all(_WRAPPER_WORD.fullmatch(word) for word in before) or any(map(_RUNS_ITS_ARGUMENTS.search, before)):
        return True
    for position, word in enumerate(before):
        program, rest = Path(word).name.removesuffix(".exe"), before[position + 1 :]
        for name, option in _RUNS_CODE.items():
            if re.fullmatch(name, program) and _takes_next_argument_as_code(option, rest):
                return True
    return False


def _takes_next_argument_as_code(option: str | None, arguments: Sequence[str]) -> bool:
    if option is None:
        return True
    for position, argument in enumerate(arguments):
        if re.fullmatch(option, argument):
            # The code is the first word that is neither an option nor the value of `-o`.
            rest = arguments[position:]
            return all(
                word[:1] in "-+" or re.fullmatch(r"[-+][a-z]*[oO]", previous)
                for previous, word in pairwise(rest)
            )
    return False


def fill_placeholder(command: Sequence[str], test: str) -> list[str]:
    """Replace the placeholder with a test as it is cited.

    The text comes from a record and is untrusted. It is safe as a whole argument, but a shell may interpret it
    inside another argument.
    """
    is_inside = any(PLACEHOLDER in argument and argument != PLACEHOLDER for argument in command)
    if is_inside and not _SHELL_SAFE.fullmatch(test):
        raise CannotRunError(
            "cannot-start",
            f"The test '{test}' has characters that a shell would read. Give {PLACEHOLDER} as an argument of its own.",
        )
    return [argument.replace(PLACEHOLDER, test) for argument in command]


def execute(
    arguments: Sequence[str], folder: Path, variables: Mapping[str, str], output: Path, timeout: float
) -> int:
    """Run a command and return its exit status. Every process that it started has ended when this returns."""
    with output.open("wb") as stream, ExitStack() as running:
        try:
            with uninterrupted():
                process = subprocess.Popen(
                    arguments,
                    cwd=folder,
                    env=variables,
                    stdin=subprocess.DEVNULL,
                    stdout=stream,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                )
                running.callback(_kill_process_group, process)
        except OSError as error:
            raise CannotRunError(
                "cannot-start", f"'{arguments[0]}' cannot start: {error.strerror}."
            ) from None
        try:
            return process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise CannotRunError("timeout", f"The test ran for over {timeout:g} seconds.") from None


def _kill_process_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
