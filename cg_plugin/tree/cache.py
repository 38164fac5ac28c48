"""What one reading of a tree leaves for the next, under `serve`."""

from __future__ import annotations

import os
import time
from collections.abc import Container, Iterable, Iterator
from itertools import chain

from cg_plugin.model import Entry
from cg_plugin.parse.evidence import ReadEvidence
from cg_plugin.parse.index import Index, IndexReader
from cg_plugin.parse.item import ReadItem
from cg_plugin.tree.mentions import InProse
from cg_plugin.unvalidated import copy_of

# A file's text as it is written, and what it says.
Read = tuple[str, ReadItem | ReadEvidence | None]
_State = tuple[int, int, int, int] | None
# Some disks keep time in steps of two seconds, so a younger file may change again unseen.
_SETTLED = 2_100_000_000


class ReadCache:
    """Its attempts go into the next tree, so the last one must not be used after that."""

    def __init__(self) -> None:
        self.mentions = InProse()
        self._found: dict[str, Read] = {}
        self._states: dict[str, _State] = {}
        self._indexes: dict[str, _KeptIndex] = {}

    def index_reader(self, path: str, source: str) -> IndexReader:
        if path not in self._indexes or self._indexes[path].outline.source != source:
            self._indexes[path] = _KeptIndex(path, source)
        return self._indexes[path]

    def changed(self, paths: dict[str, str]) -> dict[str, str]:
        """Those that must be read again. It forgets them, and all that are gone."""
        states, found, settled = self._states, self._found, time.time_ns() - _SETTLED
        self._states, self._found = {}, {}
        changed = {}
        for path, real in paths.items():
            state = _state(real, settled)
            if state and states.get(path) == state and path in found:
                self._found[path] = found[path]
            else:
                changed[path] = real
            self._states[path] = state
        return changed

    def with_the_rest(self, fresh: Iterable[tuple[str, Read | None]]) -> Iterator[tuple[str, Read | None]]:
        """The kept files and then the fresh ones, which it keeps too. Each item comes as it was parsed."""
        for path, read in chain(list(self._found.items()), fresh):
            if read:
                self._found[path] = read
                if isinstance(read[1], ReadItem):
                    read = read[0], _as_parsed(read[1])
            yield path, read


def _state(real: str, settled: int) -> _State:
    """None where it cannot vouch for the file."""
    try:
        state = os.stat(real)
    except OSError:
        return None
    is_settled = state.st_ctime_ns < settled
    return (state.st_mtime_ns, state.st_ctime_ns, state.st_size, state.st_ino) if is_settled else None


def _as_parsed(read: ReadItem) -> ReadItem:
    """Later stages give an item its home and its evidence, and may lengthen its title."""
    path = read.item.path
    for attempt in read.item.attempts:
        for group in (attempt.tests, attempt.traces):
            group[:] = [each for each in group if each.path == path]
            for each in group:
                each.file = each.content = None
    return ReadItem(copy_of(read.item), read.problems, read.links)


class _KeptIndex(IndexReader):
    """Reads its entries again only when the nodes have other titles."""

    _last: tuple[Container[str], bool, Index] | None = None

    def read(self, titles: Container[str], unassigned: bool = False) -> Index:
        if not self._last or self._last[:2] != (titles, unassigned):
            reader = IndexReader(self.outline.path, self.outline.source)
            self._last = titles, unassigned, reader.read(titles, unassigned)
        index = self._last[2]
        # Later stages join each entry to what it means.
        entries = {
            name: [Entry(e.path, e.line, e.title, e.target, e.summary, e.fields, span=e.span) for e in each]
            for name, each in index.entries.items()
        }
        return index._replace(entries=entries, sections=list(index.sections))
