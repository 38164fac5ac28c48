"""llms.txt, and the digest of each node that it leads to, layer by layer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cg_plugin.digest import entry, item_digest
from cg_plugin.site.catalog import Place
from cg_plugin.site.urls import quote
from cg_plugin.text import count, shorten

if TYPE_CHECKING:
    from cg_plugin.site import Site

NAME = "llms.txt"
_LISTED = 40


def files(site: Site) -> Iterator[tuple[str, str]]:
    yield NAME, index(site, "")
    for place in site.catalog.places.values():
        yield _name(place), _node_digest(site, place)


def index(site: Site, prefix: str) -> str:
    """`prefix` leads from where the index is put to the mount."""
    root = site.catalog.root
    base = (
        site.setting.site_url.rstrip("/") + "/" + quote(site.urls.prefix)
        if site.setting.site_url
        else quote(prefix)
    )
    about = shorten(root.node.description.text, 300) if root.node.description else "Bugs, todos and ideas."
    lines = [f"# {root.title}", "", f"> {about}", ""]
    lines += [
        "Each digest gives one module's bugs, todos and ideas, conclusions first, and links to the modules below it.",
        "A claim marked REFUTED was tried and disproved: do not act on it.",
    ]
    lines += ["", "## Digests", "", *(_link(place, base) for place in (root, *root.children[:_LISTED]))]
    return "\n".join([*lines, ""])


def _name(place: Place) -> str:
    return f"digests/{place.name}.md"


def _link(place: Place, base: str, url: str | None = None, title: str | None = None) -> str:
    label = re.sub(r"[\[\]\\<]", r"\\\g<0>", title or place.title)
    if url:
        return f"- [{label}]({base}{url})"
    about = f"{shorten(place.node.description.text, 120)} " if place.node.description else ""
    size = f"{count(place.totals.total(), 'item')}, {place.active} open"
    return f"- [{label}]({base}{quote(_name(place))}): {about}({size})"


def _node_digest(site: Site, place: Place) -> str:
    base, node = "../" * _name(place).count("/"), place.node
    lines = [f"# {place.title}", "", *entry("About", node.description)]
    for memory in node.memory:
        lines += entry("Memory", memory)
    if place.children:
        lines += ["", "## Below", "", *(_link(child, base) for child in place.children)]
    if node.related:
        lines += ["", "## Related", "", *(_link(site.catalog.place(other), base) for other in node.related)]
    if place.papers:
        lines += ["", "## Documents", ""]
        lines += [_link(place, base, paper.url[1:], paper.document.title) for paper in place.papers]
    return "\n".join([*lines, "", *(item_digest(site.tree, record.item, 2) for record in place.records)])
