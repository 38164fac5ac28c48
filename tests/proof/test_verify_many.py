"""`verify --all` and `verify --since`."""

import json
import sys

import pytest

from cg_plugin.checks.example import BUG, OTHER_BUG
from tests.helpers import cli, contents, edit, git, run, write
from tests.shop import EVIDENCE, GUARD, PYTEST, QUICK, change, cite, fixed_shop

NOTHING = "tests/test_total.py::test_nothing"


@pytest.fixture
def two_fixes(tmp_path):
    """B1 can be proven. B2 cites a later commit, which its test does not depend on."""
    later = change(fixed_shop(tmp_path), {"src/other.py": "pass\n"}, day="2026-03-01")
    cite(tmp_path, f"Commit: {later}", f"Test: {NOTHING}", path=OTHER_BUG)
    change(tmp_path, {})
    return tmp_path


def results(*arguments, status=0):
    found = json.loads(cli("verify", "--format", "json", *arguments, status=status))
    return [(row["id"], row["level"], row["reason"]) for row in found["results"]]


def test_all_goes_on_past_a_failure_and_ends_with_counts(two_fixes):
    output = cli("verify", "--all", "--", *PYTEST)
    assert output.index("B2/A2 is not proven") < output.index("B1/A2 is verified")
    assert output.endswith("1 verified\n0 weak\n1 not proven\n  1: a test passes without the fix too\n")
    assert results("--all", "--", *QUICK) == [("B2", "not-proven", "passes-without-fix")]
    edit(two_fixes / "tree", BUG, GUARD, "tests/test_total.py")
    assert results("--all", "--", *QUICK)[1:] == [("B1", "weak", "exit-status")]


def test_all_is_resumed_where_it_was_interrupted(two_fixes):
    log = two_fixes / "runs.log"
    script = f'echo "$1" >> {log}; ! grep -q "sum(round" src/total.py'
    interrupt = (
        f'case "$1" in *rounding) test -e {log}.again || {{ kill -INT $PPID; sleep 60; }};; esac; {script}'
    )
    command = ["verify", "--all", "--", "sh", "-c", interrupt, "sh", "{test}"]
    assert "Run the same command again" in run("context-tree", *command, status=130)
    write(two_fixes, {"runs.log": "", "runs.log.again": ""})
    assert "1 weak\n" in cli(*command) and NOTHING not in log.read_text()
    cli(*command)
    assert NOTHING in log.read_text()


def test_all_says_when_the_command_cannot_start_or_there_is_nothing_to_do(tmp_path):
    fixed_shop(tmp_path)
    cli("verify", "--all", "--", "no-such-program", status=2)
    assert "either an item or --all" in cli("verify", "--all", "B1", status=2)
    cli("verify", "--all", "--", *QUICK)
    assert "No confirmed attempt" in cli("verify", "--all")


def test_since_repeats_only_the_branchs_proofs_and_writes_nothing(two_fixes):
    git(two_fixes, "switch", "-c", "work")
    assert "adds or changes no proof" in cli("verify", "--since", "main")
    cli("verify", "B1", "--", *PYTEST)
    before = contents(two_fixes)
    assert results("--since", "main", "--", *PYTEST) == [("B1", "verified", None)]
    assert "claims the level 'verified'" in cli("verify", "--since", "main", "--", *QUICK, status=1)
    assert contents(two_fixes) == before
    change(two_fixes, {})
    edit(two_fixes / "tree", BUG, "Each line", "Every line")
    assert results("--since", "HEAD", "--", sys.executable, "-c", "exit(1)") == []


def test_since_catches_a_forged_proof(two_fixes):
    cli("verify", "B1", "--", *QUICK)
    assert results("--since", "main", "--", *QUICK) == [("B1", "weak", "exit-status")]
    change(two_fixes, {})
    edit(two_fixes, EVIDENCE, '"weak",\n  "weakness": "exit-status"', '"verified",\n  "weakness": null')
    assert json.loads(cli("export"))["items"][0]["verified"]
    assert results("--since", "main", "--", *QUICK, status=1) == [("B1", "weak", "exit-status")]
    git(two_fixes, "checkout", ".")
    cite(two_fixes, "Verified: 1234567..abcdef0", path=OTHER_BUG)
    assert results("--since", "main", "--", *QUICK, status=1) == [("B2", "not-proven", "passes-without-fix")]
