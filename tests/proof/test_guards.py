"""Cited tests, against the repository and against the reports of four tools."""

import subprocess

import pytest

from cg_plugin.checks.example import BUG
from tests.helpers import build, cli, edit, page, texts, write
from tests.rendering import snapshot_of
from tests.shop import PYTEST, cite

FILES = {
    "tests/test_total.py": "class TestSum:\n    def test_one(self): ...\n\ndef test_rounding(n): ...\ndef test_rounding_up(): ...\n# test_gone\n",
    "other/test_total.py": "def test_rounding(): ...\n",
    "src/test/java/com/shop/TotalTest.java": "class TotalTest {\n  void rounds(int n) {}\n  void adds() {}\n}\n",
    "web/total.test.js": "describe('total', () => {\n  it('rounds once, at the end', f)\n  test.each([1, 2])('adds %i items', f)\n})\n",
    "cart/total_test.go": "package cart\nfunc TestTotal(t *testing.T) {}\nfunc TestTotalEmpty(t *testing.T) {}\n",
}
CASES = [
    ("tests.test_total", "test_rounding[1.5-a b]", ""),
    ("tests.test_total", "test_rounding[2]", "<failure/>"),
    ("tests.test_total", "test_rounding_up", "<skipped/>"),
    ("tests.test_total.TestSum", "test_one", ""),
    ("com.shop.TotalTest", "rounds(int)[1]", "<error/>"),
    ("com.shop.TotalTest", "adds", "<flakyFailure/>"),
    ("total rounds once, at the end", "total rounds once, at the end", ""),
    ("total adds 2 items", "total adds 2 items", "<failure/>"),
    ("example.com/shop/cart", "TestTotal/with_tax", "<failure/>"),
    ("example.com/shop/cart", "TestTotalEmpty", ""),
    ("example.com/shop/tax", "TestTotalEmpty", "<failure/>"),
]


@pytest.fixture
def root(tree, tmp_path):
    cases = "".join(
        f'<testcase classname="{c}" name="{name}">{inside}</testcase>' for c, name, inside in CASES
    )
    report = f'<testsuites><testsuite name="all"><testsuite>{cases}</testsuite></testsuite></testsuites>'
    config = "plugins: [context-tree: {tree: tree, code_root: ., rules: {missing-code-path: off}}]"
    return write(tmp_path, {**FILES, "reports/run.xml": report, "mkdocs.yml": config})


def regression_tests(root):
    return snapshot_of(root / "tree", code_root=".", junit="reports/*.xml").regression_tests.get(
        (BUG, "A2"), []
    )


@pytest.mark.parametrize(
    ("cited", "line", "result"),
    [
        ("tests/test_total.py", None, "failed"),
        ("tests/", None, "failed"),
        ("tests/test_total.py::test_rounding", 4, "failed"),
        ("`tests/test_total.py::test_rounding[1.5-a b]` (the small case)", 4, "passed"),
        (".\\tests\\test_total.py::test_rounding_up", 5, "skipped"),
        ("tests/test\\_total.py::TestSum::test\\_one", 2, "passed"),
        ("tests/test_total.py::TestSum", 1, "passed"),
        ("other/test_total.py::test_rounding", 1, "absent"),
        ("tests.test_total.TestSum.test_one", 2, "passed"),
        ("com.shop.TotalTest#rounds", 2, "failed"),
        ("com.shop.TotalTest.adds", 3, "passed"),
        ("TotalTest::adds", 3, "passed"),
        ("com.shop.TotalTest", None, "failed"),
        ("src/test/java/com/shop/TotalTest.java::adds", 3, "passed"),
        ("`web/total.test.js::rounds once, at the end`", 2, "passed"),
        ("web/total.test.js::rounds once, at the end", 2, "passed"),
        ("web/total.test.js > total > adds 2 items", 3, "failed"),
        ("web/total.test.js::adds %i items", 3, "failed"),
        ("web/total.test.js", None, "failed"),
        ("cart/total_test.go::TestTotal", 2, "failed"),
        ("cart/total_test.go::TestTotalEmpty", 3, "passed"),
        ("example.com/shop/cart.TestTotal/with_tax", 2, "failed"),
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
        "tests/test_total.py::test_gone",
        "tests/test_total.py::test_round",
        "com.shop.TotalTest#sums",
    ],
)
def test_a_guard_that_is_gone_is_reported_once(root, cited):
    cite(root, f"Test: {cited}")
    output = cli("check", "--junit", "reports")
    assert "test-not-found" in output and "0 errors, 1 warning" in output


def test_only_a_closed_items_guard_brings_it_back_and_the_page_shows_each_result(root):
    cite(root, "Test: tests/test_total.py::test_rounding, com.shop.TotalTest#adds")
    assert "the bug is back" in cli("check", "--junit", "reports/run.xml", status=1)
    edit(root / "tree", BUG, "Status: Resolved", "Status: Open")
    cli("fix")
    edit(root, "mkdocs.yml", "tree: tree", "tree: tree, junit: reports")
    assert texts(page(build(root / "tree", root / "site"), "items/B1"), "#a2 dd .ct-badge") == [
        "Failed",
        "Passed",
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


def report(*cases):
    rows = (
        f'<testcase classname="{c}" name="{name}">{"<failure/>" * fails}</testcase>'
        for c, name, fails in cases
    )
    return {"reports/run.xml": f"<testsuite>{''.join(rows)}</testsuite>"}


def jest(*cases):
    return report(*((name, name, fails) for name, fails in cases))


JEST = {"web/a.test.js": "describe('cart', () => { it('renders', f) })\n"}
GO = {"total_test.go": "package shop\nfunc TestTotal(t *testing.T) {}\n"}
PACKAGES = report(("ex.com/shop", "TestTotal", False), ("ex.com/shop/tax", "TestTotal", True))


@pytest.mark.parametrize(
    ("cited", "files", "result"),
    [
        ("web/a.test.js::renders", JEST | jest(("cart renders", False), ("header renders", True)), "passed"),
        ("web/a.test.js", JEST | jest(("cart renders", False), ("header renders", True)), "passed"),
        ("web/a.test.js::renders", JEST | jest(("cart renders", True), ("header renders", False)), "failed"),
        ("web/a.test.js::renders", JEST | jest(("header renders", True)), "absent"),
        ("web/a.test.js::renders", JEST | jest(("cart renders", False), ("cart renders", True)), "ambiguous"),
        ("total_test.go::TestTotal", GO | PACKAGES, "passed"),
        ("total_test.go::TestTotal", GO | PACKAGES | {"go.mod": "module ex.com/shop/tax\n"}, "failed"),
        (
            "cart/total_test.go::TestTotal/rounds once",
            report(("x/cart", "TestTotal/rounds_once", True)),
            "failed",
        ),
        (
            "TotalTest#adds",
            report(("com.shop.TotalTest", "adds", False), ("com.tax.TotalTest", "adds", True)),
            "ambiguous",
        ),
    ],
)
def test_only_its_own_failure_brings_a_bug_back(root, cited, files, result):
    cite(write(root, files), f"Test: {cited}")
    assert [each.result for each in regression_tests(root)] == [result]
    output = cli("check", "--junit", "reports", status=int(result == "failed"))
    assert ("has the same name as another test" in output) == (result == "ambiguous")


@pytest.mark.parametrize(
    ("name", "text", "result"),
    [
        (
            "test_p[中文]",
            "import pytest\n@pytest.mark.parametrize('x', ['中文'])\ndef test_p(x): assert 0\n",
            "failed",
        ),
        ("test_p", "import no_such_module\ndef test_p(): ...\n", "failed"),
        ("test_p", "import pytest\npytest.importorskip('no_such_module')\ndef test_p(): ...\n", "skipped"),
        ("TestA::test_one", "from base import Base\nclass TestA(Base): ...\n", "passed"),
        ("test_made", "test_made = lambda: None\n", "passed"),
    ],
)
def test_what_pytest_really_writes(root, name, text, result):
    write(root, {"tests/test_real.py": text, "tests/base.py": "class Base:\n    def test_one(self): ...\n"})
    cite(root, f"Test: tests/test_real.py::{name}")
    subprocess.run(
        [*PYTEST[:-1], "tests/test_real.py", "--junitxml=reports/run.xml"], cwd=root, capture_output=True
    )
    assert [(each.is_missing, each.result) for each in regression_tests(root)] == [(False, result)]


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
            "tests/test_a.py::TestA::test_one",
            "from test_total import TestSum\nclass TestA(TestSum): ...\n",
            False,
        ),
        (
            "tests/test_a.py::TestA::test_two",
            "from test_total import TestSum\nclass TestA(TestSum): ...\n",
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
