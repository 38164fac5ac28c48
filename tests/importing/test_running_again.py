"""A later import adds only what is new, and `import` refuses what it cannot do safely."""

import json
import shutil

import pytest

from tests.generated import generate
from tests.helpers import cli, contents, edit, git, write

BUG = "context/cart-module/bugs/B001.md"
LEDGER = "context/.imported.json"


def save_tree(project, message="Import"):
    git(project.root, "add", "-A")
    return project.git("commit", "-m", message)


def test_importing_after_every_commit_gives_the_same_bugs_as_importing_once(project):
    steps = [
        lambda: project.commit("Fix the total (#9)\n\nEach line was rounded. Fixes #5"),
        lambda: project.revert(project.git("log", "-1"), "It broke refunds."),
        lambda: project.commit("Fix the rate", {"src/tax/rate.py": "rate = 1\n"}, day="2020-03-02"),
        lambda: project.commit("Round once\n\nAt the end.\n\nFixes #5, #6", day="2020-04-01"),
        lambda: project.commit("Fix it for gifts too (closes #6)", day="2020-05-01"),
    ]
    for step in steps:
        step()
        stepwise = project.bugs()
    before = contents(project.root / "context")
    assert project.bugs() == stepwise and contents(project.root / "context") == before
    shutil.rmtree(project.root / "context")
    cli("init")

    def meaning(record):
        values = {key: value for key, value in record.items() if key not in ("location", "fields")}
        return values | {"attempts": list(map(meaning, record.get("attempts", ())))}

    assert list(map(meaning, project.bugs())) == list(map(meaning, stepwise))


def test_an_import_only_adds_to_history(project):
    fix = project.commit("Fix the total")
    project.bugs()
    base = save_tree(project)
    revert = project.revert(fix)
    project.bugs()
    reopened = save_tree(project)
    project.revert(revert)
    [bug] = project.bugs()
    assert (bug["status"], [each["status"] for each in bug["attempts"]]) == (
        "Resolved",
        ["Refuted", "Confirmed"],
    )
    for revision in (base, reopened):
        assert "0 errors" in cli("check", "--since", revision)


def test_edits_moves_and_new_ids_are_kept(project):
    fix = project.commit("Fix the total (closes #5)")
    project.bugs()
    cli("new", "module", "Checkout")
    cli("set", "B001", "title=A cent is lost", "status=WontFix", "symptoms=9.98, not 9.99.", "node=Checkout")
    cli("renumber", "Checkout-module/bugs/B001.md")
    project.revert(fix)
    for message in ("Round once, fixes #5", "Round twice, fixes #5"):
        project.commit(message)
        [bug] = project.bugs()
        assert (bug["id"], bug["title"], bug["status"], bug["description"]) == (
            "B002",
            "A cent is lost",
            "WontFix",
            "9.98, not 9.99.",
        )
        assert "keeps the status WontFix" in project.output
    assert [each["status"] for each in bug["attempts"]] == ["Refuted", "Confirmed", "Confirmed"]


def test_a_deleted_record_does_not_come_back(project):
    fix = project.commit("Fix the total (closes #5)")
    project.bugs()
    (project.root / BUG).unlink()
    edit(
        project.root,
        "context/cart-module/index.md",
        "### [B001 Total](bugs/B001.md)\n\nStatus: Resolved",
        "NULL",
    )
    project.revert(fix)
    project.commit("Round once, fixes #5")
    assert project.bugs() == []


def test_a_rewritten_commit_replaces_the_one_that_was_imported(project):
    project.commit("Fix the total")
    project.bugs()
    for option in ("--no-edit", "--message=Fix the sum of an empty cart"):
        amended = project.git("commit", "--amend", option, "--reset-author", day="2020-06-01")
        [bug] = project.bugs()
        assert [each["Commit"] for each in bug["attempts"]] == [amended]


def test_a_record_is_recognised_by_a_shortened_hash(project):
    fix = project.commit("Fix the total")
    project.bugs()
    edit(project.root, BUG, fix, fix[:7])
    project.revert(fix)
    [bug] = project.bugs()
    assert (bug["status"], bug["attempts"][0]["status"]) == ("Open", "Refuted")


def test_a_pull_request_that_was_imported_in_part_is_completed(project):
    project.git("switch", "-c", "topic")
    files = {"src/cart/total.py": "total = 1\n", "tests/test_a.py": "def test_a(): ...\n"}
    first = project.commit("Fix the total", files)
    project.bugs()
    files = {"src/tax/rate.py": "rate = 1\n", "tests/test_b.py": "def test_b(): ...\n"}
    second = project.commit("Count refunds too", files)
    project.git("switch", "main")
    project.git("merge", "--no-ff", "topic", "-m", "Fix the total (#5)\n\nFixes #4")
    [bug] = project.bugs()
    [attempt] = bug["attempts"]
    assert (bug["Issue"], attempt["Pull request"], attempt["Commit"]) == ("#4", "#5", f"{first}, {second}")
    assert attempt["Test"] == "tests/test_a.py::test_a, tests/test_b.py::test_b"
    assert attempt["code"] == ["src/cart/total.py", "src/tax/rate.py"]
    assert project.bugs() == [bug] and "Found no new fix" in project.output


def test_an_older_fix_that_is_imported_later_moves_the_date_back(project):
    older = project.commit("Fix the total, fixes #1")
    project.commit("Fix the total again, fixes #1", day="2020-04-01")
    project.bugs("--since", older)
    [bug] = project.bugs()
    assert (bug["Date"], bug["Updated"], bug["Closed"]) == ("2020-02-01", "2020-04-01", "2020-04-01")


def test_a_fix_belongs_to_a_todo_only_if_its_subject_names_it(project):
    cli("new", "todo", "Export carts")
    project.commit("Fix the total\n\nSeen while working on T001.")
    project.commit("Fix the export (T001)")
    assert sorted(project.titles()) == ["Export carts", "Total"]


@pytest.mark.parametrize("how", ["commit", "issue", "id in the message", "title", "excluded"])
def test_a_bug_that_was_recorded_by_hand_is_not_duplicated(project, how):
    fix = project.commit("Fix the total, closes #5" + " (B001)" * (how == "id in the message"))
    value = {"issue": "Issue=#5", "title": "title=Total", "id in the message": "priority=P1"}.get(
        how, f"commit={fix}"
    )
    cli("new", "bug", "A cent is lost", "--set", value)
    if how == "excluded":
        edit(
            project.root,
            "mkdocs.yml",
            "    tree: context\n",
            "    tree: context\n    exclude: [bugs/B001.md]\n",
        )
    before = (project.root / "context/bugs/B001.md").read_bytes()
    cli("import")
    assert [path.read_bytes() for path in project.root.glob("context/**/B0*.md")] == [before]


def test_a_subject_that_mentions_the_issue_of_a_hand_written_bug_belongs_to_it(project):
    cli("new", "bug", "A cent is lost", "--set", "Issue=#5")
    project.commit("Fix the total #5")
    assert project.titles() == ["A cent is lost"]


def test_the_ledgers_of_two_branches_merge_and_a_conflict_in_one_loses_nothing(project):
    project.commit("Fix the total")
    project.bugs()
    save_tree(project)
    ledgers = []
    for branch, files in (("one", None), ("other", {"src/tax/rate.py": "rate = 1\n"})):
        project.git("switch", "-c", branch, "main")
        project.commit(f"Fix the {branch} thing", files)
        project.bugs()
        save_tree(project)
        ledgers.append((project.root / LEDGER).read_text().split("\n"))
    project.git("merge", "--no-edit", "one")
    merged = (project.root / LEDGER).read_text()
    assert set(merged.split("\n")) == {*ledgers[0], *ledgers[1]} and json.loads(merged)["schema"] == 1
    edit(project.root, LEDGER, '"00",\n', '<<<<<<< ours\n"00",\n=======\n>>>>>>> theirs\n')
    assert len(project.bugs()) == 3 and (project.root / LEDGER).read_text() == merged


@pytest.mark.parametrize(("text", "said"), [("{", "is damaged"), ('{"schema": 2}', "newer version")])
def test_a_ledger_that_cannot_be_read_stops_the_import(project, text, said):
    project.commit("Fix the total")
    before = contents(write(project.root, {LEDGER: text}))
    assert said in cli("import", status=2) and contents(project.root) == before


def test_all_files_are_written_or_none(project):
    project.commit("Fix the total")
    project.commit("Fix the rate", {"src/tax/rate.py": "rate = 1\n"})
    (project.root / "context/root_index.md").chmod(0o444)
    before = contents(project.root)
    assert "read-only" in cli("import", status=2) and contents(project.root) == before


def test_what_cannot_be_imported_gets_a_clear_message(project, tmp_path_factory, monkeypatch):
    project.commit("Fix the total")
    save_tree(project)
    folder = tmp_path_factory.mktemp("other")
    git(folder, "clone", "--depth=1", project.root.as_uri(), "shallow")
    assert "This clone is shallow" in cli("import", "--tree", folder / "shallow/context", status=2)
    generate(project.root / "generated")
    assert "would be lost" in cli("import", "--tree", "generated", status=2)
    monkeypatch.chdir(tmp_path_factory.mktemp("empty"))
    assert "Run 'context-tree init' first" in cli("import", status=2)
    cli("init")
    assert "to be in a git repository" in cli("import", status=2)
    git(".", "init")
    assert "no commits yet" in cli("import", status=2)
