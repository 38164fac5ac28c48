"""What search knows of each page: enough to find it, and to show it as a result.

Tables and the overview have no card, so they never crowd out an item.
"""

from __future__ import annotations

import re
from html import unescape
from typing import TYPE_CHECKING, Any

from cg_plugin.model import KINDS, STATUSES
from cg_plugin.search.index import Card
from cg_plugin.site.catalog import Place, attempt_texts, item_texts

if TYPE_CHECKING:
    from cg_plugin.site import Site

_UNSEEN = re.compile(
    r"<(script|style)\b.*?</\1>|<a class=\"headerlink\".*?</a>|</?(?:span|code|em|strong|a)\b[^<>]*>",
    re.DOTALL,
)


def _card(url: str, title: str, kind: str, text: str, where: str = "", **more: Any) -> Card:
    parts = [{"anchor": "", "text": text}, *more.pop("attempts", ())]
    return {
        "url": url,
        "id": "",
        "title": title,
        "kind": kind,
        "status": "",
        "where": where,
        "parts": parts,
        **more,
    }


def _where(place: Place) -> str:
    return " › ".join(above.title for above in place.trail[1:][-2:] or [place])


def tree_cards(site: Site) -> list[Card]:
    address, catalog = site.urls.from_site_root, site.catalog
    where = {place: _where(place) for place in catalog.places.values()}
    cards = []
    for record in catalog.records.values():
        item = record.item
        attempts = [
            {
                "anchor": each.id.lower(),
                "refuted": each.status == "Refuted",
                "text": "\n".join(attempt_texts(each)),
            }
            for each in item.attempts
        ]
        status, word = item.status or "", site.locale.status(item.status, item.kind) if item.status else ""
        text = "\n".join(item_texts(item))
        cards.append(
            _card(
                address(record.url),
                item.title,
                item.kind,
                text,
                where[record.place],
                id=item.id,
                status=status,
                word=word,
                attempts=attempts,
            )
        )
    for place in catalog.places.values():
        node = place.node
        text = "\n".join(each.text for each in (node.description, *node.memory, *node.sections) if each)
        cards.append(
            _card(address(place.url), place.title, "node", text, where[place.parent] if place.parent else "")
        )
    for paper in catalog.papers.values():
        document = paper.document
        text = "\n".join(
            [document.body.text if document.body else "", *(field.value for field in document.fields)]
        )
        cards.append(_card(address(paper.url), document.title, "document", text, where[paper.place]))
    return cards


def host_card(url: str, title: str, html: str) -> Card:
    return _card(
        url,
        unescape(re.sub(r"<[^<>]*>", "", title)),
        "page",
        unescape(re.sub(r"<[^<>]*>", " ", _UNSEEN.sub("", html))),
    )


def box_words(site: Site) -> dict[str, Any]:
    t = site.locale
    used = {item.status for item in site.tree.items}
    return {
        "search": t("Search"),
        "all": t("All"),
        "kind": t("Kind"),
        "status": t("Status"),
        "more": t("Show more"),
        "none": t("No results"),
        "shown": t("{n} shown"),
        "refuted": t.status("Refuted"),
        "offline": t("Opened from a file: only ids and titles are searched."),
        "unavailable": t("The index cannot be loaded: only ids and titles are searched."),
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
