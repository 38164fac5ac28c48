"""List the definitions in a Go file. A method is named after its receiver's type, and subtests are not listed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cg_plugin.codebase.definitions.definition import Definition
from cg_plugin.codebase.definitions.syntax_tree import define, field, find_definitions

if TYPE_CHECKING:
    from tree_sitter import Node

_TEST_NAME = re.compile(r"(?!TestMain$)(?:Test|Fuzz|Example)(?![a-z])")
_RECEIVER_TYPE = re.compile(r"(\w+)(?:\[.*\])?\s*\)$")


def parse(path: str, text: str) -> Iterator[Definition]:
    def read(node: Node, parent: Definition | None) -> Definition:
        name = field(node, "name")
        if node.type == "type_spec":
            return define(node, name, "class", parent)
        is_test = path.endswith("_test.go") and _TEST_NAME.match(name)
        definition = define(node, name, "test" if is_test else "function", parent)
        receiver = _RECEIVER_TYPE.search(field(node, "receiver"))
        return definition._replace(names=(receiver[1], name)) if receiver else definition

    return find_definitions("go", text, ("function_declaration", "method_declaration", "type_spec"), read)
