"""A page for each item."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from cg_plugin.model import Field
from cg_plugin.parse.citations import citation_key
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.code_files import CodeFile
from cg_plugin.site.page import Page
from cg_plugin.site.strip import strip
from cg_plugin.site.views import ItemView
from cg_plugin.site.written_days import other_fields

if TYPE_CHECKING:
    from cg_plugin.site import Site

# Lists that would otherwise grow with the tree.
_SAME_FILES, _ALSO, _MENTIONS = 6, 2, 60


def pages(catalog: Catalog) -> Iterator[Page]:
    """By node: its items share a sidebar, and lie together in memory, so one worker draws them best."""
    for view in sorted(catalog.items.values(), key=lambda view: view.home.first):
        item, home = view.item, view.home.node.path
        title = f"{item.id} {item.title}".strip()
        yield Page(
            view.name, title, "item", item.path, home, under=f"{item.kind}s", source=item.location.path
        )


def context(site: Site, page: Page) -> dict[str, Any]:
    view = site.catalog.items[page.subject]
    item = view.item
    files = {ref.path: site.catalog.file(ref) for attempt in item.attempts for ref in attempt.code}
    neighbours = Counter([other for file in files.values() for other in _others(file, view, 12)])
    mentioned_in = site.catalog.mentioned_in(item)
    return {
        "view": view,
        "item": item,
        "prose": site.prose(item.path, item, here=True),
        "strip": strip(item, site.locale) if item.attempts else None,
        "refuted": sum(attempt.status == "Refuted" for attempt in item.attempts),
        "files": files,
        "also": {path: _others(file, view, _ALSO) for path, file in files.items()},
        "same_files": sorted(neighbours, key=neighbours.__getitem__, reverse=True)[:_SAME_FILES],
        "mentioned_in": mentioned_in[:_MENTIONS],
        "similar": site.catalog.similar_bugs(item) if item.kind == "bug" else [],
        "mentions": len(mentioned_in),
        "issue_links": partial(_issue_links, site),
        "other_fields": other_fields,
    }


def _issue_links(site: Site, field: Field) -> Markup | None:
    """`Issue: #812`, with each number as a link. A value with an address or markup is left to the Markdown."""
    forge = site.setting.forge
    if citation_key(field) != "issue" or not forge.issue("") or re.search(r"://|[\[`*~<]", field.value):
        return None
    parts = re.split(r"((?<![\w/])#\d+|^\d+$)", field.value.replace("\\#", "#"))
    link = Markup('<a href="{}">{}</a>').format
    return Markup().join(
        link(forge.issue(each.lstrip("#")), each) if at % 2 else each for at, each in enumerate(parts)
    )


def _others(file: CodeFile, view: ItemView, limit: int) -> list[ItemView]:
    return [other for other in file.items[: limit + 1] if other is not view][:limit]
