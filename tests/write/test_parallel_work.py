"""Two people add records at once."""

import random
import re
from datetime import date, timedelta

import pytest

from cg_plugin import load_tree
from cg_plugin.checks.example import BUG, CART, OTHER_BUG
from tests import forms
from tests.helpers import cli, contents, edit, found, write
from tests.team import team

PULLS = ["--no-rebase", "--rebase"]


@pytest.fixture
def two(tmp_path):
    return team(tmp_path)


def race(two, node="Cart"):
    """Both take B3. `Theirs` is published."""
    one, other = two
    for clone, title, where, day in (
        (one, "Theirs", "Cart", "2026-02-01"),
        (other, "Mine", node, "2026-02-02"),
    ):
        clone.new(title, where)
        write(
            clone.tree, {f"{title}.md": f"# On {title}\n\nSee B3/A1, not src/B3.py.\n\n```\nB3 failed\n```\n"}
        )
        clone.commit(day)
    one.git("push")
    return other


def finish(clone, how):
    assert clone.tries(*(("rebase", "--continue") if how == "--rebase" else ("commit", "--no-edit")))


def titles(clone):
    return {item.id: item.title for item in load_tree(clone.tree).items[2:]}


def errors(clone):
    assert cli("check", clone.tree)
    return [
        each
        for each in found(clone.tree)
        if each[0] not in ("closed-without-record", "attempt-without-verdict")
    ]


def test_a_new_id_is_one_that_no_branch_has_used(two):
    one, other = two
    one.git("switch", "-c", "topic")
    one.new("Pushed")
    one.commit("2026-02-01")
    one.git("push", "origin", "topic")
    other.git("fetch")
    other.git("switch", "-c", "local")
    other.new("Deleted")
    other.commit("2026-02-02")
    other.git("revert", "--no-edit", "HEAD")
    other.git("switch", "main")
    assert "is now B5" in cli("renumber", other.tree / OTHER_BUG, "--tree", other.tree)


@pytest.mark.parametrize("how", PULLS)
def test_one_fix_settles_two_new_items_at_one_path(two, how):
    clone = race(two)
    assert not clone.tries("pull", how)
    before = contents(clone.tree)
    shown = clone.fix("--dry-run")
    assert "+# B4 Mine" in shown and "B3 'Mine' is now B4" in shown and contents(clone.tree) == before
    backup = re.search(r"cp -R (\S+)/\.", clone.fix())[1]
    assert contents(clone.tree.joinpath(backup))[CART] == before[CART]
    finish(clone, how)
    assert (titles(clone), errors(clone), clone.git("status", "--short")) == (
        {"B3": "Theirs", "B4": "Mine"},
        [],
        "",
    )
    files = {path: data.decode() for path, data in contents(clone.tree).items()}
    assert files["Cart-module/bugs/tests/B3-A1.md"] == "# B3 A1\n\nEvidence of Theirs.\n"
    assert files["Cart-module/bugs/tests/B4-A1.md"] == "# B4 A1\n\nEvidence of Mine.\n"
    assert files["Mine.md"] == files["Theirs.md"].replace("Theirs", "Mine").replace("B3/A1", "B4/A1")
    assert (
        "\n### [B3 Theirs](bugs/B3.md)\n\nStatus: Open\n\n### [B4 Mine](bugs/B4.md)\n\nStatus: Open\n\n## Todo"
        in files[CART]
    )
    story = clone.story()
    assert (story["Theirs"], story["Mine"][0]) == ([("2026-02-01", "opened")], ("2026-02-02", "opened"))


@pytest.mark.parametrize("how", [*PULLS, "--no-commit"])
def test_two_new_items_at_two_paths(two, how):
    clone = race(two, "Tax")
    assert clone.tries("pull", "--no-rebase", how)
    assert "renumbers Tax-module/bugs/B3.md" in cli("check", clone.tree, status=1)
    clone.fix()
    assert (titles(clone), errors(clone)) == ({"B3": "Theirs", "B4": "Mine"}, [])
    assert [(clone.tree / name).read_text().count("B4") for name in ("Theirs.md", "Mine.md")] == [0, 1]


def test_the_published_item_keeps_its_id_on_either_side(two):
    one, _ = two
    one.git("remote", "remove", "origin")
    one.git("switch", "-c", "topic")
    one.new("Topic")
    one.commit("2026-02-01")
    one.git("switch", "main")
    one.new("Main")
    for name in ("B4.md", "tests/B4-A1.md"):
        (one.tree / "Cart-module/bugs" / name).rename(
            one.tree / "Cart-module/bugs" / name.replace("B4", "B3")
        )
    write(one.tree, {path: data.replace(b"B4", b"B3") for path, data in contents(one.tree).items()})
    one.commit("2026-02-02")
    assert not one.tries("merge", "topic")
    one.fix()
    assert titles(one) == {"B3": "Main", "B4": "Topic"}


def test_later_commits_of_a_rebase_follow_the_item(two):
    """Left alone, git would close the published bug, and say nothing."""
    clone = race(two)
    edit(clone.tree, "Cart-module/bugs/B3.md", "Status: Open", "Status: Deferred")
    clone.commit("2026-02-03")
    edit(clone.tree, "Cart-module/bugs/B3.md", "B3 Mine", "B3 Mine, at last")
    edit(clone.tree, BUG, "Reporter: Human", "BlockedBy: B3")
    clone.fix()
    clone.commit("2026-02-04")
    clone.attempt("Mine, at last")
    clone.commit("2026-02-05")
    assert not clone.tries("pull", "--rebase")
    clone.fix()
    # The retitled entry stands next to a new one.
    assert not clone.tries("rebase", "--continue")
    clone.fix()
    finish(clone, "--rebase")
    tree = load_tree(clone.tree)
    assert [(item.status, len(item.attempts)) for item in tree.items[2:]] == [("Open", 1), ("InProgress", 2)]
    assert (tree.find("B1").blocked_by, errors(clone)) == (["B4"], [])
    assert [day[-2:] for day, _ in clone.story()["Mine, at last"]] == ["02", "03", "04", "05", "05"]


def test_a_rebase_does_not_skip_an_edit_that_the_other_item_got_too(two):
    for clone, title in zip(two, ("Theirs", "Mine"), strict=True):
        clone.new(title, bare=True)
        clone.commit("2026-02-01")
        clone.attempt(title)
        clone.commit("2026-02-02")
    two[0].git("push")
    assert not clone.tries("pull", "--rebase")
    clone.fix()
    finish(clone, "--rebase")
    assert [len(clone.item(title).attempts) for title in ("Theirs", "Mine")] == [2, 2]


def test_later_commits_of_a_cherry_pick_follow_the_item(two):
    clone = race(two)
    edit(clone.tree, "Cart-module/bugs/B3.md", "Cause: NULL", "Cause: My cookie.")
    clone.commit("2026-02-03")
    clone.git("fetch")
    clone.git("switch", "--detach", "origin/main")
    assert not clone.tries("cherry-pick", "main~", "main")
    clone.fix()
    assert clone.tries("cherry-pick", "--continue")
    assert [bool(clone.item(title).attempts[0].claim) for title in ("Theirs", "Mine")] == [False, True]


@pytest.mark.parametrize("how", PULLS)
def test_a_stashed_edit_never_lands_in_the_other_item_in_silence(two, how):
    clone = race(two)
    edit(clone.tree, "Cart-module/bugs/B3.md", "Cause: NULL", "Cause: My cookie.")
    assert not clone.tries("pull", how, "--autostash")
    assert "The autostash has an edit of" in clone.fix(status=1)
    clone.git("rebase" if how == "--rebase" else "merge", "--abort")
    clone.git("stash")
    assert not clone.tries("pull", how)
    assert "Take care: stash@{0} has an edit of" in clone.fix()


def test_one_item_that_was_squashed_and_then_edited_stays_one(two):
    one, _ = two
    one.git("switch", "-c", "topic")
    one.new("Once")
    one.commit("2026-02-01")
    one.git("switch", "main")
    one.git("merge", "--squash", "topic")
    one.commit("2026-02-02")
    one.git("switch", "topic")
    edit(one.tree, "Cart-module/bugs/B3.md", "Seen as Once.", "Seen as Once. And again.")
    one.commit("2026-02-03")
    assert not one.tries("merge", "main")
    assert "If that is one item" in one.fix(status=1)


def test_an_untracked_file_is_not_staged_and_a_dry_run_shows_all(two):
    edit(two[1].tree, OTHER_BUG, "Status: Open", "Status: Pending")
    clone = race(two)
    write(clone.tree, {"private.md": "# Mine alone\n\nB3 is mine."})
    assert not clone.tries("pull", "--no-rebase")
    assert "middle of a merge" in cli("renumber", clone.tree / BUG, "--tree", clone.tree, status=2)
    assert "\n+Status: Pending" in clone.fix("--dry-run")
    assert "private.md now says B4" in clone.fix()
    clone.git("merge", "--abort")
    assert (clone.tree / "private.md").exists()


def test_a_link_to_the_published_item_stays_and_so_does_numbering_per_node(two, tmp_path):
    clone = race(two, "Tax")
    assert clone.tries("pull", "--no-rebase")
    write(clone.tree, {"after.md": "# After\n\nUnlike [B3](Cart-module/bugs/B3.md).\n"})
    before = contents(clone.tree)
    write(
        tmp_path,
        {"mkdocs.yml": "plugins: [context-tree: {tree: clone1/tree, ignore: {'**': [duplicate-id]}}]"},
    )
    assert "Nothing to fix" in clone.fix()
    (tmp_path / "mkdocs.yml").unlink()
    assert "is now B4" in clone.fix()
    assert contents(clone.tree)["after.md"] == before["after.md"]


def test_where_nothing_is_published_it_asks_and_renumber_answers(two):
    one, other = two
    for clone, title in ((one, "Theirs"), (other, "Mine")):
        clone.git("switch", "-c", "topic")
        clone.new(title)
        clone.commit("2026-02-01")
    one.git("push", "origin", "topic")
    assert not other.tries("pull", "--no-rebase", "origin", "topic")
    before = contents(other.tree), other.git("ls-files", "--stage")
    assert other.fix(status=1).endswith("renumber clone1/tree/Cart-module/bugs/B3.md\nNothing was changed.\n")
    assert (contents(other.tree), other.git("ls-files", "--stage")) == before
    cli("renumber", "clone1/tree/Cart-module/bugs/B3.md", "--tree", other.tree)
    assert (titles(other), errors(other)) == ({"B3": "Theirs", "B4": "Mine"}, [])


@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        (OTHER_BUG, "\n## 5.", "\n### A3\n\nCause: {}.\n\n## 5.", "both sides added an attempt A3"),
        (OTHER_BUG, "Round once", "Round {}", "say different things"),
        (CART, "# Cart\n", "# Cart\n\nFor {}.\n", "say different things"),
    ],
)
def test_a_real_disagreement_touches_nothing(two, path, old, new, said):
    for clone, word in zip(two, ("one", "two"), strict=True):
        edit(clone.tree, path, old, new.format(word))
    clone = race(two)
    assert not clone.tries("pull", "--no-rebase")
    before = contents(clone.tree)
    output = clone.fix(status=1)
    assert said in output and "Nothing was changed." in output and contents(clone.tree) == before


@pytest.mark.parametrize("form", ["crlf", "utf-16", "lists: mdformat", "deeper", "list"])
def test_indexes_are_merged_in_their_own_form(two, form):
    one, other = two
    text = (one.tree / CART).read_text()
    as_list = re.sub(r"### (\[B.*)\n(Status.*)\n\n?", r"- \1\n  \2\n", text).replace("## Todo", "\n## Todo")
    write(one.tree, {CART: as_list if form == "list" else forms.FORMS[form](text)})
    one.commit("2026-01-02")
    one.git("push")
    other.git("pull")
    for clone, title in ((one, "一"), (other, "二")):
        for kind in ("bug", "todo", "idea"):
            cli("new", kind, f"{title}{kind}", "--node", "Cart", "--tree", clone.tree)
        clone.commit("2026-02-01")
    one.git("push")
    assert not other.tries("pull", "--no-rebase")
    other.fix()
    # As if one person had added all six.
    for kind in ("bug", "todo", "idea"):
        cli("new", kind, f"二{kind}", "--node", "Cart", "--tree", one.tree)
    assert contents(other.tree) == contents(one.tree)


# With an odd seed, new items have neither symptoms nor evidence.
@pytest.mark.parametrize("seed", [2, 5])
def test_random_work_by_three_clones(tmp_path, seed):
    chance, clones = random.Random(seed), team(tmp_path, 3)
    days = (str(date(2026, 1, 2) + timedelta(number)) for number in range(999))
    stories, own = {}, {clone: [] for clone in clones}

    def sync(clone):
        how = chance.choice(PULLS)
        is_through = clone.tries("pull", how, day=next(days))
        while not is_through:
            clone.fix()
            going_on = ("rebase", "--continue") if how == "--rebase" else ("commit", "--no-edit")
            is_through = clone.tries(*going_on, day=next(days))
        clone.fix()
        if clone.git("status", "--short"):
            clone.commit(next(days))

    for _ in range(26):
        clone, day = chance.choice(clones), next(days)
        title = chance.choice(own[clone] or [None])
        action = chance.choice(["new", "new", "attempt", "close", "pull", "push"]) if title else "new"
        if action in ("pull", "push"):
            sync(clone)
            assert action == "pull" or clone.tries("push")
            continue
        if action == "new":
            title = f"{chance.getrandbits(40):x}"
            clone.new(title, chance.choice(["Cart", "Tax"]), bare=seed % 2)
            own[clone].append(title)
            stories[title] = [(day, "opened")]
        elif action == "attempt":
            clone.attempt(title)
            stories[title].append((day, f"{clone.item(title).attempts[-1].id} started"))
        else:
            clone.close(title)
            own[clone].remove(title)
            stories[title].append((day, "Open → Resolved"))
        clone.commit(day)
    for clone in clones * 2:
        sync(clone)
        clone.git("push")
    for clone in clones:
        told = {
            title: [each for each in story if "renumbered" not in each[1]]
            for title, story in clone.story().items()
        }
        assert {title: story for title, story in told.items() if "cent off" not in title} == stories
        assert errors(clone) == []
        for item in load_tree(clone.tree).items[2:]:
            assert seed % 2 or all(
                item.title in text for text in (item.description.text, item.attempts[0].tests[0].content)
            )


def stop_in_a_conflict(two, how, style="merge"):
    clone = race(two)
    assert not clone.tries("-c", f"merge.conflictStyle={style}", "pull", how)
    return clone


@pytest.mark.parametrize("how", PULLS)
@pytest.mark.parametrize("style", ["merge", "zdiff3"])
def test_text_that_is_typed_beside_conflict_markers_is_kept(two, how, style):
    clone = stop_in_a_conflict(two, how, style)
    edit(clone.tree, "Cart-module/bugs/B3.md", "Seen as Mine.", "Seen as Mine.\nTyped into my bug.")
    edit(clone.tree, CART, "# Cart\n", "# Cart\n\nTyped into the index.\n")
    edit(clone.tree, CART, "Mine](bugs/B3.md)\n", "Mine](bugs/B3.md)\nTyped into my entry.\n")
    clone.fix()
    finish(clone, how)
    assert clone.item("Mine").description.text == "Seen as Mine.\nTyped into my bug."
    assert clone.item("Theirs").description.text == "Seen as Theirs."
    index = (clone.tree / CART).read_text()
    assert "# Cart\n\nTyped into the index.\n" in index
    assert "[B4 Mine](bugs/B4.md)\nTyped into my entry.\n" in index


@pytest.mark.parametrize(
    ("path", "old", "new", "reason"),
    [
        ("Cart-module/bugs/B3.md", "## 5. Tests", "Typed.\n\n## 5. Tests", "either of two items"),
        ("Cart-module/bugs/tests/B3-A1.md", "# B3 A1\n", "# B3 A1\nTyped.\n", "either of two items"),
        (CART, "=======\n", "Typed.\n", "neither side"),
        (CART, "<<<<<<< HEAD", "<<<<<<< HEAD Typed.", "neither side"),
    ],
)
def test_typed_text_that_has_no_sure_place_is_refused(two, path, old, new, reason):
    clone = stop_in_a_conflict(two, "--no-rebase")
    edit(clone.tree, path, old, new)
    before = contents(clone.tree)
    assert reason in clone.fix(status=1)
    cli("renumber", clone.tree / "Cart-module/bugs/B3.md", "--tree", clone.tree, status=None)
    assert contents(clone.tree) == before


def test_words_that_are_typed_into_an_entrys_title_are_not_overwritten(two):
    clone = stop_in_a_conflict(two, "--no-rebase")
    edit(clone.tree, CART, "[B3 Mine]", "[B3 Mine, typed]")
    before = contents(clone.tree)
    assert "such as 'typed'" in clone.fix(status=1)
    assert contents(clone.tree) == before


def test_an_excluded_item_is_not_renumbered_out_of_its_pattern(two):
    clone = stop_in_a_conflict(two, "--no-rebase")
    config = "plugins: [context-tree: {tree: tree, exclude: [B3.md]}]"
    write(clone.root, {"mkdocs.yml": config})
    assert "Add 'Cart-module/bugs/B4.md' to the 'exclude' option" in clone.fix(status=1)
    write(clone.root, {"mkdocs.yml": config.replace("B3", "B4")})
    clone.fix()
    assert "Mine" not in cli("export", clone.tree, "--format", "csv")
