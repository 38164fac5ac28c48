"""Parse an earlier version of a record."""

from __future__ import annotations

from cg_plugin.files import names
from cg_plugin.files.decode import decode
from cg_plugin.files.limits import FILE_BYTES, RefusedError
from cg_plugin.files.secrets import mask_secrets
from cg_plugin.model import Item
from cg_plugin.parse.item import is_record, read_item


def parse_old_item(path: str, data: bytes | None, encoding: str | None) -> Item | None:
    """Return the item in this content from git, with secrets masked, or None if it is not a readable record."""
    kind = names.folder_kind(path)
    if data is None or kind is None or len(data) > FILE_BYTES:
        return None
    try:
        item = read_item(path, mask_secrets(decode(data, encoding).text)[0], kind).item
    except RefusedError:
        return None
    return item if is_record(item) else None
