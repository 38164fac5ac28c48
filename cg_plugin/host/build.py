"""The plugin's work during one build of a site."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from glob import glob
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
from cg_plugin.errors import UsageError, log
from cg_plugin.exposure import refuse_exposed_files
from cg_plugin.host import nav, other_plugins
from cg_plugin.host.file_origins import FileOrigins
from cg_plugin.host.mkdocs_yml import read_host
from cg_plugin.host.mount import Mount
from cg_plugin.host.output_folder import refuse_overlap
from cg_plugin.host.page import TreePage, safe_title
from cg_plugin.host.preview import Preview
from cg_plugin.host.progress import Progress
from cg_plugin.host.rendering import PageRenderer
from cg_plugin.host.search_box import SearchBox
from cg_plugin.host.site_files import SiteFiles, included_trees
from cg_plugin.host.theme_frame import ThemeFrame, add_templates
from cg_plugin.host.url_conflicts import refuse_url_conflicts
from cg_plugin.options import Options
from cg_plugin.parallel import worker_count
from cg_plugin.setup import Host, Setup, find_all
from cg_plugin.site import ASSETS, llms
from cg_plugin.site.page import RenderedPage
from cg_plugin.snapshot import Depth, Snapshot, take_snapshot
from cg_plugin.text import count, printable


class Build:
    """The state of one build. The plugin's hooks call the public methods in the order in which they are defined."""

    files: SiteFiles

    def __init__(self, config: MkDocsConfig, docs: Path, preview: Preview | None, progress: Progress) -> None:
        """`docs` is the `docs_dir` that mkdocs.yml sets. `preview` is None unless the command is `serve`."""
        self.config, self.preview, self._progress = config, preview, progress
        self._origins = FileOrigins(config, docs)
        self._is_translation = bool(other_plugins.language_folder(config))
        # While the server runs, a page is rendered when a browser requests it. That cannot work with static-i18n,
        # because its build of the next language closes this build.
        is_serving = bool(preview and preview.watcher)
        self._renders_on_request = is_serving and not other_plugins.uses_static_i18n(config)
        self.setups: list[Setup] = []
        # These two dictionaries are keyed by the `mount` option.
        self.mounts: dict[str, Mount] = {}
        self._theme_frames: dict[str, ThemeFrame] = {}
        self._search: SearchBox | None = None
        self._renderer: PageRenderer | None = None

    def read(self, all_options: Sequence[Options], config_file: Path) -> list[Snapshot]:
        """Find, read and check the trees that are enabled."""
        base = config_file.parent
        # These provisional setups keep each tree's folder out of the host's files even if `find_all` fails.
        self.setups = [
            Setup(options, base, (base / options.tree).resolve())
            for options in all_options
            if options.enabled
        ]
        # Read mkdocs.yml in the same way as `context-tree check`, so that both report the same findings.
        host = read_host(config_file) or Host((), ())
        if self._origins.docs not in (folder.resolve() for folder in host.folders):
            host = replace(host, folders=(*host.folders, self._origins.docs))
        self.setups = find_all(all_options, config_file, host)
        if self.preview:
            self.setups = list(map(_without_missing_reports, self.setups))
        for setup in self.setups:
            refuse_overlap(self.config.site_dir, setup.folder)
            for note in recover(setup.folder):
                log.info("context-tree: %s", printable(note))
        snapshots = [take_snapshot(setup, Depth.PUBLISHED) for setup in self.setups if setup.options.enabled]
        for snapshot in snapshots:
            refuse_exposed_files(snapshot.setup, snapshot.report)
        disabled = [setup for setup in self.setups if not setup.options.enabled]
        for setup in (*disabled, *included_trees(self.config)):
            refuse_exposed_files(setup)
        return snapshots

    def mount_trees(self, snapshots: Sequence[Snapshot]) -> None:
        """Report the findings, and assign a URL to every page."""
        # Validate CONTEXT_TREE_WORKERS now, before MkDocs empties the output folder.
        worker_count(0)
        self._report(snapshots)
        mounts = [Mount(snapshot, self.config, self._origins) for snapshot in snapshots]
        refuse_url_conflicts(mounts)
        self.mounts = {mount.options.mount: mount for mount in mounts}
        if mounts:
            items = sum(len(snapshot.tree.items) for snapshot in snapshots)
            nodes = sum(len(snapshot.tree.nodes) for snapshot in snapshots)
            self._progress.phase(f"read and checked {count(items, 'item')} in {count(nodes, 'node')}")
            # Without this, every later garbage collection would traverse the whole model. `close` undoes it.
            gc.freeze()

    def _report(self, snapshots: Sequence[Snapshot]) -> None:
        """Log the findings, or fail the build if the `fail_on` option says so."""
        reports = [snapshot.report for snapshot in snapshots]
        if any(report.failed for report in reports):
            error = UsageError(f"the tree is inconsistent.\n\n{as_text(reports)}")
            if any(report.sources.unmatched_patterns for report in reports):
                # After other errors the preview still shows the pages. After this one, they may be private.
                raise error
            self.fail(error)
        elif not self._is_translation and any(
            report.findings or report.stale or report.sources.notices for report in reports
        ):
            # Log at the info level, or `--strict` would fail on findings that `fail_on` allows.
            log.info("context-tree:\n%s", as_text(reports))
        for notice in dict.fromkeys(filter(None, (snapshot.history.notice for snapshot in snapshots))):
            log.info("context-tree: %s", printable(notice))

    def fail(self, error: UsageError) -> None:
        """Stop the build. Under `serve`, show the error in a banner on the pages instead."""
        if not self.preview:
            raise error
        self.preview.fail(str(error))

    def add_files(self, files: Files) -> None:
        self.files = SiteFiles(self.config, self._origins, list(self.mounts.values()))
        self.files.replace_sources_with_pages(files, self.setups)

    def finish_files(self, files: Files) -> None:
        self.files.finish(files)
        if self.preview and self.preview.error_banner:
            # The error banner needs a page to appear on, even if no tree could be read.
            for setup in self.setups:
                home = f"{setup.options.mount}/index.md".lstrip("/")
                if home not in files.src_uris:
                    files.append(File.generated(self.config, home, content="# Context tree"))

    def add_to_nav(self, navigation: Navigation) -> None:
        for mount in self.mounts.values():
            nav.add_entry(navigation, mount.overview)
        self._navigation = navigation

    def prepare_rendering(self, environment: Environment, files: Files) -> None:
        """Set up rendering. At this point MkDocs has read the host's pages, but has not written any."""
        add_templates(environment)
        for name, mount in self.mounts.items():
            stylesheet = mount.urls.from_site_root(mount.urls.file(f"{ASSETS}/site.css"))
            top_level = nav.top_level_nav(self._navigation, mount.overview)
            has_search = mount.options.search != "off"
            self._theme_frames[name] = ThemeFrame(environment, self.config, top_level, stylesheet, has_search)
        if searchable := [mount for mount in self.mounts.values() if mount.options.search != "off"]:
            self._search = SearchBox(searchable, files)
        pages = [file.page for file in files.documentation_pages() if isinstance(file.page, TreePage)]
        self._progress.total = len(pages)
        self._renderer = PageRenderer(self._render_content, [] if self._renders_on_request else pages)

    def add_to_page(self, page: Page, context: Any) -> None:
        """Put a tree page's HTML into its template context, or add the search box to a host page."""
        if not isinstance(page, TreePage):
            search_box = self._search.html_for_host_page(page) if self._search else ""
            page.content = (page.content or "") + search_box
        elif self.preview and self._renders_on_request:
            self.preview.defer_page(page, self.config, partial(self._render_in_theme, page, context))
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
            html = self._theme_frames[page.mount].wrap(
                content, page.file, safe_title(page.plan.title), context
            )
            return other_plugins.protect_from_minify(html, self.config)

    def write_files(self) -> None:
        """Write the assets, attachments, feeds and digests."""
        if not (self.mounts and self._renderer):
            return
        self._renderer.close()
        if not self._renders_on_request:
            self._progress.end_pages()
        for mount in self.mounts.values():
            mount.write_files(mount.site.files(), self.files.host_sources)
            if self.preview and self._renders_on_request:
                self.preview.defer_folder(
                    mount.urls.prefix + llms.DIGESTS, partial(self._write_digests, mount)
                )
            else:
                self._write_digests(mount)
        self._write_root_llms_txt()
        if self.preview and self._renders_on_request and self._search:
            self.preview.defer_folder(self._search.folder, self._search.write_index)

    def _write_digests(self, mount: Mount) -> None:
        mount.write_files(llms.digests(mount.site, mount.catalog.nodes), self.files.host_sources)

    def _write_root_llms_txt(self) -> None:
        """Write an llms.txt at the site's root that covers the trees below the root, unless the host has one."""
        mounts = list(self.mounts.values())
        below_root = [mount.site for mount in mounts if mount.urls.prefix]
        if not below_root or self._is_translation or mounts[0].host_has_file(llms.NAME):
            return
        path = Path(self.config.site_dir, llms.NAME)
        if "" in self.mounts:
            # The tree at the root has written this file already. Add the other trees to it.
            text = f"{llms.index(self.mounts[''].site, '')}\n{llms.trees(below_root)}"
        elif path.exists():
            return
        elif len(below_root) == 1:
            text = llms.index(below_root[0], below_root[0].urls.prefix)
        else:
            text = f"# {self.config.site_name}\n\n{llms.trees(below_root)}"
        path.write_bytes(text.encode())

    def write_search_index(self) -> None:
        """Write the search index. This runs after every other plugin, because it reads the finished site."""
        if not self.mounts:
            return
        if self._renders_on_request:
            self._progress.phase("pages will be rendered on request")
        elif self._search:
            self._search.write_index()
            self._progress.phase("wrote the other files and the search index")
        else:
            self._progress.phase("wrote the other files")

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


def _without_missing_reports(setup: Setup) -> Setup:
    """Remove the `junit` patterns that match nothing, so that a preview works before the tests have run."""
    found = []
    for pattern in setup.options.junit:
        if (setup.base / pattern).exists() or glob(pattern, root_dir=setup.base, recursive=True):
            found.append(pattern)
        else:
            log.info("context-tree: there is no JUnit report at '%s' yet.", printable(pattern))
    return setup.with_options(junit=found)
