"""The Lessons page: the patterns and lessons of all reflections, grouped by pattern class."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cg_plugin.model import Lesson
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.line_anchors import lesson_anchors
from cg_plugin.site.page import Page
from cg_plugin.site.views import DocumentView
from cg_plugin.vocabulary import fold

if TYPE_CHECKING:
    from cg_plugin.site import Site


def pages(catalog: Catalog) -> Iterator[Page]:
    if any(view.document.lessons for view in catalog.documents.values()):
        yield Page("lessons", catalog.locale("Lessons"), "lessons", tab="Lessons")


def context(site: Site, page: Page) -> dict[str, Any]:
    classes: dict[str, list[tuple[DocumentView, Lesson]]] = {}
    anchors = {path: lesson_anchors(view.document) for path, view in site.catalog.documents.items()}
    for view in site.catalog.documents.values():
        for lesson in view.document.lessons:
            classes.setdefault(fold(lesson.pattern_class or ""), []).append((view, lesson))
    # Only pattern blocks count as occurrences. A lesson line inside such a block is not another one.
    groups = [
        (rows, sum(lesson.is_pattern for _, lesson in rows) if key else 0) for key, rows in classes.items()
    ]
    return {"groups": sorted(groups, key=lambda group: -group[1]), "anchors": anchors}
