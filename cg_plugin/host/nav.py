"""Add a tree's overview to the host's navigation, and build the shorter navigation that tree pages show."""

from __future__ import annotations

from typing import Any

from mkdocs.structure.nav import Link, Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils import dirname_to_title

from cg_plugin.host.page import TreePage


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


class _SectionLink(Link):
    """A section that is also a link to its first page."""

    is_section = True

    def __init__(self, title: str, children: list[Link]) -> None:
        super().__init__(title, children[0].url)
        self.children = children  # type: ignore[assignment]
        self.active = True


def top_level_nav(nav: Navigation, overview: Page) -> Navigation:
    """Return a navigation with one link for each top-level entry.

    A theme renders the whole navigation on every page, which is too slow for thousands of tree pages. Only the
    section that contains `overview` has children: its first page, and the overview of each tree in it.
    """

    def link_to(target: Any, title: str | None) -> Link:
        link = Link(title or "", target.url or "./")
        link.active = target is overview
        return link

    links: list[Link] = []
    for entry in nav.items:
        linked = _linked_entries(entry)
        if entry is not overview and any(target is overview for target in linked):
            shown = [linked[0], *filter(_is_overview, linked[1:])]
            links.append(_SectionLink(entry.title or "", [link_to(each, each.title) for each in shown]))
        elif linked:
            links.append(link_to(linked[0], entry.title))
    top = Navigation(links, [])
    top.homepage = nav.homepage
    return top


def _is_overview(entry: Any) -> bool:
    return isinstance(entry, TreePage) and entry.plan.name == "index"


def _linked_entries(entry: Any) -> list[Any]:
    """Return the entry and its descendants, in order, leaving out those that have no URL."""
    own = [entry] if hasattr(entry, "url") else []
    return own + [target for child in entry.children or () for target in _linked_entries(child)]
