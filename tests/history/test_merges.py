"""Dates where work went on side by side."""

import pytest

from cg_plugin.checks.example import OTHER_BUG
from tests.helpers import build, edit, page, texts
from tests.rendering import snapshot_of
from tests.team import team

REFUND = "Refund is a cent off"


@pytest.fixture
def two(tmp_path):
    return team(tmp_path)


def dates(clone, title):
    snapshot = snapshot_of(clone.tree)
    return tuple(snapshot.history.dates(next(item for item in snapshot.tree.items if item.title == title)))


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_a_pull_dates_nothing_anew(two, how):
    one, other = two
    one.new("Early")
    one.commit("2026-02-01")
    one.close("Early")
    one.commit("2026-02-05")
    one.git("push")
    other.new("Later", "Tax", "todo")
    other.commit("2026-02-03")
    assert other.tries("pull", how)
    for setting in ("separate", "combined", "dense-combined", "first-parent", "off", "remerge"):
        other.git("config", "log.diffMerges", setting)
        story = other.story()
        assert story["Early"] == [("2026-02-01", "opened"), ("2026-02-05", "Open → Resolved")], setting
        assert story["Later"] == [("2026-02-03", "opened")], setting
        assert dates(other, "Early") == ("2026-02-01", "2026-02-05", "2026-02-05", "2026-02-05"), setting


def test_both_sides_edit_one_record(two):
    one, other = two
    edit(one.tree, OTHER_BUG, "Status: Open", "Status: Pending")
    one.commit("2026-02-01")
    one.git("push")
    edit(other.tree, OTHER_BUG, "Status: Confirmed", "Status: Refuted\nRefutedBy: B1/A2\nRefutation: No.")
    other.commit("2026-03-01")
    assert other.tries("pull", "--no-rebase")
    assert other.story()[REFUND][2:] == [
        ("2026-02-01", "Open → Pending"),
        ("2026-03-01", "A2 refuted by B1/A2"),
    ]
    assert dates(other, REFUND) == ("2026-01-01", "2026-03-01", None, "2026-02-01")


@pytest.mark.parametrize("also", ["", "Also seen on paper."])
def test_what_both_sides_did_happened_once(two, also):
    one, other = two
    for clone, day in ((one, "2026-02-01"), (other, "2026-03-01")):
        clone.close(REFUND)
        edit(clone.tree, OTHER_BUG, "Add three items.", "Add three items." + also * (clone is one))
        clone.commit(day)
    one.git("push")
    assert other.tries("pull", "--no-rebase")
    assert other.story()[REFUND][2:] == [("2026-02-01", "Open → Resolved")]


def test_what_a_merge_threw_away_never_happened_and_what_it_did_is_its_own(two):
    one, other = two
    one.close(REFUND)
    one.new("Dropped")
    one.commit("2026-02-01")
    one.git("push")
    other.git("pull", "--no-rebase", "--no-ff", "--no-commit", "-s", "ours")
    other.attempt(REFUND)
    other.commit("2026-03-01")
    story = other.story()
    assert (story[REFUND][2:], "Dropped" in story) == ([("2026-03-01", "A3 started")], False)


@pytest.mark.parametrize("closed_on_main", [False, True])
def test_a_branch_that_undid_its_own_change(two, closed_on_main):
    one, other = two
    one.close(REFUND)
    one.commit("2026-02-01")
    one.git("revert", "--no-edit", "HEAD", day="2026-02-05")
    one.git("push")
    other.close(REFUND) if closed_on_main else other.new("Unrelated")
    other.commit("2026-02-10")
    assert other.tries("pull", "--no-rebase")
    days = [day for day, _ in other.story()[REFUND][2:]]
    assert days == ["2026-02-01", "2026-02-05", *["2026-02-10"] * closed_on_main]


def test_a_squash_shows_that_a_bug_was_opened_and_fixed(two):
    one, _ = two
    one.git("switch", "-c", "topic")
    one.new("Quick")
    one.commit("2026-02-01")
    one.close("Quick")
    one.commit("2026-02-02")
    one.git("switch", "main")
    one.git("merge", "--squash", "topic")
    one.commit("2026-03-01")
    assert sorted(one.story()["Quick"]) == [("2026-03-01", "closed as Resolved"), ("2026-03-01", "opened")]


def test_an_attempt_that_a_merge_gave_the_next_number_keeps_its_day(two):
    one, other = two
    claims = {one: "\n### A3\n\nCause: Floats.\n", other: "\n### A3\n\nCause: Locale.\n"}
    for clone, day in ((one, "2026-02-01"), (other, "2026-03-01")):
        edit(clone.tree, OTHER_BUG, "\n## 5.", claims[clone] + "\n## 5.")
        clone.commit(day)
    one.git("push")
    assert not other.tries("pull", "--no-rebase")
    other.git("checkout", "--theirs", ".")
    edit(other.tree, OTHER_BUG, "\n## 5.", claims[other].replace("A3", "A4") + "\n## 5.")
    other.commit("2026-04-01")
    assert other.story()[REFUND][2:] == [("2026-02-01", "A3 started"), ("2026-03-01", "A4 started")]


def test_changes_lists_each_day_once_whatever_the_time_zones(two, tmp_path):
    one, _ = two
    for number, when in enumerate(("02-02T01:00+08:00", "02-01T11:00-08:00", "02-02T09:00+08:00")):
        one.new(f"Bug {number}")
        one.git("add", "-A")
        one.git("commit", "-m", "Work", f"--date=2026-{when[:11]}:00{when[11:]}")
    site = build(one.tree, tmp_path / "site")
    assert texts(page(site, "changes"), ".ct-day") == ["2026-02-02", "2026-02-01", "2026-01-01"]
