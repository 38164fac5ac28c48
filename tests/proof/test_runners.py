"""Recognise test runners, and make them run one cited test. Only Python's runners are really started."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time

import pytest

from cg_plugin.errors import UsageError
from cg_plugin.proof.finder import TestFinder as Finder
from cg_plugin.proof.reports import read_run
from cg_plugin.proof.runners import recognise, report_variables
from tests.helpers import write
from tests.recorded import PROJECTS, cases_of, cited

SCRIPTS = {
    "test": "cross-env NODE_ENV=test jest --coverage",
    "unit": "vitest",
    "node": "node --test 'web/*.js'",
    "all": "eslint . && jest",
    "again": "npm run unit",
    "report": "jest --outputFile=out.json",
}


@pytest.fixture
def folder(tmp_path):
    """A folder with all of the recorded projects."""
    for project in ("python", "jest", "go", "java"):
        shutil.copytree(PROJECTS / project, tmp_path / "copy", dirs_exist_ok=True)
    (tmp_path / "reports").mkdir()
    return write(tmp_path / "copy", {"package.json": json.dumps({"scripts": SCRIPTS})})


def invocation(folder, command, text):
    words = shlex.split(command)
    return recognise(words, folder).invocation(words, cited(text), Finder(folder), folder.parent / "reports")


COMMANDS = {
    "pytest": [
        "pytest",
        ".venv/bin/pytest -k {test}",
        "python3.12 -X dev -m pytest {test}",
        "uv run --with pytest --frozen pytest",
        "env 'X=a b' PYTHONPATH=/a/src timeout 60 poetry run coverage run -m pytest",
    ],
    "unittest": ["python -m unittest {test}"],
    "Jest": [
        "npx --yes jest -t {test}",
        "yarn jest",
        "node node_modules/jest/bin/jest.js",
        "npm test",
        "pnpm test",
    ],
    "Vitest": ["pnpm exec vitest run", "npm run unit -- {test}", "yarn unit", "npm --prefix . run unit"],
    "Mocha": ["node_modules/.bin/mocha --grep {test}"],
    "node --test": ["node --import tsx --test {test}", "npm run node"],
    "go test": ["go test ./... -run {test}", "go test {test}"],
    "Maven": ["mvn test -Dtest={test}", "./mvnw -q verify"],
    "Gradle": ["./gradlew test --tests {test}"],
    None: [
        "make test",
        "sh -c 'pytest {test}'",
        "bash -c pytest {test}",
        "env -S pytest",
        "npx -c jest",
        "ssh ferry pytest",
        "python run.py pytest",
        "uv run --with pytest make",
        "env CASE={test} pytest",
        "pytest --deselect={test}",
        "npm run all",
        "npm run again",
        "npm run report",
        "npm run missing",
        "node run.js --test",
        "go vet",
        "",
    ],
}


def test_recognised_commands(folder):
    expected = {command: name for name, commands in COMMANDS.items() for command in commands}
    runners = {command: recognise(shlex.split(command), folder) for command in expected}
    assert {command: runner and runner.type.name for command, runner in runners.items()} == expected


@pytest.mark.parametrize(
    ("command", "text", "parts"),
    [
        (
            "pytest -q tests --rootdir tests",
            "tests/test_fare.py::test_full",
            ["pytest -q --rootdir tests --junit", " tests/test_fare.py::TestLegacy::TestRefund::test_full"],
        ),
        ("pytest -k {test}", "./-p.py", ["pytest --junit", " ./-p.py"]),
        (
            "npx jest -t {test}",
            "web/total.test.js::is zero",
            [
                "npx jest --ci",
                "--testNamePattern=(^| )(total (> )?when empty (> )?is zero$)",
                "/copy/web/total.test.js",
            ],
        ),
        ("npm test {test}", "web/total.test.js::refund", ["npm test -- --ci", "(^| )(refund )"]),
        ("pnpm test", "web/total.test.js::adds 2 items", ["pnpm run test --ci", "adds [^]* items$"]),
        (
            "yarn unit",
            'web/total.test.js::costs $5 [a+b]? "yes" & `no`; a > b',
            ["--run", "(costs .5 .a.b.. .yes. . .no.. a . b$)"],
        ),
        (
            "go test -tags slow ./... -run {test}",
            "cart/total_test.go::TestTotal/with tax",
            ["go test ./cart -tags slow -json -count=1", "-run=^(TestTotal)$/^(with_tax)$"],
        ),
        (
            "go test {test}",
            "example.com/ferry/old/cart.TestTotalEmpty",
            ["go test ./old/cart -json", "-run=^(TestTotalEmpty)$"],
        ),
        (
            "go test -v",
            "tools/label/label_test.go",
            ["go test -C=./tools ./label -v -json", "-run=^(TestLabel)$"],
        ),
        (
            "mvn test -Dtest={test}",
            "com.shop.CartTest#isFree",
            ["mvn test -Dtest=CartTest$Empty#isFree -Dsurefire.failIfNoSpecifiedTests=false"],
        ),
        ("mvn test", "src/test/java/com/shop/CartTest.java", ["-Dtest=CartTest,CartTest$* "]),
        (
            "gradle check --tests {test}",
            "com.shop.FareTest#adult",
            ["gradle check --no-daemon --init-script=", "=*FareTest.adult"],
        ),
    ],
)
def test_the_test_is_selected_in_the_runners_own_syntax(folder, command, text, parts):
    line = " ".join(invocation(folder, command, text).arguments)
    assert [part for part in parts if part not in line] == []


def test_a_test_outside_the_code_root_is_refused(folder):
    with pytest.raises(UsageError, match="outside the code root"):
        invocation(folder, "pytest", "tests/../../other.py")


def run(folder, arguments, variables):
    output, started = folder.parent / "output", time.time()
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | variables
    with output.open("w") as file:
        subprocess.run(arguments, cwd=folder, env=environment, stdout=file, stderr=file)
    return read_run(folder, folder.parent / "reports", output, started)


PYTHON = shlex.quote(sys.executable)


@pytest.mark.parametrize(
    ("text", "result", "count"),
    [
        ("tests/test_fare.py::test_fare[大人]", "passed", 3),
        ("tests.test_fare.TestLegacy#test_total", "failed", 1),
    ],
)
def test_pytest_runs_the_cited_test_and_writes_only_our_report(folder, monkeypatch, text, result, count):
    monkeypatch.setenv("PYTEST_ADDOPTS", "--junitxml=../variable.xml")
    write(folder, {"pytest.ini": "[pytest]\naddopts = -x --junitxml=../ini.xml\n"})
    cases = run(folder, *invocation(folder, f"{PYTHON} -m pytest tests --junitxml ../command.xml", text))
    assert [case.result for case in cases_of(cited(text), Finder(folder), cases)] == [result]
    assert len(cases) == count and not list(folder.parent.glob("*.xml"))


def test_pytest_writes_a_report_behind_an_unknown_command(folder, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "--junitxml=../variable.xml tests/old")
    command = [sys.executable, "-c", "import pytest; pytest.main([])"]
    cases = run(folder, command, report_variables(folder.parent / "reports"))
    assert [case.name for case in cases] == ["test_total"] and not list(folder.parent.glob("*.xml"))


def test_a_conftest_that_cannot_be_imported_is_a_load_failure(folder):
    write(folder, {"tests/conftest.py": "from fare import discount\n"})
    (case,) = run(folder, *invocation(folder, f"{PYTHON} -m pytest", "tests/test_fare.py::test_total"))
    assert case.is_load_failure and case.message.startswith("ImportError: cannot import name 'discount'")


@pytest.mark.parametrize("arguments", ["{test}", "discover -s tests -p test_unit.py"])
def test_unittest_runs_only_the_cited_test(folder, arguments):
    source = "import unittest\nclass TestA(unittest.TestCase):\n    def test_a(self): print('a ran')\n    def test_ab(self): print('ab ran')\n"
    write(folder, {"tests/test_unit.py": source})
    command = f"{PYTHON} -m unittest {arguments}"
    run(folder, *invocation(folder, command, "tests/test_unit.py::test_a"))
    output = (folder.parent / "output").read_text()
    assert "a ran" in output and "ab ran" not in output
