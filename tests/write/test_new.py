import pytest

from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART, OTHER_BUG, TREE
from tests import forms
from tests.helpers import cli, contents, edit, faults, write


@pytest.mark.parametrize("what", ["bug", "todo", "idea", "node", "module"])
@pytest.mark.parametrize("title", ["CI/CD (v2) [x] 100% <T> #1", "a]b [c](d) `e`", "Bug"])
def test_the_tree_passes_after_each(sample, what, title):
    cli("new", what, title, "--node", "短信")
    tree = load_tree(sample)
    assert faults(sample) == []
    [made] = [each for each in (*tree.items, *tree.nodes) if each.title == title]
    assert made.id == {"bug": "B015", "todo": "T007", "idea": "I004"}.get(what, made.id)
    assert made.language == "zh"


@pytest.mark.parametrize("form", ["as is", *forms.FORMS])
def test_a_new_attempt_in_any_form(tree, form):
    write(
        tree,
        {
            path: forms.FORMS.get(form, str)(data.decode())
            for path, data in contents(tree).items()
            if forms.is_structured(path)
        },
    )
    cli("new", "attempt", "B1", "--refutes", "a2", "--because", "It is off\n## with one line too.")
    item = load_tree(tree).find("B1")
    assert faults(tree) == []
    assert (item.status, item.current_attempt) == ("InProgress", "A3")
    assert [(a.status, a.refuted_by) for a in item.attempts] == [
        ("Refuted", "A2"),
        ("Refuted", "A3"),
        (None, None),
    ]
    assert (item.attempts[1].refutation.text, item.attempts[1].claim.text) == (
        "It is off ## with one line too.",
        "Each line is rounded.",
    )
    assert item.attempts[2].tests
    assert item.attempts[2].traces


@pytest.mark.parametrize(
    "arguments",
    [
        ["attempt", "B1", "--refutes", "A1", "--because", "x"],
        ["attempt", "B1", "--refutes", "A9", "--because", "x"],
        ["attempt", "B1", "--refutes", "A2"],
        ["attempt", "B9"],
        ["bug", "x", "--node", "Nowhere"],
        ["module", "cart"],
        ["node"],
    ],
)
def test_wrong_use_changes_nothing(tree, arguments):
    before = contents(tree)
    cli("new", *arguments, status=2)
    assert contents(tree) == before


def test_renumber_one_of_two(tree):
    twin = TREE[BUG].replace("Total is a cent off", "Rate is wrong")
    write(
        tree,
        {
            "Tax-module/bugs/B1.md": twin,
            "Tax-module/bugs/tests/B1-A2.md": "# B1 A2\n\nFine.",
            "notes.md": "See [it](Tax-module/bugs/B1.md).",
        },
    )
    edit(
        tree,
        "Tax-module/index.md",
        "## Bug\n\nNULL",
        "## Bug\n\n### [B1 Rate is wrong](bugs/B1.md)\nStatus: Resolved",
    )
    assert "context-tree renumber Tax-module/bugs/B1.md" in cli("check", status=1)
    output = cli("renumber", "Tax-module/bugs/B1.md")
    assert faults(tree) == []
    assert load_tree(tree).find("B3").attempts[1].tests[0].content == "Fine."
    assert [line.split(": ")[0] for line in output.splitlines() if line.startswith("tree/")] == [
        f"tree/{OTHER_BUG}:27",
        f"tree/{OTHER_BUG}:28",
    ]
    assert [(tree / path).read_text() for path in (BUG, CART)] == [TREE[BUG], TREE[CART]]


def test_renumber_a_unique_id_takes_the_fields_that_name_it(tree):
    cli("renumber", tree / BUG)
    assert faults(tree) == []
    assert load_tree(tree).find("B2").attempts[0].refuted_by == "B3/A1"
