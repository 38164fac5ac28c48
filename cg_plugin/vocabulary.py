"""The words of the format in English and Chinese: headings, statuses and placeholders.

Each entry lists its spellings with "|" between them, so a new spelling is one more word. Commands write the
first spelling of each language. The fields of items and attempts are in `parse/field_table.py`.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, TypeVar

from cg_plugin.model import Language
from cg_plugin.text import has_han

_K = TypeVar("_K")

# The sections of an item, by its kind and their number. The kind "" stands for bugs and todos alike.
SECTIONS: dict[tuple[str, int], str] = {
    ("bug", 1): "Symptoms|Symptom|Phenomenon|现象|問題現象|问题现象|現象",
    ("bug", 2): "Follow-up Corrections|Later correction events|后续纠正事件|後續糾正事件",
    ("bug", 3): "Reproduction|Steps to reproduce|Reproduction steps|复现|复现步骤|復現",
    ("bug", 4): "Causes and Code Changes|Cause and code changes|原因与代码改动|原因和代码改动|原因與代碼改動",
    ("bug", 6): "Fix Session Index|Repair Session index|修复 Session 索引|修复会话索引|修復 Session 索引",
    ("todo", 1): "Requirements|Requirement|需求",
    ("todo", 2): "Follow-up Changes|Later adjustment events|后续调整事件|後續調整事件",
    ("todo", 3): "Acceptance Criteria|验收标准|驗收標準",
    ("todo", 4): "Approach and Code Changes|Solution and code changes|方案与代码改动|方案和代码改动",
    ("todo", 6): "Implementation Session Index|实现 Session 索引|实现会话索引|實現 Session 索引",
    ("", 5): "Tests|Test|测试|測試",
    ("idea", 1): "Idea|想法",
    ("idea", 2): "Discussion and conclusion|Discussion and conclusions|Discussion|讨论与结论|討論與結論",
}
CONCLUSIONS = {
    "bug": "Current Valid Conclusion|Current Conclusion|当前有效结论|当前结论|當前有效結論",
    "todo": "Current Valid Approach|Current valid solution|Current Approach|当前有效方案|当前方案|當前有效方案",
}
# The label of an attempt's claim.
CLAIMS = {"bug": "Cause|Root cause|原因|根因|根本原因", "todo": "Approach|Solution|方案"}
CODE_INDEX = "code index|代码索引|代碼索引"
INDEX_SECTIONS = {
    "relations": "Related modules and nodes|关联模块与节点|關聯模塊與節點",
    "related": "Related|关联|相关",
    "sub": "Sub|Subs|Children|子节点|子模块|下级",
    "bug": "Bug|Bugs|缺陷",
    "todo": "Todo|Todos|待办",
    "idea": "Idea|Ideas|想法",
    "memory": "Memory|记忆",
}
# The fields of fix reports and reflections.
DOCUMENT_FIELDS = {
    "title": "问题标题|Issue title|Problem title",
    "type": "问题类型|Type|Issue type|Problem type",
    "priority": "优先级|Priority",
    "location": "所在位置|位置|Location",
    "date": "日期|Date",
    "severity": "严重程度|严重性|Severity",
    "recurrence": "复发次数|Recurrence",
    "root_cause": "根因|根本原因|Root Cause",
    "fix": "修复|修复方案|Fix",
    "trigger": "触发条件|未来触发|Future Trigger|Trigger",
    "related": "相关|关联|相关条目|相关问题|关联问题|Related|Related to|Related items|Related bugs",
    "lesson": "教训|Lesson|Lessons|Lesson learned",
}
# What trackers call the priorities.
PRIORITY_WORDS = {
    "P0": "Critical|Blocker|Urgent|Highest|Immediate|紧急|緊急|致命|最高|阻塞",
    "P1": "High|Major|Important|高|严重|重要|较高",
    "P2": "Medium|Normal|Moderate|中|一般|普通|中等",
    "P3": "Low|Minor|低|次要|较低",
    "P4": "Lowest|Trivial|最低",
}
STATUS_WORDS = {
    "Open": "Open|待处理|待處理",
    "InProgress": "InProgress|处理中|进行中|處理中|進行中",
    "Pending": "Pending|Pending acceptance|待验收|待驗收",
    "Resolved": "Resolved|已验证解决|已解决|已驗證解決",
    "Unfixable": "Unfixable|无法修复",
    "Deferred": "Deferred|已延期",
    "WontFix": "WontFix|不修复",
    "Done": "Done|已完成",
    "Cancelled": "Cancelled|Canceled|已取消",
    "Proposed": "Proposed|待讨论|待討論",
    "Accepted": "Accepted|已采纳|已採納",
    "Rejected": "Rejected|不采纳|不採納",
    "Refuted": "Refuted|已推翻|被推翻",
    "Confirmed": "Confirmed|已确认|已证实|已確認",
}
# The events in section 2 that `import` writes for a tracker's closings and reopenings.
TRACKER_EVENTS = {
    "closed": "Closed in the tracker.|已在缺陷跟踪系统中关闭。",
    "reopened": "Reopened in the tracker.|已在缺陷跟踪系统中重新打开。",
}
# What Context Guard's writer puts where it has nothing yet.
PLACEHOLDERS = ("待确认", "待定位", "待补充", "待记录修复方法", "未修", "未知")
EMPTY_WORDS = ("NULL", "（无）", "(无)", *PLACEHOLDERS)
# The lines that mean "empty".
EMPTY = frozenset({"`NULL`", *(bullet + word for word in EMPTY_WORDS for bullet in ("", "- ", "* "))})

_NOT_LETTERS = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"[\W_]{0,6}(?:(\d{1,2})|([一二三四五六七八九十])(?=[、.．)） ]))[\W_]{0,4}")
_REMARK = re.compile(r"(?:[(（\[][^()（）\[\]]*[)）\]]|[\s:：·]\d+)$")
_TRANSLATION_SEPARATOR = re.compile(r"[/|·(（]")


class SectionName(NamedTuple):
    """What the heading of an item's section means."""

    # The kind of item that uses this heading, or "" if both bugs and todos do.
    kind: str
    number: int
    # Whether the heading begins with a number.
    is_numbered: bool


@lru_cache(maxsize=8192)
def fold(words: str) -> str:
    """Return a name without case, character width, spaces, punctuation and markup, for comparison."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", words.replace("&", "and"))).casefold()


def by_spelling(table: Mapping[_K, str]) -> dict[str, _K]:
    """Map each folded spelling in a table to its key."""
    return {fold(word): key for key, words in table.items() for word in words.split("|")}


# Each of these maps a folded spelling to its key.
DOCUMENT_FIELD_KEYS = by_spelling(DOCUMENT_FIELDS)
STATUS_KEYS = by_spelling(STATUS_WORDS)
PRIORITY_KEYS = by_spelling(PRIORITY_WORDS)
CLAIM_KEYS = by_spelling(CLAIMS)
TRACKER_EVENT_KEYS = by_spelling(TRACKER_EVENTS)
_SECTION_KEYS = by_spelling(SECTIONS)
_INDEX_KEYS = by_spelling(INDEX_SECTIONS)
_SUBSECTION_KEYS = by_spelling({"conclusion": "|".join(CONCLUSIONS.values()), "code": CODE_INDEX})


@lru_cache(maxsize=256)
def spell(words: str, language: Language) -> str:
    """Return the spelling to write in a language, from the spellings of one entry."""
    choices = words.split("|")
    return next((word for word in choices if bool(has_han(word)) == (language == "zh")), choices[0])


def section_title(kind: str, number: int, language: Language) -> str:
    return spell(SECTIONS.get((kind, number)) or SECTIONS["", number], language)


def colon(language: Language) -> str:
    """Return what stands between a label and its text."""
    return "：" if language == "zh" else ": "


def empty_claim(kind: str, language: Language) -> str:
    """Return the line for a claim that is not written yet, such as `Cause: NULL`."""
    return f"{spell(CLAIMS[kind], language)}{colon(language)}NULL"


def status_word(status: str, kind: str, language: Language) -> str:
    """Return the word to write for a status. In Chinese, todos have their own word for InProgress."""
    if (status, kind, language) == ("InProgress", "todo", "zh"):
        return "进行中"
    return spell(STATUS_WORDS[status], language)


def is_claim_label(name: str) -> bool:
    return fold(name) in CLAIM_KEYS


def split_number(heading: str) -> tuple[int | None, str]:
    """Separate a heading from its number: `1. 现象`, `1、现象` and `一、现象` all give (1, "现象")."""
    match = _NUMBER.match(heading)
    if not match:
        return None, heading
    number = int(match[1]) if match[1] else "一二三四五六七八九十".index(match[2]) + 1
    return number, heading[match.end() :]


def _look_up(table: dict[str, _K], words: str) -> _K | None:
    words = re.sub("<!--.*?-->", "", words[:300])
    if len(words) > 80:
        return None
    if (found := table.get(fold(words))) is not None:
        return found
    # A heading may be in both languages: "现象 / Symptoms".
    meanings = {table.get(fold(part)) for part in _TRANSLATION_SEPARATOR.split(words) if fold(part)}
    return meanings.pop() if len(meanings) == 1 else None


@lru_cache(maxsize=4096)
def item_section(heading: str) -> SectionName | None:
    """Return the section of an item that a heading names."""
    number, words = split_number(heading)
    found = _look_up(_SECTION_KEYS, words)
    return SectionName(*found, is_numbered=number is not None) if found else None


@lru_cache(maxsize=4096)
def index_section(heading: str) -> str | None:
    """Return the section of an index that a heading names. A count or a remark may follow, as in `Bugs (3)`."""
    words = split_number(heading)[1]
    return _look_up(_INDEX_KEYS, words) or _look_up(_INDEX_KEYS, _REMARK.sub("", words[:100]))


def has_remark(heading: str) -> bool:
    """Return whether an index's heading has words besides the name of its section and a count."""
    words = re.sub(r"\d", "", split_number(heading)[1])
    return _look_up(_INDEX_KEYS, words) is None


@lru_cache(maxsize=4096)
def subsection(heading: str) -> str | None:
    """Return "conclusion" or "code" if a heading names one of these parts of section 4."""
    return _look_up(_SUBSECTION_KEYS, heading[:100])
