"""Read, check and publish Context Guard trees. This module is the whole public API."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cg_plugin.checks import check as check
    from cg_plugin.checks.finding import Finding as Finding
    from cg_plugin.checks.registry import rule as rule
    from cg_plugin.errors import UsageError as UsageError
    from cg_plugin.host.current_build import current_tree as current_tree
    from cg_plugin.host.current_build import page_path as page_path
    from cg_plugin.model import Attempt as Attempt
    from cg_plugin.model import CodeRef as CodeRef
    from cg_plugin.model import Event as Event
    from cg_plugin.model import Item as Item
    from cg_plugin.model import Location as Location
    from cg_plugin.model import Node as Node
    from cg_plugin.model import Problem as Problem
    from cg_plugin.model import Tree as Tree
    from cg_plugin.sources.loading import load_tree as load_tree

# The module of each public name. It is imported on first use, so that a command loads only what it needs.
_MODULES = {
    "check": "checks",
    "Finding": "checks.finding",
    "rule": "checks.registry",
    "UsageError": "errors",
    "load_tree": "sources.loading",
    **dict.fromkeys(("Attempt", "CodeRef", "Event", "Item", "Location", "Node", "Problem", "Tree"), "model"),
    **dict.fromkeys(("current_tree", "page_path"), "host.current_build"),
}
__all__ = [
    "Attempt",
    "CodeRef",
    "Event",
    "Finding",
    "Item",
    "Location",
    "Node",
    "Problem",
    "Tree",
    "UsageError",
    "check",
    "current_tree",
    "load_tree",
    "page_path",
    "rule",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'cg_plugin' has no attribute '{name}'")
        return getattr(import_module(f"cg_plugin.{_MODULES[name]}"), name)
