"""Searching for the output of a test run."""

import json
import re

import pytest

from tests.console_output import FAILING, bug_citing, citing_tree, output_of
from tests.helpers import cli
from tests.reports import bugs


@pytest.fixture(scope="module")
def citing(tmp_path_factory):
    return citing_tree(tmp_path_factory.mktemp("citing"))


def assert_found_first(tree, output, tests):
    """Check that the bugs that cite these tests come first, and that every other result is only similar."""
    results = json.loads(cli("search", "--tree", tree, "--format", "json", "-", input=output))["results"]
    first, rest = results[: len(tests)], results[len(tests) :]
    assert {(each["id"], each["attempt"], each["similar"]) for each in first} == {
        (bug_citing(test), "A2", False) for test in tests
    }
    assert [each["id"] for each in rest if not each["similar"]] == []


@pytest.mark.parametrize("runner", FAILING)
def test_the_records_that_cite_failing_tests_come_first(citing, runner):
    assert_found_first(citing, output_of(runner), FAILING[runner])


def test_a_ci_log_has_timestamps_colours_and_other_line_ends(citing):
    lines = output_of("jest").splitlines()
    log = "".join(f"2026-03-01T10:00:00.1234567Z \x1b[31m{line}\x1b[0m\r\n" for line in lines)
    assert_found_first(citing, log, FAILING["jest"])


@pytest.mark.parametrize(
    ("output", "test"),
    [
        ("FAILED test_fare.py::TestLegacy::test_total - assert 4 == 5", FAILING["pytest"][1]),
        ("FAILED api/tests/test_fare.py::test_total_with_tax", FAILING["pytest"][0]),
        ("___ TestLegacy.test_total ___\n\ntests/test_fare.py:15: AssertionError", FAILING["pytest"][1]),
        ("ERROR: test_total (tests.test_fare.LegacyTest)", FAILING["unittest"][1]),
        ("--- FAIL: TestTotal/with_tax (0.00s)", FAILING["go"][0]),
        ("worksTwice(com.shop.CartTest)  Time elapsed: 0.01 sec  <<< FAILURE!", FAILING["maven"][0]),
        (
            "--- com.shop.BigCartTest::worksTwice\n\tat com.shop.CartTest.worksTwice(CartTest.java:17)",
            FAILING["maven"][0],
        ),
    ],
)
def test_a_part_of_the_output_is_enough(citing, output, test):
    assert_found_first(citing, output, [test])


def test_a_namesake_is_not_a_match(citing):
    answer = cli("search", "--tree", citing, "FAILED tests/test_fare.py::TestFerry::test_total_with_tax")
    assert answer.startswith("No record matches this test output. These results only share some words")


@pytest.mark.parametrize("runner", FAILING)
def test_a_record_that_shares_only_boilerplate_is_not_listed(tmp_path, runner):
    # The other run differs in the names, values and messages that come from the project.
    own_words = (
        "fare|ferry|total|tax|missing|legacy|child|rider|adult|discount|broken|old|web|other|cart|shop|pier|closed|"
        "open|round|works|twice|empty|zero|adds|never|handles|nulls|items|refund|once|end|night|sail|project|"
        "import|module|key|index|range|length|runtime|illegal|state|param|require|"
        "example|undefined|yet|out of|ticket|0000+4|cannot|find|found|code|name\\b|大人|a\\.b::c|\\(int\\)"
    )
    other_run = re.sub(f"(?i){own_words}", "zq", output_of(runner))
    tree = bugs(
        tmp_path / "tree", {"B1": ("Avatar", "Blurred."), "B2": ("Export hangs", f"~~~~\n{other_run}\n~~~~")}
    )
    assert cli("search", "--tree", tree, "-", input=output_of(runner)) == (
        "No results. No record matches this test output.\n"
    )


def test_boilerplate_in_a_record_is_not_indexed(tmp_path):
    tree = bugs(tmp_path / "tree", {"B1": ("Wrong price", f"~~~~\n{output_of('pytest')}\n~~~~")})
    assert cli("search", "--tree", tree, "pluggy") == "No results.\n"
    assert cli("search", "--tree", tree, "the tax is missing").startswith("B1 ")
