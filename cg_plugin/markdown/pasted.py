"""Which lines are a trace, a diff, a session or a drawing that was pasted with no fence."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from cg_plugin.sources import limits

BOX = re.compile("[\u2500-\u257f]")
_QUOTES = re.compile(r"(?: {0,3}>(?!>>|=) ?){1,40}+")
_BULLET = re.compile(r" *+(?:[-*+]|\d{1,9}[.)]) ++")
_FENCE = re.compile(r"[ \t]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?(?:```|~~~)")

_PYTHON_FRAME = re.compile(r"\s*+File \"[^\"]++\", line \d")
_PYTHON_ERROR = re.compile(r"\s*+(?:\w++\.)*+[A-Z]\w*?(?:(?:Error|Exception|Warning|Interrupt|Exit)\b|: \S)")
# Java, C#, JavaScript and Rust; then Go, Ruby, gdb and PHP.
_FRAME = re.compile(
    r"\s*+(?:(?:at|在) (?:[\w$<>/@`+-]++\.[\w$<>/.`+\[\],-]*+ ?\(|[^\s(]*+(?: [^\s(]++){0,4} \(\S*?:\d"
    r"|\S*?\.\w++:\d[\d:]*+(?!\S|\s\w))"
    r"|\.\.\. \d++ (?:more|common frames)|(?:Caused by|Suppressed): [\w$]++\.[\w$]"
    r"|goroutine \d++ \[|\S*?\.go:\d++(?: \+0x|$)|(?:from )?\S*?:\d++:in |#\d++ ++(?:0x|\S*?\(|\S++ \(|\{main)"
    r"|\d++: ++(?:0x|\S*?::))"
)
# The line above the first frame, where it names the error and is not somebody's sentence about it.
_ERROR = re.compile(
    r"(?:Exception|Error|Throwable|^panic)(?: \[\w++\])?(?:: \S|$)|^stack (?:back)?trace:$|^\S++\)$"
)
_MARKUP = re.compile(r"\]\(|`.*`|\*\*\w[^*]*+\*\*")
_DIFF_START = re.compile(r"diff --git |@@ -\d|--- \S")
_DIFF_LINE = re.compile(r"[-+ \\]|@@ |diff --git |index \w++\.\.|(?:new|deleted) file |rename |similarity ")
_PROMPT = re.compile(
    r"\$ [\w./~]|>>> |PS [^>]++> |[A-Z]:\\[^>]*+>\w|\[?[\w.-]++@[\w.-]++[: ][^$#]{0,80}+[$#] "
)


def pasted_blocks(lines: list[str]) -> dict[int, int]:
    """The line after each block, by its first. None takes in a blank line, a fence, or the prose around it."""
    found: dict[int, int] = {}
    for first, group in _paragraphs(lines):
        if len(group) > limits.PARAGRAPH_LINES or max(map(len, group)) > limits.LINE_CHARACTERS:
            found[first] = first + len(group)
            continue
        at = free = 0
        while at < len(group) and len(group) > 1:
            start, end = next((span for kind in _KINDS if (span := kind(group, at))), (at, at + 1))
            if end - max(start, free) > 1:
                found[first + max(start, free)] = first + end
                free = end
            at = end
    return found


def _paragraphs(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each run of lines with no blank line or fence in it, without the marks of a quote."""
    group: list[str] = []
    for at, line in enumerate((*lines, "")):
        quotes = _QUOTES.match(line)
        line = line[quotes.end() :] if quotes else line
        if line.strip() and not _FENCE.match(line):
            group.append(line)
        elif group:
            yield at - len(group), group
            group = []


def _in_item(line: str) -> str:
    """The line with spaces for its bullet."""
    bullet = _BULLET.match(line)
    return " " * bullet.end() + line[bullet.end() :] if bullet else line


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _end(lines: list[str], at: int, goes_on: Callable[[int], object]) -> int:
    return next((below for below in range(at + 1, len(lines)) if not goes_on(below)), len(lines))


def _python(lines: list[str], at: int) -> tuple[int, int] | None:
    line = _in_item(lines[at])
    if not line.lstrip().startswith("Traceback (most recent call last)") and not _PYTHON_FRAME.match(line):
        return None

    def goes_on(below: int) -> object:
        # A web page may have dropped the indentation. Then a frame still has its line of source.
        is_source = _PYTHON_FRAME.match(lines[below - 1]) and not _PYTHON_ERROR.match(lines[below])
        return _indent(lines[below]) > _indent(line) or is_source or _PYTHON_FRAME.match(lines[below])

    end = _end(lines, at, goes_on)
    return at, end + bool(end < len(lines) and _PYTHON_ERROR.match(lines[end]))


def _frames(lines: list[str], at: int) -> tuple[int, int] | None:
    if not _FRAME.match(lines[at]):
        return None

    def goes_on(below: int) -> object:
        # One line between two frames is the next error, or the rest of a frame that was wrapped.
        between = (
            below + 1 < len(lines) and _FRAME.match(lines[below + 1]) and not _MARKUP.search(lines[below])
        )
        return _FRAME.match(lines[below]) or between

    named = at > 0 and _ERROR.search(lines[at - 1]) and not _MARKUP.search(lines[at - 1])
    return at - bool(named), _end(lines, at, goes_on)


def _diff(lines: list[str], at: int) -> tuple[int, int] | None:
    margin = _indent(lines[at])
    opens = _DIFF_START.match(lines[at], margin)
    if not opens or (opens[0][0] == "-" and "+++ " not in "".join(lines[at + 1 : at + 2])):
        return None
    return at, _end(
        lines, at, lambda below: _DIFF_LINE.match(lines[below], margin) and not lines[below][:margin].strip()
    )


def _session(lines: list[str], at: int) -> tuple[int, int] | None:
    line = _in_item(lines[at])
    if not _PROMPT.match(line, _indent(line)):
        return None
    # Nothing tells output from prose, but for markup, a next step, and the end of a list's item.
    return at, _end(
        lines, at, lambda below: _indent(lines[below]) >= _indent(line) and not _is_prose(lines[below])
    )


def _is_prose(line: str) -> bool:
    return "](" in line or re.match(r" *\d{1,2}[.)] |.*\*\*\w[^*]*\*\*", line[:300]) is not None


def _drawing(lines: list[str], at: int) -> tuple[int, int] | None:
    if not BOX.search(lines[at]) or lines[at].startswith("|") or _BULLET.match(lines[at]):
        return None

    def goes_on(below: int) -> object:
        return _indent(lines[below]) > _indent(lines[at]) or any(map(BOX.search, lines[below : below + 3]))

    end = _end(lines, at, goes_on)
    # A tree of folders has its root above it.
    has_root = at > 0 and lines[at].lstrip()[0] in "├└│" and " " not in lines[at - 1].strip()
    has_root = has_root and lines[at - 1][-1] not in ":："
    return (at - has_root, end) if sum(bool(BOX.search(line)) for line in lines[at:end]) > 1 else None


_KINDS = (_python, _frames, _diff, _session, _drawing)
