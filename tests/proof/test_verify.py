"""What `verify` proves, and what it refuses to, in real repositories with real pytest."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from cg_plugin.checks.example import BUG
from tests import forms
from tests.helpers import BIN, cli, contents, edit, git, write
from tests.shop import (
    BROKEN,
    EVIDENCE,
    FIX,
    GUARD,
    PYTEST,
    QUICK,
    RIGHT,
    TEST,
    change,
    cite,
    fixed_shop,
    start,
    verify,
)

NOTHING = "tests/test_total.py::test_nothing"
NO_FIX = FIX | {"src/total.py": f"{BROKEN}# No change.\n"}
REWRITTEN = "def total(prices, rate=1.1):\n    exact = sum(prices) * rate\n    return round(exact, 2)\n"


@pytest.fixture
def fixed(tmp_path):
    return fixed_shop(tmp_path)


def attempt(root, files, test=GUARD, index=None):
    cite(start(root), f"Commit: {change(root, files)[:9]}", f"Test: {test}")
    if index:
        edit(root / "tree", BUG, "- `src/total.py`\n  Round the sum.", index)
    return root


def test_a_fix_is_verified_on_the_current_code_and_the_evidence_is_small(fixed):
    head = change(fixed, {"src/total.py": f"import math\n\n\n{RIGHT}"})
    before = contents(fixed)
    output = cli("verify", "B1", "--", *PYTEST)
    assert f"B1/A2 is verified. Tested on the current code ({head[:7]})." in output
    assert "fails without the fix: tests/test_total.py:6: assert 0.12 == 0.13" in output
    after = contents(fixed)
    assert {path for path in after if after[path] != before.get(path)} == {f"tree/{BUG}", EVIDENCE}
    assert len(after[EVIDENCE]) < 800


def test_a_moved_file_and_a_moved_test_are_followed(fixed):
    git(fixed, "mv", "src/total.py", "src/sums.py")
    git(fixed, "mv", "tests/test_total.py", "tests/test_sums.py")
    edit(fixed / "tree", BUG, GUARD, "tests/test_sums.py::test_rounding")
    change(fixed, {"tests/test_sums.py": TEST.replace("src.total", "src.sums")})
    assert verify("level", "tested_on") == ("verified", "current-code")


def test_the_fixs_own_commit_is_used_when_the_change_no_longer_reverses(fixed):
    """The test has moved as well, and its new file cannot run on the old code."""
    git(fixed, "rm", "tests/test_total.py")
    edit(fixed / "tree", BUG, GUARD, "tests/test_sums.py::test_rounding")
    change(
        fixed, {"src/total.py": REWRITTEN, "src/new.py": "", "tests/test_sums.py": f"import src.new\n{TEST}"}
    )
    assert verify("level", "tested_on") == ("verified", "fix-commit")
    assert '"test": "tests/test_sums.py::test_rounding"' in (fixed / EVIDENCE).read_text()


def test_the_fixs_own_commit_is_used_when_the_test_no_longer_depends_on_the_change(fixed):
    change(fixed, {"src/exact.py": REWRITTEN, "tests/test_total.py": TEST.replace("src.total", "src.exact")})
    assert verify("level", "tested_on") == ("verified", "fix-commit")


def test_a_test_that_was_written_after_the_fix_is_taken_to_its_commit(tmp_path):
    attempt(tmp_path, {"src/total.py": RIGHT})
    change(tmp_path, FIX | {"src/total.py": REWRITTEN})
    assert verify("level", "tested_on") == ("verified", "fix-commit")


def test_a_test_that_fails_on_the_current_code_is_no_proof(fixed):
    change(fixed, {"src/total.py": BROKEN})
    assert verify("reason", status=1) == "fails-with-fix"


def test_later_code_that_needs_the_change_does_not_prove_it(tmp_path):
    """Without the added constant the current code crashes, but that is not the bug."""
    body = "\n\n\ndef total(prices):\n    return round(sum(prices) * {}, 2)\n"
    change(start(tmp_path), FIX | {"src/total.py": "import math\n" + body.format(1.1)})
    cite(tmp_path, f"Commit: {change(tmp_path, {'src/total.py': 'RATE = 1.1' + chr(10) + body.format(1.1)})}")
    cite(tmp_path, f"Test: {GUARD}")
    change(tmp_path, {"src/total.py": "RATE = 1.1\n" + body.format("RATE")})
    assert verify("reason", status=1) == "passes-without-fix"


@pytest.mark.parametrize("last", [{"tests/test_total.py": f"{TEST}\n"}, {"src/other.py": "pass\n"}])
def test_somebody_elses_fix_between_the_attempts_commits_is_not_its_proof(tmp_path, last):
    first = change(start(tmp_path), {"docs/total.rst": "Totals.\n", "CHANGES.md": "- Totals.\n"})
    change(tmp_path, FIX)
    cite(tmp_path, f"Commit: {first}, {change(tmp_path, last)}", f"Test: {GUARD}")
    expected = "passes-without-fix" if "src/other.py" in last else "no-source-change"
    assert verify("reason", status=1) == expected


def test_all_of_an_attempts_commits_are_reversed_and_its_changelog_is_not(tmp_path):
    first = change(start(tmp_path), FIX | {"CHANGELOG.md": "- Round once.\n"})
    second = change(tmp_path, {"src/total.py": f"{RIGHT}    # Exact.\n"})
    cite(tmp_path, f"Commit: {second}, {first}", f"Test: {GUARD}")
    change(tmp_path, {"CHANGELOG.md": "- Totals are rounded once.\n"})
    assert verify("level", "tested_on") == ("verified", "current-code")


SHIM = "\ndef __getattr__(name):\n    raise AttributeError(name)\n"


@pytest.mark.parametrize(
    ("fix", "test"),
    [
        (f"{BROKEN}exact = total\n", "from src.total import exact\ndef test_rounding(): exact([])\n"),
        (f"{BROKEN}exact = total\n{SHIM}", "import src.total\ndef test_rounding(): src.total.exact([])\n"),
        (
            BROKEN.replace("rate=1.1", "rate=1.1, digits=2"),
            "from src.total import total\ndef test_rounding(): total([], digits=3)\n",
        ),
        (
            BROKEN.replace("rate=1.1", "rate=1.1, digits=2"),
            "from src.total import total\ndef test_rounding(): total([], 1, 3)\n",
        ),
        (
            f"{BROKEN}NAMES = {{'amount': 1}}\n",
            "import src.total\ndef test_rounding(): assert vars(src.total).get('NAMES', {})['amount']\n",
        ),
    ],
    ids=["import", "attribute", "keyword", "parameter", "key"],
)
def test_a_test_that_only_lacks_a_new_name_is_a_weak_proof(tmp_path, fix, test):
    change(start(tmp_path), {"src/total.py": BROKEN + SHIM * (SHIM in fix)} | {"README": ""})
    name = change(tmp_path, {"src/total.py": fix, "tests/test_total.py": test})
    cite(tmp_path, f"Commit: {name}", f"Test: {GUARD}")
    assert verify("level", "reason") == ("weak", "missing-name")


def test_a_name_that_the_product_itself_lacks_is_a_real_bug(tmp_path):
    source = "def total(prices):\n    return round(math.fsum(prices) * 1.1, 2)\n"
    change(start(tmp_path), {"src/total.py": source})
    name = change(
        tmp_path,
        FIX | {"src/total.py": f"import math\n{source}", "tests/test_total.py": f"import math\n{TEST}"},
    )
    cite(tmp_path, f"Commit: {name}", f"Test: {GUARD}")
    level, tests = verify("level", "tests")
    assert (level, tests[0]["location"]) == ("verified", "src/total.py:2")


def test_a_fix_that_makes_unittest_skip_the_test_is_at_most_weak(tmp_path):
    test = (
        "import unittest\nfrom src import total\nclass TestTotal(unittest.TestCase):\n"
        "    @unittest.skipIf(total.IS_SLOW, 'slow')\n    def test_it(self): self.fail()\n"
    )
    change(start(tmp_path), {"src/total.py": "IS_SLOW = False\n", "tests/test_total.py": test})
    cite(
        tmp_path,
        f"Commit: {change(tmp_path, {'src/total.py': 'IS_SLOW = True'})}",
        "Test: tests/test_total.py",
    )
    command = [sys.executable, "-m", "unittest", "{test}"]
    assert verify("level", "reason", command=command) == ("weak", "exit-status")
    assert verify("reason", status=1) == "skipped"


def test_the_users_own_report_option_does_not_hide_a_skip(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", f"--junitxml={tmp_path / 'mine.xml'}")
    test = "import pytest\nfrom src.total import exact\n@pytest.mark.skip\ndef test_rounding(): ...\n"
    attempt(tmp_path, {"src/total.py": f"{BROKEN}exact = 0\n", "tests/test_total.py": test})
    assert verify("reason", status=1) == "skipped"
    assert not (tmp_path / "mine.xml").exists()


def test_each_cited_test_must_fail_without_the_fix(fixed):
    edit(fixed / "tree", BUG, GUARD, f"{GUARD}, {NOTHING}")
    before = contents(fixed)
    assert f"{NOTHING} passes without the fix too" in cli("verify", "B1/A2", "--", *PYTEST, status=1)
    assert contents(fixed) == before


@pytest.mark.parametrize(("more", "reason"), [("", "passes-without-fix"), ("-x", "not-run-without-fix")])
def test_another_tests_failure_is_no_proof(tmp_path, more, reason):
    attempt(tmp_path, FIX | {"run.sh": f"{' '.join(PYTEST[:-1])} {more}\n"}, NOTHING)
    assert verify("reason", command=["sh", "run.sh"], status=1) == reason


def test_a_script_that_came_with_the_fix_is_not_reversed(tmp_path):
    attempt(tmp_path, NO_FIX | {"run.sh": "true\n"}, NOTHING)
    assert verify("reason", command=["sh", "run.sh"], status=1) == "passes-without-fix"


def test_a_test_helper_is_not_reversed_although_the_code_index_has_it(tmp_path):
    attempt(tmp_path, NO_FIX, NOTHING, "- `src/total.py`\n- `tests/helpers.py`")
    assert verify("reason", status=1) == "passes-without-fix"


def test_the_code_index_can_name_source_in_a_folder_called_fixtures(tmp_path):
    change(start(tmp_path), {"src/fixtures/total.py": BROKEN})
    files = {"src/fixtures/total.py": RIGHT, "tests/test_total.py": TEST.replace("src.", "src.fixtures.")}
    cite(tmp_path, f"Commit: {change(tmp_path, FIX | files | {'src/total.py': BROKEN})}", f"Test: {GUARD}")
    assert "name that file in the code index" in cli("verify", "B1", "--", *PYTEST, status=1)
    edit(tmp_path / "tree", BUG, "src/total.py", "src/fixtures/total.py")
    assert verify("level") == "verified"


def test_a_parameter_that_pytest_escapes(tmp_path):
    test = TEST.replace(
        "def test_rounding()", '@pytest.mark.parametrize("who", ["大人", "小孩"])\ndef test_rounding(who)'
    )
    attempt(tmp_path, FIX | {"tests/test_total.py": f"import pytest\n{test}"}, f"{GUARD}[大人]")
    assert verify("level") == "verified"
    edit(tmp_path / "tree", BUG, "大人", "老人")
    assert "no such test" in cli("verify", "B1", "--", *PYTEST, status=2)


HAS_BUG = "grep -q 'sum(round' src/total.py"


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        (["--", "false"], 1, "fails with the fix"),
        (["--", sys.executable, "-m", "no_such_module", "{test}"], 2, "cannot start"),
        (["--", "sh", "no-such-script.sh"], 2, "cannot start"),
        (["--", "no-such-program", "{test}"], 2, "cannot start"),
        (["--", "sh", "-c", f"! {HAS_BUG} || no-such-program"], 2, "cannot start"),
        (["--", "timeout", "0.3", "sh", "-c", f"! {HAS_BUG} || sleep 9"], 2, "ran out of time"),
        (["--timeout", "0.3", "--", "sh", "-c", f"! {HAS_BUG} || sleep 60"], 2, "ran for over 0.3 seconds"),
        (["--", *PYTEST, "--no-such-option"], 2, "The runner stopped before it ran"),
        ([], 2, "There is no test command"),
    ],
)
def test_what_is_no_proof(fixed, command, status, said):
    before = contents(fixed)
    assert said in cli("verify", "B1", *command, status=status)
    assert contents(fixed) == before


def test_a_test_that_is_not_committed(fixed):
    edit(fixed / "tree", BUG, "test_rounding", "test_later")
    write(fixed, {"tests/test_total.py": f"{TEST}def test_later(): ...\n"})
    assert "is not in the committed code" in cli("verify", "B1", "--", *QUICK, status=2)


@pytest.mark.parametrize(
    "command",
    [
        "{test}",
        "env A=1 {test}",
        "sh -c {test}",
        "bash -c -- {test}",
        "nice /bin/bash -ec -o pipefail {test}",
        "python3 -c {test}",
        "node --eval {test}",
        "env -S {test}",
        "timeout 5 {test}",
        'bash -c "$@" _ {test}',
    ],
)
def test_a_records_text_is_never_run(fixed, command):
    assert "a record's text is never run" in cli("verify", "B1", "--", *command.split(), status=2)


def test_a_record_gives_one_argument_and_never_shell_text_or_an_option(fixed):
    edit(fixed / "tree", BUG, GUARD, f"`{GUARD}[$(touch hacked) a; b]`")
    show = ["sh", "-c", 'echo "<$1>"; exit 1', "sh", "{test}"]
    assert f"<{GUARD}[$(touch hacked) a; b]>" in cli("verify", "B1", "--", *show, status=1)
    assert "a shell would read" in cli("verify", "B1", "--", "sh", "-c", "echo {test}", status=2)
    edit(fixed / "tree", BUG, GUARD, "--basetemp=tests/test_total.py")
    assert "cites no test" in cli("verify", "B1", "--", *show, status=2)


@pytest.mark.parametrize("command", ["MODE=a sh check.sh {test}", "cd . && sh check.sh", ["sh", "check.sh"]])
def test_the_command_may_be_an_option(tmp_path, command):
    attempt(tmp_path, FIX | {"check.sh": f"! {HAS_BUG}\n"})
    options = json.dumps({"tree": "tree", "test_command": command})
    write(tmp_path, {"mkdocs.yml": f"site_name: Shop\nplugins: [context-tree: {options}]\n"})
    assert verify("level", "reason", command=[]) == ("weak", "exit-status")


@pytest.mark.parametrize("form", ["crlf", "utf-16", "bold list"])
def test_it_writes_in_the_records_own_form_and_a_second_run_replaces_the_first(fixed, form):
    write(fixed / "tree", {BUG: forms.FORMS[form]((fixed / "tree" / BUG).read_text())})
    for _ in range(2):
        cli("verify", "B1", "--", *QUICK)
    assert cli("export").count('"name": "Verified"') == 1
    assert "0 errors, 0 warnings" in cli("check")
    assert "which this one does not confirm" in cli("verify", "B1", "--", "true", status=1)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_behind(fixed, tmp_path_factory, how):
    temporary = tmp_path_factory.mktemp("temporary")
    git(write(fixed, {"src/total.py": "staged"}), "add", "src")
    before, mark = (
        contents(write(fixed, {"src/total.py": "unstaged"})),
        tmp_path_factory.mktemp("mark") / "pid",
    )
    command = [BIN / "context-tree", "verify", "B1", "--", "sh", "-c", f"sleep 60 & echo $! > {mark}; wait"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(temporary)}) as process:
        while not (mark.exists() and mark.read_text()):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(how)
    assert (process.returncode, contents(fixed), list(temporary.iterdir())) == (130, before, [])
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", mark.read_text().strip()], capture_output=True, text=True
    ).stdout
    assert state[:1] in ("", "Z")


def test_a_fix_that_was_never_merged_or_was_reverted_is_not_proven(fixed):
    git(fixed, "revert", "--no-edit", "HEAD")
    assert "no such test" in cli("verify", "B1", "--", *PYTEST, status=2)
    git(fixed, "reset", "--soft", "HEAD~2")
    change(fixed, FIX | {"src/total.py": BROKEN})
    assert verify("reason", status=1) == "fails-with-fix"


def test_a_refactoring_is_not_proven_by_a_crash_in_later_code(tmp_path):
    change(start(tmp_path), {"src/rate.py": "def rate():\n    return 1.1\n"})
    name = change(tmp_path, {"src/rate.py": "def rate():\n    return 1.1, 2\n"})
    later = "from src.rate import rate\ndef total(prices):\n    by, digits = rate()\n    return round(sum(prices) * by, digits)\n"
    change(tmp_path, FIX | {"src/total.py": later})
    cite(tmp_path, f"Commit: {name}", f"Test: {GUARD}")
    assert "Later code depends on the change" in verify("message", status=1)


@pytest.mark.parametrize("helper", ["Tests/helper.py", "internal/testutil/data.go", "jest.setup.js"])
def test_a_change_to_test_support_alone_is_not_proven(tmp_path, helper):
    change(start(tmp_path), FIX)
    cite(tmp_path, f"Commit: {change(tmp_path, {helper: 'changed'})}", f"Test: {GUARD}")
    assert verify("reason", status=1) == "no-source-change"


def test_a_test_that_only_mentions_the_missing_attribute_is_a_real_proof(tmp_path):
    source = "class Order:\n    {}\n    def total(self):\n        return 1 - self.discount\n"
    test = (
        'from src.order import Order\ndef test_rounding():\n    """It needs no discount."""\n    assert Order().total()\n'
        "def test_other():\n    Order().discount = 1\n"
    )
    change(start(tmp_path), {"src/order.py": source.format("")})
    name = change(tmp_path, {"src/order.py": source.format("discount = 0"), "tests/test_total.py": test})
    cite(tmp_path, f"Commit: {name}", f"Test: {GUARD}")
    assert verify("level") == "verified"
