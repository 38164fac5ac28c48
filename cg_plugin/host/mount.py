"""One tree's pages and files at their place in an MkDocs site."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

from cg_plugin.errors import UsageError
from cg_plugin.host import other_plugins
from cg_plugin.host.docs import Alias, HostFiles
from cg_plugin.host.origins import Origins
from cg_plugin.host.page import TreePage, safe_title
from cg_plugin.site import ASSETS, HostSettings, Site, llms
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.forge import Forge
from cg_plugin.site.locale import Locale
from cg_plugin.site.pages import all_pages
from cg_plugin.site.urls import Urls
from cg_plugin.snapshot import Snapshot
from cg_plugin.sources import names


class Mount:
    """Its addresses are known at once. `site` and `overview` are there once the host's files are."""

    site: Site
    overview: TreePage

    def __init__(self, snapshot: Snapshot, config: MkDocsConfig, origins: Origins) -> None:
        self.config, self.setup, self.options = config, snapshot.setup, snapshot.setup.options
        self.host = HostFiles(config, origins, snapshot.setup, snapshot.tree)
        place = f"{other_plugins.language_folder(config)}/{self.options.mount}".strip("/")
        self.urls = Urls(place, config.use_directory_urls)
        self.catalog = Catalog(snapshot, self.urls, Locale(theme_language(config)), self.host.own_paths())
        self.pages = all_pages(self.catalog)
        self.files: list[File] = []
        self.folder = Path(config.site_dir, place)

    def address(self, real_path: str) -> str | None:
        """From the site's root, for a file of this tree."""
        inside = os.path.relpath(real_path, self.setup.folder).replace(os.sep, "/")
        url = self.catalog.addresses.get("" if inside == "." else inside)
        return self.urls.from_site_root(url) if url else None

    def source(self, name: str) -> str:
        """The path by which the host's links and nav know a page, which is the same in every language."""
        return f"{self.options.mount}/{name}.md".lstrip("/")

    def open_site(self, address: Callable[[str], str | None]) -> None:
        """`address` finds, by its real path, a file that another part of the site publishes."""
        config, custom = self.config, self.config.theme.custom_dir
        elsewhere = {
            path: self.urls.site_root + url
            for path in self._linked_paths()
            if (url := address(os.path.normpath(self.setup.folder / path))) is not None
        }
        forge = Forge(self.options.repo_url or config.repo_url, self.options.branch or _branch(config))
        setting = HostSettings(forge, config.site_url, [custom] if custom else [], elsewhere)
        self.site = Site(self.catalog, self.pages, setting)

    def add_pages(self, files: Files) -> None:
        for plan in self.pages:
            source = self.source(plan.name)
            file = File.generated(self.config, source, content="", inclusion=InclusionLevel.NOT_IN_NAV)
            file.dest_uri = self.urls.destination(plan.name)
            files.append(file)
            self.files.append(file)
            page = TreePage(plan, self.options.mount, file, self.config)
            page.edit_url = self.site.links.source_url(plan.source) if plan.source else None
            if plan.name == "index":
                self.overview = page
                if self.options.mount and not self.setup.label:
                    page.title = safe_title(self.catalog.locale("Context tree"))

    def ready_for_nav(self, titles: Mapping[str, str]) -> None:
        """`titles` has the names that the host's nav gives pages."""
        for file in self.files:
            if file.page and file.src_uri in titles:
                file.page.title = titles[file.src_uri]
        if other_plugins.lists_files_itself(self.config):
            self.overview.file.inclusion, self.overview.file.page = InclusionLevel.INCLUDED, None

    def add_aliases(self, files: Files, withdrawn: dict[str, str]) -> None:
        config, addresses = self.config, self.catalog.addresses if withdrawn else {}
        for source, path in withdrawn.items():
            if path in addresses and source not in files.src_uris:
                alias = Alias(
                    source,
                    None,
                    config.site_dir,
                    config.use_directory_urls,
                    inclusion=InclusionLevel.NOT_IN_NAV,
                )
                alias.url = self.urls.from_site_root(addresses[path]).partition("#")[0] or "./"
                files.append(alias)

    def write_files(self, files: Iterable[tuple[str, bytes]], hosts: Mapping[str, str]) -> None:
        """`hosts` has the source of each file that the host writes, by its path in the site."""
        made: set[Path] = set()
        for name, content in files:
            path = self.folder / name
            if path.parent not in made:
                path.parent.mkdir(parents=True, exist_ok=True)
                made.add(path.parent)
            # The host may have an llms.txt or a stylesheet of its own at the same address.
            if name == llms.NAME or name.startswith(ASSETS):
                if self.is_hosts(self.urls.prefix + name):
                    continue
            elif self.urls.prefix + name in hosts:
                raise clash(hosts[self.urls.prefix + name])
            path.write_bytes(content)

    def _linked_paths(self) -> Iterator[str]:
        """Files that the tree's text leads to, and that have no address here."""
        tree = self.catalog.tree
        linked = {link.file for link in tree.sources.links}
        evidence = (each for _, attempt in tree.attempts() for each in attempt.tests + attempt.traces)
        linked |= {
            each.file for each in evidence if not (each.content and names.is_markdown(each.file or ""))
        }
        return (path for path in linked if path and "\0" not in path and path not in self.catalog.addresses)

    def is_hosts(self, path: str) -> bool:
        folders = (
            self.config.docs_dir if self.host.docs != self.host.folder or self.host.owns(path) else None,
            self.config.theme.custom_dir,
        )
        return any(folder and Path(folder, path).is_file() for folder in folders)


def theme_language(config: MkDocsConfig) -> str:
    return str(config.theme.get("language") or config.theme.get("locale") or "en")


def clash(source: object) -> UsageError:
    return UsageError(
        f"Your page '{source}' has the address of one of the tree's. Move it, or change 'mount'."
    )


def _branch(config: MkDocsConfig) -> str | None:
    # This value is MkDocs' guess where the user gave none.
    given = "" if config.edit_uri == "edit/master/docs/" else config.edit_uri
    match = re.search(r"(?:edit|blob|tree)/([^/]+)/", given or config.edit_uri_template or "")
    return match[1] if match else None
