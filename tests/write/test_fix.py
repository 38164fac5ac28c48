import difflib
import re
import subprocess

import pytest

from cg_plugin.checks import RULES
from cg_plugin.checks.example import BUG, CART, ROOT, TAX
from tests import forms
from tests.generated import generate
from tests.helpers import cli, commit, contents, edit, faults, rules, write

FIXABLE = (
    "status-mismatch",
    "title-mismatch",
    "unlisted-item",
    "unlisted-child",
    "one-way-related",
    "current-attempt",
)


@pytest.mark.parametrize(
    "form", ["as is", *(name for name in forms.FORMS if name not in ("gb18030", "no last newline"))]
)
def test_everything_is_fixed_in_any_form_and_only_once(tree, form):
    for name in FIXABLE:
        edit(tree, *RULES[name].example[:3])
    write(
        tree,
        {
            path: forms.FORMS.get(form, str)(data.decode())
            for path, data in contents(tree).items()
            if forms.is_structured(path)
        },
    )
    assert sorted(rules(tree)) == sorted(FIXABLE)
    assert "Fixed 6 findings" in cli("fix", tree)
    assert faults(tree) == []
    after = contents(tree)
    assert "Nothing to fix" in cli("fix", tree)
    assert contents(tree) == after


@pytest.mark.parametrize("codec", ["gb18030", "utf-16", "utf-8-sig"])
def test_only_that_line_changes_in_the_files_own_language_and_bytes(tree, codec):
    text = (tree / CART).read_text().replace("# Cart", "# Cart\n购物车  ").replace("\n", "\r\n").rstrip()
    write(tree, {CART: text.replace("Status: Resolved", "**状态：** 待验收 ").encode(codec)})
    cli("fix", tree)
    assert (tree / CART).read_bytes() == text.replace("Status: Resolved", "**状态：** 已验证解决 ").encode(
        codec
    )


def test_missing_headings_are_added(tree):
    write(
        tree,
        {
            CART: "# Cart",
            ROOT: "# Shop\n\n## Bug\n\nNULL\n",
            TAX: "# Tax\n\n## Related modules and nodes\n\n### Related\n\n- [Cart](../Cart-module/index.md)\n",
        },
    )
    before = (tree / ROOT).read_text()
    cli("fix", tree)
    assert faults(tree) == []
    assert not [
        line
        for line in difflib.ndiff(before.split("\n"), (tree / ROOT).read_text().split("\n"))
        if line[0] == "-"
    ]


def test_dry_run_prints_a_diff_that_applies(tree, tmp_path):
    edit(tree, CART, "Status: Resolved", "Status: Pending")
    before = contents(tree)
    diff = cli("fix", "tree", "--dry-run")
    assert contents(tree) == before
    subprocess.run(["git", "apply"], input=diff.encode(), cwd=tmp_path, check=True)
    assert faults(tree) == []


@pytest.mark.parametrize(
    "name", ["refuted-without-reason", "missing-item", "closed-without-confirmed-attempt", "invalid-status"]
)
def test_it_invents_and_deletes_nothing(tree, name):
    edit(tree, *RULES[name].example[:3])
    before = contents(tree)
    assert name in cli("fix", tree, status=1)
    assert contents(tree) == before


def test_what_git_could_not_restore_is_backed_up(tree, tmp_path):
    edit(tree, BUG, "CurrentAttempt: A2", "CurrentAttempt: A1")
    commit(tmp_path)
    edit(tree, CART, "Status: Resolved", "Status: Pending")
    before = contents(tree)
    back = re.search(r"Backed up 1 file .* To undo the change: (.*)", cli("fix", tree))[1]
    assert contents(tree).keys() == before.keys()
    subprocess.run(back, shell=True, check=True)
    assert contents(tree)[CART] == before[CART]


def test_a_generated_tree_is_refused(tmp_path):
    assert "make the change in Context Guard" in cli("fix", generate(tmp_path / "made"), status=2)
