"""The files that are left once records and evidence are read: memory, documents, and strays."""

from __future__ import annotations

import re
from itertools import pairwise

from cg_plugin.model import Document, Item, Location, Problem, Text
from cg_plugin.parse.document import read_document
from cg_plugin.sources import names
from cg_plugin.tree.evidence import MEDIA, follow_links
from cg_plugin.tree.layout import Layout

_RECORD = re.compile(r"^CurrentAttempt:", re.MULTILINE)


def read_documents(layout: Layout, items: list[Item], taken: set[str]) -> list[Document]:
    files = layout.files
    left = [path for path in files.paths if path not in taken and path not in files.unreadable]
    documents = []
    for path in filter(names.is_markdown, left):
        source, node = files.text(path), layout.holder(path)
        if source is None:
            continue
        with files.reporting_errors(path):
            document, links = read_document(path, source, node.id if node else None)
            # A template's links stand for those that a record will have.
            files.links += [] if names.is_template(path) else links
            if node and path.lower() in ("memory.md", f"{node.folder.lower()}/memory.md"):
                node.memory += _as_memory(document)
            else:
                documents.append(document)
    follow_links(files)

    linked = {link.file for link in files.links}
    # Evidence of an item that is unreadable, excluded or misplaced is not a second finding.
    excused = {item_id.casefold() for item_id in files.unknown_ids}
    excused |= {(item.written_id or "").casefold() for item in items if item.written_id != item.id}
    excused |= {
        item.id.casefold() for item in items if names.kind_above(item.path) != item.kind or item.unknown
    }
    broken = {problem.at.path for problem in files.problems.get("broken-link", ())}
    excused |= {names.stem(path).casefold() for path in broken}
    for path in left:
        parts = path.lower().split("/")[:-1]
        in_evidence = any(a in names.KIND_FOLDERS and b in names.EVIDENCE_FOLDERS for a, b in pairwise(parts))
        named = names.EVIDENCE_NAME.match(names.stem(path))
        if in_evidence:
            if path not in linked and not (named and named[1].casefold() in excused):
                remedy = "Link to it from section 5 or 6, name it like B002-A1.md, or delete it."
                files.report(
                    "orphan-evidence", Problem(Location(path, 1), "This file belongs to no attempt.", remedy)
                )
        elif _looks_like_record(path, files.texts.get(path, ""), path in linked):
            message = "This looks like a record, and lies where none is read."
            remedy = "Make it a .md file directly in a node's bugs/, todos/ or ideas/ folder."
            files.report("stray-file", Problem(Location(path, 1), message, remedy))
    return documents


def _as_memory(document: Document) -> list[Text]:
    lines = [
        f"{field.name}: {field.value}"
        for field in document.fields
        if field.line < (document.body.line if document.body else 1 << 30)
    ]
    if document.title.casefold() not in ("memory", "记忆"):
        lines.insert(0, f"**{document.title}**")
    lines += [document.body.text] if document.body else []
    return [Text(document.path, 1, "\n\n".join(lines))] if lines else []


def _looks_like_record(path: str, text: str, linked: bool) -> bool:
    name = path.rpartition("/")[2]
    folder = names.parent(path)
    if name.lower() in names.INDEX_NAMES and names.folder_kind(f"{folder}.md"):
        return names.RECORD_NAME.match(folder.rpartition("/")[2]) is not None
    if names.is_template(path) or name.lower().endswith(MEDIA) or (linked and not names.is_markdown(name)):
        return False
    if re.fullmatch(r"[BTI]\d+", name.partition(".")[0]):
        return name.lower().endswith((".md", ".markdown", ".txt", ".mdx", ".rst", ".old")) or "." not in name
    in_records = names.kind_above(path) is not None
    return bool(names.RECORD_NAME.match(name.partition(".")[0]) and (in_records or _RECORD.search(text)))
