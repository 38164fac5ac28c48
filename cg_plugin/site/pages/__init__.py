"""One module for each kind of page. The order here is the order of the tabs."""

from cg_plugin.site.pages import (
    changes,
    code,
    documents,
    health,
    items,
    lessons,
    next_up,
    nodes,
    overview,
    ruled_out,
    tables,
)

PAGES = tuple(
    module.pages
    for module in (
        overview,
        tables,
        next_up,
        ruled_out,
        code,
        changes,
        lessons,
        health,
        nodes,
        items,
        documents,
    )
)
