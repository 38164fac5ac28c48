"""List the definitions in a JavaScript or TypeScript file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cg_plugin.codebase.definitions.definition import COMPUTED, Definition, Kind
from cg_plugin.codebase.definitions.syntax_tree import define, field, find_definitions, source_of, unescape

if TYPE_CHECKING:
    from tree_sitter import Node

_CLASSES = ("class_declaration", "abstract_class_declaration")
_FUNCTIONS = ("function_declaration", "generator_function_declaration", "method_definition")
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
# The nodes that can give a name to a function, with their fields for the name and for the value.
_BINDINGS = {
    "variable_declarator": ("name", "value"),
    "field_definition": ("property", "value"),
    "public_field_definition": ("name", "value"),
    "pair": ("key", "value"),
    "assignment_expression": ("left", "right"),
}
_MODIFIERS = (
    r"(?:\.(?:each|for|skip|only|todo|concurrent|sequential|shuffle|serial|parallel"
    r"|failing|fails|fixme|skipIf|runIf))*"
)
_GROUP = re.compile(rf"(?:test\.)?[xf]?(?:describe|context|suite){_MODIFIERS}")
_TEST = re.compile(rf"[xf]?(?:it|test|specify){_MODIFIERS}")
# The placeholders that `.each` and `.for` fill in.
_PLACEHOLDER = re.compile(r"%[psdifjoOc#$%]|\$(?:#|\w+(?:\.\w+)*)")


def parse(path: str, text: str) -> Iterator[Definition]:
    is_typescript = path.endswith((".ts", ".mts", ".cts"))
    grammar = "tsx" if path.endswith(".tsx") else "typescript" if is_typescript else "javascript"
    return find_definitions(grammar, text, ("call_expression", *_CLASSES, *_FUNCTIONS, *_BINDINGS), _read)


def _read(node: Node, parent: Definition | None) -> Definition | None:
    if node.type == "call_expression":
        return _read_test_or_group(node, parent)
    if node.type in _BINDINGS:
        name, value = (node.child_by_field_name(each) for each in _BINDINGS[node.type])
        if not value or value.type not in _FUNCTION_VALUES:
            return None
        return define(node, source_of(name).strip("'\"").rpartition(".")[2], "function", parent)
    definition = define(node, field(node, "name"), "class" if node.type in _CLASSES else "function", parent)
    # TypeScript's grammar puts decorators before a method or an exported class, and not inside it.
    first = node
    while (previous := first.prev_named_sibling) and previous.type == "decorator":
        first = previous
    return definition._replace(first_line=first.start_point[0] + 1)


def _read_test_or_group(call: Node, parent: Definition | None) -> Definition | None:
    callee, argument_list = _callee(call), call.child_by_field_name("arguments")
    # In `test.each(table)(title, body)`, only the outer call defines a test.
    if not argument_list or (call.parent and call.parent.child_by_field_name("function") == call):
        return None
    arguments = [each for each in argument_list.named_children if each.type != "comment"]
    if len(arguments) < (1 if callee.endswith(".todo") else 2):
        return None
    is_subtest = parent is not None and parent.kind == "test" and callee.endswith(".test")
    kind: Kind = "test" if is_subtest or _TEST.fullmatch(callee) else "group"
    if kind == "group" and not _GROUP.fullmatch(callee):
        return None
    name, title = _title(arguments[0])
    if {"each", "for"}.intersection(callee.split(".")):
        title = _PLACEHOLDER.sub(lambda match: "%" if match[0] == "%%" else COMPUTED, title)
    return define(call, name, kind, parent)._replace(
        titles=(*(parent.titles if parent else ()), title), name_line=arguments[0].start_point[0] + 1
    )


def _callee(call: Node) -> str:
    """Return the dotted name of the function that is called, without the arguments of any call in between."""
    names = []
    node = call.child_by_field_name("function")
    while node and node.type in ("call_expression", "member_expression"):
        if node.type == "member_expression":
            names.append(field(node, "property"))
        node = node.child_by_field_name("object") or node.child_by_field_name("function")
    return ".".join([source_of(node), *reversed(names)]) if node and node.type == "identifier" else ""


def _title(node: Node) -> tuple[str, str]:
    """Return a title as it is written, and with `COMPUTED` in place of each expression."""
    written, title = "", ""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in ("string", "template_string") or field(node, "operator") == "+":
            pending += reversed(node.named_children)
        elif node.type in ("string_fragment", "escape_sequence"):
            written += source_of(node)
            title += source_of(node)
        elif node.type != "comment":
            written += source_of(node) if node.type == "template_substitution" else f"${{{source_of(node)}}}"
            title += COMPUTED
    return unescape(written), unescape(title)
