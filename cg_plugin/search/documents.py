"""Build the documents that search indexes: one for each item, each node and each other Markdown file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from cg_plugin.model import Document, Item, Node, Tree
from cg_plugin.search import analysis
from cg_plugin.search.boilerplate import without_boilerplate
from cg_plugin.search.changed_files import change_keywords, file_suffixes
from cg_plugin.search.failing_tests import cited_test_keywords
from cg_plugin.search.query import id_terms
from cg_plugin.text import nfc
from cg_plugin.tree.texts import attempt_texts, evidence_texts, item_texts

# The kind of document for one of the host site's own pages, which is not part of a tree.
HOST_PAGE = "page"
# A document's text is stored in segments, and the browser fetches one segment for each hit. The pieces of a long
# passage overlap, so that a phrase at a cut is whole in one of them.
SEGMENT_BYTES, _OVERLAP = 7000, 0.1
# A document's page does not show comments, so search does not find them.
_COMMENT = re.compile(r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->")


class Level(IntEnum):
    """Where a text stands in its document, from the most important place to the least."""

    TITLE = 0
    DESCRIPTION = 1
    RECORD = 2
    EVIDENCE = 3


class Passage(NamedTuple):
    """One text of a document."""

    level: Level
    text: str
    # The id of the attempt that the text belongs to, if any.
    attempt: str = ""
    # Whether the text says why the attempt was refuted, and so is not part of the refuted claim.
    is_reason: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class SearchDocument:
    """What search knows of one page.

    `passages` are sorted by level. `keywords` are extra terms, such as the status, that weigh as much as the title.
    """

    kind: str
    title: str
    passages: tuple[Passage, ...]
    keywords: tuple[str, ...]
    source: Item | Node | Document | None = None

    @property
    def item(self) -> Item | None:
        return self.source if isinstance(self.source, Item) else None

    def segments(self) -> Iterator[list[Passage]]:
        """Yield the passages in groups of about SEGMENT_BYTES."""
        segment: list[Passage] = []
        room = SEGMENT_BYTES
        for passage in self.passages:
            for piece, size in _pieces(passage):
                # A title stays with what follows it.
                if size > room and segment and segment[-1].level is not Level.TITLE:
                    yield segment
                    segment, room = [], SEGMENT_BYTES
                segment.append(piece)
                room -= size
        yield segment


def _pieces(passage: Passage) -> Iterator[tuple[Passage, int]]:
    """Cut a passage into pieces that fit on a segment, and yield each with its size in bytes."""
    text = passage.text
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    width = SEGMENT_BYTES * len(text) // max(size, 1)
    start, overlap = 0, int(width * _OVERLAP)
    while len(text) - start > width:
        end = _space_before(text, start + width)
        yield passage._replace(text=text[start:end]), SEGMENT_BYTES
        start = _space_before(text, end - overlap)
    yield (
        (passage._replace(text=text[start:]), size - size * start // len(text)) if start else (passage, size)
    )


def _space_before(text: str, at: int) -> int:
    """Return the position of a space shortly before this position, or else the position itself."""
    found = max(text.rfind(" ", at - 200, at), text.rfind("\n", at - 200, at))
    return found if found > 0 else at


def text_document(
    kind: str, title: str, texts: Iterable[str], source: Node | Document | None = None
) -> SearchDocument:
    """Return the search document of a node, another Markdown file, or a page that is not part of a tree."""
    passages = Passage(Level.TITLE, title), Passage(Level.RECORD, "\n".join(texts))
    return SearchDocument(kind, title, _normalised(passages), _keywords(kind, source), source)


def item_document(item: Item) -> SearchDocument:
    """Return the document with all the text of an item, its attempts and their evidence."""
    title, description = _title_and_description(item)
    rest = "\n".join(text for text in item_texts(item) if text != description.text)
    passages = [title, description, Passage(Level.RECORD, rest)]
    # If two attempts match equally well, a hit leads to the first. So the refuted attempts go last.
    attempts = sorted(item.attempts, key=lambda attempt: attempt.status == "Refuted")
    for attempt in attempts:
        reason = attempt.refutation.text if attempt.refutation and attempt.status == "Refuted" else ""
        claimed = "\n".join(text for text in attempt_texts(attempt) if text != reason)
        passages.append(Passage(Level.RECORD, claimed, attempt.id))
        passages.append(Passage(Level.RECORD, reason, attempt.id, is_reason=True))
    passages += (Passage(Level.EVIDENCE, "\n".join(evidence_texts(each)), each.id) for each in attempts)
    keywords = (*_keywords(item.kind, item), *change_keywords(attempts))
    return SearchDocument(item.kind, item.title, _normalised(passages), keywords, item)


def summary_document(item: Item, with_keywords: bool) -> SearchDocument:
    """Return a document with only the title and the description of an item, for finding similar items."""
    keywords = _keywords(item.kind, item) if with_keywords else ()
    return SearchDocument(item.kind, item.title, _normalised(_title_and_description(item)), keywords, item)


def _title_and_description(item: Item) -> tuple[Passage, Passage]:
    description = item.description.text if item.description else ""
    return Passage(Level.TITLE, f"{item.id} {item.title}"), Passage(Level.DESCRIPTION, description)


def tree_documents(tree: Tree) -> Iterator[SearchDocument]:
    yield from map(item_document, tree.items)
    yield from other_documents(tree)


def other_documents(tree: Tree) -> Iterator[SearchDocument]:
    """Yield the search documents of the nodes and of the other Markdown files."""
    for node in tree.nodes_by_path.values():
        texts = (each.text for each in (node.description, *node.memory, *node.sections) if each)
        yield text_document("node", node.title, texts, node)
    for document in tree.documents:
        body = _COMMENT.sub("", document.body.text) if document.body else ""
        yield text_document(
            "document", document.title, (body, *(each.value for each in document.fields)), document
        )


def _keywords(kind: str, source: Item | Node | Document | None) -> tuple[str, ...]:
    """Return the keywords of a document. Those for its code files let a pasted stack trace find it."""
    keywords = [f"{analysis.KEYWORD_PREFIX}kind={kind}"]
    code = source.code if isinstance(source, Document) else []
    if isinstance(source, Item):
        keywords += [f"{analysis.KEYWORD_PREFIX}status={source.status}", *id_terms(source.id)]
        keywords += cited_test_keywords(source)
        code = [ref for attempt in source.attempts for ref in attempt.code]
    return (
        *keywords,
        *(analysis.KEYWORD_PREFIX + suffix for ref in code for suffix in file_suffixes(ref.file)),
    )


def _normalised(passages: Iterable[Passage]) -> tuple[Passage, ...]:
    """Return the passages that have text, in composed Unicode and without the boilerplate of test runners."""
    return tuple(
        Passage(each.level, text, each.attempt, each.is_reason)
        for each in passages
        if (text := without_boilerplate(nfc(each.text)))
    )
