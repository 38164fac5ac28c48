"""Each cited test: where it is in the repository, and how it did in a run."""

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
from cg_plugin.parse.citations import JAVASCRIPT, CitedTest, cited_tests, citing_attempts
from cg_plugin.proof.junit import Case, Outline, Result, bare_name, plain_title, read_reports, result_of
from cg_plugin.setup import Setup

# A declaration, and not a call: the name follows a type or a keyword, or is quoted as a title is.
_DECLARED = r"""(?<![\w.])(?!(?:return|new|await|assert|else)\b)\w+[>\]]*[ \t]+{0}(?!\w)|["`]{0}["`]"""
_DEFINED = {
    ".py": r"(?m)^[ \t]*(?:async +)?(?:def|class) +{0}\b",
    ".go": r"\bfunc (?:\([^)]*\) )?{0}\b",
    **dict.fromkeys((".java", ".kt", ".scala", ".groovy", ".cs", ".rs", ".php"), _DECLARED),
}
# A string, or else a comment. A lexer would make a build with many test files seconds slower.
_REMARKS = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|\\.)|//.*|/\*[\s\S]*?\*/""")
_GROUPS = re.compile(r"""\b(?:describe|context|suite)(?:\.\w+)*\(\s*(['"`])((?:\\.|(?!\1).)+)\1""")
# The titles of a JavaScript file's tests, and the names of a Go file's.
_TITLES = re.compile(
    r"""(?:\b(?:it|test)(?:\.\w+)*|[)`])\(\s*(['"`])((?:\\.|(?!\1).)+)\1|^func (Test\w+)""", re.MULTILINE
)
_OF_TESTS = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|__mocks__|__snapshots__|testdata|fixtures)/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py)$|(?:[._](?:test|spec)s?|[a-z]Tests?)\.\w+$"
)


class RegressionTest(NamedTuple):
    field: Field
    test: CitedTest
    # From the code root. None where it was not found, or there is no code to look in.
    file: str | None
    line: int | None
    is_missing: bool
    # None with no report.
    result: Result | None


# By an item's path and an attempt's id.
RegressionTests = Mapping[tuple[str, str], list[RegressionTest]]


def is_test_file(path: str) -> bool:
    """Also what tests need: their helpers and their data."""
    return _OF_TESTS.search(path) is not None


def find_regression_tests(setup: Setup, tree: Tree) -> RegressionTests:
    cases = read_reports(setup.options.junit, setup.base) if setup.options.junit else None
    code = Code(folder) if (folder := setup.code_folder) else None
    return {
        (item.path, attempt.id): [_guard(field, test, code, cases) for field, test in cited]
        for item, attempt in citing_attempts(tree)
        if (cited := cited_tests(attempt))
    }


def _guard(field: Field, test: CitedTest, code: Code | None, cases: Sequence[Case] | None) -> RegressionTest:
    file, line = (code and code.find(test)) or (None, None)
    result = (
        None if cases is None else result_of(test, code.outline(file) if code and file else Outline(), cases)
    )
    # A test that is inherited or generated has no line of its own, and a run that has it settles the matter.
    if code and not file and result in ("passed", "failed", "skipped") and not test.path.endswith(JAVASCRIPT):
        file = next((each for each, _ in code.places(test)), None)
    return RegressionTest(field, test, file, line, code is not None and file is None, result)


class Code:
    """The files below a code root."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._text, self._module = folder, cache(self._read), cache(self._parse)

    def find(self, test: CitedTest) -> tuple[str, int | None] | None:
        """Its file, and its line if it has a name."""
        if test.path and not test.name:
            return (test.path, None) if self._is_inside(test.path) else None
        for file, name in self.places(test):
            if line := self._line(file, name) if name else 1:
                return file, line if name else None
        return None

    def places(self, test: CitedTest) -> Iterator[tuple[str, str]]:
        """The files that may have it, each with the name to look for."""
        found = [(test.path, test.name)] if test.path else self._of_class(test)
        return ((file, name) for file, name in found if self._is_inside(file))

    def outline(self, file: str) -> Outline:
        if not file.endswith((*JAVASCRIPT, ".go")):
            return Outline()
        titles = [title for title, _ in self._titles(file)]
        if file.endswith(".go"):
            return Outline(titles, package=self._package(PurePosixPath(file)))
        return Outline(
            titles, [plain_title(_unescaped(each[2])) for each in _GROUPS.finditer(self._text(file))]
        )

    def _package(self, file: PurePosixPath) -> str:
        for folder in file.parents:
            if module := re.search(r'(?m)^module\s+"?([^\s"]+)', self._text(f"{folder}/go.mod")):
                return str(module[1] / file.parent.relative_to(folder))
        clause = re.search(r"(?m)^package (\w+?)(?:_test)?\b", self._text(str(file)))
        return file.parent.name or (clause[1] if clause else "")

    def _titles(self, file: str) -> Iterator[tuple[re.Pattern[str], int]]:
        """Each as a pattern for the end of a name in a report, with its place. A title may have placeholders."""
        for match in _TITLES.finditer(self._text(file)):
            parts = re.split(r"%[a-z#]|\$\{[^}]*\}|\$\w+", plain_title(_unescaped(match[2] or match[3])))
            yield re.compile(rf"(?:^| ){'.*'.join(map(re.escape, parts[:5]))}(?:$|/)"), match.start()

    def _line(self, file: str, name: str) -> int | None:
        text, ending = self._text(file), os.path.splitext(file)[1]
        steps = re.split(r"::|\.", bare_name(name))
        if ending == ".py" and (module := self._module(file)):
            return self._python_line(module, steps)
        if ending in JAVASCRIPT:
            at = next((at for pattern, at in self._titles(file) if pattern.search(plain_title(name))), -1)
            # A group's title, or one that a helper is given.
            if at < 0 and (quoted := re.search(rf"""(['"`]){re.escape(name)}\1""", text)):
                at = quoted.start()
        else:
            defined = _DEFINED.get(ending, r"(?m)^[^#\n]*?(?<!\w){0}(?!\w)")
            found = [re.search(defined.format(re.escape(step)), text) for step in steps]
            at = found[-1].start() if found[-1] and all(found) else -1
        return text.count("\n", 0, at) + 1 if at >= 0 else None

    def _python_line(self, module: ast.Module, steps: Sequence[str]) -> int | None:
        """For a test that a class inherits, that of the class."""
        scope: ast.AST = module
        for step in steps:
            if found := _definition(scope, step):
                scope = found
            elif not (isinstance(scope, ast.ClassDef) and self._inherits(module, scope, step, {scope})):
                return None
        return getattr(scope, "lineno", None)

    def _inherits(self, module: ast.Module, heir: ast.ClassDef, name: str, seen: set[ast.AST]) -> bool:
        """From a class in its own file, or in one that it imports."""
        imported = (
            word
            for node in module.body
            if isinstance(node, ast.Import | ast.ImportFrom)
            for word in re.findall(r"\w+", ast.unparse(node))
        )
        files = [file for word in imported for file in self._by_stem.get(word, ()) if file.endswith(".py")]
        for home in filter(None, (module, *map(self._module, files))):
            for base in (_definition(home, ast.unparse(each).rpartition(".")[2]) for each in heir.bases):
                if isinstance(base, ast.ClassDef) and base not in seen:
                    seen.add(base)
                    if _definition(base, name) or self._inherits(home, base, name, seen):
                        return True
        return False

    def _of_class(self, test: CitedTest) -> Iterator[tuple[str, str]]:
        """Files that may have it, each with the name to look for. The name may itself be a class or a module."""
        steps = [*re.split(r"[./$]", test.classname), test.name]
        for at in reversed(range(len(steps))):
            files = self._by_stem.get(steps[at], ())
            # Of files with one name, the one whose folders fit best.
            for file in sorted(files, key=lambda file: -len(set(file.split("/")).intersection(steps))):
                yield file, "::".join(steps[at + 1 :])
        # A Go package is a folder, or the module's root.
        go = (file for files in self._by_stem.values() for file in files if file.endswith("_test.go"))
        yield from ((file, test.name) for file in go if f"/{file}".split("/")[-2] in ("", steps[-2]))

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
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

    def _is_inside(self, file: str) -> bool:
        return not file.startswith("..") and os.path.exists(self._folder / file)

    def _read(self, file: str) -> str:
        """Without the comments of a language that has C's, and with every line in its place."""
        text = ""
        with suppress(OSError):
            if (self._folder / file).is_file():
                text = (self._folder / file).read_text("utf-8-sig", "replace")
        if file.endswith((*JAVASCRIPT, *_DEFINED)) and not file.endswith(".py"):
            return _REMARKS.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
        return text

    def _parse(self, file: str) -> ast.Module | None:
        """None for one that is broken, or written for a later Python."""
        with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
            return ast.parse(self._text(file))
        return None


def _definition(scope: ast.AST, name: str) -> ast.AST | None:
    """The outermost one."""
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    return next((node for node in ast.walk(scope) if isinstance(node, kinds) and node.name == name), None)


def _unescaped(literal: str) -> str:
    return re.sub(r"\\(.)", r"\1", literal)
