"""The MkDocs site that `context-tree build`, `serve` and `init` set up around a tree."""

from __future__ import annotations

import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

from cg_plugin.errors import UsageError
from cg_plugin.host.output import replacing
from cg_plugin.model import Tree
from cg_plugin.setup import Setup
from cg_plugin.site.locale import tree_language


def theme(language: str) -> dict[str, Any]:
    """Material with nothing from the internet, in light and dark as the reader's system is."""
    words = (
        ("切换到深色", "切换到浅色") if language.startswith("zh") else ("Switch to dark", "Switch to light")
    )
    palette = [
        {
            "media": f"(prefers-color-scheme: {light})",
            "scheme": scheme,
            "primary": "black",
            "toggle": {"icon": f"material/{icon}", "name": name},
        }
        for light, scheme, icon, name in zip(
            ("light", "dark"), ("default", "slate"), ("weather-night", "weather-sunny"), words, strict=True
        )
    ]
    return {
        "name": "material",
        "language": language,
        "font": False,
        "icon": {"logo": "material/file-tree"},
        "palette": palette,
    }


def site_name(title: str) -> str:
    """Material prints the name as HTML."""
    return escape(title, quote=False).replace('"', "&quot;")


class Standalone:
    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._path, self._settings = folder / "mkdocs.yml", settings
        (folder / "docs").mkdir()

    def build(self, plugin: Any, output: Path) -> None:
        from mkdocs.commands.build import build, log
        from mkdocs.config import load_config
        from mkdocs.exceptions import Abort

        with replacing(output) as folder:
            config = load_config(self._write([]), site_dir=str(folder))
            # With no site_url a sitemap lists nothing, and its archive would carry today's date.
            config.theme.static_templates.discard("sitemap.xml")
            config.plugins["context-tree"] = plugin
            # MkDocs would tell of one failure in three messages.
            log.addFilter(_is_no_error)
            try:
                build(config)
            except Abort as abort:
                raise UsageError(str(abort.__context__ or abort).removeprefix("context-tree: ")) from None
            finally:
                log.removeFilter(_is_no_error)
                config.plugins.on_shutdown()

    def serve(self, setup: Setup, address: str) -> None:
        from mkdocs.commands.serve import serve

        serve(self._write([{"context-tree": _plugin_options(setup)}]), dev_addr=address)

    def _write(self, plugins: list[object]) -> str:
        import yaml

        self._path.write_text(yaml.safe_dump({**self._settings, "plugins": plugins}), encoding="utf-8")
        return str(self._path)


def _is_no_error(record: logging.LogRecord) -> bool:
    return record.levelno < logging.ERROR


@contextmanager
def standalone_site(tree: Tree, language: str | None) -> Iterator[Standalone]:
    # Material prints a banner about MkDocs 2 when it is imported, which means nothing to users of these commands.
    os.environ["NO_MKDOCS_2_WARNING"] = os.environ["DISABLE_MKDOCS_2_WARNING"] = "true"
    from mkdocs.exceptions import MkDocsException

    settings = {
        "site_name": site_name(tree.root.title),
        "theme": theme(language or tree_language(tree)),
        "extra": {"generator": False},
    }
    handler = logging.StreamHandler(sys.stderr)
    handler.addFilter(
        lambda record: record.levelno > logging.INFO or record.name.endswith(("context_tree", "livereload"))
    )
    logger = logging.getLogger("mkdocs")
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with tempfile.TemporaryDirectory(prefix="context-tree-") as folder:
            yield Standalone(Path(folder), settings)
    except MkDocsException as error:
        raise UsageError(f"The build stopped. {error.message}") from None
    finally:
        logger.removeHandler(handler)


def _plugin_options(setup: Setup) -> dict[str, Any]:
    """The same options, for a mkdocs.yml in another folder."""
    options = setup.options

    def absolute(name: str | None) -> str | None:
        return str((setup.base / name).absolute()) if name else name

    return options.model_dump() | {
        "tree": absolute(options.tree),
        "mount": "",
        "enabled": True,
        "ignore": [{pattern: levels} for pattern, levels in options.ignore],
        "baseline": absolute(options.baseline),
        "code_root": absolute(options.code_root),
        "junit": [absolute(name) for name in options.junit],
        "custom_rules": [absolute(name) for name in options.custom_rules],
    }
