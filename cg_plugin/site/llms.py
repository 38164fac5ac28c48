"""Write llms.txt, and the Markdown digest of each node. Each digest links to the digests of the node's children."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from cg_plugin.digest import item_digest, list_entry
from cg_plugin.site.urls import quote
from cg_plugin.site.views import NodeView
from cg_plugin.text import count, shorten

if TYPE_CHECKING:
    from cg_plugin.site import Site

NAME, DIGESTS = "llms.txt", "digests/"
_MAX_LISTED_MODULES = 40


def digests(site: Site, nodes: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Yield the file name and the content of the digest of each node at these paths."""
    for view in (site.catalog.nodes[path] for path in nodes):
        yield _digest_path(view), _node_digest(site, view).encode()


def index(site: Site, prefix: str) -> str:
    """Return the text of llms.txt. `prefix` is the path from the folder of that file to the mount."""
    root = site.catalog.root
    base = (
        site.host_settings.site_url.rstrip("/") + "/" + quote(site.urls.prefix)
        if site.host_settings.site_url
        else quote(prefix)
    )
    about = shorten(root.node.description.text, 300) if root.node.description else "Bugs, todos and ideas."
    lines = [f"# {root.title}", "", f"> {about}", ""]
    lines += [
        "Each digest gives one module's bugs, todos and ideas, conclusions first, and links to the modules below it.",
        "A claim marked REFUTED was tried and disproved: do not act on it.",
    ]
    lines += [
        "",
        "## Digests",
        "",
        *(_link(view, base) for view in (root, *root.children[:_MAX_LISTED_MODULES])),
    ]
    return "\n".join([*lines, ""])


def trees(sites: Sequence[Site]) -> str:
    """Return a section that links to each tree's own llms.txt, for a site that has several trees."""
    lines = ["## Trees", ""]
    for site in sites:
        base = site.host_settings.site_url.rstrip("/") + "/" if site.host_settings.site_url else ""
        lines.append(_link(site.catalog.root, base, quote(site.urls.prefix + NAME)))
    return "\n".join([*lines, ""])


def _digest_path(view: NodeView) -> str:
    return f"{DIGESTS}{view.name}.md"


def _link(view: NodeView, base: str, url: str | None = None, title: str | None = None) -> str:
    """Return a Markdown list item that links to `url`, or else to the node's digest, with a summary."""
    label = re.sub(r"[\[\]\\<]", r"\\\g<0>", title or view.title)
    if url:
        return f"- [{label}]({base}{url})"
    about = f"{shorten(view.node.description.text, 120)} " if view.node.description else ""
    size = f"{count(view.totals.total(), 'item')}, {view.unfinished_count} open"
    return f"- [{label}]({base}{quote(_digest_path(view))}): {about}({size})"


def _node_digest(site: Site, view: NodeView) -> str:
    base, node = "../" * _digest_path(view).count("/"), view.node
    lines = [
        f"# {view.title}",
        "",
        *list_entry("Status", node.status),
        *list_entry("About", node.description),
    ]
    for memory in node.memory:
        lines += list_entry("Memory", memory)
    if view.children:
        lines += ["", "## Below", "", *(_link(child, base) for child in view.children)]
    if node.related:
        lines += ["", "## Related", "", *(_link(site.catalog.node(other), base) for other in node.related)]
    if view.documents:
        lines += ["", "## Documents", ""]
        lines += [_link(view, base, each.url[1:], each.document.title) for each in view.documents]
    return "\n".join([*lines, "", *(item_digest(site.snapshot, each.item, 2) for each in view.items)])
