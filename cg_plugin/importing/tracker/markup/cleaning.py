"""Remove a Markdown report's attachments, hidden comments and headings, and close its last fence."""

from __future__ import annotations

import re

from cg_plugin.importing.tracker.markup.pieces import UPLOAD, ProtectedText, attachment, emphasised
from cg_plugin.markdown.pasted import output_lines

# These are found in one pass, because a comment may hold a fence and code may hold a comment.
_CODE_OR_COMMENT = re.compile(
    r"(?m)^(?P<margin>[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) ++)?)"
    r"(?:[^`~\n<]{1,80}[:：] ?(?=```\w*+\n))?(?P<fence>(?P<mark>[`~])(?P=mark){2,}+)(?:(?!(?P=mark)).)*+$"
    r"(?:\n.*+)*?(?:\n[ \t>]*+(?P<end>(?P=fence)(?P=mark)*+)[ \t]*+$|\Z)"
    r"|(?P<comment><!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->)"
    r"|(?<!`)(?P<ticks>`++)(?:[^`\n]++|(?!(?P=ticks)(?!`))`++)++(?P=ticks)"
    r"|(?:\A|(?<=\n\n))(?: {4}|\t)(?![ \t]*+(?:!?\[|<img|https?:|```|~~~)).*+(?:\n(?: {4}|\t).*+)*+"
)
# A comment that follows such a tag is part of pasted XML.
_XML_TAG = re.compile(r"<(?!/?(?:details|summary|br|img|p|div|a|b)\b|https?:)[/?]?\w[^<>]*+>\s*+\Z")
_LINK = re.compile(r"(!?)\[((?:[^\[\]\n]|\[[^\[\]\n]*+\])*+)\]\(<?((?:[^()\n]|\([^()\n]*+\))*+)\)")
_PICTURE = re.compile(r"(?i)<(?:img|video|source)\s[^<>]*?\bsrc=[\"']?([^\"'\s<>]*+)[^<>]*+>(?:</video>)?")
_ADDRESS = re.compile(r"<?(?:https?://|(?<![\w/])/uploads/)[^\s<>\"'()\[\]|\2，。]++(?:(?<!\")>)?")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]++(\S.*?)(?: #++)?")
_UNDERLINED = re.compile(r" {0,3}([\w*\2](?! )[^|\n]{0,100})\n {0,3}(?:={3,}+|-{3,}+) *+(?=\n|\Z)")
# A line that only a script, a configuration file or a crash log has.
_SCRIPT_LINE = re.compile(
    r"(?m)^ *+(?:#!|#+ *$|\$ |\.{0,2}/\w|[\w.]++ ?= ?\S|(?:export|sudo|cd|echo|import|make|git) [^A-Z\n]"
    r"|export \w++=|[a-z][\w.-]*+ (?:\S++ ){0,3}--?[A-Za-z])"
)


def clean_markdown(text: str, has_html: bool) -> str:
    """`has_html` says that the tracker renders tags and hides comments. Otherwise they are the reporter's text."""
    code = ProtectedText()

    def protect(match: re.Match[str]) -> str:
        if match["comment"]:
            is_xml = _XML_TAG.search(text, max(match.start() - 300, 0), match.start())
            return "" if has_html and not is_xml else code.add(match[0])
        if match["fence"] and not match["end"]:
            margin = re.sub(r"[^>\s]", " ", match["margin"])
            return code.add(f"{match[0].rstrip()}\n{margin}{match['fence']}")
        # A link in indented text is more often part of a list than of code.
        is_indented = not match["fence"] and not match["ticks"]
        return code.add(_without_attachments(match[0], False) if is_indented else match[0])

    prose = _CODE_OR_COMMENT.sub(protect, text)
    paragraphs = re.split(r"\n(?:[ \t]*+\n)++", _without_attachments(prose, has_html))
    return code.restore("\n\n".join(map(_without_headings, paragraphs))).rstrip().lstrip("\n")


def is_script(paragraph: str) -> bool:
    """Return whether a `#` at the start of one of the paragraph's lines is likely to begin a comment."""
    return _SCRIPT_LINE.search(paragraph) is not None


def _without_attachments(text: str, has_html: bool) -> str:
    def replace_link(match: re.Match[str]) -> str:
        address = match[3].partition(' "')[0].rstrip(">")
        if UPLOAD.search(address) or (match[1] and re.search("[./:]", address)):
            return attachment(match[2], address)
        # A picture may be the label of a link.
        return f"{match[1]}[{_LINK.sub(replace_link, match[2])}{match.string[match.end(2) : match.end()]}"

    def replace_address(match: re.Match[str]) -> str:
        address = match[0].rstrip(".,;:")
        return (
            attachment(address.strip("<>")) + match[0][len(address) :] if UPLOAD.search(address) else match[0]
        )

    if has_html:
        text = _PICTURE.sub(lambda match: attachment(match[1]), text)
    if "](" in text:
        text = _LINK.sub(replace_link, text)
    return _ADDRESS.sub(replace_address, text) if "://" in text or "/uploads/" in text else text


def _without_headings(paragraph: str) -> str:
    if underlined := _UNDERLINED.match(paragraph):
        paragraph = emphasised(underlined[1]) + paragraph[underlined.end() :]
    if "# " not in paragraph and "#\t" not in paragraph:
        return paragraph
    lines = paragraph.split("\n")
    pasted, has_commands = output_lines(lines), is_script(paragraph)
    has_banner = re.search(r"(?m)^#(?:!|#*+$)", paragraph)
    for at, line in enumerate(lines):
        if at in pasted or not (heading := _HEADING.fullmatch(line.rstrip())):
            continue
        following = "".join(lines[at + 1 : at + 2])
        is_command = heading[2][0].islower() or is_script(heading[2])
        is_comment = has_commands or is_command or re.match(r"[a-z]|# ", following)
        if has_banner or (heading[1] == "#" and is_comment):
            lines[at] = line.replace("#", "\\#", 1)
        else:
            # Without the blank line, the bold text would continue a list or a table above it.
            lines[at] = ("\n" if at else "") + emphasised(heading[2])
    return "\n".join(lines)
