"""Check cited tests against the repository and against recorded reports."""

import shutil
import subprocess

import pytest

from cg_plugin.checks.example import BUG
from tests.helpers import build, cli, edit, page, texts, write
from tests.recorded import PROJECTS, REPORTS
from tests.rendering import snapshot_of
from tests.shop import PYTEST, cite


@pytest.fixture
def root(tree, tmp_path):
    for project in ("python", "jest", "go", "java"):
        shutil.copytree(PROJECTS / project, tmp_path, dirs_exist_ok=True)
    # A package called "tests" in the current folder would hide this project's own.
    (tmp_path / "tests/__init__.py").unlink()
    shutil.copytree(REPORTS / "gradle", tmp_path / "reports")
    for report in ("pytest.xml", "jest-junit.xml", "gotestsum.xml"):
        shutil.copy(REPORTS / report, tmp_path / "reports")
    config = "plugins: [context-tree: {tree: tree, code_root: ., rules: {missing-code-path: off}}]"
    return write(tmp_path, {"mkdocs.yml": config})


def regression_tests(root):
    return snapshot_of(root / "tree", code_root=".", junit="reports/*.xml").regression_tests.get(
        (BUG, "A2"), []
    )


@pytest.mark.parametrize(
    ("cited", "line", "result"),
    [
        ("tests/test_fare.py", None, "failed"),
        ("tests/", None, "failed"),
        ("tests/test_fare.py::test_fare", 23, "failed"),
        ("`tests/test_fare.py::test_fare[a.b::c [d]]` (the odd case)", 23, "passed"),
        (".\\tests\\test_fare.py::test_night", 28, "skipped"),
        ("tests/test\\_fare.py::TestLegacy::test\\_total", 14, "failed"),
        ("tests/test_fare.py::TestLegacy", 13, "failed"),
        ("tests/test_fare.py::TestReturn::test_positive", 37, "passed"),
        ("tests.test_fare.TestLegacy.test_total", 14, "failed"),
        ("com.shop.CartTest#rounds", 22, "failed"),
        ("com.shop.CartTest.works", 13, "passed"),
        ("CartTest::works", 13, "passed"),
        ("com.shop.CartTest", None, "failed"),
        ("src/test/java/com/shop/CartTest.java::works", 13, "passed"),
        ("`web/total.test.js::total > rounds once, at the end`", 13, "passed"),
        ("web/total.test.js::refund rounds once, at the end", 23, "failed"),
        ("web/total.test.js > total > adds 2 items", 14, "failed"),
        ("web/total.test.js::handles nulls (legacy)", 5, "passed"),
        ("web/total.test.js", None, "failed"),
        ("cart/total_test.go::TestTotalEmpty", 12, "passed"),
        ("example.com/ferry/cart.TestTotal/with_tax", 5, "failed"),
        ("cart/total_test.go", None, "failed"),
    ],
)
def test_a_cited_test_has_its_line_and_its_result(root, cited, line, result):
    cite(root, f"Test: {cited}")
    assert [(each.is_missing, each.line, each.result) for each in regression_tests(root)] == [
        (False, line, result)
    ]


@pytest.mark.parametrize(
    "cited", ["passed", "By hand, on staging.", "N/A", "see tests/test_total.py", "v1.2", "手工测试通过"]
)
def test_prose_is_only_text(root, cited):
    cite(root, f"Test: {cited}")
    assert regression_tests(root) == []


@pytest.mark.parametrize(
    "cited",
    [
        "tests/test_old.py",
        "tests/test_fare.py::test_gone",
        "tests/test_fare.py::test_tot",
        "com.shop.CartTest#sums",
    ],
)
def test_a_guard_that_is_gone_is_reported_once(root, cited):
    cite(root, f"Test: {cited}")
    output = cli("check", "--junit", "reports")
    assert "test-not-found" in output and "0 errors, 1 warning" in output


def test_only_a_closed_items_guard_brings_it_back_and_the_page_shows_each_result(root):
    cite(root, "Test: tests/test_fare.py::test_fare, com.shop.CartTest#works, com.shop.FareTest#adult")
    assert "the bug is back" in cli("check", "--junit", "reports/pytest.xml", status=1)
    edit(root / "tree", BUG, "Status: Resolved", "Status: Open")
    cli("fix")
    edit(root, "mkdocs.yml", "tree: tree", "tree: tree, junit: reports")
    assert texts(page(build(root / "tree", root / "site"), "items/B1"), "#a2 dd .ct-badge") == [
        "Failed",
        "Passed",
        "Ambiguous",
    ]


@pytest.mark.parametrize(
    ("report", "said"),
    [
        ("<testsuite>\n<testcase", "bad.xml:2: this is not a JUnit report"),
        ("<html/>", "its root is not"),
        ("", "bad.xml:1"),
        (None, "no JUnit report at"),
    ],
)
def test_a_broken_report_is_a_clear_error(root, report, said):
    write(root, {"bad.xml": report} if report is not None else {})
    assert said in cli("check", "--junit", "bad.xml", status=2)


@pytest.mark.parametrize(
    ("cited", "warning"),
    [
        ("web/total.test.js::is zero", "has the same name as another test"),
        ("com.shop.FareTest#adult", "the report has only display names"),
        ("tools/label/label_test.go::TestLabel", "is not in the report"),
    ],
)
def test_only_its_own_failure_brings_a_bug_back(root, cited, warning):
    cite(root, f"Test: {cited}")
    assert warning in cli("check", "--junit", "reports")


def test_a_generated_test_is_found_through_the_report(root):
    write(root, {"tests/test_real.py": "test_made = lambda: None\n"})
    cite(root, "Test: tests/test_real.py::test_made")
    subprocess.run(
        [*PYTEST[:-1], "tests/test_real.py", "--junitxml=reports/run.xml"], cwd=root, capture_output=True
    )
    assert [(each.is_missing, each.result) for each in regression_tests(root)] == [(False, "passed")]


@pytest.mark.parametrize(
    ("cited", "text", "is_missing"),
    [
        ("tests/test_a.py::test_one", "# def test_one(): ...\n", True),
        (
            "tests/test_a.py::TestA::test_one",
            "class TestA: ...\nclass TestB:\n    def test_one(self): ...\n",
            True,
        ),
        (
            "tests/test_a.py::TestA::test_total",
            "from test_fare import TestLegacy\nclass TestA(TestLegacy): ...\n",
            False,
        ),
        (
            "tests/test_a.py::TestA::test_two",
            "from test_fare import TestLegacy\nclass TestA(TestLegacy): ...\n",
            True,
        ),
        ("tests/test_a.py::test_one", "def test_one(): a syntax of the future\n", False),
        ("web/a.test.js::rounds once", "it('rounds once per order', f)\n", True),
        ("web/a.test.js::rounds once", "// it('rounds once', f)\n", True),
        ("web/a.test.js::rounds once", "get('a/*'); it('rounds once', f) /* Why. */\n", False),
        ("src/ATest.java::rounds", "class ATest { int other() { cart.rounds(); return rounds(); } }\n", True),
        ("src/ATest.kt::rounds", "class ATest { @Test fun `rounds`() {} }\n", False),
        ("a/a_test.go::TestOne", "/*\nfunc TestOne(t *testing.T) {}\n*/\n", True),
    ],
)
def test_a_guard_must_be_declared(root, cited, text, is_missing):
    cite(write(root, {cited.partition("::")[0]: text}), f"Test: {cited}")
    assert ("test-not-found" in cli("check")) == is_missing


@pytest.mark.parametrize("first", ["tests/test_total.py::test_rounding", "web/total.test.js::adds %i items"])
def test_a_list_needs_no_space(root, first):
    cite(root, f"Test: {first},tests/test_total.py::TestSum")
    assert [each.test.text for each in regression_tests(root)] == [first, "tests/test_total.py::TestSum"]


def test_other_xml_in_a_folder_of_reports_is_skipped(root):
    write(
        root,
        {
            "reports/failsafe-summary.xml": "<failsafe-summary/>",
            "none/testng-results.xml": "<testng-results/>",
        },
    )
    cli("check", "--junit", "reports")
    assert "not a JUnit report" in cli("check", "--junit", "none", status=2)
