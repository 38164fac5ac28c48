import json
import os

import pytest

from cg_plugin.checks.example import BUG, CART, OTHER_BUG
from tests import forms
from tests.helpers import SYMPTOM, TOKEN, cli, commit, contents, edit, git, write

CLAIM = "The tax rate is stale."


@pytest.fixture
def branch(tree, tmp_path):
    edit(
        tree,
        BUG,
        CLAIM,
        f"The *tax* rate is stale,\nsince 汇率没有更新 with {TOKEN} and hunter22.\n\n- one\n- two",
    )
    commit(tmp_path)
    git(tmp_path, "switch", "-c", "topic")
    return tree


def history_findings():
    output = cli("check", "--since", "main", "--format", "json", status=None)
    return [
        each
        for each in json.loads(output)["findings"]
        if each["rule"] in ("history-rewritten", "record-deleted")
    ]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (BUG, "is stale,\nsince 汇率", "is\nstale, since 汇率\n"),
        (BUG, "*tax*", "_tax_"),
        (BUG, "- one\n- two", "* one\n\n* two"),
        (BUG, TOKEN, "(a token, removed)"),
        (BUG, "hunter22", "[REDACTED]"),
        (BUG, "Status: Confirmed", "Status: Refuted\nRefutedBy: B2/A2\nRefutation: Not so."),
        (OTHER_BUG, "Each line is rounded.", "Something else."),
    ],
)
def test_what_is_fine(branch, path, old, new):
    edit(branch, path, old, new)
    assert history_findings() == []


@pytest.mark.parametrize("form", ["crlf", "utf-16", "lists: mdformat", "deeper", "bold list"])
def test_reformatting_is_fine(branch, form):
    write(branch, {path: forms.FORMS[form](data.decode()) for path, data in contents(branch).items()})
    assert history_findings() == []
    assert cli("diff", "--since", "main") == "No item, attempt or status changed.\n"


def test_a_rewording_is_seen_through_a_move_and_shows_both_texts(branch):
    os.rename(branch / "Cart-module/bugs", branch / "Tax-module/bugs")
    assert history_findings() == []
    edit(branch, "Tax-module/bugs/B1.md", "is stale", "is not stale")
    [finding] = history_findings()
    assert all(text in finding["message"] for text in ("rate is stale", "rate is not stale", "[secret]"))


def test_renumbering_is_no_deletion(branch):
    cli("renumber", branch / OTHER_BUG)
    assert history_findings() == []
    assert cli("diff", "--since", "main").startswith("B3: renumbered from B2")


REFUTATION = "Status: Refuted\nRefutedBy: A2\nRefutation: A fresh rate gives the same total."


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (REFUTATION, "Status: Confirmed", "The refutation of A1 was erased. It said: 'A fresh rate"),
        (REFUTATION, "", "The refutation of A1 was erased."),
        ("Status: Refuted\nRefutedBy: A2", "Status: Confirmed", "The refutation of A1 was erased."),
        ("gives the same total", "gives nearly the same total", "The refutation of A1 was reworded."),
        ("The rate was right.", "Probably fine.", "The event that refuted A1 was removed."),
        (
            "total.py`\n  Round the sum.",
            "total.py:900`\n  The footer.",
            "The code entry 'src/total.py' of A2",
        ),
        ("RefutedBy: A2", "RefutedBy: B2/A2", "A1 is no longer refuted by A2."),
        ("`src/total.py`", "`src/tax.py`", "The code entry 'src/total.py' of A2 was removed."),
    ],
)
def test_what_a_judged_attempt_may_not_lose(branch, old, new, message):
    edit(branch, BUG, old, new)
    assert [each["message"][: len(message)] for each in history_findings()] == [message]
    # Nor does another title with other symptoms hide it.
    edit(branch, BUG, "Total is a cent off", "Wrong sums")
    edit(branch, BUG, SYMPTOM, "People complain.")
    assert [each["rule"] for each in history_findings()] == ["history-rewritten"]


def test_an_open_bugs_earlier_claim_may_not_be_reworded(branch):
    """Only the last attempt of an unfinished item may still be edited."""
    edit(branch, OTHER_BUG, CLAIM, "The tax rate may be stale.")
    [finding] = history_findings()
    assert (finding["rule"], finding["path"]) == ("history-rewritten", OTHER_BUG)
    assert "A1" in finding["message"]


@pytest.mark.parametrize("when", ["earlier", "committed", "staged"])
def test_a_code_entry_may_follow_its_file(tree, tmp_path, when):
    commit(write(tmp_path, {"app/src/total.py": "total = 1\n", "app/src/tax.py": "rate = 2\n"}))
    git(tmp_path, "mv", "app/src/total.py", "app/src/add.py")
    commit(tmp_path)
    if when != "earlier":
        git(tmp_path, "switch", "-c", "topic")
    git(tmp_path, "mv", "app/src/add.py", "app/src/sum.py")
    if when != "staged":
        commit(tmp_path)
    edit(tree, BUG, "`src/total.py`", "`./src/sum.py:12`")
    assert history_findings() == []
    edit(tree, BUG, "sum.py", "tax.py")
    assert len(history_findings()) == 1


def test_diff_tells_a_reviewer_all_that_an_item_gained(branch):
    edit(branch, BUG, "Round once, at the end.", "Round twice.")
    edit(branch, BUG, "Total is a cent off", "Total is off")
    edit(branch, BUG, "rate was right.", "rate was right.\n- A2 / Human: Seen again.")
    edit(branch, BUG, "- A1: Still off.", "- A2: Fails on Mondays.")
    os.renames(branch / BUG, branch / "Tax-module/bugs/B1.md")
    assert cli("diff", "--since", "main").replace("  (Total is off)", "").splitlines() == [
        "B1: moved from Cart-module to Tax-module",
        "B1: retitled from 'Total is a cent off'",
        "B1: conclusion is now 'Round twice.'",
        "B1: A1 no longer has 'Still off.'",
        "B1: A2 new event 'Human: Seen again.'",
        "B1: A2 test result 'Fails on Mondays.'",
    ]


def test_a_removed_attempt(branch):
    text = (branch / OTHER_BUG).read_text()
    write(
        branch, {OTHER_BUG: text[: text.index("### A2")].replace("CurrentAttempt: A2", "CurrentAttempt: A1")}
    )
    [finding] = history_findings()
    assert "A2 of B2 was removed. It said: 'Each line is rounded.'" in finding["message"]


def test_it_compares_with_the_merge_base(branch, tmp_path):
    git(tmp_path, "switch", "main")
    cli("new", "attempt", "B2")
    commit(tmp_path)
    git(tmp_path, "switch", "topic")
    assert history_findings() == []


def test_diff(branch):
    cli("new", "attempt", "B2", "--refutes", "A2", "--because", "Still off.")
    cli("new", "idea", "@all <b>see</b> #12 [x](y)")
    edit(branch, CART, "# Cart", "# Cart\n\nOnly an index.")
    assert [
        each["text"] for each in json.loads(cli("diff", "--since", "main", "--format", "json"))["changes"]
    ] == ["B2: A2 refuted by A3", "B2: A3 started", "I1: opened"]
    assert (
        cli("diff", "--since", "main", "--format", "markdown").splitlines()[-1]
        == r"- I1: opened — @&#8288;all \<b\>see\</b\> \#&#8288;12 \[x\](y)"
    )


@pytest.mark.parametrize("command", ["check", "diff"])
def test_a_ref_that_cannot_be_reached_exits_2(branch, tmp_path, command):
    assert "cannot find the commit 'nowhere'" in cli(command, "--since", "nowhere", status=2)
    assert "cannot find the commit" in cli(command, "--since=--output=x", status=2)
    cli("new", "idea", "More")
    commit(tmp_path)
    git(tmp_path, "clone", "--depth", "1", "--no-single-branch", f"file://{tmp_path}", "shallow")
    assert "shallow" in cli(command, "shallow", "--since", "origin/main", status=2)
