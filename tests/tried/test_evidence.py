"""Which branches `tried --since` raises an alarm for, which get one quiet line, and which get nothing."""

import json

import pytest

from tests.helpers import cli, git, write
from tests.shop import change
from tests.tried.conftest import ADDED_LINE, BUGGY, FIXED, GUARD, NEW_TESTS, OLD_TESTS, POSTAGE, TESTS

REWORDED_BUG = FIXED.replace("max(price, rate)", "max(price, 0) // 2")
REWRITTEN = FIXED.replace(GUARD, "").replace("weight * rate", "max(weight, 1) * rate")
EXTRACTED = FIXED.replace(GUARD, "    price = at_least(price, weight, zone, rate)\n") + (
    f"\n\ndef at_least(price, weight, zone, rate):\n{GUARD}    return price\n"
)
REFORMATTED = FIXED.replace("'", '"').replace(
    'if weight < 1 and zone == "home":', 'if (\n        weight < 1\n        and zone == "home"\n    ):'
)
SKIPPED = NEW_TESTS.replace("def test", "@pytest.mark.skip(reason='later')\ndef test")
OTHER_TEST = "def test_label():\n    assert label({'name': ' a'}) == 'A'\n"


def verdict(root, result=None):
    options = []
    if result:
        failure = "<failure message='assert 0 == 2'/>" * (result == "failed")
        case = f"<testcase classname='tests.test_postage' name='test_postage'>{failure}</testcase>"
        options = ["--junit", write(root, {"run.xml": f"<testsuite>{case}</testsuite>"}) / "run.xml"]
    rows = json.loads(cli("tried", "--since", "main", "--format", "json", *options))["attempts"]
    return next((each["alarm"] or "touched" for each in rows if each["touched"]), None)


CASES = {
    "an exact revert": ({POSTAGE: BUGGY}, None, "undone"),
    "a revert with its test, which passes": ({POSTAGE: BUGGY, TESTS: OLD_TESTS}, "passed", "undone"),
    "a removed line put back": (
        {POSTAGE: FIXED.replace("    rate =", "    weight = int(weight)\n    rate =")},
        None,
        "undone",
    ),
    "the added lines dropped": ({POSTAGE: FIXED.replace(GUARD, "")}, None, "undone"),
    "the added lines commented out": (
        {POSTAGE: FIXED.replace(GUARD, "".join(f"#{line}" for line in GUARD.splitlines(True)))},
        None,
        "undone",
    ),
    "the bug in other words": ({POSTAGE: REWORDED_BUG}, None, "touched"),
    "the bug in other words, and a failing test": ({POSTAGE: REWORDED_BUG}, "failed", "undone"),
    "a failing test after a change elsewhere": ({"parcels/zones.py": "ZONES = []\n"}, "failed", "undone"),
    "the test deleted": ({TESTS: OTHER_TEST}, None, "undone"),
    "the test skipped": ({TESTS: SKIPPED}, None, "undone"),
    "the test renamed": ({TESTS: NEW_TESTS.replace("test_postage", "test_price")}, None, "touched"),
    "the test extended": ({TESTS: NEW_TESTS + ADDED_LINE.replace("0.5", "0.1")}, None, "touched"),
    "another test added": ({TESTS: f"{NEW_TESTS}\n\n{OTHER_TEST}"}, None, None),
    "a formatter": ({POSTAGE: REFORMATTED, TESTS: NEW_TESTS.replace("'", '"')}, None, None),
    "renamed variables": (
        {POSTAGE: FIXED.replace("price", "amount").replace(" rate", " per_kilo")},
        None,
        "touched",
    ),
    "an extracted function": ({POSTAGE: EXTRACTED}, None, "touched"),
    "an extended condition": ({POSTAGE: FIXED.replace("== 'home'", "in RATES and price")}, None, "touched"),
    "a rewrite whose test passes": ({POSTAGE: REWRITTEN}, "passed", "touched"),
    "another line moved past the added ones": (
        {POSTAGE: FIXED.replace(GUARD, "").replace("    return price", f"{GUARD}    return price")},
        None,
        None,
    ),
    "the added lines folded into another": (
        {POSTAGE: FIXED.replace(GUARD, "").replace("return price", "return (rate if weight < 1 else price)")},
        None,
        "touched",
    ),
    "the removed line in a new function": (
        {
            POSTAGE: FIXED.replace(
                "def postage", "def whole(weight):\n    weight = int(weight)\n\n\ndef postage"
            )
        },
        None,
        None,
    ),
    "the removed line under a new condition": (
        {
            POSTAGE: FIXED.replace(
                "    rate =", "    if ROUND_DOWN:\n        weight = int(weight)\n    rate ="
            )
        },
        None,
        None,
    ),
    "the feature removed with its test": (
        {POSTAGE: FIXED.partition("def postage")[0], TESTS: OTHER_TEST},
        None,
        "touched",
    ),
    "the function renamed in its test": ({TESTS: NEW_TESTS.replace("postage", "fee")}, None, "touched"),
    "a test that returns at once, and passes": (
        {POSTAGE: BUGGY, TESTS: NEW_TESTS.replace("():\n", "():\n    return\n")},
        "passed",
        "undone",
    ),
    "a skip in the test's body": (
        {TESTS: OLD_TESTS + "    pytest.skip('later')\n" + ADDED_LINE},
        None,
        "undone",
    ),
    "an expected failure on one system": (
        {TESTS: SKIPPED.replace("skip(", "xfail(os.name == 'nt', ")},
        None,
        "touched",
    ),
    "another function edited": ({POSTAGE: FIXED.replace("upper", "title")}, None, None),
}


@pytest.mark.parametrize(("files", "result", "expected"), CASES.values(), ids=CASES)
def test_the_verdict_on_a_branch(parcels, files, result, expected):
    assert verdict(write(parcels, files), result) == expected


def test_a_branch_that_starts_before_the_fix_hears_nothing(parcels):
    git(parcels, "switch", "-c", "old", "start")
    git(parcels, "checkout", "main", "--", "context", "mkdocs.yml")
    change(parcels, {POSTAGE: BUGGY.replace("weight * rate", "rate * weight")})
    assert cli("tried", "--since", "main") == ""


def test_a_new_attempt_explains_a_revert_unless_the_test_fails(parcels):
    write(parcels, {POSTAGE: BUGGY})
    cli("new", "attempt", "B001", "--set", "cause=The carrier now sets the minimum.")
    assert [verdict(parcels), verdict(parcels, "failed")] == ["touched", "undone"]


def test_the_users_git_settings_change_nothing(parcels, monkeypatch):
    change(parcels, {POSTAGE: BUGGY})
    expected = cli("tried", "--since", "main", "--format", "github")
    assert expected.startswith(f"::warning file={POSTAGE},line=10,title=fix-undone")
    settings = (
        "color.diff=always diff.noprefix=true diff.context=9 diff.interHunkContext=9 diff.external=true"
    )
    for setting in settings.split():
        git(parcels, "config", *setting.split("="))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u3")
    assert cli("tried", "--since", "main", "--format", "github") == expected


def test_normal_work_gets_one_line_with_the_bug_and_its_test(parcels):
    write(parcels, {POSTAGE: REWRITTEN})
    assert cli("tried", "--since", "main") == (
        "This branch touches the fix of B001. Tests to run: tests/test_postage.py::test_postage.\n"
    )
