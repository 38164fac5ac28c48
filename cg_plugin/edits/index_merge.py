"""Merge two versions of an index entry by entry. git merges by line, and reports two new entries as a conflict."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container
from itertools import pairwise
from typing import NamedTuple

from cg_plugin.parse.index import IndexReader
from cg_plugin.parse.title import split_title
from cg_plugin.vocabulary import EMPTY

_ROW = re.compile(r" *(?:[-*+|]|\d+[.)])\s")


class _Key(NamedTuple):
    """What identifies a block in every version of the index."""

    section: str
    # What the entry lists. It is "" for a heading, and "NULL" for a placeholder.
    listed: str
    # Counts the blocks that have the same section and list the same thing.
    occurrence: int


class _Block(NamedTuple):
    """An entry, a heading with the text under it, or a NULL that stands alone."""

    lines: list[str]
    # The lines that are compared. An entry's status is left out, because its item decides that.
    content: list[str]
    # The number of blank lines after the block, and the block that follows them.
    gap: int
    following: _Key | None


def merge_index(path: str, base: str, first: str, second: str, titles: Container[str]) -> str | None:
    """Return the merged index, or None if the two sides changed one block in different ways.

    Among new entries, those of `first` come first. `titles` has the titles of all nodes.
    """
    original, ours, theirs = (_blocks(path, text, titles) for text in (base, first, second))
    merged: dict[_Key, _Block] = {}
    for key in _merged_order(ours, theirs):
        old, our, their = original.get(key), ours.get(key), theirs.get(key)
        old_content, our_content, their_content = (block and block.content for block in (old, our, their))
        if our_content == their_content:
            # The two can differ only in a status, so take the side that changed it.
            block = their if old and our and old.lines == our.lines else our
        elif old_content in (our_content, their_content):
            block = their if our_content == old_content else our
        else:
            return None
        if block:
            merged[key] = block
    with_entries = {key.section for key in merged if key.listed not in ("", "NULL")}
    kept = {
        key: block for key, block in merged.items() if key.listed != "NULL" or key.section not in with_entries
    }
    text = _join(kept)
    # The result must parse into exactly the blocks that it was made of.
    parsed = _blocks(path, text, titles)
    return (
        text if [each.lines for each in parsed.values()] == [each.lines for each in kept.values()] else None
    )


def _merged_order(ours: dict[_Key, _Block], theirs: dict[_Key, _Block]) -> list[_Key]:
    """Return our keys in order, with each key that only they have placed after the key that it follows there."""
    order, position = list(ours), -1
    for key in theirs:
        if key in ours:
            position = order.index(key)
            continue
        position += 1
        # Insert after what only we added here. An entry must stay in its section, so it stops at our new heading.
        while (
            position < len(order)
            and order[position] not in theirs
            and (order[position].listed or not key.listed)
        ):
            position += 1
        order.insert(position, key)
    return order


def _join(blocks: dict[_Key, _Block]) -> str:
    """Return the text of the blocks. Blocks that were neighbours keep the gap between them."""
    lines: list[str] = []
    previous = None
    for key, block in blocks.items():
        if previous and previous.following == key:
            lines += [""] * previous.gap
        elif previous and not (_ROW.match(previous.lines[0]) and _ROW.match(block.lines[0])):
            lines.append("")
        lines += block.lines
        previous = block
    return "\n".join([*lines, ""])


def _blocks(path: str, text: str, titles: Container[str]) -> dict[_Key, _Block]:
    """Divide an index into blocks."""
    lines = text.split("\n")
    index = IndexReader(path, text).read(titles, unassigned=path.lower().endswith("unassigned/index.md"))
    starts: dict[int, tuple[str, str]] = {1: ("", "")}
    starts |= {each.line: (each.title, "") for each in index.sections if lines[each.line - 1].startswith("#")}
    for name, part in index.parts.items():
        starts[part.line] = name, ""
        inside = range(part.span.line, part.span.end_line) if part.span and not index.entries[name] else ()
        starts |= {number: (name, "NULL") for number in inside if lines[number - 1].strip() in EMPTY}
    status_lines = set()
    for name, entries in index.entries.items():
        for entry in entries:
            starts[entry.line] = name, entry.target or split_title(entry.title)[0] or entry.title
            status_lines |= {field.line for field in entry.fields if field.key == "status"} - {entry.line}
    seen: Counter[tuple[str, str]] = Counter()
    keys: dict[int, _Key] = {}
    for line, name_and_entry in sorted(starts.items()):
        seen[name_and_entry] += 1
        keys[line] = _Key(*name_and_entry, seen[name_and_entry])
    blocks = {}
    for line, end in pairwise([*keys, len(lines) + 1]):
        used = [number for number in range(line, end) if lines[number - 1].strip()]
        if used:
            content = [lines[number - 1].rstrip() for number in used if number not in status_lines]
            blocks[keys[line]] = _Block(
                lines[line - 1 : used[-1]], content, end - used[-1] - 1, keys.get(end)
            )
    return blocks
