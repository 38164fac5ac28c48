"""Compile our own templates to plainer Python. A page makes hundreds of calls, look-ups and escapes.

A team's overrides are compiled as Jinja always does.
"""

from __future__ import annotations

import re
from collections.abc import Callable, MutableMapping
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, nodes
from jinja2.compiler import CodeGenerator, Frame
from markupsafe import Markup, escape

TEMPLATES = Path(__file__).with_name("templates")
# `Markup`, for what is known to be a string.
safe: Callable[[str], Markup] = partial(str.__new__, Markup)
_has_special = re.compile("[&<>'\"]").search


def as_html(value: object) -> str:
    """`escape`, without a new object for text that needs none."""
    if type(value) is Markup or (type(value) is str and (value.isalnum() or not _has_special(value))):
        return value
    return escape(value)


class _Generator(CodeGenerator):
    """In our templates `a.b` is an attribute, a missing `else` gives "", and no call wants the context."""

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        self._is_ours = Path(self.filename or "").is_relative_to(TEMPLATES)
        super().visit_Template(node, frame)
        if self._is_ours:
            self.writeline(f"from {__name__} import as_html as escape")

    def write_commons(self) -> None:
        super().write_commons()
        if self._is_ours:
            self.writeline("resolve = context.resolve")

    def visit_Name(self, node: nodes.Name, frame: Frame) -> None:
        """A name is tested for a value where it is resolved, and not at each use."""
        if self._is_ours and node.ctx == "load":
            return self.write(frame.symbols.ref(node.name))
        return super().visit_Name(node, frame)

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        if not self._is_ours:
            return super().visit_Getattr(node, frame)
        self.visit(node.node, frame)
        return self.write(f".{node.attr}")

    def visit_CondExpr(self, node: nodes.CondExpr, frame: Frame) -> None:
        if self._is_ours and node.expr2 is None:
            node.expr2 = nodes.Const("")
        super().visit_CondExpr(node, frame)

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        if not self._is_ours or forward_caller or node.dyn_args or node.dyn_kwargs:
            return super().visit_Call(node, frame, forward_caller=forward_caller)
        self.visit(node.node, frame)
        self.write("(")
        for argument in (*node.args, *node.kwargs):
            self.visit(argument, frame)
            self.write(", ")
        return self.write(")")


class QuickEnvironment(Environment):
    code_generator_class = _Generator

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Each rendering copies these, which is slow for Jinja's ChainMap."""
        return {**self.globals, **(d or {})}
