"""Each file that an attempt touched, with those attempts. A large project gets an index and several parts."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from cg_plugin.site.catalog import CodeFile
from cg_plugin.site.page import Page
from cg_plugin.text import natural

if TYPE_CHECKING:
    from cg_plugin.site import Site

_TOUCHES_A_PAGE = 600


def pages(site: Site) -> Iterator[Page]:
    files = sorted(site.catalog.files.values(), key=lambda file: natural(file.path))
    parts: list[list[CodeFile]] = [[]]
    size = 0
    for file in files:
        if size and size + len(file.touches) > _TOUCHES_A_PAGE:
            parts.append([])
            size = 0
        parts[-1].append(file)
        size += len(file.touches)
    title, whole = site.locale("Code"), len(parts) == 1
    yield Page(
        "code", title, "code.html", partial(dict, files=files, detailed=whole), tab="Code" if files else None
    )
    for number, part in enumerate(parts, 1):
        name = "code" if whole else f"code/{number}"
        for file in part:
            file.url = f"{site.urls.page(name)}#{file.anchor}"
        if not whole:
            yield Page(
                name,
                f"{title} {number}/{len(parts)}",
                "code.html",
                partial(dict, files=part, detailed=True),
                under="code",
            )
