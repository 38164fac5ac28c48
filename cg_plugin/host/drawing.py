"""Draw pages, and write the search index, on every core while MkDocs takes the pages one by one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from cg_plugin.site import Site
from cg_plugin.site.page import Drawn, Page
from cg_plugin.site.search_index import SearchIndex
from cg_plugin.workers import Shared, workers_for

# In pages.
_A_TASK, _A_SHARE, _LARGE = 25, 150, 4000
# A page of another kind may list the whole tree.
_SMALL = ("item", "node", "document", "shared-id")
# By the `mount` option, each site with the HTML of its search box.
Sites = Mapping[str, tuple[Site, str]]
# A mount, and some of its pages.
_Task = tuple[str, Sequence[Page]]


class Drawing:
    """Until it is told to `work_ahead`, nothing is done before it is asked for."""

    def __init__(
        self, sites: Sites, index: SearchIndex | None, on_loss: Callable[[str], None] | None
    ) -> None:
        self._sites = sites
        self._tasks: list[_Task] = []
        self._pages = Shared(_draw_ahead, sites, self._tasks, on_loss)
        self._size = sum(len(site.pages) for site, _ in sites.values())
        self._index = Shared(_write, index, [None] if index else [], on_loss, apart=self._size > _LARGE)
        self._has_index, self._is_indexing = index is not None, False
        # The task of each page that is still to come, and the pages that have come, by mount and name.
        self._numbers: dict[tuple[str, str], int] = {}
        self._drawn: dict[tuple[str, str], Drawn | None] = {}

    def work_ahead(self) -> None:
        workers = workers_for(self._size / _A_SHARE)
        if not workers:
            return
        # The index takes longest, and needs nothing that is prepared below.
        self._index.add_workers(1)
        self._is_indexing = True
        for mount, (site, _) in self._sites.items():
            site.prepare()
            self._tasks += ((mount, pages) for pages in _groups(site.pages))
        self._numbers = {
            (mount, page.name): n for n, (mount, pages) in enumerate(self._tasks) for page in pages
        }
        self._pages.add_workers(workers - 1)

    def page(self, mount: str, page: Page) -> Drawn:
        if (number := self._numbers.get((mount, page.name))) is not None:
            if self._is_indexing and not self._index.has_workers():
                # A new process, since the old one has the index's memory and none of what was prepared.
                self._is_indexing = False
                self._pages.add_workers(1)
            for each, drawn in zip(self._tasks[number][1], self._pages.result(number), strict=True):
                self._drawn[mount, each.name] = drawn
                del self._numbers[mount, each.name]
        return self._drawn.pop((mount, page.name), None) or _draw(self._sites, (mount, [page]))[0]

    def finish_index(self) -> None:
        if self._has_index:
            self._index.result(0)

    def close(self) -> None:
        self._pages.close()
        self._index.close()


def _groups(pages: Sequence[Page]) -> Iterator[list[Page]]:
    group: list[Page] = []
    for page in pages:
        group.append(page)
        if len(group) == _A_TASK or page.kind not in _SMALL or page is pages[-1]:
            yield group
            group = []


def _draw(sites: Sites, task: _Task) -> list[Drawn]:
    mount, pages = task
    site, search_box = sites[mount]
    return site.draw(pages, search_box)


def _draw_ahead(sites: Sites, task: _Task) -> Sequence[Drawn | None]:
    """If one fails, each is drawn again when it is asked for, so that MkDocs names the right one."""
    try:
        return _draw(sites, task)
    except Exception:
        return [None] * len(task[1])


def _write(index: SearchIndex | None, _: None) -> None:
    if index:
        index.write()
