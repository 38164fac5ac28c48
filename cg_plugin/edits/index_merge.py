"""Merge two versions of an index entry by entry. git goes by lines, and takes two new entries for a conflict."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container
from itertools import pairwise
from typing import NamedTuple

from cg_plugin.parse.header import split_title
from cg_plugin.parse.index import IndexReader
from cg_plugin.vocabulary import EMPTY

_Key = tuple[object, ...]
_ROW = re.compile(r" *(?:[-*+|]|\d+[.)])\s")


class _Block(NamedTuple):
    """An entry, a heading with the text under it, or a lone NULL."""

    lines: list[str]
    # The same without an entry's status, which its item decides.
    core: list[str]
    # The blank lines after it, and what follows them.
    gap: int
    following: _Key | None


def merge_index(path: str, base: str, first: str, second: str, titles: Container[str]) -> str | None:
    """None if both changed the same thing differently. Of new entries, those of `first` come first."""
    old, one, two = (_blocks(path, text, titles) for text in (base, first, second))
    order, at = list(one), -1
    for key in two:
        if key in one:
            at = order.index(key)
            continue
        # After the other side's new entries, and before its new sections unless this is one.
        while at + 1 < len(order) and (new := order[at + 1]) not in two and (new[1] or not key[1]):
            at += 1
        order.insert(at := at + 1, key)
    kept: dict[_Key, _Block] = {}
    for key in order:
        versions = old.get(key), one.get(key), two.get(key)
        was, ours, theirs = (block and block.core for block in versions)
        if ours != theirs and was not in (ours, theirs):
            return None
        takes_second = versions[0] and versions[1] and versions[0].lines == versions[1].lines
        if block := versions[2 if (ours == was if ours != theirs else takes_second) else 1]:
            kept[key] = block
    filled = {key[0] for key in kept if key[1] not in ("", "NULL")}
    blocks = [(key, block) for key, block in kept.items() if not (key[1] == "NULL" and key[0] in filled)]
    lines: list[str] = []
    for (_, block), (key, following) in pairwise(blocks):
        is_list = _ROW.match(block.lines[0]) and _ROW.match(following.lines[0])
        lines += block.lines + [""] * (block.gap if block.following == key else not is_list)
    text = "\n".join([*lines, *(blocks[-1][1].lines if blocks else ()), ""])
    # It must read back as the very blocks that it was made of.
    return (
        text
        if [each.lines for each in _blocks(path, text, titles).values()] == [b.lines for _, b in blocks]
        else None
    )


def _blocks(path: str, text: str, titles: Container[str]) -> dict[_Key, _Block]:
    """By section, by what is listed, and by a count."""
    lines = text.split("\n")
    index = IndexReader(path, text).read(titles, unassigned=path.lower().endswith("unassigned/index.md"))
    starts: dict[int, tuple[str, str]] = {1: ("", "")}
    starts |= {each.line: (each.title, "") for each in index.sections if lines[each.line - 1].startswith("#")}
    for name, part in index.parts.items():
        starts[part.line] = name, ""
        inside = range(part.span.line, part.span.end_line) if part.span and not index.entries[name] else ()
        starts |= {at: (name, "NULL") for at in inside if lines[at - 1].strip() in EMPTY}
    statuses = set()
    for name, entries in index.entries.items():
        for entry in entries:
            starts[entry.line] = name, entry.target or split_title(entry.title)[0] or entry.title
            statuses |= {field.line for field in entry.fields if field.key == "status"} - {entry.line}
    seen: Counter[tuple[str, str]] = Counter()
    keys: dict[int, _Key] = {}
    for line, name_and_entry in sorted(starts.items()):
        seen[name_and_entry] += 1
        keys[line] = (*name_and_entry, seen[name_and_entry])
    blocks = {}
    for line, end in pairwise([*keys, len(lines) + 1]):
        used = [at for at in range(line, end) if lines[at - 1].strip()]
        if used:
            core = [lines[at - 1].rstrip() for at in used if at not in statuses]
            blocks[keys[line]] = _Block(lines[line - 1 : used[-1]], core, end - used[-1] - 1, keys.get(end))
    return blocks
