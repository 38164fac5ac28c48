"""The MkDocs page object that represents one of a tree's pages."""

from __future__ import annotations

from html import escape

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from cg_plugin.host.other_plugins import page_meta
from cg_plugin.site import page as site_page

# The template that prints a finished page unchanged. `theme_frame.add_templates` defines it.
TEMPLATE = "context-tree/finished.html"


def safe_title(title: str) -> str:
    """Escape a title, because themes print it as HTML and the macros plugin evaluates it as Jinja."""
    return escape(title).replace("{", "&#123;")


class TreePage(Page):
    """A page without Markdown source, so that other plugins' macros and extensions never process a record."""

    def __init__(self, plan: site_page.Page, mount: str, file: File, config: MkDocsConfig) -> None:
        super().__init__(safe_title(plan.title), file, config)
        self.plan, self.mount = plan, mount
        # Under `serve`, this is true until a browser requests the page.
        self.is_deferred = False

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown = ""
        self.meta = {
            **page_meta(config),
            "template": TEMPLATE,
            "search": {"exclude": self.plan.node_path is None},
        }

    def render(self, config: MkDocsConfig, files: Files) -> None:
        # The host's search plugin indexes this, so it finds a record only by its id and title.
        self.content = f"<h1>{safe_title(self.plan.title)}</h1>"
