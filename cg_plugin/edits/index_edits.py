"""Add, remove and change the entries of an index, in the style of the entries that it already has."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from cg_plugin.edits.lines import Edit, Insertion, Lines, heading
from cg_plugin.files import names
from cg_plugin.files.reader import link_candidates
from cg_plugin.markdown.link_syntax import LINK, LINK_DEFINITION, is_relative
from cg_plugin.model import KINDS, Entry, Item, Node, Span, Text
from cg_plugin.parse.entry_status import STATUS_LABEL
from cg_plugin.parse.excerpt import BARE, is_rule
from cg_plugin.parse.index import ENTRY_SECTIONS
from cg_plugin.parse.title import split_title, written_title
from cg_plugin.text import has_han, shorten
from cg_plugin.vocabulary import INDEX_SECTIONS, spell, status_word

_OPENING = re.compile(r" *(#+|[-*+|])\s")


class Listing(NamedTuple):
    """What a new entry is to say."""

    title: str
    path: str
    summary: Text | None
    status: str | None = None
    # For an item that moves: the lines above and below the status of its old entries. They replace the summary.
    old_lines: tuple[list[str], list[str]] | None = None


def listing(listed: Item | Node) -> Listing:
    """Return the listing of an item or a node."""
    if isinstance(listed, Node):
        return Listing(listed.title, listed.path, listed.description)
    return Listing(
        f"{listed.id} {written_title(listed.title)}".strip(), listed.path, listed.description, listed.status
    )


def moved_listing(item: Item, path: str, entries: Sequence[tuple[Lines, Node, Entry]], index: str) -> Listing:
    """Return the listing of an item that moves to `path` and into `index`, with all that its old entries said."""
    above: list[str] = []
    below: list[str] = []
    for lines, node, entry in entries:
        own, rest = _extent(lines, node, entry)
        rebase = partial(_rebased, entry.path, index)
        staying = {lines[line].strip() for line in rest} - {""}
        summary = entry.summary.text.split("\n") if entry.summary else []
        moving = "\n".join(line for line in summary if line.strip() not in staying)
        above += LINK.sub(rebase, moving).strip().splitlines()
        fields = (each for each in entry.fields if each.key != "status" and each.line in own)
        below += (f"{each.name}: {LINK.sub(rebase, each.value)}" for each in fields)
    return listing(item)._replace(path=path, old_lines=(above, below) if entries else None)


def _rebased(old: str, new: str, link: re.Match[str]) -> str:
    """Return a link of the index `old` as it must be written in the index `new`."""
    target = re.split(r'[#?]| "', link[3] or link[5] or "")[0]
    if not is_relative(target) or target[0] == "/":
        return link[0]
    start, _, end = link[0].rpartition(target)
    return start + link_target(new, next(link_candidates(old, target))) + end


def _extent(lines: Lines, node: Node, entry: Entry) -> tuple[range, range]:
    """Return the lines of an entry, and the lines after it that belong to the index, such as a footer or a rule."""
    section, entries = next((name, each) for name, each in node.entries.items() if entry in each)
    span = node.parts[section].span if section in node.parts else lines.everything
    end = min([each.line for each in entries if each.line > entry.line] or [span.end_line if span else 0])
    # Under a heading, the summary may have several paragraphs, and ends at the status.
    status_line = (
        next((each.line for each in entry.fields), end) if lines[entry.line][:1] not in "-*+|" else 0
    )
    last = entry.line
    for line in (line for line in range(entry.line + 1, end) if lines[line]):
        is_separate_paragraph = line > status_line and not lines[line - 1] and lines[line][0] != " "
        if (
            is_separate_paragraph
            or is_rule(lines[line])
            or LINK_DEFINITION.match(lines[line])
            or lines[line][:4] == "<!--"
        ):
            break
        last = line
    return range(entry.line, last + 1), range(last + 1, end)


def remove_entry(lines: Lines, node: Node, entry: Entry) -> list[Edit]:
    """Remove an entry. A section that is left with no entries gets NULL."""
    entries = next(each for each in node.entries.values() if entry in each)
    own, rest = _extent(lines, node, entry)
    if lines[entry.line].startswith("|"):
        return lines.delete(entry.line, entry.line)
    if len(entries) == 1:
        return [*lines.delete(entry.line, own[-1]), Insertion(lines.path, entry.line, ["NULL"])]
    # Also delete the blank lines on one side of the entry.
    if entry is entries[-1] or (lines[entry.line - 1] and entry is not entries[0]):
        return lines.delete(max(line for line in range(entry.line) if not line or lines[line]) + 1, own[-1])
    return lines.delete(entry.line, next((line for line in rest if lines[line]), rest.stop) - 1)


def leaves_text(lines: Lines, node: Node, entry: Entry) -> bool:
    """Return whether text that follows an entry would stay behind if the entry were removed."""
    return any(lines[line] for line in _extent(lines, node, entry)[1])


def put_summary(lines: Lines, entry: Entry, old: Text | None, new: Text | None) -> list[Edit]:
    """Update a summary that is a copy of the `old` description on a line of its own."""
    copy = entry.summary
    if not copy or _summary(old) != [copy.text] or lines[copy.line].strip() != copy.text:
        return []
    indent = lines[copy.line].removesuffix(copy.text)
    return [
        *lines.delete(copy.line, copy.line),
        Insertion(lines.path, copy.line, [indent + each for each in _summary(new)]),
    ]


def add_entries(lines: Lines, node: Node, listings: Mapping[str, Sequence[Listing]]) -> list[Edit]:
    """Add entries. `listings` is by section, and a section that the index lacks is created."""
    level = next((node.parts[name].level for name in (*KINDS, "relations") if name in node.parts), 2)
    has_relations = bool(node.parts.keys() & {"relations", "related", "sub"})
    edits: list[Edit] = []
    # New sections come last, because one may begin exactly where the entries of another end.
    for section in sorted(listings, key=lambda name: (name not in node.parts, ENTRY_SECTIONS.index(name))):
        part = node.parts.get(section)
        # The index of unassigned items has its entries directly under its title.
        if part or "any" in node.entries:
            new, is_list = _entry_lines(lines, node, section, part.level if part else 2, listings[section])
            edits += lines.append(part.span if part and part.span else lines.everything, new, gap=not is_list)
            continue
        section_level = level if section in KINDS or level == BARE else level + 1
        new = [heading(section_level, spell(INDEX_SECTIONS[section], "en")), ""]
        new += _entry_lines(lines, node, section, section_level, listings[section])[0]
        if section not in KINDS and not has_relations:
            # The format writes only this one heading in Chinese.
            new = [heading(level, spell(INDEX_SECTIONS["relations"], node.language)), "", *new]
            has_relations = True
        following = ENTRY_SECTIONS[ENTRY_SECTIONS.index(section) + 1 :]
        later = [node.parts[name].line for name in following if name in node.parts]
        edits += (
            [Insertion(node.path, min(later), [*new, ""])] if later else lines.append(lines.everything, new)
        )
    return edits


def _entry_lines(
    lines: Lines, node: Node, section: str, level: int, listings: Sequence[Listing]
) -> tuple[list[str], bool]:
    """Return the new lines for a section at this level, and whether they continue a list or a table."""
    similar_sections = (*KINDS, "any") if section in KINDS else ("sub", "related")
    example = next(
        (entry for name in (section, *similar_sections) for entry in node.entries.get(name, ())), None
    )
    # What an entry begins with: the marks of a heading, a bullet, or the start of a table row.
    opening = heading(level, "", 1)
    if example and node.entries[section]:
        opening = f"{match[1]} " if (match := _OPENING.match(lines[example.line])) else ""
    linked = level != BARE or bool(example and example.target)
    new: list[str] = []
    for each in listings:
        link = f"[{_link_label(each.title)}]({link_target(node.path, each.path)})" if linked else each.title
        above, below = each.old_lines or (_summary(each.summary), [])
        body = above + ([_status_line(example, each.status, section)] if each.status else []) + below
        if opening == "| ":
            new.append(
                _table_row(
                    lines, example, link, each.status and _status_word(example, each.status, section), above
                )
            )
        elif opening[:1] in ("-", "*", "+"):
            new += [opening + link, *(f"  {line}" for line in body)]
        else:
            if new:
                new.append("")
            new += [opening + link, "", *body] if body else [opening + link]
    return new, opening[:1] in ("-", "*", "+", "|")


def _table_row(lines: Lines, example: Entry | None, link: str, status: str | None, summary: list[str]) -> str:
    """Return a row with as many cells as the `example` row, and with the link and the status in the same columns."""
    cells = re.split(r"(?<!\\)\|", lines[example.line].strip("| ")) if example else ["]("]
    old = example.fields[0].value if example and example.fields else None
    new = [
        link.replace("|", "\\|") if "](" in cell else (status or "") if cell.strip() == old else ""
        for cell in cells
    ]
    if summary and "" in new:
        new[len(new) - new[::-1].index("") - 1] = " ".join(summary).replace("|", "\\|")
    return f"| {' | '.join(new if any('](' in cell for cell in cells) else [link])} |"


def _status_line(example: Entry | None, status: str, kind: str) -> str:
    name = example.fields[0].name if example and example.fields else "Status"
    return name + ("：" if has_han(name) else ": ") + _status_word(example, status, kind)


def _status_word(example: Entry | None, status: str, kind: str) -> str:
    return status_word(
        status, kind, "zh" if example and example.fields and has_han(example.fields[0].value) else "en"
    )


def _summary(text: Text | None) -> list[str]:
    """Return the first line of a description, if it is plain prose that means the same in an index."""
    first = text.text.partition("\n")[0] if text else ""
    is_prose = first[:1].isalpha() and "](" not in first
    looks_like_entry = split_title(first)[0] or STATUS_LABEL.match(first)
    return [shorten(first, 200)] if is_prose and not looks_like_entry else []


def retitle(lines: Lines, entry: Entry, listed: Item | Node) -> list[Edit]:
    """Give an entry the current title of what it lists."""
    if entry.span is None:
        return []
    line, start, _, end = entry.span
    title = written_title(listed.title) if isinstance(listed, Item) else listed.title
    old = split_title(entry.title, listed.id)[1] if isinstance(listed, Item) else entry.title
    if title == listed.title and (found := lines[line].rfind(old, start, end)) >= 0:
        start, end = found, found + len(old)
    elif isinstance(listed, Item) and old != entry.title and listed.id not in lines[line][:start]:
        title = f"{listed.id} {title}"
    return [lines.replace(Span(line, start, line, end), _link_label(title) if entry.target else title)]


def link_target(index: str, path: str) -> str:
    """Return the target of a link from an index to a path."""
    # Both paths get extra folders above them, so that a path that leaves the tree keeps its `../` steps.
    padding = "/x" * path.count("../")
    relative = posixpath.relpath(f"{padding}/{path}", f"{padding}/{names.parent(index)}")
    return re.sub(r"[ ()<>%#?\[\]\\\"`]", lambda match: f"%{ord(match[0]):02X}", relative)


def _link_label(title: str) -> str:
    """Return a title as the label of a link. Brackets are escaped only if they would not read back as they are."""
    if title.endswith("\\"):
        title += " "
    return (
        title
        if LINK.fullmatch(f"[{title}](x)") and "](" not in title and "\\]" not in title
        else re.sub(r"[\[\]]", r"\\\g<0>", title)
    )
