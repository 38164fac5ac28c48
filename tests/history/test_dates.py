"""Dates and changes, from real repositories."""

import os
import re
import shutil

import feedparser
import pytest

from cg_plugin.checks.example import BUG, CART, OTHER_BUG
from tests.helpers import (
    build,
    cli,
    commit,
    contents,
    dead_links,
    edit,
    git,
    host,
    hrefs,
    mkdocs,
    page,
    run,
    shop,
    texts,
    words,
    write,
)
from tests.rendering import snapshot_of

DAYS = ("2026-01-01", "2026-04-01", "2026-04-01", "2026-04-01")


@pytest.fixture
def repository(tmp_path):
    """B2 is opened in January, refuted in February, waits from March, and is closed in April."""
    root = tmp_path / "repository"
    tree = shop(root / "记录/tree")
    commit(root, "2026-01-01")
    cli("new", "attempt", "B2", "--refutes", "A2", "--because", "Still off.", "--tree", tree)
    commit(root, "2026-02-01")
    edit(tree, OTHER_BUG, "### A3\n\nCause", "### A3\nStatus: Confirmed\nCause")
    for old, new, day in (("Open", "Pending", "2026-03-01"), ("Pending", "Resolved", "2026-04-01")):
        for path in (OTHER_BUG, CART):
            edit(tree, path, f"Status: {old}", f"Status: {new}")
        commit(root, day)
    return root


def history_of(folder):
    snapshot = snapshot_of(folder)
    history, item = snapshot.history, snapshot.tree.find("B2")
    return (
        history,
        tuple(history.dates(item)),
        [history.attempt_dates(item, attempt) for attempt in item.attempts],
    )


def test_dates_and_changes(repository):
    history, dates, attempts = history_of(repository)
    assert dates == DAYS
    assert attempts == [("2026-01-01", "2026-01-01"), ("2026-01-01", "2026-02-01"), ("2026-02-01", None)]
    assert list(map(str, history.changes))[:5] == [
        "B2: Pending → Resolved",
        "B2: A3 confirmed",
        "B2: Open → Pending",
        "B2: A2 refuted by A3",
        "B2: A3 started",
    ]


def test_a_written_date_wins(repository):
    edit(repository / "记录/tree", OTHER_BUG, "Reporter: Human", "Opened: 2025年3月2日")
    edit(
        repository / "记录/tree",
        OTHER_BUG,
        "### A2\nStatus",
        "### A2 (2025-03-04)\nRefutedOn: 2025/3/5\nStatus",
    )
    _, dates, attempts = history_of(repository)
    assert (dates[0], attempts[1]) == ("2025-03-02", ("2025-03-04", "2025-03-05"))


def test_a_written_date_wins_on_every_page_and_is_shown_once(repository):
    tree = repository / "记录/tree"
    edit(
        tree,
        OTHER_BUG,
        "Reporter: Human",
        "Opened: 2025年3月2日\nClosed: 2025/6/7\nUpdated: 2025-07-08, by phone",
    )
    edit(tree, OTHER_BUG, "### A2\nStatus", "### A2 (2025/3/4)\nRefutedOn: 2025.3.5\nStatus")
    edit(tree, OTHER_BUG, "### A3\nStatus", "### A3 (2025-04-01, at night)\nStatus")
    commit(repository, "2026-05-01")
    site = build(tree, repository / "site")
    shown = re.findall(r"2025\S+", " ".join(page(site, "items/B2").cssselect("article")[0].itertext()))
    assert [day.strip(",") for day in shown] == [
        f"2025-{day}" for day in ("03-02", "06-07", "07-08", "03-04", "03-05", "04-01")
    ]
    listed = {
        words(day): texts(day.getnext(), "li > span:first-child")
        for day in page(site, "changes").cssselect(".ct-day")
    }
    assert {day: found for day, found in listed.items() if day < "2026"} == {
        "2025-07-08": ["B2: updated"],
        "2025-06-07": ["B2: Pending → Resolved", "B2: Open → Pending"],
        "2025-04-01": ["B2: A3 started"],
        "2025-03-05": ["B2: A2 refuted by A3"],
        "2025-03-04": ["B2: A2 started"],
        "2025-03-02": ["B2: opened"],
    }
    assert "+0 ✓1 2025-06" in texts(page(site, ""), ".ct-trend li")
    assert feedparser.parse(site / "changes.atom").entries[-1].updated.startswith("2025-03-02")


def test_an_item_with_no_status_is_not_closed(tree, tmp_path):
    edit(tree, OTHER_BUG, "Status: Open\n", "Closed: 2025-01-01\n")
    commit(tmp_path)
    assert history_of(tree)[1][:3] == ("2026-01-01", "2026-01-01", None)


def test_an_uncommitted_move_keeps_its_dates(repository):
    os.rename(repository / "记录/tree/Cart-module/bugs", repository / "记录/tree/Tax-module/bugs")
    assert history_of(repository)[1] == DAYS
    os.rename(repository / "记录", repository / "docs")
    assert history_of(repository)[1] == DAYS


@pytest.mark.parametrize(
    ("committed", "title"), [(0, "Login loops"), (1, "Refund is a cent off on iOS"), (2, "Login loops")]
)
def test_another_bug_with_the_same_id_inherits_nothing(repository, committed, title):
    tree = repository / "记录/tree"
    if committed == 2:
        (tree / OTHER_BUG).unlink()
        commit(repository, "2026-05-01")
    write(tree, {OTHER_BUG: f"# B2 {title}\n\nStatus: Open\n\n## 1. Symptoms\n\nThe form comes back.\n"})
    if committed:
        commit(repository, "2026-06-01")
    history, dates, _ = history_of(tree)
    day = "2026-06-01" if committed else None
    assert dates == (day, day, None, day)
    assert [str(each) for each in history.changes if each.path == OTHER_BUG] == ["B2: opened"][:committed]


def test_a_deleted_item_gives_no_date_to_a_namesake(repository):
    tree = repository / "记录/tree"
    edit(tree, OTHER_BUG, "Reporter: Human", "Opened: 2025-08-01")
    commit(repository, "2026-05-01")
    (tree / OTHER_BUG).unlink()
    write(
        tree, {"bugs/B3.md": "# B3 Refund is a cent off\n\nStatus: Open\n\n## 1. Symptoms\n\nOnly in yen.\n"}
    )
    commit(repository, "2026-06-01")
    opened = {each.id: each.day for each in snapshot_of(tree).history.changes if each.event == "opened"}
    assert opened == {"B1": "2026-01-01", "B3": "2026-06-01"}


def test_correcting_a_title_and_its_symptoms_keeps_the_dates(repository):
    edit(repository / "记录/tree", OTHER_BUG, "Refund is a cent off", "Money back is short")
    edit(repository / "记录/tree", OTHER_BUG, "The refund is 9.98.", "The refund is 9.98. It should be 9.99.")
    commit(repository, "2026-05-01")
    assert history_of(repository)[1][0] == DAYS[0]


@pytest.fixture
def blobless(repository, tmp_path):
    git(repository, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", f"file://{repository}", "blobless")
    return tmp_path / "blobless"


def test_a_blobless_clone_fetches_once(blobless, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert history_of(blobless)[1] == history_of(blobless)[1] == DAYS
    assert (tmp_path / "trace").read_text().count("built-in: git fetch") == 1


def test_a_partial_clone_that_cannot_fetch_says_so(blobless, repository, tmp_path):
    git(tmp_path, "clone", "--filter=tree:0", f"file://{repository}", "treeless")
    repository.rename(tmp_path / "away")
    assert "No dates from git: this partial clone lacks" in run("context-tree", "build", blobless)
    assert "partial clone lacks" in cli("check", blobless, "--since", "HEAD~2", status=2)
    assert "treeless" in history_of(tmp_path / "treeless")[0].notice


def test_moves_are_followed(repository):
    git(repository, "mv", "记录/tree/Cart-module", "记录/tree/购物车-module")
    commit(repository, "2026-05-01")
    git(repository, "mv", "记录", "docs")
    commit(repository, "2026-06-01")
    history, dates, _ = history_of(repository)
    assert dates == DAYS
    assert history.changes[0].commit.day == "2026-04-01"


def test_a_shallow_clone_shows_only_what_it_proves(repository, tmp_path):
    git(tmp_path, "clone", "--depth", "2", f"file://{repository}", "shallow")
    _, dates, attempts = history_of(tmp_path / "shallow")
    assert (dates, attempts) == ((None, *DAYS[1:]), [(None, None)] * 3)
    assert run("context-tree", "build", "shallow").count("git fetch --unshallow") == 1


def test_uncommitted_work_has_no_date(repository):
    cli("new", "attempt", "B2", "--tree", repository)
    _, dates, attempts = history_of(repository)
    assert (dates, attempts[3]) == (("2026-01-01", None, None, None), (None, None))


@pytest.mark.parametrize("case", ["no repository", "no commit", "no git", "another owner"])
def test_the_build_goes_on_without_dates(repository, monkeypatch, case):
    if case in ("no repository", "no commit"):
        shutil.rmtree(repository / ".git")
    if case == "no commit":
        git(repository, "init")
    environment = {
        "no git": {"PATH": ""},
        "another owner": {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_GLOBAL": os.devnull},
    }
    run("context-tree", "build", repository, **environment.get(case, {}))
    assert "2026-" not in (repository.parent / "site/items/B2/index.html").read_text()


def test_a_worktree_and_a_submodule(repository, tmp_path):
    git(repository, "worktree", "add", tmp_path / "worktree")
    commit(write(tmp_path / "outer", {"README": "Outer."}), "2026-09-09")
    git(tmp_path / "outer", "submodule", "add", repository, "inner")
    commit(tmp_path / "outer", "2026-09-09")
    assert history_of(tmp_path / "worktree")[1] == history_of(tmp_path / "outer")[1] == DAYS


def test_a_users_settings_change_nothing(repository):
    settings = "color.ui=always log.showRoot=false log.date=relative log.decorate=full diff.relative=true diff.renames=copies"
    for setting in (
        settings
        + " format.pretty=oneline core.abbrev=5 log.diffMerges=off diff.orderFile=nowhere i18n.logOutputEncoding=UTF-16 log.follow=true"
    ).split():
        git(repository, "config", *setting.split("="))
    assert history_of(repository)[1] == DAYS


def test_git_runs_a_fixed_number_of_times(repository, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    history_of(repository)
    assert (tmp_path / "trace").read_text().count("built-in: git") == 7


@pytest.mark.parametrize("authors", ["true", "false"])
def test_pages_and_feed(repository, authors):
    edit(repository / "记录/tree", BUG, "Total is", "<b>Total</b> & \x01")
    commit(repository, "2026-04-02")
    edit(
        host(
            repository,
            f"authors: {authors}, repo_url: 'https://git.example/r'",
            "site_url: https://wiki.example/sub/",
        ),
        "mkdocs.yml",
        "tree: tree",
        "tree: 记录",
    )
    mkdocs(repository)
    site = repository / "site"
    changes = page(site, "context/changes")
    assert hrefs(changes, ".ct-changes a")[3:6] == [
        "../items/B2/",
        "../items/B2/",
        f"https://git.example/r/commit/{git(repository, 'rev-parse', 'HEAD~')}",
    ]
    assert "../items/B2/#a2" in hrefs(changes, ".ct-changes a")
    assert texts(page(site, "context/items/B2"), "#a2 .ct-when") == ["2026-01-01 · refuted 2026-02-01"]
    assert texts(page(site, "context"), ".ct-trend li") == [
        "+2 ✓1 2026-01",
        "+0 ✓0 2026-02",
        "+0 ✓0 2026-03",
        "+0 ✓1 2026-04",
    ]
    feed = feedparser.parse(site / "context/changes.atom")
    assert (feed.bozo, feed.version) == (False, "atom10")
    assert (feed.entries[1].title, feed.entries[1].link) == (
        "B2: Pending → Resolved",
        "https://wiki.example/sub/context/items/B2/",
    )
    assert len({entry.id for entry in feed.entries}) == len(feed.entries) == 6
    assert feed.entries[0].title == "B1: updated"
    everything = b"".join(contents(site).values())
    assert (b"Test Author" in everything, b"test.invalid" in everything) == (authors == "true", False)
    assert dead_links(site) == []


def test_history_can_be_turned_off(tree, tmp_path):
    commit(host(tmp_path, "history: false"))
    mkdocs(tmp_path)
    assert not (tmp_path / "site/context/changes").exists()


def test_an_imported_item_has_not_waited_since_before_its_last_attempt(tree, tmp_path):
    edit(tree, OTHER_BUG, "Status: Open", "Status: Pending\nDate: 2025-03-02")
    edit(tree, OTHER_BUG, "Status: Confirmed", "Status: Confirmed\nDate: 2025-05-12")
    commit(tmp_path, "2026-01-01")
    assert history_of(tree)[1][3] == "2025-05-12"


def test_the_last_change_may_be_a_written_one(tree, tmp_path):
    edit(tree, BUG, "Reporter: Human", "Reporter: Human\nUpdated: 2026-03-04")
    commit(tmp_path)
    assert "last change 2026-03-04" in texts(page(build(tree, tmp_path / "site"), ""), ".ct-meta a")
