"""The files that an attempt touched."""

from __future__ import annotations

import re
from urllib.parse import unquote

from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.model import CodeRef, Location, Text, make_code_ref
from cg_plugin.parse.fields import BULLET
from cg_plugin.parse.outline import CODE, Outline, is_rule
from cg_plugin.sources import limits
from cg_plugin.text import shorten, unescape
from cg_plugin.vocabulary import EMPTY

_START = re.compile(rf"([ \t]*+)({BULLET})?(?:\*\*(?=[`\[]))?")
# The form that nearly every entry has, in one step.
_USUAL_ENTRY = re.compile(r"- `([^`\s]{1,1000}+)`")
_QUOTED = re.compile(r"`([^`]{1,1000}+)`(?:\*\*)?")
_NEXT_QUOTED = re.compile(r" ?(?:[,，、;；]|and) ?`([^`\s]{0,500}[/.][^`\s]{0,500})`")
_WORD = re.compile(r"[^\s，。；：（]{1,1000}+")
_PATH = re.compile(
    r"[^/\\]*+[/\\].*[A-Za-z0-9/*].*|.*\.[A-Za-z]\w{0,9}(?::[\d:,-]+|::[\w.:()]+)?|[A-Z]\w+file"
)
_NEXT_PATH = re.compile(r"(?:^|(?<=[.。])\s++)((?a:[\w.-]++(?:/[\w.-]++)++)(?::[\d-]++)?)\s++")
_FRAME = re.compile(r"\s*at \S+ ?\(")
_RANGE = r"L?\d{1,9}(?:[-–]L?\d{1,9})?"
_LINES = re.compile(rf"(?:[:：]|#(?=L))({_RANGE}(?:[,，] ?{_RANGE}){{0,20}})(?::\d{{1,9}})?$")
# In prose. Only the ending of a bare name tells it from "example.com:8080".
_ENDINGS = "py|[cm]?[jt]sx?|vue|go|rs|java|kt|scala|[ch](?:pp)?|cc|cs|rb|php|swift|dart|lua|sh|sql"
_ENDINGS += "|ya?ml|toml|json|css|html|xml|svelte|exs?|proto|gradle|tf|ini|conf|md"
# After the first slash there may be a route's `[id]`, `(shop)` or `+page`, or a name in Chinese.
_IN_PATH = (
    r"[\w./\\-]|(?<=/)[@$+]|\+\+|\[{1,2}[\w.-]{1,40}+\]{1,2}+|\([\w.-]{1,40}+\)(?=/)"
    r"|(?<=[/\\])[\u3400-\u9fff]{1,40}+(?=[/\\._-])"
)
PLACE = re.compile(
    rf"(?a)(?<![\w./\\:@-])(?=[^\s:：]{{1,300}}+[:：])(?!//|Node\.js:)"
    rf"(?:(?:[A-Za-z]:|[@~])?[\w.-]{{0,80}}+[/\\](?:{_IN_PATH}){{1,200}}\.[A-Za-z]\w{{0,7}}"
    rf"|[\w.-]{{1,80}}\.(?:{_ENDINGS}))"
    r"[:：]\d{1,9}(?:[-–]\d{1,9})?(?:,\d{1,9}(?:[-–]\d{1,9})?){0,20}"
)


def code_ref(written: str, summary: str, target: str | None, location: Location) -> CodeRef:
    """A reference with its line numbers apart, and one spelling of its path."""
    lines = _LINES.search(written) if written[-1:].isdigit() else None
    path = written[: lines.start()] if lines else written
    lines = lines or (_LINES.search(target) if target else None)
    numbers = lines[1].translate(str.maketrans("–，", "-,", "L ")) if lines else None
    return make_code_ref(
        path=path or written, lines=numbers, summary=summary, target=target, location=location
    )


def places_in(text: str, at: Location) -> list[CodeRef]:
    """Each `path:line` outside code blocks, whose traces name every library. The text begins at `at`."""
    if not re.search(r"[:：]\d", text):
        return []
    lines = enumerate(Outline(at.path, text).marks, at.line)
    return [
        code_ref(unescape(place), "", None, Location(at.path, number))
        for number, line in lines
        if not _FRAME.match(line)
        for place in PLACE.findall(line)
    ]


def read_code_index(outline: Outline, start: int, end: int) -> tuple[list[CodeRef], list[Text]]:
    """The entries, and whatever else stands among them."""
    marks = outline.marks
    starts: list[tuple[int, list[str], str | None, str]] = []
    bulleted = False
    for at in range(start, end):
        line = marks[at]
        if not line or line == CODE or (bulleted and line[:2] == "  "):
            continue
        if usual := _USUAL_ENTRY.fullmatch(line):
            bulleted = True
            starts.append((at, [usual[1]], None, ""))
            continue
        opening = _START.match(line)
        assert opening
        alone = not starts or not marks[at - 1]
        found = None if bulleted and not opening[2] else _entry(line, opening.end(), bool(opening[2]), alone)
        if found:
            bulleted = bulleted or bool(opening[2])
            starts.append((at, *found))
        elif starts and starts[-1][1] and not opening[1]:
            # Prose after the list, unless it is the summary of an entry that has none yet.
            summarised = starts[-1][3] or any(marks[starts[-1][0] + 1 : at])
            if (opening[2] and bulleted) or (alone and summarised):
                starts.append((at, [], None, line))
    code: list[CodeRef] = []
    notes: list[Text] = []
    if starts and starts[0][0] > start and (before := outline.text(start, starts[0][0])):
        notes.append(before)
    if not starts and (whole := outline.text(start, end)):
        notes.append(whole)
    for (at, paths, target, rest), stop in zip(starts, [*(s[0] for s in starts[1:]), end], strict=False):
        text = outline.text(at, stop, rest)
        if not paths:
            notes += [text] if text else []
            continue
        summary = dedent(text.text, bool(rest)) if text else ""
        summary = "" if summary in EMPTY else summary
        for copies, path in enumerate(paths):
            is_whole = copies < limits.COPIES or copies * len(summary) < limits.REPEATED_CHARACTERS
            words = summary if is_whole else shorten(summary)
            code.append(code_ref(path, words, target, Location(outline.path, at + 1)))
    return code, notes


def split_run_together(code: list[CodeRef], notes: list[Text]) -> tuple[list[CodeRef], list[Text]]:
    """With no markup, a formatter makes one paragraph of the paths and their summaries."""
    pieces: list[tuple[Location, CodeRef | None, str]] = [(ref.location, ref, ref.summary) for ref in code]
    pieces += [(note, None, note.text) for note in notes]
    refs, left = [], []
    for at, ref, text in sorted(pieces, key=lambda piece: piece[0].line):
        first, *rest = _NEXT_PATH.split(text)
        if ref:
            refs.append(ref.model_copy(update={"summary": first}))
        elif first:
            left.append(Text(at.path, at.line, first))
        place = Location(at.path, at.line)
        refs += [
            code_ref(path, summary, None, place) for path, summary in zip(rest[::2], rest[1::2], strict=True)
        ]
    return refs, left


def _entry(line: str, position: int, bullet: bool, alone: bool) -> tuple[list[str], str | None, str] | None:
    target = None
    if match := _QUOTED.match(line, position):
        paths = [match[1].strip()]
        if not bullet and match.end() < len(line) and not _PATH.fullmatch(paths[0]):
            return None
        while match.end() < len(line) and (more := _NEXT_QUOTED.match(line, match.end())):
            match = more
            paths.append(more[1])
    elif match := LINK.match(line, position):
        target = (match[3] or match[5] or "").strip()
        label = unescape(match[2].strip("`* "))
        linked = re.sub(r"^(?:\.\.?/)+", "", unquote(target).partition("#")[0])
        # `[period.py](../../src/period.py)` and `[the parser](…)` mean the file that they link to.
        by_label = "/" in label or "//" in target or not linked
        lines = _LINES.search(label)
        paths = [label if by_label else linked + (lines[0] if lines else "")]
        if not by_label and not _PATH.fullmatch(label):
            return paths, target, f"{label} {line[match.end() :].strip()}".strip()
    elif (match := _WORD.match(line, position)) and not is_rule(line) and line[position:] not in EMPTY:
        word = match[0].rstrip(":,")
        whole = match.end() == len(line)
        like_path = _PATH.fullmatch(word) is not None
        if line[position] in "#>|`~" or not (
            (like_path and (bullet or whole or line[match.end() - 1] == ":" or line[match.end()] == "："))
            or (whole and (bullet or alone) and word[-1:].isalnum() and len(word) < 20)
        ):
            rest = line[position:]
            spaced = len(rest) < 200 and "/" in word and re.fullmatch(r"[\w ()/.-]+\.[A-Za-z]\w{0,5}", rest)
            return ([rest], None, "") if spaced else None
        paths = [unescape(word)]
    else:
        return None
    return (paths, target, line[match.end() :].lstrip(" \t:：–—").removeprefix("- ")) if all(paths) else None


def dedent(text: str, hanging: bool = True) -> str:
    """A list entry's text without the indentation that kept it in the entry."""
    if "\n" not in text:
        return text.strip()
    lines = text.split("\n")
    rest = lines[hanging:]
    width = min((len(line) - len(line.lstrip(" \t")) for line in rest if line.strip()), default=0)
    return "\n".join(lines[:hanging] + [line[min(width, 4) :] for line in rest]).strip()
