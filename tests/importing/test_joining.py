"""An issue's report and its fix become one bug, in whichever order they are imported."""

import pytest

from tests.helpers import cli
from tests.importing.exports import OPEN, as_csv, export, github_issue, jira_issue, values


def commits(bug):
    return [attempt.get("Commit") for attempt in bug["attempts"]]


@pytest.mark.parametrize("order", ["together", "git first", "export first"])
def test_a_report_and_its_fix_are_one_bug(project, order):
    options = export([github_issue(5)])
    if order == "export first":
        project.bugs(*options)
    fix = project.commit("Fix the rounding\n\nEach line was rounded.\n\nFixes #5")
    if order == "git first":
        project.bugs()
    [bug] = project.bugs(*(() if order == "export first" else options))
    assert values(bug, "title", "description", "status", "Imported", "Date", "Closed", "current_attempt") == (
        *("The total is wrong", "Report 5 of a cart with three items.", "Resolved", "git, GitHub"),
        *("2020-01-10", "2020-02-02", "A1"),
    )
    [attempt] = bug["attempts"]
    assert values(attempt, "Commit", "Change", "claim") == (fix, "Rounding", "Each line was rounded.")
    assert project.bugs(*options) == [bug] == project.bugs()


def test_a_commit_that_does_not_look_like_a_fix_is_joined_by_any_kind_of_reference(project):
    pull_request = {
        "number": 21,
        "title": "Round",
        "body": "<!-- Fixes #1 -->Closes #4",
        "pull_request": {"url": ""},
    }
    fixes = [
        project.commit("Round once (#1)"),
        project.merge("Merge pull request #20 from fork/2-rounding\n\nRound twice", "Round twice")[0],
        project.commit("Update the build", {"Makefile": "all:\n"}),
        project.merge("Merge pull request #21 from fork/topic\n\nRound less", "Round less")[0],
        project.commit("Round more (#22)"),
        project.commit("Round up\n\nCloses example/shop#6, unlike example/maps#1"),
        project.commit("Round down for SHOP-7 orders"),
        project.commit("Round oddly\n\nJira: SHOP-8"),
        project.merge("Merge branch 'bugfix/shop-9-rounding'", "Round evenly")[0],
        project.commit("Bug 10 - Round to zero"),
    ]
    for mention in (
        "Refactor it, see #2",
        "Disable it until SHOP-8 is done",
        "Rename the total, as in #1",
        "Tidy up after SHOP-7",
        "SHOP-7 docs: explain rounding",
    ):
        project.commit(mention)
    issues = [github_issue(number) for number in (1, 2, 4, 6, 10)]
    issues += [github_issue(3, events=[{"event": "closed", "commit_id": fixes[2] + "0" * 30}]), pull_request]
    issues += [github_issue(5, closedByPullRequestsReferences=[{"number": 22}])]
    bugs = project.bugs(*export([*issues, *(jira_issue(f"SHOP-{number}") for number in (7, 8, 9))]))
    found = {bug["Issue"].partition("]")[0].lstrip("[#SHOP-"): commits(bug) for bug in bugs}
    assert found == {str(number): [fix] for number, fix in enumerate(fixes, 1)}


def test_the_commits_of_a_feature_are_no_fix_in_this_import_or_a_later_one(project):
    project.commit("SHOP-1 Fix the layout of gift cards")
    assert (
        project.bugs(*export([jira_issue("SHOP-1", kind="Story"), jira_issue("SHOP-2", kind="Epic")])) == []
    )
    project.commit("fix: the gift card's colour\n\nCloses SHOP-2")
    assert project.bugs() == []


def test_the_commits_of_a_confidential_issue_wait_until_it_is_public(project):
    project.commit("fix: anybody can refund\n\nCloses #3")
    issue = {"iid": 3, "title": "Refunds", "labels": ["bug"], "confidential": True}
    assert project.bugs(*export([issue])) == [] == project.bugs()
    assert project.bugs(*export([{"iid": 3, "title": "Refunds", "labels": ["bug"]}])) == []
    assert [len(bug["attempts"]) for bug in project.bugs(*export([issue | {"confidential": False}]))] == [1]


def test_a_bug_from_git_is_kept_if_its_issue_turns_out_to_be_a_feature(project):
    project.commit("Fix the layout (closes #1)")
    project.commit("Fix the rate (closes #2)")
    project.bugs()
    issues = [github_issue(1, labels=["enhancement"]), github_issue(2, labels=[]), github_issue(3, "Other")]
    assert [bug["title"] for bug in project.bugs(*export(issues))] == [
        "Layout",
        "The total is wrong",
        "Other",
    ]
    assert "B001 is for #1, which is a feature." in project.output


def test_the_tracker_decides_the_status_until_a_commit_closes_or_reverts(project):
    options = export([github_issue(1, **OPEN)])
    project.commit("Fix part of it (closes #1)")
    assert project.bugs(*options)[0]["status"] == "Open"
    fix = project.commit("Fix the rest (closes #1)", day="2020-02-20")
    assert values(project.bugs()[0], "status", "Closed") == ("Resolved", "2020-02-20")
    assert project.bugs(*options)[0]["status"] == "Resolved"
    project.revert(fix)
    assert project.bugs(*export([github_issue(1)]))[0]["status"] == "Open"


def test_one_fix_for_two_reports_is_in_both_and_so_is_its_revert(project):
    fix = project.commit("Round once\n\nFixes #1, fixes #2")
    bugs = project.bugs(*export([github_issue(1), github_issue(2, "The tax is wrong")]))
    assert [(bug["Issue"].count("#"), commits(bug)) for bug in bugs] == [(1, [fix])] * 2
    project.revert(fix)
    assert [(bug["status"], bug["attempts"][0]["status"]) for bug in project.bugs()] == [
        ("Open", "Refuted")
    ] * 2


def test_a_fix_for_a_duplicate_goes_to_the_original(project):
    fix = project.commit("Fix the rounding (closes #2)")
    project.bugs()
    marks = {"stateReason": "DUPLICATE", "comments": [{"body": "Duplicate of #1"}]}
    [bug] = project.bugs(*export([github_issue(1), github_issue(2, "Overcharged", **marks)]))
    assert (bug["title"], commits(bug), len(bug["sections"])) == ("The total is wrong", [fix], 1)


def test_a_number_in_another_tracker_is_not_a_pull_requests(project):
    project.commit("Add gift cards (#1)")
    [bug] = project.bugs(*export(as_csv([["Bug编号", "Bug标题"], [1, "总价错误"]])))
    assert bug["attempts"] == []


def test_a_record_that_somebody_wrote_for_the_issue_is_left_alone(project):
    cli("new", "bug", "Our words", "--set", "issue=#1")
    assert [bug["title"] for bug in project.bugs(*export([github_issue(1)]))] == ["Our words"]
    assert "1 written by hand or deleted here" in project.output


def test_a_merge_that_lists_its_commits_and_reviewers_is_one_pull_request(project):
    message = (
        "Merge example/shop#30: Fix the rounding\n\nabc1234 Round once (Author One)\n\nPull request description:\n\n"
        "  Each line was rounded.\n\nACKs for top commit:\n  reviewer-one:\n    ACK abc1234\n\nTree-SHA512: 00ff"
    )
    project.merge(message, "Round once")
    [bug] = project.bugs()
    assert values(bug["attempts"][0], "claim", "Pull request") == ("Each line was rounded.", "#30")
