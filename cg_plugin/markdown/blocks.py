"""The block rules that replace markdown-it's own. Most check one condition and then call the built-in rule."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import pairwise

from markdown_it import rules_block as builtin
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_def

from cg_plugin.markdown.fences import fences
from cg_plugin.markdown.link_syntax import as_label, hide_code
from cg_plugin.markdown.scope import DEFINITION, FOOTNOTE, scope_of, target_and_title
from cg_plugin.markdown.signs import has_words, is_markup

# Deeper quotes and lists are text. At its own limit of 100 levels, markdown-it would drop them.
_MAX_DEPTH = 60
# A cell takes three tokens and at least one typed character, so only padding with empty cells can exceed this.
_TOKENS_PER_CHARACTER = 4
# How many times a quote may continue after lines that have no ">".
_QUOTE_GAPS = 20
_LABELLED_FENCE = re.compile(r"([ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) ++)?)([^`~]{1,80}[:：]) ?([`~]{3}.*)")
_CELL_END = re.compile(r"(?<!\\)\|")


def fences_on_their_own(lines: list[str]) -> list[str]:
    """Move a fence that opens after a label, as in `Log: ```text`, to a line of its own. This changes `lines`."""
    for start, end in reversed(list(fences(lines))):
        if match := _LABELLED_FENCE.match(lines[start]):
            margin = re.sub(r"[^>\s]", " ", match[1]) if lines[end][:1] in " \t>" else ""
            lines[start : start + 1] = [match[1] + match[2], margin + match[3]]
    return lines


def _line_text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _before_pasted(state: StateBlock, start: int, end: int) -> int:
    """Return the line at which a paragraph must end. The built-in rule would continue into an indented trace."""
    starts = scope_of(state).output_lines
    following = bisect_right(starts, start)
    return min(starts[following], end) if following < len(starts) else end


def pasted(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a block of output as code."""
    block = scope_of(state).output.get(start)
    # If the block's first line also opens a list or a quote, that container is parsed first.
    if not block or (start == block.start and _line_text(state, start).strip() != block.first_line):
        return False
    if not silent:
        state.line = min(block.end, end)
        # A block that is indented as a whole is Markdown's own indented code.
        is_indented = all(state.isEmpty(at) or state.is_code_block(at) for at in range(start, state.line))
        margin = state.blkIndent + 4 * (is_indented and (not start or state.isEmpty(start - 1)))
        state.push("code_block", "code", 0).content = state.getLines(start, state.line, margin, False)
    return True


def fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse fenced code. Backticks above more text open it even if they are never closed, and tildes do not."""
    is_open = _line_text(state, start).startswith("```") and start + 1 < end and not state.isEmpty(start + 1)
    return (is_open or start in scope_of(state).fences) and builtin.fence(state, start, end, silent)


def paragraph(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a paragraph, which ends before any pasted block."""
    last, state.lineMax = state.lineMax, _before_pasted(state, start, state.lineMax)
    builtin.paragraph(state, start, end, silent)
    state.lineMax = last
    return True


def heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a heading. In a record, a shell comment with a single `#` and a banner that ends in `#` stay text."""
    line = _line_text(state, start).rstrip()
    is_comment = not scope_of(state).document and (not line.startswith("##") or line.endswith((" #", "##")))
    return not is_comment and builtin.heading(state, start, end, silent)


def underlined_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse an underlined heading, but only in a document."""
    return scope_of(state).document and builtin.lheading(
        state, start, _before_pasted(state, start, end), silent
    )


def horizontal_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a horizontal rule. In a record, dashes directly under or above a line are part of the pasted text."""
    is_under = silent and state.parentType == "paragraph"
    is_above = start + 1 < end and _line_text(state, start + 1)[:2] not in ("", "##", "**")
    is_text = (is_under or is_above) and not scope_of(state).document
    return not is_text and builtin.hr(state, start, end, silent)


def quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a quote, unless the `>` begins a Python prompt or a comparison."""
    is_text = state.level > _MAX_DEPTH or re.match(r">(?:>>|=|\d)", _line_text(state, start))
    if is_text or not builtin.blockquote(state, start, end, True):
        return False
    if not silent:
        first = len(state.tokens)
        builtin.blockquote(state, start, _quote_end(state, start, end), False)
        if not scope_of(state).document and state.tokens[first].type == "blockquote_open":
            _keep_marks(state, start, state.tokens[first:])
    return True


def _keep_marks(state: StateBlock, start: int, tokens: list[Token]) -> None:
    """Show each `>` of a quote, which a program may have printed, unless it quotes sentences that are set apart."""
    intro = _line_text(state, start - 1).rstrip() if start else ""
    is_apart = intro[-1:] in ":：" or is_markup(intro)
    for above, token in pairwise(tokens):
        is_own = above.type == "paragraph_open" and above.level == state.level + 1
        if is_own and token.map and not (is_apart and all(map(has_words, token.content.split("\n")))):
            token.content = "\n".join(_line_text(state, at) for at in range(*token.map)).rstrip()


def _quote_end(state: StateBlock, start: int, end: int) -> int:
    """Limit how far the built-in rule looks ahead. It would read all later quotes again for each short one."""
    gaps, was_marked = 0, True
    for line in range(start + 1, end):
        if state.isEmpty(line):
            break
        is_marked = state.src[state.bMarks[line] + state.tShift[line]] == ">"
        gaps += is_marked and not was_marked
        if gaps > _QUOTE_GAPS:
            return line
        was_marked = is_marked
    return end


def list_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a list, unless it nests too deeply, or its number is one that no list has."""
    is_text = state.level > _MAX_DEPTH or re.match(r"\d{4}|0\d", _line_text(state, start))
    return not is_text and builtin.list_block(state, start, end, silent)


def table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a table. The built-in rule drops the cells that have no column, so they join the last cell here."""
    first = len(state.tokens)
    if not builtin.table(state, start, end, silent):
        return False
    rows: dict[int, list[int]] = {}
    for index in range(first, len(state.tokens)):
        if state.tokens[index].type == "inline" and (lines := state.tokens[index].map):
            rows.setdefault(lines[0], []).append(index)
    for line, indexes in rows.items():
        if cells := _cells(_line_text(state, line).strip().removeprefix("|"), len(indexes)):
            for index, cell in zip(indexes, cells + [""] * len(indexes), strict=False):
                state.tokens[index].content = cell.strip()
    return True


def _cells(row: str, columns: int) -> list[str] | None:
    """Return the cells of a row, or None if the built-in rule has read them correctly."""
    trimmed = re.sub(r"(?<!\\)\|$", "", row)
    ends, plain = len(_CELL_END.findall(trimmed)), row.removesuffix("|").split("|")
    # A path may end in a backslash, which then does not escape the end of its cell.
    if len(plain) == columns and (ends < columns - 1 or row.endswith("\\|")):
        return plain
    if ends < columns:
        return None
    cuts = [match.start() for match in _CELL_END.finditer(hide_code(trimmed))][: columns - 1]
    spans = zip([-1, *cuts], [*cuts, len(trimmed)], strict=True)
    return [trimmed[start + 1 : end].replace("\\|", "|") for start, end in spans]


def sparse_table_end(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """End a table whose short rows need more empty cells than the text has characters. The rest stays text."""
    return state.parentType == "table" and len(state.tokens) > _TOKENS_PER_CHARACTER * state.eMarks[start]


def definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse the definition of a link or a footnote, if the file uses it."""
    scope, position = scope_of(state), state.bMarks[start] + state.tShift[start]
    if (note := FOOTNOTE.match(state.src, position)) and note[1] in scope.definitions.footnotes:
        is_note = state.level <= _MAX_DEPTH and footnote_def(state, start, end, silent)
        scope.defined.update([note[1]] if is_note else [])
        return is_note
    match = DEFINITION.match(state.src, position)
    if not match or scope.definitions.links.get(as_label(match[1])) != target_and_title(match):
        return False
    if not silent:
        scope.defined.add(as_label(match[1]))
        state.line = start + 1 + match[0].count("\n")
    return True


def comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a comment that has its lines to itself or contains blank lines. `inline.comment` parses the others."""
    if not _line_text(state, start).startswith("<!--") or state.is_code_block(start):
        return False
    # A comment ends at the first `-->`. If another comment opens before that, this one was never closed.
    lines = (
        line
        for line in range(start, end)
        if "-->" in _line_text(state, line) or (line > start and "<!--" in _line_text(state, line))
    )
    last = next(lines, None)
    typed = "" if last is None else state.getLines(start, last + 1, state.blkIndent, False).strip()
    typed, _, rest = typed.partition("-->")
    if (
        last is None
        or "-->" not in _line_text(state, last)
        or typed.count("<!--") > 1
        or (rest and "\n\n" not in typed)
    ):
        return False
    if not silent:
        state.line = last + 1
        if shown := rest.strip() if scope_of(state).document else f"{typed}-->{rest}":
            state.push("comment_block", "p", 0).content = shown
    return True
