"""Add a tree's overview to the host's navigation, and build the shorter navigation that tree pages show."""

from __future__ import annotations

from typing import Any

from mkdocs.structure.nav import Link, Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils import dirname_to_title


def expand_mount_entry(nav: Any, mount: str, titles: dict[str, str]) -> Any:
    """Return a copy of the `nav` setting in which an entry such as `context/` names the tree's overview page.

    The title that the setting gives to each page is added to `titles`.
    """
    if isinstance(nav, list):
        return [expand_mount_entry(entry, mount, titles) for entry in nav]
    if isinstance(nav, dict):
        expanded = {title: expand_mount_entry(value, mount, titles) for title, value in nav.items()}
        titles.update({value: str(title) for title, value in expanded.items() if isinstance(value, str)})
        return expanded
    if mount and isinstance(nav, str) and nav.strip("/") == mount:
        return f"{mount}/index.md"
    return nav


def add_entry(nav: Navigation, overview: Page) -> None:
    """Add the overview to the navigation, unless it is there already."""
    if overview.file.page and overview.file.page is not overview:
        _replace_page(nav, overview.file.page, overview)
    if not any(page is overview for page in nav.pages):
        nav.items.insert(0 if overview.is_homepage else len(nav.items), overview)
        nav.pages.append(overview)
    if overview.is_homepage:
        nav.homepage = overview


def _replace_page(nav: Navigation, substitute: Page, overview: Page) -> None:
    """Put the overview in the place of the page that a navigation plugin created for the overview's file.

    The plugin may also have created a section for each folder of the mount. A section that holds only this page is
    replaced too.
    """
    overview.file.page = overview
    if not any(page is substitute for page in nav.pages):
        return
    entry: Any = substitute
    title = substitute.title
    for folder in reversed(overview.file.src_uri.split("/")[:-1]):
        if title or not entry.parent or len(entry.parent.children) > 1:
            break
        entry = entry.parent
        title = None if entry.title == dirname_to_title(folder) else entry.title
    overview.title, overview.parent = title or overview.title, entry.parent
    siblings = entry.parent.children if entry.parent else nav.items
    siblings[:] = [overview if sibling is entry else sibling for sibling in siblings]
    nav.pages[:] = [overview if page is substitute else page for page in nav.pages]
    for page in nav.pages:
        if page.previous_page is substitute:
            page.previous_page = overview
        if page.next_page is substitute:
            page.next_page = overview


def top_level_nav(nav: Navigation, overview: Page) -> Navigation:
    """Return a navigation with one link for each top-level entry.

    A theme renders the whole navigation on every page, which is too slow for thousands of tree pages.
    """
    links = []
    for entry in nav.items:
        linked = _linked_entries(entry)
        if linked:
            links.append(Link(entry.title or "", linked[0].url or "./"))
            links[-1].active = any(target is overview for target in linked)
    top = Navigation(links, [])
    top.homepage = nav.homepage
    return top


def _linked_entries(entry: Any) -> list[Any]:
    """Return the entry and its descendants, in order, leaving out those that have no URL."""
    own = [entry] if hasattr(entry, "url") else []
    return own + [target for child in entry.children or () for target in _linked_entries(child)]
