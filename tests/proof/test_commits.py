import pytest

from cg_plugin.checks.example import BUG, OTHER_BUG
from tests.helpers import build, cli, edit, git, hrefs, page, texts, write
from tests.rendering import snapshot_of
from tests.shop import BROKEN, FIX, RIGHT, WRONG, change, cite, start
from tests.team import team


@pytest.fixture
def root(tmp_path):
    return start(tmp_path)


def commits(root, path=BUG, attempt="A2"):
    found = snapshot_of(root / "tree").history.commits.get((path, attempt))
    return found and (found.found_by, [each.hash for each in found.revisions])


@pytest.mark.parametrize(
    "form",
    [
        "Commit: {1}, {0}",
        "Commits: `{0:.7}`、`{1:.8}` (the second is the tidy-up)",
        "- **提交**：{0:.7} and {1:.7}",
        "Commit: https://git.example/r/-/commit/{0}\nCommit: [the second](https://git.example/r/commit/{1:.9})",
        "Commit:\n- {0}\n- {1}",
    ],
)
def test_written_commits_win_and_come_oldest_first(root, form):
    change(root, {"other.py": ""}, "B1/A2: not this one")
    hashes = [change(root, FIX), change(root, {"src/total.py": RIGHT + "\n"})]
    cite(root, form.format(*hashes))
    assert commits(root) == ("written", hashes)
    assert "0 errors, 0 warnings" in cli("check")


@pytest.mark.parametrize("joint", ["\n", " "])
def test_a_commit_below_a_refutation_is_no_part_of_it(root, joint):
    name = change(root, FIX)
    edit(root / "tree", BUG, "same total.", f"same total.{joint}Commit: {name[:7]}")
    assert commits(root, attempt="A1") == ("written", [name])
    assert name[:7] not in snapshot_of(root / "tree").tree.find("B1").attempts[0].refutation.text


def test_a_citation_below_the_claim_is_named(root):
    edit(
        root / "tree",
        BUG,
        "Each line is rounded.",
        "Each line is rounded.\n\nCommit: 3fa9c07\nTest: it passed",
    )
    assert cli("check").count("unread-structure") == 1


@pytest.mark.parametrize(
    ("message", "counts"),
    [
        ("Fix B1/A2", True),
        ("Round once\n\nThis is b1-a2.", True),
        ("修复B1的A2", True),
        ("Fix undo (B1/A2)", True),
        ("Fix search and replace: B1/A2", True),
        ("修复撤销按钮的崩溃 B1/A2", True),
        ("Revert to exact sums for B1/A2", True),
        ("Remove the second rounding for B1/A2", True),
        ("revert: Round once (B1/A2)", False),
        ("Revert the fix for B1/A2", False),
        ("回退 B1/A2", False),
        ("Undo B1/A2", False),
        ("Use cents\n\nRefutes: B1/A2", False),
        ("B11/A2", False),
        ('Revert "Fix B1/A2"', False),
        ("B1/A3, which refutes B1/A2", False),
    ],
)
def test_a_message_names_an_attempt(root, message, counts):
    change(root, {"tree/notes.md": "# Notes"}, "Only the tree: B1/A2")
    name = change(root, FIX, message)
    assert commits(root) == (("named", [name]) if counts else None)


def test_an_id_in_a_message_means_the_item_that_had_it_then(root):
    early = change(root, FIX, "B2/A2")
    cli("renumber", root / "tree" / OTHER_BUG)
    change(root, {})
    record = "# B2 Login loops\n\nStatus: Open\n\n## 4. Causes and Code Changes\n\n### A1\n\n### A2\n"
    # Before its record is there, too.
    later = change(root, {"src/total.py": WRONG}, "B2/A2")
    change(root, {f"tree/{OTHER_BUG}": record})
    assert (commits(root, "Cart-module/bugs/B3.md"), commits(root, OTHER_BUG)) == (
        ("named", [early]),
        ("named", [later]),
    )


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_messages_follow_an_item_that_fix_renumbers(tmp_path, how):
    one, other = team(tmp_path)
    for clone, title in ((one, "Theirs"), (other, "Mine")):
        clone.new(title)
        for number in (1, 2):
            change(clone.root, {f"{title}{number}.py": ""}, "B3/A1")
    one.git("push")
    assert not other.tries("pull", how)
    other.fix()
    assert other.tries(*(("rebase", "--continue") if how == "--rebase" else ("commit", "--no-edit")))
    found = snapshot_of(other.tree).history.commits
    assert {
        path[-5:]: [each.files[0].path for each in own.revisions] for (path, _), own in found.items()
    } == {
        "B3.md": ["Theirs1.py", "Theirs2.py"],
        "B4.md": ["Mine1.py", "Mine2.py"],
    }


@pytest.mark.parametrize("stand_in", ["added", "named", None])
def test_after_a_squash_another_commit_stands_in(root, stand_in):
    named = change(root, FIX, "B1/A2") if stand_in == "named" else None
    cite(root, "Commit: 3fa9c07")
    squash = change(root, FIX if stand_in == "added" else {"other.py": ""})
    assert commits(root) == ((stand_in, [named or squash]) if stand_in else ("written", []))
    assert ("commit-not-found" in cli("check")) == (not stand_in)
    git(root, "clone", "--depth", "1", f"file://{root}", "shallow")
    assert "commit-not-found" not in cli("check", "shallow")


def test_git_runs_a_fixed_number_of_times(root, monkeypatch, tmp_path_factory):
    cite(root, f"Commit: {change(root, FIX)}, 3fa9c07")
    cite(root, f"Commit: {change(root, {'a.py': ''})}", path=OTHER_BUG)
    trace = tmp_path_factory.mktemp("trace") / "log"
    monkeypatch.setenv("GIT_TRACE", str(trace))
    snapshot_of(root / "tree")
    assert trace.read_text().count("built-in: git") == 8


def test_a_renamed_file_is_one_row_and_its_links_go_below_the_code_root(root):
    git(root, "mv", "src", "lib")
    (root / "app").mkdir()
    change(root, {})
    git(root, "mv", "lib", "app/src")
    change(root, {})
    git(root, "mv", "app/src/total.py", "app/src/sum.py")
    change(root, {})
    edit(root / "tree", OTHER_BUG, "src/total.py", "src/sum.py")
    write(
        root,
        {
            "mkdocs.yml": "plugins: [context-tree: {tree: tree, code_root: app, repo_url: 'https://github.com/t/s'}]"
        },
    )
    code = page(build(root / "tree", root / "site"), "code")
    assert texts(code, ".ct-path") == ["src/sum.py formerly src/total.py"]
    assert hrefs(code, ".ct-path a") == ["https://github.com/t/s/blob/HEAD/app/src/sum.py"]
    assert "## B1" in cli("tried", "app/src/sum.py")


def test_init_sets_the_code_root(root, monkeypatch):
    monkeypatch.chdir(root / "src")
    cli("init", "../tree")
    assert "code_root: ..\n" in (root / "src/mkdocs.yml").read_text()


def test_a_commit_that_puts_the_files_back_is_no_part_of_the_attempt(root):
    name = change(root, FIX, "B1/A2")
    change(root, {"src/total.py": BROKEN}, "Drop the workaround from B1/A2")
    assert commits(root) == ("named", [name])
