"""Recognise a project's test runner from its files. Each kind of project is one row of `_KINDS`."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cg_plugin.codebase.project_files import ProjectFiles
from cg_plugin.codebase.toolchains import (
    Toolchain,
    go_toolchain,
    java_toolchain,
    node_toolchain,
    python_toolchain,
)

_PYTHON_TESTS = r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$"
_JAVASCRIPT_TESTS = r"(?:[.-](?:test|spec)|(?:^|/)(?:tests?|__tests__)/.*)\.[cm]?[jt]sx?$"
_JAVA_TESTS = r"(?:^|/)src/test/.*\.(?:java|kt|groovy|scala)$"
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "requirements.txt")


class _Launcher(NamedTuple):
    """The shell words that start a test runner, and the folder whose tests it runs."""

    command: str
    # This is empty, or ends with a slash.
    folder: str = ""
    # A flag for the end of the command. Jest's `--projects` would take a test that follows it for a project.
    last_flag: str = ""

    def fill_in(self, template: str) -> str:
        """Return a shell command with this launcher in place of `{run}`."""
        if "{run}" not in template:
            return template
        return f"{template.replace('{run}', self.command)} {self.last_flag}".rstrip()


def _find_pytest(project: ProjectFiles) -> Iterator[_Launcher]:
    configuration = "".join(map(project.text, (*_PYTHON_MANIFESTS, "requirements-dev.txt")))
    uses_pytest = project.has("pytest.ini", "conftest.py") or "pytest" in configuration
    tests = [path for path in project.paths if re.search(_PYTHON_TESTS, path)]
    if not project.has(*_PYTHON_MANIFESTS):
        # Tests that lie deeper probably belong to a project in another folder.
        tests = [path for path in tests if re.match(r"tests?/|[^/]*$", path)]
    # pytest also runs a unittest suite, but Django's needs a plugin and settings.
    if uses_pytest or (tests and not project.has("manage.py")):
        yield _Launcher("python -m pytest")


def _find_package(program: str, folder_flag: str | None, project: ProjectFiles) -> Iterator[_Launcher]:
    """Find the packages whose tests run with `program`, which starts with the name of an npm package.

    `folder_flag` is the flag that points the runner at one package of a workspace, if the runner has such a flag.
    """
    name = program.split()[0]
    # Yarn 2 and later may create no node_modules for npx to look in.
    command = f"{'yarn' if project.has('.yarnrc.yml') else 'npx'} {program}"
    root_script = _test_script(project, "package.json")
    dependencies = project.table("package.json", "devDependencies") | project.table(
        "package.json", "dependencies"
    )
    is_workspace = project.has("pnpm-workspace.yaml") or '"workspaces"' in project.text("package.json")
    packages = [
        f"{PurePosixPath(path).parent}/"
        for path in project.paths
        if is_workspace and path.endswith("/package.json") and _has_word(_test_script(project, path), name)
    ]
    # The tests may need the variables or the configuration that the script gives the runner.
    has_settings = re.fullmatch(
        rf"(?=.*(?:\w=| --config| -c ))(?:cross-env )?(?:\w+=\S* )*{name}\b[^&|;]*",
        str(project.table("package.json", "scripts").get("test")),
    )
    if has_settings:
        yield _Launcher("npm test --")
    elif _has_word(root_script, name) or (name in dependencies and not (packages and folder_flag)):
        yield _Launcher(command)
    elif folder_flag:
        for folder in packages:
            quoted = shlex.quote(folder.rstrip("/"))
            yield _Launcher(f"npx --prefix={quoted} {program}", folder, f"{folder_flag}={quoted}")


def _find_node_test(project: ProjectFiles) -> Iterator[_Launcher]:
    # Flags such as `--import tsx` are needed to run any test.
    if match := re.search(r"\bnode(?: [\w@./=-]+)*? --test(?!\S)", _test_script(project, "package.json")):
        yield _Launcher(match[0])


def _find_build_tool(
    manifests: tuple[str, ...], program: str, wrapper: str | None, project: ProjectFiles
) -> Iterator[_Launcher]:
    if project.has(*manifests):
        yield _Launcher(f"./{wrapper}" if wrapper and project.has(wrapper) else program)


def _test_script(project: ProjectFiles, manifest: str) -> str:
    scripts = project.table(manifest, "scripts")
    return f"{scripts.get('test', '')} ; {scripts.get('test:unit', '')}"


def _has_word(command: str, word: str) -> bool:
    return re.search(rf"\b{word}\b", command) is not None


@dataclass(frozen=True)
class _Kind:
    """One kind of project. In its commands, `{run}` stands for the launcher's command."""

    runner: str
    # A pattern for the word by which a test command names the runner.
    word: str
    find: Callable[[ProjectFiles], Iterator[_Launcher]]
    # A pattern for the paths of its test files.
    test_files: str
    toolchain: Callable[[ProjectFiles], Toolchain]
    test_command: str
    # Shell commands that run every test and write a JUnit report in the folder `$TEST_REPORTS`.
    suite: tuple[str, ...]
    # A `find -path` pattern for the reports, if the runner cannot be told where to write them.
    report_pattern: str | None = None


_KINDS = (
    _Kind(
        runner="pytest",
        word="pytest",
        find=_find_pytest,
        test_files=_PYTHON_TESTS,
        toolchain=python_toolchain,
        test_command="{run} {test}",
        suite=('{run} --continue-on-collection-errors --junitxml="$TEST_REPORTS/junit.xml"',),
    ),
    _Kind(
        runner="Vitest",
        word="vitest",
        find=partial(_find_package, "vitest run", "--root"),
        test_files=_JAVASCRIPT_TESTS,
        toolchain=node_toolchain,
        test_command="{run} {test}",
        suite=('{run} --reporter=default --reporter=junit --outputFile.junit="$TEST_REPORTS/junit.xml"',),
    ),
    _Kind(
        runner="Jest",
        word="jest",
        find=partial(_find_package, "jest", "--projects"),
        test_files=_JAVASCRIPT_TESTS,
        toolchain=node_toolchain,
        test_command="{run} {test}",
        # Jest has no JUnit reporter of its own. Installing one elsewhere leaves the project's files unchanged.
        suite=(
            'reporter="$(mktemp -d)"',
            'npm install --prefix "$reporter" jest-junit@16',
            'export JEST_JUNIT_OUTPUT_FILE="$TEST_REPORTS/junit.xml" JEST_JUNIT_ADD_FILE_ATTRIBUTE=true',
            '{run} --ci --reporters=default --reporters="$reporter/node_modules/jest-junit"',
        ),
    ),
    _Kind(
        runner="Mocha",
        word="mocha",
        find=partial(_find_package, "mocha", None),
        test_files=_JAVASCRIPT_TESTS,
        toolchain=node_toolchain,
        test_command="{run} {test}",
        # Mocha takes only one reporter, so the report is also the log.
        suite=(
            'report="$TEST_REPORTS/junit.xml"',
            '{run} --reporter xunit --reporter-option output="$report" || { cat "$report"; false; }',
        ),
    ),
    _Kind(
        runner="node --test",
        word="node",
        find=_find_node_test,
        test_files=_JAVASCRIPT_TESTS,
        toolchain=node_toolchain,
        test_command="{run} {test}",
        suite=(
            "{run} --test-reporter=spec --test-reporter-destination=stdout"
            ' --test-reporter=junit --test-reporter-destination="$TEST_REPORTS/junit.xml"',
        ),
    ),
    _Kind(
        runner="go test",
        word="go",
        find=partial(_find_build_tool, ("go.mod",), "go", None),
        test_files=r"_test\.go$",
        toolchain=go_toolchain,
        test_command="{run} test {test}",
        suite=('{run} run gotest.tools/gotestsum@v1.13.0 --junitfile "$TEST_REPORTS/junit.xml" -- ./...',),
    ),
    _Kind(
        runner="Maven",
        word="mvnw?",
        find=partial(_find_build_tool, ("pom.xml",), "mvn", "mvnw"),
        test_files=_JAVA_TESTS,
        toolchain=java_toolchain,
        test_command="{run} test -Dtest={test}",
        suite=("{run} --batch-mode --fail-at-end test",),
        report_pattern="*/surefire-reports/TEST-*.xml",
    ),
    _Kind(
        runner="Gradle",
        word="gradlew?",
        find=partial(
            _find_build_tool,
            ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
            "gradle",
            "gradlew",
        ),
        test_files=_JAVA_TESTS,
        toolchain=java_toolchain,
        test_command="{run} test --tests {test}",
        suite=("{run} test --continue",),
        report_pattern="*/build/test-results/*/TEST-*.xml",
    ),
)


@dataclass(frozen=True)
class Project:
    """How to test a recognised project. Every command runs in the project's folder."""

    runner: str
    # The value for the `test_command` option.
    test_command: str
    toolchain: Toolchain
    # These two have the same meaning as in `_Kind`.
    suite: list[str]
    report_pattern: str | None


def recognise_project(folder: Path, test_command: str = "") -> Project | None:
    """Return how to test the project in a folder, or None if it is of no known kind.

    If several kinds fit, prefer the runner that `test_command` names, then the one with the most test files, then
    the one that the test script in package.json names.
    """
    project = ProjectFiles(folder)

    def rank(candidate: tuple[_Kind, _Launcher]) -> tuple[bool, int, bool]:
        kind, launcher = candidate
        paths = (path for path in project.paths if path.startswith(launcher.folder))
        test_count = sum(1 for path in paths if re.search(kind.test_files, path))
        script = _test_script(project, f"{launcher.folder}package.json")
        return _has_word(test_command, kind.word), test_count, _has_word(script, kind.word)

    candidates = [(kind, launcher) for kind in _KINDS for launcher in kind.find(project)]
    if not candidates:
        return None
    kind, launcher = max(candidates, key=rank)
    return Project(
        runner=kind.runner,
        test_command=launcher.fill_in(kind.test_command),
        toolchain=kind.toolchain(project),
        suite=[launcher.fill_in(command) for command in kind.suite],
        report_pattern=kind.report_pattern,
    )
