"""A page for each item."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from cg_plugin.model import Field
from cg_plugin.parse.citations import citation_key
from cg_plugin.site.attempt_diagram import attempt_diagram
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.code_files import CodeFile
from cg_plugin.site.date_fields import other_fields
from cg_plugin.site.page import Page
from cg_plugin.site.views import ItemView

if TYPE_CHECKING:
    from cg_plugin.site import Site

# These limit the lists that would otherwise grow with the tree.
_MAX_SAME_FILES, _MAX_OTHER_ITEMS, _MAX_MENTIONS = 6, 2, 60


def pages(catalog: Catalog) -> Iterator[Page]:
    """Yield the pages grouped by node. A node's items share a sidebar, so one worker renders them fastest."""
    for view in sorted(catalog.items.values(), key=lambda view: view.node_view.number):
        item, node_path = view.item, view.node_view.node.path
        title = f"{item.id} {item.title}".strip()
        yield Page(
            view.name,
            title,
            "item",
            item.path,
            node_path,
            tab_page=f"{item.kind}s",
            source=item.location.path,
        )


def context(site: Site, page: Page) -> dict[str, Any]:
    view = site.catalog.items[page.key]
    item = view.item
    files = {ref.path: site.catalog.file(ref) for attempt in item.attempts for ref in attempt.code}
    shared_file_counts = Counter([other for file in files.values() for other in _other_items(file, view, 12)])
    mentioned_in = site.catalog.mentioned_in(item)
    released = site.catalog.releases.by_item.get(item.path)
    release_name = site.catalog.releases.name_of(item)
    return {
        "view": view,
        "released": released,
        "release_url": (section := site.catalog.release_section(item)) and section.url,
        "fields": [
            each for each in other_fields(item) if each.key != "fixed_in" or each.value != release_name
        ],
        "item": item,
        "prose": site.prose(item.path, item, on_item_page=True),
        "diagram": attempt_diagram(item, site.locale) if item.attempts else None,
        "refuted_count": sum(attempt.status == "Refuted" for attempt in item.attempts),
        "files": files,
        "other_items": {path: _other_items(file, view, _MAX_OTHER_ITEMS) for path, file in files.items()},
        "same_files": sorted(shared_file_counts, key=shared_file_counts.__getitem__, reverse=True)[
            :_MAX_SAME_FILES
        ],
        "mentioned_in": mentioned_in[:_MAX_MENTIONS],
        "similar": site.catalog.similar_bugs(item) if item.kind == "bug" else [],
        "mention_count": len(mentioned_in),
        "issue_link": partial(_issue_link, site),
        "other_fields": other_fields,
    }


def _issue_link(site: Site, field: Field) -> Markup | None:
    """Link a field such as `Issue: 812`. A number with `#` is linked as it is in any text."""
    url = (
        citation_key(field) == "issue"
        and field.value.isdecimal()
        and site.host_settings.forge.issue(field.value)
    )
    return Markup('<a href="{}">{}</a>').format(url, field.value) if url else None


def _other_items(file: CodeFile, view: ItemView, limit: int) -> list[ItemView]:
    """Return up to `limit` other items that changed a file."""
    return [other for other in file.items[: limit + 1] if other is not view][:limit]
