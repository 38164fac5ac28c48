"""What the types, labels, statuses and resolutions of trackers mean."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from cg_plugin.importing.drafts import IssueKind
from cg_plugin.importing.tracker.columns import Row, as_text
from cg_plugin.model import UNFINISHED
from cg_plugin.vocabulary import PRIORITY_KEYS, STATUS_WORDS, by_spelling, fold

_KINDS: dict[IssueKind, str] = {
    "bug": "bug|bugs|bug report|defect|regression|crash|exception|incident|vulnerability|缺陷|故障|错误|錯誤"
    "|线上问题|バグ|버그|Fehler|Störung|anomalie|bogue|error|erro|ошибка",
    "feature": "feature|features|new feature|feature request|feat|enhancement|improvement|story|user story|epic"
    "|wish|proposal|suggestion|requirement|Product Backlog Item|需求|新需求|新功能|功能|特性|改进|故事|用户故事"
    "|长篇故事|建议",
    "other": "question|support|documentation|docs|task|chore|discussion|not a bug|任务|文档|咨询",
}
# Every issue has one of these types unless somebody chose another.
_DEFAULT_TYPES = ("", "issue", "issues", "议题")
_STATUSES = {
    "Open": "opened|new|To Do|Backlog|Unconfirmed|Confirmed|Accepted|Triage|Triaged|Needs Triage|Acknowledged"
    "|Active|Submitted|Selected for Development|Feedback|Need Info|Blocked|激活|新|新建|打开|开放|开启|待办"
    "|待确认|已确认|未解决|待修复",
    "Reopened": "reopened|reopen|重新打开|重新开启|再次打开|重开",
    "InProgress": "Assigned|Doing|Started|In Development|indeterminate|progressing|正在进行|修复中|接受/处理"
    "|已分配|已指派",
    "Pending": "Patch Available|In Review|Review|Code Review|In Testing|Testing|QA|In QA|Ready for QA"
    "|Ready for Test|待验证|待测试|测试中|审核中",
    "Resolved": "closed|Done|Fixed|Verified|completed|Complete|Implemented|Released|Delivered|Pending Closed"
    "|已关闭|关闭|完成|已完成|已修复|已验证|已修正",
    "Duplicate": "duplicate|duplicated|dup|重复|重复Bug|重复问题|重复提交|重复的",
    "WontFix": "Won't Do|Will not fix|willnotfix|not planned|Invalid|Not a bug|Not a problem|By design"
    "|As designed|Works as designed|Working as intended|Works for me|Cannot reproduce|Can't reproduce"
    "|Not reproducible|notrepro|Unable to reproduce|No change required|Incomplete|Abandoned|Obsolete|Inactive"
    "|Expired|Stale|Declined|Rejected|Cancelled|Canceled|Removed|Moved|external|tostory|Information Provided"
    "|Workaround|Auto Closed|Out of date|不予解决|不予修复|不解决|不会修复|不做|设计如此|无法重现|无法复现"
    "|不能重现|无法再次复现|外部原因|转为需求|转为研发需求|已拒绝|已取消|无效",
    "Deferred": "Later|Remind|Postponed|On Hold|Suspended|延期处理|延期|延期解决|挂起|暂不修复",
    "Unfixable": "Can't fix|Cannot fix|Not fixable",
}
# These decide inside a team's own longer word, such as "Closed - Won't Fix".
_STATUS_PHRASES = {
    "Duplicate": re.compile(r"(?i)(?<!not )(?<!not a )(?<!possible )\bduplicate\b|重复(?!出现)"),
    "WontFix": re.compile(
        r"(?i)\b(?:won\W?t|will not)\W?(?:fix|do|implement)|\bnot a bug|\brejected|不予|不修复|拒绝"
    ),
}
# What stands around the meaning in a label such as `type::bug`, `C-bug` or `:bug: confirmed bug`.
_LABEL_DECORATION = re.compile(
    r"(?i)^(?::\w+:|\W|\d+ ?-)*(?:(?:issue[ -]?)?(?:type|kind|category|status|state|resolution|closed|workflow|is"
    r"|[a-z]|类型|状态)[:：/ _-]+|(?:un)?confirmed\W|possible\W)*|(?<=\w)\W*:\w+:$|(?<=bug)[:/].*"
)
_PRIORITY_LABEL = re.compile(r"(?i)(?:priority|prio|优先级|p(?=\W))\W*(.+)|(.+?)\W+priority|(P\d)")
_NOT_CONFIDENTIAL = ("false", "no", "0", "none", "public", "nein", "non", "否", "无", "公开")
_KIND_WORDS = by_spelling(_KINDS)
_STATUS_WORDS = by_spelling({name: STATUS_WORDS[name] for name in _STATUSES if name in STATUS_WORDS})
_STATUS_WORDS |= by_spelling(_STATUSES)


class Outcome(NamedTuple):
    # One of our statuses, or None if the export has nothing about it.
    status: str | None
    # The tracker's word for why the issue was closed without a fix, or for anything else that our status does not say.
    resolution: str = ""
    is_duplicate: bool = False
    is_reopened: bool = False
    # The status or the resolution, if it is not known here.
    unknown_word: str = ""


def labels_of(row: Row) -> list[str]:
    """Return the labels. A CSV file may have them all in one cell."""
    return [label.strip() for each in row.values("labels") for label in re.split("[,;，、]", as_text(each))]


def type_of(row: Row) -> str:
    return next((text for text in map(as_text, row.values("type")) if fold(text) not in _DEFAULT_TYPES), "")


def kind_of(row: Row) -> IssueKind | None:
    """Return what an issue is, by its type or else by its labels. Return None if neither says."""
    if name := type_of(row):
        # A team's own types have names such as "Production Bug".
        words = (name, *re.findall(r"(?i)(?:(?<!de)bug|defect|缺陷)$", name))
        return next((_KIND_WORDS[word] for word in map(fold, words) if word in _KIND_WORDS), "other")
    kinds = set(map(_KIND_WORDS.get, _label_words(row)))
    # Bugzilla marks a request by its severity.
    if fold(row.text("severity")) in ("enhancement", "feature"):
        return "feature"
    return next((kind for kind in _KINDS if kind in kinds), None)


def status_named(word: str) -> str | None:
    """Return one of our statuses, "Reopened" or "Duplicate", or None if the word is not known."""
    in_phrase = (status for status, pattern in _STATUS_PHRASES.items() if pattern.search(word))
    return _STATUS_WORDS.get(fold(word)) or next(in_phrase, None)


def outcome_of(row: Row) -> Outcome:
    """Return an issue's status. Where its resolution or a label says why it was closed, that decides."""
    word, resolution = row.text("status"), row.text("resolution")
    if not (word or row.has("resolution") or row.has("closed")):
        return Outcome(None)
    if fold(resolution) in ("unresolved", "未解决", "none", "open"):
        resolution = ""
    status, reason = status_named(word), status_named(resolution)
    unknown = "" if status else word
    if not status:
        is_closed = reason != "Reopened" and bool(resolution or row.text("closed"))
        status = status_named(row.text("status_category")) or ("Resolved" if is_closed else "Open")
    if status in (*UNFINISHED, "Reopened"):
        is_reopened = "Reopened" in (status, reason)
        return Outcome(
            "Open" if status == "Reopened" else status, is_reopened=is_reopened, unknown_word=unknown
        )
    reasons = [resolution, word]
    # A label that was left on an issue does not outweigh "Fixed". GitHub's "completed" is only its default.
    if reason != "Resolved" or fold(resolution) == "completed":
        reasons += (_LABEL_DECORATION.sub("", each) for each in labels_of(row))
        reasons += ["Moved"] if row.text("moved_to") else []
        reasons += ["Duplicate"] if row.text("duplicate_of") not in ("", "0") else []
    unknown = unknown or ("" if reason else resolution)
    return _closed_without_fix(reasons) or Outcome("Resolved", unknown, unknown_word=unknown)


def _closed_without_fix(reasons: list[str]) -> Outcome | None:
    """Return the outcome for the most exact of these words, or None if none says that there is no fix."""
    by_meaning = {status_named(each): each for each in reversed(reasons)}
    for meaning in (each for each in ("Duplicate", "Unfixable", "WontFix", "Deferred") if each in by_meaning):
        word, is_duplicate = by_meaning[meaning], meaning == "Duplicate"
        shown = word.replace("_", " ").capitalize() if word.isupper() or word.islower() else word
        return Outcome("WontFix" if is_duplicate else meaning, shown, is_duplicate)
    return None


def priority_of(row: Row) -> str | None:
    """Return the tracker's word for the priority, or None if the export has no place for it."""
    in_labels = (
        match[match.lastindex or 0] for match in map(_PRIORITY_LABEL.fullmatch, labels_of(row)) if match
    )
    severity = row.text("severity")
    word = (
        row.text("priority") or next(in_labels, "") or (severity if fold(severity) in PRIORITY_KEYS else "")
    )
    if number := re.fullmatch(r"[Pp]?(\d)(?: - \w+)?", word):
        return f"P{number[1]}"
    return word.capitalize() if word or row.has("priority") or row.has("labels") else None


def is_confidential(row: Row) -> bool | None:
    """Return None if the export does not say."""
    marks = (
        fold(as_text(each) or ("yes" if isinstance(each, dict) else ""))
        for each in row.values("confidential")
    )
    if any(mark and mark not in _NOT_CONFIDENTIAL for mark in marks) or "confidential" in _label_words(row):
        return True
    return False if row.has("confidential") else None


def _label_words(row: Row) -> Iterator[str]:
    return (fold(_LABEL_DECORATION.sub("", label)) for label in labels_of(row))
