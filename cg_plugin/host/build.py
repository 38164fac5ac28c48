"""The trees' part in one build of a site. Each public method serves one MkDocs hook, in the order given here."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from traceback import extract_tb
from typing import Any

from jinja2 import Environment, TemplateError
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from cg_plugin.checks.formats import as_text
from cg_plugin.disk.journal import recover
from cg_plugin.errors import UsageError
from cg_plugin.exposure import refuse_exposed_files
from cg_plugin.host import nav, other_plugins
from cg_plugin.host.clashes import refuse_clashes
from cg_plugin.host.files import SiteFiles, included_trees
from cg_plugin.host.frame import Frames, add_templates
from cg_plugin.host.mkdocs_yml import read_host
from cg_plugin.host.mount import Mount
from cg_plugin.host.origins import Origins
from cg_plugin.host.output import refuse_overlap
from cg_plugin.host.page import TreePage, safe_title
from cg_plugin.host.preview import Preview
from cg_plugin.host.progress import Progress, log
from cg_plugin.host.rendering import PageRenderer
from cg_plugin.host.search_box import SearchBox
from cg_plugin.options import Options
from cg_plugin.parallel import worker_count
from cg_plugin.setup import Host, Setup, find_all
from cg_plugin.site import ASSETS, llms
from cg_plugin.site.page import RenderedPage
from cg_plugin.snapshot import Depth, Snapshot, take_snapshot
from cg_plugin.text import count, printable


class Build:
    files: SiteFiles

    def __init__(self, config: MkDocsConfig, docs: Path, preview: Preview | None, progress: Progress) -> None:
        """`docs` is `docs_dir` as mkdocs.yml has it. There is a `preview` only under `serve`."""
        self.config, self.preview, self._progress = config, preview, progress
        self._origins = Origins(config, docs)
        self._is_translation = bool(other_plugins.language_folder(config))
        # While the server runs, a page is rendered when a browser asks for it. That cannot work under static-i18n,
        # where the build of the next language ends this one.
        self._is_on_demand = bool(preview and preview.watcher) and not other_plugins.builds_each_language(
            config
        )
        self.setups: list[Setup] = []
        # Both are keyed by the `mount` option.
        self.mounts: dict[str, Mount] = {}
        self._frames: dict[str, Frames] = {}
        self._search: SearchBox | None = None
        self._renderer: PageRenderer | None = None

    def read(self, named: Sequence[Options], config_file: Path) -> list[Snapshot]:
        """Find, read and check the trees that are enabled."""
        base = config_file.parent
        # If a tree cannot be found, its folder must still be kept out of the host's files.
        self.setups = [Setup(each, base, (base / each.tree).resolve()) for each in named if each.enabled]
        # mkdocs.yml is read as `check` reads it, so that the two have the same findings.
        host = read_host(config_file) or Host((), ())
        if self._origins.docs not in (folder.resolve() for folder in host.folders):
            host = replace(host, folders=(*host.folders, self._origins.docs))
        self.setups = find_all(named, config_file, host)
        for setup in self.setups:
            refuse_overlap(self.config.site_dir, setup.folder)
            for note in recover(setup.folder):
                log.info("context-tree: %s", printable(note))
        snapshots = [take_snapshot(setup, Depth.PUBLISHED) for setup in self.setups if setup.options.enabled]
        for snapshot in snapshots:
            refuse_exposed_files(snapshot.setup, snapshot.report)
        for setup in (
            *(each for each in self.setups if not each.options.enabled),
            *included_trees(self.config),
        ):
            refuse_exposed_files(setup)
        return snapshots

    def mount(self, snapshots: Sequence[Snapshot]) -> None:
        """Report the findings, and give every page its address."""
        # A wrong number of workers has to fail before MkDocs empties the site's folder.
        worker_count(0)
        self._report(snapshots)
        mounts = [Mount(snapshot, self.config, self._origins) for snapshot in snapshots]
        refuse_clashes(mounts)
        self.mounts = {mount.options.mount: mount for mount in mounts}
        if mounts:
            items = sum(len(snapshot.tree.items) for snapshot in snapshots)
            nodes = sum(len(snapshot.tree.nodes) for snapshot in snapshots)
            self._progress.phase(f"read and checked {count(items, 'item')} in {count(nodes, 'node')}")
            # Otherwise every later garbage collection would walk the whole model. `close` undoes this.
            gc.freeze()

    def _report(self, snapshots: Sequence[Snapshot]) -> None:
        reports = [snapshot.report for snapshot in snapshots]
        if any(report.failed for report in reports):
            error = UsageError(f"the tree is inconsistent.\n\n{as_text(reports)}")
            if any(report.sources.unmatched_patterns for report in reports):
                # A preview still shows the pages after other errors, but these pages may be private.
                raise error
            self.fail(error)
        elif not self._is_translation and any(report.findings or report.stale for report in reports):
            # These are not logged as warnings, or `--strict` would fail on what `fail_on` lets through.
            log.info("context-tree:\n%s", as_text(reports))
        for notice in dict.fromkeys(filter(None, (snapshot.history.notice for snapshot in snapshots))):
            log.info("context-tree: %s", printable(notice))

    def fail(self, error: UsageError) -> None:
        """Stop the build. Under `serve`, show the error over the pages instead."""
        if not self.preview:
            raise error
        self.preview.fail(str(error))

    def begin_files(self, files: Files) -> None:
        self.files = SiteFiles(self.config, self._origins, list(self.mounts.values()))
        self.files.begin(files, self.setups)

    def end_files(self, files: Files) -> None:
        self.files.end(files)
        for setup in self.setups if self.preview and self.preview.failure else ():
            # The error needs a page to be shown on.
            home = f"{setup.options.mount}/index.md".lstrip("/")
            if home not in files.src_uris:
                files.append(File.generated(self.config, home, content="# Context tree"))

    def add_to_nav(self, navigation: Navigation) -> None:
        for mount in self.mounts.values():
            nav.add_entry(navigation, mount.overview)
        self._navigation = navigation

    def prepare(self, environment: Environment, files: Files) -> None:
        """Set up rendering. MkDocs has read the host's pages by now, and has written none."""
        add_templates(environment)
        for name, mount in self.mounts.items():
            stylesheet = mount.urls.from_site_root(mount.urls.file(f"{ASSETS}/site.css"))
            top_level = nav.top_level(self._navigation, mount.overview)
            has_search = mount.options.search != "off"
            self._frames[name] = Frames(environment, self.config, top_level, stylesheet, has_search)
        if searched := [mount for mount in self.mounts.values() if mount.options.search != "off"]:
            self._search = SearchBox(searched, files)
        pages = [file.page for file in files.documentation_pages() if isinstance(file.page, TreePage)]
        self._progress.total = len(pages)
        self._renderer = PageRenderer(self._render_content, [] if self._is_on_demand else pages)

    def add_to_page(self, page: Page, context: Any) -> None:
        """Give one of our pages its HTML, or add the search box to a page of the host."""
        if not isinstance(page, TreePage):
            page.content = (page.content or "") + (
                self._search.html_for_host_page(page) if self._search else ""
            )
        elif self.preview and self._is_on_demand:
            self.preview.defer(page, self.config, partial(self._render_in_theme, page, context))
            context["context_tree_page"] = ""
        else:
            context["context_tree_page"] = self._render_in_theme(page, context)
            self._progress.count_page()

    def _render_content(self, page: TreePage) -> RenderedPage:
        mount = self.mounts[page.mount]
        return mount.site.render(page.plan, self._search.html_for_mount(mount) if self._search else "")

    def _render_in_theme(self, page: TreePage, context: Any) -> str:
        assert self._renderer
        with _reporting_template_errors():
            content = self._renderer.render(page)
            html = self._frames[page.mount].wrap(content, page.file, safe_title(page.plan.title), context)
            return other_plugins.keep_spaces(html, self.config)

    def write_files(self) -> None:
        """Write the assets, attachments, feeds and digests."""
        if not (self.mounts and self._renderer):
            return
        self._renderer.close()
        if not self._is_on_demand:
            self._progress.end_pages()
        for mount in self.mounts.values():
            mount.write_files(mount.site.files(), self.files.hosts)
            if self.preview and self._is_on_demand:
                self.preview.defer_folder(
                    mount.urls.prefix + llms.DIGESTS, partial(self._write_digests, mount)
                )
            else:
                self._write_digests(mount)
        self._write_root_llms_txt()
        if self.preview and self._is_on_demand and self._search:
            self.preview.defer_folder(self._search.folder, self._search.write_index)

    def _write_digests(self, mount: Mount) -> None:
        mount.write_files(llms.digests(mount.site, mount.catalog.nodes), self.files.hosts)

    def _write_root_llms_txt(self) -> None:
        """Write llms.txt at the site's root unless the host has one. A tree at the root lists the others in its own."""
        path, sites = Path(self.config.site_dir, llms.NAME), [mount.site for mount in self.mounts.values()]
        below = [site for site in sites if site.urls.prefix]
        if not below or self._is_translation or next(iter(self.mounts.values())).is_hosts(llms.NAME):
            return
        if "" in self.mounts:
            path.write_bytes(f"{llms.index(self.mounts[''].site, '')}\n{llms.trees(below)}".encode())
        elif not path.exists():
            several = f"# {self.config.site_name}\n\n{llms.trees(below)}"
            path.write_bytes((several if below[1:] else llms.index(below[0], below[0].urls.prefix)).encode())

    def write_search_index(self) -> None:
        """Write the search index. This runs after every other plugin, because it reads the finished site."""
        if not self.mounts:
            return
        if self._is_on_demand:
            self._progress.phase("pages will be rendered on request")
            return
        if self._search:
            self._search.write_index()
        self._progress.phase("wrote the other files" + " and the search index" * bool(self._search))

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()
        if self.mounts:
            gc.unfreeze()


@contextmanager
def _reporting_template_errors() -> Iterator[None]:
    """Turn an error in a template into a message with the template's file and line."""
    try:
        yield
    except TemplateError as error:
        frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename.endswith(".html")]
        place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else "In a template"
        raise UsageError(f"{place}: {error.message}") from None
