"""Take our options from a mkdocs.yml without starting MkDocs, and without running its Python tags."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import Any, NamedTuple

from cg_plugin.errors import UsageError
from cg_plugin.options import Options, read_options
from cg_plugin.setup import Host

ReadFile = Callable[[Path], bytes]
_NAMES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml")


class Config(NamedTuple):
    """A mkdocs.yml that uses the plugin."""

    path: Path
    # The options of each instance, with the site's `repo_url` where one has none of its own.
    named: list[Options]
    language: str | None
    host: Host


def find_config(start: Path, read: ReadFile = Path.read_bytes) -> Config | None:
    """The nearest."""
    for folder in (start, *start.parents):
        for path in (folder / name for name in _NAMES):
            if path.is_file() and (found := read_config(path, read)):
                return found
        if (folder / ".git").exists():
            break
    return None


def read_config(path: Path, read: ReadFile = Path.read_bytes) -> Config | None:
    settings = _load(path, (), read)
    plugins, theme, site_url = (settings.get(name) for name in ("plugins", "theme", "repo_url"))
    site_url = site_url if str(site_url).startswith("http") else None
    named = []
    for plugin in plugins if isinstance(plugins, list) else [plugins]:
        if plugin == "context-tree" or (isinstance(plugin, dict) and "context-tree" in plugin):
            try:
                options = read_options((isinstance(plugin, dict) and plugin["context-tree"]) or {})
            except UsageError as error:
                raise UsageError(f"{path}: {error}") from None
            named.append(options.model_copy(update={"repo_url": options.repo_url or site_url}))
    language = theme.get("language") if isinstance(theme, dict) else None
    return Config(path.absolute(), named, language, _host(path, settings)) if named else None


def read_host(path: Path) -> Host | None:
    """None where MkDocs got its settings in a way that only it can read."""
    try:
        return _host(path, _load(path, ()))
    except (OSError, UsageError):
        return None


def _host(path: Path, settings: dict[str, Any]) -> Host:
    theme = settings.get("theme")
    custom = theme.get("custom_dir") if isinstance(theme, dict) else None
    folders = [
        *_docs_folders(path.absolute(), settings),
        *([path.absolute().parent / str(custom)] if custom else []),
    ]
    # MkDocs itself leaves out the first two.
    lines = f".*\n/templates/\n{settings.get('exclude_docs') or ''}\n{settings.get('draft_docs') or ''}"
    return Host(tuple(folders), tuple(filter(None, lines.splitlines())))


def _docs_folders(path: Path, settings: dict[str, Any], above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Also those of the sites that monorepo includes."""
    yield path.parent / str(settings.get("docs_dir") or "docs")
    for pattern in re.findall(r"'[!*]include ([^']+)'", str(settings.get("nav"))):
        for other in (Path(path.parent, each).resolve() for each in glob(pattern, root_dir=path.parent)):
            if other.is_file() and other not in above:
                with suppress(OSError, UsageError):
                    yield from _docs_folders(other, _load(other, ()), (*above, other))


def _load(path: Path, children: tuple[Path, ...], read: ReadFile = Path.read_bytes) -> dict[str, Any]:
    import yaml

    def from_environment(loader: Any, node: Any) -> Any:
        given = loader.construct_sequence(node) if isinstance(node, yaml.SequenceNode) else [node.value]
        names, default = (given[:-1], given[-1]) if len(given) > 1 else (given, None)
        value = next((os.environ[name] for name in names if name in os.environ), None)
        if value is None:
            return default
        return loader.construct_object(
            yaml.ScalarNode(loader.resolve(yaml.ScalarNode, value, (True, False)), value)
        )

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    loader.add_constructor("!ENV", from_environment)
    loader.add_multi_constructor("", lambda *_: None)
    if path.resolve() in children:
        raise UsageError(f"{path} inherits from itself.")
    try:
        settings = yaml.load(read(path), loader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise UsageError(
            f"{path}:{mark.line + 1 if mark else 1}: not YAML: {getattr(error, 'problem', error)}."
        ) from None
    if not isinstance(settings, dict):
        raise UsageError(f"{path}:1: this should be 'name: value' pairs.")
    if "INHERIT" in settings:
        return _merged(
            _load(path.parent / str(settings.pop("INHERIT")), (*children, path.resolve()), read), settings
        )
    return settings


def _merged(parent: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    nested = {key for key in child if isinstance(child[key], dict) and isinstance(parent.get(key), dict)}
    return parent | child | {key: _merged(parent[key], child[key]) for key in nested}
