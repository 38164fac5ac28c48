"""Tell a Markdown formatter's escapes from the backslashes of paths, patterns and commands."""

from __future__ import annotations

import re
from functools import lru_cache

from cg_plugin.markdown.link_syntax import hide_code

# What would open a block at the start of a line, and is escaped there whatever else the text holds.
_LINE_ESCAPE = r"(?m:^ *+\d*+\\(?=[#>]|[-+.)] [^\W\d_]++(?:\s|$)))"
_ESCAPE = re.compile(r"\\(?=[_*\[\]<>#`~&!|])|(?<!\S)\\(?=[-+=]\s|\$\d)")
# A backslash that escapes nothing, a drive, a variable, a relative path, a glob, or a part of a pattern.
_LITERAL = re.compile(
    r"\\[^_*\[\]<>#`~&!|$+=-]|\\$|[A-Za-z]:\\|%\\|^\W?\.\.?\\|\^|[^\\]\$|\\\*\.|\\_+_|[.\])][*+]|\\[\[\]][(/]|^['\"]"
)
# No path has a backslash at the start of a name, or one before a closing mark.
_CLEAR = re.compile(r"(?<![^\s(/])\\[_*\[`]|\\_\\_|\\[_*](?![\w\\])(?<=\w\\_)|\\<\w++>|\\`")


@lru_cache(maxsize=16)
def escapes(text: str) -> frozenset[int]:
    """Return the positions of the backslashes that are escapes, in a paragraph or a title.

    `docs\\_build` could be either. Its backslash is an escape only if the text has another that clearly is one.
    """
    text = hide_code(text.replace("\\`", "\\\1")).replace("\1", "`")
    found = {match.end() - 1 for match in re.finditer(_LINE_ESCAPE, text)}
    # What follows an option is a shell's argument.
    words = [word for word in re.finditer(r"(--?[a-z][\w-]*+[ =])?\S++", text) if "\\" in word[0]]
    words = [word for word in words if not word[1] and not _LITERAL.search(word[0])]
    # A formatter that escapes an opening bracket or an underscore does not leave the next one as it is.
    words = [word for word in words if not re.search(r"\w\\\[[^\\]*\]|[^\W_]_\w*+\\_", word[0][:300])]
    if any(_CLEAR.search(word[0]) for word in words):
        found.update(
            match.start() for word in words for match in _ESCAPE.finditer(text, word.start(), word.end() + 1)
        )
    return frozenset(found)


def without_escapes(text: str) -> str:
    if "\\" not in text:
        return text
    found = escapes(text)
    return "".join(char for at, char in enumerate(text) if at not in found)
