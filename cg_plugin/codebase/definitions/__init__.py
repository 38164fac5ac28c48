"""List the functions, classes and tests that a Python, JavaScript, TypeScript, Go or Java file defines."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable

from cg_plugin.codebase.definitions import go, java, javascript, python
from cg_plugin.codebase.definitions.definition import COMPUTED, Definition
from cg_plugin.codebase.file_roles import JAVASCRIPT

__all__ = ["COMPUTED", "Definition", "can_parse", "list_definitions"]

_PARSERS: dict[str, Callable[[str, str], Iterable[Definition]]] = {
    ".py": python.parse,
    ".go": go.parse,
    ".java": java.parse,
    **dict.fromkeys(JAVASCRIPT, javascript.parse),
}


def can_parse(path: str) -> bool:
    """Return whether there is a parser for the file's language."""
    return posixpath.splitext(path)[1] in _PARSERS


def list_definitions(path: str, text: str) -> list[Definition]:
    """Return the file's definitions in source order, or none if its language has no parser.

    If the source has syntax errors, the definitions that can still be recognised are returned.
    """
    if not can_parse(path):
        return []
    definitions = list(_PARSERS[posixpath.splitext(path)[1]](path, text))
    around_tests = {
        each.names[:end] for each in definitions if each.kind == "test" for end in range(1, len(each.names))
    }
    return [
        each._replace(kind="group") if each.kind == "class" and each.names in around_tests else each
        for each in definitions
    ]
