"""The top of a file: its title, its fields and its free note."""

from __future__ import annotations

import re
import unicodedata

from cg_plugin.model import Field, Text
from cg_plugin.parse.fields import SHORT, is_cut_short, read_field
from cg_plugin.parse.joined import unjoin, unquote
from cg_plugin.parse.outline import CODE, Outline, is_rule
from cg_plugin.text import unescape

_ID = re.compile(
    r"[\[*`【]{0,3}([BTIbtiＢＴＩ](?:\d{1,12}|-[A-Za-z0-9]{1,40})(?:[-_.][A-Za-z0-9]{1,40}){0,8})"
)
_AFTER_ID = re.compile(r"[\]*`】]{0,3}(?:\s*+[:：|·]\s*+|\s++[-–—]\s++|[.、]\s*+|\s++|$|(?=[^\x00-\x7f]))")
_OWN_BLOCK = re.compile(r"#+ |>|```|~~~")
_TABLE_HEAD = re.compile(r"\|[ :|-]*+$")


def split_title(title: str, item_id: str = "") -> tuple[str | None, str]:
    """The id that a title line begins with, if any, and the title after it."""
    title = unescape(" ".join(title.split()))
    if title[:2] == title[-2:] == "**" and "**" not in title[2:-2]:
        title = title[2:-2]
    own = item_id and title[: len(item_id)].casefold() == item_id.casefold()
    if own and (after := _AFTER_ID.match(title, len(item_id))):
        return item_id, title[after.end() :]
    match = _ID.match(title)
    if not match or not (after := _AFTER_ID.match(title, match.end())):
        return None, title
    written = unicodedata.normalize("NFKC", match[1])
    if written.casefold() == item_id.casefold():
        return item_id, title[after.end() :]
    # "B-tree splits twice" and "T-shirt sizes" begin with a word, unless the ids here look like that.
    if not any(char.isdigit() for char in written) and written.count("-") < 2 and item_id[1:2] != "-":
        return None, title
    return written, title[after.end() :]


def take_title(outline: Outline, end: int, plain: bool = True) -> tuple[int, str] | None:
    """The title's line and words, taken out of the outline. With `plain`, it needs no markup."""
    headings = {heading.at: heading for heading in outline.headings[:8] if heading.at < end}
    for at in range(end):
        line = outline.marks[at].strip()
        if line and at not in outline.comments and not is_rule(line):
            field = None if at in headings else read_field(line.lstrip("> "), "", 0)
            is_field = field is not None and field.key is not None
            later = next((h for h in headings.values() if h.at > at and h.level == 1), None)
            if at not in headings and (is_field or not plain or (later and not _ID.match(line))):
                if not later or not plain:
                    return None
                at = later.at
            heading = headings.get(at)
            # A comment above the title is for an editor or a linter.
            for above in outline.comments.intersection(range(at)):
                outline.lines[above] = outline.marks[above] = ""
            words, stop = (heading.text, heading.end) if heading else (line.lstrip("#"), at + 1)
            below = outline.marks[stop].strip() if stop < end and not heading else ""
            if _ID.fullmatch(words) and below and not read_field(below, "", 0):
                # A formatter broke a title with no markup after its id.
                words, stop = f"{words} {below}", stop + 1
            outline.blank(at, stop)
            return at + 1, words
    return None


def read_header(outline: Outline, end: int) -> tuple[list[Field], Text | None]:
    """The fields before line `end`, and everything else there as the note."""
    fields: list[Field] = []
    marks = outline.marks
    unquote(outline, 0, end)
    joined = unjoin(outline, 0, end)
    owner: Field | None = None
    for at in range(end):
        line = marks[at]
        if not line or at in outline.comments:
            owner = owner if owner and not owner.value else None
            continue
        if line[0] == "|" and not fields and _is_table_of_fields(marks[at : min(end, at + 12)]):
            marks[at] = marks[at + 1] = outline.lines[at] = outline.lines[at + 1] = ""
            continue
        field = (
            None if at in joined or "```" in line else read_field(line, outline.path, at + 1, outline.spans)
        )
        if found := joined.get(at) or (field and [field]):
            fields += found
            owner = found[-1]
        elif owner and _continues(owner, line):
            if owner.value:
                owner.value += "\n" + line.strip()
                owner.span = owner.span and owner.span._replace(end_line=at + 1, end_column=len(line))
            else:
                owner.value, owner.span = line.strip(), outline.locate(line.strip(), at)
        else:
            owner = None
            continue
        marks[at] = outline.lines[at] = ""
    return fields, outline.text(0, end)


def _is_table_of_fields(lines: list[str]) -> bool:
    rows = (row for row in lines[2:] if row[:1] == "|")
    return (
        len(lines) > 2 and bool(_TABLE_HEAD.match(lines[1])) and any(read_field(row, "", 0) for row in rows)
    )


def _continues(owner: Field, line: str) -> bool:
    if line == CODE or _OWN_BLOCK.match(line) or is_rule(line):
        return False
    if not owner.value or owner.key not in SHORT:
        return True
    listed = owner.key == "blocked_by" and owner.value[:2] == line[:2] == "- "
    return (
        listed
        or is_cut_short(owner, line)
        or (line[0] in " \t" and owner.key not in ("status", "current_attempt"))
    )
