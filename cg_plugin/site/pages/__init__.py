"""The kinds of page. Each has a module here and a template.

A module's `pages` function lists the pages of that kind, and its `context` function returns the template variables
for one of them.
"""

from cg_plugin.site.catalog import Catalog
from cg_plugin.site.page import Page
from cg_plugin.site.pages import (
    changes,
    code,
    document,
    health,
    item,
    lessons,
    next_up,
    node,
    overview,
    releases,
    ruled_out,
    shared_id,
    table,
)

# The keys are the names of the templates. The tabs appear in this order.
KINDS = {
    "overview": overview,
    "table": table,
    "next": next_up,
    "ruled-out": ruled_out,
    "code": code,
    "changes": changes,
    "releases": releases,
    "lessons": lessons,
    "health": health,
    "node": node,
    "item": item,
    "shared-id": shared_id,
    "document": document,
}


def all_pages(catalog: Catalog) -> list[Page]:
    return [page for kind in KINDS.values() for page in kind.pages(catalog)]
