"""List the definitions in a Python file."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator

from cg_plugin.codebase.definitions.definition import Definition, Kind

_HEADER = re.compile(r"\s*(?:async +)?(def|class) +(\w+)")
# The attributes of a statement that hold other statements, in the order of the source.
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


def parse(path: str, text: str) -> list[Definition]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(_walk(ast.parse(text), None))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _scan_lines(text)


def _walk(scope: ast.AST, parent: Definition | None) -> Iterator[Definition]:
    for node in (each for block in _BLOCKS for each in getattr(scope, block, ())):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            bases = node.bases if isinstance(node, ast.ClassDef) else []
            definition = Definition(
                (*(parent.names if parent else ()), node.name),
                _kind(node.name, isinstance(node, ast.ClassDef), parent),
                first_line=node.decorator_list[0].lineno if node.decorator_list else node.lineno,
                last_line=node.end_lineno or node.lineno,
                name_line=node.lineno,
                bases=tuple(ast.unparse(each).partition("[")[0].rpartition(".")[2] for each in bases),
            )
            yield definition
            yield from _walk(node, definition)
        else:
            yield from _walk(node, parent)


def _kind(name: str, is_class: bool, parent: Definition | None) -> Kind:
    can_be_collected = parent is None or parent.kind in ("class", "group")
    if is_class:
        return "group" if can_be_collected and name.startswith("Test") else "class"
    return "test" if can_be_collected and name.startswith("test") else "function"


def _scan_lines(text: str) -> list[Definition]:
    """Find definitions by their indentation, in a file that is invalid or needs a newer version of Python."""
    definitions: list[Definition] = []
    # The indentation of each enclosing definition, and its position in `definitions`.
    enclosing: list[tuple[int, int]] = []
    first_decorator = None
    for number, line in enumerate(text.split("\n"), 1):
        code = line.lstrip()
        if not code or code.startswith("#"):
            continue
        indentation = len(line) - len(code)
        if not code.startswith(")"):
            enclosing = [each for each in enclosing if each[0] < indentation]
        for _, position in enclosing:
            definitions[position] = definitions[position]._replace(last_line=number)
        if code.startswith("@"):
            first_decorator = first_decorator or number
        elif header := _HEADER.match(line):
            parent = definitions[enclosing[-1][1]] if enclosing else None
            names = (*(parent.names if parent else ()), header[2])
            kind = _kind(header[2], header[1] == "class", parent)
            enclosing.append((indentation, len(definitions)))
            definitions.append(Definition(names, kind, first_decorator or number, number, number))
            first_decorator = None
    return definitions
