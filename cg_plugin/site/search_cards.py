"""The cards of a site, each with what a hit shows of it.

Tables and the overview have no card, so they never crowd out an item.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cg_plugin.model import KINDS, STATUSES, Item, Node
from cg_plugin.search.cards import HOSTS, Card, other_cards, text_card
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.views import NodeView
from cg_plugin.text import shorten

Head = dict[str, Any]
_WIDTH = 300


class HostPage(NamedTuple):
    """One of the user's own pages, as plain text."""

    url: str
    title: str
    text: str


def _where(home: NodeView, with_root: bool) -> str:
    trail = [*home.trail[:with_root], *home.trail[1:][-2:]] or [home]
    return " › ".join(above.title for above in trail)


def _head(of: Card | Item, url: str, **more: object) -> Head:
    head = {"url": url, "kind": of.kind, "title": shorten(of.title, _WIDTH), **more}
    return {name: value for name, value in head.items() if value or name in ("url", "title")}


def item_heads(catalog: Catalog, one_of_several: bool) -> Iterator[Head]:
    """In the catalog's order."""
    where = {home: _where(home, one_of_several) for home in catalog.nodes.values()}
    for view in catalog.items.values():
        item = view.item
        yield _head(
            item,
            catalog.urls.from_site_root(view.url),
            where=where[view.home],
            id=item.id,
            status=item.status and catalog.locale.status(item.status, item.kind),
            conclusion=item.conclusion and shorten(item.conclusion.text, _WIDTH),
            outdated=item.is_outdated,
            attempts=[each.id for each in item.attempts],
            refuted=[each.id for each in item.attempts if each.status == "Refuted"],
        )


def others(catalog: Catalog, one_of_several: bool) -> Iterator[tuple[Card, Head]]:
    """Nodes and documents."""
    address = catalog.urls.from_site_root
    for card in other_cards(catalog.tree):
        if isinstance(card.source, Node):
            home = catalog.nodes[card.source.path]
            where = home.parent and _where(home.parent, one_of_several)
            yield card, _head(card, address(home.url), title=home.title, where=where)
        elif card.source and (document := catalog.documents.get(card.source.path)):
            yield card, _head(card, address(document.url), where=_where(document.home, one_of_several))


def host_card(page: HostPage) -> tuple[Card, Head]:
    card = text_card(HOSTS, page.title, [page.text])
    return card, _head(card, page.url)


def box_words(catalogs: Sequence[Catalog]) -> dict[str, Any]:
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
        "onlySimilar": t("Nothing has all of it. These are only similar."),
        "conclusion": t("Conclusion:"),
        "outdated": t("Outdated:"),
        "reason": t("Why it fell:"),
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
