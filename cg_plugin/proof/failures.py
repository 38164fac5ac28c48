"""Read a test's failure: its one-line message, its location, and any name that it says is missing."""

from __future__ import annotations

import os
import posixpath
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
# Go and the Java compiler start a message with its location, and testify adds the stack.
_LEADING_LOCATION = re.compile(r"\A\S+\.(?:go|java):[\d:,\[\]]+\s*(?:Error Trace:[\s\S]*?\n\s*Error:)?")
# A line that gives one side of a comparison, or the cause of the failure.
_LABELLED_VALUE = re.compile(
    r"(?i)\(?(?:expect\w*|received|actual|got|want|but|to|instead|error|symbol)\b.*:"
)
# The heading of a diff, such as `- Expected  - 1`, `+ actual - expected` or `(-want +got)`.
_DIFF_LEGEND = re.compile(r"(?im)(?:^[-+] (?:expected|received|actual|snapshot)\b.*\n)+|\(-\w+,? \+\w+\)")
_MAX_DETAILS = 4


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
    lines = (" ".join(line.split()) for line in _LEADING_LOCATION.sub("", message).splitlines())
    text = "\n".join(filter(None, lines))
    if diffs := _DIFF_LEGEND.split(text)[1:]:
        first, details = text.partition("\n")[0], re.findall(r"(?m)^[-+].*", diffs[0])
    else:
        # A line that ends with a colon has its value on the next line.
        first, *rest = text.replace(":\n", ": ").split("\n")
        details = list(filter(_LABELLED_VALUE.match, rest))
    return " ".join([first, *details[:_MAX_DETAILS]])


def error_in_output(output: str) -> str:
    """Return the last line of a run's output that looks like an error, or "" if there is none."""
    errors = _ERROR_LINE.findall(output)
    return str(errors[-1]).strip() if errors else ""


def failure_location(details: str, code_root: Path, test_file: str, changed_files: Iterable[str]) -> str:
    """Return the innermost `path:line` of a traceback that is in the project, or "" if there is none.

    Java and Go give only a file's name, which is looked up beside the test and among the changed files.
    """
    changed = {PurePosixPath(path).name: path for path in changed_files}

    def candidates(path: str) -> list[str]:
        if path.endswith((".go", ".java", ".kt", ".groovy", ".scala")) and "/" not in path:
            return [posixpath.join(posixpath.dirname(test_file), path), changed.get(path, path)]
        is_outside = path.startswith(("/", "..")) or "node_modules/" in path
        return [] if is_outside else [path]

    def frames() -> Iterator[tuple[str, str]]:
        for match in _FRAME.finditer(details):
            paths = candidates((match[1] or match[3]).replace("\\", "/").removeprefix("./"))
            if path := next((each for each in paths if os.path.isfile(code_root / each)), None):
                yield path, match[2] or match[4]

    found = list(frames())
    if not found:
        return ""
    # Python prints the innermost frame last, and other languages print it first.
    return ":".join(found[-1] if found[-1][0].endswith(".py") else found[0])
