"""Draw pages and digests, and write the search index, on every core."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from cg_plugin.site import Site, llms
from cg_plugin.site.page import Page, RenderedPage
from cg_plugin.site.search_index import SearchIndex
from cg_plugin.workers import Shared, workers_for

# In pages.
_A_TASK, A_SHARE, LARGE = 25, 150, 4000
# A page of another kind may list the whole tree.
_SMALL = ("item", "node", "document", "shared-id")
# By the `mount` option, each site with the HTML of its search box.
Sites = Mapping[str, tuple[Site, str]]
Write = Callable[[Page, RenderedPage], None]
_Task = Callable[[Sites], Any]


class Drawing:
    """Until it is told to `work_ahead`, nothing is done before it is asked for.

    With `write`, the process that draws a page writes it too. Only the overview is then asked for.
    """

    def __init__(
        self,
        sites: Sites,
        index: SearchIndex | None,
        on_loss: Callable[[str], None] | None,
        write: Write | None = None,
    ) -> None:
        self._sites = sites
        self._tasks: list[_Task] = []
        self._shared = Shared(_do, sites, self._tasks, on_loss)
        self._size = sum(len(site.pages) for site, _ in sites.values())
        self._index = Shared(_write_index, index, [None] if index else [], on_loss, self._size > LARGE)
        self._has_index, self._is_indexing = index is not None, False
        # The task of each page that is still to come, and the pages that have come, by mount and name.
        self._coming: dict[tuple[str, str], tuple[int, Sequence[Page]]] = {}
        self._drawn: dict[tuple[str, str], RenderedPage | None] = {}
        self._write = write
        self._writing: list[int] = []
        self._digests: dict[str, list[int]] = {}

    def work_ahead(self, prepare: Callable[[], None]) -> None:
        """`prepare` does what each worker would otherwise do for itself."""
        workers = workers_for(self._size / A_SHARE)
        if workers:
            # The index takes longest, and needs nothing that is prepared below.
            self._index.add_workers(1)
            self._is_indexing = self._has_index
            prepare()
        if workers or self._write:
            self._plan()
        self._shared.add_workers(workers - self._is_indexing)

    def _plan(self) -> None:
        for mount, (site, _) in self._sites.items():
            for pages in _groups(site.pages):
                if self._write and pages[0].kind != "overview":
                    self._writing.append(self._add(partial(_write_pages, self._write, mount, pages)))
                else:
                    number = self._add(partial(_draw_ahead, mount, pages))
                    self._coming |= {(mount, page.name): (number, pages) for page in pages}
        for mount, (site, _) in self._sites.items():
            nodes = list(site.catalog.nodes)
            groups = (nodes[at : at + _A_TASK] for at in range(0, len(nodes), _A_TASK))
            self._digests[mount] = [self._add(partial(_digests, mount, group)) for group in groups]

    def _add(self, task: _Task) -> int:
        self._tasks.append(task)
        return len(self._tasks) - 1

    def _result(self, number: int) -> Any:
        if self._is_indexing and not self._index.has_workers():
            # A new process, since the old one has the index's memory and none of what was prepared.
            self._is_indexing = False
            self._shared.add_workers(1)
        return self._shared.result(number)

    def page(self, mount: str, page: Page) -> RenderedPage:
        if (mount, page.name) in self._coming:
            number, pages = self._coming[mount, page.name]
            for each, drawn in zip(pages, self._result(number), strict=True):
                self._drawn[mount, each.name] = drawn
                del self._coming[mount, each.name]
        return self._drawn.pop((mount, page.name), None) or _draw(mount, [page], self._sites)[0]

    def finish_pages(self) -> Iterator[int]:
        """Those that `write` takes. Yields how many more are done."""
        return map(self._result, self._writing)

    def digests(self, mount: str) -> Iterator[tuple[str, bytes]]:
        if mount not in self._digests:
            site = self._sites[mount][0]
            yield from llms.digests(site, site.catalog.nodes)
        for number in self._digests.get(mount, ()):
            yield from self._result(number)

    def finish_index(self) -> None:
        if self._has_index:
            self._index.result(0)

    def close(self) -> None:
        self._shared.close()
        self._index.close()


def _groups(pages: Sequence[Page]) -> Iterator[list[Page]]:
    group: list[Page] = []
    for page in pages:
        group.append(page)
        if len(group) == _A_TASK or page.kind not in _SMALL or page is pages[-1]:
            yield group
            group = []


def _do(sites: Sites, task: _Task) -> Any:
    return task(sites)


def _draw(mount: str, pages: Sequence[Page], sites: Sites) -> list[RenderedPage]:
    site, search_box = sites[mount]
    return site.draw(pages, search_box)


def _draw_ahead(mount: str, pages: Sequence[Page], sites: Sites) -> Sequence[RenderedPage | None]:
    """If one fails, each is drawn again when it is asked for, so that MkDocs names the right one."""
    try:
        return _draw(mount, pages, sites)
    except Exception:
        return [None] * len(pages)


def _write_pages(write: Write, mount: str, pages: Sequence[Page], sites: Sites) -> int:
    for page, drawn in zip(pages, _draw(mount, pages, sites), strict=True):
        write(page, drawn)
    return len(pages)


def _digests(mount: str, nodes: Sequence[str], sites: Sites) -> list[tuple[str, bytes]]:
    return list(llms.digests(sites[mount][0], nodes))


def _write_index(index: SearchIndex | None, _: None) -> None:
    if index:
        index.write()
