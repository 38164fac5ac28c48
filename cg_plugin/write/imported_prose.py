"""Put imported text into a form that stays text in a record: as it is if that is safe, and otherwise as code."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from cg_plugin.edits.new_files import with_sections
from cg_plugin.files.limits import RefusedError
from cg_plugin.model import Item, Section, Text
from cg_plugin.parse.item import read_item
from cg_plugin.parse.title import written_title
from cg_plugin.text import collapse_whitespace, fenced, inline_code
from cg_plugin.write.values import has_unclosed_block

# A code fence, a comment or a conflict marker. Even inside a line, it could hide what follows.
_OPENS_BLOCK = re.compile(r"```|~~~|<!--|<{7}")
# This stands in a record for a text that is still to be put in.
PLACE = "\0"


class _Filled(NamedTuple):
    # The text as it was put in.
    form: str
    record: str
    item: Item


def _trial_record(symptoms: str = "NULL", cause: str = "NULL", last: str = "NULL") -> str:
    causes = f"### A1\n\nCause:\n\n{cause}\n\n#### code index\n\nNULL"
    return with_sections(
        "B1 Title", "Status: Open", [symptoms, "NULL", "NULL", causes, "NULL", last], "bug", "en"
    )


_WITH_SYMPTOMS, _WITH_CAUSE = _trial_record(symptoms=PLACE), _trial_record(cause=PLACE)
_WITH_SECTION = _trial_record(last=f"NULL\n\n## Report\n\n{PLACE}")


def as_line(text: str) -> str:
    """Return the value of a field, as code if it would open a block or link to a file."""
    return (
        inline_code(text) if _OPENS_BLOCK.search(text) or re.search(r"\]\((?!https?://)|<img", text) else text
    )


def as_title(text: str) -> str:
    """Return a title, as code if a heading would take a part of it for markup, such as a closing ` #`."""
    is_text = written_title(text) == text and not re.search(r"<!--|<{7}", text)
    return text if is_text else inline_code(text)


def as_symptoms(text: str) -> str:
    return text and _fill_in("bugs/B1.md", _WITH_SYMPTOMS, text, _description).form


def as_cause(text: str) -> str:
    return text and _fill_in("bugs/B1.md", _WITH_CAUSE, text, _first_claim).form


def as_section(text: str) -> str:
    return (
        text
        and _fill_in("bugs/B1.md", _WITH_SECTION, text, lambda item: next(iter(item.sections), None)).form
    )


def with_symptoms(path: str, record: str, text: str) -> tuple[str, Item]:
    """Return a new record with its symptoms in place of `PLACE`, and the item that it gives."""
    _, filled, item = _fill_in(path, record, text or "NULL", _description)
    return filled, item


def _description(item: Item) -> Text | None:
    return item.description


def _first_claim(item: Item) -> Text | None:
    return item.attempts[0].claim if item.attempts else None


def _fill_in(path: str, record: str, text: str, find: Callable[[Item], Text | Section | None]) -> _Filled:
    """Put a text into a record: as it is if it reads back whole, with no warning and no link to a file."""
    with suppress(RefusedError):
        item, problems, links = read_item(path, filled := record.replace(PLACE, text), "bug")
        is_whole = (found := find(item)) and collapse_whitespace(found.text) == collapse_whitespace(text)
        if text == "NULL" or (is_whole and not (problems or links or has_unclosed_block(text))):
            return _Filled(text, filled, item)
    filled = record.replace(PLACE, fenced(text))
    return _Filled(fenced(text), filled, read_item(path, filled, "bug").item)
