"""Find the title of a file, and separate an item's id from its title."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from cg_plugin.markdown.escapes import without_escapes
from cg_plugin.parse.excerpt import Excerpt, Heading, Line, is_rule
from cg_plugin.parse.field_lines import read_field

_ID = re.compile(
    r"[\[*`【]{0,3}([BTIbtiＢＴＩ](?:\d{1,12}|-[A-Za-z0-9]{1,40})(?:[-_.][A-Za-z0-9]{1,40}){0,8})"
)
# A sign after a space separates the id from the title only if it stands alone. In `::before` it begins the title.
_AFTER_ID = re.compile(
    r"[\]*`】]{0,3}(?:(?:[:|](?![:|])|\s*+[：·])\s*+|\s++(?:[-–—]\s++|[:|](?:\s++|$))|[.、]\s*+|\s++|$|(?=[^\x00-\x7f]))"
)
# How `written_title` keeps a last `#`, which would close the heading, and a backslash that looks like an escape.
_LAST_HASHES = re.compile(r"(?<!\S)\\?(#++)$")
_BACKSLASH = "&#92;"
# A title that is not the first line must be among this many headings.
_FIRST_HEADINGS = 8


class Title(NamedTuple):
    line: int
    text: str
    # The lines of the title, and those of any comment above it, which is meant for an editor or a linter.
    consumed: tuple[int, ...]


def split_title(title: str, item_id: str = "") -> tuple[str | None, str]:
    """Return the id that a title begins with, if any, and the rest of the title."""
    title = _LAST_HASHES.sub(r"\1", without_escapes(" ".join(title.split())))
    title = re.sub(rf"{_BACKSLASH}(?=[^\s\w]|_)", r"\\", title)
    if title[:2] == title[-2:] == "**" and "**" not in title[2:-2]:
        title = title[2:-2]
    has_own_id = item_id and title[: len(item_id)].casefold() == item_id.casefold()
    if has_own_id and (after := _AFTER_ID.match(title, len(item_id))):
        return item_id, title[after.end() :]
    match = _ID.match(title)
    if not match or not (after := _AFTER_ID.match(title, match.end())):
        return None, title
    written = unicodedata.normalize("NFKC", match[1])
    if written.casefold() == item_id.casefold():
        return item_id, title[after.end() :]
    # "B-tree splits twice" and "T-shirt sizes" begin with a word, unless the item's own id looks like that.
    if not any(char.isdigit() for char in written) and written.count("-") < 2 and item_id[1:2] != "-":
        return None, title
    return written, title[after.end() :]


def written_title(title: str) -> str:
    """Return what to write after an item's id, so that the title reads back as it was typed."""
    title = " ".join(title.split())
    plain, kept = (
        _LAST_HASHES.sub(r"\\\1", each) for each in (title, re.sub(r"\\(?=[^\s\w]|_)", _BACKSLASH, title))
    )
    forms = (plain, f"- {plain}", kept, f"- {kept}")
    return next((form for form in forms if split_title(f"B1 {form}", "B1")[1] == title), title)


def find_title(top: Excerpt, needs_markup: bool) -> Title | None:
    """Find the title among the top lines of a file.

    With `needs_markup`, the title must be a heading and the first line. Without it, a plain first line
    will do, and so will a later top-level heading.
    """
    first = next((line for line in top.lines if _is_content(line)), None)
    if first is None or (needs_markup and not first.heading):
        return None
    heading = first.heading or _title_without_markup(top, first)
    if heading is None:
        return None
    comments = [line.number for line in top.before(heading.line).lines if line.in_comment]
    return Title(heading.line, heading.text, (*comments, *range(heading.line, heading.end)))


def _is_content(line: Line) -> bool:
    return bool(line.syntax) and not line.in_comment and not is_rule(line.syntax.strip())


def _title_without_markup(top: Excerpt, first: Line) -> Heading | None:
    """Choose between a first line that is not a heading and a later top-level heading."""
    words = first.syntax.strip()
    field = read_field(words.lstrip("> "))
    headings = top.headings()[:_FIRST_HEADINGS]
    later = next((each for each in headings if each.line > first.number and each.level == 1), None)
    if (field and field.spec) or (later and not _ID.match(words)):
        return later
    words, end = words.lstrip("#"), first.number + 1
    below = top.line(end).syntax.strip() if end < top.end else ""
    if _ID.fullmatch(words) and below and not read_field(below):
        # A formatter wrapped the title after its id.
        words, end = f"{words} {below}", end + 1
    return Heading(first.number, 1, words, end)
