"""The list entries by which a section speaks of each attempt, such as `- A1 / Human: text`."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.model import Text
from cg_plugin.parse.attempt_headings import ATTEMPT_NAME, dressed_attempt
from cg_plugin.parse.blocks import Block, Region
from cg_plugin.parse.fields import BULLET, read_verdict
from cg_plugin.parse.outline import Outline
from cg_plugin.sources import limits
from cg_plugin.sources.names import stem
from cg_plugin.text import shorten

_ENTRY = re.compile(rf"([ \t]*+)({BULLET}(?:\[[ xX]\] )?)?(\*\*|__|`)?(\[)?[*`]{{0,2}}{ATTEMPT_NAME}")
_MORE = re.compile(r" ?(?:[,，、&+]|and) ?[Aa](\d{1,6})(?![A-Za-z\d])")
_QUALIFIER = re.compile(
    r" ?(?:[/／|] ?((?:[^:：\d]|\d\d?:\d\d(?::\d\d)?|\d){1,60}?)|[(（]([^()（）]{1,60})[)）])"
    r"(?:\*\*|__|`)? ?(?:[:：]|$| [-–—] )"
)
_SEPARATOR = re.compile(r" ?(?:[:：]|[-–—]{1,2} |$)")
# The two forms that nearly every entry has, in one step.
_USUAL_ENTRY = re.compile(r"- (?:A(\d{1,6})(?: / (\w{1,40}))?|\[A(\d{1,6})\]\(([\w./-]{1,200})\))(?:[:：]|$)")
_LIST_ITEM = re.compile(BULLET)

_VERDICT_FIRST = re.compile(r"(?: ?[-–—=→]{1,2}>? ?| )([^:：]{1,60}?)(?:\*\*)?(?:[:：](?:\*\*)?|$| [-–—] )")
_STRUCK = re.compile(r"~~[^~]*+(?:~~)?\s*+")
_BRACKETED = re.compile(r" ?[(（\[【]([^()（）\[\]]{1,40})[)）\]】]")
_NEXT_ENTRY = re.compile(r"(?<=[.。!！?？)）])\s*+(?=\[?A\d)")


def opens_entry(line: str) -> bool:
    match = _ENTRY.match(line)
    return match is not None and bool(match[2])


def attempt_entries(outline: Outline, region: Region, known: Container[int]) -> list[Block]:
    """The `- A1 / Human: text` entries of a section. A list item about no attempt gets the number -1."""
    marks = outline.marks
    found: list[Block] = []
    bulleted = in_list = False
    for at in range(region.heading.end, region.end):
        line = marks[at]
        if not line:
            continue
        if ":" not in line and "：" not in line:
            line = _unwrap(outline, at, region.end)
        if usual := _USUAL_ENTRY.match(line):
            rest = line[usual.end() :].strip()
            found.append(Block(int(usual[1] or usual[3]), at, at, 0, rest, usual[2] or "", usual[4]))
            bulleted, in_list = True, rest[:2] in ("- ", "* ", "+ ")
            continue
        match = _ENTRY.match(line)
        entries = _entry(match, at, known, bulleted) if match else _dressed(outline, at, known, bulleted)
        if entries:
            found += entries
            bulleted = bulleted or bool(_LIST_ITEM.match(line.lstrip()))
            in_list = bool(_LIST_ITEM.match(entries[0].first or ""))
        elif bulleted and not in_list and line[:2] in ("- ", "* ", "+ ") and found[-1].number >= 0:
            found.append(Block(-1, at, at, 0, line))
    end = following = region.end
    for block in reversed(found):
        if block.at != following:
            end, following = following, block.at
        block.end = block.end or end
    return found


def _unwrap(outline: Outline, at: int, end: int) -> str:
    """A formatter may break `- A1 / Agent B: text` at any space. Returns the line, with its label whole again."""
    marks, line = outline.marks, outline.marks[at]
    name = _ENTRY.match(line)
    for below in range(at + 1, min(at + 4, end)) if name and not name[4] else ():
        if not marks[below] or _LIST_ITEM.match(marks[below]):
            break
        line = f"{line} {marks[below].strip()}"
        if name and (label := _QUALIFIER.match(line, name.end())) and label[0][-1] in ":：":
            outline.blank(at + 1, below + 1)
            marks[at] = outline.lines[at] = line
            break
    return marks[at]


def _dressed(outline: Outline, at: int, known: Container[int], bulleted: bool) -> list[Block] | None:
    """An entry with a date or a mark before its attempt, or another name for it. What stood before is kept."""
    line = outline.marks[at]
    bullet = _LIST_ITEM.match(line)
    words = line[bullet.end() if bullet else 0 :]
    struck = _STRUCK.match(words)
    rest = words[struck.end() if struck else 0 :]
    found = dressed_attempt(rest, stem(outline.path)) if bullet or not bulleted else None
    if not found or found[1] not in known or line[0] in " \t>#":
        return None
    before, number, rest = found
    match = _ENTRY.match(f"{'- ' * bool(bullet)}A{number}{rest}")
    entries = _entry(match, at, known, bulleted) if match else None
    before = struck[0].strip() if struck else before.strip(" []():：-–—|")
    return entries and [
        replace(each, words=" / ".join(filter(None, (each.words, before)))) for each in entries
    ]


def run_together(block: Block, text: Text, known: Container[int]) -> Iterator[tuple[Block, Text]]:
    """Entries with no bullet are one paragraph to a formatter. Each begins again where a sentence has ended."""
    flat, start = text.text.replace("\n", " "), 0
    for gap in _NEXT_ENTRY.finditer(flat):
        match = _ENTRY.match(flat[gap.end() :])
        line = text.line + text.text.count("\n", 0, gap.end())
        entries = _entry(match, line - 1, known, False) if match and gap.end() >= start else None
        if entries and entries[0].number in known:
            yield block, Text(text.path, max(block.at + 1, text.line), text.text[start : gap.start()])
            block, start = entries[0], len(flat) - len(entries[0].first or "")
    yield block, Text(text.path, max(block.at + 1, text.line), text.text[start:]) if start else text


def _entry(match: re.Match[str], at: int, known: Container[int], bulleted: bool) -> list[Block] | None:
    indent, bullet, bold, bracket, digits = match.groups()
    line, position = match.string, match.end()
    numbers, words, target = [int(digits)], "", None
    if bulleted and (indent if not bullet else len(indent) > 1 and numbers[0] not in known):
        return None
    if bracket:
        link = LINK.match(line, match.start(4))
        if not link:
            return None
        target, position = (link[3] or link[5] or "").split(' "')[0].strip(), link.end()
        words = link[2].partition(digits)[2].strip(" */`")
    while line[position : position + 1] not in ":：" and (more := _MORE.match(line, position)):
        numbers.append(int(more[1]))
        position = more.end()
    if bold and line.startswith(bold, position):
        position, bold = position + len(bold), None
    if label := _qualifier(line, position):
        words, position = label[0] or words, label[1]
    elif not bracket and not (bullet and numbers[0] in known):
        return None
    if bulleted and not bullet and numbers[0] not in known:
        return None
    rest = line[position:].removeprefix(bold or "").strip()
    # Past the limit, an attempt gets only the start of the entry's first line.
    return [
        Block(number, at, at, 0, rest, words, target)
        if copies < limits.COPIES
        else Block(number, at, at, at + 1, shorten(rest), words, target)
        for copies, number in enumerate(numbers)
    ]


def _qualifier(line: str, position: int) -> tuple[str, int] | None:
    """What stands between an entry's attempt and its text, and where that text begins."""
    for pattern in (_VERDICT_FIRST, _SEPARATOR, _QUALIFIER, _BRACKETED):
        if match := pattern.match(line, position):
            words = next(filter(None, match.groups()), "").strip(" *`")
            # These two are as likely to be prose, unless they hold a verdict and nothing else.
            if pattern not in (_VERDICT_FIRST, _BRACKETED) or (
                read_verdict(words)[0] and words[0] not in "/／|(（"
            ):
                return words, match.end()
    return None
