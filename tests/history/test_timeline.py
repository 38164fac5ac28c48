"""Written, imported and committed dates together."""

import shutil

import feedparser
import pytest

from cg_plugin.checks.example import BUG, OTHER_BUG
from tests.helpers import cli, commit, edit, git, page, shop, texts, write
from tests.rendering import rendered_pages, snapshot_of
from tests.team import team


def story(tree, item_id, types=("opened", "closed", "reopened", "changed")):
    """Return the day and the text of an item's events on the Changes page, oldest first."""
    changes = reversed(snapshot_of(tree).history.changes)
    return [(c.day, str(c).partition(": ")[2]) for c in changes if c.id == item_id and c.type in types]


def turns(tree, item_id):
    changes = reversed(snapshot_of(tree).history.changes)
    return [f"{c.type} {c.day}" for c in changes if c.id == item_id and c.type != "changed"]


def dates(tree, item_id):
    snapshot = snapshot_of(tree)
    return snapshot.history.dates(snapshot.tree.find(item_id))


@pytest.mark.parametrize(
    ("on_reopening", "on_closing", "day"),
    [
        ("Closed: 2026-05-15", "Closed: 2026-05-15", "2026-12-10"),
        ("", "", "2026-12-10"),
        ("Closed: 2026-05-15", "Closed: 2026-12-08", "2026-12-08"),
        ("Closed: 2026-12-08", "Closed: 2026-12-08", "2026-12-08"),
    ],
)
def test_a_written_closing_stays_with_the_first_closing(tmp_path, on_reopening, on_closing, day):
    for status, closed, committed in (
        ("Resolved", "Closed: 2026-05-15", "2026-11-20"),
        ("Open", on_reopening, "2026-12-03"),
        ("Resolved", on_closing, "2026-12-10"),
    ):
        tree = shop(tmp_path / "tree")
        edit(
            tree,
            BUG,
            "Status: Resolved",
            f"Status: {status}\nDate: 2026-05-03\nUpdated: 2026-05-15\n{closed}",
        )
        commit(tmp_path, committed)
    assert turns(tree, "B1") == [
        "opened 2026-05-03",
        "closed 2026-05-15",
        "reopened 2026-12-03",
        f"closed {day}",
    ]
    assert f"closed {day}" in texts(rendered_pages(tree)["items/B1"], ".ct-meta span")
    assert not [event for event in story(tree, "B1") if event[0].startswith("2026-11")]


def test_committing_the_sample_changes_no_date(sample, tmp_path):
    before = [(change.day, str(change)) for change in snapshot_of(sample).history.changes]
    assert {text[:4] for day, text in before if day > "2026-11"} == {"B005", "B008", "B010", "B014", "I001"}
    commit(tmp_path, "2026-11-25")
    after = [(change.day, str(change)) for change in snapshot_of(sample).history.changes]
    assert set(before) <= set(after)
    assert [each for each in after if each[0] > "2026-11"] == [each for each in before if each[0] > "2026-11"]


def test_written_dates_make_a_feed_without_git(sample_site):
    feed = feedparser.parse(sample_site / "changes.atom")
    assert (feed.bozo, feed.entries[0].title, feed.feed.updated[:10]) == (
        False,
        "B010: updated",
        "2026-11-18",
    )
    assert len({entry.id for entry in feed.entries}) == len(feed.entries)
    assert texts(page(sample_site, "changes"), ".ct-day")[0] == "2026-11-18"


def test_a_bug_that_was_reopened_without_git_keeps_its_closing(tree):
    edit(tree, OTHER_BUG, "Status: Open", "Status: Open\nClosed: 2026-05-15")
    assert (turns(tree, "B2"), dates(tree, "B2").closed) == (["closed 2026-05-15"], None)


def test_updated_adds_an_event_when_it_moves_forward_and_corrects_one_when_it_moves_back(tmp_path):
    for updated in ("2026-02-01", "2062-03-01", "2026-03-01"):
        tree = shop(tmp_path / "tree")
        edit(tree, OTHER_BUG, "Status: Open", f"Status: Open\nDate: 2026-01-01\nUpdated: {updated}")
        commit(tmp_path, "2026-04-01")
    assert [day for day, _ in story(tree, "B2")] == ["2026-01-01", "2026-02-01", "2026-03-01"]


def test_a_withdrawn_refutation_keeps_its_written_day(tree, tmp_path):
    edit(tree, OTHER_BUG, "Status: Refuted", "RefutedOn: 2026-01-05\nStatus: Refuted")
    commit(tmp_path, "2026-02-01")
    for old, new, day in (("Refuted", "Confirmed", "2026-03-01"), ("Confirmed", "Refuted", "2026-04-01")):
        edit(tree, OTHER_BUG, f"05\nStatus: {old}", f"05\nStatus: {new}")
        commit(tmp_path, day)
    assert [day for day, text in story(tree, "B2") if "refuted" in text] == ["2026-01-05", "2026-04-01"]


@pytest.mark.parametrize("has_claims", [True, False])
def test_a_new_title_and_new_symptoms_are_the_same_bug(tree, tmp_path, has_claims):
    cli("new", "bug", "Late")
    commit(tmp_path, "2026-01-01")
    item_id = "B2" if has_claims else "B3"
    cli("set", item_id, "symptoms=The van is late.")
    commit(tmp_path, "2026-01-01")
    cli("set", item_id, "title=Login loops", "symptoms=A form comes back.")
    commit(tmp_path, "2026-02-01")
    events = [event for event in story(tree, item_id) if "refuted" not in event[1]]
    assert events == [("2026-01-01", "opened"), ("2026-02-01", "updated")]


@pytest.mark.parametrize("keeps_both_attempts", [False, True])
@pytest.mark.parametrize("kept", [0, 1])
def test_the_refutation_that_a_merge_kept_has_its_own_day(tmp_path, kept, keeps_both_attempts):
    clones, days = team(tmp_path), ("2026-02-01", "2026-03-01")
    for clone, day in zip(clones, days, strict=True):
        edit(
            clone.tree, OTHER_BUG, "Status: Confirmed", f"Status: Refuted\nRefutedBy: A3\nRefutation: {day}."
        )
        edit(clone.tree, OTHER_BUG, "\n## 5.", f"\n### A3\n\nCause: Seen on {day}.\n\n## 5.")
        clone.commit(day)
    clones[0].git("push")
    merger = clones[1]
    assert not merger.tries("pull", "--no-rebase")
    merger.git("checkout", ("--theirs", "--ours")[kept], ".")
    if keeps_both_attempts:
        edit(merger.tree, OTHER_BUG, "RefutedBy: A3", "RefutedBy: A4")
        edit(merger.tree, OTHER_BUG, "### A3\n", f"### A3\n\nCause: Seen on {days[1 - kept]}.\n\n### A4\n")
    merger.commit("2026-04-01")
    snapshot = snapshot_of(merger.tree)
    item = snapshot.tree.find("B2")
    assert snapshot.history.attempt_dates(item, item.attempts[1])[1] == days[kept]
    assert snapshot.history.attempt_dates(item, item.attempts[-1])[0] == days[kept]
    assert "2026-04-01" not in dict(story(merger.tree, "B2"))
    assert any(day == days[1] and "A2 refuted" in text for day, text in story(merger.tree, "B2"))


@pytest.mark.parametrize(
    ("on_main", "on_branch", "expected"),
    [
        (
            ["Resolved", "Open"],
            ["Resolved"],
            ["closed 2026-02-01", "reopened 2026-02-02", "closed 2026-03-01"],
        ),
        (["Resolved"], ["Pending", "Resolved"], ["closed 2026-02-01"]),
    ],
)
def test_merging_later_work_on_the_same_bug_leaves_the_past(tree, tmp_path, on_main, on_branch, expected):
    commit(tmp_path)
    git(tmp_path, "branch", "topic")
    for branch, statuses, month in (("main", on_main, "02"), ("topic", on_branch, "03")):
        git(tmp_path, "switch", branch)
        for day, status in enumerate(statuses, 1):
            cli("set", "B2", f"status={status}")
            commit(tmp_path, f"2026-{month}-0{day}")
    git(tmp_path, "switch", "main")
    git(tmp_path, "merge", "topic", "-m", "Merge", day="2026-04-01")
    assert turns(tree, "B2")[1:] == expected


def record(tree, status, fields="", attempt=None):
    attempts = (
        "" if attempt is None else f"## 4. Causes and Code Changes\n\n### A1\n{attempt}\n\nCause: Rain.\n"
    )
    text = f"# B9 Late\n\nStatus: {status}\n{fields}\n\n## 1. Symptoms\n\nSeen.\n\n{attempts}"
    write(tree, {"bugs/B9.md": text})


@pytest.mark.parametrize(
    ("first", "attempt", "closings"),
    [
        ("WontFix", None, ["2026-02-02", "2026-05-02"]),
        ("Resolved", "Status: Confirmed", ["2026-02-02", "2026-05-02"]),
        ("Resolved", None, ["2026-05-02"]),
    ],
)
def test_a_later_closed_date_is_a_correction_only_without_other_work(
    tree, tmp_path, first, attempt, closings
):
    record(tree, first, "Closed: 2026-02-02")
    commit(tmp_path, "2026-01-05")
    record(tree, "Resolved", "Closed: 2026-05-02", attempt)
    commit(tmp_path, "2026-05-03")
    assert [day for day, _ in story(tree, "B9", ["closed"])] == closings


@pytest.mark.parametrize("is_fast_forward", [False, True])
@pytest.mark.parametrize(
    ("steps", "added"),
    [
        ([("topic", "Resolved", "02-26"), ("main", "Resolved", "03-02")], []),
        (
            [("main", "Resolved", "03-02"), ("topic", "Resolved", "03-25"), ("main", "Open", "04-20")],
            ["closed 2026-05-01"],
        ),
    ],
)
def test_a_merge_keeps_what_main_has_reported(tree, tmp_path, steps, added, is_fast_forward):
    record(tree, "Open")
    commit(tmp_path, "2026-01-05")
    git(tmp_path, "branch", "topic")
    for branch, status, day in steps:
        git(tmp_path, "switch", branch)
        record(tree, status)
        commit(tmp_path, f"2026-{day}")
    before = turns(tree, "B9")
    if is_fast_forward:
        git(tmp_path, "switch", "topic")
        git(tmp_path, "merge", "--no-edit", "main", day="2026-05-01")
        git(tmp_path, "switch", "main")
    git(tmp_path, "merge", "--no-edit", "topic", day="2026-05-01")
    assert turns(tree, "B9") == before + added


def test_a_reopening_by_hand_has_its_day_in_the_commit_of_an_import(tree, tmp_path):
    for status, day in (("Resolved", "2026-01-05"), ("Open", "2026-02-05")):
        record(tree, status, "Imported: git\nDate: 2020-01-01\nClosed: 2020-01-02\nUpdated: 2020-01-02")
        write(tree, {".imported.json": day})
        commit(tmp_path, day)
    assert turns(tree, "B9") == ["opened 2020-01-01", "closed 2020-01-02", "reopened 2026-02-05"]


@pytest.mark.parametrize("closed", ["", "Closed: 2026-02-28"])
def test_a_bug_does_not_close_before_its_fix(tree, tmp_path, closed):
    record(tree, "Open")
    commit(tmp_path, "2026-02-01")
    for status, fields, when in (
        ("Open", "", "03-01T07:30:00+08:00"),
        ("Resolved", closed, "02-28T17:00:00-08:00"),
    ):
        record(tree, status, fields, "Status: Confirmed")
        git(tmp_path, "commit", "-am", "Work", f"--date=2026-{when}")
    assert [day for day, _ in story(tree, "B9")] == ["2026-02-01", *["2026-03-01"] * 3]


def test_the_date_of_a_new_event_moves_no_older_event(tree, tmp_path):
    before = []
    for status, fields, attempt, day in (
        ("Open", "", None, "2026-02-05"),
        ("Resolved", "", "Date: 2026-01-20", "2026-02-10"),
        ("Open", "", "Date: 2026-01-20", "2026-04-02"),
        ("Resolved", "Closed: 2026-03-30", "Date: 2026-01-20", "2026-05-03"),
    ):
        record(tree, status, fields, attempt)
        commit(tmp_path, day)
        events = story(tree, "B9")
        assert events[: len(before)] == before
        before = events
    assert turns(tree, "B9")[-2:] == ["reopened 2026-04-02", "closed 2026-04-02"]


def test_time_zones_put_nothing_out_of_order(tree, tmp_path):
    commit(tmp_path)
    for step, when in (
        (["new", "bug", "Late"], "2026-03-01T07:30:00+08:00"),
        (["set", "B3", "status=Resolved"], "2026-02-28T17:00:00-08:00"),
    ):
        cli(*step)
        git(tmp_path, "add", "-A")
        git(tmp_path, "commit", "-m", "Work", f"--date={when}")
    assert turns(tree, "B3") == ["opened 2026-03-01", "closed 2026-03-01"]


def test_a_bug_is_not_opened_after_its_written_closing(tree, tmp_path):
    edit(tree, BUG, "Status: Resolved", "Status: Resolved\nClosed: 2025-06-07")
    commit(tmp_path)
    assert turns(tree, "B1") == ["opened 2025-06-07", "closed 2025-06-07"]


def test_each_tree_has_its_own_history(tmp_path):
    web = shop(tmp_path / "web")
    commit(tmp_path, "2026-01-01")
    till = shop(tmp_path / "till")
    commit(tmp_path, "2026-02-01")
    (web / OTHER_BUG).unlink()
    commit(tmp_path, "2026-03-01")
    assert story(web, "B2") == [("2026-03-01", "deleted")]
    assert turns(till, "B2") == ["opened 2026-02-01"]
    # A third tree does not restore the deleted record, and two trees that move at once do not swap theirs.
    kiosk = shop(tmp_path / "kiosk")
    commit(tmp_path, "2026-04-01")
    assert story(web, "B2") == [("2026-03-01", "deleted")]
    shutil.move(kiosk, write(tmp_path / "z", {"README": "Z"}))
    shutil.move(till, write(tmp_path / "a", {"README": "A"}))
    commit(tmp_path, "2026-05-01")
    assert turns(tmp_path / "a/till", "B2") == ["opened 2026-02-01"]
    assert turns(tmp_path / "z/kiosk", "B2") == ["opened 2026-04-01"]


@pytest.fixture
def project(tmp_path):
    commit(write(tmp_path, {"src/total.py": "TAX = 1\n"}), "2020-01-01")
    cli("init")
    commit(tmp_path, "2020-01-02")
    return tmp_path


def change_code(project, text, message, day):
    write(project, {"src/total.py": text})
    git(project, "commit", "-am", message, day=day)


@pytest.mark.parametrize("imports_each_step", [False, True])
def test_a_reverted_fix_reopens_an_imported_bug(project, imports_each_step):
    steps = (
        lambda: change_code(project, "TAX = 2\n", "Fix the tax rate\n\nFixes #7", "2020-02-01"),
        lambda: git(project, "revert", "--no-edit", ":/^Fix the tax rate", day="2020-03-01"),
        lambda: change_code(project, "TAX = 3\n", "Fix the rounding of tax\n\nFixes #7", "2020-04-01"),
    )
    expected = ["opened 2020-02-01", "closed 2020-02-01", "reopened 2020-03-01", "closed 2020-04-01"]
    for count, step in enumerate(steps, 2):
        step()
        if imports_each_step or step is steps[-1]:
            cli("import")
            item_id = snapshot_of(project / "context").tree.items[0].id
            before = story(project / "context", item_id)
            commit(project, "2026-01-01")
            assert story(project / "context", item_id) == before
            assert turns(project / "context", item_id) == expected[:count]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_later_exports_add_to_an_imported_bugs_past(tmp_path, language):
    tree, seen = tmp_path / "context", []
    git(tmp_path, "init", "-b", "main")
    cli("init", "--lang", language)
    for row, new in (
        ("Open,Minor,2020-01-05,", ["opened 2020-01-05"]),
        ("Resolved,Minor,2020-02-03,2020-02-01", ["closed 2020-02-01"]),
        ("Resolved,Major,2020-02-03,2020-02-01", []),
        ("Reopened,Major,2020-04-28,", ["reopened 2020-04-28"]),
        ("Resolved,Major,2020-05-09,2020-05-09", ["closed 2020-05-09"]),
        ("Resolved,Major,2020-07-01,2020-07-01", ["closed 2020-07-01"]),
    ):
        header = "Issue key,Summary,Issue Type,Created,Status,Priority,Updated,Resolved"
        write(tmp_path, {"export.csv": f"{header}\nSHOP-1,Late,Bug,2020-01-05,{row}\n"})
        cli("import", "--issues", "export.csv")
        item_id, seen = snapshot_of(tree).tree.items[0].id, seen + new
        assert turns(tree, item_id) == seen
        commit(tmp_path, "2026-01-01")
        assert turns(tree, item_id) == seen
        assert dates(tree, item_id).changed == row.split(",")[2]
    cli("set", item_id, "status=Open")
    commit(tmp_path, "2026-02-01")
    assert turns(tree, item_id) == [*seen, "reopened 2026-02-01"]
    shutil.rmtree(tmp_path / ".git")
    assert turns(tree, item_id)[:3] == seen[:3]
