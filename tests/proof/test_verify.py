import os
import signal
import subprocess
import sys
import time

import pytest

from cg_plugin.checks.example import BUG
from tests import forms
from tests.helpers import BIN, TOKEN, cli, contents, edit, git, write
from tests.shop import BROKEN, FIX, GUARD, PYTEST, RIGHT, TEST, change, cite, start

EVIDENCE = "tree/Cart-module/bugs/tests/B1-A2_verified.md"
# Fails where the code is not fixed, and is quicker than pytest.
QUICK = [sys.executable, "-c", "import sys; sys.exit('sum(round' in open('src/total.py').read())"]


@pytest.fixture
def fixed(tmp_path):
    cite(start(tmp_path), f"Commit: {change(tmp_path, FIX)[:9]}", f"Test: {GUARD}")
    return tmp_path


def test_a_test_that_passes_both_times_proves_nothing(fixed):
    edit(fixed / "tree", BUG, GUARD, f"{GUARD}, tests/test_total.py::test_nothing")
    before = contents(fixed)
    output = cli("verify", "B1/A2", "--", *PYTEST, status=1)
    assert "test_nothing: passes before the fix too" in output and contents(fixed) == before


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        (["--", "false"], 1, "fails after the fix"),
        (["--", sys.executable, "-m", "no_such_module", "{test}"], 2, "cannot start"),
        (["--", "sh", "no-such-script.sh"], 2, "cannot start"),
        (
            ["--", "timeout", "1", "sh", "-c", "! grep -q 'sum(round' src/total.py || sleep 9"],
            2,
            "ran out of time",
        ),
        (["--", "no-such-program", "{test}"], 2, "cannot start"),
        (
            [
                "--",
                "sh",
                "-c",
                "grep -q 'sum(round' src/total.py && no-such-program; true && test -z $(grep -l 'sum(round' src/total.py) || exit 127",
            ],
            2,
            "cannot start",
        ),
        (
            ["--timeout", "1", "--", "sh", "-c", "! grep -q 'sum(round' src/total.py || sleep 60"],
            2,
            "ran for over 1 seconds",
        ),
    ],
)
def test_what_is_no_proof(fixed, command, status, said):
    before = contents(fixed)
    assert said in cli("verify", "B1", *command, status=status)
    assert contents(fixed) == before


def test_a_record_gives_one_argument_and_never_shell_text_or_an_option(fixed):
    edit(fixed / "tree", BUG, GUARD, f"`{GUARD}[$(touch hacked) a; b]`")
    show = [sys.executable, "-c", "import sys; print(sys.argv[1:]); sys.exit(1)", "{test}"]
    assert f"['{GUARD}[$(touch hacked) a; b]']" in cli("verify", "B1", "--", *show, status=1)
    for script in ("echo {test}", "{test}"):
        assert "a shell would read" in cli("verify", "B1", "--", "sh", "-c", script, status=2)
    edit(fixed / "tree", BUG, GUARD, "--basetemp=tests/test_total.py")
    assert "cites no test" in cli("verify", "B1", "--", *show, status=2)


def test_the_evidence_has_no_path_secret_or_colour_and_a_second_run_replaces_it(fixed, monkeypatch):
    monkeypatch.setenv("DEPLOY_PASSWORD", "correct-horse")
    noisy = f"print('x\\n' * 500, os.getcwd() + '/src/total.py', os.__file__, '{fixed}/a', '\\x1b[31m```', '{TOKEN}', 'correct-horse'); "
    for _ in range(2):
        cli("verify", "B1", "--", *QUICK[:2], f"import os; {noisy}{QUICK[2]}")
    text = (fixed / EVIDENCE).read_text()
    assert (text.count("exit status"), (fixed / "tree" / BUG).read_text().count("Verified:")) == (2, 1)
    assert " src/total.py …/" in text and text.count("\n") < 90
    assert not [word for word in (TOKEN, "correct-horse", "\x1b", "/tmp", sys.base_prefix) if word in text]
    assert "0 errors, 0 warnings" in cli("check")


@pytest.mark.parametrize("form", ["crlf", "utf-16", "bold list"])
def test_it_writes_in_the_records_own_form(fixed, form):
    write(fixed / "tree", {BUG: forms.FORMS[form]((fixed / "tree" / BUG).read_text())})
    cli("verify", "B1", "--", *QUICK)
    assert '"name": "Verified"' in cli("export")


def test_a_test_that_the_fix_does_not_have(fixed):
    edit(fixed / "tree", BUG, "test_rounding", "test_later")
    assert "does not have the test" in cli("verify", "B1", "--", *QUICK, status=2)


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


NOTHING = "tests/test_total.py::test_nothing"
NO_FIX = FIX | {"src/total.py": f"{BROKEN}# No change.\n"}
SCRIPT = {"run.sh": f"{' '.join(PYTEST[:-1])}\n"}


def attempt(root, files, test=GUARD, index=None):
    cite(start(root), f"Commit: {change(root, files)[:9]}", f"Test: {test}")
    if index:
        edit(root / "tree", BUG, "- `src/total.py`\n  Round the sum.", index)
    return root


@pytest.mark.parametrize("command", [["sh", "run.sh"], ["sh", "-c", 'sh "$(echo run).sh" 2>/dev/null']])
def test_a_runner_that_came_with_the_fix_is_no_proof(tmp_path, command):
    attempt(tmp_path, NO_FIX | {"run.sh": f"{' '.join(PYTEST[:-1])} {NOTHING}\n"}, NOTHING)
    assert "proves nothing" in cli("verify", "B1", "--", *command, status=1)


def test_a_helper_comes_along_although_the_code_index_has_it(tmp_path):
    attempt(tmp_path, NO_FIX, NOTHING, "- `src/total.py`\n- `tests/helpers.py`")
    assert "passes before the fix too" in cli("verify", "B1", "--", *PYTEST, status=1)


@pytest.mark.parametrize("command", [PYTEST, ["sh", "run.sh"]])
def test_a_test_may_import_what_the_fix_adds(tmp_path, command):
    files = {
        "src/total.py": f"{RIGHT}exact = total\n",
        "tests/test_total.py": TEST.replace("import total", "import exact as total"),
    }
    attempt(tmp_path, FIX | SCRIPT | files)
    output = cli("verify", "B1", "--", *command)
    assert "ImportError" in output and "exit status" not in output and ".xml" not in output


def test_a_skipped_test_has_not_passed(tmp_path):
    test = "import pytest\nfrom src.total import exact\n@pytest.mark.skip\ndef test_rounding(): ...\n"
    attempt(tmp_path, {"src/total.py": f"{BROKEN}exact = 0\n", "tests/test_total.py": test})
    assert "was skipped after the fix" in cli("verify", "B1", "--", *PYTEST, status=1)


@pytest.mark.parametrize(("more", "said"), [([], "passed before"), (["-x"], "did not run before")])
def test_another_tests_failure_is_no_proof(tmp_path, more, said):
    attempt(tmp_path, FIX, NOTHING)
    assert f"{NOTHING} {said} the fix" in cli("verify", "B1", "--", *PYTEST[:-1], *more, status=1)


def test_it_says_when_it_has_only_the_exit_status_and_when_an_old_proof_stays(fixed):
    assert "relies on the exit status" in cli("verify", "B1", "--", *QUICK)
    assert "It still says 'Verified: " in cli("verify", "B1", "--", "true", status=1)


def test_it_names_another_commit_between_the_attempts_own(tmp_path):
    cite(start(tmp_path), f"Test: {GUARD}")
    change(tmp_path, NO_FIX, "Begin B1/A2")
    other = change(tmp_path, FIX)
    change(tmp_path, {"README": "Words.\n"}, "Describe B1/A2")
    assert f"one of them may be the fix: {other[:7]}." in cli("verify", "B1", "--", *QUICK)


def test_a_fix_in_a_folder_called_fixtures_stays_out_of_the_run_before(tmp_path):
    change(start(tmp_path), {"src/fixtures/total.py": BROKEN})
    files = {"src/fixtures/total.py": RIGHT, "tests/test_total.py": TEST.replace("src.", "src.fixtures.")}
    name = change(tmp_path, files | {"tests/helpers.py": FIX["tests/helpers.py"]})
    cite(tmp_path, f"Commit: {name}", f"Test: {GUARD}")
    edit(tmp_path / "tree", BUG, "- `src/total.py`\n  Round the sum.", "NULL")
    assert "assert 0.12 == 0.13" in cli("verify", "B1", "--", *PYTEST)


def test_the_evidence_has_no_secret_of_the_environment(fixed, monkeypatch):
    values = {
        "DB_PASS": "hunter",
        "STRIPE_KEY": "plainletters",
        "PLAIN": "f00dface00dface99",
        "VENV": "/opt/alice/venv",
    }
    for name, value in (values | {"MODE": "production"}).items():
        monkeypatch.setenv(name, value)
    shown = f"import os; print(*map(os.getenv, {[*values, 'MODE', 'MY_PWD']})); {QUICK[2]}"
    cli("verify", "B1", "--", "env", "MY_PWD=opensesame", *QUICK[:2], shown)
    text = (fixed / EVIDENCE).read_text()
    assert "production" in text and not [each for each in (*values.values(), "opensesame") if each in text]
