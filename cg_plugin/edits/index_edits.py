"""Add entries to an index, or retitle one, in the style of the entries that it already has."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from cg_plugin.edits.lines import Edit, Insertion, Lines, heading
from cg_plugin.markdown.link_syntax import LINK, LINK_DEFINITION, is_relative
from cg_plugin.model import KINDS, Entry, Item, Node, Span, Text
from cg_plugin.parse.entry_status import STATUS_LABEL
from cg_plugin.parse.header import split_title
from cg_plugin.parse.index import ENTRY_SECTIONS
from cg_plugin.parse.outline import BARE, is_rule
from cg_plugin.sources import names
from cg_plugin.sources.files import link_candidates
from cg_plugin.text import has_han, shorten
from cg_plugin.vocabulary import INDEX_SECTIONS, spell, status_word

_OPENING = re.compile(r" *(#+|[-*+|])\s")


class Listing(NamedTuple):
    title: str
    path: str
    summary: Text | None
    status: str | None = None
    # What an entry elsewhere said above and below its status, which takes the summary's place.
    said: tuple[list[str], list[str]] | None = None


def listing(listed: Item | Node) -> Listing:
    if isinstance(listed, Node):
        return Listing(listed.title, listed.path, listed.description)
    return Listing(f"{listed.id} {listed.title}".strip(), listed.path, listed.description, listed.status)


def carried(item: Item, path: str, entries: Sequence[tuple[Lines, Node, Entry]], index: str) -> Listing:
    """For an item that moves to this index: with all that its old entries said."""
    above: list[str] = []
    below: list[str] = []
    for lines, node, entry in entries:
        own, rest = _extent(lines, node, entry)
        left, rebase = {lines[line].strip() for line in rest} - {""}, partial(_rebased, entry.path, index)
        said = entry.summary.text.split("\n") if entry.summary else []
        above += (
            LINK.sub(rebase, "\n".join(each for each in said if each.strip() not in left))
            .strip()
            .splitlines()
        )
        fields = (each for each in entry.fields if each.key != "status" and each.line in own)
        below += (f"{each.name}: {LINK.sub(rebase, each.value)}" for each in fields)
    return listing(item)._replace(path=path, said=(above, below) if entries else None)


def _rebased(old: str, new: str, link: re.Match[str]) -> str:
    target = re.split(r'[#?]| "', link[3] or link[5] or "")[0]
    if not is_relative(target) or target[0] == "/":
        return link[0]
    start, _, end = link[0].rpartition(target)
    return start + link_target(new, next(link_candidates(old, target))) + end


def _extent(lines: Lines, node: Node, entry: Entry) -> tuple[range, range]:
    """Its own lines, and those after them that are the index's: a footer, the label of a group, a rule."""
    section, entries = next((name, each) for name, each in node.entries.items() if entry in each)
    span = node.parts[section].span if section in node.parts else lines.everything
    end = min([each.line for each in entries if each.line > entry.line] or [span.end_line if span else 0])
    # A heading's summary has paragraphs, up to its status.
    closing = next((each.line for each in entry.fields), end) if lines[entry.line][:1] not in "-*+|" else 0
    last = entry.line
    for line in (line for line in range(entry.line + 1, end) if lines[line]):
        is_loose = line > closing and not lines[line - 1] and lines[line][0] != " "
        if (
            is_loose
            or is_rule(lines[line])
            or LINK_DEFINITION.match(lines[line])
            or lines[line][:4] == "<!--"
        ):
            break
        last = line
    return range(entry.line, last + 1), range(last + 1, end)


def remove_entry(lines: Lines, node: Node, entry: Entry) -> list[Edit]:
    """A section that is left with none says NULL."""
    entries = next(each for each in node.entries.values() if entry in each)
    own, rest = _extent(lines, node, entry)
    if lines[entry.line].startswith("|"):
        return lines.delete(entry.line, entry.line)
    if len(entries) == 1:
        return [*lines.delete(entry.line, own[-1]), Insertion(lines.path, entry.line, ["NULL"])]
    # The blank lines on one side go with it.
    if entry is entries[-1] or (lines[entry.line - 1] and entry is not entries[0]):
        return lines.delete(max(line for line in range(entry.line) if not line or lines[line]) + 1, own[-1])
    return lines.delete(entry.line, next((line for line in rest if lines[line]), rest.stop) - 1)


def leaves_text(lines: Lines, node: Node, entry: Entry) -> bool:
    return any(lines[line] for line in _extent(lines, node, entry)[1])


def put_summary(lines: Lines, entry: Entry, old: Text | None, new: Text | None) -> list[Edit]:
    """Where it is a copy of the description, on a line of its own."""
    copy = entry.summary
    if not copy or _summary(old) != [copy.text] or lines[copy.line].strip() != copy.text:
        return []
    indent = lines[copy.line].removesuffix(copy.text)
    return [
        *lines.delete(copy.line, copy.line),
        Insertion(lines.path, copy.line, [indent + each for each in _summary(new)]),
    ]


def add_entries(lines: Lines, node: Node, listings: Mapping[str, Sequence[Listing]]) -> list[Edit]:
    """`listings` is by section. One that the index lacks gets its heading."""
    level = next((node.parts[name].level for name in (*KINDS, "relations") if name in node.parts), 2)
    has_relations = bool(node.parts.keys() & {"relations", "related", "sub"})
    edits: list[Edit] = []
    # New sections last: they may begin just where another one's entries end.
    for section in sorted(listings, key=lambda name: (name not in node.parts, ENTRY_SECTIONS.index(name))):
        part = node.parts.get(section)
        # The index of unassigned items has its entries straight under its title.
        if part or "any" in node.entries:
            new, is_list = _entry_lines(lines, node, section, part.level if part else 2, listings[section])
            edits += lines.append(part.span if part and part.span else lines.everything, new, gap=not is_list)
            continue
        own = level if section in KINDS or level == BARE else level + 1
        new = [heading(own, spell(INDEX_SECTIONS[section], "en")), ""]
        new += _entry_lines(lines, node, section, own, listings[section])[0]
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
    """The new lines under a heading of this level, and whether they are part of a list or a table."""
    kin = (*KINDS, "any") if section in KINDS else ("sub", "related")
    model = next((entry for name in (section, *kin) for entry in node.entries.get(name, ())), None)
    opening = heading(level, "", 1)
    if model and node.entries[section]:
        opening = f"{match[1]} " if (match := _OPENING.match(lines[model.line])) else ""
    linked = level != BARE or bool(model and model.target)
    new: list[str] = []
    for each in listings:
        link = f"[{_link_label(each.title)}]({link_target(node.path, each.path)})" if linked else each.title
        above, below = each.said or (_summary(each.summary), [])
        body = above + ([_status_line(model, each.status, section)] if each.status else []) + below
        if opening == "| ":
            new.append(
                _row(lines, model, link, each.status and _status_word(model, each.status, section), above)
            )
        elif opening[:1] in ("-", "*", "+"):
            new += [opening + link, *(f"  {line}" for line in body)]
        else:
            new += [*[""] * bool(new), opening + link, *[""] * bool(body), *body]
    return new, opening[:1] in ("-", "*", "+", "|")


def _row(lines: Lines, model: Entry | None, link: str, status: str | None, said: list[str]) -> str:
    """With as many cells as its table has, and the status in its own."""
    cells = re.split(r"(?<!\\)\|", lines[model.line].strip("| ")) if model else ["]("]
    old = model.fields[0].value if model and model.fields else None
    new = [
        link.replace("|", "\\|") if "](" in cell else (status or "") * (cell.strip() == old) for cell in cells
    ]
    if said and "" in new:
        new[len(new) - new[::-1].index("") - 1] = " ".join(said).replace("|", "\\|")
    return f"| {' | '.join(new if any('](' in cell for cell in cells) else [link])} |"


def _status_line(model: Entry | None, status: str, kind: str) -> str:
    name = model.fields[0].name if model and model.fields else "Status"
    return name + ("：" if has_han(name) else ": ") + _status_word(model, status, kind)


def _status_word(model: Entry | None, status: str, kind: str) -> str:
    return status_word(
        status, kind, "zh" if model and model.fields and has_han(model.fields[0].value) else "en"
    )


def _summary(text: Text | None) -> list[str]:
    """The first line, if it is plain prose that means the same in an index."""
    first = text.text.partition("\n")[0] if text else ""
    return (
        [shorten(first, 200)]
        if first[:1].isalpha()
        and "](" not in first
        and not split_title(first)[0]
        and not STATUS_LABEL.match(first)
        else []
    )


def retitle(lines: Lines, entry: Entry, listed: Item | Node) -> list[Edit]:
    if entry.span is None:
        return []
    line, start, _, end = entry.span
    title = listed.title
    old = split_title(entry.title, listed.id)[1] if isinstance(listed, Item) else entry.title
    if (found := lines[line].rfind(old, start, end)) >= 0:
        start, end = found, found + len(old)
    elif isinstance(listed, Item) and old != entry.title and listed.id not in lines[line][:start]:
        title = f"{listed.id} {title}"
    return [lines.replace(Span(line, start, line, end), _link_label(title) if entry.target else title)]


def link_target(index: str, path: str) -> str:
    # One that leaves the tree climbs from wherever its file is.
    deep = "/x" * path.count("../")
    relative = posixpath.relpath(f"{deep}/{path}", f"{deep}/{names.parent(index)}")
    return re.sub(r"[ ()<>%#?\[\]\\\"`]", lambda match: f"%{ord(match[0]):02X}", relative)


def _link_label(title: str) -> str:
    """Brackets need no escape where they pair up."""
    title += " " * title.endswith("\\")
    return (
        title
        if LINK.fullmatch(f"[{title}](x)") and "](" not in title
        else re.sub(r"[\[\]]", r"\\\g<0>", title)
    )
