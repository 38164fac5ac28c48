"""One of our pages, as MkDocs and other plugins see it."""

from __future__ import annotations

from html import escape

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from cg_plugin.host.other_plugins import page_meta
from cg_plugin.site import page as ours

TEMPLATE = "context-tree/finished.html"


def safe_title(title: str) -> str:
    """Themes print a title as HTML, and a macros plugin runs it as Jinja."""
    return escape(title).replace("{", "&#123;")


class TreePage(Page):
    """It has no Markdown, so no other plugin's macros or extensions ever see a record."""

    def __init__(self, plan: ours.Page, mount: str, file: File, config: MkDocsConfig) -> None:
        super().__init__(safe_title(plan.title), file, config)
        self.plan, self.mount = plan, mount
        # Under `serve`, true until a browser asks for it.
        self.deferred = False

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown = ""
        self.meta = {**page_meta(config), "template": TEMPLATE, "search": {"exclude": self.plan.home is None}}

    def render(self, config: MkDocsConfig, files: Files) -> None:
        # All that the host's own search gets: an id and a title.
        self.content = f"<h1>{safe_title(self.plan.title)}</h1>"
