"""Say what a working folder has that the site does not show. No notice quotes the text that was left out."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from cg_plugin.files.secrets import mask_secrets
from cg_plugin.messages import Message
from cg_plugin.model import Location, Notice
from cg_plugin.sources.working_folder.map_reader import MapReader
from cg_plugin.sources.working_folder.store import MAP, Store, is_private_copy, read_json
from cg_plugin.text import natural

_MAX_COPIES, _MAX_NAMES = 5, 30
_FIELD_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]{0,29}")


def about_other_maps(store: Store, shown: Path, seed: Path) -> Iterator[Notice]:
    """Yield notices about the maps that differ from the one that is shown."""
    if is_private_copy(shown.parent):
        message = Message(
            "notice.named-copy", "This is one session's private copy of the map, which was named as the tree."
        )
        yield Notice(message, [Location(MAP, 1)])
        return
    content = _content(shown)
    if shown != seed and _content(seed) != content:
        message = Message(
            "notice.shared-map",
            "The shared map in git's directory is shown. The seed in the working folder differs from it, and is "
            "not shown. A clone does not get the shared map.",
        )
        yield Notice(message, [Location(MAP, 1)])
    if copies := [path for path in store.private_copies() if _content(path) not in (content, {})]:
        message = Message(
            "notice.private-copies",
            "Private session copies of the map differ from the map that is shown, and are not published. "
            "Copies that differ: {count}.",
            count=len(copies),
        )
        listed = ", ".join(shlex.quote(_for_display(path.parent)) for path in copies[:_MAX_COPIES])
        yield Notice(
            message, advice=f"To see one, name it as the tree. Newest first: {listed}", is_stale=True
        )


def _content(path: Path) -> dict[str, object] | None:
    """Return the parts of a map that make the tree, or None if it cannot be read."""
    data = read_json(path)
    if data is None:
        return None
    return {key: data[key] for key in ("root", "flows", "unassigned_bugs") if data.get(key)}


def _for_display(folder: Path) -> str:
    return os.path.relpath(folder) if folder.is_relative_to(Path.cwd()) else str(folder)


def about_omitted_text(reader: MapReader) -> Iterator[Notice]:
    """Yield notices about the parts of the map and of the bug files that are not published."""
    if keys := reader.values.omitted_keys():
        message = Message(
            "notice.map-fields", "These fields of the map are not published: {names}.", names=_names(keys)
        )
        yield Notice(message, [Location(MAP, 1)])
    bugs = {item.id for item in reader.items if item.kind == "bug"}
    fields = [each for files in reader.bug_files.values() for each in files.private_fields]
    if fields:
        message = Message(
            "notice.bug-fields",
            "These fields of the bug files are not published: {names}.",
            names=_names(each.name for each in fields),
        )
        yield Notice(message, _in_order(fields))
    if places := [at for files in reader.bug_files.values() for at in files.private_text]:
        message = Message(
            "notice.bug-text", "Text outside the known fields and sections of a bug file is not published."
        )
        yield Notice(message, _in_order(places))
    if reader.overridden:
        message = Message(
            "notice.overridden", "Where the map and a bug file differ, only the map's version is published."
        )
        yield Notice(message, _in_order(reader.overridden))
    if orphans := [files.fix for name, files in reader.bug_files.items() if files.fix and name not in bugs]:
        message = Message(
            "notice.fix-without-bug", "A file in fixes/ that belongs to no bug is not published."
        )
        yield Notice(message, _in_order(orphans))


def _names(keys: Iterable[str]) -> str:
    """List the names of fields. A key that does not look like a name may be private text, and is not shown."""
    distinct = set(keys)
    shown = sorted(key for key in distinct if _FIELD_NAME.fullmatch(key) and not mask_secrets(key)[1])[
        :_MAX_NAMES
    ]
    return ", ".join([*shown, "…"] if len(shown) < len(distinct) else shown)


def _in_order(places: Iterable[Location]) -> list[Location]:
    distinct = {(at.path, at.line) for at in places}
    return [Location(*at) for at in sorted(distinct, key=lambda at: (natural(at[0]), at[1]))]
