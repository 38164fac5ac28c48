"""Read the files that are neither records, indexes nor evidence: documents, node memory and misplaced files."""

from __future__ import annotations

import re
from itertools import pairwise

from cg_plugin.files import names
from cg_plugin.files.reader import Files
from cg_plugin.messages import Message
from cg_plugin.model import Document, Item, Location, Problem, Text
from cg_plugin.parse.document import read_document
from cg_plugin.tree.evidence import MEDIA_EXTENSIONS, follow_links
from cg_plugin.tree.layout import Layout

_CURRENT_ATTEMPT_FIELD = re.compile(r"^CurrentAttempt:", re.MULTILINE)


def read_documents(layout: Layout, items: list[Item], already_read: set[str]) -> list[Document]:
    """Read the remaining Markdown files, follow every link, and report the files that are misplaced."""
    files = layout.files
    remaining = [path for path in files.paths if path not in already_read and path not in files.unreadable]
    ids = {item.id.casefold() for item in items}
    # These may be the evidence of an excluded or deleted item. They are published only if something links to them.
    orphans = {path for path in remaining if _is_in_evidence_folder(path) and _owner_id(path) not in ids}
    documents: dict[str, Document | None] = {}
    to_read, links_followed = [path for path in remaining if path not in orphans], 0
    # A document may link to an orphan, which must then be read and may have links of its own.
    while to_read or links_followed < len(files.links):
        documents |= {path: _read_document(layout, path) for path in filter(names.is_markdown, to_read)}
        links, links_followed = files.links[links_followed:], len(files.links)
        follow_links(files, links)
        to_read = sorted(orphans.intersection(link.file for link in links))
        orphans.difference_update(to_read)
    _report_misplaced_files(files, items, remaining)
    return list(filter(None, map(documents.get, remaining)))


def _read_document(layout: Layout, path: str) -> Document | None:
    """Read one document. Return None if it is unreadable, or if it is a node's memory, which is added to the node."""
    files, node = layout.files, layout.containing_node(path)
    if (source := files.text(path)) is not None:
        with files.reporting_errors(path):
            document, links = read_document(path, source, node.id if node else None)
            # A template's links are placeholders.
            if not names.is_template(path):
                files.links += links
            if not (node and path.lower() in ("memory.md", f"{node.folder.lower()}/memory.md")):
                return document
            node.memory += _as_memory(document)
    return None


def _is_in_evidence_folder(path: str) -> bool:
    folders = path.lower().split("/")[:-1]
    return any(
        outer in names.KIND_FOLDERS and inner in names.EVIDENCE_FOLDERS for outer, inner in pairwise(folders)
    )


def _owner_id(path: str) -> str | None:
    """Return the id that an evidence file is named after, in lower case."""
    match = names.EVIDENCE_NAME.match(names.stem(path))
    return match[1].casefold() if match else None


def _report_misplaced_files(files: Files, items: list[Item], paths: list[str]) -> None:
    linked = {link.file for link in files.links}
    # An item that is unreadable, excluded or misplaced does not cause a second finding for its evidence.
    ids_to_skip = {item_id.casefold() for item_id in files.unknown_ids}
    ids_to_skip |= {(item.written_id or "").casefold() for item in items if item.written_id != item.id}
    ids_to_skip |= {
        item.id.casefold() for item in items if names.kind_above(item.path) != item.kind or item.unknown
    }
    ids_to_skip |= {
        names.stem(problem.at.path).casefold() for problem in files.problems.get("broken-link", ())
    }
    # An excluded item may link to evidence of any name, and a finding would publish that name.
    folders_with_excluded_items = tuple(
        f"{names.parent(path)}/" for path in files.hidden if names.folder_kind(path)
    )
    for path in paths:
        if _is_in_evidence_folder(path):
            owner = _owner_id(path)
            is_skipped = owner in ids_to_skip if owner else path.startswith(folders_with_excluded_items)
            if path not in linked and not is_skipped:
                remedy = Message(
                    "orphan-evidence.remedy",
                    "Link to it from section 5 or 6, name it like B002-A1.md, or delete it.",
                )
                message = Message("orphan-evidence", "This file belongs to no attempt.")
                files.report("orphan-evidence", Problem(Location(path, 1), message, remedy))
        elif _looks_like_record(path, files.texts.get(path, ""), path in linked):
            message = Message(
                "stray-file", "This looks like a record, but records are not read from this location."
            )
            remedy = Message(
                "stray-file.remedy", "Make it a .md file directly in a node's bugs/, todos/ or ideas/ folder."
            )
            files.report("stray-file", Problem(Location(path, 1), message, remedy))


def _as_memory(document: Document) -> list[Text]:
    """Convert a memory.md to one text, which has its title, the fields above its body, and its body."""
    body = document.body
    paragraphs = [
        f"{field.name}: {field.value}" for field in document.fields if not body or field.line < body.line
    ]
    if document.title.casefold() not in ("memory", "记忆"):
        paragraphs.insert(0, f"**{document.title}**")
    if body:
        paragraphs.append(body.text)
    return [Text(document.path, 1, "\n\n".join(paragraphs))] if paragraphs else []


def _looks_like_record(path: str, text: str, is_linked: bool) -> bool:
    """Return whether a file that was not read as a record was probably intended to be one."""
    name = path.rpartition("/")[2]
    folder = names.parent(path)
    if name.lower() in names.INDEX_NAMES and names.folder_kind(f"{folder}.md"):
        return names.RECORD_NAME.match(folder.rpartition("/")[2]) is not None
    if (
        names.is_template(path)
        or name.lower().endswith(MEDIA_EXTENSIONS)
        or (is_linked and not names.is_markdown(name))
    ):
        return False
    if re.fullmatch(r"[BTI]\d+", name.partition(".")[0]):
        return name.lower().endswith((".md", ".markdown", ".txt", ".mdx", ".rst", ".old")) or "." not in name
    is_in_item_folder = names.kind_above(path) is not None
    return bool(
        names.RECORD_NAME.match(name.partition(".")[0])
        and (is_in_item_folder or _CURRENT_ATTEMPT_FIELD.search(text))
    )
