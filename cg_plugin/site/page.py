"""The description of a page, and the result of rendering it."""

from __future__ import annotations

from typing import NamedTuple


class Page(NamedTuple):
    """A page to render. It holds only plain values, so any process that has the same snapshot can render it."""

    # The page's path under the mount, without an extension.
    name: str
    title: str
    # The name of the page's template, which is also its key in `pages.KINDS`.
    kind: str
    # What the page shows, such as a path or an id. Each kind of page gives this its own meaning.
    key: str = ""
    # The path of the index file of the node that the page belongs to.
    node_path: str | None = None
    # The page's label in the tab bar. A page with nothing to show has no tab.
    tab: str | None = None
    # The name of the page whose tab is highlighted, if that is not this page.
    tab_page: str | None = None
    # The path of the file that the page links to as its source.
    source: str | None = None


class RenderedPage(NamedTuple):
    """The HTML fragments of a page: the tab bar, the sidebar, the main content and the table of contents."""

    bar: str
    sidebar: str
    content: str
    contents: str
