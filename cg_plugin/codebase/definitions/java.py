"""List the definitions in a Java file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cg_plugin.codebase.definitions.definition import Definition, Kind
from cg_plugin.codebase.definitions.syntax_tree import define, field, find_definitions, unescape
from cg_plugin.codebase.file_roles import is_test_file

if TYPE_CHECKING:
    from tree_sitter import Node

_CLASSES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_METHODS = ("method_declaration", "constructor_declaration")
_PARAMETERISED = {"ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"}
_STRING = re.compile(r'"((?:\\.|[^"\\])*)"')


def parse(path: str, text: str) -> Iterator[Definition]:
    def read(node: Node, parent: Definition | None) -> Definition:
        name, annotations = field(node, "name"), _annotations(node)
        display_name = unescape("".join(_STRING.findall(annotations.get("DisplayName", ""))))
        if node.type in _CLASSES:
            bases = re.findall(r"extends\s+[\w.]*?(\w+)(?![\w.])", field(node, "superclass"))
            return define(node, name, "class", parent)._replace(display_name=display_name, bases=tuple(bases))
        is_parameterised = not _PARAMETERISED.isdisjoint(annotations)
        # JUnit 3 has no annotations, and finds tests by their names.
        has_test_name = name.startswith("test") and parent and parent.bases and is_test_file(path)
        kind: Kind = "test" if is_parameterised or "Test" in annotations or has_test_name else "function"
        definition = define(node, name, kind, parent)
        return definition._replace(display_name=display_name, is_parameterised=is_parameterised)

    return find_definitions("java", text, (*_CLASSES, *_METHODS), read)


def _annotations(declaration: Node) -> dict[str, str]:
    """Return the source of each annotation's arguments, by the annotation's simple name."""
    return {
        field(node, "name").rpartition(".")[2]: field(node, "arguments")
        for modifiers in declaration.children
        if modifiers.type == "modifiers"
        for node in modifiers.named_children
    }
