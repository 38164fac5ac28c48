"""Render a record's Markdown for templates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from html import escape

from markupsafe import Markup

from cg_plugin.files import limits, names
from cg_plugin.model import Evidence, Item, Location, Text
from cg_plugin.site.code_block import code_block
from cg_plugin.site.headings import anchor_headings
from cg_plugin.site.linking import Linker, Links
from cg_plugin.site.markdown import render, render_plain
from cg_plugin.site.urls import MOUNT


class Prose:
    """The `prose` object of a template, which renders the text of one file as safe HTML."""

    def __init__(self, links: Links, path: str, item: Item | None = None, on_item_page: bool = False) -> None:
        self._links, self._item, self._on_item_page = links, item, on_item_page
        self._linker = Linker(links, path, item, on_item_page)
        self._lang = links.catalog.locale.lang_attribute
        self._copies: Counter[str] = Counter()

    def __call__(self, text: Text | str | None) -> Markup:
        source = text.text if isinstance(text, Location) else text
        return self._wrap(source, render(source, self._linker)) if source else Markup()

    def inline(self, text: str) -> Markup:
        """Render a field's value or a summary inline, unless it is more than one paragraph."""
        if (html := render_plain(text, self._linker)) is not None:
            return Markup(f'<span class="ct-text"{self._lang(text)}>{html}</span>')
        html = render(text, self._linker) if text else ""
        if not html.startswith("<p>") or html.count("<p>") > 1 or not html.endswith("</p>"):
            return self._wrap(text, html) if html else Markup()
        return Markup(f'<span class="ct-text"{self._lang(text)}>{html[3:-4]}</span>')

    def summary(self, text: Text | str | None, width: int = 300) -> Markup:
        """Render only the first paragraph, up to `width` characters, for a table cell."""
        source = (text.text if isinstance(text, Location) else text) or ""
        first = source[:width].partition("\n\n")[0].partition("\n```")[0]
        return self.inline(first if first == source else f"{first} …")

    def document(
        self, text: Text, top: int, prefix: str = "", anchors: Mapping[int, str] | None = None
    ) -> tuple[Markup, list[tuple[str, str]]]:
        """Render a whole document, and return it with its headings as `anchor_headings` does.

        `anchors` has the ids to insert, keyed by their line in the file.
        """
        by_offset = {line - text.line: name for line, name in (anchors or {}).items()}
        html, headings = anchor_headings(
            render(text.text, Linker(self._links, text.path, None), True, by_offset), top, prefix
        )
        return self._wrap(text.text, html), headings

    def evidence(self, evidence: Evidence) -> Markup:
        """Render an evidence file's content. Return nothing once the page has shown the file too many times."""
        path, content = evidence.file or "", evidence.content
        self._copies[path] += 1
        if self._copies[path] > limits.COPIES:
            return Markup()
        if content and names.is_markdown(path):
            return self._wrap(
                content, render(content, Linker(self._links, path, self._item, self._on_item_page))
            )
        if content:
            return Markup(code_block(content.replace(MOUNT, "\ufffd"), path.rpartition(".")[2]))
        return Markup(self._links.image(path, escape(path.rpartition("/")[2])) or "") if path else Markup()

    def unpublished_notice(self, evidence: Evidence) -> Markup:
        return Markup(self._links.unpublished_notice(evidence.file))

    def evidence_url(self, evidence: Evidence) -> str | None:
        """Return the URL of an evidence file, or None if it is Markdown that `evidence` has already shown."""
        path = evidence.file or ""
        is_embedded = (
            path in self._links.sources.texts
            and names.is_markdown(path)
            and path not in self._links.catalog.items
            and self._copies[path] <= limits.COPIES
        )
        return self._links.url(path) if path and not is_embedded else None

    def _wrap(self, text: str, html: str) -> Markup:
        return Markup(f'<div class="ct-text"{self._lang(text)}>{html}</div>')
