"""Read the files that a record names: the entries of a code index, and `path:line` in prose."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import unquote

from cg_plugin.files import limits
from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.model import CodeRef, Location, Text
from cg_plugin.parse.excerpt import BULLET, LITERAL, Excerpt, block_ends, dedent, is_rule
from cg_plugin.parse.normalise import normalise
from cg_plugin.text import shorten, unescape
from cg_plugin.vocabulary import EMPTY

_LINE_START = re.compile(rf"([ \t]*+)({BULLET})?(?:\*\*(?=[`\[]))?")
_QUOTED = re.compile(r"`([^`]{1,1000}+)`(?:\*\*)?")
_NEXT_QUOTED = re.compile(r" ?(?:[,，、;；]|and) ?`([^`\s]{0,500}[/.][^`\s]{0,500})`")
_WORD = re.compile(r"[^\s，。；：（]{1,1000}+")
_PATH = re.compile(
    r"[^/\\]*+[/\\].*[A-Za-z0-9/*].*|[\w.-]++/|.*\.[A-Za-z]\w{0,9}(?::[\d:,-]+|::[\w.:()]+)?|[A-Z]\w+file"
)
_PATH_WITH_SPACES = re.compile(r"[\w ()/.-]+\.[A-Za-z]\w{0,5}")
_PATH_AFTER_SENTENCE = re.compile(r"(?:^|(?<=[.。])\s++)((?a:[\w.-]++(?:/[\w.-]++)++)(?::[\d-]++)?)\s++")
_STACK_FRAME = re.compile(r"\s*at \S+ ?\(")
_RANGE = r"L?\d{1,9}(?:[-–]L?\d{1,9})?"
_LINE_NUMBERS = re.compile(rf"(?:[:：]|#(?=L))({_RANGE}(?:[,，] ?{_RANGE}){{0,20}})(?::\d{{1,9}})?$")
# In prose, only its suffix distinguishes a file with no folder from "example.com:8080".
_SUFFIXES = "py|[cm]?[jt]sx?|vue|go|rs|java|kt|scala|[ch](?:pp)?|cc|cs|rb|php|swift|dart|lua|sh|sql"
_SUFFIXES += "|ya?ml|toml|json|css|html|xml|svelte|exs?|proto|gradle|tf|ini|conf|md"
# After the first slash there may be a route's `[id]`, `(shop)` or `+page`, or a name in Chinese.
_IN_PATH = (
    r"[\w./\\-]|(?<=/)[@$+]|\+\+|\[{1,2}[\w.-]{1,40}+\]{1,2}+|\([\w.-]{1,40}+\)(?=/)"
    r"|(?<=[/\\])[\u3400-\u9fff]{1,40}+(?=[/\\._-])"
)
# A `path:line` in prose.
PLACE = re.compile(
    rf"(?a)(?<![\w./\\:@-])(?=[^\s:：]{{1,300}}+[:：])(?!//|Node\.js:)"
    rf"(?:(?:[A-Za-z]:|[@~])?[\w.-]{{0,80}}+[/\\](?:{_IN_PATH}){{1,200}}\.[A-Za-z]\w{{0,7}}"
    rf"|[\w.-]{{1,80}}\.(?:{_SUFFIXES}))"
    r"[:：]\d{1,9}(?:[-–]\d{1,9})?(?:,\d{1,9}(?:[-–]\d{1,9})?){0,20}"
)


class CodeIndex(NamedTuple):
    entries: list[CodeRef]
    # The text that belongs to no entry.
    notes: list[Text]


class _FirstLine(NamedTuple):
    """The first line of an entry, taken apart. The first line of a note has no paths."""

    paths: list[str]
    target: str | None
    rest: str


def code_ref(written: str, summary: str, target: str | None, location: Location) -> CodeRef:
    """Return a reference to code, with the line numbers separated from the path."""
    lines = _LINE_NUMBERS.search(written) if written[-1:].isdigit() else None
    path = written[: lines.start()] if lines else written
    lines = lines or (_LINE_NUMBERS.search(target) if target else None)
    numbers = lines[1].translate(str.maketrans("–，", "-,", "L ")) if lines else None
    return CodeRef(path=path or written, lines=numbers, summary=summary, target=target, location=location)


def places_in(text: str, at: Location) -> list[CodeRef]:
    """Return each `path:line` in a text that begins at `at`.

    Code blocks and stack frames are skipped, because a trace names the files of every library.
    """
    if not re.search(r"[:：]\d", text):
        return []
    return [
        code_ref(unescape(place), "", None, Location(at.path, number))
        for number, line in enumerate(normalise(at.path, text).lines, at.line)
        if not _STACK_FRAME.match(line.syntax)
        for place in PLACE.findall(line.syntax)
    ]


def read_code_index(body: Excerpt) -> CodeIndex:
    """Read the lines under a `code index` heading."""
    starts = _find_starts(body)
    entries: list[CodeRef] = []
    notes = [body.before(min(starts, default=body.end)).text()]
    for (line, first), end in zip(starts.items(), block_ends(list(starts), body.end), strict=True):
        text = body.between(line, end).text(first_line=first.rest)
        if not first.paths:
            notes.append(text)
            continue
        summary = dedent(text.text, hanging=bool(first.rest)) if text else ""
        summary = "" if summary in EMPTY else summary
        for copies, path in enumerate(first.paths):
            is_whole = copies < limits.COPIES or copies * len(summary) < limits.REPEATED_CHARACTERS
            words = summary if is_whole else shorten(summary)
            entries.append(code_ref(path, words, first.target, Location(body.path, line)))
    return CodeIndex(entries, [note for note in notes if note])


def _find_starts(body: Excerpt) -> dict[int, _FirstLine]:
    """Return the first line of each entry, and of each note that follows an entry, by line number."""
    starts: dict[int, _FirstLine] = {}
    is_bulleted = in_entry = has_summary = False
    for line in body.lines:
        text = line.syntax
        if not text:
            continue
        if text == LITERAL or (is_bulleted and text.startswith("  ")):
            has_summary = True
            continue
        opening = _LINE_START.match(text)
        assert opening
        indent, has_bullet = opening[1], bool(opening[2])
        starts_paragraph = not starts or body.follows_blank(line.number)
        may_be_entry = has_bullet or not is_bulleted
        if may_be_entry and (entry := _read_entry(text, opening.end(), has_bullet, starts_paragraph)):
            starts[line.number] = entry
            is_bulleted, in_entry, has_summary = is_bulleted or has_bullet, True, bool(entry.rest)
        elif in_entry and not indent and ((has_bullet and is_bulleted) or (starts_paragraph and has_summary)):
            # Prose after an entry is a note, unless the entry still lacks its summary.
            starts[line.number] = _FirstLine([], None, text)
            in_entry = False
        else:
            has_summary = True
    return starts


def _read_entry(line: str, position: int, has_bullet: bool, starts_paragraph: bool) -> _FirstLine | None:
    """Read a line that begins, at `position`, with paths in backticks, a link, or a plain path."""
    if quoted := _QUOTED.match(line, position):
        entry = _quoted_entry(quoted, has_bullet)
    elif link := LINK.match(line, position):
        entry = _linked_entry(link)
    else:
        entry = _plain_entry(line, position, has_bullet, starts_paragraph)
    return entry if entry and all(entry.paths) else None


def _summary_after(match: re.Match[str]) -> str:
    return match.string[match.end() :].lstrip(" \t:：–—").removeprefix("- ")


def _quoted_entry(match: re.Match[str], has_bullet: bool) -> _FirstLine | None:
    line, paths = match.string, [match[1].strip()]
    if not has_bullet and match.end() < len(line) and not _PATH.fullmatch(paths[0]):
        return None
    while another := _NEXT_QUOTED.match(line, match.end()):
        match = another
        paths.append(another[1])
    return _FirstLine(paths, None, _summary_after(match))


def _linked_entry(link: re.Match[str]) -> _FirstLine:
    target, label = (link[3] or link[5] or "").strip(), unescape(link[2].strip("`* "))
    linked_path = re.sub(r"^(?:\.\.?/)+", "", unquote(target).partition("#")[0])
    if "/" in label or "//" in target or not linked_path:
        return _FirstLine([label], target, _summary_after(link))
    # `[period.py](../../src/period.py)` and `[the parser](…)` mean the file that they link to.
    lines = _LINE_NUMBERS.search(label)
    paths = [linked_path + (lines[0] if lines else "")]
    if _PATH.fullmatch(label):
        return _FirstLine(paths, target, _summary_after(link))
    return _FirstLine(paths, target, f"{label} {link.string[link.end() :].strip()}".strip())


def _plain_entry(line: str, position: int, has_bullet: bool, starts_paragraph: bool) -> _FirstLine | None:
    match, rest = _WORD.match(line, position), line[position:]
    if not match or is_rule(line) or rest in EMPTY:
        return None
    word, is_whole_line = match[0].rstrip(":,"), match.end() == len(line)
    has_colon = match[0].endswith(":") or line.startswith("：", match.end())
    is_path = (has_bullet or is_whole_line or has_colon) and _PATH.fullmatch(word)
    is_name = is_whole_line and (has_bullet or starts_paragraph) and word[-1:].isalnum() and len(word) < 20
    if (is_path or is_name) and rest[0] not in "#>|`~":
        return _FirstLine([unescape(word)], None, _summary_after(match))
    if len(rest) < 200 and "/" in word and _PATH_WITH_SPACES.fullmatch(rest):
        return _FirstLine([rest], None, "")
    return None


def split_joined_paths(code: CodeIndex) -> CodeIndex:
    """Separate the entries of a code index with no markup, which a formatter joins into one paragraph."""
    pieces: list[tuple[Location, CodeRef | None, str]] = [
        *((entry.location, entry, entry.summary) for entry in code.entries),
        *((note, None, note.text) for note in code.notes),
    ]
    entries, notes = [], []
    for at, entry, text in sorted(pieces, key=lambda piece: piece[0].line):
        first, *rest = _PATH_AFTER_SENTENCE.split(text)
        if entry:
            entries.append(entry.model_copy(update={"summary": first}))
        elif first:
            notes.append(Text(at.path, at.line, first))
        for path, summary in zip(rest[::2], rest[1::2], strict=True):
            entries.append(code_ref(path, summary, None, Location(at.path, at.line)))
    return CodeIndex(entries, notes)
