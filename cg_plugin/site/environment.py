"""Create the Jinja environment for the tree's pages."""

from __future__ import annotations

from collections.abc import MutableMapping, Sequence
from pathlib import Path
from types import CodeType
from typing import Any

from jinja2 import BytecodeCache, ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined
from jinja2.bccache import Bucket

TEMPLATES = Path(__file__).with_name("templates")


class _MemoryCache(BytecodeCache):
    def __init__(self) -> None:
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


# Compiling templates is most of a small build, so all trees, languages and rebuilds in a process share the result.
_COMPILED = _MemoryCache()


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Return a dictionary instead of Jinja's `ChainMap`, which is slow to copy for each rendered part."""
        return {**self.globals, **(d or {})}


def make_environment(override_folders: Sequence[str]) -> Environment:
    """Return an environment that looks for templates in `override_folders` before the built-in ones."""
    built_in = FileSystemLoader(TEMPLATES)
    # An override extends the template that it replaces as "!context-tree/item.html".
    loader = ChoiceLoader(
        [PrefixLoader({"": built_in}, delimiter="!"), FileSystemLoader(override_folders), built_in]
    )
    return _Environment(
        loader=loader,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_COMPILED,
        undefined=StrictUndefined,
    )
