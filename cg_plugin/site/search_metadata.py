"""Build what the search box displays: the metadata of each search document, and the box's labels.

Tables and the overview are not indexed, so they never displace an item in the results.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cg_plugin.model import KINDS, STATUSES, Item, Node
from cg_plugin.search.documents import HOST_PAGE, SearchDocument, other_documents, text_document
from cg_plugin.search.files import Metadata
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.views import NodeView
from cg_plugin.text import shorten

_MAX_TEXT_LENGTH = 300


class HostPage(NamedTuple):
    """A page of the host site, as plain text."""

    url: str
    title: str
    text: str


def _location(node_view: NodeView, with_root: bool) -> str:
    """Return the last two nodes of the path to a node. If the site has several trees, the root comes first."""
    root, *below_root = node_view.path_from_root
    shown = [root, *below_root[-2:]] if with_root or not below_root else below_root[-2:]
    return " › ".join(each.title for each in shown)


def _metadata(source: SearchDocument | Item, url: str, **more: object) -> Metadata:
    """Return a document's metadata. Empty values are left out, to keep the index small."""
    metadata = {"url": url, "kind": source.kind, "title": shorten(source.title, _MAX_TEXT_LENGTH), **more}
    return {name: value for name, value in metadata.items() if value or name in ("url", "title")}


def item_metadata(catalog: Catalog, one_of_several: bool) -> Iterator[Metadata]:
    """Yield the metadata of each item, in the order of `catalog.items`."""
    where = {node_view: _location(node_view, one_of_several) for node_view in catalog.nodes.values()}
    for view in catalog.items.values():
        item = view.item
        yield _metadata(
            item,
            catalog.urls.from_site_root(view.url),
            where=where[view.node_view],
            id=item.id,
            status=item.status and catalog.locale.status(item.status, item.kind),
            conclusion=item.conclusion and shorten(item.conclusion.text, _MAX_TEXT_LENGTH),
            outdated=item.is_outdated,
            attempts=[each.id for each in item.attempts],
            refuted=[each.id for each in item.attempts if each.status == "Refuted"],
        )


def node_and_document_entries(
    catalog: Catalog, one_of_several: bool
) -> Iterator[tuple[SearchDocument, Metadata]]:
    """Yield the search document and the metadata of each node and each published Markdown document."""
    address = catalog.urls.from_site_root
    for document in other_documents(catalog.tree):
        if isinstance(document.source, Node):
            node_view = catalog.nodes[document.source.path]
            where = node_view.parent and _location(node_view.parent, one_of_several)
            yield document, _metadata(document, address(node_view.url), title=node_view.title, where=where)
        elif document.source and (view := catalog.documents.get(document.source.path)):
            where = _location(view.node_view, one_of_several)
            yield document, _metadata(document, address(view.url), where=where)


def host_page_entry(page: HostPage) -> tuple[SearchDocument, Metadata]:
    document = text_document(HOST_PAGE, page.title, [page.text])
    return document, _metadata(document, page.url)


def search_box_labels(catalogs: Sequence[Catalog]) -> dict[str, Any]:
    """Return the translated labels for search.js."""
    t = catalogs[0].locale
    used = {item.status for catalog in catalogs for item in catalog.tree.items}
    return {
        "search": t("Search"),
        "all": t("All"),
        "kind": t("Kind"),
        "status": t("Status"),
        "more": t("Show more"),
        "none": t("No results"),
        "shown": t("{n} shown"),
        "busy": t("Searching…"),
        "similar": t("Similar"),
        "onlySimilar": t("Nothing matches the whole query. These results are only similar."),
        "conclusion": t("Conclusion:"),
        "outdated": t("Outdated:"),
        "reason": t("Why it was refuted:"),
        "refuted": t.status("Refuted"),
        "failed": t("The index cannot be loaded. Check your connection, and press Enter to try again."),
        "kinds": {
            "bug": t("Bug"),
            "todo": t("Todo"),
            "idea": t("Idea"),
            "node": t("Module"),
            "document": t("Document"),
            "page": t("Page"),
        },
        "statuses": {
            status: t.status(status) for kind in KINDS for status in STATUSES[kind] if status in used
        },
    }
