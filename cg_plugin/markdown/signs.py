"""Judge one line: whether it has the shape of a program's output, or that of a person's writing.

No sign belongs to one tool. Each is a shape that many programs print and that a sentence does not have.
"""

from __future__ import annotations

import re

from cg_plugin.markdown.link_syntax import hide_code
from cg_plugin.text import HAN

BOX_DRAWING = re.compile("[\u2500-\u257f]")
# A line that points at a place in the line above it.
POINTER = re.compile(r"[\s|+]*+[~^][\s~^-]*+$")
PROMPT = re.compile(
    r"\s*+(?:\$ [\w./~]|>>> |PS [^>]++> |[A-Z]:\\[^>]*+>\w|\[?[\w.-]++@[\w.-]++[: ][^$#]{0,80}+[$#] )"
)
_LEVEL = r"(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERR(?:OR)?|FATAL|FAIL(?:ED|URE)?|PASS(?:ED)?)\b"
_OUTPUT = re.compile(
    rf"""(?-x:{PROMPT.pattern})
    | \s*+(?: (?![-=.\s]++$|[-*_\s]++$|[:;]-?[()]$)[!-/:-@\[-`{{-~\s]++$  # Symbols, but no rule or smiley
      | [\u2500-\u257f] | (?:[|\s]{{0,80}}+)[+\\]-++\ \S | \d*+\ *+\|\s   # A drawing, a tree or a margin
      | ([-=_*\#])\1{{3,}}+\ .*\ \1{{4}}                                  # A banner
      | (?=[\[\d]|\w{{3}}\ ++\d|[A-Z]\d).{{0,24}}?\d\d:\d\d:\d\d          # A log's time
      | (?:\[\ *+|[a-z]++\ )?{_LEVEL}(?!:\ [A-Z][a-z]*+\ .*\.$)           # A log's level
      | [^\s:]*?\w\.\w++(?::\d[\d:]*+(?<=:)\s|:\d++:\d++\ -|\(\d[\d,]*+\):)  # A message about a place
      | [a-z]++(?:\[\w++\]:|:\ \*\*\*) | (?:error|warning|fatal):\        # A message with its kind
      | (?:at|在|\#\d++)\ ++(?:[\w$<>/@`+-]++\.[\w$<>/.`+\[\],-]*+\ ?\(|0x|.{{0,200}}?\S:\d[\d:]*+\)?$)  # A frame
      | \w++\ "[^"]++",\ line\ \d | \S++:\d++:in\s
    )
    | \s++\S*?\w\.\w++:\d++(?:\S*+$|\ \+0x) | \s++</?\w[^<>]*+>           # An indented place or tag
    | .*?\x1b\[                                                           # A colour""",
    re.VERBOSE,
)
# Source code and drawings. A sentence may have these too.
_CODE = re.compile(rf"(?:[)\]\w\"'];|[{{]|\);?\s*+\}})$|^\s*+[\w.$\[\]-]++ ?[:+]?= ?\S|{BOX_DRAWING.pattern}")
# A link, a picture, bold text, a heading or a definition.
_MARKUP = re.compile(
    r"\]\((?:https?:|[^()]{0,300}[./#][^()]{0,300}+\))|!\[\[|^<img |(?<![\w*(/])\*\*[^\s*/,.][^*]{0,300}+(?<![\s/(])\*\*"
    r"|^ {0,3}(?:#{2,6} [^#]*+$|\[[^\[\]]{1,200}+\]:(?: \S*[./#]\S*+(?: \".*)?)?$|\[\^)",
    re.ASCII,
)
_WORD = re.compile(
    r"[(\"'“‘*_~]*+(?:[^\W\d_]++(?:['’/-][^\W\d_]++)*+|\0++|[A-Z]?\d++|https?://\S++)[^\w\s]{0,4}"
)
_CHINESE = re.compile(f"[{HAN}\u3041-\u30ff][，。；！？、]|[{HAN}]{{6}}|：$")
# The name of an error, a file or a program, before its message.
_NAME = re.compile(
    r"\s*+(?:(?:Caused by|[a-z]++): |[\w$/-]++(?:\.[\w$]++)++: |[A-Z]\w*?[a-z][A-Z]\w*+[: ]*?[:\[]|Exception\b)"
)
# What commands and code have, and words do not.
MACHINE_TEXT = re.compile(r"\w[@\\]\w|(?<![^\s'])(?:[:/]|--?)[A-Za-z]|[a-z]::?[a-z]|\w\(|[{}=]|\d\.\d++\.\d")
_GAP = re.compile(r"(?<=[^\s.,!?;])(?: {2,}+| *+\t\s*+)(\S++)")


def is_markup(line: str) -> bool:
    """Return whether the line has Markdown that no program prints by accident."""
    return _MARKUP.search(hide_code(line[:2000])) is not None


def is_sentence(line: str) -> bool:
    """Return whether the line is mostly words, and is long enough or ends as a sentence does."""
    line = hide_code(line[:400]).rstrip()
    if _NAME.match(line) or line.endswith(("):", "]:")):
        return False
    tokens = line.split()
    words = sum(_WORD.fullmatch(token) is not None for token in tokens)
    has_end = line.rstrip("*_").endswith((".", "!", "?", ":")) and not line.endswith("..")
    is_mostly_words = 2 * words > len(tokens) if has_end else words > 4 and 3 * words > 2 * len(tokens)
    return is_mostly_words or _CHINESE.search(line) is not None


def is_printed(line: str) -> bool:
    """Return whether the line, by itself, looks like output or code."""
    text = hide_code(line[:2000]).rstrip()
    return bool(_OUTPUT.match(text) or (_CODE.search(text) and not is_sentence(line))) and not is_markup(line)


def are_aligned(above: str, below: str) -> bool:
    """Return whether two lines are rows of one table: both have tabs, or both have a gap before the same column."""
    if not (_GAP.search(above) and _GAP.search(below)):
        return False
    if "\t" in above.strip() and "\t" in below.strip():
        return True
    return not _column_edges(above).isdisjoint(_column_edges(below))


def _column_edges(line: str) -> set[int]:
    """Return where each cell after a gap starts and, as a negative number, where its first word ends."""
    # A Chinese character takes two columns.
    line = re.sub(f"[{HAN}]", "xx", line[:400])
    return {edge for gap in _GAP.finditer(line) for edge in (gap.start(1), -gap.end(1))}
