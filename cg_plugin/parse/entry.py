"""The entries of an index's section: where each begins, and its title, link and summary."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from cg_plugin.markdown.link_syntax import LINK, LINK_DEFINITION, as_label, is_relative
from cg_plugin.model import Entry, Text
from cg_plugin.parse.code_index import dedent
from cg_plugin.parse.entry_status import STATUS_LABEL, take_fields
from cg_plugin.parse.fields import BULLET, Problems
from cg_plugin.parse.header import split_title
from cg_plugin.parse.outline import BARE, CODE, Heading, Outline
from cg_plugin.parse.prose import definitions_of, may_define
from cg_plugin.text import unescape
from cg_plugin.vocabulary import EMPTY, fold

_OPENING = re.compile(rf"(?:{BULLET}(?:\[[ xX]\] )?|\| ?)?(?:\*\*)?")
# The writer does not escape a title, so its brackets need not balance.
_LOOSE_LINK = re.compile(r"()\[(.{0,2000})\]\((?:<([^<>]{1,2000})>()|([^\[\]]{1,2000}))\)$")
_BY_REFERENCE = re.compile(r"\[([^\[\]]{1,600}+)\](?:\[([^\[\]]{0,100}+)\])?(?![(\[])")
# Marks and tags, as in `✅ [P0] `.
_DECORATION = re.compile(r"(?:[^\w\[]|\[[^\[\]]{1,12}\](?![(\[]))*+")
_RECORD = re.compile(r"(?i)(?:bugs|todos|ideas)[/\\][^/\\]+$|(?:^|/)[BTI][\d-][^/]*$")
_TITLE_LINES = 40


class Head(NamedTuple):
    """How an entry begins. `label` is its title as it is written, and `rest` the other words on its line."""

    title: str
    label: str
    target: str | None
    rest: str


class EntryReader:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.problems: Problems = []
        self._definitions = definitions_of(outline.source).links if may_define(outline.source) else {}

    def read(self, start: int, end: int, titles: Container[str] | None) -> tuple[Text | None, list[Entry]]:
        """The text before the first entry, and the entries. `titles` is None where items are listed."""
        heads = self._headed(start, end, titles)
        heads = (
            sorted([*heads, *self._among_headed(heads, start, end)]) if heads and titles is None else heads
        )
        heads = heads or self._unheaded(start, end, titles)
        ends = [heading.at for heading, _ in heads[1:]] + [end]
        found = [self._entry(*head, stop, titles is None) for head, stop in zip(heads, ends, strict=False)]
        return self.outline.text(start, heads[0][0].at if heads else end), found

    def _headed(self, start: int, end: int, titles: Container[str] | None) -> list[tuple[Heading, Head]]:
        heads: list[tuple[Heading, Head]] = []
        for heading in self.outline.headings_between(start, end):
            if not heads or heads[-1][0].end <= heading.at:
                heading = self._whole(heading, end)
                heads += [(heading, head)] if (head := self._head(heading.text, titles, marked=True)) else []
        # Beside linked entries, a heading with no link needs their level.
        levels = {heading.level for heading, head in heads if head.target}
        return [(heading, head) for heading, head in heads if not levels or heading.level in levels]

    def _among_headed(
        self, heads: list[tuple[Heading, Head]], start: int, end: int
    ) -> Iterator[tuple[Heading, Head]]:
        """One that somebody added as a list's item or in bold: above the first, or after one's status."""
        above = self._unheaded(start, heads[0][0].at, None)
        yield from (each for each in above if each[1].target and split_title(each[1].title)[0])
        for (heading, _), stop in zip(heads, [*(each.at for each, _ in heads[1:]), end], strict=True):
            lines = self.outline.marks[heading.end : stop]
            ended = next(
                (at for at, line in enumerate(lines) if line.startswith(("Status", "状态"))), len(lines)
            )
            if any("](" in line for line in lines[ended:]):
                others = self._unheaded(heading.end + ended, stop, None)
                yield from (each for each in others if each[1].target and split_title(each[1].title)[0])

    def _unheaded(self, start: int, end: int, titles: Container[str] | None) -> list[tuple[Heading, Head]]:
        heads = []
        # An item's entry ends at its Status line: until then a line that begins with an id is its summary.
        marks = self.outline.marks
        statuses = titles is None and any(line.startswith(("Status", "状态")) for line in marks[start:end])
        closed, seen = True, set()
        for at in range(start, end):
            line = marks[at]
            opening = _OPENING.match(line)
            if not line or line == CODE or line[0] in " \t" or not opening or LINK_DEFINITION.match(line):
                continue
            heading = self._whole(Heading(at, BARE, line[opening.end() :], at + 1), end)
            head = self._head(heading.text, titles, marked=False, in_table=line[0] == "|")
            if head and head.title not in seen and (closed or head.target or opening.end() or not statuses):
                heads.append((heading, head))
                closed = False
                seen.update([] if head.target else [head.title])
            closed = closed or STATUS_LABEL.search(line[-120:]) is not None
        return heads

    def _whole(self, heading: Heading, end: int) -> Heading:
        """With the further lines of a title that has several, up to its link's target."""
        if "](" in heading.text or heading.text.count("[") <= heading.text.count("]"):
            return heading
        for at in range(heading.end, min(end, heading.end + _TITLE_LINES)):
            line = self.outline.marks[at]
            if "](" in line:
                if line[0] in "#-*" and line.count("[") >= line.count("]"):
                    break
                words = " ".join(
                    filter(None, [heading.text, *map(str.strip, self.outline.lines[heading.end : at + 1])])
                )
                return heading._replace(text=words, end=at + 1)
        return heading

    def _head(
        self, line: str, titles: Container[str] | None, marked: bool, in_table: bool = False
    ) -> Head | None:
        """None if the line opens no entry."""
        if found := self._link(line):
            before, label, target, rest = found
            decoration = _DECORATION.match(before)
            words = before[decoration.end() if decoration else 0 :].strip("* :：|")
            is_id, names_record = (
                len(words) < 60 and split_title(words) == (words, ""),
                _RECORD.search(target),
            )
            fits = not words or is_id or in_table or (marked and names_record)
            if not fits or not is_relative(target) or not (marked or titles is not None or names_record):
                return None
            title = unescape(" ".join(f"{words if is_id else ''} {label}".split()))
            before = before.replace(words, "", 1) if is_id else before
            rest = rest.removeprefix("**").removeprefix("~~").strip(" \t|:：–—").removeprefix("- ")
            return Head(
                title, label, target, f"{before.strip(' |')} {rest}".strip() if fold(before) else rest
            )
        decoration = _DECORATION.match(line) if titles is None and line[:1] != "[" else None
        label = line[decoration.end() if decoration and marked else 0 : 2000].strip("*")
        # A formatter may have run the entry's status into its title.
        status = STATUS_LABEL.search(label, 1) if titles is None and not marked else None
        label, rest = (
            (label[: status.start()].rstrip(" (（"), label[status.start() :]) if status else (label, "")
        )
        words = " ".join(label.split())
        is_entry = split_title(words)[0] if titles is None else words in titles
        return Head(words, label, None, rest) if is_entry else None

    def _link(self, line: str) -> tuple[str, str, str, str] | None:
        """What stands before the line's first link, its label, its target, and what stands after."""
        start = line.find("[")
        if "](" in line and start >= 0:
            link = LINK.match(line, start)
            decoration = _DECORATION.match(line, start)
            link = link or (decoration and LINK.match(line, decoration.end()))
            if link := link or _LOOSE_LINK.match(line, start):
                target = (link[3] or link[5] or "").split(' "')[0].strip()
                return line[: link.start()], link[2], target, line[link.end() :]
        for match in _BY_REFERENCE.finditer(line) if self._definitions else ():
            if defined := self._definitions.get(as_label(match[2] or match[1])):
                return line[: match.start()], match[1], defined[0], line[match.end() :]
        return None

    def _entry(self, heading: Heading, head: Head, end: int, is_item: bool) -> Entry:
        outline, at = self.outline, heading.at
        outline.lines[at : heading.end] = [head.rest, *[""] * (heading.end - at - 1)]
        fields = take_fields(outline, at, end, self.problems) if is_item else []
        summary = outline.text(at, end)
        if summary:
            summary.text = dedent(summary.text, False)
        summary = None if summary and summary.text in EMPTY else summary
        column = outline.written[at].find(f"[{head.label}") + 1 if head.target else 0
        # A label that names its own definition cannot be changed alone.
        is_own_key = as_label(head.label) in self._definitions
        span = None if is_own_key else outline.locate(head.label, at, column)
        return Entry(outline.path, at + 1, head.title, head.target, summary, fields, span=span)
