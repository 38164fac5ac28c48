"""One file as lines: which are fenced code, which are headings, and the text between them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cg_plugin.model import Text
from cg_plugin.read import limits
from cg_plugin.read.limits import RefusedError
from cg_plugin.read.vocabulary import EMPTY, item_section
from cg_plugin.text import HAN

# What `Outline.marks` holds for a line of fenced code: not blank, and matching no structure.
CODE = "\0"
# The level of a heading that has no markup: a line known by its words alone.
BARE = 9

_ODD = re.compile("[\xa0\xad\u2007\u200b-\u200f\u202f\u2060\u3000\ufeff]")
# Joiners mean something in emoji and in some scripts, so they go only beside Latin or Chinese text.
_INVISIBLE = re.compile(
    f"[\xad\u200b\u200e\u200f\u2060\ufeff]|(?<![^ -~{HAN}])[\u200c\u200d]|[\u200c\u200d](?![^ -~{HAN}])"
)
_SPACES = re.compile("[\xa0\u2007\u202f\u3000]")
_OPENER = re.compile(
    r"[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) ++)?(?:[^`~\n]{1,80}[:：] ?)?(`{3,}+|~{3,}+)([^`]*+)$"
)
_RULE = re.compile(r" {0,3}(?:-[ -]{2,}+|\*[ *]{2,}+|_[ _]{2,}+)$")
_UNDERLINE = re.compile(r"\n {0,3}(?:=++|--++)[ \t]*+(?:\n|$)")
_CONFLICT = re.compile(r"<{7}(?: |$)|>{7} [^>\s]")
_MAY_NEST = re.compile(r"\n(?:[ \t>*+.)0-9-]{50})")
_DEEP = re.compile(rf"(?:[ \t]*+(?:>|[-*+][ \t]|\d{{1,9}}[.)][ \t])){{{limits.MARKDOWN_DEPTH + 1}}}")


class Heading(NamedTuple):
    at: int
    level: int
    text: str
    # The first line after it: an underlined heading takes two.
    end: int


def tidy(line: str) -> str:
    """The line with no invisible characters, and ordinary spaces."""
    return _SPACES.sub(" ", _INVISIBLE.sub("", line))


def fences(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The first and last line of each closed code fence.

    Pasted text may open a fence and never close it. That one is text, or it would hide the record's rest.
    """
    marked = [(at, found) for at, line in enumerate(lines) if (found := _fence_line(line))]
    closers: dict[str, list[int]] = {"`": [], "~": []}
    longest = {"`": [0] * (len(marked) + 1), "~": [0] * (len(marked) + 1)}
    for index in reversed(range(len(marked))):
        fence, _, closes = marked[index][1]
        for char, lengths in longest.items():
            lengths[index] = max(lengths[index + 1], len(fence) if closes and fence[0] == char else 0)
        if closes:
            closers[fence[0]].append(index)
    odd = sum(found[0][0] == "`" for _, found in marked) % 2 == 1
    index = 0
    while index < len(marked):
        start, (fence, _, _) = marked[index]
        index += 1
        if longest[fence[0]][index] < len(fence):
            continue
        close = next(n for n in range(index, len(marked)) if marked[n][1][2] and fence in marked[n][1][0])
        if odd and fence[0] == "`" and _hides_sections(lines, start, marked[close][0]):
            odd = False
            continue
        yield start, marked[close][0]
        index = close + 1


def _fence_line(line: str) -> tuple[str, str, bool] | None:
    """A line's fence, its language, and whether it can close a block."""
    if "```" not in line and "~~~" not in line:
        return None
    match = _OPENER.match(tidy(line))
    if not match or (match[1][0] == "~" and "~" in match[2]):
        return None
    return match[1], match[2], match.string.strip(" \t>") == match[1]


def _hides_sections(lines: list[str], start: int, end: int) -> bool:
    """Whether these lines hold a section heading that the file has nowhere else."""
    inside: set[int] = set()
    outside: set[int] = set()
    for at, line in enumerate(lines):
        if line.startswith("#") and (found := item_section(line[:100].lstrip("# "))):
            (inside if start < at < end else outside).add(found[1])
    return bool(outside and inside - outside)


class Outline:
    """`lines` gives text, `marks` the same lines to find structure in. Indexes count from 0."""

    __slots__ = ("claimed", "headings", "lines", "marks", "path", "source")

    def __init__(self, path: str, source: str) -> None:
        self.path, self.source = path, source
        raw = source.split("\n")
        odd = not source.isascii() and _ODD.search(source)
        self.lines = self.marks = [line.rstrip() for line in (map(tidy, raw) if odd else raw)]
        if "```" in source or "~~~" in source:
            self.marks = self.lines.copy()
            for start, end in fences(raw):
                self.lines[start + 1 : end] = raw[start + 1 : end]
                self.marks[start + 1 : end + 1] = [CODE] * (end - start)
        # Lines whose first link is structure, and is checked as such.
        self.claimed: set[int] = set()
        self._refuse_damage()
        self.headings = self._find_headings()

    def _refuse_damage(self) -> None:
        if "<<<<<<<" in self.source or ">>>>>>> " in self.source:
            for at, line in enumerate(self.marks, 1):
                if _CONFLICT.match(line):
                    remedy = "Finish the merge, and remove the markers."
                    raise RefusedError("A merge left conflict markers here.", remedy, at, "merge-conflict")
        if _MAY_NEST.search("\n" + self.source):
            for at, line in enumerate(self.marks, 1):
                if len(line) > limits.MARKDOWN_DEPTH and _too_deep(line):
                    message = f"Quotes or lists nest past the limit of {limits.MARKDOWN_DEPTH} levels."
                    raise RefusedError(message, "Put the pasted text in a code fence.", at)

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
        self.headings = [heading for heading in self.headings if not start <= heading.at < end]

    def text(self, start: int, end: int, first: str | None = None) -> Text | None:
        """These lines as text, or None if they say nothing. `first` stands in for the first line."""
        lines = self.lines[start:end]
        if first is not None:
            lines[0] = first
        body = "\n".join(lines)
        if not body:
            return None
        if "NULL" in body or "无）" in body or "无)" in body:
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
            return self._without_rules(body, line_number)
        return Text(self.path, line_number, body) if body else None

    def _without_rules(self, body: str, line_number: int) -> Text | None:
        """A rule between sections is layout, not text."""
        lines = body.split("\n")
        kept = [at for at, line in enumerate(lines) if line and not _RULE.match(line)]
        if not kept:
            return None
        return Text(self.path, line_number + kept[0], "\n".join(lines[kept[0] : kept[-1] + 1]))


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


def _too_deep(line: str) -> bool:
    if line[0] == " " and line.lstrip(" ")[:2] in ("- ", "* "):
        return len(line) - len(line.lstrip(" ")) > 4 * limits.MARKDOWN_DEPTH
    # A row of ">" or "- " with nothing after it is a divider in a log.
    return _DEEP.match(line) is not None and bool(line.strip(">-* "))
