"""The MkDocs site that `context-tree build`, `serve` and `init` configure for a tree."""

from __future__ import annotations

import logging
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

from cg_plugin.errors import UsageError
from cg_plugin.host.output_folder import replace_atomically
from cg_plugin.model import Tree
from cg_plugin.setup import Setup
from cg_plugin.site.locale import tree_language


def theme(language: str) -> dict[str, Any]:
    """Return the `theme` setting: Material, without web fonts, in the reader's light or dark colour scheme."""
    if language.startswith("zh"):
        to_dark, to_light = "切换到深色", "切换到浅色"
    else:
        to_dark, to_light = "Switch to dark", "Switch to light"
    return {
        "name": "material",
        "language": language,
        "font": False,
        "icon": {"logo": "material/file-tree"},
        "palette": [
            _palette("light", "default", "weather-night", to_dark),
            _palette("dark", "slate", "weather-sunny", to_light),
        ],
    }


def _palette(preference: str, scheme: str, toggle_icon: str, toggle_name: str) -> dict[str, Any]:
    return {
        "media": f"(prefers-color-scheme: {preference})",
        "scheme": scheme,
        "primary": "black",
        "toggle": {"icon": f"material/{toggle_icon}", "name": toggle_name},
    }


def site_name(title: str) -> str:
    """Return the `site_name` setting for a title. It is escaped, because Material prints it as HTML."""
    return escape(title, quote=False).replace('"', "&quot;")


class StandaloneSite:
    """An MkDocs project in a temporary folder, which has no pages of its own."""

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._path, self._settings = folder / "mkdocs.yml", settings
        (folder / "docs").mkdir()

    def build(self, plugin: Any, output: Path) -> None:
        from mkdocs.commands.build import build
        from mkdocs.config import load_config
        from mkdocs.exceptions import Abort

        build_log = logging.getLogger("mkdocs.commands.build")
        with replace_atomically(output) as folder:
            config = load_config(self._write_config([]), site_dir=str(folder))
            # Without `site_url` the sitemap is empty, and its gzipped copy would contain today's date.
            config.theme.static_templates.discard("sitemap.xml")
            config.plugins["context-tree"] = plugin
            # MkDocs would otherwise report a single failure in three messages.
            build_log.addFilter(_is_below_error_level)
            try:
                build(config)
            except Abort as abort:
                raise UsageError(str(abort.__context__ or abort).removeprefix("context-tree: ")) from None
            finally:
                build_log.removeFilter(_is_below_error_level)
                config.plugins.on_shutdown()

    def serve(
        self,
        address: str,
        find_setup: Callable[[], tuple[Setup, str]],
        config_files: Callable[[], Iterable[Path]],
    ) -> None:
        """Serve the site. `find_setup` reads `config_files`, and gives each rebuild its setup and language."""
        from mkdocs.commands.serve import serve

        from cg_plugin.host.preview import CONFIG_SOURCE, ConfigSource

        def refresh() -> None:
            setup, language = find_setup()
            self._settings["theme"] = theme(language)
            self._write_config([{"context-tree": _plugin_options(setup)}])

        refresh()
        extra = {**self._settings["extra"], CONFIG_SOURCE: ConfigSource(config_files, refresh)}
        serve(str(self._path), dev_addr=address, extra=extra)

    def _write_config(self, plugins: list[object]) -> str:
        import yaml

        text = yaml.safe_dump({**self._settings, "plugins": plugins})
        # Each write makes the server rebuild the site.
        if not self._path.exists() or self._path.read_text(encoding="utf-8") != text:
            self._path.write_text(text, encoding="utf-8")
        return str(self._path)


def _is_below_error_level(record: logging.LogRecord) -> bool:
    return record.levelno < logging.ERROR


@contextmanager
def standalone_site(tree: Tree, language: str | None) -> Iterator[StandaloneSite]:
    """Yield a temporary site for the tree, and send the relevant part of MkDocs' log to standard error."""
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
            yield StandaloneSite(Path(folder), settings)
    except MkDocsException as error:
        raise UsageError(f"The build stopped. {error.message}") from None
    finally:
        logger.removeHandler(handler)


def _plugin_options(setup: Setup) -> dict[str, Any]:
    """Return the tree's options with absolute paths, for use in a mkdocs.yml in another folder."""
    options = setup.options

    def absolute(name: str | None) -> str | None:
        return str((setup.base / name).absolute()) if name else name

    return options.model_dump() | {
        "tree": str(setup.origin) if setup.named_map else absolute(options.tree),
        "mount": "",
        "enabled": True,
        "ignore": [{pattern: levels} for pattern, levels in options.ignore],
        "baseline": absolute(options.baseline),
        "code_root": absolute(options.code_root),
        "junit": [absolute(name) for name in options.junit],
        "custom_rules": [absolute(name) for name in options.custom_rules],
    }
