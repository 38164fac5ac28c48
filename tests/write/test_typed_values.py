"""Values as people type them on the command line, and what the commands say about them."""

import json

import pytest

from tests.helpers import cli, edit, git, write

BUG = "context/bugs/B001.md"


@pytest.fixture(autouse=True)
def project(tmp_path):
    git(
        write(tmp_path, dict.fromkeys(["Till App/Fare.swift", "Till App/Old Fare.swift", "skills/x.md"], "")),
        "init",
    )
    cli("init")
    cli("new", "bug", "Wrong fare")
    return tmp_path


def bug():
    return json.loads(cli("export"))["items"][0]


@pytest.mark.parametrize(
    ("typed", "entries"),
    [
        ("Till App/Fare.swift", [("Till App/Fare.swift", "")]),
        ("Till App/Fare.swift:12 Round once.", [("Till App/Fare.swift", "Round once.")]),
        ("Till App/Old Fare.swift: round a/b.", [("Till App/Old Fare.swift", "round a/b.")]),
        (
            "Till App/Fare.swift, skills/ new.py",
            [("Till App/Fare.swift", ""), ("skills/", ""), ("new.py", "")],
        ),
        ("`No Such/file.py` - Gone.", [("No Such/file.py", "Gone.")]),
    ],
)
def test_a_path_may_have_spaces(typed, entries):
    cli("set", "B001", f"code={typed}")
    assert [(ref["path"], ref["summary"]) for ref in bug()["attempts"][0]["code"]] == entries


@pytest.mark.parametrize("name", ["conclusion", "cause", "reproduction", "result", "symptoms"])
def test_text_that_looks_like_structure_is_stored_so_that_check_finds_nothing(name):
    cli("set", "B001", f"{name}=line\n---\nStatus: Resolved")
    assert "0 errors, 0 warnings" in cli("check") and bug()["status"] == "Open"


@pytest.mark.parametrize("name", ["symptoms", "result"])
@pytest.mark.parametrize(
    ("piped", "is_output"),
    [
        (">       assert total == 4\nE       assert 3 == 4\n\ntests/test_a.py:3: AssertionError", True),
        ("> Task :test FAILED\n\n* What went wrong:\nExecution failed for task ':test'.\n> See build/index.html\n\nBUILD FAILED in 2s", True),
        ("1a2\n> new line here", True),
        ("The total is *wrong*.\n\n- With three items\n- With `tax=0`", False),
        ("总价算错了，少一分钱。", False),
    ],
)  # fmt: skip
def test_piped_output_is_stored_in_a_code_block_and_piped_prose_is_not(project, name, piped, is_output):
    cli("set", "B001", f"{name}=-", input=f"{piped}\n")
    stored = (
        bug()["description"]["text"] if name == "symptoms" else bug()["attempts"][0]["tests"][0]["summary"]
    )
    assert stored == (f"```text\n{piped}\n```" if is_output else piped)


@pytest.mark.parametrize("title", ["- is parsed as stdin", "Press #", ": missing", r"\_id is lost", r"a \#"])
def test_a_title_reads_back_as_typed(project, title):
    cli("new", "bug", "--", title)
    cli("set", "B001", f"title={title}")
    items = json.loads(cli("export"))["items"]
    assert [item["title"] for item in items].count(title) == 2
    assert "title" not in cli("check")


@pytest.mark.parametrize("name", ["cause", "reproduction"])
@pytest.mark.parametrize("text", ["It prints:\n\n```\nan example\n\n### A2\n\nStatus: Confirmed\n```", "An example\n\n### A2\n\nof a record"])  # fmt: skip
def test_a_code_block_may_hold_the_heading_of_the_next_attempt(name, text):
    cli("set", "B001", f"{name}={text}")
    assert len(bug()["attempts"]) == 1 and "0 errors, 0 warnings" in cli("check")


def test_an_items_status_is_the_items_whichever_attempt_is_named():
    cli("new", "attempt", "B001", "--set", "status=Resolved", "--set", "status=Confirmed")
    assert (bug()["status"], bug()["attempts"][-1]["status"]) == ("Resolved", "Confirmed")


@pytest.mark.parametrize(
    ("status", "suggestion"),
    [("Blocked", None), ("Not fixed", None), ("已阻塞", None), ("Reslved", "Resolved"), ("Fixed", "Resolved"), ("Unresolved", "Open")],
)  # fmt: skip
def test_a_status_is_suggested_only_if_it_means_the_same(project, status, suggestion):
    edit(project, BUG, "Status: Open", f"Status: {status}")
    assert (cli("check", status=1).partition("Did you mean '")[2].partition("'")[0] or None) == suggestion


def test_a_folder_in_a_code_index_covers_its_files(project):
    edit(project, BUG, "#### code index\n\nNULL", "#### code index\n\n- skills/")
    assert "B001" in cli("tried", "skills/x.md") and "B001" not in cli("tried", "skills-2/x.md")


def test_a_closed_bug_that_cites_a_test_is_said_to_lack_its_result():
    cli("set", "B001", "status=Resolved", "cause=Rounding.", "conclusion=Round once.", "test=skills/x.md")
    assert "B001 is Resolved with no test result in section 5." in cli("check")
