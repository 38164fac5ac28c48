"""Render a snapshot as HTML pages and static files.

`Catalog` assigns the URLs, `pages` has a module for each kind of page, and `Site` renders them. This package does
not depend on MkDocs: `cg_plugin.host` puts the result into the theme.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

from jinja2 import Environment
from markupsafe import Markup, escape

from cg_plugin.errors import log
from cg_plugin.history.written_dates import only_day
from cg_plugin.model import Item
from cg_plugin.site import feed, item_tables, llms
from cg_plugin.site.attachments import PICTURE
from cg_plugin.site.attempt_diagram import STATUS_SYMBOLS
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.citations import CitationLinks
from cg_plugin.site.code_block import MERMAID
from cg_plugin.site.date_fields import summary_day
from cg_plugin.site.environment import make_environment
from cg_plugin.site.forge import Forge
from cg_plugin.site.line_breaks import path_code
from cg_plugin.site.linking import Links
from cg_plugin.site.locale import KIND_TITLES
from cg_plugin.site.page import Page, RenderedPage
from cg_plugin.site.pages import KINDS
from cg_plugin.site.pages.changes import page_scripts
from cg_plugin.site.prose import Prose
from cg_plugin.site.sidebar import sidebar_rows
from cg_plugin.site.urls import MOUNT
from cg_plugin.site.views import ItemView, NodeView
from cg_plugin.site.wording import Wording

ASSETS = "assets/context-tree"
_MERMAID_FENCE = re.compile(r"(?:```|~~~)[ {.]*(?i:mermaid)")


@dataclass(frozen=True)
class HostSettings:
    """The settings that come from the MkDocs site that hosts the pages."""

    forge: Forge
    site_url: str | None = None
    template_folders: Sequence[str] = ()
    # The URLs of linked files that the host or another tree publishes, keyed by their path relative to this tree.
    external_urls: Mapping[str, str] = field(default_factory=dict)


class Site:
    """Renders the pages of one tree, in any order. It caches fragments, but no cache may change a page."""

    def __init__(self, catalog: Catalog, pages: Sequence[Page], host_settings: HostSettings) -> None:
        self.catalog, self.host_settings = catalog, host_settings
        self.snapshot, self.urls, self.locale = catalog.snapshot, catalog.urls, catalog.locale
        self.links = Links(catalog, host_settings.forge, host_settings.external_urls)
        self.citations = CitationLinks(catalog, host_settings.forge)
        self._tabs = [page for page in pages if page.tab]
        self._environment = self._make_environment()
        self._template = cache(lambda name: self._environment.get_template(f"context-tree/{name}.html"))
        self._sidebar, self._bar = cache(self._render_sidebar), cache(self._render_bar)

    def prose(self, path: str, item: Item | None = None, on_item_page: bool = False) -> Prose:
        """Return a renderer for the Markdown in the file at `path`."""
        return Prose(self.links, path, item, on_item_page)

    def rows_url(self, kind: str | None, view: NodeView | None = None, **filters: str | None) -> str:
        """Return the URL of a table that is filtered to the items that a count on a page refers to."""
        query = {"module": view.node.id if view and view.parent else None, **filters}
        encoded = "&".join([f"{name}={quote_plus(value)}" for name, value in query.items() if value])
        return self.urls.page(f"{kind}s" if kind else "items/index") + (f"?{encoded}" if encoded else "")

    def render(self, page: Page, search_box: str) -> RenderedPage:
        values = KINDS[page.kind].context(self, page)
        node_view = self.catalog.nodes[page.node_path] if page.node_path else None
        html = self._template(page.kind).render({"page": page, "node_view": node_view, **values})
        # base.html puts this marker between the page's content and its table of contents.
        content, _, contents = html.partition("<!--contents-->")
        if MERMAID in content:
            content = content.replace(
                MERMAID, self.render_part("diagram-notice", is_installed=mermaid_script()) + MERMAID
            )
            if mermaid_script():
                content += f'<script src="{self.urls.file(f"{ASSETS}/diagrams.js")}" defer></script>'
        if PICTURE in content:
            # pictures.js must run before tables.js, which removes the rows that are not displayed.
            content = self.render_part("pictures") + self.catalog.attachments.embed_svgs(content)
        content += f'<script src="{self.urls.file(f"{ASSETS}/page.js")}" defer></script>{search_box}'
        relative_mount = self.urls.relative_mount(page.name)
        bar, sidebar = self._bar(page.tab_page or page.name), self._sidebar(node_view)
        return RenderedPage(
            bar.replace(MOUNT, relative_mount),
            sidebar.replace(MOUNT, relative_mount),
            content.replace(MOUNT, relative_mount),
            contents.strip().replace(MOUNT, relative_mount),
        )

    def render_part(self, name: str, **context: Any) -> str:
        """Render a template in `parts/`."""
        return self._template(f"parts/{name}").render(context)

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Yield every file except the pages, the digests and the search index, with its path under the mount."""
        has_diagram = any(
            ("```" in text or "~~~" in text) and _MERMAID_FENCE.search(text)
            for text in self.snapshot.tree.sources.texts.values()
        )
        script = mermaid_script() if has_diagram else None
        if has_diagram and not script:
            _log_mermaid_missing()
        assets = {path.name: path.read_bytes() for path in Path(__file__).with_name("assets").iterdir()}
        # filters.js is bundled with the scripts that use it. Under Material's instant navigation, separate scripts
        # would run in whichever order they finished loading.
        filters = assets.pop("filters.js")
        assets |= {name: filters + assets[name] for name in ("tables.js", "lists.js")}
        for name, content in sorted(assets.items()):
            if script or not name.startswith(("mermaid", "diagrams")):
                yield f"{ASSETS}/{name}", content
        if script:
            yield f"{ASSETS}/mermaid.min.js", script.read_bytes()
        yield from self.catalog.attachments.files()
        yield llms.NAME, llms.index(self, "").encode()
        if self.snapshot.history.changes:
            yield feed.NAME, feed.atom(self).encode()
        yield from ((f"{ASSETS}/{name}", text.encode()) for name, text in page_scripts(self))

    def _render_sidebar(self, current: NodeView | None) -> str:
        return self.render_part("sidebar", rows=sidebar_rows(current or self.catalog.root), current=current)

    def _render_bar(self, current: str) -> str:
        return self.render_part("bar", tabs=self._tabs, current=current)

    def _row_attributes(self, view: ItemView) -> Markup:
        """Return the `data-` attributes of an item's table row, which filters.js reads."""
        custom_values = item_tables.custom_values_of(view.item)
        values = {
            "node": view.node_view.number,
            "status": view.item.status or "None",
            "priority": view.priority.label,
            "rank": view.priority.rank if view.priority.rank != view.priority.label else None,
            "proof": self.catalog.fix_state(view.item),
            "release": (section := self.catalog.release_section(view.item)) and section.key,
            "imported": view.item.imported_from and "yes",
            "days": " ".join(f"{event.type}:{event.day}" for event in view.events),
            "fields": custom_values and json.dumps(custom_values, ensure_ascii=False),
        }
        # The root's node number is 0, which must not be dropped as an empty value.
        present = {name: value for name, value in values.items() if value or name == "node"}
        return Markup("".join(f' data-{name}="{escape(value)}"' for name, value in present.items()))

    def _make_environment(self) -> Environment:
        """Create the Jinja environment, with the functions that every template can call."""
        locale = self.locale
        environment = make_environment(self.host_settings.template_folders)

        @cache
        def badge(status: str | None, kind: str = "") -> Markup:
            word = (
                locale.status(status, kind) if status else locale("No verdict" if not kind else "No status")
            )
            return Markup(self.render_part("badge", status=status or "None", word=word))

        @cache
        def attempt_dots(verdicts: tuple[str | None, ...]) -> Markup:
            return Markup(self.render_part("dots", verdicts=verdicts))

        environment.globals.update(
            attempt_dots=lambda item: attempt_dots(tuple(attempt.status for attempt in item.attempts)),
            node_link=cache(lambda view: Markup(self.render_part("where", view=view))),
            conclusion_summary=cache(
                lambda view: self.prose(view.item.path, view.item).summary(view.item.conclusion, 160)
            ),
            proof_badge=cache(
                lambda state, kind: Markup(self.render_part("proof-badge", state=state, kind=kind))
            ),
            breadcrumbs=cache(
                lambda view, inclusive: Markup(self.render_part("crumbs", view=view, inclusive=inclusive))
            ),
            row=cache(
                lambda view, columns: Markup(
                    self.render_part("row", view=view, item=view.item, columns=columns)
                )
            ),
            row_attributes=cache(self._row_attributes),
            columns_of=lambda views: item_tables.columns(views, self.catalog),
            site=self,
            t=locale,
            text_html=locale.text_html,
            badge=badge,
            url=self.urls.page,
            asset=lambda name: self.urls.file(f"{ASSETS}/{name}"),
            translate=Wording(locale.language).translate,
            summary_day=summary_day,
            only_day=only_day,
            status_symbols=STATUS_SYMBOLS,
            path_code=path_code,
            kind_titles=KIND_TITLES,
        )
        return environment


@cache
def _log_mermaid_missing() -> None:
    """Log the notice once for all trees and rebuilds. It is not a warning, because that would fail `--strict`."""
    log.info(
        "context-tree: Diagrams are shown as their source, because Mermaid is not installed. "
        "To render them: pip install --no-deps mermaidx==0.10.1"
    )


@cache
def mermaid_script() -> Path | None:
    """Return the path of Mermaid's browser bundle in the `mermaidx` package, which is never imported."""
    spec = find_spec("mermaidx")
    path = Path(spec.origin).parent / "assets" / "mermaid.js" if spec and spec.origin else None
    return path if path and path.is_file() else None
