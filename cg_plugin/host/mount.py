"""One tree's pages and files at their URL prefix in an MkDocs site."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

from cg_plugin.errors import UsageError
from cg_plugin.files import names
from cg_plugin.host import other_plugins
from cg_plugin.host.file_origins import FileOrigins
from cg_plugin.host.ownership import FileOwnership, LinkAlias
from cg_plugin.host.page import TreePage, safe_title
from cg_plugin.site import ASSETS, HostSettings, Site, llms
from cg_plugin.site.catalog import Catalog
from cg_plugin.site.forge import Forge
from cg_plugin.site.locale import Locale
from cg_plugin.site.pages import all_pages
from cg_plugin.site.urls import Urls
from cg_plugin.snapshot import Snapshot


class Mount:
    """A tree in the site. Its URLs are known at once, but `site` and `overview` are set during `on_files`."""

    site: Site
    overview: TreePage

    def __init__(self, snapshot: Snapshot, config: MkDocsConfig, origins: FileOrigins) -> None:
        self.config, self.setup, self.options = config, snapshot.setup, snapshot.setup.options
        self.ownership = FileOwnership(config, origins, snapshot.setup, snapshot.tree)
        prefix = f"{other_plugins.language_folder(config)}/{self.options.mount}".strip("/")
        self.urls = Urls(prefix, config.use_directory_urls)
        self.catalog = Catalog(
            snapshot, self.urls, Locale(theme_language(config)), self.ownership.host_paths()
        )
        self.pages = all_pages(self.catalog)
        self.files: list[File] = []
        self.folder = Path(config.site_dir, prefix)

    def url_of(self, real_path: str) -> str | None:
        """Return the URL of one of this tree's files, relative to the site's root, or None if it has none."""
        tree_path = os.path.relpath(real_path, self.setup.folder).replace(os.sep, "/")
        url = self.catalog.addresses.get("" if tree_path == "." else tree_path)
        return self.urls.from_site_root(url) if url else None

    def source_uri(self, name: str) -> str:
        """Return the path by which the host's links and `nav` refer to a page. It is the same in every language."""
        return f"{self.options.mount}/{name}.md".lstrip("/")

    def create_site(self, url_of: Callable[[str], str | None]) -> None:
        """Set `site`. `url_of` takes a file's real path, and returns its URL if any part of the site publishes it."""
        config, custom_dir = self.config, self.config.theme.custom_dir
        external_urls = {
            path: self.urls.site_root + url
            for path in self._linked_paths()
            if (url := url_of(os.path.normpath(self.setup.folder / path))) is not None
        }
        forge = Forge(
            self.options.repo_url or config.repo_url, self.options.branch or _branch_from_edit_uri(config)
        )
        settings = HostSettings(forge, config.site_url, [custom_dir] if custom_dir else [], external_urls)
        self.site = Site(self.catalog, self.pages, settings)

    def add_pages(self, files: Files) -> None:
        """Add an empty generated file for each page to MkDocs' list of files."""
        for plan in self.pages:
            source = self.source_uri(plan.name)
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

    def prepare_nav(self, titles: Mapping[str, str]) -> None:
        """Apply the titles that the `nav` setting gives to pages, and make the overview visible to awesome-nav."""
        for file in self.files:
            if file.page and file.src_uri in titles:
                file.page.title = titles[file.src_uri]
        if other_plugins.uses_awesome_nav(self.config):
            self.overview.file.inclusion, self.overview.file.page = InclusionLevel.INCLUDED, None

    def add_aliases(self, files: Files, removed: dict[str, str]) -> None:
        """Add a `LinkAlias` for each removed source file that has a URL. `removed` maps source URIs to tree paths."""
        config, addresses = self.config, self.catalog.addresses
        for source, path in removed.items():
            if path in addresses and source not in files.src_uris:
                alias = LinkAlias(
                    source,
                    None,
                    config.site_dir,
                    config.use_directory_urls,
                    inclusion=InclusionLevel.NOT_IN_NAV,
                )
                alias.url = self.urls.from_site_root(addresses[path]).partition("#")[0] or "./"
                files.append(alias)

    def write_files(self, files: Iterable[tuple[str, bytes]], host_sources: Mapping[str, str]) -> None:
        """Write files below the mount. `host_sources` has the source URI of each host file, by its output path."""
        for name, content in files:
            site_path = self.urls.prefix + name
            if name == llms.NAME or name.startswith(ASSETS):
                # The host may override llms.txt or an asset with a file of its own.
                if self.host_has_file(site_path):
                    continue
            elif site_path in host_sources:
                raise url_conflict_error(host_sources[site_path])
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def _linked_paths(self) -> Iterator[str]:
        """Yield the paths that the tree's records link to, but that this mount does not publish."""
        tree = self.catalog.tree
        linked = {link.file for link in tree.sources.links}
        evidence = (citation for _, attempt in tree.attempts() for citation in attempt.tests + attempt.traces)
        linked |= {
            citation.file
            for citation in evidence
            if not (citation.content and names.is_markdown(citation.file or ""))
        }
        return (path for path in linked if path and "\0" not in path and path not in self.catalog.addresses)

    def host_has_file(self, path: str) -> bool:
        """Return whether the host has a file of its own at this path, in `docs_dir` or in the theme's overrides."""
        custom_dir = self.config.theme.custom_dir
        if custom_dir and Path(custom_dir, path).is_file():
            return True
        is_tree_file = self.ownership.docs == self.ownership.folder and not self.ownership.belongs_to_host(
            path
        )
        return not is_tree_file and Path(self.config.docs_dir, path).is_file()


def theme_language(config: MkDocsConfig) -> str:
    return str(config.theme.get("language") or config.theme.get("locale") or "en")


def url_conflict_error(source: object) -> UsageError:
    return UsageError(
        f"Your page '{source}' has the same URL as one of the tree's pages. Move it, or change 'mount'."
    )


def _branch_from_edit_uri(config: MkDocsConfig) -> str | None:
    """Return the branch that the site's `edit_uri` or `edit_uri_template` names."""
    # This value is MkDocs' default, so it does not show which branch the user has.
    edit_uri = "" if config.edit_uri == "edit/master/docs/" else config.edit_uri
    match = re.search(r"(?:edit|blob|tree)/([^/]+)/", edit_uri or config.edit_uri_template or "")
    return match[1] if match else None
