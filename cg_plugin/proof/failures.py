"""Read a test's failure: its one-line message, its location, and any name that it says is missing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

# A value of one of these types has the wrong type. No fix gives such a type a new attribute.
_BUILTIN_TYPES = "NoneType|bool|int|float|str|bytes|list|tuple|dict|set|function"
# Errors about a name that does not exist. Group 1 is the name, which may be dotted or a path.
_MISSING_NAMES = (
    # Python
    r"(?:module '[^']+'|type object '\w+'|>) has no attribute '(\w+)'",
    rf"'(?!(?:{_BUILTIN_TYPES})')[\w.]+' object has no attribute '(\w+)'",
    r"(?m)AttributeError(?:: |\(')(\w+)(?:$|')",
    r"does not have the attribute '(\w+)'",
    r"(?:cannot import name|No module named|unexpected keyword argument) \\?'([\w.]+)",
    r"fixture '(\w+)' not found",
    r"False = hasattr\(.*, '(\w+)'\)",
    # JavaScript and TypeScript
    r"([\w$]+)\)? is not a (?:function|constructor)",
    r"""(?:export named|Named export|exported member(?: named)?|Property) ['"]([^'"]+)""",
    r"""Cannot find (?:module|package) ['"]([^'"]+)""",
    r"""Failed to (?:resolve import|load url) "?([^\s"]+)""",
    # Go
    r"undefined: ([\w.]+)",
    r"(?:no field or method|unknown field) (\w+)",
    # Java
    r"symbol *: +(?:method|class|variable) (\w+)",
    r"package ([\w.]+) does not exist",
    r"NoSuch(?:Method|Field)(?:Error|Exception): (?:'?\S+ )?([\w.$]+)",
)
# These errors are raised in the file that uses the name.
_UNDEFINED_NAME = r"name '(\w+)' is not defined|ReferenceError: ([\w$]+) is not defined"
# Errors about a call that does not fit the function's parameters. Group 1 is the function.
_WRONG_CALLS = (
    r"(\w+)\(\) (?:takes .*positional arguments? but|takes no arguments|missing \d+ required|got multiple values)",
    r"(?:too many|not enough) arguments in call to ([\w.]+)",
    r"(?:method|constructor) (\w+) in .* cannot be applied",
    r"no suitable (?:method|constructor) found for (\w+)",
)
_FRAME = re.compile(r"""File "([^"]+)", line (\d+)|([^\s:()"'<>]+\.\w+):\[?(\d+)""")
_ERROR_LINE = re.compile(r"(?m)^(?:E +)?(\s*[\w.]*(?:Error|Exception)\b.*)")
_ASSERTED_VALUE = re.compile(r"(?i)(?:expected|received|actual|error)\b.*:")


class MissingNames(NamedTuple):
    """What a failure says does not exist."""

    names: set[str]
    # Names that the file in which the failure was raised does not define.
    undefined: set[str]
    # Functions that do not take the arguments that they were given.
    functions: set[str]

    def __bool__(self) -> bool:
        return any(self)


def missing_names(text: str) -> MissingNames:
    def found(patterns: Iterable[str]) -> set[str]:
        names = (match[match.lastindex or 0] for each in patterns for match in re.finditer(each, text))
        return {re.split(r"[./]", re.sub(r"\.[cm]?[jt]sx?$", "", name))[-1] for name in names} - {""}

    return MissingNames(found(_MISSING_NAMES), found([_UNDEFINED_NAME]), found(_WRONG_CALLS))


def failure_line(message: str) -> str:
    """Return the part of a failure's message that says what went wrong, as one line."""
    first, *rest = [line.strip() for line in message.splitlines() if line.strip()] or [""]
    # Jest and testify give the values on lines of their own, and Node.js after a colon.
    values = [line for line in rest if _ASSERTED_VALUE.match(line)] or (
        rest[:1] if first.endswith(":") else []
    )
    return " ".join([first, *values[:3]])


def error_in_output(output: str) -> str:
    """Return the last line of a run's output that looks like an error, or "" if there is none."""
    errors = _ERROR_LINE.findall(output)
    return str(errors[-1]).strip() if errors else ""


def failure_location(details: str, code_root: Path, known_files: Iterable[str]) -> str:
    """Return the innermost `path:line` of a traceback that is in the project, or "" if there is none.

    Java and Go give only a file's name, which is looked up among `known_files`.
    """
    by_name = {PurePosixPath(path).name: path for path in known_files}

    def frames() -> Iterator[tuple[str, str]]:
        for match in _FRAME.finditer(details):
            path = (match[1] or match[3]).replace("\\", "/").removeprefix("./")
            is_in_project = not path.startswith(("/", "..")) and "node_modules/" not in path
            if is_in_project and len(path) < 250 and (code_root / path).is_file():
                yield path, match[2] or match[4]
            elif path in by_name:
                yield by_name[path], match[4] or match[2]

    found = list(frames())
    if not found:
        return ""
    # Python prints the innermost frame last, and other languages print it first.
    return ":".join(found[-1] if found[-1][0].endswith(".py") else found[0])
