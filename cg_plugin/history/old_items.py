"""Parse the versions that git has of the records, on every core while the commits are followed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from cg_plugin.history.log import Log
from cg_plugin.model import Item
from cg_plugin.parse.item import is_record, read_item
from cg_plugin.sources import names
from cg_plugin.sources.decode import decode
from cg_plugin.sources.limits import FILE_BYTES, RefusedError
from cg_plugin.sources.secrets import mask_secrets
from cg_plugin.workers import Shared, workers_for

# In versions.
_A_TASK, _A_SHARE = 50, 300
# From a path and a blob.
ItemAt = Callable[[str, str], Item | None]


def old_item(path: str, data: bytes | None, encoding: str | None, brief: bool = True) -> Item | None:
    """An item as git has it, with secrets masked like any other; None if it is no readable record."""
    kind = names.folder_kind(path)
    if data is None or kind is None or len(data) > FILE_BYTES:
        return None
    try:
        item = read_item(path, mask_secrets(decode(data, encoding).text)[0], kind, brief=brief).item
    except RefusedError:
        return None
    return item if is_record(item) else None


@contextmanager
def parsing_ahead(log: Log, parsed: Mapping[tuple[str, str], Item], encoding: str | None) -> Iterator[ItemAt]:
    """Quickest when asked in the log's order. What is `parsed` already is not parsed again."""
    edits = ((path, blob) for step in log.steps for path, blob in step.edits.items() if blob)
    wanted = [key for key in dict.fromkeys(edits) if key not in parsed]
    groups = [wanted[at : at + _A_TASK] for at in range(0, len(wanted), _A_TASK)]
    coming = {key: number for number, group in enumerate(groups) for key in group}
    come: dict[tuple[str, str], Item | None] = {}

    def item_at(path: str, blob: str) -> Item | None:
        if (number := coming.get(key := (path, blob))) is not None:
            for each, item in zip(groups[number], shared.result(number), strict=True):
                come[each] = item
                del coming[each]
        return parsed.get(key) or come.pop(key, None) or old_item(path, log.blobs.get(blob), encoding)

    tasks = [[(path, log.blobs.get(blob)) for path, blob in group] for group in groups]
    with Shared(_parse, encoding, tasks) as shared:
        shared.add_workers(workers_for(len(wanted) / _A_SHARE))
        yield item_at


def _parse(encoding: str | None, versions: list[tuple[str, bytes | None]]) -> list[Item | None]:
    return [old_item(path, data, encoding) for path, data in versions]
