"""Wrap tree pages in the host's theme.

Rendering the theme is slow, so it is rendered once for each URL depth, with placeholders for the parts that differ
between pages. The result is called a frame. If a template does more with a page than print its parts, the theme is
rendered for every page instead.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import Any

import mkdocs
from jinja2 import ChoiceLoader, DictLoader, Environment, FileSystemLoader
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink, TableOfContents
from mkdocs.utils import get_relative_url, get_theme_dir, get_theme_names
from mkdocs.utils.templates import TemplateContext

from cg_plugin.host import other_plugins
from cg_plugin.host.page import TEMPLATE
from cg_plugin.site.environment import TEMPLATES
from cg_plugin.site.page import RenderedPage

SEARCH_PLUGINS = ("search", "material/search")
_PLACEHOLDERS = {name: f"ctslot{name}x" for name in ("title", "bar", "sidebar", "content", "contents")}
_PLACEHOLDER = re.compile(r"ctslot(title|bar|sidebar|contents?)x|(?:ctslotdir/)*ctslot(url)\.html")
# A theme may undo HTML escaping, as Material's `striptags` does. So in a title, each special character is replaced
# by a Unicode noncharacter, which becomes an entity after the theme has been rendered.
_ENTITIES = {
    "\ufdd0": "&amp;",
    "\ufdd1": "&lt;",
    "\ufdd2": "&gt;",
    "\ufdd3": "&quot;",
    "\ufdd4": "&#x27;",
    "\ufdd5": "&#123;",
}
_STAND_INS = {unescape(entity): stand_in for stand_in, entity in _ENTITIES.items()}
# These themes only print a page's title and URL. ProperDocs does not install the last two by default.
_KNOWN_THEMES = {"material", "mkdocs", "readthedocs"}
_MAX_TEMPLATE_BYTES = 200_000
# Template source that uses the page, or that can transform the output of a block.
_MAY_DEPEND_ON_PAGE = re.compile(rb"\bpage\b|\bself\.|super\(\)\s*[|.\[]|\bfilter\b")
# The template variables that exist if no hook adds any.
_STANDARD_CONTEXT_KEYS = {*TemplateContext.__annotations__, "context_tree_page"}
# An element in which whitespace matters (group 1), or the whitespace around a line break.
_VERBATIM_OR_LINE_BREAK = re.compile(
    r"(<(?:pre|textarea|script)\b.*?</(?:pre|textarea|script)>)|\s*\n\s*", re.DOTALL
)


def add_templates(environment: Environment) -> None:
    """Add the plugin's templates to the theme's environment, with one that prints a finished page unchanged."""
    assert environment.loader
    finished = DictLoader({TEMPLATE: "{{ context_tree_page }}"})
    environment.loader = ChoiceLoader([finished, environment.loader, FileSystemLoader(TEMPLATES)])


class ThemeFrame:
    """Wraps the pages of one mount in the theme."""

    def __init__(
        self,
        environment: Environment,
        config: MkDocsConfig,
        nav: Navigation,
        stylesheet: str,
        has_tree_search: bool,
    ) -> None:
        self.environment, self.config, self.nav, self.stylesheet = environment, config, nav, stylesheet
        self.is_material = any(Path(folder, ".icons", "material").is_dir() for folder in config.theme.dirs)
        self._template_config: Any = config
        # Material leaves out its search box if it sees no search plugin. With instant navigation the header is
        # kept from page to page, so the host's search box has to stay in it, hidden.
        has_instant_navigation = "navigation.instant" in (config.theme.get("features") or ())
        if has_tree_search and self.is_material and not has_instant_navigation:
            plugins = {name: plugin for name, plugin in config.plugins.items() if name not in SEARCH_PLUGINS}
            self._template_config = dict(config.data, plugins=plugins)
        self._frames: dict[int, list[str]] = {}
        custom_templates = list(_custom_templates(config))
        self._has_custom_templates = bool(custom_templates)
        self._can_share_frames = not (
            other_plugins.uses_static_i18n(config) or any(map(_MAY_DEPEND_ON_PAGE.search, custom_templates))
        )

    def wrap(self, rendered: RenderedPage, file: File, title: str, context: Any) -> str:
        """Return a page's complete HTML. `context` has the variables that MkDocs and hooks give the theme for it."""
        parts = {**rendered._asdict(), "contents": self._table_of_contents(rendered.contents)}
        url = "" if file.url == "./" else file.url
        # A variable that a hook adds may differ between pages, and a custom template may print it.
        has_page_variables = self._has_custom_templates and context.keys() - _STANDARD_CONTEXT_KEYS
        frame = None if has_page_variables else self._shared_frame(url.count("/"), context)
        if not frame:
            return self._render_without_frame(parts, file, url, title, context)
        parts |= {"title": title, "url": url}
        return "".join([parts.get(part, "") if index % 3 else part for index, part in enumerate(frame)])

    def _table_of_contents(self, entries: str) -> str:
        if not entries:
            return ""
        html = f'<nav class="ct-contents" aria-labelledby="ct-top">{entries}</nav>'
        if not self.is_material:
            return html
        return (
            '<div class="md-sidebar md-sidebar--secondary ct" data-md-component="sidebar" data-md-type="toc">'
            f'<div class="md-sidebar__scrollwrap"><div class="md-sidebar__inner">{html}</div></div></div>'
        )

    def _shared_frame(self, depth: int, context: Any) -> list[str] | None:
        """Return the frame for pages at this URL depth, or None if the theme transforms a placeholder.

        The frame is the theme's HTML split by `_PLACEHOLDER`. Every third element is literal HTML, and the two
        between are the pattern's groups: the name of a part, and None.
        """
        if self._can_share_frames and depth not in self._frames:
            html = self._render_theme(
                _PLACEHOLDERS, "ctslot.md", "ctslotdir/" * depth + "ctsloturl.html", context
            )
            self._frames[depth] = _PLACEHOLDER.split(
                _VERBATIM_OR_LINE_BREAK.sub(lambda match: match[1] or "\n", html)
            )
            self._can_share_frames = not any("ctslot" in part.lower() for part in self._frames[depth][::3])
        return self._frames[depth] if self._can_share_frames else None

    def _render_without_frame(
        self, parts: dict[str, str], file: File, url: str, title: str, context: Any
    ) -> str:
        """Render the theme for a single page."""
        if other_plugins.uses_static_i18n(self.config):
            extra = {**self.config.extra, "alternate": other_plugins.language_menu(self.config, url)}
            self._template_config = dict(self._template_config, extra=extra)
        parts["title"] = unescape(title).translate(str.maketrans(_STAND_INS))
        html = self._render_theme(parts, file.src_uri, file.dest_uri, context)
        for stand_in, entity in _ENTITIES.items():
            html = html.replace(stand_in, entity)
        return html

    def _render_theme(self, parts: dict[str, str], source: str, destination: str, context: Any) -> str:
        """Render the theme's main template for a page that consists of `parts`."""
        file = File(source, None, self.config.site_dir, self.config.use_directory_urls, dest_uri=destination)
        file.edit_uri = None
        page = Page(parts["title"], file, self.config)
        page.markdown = ""
        if self.is_material:
            # Material's "skip to content" link leads to the first entry of the table of contents.
            page.toc = TableOfContents([AnchorLink("", "ct-top", 1)])
            page.content = parts["content"]
        else:
            page.content = (
                f'<link rel="stylesheet" href="{get_relative_url(self.stylesheet, page.url)}"><div class="ct ct-page">'
                f"{parts['bar']}{parts['content']}<aside>{parts['sidebar']}</aside></div>"
            )
        template = self.environment.get_template(
            "context-tree/frame.html" if self.is_material else "main.html"
        )
        variables = {
            "page": page,
            "nav": self.nav,
            "config": self._template_config,
            "slots": parts,
            "stylesheet": self.stylesheet,
        }
        return template.render({**context, **variables})


def _custom_templates(config: MkDocsConfig) -> Iterator[bytes]:
    """Yield the source of each template in the theme's folders, except those of the known themes."""
    known = tuple(Path(get_theme_dir(name)) for name in _KNOWN_THEMES.intersection(get_theme_names()))
    for folder in map(Path, config.theme.dirs):
        if folder in known or folder.is_relative_to(Path(mkdocs.__file__).parent):
            continue
        for path in folder.rglob("*"):
            # In the plugin's templates other than frame.html, `page` is not MkDocs' page.
            is_plugin_template = path.parent.name == "context-tree" and path.name != "frame.html"
            if not is_plugin_template and path.is_file() and path.stat().st_size < _MAX_TEMPLATE_BYTES:
                text = path.read_bytes()
                if b"\0" not in text and (b"{{" in text or b"{%" in text):
                    yield text
