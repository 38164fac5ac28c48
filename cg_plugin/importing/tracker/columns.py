"""What each tracker calls the values of an issue. To support another tracker, add its names to these tables."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cg_plugin.vocabulary import fold

# The names of CSV columns and JSON fields, with "|" between them. If an issue has several, the first that is not
# empty counts. Case, spaces and punctuation are ignored, and a dot leads into an object.
COLUMNS = {
    "id": "Issue key|key|iid|number|idReadable|问题关键字|事务关键字|事务密钥|Bug编号|缺陷编号|问题编号|bug_id"
    "|Issue ID|Issue number|Ticket|Work item key|ID|#|缺陷ID|问题ID|工作项ID|编号|序号",
    "title": "title|summary|short_desc|subject|Bug标题|缺陷标题|问题标题|标题|概要|摘要|主题",
    "description": "body|description|Repro Steps|Steps to reproduce|steps|重现步骤|复现步骤|详细描述|缺陷描述"
    "|问题描述|描述",
    "type": "Issue Type|Work type|Work Item Type|type|bug_type|Tracker|问题类型|事务类型|工作项类型|工作类型|跟踪",
    "labels": "labels|label|tags|keywords|标签",
    "status": "state|bug_status|status|Bug状态|缺陷状态|状态",
    "status_category": "status.statusCategory.key|Status Category|状态类别",
    "resolution": "resolution|state_reason|Resolved Reason|Solution|解决方案|解决结果|解决方法",
    "priority": "priority|优先级",
    "severity": "severity|bug_severity|严重程度",
    "created": "created_at|Created At (UTC)|created|creation_time|opendate|Opened|Created Date|Created on"
    "|Date Submitted|openedDate|ReportedDate|Reported on|创建日期|创建时间|已创建|创建于|创建",
    "updated": "updated_at|Updated At (UTC)|updated|last_change_time|changeddate|Changed|Updated on"
    "|lastEditedDate|Changed Date|Last modified|修改日期|最后修改日期|最后修改时间|更新时间|更新日期|已更新"
    "|更新于|更新",
    "closed": "closed_at|Closed At (UTC)|resolutiondate|Resolved Date|Resolved|cf_last_resolved|Closed"
    "|Closed Date|Closed on|finished_at|Completed|解决日期|解决时间|已解决|解决|关闭日期|关闭时间|完成时间"
    "|结束日期",
    "version": "fixVersions|Fix Version/s|Fix Version|Fixed in Version|Fixed in|resolvedBuild|解决版本|修复的版本"
    "|修复版本|合入版本",
    "milestone": "milestone|target_milestone|Target version|里程碑|目标版本",
    "component": "components|Component/s|component|Module|Subsystem|所属模块|模块|组件",
    "url": "html_url|web_url|url|self|链接",
    "confidential": "confidential|security|Security Level|groups|is_private|Private|View Status|security_hole"
    "|安全级别|保密|私有",
    "duplicate_of": "_links.closed_as_duplicate_of|duplicate_of|dupe_of|dup_id|Duplicate ID|duplicateBug|重复Bug"
    "|重复ID",
    "duplicate_links": "Outward issue link (Duplicate)|Inward issue link (Duplicate)|向外链接的问题 (Duplicate)"
    "|事务的内向链接 (Duplicate)",
    "links": "issuelinks",
    "moved_to": "moved_to_id",
    "project_id": "project_id",
    "reopened": "activatedDate|激活日期",
    "events": "events|timeline|event_data|changelog.histories",
    # Comments are read only to find "Duplicate of #12".
    "comments": "comments.body|comment_data.body|events.body",
    "closing_commit": "Closing commit|Commit",
    "closing_pull_requests": "closedByPullRequestsReferences",
    # These are read only to remove them from the text of reports.
    "people": "user|author|Author Username|reporter|Reporter Real Name|creator|creator_detail|Created by|openedBy"
    "|assignee|assignees|Assignee Username|Assignee Real Name|assigned_to|assigned_to_detail|closed_by|resolvedBy"
    "|Assignee(s) Username(s)|reporter_realname|assigned_to_realname|QA Contact|Watchers|由谁创建|创建人|创建者"
    "|报告人|报告者|提交人|指派给|经办人|处理人|负责人|解决者|由谁关闭|最后修改者|反馈者|作者",
    # An export of issues may also have pull requests and milestones. Only they have these fields.
    "pull_request": "pull_request|isDraft|mergeCommit|headRefName|head|source_branch",
    "branch": "headRefName|head.ref|source_branch",
    "merge_commit": "mergeCommit.oid|squash_commit_sha|merge_commit_sha",
    "issue_count": "open_issues",
}
# The names that `--column` takes.
NAMEABLE = (
    "id title description type labels status resolution priority severity created updated closed version component url "
    "confidential duplicate_of closing_commit people"
).split()
# The columns and fields by which a tracker is recognised. The first match counts.
TRACKERS = {
    "Jira": "fields|Issue key|Work item key|Affects Version/s|Fix Version/s|问题关键字|事务关键字|事务密钥",
    "GitLab": "iid|Author Username|Created At (UTC)",
    "Gitee": "issue_state|security_hole",
    "Gitea": "original_author|pin_order",
    "Bugzilla": "bug_id|short_desc|creation_time",
    "ZenTao": "Bug编号|Bug标题|openedDate",
    "GitHub": "html_url|state_reason",
}
# In these trackers, `#12` in a commit or in a report is an issue's number, and `@name` is a person.
FORGES = ("GitHub", "GitLab", "Gitee", "Gitea")
# A tracker may give an object in place of a text. The first of these fields is then the text.
_TEXT_FIELDS = ("name", "title", "value", "key", "number")


class Columns:
    """Finds the values in an export's records. `named` has the user's own header for some of the names."""

    def __init__(self, named: Mapping[str, str]) -> None:
        self.named = named
        # For each folded header: the name of the value, the header's rank, and the path into the header's object.
        self._by_header: dict[str, list[tuple[str, int, list[str]]]] = {}
        self._marks = {name: set(map(_folded, marks.split("|"))) for name, marks in TRACKERS.items()}
        taken = set(map(_folded, named.values()))
        for name, headers in COLUMNS.items():
            usual = (each for each in headers.split("|") if _folded(each) not in taken)
            for rank, header in enumerate([named[name], *usual] if name in named else usual):
                first, *path = header.removeprefix("fields.").split(".")
                for key, below in {_folded(first): path, _folded(header): []}.items():
                    self._by_header.setdefault(key, []).append((name, rank, below))

    def names_of(self, headers: Iterable[str]) -> set[str]:
        """Return the names of the values that these headers hold."""
        return {name for each in headers for name, _, _ in self._by_header.get(_folded(each), ())}

    def unused(self, headers: Iterable[str]) -> list[str]:
        """Return the user's own headers that are not among these."""
        present = set(map(_folded, headers))
        return [
            header
            for header in self.named.values()
            if present.isdisjoint(map(_folded, (header, header.removeprefix("fields.").split(".")[0])))
        ]

    def row(self, record: Mapping[str, Any], place: str, fallback_tracker: str) -> Row:
        found: dict[str, list[tuple[int, list[Any]]]] = {}
        for header, value in record.items():
            for name, rank, path in self._by_header.get(_folded(header), ()):
                found.setdefault(name, []).append((rank, list(values_at(value, path))))
        ranked = {
            name: [values for _, values in sorted(columns, key=lambda each: each[0])]
            for name, columns in found.items()
        }
        headers = set(map(_folded, record))
        recognised = (name for name, marks in self._marks.items() if marks & headers)
        return Row(ranked, place, next(recognised, fallback_tracker))


class Row:
    """One record of an export. `place` says where it is, for messages."""

    def __init__(self, columns: Mapping[str, list[list[Any]]], place: str, tracker: str) -> None:
        self._columns, self.place, self.tracker = columns, place, tracker

    def has(self, name: str) -> bool:
        """Return whether the export has a column for this value, even if it is empty."""
        return name in self._columns

    def values(self, name: str) -> list[Any]:
        """Return the values in all the columns for this name."""
        return [value for column in self._columns.get(name, ()) for value in column]

    def texts(self, name: str) -> list[str]:
        """Return the values in the first column that is not empty."""
        columns = (list(filter(None, map(as_text, column))) for column in self._columns.get(name, ()))
        return next(filter(None, columns), [])

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")


def values_at(value: Any, path: list[str]) -> Iterator[Any]:
    """Yield the values that are not empty at a path of field names. Each element of a list is followed."""
    if isinstance(value, dict) and "nodes" in value:
        value = value["nodes"]
    if isinstance(value, list):
        yield from (found for each in value for found in values_at(each, path))
    elif path:
        yield from values_at(value.get(path[0]) if isinstance(value, dict) else None, path[1:])
    elif value is not None and value != "":
        yield value


def as_text(value: Any) -> str:
    if isinstance(value, dict):
        value = next((value[field] for field in _TEXT_FIELDS if value.get(field)), "")
    # ZenTao puts a code directly after a name, as in "激活(#active)".
    text = re.sub(r"(?<=\S)\(#\w+\)$", "", str(value).strip())
    # Bugzilla and ZenTao write these for "none".
    return "" if text in ("--", "---") or text.startswith("0000-00-00") else text


def _folded(header: str) -> str:
    return fold(header) or header.strip()
