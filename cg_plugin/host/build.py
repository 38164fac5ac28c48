"""The trees' part in one build of a site: their mounts, and what those share. Each method serves one hook."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, TemplateError
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils import write_file

from cg_plugin.checks.formats import as_text
from cg_plugin.disk.journal import recover
from cg_plugin.errors import UsageError
from cg_plugin.exposure import refuse_exposed_files
from cg_plugin.host import nav, other_plugins
from cg_plugin.host.clashes import refuse_clashes
from cg_plugin.host.drawing import Drawing
from cg_plugin.host.files import SiteFiles, included_trees
from cg_plugin.host.frame import Frames, add_templates
from cg_plugin.host.groundwork import Groundwork
from cg_plugin.host.mkdocs_yml import read_host
from cg_plugin.host.mount import Mount, theme_language
from cg_plugin.host.origins import Origins
from cg_plugin.host.output import refuse_overlap
from cg_plugin.host.page import TreePage, safe_title
from cg_plugin.host.preview import Preview
from cg_plugin.host.progress import Progress, log
from cg_plugin.host.search_box import SearchBox
from cg_plugin.options import Options
from cg_plugin.setup import Host, Setup, find_all
from cg_plugin.site import ASSETS, llms
from cg_plugin.site import page as ours
from cg_plugin.snapshot import Depth, Snapshot, take_snapshot
from cg_plugin.text import count, printable


class Begun(NamedTuple):
    """What `context-tree build` has before MkDocs starts, since it needs the tree to set up its site."""

    snapshot: Snapshot
    groundwork: Groundwork
    progress: Progress


class Build:
    """`preview` is there under `serve`, where a failure is shown over the pages and stops nothing."""

    files: SiteFiles

    def __init__(
        self, config: MkDocsConfig, docs: Path, preview: Preview | None, begun: Begun | None
    ) -> None:
        """`docs` is `docs_dir` as mkdocs.yml has it."""
        self.config, self.preview, self._origins = config, preview, Origins(config, docs)
        self._is_translation = bool(other_plugins.language_folder(config))
        # The build of the next language would end this one while some of its work still waits.
        self._may_wait = preview is not None and not other_plugins.builds_each_language(config)
        self.setups: list[Setup] = []
        # By the `mount` option.
        self.mounts: dict[str, Mount] = {}
        self._frames: dict[str, Frames] = {}
        self._search: SearchBox | None = None
        self._drawing: Drawing | None = None
        self._progress = begun.progress if begun else Progress()
        # No hook or other plugin is there to see a page, so only the overview need pass through MkDocs.
        self._is_alone = begun is not None
        # MkDocs has emptied the site's folder by the time that pages are drawn, so only the new site can be whole.
        self._on_loss = None if self._is_alone else _go_on
        self._groundwork = begun.groundwork if begun else Groundwork(self._on_loss)

    def read(self, named: Sequence[Options], config_file: Path) -> list[Snapshot]:
        base = config_file.parent
        # A tree that cannot be found must still be kept out of the host's files.
        self.setups = [Setup(each, base, (base / each.tree).resolve()) for each in named if each.enabled]
        # Read as `check` reads it, so that the two have the same findings.
        host = read_host(config_file) or Host((), ())
        if self._origins.docs not in (folder.resolve() for folder in host.folders):
            host = replace(host, folders=(*host.folders, self._origins.docs))
        self.setups = find_all(named, config_file, host)
        for setup in self.setups:
            refuse_overlap(self.config.site_dir, setup.folder)
            for note in recover(setup.folder):
                log.info("context-tree: %s", printable(note))
        published = [setup for setup in self.setups if setup.options.enabled]
        snapshots = [self._snapshot(setup, len(published) == 1) for setup in published]
        for snapshot in snapshots:
            refuse_exposed_files(snapshot.setup, snapshot.report)
        for setup in (*self.setups, *included_trees(self.config)):
            if setup not in published:
                refuse_exposed_files(setup)
        return snapshots

    def _snapshot(self, setup: Setup, is_only: bool) -> Snapshot:
        if self.preview:
            return take_snapshot(setup, Depth.PUBLISHED, spans=False, memo=self.preview.memos[setup.folder])
        # Of several trees, the next needs every core to be read.
        begin = partial(self._groundwork.begin, setup, theme_language(self.config)) if is_only else None
        return take_snapshot(setup, Depth.PUBLISHED, spans=False, once_read=begin)

    def mount(self, snapshots: Sequence[Snapshot]) -> None:
        reports = [snapshot.report for snapshot in snapshots]
        if any(report.failed for report in reports):
            error = UsageError(f"the tree is inconsistent.\n\n{as_text(reports)}")
            if any(report.sources.unmatched_patterns for report in reports):
                # A preview shows the pages under other errors. These pages may be the private ones.
                raise error
            self.fail(error)
        elif not self._is_translation and any(report.findings or report.stale for report in reports):
            # Not as warnings: `--strict` would fail on what `fail_on` lets through.
            log.info("context-tree:\n%s", as_text(reports))
        for notice in dict.fromkeys(filter(None, (snapshot.history.notice for snapshot in snapshots))):
            log.info("context-tree: %s", printable(notice))
        mounts = [Mount(snapshot, self.config, self._origins) for snapshot in snapshots]
        refuse_clashes(mounts)
        self.mounts = {mount.options.mount: mount for mount in mounts}
        if not mounts:
            return
        items, nodes = (sum(len(getattr(s.tree, name)) for s in snapshots) for name in ("items", "nodes"))
        self._progress.phase(f"read and checked {count(items, 'item')} in {count(nodes, 'node')}")
        # Every later collection would walk all of the model. Under `serve`, most of the first one stays for good.
        if not (self.preview and self.preview.watcher):
            gc.freeze()
        elif self._is_deferred:
            self.preview.clear_away(self.config.site_dir)

    def fail(self, error: UsageError) -> None:
        if not self.preview:
            raise error
        self.preview.fail(str(error))

    def begin_files(self, files: Files) -> None:
        self.files = SiteFiles(self.config, self._origins, list(self.mounts.values()), self._is_alone)
        self.files.begin(files, self.setups)

    def end_files(self, files: Files) -> None:
        self.files.end(files)
        for setup in self.setups if self.preview and self.preview.failure else ():
            # Something for the failure to be shown on.
            home = f"{setup.options.mount}/index.md".lstrip("/")
            if home not in files.src_uris:
                files.append(File.generated(self.config, home, content="# Context tree"))

    def add_to_nav(self, navigation: Navigation) -> None:
        for mount in self.mounts.values():
            nav.add_entry(navigation, mount.overview)
        self._navigation = navigation

    def prepare(self, environment: Environment, files: Files) -> None:
        """Once the host's pages have their content, and before any page is written."""
        add_templates(environment)
        for name, mount in self.mounts.items():
            stylesheet = mount.urls.from_site_root(mount.urls.file(f"{ASSETS}/site.css"))
            top = nav.top_level(self._navigation, mount.overview)
            self._frames[name] = Frames(
                environment, self.config, top, stylesheet, mount.options.search != "off"
            )
        if searched := [mount for mount in self.mounts.values() if mount.options.search != "off"]:
            self._search = SearchBox(searched, files, self._groundwork)
        sites = {
            name: (mount.site, self._search.for_mount(mount) if self._search else "")
            for name, mount in self.mounts.items()
        }
        write = partial(_write_page, self._frames[""], self.config.site_dir) if self._is_alone else None
        index = self._search.index if self._search and not self._search.host_files else None
        self._drawing = Drawing(sites, index, self._on_loss, write)
        if sites and not self._is_deferred:
            with _naming_the_template():
                self._drawing.work_ahead(self._prepare_for_workers)

    def _prepare_for_workers(self) -> None:
        for name, mount in self.mounts.items():
            self._groundwork.hand_over(mount.site)
            mount.site.prepare()
            if self._is_alone:
                self._frames[name].prepare({mount.urls.depth(page.name) for page in mount.pages})

    @property
    def _is_deferred(self) -> bool:
        return self._may_wait and self.preview is not None and self.preview.watcher is not None

    def add_to_page(self, page: Page, context: Any) -> None:
        if not isinstance(page, TreePage):
            page.content = (page.content or "") + (self._search.for_host(page) if self._search else "")
            return
        if self.preview:
            paths = self.mounts[page.mount].catalog.tree.sources.paths
            self.preview.sources[page.file.dest_uri] = paths.get(page.plan.source or "")
            if self._is_deferred:
                self.preview.defer(page, self.config, lambda: self._draw(page, context))
        context["context_tree_page"] = "" if page.deferred else self._draw(page, context)
        if not page.deferred:
            self._count(1)

    def _count(self, pages: int) -> None:
        self._progress.step(pages, sum(len(mount.pages) for mount in self.mounts.values()))

    def _draw(self, page: TreePage, context: Any) -> str:
        assert self._drawing
        with _naming_the_template():
            drawn = self._drawing.page(page.mount, page.plan)
            html = self._frames[page.mount].fit(drawn, page.file, safe_title(page.plan.title), context)
            return other_plugins.keep_spaces(html, self.config)

    def write_files(self) -> None:
        if not (self.mounts and self._drawing):
            return
        if not self._is_deferred:
            for pages in self._drawing.finish_pages():
                self._count(pages)
            self._progress.end_drawing()
        for name, mount in self.mounts.items():
            mount.write_files(mount.site.files(), self.files.hosts)
            if self._is_deferred and self.preview:
                self.preview.defer_folder(
                    mount.urls.prefix + llms.DIGESTS, partial(self._write_digests, name)
                )
            else:
                self._write_digests(name)
        self._write_root_index()
        if self._search and self._is_deferred and self.preview:
            self.preview.defer_folder(self._search.folder, self._search.write_with_host_pages)
        else:
            self._drawing.finish_index()
        self._drawing.close()
        # A worker may have begun the index long ago.
        files = "the digests, files and search index" if self._search else "the digests and files"
        self._progress.phase("pages wait to be asked for" if self._is_deferred else f"finished {files}")

    def write_search_index(self) -> None:
        """An index that includes the host's pages has to wait until every other plugin has finished with them."""
        if self._search and self._search.host_files and not self._is_deferred:
            self._search.write_with_host_pages()

    def _write_digests(self, name: str) -> None:
        assert self._drawing
        self.mounts[name].write_files(self._drawing.digests(name), self.files.hosts)

    def _write_root_index(self) -> None:
        """Unless the host has put one there. That of a tree at the root gains the others."""
        path, sites = Path(self.config.site_dir, llms.NAME), [mount.site for mount in self.mounts.values()]
        below = [site for site in sites if site.urls.prefix]
        if not below or self._is_translation or next(iter(self.mounts.values())).is_hosts(llms.NAME):
            return
        if "" in self.mounts:
            path.write_bytes(f"{llms.index(self.mounts[''].site, '')}\n{llms.trees(below)}".encode())
        elif not path.exists():
            several = f"# {self.config.site_name}\n\n{llms.trees(below)}"
            path.write_bytes((several if below[1:] else llms.index(below[0], below[0].urls.prefix)).encode())

    def close(self) -> None:
        self._groundwork.close()
        if self._drawing:
            self._drawing.close()
        if self.mounts and not self.preview:
            gc.unfreeze()


def _write_page(frames: Frames, site_dir: str, page: ours.Page, drawn: ours.RenderedPage) -> None:
    """As MkDocs would, for a tree at the root of a site that has no hooks."""
    file = File(f"{page.name}.md", None, site_dir, use_directory_urls=True)
    html = frames.fit(drawn, file, safe_title(page.title))
    write_file(html.encode(errors="xmlcharrefreplace"), file.abs_dest_path)


def _go_on(message: str) -> None:
    log.info("context-tree: %s The build goes on without it.", message)


@contextmanager
def _naming_the_template() -> Iterator[None]:
    try:
        yield
    except TemplateError as error:
        from traceback import extract_tb

        frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename.endswith(".html")]
        place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else "In a template"
        raise UsageError(f"{place}: {error.message}") from None
