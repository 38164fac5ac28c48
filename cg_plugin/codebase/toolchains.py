"""Work out how a CI job gets a project's language and installs the project's dependencies."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cg_plugin.codebase.project_files import ProjectFiles

DEFAULT_PYTHON = "3.12"
# The usual names of the extra, the dependency group or the requirements file that the tests need.
_TEST_NAMES = ("test", "tests", "testing", "dev")
_REQUIREMENTS = re.compile(
    rf"requirements\.txt|(?:requirements[-_/](?:{'|'.join(_TEST_NAMES)})"
    rf"|(?:{'|'.join(_TEST_NAMES)})[-_/]requirements)\.txt"
)


@dataclass(frozen=True)
class Toolchain:
    """What a CI job needs before it can run a project's tests."""

    # A Debian or Ubuntu image that has the language.
    image: str
    # The GitHub action that installs the language, and its inputs. Every job has Python already.
    action: str | None = None
    action_inputs: Mapping[str, str] = field(default_factory=dict)
    # Shell commands that install the dependencies. They run in the project's folder.
    install: Sequence[str] = ()
    # The version of Python, if the project is in Python. The job then activates a new virtual environment
    # before it runs `install`, so that the project's packages cannot replace those that the plugin needs.
    python: str | None = None


def python_toolchain(project: ProjectFiles) -> Toolchain:
    required = re.search(
        r"""(?m)^(?:requires-python|python) *= *["'][>=~^ ]*3\.(\d+)""", project.text("pyproject.toml")
    )
    version = f"3.{required[1]}" if required and int(required[1]) > 12 else DEFAULT_PYTHON
    return Toolchain(f"python:{version}", install=_python_install(project), python=version)


def _python_install(project: ProjectFiles) -> list[str]:
    """Return the commands that install the project and pytest, which a unittest suite does not ask for."""
    extras = _test_names(project, "project.optional-dependencies", "tool.poetry.extras")
    groups = _test_names(project, "dependency-groups", "tool.poetry.group")
    if project.has("uv.lock"):
        flags = _flags("--extra", extras) + _flags("--group", groups)
        if project.table("pyproject.toml", "tool.uv.workspace"):
            flags += " --all-packages"
        return [
            *_install_tool("uv"),
            f'"$tool/bin/uv" sync --active{flags}',
            '"$tool/bin/uv" pip install pytest',
        ]
    if project.has("poetry.lock") or project.table("pyproject.toml", "tool.poetry"):
        flags = _flags("--extras", extras) + _flags("--with", groups)
        return [*_install_tool("poetry"), f'"$tool/bin/poetry" install{flags}', "pip install pytest"]
    flags = _flags("--group", groups) + _flags("-r", list(filter(_REQUIREMENTS.fullmatch, project.paths)))
    if project.has("setup.py") or project.table("pyproject.toml", "project"):
        # setuptools' own files list extras as `test = ...` or as `"test": [...]`.
        setup = project.text("setup.cfg") + project.text("setup.py")
        after_heading = setup.partition("extras_require")[2]
        extras += [name for name in _TEST_NAMES if re.search(rf"""\b{name}["']? *[:=]""", after_heading)]
        flags += _flags("-e", [f".[{','.join(extras)}]" if extras else "."])
    # The pip that comes with Python may be too old for dependency groups.
    upgrade = ["pip install --upgrade pip"] if groups else []
    return [*upgrade, f"pip install pytest{flags}"]


def _test_names(project: ProjectFiles, *tables: str) -> list[str]:
    """Return the keys of these tables in pyproject.toml that are usual names for the tests' dependencies."""
    keys = {key for table in tables for key in project.table("pyproject.toml", table)}
    return [name for name in _TEST_NAMES if name in keys]


def _flags(flag: str, values: Sequence[str]) -> str:
    return "".join(f" {flag} {shlex.quote(value)}" for value in values)


def _install_tool(name: str) -> list[str]:
    """Return the commands that install a package manager in `$tool`, outside the environment that it manages."""
    return ['tool="$(mktemp -d)"', 'python -m venv "$tool"', f'"$tool/bin/pip" install {name}']


def node_toolchain(project: ProjectFiles) -> Toolchain:
    pinned = re.match(r"v?(\d+)", project.text(".nvmrc") or project.text(".node-version"))
    # The images of older versions have a Python that is too old for the plugin.
    version = str(max(int(pinned[1]), 18)) if pinned else "24"
    # Corepack provides the version of pnpm or Yarn that package.json names. It replaces the image's own Yarn.
    corepack = "npm install --global --force corepack"
    if project.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
        install = [corepack, "pnpm install"]
    elif project.has("yarn.lock"):
        install = [corepack, "yarn install"]
    else:
        install = ["npm ci" if project.has("package-lock.json", "npm-shrinkwrap.json") else "npm install"]
    return Toolchain(f"node:{version}", "actions/setup-node@v6", {"node-version": version}, install)


def go_toolchain(project: ProjectFiles) -> Toolchain:
    """Return the newest Go, which builds modules for any older version and downloads their dependencies."""
    return Toolchain("golang:1", "actions/setup-go@v6", {"go-version": "stable"})


def java_toolchain(project: ProjectFiles) -> Toolchain:
    """Return a JDK. Maven and Gradle download the dependencies when they run the tests."""
    version = "21"
    if project.has("pom.xml"):
        image = f"eclipse-temurin:{version}" if project.has("mvnw") else f"maven:3-eclipse-temurin-{version}"
    else:
        image = f"eclipse-temurin:{version}" if project.has("gradlew") else f"gradle:jdk{version}"
    return Toolchain(image, "actions/setup-java@v5", {"distribution": "temurin", "java-version": version})
