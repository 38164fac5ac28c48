"""Render the CI workflow for GitHub or GitLab."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cg_plugin.codebase.projects import Project
from cg_plugin.codebase.toolchains import DEFAULT_PYTHON
from cg_plugin.options import Options


@dataclass(frozen=True)
class Jobs:
    """The facts that decide what the jobs of a workflow run."""

    # The options of each tree in mkdocs.yml.
    all_options: Sequence[Options]
    has_test_command: bool
    # The project whose tests the jobs run. It is None if there is no test command or the project is unknown.
    project: Project | None
    code_folder: Path

    @property
    def junit_flag(self) -> str:
        """The flag that replaces the `junit` option, which may name a report that no job writes."""
        return ' --junit "$TEST_REPORTS"' if self.project else ' --junit ""'

    def build_commands(self, site: str) -> list[str]:
        """Return the commands that build each tree in the folder `site`, which may contain a shell variable.

        Unlike `mkdocs build`, they need none of the other plugins, themes and extensions in mkdocs.yml.
        """
        flags = self.junit_flag + (" --fail-on never" if self.project else "")
        trees = [options for options in self.all_options if options.enabled]
        if len(self.all_options) == 1 or not trees:
            return [f'context-tree build -o "{site}"{flags}']
        # A build replaces its whole folder, so an outer mount comes before the mounts inside it.
        return [
            f'context-tree build {shlex.quote(options.tree)} -o "{site}"{shlex.quote(f"/{options.mount}")}{flags}'
            for options in sorted(trees, key=lambda options: options.mount)
        ]


def workflow_text(
    forge: str, jobs: Jobs, *, branch: str, folder: str, code_folder: str, requirement: str, is_included: bool
) -> str:
    """Return the workflow for "github" or "gitlab".

    `folder` has mkdocs.yml, and both it and `code_folder` are relative to the repository's root. `is_included`
    says whether the user's own .gitlab-ci.yml includes the file.
    """
    # Jinja's usual delimiters clash with GitHub's expressions and with the shell.
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {
        "quoted": partial(json.dumps, ensure_ascii=False),
        "shell": shlex.quote,
        "yaml": _yaml_scalar,
    }
    project = jobs.project
    return environment.get_template(f"{forge}.yml.jinja").render(
        branch=branch,
        folder=folder,
        code_folder=code_folder,
        requirement=requirement,
        is_included=is_included,
        project=project,
        python=(project and project.toolchain.python) or DEFAULT_PYTHON,
        image=project.toolchain.image if project else f"python:{DEFAULT_PYTHON}",
        test_commands=[*project.toolchain.install, *project.suite] if project else [],
        has_test_command=jobs.has_test_command,
        junit_flag=jobs.junit_flag,
        build_commands=jobs.build_commands,
    )


def _yaml_scalar(text: str) -> str:
    """Return the text as a YAML value, in quotes only if it needs them."""
    return yaml.safe_dump([text], allow_unicode=True, width=10_000).removeprefix("- ").rstrip()
