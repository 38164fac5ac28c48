"""One file as lines: which are code, which are headings, and the text between them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cg_plugin.markdown.fences import fences
from cg_plugin.markdown.link_syntax import hide_code
from cg_plugin.model import Part, Span, Text, span_of
from cg_plugin.parse.comments import commented_lines
from cg_plugin.parse.nesting import first_line_too_deep
from cg_plugin.sources import limits
from cg_plugin.sources.invisible import strip_invisible
from cg_plugin.sources.limits import RefusedError
from cg_plugin.vocabulary import EMPTY, EMPTY_WORDS

# What `Outline.marks` holds for a line of fenced code or of a comment: not blank, and matching no structure.
CODE = "\0"
# The level of a heading that has no markup: a line known by its words alone.
BARE = 9

_ODD = re.compile("[\xa0\xad\u2007\u200b-\u200f\u202f\u2060\u3000\ufeff]")
_RULE = re.compile(r" {0,3}(?:-[ -]{2,}+|\*[ *]{2,}+|_[ _]{2,}+)$")
_UNDERLINE = re.compile(r"\n {0,3}(?:=++|--++)[ \t]*+(?:\n|$)")
_CONFLICT = re.compile(r"<{7}(?: |$)|>{7} [^>\s]")
_FORMATTED_CONFLICT = re.compile(r"(?<!\S)<{7}(?: |$)")
_CONFLICT_END = re.compile(r"(?:\\?> ?){7}")
_ESCAPED_LINK = re.compile(
    r"(?:\\\[|(?<!\\)\[)((?:[^\[\]\\]|\\[^\]]){1,600}+)\\\]"
    r"\((?=[^) ]{0,600}+ )((?:[^()]|\([^()]*+\)){1,600}+(?<=[\w/]))\)"
)
_MAY_BE_EMPTY = re.compile("|".join(map(re.escape, EMPTY_WORDS)))
_NO_LINES: set[int] = set()


class Heading(NamedTuple):
    at: int
    level: int
    text: str
    # The first line after it: an underlined heading takes two.
    end: int


class Outline:
    """`lines` gives text, `marks` the same lines to find structure in. Indexes count from 0."""

    __slots__ = ("comments", "headings", "lines", "marks", "path", "source", "spans", "written")

    def __init__(self, path: str, source: str, is_index: bool = False, spans: bool = True) -> None:
        """Without `spans`, a value may know only its line. That is quicker, and enough for all but an edit."""
        self.path, self.source, self.spans = path, source, spans
        raw = source.split("\n")
        odd = not source.isascii() and _ODD.search(source)
        self.lines = self.marks = [line.rstrip() for line in (map(strip_invisible, raw) if odd else raw)]
        # What spans point into. The other two lose lines as they are read.
        self.written = self.lines.copy()
        if "```" in source or "~~~" in source:
            self.marks = self.lines.copy()
            for start, end in fences(raw, is_index):
                self.lines[start + 1 : end] = raw[start + 1 : end]
                self.marks[start + 1 : end + 1] = [CODE] * (end - start)
        self._refuse_damage()
        self.comments = set(commented_lines(self.marks)) if "<!--" in source else _NO_LINES
        if self.comments:
            self.marks = [
                CODE if at in self.comments and line else line for at, line in enumerate(self.marks)
            ]
        if "\\](" in source:
            self._restore_links()
        self.headings = self._find_headings()

    def _restore_links(self) -> None:
        """A formatter takes a link with a space in its target for text, and escapes its brackets."""
        for at, line in enumerate(self.marks):
            if "\\](" in line:
                self.lines[at] = self.marks[at] = _ESCAPED_LINK.sub(r"[\1](\2)", line)

    def _refuse_damage(self) -> None:
        if "<<<<<<<" in self.source or ">>>>>>> " in self.source or "<\\<" in self.source:
            for at, line in enumerate(self.marks, 1):
                if _is_conflict(line, self.source):
                    remedy = "Finish the merge. 'context-tree fix' settles new entries and ids that two sides took."
                    raise RefusedError("A merge left conflict markers here.", remedy, at, "merge-conflict")
        if deep := first_line_too_deep(self.source, self.marks):
            message = f"Quotes or lists nest past the limit of {limits.MARKDOWN_DEPTH} levels."
            raise RefusedError(message, "Put the pasted text in a code fence.", deep)

    def _find_headings(self) -> list[Heading]:
        found = [
            Heading(at, parts[0], parts[1], at + 1)
            for at, line in enumerate(self.marks)
            if "#" in line and (parts := _split_heading(line))
        ]
        if ("--" in self.source or "==" in self.source) and _UNDERLINE.search(self.source):
            found = sorted([*found, *self._underlined({heading.at for heading in found})])
        return found

    def _underlined(self, taken: set[int]) -> Iterator[Heading]:
        for at, line in enumerate(self.marks[1:]):
            line, words = line.strip(), self.marks[at].strip()
            underline = len(line) > 1 and line[0] in "-=" and not line.strip(line[0])
            if underline and words.strip("-=") and words != CODE and at not in taken:
                yield Heading(at, 1 if line[0] == "=" else 2, words, at + 2)

    def bare(self, start: int, end: int) -> Iterator[Heading]:
        """Each short line that could be a heading with no markup."""
        for at in range(start, end):
            line = self.marks[at]
            if line and len(line) < 70 and line[0] not in "#>|\0" and line[:2] not in ("- ", "* ", "+ "):
                yield Heading(at, BARE, line.strip(), at + 1)

    def blank(self, start: int, end: int) -> None:
        """Take lines out of the text, once they have been read as something else."""
        self.lines[start:end] = self.marks[start:end] = [""] * (end - start)
        if self.headings_between(start, end):
            self.headings = [heading for heading in self.headings if not start <= heading.at < end]

    def headings_between(self, start: int, end: int) -> list[Heading]:
        return self.headings[bisect_left(self.headings, (start,)) : bisect_left(self.headings, (end,))]

    def locate(self, value: str, at: int, after: int = 0) -> Span | None:
        """Where a value that was read from this line stands in it."""
        column = self.written[at].find(value, after)
        return Span(at + 1, column, at + 1, column + len(value)) if column >= 0 else None

    def part(self, heading: Heading, end: int, attempt_level: int | None = None) -> Part:
        span = span_of((heading.end + 1, 0, end + 1, 0)) if self.spans else None
        return Part(self.path, heading.at + 1, heading.level, attempt_level, span=span)

    def text(self, start: int, end: int, first: str | None = None) -> Text | None:
        """These lines as text, or None if they say nothing. `first` stands in for the first line."""
        lines = self.lines[start:end]
        if first is not None:
            lines[0] = first
        body = "\n".join(lines)
        if not body:
            return None
        if "NULL" in body or (not body.isascii() and _MAY_BE_EMPTY.search(body)):
            padded = ["", *lines, ""]
            for at, line in enumerate(lines):
                alone = not padded[at].strip() and not padded[at + 2].strip()
                if alone and line.strip() in EMPTY and self.marks[start + at] != CODE:
                    lines[at] = ""
            body = "\n".join(lines)
        stripped = body.lstrip("\n")
        line_number = start + 1 + len(body) - len(stripped)
        body = stripped.rstrip("\n")
        if body and (body[-1] in "-*_" or body[0] in "-*_"):
            body, line_number = _without_rules(body, line_number)
        if not body:
            return None
        if not self.spans:
            return Text(self.path, line_number, body)
        if "\n" in body:
            last = line_number + body.count("\n")
            column = max(self.written[line_number - 1].rfind(body.partition("\n")[0]), 0)
            span = span_of((line_number, column, last, len(self.written[last - 1])))
        else:
            column = max(self.written[line_number - 1].rfind(body), 0)
            span = span_of((line_number, column, line_number, column + len(body)))
        return Text(self.path, line_number, body, span=span)


def _is_conflict(line: str, source: str) -> bool:
    """A formatter may make a heading of the first marker, escape it, or run it into the text around it."""
    if _CONFLICT.match(line):
        return True
    marker = _FORMATTED_CONFLICT.search(hide_code(line).replace("\\<", "<")) if "<<" in line else None
    return marker is not None and _CONFLICT_END.search(source) is not None


def _without_rules(body: str, line_number: int) -> tuple[str, int]:
    """A rule between sections is layout, not text."""
    lines = body.split("\n")
    kept = [at for at, line in enumerate(lines) if line and not _RULE.match(line)]
    return ("\n".join(lines[kept[0] : kept[-1] + 1]), line_number + kept[0]) if kept else ("", line_number)


@lru_cache(maxsize=512)
def _split_heading(line: str) -> tuple[int, str] | None:
    line = line.lstrip(" ") if line[:4] != "    " else line
    words = line.lstrip("#")
    level = len(line) - len(words)
    if not 0 < level < 7 or (level == 1 and words[:1] not in (" ", "\t")):
        return None
    closed = words.endswith("#") and words.rstrip("#")[-1:] in (" ", "\t")
    return level, (words.rstrip("#") if closed else words).strip()


def is_rule(line: str) -> bool:
    return _RULE.match(line) is not None
