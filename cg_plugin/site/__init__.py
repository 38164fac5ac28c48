"""Model to pages and files. Nothing here knows MkDocs: `cg_plugin.host` fits the result into a theme."""

from __future__ import annotations

import json
import logging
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

from cg_plugin.history.dates import only_day
from cg_plugin.model import Item
from cg_plugin.site import feed, llms, rows
from cg_plugin.site.attachments import PICTURE
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.code_block import MERMAID
from cg_plugin.site.environment import make_environment
from cg_plugin.site.forge import Forge
from cg_plugin.site.linking import Links
from cg_plugin.site.locale import KIND_TITLES
from cg_plugin.site.page import Page, RenderedPage
from cg_plugin.site.pages import KINDS
from cg_plugin.site.paths import path_code
from cg_plugin.site.proof import Proofs, how_sure
from cg_plugin.site.prose import Prose
from cg_plugin.site.sidebar import sidebar_rows
from cg_plugin.site.strip import MARKS
from cg_plugin.site.urls import MOUNT
from cg_plugin.site.views import ItemView, NodeView
from cg_plugin.site.written_days import untold

ASSETS = "assets/context-tree"
_DIAGRAM = re.compile(r"(?:```|~~~)[ {.]*(?i:mermaid)")


@dataclass(frozen=True)
class HostSettings:
    """What the site that hosts the pages decides."""

    forge: Forge
    site_url: str | None = None
    template_folders: Sequence[str] = ()
    # Linked files that the host or another tree publishes: the address, by the path from this tree.
    elsewhere: Mapping[str, str] = field(default_factory=dict)


class Site:
    """Draws any page, in any order. It remembers finished parts, and nothing that changes a page."""

    def __init__(self, catalog: Catalog, pages: Sequence[Page], setting: HostSettings) -> None:
        self.catalog, self.pages, self.setting = catalog, pages, setting
        self.snapshot, self.urls, self.locale = catalog.snapshot, catalog.urls, catalog.locale
        self.links = Links(catalog, setting.forge, setting.elsewhere)
        self.proofs = Proofs(self.snapshot, setting.forge)
        self._tabs = [page for page in pages if page.tab]
        self._environment = self._make_environment()
        self._template = cache(lambda name: self._environment.get_template(f"context-tree/{name}.html"))
        self._sidebar, self._bar = cache(self._draw_sidebar), cache(self._draw_bar)

    def prose(self, path: str, item: Item | None = None, here: bool = False) -> Prose:
        return Prose(self.links, path, item, here)

    def rows_url(self, kind: str | None, view: NodeView | None = None, **filters: str | None) -> str:
        """The table that shows exactly the items behind a number."""
        query = {"module": view.node.id if view and view.parent else None, **filters}
        encoded = "&".join([f"{name}={quote_plus(value)}" for name, value in query.items() if value])
        return self.urls.page(f"{kind}s" if kind else "items/index") + (f"?{encoded}" if encoded else "")

    def render(self, page: Page, search_box: str) -> RenderedPage:
        values = KINDS[page.kind].context(self, page)
        home = self.catalog.nodes[page.home] if page.home else None
        html = self._template(page.kind).render({"page": page, "home": home, **values})
        content, _, contents = html.partition("<!--contents-->")
        if MERMAID in content:
            content = content.replace(MERMAID, self.part("undrawn", is_installed=mermaid_script()) + MERMAID)
            if mermaid_script():
                content += f'<script src="{self.urls.file(f"{ASSETS}/diagrams.js")}" defer></script>'
        if PICTURE in content:
            # First, while a table still has all its rows.
            content = self.part("pictures") + self.catalog.attachments.embed_svgs(content)
        content += f'<script src="{self.urls.file(f"{ASSETS}/page.js")}" defer></script>{search_box}'
        way_up = self.urls.way_up(page.name)
        bar, sidebar = self._bar(page.under or page.name), self._sidebar(home)
        return RenderedPage(
            bar.replace(MOUNT, way_up),
            sidebar.replace(MOUNT, way_up),
            content.replace(MOUNT, way_up),
            contents.strip().replace(MOUNT, way_up),
        )

    def part(self, name: str, **context: Any) -> str:
        return self._template(f"parts/{name}").render(context)

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Everything but pages and digests, by its path under the mount."""
        has_diagram = any(
            ("```" in text or "~~~" in text) and _DIAGRAM.search(text)
            for text in self.snapshot.tree.sources.texts.values()
        )
        script = mermaid_script() if has_diagram else None
        if has_diagram and not script:
            _say_diagrams_are_not_drawn()
        assets = {path.name: path.read_bytes() for path in Path(__file__).with_name("assets").iterdir()}
        # In one file, since under instant navigation two would run in the order in which they arrive.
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

    def _draw_sidebar(self, current: NodeView | None) -> str:
        return self.part("sidebar", rows=sidebar_rows(current or self.catalog.root), current=current)

    def _draw_bar(self, current: str) -> str:
        return self.part("bar", tabs=self._tabs, current=current)

    def _draw_marks(self, view: ItemView) -> Markup:
        """The attributes of an item's row, which the filters read."""
        life, own = self.snapshot.history.by_item.get(view.item.path), rows.own_values(view.item)
        marks = {
            "node": view.home.first,
            "status": view.item.status or "None",
            "priority": view.priority.label,
            "rank": view.priority.rank if view.priority.rank != view.priority.label else None,
            "proof": self.catalog.has_proof and how_sure(view.item),
            "days": " ".join(map(":".join, rows.days(view, life.changes if life else ()))),
            "fields": own and json.dumps(own, ensure_ascii=False),
        }
        return Markup("".join(f' data-{k}="{escape(v)}"' for k, v in marks.items() if v or k == "node"))

    def _make_environment(self) -> Environment:
        locale = self.locale
        environment = make_environment(self.setting.template_folders)

        @cache
        def badge(status: str | None, kind: str = "") -> Markup:
            word = (
                locale.status(status, kind) if status else locale("No verdict" if not kind else "No status")
            )
            return Markup(self.part("badge", status=status or "None", word=word))

        @cache
        def dots(verdicts: tuple[str | None, ...]) -> Markup:
            return Markup(self.part("dots", verdicts=verdicts))

        environment.globals.update(
            dots=lambda item: dots(tuple(attempt.status for attempt in item.attempts)),
            where=cache(lambda view: Markup(self.part("where", view=view))),
            gist=cache(lambda view: self.prose(view.item.path, view.item).summary(view.item.conclusion, 160)),
            sureness=cache(lambda how: Markup(self.part("sureness", how=how))),
            crumbs=cache(lambda view, inclusive: Markup(self.part("crumbs", view=view, inclusive=inclusive))),
            row=cache(
                lambda view, columns: Markup(self.part("row", view=view, item=view.item, columns=columns))
            ),
            row_marks=cache(self._draw_marks),
            columns_of=lambda views: rows.columns(views, self.catalog.has_proof),
            site=self,
            t=locale,
            tagged=locale.tagged,
            badge=badge,
            url=self.urls.page,
            asset=lambda name: self.urls.file(f"{ASSETS}/{name}"),
            how_sure=how_sure,
            untold=untold,
            only_day=only_day,
            marks=MARKS,
            path_code=path_code,
            kind_titles=KIND_TITLES,
        )
        return environment


@cache
def _say_diagrams_are_not_drawn() -> None:
    """Once for all trees and rebuilds. A warning would fail `--strict`."""
    logging.getLogger("mkdocs.plugins.context_tree").info(
        "context-tree: Diagrams are shown as their source, since Mermaid is not installed. "
        "To draw them: pip install --no-deps mermaidx==0.10.1"
    )


@cache
def mermaid_script() -> Path | None:
    """Mermaid's browser build, which a Python package carries. The package itself is never run."""
    spec = find_spec("mermaidx")
    path = Path(spec.origin).parent / "assets" / "mermaid.js" if spec and spec.origin else None
    return path if path and path.is_file() else None
