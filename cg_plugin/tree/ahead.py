"""Read and parse files before the tree asks for them: on every core, or from the last reading.

Only a file with nothing to report is read here. Any other is left to `Files`, which says what is wrong.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from cg_plugin.parse.evidence import ReadEvidence, read_evidence
from cg_plugin.parse.item import ReadItem, read_item
from cg_plugin.sources import names
from cg_plugin.sources.decode import as_text, decode
from cg_plugin.sources.files import Files, read_bytes
from cg_plugin.sources.limits import RefusedError
from cg_plugin.sources.secrets import mask_secrets
from cg_plugin.tree.cache import Read, ReadCache
from cg_plugin.workers import Shared, workers_for

# In files. Evidence is quick to read, but may be long logs, and a task's result is copied as it travels.
_A_TASK, _A_TASK_OF_EVIDENCE, _A_SHARE = 40, 125, 750


class Ahead:
    """Hands on each file as it arrives, so that the tree is put together while others are still being read."""

    def __init__(
        self, files: Files, paths: Iterable[str], arriving: Iterator[tuple[str, Read | None]]
    ) -> None:
        self._files, self._to_come, self._arriving = files, set(paths), arriving
        self._parsed: dict[str, ReadItem | ReadEvidence | None] = {}

    def parsed(self, path: str) -> ReadItem | ReadEvidence | None:
        """Waits for the file. None unless it was read ahead, as an item or as evidence."""
        while path in self._to_come:
            self._receive()
        return self._parsed.get(path)

    def finish(self) -> None:
        while self._to_come:
            self._receive()

    def _receive(self) -> None:
        path, read = next(self._arriving)
        self._to_come.remove(path)
        if read:
            self._files.take(path, read[0])
            self._parsed[path] = read[1]


@contextmanager
def reading_ahead(files: Files, memo: ReadCache | None, spans: bool) -> Iterator[Ahead]:
    """All has arrived when the block has ended."""
    # A link that leaves the tree is refused already.
    skipped = {*files.overlay, *files.unreadable}
    paths = {
        path: real
        for path, real in files.paths.items()
        if path.endswith(".md") and not path.endswith("index.md") and path not in skipped
    }
    wanted = list((memo.changed(paths) if memo else paths).items())
    tasks = _tasks(wanted)
    with Shared(_read, (files.encoding, spans), tasks) as shared:
        shared.add_workers(workers_for(len(wanted) / _A_SHARE))
        fresh = (
            (path, read)
            for number, task in enumerate(tasks)
            for (path, _), read in zip(task, shared.result(number), strict=True)
        )
        ahead = Ahead(files, paths, memo.with_the_rest(fresh) if memo else fresh)
        yield ahead
        ahead.finish()


def _tasks(paths: list[tuple[str, str]]) -> list[list[tuple[str, str]]]:
    """Evidence first, for the workers that start at once: it costs far less to send back than an item does."""
    evidence: list[tuple[str, str]] = []
    others: list[tuple[str, str]] = []
    for each in paths:
        (evidence if each[0].rpartition("/")[0].endswith(names.EVIDENCE_FOLDERS) else others).append(each)
    return [
        group[at : at + size]
        for group, size in ((evidence, _A_TASK_OF_EVIDENCE), (others, _A_TASK))
        for at in range(0, len(group), size)
    ]


def _read(how: tuple[str | None, bool], paths: list[tuple[str, str]]) -> list[Read | None]:
    """One step for all files and then the next, so that each step's code stays in the processor's cache."""
    encoding, spans = how
    texts = [_clean_text(real, encoding) for _, real in paths]
    return [
        None if text is None else _parse(path, text, spans)
        for (path, _), text in zip(paths, texts, strict=True)
    ]


def _clean_text(real: str, encoding: str | None) -> str | None:
    try:
        found = decode(read_bytes(real), encoding)
    except (RefusedError, OSError):
        return None
    return None if found.codec != "utf-8" or found.guessed or mask_secrets(found.text)[1] else found.written


def _parse(path: str, written: str, spans: bool) -> Read | None:
    text = as_text(written)
    try:
        if kind := names.folder_kind(path):
            return written, read_item(path, text, kind, spans=spans)
        named = names.EVIDENCE_NAME.match(names.stem(path))
        return written, read_evidence(path, text, f"{named[1]}A{named[2]}") if named else None
    except RefusedError:
        return None
