"""What templates call to show one file's text. Each result is safe HTML."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from html import escape

from markupsafe import Markup

from cg_plugin.model import Evidence, Item, Location, Text
from cg_plugin.site.code_block import code_block
from cg_plugin.site.headings import anchor_headings
from cg_plugin.site.linking import Linker, Links
from cg_plugin.site.markdown import render, render_plain
from cg_plugin.sources import limits, names


class Prose:
    def __init__(self, links: Links, path: str, item: Item | None = None, here: bool = False) -> None:
        self._links, self._item, self._here = links, item, here
        self._linker = Linker(links, path, item, here)
        self._lang = links.catalog.locale.attribute
        self._copies: Counter[str] = Counter()

    def __call__(self, text: Text | str | None) -> Markup:
        words = text.text if isinstance(text, Location) else text
        return self._wrap(words, render(words, self._linker)) if words else Markup()

    def inline(self, text: str) -> Markup:
        """For a field's value or a summary: no paragraph of its own, unless it has several."""
        if (html := render_plain(text, self._linker)) is not None:
            return Markup(f'<span class="ct-text"{self._lang(text)}>{html}</span>')
        html = render(text, self._linker) if text else ""
        if not html.startswith("<p>") or html.count("<p>") > 1 or not html.endswith("</p>"):
            return self._wrap(text, html) if html else Markup()
        return Markup(f'<span class="ct-text"{self._lang(text)}>{html[3:-4]}</span>')

    def summary(self, text: Text | str | None, width: int = 300) -> Markup:
        """For a table's cell: the first paragraph. The record's own page has the rest."""
        words = (text.text if isinstance(text, Location) else text) or ""
        first = words[:width].partition("\n\n")[0].partition("\n```")[0]
        return self.inline(first if first == words else f"{first} …")

    def document(
        self, text: Text, top: int, prefix: str = "", anchors: Mapping[int, str] | None = None
    ) -> tuple[Markup, list[tuple[str, str]]]:
        """`anchors` are by the line of the file."""
        places = {line - text.line: name for line, name in (anchors or {}).items()}
        html, headings = anchor_headings(
            render(text.text, Linker(self._links, text.path, None), True, places), top, prefix
        )
        return self._wrap(text.text, html), headings

    def evidence(self, evidence: Evidence) -> Markup:
        """What folds into the card. A file that the page has shown often enough is only linked."""
        path, content = evidence.file or "", evidence.content
        self._copies[path] += 1
        if self._copies[path] > limits.COPIES:
            return Markup()
        if content and names.is_markdown(path):
            return self._wrap(content, render(content, Linker(self._links, path, self._item, self._here)))
        if content:
            return Markup(code_block(content.replace("\ufdef", "\ufffd"), path.rpartition(".")[2]))
        return Markup(self._links.image(path, escape(path.rpartition("/")[2])) or "") if path else Markup()

    def unshown(self, evidence: Evidence) -> Markup:
        return Markup(self._links.unshown(evidence.file))

    def evidence_url(self, evidence: Evidence) -> str | None:
        """Where evidence is more than the text that folds in: a download, or a page elsewhere."""
        path = evidence.file or ""
        folded = (
            path in self._links.sources.texts
            and names.is_markdown(path)
            and path not in self._links.catalog.items
            and self._copies[path] <= limits.COPIES
        )
        return self._links.url(path) if path and not folded else None

    def _wrap(self, text: str, html: str) -> Markup:
        return Markup(f'<div class="ct-text"{self._lang(text)}>{html}</div>')
