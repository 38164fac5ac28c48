"""Tokens as HTML. Every tag is written here, so users' text never becomes one."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from html import escape
from typing import TYPE_CHECKING

from cg_plugin.parse.prose import MARKUP, is_plain, running_text
from cg_plugin.site.code_block import code_block
from cg_plugin.site.linking import Linker
from cg_plugin.site.paths import code_span, with_breaks
from cg_plugin.site.places import Places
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
_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}
_SPACES = re.compile(r"[ \t]{2,}+|\t")
_LINE_AND_FENCE = re.compile(r"([^\n]++)\n\n```(\w*+)\n([^`\r]*)\n```")
# Markup, and what an id, an address or a path has.
_TELLING = re.compile(rf"[{MARKUP}{MOUNT}\d:/-]")
_BREAK = re.compile(r"&lt;br ?/?&gt;", re.IGNORECASE)


def render(text: str, linker: Linker, document: bool = False, places: Mapping[int, str] | None = None) -> str:
    """`places` has the anchors to set, by their line of the text, counted from 0."""
    if not places and (html := render_plain(text, linker)) is not None:
        return f"<p>{html}</p>"
    text = text.replace(MOUNT, "\ufffd")
    # The usual evidence, a line and a fence, needs no parser either.
    if (usual := _LINE_AND_FENCE.fullmatch(text)) and is_plain(usual[1]) and not places:
        return f"{render(usual[1], linker)}\n{code_block(usual[3], usual[2])}"
    from cg_plugin.markdown.parser import parse

    blocks = _Blocks(parse(text, linker.definitions, document), linker, document)
    return "".join(blocks.html(Places(text, places) if places else None)).rstrip("\n")


def render_plain(text: str, linker: Linker) -> str | None:
    """One line of words, as most texts are. None for any other."""
    if text[:1].isalpha() and not (_TELLING.search(text) or "  " in text or "www." in text):
        return text
    if not is_plain(text) or MOUNT in text:
        return None
    links = linker.mentions(text)
    # `is_plain` lets nothing through that needs escaping.
    return _linked(text, links) if links else _spaced(with_breaks(text))


class _Blocks:
    def __init__(self, tokens: list[Token], linker: Linker, document: bool) -> None:
        self.tokens, self.linker, self.document = tokens, linker, document
        # The first and the latest number of each open list, by its depth.
        self._numbers: dict[int, tuple[int, int]] = {}

    def html(self, places: Places | None) -> Iterator[str]:
        for index, token in enumerate(self.tokens):
            if token.type == "inline":
                html = self._inline(token.children or [], self.tokens[max(index - 2, 0) : index])
                yield places.within(html, token.map) if places else html
            elif token.type in ("fence", "code_block"):
                yield places.within("", token.map) if places else ""
                yield code_block(token.content.removesuffix("\n"), token.info) + "\n"
            elif token.type == "comment_block":
                yield f"<p>{_as_typed(token.content)}</p>\n"
            elif not token.hidden:
                yield _TAGS.get(token.type) or self._tag(token)
        yield places.within("", None) if places else ""

    def _tag(self, token: Token) -> str:
        if token.type.startswith("heading") and not self.document:
            # It was pasted, and has no place among the page's own headings.
            marks = f'<p><strong><span class="ct-hash">{token.markup} </span>'
            return marks if token.nesting > 0 else "</strong></p>\n"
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
        """A list counts on from its first number, so one that jumps, as `200.` and `404.` do, starts anew."""
        (first, latest), number = self._numbers[token.level], int(token.info)
        counts_on = number in (latest + 1, first if first < 2 else None)
        self._numbers[token.level] = (first, latest + 1) if counts_on else (number, number)
        return "<li>" if counts_on else f'</ol><ol start="{number}"><li>'

    def _inline(self, tokens: list[Token], above: list[Token]) -> str:
        html = "".join(_inline(tokens, self.linker))
        if above and above[0].type == "list_item_open" and html[:4] in _BOXES:
            return _BOXES[html[:4]] + html[4:]
        if above and above[-1].tag in ("td", "th"):
            # A cell has no other way to break a line.
            parts = re.split(r"(<code>.*?</code>|<[^<>]*>)", html)
            return "".join(
                part if index % 2 else _BREAK.sub("<br>", part) for index, part in enumerate(parts)
            )
        return html


def _inline(tokens: list[Token], linker: Linker) -> Iterator[str]:
    words, starts = running_text(tokens)
    mentions = _by_token(
        linker, words, {index: (at, at + len(tokens[index].content)) for index, at in starts.items()}
    )
    link: Token | None = None
    label: list[str] = []
    for index, token in enumerate(tokens):
        if token.type == "link_open":
            link, label = token, []
        elif link and token.type == "link_close":
            url = linker.url(link.meta["target"])
            yield _anchor(url, "".join(label), link) if url else _as_typed(link.meta["typed"])
            link = None
        else:
            after_break = index > 0 and tokens[index - 1].type == "hardbreak"
            html = _leaf(token, linker, mentions.get(index, []), after_break, link is not None)
            if link:
                label.append(html)
            else:
                yield html


def _leaf(
    token: Token, linker: Linker, mentions: list[tuple[int, int, str]], after_break: bool, in_link: bool
) -> str:
    content = token.content
    if token.type == "text":
        return _linked(content, mentions, after_break)
    if token.type == "code_inline":
        url, html = None if in_link else linker.place(content), code_span(content)
        return f'<a href="{escape(url)}">{html}</a>' if url else html
    if token.type == "address":
        url = f"https://{content}" if content.startswith("www.") else content
        return f'<a href="{escape(url)}">{_text(content)}</a>'
    if token.type == "image":
        return _image(token, linker, in_link)
    if token.type == "footnote":
        return f'<sup><a href="{linker.footnote_url(content)}">{escape(content)}</a></sup>'
    if token.type == "comment":
        return _as_typed(content)
    return _TAGS.get(token.type) or f"<{'/' * (token.nesting < 0)}{token.tag}>"


def _image(token: Token, linker: Linker, in_link: bool) -> str:
    """A picture from another site becomes a link: a page asks nothing of the outside."""
    target, label = token.meta["target"], escape(token.meta["label"])
    if html := linker.image(target, label):
        return html
    if url := linker.url(target):
        html = (label or escape(target)) if in_link else _anchor(url, label, token)
    return (html or _as_typed(token.meta["typed"])) + linker.unshown(target)


def _anchor(url: str, label: str, link: Token) -> str:
    title = f' title="{escape(link.meta["title"])}"' if link.meta["title"] else ""
    return f'<a href="{escape(url)}"{title}>{label or escape(link.meta["target"])}</a>'


def _by_token(
    linker: Linker, words: str, spans: dict[int, tuple[int, int]]
) -> dict[int, list[tuple[int, int, str]]]:
    """Each text token's links, by their places in it. A reference may run over markup or a line end."""
    starts = {start: index for index, (start, end) in spans.items() if end > start}
    ordered = list(starts)

    def token_of(start: int, end: int) -> int | None:
        at = bisect_right(ordered, start) - 1
        return starts[ordered[at]] if at >= 0 and end <= spans[starts[ordered[at]]][1] else None

    found: dict[int, list[tuple[int, int, str]]] = {}
    for start, end, url in linker.mentions(words, lambda start, end: token_of(start, end) is not None):
        if (index := token_of(start, end)) is not None:
            found.setdefault(index, []).append((start - spans[index][0], end - spans[index][0], url))
    return found


def _linked(text: str, links: list[tuple[int, int, str]], after_break: bool = False) -> str:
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
    return _spaced(with_breaks(escape(text, False)))


def _spaced(html: str) -> str:
    """Runs of spaces stay: they line up what was pasted."""
    return _SPACES.sub(r'<span class="ct-space">\g<0></span>', html) if "  " in html or "\t" in html else html


def _as_typed(text: str) -> str:
    return _text(text).replace("\n", "<br>\n")
