"""Render Markdown as HTML. This module writes every tag itself, so a user's text can never become a tag.

Two things in the tokens come from `markdown/links.py`: a link's `meta["typed"]` is its source text, and an "address"
token is a bare URL.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from html import escape
from typing import TYPE_CHECKING

from cg_plugin.parse.prose import MARKUP, is_plain, running_text
from cg_plugin.site.code_block import code_block
from cg_plugin.site.line_anchors import LineAnchors
from cg_plugin.site.line_breaks import code_span, with_breaks
from cg_plugin.site.linking import Linker
from cg_plugin.site.urls import MOUNT

if TYPE_CHECKING:
    from markdown_it.token import Token

_TAGS = {
    "table_open": '<div class="ct-scroll" tabindex="0"><table class="ct-grid">',
    "table_close": "</table></div>\n",
    "s_open": "<del>",
    "s_close": "</del>",
    "hardbreak": "<br>\n",
    "hr": "<hr>\n",
    "alert_open": "<blockquote>",
    "alert_close": "</blockquote>\n",
    "alert_title_open": "<p><strong>",
    "alert_title_close": "</strong></p>\n",
    "footnote_reference_close": "</div></div>\n",
}
_CHECKBOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_SPACES = re.compile(r"[ \t]{2,}+|\t")
_LINE_AND_FENCE = re.compile(r"([^\n]++)\n\n```(\w*+)\n([^`\r]*)\n```")
# Text without these characters has no markup, id, URL or path.
_SPECIAL_CHARACTER = re.compile(rf"[{MARKUP}{MOUNT}\d:/-]")
_ESCAPED_BR = re.compile(r"&lt;br ?/?&gt;", re.IGNORECASE)


def render(
    text: str, linker: Linker, document: bool = False, anchors: Mapping[int, str] | None = None
) -> str:
    """Return the HTML for Markdown text.

    `document` is true for a whole document, whose headings are rendered as headings. `anchors` has the ids to
    insert, keyed by line number from 0.
    """
    if not anchors and (html := render_plain(text, linker)) is not None:
        return f"<p>{html}</p>"
    # MOUNT is the placeholder that our own URLs begin with, so it must not come from the user's text.
    text = text.replace(MOUNT, "\ufffd")
    # Most evidence is one line followed by a fenced block, which needs no parser either.
    if (evidence := _LINE_AND_FENCE.fullmatch(text)) and is_plain(evidence[1]) and not anchors:
        return f"{render(evidence[1], linker)}\n{code_block(evidence[3], evidence[2])}"
    from cg_plugin.markdown.parser import parse

    blocks = _BlockRenderer(parse(text, linker.definitions, document), linker, document)
    return "".join(blocks.html(LineAnchors(text, anchors) if anchors else None)).rstrip("\n")


def render_plain(text: str, linker: Linker) -> str | None:
    """Render one line without markup, which most texts are, without the parser. Return None for other text."""
    if text[:1].isalpha() and not (_SPECIAL_CHARACTER.search(text) or "  " in text or "www." in text):
        return text
    if not is_plain(text) or MOUNT in text:
        return None
    links = linker.mentions(text)
    # Text that passes `is_plain` has nothing that needs escaping.
    return _text_with_links(text, links) if links else _preserve_spaces(with_breaks(text))


class _BlockRenderer:
    """Renders the block-level tokens of one text."""

    def __init__(self, tokens: list[Token], linker: Linker, document: bool) -> None:
        self.tokens, self.linker, self.document = tokens, linker, document
        # This has the first and the latest number of each open ordered list, keyed by nesting level.
        self._numbers: dict[int, tuple[int, int]] = {}

    def html(self, anchors: LineAnchors | None) -> Iterator[str]:
        for index, token in enumerate(self.tokens):
            if token.type == "inline":
                html = self._inline(token.children or [], self.tokens[max(index - 2, 0) : index])
                yield anchors.insert(html, token.map) if anchors else html
            elif token.type in ("fence", "code_block"):
                if anchors:
                    yield anchors.insert("", token.map)
                yield code_block(token.content.removesuffix("\n"), token.info) + "\n"
            elif token.type == "comment_block":
                yield f"<p>{_verbatim(token.content)}</p>\n"
            elif not token.hidden:
                yield _TAGS.get(token.type) or self._tag(token)
        if anchors:
            yield anchors.insert("", None)

    def _tag(self, token: Token) -> str:
        if token.type.startswith("heading") and not self.document:
            # A heading inside a field was pasted there, and must not join the page's outline.
            opening = f'<p><strong><span class="ct-hash">{token.markup} </span>'
            return opening if token.nesting > 0 else "</strong></p>\n"
        if token.type == "footnote_reference_open":
            label = token.meta["label"]
            return (
                f'<div class="ct-note" id="{self.linker.footnote_id(label)}"><sup>{escape(label)}</sup> <div>'
            )
        if token.type == "ordered_list_open":
            first = int(token.attrs.get("start", 1))
            self._numbers[token.level + 1] = first, first - 1
            return f'<ol start="{first}">' if first != 1 else "<ol>"
        if token.type == "list_item_open" and token.info:
            return self._numbered_item(token)
        align = str(token.attrs.get("style", "")).partition(":")[2]
        if token.nesting < 0:
            return f"</{token.tag}>\n"
        return f'<{token.tag} align="{align}">' if align else f"<{token.tag}>"

    def _numbered_item(self, token: Token) -> str:
        """Open a list item. If the numbers jump, as from `200.` to `404.`, start a new list to preserve them."""
        (first, latest), number = self._numbers[token.level], int(token.info)
        continues = number in (latest + 1, first if first < 2 else None)
        self._numbers[token.level] = (first, latest + 1) if continues else (number, number)
        return "<li>" if continues else f'</ol><ol start="{number}"><li>'

    def _inline(self, tokens: list[Token], preceding: list[Token]) -> str:
        html = "".join(_inline_html(tokens, self.linker))
        if preceding and preceding[0].type == "list_item_open" and html[:4] in _CHECKBOXES:
            return _CHECKBOXES[html[:4]] + html[4:]
        if preceding and preceding[-1].tag in ("td", "th"):
            # <br> is allowed in a table cell, which has no other way to break a line.
            parts = re.split(r"(<code>.*?</code>|<[^<>]*>)", html)
            return "".join(
                part if index % 2 else _ESCAPED_BR.sub("<br>", part) for index, part in enumerate(parts)
            )
        return html


def _inline_html(tokens: list[Token], linker: Linker) -> Iterator[str]:
    text, starts = running_text(tokens)
    mentions = _mentions_by_token(
        linker, text, {index: (at, at + len(tokens[index].content)) for index, at in starts.items()}
    )
    link: Token | None = None
    label: list[str] = []
    for index, token in enumerate(tokens):
        if token.type == "link_open":
            link, label = token, []
        elif link and token.type == "link_close":
            url = linker.url(link.meta["target"])
            yield _link_html(url, "".join(label), link) if url else _verbatim(link.meta["typed"])
            link = None
        else:
            after_break = index > 0 and tokens[index - 1].type == "hardbreak"
            html = _inline_token(token, linker, mentions.get(index, []), after_break, link is not None)
            if link:
                label.append(html)
            else:
                yield html


def _inline_token(
    token: Token, linker: Linker, mentions: list[tuple[int, int, str]], after_break: bool, in_link: bool
) -> str:
    """Render one inline token other than the start or the end of a link."""
    content = token.content
    if token.type == "text":
        return _text_with_links(content, mentions, after_break)
    if token.type == "code_inline":
        url, html = None if in_link else linker.code_span_url(content), code_span(content)
        return f'<a href="{escape(url)}">{html}</a>' if url else html
    if token.type == "address":
        url = f"https://{content}" if content.startswith("www.") else content
        return f'<a href="{escape(url)}">{_text(content)}</a>'
    if token.type == "image":
        return _image(token, linker, in_link)
    if token.type == "footnote":
        return f'<sup><a href="{linker.footnote_url(content)}">{escape(content)}</a></sup>'
    if token.type == "comment":
        return _verbatim(content)
    return _TAGS.get(token.type) or (f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>")


def _image(token: Token, linker: Linker, in_link: bool) -> str:
    """Render an image. One on another site becomes a link, because pages make no external requests."""
    target, label = token.meta["target"], escape(token.meta["label"])
    if html := linker.image(target, label):
        return html
    if url := linker.url(target):
        html = (label or escape(target)) if in_link else _link_html(url, label, token)
    return (html or _verbatim(token.meta["typed"])) + linker.unpublished_notice(target)


def _link_html(url: str, label: str, link: Token) -> str:
    title = f' title="{escape(link.meta["title"])}"' if link.meta["title"] else ""
    return f'<a href="{escape(url)}"{title}>{label or escape(link.meta["target"])}</a>'


def _mentions_by_token(
    linker: Linker, text: str, spans: dict[int, tuple[int, int]]
) -> dict[int, list[tuple[int, int, str]]]:
    """Return the links in each text token, with offsets relative to the token.

    References are found in the paragraph's whole text, because one may cross markup or a line break. `spans` has
    each token's range in that text.
    """
    starts = {start: index for index, (start, end) in spans.items() if end > start}
    ordered = list(starts)

    def token_of(start: int, end: int) -> int | None:
        at = bisect_right(ordered, start) - 1
        return starts[ordered[at]] if at >= 0 and end <= spans[starts[ordered[at]]][1] else None

    found: dict[int, list[tuple[int, int, str]]] = {}
    for start, end, url in linker.mentions(text, lambda start, end: token_of(start, end) is not None):
        if (index := token_of(start, end)) is not None:
            found.setdefault(index, []).append((start - spans[index][0], end - spans[index][0], url))
    return found


def _text_with_links(text: str, links: list[tuple[int, int, str]], after_break: bool = False) -> str:
    """Escape text, and turn the given ranges into links. A leading space after a line break is preserved."""
    if not links and not after_break:
        return _text(text)
    parts, done = [], 0
    for start, end, url in links:
        parts += [
            _text(text[done:start]),
            f'<a href="{escape(url)}">{with_breaks(escape(text[start:end], False))}</a>',
        ]
        done = end
    html = "".join(parts) + _text(text[done:])
    return f'<span class="ct-space"> </span>{html[1:]}' if after_break and html[:1] == " " else html


def _text(text: str) -> str:
    return _preserve_spaces(with_breaks(escape(text, False)))


def _preserve_spaces(html: str) -> str:
    """Preserve runs of spaces, which align the columns of pasted text."""
    return _SPACES.sub(r'<span class="ct-space">\g<0></span>', html) if "  " in html or "\t" in html else html


def _verbatim(text: str) -> str:
    """Render text exactly as it is in the source."""
    return _text(text).replace("\n", "<br>\n")
