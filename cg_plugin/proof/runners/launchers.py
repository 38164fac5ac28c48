"""Look past the programs that only start another one, such as `env`, `uv run`, `npx` and `npm test`."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# Each pattern matches the words before the program that is started. Launchers that pass their arguments to a shell
# or to another machine are left out on purpose.
_OPTION = r"(?:-(?!c |-call\b|-shell-mode\b|S|-split-string\b)\S* )"
_PACKAGE_MANAGER = r"(npm|pnpm|yarn) (?:(?:--prefix|--dir|--cwd|-C)[ =](\S+) |--silent |-s )*"
_UV_OPTIONS = "with|with-editable|with-requirements|extra|group|python|project|package|env-file|from"
_LAUNCHERS = (
    rf"(?:env|cross-env) (?:-u \S+ |(?!-C|--chdir){_OPTION})*",
    r"\w+=\S* ",
    r"timeout (?:-[ks] \S+ |-\S+ )*[\d.]+[smhd]? ",
    r"(?:nice|time|xvfb-run|c8|nyc) (?:-\S+ )*",
    rf"(?:uv run|uvx) (?:(?:--(?:{_UV_OPTIONS})|-p) \S+ |(?!--directory){_OPTION})*",
    r"(?:poetry|pdm|pipenv|hatch|rye) run ",
    r"(?:python[\d.]*|pypy[\d.]*|py|coverage run) (?:-[WX] \S+ |-(?![cm] )\S+ )*-m ",
    rf"(?:npx|pnpx|bunx|npm exec) (?:(?:-p|--package) \S+ |{_OPTION})*",
    r"(?:pnpm|yarn) (?:(?:--filter|-F|--dir|-C|--cwd|workspace)[ =]\S+ |--silent |-s )*(?:exec |run )?",
    r"node (?:(?:-r|--require|--import) \S+ |-(?![ep] |-eval|-print)\S+ )*",
)
_SCRIPT = re.compile(rf"{_PACKAGE_MANAGER}(?:run |run-script )?(?:--silent |-s )*([\w:.-]+) ")
_SHELL_SYNTAX = re.compile(r"[&|;<>`$()#\n]")


class Script(NamedTuple):
    """A call of a script in package.json."""

    # The number of words in the call, up to the script's name.
    length: int
    # Those words, in a form that passes further arguments on to the script.
    call: list[str]
    # The script's own words, or none if it needs a shell for more than quotes, variables and file patterns.
    words: list[str]


def match_start(pattern: str | re.Pattern[str], command: Sequence[str]) -> re.Match[str] | None:
    """Match a pattern against a command's words, with a space after each and the program's bare name first."""
    words = [re.sub(r"\s", "\0", word) for word in command]
    if words and not re.match(r"\w+=", words[0]):
        words[0] = re.sub(r"^.*[/\\]|\.(?:exe|cmd|bat|[cm]?js)$", "", words[0])
    return re.match(pattern, "".join(f"{word} " for word in words))


def launcher_length(command: Sequence[str]) -> int:
    """Return the number of words in the launcher that a command starts with, or 0 if there is none."""
    matches = (match_start(pattern, command) for pattern in _LAUNCHERS)
    return next((match[0].count(" ") for match in matches if match), 0)


def read_script(command: Sequence[str], folder: Path) -> Script | None:
    """Return the script that a command such as `npm test` runs, or None if it runs none."""
    if call := match_start(_SCRIPT, command):
        name = "test" if (call[1], call[3]) == ("npm", "t") else call[3]
        with suppress(OSError, ValueError, LookupError, TypeError):
            package = folder / (call[2] or "").replace("\0", " ") / "package.json"
            text = json.loads(package.read_bytes())["scripts"][name]
            length = call[0].count(" ")
            words = list(command[:length])
            # `pnpm test` takes every option as its own, but `pnpm run test` does not.
            if call[1] == "pnpm" and not {"run", "run-script"}.intersection(words):
                words.insert(-1, "run")
            return Script(length, words, [] if _SHELL_SYNTAX.search(text) else shlex.split(text))
    return None
