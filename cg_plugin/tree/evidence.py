"""Fold test and trace files into their attempts, and follow the links in prose."""

from __future__ import annotations

import os
from collections import Counter

from cg_plugin.markdown.link_syntax import is_image
from cg_plugin.messages import Message
from cg_plugin.model import Evidence, Item, Link, Location, Problem
from cg_plugin.parse.evidence import ReadEvidence, read_evidence
from cg_plugin.sources import limits, names
from cg_plugin.sources.decode import decode
from cg_plugin.sources.files import Files, candidates
from cg_plugin.sources.limits import RefusedError
from cg_plugin.tree.layout import Layout

# Formats that hold no text of their own worth searching for secrets.
MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".ico", ".mp4", ".webm", ".mov", ".mp3")
_FOLDED = (".txt", ".log", ".out", ".json", ".jsonl", ".diff", ".patch", ".csv", ".yaml", ".yml")


class EvidenceFiles:
    """Gives each attempt the files that it links to, and then the files that are named after it."""

    def __init__(self, layout: Layout, items: list[Item]) -> None:
        self._files, self._items = layout.files, items
        nodes = filter(None, (*layout.nodes.values(), layout.unassigned))
        self._records = {node.path for node in nodes} | {item.path for item in items}
        self._taken = set(self._records)
        # How often each record has linked to each file.
        self._copies: Counter[tuple[str, str]] = Counter()

    def attach(self) -> set[str]:
        """Return the paths of all records, indexes and evidence files."""
        for item in self._items:
            for attempt in item.attempts:
                for evidence in attempt.tests + attempt.traces:
                    self._attach_linked(item.path, evidence, item.id + attempt.id)
        self._attach_by_name(self._items)
        return self._taken

    def _attach_linked(self, source: str, evidence: Evidence, owner: str) -> None:
        if not evidence.target:
            return
        path = evidence.file = self._files.resolve(source, evidence.target)
        if path is None:
            _note_lost(self._files, source, evidence)
        elif path not in self._records and path not in self._files.folders and path not in names.BOOKKEEPING:
            self._fill(evidence, path, owner)

    def _attach_by_name(self, items: list[Item]) -> None:
        left = sorted(self._files.paths.keys() - self._taken)
        by_name = {(names.parent(item.path), item.id.casefold()): item for item in items} if left else {}
        for path in left:
            above, _, role = names.parent(path).rpartition("/")
            match = role.lower() in names.EVIDENCE_FOLDERS and names.EVIDENCE_NAME.match(names.stem(path))
            owner = by_name.get((above, match[1].casefold())) if match else None
            if match and owner and (found := owner.attempt(f"A{int(match[2])}")):
                group = found.tests if role.lower() == "tests" else found.traces
                spare = next((each for each in group if not each.file and not each.target), None)
                if spare is None:
                    spare = Evidence(path, 1, "")
                    group.append(spare)
                spare.file = path
                self._fill(spare, path, owner.id + found.id)

    def _fill(self, evidence: Evidence, path: str, owner: str) -> None:
        self._copies[evidence.path, path] += 1
        if self._copies[evidence.path, path] > limits.COPIES:
            return
        read = _read(self._files, path, owner)
        evidence.content = read.content
        if read.links and path not in self._taken:
            self._files.links += read.links
        self._taken.add(path)


def _note_lost(files: Files, source: str, evidence: Evidence) -> None:
    """Its link, in the file `source`, leads to nothing in the tree."""
    target = evidence.target or ""
    if (written := next(candidates(source, target))).startswith(".."):
        files.links.append(Link(source, evidence.line, target, is_picture=is_image(target)))
        evidence.file = written
    elif not files.is_unknown(written) and not names.PRIVATE.intersection(written.split("/")):
        near = files.resolve(source, target, any_case=True)
        message = Message("broken-link", "The link to '{target}' leads nowhere.", target=target[:200])
        remedy = Message("broken-link.remedy", "Add the file, or correct the link.")
        if near:
            message = Message(
                "broken-link.letter-case",
                "The link to '{target}' is right only if letter case is ignored.",
                target=target[:200],
            )
            remedy = Message(
                "broken-link.letter-case.remedy", "Spell it as the file is spelled: {path}.", path=near
            )
        files.report("broken-link", Problem(evidence, message, remedy))


def _read(files: Files, path: str, owner: str) -> ReadEvidence:
    if not names.is_markdown(path):
        attach(files, path)
        if path.lower().endswith(_FOLDED):
            return ReadEvidence(owner, files.texts.get(path, "").rstrip() or None)
    elif (source := files.text(path)) is not None:
        with files.reporting_errors(path):
            return read_evidence(path, source, owner)
    return ReadEvidence(owner, None)


def attach(files: Files, path: str) -> None:
    """Mark a file for publishing as it is. If it holds text, that is searched for secrets."""
    if path in files.attachments or path in files.unreadable or path in names.BOOKKEEPING:
        return
    with files.reporting_errors(path):
        if not path.lower().endswith(MEDIA):
            data = files.content(path)
            try:
                # Only what is shown on a page can be garbled there.
                shown = path.lower().endswith(_FOLDED)
                files.keep(path, files.decoded(path, data) if shown else decode(data, files.encoding).text)
            except RefusedError:
                if b"\0" not in data[:8192] or path.lower().endswith(_FOLDED):
                    files.keep(path, data.decode("utf-8", "replace").replace("\0", "\ufffd"))
        files.attachments.add(path)


def follow_links(files: Files, links: list[Link]) -> None:
    """Find the file behind each link in prose, and report those that have none."""
    for link in links:
        link.file = files.resolve(link.path, link.target, any_case=True)
        written = next(candidates(link.path, link.target))
        if link.file is not None:
            if link.file in files.paths and not names.is_markdown(link.file):
                attach(files, link.file)
            continue
        if written.startswith(".."):
            link.file = written
            if "\0" not in written and os.path.exists(os.path.join(files.root, written)):
                continue
        if files.is_unknown(written) or link.target.startswith("/"):
            continue
        if not any(names.is_within(written, folder) for folder in files.lost_folders):
            at, target = Location(link.path, link.line), link.target[:200]
            named = names.EVIDENCE_NAME.match(names.stem(written))
            if named and named[1] == names.stem(link.path) and names.is_markdown(written):
                # An item's link to its own evidence, wherever on the line it stands.
                message = Message("broken-link", "The link to '{target}' leads nowhere.", target=target)
                files.report("broken-link", Problem(at, message))
            else:
                message = Message("unresolved-link", "'{target}' leads nowhere.", target=target)
                remedy = Message(
                    "unresolved-link.remedy", "Correct it or, if this is code, put it in backticks."
                )
                files.report("unresolved-link", Problem(at, message, remedy))
