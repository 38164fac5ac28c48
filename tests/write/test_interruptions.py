"""A command that is stopped by a signal, or that runs beside another, leaves a whole tree."""

import json
import os
import shutil
import subprocess
import sys
from itertools import count

import pytest

from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART
from tests.helpers import BIN, cli, commit, contents, faults, git, host, mkdocs, write

MOVE = ["set", "B1", "node=Tax"]
# The command signals itself just before its nth change to a name in the tree.
SIGNALLED = """
import os, signal, sys
from cg_plugin.cli import run

name, left = sys.argv.pop(1), int(sys.argv.pop(1))

def audit(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and "/tree/" in str(arguments[0]) and os.path.exists(arguments[0]):
        left -= 1
        if left == -1:
            os.kill(os.getpid(), getattr(signal, name))

sys.addaudithook(audit)
run()
"""


def signalled(name, number):
    command = [sys.executable, "-c", SIGNALLED, name, str(number), *MOVE]
    return subprocess.run(command, capture_output=True, text=True)


def everything(root):
    return contents(root), sorted(root.rglob("*"))


@pytest.fixture
def moved(tree, tmp_path_factory):
    copy = shutil.copytree(tree, tmp_path_factory.mktemp("copy") / "tree")
    cli(*MOVE, "--tree", copy)
    return contents(copy)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_move_is_made_or_undone_wherever_the_signal_comes(tree, moved, name):
    before = everything(tree)
    for number in count():
        stopped = signalled(name, number)
        assert stopped.returncode in (130, -9) and "Traceback" not in stopped.stderr
        if name == "SIGKILL":
            assert "0 errors" in cli("check")
        if everything(tree) != before:
            break
    assert number > 4
    assert contents(tree) == moved


def test_a_build_undoes_a_half_made_change_too(tree, tmp_path):
    before = everything(tree)
    signalled("SIGKILL", 2)
    assert "has been undone" in mkdocs(host(tmp_path))
    assert everything(tree) == before


def test_text_that_was_typed_after_the_kill_is_kept(tree):
    before = contents(tree)
    signalled("SIGKILL", 4)
    typed = (tree / CART).read_bytes() + b"\nTyped later.\n"
    write(tree, {CART: typed})
    cli("check", status=None)
    assert contents(tree) == before | {CART: typed, f"{CART}.orig": before[CART]}


def test_a_journal_that_came_with_a_clone_changes_nothing_outside_the_tree(tree, tmp_path):
    empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    journal = {"steps": [["../mine.txt", None, empty], ["absent.md", None, empty]], "folders": []}
    write(tmp_path, {"mine.txt": "", "tree/.context-tree-journal.json": json.dumps(journal)})
    cli("check")
    assert (tmp_path / "mine.txt").exists()


def create_at_once(folders, tmp_path_factory):
    processes = [
        subprocess.Popen(
            [BIN / "context-tree", "new", "bug", f"Number {number}"],
            cwd=folder,
            env=os.environ | {"TMPDIR": str(tmp_path_factory.mktemp("tmp"))},
        )
        for number, folder in enumerate(folders)
    ]
    assert [process.wait() for process in processes] == [0] * len(folders)


def test_writers_that_share_only_the_tree_take_different_ids(tree, tmp_path_factory):
    create_at_once([tree] * 6, tmp_path_factory)
    assert [item.id for item in load_tree(tree).items] == [f"B{n}" for n in range(1, 9)]
    assert faults(tree) == []
    assert not list(tree.rglob(".*"))


@pytest.fixture
def worktrees(tree, tmp_path, tmp_path_factory):
    commit(tmp_path)
    others = [tmp_path_factory.mktemp("worktree") for _ in range(2)]
    for other in others:
        git(tmp_path, "worktree", "add", "--detach", other)
    return [tree, *(other / "tree" for other in others)]


def test_worktrees_take_different_ids_even_at_the_same_moment(worktrees, tmp_path_factory):
    create_at_once(worktrees, tmp_path_factory)
    assert sorted(load_tree(each).items[-1].id for each in worktrees) == ["B3", "B4", "B5"]


def test_a_record_that_was_typed_in_another_worktree_has_its_id(worktrees):
    write(worktrees[1], {"Tax-module/bugs/B7.md": "# B7 Typed by hand"})
    assert "B8.md" in cli("new", "bug", "Next", "--tree", worktrees[0])


def test_so_does_one_in_a_worktree_that_this_container_cannot_see(worktrees):
    cli("new", "bug", "First", "--tree", worktrees[1])
    shutil.rmtree(worktrees[1].parent)
    assert "B4.md" in cli("new", "bug", "Next", "--tree", worktrees[2])


def test_a_new_file_never_replaces_one_that_appears_meanwhile(tree, monkeypatch):
    before, fsync = contents(tree), os.fsync

    def another_writer(descriptor):
        write(tree, {"Cart-module/bugs/B3.md": "# B3 Theirs"})
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", another_writer)
    assert "B3.md was saved just now" in cli("new", "bug", "Mine", "--node", "Cart", "--tree", tree, status=2)
    assert contents(tree) == before | {"Cart-module/bugs/B3.md": b"# B3 Theirs"}


@pytest.mark.parametrize("command", [["new", "bug", "Lost", "--node", "Tax"], MOVE])
@pytest.mark.parametrize("target", ["../../elsewhere", "../archive"])
def test_nothing_is_written_through_a_link_to_a_folder(tree, tmp_path, command, target):
    (tree / "Tax-module" / target).mkdir()
    (tree / "Tax-module/bugs").symlink_to(target)
    before = everything(tmp_path)
    assert "bugs' is a symbolic link" in cli(*command, "--tree", tree, status=2)
    assert everything(tmp_path) == before


@pytest.mark.parametrize(
    "command",
    [
        ["new", "attempt", "B1", "--set", "conclusion=Unknown again."],
        ["set", "B1", "title=Other"],
        ["set", "B1", "Reporter=Agent"],
    ],
)
def test_any_text_that_is_replaced_is_backed_up(tree, command):
    before = (tree / BUG).read_bytes()
    backup = cli(*command).split("cp -R ")[1].split()[0]
    assert (tree / backup / BUG).read_bytes() == before
