"""`import --issues` reads each tracker's export, however it was saved, or says why it cannot."""

import json

import pytest

from tests.helpers import cli, contents
from tests.importing.exports import OPEN, as_csv, export, github_issue, jira_issue, values

TITLE, TEXT = "Le total est faux, 总价", 'Add three items; then "pay".\nIt shows 0.'
GITHUB_REST = {
    "id": 900001,
    "number": 12,
    "title": TITLE,
    "body": TEXT,
    "url": "https://api.github.com/repos/example/shop/issues/12",
    "html_url": "https://github.com/example/shop/issues/12",
    "labels": [{"name": "priority: high"}],
    "type": {"name": "Bug"},
    "milestone": {"number": 1, "title": "v1.2", "open_issues": 0},
    "state": "closed",
    "state_reason": "completed",
    "comments": 2,
    "created_at": "2020-01-13T09:00:00Z",
    "closed_at": "2020-02-02T09:00:00Z",
}
PULL_REQUEST = GITHUB_REST | {"number": 13, "pull_request": {"merged_at": None}}
GITLAB_URL = "https://gitlab.example.invalid/team/shop/-/issues/12"
GITLAB = {
    "id": 900001,
    "iid": 12,
    "title": TITLE,
    "description": TEXT,
    "type": "ISSUE",
    "issue_type": "issue",
    "labels": ["type::bug", "priority::high"],
    "milestone": {"iid": 1, "title": "v1.2"},
    "state": "closed",
    "confidential": False,
    "web_url": GITLAB_URL,
    "created_at": "2020-01-13T09:00:00.000Z",
    "closed_at": "2020-02-02T09:00:00.000Z",
}
JIRA = jira_issue(
    "SHOP-12",
    TITLE,
    description=TEXT,
    priority={"name": "High"},
    fixVersions=[{"name": "v1.2"}],
    security=None,
    created="2020-01-13T23:00:00.000-0800",
    resolutiondate="2020-02-02T09:00:00.000+0800",
)
JIRA_ROWS = [
    "Summary|Issue key|Issue id|Issue Type|Status|Priority|Resolution|Created|Resolved|Fix Version/s|Fix Version/s|Labels|Labels|Description|Security Level".split("|"),
    [TITLE, "SHOP-12", "10001", "Bug", "Closed", "High", "Fixed", "13/Jan/20 9:00 AM", "02/Feb/20 5:00 PM", "", "v1.2", "cart", "", TEXT, ""],
]  # fmt: skip
GITHUB_LINK, JIRA_LINK = (
    "[#12](https://github.com/example/shop/issues/12)",
    "[SHOP-12](https://jira.example.invalid/browse/SHOP-12)",
)


def table(header, *rows):
    return as_csv([header.split("|"), *rows])


FORMATS = {
    "gh": ([github_issue(12, TITLE, ("🐛 Bug", "high priority"), body=TEXT, milestone={"title": "v1.2"}, createdAt="2020-01-13T09:00:00Z")], "GitHub", GITHUB_LINK),
    "GitHub REST": ([PULL_REQUEST, GITHUB_REST], "GitHub", GITHUB_LINK),
    "JSON Lines": (f"{json.dumps(PULL_REQUEST)}\n{json.dumps(GITHUB_REST)}\n", "GitHub", GITHUB_LINK),
    "joined pages": (json.dumps([PULL_REQUEST]) + json.dumps([GITHUB_REST]) + "[]", "GitHub", GITHUB_LINK),
    "an array of pages": ([[PULL_REQUEST], [GITHUB_REST]], "GitHub", GITHUB_LINK),
    "search results": ({"total_count": 1, "items": [GITHUB_REST]}, "GitHub", GITHUB_LINK),
    "GitLab": ([GITLAB], "GitLab", f"[#12]({GITLAB_URL})"),
    "GitLab CSV": (table("ID|IID|Title|Description|Type|URL|State|Confidential|Milestone|Labels|Created At (UTC)|Closed At (UTC)", [900001, 12, TITLE, TEXT, "Issue", GITLAB_URL, "Closed", "No", "v1.2", "bug,priority::high", "2020-01-13 09:00:00", "2020-02-02 09:00:00"]), "GitLab", f"[#12]({GITLAB_URL})"),
    "Jira": ({"startAt": 0, "total": 1, "issues": [JIRA]}, "Jira", JIRA_LINK),
    "Jira CSV": (as_csv(JIRA_ROWS), "Jira", "SHOP-12"),
    "Jira CSV in Chinese": (table("概要|问题关键字|问题类型|状态|优先级|解决结果|创建日期|已解决|修复的版本|描述", [TITLE, "SHOP-12", "故障", "已关闭", "High", "完成", "13/一月/20 9:00 上午", "02/2月/20 5:00 下午", "v1.2", TEXT]), "Jira", "SHOP-12"),
    "Bugzilla": (table("bug_id|short_desc|bug_status|resolution|priority|target_milestone|opendate|cf_last_resolved|URL|Description", [12, TITLE, "VERIFIED", "FIXED", "High", "v1.2", "2020-01-13 09:00:00", "2020-02-02 09:00:00", "https://shop.example.invalid/cart", TEXT]), "Bugzilla", "`#12`"),
    "ZenTao": (table("Bug编号|Bug标题|重现步骤|Bug类型|Bug状态|解决方案|优先级|解决版本|创建日期|解决日期|关闭日期|重复Bug", ["12\t", TITLE, TEXT, "代码错误", "已关闭(#closed)", "已解决", "High", "v1.2(#3)", "2020-01-13", "2020-02-02", "0000-00-00 00:00:00", "0", ""]), "ZenTao", "`#12`"),
}  # fmt: skip
NAMES = ("title", "description", "status", "Priority", "FixedIn", "Date", "Closed")
EXPECTED = (TITLE, TEXT, "Resolved", "High", "v1.2", "2020-01-13", "2020-02-02")


@pytest.mark.parametrize(("content", "name", "link"), FORMATS.values(), ids=FORMATS)
def test_every_format_gives_the_same_bug(tracker, content, name, link):
    [bug] = tracker.bugs(*export(content))
    assert values(bug, *NAMES, "Imported", "Issue", "attempts") == (*EXPECTED, name, link, [])


def test_a_folder_has_a_file_for_each_issue_and_other_files(tracker):
    export({"type": "issue", "issue": GITHUB_REST, "events": []}, "backup/12.json")
    export({"type": "pull", "pull": GITHUB_REST | {"number": 13, "head": {"ref": "x"}}}, "backup/13.json")
    export(GITHUB_REST["milestone"], "backup/milestone.json")
    export({"version": 2}, "backup/state.json")
    export("No warranty.", "backup/LICENSE")
    assert [values(bug, *NAMES) for bug in tracker.bugs("--issues", "backup")] == [EXPECTED]


SAVED = {
    "semicolons": (as_csv(JIRA_ROWS, ";"), "utf-8"),
    "tabs in UTF-16": (as_csv(JIRA_ROWS, "\t"), "utf-16"),
    "a byte order mark": (as_csv(JIRA_ROWS), "utf-8-sig"),
    "a title, blank rows and a footer": (as_csv([["Open bugs, by summary"], [], JIRA_ROWS[0], ["", ""], JIRA_ROWS[1], [], ["Exported today"]]), "utf-8"),
    "a line that names the delimiter": (f"sep=;\r\n{as_csv(JIRA_ROWS, ';')}", "utf-8"),
    "pages with other columns": (as_csv([JIRA_ROWS[0][:5], *JIRA_ROWS]), "utf-8"),
    "JSON from PowerShell": (json.dumps([JIRA], indent=2, ensure_ascii=False).replace("\n", "\r\n"), "utf-16"),
}  # fmt: skip


@pytest.mark.parametrize(("content", "encoding"), SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_same_bug(tracker, content, encoding):
    assert [values(bug, *NAMES) for bug in tracker.bugs(*export(content, "issues.txt", encoding))] == [
        EXPECTED
    ]


def test_a_file_in_gbk_is_read(tracker):
    content = table(
        "Bug编号|Bug标题|所属模块|Bug状态", [1, "购物车的总价计算错误", "/订单/支付(#12)", "激活"]
    )
    [bug] = tracker.bugs(*export(content, "bug.csv", "gbk"))
    assert values(bug, "title", "path") == ("购物车的总价计算错误", "订单-module/支付-node/bugs/B001.md")


@pytest.mark.parametrize(
    "dates",
    [
        ("3/4/2020 9:00 AM", "3/25/2020 16:14"),
        ("04/03/2020 09:00", "25/03/2020 16:14"),
        ("04.03.20", "25.03.20"),
        ("2020/3/4 9:00", "2020/3/25 16:14"),
        ("2020年3月4日 下午3:00", "2020年3月25日"),
        ("04/Mär/20 09:00", "25/mars/20 4:14 PM"),
        ("Wednesday, March 4, 2020 9:00:00 AM", "25 Mar 2020"),
        ("2020-03-04 23:00:00 -0800", "2020-03-25 01:00:00 UTC"),
    ],
)
def test_dates_are_read_in_the_spelling_of_the_export(tracker, dates):
    [bug] = tracker.bugs(*export(table("ID|Title|Created|Closed", [1, "Wrong total", *dates])))
    assert values(bug, "Date", "Closed") == ("2020-03-04", "2020-03-25")


def test_a_date_that_cannot_be_read_is_reported(tracker):
    [bug] = tracker.bugs(*export(table("ID|Title|Created", [1, "Wrong total", "last Monday"])))
    assert "Date" not in bug and "'last Monday' at issues.json:2" in tracker.output


REFUSED = {
    "ambiguous: 03/04/2020 may have the day or the month first": table("ID|Title|Created", [1, "A", "03/04/2020"]),
    "21/09/31 may have the year first": table("ID|Title|Created", [1, "A", "21/09/31"]),
    "mixes two date orders": table("ID|Title|Created|Closed", [1, "A", "13/04/2020", "04/14/2020"]),
    "no column for the title of an issue. Its columns are: ID, Résumé. Export it again with that column, or name it with --column title=HEADER": table("ID|Résumé", [1, "A"]),
    "no column for the id of": table("Title|Status", ["A", "Open"]),
    "no column for the title of an issue. Its columns are: number, milestone": [{"number": 1, "milestone": GITHUB_REST["milestone"]}],
    "no column for the id or the title": {"message": "Bad credentials"},
    "is not valid JSON, or was cut short": json.dumps([GITHUB_REST])[:-30],
    "issues.json:3 is not valid CSV": 'ID,Title\n1,A\n2,"B\n3,C\n',
    "issues.json:2 has 3 cells, but the header has 2": "ID,Title\n1,A, and more\n",
    "'1.34E+07' is not an issue's id": "ID,Title\n1.34E+07,A\n",
    "is not a text file": "PK\3\4\0\0\0\x08\0\0\0!\0\1\2",
    "is empty": "\n",
    "it has another title": "ID,Title\n1,A\n1,B\n",
    "#1 in issues.json:3 is not the #1 of issues.json:2": table("ID|Title|Created", [1, "A", "2020-01-01"], [1, "B", "2021-01-01"]),
}  # fmt: skip


@pytest.mark.parametrize(("message", "content"), REFUSED.items(), ids=[each[:30] for each in REFUSED])
def test_an_export_that_cannot_be_read_names_the_cause_and_writes_nothing(tracker, message, content):
    before = contents(tracker.root / "context")
    good = export([github_issue(7)], "good.json")
    assert message in cli("import", *good, *export(content), status=2)
    assert contents(tracker.root / "context") == before


def test_a_column_can_be_named(tracker):
    options = export(table("Réf|Résumé|Title", [7, "Total faux", "Mr"]))
    [bug] = tracker.bugs(*options, "--column", "title=résumé", "--column", "id=Réf")
    assert values(bug, "title", "Issue") == ("Total faux", "`#7`")
    named = (*options, "--column", "id=Réf", "--column")
    assert "no column 'État'" in cli("import", *named, "status=État", status=2)
    assert "Did you mean 'title'?" in cli("import", *named, "titel=Résumé", status=2)
    assert "needs --issues" in cli("import", "--column", "id=Réf", status=2)


def test_an_export_alone_gives_a_searchable_site(tracker):
    tracker.bugs(*export([github_issue(1, "Gift cards are charged twice", **OPEN), github_issue(2)]))
    cli("build")
    assert "Gift cards" in (tracker.root / "site/items/B001/index.html").read_text()
    assert cli("search", "gift", "twice").startswith("B001")
