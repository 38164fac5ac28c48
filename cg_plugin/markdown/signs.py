"""Judge one line: whether it has the shape of a program's output, or that of a person's writing."""

from __future__ import annotations

import re

from cg_plugin.markdown.link_syntax import hide_code
from cg_plugin.text import HAN

BOX_DRAWING = re.compile("[\u2500-\u257f]")
# A line that points at a place in the line above it.
POINTER = re.compile(r"[\s|+]*+[~^][\s~^-]*+$|\s*+--> \S++$")
PROMPT = re.compile(
    r"\s*+(?:\$ [\w./~]|>>> |PS [^>]++> |[A-Z]:\\[^>]*+>\w|\[?[\w.-]++@[\w.-]++[: ][^$#]{0,80}+[$#] )"
)
_LEVEL = r"(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERR(?:OR)?|FATAL|FAIL(?:ED|URE)?|PASS(?:ED)?)\b"
_OUTPUT = re.compile(
    rf"""(?-x:{PROMPT.pattern})
    | \s*+(?: (?![-=.\s]++$|[-*_\s]++$|[:;]-?[()]$)[!-/:-@\[-`{{-~\s]++$  # Symbols, but no rule or smiley
      | [\u2500-\u257f] | (?:[|\s]{{0,80}}+)[+\\]-++\ \S                   # A drawing or a tree
      | \d*+\ *+\|\s(?!.*\|$) | -->\ \S++$ | [✓✔✗✘✖×❯ℹ●]\ [^\0]*+$          # A margin
      | ([-=_*\#])\1{{2,}}+\ .*\ \1{{4}}                                  # A banner
      | \d++(?:,\d++)?[acd]\d++(?:,\d++)?$                                # The place of a change
      | (?:\[\ *+|[a-z]++\ ){_LEVEL} | FAILURE: | {_LEVEL}(?!.*\0|:\ [A-Za-z *_,']++[.!]?$)  # A log's level
      | [^\s:]*?\w\.\w++(?::\d[\d:]*+(?<=:)\s|:\d++:\d++\ -|\(\d[\d,]*+\):)  # A message about a place
      | [a-z]++(?:\[\w++\]:|:\ \*\*\*) | (?:\S++:\ )?(?:error|warning|fatal):\s  # A message with its kind
      | (?:at|在|\#\d++)\ ++(?:[\w$<>/@`+-]++\.[\w$<>/.`+\[\],-]*+\ ?\(|0x|.{{0,200}}?\S:\d[\d:]*+\)?$)  # A frame
      | \w++\ "[^"]++",\ line\ \d | \S++:\d++:in\s
    )
    | \s++\S*?\w\.\w++:\d++(?:\S*+$|\ \+0x) | \s\s++</?(?!details|summary)\w[^<>]*+>  # An indented place or tag
    | (?:[a-z]++\ )?[0-9a-f]{{40}}(?:$|\ \()                               # A hash
    | \t(?![-*+]\ |\d++\.\ |\t)\S | .*?\x1b\[                              # A tab or a colour""",
    re.VERBOSE,
)
# The time or the path that begins a log's line. A writer may begin a plain sentence with one too.
_LOG_START = re.compile(r"\s*+(?:(?=[\[\d]|\w{3} ++\d|[A-Z]\d).{0,24}?\d\d:\d\d:\d\d|/[\w./-]++:\s)")
_PLAIN_SENTENCE = re.compile(rf"(?!.*(?:{_LEVEL}|: |[\[\]=]))(?:.*[^.][.!?]|.*[。！？])$")
# Source code, a test's result, or a drawing. A sentence may have these too.
_CODE = re.compile(
    r"(?:[)\]\"'];|[.=] ?\w++;|\{| \[|\);?\s*+\}|\.\.\. \w++)$|^\s*+[\w.$\[\]-]++ ?[:+]?= ?\S++(?!(?: [a-z]++){3})"
    rf"|^\s++[a-z]\w*+: \S++$| (?:PASSED|FAILED|SKIPPED)\b|{BOX_DRAWING.pattern}"
)
# A link, a picture, an alert, bold text, a heading or a definition.
_MARKUP = re.compile(
    r"\]\(https?:|(?<![\w\])])\[[^\[\]]{0,300}+\]\([^()]{0,300}[./#][^()]{0,300}+\)|!\[\[|^<img |^\[![A-Z]++\]$"
    r"|(?<![\w*(/])\*\*[^\s*/,.][^*]{0,300}+(?<![\s/(])\*\*(?!\d)"
    r"|^ {0,3}(?:#{2,6} [^#]*+$|\[[^\[\]]{1,200}+\]:(?: \S*[./#]\S*+(?: \".*)?)?$|\[\^)",
    re.ASCII,
)
_WORD = re.compile(
    r"[(\"'“‘*_~]*+(?:[^\W\d_]++(?:['’/-][^\W\d_]++)*+|\0++|[A-Z]?\d++|https?://\S++)[^\w\s]{0,4}"
)
_CHINESE = re.compile(f"[{HAN}\u3041-\u30ff][，。：；！？、]|[{HAN}]{{6}}|：$")
# The name of an error, a file or a program, before its message.
_NAME = re.compile(
    r"\s*+(?:(?:Caused by|[a-z]++): |[\w$/-]*+(?:[./][\w$]++)++:|Exception\b"
    r"|[A-Z][a-z]++[A-Z]\w*+(?::| \[))"
)
# What commands and code have, and words do not.
_MACHINE_TEXT = re.compile(
    r"\w@\w|\S\\\w|(?<![^\s'])(?:[:/]|--?)[A-Za-z]|[a-z]::?[a-z]|\w\(|[{}=]|\d\.\d++\.\d"
)
_PHRASE = re.compile(rf"(?<!\S)(?:[A-Za-z']++,? ){{4}}[a-z]|[`{HAN}]")
_ADDRESS = re.compile(r"https?://\S++")
_FIRST_COLUMN = re.compile(r"( *+)[^\s|]++( ++\|)?(?= )")
_GAP = re.compile(r"(?<=[^\s.,!?;#])(?: {2,}+| *+\t\s*+)(\S++)")


def is_markup(line: str) -> bool:
    """Return whether the line has Markdown that no program prints by accident."""
    return _MARKUP.search(hide_code(line[:2000])) is not None


def has_machine_text(text: str) -> bool:
    """Return whether the text has an option, a path, a call or the like, outside code spans and web addresses."""
    return _MACHINE_TEXT.search(_ADDRESS.sub("", hide_code(text[:2000]))) is not None


def is_sentence(line: str) -> bool:
    """Return whether the line is mostly words, and is long enough or ends as a sentence does."""
    line = hide_code(line[:400]).rstrip()
    if _NAME.match(line) or line.endswith(("):", "]:")) or re.search(r"[^\s.!?] {3}", line):
        return False
    tokens = line.split()
    words = sum(_WORD.fullmatch(token) is not None for token in tokens)
    has_end = line.rstrip("*_").endswith((".", "!", "?", ":")) and not line.endswith("..")
    if _CHINESE.search(line) or (has_end and 2 * words > len(tokens)):
        return True
    return words > 4 and 3 * words > 2 * len(tokens) and not has_machine_text(line)


def has_words(line: str) -> bool:
    """Return whether the line has a sentence, five words in a row, Chinese, a code span or other markup."""
    return is_sentence(line) or is_markup(line) or _PHRASE.search(line[:400]) is not None


def is_printed(line: str) -> bool:
    """Return whether the line, by itself, looks like output or code."""
    text = hide_code(line[:2000]).rstrip()
    is_log = (start := _LOG_START.match(text)) and not _PLAIN_SENTENCE.match(text, start.end())
    is_code = _CODE.search(text) and not is_sentence(line)
    return bool(is_log or is_code or _OUTPUT.match(text)) and not is_markup(line)


def are_aligned(above: str, below: str) -> bool:
    """Return whether two lines are rows of one table: both have tabs, or their columns begin or end together."""
    if above.lstrip()[:1] == "|" and len(above) != len(below):
        return False
    if _GAP.search(above) and _GAP.search(below):
        have_tabs = "\t" in above.strip() and "\t" in below.strip()
        return have_tabs or not _column_edges(above).isdisjoint(_column_edges(below))
    first, second = _FIRST_COLUMN.match(above), _FIRST_COLUMN.match(below)
    if not first or not second or first.end() != second.end():
        return False
    # The first column is aligned to the right, or a bar follows it, or the first six spaces are in the same places.
    spaces = [[at for at, char in enumerate(line[:80]) if char == " "][:6] for line in (above, below)]
    is_grid = spaces[0] == spaces[1] and len(spaces[0]) == 6 and not re.match(r"\W*+[A-Z]|\D*+$", above)
    return is_grid or bool(first[2] and second[2]) or 0 < len(first[1]) != len(second[1]) > 0


def _column_edges(line: str) -> set[int]:
    """Return where each cell after a gap starts and, as a negative number, where its first word ends."""
    # A Chinese character takes two columns.
    line = re.sub(f"[{HAN}]", "xx", line[:400])
    return {edge for gap in _GAP.finditer(line) for edge in (gap.start(1), -gap.end(1))}
