import subprocess

import frontmatter
import pytest

from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART, OTHER_BUG, TAX
from tests import forms
from tests.helpers import (
    SYMPTOM,
    TOKEN,
    build,
    cli,
    commit,
    contents,
    edit,
    faults,
    git,
    page,
    texts,
    words,
    write,
)

TRACE = 'Traceback (most recent call last):\n  File "pkg/__init__.py", line 3, in <module>\nValueError: 9.98'
SAID = {
    "en": ("Total is off", "The rate is stale.", "Still off.", "Each line is rounded.", "Round once."),
    "zh": ("总价少一分", "税率过期。", "仍然少一分。", "每行都四舍五入。", "最后只舍入一次。"),
}


def item(tree, name="B1"):
    return load_tree(tree).find(name)


@pytest.mark.parametrize("language", SAID)
def test_a_bugs_whole_life_by_commands(tmp_path, language):
    title, wrong, why, right, conclusion = SAID[language]
    write(tmp_path, {"src/tax.py": "", "src/total.py": "", "tests/test_total.py": "def test_sum(): ..."})
    commit(tmp_path)
    cli("init", "--lang", language)
    cli("new", "module", "Cart")
    cli("new", "node", "Tax", "--node", "Cart")
    steps = [
        ("new", "bug", title, "--node", "Cart", "--set", "symptoms=-", "--set", "priority=P1"),
        ("set", "B001", f"cause={wrong}", "code=src/tax.py", "reproduction=3 x 3.33", "result=Passed"),
        ("set", "B001/A1", "status=Confirmed"),
        ("set", "B001", f"conclusion={wrong}", "status=Resolved"),
        ("new", "attempt", "B001", "--refutes", "A1", "--because", why, "--set", f"cause={right}"),
        ("set", "B001/A2", "code=src/total.py: once", "commit=HEAD", "test=tests/test_total.py::test_sum"),
        ("set", "B001", "node=Tax", f"title={title}!"),
        ("set", "B001/A2", "result=Exact", "status=Confirmed"),
        ("set", "B001", f"conclusion={conclusion}", "status=Resolved"),
    ]
    for step in steps:
        commit(tmp_path)
        cli(*step, input=TRACE)
        assert "0 errors, 0 warnings" in cli("check", "--since", "HEAD"), step
    bug = item(tmp_path / "context", "B001")
    assert (bug.path, bug.title, bug.status, bug.priority, bug.language) == (
        "Cart-module/Tax-node/bugs/B001.md",
        f"{title}!",
        "Resolved",
        "P1",
        language,
    )
    assert (bug.description.text, bug.conclusion.text) == (f"```text\n{TRACE}\n```", conclusion)
    first, second = bug.attempts
    assert (first.status, first.claim.text, first.refutation.text) == ("Refuted", wrong, why)
    assert (second.status, second.claim.text, second.tests[0].summary) == ("Confirmed", right, "Exact")
    assert [(ref.path, ref.summary) for ref in second.code] == [("src/total.py", "once")]
    assert git(tmp_path, "cat-file", "-t", second.field("Commit").value) == "commit"
    text = (tmp_path / "context" / bug.path).read_text()
    assert text.count(why) == 1
    assert {"en": "Cause: ", "zh": "原因："}[language] + right in text


@pytest.mark.parametrize(
    "text",
    [
        "## 4. Causes and Code Changes\n### A7\nStatus: Confirmed",
        "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic",
        "```\nnever closed",
        "<!-- never closed",
        "#### code index\n- `other.py`",
        "- a list\n- of two",
    ],
)
@pytest.mark.parametrize("name", ["symptoms", "conclusion", "cause", "reproduction", "result"])
def test_pasted_text_is_kept_and_is_never_structure(tree, name, text):
    cli("new", "attempt", "B2", "--tree", tree)
    cli("set", "B2", f"{name}=-", "--tree", tree, input=text)
    bug = item(tree, "B2")
    last = bug.attempts[-1]
    read = {"symptoms": bug.description, "conclusion": bug.conclusion, "cause": last.claim}
    value = last.tests[-1].summary if name == "result" else read.get(name, last.reproduction).text
    assert " ".join(text.split()) in " ".join(value.split())
    assert ([each.status for each in bug.attempts], last.code, faults(tree)) == (
        ["Refuted", "Confirmed", None],
        [],
        [],
    )


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["B1/A1", "cause=Another"], "history-rewritten"),
        (["B1/A1", "status=Confirmed"], "history-rewritten"),
        (["B1/A1", "refutation=Another"], "history-rewritten"),
        (["B1/A2", "status=Refuted"], "refuted-without-refuter"),
        (["B1", "status=Resovled"], "Resolved"),
        (["B1", "stauts=Open"], "Did you mean 'status'"),
        (["B1/A9", "cause=x"], "has no attempt A9"),
        (["B1", "node=Txa"], "Did you mean 'Tax'"),
        (["B1", f"symptoms=key {TOKEN}"], "secret"),
        (["B1", "Verified=a..b"], "'verify' writes that"),
        (["B1", "node="], "cannot be empty"),
        (["B1/A2", "title=x"], "belongs to the whole item"),
        (["B2/A2", "reason=x"], "is not refuted"),
        (["B1", "Open"], "NAME=VALUE"),
        (["B1", "symptoms=-"], "Standard input had nothing"),
    ],
)
def test_what_it_refuses_it_explains_and_leaves_alone(tree, arguments, why):
    before = contents(tree)
    said = cli("set", *arguments, "--tree", tree, status=2)
    assert why in said
    assert TOKEN not in said
    assert contents(tree) == before


@pytest.mark.parametrize("form", [name for name in forms.FORMS if name != "gb18030"])
def test_every_value_in_every_form(tree, form):
    change = forms.FORMS[form]
    write(tree, {p: change(data.decode()) for p, data in contents(tree).items() if forms.is_structured(p)})
    cli("new", "attempt", "B2", "--set", "cause=A third.", "--set", "code=src/a.py", "--tree", tree)
    values = ["title=Refund: off", "symptoms=Other.", "conclusion=At last.", "Owner=pay", "result=Exact."]
    cli("set", "B2", *values, "verdict=Confirmed", "status=Resolved", "node=Tax", "--tree", tree)
    bug = item(tree, "B2")
    assert (bug.title, bug.status, bug.path) == ("Refund: off", "Resolved", "Tax-module/bugs/B2.md")
    assert (bug.description.text, bug.conclusion.text) == ("Other.", "At last.")
    assert (bug.field("Owner").value, bug.attempts[2].claim.text) == ("pay", "A third.")
    assert faults(tree) == []


@pytest.fixture
def linked(tree):
    write(tree, {"Cart-module/bugs/shots/a b.png": b"\x89PNG", "notes.md": "[It](Cart-module/bugs/B1.md#a2)"})
    edit(tree, BUG, SYMPTOM, "![Shot](shots/a%20b.png) as [B2](B2.md), in [code](../../../src/total.py).")
    edit(tree, OTHER_BUG, "The refund is 9.98.", "Like [this][one].\n\n[one]: B1.md")
    edit(tree, CART, "Status: Resolved", "Ask first.\nStatus: Resolved")
    cli("new", "node", "Deep", "--node", "Tax", "--tree", tree)
    write(tree.parent, {"src/total.py": ""})
    return tree


def test_evidence_entries_and_links_follow_a_move(linked):
    before = contents(linked)
    said = cli("set", "B1", "node=Deep", "--tree", linked)
    moved = {path.removeprefix("Tax-module/Deep-node/") for path in contents(linked).keys() - before.keys()}
    assert moved == {"bugs/B1.md", "bugs/tests/B1-A2.md", "bugs/shots/a b.png"}
    assert faults(linked) == []
    assert "(../../../../src/total.py)" in item(linked).description.text
    assert (linked / "notes.md").read_text() == "[It](Tax-module/Deep-node/bugs/B1.md#a2)"
    assert "Ask first." in (linked / "Tax-module/Deep-node/index.md").read_text()
    assert "B1" not in (linked / CART).read_text()
    subprocess.run(said.split("To undo the change: ")[1].split("\n")[0], shell=True, check=True)
    assert contents(linked) == before


@pytest.mark.parametrize("to", ["Tax-module/Deep-node/bugs/B1.md", "Cart-module/bugs/B7.md"])
def test_fix_finishes_a_move_or_a_renaming_by_hand(linked, to):
    (linked / to).parent.mkdir(exist_ok=True)
    (linked / BUG).rename(linked / to)
    assert "'context-tree fix' can correct" in cli("check", linked, status=1)
    cli("fix", linked)
    assert faults(linked) == []
    assert load_tree(linked).items_by_path[to].attempts[1].tests[0].content.strip() == "500 carts, all exact."
    assert "Nothing to fix" in cli("fix", linked)


def test_a_conclusion_is_outdated_until_an_attempt_stands(tree, tmp_path):
    said = cli("new", "attempt", "B1", "--refutes", "A2", "--because", "Off in yen.", "--tree", tree)
    assert "Rewrite it: context-tree set B1 conclusion=" in said
    assert "OUTDATED conclusion" in cli("show", "B1", "--tree", tree)
    assert "OUTDATED conclusion" in cli("tried", "src/total.py", "--tree", tree)
    shown = page(build(tree, tmp_path / "site"), "items/B1")
    assert "Outdated" in texts(shown, "#conclusion")[0]
    assert sum("Off in yen." in words(each) for each in shown.cssselect(".ct-attempt")) == 1
    cli("set", "B1/A3", "cause=Yen has no cents.", "status=Confirmed", "conclusion=By unit.", "--tree", tree)
    assert "Current conclusion: By unit." in cli("show", "B1", "--tree", tree)


@pytest.mark.parametrize(("named", "is_outdated"), [("A2", True), ("A3", False)])
def test_a_conclusion_is_current_only_if_it_names_the_last_refuter(tree, named, is_outdated):
    """A2 refuted A1, and then A3 refutes A2."""
    cli("new", "attempt", "B1", "--refutes", "A2", "--because", "Off in yen.", "--tree", tree)
    cli("set", "B1", f"conclusion=Unknown again: see {named}.", "--tree", tree)
    shown = cli("show", "B1", "--tree", tree)
    assert f"Unknown again: see {named}." in shown
    assert ("OUTDATED" in shown) == is_outdated


@pytest.mark.parametrize(
    ("entry", "fixed"),
    [
        ("- B1 Old — ask before closing", "- B1 Total is a cent off — ask before closing"),
        ("- [x] [B1 Old](bugs/B1.md)", "- [x] [B1 Total is a cent off](bugs/B1.md)"),
        ("### [P0] [B1 Old](bugs/B1.md)", "### [P0] [B1 Total is a cent off](bugs/B1.md)"),
        ("### [B1 Old][b1]", "### [B1 Total is a cent off][b1]"),
    ],
)
def test_fix_changes_an_entrys_title_and_nothing_else(tree, entry, fixed):
    index = "# Tax\n\n## Bug\n\n{}\n\n[b1]: bugs/B1.md\n"
    related = (tree / TAX).read_text().split("## Bug")[0].removeprefix("# Tax\n")
    cli("set", "B1", "node=Tax", "--tree", tree)
    write(tree, {TAX: index.format(entry) + related})
    cli("fix", tree)
    assert (tree / TAX).read_text() == index.format(fixed) + related


def test_fix_gives_each_entry_its_own_status(tree):
    edit(tree, CART, "Status: Resolved\n\n### [B2", "\n### ✅ [B2")
    before = contents(tree)
    cli("fix", tree)
    assert contents(tree) == before


def test_front_matter_stays_yaml(tree):
    write(tree, {OTHER_BUG: forms.front_matter((tree / OTHER_BUG).read_text())})
    edit(tree, OTHER_BUG, "---\n", "---\ntitle: Refund is a cent off\n")
    cli("set", "B2", 'title=TypeError: "x" is off', "Issue=#12", "Owner=no", "--tree", tree)
    cli("set", "B2", "Issue=#13", "--tree", tree)
    read = frontmatter.load(tree / OTHER_BUG)
    assert (read["title"], read["Issue"], read["Owner"]) == ('TypeError: "x" is off', "#13", "no")


@pytest.mark.parametrize("name", ["B1", "B2"])
def test_a_move_takes_its_entry_and_leaves_the_indexs_own_text(tree, name):
    edit(tree, CART, "Status: Resolved\n", "Like [B2](bugs/B2.md).\nStatus: Resolved\n\n**Not before v2:**\n")
    edit(tree, CART, "Status: Open\n", "Status: Open\n<!-- new ones above -->\n\nKept by the cart's team.\n")
    cli("set", name, "node=Tax", "--tree", tree)
    for own in ("Not before v2", "new ones above", "Kept by"):
        assert (own in (tree / CART).read_text(), own in (tree / TAX).read_text()) == (True, False)
    assert ("Like [B2](../Cart-module/bugs/B2.md)." in (tree / TAX).read_text()) == (name == "B1")
    assert faults(tree) == []


def test_history_is_not_rewritten_in_two_steps(tree, tmp_path):
    commit(tmp_path)
    cli("set", "B1", "status=InProgress")
    assert "history-rewritten" in cli("set", "B1", "cause=Another", status=2)
    cli("new", "attempt", "B2")
    assert "verdict of A2 was erased" in cli("set", "B2/A2", "verdict=", status=2)


def test_a_refuted_conclusion_does_not_come_back_unremarked(tree):
    cli("new", "attempt", "B1", "--refutes", "A2", "--because", "Off in yen.")
    assert "still the one that was refuted" in cli("set", "B1", "cause=Yen.", "verdict=Confirmed")


def test_a_log_that_opens_a_fence_is_closed_for_a_forge(tree):
    cli("set", "B1", "symptoms=-", input="\x1b]0;title\x07before\n```\nnever closed")
    assert item(tree).description.text == "````text\nbefore\n```\nnever closed\n````"


def test_an_entrys_copy_of_the_symptoms_follows_them(tree):
    cli("new", "bug", "Late", "--set", "symptoms=A day late.", "--node", "Tax")
    cli("set", "B3", "symptoms=An hour late.", "code=a.py b.py")
    assert "\nAn hour late.\nStatus: Open" in (tree / TAX).read_text()
    assert [ref.path for ref in item(tree, "B3").attempts[0].code] == ["a.py", "b.py"]


def test_a_listed_entry_above_headed_ones_is_an_entry(tree):
    edit(tree, CART, "### [B1 Total is a cent off](bugs/B1.md)\n", "- [x] [B1 Old](bugs/B1.md)\n  ")
    cli("fix", tree)
    assert ((tree / CART).read_text().count("B1.md"), faults(tree)) == (1, [])
