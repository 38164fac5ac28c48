"""Locate each test that an attempt cites in the source code, and look up its result in the JUnit reports."""

from __future__ import annotations

import ast
import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cg_plugin.git.repository import GitError, git_path, run
from cg_plugin.model import Field, Tree
from cg_plugin.parse.citations import cited_tests, citing_attempts
from cg_plugin.parse.cited_values import JAVASCRIPT, CitedTest
from cg_plugin.proof.junit import Case, Result, TestOutline, bare_name, plain_title, read_reports, result_of
from cg_plugin.setup import Setup

# Matches a declaration but not a call: the name follows a type or a keyword, or is quoted as a title.
_DECLARATION = r"""(?<![\w.])(?!(?:return|new|await|assert|else)\b)\w+[>\]]*[ \t]+{0}(?!\w)|["`]{0}["`]"""
# For each file extension, a pattern for a definition. `{0}` stands for the name.
_DEFINITIONS = {
    ".py": r"(?m)^[ \t]*(?:async +)?(?:def|class) +{0}\b",
    ".go": r"\bfunc (?:\([^)]*\) )?{0}\b",
    **dict.fromkeys((".java", ".kt", ".scala", ".groovy", ".cs", ".rs", ".php"), _DECLARATION),
}
# Matches a string literal (group 1) or a C-style comment. A real lexer would slow a large build by seconds.
_STRING_OR_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|\\.)|//.*|/\*[\s\S]*?\*/"""
)
# Matches the titles of JavaScript `describe` blocks.
_GROUPS = re.compile(r"""\b(?:describe|context|suite)(?:\.\w+)*\(\s*(['"`])((?:\\.|(?!\1).)+)\1""")
# Matches the titles of JavaScript tests and the names of Go tests.
_TITLES = re.compile(
    r"""(?:\b(?:it|test)(?:\.\w+)*|[)`])\(\s*(['"`])((?:\\.|(?!\1).)+)\1|^func (Test\w+)""", re.MULTILINE
)


class RegressionTest(NamedTuple):
    """A test that an attempt cites in a `Test:` field, with its location and its result."""

    field: Field
    test: CitedTest
    # The path relative to the code root. It is None if the test was not found or there is no code root.
    file: str | None
    line: int | None
    is_missing: bool
    # The result is None if no JUnit report was given.
    result: Result | None


# The cited tests, keyed by the item's path and the attempt's id.
RegressionTests = Mapping[tuple[str, str], list[RegressionTest]]


def find_regression_tests(setup: Setup, tree: Tree) -> RegressionTests:
    cases = read_reports(setup.options.junit, setup.base) if setup.options.junit else None
    finder = TestFinder(folder) if (folder := setup.code_folder) else None
    return {
        (item.path, attempt.id): [_look_up_test(field, test, finder, cases) for field, test in cited]
        for item, attempt in citing_attempts(tree)
        if (cited := cited_tests(attempt))
    }


def _look_up_test(
    field: Field, test: CitedTest, finder: TestFinder | None, cases: Sequence[Case] | None
) -> RegressionTest:
    file, line = (finder and finder.find(test)) or (None, None)
    result = None
    if cases is not None:
        result = result_of(test, finder.outline(file) if finder and file else TestOutline(), cases)
    # An inherited or generated test has no definition to find, but a result in the report shows that it
    # exists.
    if (
        finder
        and not file
        and result in ("passed", "failed", "skipped")
        and not test.path.endswith(JAVASCRIPT)
    ):
        file = next((each for each, _ in finder.candidates(test)), None)
    return RegressionTest(field, test, file, line, finder is not None and file is None, result)


class TestFinder:
    """Finds tests in the source files below a code root."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._text, self._module = folder, cache(self._read), cache(self._parse)

    def find(self, test: CitedTest) -> tuple[str, int | None] | None:
        """Return the test's file and line, or None if it is not found. A test cited as a whole file has no line."""
        if test.path and not test.name:
            return (test.path, None) if self._exists(test.path) else None
        for file, name in self.candidates(test):
            if not name:
                return file, None
            if line := self._definition_line(file, name):
                return file, line
        return None

    def candidates(self, test: CitedTest) -> Iterator[tuple[str, str]]:
        """Return the files that may contain the test, each with the name to look for in it."""
        found = [(test.path, test.name)] if test.path else self._class_candidates(test)
        return ((file, name) for file, name in found if self._exists(file))

    def outline(self, file: str) -> TestOutline:
        """Return the facts that identify a JavaScript or Go file's tests in a report."""
        if not file.endswith((*JAVASCRIPT, ".go")):
            return TestOutline()
        titles = [title for title, _ in self._titles(file)]
        if file.endswith(".go"):
            return TestOutline(titles, package=self._package(PurePosixPath(file)))
        return TestOutline(
            titles, [plain_title(_unescaped(each[2])) for each in _GROUPS.finditer(self._text(file))]
        )

    def _package(self, file: PurePosixPath) -> str:
        """Return a Go file's import path, or only its package name if there is no go.mod."""
        for folder in file.parents:
            if module := re.search(r'(?m)^module\s+"?([^\s"]+)', self._text(f"{folder}/go.mod")):
                return str(module[1] / file.parent.relative_to(folder))
        clause = re.search(r"(?m)^package (\w+?)(?:_test)?\b", self._text(str(file)))
        return file.parent.name or (clause[1] if clause else "")

    def _titles(self, file: str) -> Iterator[tuple[re.Pattern[str], int]]:
        """Yield a pattern for each test's name in a report, with the test's offset in the file.

        Placeholders in a title, such as `%s`, match any text.
        """
        for match in _TITLES.finditer(self._text(file)):
            parts = re.split(r"%[a-z#]|\$\{[^}]*\}|\$\w+", plain_title(_unescaped(match[2] or match[3])))
            yield re.compile(rf"(?:^| ){'.*'.join(map(re.escape, parts[:5]))}(?:$|/)"), match.start()

    def _definition_line(self, file: str, name: str) -> int | None:
        """Return the line on which a test is defined in a file."""
        text, extension = self._text(file), os.path.splitext(file)[1]
        components = re.split(r"::|\.", bare_name(name))
        if extension == ".py" and (module := self._module(file)):
            return self._python_line(module, components)
        if extension in JAVASCRIPT:
            offset = next(
                (start for pattern, start in self._titles(file) if pattern.search(plain_title(name))), -1
            )
            # The name may also be a group's title, or a title that is passed to a helper function.
            if offset < 0 and (quoted := re.search(rf"""(['"`]){re.escape(name)}\1""", text)):
                offset = quoted.start()
        else:
            definition = _DEFINITIONS.get(extension, r"(?m)^[^#\n]*?(?<!\w){0}(?!\w)")
            matches = [re.search(definition.format(re.escape(component)), text) for component in components]
            offset = matches[-1].start() if matches[-1] and all(matches) else -1
        return text.count("\n", 0, offset) + 1 if offset >= 0 else None

    def _python_line(self, module: ast.Module, components: Sequence[str]) -> int | None:
        """Return the line of a Python test. For an inherited test, return the line of the class that inherits it."""
        scope: ast.AST = module
        for component in components:
            if found := _definition(scope, component):
                scope = found
            elif not (isinstance(scope, ast.ClassDef) and self._inherits(module, scope, component, {scope})):
                return None
        return getattr(scope, "lineno", None)

    def _inherits(self, module: ast.Module, subclass: ast.ClassDef, name: str, seen: set[ast.AST]) -> bool:
        """Return whether a class inherits `name` from a class in its own module or in an imported one."""
        imported = (
            word
            for node in module.body
            if isinstance(node, ast.Import | ast.ImportFrom)
            for word in re.findall(r"\w+", ast.unparse(node))
        )
        files = [
            file for word in imported for file in self._files_by_stem.get(word, ()) if file.endswith(".py")
        ]
        for base_module in filter(None, (module, *map(self._module, files))):
            for base in (
                _definition(base_module, ast.unparse(each).rpartition(".")[2]) for each in subclass.bases
            ):
                if isinstance(base, ast.ClassDef) and base not in seen:
                    seen.add(base)
                    if _definition(base, name) or self._inherits(base_module, base, name, seen):
                        return True
        return False

    def _class_candidates(self, test: CitedTest) -> Iterator[tuple[str, str]]:
        """Yield the candidate files for a test that is cited by its class, each with the name to look for.

        The cited name may itself be a class or a module.
        """
        components = [*re.split(r"[./$]", test.classname), test.name]
        for index in reversed(range(len(components))):
            files = self._files_by_stem.get(components[index], ())
            # Among files with the same name, prefer the one whose folders best match the package.
            for file in sorted(files, key=lambda file: -len(set(file.split("/")).intersection(components))):
                yield file, "::".join(components[index + 1 :])
        # A Go package is a folder, or the root of the module.
        go_files = (
            file for files in self._files_by_stem.values() for file in files if file.endswith("_test.go")
        )
        yield from (
            (file, test.name) for file in go_files if f"/{file}".split("/")[-2] in ("", components[-2])
        )

    @cached_property
    def _files_by_stem(self) -> dict[str, list[str]]:
        """The source files, grouped by their name without its extension."""
        try:
            listed = run(str(self._folder), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            files = [git_path(word) for word in listed.split(b"\0") if word]
        except GitError:
            files = sorted(path.relative_to(self._folder).as_posix() for path in self._folder.rglob("*.*"))
        found: dict[str, list[str]] = {}
        for file in files:
            if not file.endswith((".md", ".class", ".pyc", ".xml", ".txt")):
                found.setdefault(file.rpartition("/")[2].rpartition(".")[0], []).append(file)
        return found

    def _exists(self, file: str) -> bool:
        return not file.startswith("..") and os.path.exists(self._folder / file)

    def _read(self, file: str) -> str:
        """Return a file's text, or "" if it is unreadable. C-style comments are removed, and line numbers kept."""
        text = ""
        with suppress(OSError):
            if (self._folder / file).is_file():
                text = (self._folder / file).read_text("utf-8-sig", "replace")
        if file.endswith((*JAVASCRIPT, *_DEFINITIONS)) and not file.endswith(".py"):
            return _STRING_OR_COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
        return text

    def _parse(self, file: str) -> ast.Module | None:
        """Parse a Python file. Return None if it is invalid, or needs a newer version of Python."""
        with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
            return ast.parse(self._text(file))
        return None


def _definition(scope: ast.AST, name: str) -> ast.AST | None:
    """Return the outermost function or class with this name in `scope`."""
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    return next((node for node in ast.walk(scope) if isinstance(node, kinds) and node.name == name), None)


def _unescaped(literal: str) -> str:
    return re.sub(r"\\(.)", r"\1", literal)
