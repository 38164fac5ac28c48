"""What an item's fields say of how urgent it is, and of what it waits for."""

from __future__ import annotations

import re
from typing import NamedTuple

from cg_plugin.model import Item
from cg_plugin.parse.fields import bare, is_blank
from cg_plugin.parse.reference import words_beside_ids
from cg_plugin.text import shorten
from cg_plugin.vocabulary import PRIORITY_WORDS, fold

_RANKS = {fold(word): rank for rank, words in PRIORITY_WORDS.items() for word in words.split("|")}
_NOT_BLOCKED = {fold(word) for word in "No|False|Not blocked|Unblocked|否|暂无|没有|無".split("|")}


class Priority(NamedTuple):
    """`rank` is from P0 to P9. It is None where there is no priority, or a word that we do not know."""

    label: str
    rank: str | None

    @property
    def order(self) -> str:
        return self.rank or ("Q" if self.label else "R")


def priority_of(item: Item) -> Priority:
    field = None if item.priority else item.field("priority")
    if not field or is_blank(field.value):
        return Priority(item.priority or "", item.priority)
    label = shorten(bare(field.value), 20)
    words = re.findall(r"[^\W_]+", label.replace("优先级", " "))
    number = re.fullmatch(r"[Pp]?(\d)", words[0]) if words else None
    # Only the first word counts: in "Not urgent" the known word is not the meaning.
    return Priority(label, f"P{number[1]}" if number else _RANKS.get(fold(words[0])) if words else None)


def blockers_in_prose(item: Item) -> list[str]:
    """What `BlockedBy` names that is no item."""
    values = [each.value for each in item.fields if each.key == "blocked_by" and not is_blank(each.value)]
    found = []
    for value in values:
        words = words_beside_ids(value)
        waits = [each for each in words if not is_blank(each) and fold(each) not in _NOT_BLOCKED]
        # With no id beside them, the words keep their brackets and links.
        found += waits if item.blocked_by or waits != words else [value]
    return found
