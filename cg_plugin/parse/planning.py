"""Read how urgent an item is, and what it waits for."""

from __future__ import annotations

import re
from typing import NamedTuple

from cg_plugin.model import Item
from cg_plugin.parse.reference import words_beside_ids
from cg_plugin.parse.values import is_blank, plain_value
from cg_plugin.text import shorten
from cg_plugin.vocabulary import PRIORITY_KEYS, fold

_NOT_BLOCKED = {fold(word) for word in "No|False|Not blocked|Unblocked|否|暂无|没有|無".split("|")}


class Priority(NamedTuple):
    """A priority as it is shown, and its rank from P0 to P9. The rank is None if the label is unknown or empty."""

    label: str
    rank: str | None

    @property
    def order(self) -> str:
        """A sort key: ranks come first, then unknown labels, then no priority."""
        return self.rank or ("Q" if self.label else "R")


def priority_of(item: Item) -> Priority:
    """Return an item's priority, also if it is a tracker's word such as "High"."""
    field = None if item.priority else item.field("priority")
    if not field or is_blank(field.value):
        return Priority(item.priority or "", item.priority)
    label = shorten(plain_value(field.value), 20)
    # Only the first word counts, since "Not urgent" does not mean urgent.
    first_word = next(iter(re.findall(r"[^\W_]+", label.replace("优先级", " "))), "")
    number = re.fullmatch(r"[Pp]?(\d)", first_word)
    return Priority(label, f"P{number[1]}" if number else PRIORITY_KEYS.get(fold(first_word)))


def blockers_in_prose(item: Item) -> list[str]:
    """Return what `BlockedBy` names besides items, such as "the vendor's contract"."""
    values = [each.value for each in item.fields if each.key == "blocked_by" and not is_blank(each.value)]
    found = []
    for value in values:
        words = words_beside_ids(value)
        blockers = [each for each in words if not is_blank(each) and fold(each) not in _NOT_BLOCKED]
        # A value that is nothing but prose is kept whole, with its brackets and links.
        found += blockers if item.blocked_by or blockers != words else [value]
    return found
