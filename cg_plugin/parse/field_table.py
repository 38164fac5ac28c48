"""The fields of items and attempts. Reading, near misses, `set`, `renumber` and search all take them from this table.

To add a field, add a row to FIELDS. `item.field(key)` or `attempt.field(key)` then returns it. A citation, such as
`Commit:`, has no key in the model, so look it up with `citations.cited_fields(record, key)`.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Flag, auto

from cg_plugin.model import Field
from cg_plugin.parse import value_kinds as kinds
from cg_plugin.parse.value_kinds import ValueKind
from cg_plugin.vocabulary import fold, spell


class Owner(Flag):
    """The kind of record in which a field has its meaning."""

    ITEM = auto()
    ATTEMPT = auto()
    BOTH = ITEM | ATTEMPT


@dataclass(frozen=True)
class FieldSpec:
    """One row of the table."""

    # The field's name in code and in the export: one of its spellings, in snake case. A citation is exported with no
    # key, as a team's own field is.
    key: str
    # The accepted names, with "|" between them. Commands write the first English or the first Chinese one.
    spellings: str
    owner: Owner
    kind: ValueKind
    # Whether search indexes the value as part of its record's text.
    searchable: bool = True
    # Whether the owner's model has an attribute for the value. The export then leaves out the field itself.
    has_attribute: bool = False
    # The names that get a warning where they stand in prose. None means all spellings. "" turns off every
    # near-miss warning for the field.
    near_misses: str | None = None
    # Whether the field gets a warning in a record that is not its owner.
    warn_if_misplaced: bool = True
    # Whether `set B1/A2` writes this field of an item in the attempt, and not at the top of the item.
    set_in_attempt: bool = False
    # Why `set` refuses the field. None means that `set` takes it.
    set_refusal: str | None = None

    @property
    def english_name(self) -> str:
        return spell(self.spellings, "en")

    @property
    def near_miss_names(self) -> list[str]:
        names = self.spellings if self.near_misses is None else self.near_misses
        return names.split("|") if names else []


FIELDS = (
    FieldSpec(
        "id",
        "Id|编号",
        Owner.ITEM,
        kinds.OWN_ID,
        searchable=False,
        near_misses="",
        set_refusal="'renumber' gives an item another id",
    ),
    FieldSpec("title", "Title|标题|问题标题", Owner.ITEM, kinds.OWN_TITLE, searchable=False, near_misses=""),
    FieldSpec(
        "status",
        "Status|状态|狀態",
        Owner.BOTH,
        kinds.STATUS,
        searchable=False,
        has_attribute=True,
        near_misses="Status|状态|Verdict",
    ),
    FieldSpec(
        "reporter",
        "Reporter|Reported by|报告人|报告者|提出人",
        Owner.ITEM,
        kinds.SHORT_TEXT,
        searchable=False,
        has_attribute=True,
        near_misses="",
        set_in_attempt=True,
    ),
    FieldSpec(
        "current_attempt",
        "CurrentAttempt|当前尝试|当前轮次",
        Owner.ITEM,
        kinds.ATTEMPT_ID,
        searchable=False,
        has_attribute=True,
        near_misses="CurrentAttempt",
    ),
    FieldSpec(
        "priority",
        "Priority|优先级",
        Owner.ITEM,
        kinds.PRIORITY,
        searchable=False,
        has_attribute=True,
        near_misses="Priority",
        warn_if_misplaced=False,
    ),
    FieldSpec("blocked_by", "BlockedBy|阻塞于|被阻塞", Owner.ITEM, kinds.ITEM_IDS, near_misses="BlockedBy"),
    FieldSpec(
        "refuted_by",
        "RefutedBy|推翻者|被推翻",
        Owner.ATTEMPT,
        kinds.ATTEMPT_IDS,
        searchable=False,
        has_attribute=True,
    ),
    # Search indexes a refutation as a passage of its own, through `Attempt.refutation`.
    FieldSpec(
        "refutation",
        "Refutation|Reason|推翻依据|推翻原因|推翻理由",
        Owner.ATTEMPT,
        kinds.PROSE,
        searchable=False,
        near_misses="Refutation|推翻依据",
        warn_if_misplaced=False,
    ),
    FieldSpec(
        "date",
        "Date|Opened|Created|Created at|Reported|日期|创建日期|创建时间",
        Owner.BOTH,
        kinds.DATE,
        searchable=False,
        near_misses="",
    ),
    FieldSpec(
        "changed",
        "Changed|Updated|Updated at|Last updated|更新日期|更新时间",
        Owner.ITEM,
        kinds.DATE,
        searchable=False,
        near_misses="",
        set_in_attempt=True,
    ),
    FieldSpec(
        "closed",
        "Closed|Closed at|Resolved at|Resolved on|关闭日期|解决日期",
        Owner.ITEM,
        kinds.DATE,
        searchable=False,
        near_misses="",
        set_in_attempt=True,
    ),
    FieldSpec(
        "refuted_on",
        "RefutedOn|Refuted at|推翻日期",
        Owner.ATTEMPT,
        kinds.DATE,
        searchable=False,
        near_misses="",
    ),
    FieldSpec("commit", "Commit|Commits|提交", Owner.ATTEMPT, kinds.COMMITS),
    FieldSpec("test", "Test|Tests|测试|測試", Owner.ATTEMPT, kinds.TESTS),
    FieldSpec(
        "verified",
        "Verified|已验证|已驗證",
        Owner.ATTEMPT,
        kinds.REVISION_RANGE,
        set_refusal="'verify' writes that, after a run of the tests",
    ),
    FieldSpec("imported", "Imported|导入", Owner.ITEM, kinds.SHORT_TEXT, searchable=False, near_misses=""),
    FieldSpec(
        "fixed_in", "FixedIn|修复版本", Owner.ITEM, kinds.SHORT_TEXT, near_misses="", set_in_attempt=True
    ),
    FieldSpec("issue", "Issue|Issues|工单", Owner.ITEM, kinds.ISSUES, near_misses=""),
)
# Context Guard's writer calls a refutation `Reason`. Where nothing was refuted, it is a team's own field.
REASON = fold("Reason")

BY_KEY = {spec.key: spec for spec in FIELDS}
BY_SPELLING = {fold(name): spec for spec in FIELDS for name in spec.spellings.split("|")}


def field_named(name: str) -> FieldSpec | None:
    """Return the field that has this name whatever its value is. That is any field but a citation."""
    spec = BY_SPELLING.get(fold(name))
    return spec if spec and not spec.kind.is_citation else None


def citation_named(name: str, value: str) -> FieldSpec | None:
    """Return the citation that has this name, if the value has the right form for it."""
    spec = BY_SPELLING.get(fold(name))
    return spec if spec and spec.kind.is_citation and spec.kind.is_valid(value) else None


def spec_of(field: Field) -> FieldSpec | None:
    """Return the row for a field of the model, or None for a team's own field."""
    return BY_KEY.get(field.key) if field.key else citation_named(field.name, field.value)
