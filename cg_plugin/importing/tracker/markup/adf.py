"""Convert Atlassian Document Format to HTML, which has the same structure."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, timedelta
from html import escape
from typing import Any

# The tag for each type of node or mark. Other types keep their text.
_TAGS = {
    "paragraph": "p",
    "heading": "h2",
    "codeBlock": "pre",
    "blockquote": "blockquote",
    "bulletList": "ul",
    "orderedList": "ol",
    "listItem": "li",
    "taskList": "ul",
    "taskItem": "li",
    "decisionList": "ul",
    "decisionItem": "li",
    "table": "table",
    "tableRow": "tr",
    "tableHeader": "th",
    "tableCell": "td",
    "hardBreak": "br",
    "rule": "hr",
    "media": "img",
    "mediaInline": "img",
    "mediaSingle": "p",
    "mediaGroup": "p",
    "expand": "div",
    "nestedExpand": "div",
    "mention": "mention",
    "inlineCard": "a",
    "blockCard": "a",
    "embedCard": "a",
    "link": "a",
    "strong": "b",
    "em": "i",
    "strike": "s",
    "code": "code",
}
_ATTRIBUTES = {"href": "href", "url": "href", "alt": "alt", "language": "lang", "order": "start"}


def adf_to_html(document: Mapping[str, Any]) -> str:
    html: list[str] = []
    # This holds the nodes that are still to be written, and the end tags between them.
    pending: list[Mapping[str, Any] | str] = [document]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            html.append(node)
            continue
        # Code is the innermost mark, since nothing inside it is markup.
        for each in (*sorted(_nodes(node, "marks"), key=lambda mark: mark.get("type") == "code"), node):
            if tag := _TAGS.get(str(each.get("type"))):
                values = [
                    (_ATTRIBUTES.get(key), escape(str(value))) for key, value in _attributes(each).items()
                ]
                html.append(f"<{tag}" + "".join(f' {key}="{value}"' for key, value in values if key) + ">")
                pending.append("" if tag in ("br", "hr", "img") else f"</{tag}>")
        html.append(_text(node))
        pending += reversed(_nodes(node, "content"))
    return "".join(html)


def _nodes(node: Mapping[str, Any], key: str) -> list[Mapping[str, Any]]:
    found = node.get(key)
    return [each for each in found if isinstance(each, Mapping)] if isinstance(found, list) else []


def _attributes(node: Mapping[str, Any]) -> dict[str, Any]:
    found = node.get("attrs")
    return {key: value for key, value in found.items() if value} if isinstance(found, Mapping) else {}


def _text(node: Mapping[str, Any]) -> str:
    attributes = _attributes(node)
    milliseconds = str(attributes.get("timestamp"))
    if milliseconds.isdecimal() and len(milliseconds) < 15:
        return str(date(1970, 1, 1) + timedelta(milliseconds=int(milliseconds)))
    if node.get("type") == "taskItem":
        return "[x] " if attributes.get("state") == "DONE" else "[ ] "
    text = (
        node.get("text") or attributes.get("text") or attributes.get("shortName") or attributes.get("title")
    )
    return escape(str(text or ""))
