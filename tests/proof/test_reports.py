"""Match cited tests against the reports that real runners wrote. See recorded/README.md."""

import os
import shutil
import time
from functools import cache

import pytest

from cg_plugin.proof.finder import TestFinder as Finder
from cg_plugin.proof.reports import read_reports, read_run, readable_output
from cg_plugin.proof.reports.go import read_events
from cg_plugin.proof.reports.jest import read_jest
from tests.helpers import write
from tests.recorded import PROJECTS, REPORTS, cases_of, cited, result_of

JEST = ["jest.json", "jest-junit.xml", "jest-junit-files.xml", "vitest.json", "vitest.xml"]
JEST_WITH_FILES = [name for name in JEST if name != "jest-junit.xml"]
NODE = ["node.xml", "mocha.xml", "mocha-junit-reporter.xml"]
GO = ["go.jsonl", "gotestsum.xml"]
JAVA = ["surefire", "surefire-display-names", "gradle"]
PROJECT_OF = {
    "pytest.xml": "python",
    **dict.fromkeys(JEST, "jest"),
    **dict.fromkeys(NODE, "node"),
    **dict.fromkeys([*GO, "go-1.23.jsonl"], "go"),
    **dict.fromkeys(JAVA, "java"),
}


@cache
def recorded(report):
    """Return the finder for a report's project, and the report's cases."""
    if report.endswith(".jsonl"):
        cases = list(read_events((REPORTS / report).read_text()))
    else:
        cases = read_jest(REPORTS / report) if report.endswith(".json") else read_reports([report], REPORTS)
    return Finder(PROJECTS / PROJECT_OF[report]), cases


def results(reports, text):
    """Return the result in each report, with the number of cases that it rests on."""
    return {
        report: (result_of(cited(text), *recorded(report)), len(cases_of(cited(text), *recorded(report))))
        for report in reports
    }


@pytest.mark.parametrize(
    ("text", "result", "count"),
    [
        ("tests/test_fare.py::test_total", "passed", 1),
        ("tests/old/test_fare.py::test_total", "failed", 1),
        ("tests/test_fare.py::TestLegacy::test_total", "failed", 1),
        ("tests/test_fare.py::TestLegacy", "failed", 2),
        ("tests/test_fare.py::test_full", "passed", 1),
        ("tests/test_fare.py::test_fare", "failed", 3),
        ("tests/test_fare.py::test_fare[大人]", "passed", 1),
        ("tests/test_fare.py::test_fare[a.b::c [d]]", "passed", 1),
        ("tests/test_fare.py::test_fare[chil]", "absent", 0),
        ("tests/test_fare.py::test_night", "skipped", 1),
        ("tests/test_fare.py::TestReturn::test_positive", "passed", 1),
        ("tests/test_optional.py::test_range", "skipped", 1),
        ("tests.test_fare.test_total", "passed", 1),
        ("tests.test_fare.TestLegacy#test_total", "failed", 1),
        ("TestLegacy.test_total", "failed", 1),
        ("tests/test_fare.py", "failed", 9),
        ("tests/old/", "failed", 1),
    ],
)
def test_pytest(text, result, count):
    assert results(["pytest.xml"], text) == {"pytest.xml": (result, count)}


@pytest.mark.parametrize(
    ("title", "result", "count"),
    [
        ("adds tax", "passed", 1),
        ("never adds tax", "failed", 1),
        ("handles nulls (legacy)", "passed", 1),
        ("adds tax (a remark)", "passed", 1),
        ("adds tax.", "passed", 1),
        ("total > rounds once, at the end", "passed", 1),
        ("total::rounds once, at the end", "passed", 1),
        ("total rounds once, at the end", "passed", 1),
        ("refund › rounds once, at the end", "failed", 1),
        ("rounds once, at the end", "ambiguous", 2),
        ("refund", "failed", 1),
    ],
)
def test_every_javascript_runner(title, result, count):
    assert results(JEST + NODE, f"web/total.test.js::{title}") == dict.fromkeys(JEST + NODE, (result, count))


@pytest.mark.parametrize(
    ("reports", "text", "result", "count"),
    [
        (JEST, "total.test.js::handles nulls", "failed", 1),
        (JEST, 'total.test.js::costs $5 [a+b]? "yes" & `no`; a > b', "passed", 1),
        (JEST, "total.test.js::adds %i items", "failed", 2),
        (JEST, "total.test.js::total > adds 1 items", "passed", 1),
        (JEST, "total.test.js::adds 3 items", "absent", 0),
        (JEST, "total.test.js::has a price", "passed", 2),
        (JEST, "total.test.js::child ticket", "passed", 1),
        (JEST, "total.test.js::seats the upper deck", "passed", 1),
        ([*JEST, "node.xml", "mocha.xml"], "total.test.js::sails at night", "skipped", 1),
        (JEST_WITH_FILES, "total.test.js::total", "failed", 4),
        (JEST_WITH_FILES, "total.test.js", "failed", 15),
        (JEST_WITH_FILES + NODE, "total.test.js::when empty", "passed", 1),
        (JEST_WITH_FILES, "other.test.js::is zero", "failed", 1),
        (["jest-junit.xml"], "total.test.js::is zero", "ambiguous", 2),
        (NODE, "total.test.js::total", "passed", 2),
        (["node.xml"], "steps.test.js::boards", "failed", 2),
        (["node.xml"], "steps.test.js::boards > by foot", "passed", 1),
        (["node.xml"], "steps.test.js::docks", "skipped", 1),
    ],
)
def test_javascript(reports, text, result, count):
    assert results(reports, f"web/{text}") == dict.fromkeys(reports, (result, count))


@pytest.mark.parametrize(
    ("text", "result", "count"),
    [
        ("cart/total_test.go::TestTotal", "failed", 3),
        ("cart/total_test.go::TestTotal/with tax", "failed", 1),
        ("cart/total_test.go::TestTotal/with tax (a remark)", "failed", 1),
        ("cart/total_test.go::TestTotal/rounds once (at the end)", "passed", 1),
        ("cart/total_test.go::TestTotal/with", "absent", 0),
        ("cart/total_test.go::TestTotalEmpty", "passed", 1),
        ("old/cart/total_test.go::TestTotalEmpty", "failed", 1),
        ("cart/total_test.go::TestNight", "skipped", 1),
        ("cart/total_test.go", "failed", 5),
        ("example.com/ferry/cart.TestTotalEmpty", "passed", 1),
        ("cart.TestTotalEmpty", "ambiguous", 2),
        ("tools/label/label_test.go::TestLabel", "absent", 0),
    ],
)
def test_go(text, result, count):
    assert results(GO, text) == dict.fromkeys(GO, (result, count))


@pytest.mark.parametrize(
    ("reports", "text", "result", "count"),
    [
        (JAVA, "com.shop.CartTest#works", "passed", 1),
        (JAVA, "src/test/java/com/shop/CartTest.java::works", "passed", 1),
        (JAVA, "com.shop.CartTest#worksTwice", "failed", 1),
        (JAVA, "com.shop.CartTest$Empty#works", "failed", 1),
        (JAVA, "com.shop.CartTest#isFree", "passed", 1),
        (JAVA, "com.shop.CartTest.Empty", "failed", 2),
        (JAVA, "com.shop.CartTest#rounds", "failed", 2),
        (JAVA, "com.shop.CartTest#rounds[1]", "passed", 1),
        (JAVA, "com.shop.CartTest#sailsAtNight", "skipped", 1),
        (JAVA, "com.shop.CartTest", "failed", 7),
        (JAVA, "com.tax.CartTest#works", "absent", 0),
        (JAVA, "com.shop.FareTest#child", "failed", 1),
        (JAVA[:2], "com.shop.FareTest#adult", "passed", 1),
        (["gradle"], "com.shop.FareTest#adult", "unnamed", 0),
    ],
)
def test_java(reports, text, result, count):
    assert results(reports, text) == dict.fromkeys(reports, (result, count))


@pytest.mark.parametrize(
    ("reports", "text", "result"),
    [
        (["pytest.xml"], "tests/test_fare.py::test_total", "passed"),
        (["pytest.xml"], "tests/old/", "failed"),
        (JEST + NODE, "web/total.test.js::adds tax", "passed"),
        (JEST + NODE, "web/total.test.js::adds tax (a remark)", "passed"),
        (JEST + NODE, "web/total.test.js::refund > rounds once, at the end", "failed"),
        (GO, "example.com/ferry/cart.TestTotal/with tax", "failed"),
        (GO, "cart/total_test.go::TestTotalEmpty", "ambiguous"),
        (["gradle"], "com.shop.CartTest#worksTwice", "failed"),
        (["surefire"], "src/test/java/com/shop/CartTest.java::works", "unnamed"),
    ],
)
def test_names_alone_are_compared_without_the_source(reports, text, result):
    assert {result_of(cited(text), None, recorded(report)[1]) for report in reports} == {result}


@pytest.mark.parametrize(
    ("reports", "text", "is_load_failure", "message"),
    [
        (
            ["pytest.xml"],
            "tests/test_fare.py::test_total_with_tax",
            False,
            "AssertionError: the tax is missing",
        ),
        (["pytest.xml"], "tests/test_broken.py::test_discount", True, "ImportError: cannot import name"),
        (JEST, "web/total.test.js::handles nulls", False, "Error: null is not a fare"),
        (NODE, "web/total.test.js::never adds tax", False, "Expected values to be strictly equal"),
        (JEST_WITH_FILES, "web/broken.test.js::gives a discount", True, "Cannot find module './discount.js'"),
        (["node.xml"], "web/broken.test.js::gives a discount", True, "test failed"),
        ([*GO, "go-1.23.jsonl"], "cart/total_test.go::TestTotal", False, "total_test.go:8: got 5, want 6"),
        (GO, "old/cart/total_test.go", False, "panic: runtime error: index out of range"),
        (["go.jsonl", "go-1.23.jsonl"], "broken/discount_test.go::TestDiscount", True, "undefined: Discount"),
        (["gotestsum.xml"], "broken/discount_test.go::TestDiscount", True, "[build failed]"),
        (JAVA, "com.shop.CartTest#worksTwice", False, "AssertionFailedError: the tax is missing"),
        (JAVA, "com.shop.PierTest#docks", True, "IllegalStateException: the pier is closed"),
    ],
)
def test_a_failure_has_its_message_and_says_whether_the_test_ran(reports, text, is_load_failure, message):
    for report in reports:
        case = next(each for each in cases_of(cited(text), *recorded(report)) if each.result == "failed")
        assert case.is_load_failure == is_load_failure
        assert message in case.message.split("\n")[0] and case.details


@pytest.mark.parametrize(
    ("source", "title", "name", "result"),
    [
        ("function shared() { it('opens', f) }\ndescribe('pier', shared)", "opens", "pier > opens", "failed"),
        ("withPier('pier', () => { it('opens', f) })", "opens", "pier > opens", "failed"),
        ("checkFare('a child', 2)", "a child", "a child", "failed"),
        ("describe('pier', () => { shared() })", "pier", "pier > opens", "failed"),
        ("describe('pier', f)\nit('pier opens', f)", "pier", "pier opens", "absent"),
        ("describe('a', () => { it('b', f) })\nit('b', f)", "b", "a > b", "absent"),
        (
            "it.each(x)('adds %i items', f)\nit('adds no items', f)",
            "adds %i items",
            "adds no items",
            "absent",
        ),
        ("describe(Pier.name, () => { it('opens', f) })", "opens", "Pier > opens", "failed"),
    ],
)
def test_a_case_belongs_to_the_definition_that_explains_it_best(tmp_path, source, title, name, result):
    report = f'<testsuite><testcase classname="web/a.test.js" name="{name}"><failure/></testcase></testsuite>'
    write(tmp_path, {"web/a.test.js": source, "run.xml": report})
    cases = read_reports(["run.xml"], tmp_path)
    assert result_of(cited(f"web/a.test.js::{title}"), Finder(tmp_path), cases) == result


def test_an_unknown_display_name_is_not_taken_for_a_parameterised_test(tmp_path):
    source = (
        "class CartTest { @Test @DisplayName(TITLE) void works() {} @ParameterizedTest void rounds() {} }"
    )
    finder, cases = Finder(write(tmp_path, {"CartTest.java": source})), recorded("gradle")[1]
    assert result_of(cited("com.shop.CartTest#works"), finder, cases) == "unnamed"
    assert len(cases_of(cited("com.shop.CartTest#rounds"), finder, cases)) == 2


def test_a_longer_path_belongs_to_the_file_that_has_it(tmp_path):
    write(tmp_path, {"total.test.js": "it('never adds tax', f)", "web/total.test.js": ""})
    cases = recorded("jest.json")[1]
    assert result_of(cited("total.test.js::never adds tax"), Finder(tmp_path), cases) == "absent"


@pytest.fixture
def run(tmp_path):
    """Return a function that reads a run with this output, in `tmp_path / "copy"`."""
    for name in ("copy", "reports"):
        (tmp_path / name).mkdir()
    started = time.time() - 60

    def read(output="", copy="copy"):
        (tmp_path / "output").write_text(output)
        return read_run(tmp_path / copy, tmp_path / "reports", tmp_path / "output", started)

    return read


@pytest.mark.parametrize(
    ("output", "text", "message"),
    [
        ("maven-compile-error.txt", "com.shop.CartTest#works", "symbol:   method discount()"),
        ("gradle-compile-error.txt", "com.shop.CartTest#works", "symbol:   method discount()"),
        ("mocha-load-error.txt", "web/broken.test.js::gives a discount", "Cannot find module"),
        ("go.jsonl", "broken/discount_test.go::TestDiscount", "undefined: Discount"),
    ],
)
def test_a_run_that_stops_before_the_test_is_a_load_failure(run, output, text, message):
    (case,) = cases_of(cited(text), None, run((REPORTS / output).read_text()))
    assert case.is_load_failure and message in case.message


def test_only_new_reports_in_the_copy_itself_are_read(run, tmp_path):
    copy = tmp_path / "copy"
    for folder in ("copy/old", "copy/node_modules/a", "copy/target/test-classes", "outside"):
        shutil.copytree(REPORTS / "gradle", tmp_path / folder, copy_function=shutil.copyfile)
    for file in (copy / "old").iterdir():
        os.utime(file, (0, 0))
    (copy / "link").symlink_to(tmp_path / "outside")
    (copy / "link.xml").symlink_to(tmp_path / "outside/TEST-com.shop.CartTest.xml")
    write(copy, {"pom.xml": "<project/>", "broken.xml": "<"})
    assert run() == []
    shutil.copytree(REPORTS / "surefire", copy / "a/target/surefire-reports", copy_function=shutil.copyfile)
    assert len(run()) == 10


@pytest.mark.parametrize("report", ["jest.json", "node.xml", "mocha.xml"])
def test_a_case_has_the_same_identity_in_another_copy(run, tmp_path, report):
    identities = []
    for copy in ("one", "two"):
        text = (REPORTS / report).read_text().replace("/project", (tmp_path / copy).as_posix())
        write(tmp_path, {f"reports/{report}": text})
        identities.append([case.identity for case in run(copy=copy)])
    assert identities[0] == identities[1]
    assert len(set(identities[0])) == len(identities[0]) > 5


def test_a_go_test_that_never_ends_has_failed(run):
    output = (REPORTS / "go.jsonl").read_text().partition("--- PASS: TestTotalEmpty")[0]
    assert result_of(cited("cart/total_test.go::TestTotalEmpty"), None, run(output)) == "failed"


def test_go_events_become_readable_and_other_output_is_kept():
    text = readable_output((REPORTS / "go-1.23.jsonl").read_text() + '{"Action": "log in"}\n')
    assert "undefined: Discount\n" in text and "\n    total_test.go:8: got 5, want 6\n" in text
    assert text.count("{") == 1
