"""The first pass: turn a file's text into lines, and mark code, comments and headings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, pairwise

from cg_plugin.files import limits
from cg_plugin.files.invisible import strip_invisible
from cg_plugin.files.limits import RefusedError
from cg_plugin.markdown.fences import fences
from cg_plugin.markdown.link_syntax import hide_code
from cg_plugin.messages import Message
from cg_plugin.parse.comments import commented_lines
from cg_plugin.parse.excerpt import LITERAL, Excerpt, Heading, Line
from cg_plugin.parse.nesting import first_line_too_deep
from cg_plugin.parse.outline import Outline

_INVISIBLE = re.compile("[\xa0\xad\u2007\u200b-\u200f\u202f\u2060\u3000\ufeff]")
_HEADING = re.compile(r" {0,3}(#{2,6}+(?!#)|#(?=[ \t]))(.*)")
_UNDERLINE = re.compile(r"\n {0,3}(?:=++|--++)[ \t]*+(?:\n|$)")
_CONFLICT = re.compile(r"<{7}(?: |$)|>{7} [^>\s]")
_FORMATTED_CONFLICT = re.compile(r"(?<!\S)<{7}(?: |$)")
_CONFLICT_END = re.compile(r"(?:\\?> ?){7}")
# A formatter takes a link with a space in its target for text, and escapes the brackets.
_ESCAPED_LINK = re.compile(
    r"(?:\\\[|(?<!\\)\[)((?:[^\[\]\\]|\\[^\]]){1,600}+)\\\]"
    r"\((?=[^) ]{0,600}+ )((?:[^()]|\([^()]*+\)){1,600}+(?<=[\w/]))\)"
)


def normalise(path: str, source: str, is_index: bool = False) -> Excerpt:
    """Return all the lines of a file. Raises RefusedError if it has conflict markers or nests too deeply."""
    raw = source.split("\n")
    visible = map(strip_invisible, raw) if not source.isascii() and _INVISIBLE.search(source) else raw
    file = Excerpt(path, 1, tuple(map(_read_line, count(1), visible)))
    if "```" in source or "~~~" in source:
        file = file.replacing(_code_lines(file, raw, is_index))
    _refuse_conflict_markers(source, file)
    _refuse_deep_nesting(source, file)
    if "<!--" in source:
        file = file.replacing(_comment_lines(file))
    if "\\](" in source:
        file = file.replacing(_restored_links(file))
    if _UNDERLINE.search(source):
        file = file.replacing(_underlined_headings(file))
    return file


# Most lines are blank or standard, and recur at the same number in many files.
@lru_cache(maxsize=8192)
def _read_line(number: int, visible: str) -> Line:
    text = visible.rstrip()
    return Line(number, text, text, text, heading=_hash_heading(number, text))


def _code_lines(file: Excerpt, raw: list[str], is_index: bool) -> Iterator[Line]:
    """Yield the lines inside each fence, and the line that closes it, marked as literal."""
    outline = Outline(raw)
    for opener, closer in fences(raw, outline.hides_entry if is_index else outline.is_accidental_fence):
        for index in range(opener + 1, closer + 1):
            line = file.lines[index]
            # Code keeps its invisible characters and trailing spaces.
            yield Line(line.number, line.original, raw[index] if index < closer else line.text, LITERAL)


def _comment_lines(file: Excerpt) -> Iterator[Line]:
    for index in commented_lines([line.syntax for line in file.lines]):
        line = file.lines[index]
        yield line._replace(syntax=LITERAL if line.syntax else "", in_comment=True, heading=None)


def _restored_links(file: Excerpt) -> Iterator[Line]:
    for line in file.lines:
        if "\\](" in line.syntax:
            text = _ESCAPED_LINK.sub(r"[\1](\2)", line.syntax)
            yield line._replace(text=text, syntax=text, heading=_hash_heading(line.number, text))


def _refuse_conflict_markers(source: str, file: Excerpt) -> None:
    if not ("<<<<<<<" in source or ">>>>>>> " in source or "<\\<" in source):
        return
    for line in file.lines:
        if _is_conflict_marker(line.syntax, source):
            message = Message("merge-conflict.markers", "A merge left conflict markers here.")
            remedy = Message(
                "merge-conflict.markers.remedy",
                "Finish the merge. 'context-tree fix' resolves new entries and ids that both sides added.",
            )
            raise RefusedError(message, remedy, line.number, "merge-conflict")


def _is_conflict_marker(line: str, source: str) -> bool:
    """Also recognise a marker that a formatter made into a heading, escaped, or joined to other text."""
    if _CONFLICT.match(line):
        return True
    marker = _FORMATTED_CONFLICT.search(hide_code(line).replace("\\<", "<")) if "<<" in line else None
    return marker is not None and _CONFLICT_END.search(source) is not None


def _refuse_deep_nesting(source: str, file: Excerpt) -> None:
    if number := first_line_too_deep(source, (line.syntax for line in file.lines)):
        message = Message(
            "unreadable-file.markdown-depth",
            "Quotes or lists nest past the limit of {limit} levels.",
            limit=limits.MARKDOWN_DEPTH,
        )
        remedy = Message("unreadable-file.markdown-depth.remedy", "Put the pasted text in a code fence.")
        raise RefusedError(message, remedy, number)


def _hash_heading(number: int, line: str) -> Heading | None:
    match = _HEADING.match(line)
    if not match:
        return None
    hashes, words = match.groups()
    # The line may also end in hashes, as in `## Title ##`.
    if words.rstrip("#").endswith((" ", "\t")):
        words = words.rstrip("#")
    return Heading(number, len(hashes), words.strip(), number + 1)


def _underlined_headings(file: Excerpt) -> Iterator[Line]:
    for line, below in pairwise(file.lines):
        words, underline = line.syntax.strip(), below.syntax.strip()
        is_underline = len(underline) > 1 and underline[0] in "-=" and not underline.strip(underline[0])
        if is_underline and words.strip("-=") and words != LITERAL and not line.heading:
            level = 1 if underline[0] == "=" else 2
            yield line._replace(heading=Heading(line.number, level, words, line.number + 2))
