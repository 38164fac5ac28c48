"""The theme's part of our pages. Where it is the same for all of them, it is drawn once for each depth of URL."""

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
_SLOTS = {name: f"ctslot{name}x" for name in ("title", "bar", "sidebar", "content", "contents")}
_SLOT = re.compile(r"ctslot(title|bar|sidebar|contents?)x|(?:ctslotdir/)*ctslot(url)\.html")
# A theme may undo escaping, as Material's `striptags` does. So it gets stand-ins that Unicode keeps for this.
_ENTITIES = {
    "\ufdd0": "&amp;",
    "\ufdd1": "&lt;",
    "\ufdd2": "&gt;",
    "\ufdd3": "&quot;",
    "\ufdd4": "&#x27;",
    "\ufdd5": "&#123;",
}
_STAND_INS = {unescape(entity): stand_in for stand_in, entity in _ENTITIES.items()}
# ProperDocs installs the last two only on request.
_KNOWN_THEMES = {"material", "mkdocs", "readthedocs"}
_TEMPLATE_BYTES = 200_000
_PAGE = re.compile(rb"\bpage\b|\bself\.|super\(\)\s*[|.\[]|\bfilter\b")
# What MkDocs itself gives a template.
_USUAL = {*TemplateContext.__annotations__, "context_tree_page"}
_VERBATIM = re.compile(r"(<(?:pre|textarea|script)\b.*?</(?:pre|textarea|script)>)|\s*\n\s*", re.DOTALL)


def add_templates(environment: Environment) -> None:
    """Let the theme's environment draw our frame, and hand a finished page through."""
    assert environment.loader
    finished = DictLoader({TEMPLATE: "{{ context_tree_page }}"})
    environment.loader = ChoiceLoader([finished, environment.loader, FileSystemLoader(TEMPLATES)])


class Frames:
    def __init__(
        self,
        environment: Environment,
        config: MkDocsConfig,
        nav: Navigation,
        stylesheet: str,
        own_search: bool,
    ) -> None:
        self.environment, self.config, self.nav, self.stylesheet = environment, config, nav, stylesheet
        self.is_material = any(Path(folder, ".icons", "material").is_dir() for folder in config.theme.dirs)
        self._settings: Any = config
        # Instant navigation keeps the header, so there the host's search has to stay, hidden.
        if (
            own_search
            and self.is_material
            and "navigation.instant" not in (config.theme.get("features") or ())
        ):
            plugins = {name: plugin for name, plugin in config.plugins.items() if name not in SEARCH_PLUGINS}
            self._settings = dict(config.data, plugins=plugins)
        self._frames: dict[int, list[str]] = {}
        foreign = list(_foreign_templates(config))
        self._has_foreign = bool(foreign)
        self._is_shared = not (other_plugins.builds_each_language(config) or any(map(_PAGE.search, foreign)))

    def wrap(self, rendered: RenderedPage, file: File, title: str, context: Any) -> str:
        """Put a page's parts into the theme. `context` is what MkDocs and the hooks give the theme for this page."""
        contents = (
            rendered.contents
            and f'<nav class="ct-contents" aria-labelledby="ct-top">{rendered.contents}</nav>'
        )
        if contents and self.is_material:
            contents = (
                '<div class="md-sidebar md-sidebar--secondary ct" data-md-component="sidebar" data-md-type="toc">'
                f'<div class="md-sidebar__scrollwrap"><div class="md-sidebar__inner">{contents}</div></div></div>'
            )
        parts = {**rendered._asdict(), "contents": contents}
        url = "" if file.url == "./" else file.url
        # What a hook adds may differ from page to page.
        is_own = self._has_foreign and context.keys() - _USUAL
        frame = None if is_own else self._frame(url.count("/"), context)
        if not frame:
            return self._in_full(parts, file, url, title, context)
        parts |= {"title": title, "url": url}
        return "".join([parts.get(part, "") if index % 3 else part for index, part in enumerate(frame)])

    def _frame(self, depth: int, context: Any) -> list[str] | None:
        """Cut at its slots. None where the theme does more with one than print it."""
        if self._is_shared and depth not in self._frames:
            html = self._draw(_SLOTS, "ctslot.md", "ctslotdir/" * depth + "ctsloturl.html", context)
            self._frames[depth] = _SLOT.split(_VERBATIM.sub(lambda match: match[1] or "\n", html))
            self._is_shared = not any("ctslot" in part.lower() for part in self._frames[depth][::3])
        return self._frames[depth] if self._is_shared else None

    def _in_full(self, parts: dict[str, str], file: File, url: str, title: str, context: Any) -> str:
        if other_plugins.builds_each_language(self.config):
            extra = {**self.config.extra, "alternate": other_plugins.languages(self.config, url)}
            self._settings = dict(self._settings, extra=extra)
        parts["title"] = unescape(title).translate(str.maketrans(_STAND_INS))
        html = self._draw(parts, file.src_uri, file.dest_uri, context)
        for stand_in, entity in _ENTITIES.items():
            html = html.replace(stand_in, entity)
        return html

    def _draw(self, parts: dict[str, str], source: str, destination: str, context: Any) -> str:
        file = File(source, None, self.config.site_dir, self.config.use_directory_urls, dest_uri=destination)
        file.edit_uri = None
        page = Page(parts["title"], file, self.config)
        page.markdown = ""
        if self.is_material:
            # Its "skip to content" link leads to the first entry.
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
        own = {
            "page": page,
            "nav": self.nav,
            "config": self._settings,
            "slots": parts,
            "stylesheet": self.stylesheet,
        }
        return template.render({**context, **own})


def _foreign_templates(config: MkDocsConfig) -> Iterator[bytes]:
    """The themes that we know only print a page's title and address. Any other template may compute with them."""
    known = tuple(Path(get_theme_dir(name)) for name in _KNOWN_THEMES.intersection(get_theme_names()))
    for folder in map(Path, config.theme.dirs):
        if folder in known or folder.is_relative_to(Path(mkdocs.__file__).parent):
            continue
        for path in folder.rglob("*"):
            # Our own templates have a `page` of another kind, but for the frame.
            ours = path.parent.name == "context-tree" and path.name != "frame.html"
            if not ours and path.is_file() and path.stat().st_size < _TEMPLATE_BYTES:
                text = path.read_bytes()
                if b"\0" not in text and (b"{{" in text or b"{%" in text):
                    yield text
