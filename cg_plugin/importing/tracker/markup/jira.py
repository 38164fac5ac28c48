"""Convert Jira's wiki markup to Markdown.

`_italic_`, `-deleted-`, `+inserted+`, `^raised^` and `~lowered~` are left alone, since logs and commands are full of
those characters.
"""

from __future__ import annotations

import re

from cg_plugin.importing.people import PERSON
from cg_plugin.importing.tracker.markup import pieces
from cg_plugin.importing.tracker.markup.cleaning import clean_markdown, is_script
from cg_plugin.markdown.pasted import output_lines
from cg_plugin.text import inline_code

_BLOCK = re.compile(
    r"(?ms)\{(?<![\\${/]\{)(?P<name>code|noformat|quote|panel)(?::(?P<options>[^}\n]{0,300}+))?\}"
    r"(?P<body>.*?)(?P<end>\{(?P=name)\}|\Z)"
    r"|^ *+```[^`\n]*+\n(?:(?!\{code|\{noformat|```).)*?^ *+```++ *+$"
)
_MONOSPACE = re.compile(
    r"\{\{(?<![\\$]\{\{)(?:\{\})?(?! )((?:(?!\{\{).){1,2000}?)(?:\{\})?\}\}(?!\})|`[^`\n]++`"
)
_COLOUR = re.compile(r"\{color(?::[^}\n]*+)?\}")
# Jira's editor writes `{*}` for a mark that touches a word, and escapes braces. A Windows path keeps its backslashes.
_BRACED_MARK = re.compile(r"\{([*_+-])\}(.{0,500}?)\{\1\}")
_ESCAPED_BRACE = re.compile(r"\\(?:(?<=[A-Z]:\\)\S*+|[A-Za-z]{2}\S*+|([{}]))")
_MENTION = re.compile(r"\[(?:[^\[\]|\n]++\|)?~\w[\w.@:+ -]*+\]")
_ATTACHMENT = re.compile(
    r"!(?P<picture>https?://[^\s!|]++|\w[^!|\n]{0,200}\.(?i:png|jpe?g|gif|svg|bmp|webp|tiff?|mp4|mov|webm|pdf)"
    r"|[^\s!|][^!|\n]{0,200}+(?=\|(?:thumbnail|width=|height=)))(?:\|[^!\n]*+)?!"
    r"|\[(?:[^\[\]|\n]++\|)?\^(?P<file>\w[^\[\]\n\\]{0,200}\.\w++)\]"
)
_LINK = re.compile(
    r"\[(?:((?:[^\[\]|\n]|\[[^\[\]|\n]*+\])*+)\|[ \xa0]?)?(\[)?(https?://[^\s\[\]|]++)"
    r"(?(2)\])(?:\|smart-\w++)? ?\](?!\()"
)
_BOLD = re.compile(r"(?<![^\s(|])\*(?=[\w\2\[\"])([^*\n]++)(?<![\s/.=_-])\*(?=[.,:;!?)]?(?:[\s|]|$))")
_LINE_BREAK = re.compile(r"(?m)(?:^| )\\\\(?: |$)")
_HEADING = re.compile(r"(?m)^ *+h[1-6]\.(?:[ \xa0]++(.*+)|$)")
_QUOTE = re.compile(r"(?m)^ *+bq\. (.*+)")
_ITEM = re.compile(r"(?m)^[ \t]*+([*#]++)[ \xa0]++(?=\S)")
_ROWS = re.compile(r"(?m)(?:^ *+\|.*\| *+$\n?)++")
_LOG = re.compile(r"(?m)(?:^ ?\[(?:INFO|WARN|WARNING|ERROR|DEBUG)\].*+\n?){2,}+")


def jira_to_markdown(text: str) -> str:
    protected = pieces.ProtectedText()

    def protect_block(match: re.Match[str]) -> str:
        if match["name"] and not match["end"] and not match["body"].startswith("\n"):
            # A macro that never ends and has no line of its own is more likely a placeholder in a message.
            return match[0]
        return protected.add(f"\n\n{_block(match) if match['name'] else match[0]}\n\n")

    def protect_span(match: re.Match[str]) -> str:
        if protected.restore(match[0]) != match[0]:
            # A code span cannot hold a block.
            return match[0]
        words = re.sub(r"(?<!\S)\\(?=[-*\[])|\\(?=[{}\]])", "", _COLOUR.sub("", match[1] or ""))
        if _LINK.fullmatch(words) or _MENTION.fullmatch(words):
            return words
        # The backticks of two spans must not touch.
        gap = " " if match.string.startswith("{{", match.end()) else ""
        return protected.add(inline_code(words) + gap if words.strip() else words or match[0])

    text = _COLOUR.sub("", _MONOSPACE.sub(protect_span, _BLOCK.sub(protect_block, text)))
    text = _ATTACHMENT.sub(lambda match: pieces.attachment(match["picture"] or match["file"]), text)
    text = _ESCAPED_BRACE.sub(lambda match: match[1] or match[0], _MENTION.sub(PERSON, text))
    text = _HEADING.sub(lambda match: f"\n{pieces.emphasised(_inline(match[1] or ''))}\n", text)
    text = _QUOTE.sub(r"\n> \1\n", text)
    text = _LOG.sub(
        lambda match: f"\n{protected.add(pieces.code_block(protected.restore(match[0])))}\n\n", text
    )
    return protected.restore("\n\n".join(_paragraph(each, protected) for each in text.split("\n\n")))


def _block(match: re.Match[str]) -> str:
    options = (match["options"] or "").split("|")
    title = next((each.partition("=")[2] for each in options if each.startswith("title=")), "")
    if match["name"] == "quote":
        body = pieces.quote(clean_markdown(jira_to_markdown(match["body"]), has_html=False).lstrip())
    elif match["name"] == "panel":
        body = jira_to_markdown(match["body"])
    else:
        body = pieces.code_block(match["body"], options[0].removeprefix("language="))
    return f"{pieces.emphasised(title)}\n\n{body}" if title else body


def _inline(text: str) -> str:
    text = _LINK.sub(lambda match: pieces.link(match[1] or "", match[3]), text)
    text = _BRACED_MARK.sub(
        lambda match: pieces.emphasised(match[2]) if match[1] == "*" else match.expand(r"\1\2\1"), text
    )
    return _LINE_BREAK.sub("\n", _BOLD.sub(r"**\1**", text))


def _paragraph(text: str, protected: pieces.ProtectedText) -> str:
    if not re.search(r"[*#|]|\[http|\\\\|\{[_+-]\}", text):
        return text
    lines = text.split("\n")
    pasted = output_lines(lines)
    # A lone `#` at the margin is more often a comment or a root prompt than a list of one step.
    has_comments = is_script(text) or sum(line.lstrip().startswith("#") for line in lines) == 1
    numbers: list[int] = []
    for at, line in enumerate(lines):
        if at in pasted:
            continue
        item = _ITEM.match(line)
        if item and len(item[1]) <= len(numbers) + 1 and not (has_comments and line[0] == "#"):
            numbers = [*numbers, 0][: len(item[1])]
            numbers[-1] = numbers[-1] + 1 if item[1][-1] == "#" else 0
            indent = sum(len(f"{number}. ") if number else 2 for number in numbers[:-1])
            line = " " * indent + (f"{numbers[-1]}. " if numbers[-1] else "* ") + line[item.end() :]
        lines[at] = _inline(line)
    text = "\n".join(lines)
    # A table with ruled lines is Markdown already, or the output of a program.
    return (
        text
        if pasted or re.search(r"[|+][ :]?---", text)
        else _ROWS.sub(lambda rows: _table(rows, protected), text)
    )


def _table(match: re.Match[str], protected: pieces.ProtectedText) -> str:
    lines = match[0].strip().split("\n")
    rows = [re.split(r"(?<!\\)\|\|?", line.strip())[1:-1] for line in lines]
    has_header = lines[0].startswith("||")
    if not has_header and (len(rows) < 2 or len(rows[0]) < 2 or len(set(map(len, rows))) > 1):
        return match[0]
    rows = [[protected.restore(cell) for cell in row] for row in rows]
    if any("\n" in cell for row in rows for cell in row):
        # A cell cannot hold a code block.
        return match[0]
    return f"\n{pieces.table(rows if has_header else [[], *rows])}\n\n"
