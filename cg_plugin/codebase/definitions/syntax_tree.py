"""Find definitions in a tree-sitter syntax tree. The parser and its grammars are imported on first use."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from cg_plugin.codebase.definitions.definition import Definition, Kind

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query

# The module and the function that provide each grammar.
_GRAMMARS = {
    "go": ("tree_sitter_go", "language"),
    "java": ("tree_sitter_java", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
}
_ESCAPE = re.compile(
    r"\\(?:u\{(10[0-9a-f]{4}|[0-9a-f]{1,5})\}|u([0-9a-f]{4})|x([0-9a-f]{2})|(.))", re.I | re.S
)
_CONTROL_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}


@cache
def _load(grammar: str, node_types: tuple[str, ...]) -> tuple[Language, Query]:
    from tree_sitter import Language, Query

    module, function = _GRAMMARS[grammar]
    language = Language(getattr(import_module(module), function)())
    patterns = " ".join(f"({each})" for each in node_types if language.id_for_node_kind(each, True))
    return language, Query(language, f"[{patterns}] @node")


def find_definitions(
    grammar: str,
    text: str,
    node_types: tuple[str, ...],
    read: Callable[[Node, Definition | None], Definition | None],
) -> Iterator[Definition]:
    """Call `read` with each node of these types and its enclosing definition, and yield what it returns."""
    from tree_sitter import Parser, QueryCursor

    language, query = _load(grammar, node_types)
    tree = Parser(language).parse(text.encode(errors="replace"))
    nodes = QueryCursor(query).captures(tree.root_node).get("node", [])
    enclosing: list[tuple[int, Definition]] = []
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        while enclosing and enclosing[-1][0] <= node.start_byte:
            enclosing.pop()
        if definition := read(node, enclosing[-1][1] if enclosing else None):
            enclosing.append((node.end_byte, definition))
            yield definition


def define(node: Node, name: str, kind: Kind, parent: Definition | None) -> Definition:
    """Return the definition that spans a node."""
    name_node = node.child_by_field_name("name") or node
    return Definition(
        (*(parent.names if parent else ()), name),
        kind,
        first_line=node.start_point[0] + 1,
        last_line=node.end_point[0] + 1,
        name_line=name_node.start_point[0] + 1,
    )


def source_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, name: str) -> str:
    """Return the source of a node's field, or "" if it has none."""
    return source_of(node.child_by_field_name(name))


def unescape(literal: str) -> str:
    """Replace the escape sequences in the text of a JavaScript or Java string."""

    def replace(match: re.Match[str]) -> str:
        digits = match[1] or match[2] or match[3]
        return chr(int(digits, 16)) if digits else _CONTROL_CHARACTERS.get(match[4], match[4])

    # Both languages write a character outside the basic plane as a surrogate pair.
    return _ESCAPE.sub(replace, literal).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
