"""Read the plugin's options from a mkdocs.yml, without starting MkDocs and without running Python tags."""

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
_CONFIG_NAMES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml")


class Config(NamedTuple):
    """A mkdocs.yml that uses the plugin."""

    path: Path
    # The options of each instance of the plugin. Their `repo_url` defaults to the site's.
    all_options: list[Options]
    language: str | None
    host: Host


def find_config(start: Path, read: ReadFile = Path.read_bytes) -> Config | None:
    """Return the nearest configuration that uses the plugin, searching upwards to the repository's root."""
    for path in possible_configs(start):
        if path.is_file() and (found := read_config(path, read)):
            return found
    return None


def possible_configs(start: Path) -> Iterator[Path]:
    """Yield the paths at which `find_config` looks, whether they exist or not."""
    for folder in (start, *start.parents):
        yield from (folder / name for name in _CONFIG_NAMES)
        if (folder / ".git").exists():
            break


def inherited_files(path: Path) -> list[Path]:
    """Return the files that a mkdocs.yml inherits from, the nearest first, up to one that cannot be read."""
    files = [path]
    while (parent := top_level_node(files[-1], "INHERIT")) and isinstance(parent.value, str):
        file = files[-1].parent / parent.value
        if file.resolve() in map(Path.resolve, files):
            break
        files.append(file)
    return files[1:]


def top_level_node(path: Path, key: str) -> Any:
    """Return the YAML node of a setting as this file itself writes it, or None if it has none or cannot be read."""
    import yaml

    with suppress(OSError, yaml.YAMLError):
        if isinstance(root := yaml.compose(path.read_bytes(), yaml.SafeLoader), yaml.MappingNode):
            return next((value for name, value in reversed(root.value) if name.value == key), None)
    return None


def read_config(path: Path, read: ReadFile = Path.read_bytes) -> Config | None:
    """Read a mkdocs.yml. Return None if it does not use the plugin."""
    settings = _load_settings(path, (), read)
    repo_url = settings.get("repo_url")
    if not str(repo_url).startswith("http"):
        repo_url = None
    all_options = []
    for raw_options in _plugin_entries(settings.get("plugins")):
        try:
            options = read_options(raw_options)
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
        all_options.append(options.model_copy(update={"repo_url": options.repo_url or repo_url}))
    if not all_options:
        return None
    theme = settings.get("theme")
    language = theme.get("language") if isinstance(theme, dict) else None
    return Config(path.absolute(), all_options, language, _host_from_settings(path, settings))


def _plugin_entries(plugins: object) -> Iterator[object]:
    """Yield the options of each instance of the plugin in the `plugins` setting, which is a list or a mapping."""
    for plugin in plugins if isinstance(plugins, list) else [plugins]:
        if plugin == "context-tree":
            yield {}
        elif isinstance(plugin, dict) and "context-tree" in plugin:
            yield plugin["context-tree"] or {}


def read_host(path: Path) -> Host | None:
    """Return the folders that a site publishes, or None if only MkDocs itself can read its configuration."""
    try:
        return _host_from_settings(path, _load_settings(path, ()))
    except (OSError, UsageError):
        return None


def _host_from_settings(path: Path, settings: dict[str, Any]) -> Host:
    theme = settings.get("theme")
    custom_dir = theme.get("custom_dir") if isinstance(theme, dict) else None
    folders = list(_docs_folders(path.absolute(), settings))
    if custom_dir:
        folders.append(path.absolute().parent / str(custom_dir))
    # The first two patterns are MkDocs' own default exclusions.
    lines = f".*\n/templates/\n{settings.get('exclude_docs') or ''}\n{settings.get('draft_docs') or ''}"
    return Host(tuple(folders), tuple(filter(None, lines.splitlines())))


def _docs_folders(path: Path, settings: dict[str, Any], including: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield the `docs_dir` of a site, and of each site that it includes with the monorepo plugin.

    `including` has the configuration files that led to this one, so that a cycle ends.
    """
    yield path.parent / str(settings.get("docs_dir") or "docs")
    for pattern in re.findall(r"'[!*]include ([^']+)'", str(settings.get("nav"))):
        for other in (Path(path.parent, each).resolve() for each in glob(pattern, root_dir=path.parent)):
            if other.is_file() and other not in including:
                with suppress(OSError, UsageError):
                    yield from _docs_folders(other, _load_settings(other, ()), (*including, other))


def _load_settings(
    path: Path, inheriting: tuple[Path, ...], read: ReadFile = Path.read_bytes
) -> dict[str, Any]:
    """Parse a mkdocs.yml, applying `INHERIT` and `!ENV`. A value with any other tag becomes None.

    `inheriting` has the files that inherit from this one, so that a cycle is detected.
    """
    import yaml

    def from_environment(loader: Any, node: Any) -> Any:
        """Construct the value of `!ENV NAME` or `!ENV [NAME, ..., DEFAULT]`."""
        arguments = loader.construct_sequence(node) if isinstance(node, yaml.SequenceNode) else [node.value]
        names, default = (arguments[:-1], arguments[-1]) if len(arguments) > 1 else (arguments, None)
        value = next((os.environ[name] for name in names if name in os.environ), None)
        if value is None:
            return default
        return loader.construct_object(
            yaml.ScalarNode(loader.resolve(yaml.ScalarNode, value, (True, False)), value)
        )

    # Use a subclass, so that the constructors are not added to PyYAML's own loader.
    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    loader.add_constructor("!ENV", from_environment)
    loader.add_multi_constructor("", lambda *_: None)
    if path.resolve() in inheriting:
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
        parent_path = path.parent / str(settings.pop("INHERIT"))
        return _deep_merge(_load_settings(parent_path, (*inheriting, path.resolve()), read), settings)
    return settings


def _deep_merge(parent: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    nested = {key for key in child if isinstance(child[key], dict) and isinstance(parent.get(key), dict)}
    return parent | child | {key: _deep_merge(parent[key], child[key]) for key in nested}
