"""Jinja's environment for our pages, and the compiled templates that all of them share."""

from __future__ import annotations

import marshal
from collections.abc import Mapping, Sequence

from jinja2 import BytecodeCache, ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined
from jinja2.bccache import Bucket

from cg_plugin.site.compiling import TEMPLATES, QuickEnvironment
from cg_plugin.site.locale import Locale, Translated

# The larger templates that nearly every site uses.
USUAL = (
    *("overview", "base", "table", "ruled-out", "code", "node", "item"),
    *("parts/lists", "parts/tables", "parts/row", "parts/sidebar", "parts/attempt", "parts/proof"),
)
# A template's name, source and language.
_Key = tuple[str, str, str]


class _Compiled(BytecodeCache):
    """As bytes, which can come from another process."""

    def __init__(self) -> None:
        self.code: dict[_Key, bytes] = {}

    @staticmethod
    def _key(bucket: Bucket) -> _Key:
        return bucket.key, bucket.checksum, bucket.environment.locale.language  # type: ignore[attr-defined]

    def load_bytecode(self, bucket: Bucket) -> None:
        if code := self.code.get(self._key(bucket)):
            bucket.code = marshal.loads(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.code[self._key(bucket)] = marshal.dumps(bucket.code)


# Compiling is most of a small build. Every tree, language and rebuild in this process shares the result.
# Not for the theme's templates: Jinja applies filters to constants as it compiles, and a hook may change those.
_COMPILED = _Compiled()


def make_environment(locale: Locale, overrides: Sequence[str]) -> Environment:
    """`overrides` are folders."""
    ours = FileSystemLoader(TEMPLATES)
    # An override extends the template that it replaces as "!context-tree/item.html".
    loader = ChoiceLoader([PrefixLoader({"": ours}, delimiter="!"), FileSystemLoader(overrides), ours])
    environment = QuickEnvironment(
        loader=loader,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # It costs more than it saves.
        optimized=False,
        bytecode_cache=_COMPILED,
        undefined=StrictUndefined,
        extensions=[Translated],
    )
    environment.extend(locale=locale)
    return environment


def compile_ahead(name: str, language: str) -> dict[_Key, bytes]:
    """One of our own, for `add_compiled` in another process."""
    known = set(_COMPILED.code)
    make_environment(Locale(language), ()).get_template(f"context-tree/{name}.html")
    return {key: code for key, code in _COMPILED.code.items() if key not in known}


def add_compiled(code: Mapping[_Key, bytes]) -> None:
    _COMPILED.code.update(code)
