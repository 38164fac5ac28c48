"""`context-tree init`."""

from __future__ import annotations

import json
import os
from pathlib import Path

import click
import yaml

from cg_plugin.cli.common import language_option, print_text
from cg_plugin.cli.init_repository import WORKFLOWS, add_workflow, repository_url
from cg_plugin.edits.new_files import index_text
from cg_plugin.errors import NoTreeError, UsageError
from cg_plugin.host.mkdocs_yml import read_config
from cg_plugin.host.standalone import site_name, theme
from cg_plugin.model import Language
from cg_plugin.setup import repository_root
from cg_plugin.site.locale import tree_language
from cg_plugin.sources.discover import find_tree
from cg_plugin.sources.loading import read_tree
from cg_plugin.write.starters import NewFiles

_DOCS_DIR = ".mkdocs"
_CONFIG_HEADER = (
    "# Keep the tree out of docs_dir: a build without the plugin publishes everything in that folder.\n"
)


@click.command("init")
@click.argument("tree", required=False)
@language_option
@click.option(
    "--ci",
    type=click.Choice(list(WORKFLOWS)),
    help="Add a workflow that checks each pull request and builds on merge.",
)
def command(tree: str | None, lang: Language | None, ci: str | None) -> None:
    """Write a mkdocs.yml for the tree in or below this folder, or start an empty tree.

    Existing files are never overwritten.

    \b
    Examples:
      context-tree init --ci github
      context-tree init --lang zh
    """
    here, config = Path.cwd(), Path("mkdocs.yaml" if Path("mkdocs.yaml").exists() else "mkdocs.yml")
    files, name = NewFiles(), None
    configured = read_config(config) if config.exists() else None
    if configured and "tree" in configured.all_options[0].model_fields_set:
        tree = tree or configured.all_options[0].tree
    try:
        folder = find_tree(tree or ".")
    except NoTreeError:
        folder = Path(tree or "context").resolve()
        if folder != here and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UsageError(
                f"'{folder}' is not empty and is not a tree. Name a new folder: context-tree init FOLDER"
            ) from None
        name = here.name or "Project"
        files.add(folder / "root_index.md", index_text(name, lang or "en"))
    relative = Path(os.path.relpath(folder)).as_posix()
    if not config.exists():
        files.add(Path(_DOCS_DIR, ".gitkeep"), "")
        found = None if name else read_tree(folder)
        language = lang or (tree_language(found) if found else "en")
        files.add(config, _config_text(folder, relative, found.root.title if found else name or "", language))
    elif configured:
        files.messages.append(f"Kept {config}, which already uses the plugin.")
    else:
        files.messages.append(
            f"Kept {config}. Add this to its plugins:\n\n"
            f"  - context-tree:\n      tree: {json.dumps(relative, ensure_ascii=False)}\n"
        )
    if ci:
        add_workflow(ci, here, files)
    files.write()
    print_text("\n".join([*files.messages, "Next: 'context-tree check', then 'mkdocs serve'."]))


def _config_text(folder: Path, relative: str, title: str, language: str) -> str:
    """Return the text of a new mkdocs.yml. `relative` is the tree's folder relative to the current one."""
    options = {"tree": relative, "mount": ""}
    if root := repository_root(Path.cwd()) or (not Path.cwd().is_relative_to(folder) and Path.cwd()):
        options["code_root"] = Path(os.path.relpath(root)).as_posix()
    # Set the plugin's repo_url and not the site's, which would make Material request the repository's star
    # count.
    if url := repository_url():
        options["repo_url"] = url
    settings: dict[str, object] = {"site_name": site_name(title), "docs_dir": _DOCS_DIR}
    if Path.cwd().is_relative_to(folder) or folder.is_relative_to(Path.cwd() / "site"):
        # The site's folder must not be inside the tree, or contain it.
        settings["site_dir"] = f"{relative}/../{folder.name}-site".removeprefix("./")
    settings |= {
        "theme": theme(language),
        "extra": {"generator": False},
        "plugins": [{"context-tree": options}],
    }
    return _CONFIG_HEADER + yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
