"""Attach test and trace files to their attempts, and resolve the links in prose."""

from __future__ import annotations

import os
from collections import Counter

from cg_plugin.files import limits, names
from cg_plugin.files.decode import decode
from cg_plugin.files.limits import RefusedError
from cg_plugin.files.reader import Files, link_candidates
from cg_plugin.markdown.link_syntax import is_image
from cg_plugin.messages import Message
from cg_plugin.model import Evidence, Item, Link, Location, Problem
from cg_plugin.parse.citations import verified_range
from cg_plugin.parse.evidence import ReadEvidence, read_evidence
from cg_plugin.parse.proof_evidence import is_proof_evidence, read_proof_evidence
from cg_plugin.tree.layout import Layout

# Images, video and audio, which are not searched for secrets.
MEDIA_EXTENSIONS = (
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".webp",
    ".avif",
    ".bmp",
    ".ico",
    ".mp4",
    ".webm",
    ".mov",
    ".mp3",
)
# The content of these files is shown on the item's page, in a collapsed block.
_INLINE_EXTENSIONS = (".txt", ".log", ".out", ".json", ".jsonl", ".diff", ".patch", ".csv", ".yaml", ".yml")


class EvidenceFiles:
    """Attaches to each attempt the files that it links to, and then the files that are named after it."""

    def __init__(self, layout: Layout, items: list[Item]) -> None:
        self._files, self._items = layout.files, items
        self._records = {node.path for node in layout.all_nodes()} | {item.path for item in items}
        self._read_paths = set(self._records)
        # How often each record has linked to each file.
        self._copies: Counter[tuple[str, str]] = Counter()

    def attach(self) -> set[str]:
        """Attach the files, and return the paths of all records, indexes and evidence files."""
        for item in self._items:
            for attempt in item.attempts:
                for evidence in attempt.tests + attempt.traces:
                    self._attach_linked(item.path, evidence, item.id + attempt.id)
        self._attach_by_name()
        return self._read_paths

    def _attach_linked(self, source: str, evidence: Evidence, owner: str) -> None:
        if not evidence.target:
            return
        path = evidence.file = self._files.resolve(source, evidence.target)
        if path is None:
            _report_missing_evidence(self._files, source, evidence)
        elif (
            path not in self._records and path not in self._files.folders and path not in names.METADATA_FILES
        ):
            self._load_content(evidence, path, owner)

    def _attach_by_name(self) -> None:
        """Attach each file such as `tests/B002-A1.md` that no attempt links to."""
        remaining = sorted(self._files.paths.keys() - self._read_paths)
        by_name = {(names.parent(item.path), item.id.casefold()): item for item in self._items}
        for path in remaining:
            item_folder, _, folder_name = names.parent(path).rpartition("/")
            match = folder_name.lower() in names.EVIDENCE_FOLDERS and names.EVIDENCE_NAME.match(
                names.stem(path)
            )
            owner = by_name.get((item_folder, match[1].casefold())) if match else None
            if match and owner and (attempt := owner.attempt(f"A{int(match[2])}")):
                group = attempt.tests if folder_name.lower() == "tests" else attempt.traces
                # Use the attempt's first line of evidence that has no file, if there is one.
                evidence = next((cited for cited in group if not cited.file and not cited.target), None)
                if evidence is None:
                    evidence = Evidence(path, 1, "")
                    group.append(evidence)
                evidence.file = path
                self._load_content(evidence, path, owner.id + attempt.id)
                if is_proof_evidence(path) and not verified_range(attempt):
                    # The field was removed, so the file is about tests or commits that the attempt no longer cites.
                    evidence.content = None

    def _load_content(self, evidence: Evidence, path: str, owner: str) -> None:
        self._copies[evidence.path, path] += 1
        if self._copies[evidence.path, path] > limits.COPIES:
            return
        read = _read_evidence_file(self._files, path, owner)
        evidence.content = read.content
        if read.links and path not in self._read_paths:
            self._files.links += read.links
        self._read_paths.add(path)


def _report_missing_evidence(files: Files, source: str, evidence: Evidence) -> None:
    """Handle a link from the file `source` to evidence that is not in the tree.

    A link that leaves the tree is checked later with the other links. A link to an excluded or private file is not
    reported.
    """
    target = evidence.target or ""
    if (target_path := next(link_candidates(source, target))).startswith(".."):
        files.links.append(Link(source, evidence.line, target, is_picture=is_image(target)))
        evidence.file = target_path
    elif not files.is_unknown(target_path) and not names.PRIVATE.intersection(target_path.split("/")):
        other_case = files.resolve(source, target, any_case=True)
        message = Message("broken-link", "The link to '{target}' leads nowhere.", target=target[:200])
        remedy = Message("broken-link.remedy", "Add the file, or correct the link.")
        if other_case:
            message = Message(
                "broken-link.letter-case",
                "The link to '{target}' is right only if letter case is ignored.",
                target=target[:200],
            )
            remedy = Message(
                "broken-link.letter-case.remedy", "Spell it as the file is spelled: {path}.", path=other_case
            )
        files.report("broken-link", Problem(evidence, message, remedy))


def _read_evidence_file(files: Files, path: str, owner: str) -> ReadEvidence:
    if not names.is_markdown(path):
        _add_attachment(files, path)
        if path.lower().endswith(_INLINE_EXTENSIONS):
            return ReadEvidence(owner, files.texts.get(path, "").rstrip() or None)
    elif (source := files.text(path)) is not None:
        if is_proof_evidence(path) and (proof := read_proof_evidence(source)):
            return ReadEvidence(owner, proof.summary())
        with files.reporting_errors(path):
            return read_evidence(path, source, owner)
    return ReadEvidence(owner, None)


def _add_attachment(files: Files, path: str) -> None:
    """Mark a file to be published as a download. If it contains text, search that text for secrets."""
    if path in files.attachments or path in files.unreadable or path in names.METADATA_FILES:
        return
    with files.reporting_errors(path):
        if not path.lower().endswith(MEDIA_EXTENSIONS):
            data = files.content(path)
            try:
                # Report a guessed encoding only for text that a page shows, where a wrong guess would be visible.
                is_inline = path.lower().endswith(_INLINE_EXTENSIONS)
                files.store_text(
                    path, files.decode_text(path, data) if is_inline else decode(data, files.encoding).text
                )
            except RefusedError:
                if b"\0" not in data[:8192] or path.lower().endswith(_INLINE_EXTENSIONS):
                    files.store_text(path, data.decode("utf-8", "replace").replace("\0", "\ufffd"))
        files.attachments.add(path)


def follow_links(files: Files, links: list[Link]) -> None:
    """Resolve each link in prose to its file, and report the links that are broken."""
    for link in links:
        link.file = files.resolve(link.path, link.target, any_case=True)
        target_path = next(link_candidates(link.path, link.target))
        if link.file is not None:
            if link.file in files.paths and not names.is_markdown(link.file):
                _add_attachment(files, link.file)
            continue
        if target_path.startswith(".."):
            link.file = target_path
            if "\0" not in target_path and os.path.exists(os.path.join(files.root, target_path)):
                continue
        if files.is_unknown(target_path) or link.target.startswith("/"):
            continue
        if not any(names.is_within(target_path, folder) for folder in files.missing_folders):
            at, target = Location(link.path, link.line), link.target[:200]
            evidence_name = names.EVIDENCE_NAME.match(names.stem(target_path))
            if evidence_name and evidence_name[1] == names.stem(link.path) and names.is_markdown(target_path):
                # An item's link to its own evidence counts as evidence, wherever the link appears.
                message = Message("broken-link", "The link to '{target}' leads nowhere.", target=target)
                files.report("broken-link", Problem(at, message))
            else:
                message = Message("unresolved-link", "'{target}' leads nowhere.", target=target)
                remedy = Message(
                    "unresolved-link.remedy", "Correct it or, if this is code, put it in backticks."
                )
                files.report("unresolved-link", Problem(at, message, remedy))
