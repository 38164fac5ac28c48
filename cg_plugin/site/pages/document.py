"""A page for each Markdown file that is not a record."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cg_plugin.site.catalog import Catalog
from cg_plugin.site.line_anchors import lesson_anchors
from cg_plugin.site.page import Page

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(catalog: Catalog) -> Iterator[Page]:
    for path, view in catalog.documents.items():
        yield Page(view.name, view.document.title, "document", path, view.node_view.node.path, source=path)


def context(site: Site, page: Page) -> dict[str, Any]:
    document = site.catalog.documents[page.key].document
    prose = site.prose(document.path)
    anchors = lesson_anchors(document)
    body, headings = prose.document(document.body, 2, anchors=anchors) if document.body else ("", [])
    return {"document": document, "prose": prose, "body": body, "headings": headings}
