"""Read the message, the location and the missing names of failures. See recorded/README.md."""

import pytest

from cg_plugin.proof.failures import error_in_output, failure_line, failure_location, missing_names
from cg_plugin.proof.reports import read_run
from cg_plugin.proof.reports.go import message_in
from tests.helpers import write
from tests.recorded import PROJECTS, REPORTS

CART_TEST = "src/test/java/com/shop/CartTest.java"


def recorded_failure(folder, report, name):
    """Return the first failed case with this name, as if a run had just written or printed the report."""
    text = (REPORTS / report).read_text().replace("/project/", "")
    is_output = report.endswith((".txt", ".jsonl"))
    write(folder, {"output": text} if is_output else {"output": "", report.rpartition("/")[2]: text})
    cases = read_run(folder, folder, folder / "output", started=float("inf"))
    return next(case for case in cases if case.result == "failed" and case.name == name)


@pytest.mark.parametrize(
    ("report", "name", "line"),
    [
        ("pytest.xml", "test_total_with_tax", "AssertionError: the tax is missing"),
        (
            "jest.json",
            "never adds tax",
            "Error: expect(received).toBe(expected) // Object.is equality Expected: 6 Received: 5",
        ),
        ("jest.json", "", "Cannot find module './discount.js' from 'web/broken.test.js'"),
        ("vitest.json", "never adds tax", "AssertionError: expected 5 to be 6 // Object.is equality"),
        (
            "mocha.xml",
            "rounds once, at the end",
            "Expected values to be strictly equal: + 0.30000000000000004 - 0.3",
        ),
        ("mocha.xml", "never adds tax", "Expected values to be strictly equal: -5 +6"),
        ("go.jsonl", "TestTotal/with_tax", "got 5, want 6"),
        ("go.jsonl", "", "undefined: Discount"),
        (
            "surefire/TEST-com.shop.CartTest.xml",
            "works",
            "org.opentest4j.AssertionFailedError: expected: <0> but was: <1>",
        ),
        ("maven-compile-error.txt", "", "cannot find symbol symbol: method discount()"),
        ("gradle-compile-error.txt", "", "error: cannot find symbol symbol: method discount()"),
    ],
)
def test_the_line_of_a_recorded_failure(tmp_path, report, name, line):
    assert failure_line(recorded_failure(tmp_path, report, name).message) == line


@pytest.mark.parametrize(
    ("message", "line"),
    [
        ("", ""),
        # Jest 22
        (
            "toBe\n\nExpected value to be:\n  6\nReceived:\n  5",
            "toBe Expected value to be: 6 Received: 5",
        ),
        (
            "not.toThrow()\n\nExpected the function not to throw an error.\nInstead, it threw:\n  RangeError",
            "not.toThrow() Instead, it threw: RangeError",
        ),
        # Jest 30
        (
            'toEqual\n\n- Expected  - 1\n+ Received  + 1\n\n  Object {\n-   "fare": 6,\n+   "fare": 5,\n  }',
            'toEqual - "fare": 6, + "fare": 5,',
        ),
        # testify
        (
            "total_test.go:8: \n\tError Trace:\tcart/total_test.go:8\n\t\tcart/help_test.go:3\n"
            "\tError:      \tNot equal: \n\t\texpected: 6\n\t\tactual  : 5\n\tTest:\tTestTotal",
            "Not equal: expected: 6 actual : 5",
        ),
        # go-cmp
        ("total_test.go:8: (-want +got):\n  int(\n- \t6,\n+ \t5,\n  )", "(-want +got): - 6, + 5,"),
        # AssertJ
        (
            "Expecting actual:\n  5\nto be greater than:\n  6",
            "Expecting actual: 5 to be greater than: 6",
        ),
    ],
)
def test_the_line_has_values_that_are_printed_on_later_lines(message, line):
    assert failure_line(message) == line


def test_the_line_of_a_go_test_is_not_something_that_it_printed_earlier():
    output = "=== RUN   TestTotal\nopening the pier\n    total_test.go:8: got 5\n"
    assert failure_line(message_in(output)) == "got 5"
    assert failure_line(message_in(f"{output}panic: no fare\n")) == "panic: no fare"


@pytest.mark.parametrize(
    ("project", "report", "name", "file", "line"),
    [
        ("python", "pytest.xml", "test_total_with_tax", "tests/test_fare.py", 10),
        ("jest", "jest.json", "never adds tax", "web/total.test.js", 3),
        ("jest", "vitest.json", "never adds tax", "web/total.test.js", 3),
        ("go", "go.jsonl", "TestTotal/with_tax", "cart/total_test.go", 8),
        ("go", "go.jsonl", "", "broken/discount_test.go", 6),
        ("java", "surefire/TEST-com.shop.CartTest.xml", "worksTwice", CART_TEST, 17),
        ("java", "maven-compile-error.txt", "", CART_TEST, 13),
    ],
)
def test_the_location_of_a_recorded_failure(tmp_path, project, report, name, file, line):
    details = recorded_failure(tmp_path, report, name).details
    assert failure_location(details, PROJECTS / project, file, []) == f"{file}:{line}"


@pytest.mark.parametrize(
    ("details", "location"),
    [
        ("total_test.go:8: got 5", "cart/total_test.go:8"),
        ("help_test.go:3: got 5", "cart/help_test.go:3"),
        ("at org.junit.Assert.fail(Assert.java:89)\nat shop.Fare.of(Fare.java:4)", "main/Fare.java:4"),
        ("at node_modules/rates/index.js:1:2", ""),
    ],
)
def test_a_file_without_a_folder_is_found_beside_the_test_or_in_the_change(tmp_path, details, location):
    files = ["total_test.go", "cart/total_test.go", "cart/help_test.go", "main/Fare.java"]
    write(tmp_path, dict.fromkeys([*files, "node_modules/rates/index.js"], ""))
    assert failure_location(details, tmp_path, "cart/total_test.go", ["main/Fare.java"]) == location


@pytest.mark.parametrize(
    ("report", "name", "names"),
    [
        ("pytest.xml", "", {"discount"}),
        ("jest.json", "", {"discount"}),
        ("vitest.json", "", {"discount"}),
        ("mocha-load-error.txt", "", {"discount"}),
        ("go.jsonl", "", {"Discount"}),
        ("maven-compile-error.txt", "", {"discount"}),
        ("gradle-compile-error.txt", "", {"discount"}),
        ("jest.json", "handles nulls", set()),
        ("go.jsonl", "TestTotalEmpty", set()),
    ],
)
def test_the_missing_names_of_a_recorded_failure(tmp_path, report, name, names):
    assert missing_names(recorded_failure(tmp_path, report, name).message).names == names


def test_the_error_in_plain_output_is_the_last_one():
    assert error_in_output("KeyError: 'a'\nretrying\nValueError: no fare\n1 failed") == "ValueError: no fare"
