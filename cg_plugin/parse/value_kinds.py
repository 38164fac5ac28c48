"""The kinds of value that a field can have. A kind tells the parser how to treat any field that has it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from cg_plugin.parse.cited_values import read_commits, read_issues, read_revisions, read_tests
from cg_plugin.parse.reference import read_attempts, read_ids, reference_at, without_references
from cg_plugin.parse.values import is_blank, plain_value, read_priority, read_status
from cg_plugin.vocabulary import fold


def _comparable_text(value: str) -> str:
    return " ".join(plain_value(value).casefold().split())


@dataclass(frozen=True)
class ValueKind:
    """How to recognise and compare values of one kind. The results of the tests are taken as true or false."""

    # Tests whether a text is such a value, or begins with one.
    is_valid: Callable[[str], object]
    # Tests whether running text begins with such a value, if that needs another test than `is_valid`.
    begins: Callable[[str], object] | None = None
    # Returns what two values must have in common to mean the same.
    meaning: Callable[[str], object] = _comparable_text
    # Tests whether a value has words that the model's attribute for it does not hold.
    has_remark: Callable[[str], bool] = lambda value: False
    # A short value ends with its line, unless it is plainly unfinished. Any other takes the whole paragraph.
    is_short: bool = False
    # A list has entries with commas between them.
    is_list: bool = False
    # Any words are valid, so the value is no evidence that a line is a field.
    is_free_text: bool = False
    # The field is ours only if its value is valid, since `Test: passed` is a team's own field.
    is_citation: bool = False

    def may_begin(self, text: str) -> bool:
        """Return whether running text begins with such a value."""
        return bool((self.begins or self.is_valid)(text))


def _begins_with_status(text: str) -> bool:
    return any(read_status(" ".join(text.split()[:count])).status for count in (1, 2))


def _begins_with_reference(text: str) -> bool:
    return reference_at(text.lstrip("[`*")) is not None


def _attempts_meaning(value: str) -> object:
    return frozenset(read_attempts(value)) or value


@lru_cache(maxsize=1024)
def _has_words_besides_attempts(value: str) -> bool:
    return not is_blank(value) and bool(fold(without_references(value)))


STATUS = ValueKind(
    is_valid=lambda value: read_status(value).status,
    begins=_begins_with_status,
    meaning=lambda value: read_status(value).status or value,
    has_remark=lambda value: read_status(value).has_remark,
    is_short=True,
)
PRIORITY = ValueKind(
    is_valid=read_priority,
    has_remark=lambda value: plain_value(value).upper() != read_priority(value),
    is_short=True,
)
# One attempt, as in `A2`.
ATTEMPT_ID = ValueKind(
    is_valid=_begins_with_reference,
    meaning=_attempts_meaning,
    has_remark=_has_words_besides_attempts,
    is_short=True,
)
# Attempts of any item, as in `A2, B007/A3`.
ATTEMPT_IDS = ValueKind(
    is_valid=_begins_with_reference,
    meaning=_attempts_meaning,
    has_remark=_has_words_besides_attempts,
    is_short=True,
    is_list=True,
)
# Items, as in `B003, T007`.
ITEM_IDS = ValueKind(
    is_valid=read_ids,
    begins=_begins_with_reference,
    meaning=lambda value: frozenset(read_ids(value)),
    is_short=True,
    is_list=True,
)
DATE = ValueKind(is_valid=lambda value: value[:1].isdigit())
# A word or a few, such as a name or a version.
SHORT_TEXT = ValueKind(is_valid=lambda value: True, is_short=True, is_free_text=True)
PROSE = ValueKind(is_valid=lambda value: True, is_free_text=True)
# The item's own id and title. `Id:` and `Title:` are too common in pasted text to be looked for in prose.
OWN_ID = ValueKind(is_valid=lambda value: False, is_short=True)
OWN_TITLE = ValueKind(is_valid=lambda value: False)
COMMITS = ValueKind(is_valid=read_commits, is_list=True, is_citation=True)
TESTS = ValueKind(is_valid=read_tests, is_list=True, is_citation=True)
REVISION_RANGE = ValueKind(is_valid=read_revisions, is_citation=True)
ISSUES = ValueKind(is_valid=read_issues, is_citation=True)
