"""One build of the tree's pages inside an MkDocs site."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from jinja2 import BytecodeCache, ChoiceLoader, DictLoader, Environment, FileSystemLoader, TemplateError
from markupsafe import Markup
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils import get_relative_url

from cg_plugin.checks import Report
from cg_plugin.errors import UsageError
from cg_plugin.history import History
from cg_plugin.host import nav
from cg_plugin.host.docs import Alias, HostFiles
from cg_plugin.host.frame import SEARCH_PLUGINS, Frames
from cg_plugin.host.page import TEMPLATE, TreePage, safe_title
from cg_plugin.project import Project
from cg_plugin.search.index import SearchIndex
from cg_plugin.site import ASSETS, TEMPLATES, Setting, Site, llms, search_cards
from cg_plugin.site.forge import Forge
from cg_plugin.site.urls import MOUNT, Urls, quote


class Publication:
    def __init__(
        self,
        project: Project,
        report: Report,
        history: History,
        config: MkDocsConfig,
        compiled: BytecodeCache | None,
    ) -> None:
        self.config, self.options = config, project.options
        self.host = HostFiles(config, self.options, project.folder, project.tree)
        self.urls = urls = Urls(self.options.mount, config.use_directory_urls)
        custom = config.theme.custom_dir
        setting = Setting(
            urls=urls,
            language=str(config.theme.get("language") or config.theme.get("locale") or "en"),
            forge=Forge(self.options.repo_url or config.repo_url, self.options.branch or _branch(config)),
            tree_in_repository=project.from_repository(),
            site_url=config.site_url,
            template_folders=[custom] if custom else [],
            compiled=compiled,
            is_hosts=self.host.owns,
            host_url=lambda path: None if (url := self.host.url(path)) is None else urls.site_root + url,
        )
        self.site = Site(project.tree, report, history, setting)
        self.folder = Path(config.site_dir, self.options.mount)
        self.search = (
            None
            if self.options.search == "off"
            else SearchIndex(self.folder / ASSETS / "search", held=compiled is not None)
        )
        self._search_box = ""
        self._refuse_clashes()

    def _refuse_clashes(self) -> None:
        """Before MkDocs empties the site's folder."""
        top = self.host.docs / self.options.mount
        if not top.is_dir() or (top.is_relative_to(self.host.folder) and top != self.host.folder):
            return
        ours = {page.name.removesuffix("index").rstrip("/") for page in self.site.pages}
        for folder, below, found in os.walk(top):
            below[:] = [name for name in below if Path(folder, name) != self.host.folder]
            for path in (Path(folder, name) for name in found if name.endswith(".md")):
                name = re.sub(r"(?:(?:^|/)(?:index|README))?\.md$", "", path.relative_to(top).as_posix())
                in_tree = path.is_relative_to(self.host.folder)
                if name in ours and (
                    not in_tree or self.host.owns(path.relative_to(self.host.folder).as_posix())
                ):
                    raise UsageError(
                        f"Your page '{path}' has the address of one of the tree's. Move it, or change 'mount'."
                    )

    def add_files(self, files: Files) -> None:
        site, config = self.site, self.config
        if self.search:
            self.search.add(search_cards.tree_cards(site))
        withdrawn = self.host.withdraw(files)
        titles: dict[str, str] = {}
        config.nav = nav.point_at(config.nav, self.options.mount, titles)
        for plan in site.pages:
            source = self.urls.source(plan.name)
            file = File.generated(config, source, content="", inclusion=InclusionLevel.NOT_IN_NAV)
            files.append(file)
            page = TreePage(plan, file, config)
            page.edit_url = site.links.source_url(plan.source) if plan.source else None
            if plan.name == "index":
                self.overview = page
                page.title = titles.get(source) or safe_title(
                    site.locale("Context tree") if self.options.mount else plan.title
                )
            elif source in titles:
                page.title = titles[source]
        for source, path in withdrawn.items():
            if path in site.links.pages and source not in files.src_uris:
                alias = Alias(
                    source,
                    None,
                    config.site_dir,
                    config.use_directory_urls,
                    inclusion=InclusionLevel.NOT_IN_NAV,
                )
                alias.url = self.urls.from_site_root(site.links.pages[path]).partition("#")[0] or "./"
                files.append(alias)

    def add_to_nav(self, navigation: Navigation) -> None:
        nav.add_entry(navigation, self.overview)
        self._navigation = navigation

    def prepare(self, environment: Environment, files: Files) -> None:
        """Once the host's pages have their content, and before any page is written."""
        assert environment.loader
        environment.bytecode_cache = environment.bytecode_cache or self.site.setting.compiled
        finished = DictLoader({TEMPLATE: "{{ context_tree_page }}"})
        environment.loader = ChoiceLoader([finished, environment.loader, FileSystemLoader(TEMPLATES)])
        stylesheet = self.urls.from_site_root(self.urls.file(f"{ASSETS}/site.css"))
        top = nav.top_level(self._navigation, self.overview)
        self._frames = Frames(environment, self.config, top, stylesheet, self.search is not None)
        if self.search:
            pages = [
                file.page
                for file in files.documentation_pages()
                if file.page and not isinstance(file.page, TreePage)
            ]
            self.search.add(
                [
                    search_cards.host_card(p.url, p.title or "", p.content or "")
                    for p in pages
                    if _is_searched(p)
                ]
            )
            words = json.dumps(search_cards.box_words(self.site), ensure_ascii=False, separators=(",", ":"))
            self._search_box = self.site.part(
                "search", shards=self.search.shards, words=Markup(words.replace("'", "&#39;"))
            )

    def draw(self, page: TreePage, context: Any) -> str:
        try:
            drawn = self.site.draw(page.plan, self._search_box)
            return self._frames.fit(drawn, page, safe_title(page.plan.title), context)
        except TemplateError as error:
            raise UsageError(f"{_template_place(error)}: {error.message}") from None

    def search_box_for(self, page: Page) -> str:
        """Our search, for a page of the host that has none or has opted in."""
        plugins = [self.config.plugins[name] for name in SEARCH_PLUGINS if name in self.config.plugins]
        if self.options.search == "auto" and any(plugin.config.get("enabled", True) for plugin in plugins):
            return ""
        return self._search_box.replace(
            MOUNT, get_relative_url(quote(self.urls.prefix) or "./", page.url).rstrip("/") + "/"
        )

    def write_files(self) -> None:
        made: set[Path] = set()
        for name, content in self.site.files():
            path = self.folder / name
            if path.parent not in made:
                path.parent.mkdir(parents=True, exist_ok=True)
                made.add(path.parent)
            # The host may have an llms.txt or a stylesheet of its own at the same address.
            if not (name == llms.NAME or name.startswith(ASSETS)) or not self._is_hosts(
                self.urls.prefix + name
            ):
                path.write_bytes(content)
        at_root = Path(self.config.site_dir, llms.NAME)
        if self.options.mount and not self._is_hosts(llms.NAME) and not at_root.exists():
            at_root.write_bytes(llms.index(self.site, self.urls.prefix).encode())
        if self.search:
            self.search.finish()

    def _is_hosts(self, path: str) -> bool:
        folders = (
            self.config.docs_dir if self.host.docs != self.host.folder or self.host.owns(path) else None,
            self.config.theme.custom_dir,
        )
        return any(folder and Path(folder, path).is_file() for folder in folders)

    def cancel(self) -> None:
        if self.search:
            self.search.cancel()


def _is_searched(page: Page) -> bool:
    search = page.meta.get("search")
    return not (isinstance(search, dict) and search.get("exclude"))


def _branch(config: MkDocsConfig) -> str | None:
    # This value is MkDocs' guess where the user gave none.
    given = "" if config.edit_uri == "edit/master/docs/" else config.edit_uri
    match = re.search(r"(?:edit|blob|tree)/([^/]+)/", given or config.edit_uri_template or "")
    return match[1] if match else None


def _template_place(error: TemplateError) -> str:
    from traceback import extract_tb

    frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename.endswith(".html")]
    return f"{frames[-1].filename}:{frames[-1].lineno}" if frames else "In a template"
