"""`context-tree init`."""

from __future__ import annotations

import json
import os
from pathlib import Path
from textwrap import dedent, indent

import click
import yaml

from cg_plugin.cli.common import language_option, print_text
from cg_plugin.cli.init_repository import WORKFLOWS, add_workflow, repository_url
from cg_plugin.codebase.projects import Project, recognise_project
from cg_plugin.edits.new_files import index_text
from cg_plugin.errors import NoTreeError, UsageError
from cg_plugin.host.mkdocs_yml import inherited_files, read_config, top_level_node
from cg_plugin.host.standalone import site_name, theme
from cg_plugin.model import Language
from cg_plugin.options import Options
from cg_plugin.setup import repository_root
from cg_plugin.site.locale import tree_language
from cg_plugin.sources.discover import find_tree
from cg_plugin.sources.loading import read_tree
from cg_plugin.write.starters import NewFiles
from cg_plugin.write.starters.agents import instructions_change
from cg_plugin.write.starters.workflows import Jobs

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
@click.option(
    "--agents", is_flag=True, help="Add instructions for coding agents to AGENTS.md, or update them."
)
def command(tree: str | None, lang: Language | None, ci: str | None, agents: bool) -> None:
    """Write a mkdocs.yml for the tree in or below this folder, or start an empty tree.

    If the project's test runner is recognised, the test_command option is filled in. Existing files are never
    overwritten, and --agents changes only its own part of AGENTS.md.

    \b
    Examples:
      context-tree init --ci github
      context-tree init --agents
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
    all_options = configured.all_options if configured else [Options()]
    options = all_options[0]
    code_folder = (here / options.code_root).resolve() if options.code_root else repository_root(here) or here
    project = recognise_project(code_folder, str(options.test_command or ""))
    if not config.exists():
        files.add(Path(_DOCS_DIR, ".gitkeep"), "")
        found = None if name else read_tree(folder)
        language = lang or (tree_language(found) if found else "en")
        title = found.root.title if found else name or ""
        files.add(config, _config_text(folder, relative, title, language, project))
    elif configured:
        files.messages.append(f"Kept {config}, which already uses the plugin.")
    else:
        suggested = {"tree": relative} | ({"test_command": project.test_command} if project else {})
        files.messages.append(f"Kept {config}. {_plugin_advice(config, suggested)}")
    if not options.test_command:
        files.messages.append(_test_command_message(project, is_configured=configured is not None))
    if ci:
        # A configuration that lacks the plugin gets its test command when the user pastes the suggested lines.
        has_test_command = bool(options.test_command if configured else project)
        jobs = Jobs(all_options, has_test_command, project if has_test_command else None, code_folder)
        add_workflow(ci, here, jobs, files)
    if agents:
        files.add_change(instructions_change(Path("AGENTS.md")))
    files.write()
    is_new_in_repository = name is not None and repository_root(here) is not None
    next_step = (
        "'context-tree import', then 'context-tree build'"
        if is_new_in_repository
        else "'context-tree check', then 'mkdocs serve'"
    )
    print_text("\n".join([*files.messages, f"Next: {next_step}."]))


def _plugin_advice(config: Path, options: dict[str, str]) -> str:
    """Tell the user what to paste to add the plugin, in the style of the `plugins` setting and keeping all it has."""
    settings = ((file, top_level_node(file, "plugins")) for file in (config, *inherited_files(config)))
    file, plugins = next(((file, node) for file, node in settings if node), (config, None))
    option_lines = "".join(_option_line(name, value) for name, value in options.items())
    # A list in the inheriting file would replace the inherited one.
    place = "its plugins" if file == config else f"the plugins in {file}, which it inherits"
    if not isinstance(plugins, yaml.CollectionNode):
        # Without a value, MkDocs uses its search plugin. With one, it uses only the plugins that are listed.
        step = f"Add this to {place}" if plugins else "Add this to it"
        key = "" if plugins else "plugins:\n"
        return f"{step}. 'search' keeps the site's own search:\n\n{key}  - search\n  - context-tree:\n{option_lines}"
    if plugins.flow_style:
        entry = f"context-tree: {json.dumps(options, ensure_ascii=False)}"
        return (
            f"Add this to {place}, inside the brackets and after a comma if there are others:\n\n  {entry}\n"
        )
    dash = "- " if isinstance(plugins, yaml.SequenceNode) else ""
    entry = f"{dash}context-tree:\n{indent(dedent(option_lines), ' ' * (len(dash) + 2))}"
    return f"Add this to {place}:\n\n{indent(entry, ' ' * plugins.start_mark.column)}"


def _option_line(name: str, value: str) -> str:
    """Return a line for the user to paste among the plugin's options."""
    return f"      {name}: {json.dumps(value, ensure_ascii=False)}\n"


def _test_command_message(project: Project | None, *, is_configured: bool) -> str:
    """Return what to tell a user who has not set `test_command`."""
    if not project:
        return "No test runner was recognised. To prove fixes with 'verify', set the plugin's test_command."
    if is_configured:
        return (
            f"The tests run with {project.runner}. For 'verify', add this to the plugin's options. "
            f"A workflow that 'init --ci' writes after that also runs the tests.\n\n"
            + _option_line("test_command", project.test_command)
        )
    message = f"The tests run with {project.runner}, so test_command is '{project.test_command}'."
    if project.toolchain.python:
        message += " Run 'verify' in the project's virtual environment."
    return message


def _config_text(folder: Path, relative: str, title: str, language: str, project: Project | None) -> str:
    """Return the text of a new mkdocs.yml. `relative` is the tree's folder relative to the current one."""
    options = {"tree": relative, "mount": ""}
    if root := repository_root(Path.cwd()) or (not Path.cwd().is_relative_to(folder) and Path.cwd()):
        options["code_root"] = Path(os.path.relpath(root)).as_posix()
    if project:
        options["test_command"] = project.test_command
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
    return _CONFIG_HEADER + yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=200)
