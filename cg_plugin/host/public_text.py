"""Extract the text of the host's pages that the plugin's search may index.

The text is read from the finished site, after other plugins have encrypted pages or edited the host's search index.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import unescape
from pathlib import Path
from typing import Any

import lxml.etree
import lxml.html
from mkdocs.structure.files import File

from cg_plugin.site.search_metadata import HostPage

_HOST_INDEX = "search/search_index.json"
# XPath expressions for the element that holds a page's content, from the most specific to the least.
_CONTENT = ("//article[not(ancestor::article)]", "//*[@role='main']", "//main", "//body")
_NOT_SEARCHED = (
    ".//script | .//style | .//template | .//*[@data-search-exclude or @hidden]"
    " | .//*[contains(translate(@style, ' ', ''), 'display:none')] | .//a[contains(@class, 'headerlink')]"
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# These elements may occur in the middle of a word, so no space is added around them.
_INLINE = ("a", "code", "em", "span", "strong")


def public_pages(files: Sequence[File], site_dir: Path, host_has_search: bool) -> Iterator[HostPage]:
    """Yield the text of each finished page. If the host has a search, yield only text that is in its index too."""
    has_index = host_has_search or (site_dir / _HOST_INDEX).exists()
    searchable = _text_in_host_index(site_dir / _HOST_INDEX) if has_index else None
    for file in files:
        path = site_dir / file.dest_uri
        if path.is_file() and (searchable is None or _page_key(file.url) in searchable):
            page = _read_page(file.url, path, searchable[_page_key(file.url)] if searchable else None)
            if page.text:
                yield page


def _read_page(url: str, path: Path, searchable: str | None) -> HostPage:
    """Return a page's title and text. Unless `searchable` is None, keep only the text that occurs in it."""

    def text_of(element: Any) -> str:
        parts = (
            part for part in element.itertext() if searchable is None or _without_spaces(part) in searchable
        )
        return " ".join("".join(parts).split())

    root = lxml.html.parse(path, lxml.html.HTMLParser(encoding="utf-8")).getroot()
    if root is None:
        return HostPage(url, url, "")
    contents: list[Any] = next(filter(None, map(root.xpath, _CONTENT)), [])
    for content in contents:
        _clear_excluded(content)
    titles = [*(heading for content in contents for heading in content.iter("h1")), *root.iter("title")]
    return HostPage(url, next(filter(None, map(text_of, titles)), url), " ".join(map(text_of, contents)))


def _clear_excluded(content: Any) -> None:
    """Clear the text that must not be indexed, and put spaces around block elements.

    As in Material, excluding a heading also excludes the text up to the next heading.
    """
    is_excluded = False
    for event, element in lxml.etree.iterwalk(content, ("start", "end", "comment")):
        if event == "start" and element.tag in _HEADINGS:
            is_excluded = "data-search-exclude" in element.attrib
        space = "" if element.tag in _INLINE else " "
        if event == "start":
            element.text = space + ("" if is_excluded else element.text or "")
        else:
            element.tail = space + ("" if is_excluded else element.tail or "")
    for element in content.xpath(_NOT_SEARCHED):
        element.clear(keep_tail=True)
    if "data-search-exclude" in content.attrib:
        content.clear()


def _text_in_host_index(path: Path) -> dict[str, str]:
    """Return each page's indexed text, without spaces. A missing or encrypted index gives no text."""
    texts: dict[str, list[str]] = defaultdict(list)
    with suppress(OSError, ValueError, KeyError, TypeError):
        for entry in json.loads(path.read_bytes())["docs"]:
            # Material's index holds HTML, and MkDocs' own holds plain text.
            text = f"{entry['title']}\0{entry['text']}"
            texts[_page_key(entry["location"])] += (text, unescape(text))
    return {page: _without_spaces("\0".join(parts)) for page, parts in texts.items()}


def _page_key(url: str) -> str:
    return url.partition("#")[0].removeprefix("./")


def _without_spaces(text: str) -> str:
    # Material puts a zero-width space between Chinese words.
    return re.sub(r"[\s\u200b]+", "", text)
