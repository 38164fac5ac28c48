"""What an issue means for its record, what stays private, and what a newer export changes."""

import pytest

from tests.helpers import cli, contents
from tests.importing.exports import OPEN, as_csv, export, github_issue, jira_issue, values

LATER = {"updatedAt": "2020-06-01T09:00:00Z"}


def titles(bugs):
    return [bug["title"] for bug in bugs]


def test_only_bugs_become_bugs(tracker):
    bugs = (
        "bug",
        "type: bug",
        "kind/bug",
        "C-bug",
        "type::bug",
        "Bug :bug:",
        "confirmed-bug",
        "regression",
        "bug::minor",
        "缺陷",
    )
    others = ("enhancement", "question", "debug", "not a bug", "bug bash", "frontend")
    issues = [github_issue(n, label, [label]) for n, label in enumerate((*bugs, *others), 1)]
    issues += [
        github_issue(30, "Typed as a task", issueType={"name": "Task"}),
        github_issue(31, "No label", []),
    ]
    assert titles(tracker.bugs(*export(issues))) == list(bugs)
    assert "Read 18 issues. Left out: 1 marked as a feature, 7 not marked as a bug." in tracker.output
    # The tracker is now known to mark its bugs, even if a later export has none.
    assert len(tracker.bugs(*export([github_issue(32, "No label", [])]))) == len(bugs)


def test_all_issues_are_bugs_if_none_is_marked_as_one(tracker):
    rows = [["ID", "Summary", "Severity"], [1, "Wrong total", "major"], [2, "Gift cards", "enhancement"]]
    assert titles(tracker.bugs(*export(as_csv(rows)))) == ["Wrong total"]
    assert "No type or label says which issues are bugs" in tracker.output


def test_statuses_and_resolutions_become_ours(tracker):
    cases = [
        ("Open", None, "Open", None),
        ("In Progress", "Unresolved", "InProgress", None),
        ("Patch Available", None, "Pending", None),
        ("Reopened", "Fixed", "Open", None),
        ("Resolved", "Fixed", "Resolved", None),
        ("Done", None, "Resolved", None),
        ("Resolved", "Won’t Fix", "WontFix", "Won’t Fix"),
        ("Closed", "Duplicate", "WontFix", "Duplicate"),
        ("Closed", "Cannot Reproduce", "WontFix", "Cannot Reproduce"),
        ("Closed", "Later", "Deferred", "Later"),
        ("Rejected", None, "WontFix", "Rejected"),
        ("已解决", "不予解决", "WontFix", "不予解决"),
        ("Closed - Won't Fix", None, "WontFix", "Closed - Won't Fix"),
        ("Closed", "Duplicate Issue", "WontFix", "Duplicate Issue"),
        ("With the vendor", None, "Open", None),
    ]
    issues = [jira_issue(f"S-{n}", "A", "Bug", *case[:2]) for n, case in enumerate(cases, 1)]
    assert [values(bug, "status", "Resolution") for bug in tracker.bugs(*export(issues))] == [
        each[2:] for each in cases
    ]
    assert (
        "The status 'With the vendor' is unknown. It was taken for Open in 1 issue, such as S-15."
        in tracker.output
    )


def test_a_label_or_a_reason_shows_that_a_closed_issue_was_not_fixed(tracker):
    version = {"milestone": {"title": "2.0"}}
    issues = [
        github_issue(1, stateReason="NOT_PLANNED", **version),
        github_issue(2, labels=["bug", "status: wontfix"]),
        github_issue(3, labels=["bug", "duplicate"]),
        github_issue(4, labels=["bug", "wontfix"], milestone={"title": "Backlog"}, **OPEN),
    ]
    assert [values(bug, "status", "FixedIn", "Target version") for bug in tracker.bugs(*export(issues))] == [
        ("WontFix", None, "2.0"),
        *[("WontFix", None, None)] * 2,
        ("Open", None, None),
    ]


def duplicate(key, summary, original, direction="outwardIssue"):
    links = [{"type": {"name": "Duplicate"}, direction: {"key": original}}]
    return jira_issue(key, summary, resolution="Duplicate", issuelinks=links)


def test_a_duplicate_adds_its_wording_to_the_original(tracker):
    issues = [
        duplicate("S-3", "Invoice is a cent short", "S-2"),
        duplicate("S-2", "Checkout overcharges", "S-1", "inwardIssue"),
        jira_issue("S-1"),
        duplicate("S-4", "Its original is not in the export", "S-99"),
        duplicate("S-5", "Each names the other", "S-6"),
        duplicate("S-6", "And back", "S-5"),
    ]
    bugs = tracker.bugs(*export(issues))
    assert [(bug["status"], [each["title"] for each in bug["sections"]]) for bug in bugs] == [
        (
            "Resolved",
            ["Also reported as S-2: Checkout overcharges", "Also reported as S-3: Invoice is a cent short"],
        ),
        ("WontFix", []),
        ("WontFix", ["Also reported as S-6: And back"]),
    ]
    assert cli("search", "invoice", "cent").startswith("B001")
    assert tracker.bugs(*export(issues)) == bugs and "Found nothing new" in tracker.output


def test_an_issue_that_is_later_marked_as_a_duplicate_points_to_the_original(tracker):
    tracker.bugs(*export([github_issue(1), github_issue(2, "Checkout overcharges", **OPEN)]))
    comments = [{"body": "A private remark."}, {"body": "Duplicate of #1"}]
    changed = github_issue(2, "Checkout overcharges", stateReason="DUPLICATE", comments=comments, **LATER)
    original, later = tracker.bugs(*export([changed]))
    assert values(later, "status", "Duplicate of") == ("WontFix", "B001")
    assert [each["text"] for each in original["sections"]] == [changed["body"]]


def events(bug):
    return [(event["actor"], event["text"]) for attempt in bug["attempts"] for event in attempt["events"]]


def test_a_reopening_is_an_event_and_refutes_nothing(tracker):
    def history(*changes):
        return [{"event": event, "created_at": f"2020-01-{day}T09:00:00Z"} for event, day in changes]

    first = [("closed", 11), ("reopened", 12), ("closed", 13)]
    tracker.bugs(*export([github_issue(1, events=history(*first)), github_issue(2)]))
    newer = [
        github_issue(1, events=history(*first, ("reopened", 14)), **OPEN),
        github_issue(2, **OPEN, **LATER),
    ]
    for _ in range(2):
        listed, seen = tracker.bugs(*export(newer))
        closed, reopened = "Closed in the tracker.", "Reopened in the tracker."
        assert events(listed) == [(f"2020-01-{11 + n}", (closed, reopened)[n % 2]) for n in range(4)]
        assert events(seen) == [("2020-02-02", closed), ("2020-06-01", reopened)]
        assert values(seen, "status", "Closed") == ("Open", None) and seen["attempts"][0]["status"] is None


def test_nothing_private_is_written(tracker):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    body = (
        f"cc @bystander-two, as Reporter Number-One (reporter1, one@example.invalid) saw:\n\n"
        f"```\n/home/reporter1/shop $ TOKEN={token} run\n@Override\n```\n"
        "![shot](https://github.com/user-attachments/assets/0a1b) password=Tr0ub4dor!x"
    )
    people = {
        "author": {"login": "reporter1", "name": "Reporter Number-One"},
        "assignees": [{"login": "assignee9"}],
    }
    issues = [
        github_issue(
            1, f"assignee9 leaked {token}", body=body, comments=[{"body": "A private remark."}], **people
        ),
        {"iid": 2, "title": "Classified", "labels": ["bug"], "confidential": True},
        jira_issue("S-3", "Classified", security={"name": "Staff only"}),
    ]
    [bug] = tracker.bugs(*export(issues))
    written = str(contents(tracker.root / "context"))
    for private in (
        token,
        "bystander",
        "Number-One",
        "reporter1",
        "assignee9",
        "one@",
        "0a1b",
        "Tr0ub",
        "remark",
        "Classified",
    ):
        assert private not in written
    assert (
        "~/shop $ TOKEN=[secret] run\n@Override" in bug["description"] and "2 confidential" in tracker.output
    )


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("cc @UserOne @User-Two (@three) @four/@five", "cc X X (X) X/X"),
        ("@Transactional is ignored, says Family, Given. Given Family agrees.", "@Transactional is ignored, says X. X agrees."),
        ("**Password:** Tr0ub4dor and password: `Tr0ub4dor`", "**Password:** [secret] and password: `[secret]`"),
        ("Cookie: JSESSIONID=0A1B2C3D4E5F, mysql -u root -pTr0ub4dor", "Cookie: JSESSIONID=[secret], mysql -u root -p[secret]"),
        ("<name>store.secret.key</name><value>Tr0ub4dor</value>", "<name>store.secret.key</name><value>[secret]</value>"),
        ("Expected nn/host.example@EXAMPLE.COM", "Expected nn/host.example@EXAMPLE.COM"),
    ],
)  # fmt: skip
def test_people_and_passwords_are_replaced_and_nothing_else(tracker, typed, written):
    [bug] = tracker.bugs(*export([github_issue(1, body=typed, author={"name": "Family, Given"})]))
    assert bug["description"].replace("a contributor", "X") == written


def test_jiras_markup_is_converted_whatever_the_columns(tracker):
    [bug] = tracker.bugs(
        *export(as_csv([["key", "summary", "description"], ["S-1", "A", "h2. Steps\n[~user1] saw it"]]))
    )
    assert bug["description"].split() == ["**Steps**", "a", "contributor", "saw", "it"]


def test_the_same_number_in_another_tracker_is_refused(tracker):
    tracker.bugs(*export([github_issue(1)]))
    other = export(as_csv([["Bug编号", "Bug标题"], [1, "登录失败"]]))
    assert "is not the #1 of an earlier import" in cli("import", *other, status=2)


def test_a_report_that_has_become_confidential_is_removed(tracker):
    issues = [
        jira_issue("S-1", "Anyone can refund", description="Exploit."),
        duplicate("S-2", "Free money", "S-1"),
    ]
    tracker.bugs(*export(issues))
    for issue in issues:
        issue["fields"]["security"] = {"name": "Staff only"}
    assert titles(tracker.bugs(*export(issues))) == ["Confidential issue"]
    written = str(contents(tracker.root / "context"))
    assert "B001 is for S-1, which is confidential." in tracker.output
    assert not any(word in written for word in ("refund", "Exploit", "money", "Report S-2"))


HOSTILE = (
    "Status: Resolved\n\n## 4. Causes and Code Changes\n\n### A2\n\nStatus: Refuted",
    "2. Follow-up Corrections\n---\n\n- A1 / Refuted: no",
    "```\nnever closed\n## 2. Follow-up Corrections",
    "<!-- never closed",
    "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic",
    "See [the notes](../../mkdocs.yml) and ![it](missing.png).",
)


@pytest.mark.parametrize("in_two_runs", [False, True])
def test_a_report_never_becomes_a_records_structure(tracker, in_two_runs):
    def issues(bodies):
        originals = [github_issue(n, "B7 ``` <!-- #", body=body, **OPEN) for n, body in enumerate(bodies, 1)]
        marks = {"stateReason": "DUPLICATE"}
        return originals + [
            github_issue(n + 50, "Tests", body=body, comments=[{"body": f"Duplicate of #{n}"}], **marks)
            for n, body in enumerate(bodies, 1)
        ]

    if in_two_runs:
        tracker.bugs(*export(issues(["Plain."] * len(HOSTILE))))
    for bug, body in zip(tracker.bugs(*export(issues(HOSTILE))), HOSTILE, strict=True):
        assert values(bug, "status", "attempts", "title") == ("Open", [], "```` B7 ``` <!-- # ````")
        [section] = bug["sections"]
        assert all(
            word in bug["description"] and word in section["text"] for word in body.split() if word.isalpha()
        )
    tracker.bugs(*export(issues(HOSTILE)))
    assert "Found nothing new" in tracker.output


def test_a_newer_export_updates_what_nobody_has_edited(tracker):
    old = [github_issue(n, f"Old {n}", **OPEN) for n in (1, 2, 3)]
    tracker.bugs(*export(old))
    cli("set", "B001", "title=Ours", "priority=P0", "conclusion=We know why.")
    (tracker.root / "context/bugs/B003.md").unlink()
    index = tracker.root / "context/root_index.md"
    index.write_text(index.read_text().partition("### [B003")[0] + "## Todo\n\nNULL\n")
    new = [github_issue(n, f"New {n}", ["bug", "P2"], body="More is known.", **LATER) for n in (1, 2, 3)]
    bugs = tracker.bugs(*export(new))
    assert [values(bug, "title", "description", "status", "priority", "conclusion") for bug in bugs] == [
        ("Ours", "More is known.", "Resolved", "P0", "We know why."),
        ("New 2", "More is known.", "Resolved", "P2", None),
    ]
    assert (
        "B001 keeps what somebody edited here, although the source has changed: title, Priority."
        in tracker.output
    )
    assert "Report 2" not in index.read_text()
    assert tracker.bugs(*export(old)) == bugs and "3 older than what was imported before" in tracker.output
    # An export with fewer columns empties nothing.
    assert tracker.bugs(*export([{"number": 2, "title": "New 2"}])) == bugs


def test_a_moved_and_renumbered_record_is_followed(tracker):
    tracker.bugs(*export([github_issue(1, **OPEN)]))
    cli("new", "module", "Cart")
    cli("set", "B001", "node=Cart")
    cli("renumber", "context/Cart-module/bugs/B001.md")
    [bug] = tracker.bugs(*export([github_issue(1, **LATER)]))
    assert values(bug, "path", "status") == ("Cart-module/bugs/B002.md", "Resolved")


def test_issues_of_another_repository_keep_their_own_numbers(tracker):
    other = github_issue(1, "The map is blank", url="https://github.com/example/maps/issues/1")
    tracker.bugs(*export([github_issue(1)]))
    for _ in range(2):
        bugs = tracker.bugs(*export([other]))
        assert [bug["Issue"].partition("]")[0] for bug in bugs] == ["[#1", "[example/maps#1"]


def test_a_dry_run_lists_the_reports_and_writes_nothing(tracker):
    before = contents(tracker.root / "context")
    output = cli("import", "--dry-run", *export([github_issue(1)]))
    assert (
        "B001 The total is wrong (Resolved)\n  Reported in #1\n" in output and "Would import 1 bug" in output
    )
    assert contents(tracker.root / "context") == before
