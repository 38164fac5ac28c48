"""Find the list entries, such as `- A1 / Human: text`, that divide a section by attempt.

Many forms of entry could also be prose. They count only if their attempt is in `known`, which has the
attempts that other sections establish.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from cg_plugin.files.names import stem
from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.model import Text
from cg_plugin.parse.attempt_headings import ATTEMPT_NAME, read_decorated_name
from cg_plugin.parse.excerpt import BULLET, PLAIN_BULLETS, Excerpt, Line
from cg_plugin.parse.values import read_verdict

# The forms that the format's own writers use: `- A1:`, `- A1 / Human:` and `- [A1](tests/B1-A1.md):`.
_STANDARD_ENTRY = re.compile(
    r"- (?:A(\d{1,6})(?: / (\w{1,40}))?|\[A(\d{1,6})\]\(([\w./-]{1,200})\))(?:[:：]|$)"
)
_ENTRY = re.compile(rf"([ \t]*+)({BULLET}(?:\[[ xX]\] )?)?(\*\*|__|`)?(\[)?[*`]{{0,2}}{ATTEMPT_NAME}")
_LIST_ITEM = re.compile(BULLET)
_ANOTHER_ATTEMPT = re.compile(r" ?(?:[,，、&+]|and) ?[Aa](\d{1,6})(?![A-Za-z\d])")

# What may stand between an entry's attempt and its text: `:`, ` / Human:`, ` - Refuted:` or ` (Refuted)`.
_SEPARATOR = re.compile(r" ?(?:[:：]|[-–—]{1,2} |$)")
_QUALIFIER = re.compile(
    r" ?(?:[/／|] ?((?:[^:：\d]|\d\d?:\d\d(?::\d\d)?|\d){1,60}?)|[(（]([^()（）]{1,60})[)）])"
    r"(?:\*\*|__|`)? ?(?:[:：]|$| [-–—] )"
)
_VERDICT = re.compile(r"(?: ?[-–—=→]{1,2}>? ?| )([^:：]{1,60}?)(?:\*\*)?(?:[:：](?:\*\*)?|$| [-–—] )")
_BRACKETED_VERDICT = re.compile(r" ?[(（\[【]([^()（）\[\]]{1,40})[)）\]】]")

_STRUCK_OUT = re.compile(r"~~[^~]*+(?:~~)?\s*+")
_ENTRY_AFTER_SENTENCE = re.compile(r"(?<=[.。!！?？)）])\s*+(?=\[?A\d)")
# A wrapped label takes at most this many lines.
_LABEL_LINES = 4


class EntryStart(NamedTuple):
    """The first line of an entry, taken apart."""

    line: int
    # The attempts that the entry is about. A list item about no attempt has none.
    numbers: tuple[int, ...]
    # The words between the attempts and the text, such as a verdict or an actor.
    qualifier: str
    # Where the name of the attempt links to.
    target: str | None
    # The first line of the entry's text.
    rest: str


class EntryList(NamedTuple):
    starts: tuple[EntryStart, ...]
    # The section, with each wrapped label on one line.
    body: Excerpt


def is_bulleted_entry(line: str) -> bool:
    """Return whether a line is a list item that begins with the name of an attempt."""
    match = _ENTRY.match(line)
    return match is not None and bool(match[2])


def find_entries(section: Excerpt, known: Container[int]) -> EntryList:
    """Return the entries of a section."""
    unwrapped = list(_unwrap_labels(section))
    body = section.replacing(unwrapped) if unwrapped else section
    starts: list[EntryStart] = []
    # Whether any entry so far has a bullet, and whether the text of the last entry is itself a list.
    is_bulleted = holds_list = False
    for line in body.lines:
        if not line.syntax:
            continue
        if start := _standard_entry(line):
            is_bulleted, holds_list = True, start.rest.startswith(PLAIN_BULLETS)
        elif start := _other_entry(line, stem(body.path), known, is_bulleted):
            is_bulleted = is_bulleted or bool(_LIST_ITEM.match(line.syntax.lstrip()))
            holds_list = bool(_LIST_ITEM.match(start.rest))
        elif is_bulleted and not holds_list and line.syntax.startswith(PLAIN_BULLETS) and starts[-1].numbers:
            start = EntryStart(line.number, (), "", None, line.syntax)
        else:
            continue
        starts.append(start)
    return EntryList(tuple(starts), body)


def _unwrap_labels(body: Excerpt) -> Iterator[Line]:
    """Yield the lines that restore each label, such as `- A1 / Agent B:`, that a formatter broke at a space."""
    resume = body.start
    for line in body.lines:
        if not line.syntax or line.number < resume or ":" in line.syntax or "：" in line.syntax:
            continue
        name = _ENTRY.match(line.syntax)
        if not name or name[4]:
            continue
        joined = line.syntax
        for below in body.between(line.number + 1, line.number + _LABEL_LINES).lines:
            if not below.syntax or _LIST_ITEM.match(below.syntax):
                break
            joined = f"{joined} {below.syntax.strip()}"
            if (label := _QUALIFIER.match(joined, name.end())) and label[0].endswith((":", "：")):
                resume = below.number + 1
                yield line.rewritten(joined)
                yield from (each.rewritten("") for each in body.between(line.number + 1, resume).lines)
                break


def _standard_entry(line: Line) -> EntryStart | None:
    match = _STANDARD_ENTRY.match(line.syntax)
    if not match:
        return None
    rest = line.syntax[match.end() :].strip()
    return EntryStart(line.number, (int(match[1] or match[3]),), match[2] or "", match[4], rest)


def _other_entry(line: Line, item_id: str, known: Container[int], is_bulleted: bool) -> EntryStart | None:
    if _ENTRY.match(line.syntax):
        return _read_entry(line.syntax, line.number, known, is_bulleted)
    return _decorated_entry(line, item_id, known, is_bulleted)


def _decorated_entry(line: Line, item_id: str, known: Container[int], is_bulleted: bool) -> EntryStart | None:
    """Read an entry that has a date or a symbol before its attempt, or another form of the attempt's name.

    What stands before the attempt becomes part of the qualifier.
    """
    bullet = _LIST_ITEM.match(line.syntax)
    if line.syntax[0] in " \t>#" or (is_bulleted and not bullet):
        return None
    words = line.syntax[bullet.end() if bullet else 0 :]
    struck_out = _STRUCK_OUT.match(words)
    name = read_decorated_name(words[struck_out.end() if struck_out else 0 :], item_id)
    if not name or name.number not in known:
        return None
    entry = _read_entry(
        f"{'- ' if bullet else ''}A{name.number}{name.after}", line.number, known, is_bulleted
    )
    before = struck_out[0].strip() if struck_out else name.before.strip(" []():：-–—|")
    return entry and entry._replace(qualifier=" / ".join(filter(None, (entry.qualifier, before))))


def _read_entry(text: str, line: int, known: Container[int], is_bulleted: bool) -> EntryStart | None:
    """Read a line that begins with the name of an attempt, perhaps after a bullet, in bold or as a link."""
    match = _ENTRY.match(text)
    if not match:
        return None
    indent, bullet, bold, bracket, digits = match.groups()
    numbers, qualifier, target, position = [int(digits)], "", None, match.end()
    is_known = numbers[0] in known
    # In a bulleted list, a line that is indented or has no bullet usually continues the entry above.
    if is_bulleted and (len(indent) > 1 and not is_known if bullet else indent or not is_known):
        return None
    if bracket:
        link = LINK.match(text, match.start(4))
        if not link:
            return None
        target, position = (link[3] or link[5] or "").split(' "')[0].strip(), link.end()
        qualifier = link[2].partition(digits)[2].strip(" */`")
    while another := _ANOTHER_ATTEMPT.match(text, position):
        numbers.append(int(another[1]))
        position = another.end()
    if bold and text.startswith(bold, position):
        position, bold = position + len(bold), None
    if found := _read_qualifier(text, position):
        qualifier, position = found[0] or qualifier, found[1]
    elif not bracket and not (bullet and is_known):
        return None
    return EntryStart(
        line, tuple(numbers), qualifier, target, text[position:].removeprefix(bold or "").strip()
    )


def _read_qualifier(text: str, position: int) -> tuple[str, int] | None:
    """Return the words between an entry's attempt and its text, and the position at which the text begins."""
    for pattern in (_VERDICT, _SEPARATOR, _QUALIFIER, _BRACKETED_VERDICT):
        if match := pattern.match(text, position):
            words = next(filter(None, match.groups()), "").strip(" *`")
            # The two verdict patterns match prose too, so their words must really be a verdict.
            if pattern in (_SEPARATOR, _QUALIFIER) or (
                read_verdict(words).status and words[0] not in "/／|(（"
            ):
                return words, match.end()
    return None


def split_joined_entries(
    start: EntryStart, text: Text, known: Container[int]
) -> Iterator[tuple[EntryStart, Text]]:
    """Yield each entry in the text of an entry that has no bullet.

    A formatter joins such entries into one paragraph. Another entry begins where a sentence has ended.
    """
    flat, position = text.text.replace("\n", " "), 0
    for gap in _ENTRY_AFTER_SENTENCE.finditer(flat):
        if gap.end() < position:
            continue
        line = text.line + text.text.count("\n", 0, gap.end())
        following = _read_entry(flat[gap.end() :], line, known, is_bulleted=False)
        if following and following.numbers[0] in known:
            yield start, Text(text.path, max(start.line, text.line), text.text[position : gap.start()])
            start, position = following, len(flat) - len(following.rest)
    yield start, Text(text.path, max(start.line, text.line), text.text[position:]) if position else text
