"""How much a proof counts for as the record and the history change, in every place that shows it."""

import json
import shutil

import pytest

from cg_plugin.checks.example import BUG
from tests.helpers import cli, commit, edit, git, host, texts, words, write
from tests.rendering import item_page, rendered_pages
from tests.shop import EVIDENCE, PYTEST, QUICK, RIGHT, change, cite, fixed_shop

FAILURE = "tests/test_total.py:6: assert 0.12 == 0.13"
NO_EVIDENCE = "There is no evidence of the run that 'Verified:' names."
OTHER_TESTS = "The cited tests are not the ones that were run."
OTHER_CHANGE = "The attempt's change is not the one that was tested."
BADGES = {"verified": "Verified", "weak": "Weak proof", "stale": "Stale proof", "asserted": "Asserted"}


@pytest.fixture(scope="module")
def proven_once(tmp_path_factory):
    root = fixed_shop(tmp_path_factory.mktemp("proven"))
    cli("verify", "B1", "--tree", root / "tree", "--", *PYTEST)
    change(root, {}, "Record the proof")
    return root


@pytest.fixture
def proven(proven_once, tmp_path):
    return shutil.copytree(proven_once, tmp_path, dirs_exist_ok=True)


def exported(root):
    item = json.loads(cli("export", root / "tree"))["items"][0]
    return item["verified"], item["attempts"][1]["proof"]


def level(root):
    """Return the level of B1/A2 and its reason, after checking that every place agrees on them."""
    is_verified, proof = exported(root)
    state, pages = proof["level"] if proof else "asserted", rendered_pages(root / "tree")
    warnings = [
        each["rule"] for each in json.loads(cli("check", root / "tree", "--format", "json"))["findings"]
    ]
    assert warnings.count("stale-proof") == (state == "stale")
    assert (
        is_verified == (state == "verified") == ("fix verified" in cli("show", "B1", "--tree", root / "tree"))
    )
    assert BADGES[state] in words(pages["items/B1"].cssselect(".ct-meta")[0])
    assert texts(pages["bugs"], "td.ct-proof")[0] == BADGES[state]
    assert texts(pages["index"], "#proof a")[0] == f"{int(is_verified)} verified by their tests"
    assert len(pages["items/B1"].cssselect(".ct-proof-result .ct-Resolved")) == is_verified
    assert not (state in ("stale", "asserted") and "0.12" in words(pages["items/B1"]))
    return (state, proof["reason"]) if proof and proof["reason"] else state


def fix_commit(root):
    return git(root, "rev-parse", "HEAD^")


def test_a_verified_fix_shows_its_failure_beside_the_badge(proven):
    assert level(proven) == "verified"
    shown = texts(item_page(proven / "tree", "B1"), "#a2 .ct-proof-result > div")
    assert shown[1:] == [
        f"Without the fix: {FAILURE}",
        f"Tested on the fix's own commit: {fix_commit(proven)[:7]}",
    ]
    assert "B1" in cli("search", "assert 0.12")
    assert json.loads(cli("search", "weakness", "--format", "json", status=None)) == {"results": []}


def test_an_exit_status_is_a_weak_proof(tmp_path):
    fixed_shop(tmp_path)
    assert "B1/A2 has a weak proof" in cli("verify", "B1", "--", *QUICK)
    assert level(tmp_path) == (
        "weak",
        "There was no test report, so only the command's exit status is known.",
    )


def test_a_field_that_was_typed_by_hand_is_stale(tmp_path):
    cite(fixed_shop(tmp_path), "Verified: 1234567..abcdef0")
    assert level(tmp_path) == ("stale", NO_EVIDENCE)


def test_evidence_that_is_damaged_or_of_another_run_is_stale(proven):
    text = (proven / EVIDENCE).read_text()
    for damaged in (
        text.replace('"failed"', '"passed"'),
        text.replace(fix_commit(proven)[:7], "abcdef0"),
        "# B1",
    ):
        write(proven, {EVIDENCE: damaged})
        assert exported(proven) == (False, {"level": "stale", "reason": NO_EVIDENCE})


def test_another_test_makes_it_stale(proven):
    edit(proven / "tree", BUG, "test_rounding", "test_nothing")
    assert level(proven) == ("stale", OTHER_TESTS)


@pytest.mark.parametrize("cited", ["{other}", "{fix}, {other}", "abcdef0"])
def test_other_commits_make_it_stale(proven, cited):
    fix, other = fix_commit(proven)[:9], change(proven, {"src/other.py": "pass\n"})
    edit(proven / "tree", BUG, f"Commit: {fix}", f"Commit: {cited.format(fix=fix, other=other)}")
    assert level(proven) == ("stale", OTHER_CHANGE)


def test_set_leaves_no_old_run_under_a_new_test(proven):
    cli("set", "B1/A2", "test=tests/test_total.py::test_nothing")
    assert level(proven) == "asserted"
    assert "0.12" not in cli("export")


def test_only_the_current_fix_counts(proven):
    cli("new", "attempt", "B1")
    assert exported(proven) == (False, {"level": "verified", "reason": None})
    cli("set", "B1/A3", "verdict=Confirmed", "cause=The discount is rounded too.")
    cli("set", "B1", "status=Resolved")
    page = item_page(proven / "tree", "B1")
    assert exported(proven) == (False, {"level": "verified", "reason": None})
    assert "Asserted" in texts(page, ".ct-meta")[0] and not page.cssselect(".ct-proof-result .ct-Resolved")
    assert FAILURE in texts(page, "#a2 .ct-proof-result")[0]


def test_a_report_that_shows_the_test_failing_says_that_the_bug_is_back(proven):
    host(proven, "junit: run.xml, fail_on: never")
    assert exported(proven)[0]
    case = '<testcase classname="tests.test_total" name="test_rounding"><failure/></testcase>'
    write(proven, {"run.xml": f"<testsuite>{case}</testsuite>"})
    page = item_page(proven / "tree", "B1", junit=[str(proven / "run.xml")])
    assert texts(page, ".ct-meta .ct-badge") == ["Resolved", "The bug is back"]
    assert not page.cssselect(".ct-proof-result .ct-Resolved")
    assert not exported(proven)[0] and "its regression test FAILS" in cli("show", "B1")


def squash(root, more, base="HEAD~2"):
    git(root, "reset", "--soft", base)
    change(root, more, "Round once", day="2026-03-01")
    git(root, "reflog", "expire", "--expire=now", "--all")
    git(root, "gc", "--prune=now")


@pytest.mark.parametrize("base", ["HEAD~2", "HEAD~3"], ids=["the fix", "the bug and its fix"])
def test_it_survives_a_squash_that_keeps_the_change(proven, base):
    squash(proven, {"src/total.py": f"import math\n\n\n{RIGHT}", "src/other.py": "pass\n"}, base)
    assert level(proven) == "verified"


def test_it_does_not_survive_a_squash_that_alters_the_change(proven):
    squash(proven, {"src/total.py": RIGHT.replace("2)", "1)")})
    assert level(proven) == ("stale", OTHER_CHANGE)


def test_it_survives_a_rebase_before_and_after_the_hash_is_updated(proven):
    git(proven, "switch", "-c", "base", "HEAD~2")
    change(proven, {"src/other.py": "pass\n"})
    git(proven, "rebase", "base", "main")
    assert level(proven) == "verified"
    cli("set", "B1/A2", "commit=HEAD^")
    assert level(proven) == "verified"


def test_missing_history_never_makes_it_stale(proven, tmp_path_factory):
    edit(proven / "tree", BUG, f"Commit: {fix_commit(proven)[:9]}", "Commit: abcdef0")
    change(proven, {})
    shallow = tmp_path_factory.mktemp("shallow")
    git(proven, "clone", "--depth=1", proven.as_uri(), shallow)
    assert level(shallow) == "verified"
    shutil.rmtree(shallow / ".git")
    assert level(shallow) == "verified"
    commit(shallow)
    assert level(shallow) == "verified"


def test_the_chinese_labels_do_not_repeat_the_statuss_word(tmp_path):
    fixed_shop(tmp_path)
    header = texts(item_page(tmp_path / "tree", "B1", language="zh"), ".ct-meta > span")
    assert header[:2] == ["已验证解决", "无测试证明"]


@pytest.mark.parametrize("value", ["", "Commit: see the pull request\n", "Commit: {root}\n"])
def test_a_commit_that_is_no_longer_cited_makes_it_stale(proven, value):
    root = git(proven, "rev-list", "--max-parents=0", "HEAD")
    edit(proven / "tree", BUG, f"Commit: {fix_commit(proven)[:9]}\n", value.format(root=root))
    assert exported(proven) == (False, {"level": "stale", "reason": OTHER_CHANGE})


def clone(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    git(root, "clone", root.as_uri(), folder)
    return folder


def test_a_rebased_proof_can_be_repeated_in_a_fresh_clone(proven, tmp_path_factory):
    git(proven, "switch", "-c", "base", "HEAD~2")
    change(proven, {"src/other.py": "pass\n"})
    git(proven, "rebase", "base", "main", day="2026-03-01")
    fresh = clone(proven, tmp_path_factory)
    assert "0 errors, 0 warnings" in cli("check", fresh / "tree")
    assert "1 verified" in cli("verify", "--since", "origin/base", "--tree", fresh / "tree", "--", *PYTEST)


def test_a_rebase_that_drops_the_fix_makes_it_stale(proven, tmp_path_factory):
    git(proven, "rebase", "--onto", "HEAD~2", "HEAD~1")
    for root in (proven, clone(proven, tmp_path_factory)):
        assert exported(root) == (False, {"level": "stale", "reason": OTHER_CHANGE})
