"""Our one entry in the host's navigation, and the host's top level on our pages."""

from __future__ import annotations

from typing import Any

from mkdocs.structure.nav import Link, Navigation
from mkdocs.structure.pages import Page


def point_at(nav: Any, mount: str, titles: dict[str, str]) -> Any:
    """The configured nav with `context/` meaning our overview. `titles` collects the names that it gives pages."""
    if isinstance(nav, list):
        return [point_at(each, mount, titles) for each in nav]
    if isinstance(nav, dict):
        found = {title: point_at(value, mount, titles) for title, value in nav.items()}
        titles.update({value: str(title) for title, value in found.items() if isinstance(value, str)})
        return found
    return f"{mount}/index.md" if mount and isinstance(nav, str) and nav.strip("/") == mount else nav


def add_entry(nav: Navigation, overview: Page) -> None:
    if not any(page is overview for page in nav.pages):
        nav.items.insert(0 if overview.is_homepage else len(nav.items), overview)
        nav.pages.append(overview)
    if overview.is_homepage:
        nav.homepage = overview


def top_level(nav: Navigation, overview: Page) -> Navigation:
    """A theme draws the whole navigation on every page, and we have thousands."""
    links = []
    for entry in nav.items:
        leaves = _leaves(entry)
        if leaves:
            links.append(Link(entry.title or "", leaves[0].url or "./"))
            links[-1].active = any(leaf is overview for leaf in leaves)
    top = Navigation(links, [])
    top.homepage = nav.homepage
    return top


def _leaves(entry: Any) -> list[Any]:
    own = [entry] if hasattr(entry, "url") else []
    return own + [leaf for child in entry.children or () for leaf in _leaves(child)]
