"""Whatever goes wrong, a command changes what it was meant to, or nothing."""

import errno
import os
import stat
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART
from cg_plugin.edits import index_edits
from tests import forms
from tests.helpers import cli, contents, edit, faults, shop, write

COMMANDS = {
    "renumber": ["renumber", BUG],
    "new": ["new", "bug", "Late", "--node", "Tax"],
    "node": ["new", "node", "Rates", "--node", "Tax"],
    "move": ["set", "B1", "node=Tax", "status=Open"],
    "fix": ["fix"],
    "init": ["init", "--ci", "github"],
}


def everything(root):
    return contents(root), sorted(root.rglob("*"))


@pytest.mark.parametrize("call", ["fsync", "replace", "mkdir"])
@pytest.mark.parametrize("name", COMMANDS)
def test_each_write_fails_in_turn(tree, tmp_path, monkeypatch, name, call):
    edit(tree, CART, "Status: Open", "Status: Pending")
    before, real = everything(tmp_path), getattr(os, call)
    for failing in count():
        calls = count()

        def full(path, *more, failing=failing, calls=calls, **options):
            is_ours = call == "fsync" or str(os.path.abspath(path)).startswith(f"{tmp_path}/")
            is_needless = call == "mkdir" and os.path.isdir(path)
            if is_ours and not is_needless and next(calls) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(path, *more, **options)

        monkeypatch.setattr(os, call, full)
        said = cli(*COMMANDS[name], status=None)
        if next(calls) <= failing:
            break
        assert everything(tmp_path) == before, said
    assert failing or (call, name) in {("mkdir", "renumber"), ("mkdir", "fix")}
    assert everything(tmp_path) != before


def test_a_full_disk_is_explained(tree, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    said = cli("new", "bug", "Late", status=2)
    assert "Cannot write" in said
    assert "No space left on device. Nothing was changed." in said


def test_mode_and_owner_are_kept(tree):
    owner = (12345, 54321) if os.getuid() == 0 else (os.getuid(), os.getgid())
    for path in (BUG, CART):
        os.chown(tree / path, *owner)
        (tree / path).chmod(0o640)
    cli("set", "B1", "node=Tax", "status=Open")
    for path in ("Tax-module/bugs/B1.md", CART):
        now = (tree / path).stat()
        assert (stat.S_IMODE(now.st_mode), now.st_uid, now.st_gid) == (0o640, *owner)


@pytest.mark.parametrize("path", [BUG, CART])
@pytest.mark.parametrize("name", ["renumber", "move"])
def test_a_read_only_file_stops_the_whole_change(tree, name, path):
    (tree / path).chmod(0o444)
    before = everything(tree)
    assert "read-only" in cli(*COMMANDS[name], status=2)
    assert everything(tree) == before


SAVING_RULE = """
from pathlib import Path

from cg_plugin import rule

@rule("saves-a-file", severity="warning")
def saves_a_file(tree):
    if tree.find("B1").title == "Other":
        Path({path!r}).write_bytes({saved!r})
    return []
"""


@pytest.mark.parametrize("path", [BUG, CART])
def test_a_file_that_is_saved_during_a_command_is_not_overwritten(tree, tmp_path, path):
    """A custom rule stands in for the editor. It saves once it sees the new title, which is then only in memory."""
    before = contents(tree)
    saved = before[path] + b"\nSaved in an editor.\n"
    rules = SAVING_RULE.format(path=str(tree / path), saved=saved)
    config = "plugins: [context-tree: {tree: tree, custom_rules: [rules.py]}]"
    write(tmp_path, {"rules.py": rules, "mkdocs.yml": config})
    assert path in cli("set", "B1", "title=Other", status=2)
    assert contents(tree) == before | {path: saved}


def test_an_edit_that_changes_more_than_its_value_is_not_written(tree, monkeypatch):
    def careless(lines, entry, listed):
        return [*index_edits.retitle(lines, entry, listed), *lines.delete(entry.line + 1, entry.line + 1)]

    monkeypatch.setattr("cg_plugin.write.set_values.retitle", careless)
    before = contents(tree)
    assert "would not come out right" in cli("set", "B1", "title=Other", status=2)
    assert contents(tree) == before


TEXTS = st.sampled_from(["Plain.", "少一分", "a: [b] | `c` <d>", "Status: Open", "### A1\nx", "- one\n- two"])
ITEMS = st.sampled_from(["B1", "B2", "B3"])
PAIRS = st.one_of(
    st.builds(
        "{}={}".format,
        st.sampled_from(["title", "symptoms", "conclusion", "cause", "reproduction", "result", "Owner"]),
        TEXTS,
    ),
    st.sampled_from(
        "status=Open status=Resolved status=Pending verdict=Confirmed node=Tax node=Cart node=Shop "
        "code=src/a.py test=t.py::a commit=abc1234 priority=P0 Owner=".split()
    ),
)
STEPS = st.one_of(
    st.builds(lambda name, pairs: ["set", name, *pairs], ITEMS, st.lists(PAIRS, min_size=1, max_size=3)),
    st.builds(lambda name: ["new", "attempt", name], ITEMS),
    st.builds(lambda name, why: ["new", "attempt", name, "--refutes", "A2", "--because", why], ITEMS, TEXTS),
    st.builds(lambda text: ["new", "bug", "Third", "--set", f"symptoms={text}"], TEXTS),
)


@settings(max_examples=60)
@given(st.sampled_from([name for name in forms.FORMS if name != "gb18030"]), st.lists(STEPS, max_size=5))
def test_random_commands_add_no_error_and_lose_no_history(tmp_path_factory, form, steps):
    def said(root):
        return {
            (item.id, attempt.id): (attempt.claim and attempt.claim.text, [ref.path for ref in attempt.code])
            for item, attempt in load_tree(root).attempts()
            if attempt.status == "Refuted"
        }

    tree, change = shop(tmp_path_factory.mktemp("tree")), forms.FORMS[form]
    write(tree, {p: change(data.decode()) for p, data in contents(tree).items() if forms.is_structured(p)})
    for step in steps:
        before, refuted = contents(tree), said(tree)
        if not cli(*step, "--tree", tree, status=None):
            assert contents(tree) == before
        assert "0 errors" in cli("check", tree), (step, faults(tree))
        now = said(tree)
        for key, (claim, code) in refuted.items():
            assert (now[key][0], now[key][1][: len(code)]) == (claim, code)
        others = {p: data for p, data in before.items() if p.endswith("B2.md") and "B2" not in step}
        assert others.items() <= contents(tree).items()
