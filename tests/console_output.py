"""The recorded console output of each test runner, and a tree of fictional bugs that cite its tests."""

from tests.helpers import PROJECT, write
from tests.reports import bugs

JAVA = "src/test/java/com/shop"
JEST_FAILING = [
    "web/total.test.js::never adds tax",
    "web/total.test.js::handles nulls",
    "web/total.test.js::refund > rounds once, at the end",
    "web/other.test.js::is zero",
]
JAVA_FAILING = [f"{JAVA}/CartTest.java::worksTwice", "com.shop.CartTest#rounds", "com.shop.FareTest"]
# The citations of the tests that fail in each runner's output.
FAILING = {
    "pytest": [
        "tests/test_fare.py::test_total_with_tax",
        "tests/test_fare.py::TestLegacy::test_total",
        "tests/test_fare.py::test_fare[child]",
        "tests/old/test_fare.py",
    ],
    "unittest": [
        "tests/test_fare.py::FareTest::test_total_with_tax",
        "tests.test_fare.LegacyTest.test_total",
    ],
    "jest": JEST_FAILING,
    "vitest": JEST_FAILING,
    "mocha": [JEST_FAILING[0], JEST_FAILING[2]],
    "go": ["cart/total_test.go::TestTotal/with_tax", "old/cart/total_test.go::TestTotalEmpty"],
    "maven": [*JAVA_FAILING, f"{JAVA}/CartTest.java::Empty::works"],
    # Gradle does not print the package.
    "gradle": [*JAVA_FAILING, "src/test/java/com/depot/CartTest.java::worksTwice"],
}
# These tests pass, are skipped, or only have the name of a test that fails.
NOT_FAILING = [
    "tests/test_fare.py::test_total",
    "tests/test_fare.py::test_night",
    "tests/test_fare.py::test_fare[adult]",
    "tests/test_fare.py::FareTest::test_total",
    "tests/test_refund.py::test_total_with_tax",
    "web/total.test.js::adds tax",
    "web/total.test.js::handles nulls (legacy) twice",
    "web/total.test.js::total > rounds once, at the end",
    "web/total.test.js::total > when empty > is zero",
    "web/other.test.js::never adds tax",
    "cart/total_test.go::TestTotalEmpty",
    "cart/total_test.go::TestTotal/rounds_once_(at_the_end)",
    f"{JAVA}/CartTest.java::works",
    f"{JAVA}/PierTest.java::worksTwice",
    "src/test/java/com/depot/CartTest.java::worksTwice",
]
CITATIONS = list(dict.fromkeys([*NOT_FAILING, *(test for tests in FAILING.values() for test in tests)]))


def output_of(runner):
    return (PROJECT / f"tests/proof/recorded/console/{runner}.txt").read_text()


def bug_citing(test):
    return f"B{CITATIONS.index(test) + 1}"


def citing_tree(root):
    """Write a bug for each citation. Its second attempt cites the test."""
    bugs(root, {bug_citing(test): ("A defect", "It is wrong.") for test in CITATIONS})
    for test in CITATIONS:
        path = f"bugs/{bug_citing(test)}.md"
        attempts = f"### A1\n\nCause: One.\n\n### A2\nTest: `{test}`\n\nCause: Two.\n"
        write(root, {path: f"{(root / path).read_text()}\n## 4. Causes and Code Changes\n\n{attempts}"})
    return root
