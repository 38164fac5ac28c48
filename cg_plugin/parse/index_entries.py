"""Read the entries in one section of an index: where each begins, and its title, link and summary."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cg_plugin.markdown.escapes import without_escapes
from cg_plugin.markdown.link_syntax import LINK, LINK_DEFINITION, as_label, is_relative
from cg_plugin.model import Entry, Field, Text
from cg_plugin.parse.entry_status import STATUS_LABEL, read_entry_fields, unread_status
from cg_plugin.parse.excerpt import BARE, BULLET, LITERAL, Excerpt, Heading, block_ends, dedented
from cg_plugin.parse.problems import Problems
from cg_plugin.parse.title import split_title
from cg_plugin.text import collapse_whitespace
from cg_plugin.vocabulary import EMPTY, fold

# The marker of a list item or of a table row, and the start of bold text.
_OPENING = re.compile(rf"(?:{BULLET}(?:\[[ xX]\] )?|\| ?)?(?:\*\*)?")
# Context Guard's writer does not escape a title, so the brackets in it need not balance.
_UNBALANCED_LINK = re.compile(r"()\[(.{0,2000})\]\((?:<([^<>]{1,2000})>()|([^\[\]]{1,2000}))\)$")
_REFERENCE_LINK = re.compile(r"\[([^\[\]]{1,600}+)\](?:\[([^\[\]]{0,100}+)\])?(?![(\[])")
# Symbols and tags before a title, as in `✅ [P0] `.
_DECORATION = re.compile(r"(?:[^\w\[]|\[[^\[\]]{1,12}\](?![(\[]))*+")
_RECORD_PATH = re.compile(r"(?i)(?:bugs|todos|ideas)[/\\][^/\\]+$|(?:^|/)[BTI][\d-][^/]*$")
_STATUS_LINE_STARTS = ("Status", "状态")
_MOST_TITLE_LINES = 40

# The target and the title of each link definition in the file, by label.
LinkDefinitions = Mapping[str, tuple[str, str]]


class SectionEntries(NamedTuple):
    # The text above the first entry.
    introduction: Text | None
    entries: list[Entry]
    problems: Problems


class _Head(NamedTuple):
    """The line that begins an entry, taken apart. A long title may take several lines."""

    heading: Heading
    title: str
    # The title as it is written.
    label: str
    target: str | None
    # The other words on the line.
    rest: str


class _Link(NamedTuple):
    before: str
    label: str
    target: str
    after: str


def read_entries(
    body: Excerpt, titles: Container[str] | None, definitions: LinkDefinitions
) -> SectionEntries:
    """Read a section. `titles` has the titles of all nodes if it lists nodes, and is None if it lists items."""
    heads = _HeadFinder(titles, definitions).find(body)
    lines = [head.heading.line for head in heads]
    table_headers = _table_headers(body)
    entries: list[Entry] = []
    problems: Problems = []
    for head, end in zip(heads, block_ends(lines, body.end), strict=True):
        first = body.line(head.heading.line)
        content = _without_title(body.between(first.number, end), head)
        fields: list[Field] = []
        if titles is None:
            if found := read_entry_fields(content, table_headers.get(first.number)):
                fields, content = [field.to_model(body.path) for field in found.fields], found.rest
            else:
                problems += unread_status(content)
        summary = dedented(content.text(), hanging=False)
        if summary and summary.text in EMPTY:
            summary = None
        column = first.original.find(f"[{head.label}") + 1 if head.target else 0
        # A label that is also the name of its link definition cannot be edited alone, so it gets no span.
        span = None if as_label(head.label) in definitions else first.locate(head.label, column)
        entries.append(Entry(body.path, first.number, head.title, head.target, summary, fields, span=span))
    return SectionEntries(body.before(lines[0] if lines else body.end).text(), entries, problems)


def _table_headers(body: Excerpt) -> dict[int, str]:
    """Return, for each row of a table, the first row of that table."""
    headers: dict[int, str] = {}
    for line in body.lines:
        if line.original.startswith("|"):
            headers[line.number] = headers.get(line.number - 1, line.original)
    return headers


def _without_title(entry: Excerpt, head: _Head) -> Excerpt:
    first, *more = entry.before(head.heading.end).lines
    return entry.replacing([first.rewritten(head.rest), *(line.rewritten("") for line in more)])


@dataclass(frozen=True)
class _HeadFinder:
    """Finds the lines that begin entries."""

    titles: Container[str] | None
    definitions: LinkDefinitions

    @property
    def lists_items(self) -> bool:
        return self.titles is None

    def find(self, body: Excerpt) -> list[_Head]:
        heads = self._in_headings(body)
        if not heads:
            return self._in_plain_lines(body)
        if self.lists_items:
            return sorted([*heads, *self._between_headings(body, heads)])
        return heads

    def _in_headings(self, body: Excerpt) -> list[_Head]:
        heads: list[_Head] = []
        for heading in body.headings():
            is_inside_title = heads and heading.line < heads[-1].heading.end
            if not is_inside_title and (head := self._read_head(_with_wrapped_title(body, heading))):
                heads.append(head)
        # Among linked entries, a heading with no link counts only at their level.
        levels = {head.heading.level for head in heads if head.target}
        return [head for head in heads if not levels or head.heading.level in levels]

    def _between_headings(self, body: Excerpt, heads: list[_Head]) -> Iterator[_Head]:
        """Yield the linked items that somebody added as list items or in bold, among entries that are headings.

        They count above the first entry, and after the status of an entry.
        """
        lines = [head.heading.line for head in heads]
        gaps = [body.before(lines[0])]
        for head, end in zip(heads, block_ends(lines, body.end), strict=True):
            below = body.between(head.heading.end, end).lines
            status = next((line.number for line in below if line.syntax.startswith(_STATUS_LINE_STARTS)), end)
            if any("](" in line.syntax for line in below if line.number >= status):
                gaps.append(body.between(status, end))
        for gap in gaps:
            yield from (
                head for head in self._in_plain_lines(gap) if head.target and split_title(head.title)[0]
            )

    def _in_plain_lines(self, body: Excerpt) -> list[_Head]:
        """Return the entries that are list items, table rows or lines with no markup."""
        heads, unlinked_titles = [], set()
        # Where entries end in a status, a line above that status is part of the summary even if it begins with an id.
        uses_statuses = self.lists_items and any(
            line.syntax.startswith(_STATUS_LINE_STARTS) for line in body.lines
        )
        awaits_status = False
        for line in body.lines:
            text = line.syntax
            opening = _OPENING.match(text)
            if text in ("", LITERAL) or text[0] in " \t" or not opening or LINK_DEFINITION.match(text):
                continue
            heading = Heading(line.number, BARE, text[opening.end() :], line.number + 1)
            head = self._read_head(_with_wrapped_title(body, heading), in_table=text[0] == "|")
            if (
                head
                and head.title not in unlinked_titles
                and (head.target or opening[0] or not awaits_status)
            ):
                heads.append(head)
                awaits_status = uses_statuses
                if not head.target:
                    unlinked_titles.add(head.title)
            if STATUS_LABEL.search(text[-120:]):
                awaits_status = False
        return heads

    def _read_head(self, heading: Heading, in_table: bool = False) -> _Head | None:
        """Return None if the line begins no entry."""
        link = self._first_link(heading.text)
        return self._linked_head(heading, link, in_table) if link else self._unlinked_head(heading)

    def _linked_head(self, heading: Heading, link: _Link, in_table: bool) -> _Head | None:
        decoration = _DECORATION.match(link.before)
        words = link.before[decoration.end() if decoration else 0 :].strip("* :：|")
        is_id = len(words) < 60 and split_title(words) == (words, "")
        has_markup, leads_to_record = heading.level != BARE, _RECORD_PATH.search(link.target)
        # A link after other words is usually part of a sentence.
        if words and not (is_id or in_table or (has_markup and leads_to_record)):
            return None
        if not is_relative(link.target) or (self.lists_items and not has_markup and not leads_to_record):
            return None
        title = _label_as_title(collapse_whitespace(f"{words} {link.label}" if is_id else link.label))
        before = link.before.replace(words, "", 1) if is_id else link.before
        rest = link.after.removeprefix("**").removeprefix("~~").strip(" \t|:：–—").removeprefix("- ")
        if fold(before):
            rest = f"{before.strip(' |')} {rest}".strip()
        return _Head(heading, title, link.label, link.target, rest)

    def _unlinked_head(self, heading: Heading) -> _Head | None:
        """Recognise a node by its title, or an item by its id."""
        label, rest = heading.text[:2000].strip("*"), ""
        if self.titles is not None:
            title = collapse_whitespace(label)
            return _Head(heading, title, label, None, "") if title in self.titles else None
        if heading.level == BARE:
            # A formatter may have joined the entry's status to its title.
            if status := STATUS_LABEL.search(label, 1):
                label, rest = label[: status.start()].rstrip(" (（"), label[status.start() :]
        elif not heading.text.startswith("[") and (decoration := _DECORATION.match(heading.text)):
            label = heading.text[decoration.end() : 2000].strip("*")
        title = collapse_whitespace(label)
        return _Head(heading, title, label, None, rest) if split_title(title)[0] else None

    def _first_link(self, line: str) -> _Link | None:
        start = line.find("[")
        if "](" in line and start >= 0:
            decoration = _DECORATION.match(line, start)
            link = (
                LINK.match(line, start)
                or (decoration and LINK.match(line, decoration.end()))
                or _UNBALANCED_LINK.match(line, start)
            )
            if link:
                target = (link[3] or link[5] or "").split(' "')[0].strip()
                return _Link(line[: link.start()], link[2], target, line[link.end() :])
        for match in _REFERENCE_LINK.finditer(line):
            if definition := self.definitions.get(as_label(match[2] or match[1])):
                return _Link(line[: match.start()], match[1], definition[0], line[match.end() :])
        return None


def _label_as_title(label: str) -> str:
    """Remove the escapes from a link's label. If every bracket in it has a backslash, the link needed those."""
    if not re.search(r"(?<!\\)[\[\]]", label) and without_escapes(label) == label:
        return re.sub(r"\\(?=[\[\]])", "", label)
    return without_escapes(label)


def _with_wrapped_title(body: Excerpt, heading: Heading) -> Heading:
    """If a heading opens a link and does not close it, extend the heading down to the link's target."""
    if "](" in heading.text or heading.text.count("[") <= heading.text.count("]"):
        return heading
    words = [heading.text]
    for line in body.between(heading.end, heading.end + _MOST_TITLE_LINES).lines:
        words.append(line.text.strip())
        if "](" in line.syntax:
            is_another_entry = line.syntax[0] in "#-*" and line.syntax.count("[") >= line.syntax.count("]")
            if is_another_entry:
                break
            return heading._replace(text=" ".join(filter(None, words)), end=line.number + 1)
    return heading
