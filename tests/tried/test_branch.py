"""`tried --since`."""

import json

import pytest

from cg_plugin.checks.example import BUG
from tests.helpers import cli, edit, git, run, write
from tests.shop import BROKEN, FIX, RIGHT, WRONG, change, start

TWICE = "def refund(prices, rate):\n    return round(sum(price * rate for price in prices), 2)\n"


@pytest.fixture
def branch(tmp_path):
    root = start(tmp_path)
    change(root, {"src/total.py": WRONG}, "B1/A1")
    change(root, FIX, "B1/A2")
    edit(root / "tree", BUG, "same total.", "same total, @all <b>100%</b>.\n::error::x")
    change(root, {"src/total.py": f"{RIGHT}\n\n{TWICE}", "README": "Words.\n"})
    git(root, "switch", "-c", "topic")
    return root


def alarms():
    found = json.loads(cli("tried", "--since", "main", "--format", "json"))["attempts"]
    return [
        (each["attempt"], each["alarm"], each["places"][0]["path"], each["places"][0]["line"])
        for each in found
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"# A remark.\n{RIGHT}\n\n{TWICE}",
        f"{TWICE}\n\n{RIGHT}".replace("    ", "\t").replace("\n", "\r\n"),
        RIGHT.replace("2)\n", "2)  # Round once.\n"),
        RIGHT.replace("round(", "round(\n        ").replace(", 2)", ",\n        2,\n    )"),
        RIGHT.replace("return ", "return (\n        ") + "    )\n",
        # The same line as the fix's, and another's.
        RIGHT,
    ],
)
def test_a_change_that_keeps_the_fix_only_hears_what_was_refuted(branch, text):
    write(branch, {"src/total.py": text})
    assert [each[:2] for each in alarms()] == [("A1", None)]


def test_it_is_silent_where_nothing_was_tried(branch):
    change(branch, {"README": "Other words.\n"})
    outputs = [
        cli("tried", "--since", "main", "--format", style)
        for style in ("text", "markdown", "github", "gitlab")
    ]
    assert outputs == ["", "", "", "[]\n"]


def test_it_follows_a_file_that_was_renamed_before_or_on_the_branch(branch):
    git(branch, "mv", "src/total.py", "src/合 计.py")
    change(branch, {})
    git(branch, "branch", "-f", "main")
    git(branch, "mv", "src", "lib")
    change(branch, {"lib/合 计.py": f"{WRONG}\n\n{TWICE}"})
    assert alarms() == [("A2", "undone", "lib/合 计.py", 2), ("A1", "repeated", "lib/合 计.py", 2)]


def test_deleting_the_guard_is_undoing_the_fix(branch):
    (branch / "tests/test_total.py").unlink()
    assert alarms() == [("A2", "undone", "tests/test_total.py", 1)]


def test_a_fix_that_only_took_a_line_out_is_undone_by_putting_it_back(tmp_path):
    root = start(tmp_path)
    change(root, {"src/total.py": WRONG})
    change(root, {"src/total.py": BROKEN}, "B1/A2")
    write(root, {"src/total.py": WRONG})
    assert alarms() == [("A2", "undone", "src/total.py", 2)]


def test_users_text_stays_text_in_each_format(branch):
    write(branch, {"src/total.py": f"{WRONG}\n\n{TWICE}"})
    github, comment, gitlab = (
        cli("tried", "--since", "main", "--format", s) for s in ("github", "markdown", "gitlab")
    )
    assert [line.partition("::T")[0] for line in github.splitlines()] == [
        "::warning file=src/total.py,line=2,title=fix-undone",
        "::warning file=src/total.py,line=2,title=refuted-change-repeated",
    ]
    assert "100%25" in github and "@all" not in comment and "<b>" not in comment
    assert comment.splitlines()[2].startswith("- **This branch undoes the confirmed fix of B1/A2")
    assert len({each["fingerprint"] for each in json.loads(gitlab)}) == 2


def fixed(root, before, after, path="src/total.py"):
    """On a new branch, after a fix that made one text of the other."""
    edit(start(root) / "tree", BUG, "`src/total.py`\n  Round", f"`{path}`\n  Round")
    change(root, {path: before, "pyproject.toml": 'version = "1.0.0"\n'})
    change(root, {path: after, "pyproject.toml": 'version = "1.0.1"\n'}, "B1/A2")
    git(root, "switch", "-c", "topic")
    return root


def undone():
    return [each[2] for each in alarms() if each[1] == "undone"]


@pytest.mark.parametrize("message", ["Drop the workaround from B1/A2", "回退 B1/A2", "Tidy B1/A2 and B1/A1"])
def test_naming_the_attempt_does_not_silence_the_alarm(branch, message):
    change(branch, {"src/total.py": f"{WRONG}\n\n{TWICE}"}, f"{message}\n\nTry B1/A1 again")
    assert [each[:2] for each in alarms()] == [("A2", "undone"), ("A1", "repeated")]


def test_the_branch_that_confirms_an_attempt_may_rework_it(tmp_path):
    edit(start(tmp_path) / "tree", BUG, "Status: Confirmed", "Note: soon")
    change(tmp_path, {"src/total.py": WRONG}, "Begin B1/A2")
    git(tmp_path, "switch", "-c", "topic")
    edit(tmp_path / "tree", BUG, "Note: soon", "Status: Confirmed")
    change(tmp_path, FIX, "Finish B1/A2")
    assert undone() == []


@pytest.mark.parametrize(
    ("path", "line", "counts"),
    [
        ("a.py", "important_fee = 0", True),
        ("a.py", "import_rows(batch, dedupe=True)", True),
        ("a.py", "from_date = imported_at.date()", True),
        ("a.py", "break", True),
        ("a.cs", "using (var c = db.Open())", True),
        ("a.c", "*count = 0;", True),
        ("a.c", "--refs;", True),
        ("a.c", "#define MAX_RETRY 3", True),
        ("a.c", "/* Once,\n   at the end. */", False),
        ("a.sql", "-- Once.", False),
        ("a.py", '"""Once."""', False),
        ("a.py", "from os import path", False),
        ("a.cs", "using System.Text;", False),
    ],
)
def test_which_lines_of_a_fix_count(tmp_path, path, line, counts):
    write(fixed(tmp_path, "a();\nb();\n", f"a();\n{line}\nb();\n", path), {path: "a();\nb();\n"})
    assert undone() == [path] * counts


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("send(mail)\nsave(order)\n", "save(order)\nsend(mail)\n"),
        ("fee = rate(a) * 2\n", "fee = rate(a)\n"),
        ("fee = unit + tax * count\n", "fee = (unit + tax) * count\n"),
    ],
)
def test_an_exact_revert_undoes_a_fix(tmp_path, before, after):
    write(fixed(tmp_path, before, after), {"src/total.py": f"first()\n{after}"})
    assert undone() == []
    write(tmp_path, {"src/total.py": before})
    assert undone() == ["src/total.py"]


def test_code_moves_to_another_file_only_with_a_neighbour(tmp_path):
    fixed(tmp_path, "a()\npay(b)\n", "a()\npay(b)\nlock.release()\n")
    change(tmp_path, {"src/total.py": "a()\npay(b)\n", "src/other.py": "def g():\n    lock.release()\n"})
    assert undone() == ["src/total.py"]
    change(tmp_path, {"src/total.py": "a()\n", "src/other.py": "def g():\n    pay(b)\n    lock.release()\n"})
    assert undone() == []


def test_a_file_outside_the_code_index_is_no_part_of_the_fix(tmp_path):
    write(fixed(tmp_path, WRONG, RIGHT), {"pyproject.toml": 'version = "1.1.0"\n'})
    assert alarms() == []


def test_a_shallow_clone_says_what_it_may_miss(branch):
    git(branch, "clone", "--depth", "1", "--no-single-branch", f"file://{branch}", "shallow")
    asked = ("tried", "--since", "origin/main", "--tree", "shallow/tree")
    assert "shallow, so an undone fix" in run("context-tree", *asked, cwd=branch)
    assert cli(*asked) == ""
