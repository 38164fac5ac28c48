"""The source for Context Guard's working folder, which keeps its nodes and items in a map.

Only the map and the Markdown files in bugs/ and fixes/ are read. Everything else in the folder is private.
The map has the path `map.json` in the tree even if it is read from git's directory, so that one baseline and one
set of patterns work both there and in a clone.
"""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from cg_plugin.files import names
from cg_plugin.files.limits import RefusedError
from cg_plugin.files.reader import Files, read_bytes
from cg_plugin.files.secrets import mask_secrets
from cg_plugin.messages import Message
from cg_plugin.model import Capabilities, SourceFiles, Tree
from cg_plugin.sources.protocol import Folder, Match
from cg_plugin.sources.working_folder.map_reader import MapReader
from cg_plugin.sources.working_folder.map_values import REMEDY
from cg_plugin.sources.working_folder.notices import about_omitted_text, about_other_maps
from cg_plugin.sources.working_folder.store import MAP, WORKING_FOLDER, Store

CAPABILITIES = Capabilities(
    edit_elsewhere=Message("working-folder.remedy", "Context Guard owns this folder: make the change there."),
    has_record_files=False,
    is_private=True,
    essential_file=MAP,
)
USUAL_FOLDERS: tuple[str, ...] = (WORKING_FOLDER,)
_PUBLISHED = re.compile(r"map\.json|(?:bugs|fixes)/(?:[^/]+\.md)?")
_ROOT_NODE = re.compile(rb'"root"\s*:\s*\{')
_MAP_KEYS = re.compile(rb'"(?:unassigned_bugs|flows|bugs|todos|memoryDocument)"\s*:')
_EMPTY_MAP = re.compile(rb'\A(?=.*"root"\s*:\s*null)(?=.*"bootstrap"\s*:\s*"pending")', re.DOTALL)


def detect(folder: Folder) -> Match:
    """Recognise a working folder by its map or, because the map may be broken, by its location and its files."""
    is_in_usual_place = folder.path.absolute().as_posix().endswith(f"/{WORKING_FOLDER}")
    known_files = folder.files & {MAP, "user-messages.md"}
    known_folders = folder.folders.keys() & {"bugs", "fixes"}
    if names.ROOT_INDEX in folder.files or not (known_files or is_in_usual_place):
        return Match.NONE
    data = b""
    with suppress(OSError):
        data = (folder.path / MAP).read_bytes()
    if Store.containing(folder.path.absolute()) or _EMPTY_MAP.search(data):
        is_working_folder = True
    elif _ROOT_NODE.search(data):
        is_working_folder = bool(is_in_usual_place or known_folders or _MAP_KEYS.search(data))
    elif "manifest.json" in folder.files or any(map(names.NODE_FOLDER.match, folder.child("nodes").folders)):
        is_working_folder = False
    else:
        is_working_folder = (
            bool(known_files or known_folders) if is_in_usual_place else "fixes" in known_folders
        )
    return Match.FALLBACK if is_working_folder else Match.NONE


def may_read(path: str) -> bool:
    return bool(_PUBLISHED.fullmatch(path)) and not path.lower().endswith(("/index.md", "/readme.md"))


def read(files: Files, named_map: Path | None = None) -> Tree:
    """Build the tree from the map that the user named, or else the shared map, or else the folder's own."""
    folder = Path(files.root)
    store = Store.of(folder)
    shown = named_map or (store.shared_map if store and store.has_shared_map() else folder / MAP)
    is_in_store = bool(Store.containing(shown.parent))
    # Nothing but a map is read from git's directory.
    paths = () if Store.containing(folder) else files.paths
    texts = {path: text for path in paths if path != MAP and (text := files.text(path)) is not None}
    if (text := _map_text(files, shown if is_in_store else None)) is not None:
        texts[MAP], files.texts[MAP] = text, mask_secrets(text)[0]
    reader = MapReader(texts, files.excluded_by_pattern)
    files.hidden.update(filter(files.excluded_by_pattern, reader.item_paths))
    for rule, problem in reader.problems:
        files.report(rule, problem)
    notices = [*(about_other_maps(store, shown, folder / MAP) if store else ()), *about_omitted_text(reader)]
    return Tree(
        nodes=list(reader.nodes.values()),
        items=reader.items,
        unassigned=reader.unassigned,
        documents=[],
        generated=True,
        sources=SourceFiles(elsewhere={MAP: shown} if is_in_store else {}, notices=notices),
    )


def _map_text(files: Files, in_store: Path | None) -> str | None:
    """Return the text of the map in the store, or else of the folder's own. Report a map that cannot be read."""
    if files.excluded_by_pattern(MAP):
        return None
    with files.reporting_errors(MAP):
        if in_store:
            files.paths[MAP] = str(in_store)
            if in_store.resolve() != in_store.parents[1].resolve() / in_store.parent.name / MAP:
                message = Message(
                    "unreadable-file.link-outside", "This symbolic link points outside the tree."
                )
                raise RefusedError(message, REMEDY)
            return files.decode_text(MAP, read_bytes(str(in_store)))
        if MAP in files.paths and MAP not in files.unreadable:
            return files.decode_text(MAP, files.content(MAP))
    return None
