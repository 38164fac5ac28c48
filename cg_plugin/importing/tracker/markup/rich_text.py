"""Convert the HTML of a rich-text editor to Markdown."""

from __future__ import annotations

import re

import lxml.etree
import lxml.html

from cg_plugin.importing.people import PERSON
from cg_plugin.importing.tracker.markup import pieces
from cg_plugin.text import inline_code

_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "strike": "~~", "del": "~~"}
_HEADINGS = {f"h{level}" for level in range(1, 7)}
_EDITOR_TAGS = {*_EMPHASIS, *_HEADINGS} | set(
    "p div span br hr a img video font u ins sub sup mark code pre blockquote ul ol li figure figcaption section "
    "table thead tbody tfoot tr th td col colgroup caption o:p style".split()
)
# An editor wraps its text in tags, starts a <div> straight after the first line, or ends each line with <br>.
_EDITOR_LAYOUT = re.compile(
    r"(?is)(?=.*(?:</(?:p|div|span|[ou]l|table|pre)>|<br))<\w.*>"
    r"|[^<\n]*[^\s<]<(?:div|p)\b.*</(?:div|p)>"
    r"|(?:[^<\n]++|<(?!br))*+(?<! )(?:<br ?/?>\n?(?:[^<\n]++|<(?!br))*+)++"
)
_MARKDOWN = re.compile(r"```|`<|\n\n[^<\s]|\n#++ ")
# This stands for the edge of a <div> or a table's row, which starts a line unless one has just started.
_NEW_LINE = "\4"


def is_rich_text(text: str) -> bool:
    """Return whether a text is an editor's HTML, and not Markdown with some tags or pasted XML."""
    tags = {tag.lower() for tag in re.findall(r"</?([A-Za-z][\w:.-]*+)", text)}
    if not tags or not tags <= _EDITOR_TAGS or not _EDITOR_LAYOUT.fullmatch(text.strip()):
        return False
    return not _MARKDOWN.search(re.sub(r"(?is)<pre\b.*?(?:</pre>|\Z)", "<pre>", text))


def html_to_markdown(html: str, keeps_spaces: bool) -> str:
    """`keeps_spaces` says that the spaces and line ends in the text were typed, and are not the HTML's layout."""
    html = html if keeps_spaces else re.sub(r"(?i)(<br ?/?>)\n", r"\1", html)
    root = lxml.html.document_fromstring(f"<body>{html}", lxml.html.HTMLParser(huge_tree=True))
    lxml.etree.strip_elements(root, lxml.etree.Comment, "style", with_tail=False)

    def words(text: str | None) -> str:
        return (
            (text or "")
            if keeps_spaces
            else re.sub(r"[ \t]*+\n\s*+|[ \t]++", " ", text or "", flags=re.ASCII)
        )

    converted: dict[lxml.html.HtmlElement, str] = {}
    # In this order, an element comes after its children.
    for element in reversed(list(root.iter())):
        inner = words(element.text) + "".join(converted[child] + words(child.tail) for child in element)
        converted[element] = _block(element, inner, converted) or _inline(element, inner)
    # A character reference can spell a control character, and some of those serve as placeholders.
    return re.sub("[\2\3]", "", _lines(converted[root])).replace("\xa0", " ")


def _lines(text: str) -> str:
    """Return a block's text with real line ends, and without the spaces around it."""
    return re.sub(rf"\n?(?:{_NEW_LINE} ?)++\n?", lambda edge: "\n" * max(edge[0].count("\n"), 1), text).strip(
        " \n"
    )


def _block(element: lxml.html.HtmlElement, inner: str, converted: dict[lxml.html.HtmlElement, str]) -> str:
    """Return the Markdown for an element that has lines of its own, or "" for any other."""
    tag, text = element.tag, _lines(inner)
    if tag in ("div", "li", "tr", "p"):
        # Editors make a paragraph of each pasted line, and blank lines would break up a stack trace.
        return f"{_NEW_LINE}{text}{_NEW_LINE}" if text.strip() else f"{_NEW_LINE}\n\n"
    if tag in _HEADINGS:
        text = pieces.emphasised(text)
    elif tag == "pre":
        text = pieces.code_block(_typed_text(element), element.get("lang", ""))
    elif tag == "blockquote":
        text = pieces.quote(text)
    elif tag in ("ul", "ol") and len(element):
        text = _list(element, [_lines(converted[item] + (item.tail or "").strip()) for item in element])
    elif tag == "table" and (rows := element.xpath("(tr | */tr)[*]")):
        cells = [[re.sub(r"\n+", "<br>", _lines(converted[cell])) for cell in row] for row in rows]
        # A cell cannot hold a code block.
        text = text if element.xpath(".//pre | .//table | caption") else pieces.table(cells)
    elif tag != "hr":
        return ""
    return f"\n\n{text}\n\n"


def _list(element: lxml.html.HtmlElement, items: list[str]) -> str:
    start = element.get("start", "")
    number = int(start) if start.isdecimal() and len(start) < 9 else 1
    lines = [(element.text or "").strip()]
    for child, item in zip(element, items, strict=True):
        marker = f"{number}. " if element.tag == "ol" else "- "
        indent = " " * len(marker)
        # Some editors put a nested list next to its item, and not inside it.
        lines.append((marker if child.tag == "li" else indent) + re.sub(r"\n(?=.)", f"\n{indent}", item))
        number += child.tag == "li"
    return "\n".join(lines)


def _inline(element: lxml.html.HtmlElement, inner: str) -> str:
    tag = element.tag
    if tag == "mention" or "data-vss-mention" in element.attrib or "at-who" in element.get("class", ""):
        return PERSON
    if tag in ("img", "video"):
        return pieces.attachment(element.get("alt", ""), element.get("src", ""))
    if tag == "a":
        return pieces.link(inner, element.get("href", ""))
    if tag == "code" and (code := _typed_text(element)).strip():
        return f"\n\n{pieces.code_block(code)}\n\n" if "\n" in code else inline_code(code)
    if tag in _EMPHASIS and _NEW_LINE not in inner:
        return pieces.emphasised(inner, _EMPHASIS[tag])
    return {"br": "\n", "td": f"{inner} ", "th": f"{inner} "}.get(tag, inner)


def _typed_text(element: lxml.html.HtmlElement) -> str:
    parts = element.xpath(".//text() | .//br | .//div | .//p")
    return "".join(part if isinstance(part, str) else "\n" for part in parts)
