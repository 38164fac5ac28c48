"""Find stack traces, diffs, shell sessions and drawings that were pasted without a code fence."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from cg_plugin.files import limits

BOX_DRAWING = re.compile("[\u2500-\u257f]")
_QUOTES = re.compile(r"(?: {0,3}>(?!>>|=) ?){1,40}+")
_BULLET = re.compile(r" *+(?:[-*+]|\d{1,9}[.)]) ++")
_FENCE = re.compile(r"[ \t]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?(?:```|~~~)")

_PYTHON_FRAME = re.compile(r"\s*+File \"[^\"]++\", line \d")
_PYTHON_ERROR = re.compile(r"\s*+(?:\w++\.)*+[A-Z]\w*?(?:(?:Error|Exception|Warning|Interrupt|Exit)\b|: \S)")
# A stack frame of Java, C#, JavaScript or Rust, and then of Go, Ruby, gdb or PHP.
_FRAME = re.compile(
    r"\s*+(?:(?:at|在) (?:[\w$<>/@`+-]++\.[\w$<>/.`+\[\],-]*+ ?\(|[^\s(]*+(?: [^\s(]++){0,4} \(\S*?:\d"
    r"|\S*?\.\w++:\d[\d:]*+(?!\S|\s\w))"
    r"|\.\.\. \d++ (?:more|common frames)|(?:Caused by|Suppressed): [\w$]++\.[\w$]"
    r"|goroutine \d++ \[|\S*?\.go:\d++(?: \+0x|$)|(?:from )?\S*?:\d++:in |#\d++ ++(?:0x|\S*?\(|\S++ \(|\{main)"
    r"|\d++: ++(?:0x|\S*?::))"
)
# The line above the first frame, if it names the error and is not somebody's sentence about the error.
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
    """Map the first line of each pasted block to the line after it.

    A block never includes a blank line, a fence, or the prose around it.
    """
    found: dict[int, int] = {}
    for first, group in _paragraphs(lines):
        if len(group) > limits.PARAGRAPH_LINES or max(map(len, group)) > limits.LINE_CHARACTERS:
            found[first] = first + len(group)
            continue
        at = previous_end = 0
        while at < len(group) and len(group) > 1:
            start, end = next((span for find in _BLOCK_FINDERS if (span := find(group, at))), (at, at + 1))
            if end - max(start, previous_end) > 1:
                found[first + max(start, previous_end)] = first + end
                previous_end = end
            at = end
    return found


def _paragraphs(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each run of lines that has no blank line or fence, with its first index and without quote marks."""
    group: list[str] = []
    for at, line in enumerate((*lines, "")):
        quotes = _QUOTES.match(line)
        line = line[quotes.end() :] if quotes else line
        if line.strip() and not _FENCE.match(line):
            group.append(line)
        elif group:
            yield at - len(group), group
            group = []


def _without_bullet(line: str) -> str:
    """Return the line with spaces in place of its bullet."""
    bullet = _BULLET.match(line)
    return " " * bullet.end() + line[bullet.end() :] if bullet else line


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _block_end(lines: list[str], at: int, continues: Callable[[int], object]) -> int:
    return next((below for below in range(at + 1, len(lines)) if not continues(below)), len(lines))


def _python_traceback(lines: list[str], at: int) -> tuple[int, int] | None:
    line = _without_bullet(lines[at])
    if not line.lstrip().startswith("Traceback (most recent call last)") and not _PYTHON_FRAME.match(line):
        return None

    def continues(below: int) -> object:
        # A web page may have dropped the indentation. Then a frame still has its line of source.
        is_source = _PYTHON_FRAME.match(lines[below - 1]) and not _PYTHON_ERROR.match(lines[below])
        return _indent(lines[below]) > _indent(line) or is_source or _PYTHON_FRAME.match(lines[below])

    end = _block_end(lines, at, continues)
    return at, end + bool(end < len(lines) and _PYTHON_ERROR.match(lines[end]))


def _stack_frames(lines: list[str], at: int) -> tuple[int, int] | None:
    if not _FRAME.match(lines[at]):
        return None

    def continues(below: int) -> object:
        # One line between two frames is the next error, or the rest of a frame that was wrapped.
        between = (
            below + 1 < len(lines) and _FRAME.match(lines[below + 1]) and not _MARKUP.search(lines[below])
        )
        return _FRAME.match(lines[below]) or between

    named = at > 0 and _ERROR.search(lines[at - 1]) and not _MARKUP.search(lines[at - 1])
    return at - bool(named), _block_end(lines, at, continues)


def _diff(lines: list[str], at: int) -> tuple[int, int] | None:
    margin = _indent(lines[at])
    opens = _DIFF_START.match(lines[at], margin)
    if not opens or (opens[0][0] == "-" and "+++ " not in "".join(lines[at + 1 : at + 2])):
        return None
    return at, _block_end(
        lines, at, lambda below: _DIFF_LINE.match(lines[below], margin) and not lines[below][:margin].strip()
    )


def _shell_session(lines: list[str], at: int) -> tuple[int, int] | None:
    line = _without_bullet(lines[at])
    if not _PROMPT.match(line, _indent(line)):
        return None
    # Output looks like prose, so the block ends only at markup, a numbered step or the end of a list item.
    return at, _block_end(
        lines, at, lambda below: _indent(lines[below]) >= _indent(line) and not _is_prose(lines[below])
    )


def _is_prose(line: str) -> bool:
    return "](" in line or re.match(r" *\d{1,2}[.)] |.*\*\*\w[^*]*\*\*", line[:300]) is not None


def _drawing(lines: list[str], at: int) -> tuple[int, int] | None:
    if not BOX_DRAWING.search(lines[at]) or lines[at].startswith("|") or _BULLET.match(lines[at]):
        return None

    def continues(below: int) -> object:
        return _indent(lines[below]) > _indent(lines[at]) or any(
            map(BOX_DRAWING.search, lines[below : below + 3])
        )

    end = _block_end(lines, at, continues)
    # A tree of folders has its root above it.
    has_root = at > 0 and lines[at].lstrip()[0] in "├└│" and " " not in lines[at - 1].strip()
    has_root = has_root and lines[at - 1][-1] not in ":："
    return (at - has_root, end) if sum(bool(BOX_DRAWING.search(line)) for line in lines[at:end]) > 1 else None


# Each takes the lines of a paragraph and an index, and returns the start and the end of a block found there.
_BLOCK_FINDERS = (_python_traceback, _stack_frames, _diff, _shell_session, _drawing)
