"""What search knows of an item, a node or a document."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache, partial
from typing import NamedTuple

from cg_plugin.model import Document, Item, Node, Tree
from cg_plugin.search import analysis
from cg_plugin.search.query import id_terms, path_suffixes
from cg_plugin.text import nfc
from cg_plugin.tree.texts import attempt_texts, evidence_texts, item_texts

# The kind of a page that is no part of a tree.
HOST_PAGE = "page"
# A hit fetches one segment of its document. Those of a long passage overlap, for the phrases at the cut.
SEGMENT_BYTES, _OVERLAP = 7000, 0.1
# A document's page leaves them out.
_COMMENT = re.compile(r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->")


class Level(IntEnum):
    """How far a text is from what its document is about."""

    TITLE = 0
    DESCRIPTION = 1
    RECORD = 2
    EVIDENCE = 3


class Passage(NamedTuple):
    level: Level
    text: str
    attempt: str = ""
    # Whether it says why the attempt fell, and so is no part of what was refuted.
    is_reason: bool = False


_Said = tuple[Level, str, str, bool]
# With no call into Python: a large tree has a hundred thousand.
_passage: Callable[[_Said], Passage] = partial(tuple.__new__, Passage)


@dataclass(frozen=True, slots=True, eq=False)
class SearchDocument:
    """`passages` are by level. `keywords` are terms that stand in no text, and weigh as the title's do."""

    kind: str
    title: str
    passages: tuple[Passage, ...]
    keywords: tuple[str, ...]
    source: Item | Node | Document | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """Another process gets the texts alone, which are a tenth of the tree. Plain tuples pickle fastest."""
        return _received, (self.kind, self.title, [each[:] for each in self.passages], self.keywords)

    @property
    def item(self) -> Item | None:
        return self.source if isinstance(self.source, Item) else None

    def segments(self) -> Iterator[list[Passage]]:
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


def _received(kind: str, title: str, passages: list[_Said], keywords: tuple[str, ...]) -> SearchDocument:
    return SearchDocument(kind, title, tuple(map(_passage, passages)), keywords)


def _pieces(passage: Passage) -> Iterator[tuple[Passage, int]]:
    """Each with its size in bytes."""
    text = passage.text
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    width = SEGMENT_BYTES * len(text) // max(size, 1)
    start, overlap = 0, int(width * _OVERLAP)
    while len(text) - start > width:
        end = _at_a_space(text, start + width)
        yield passage._replace(text=text[start:end]), SEGMENT_BYTES
        start = _at_a_space(text, end - overlap)
    yield (
        (passage._replace(text=text[start:]), size - size * start // len(text)) if start else (passage, size)
    )


def _at_a_space(text: str, at: int) -> int:
    found = max(text.rfind(" ", at - 200, at), text.rfind("\n", at - 200, at))
    return found if found > 0 else at


def text_document(
    kind: str, title: str, texts: Iterable[str], source: Node | Document | None = None
) -> SearchDocument:
    said = (Level.TITLE, title, "", False), (Level.RECORD, "\n".join(texts), "", False)
    return SearchDocument(kind, title, _passages(said), _keywords(kind, source), source)


def item_document(item: Item, brief: bool = False, with_keywords: bool = True) -> SearchDocument:
    """A `brief` one has no text but the title and the description."""
    description = item.description.text if item.description else ""
    said = [(Level.TITLE, f"{item.id} {item.title}", "", False), (Level.DESCRIPTION, description, "", False)]
    if not brief:
        rest = "\n".join([text for text in item_texts(item) if text != description])
        said.append((Level.RECORD, rest, "", False))
        # Of two attempts that match alike, a hit leads to the first.
        attempts = sorted(item.attempts, key=lambda each: each.status == "Refuted")
        for each in attempts:
            reason = each.refutation.text if each.refutation and each.status == "Refuted" else ""
            claimed = "\n".join([text for text in attempt_texts(each) if text != reason])
            said += (Level.RECORD, claimed, each.id, False), (Level.RECORD, reason, each.id, True)
        said += [(Level.EVIDENCE, "\n".join(evidence_texts(each)), each.id, False) for each in attempts]
    return SearchDocument(
        item.kind, item.title, _passages(said), _keywords(item.kind, item) if with_keywords else (), item
    )


def tree_documents(tree: Tree) -> Iterator[SearchDocument]:
    yield from map(item_document, tree.items)
    yield from other_documents(tree)


def other_documents(tree: Tree) -> Iterator[SearchDocument]:
    """Those of nodes and documents."""
    for node in tree.nodes_by_path.values():
        texts = (each.text for each in (node.description, *node.memory, *node.sections) if each)
        yield text_document("node", node.title, texts, node)
    for document in tree.documents:
        body = _COMMENT.sub("", document.body.text) if document.body else ""
        yield text_document(
            "document", document.title, (body, *(each.value for each in document.fields)), document
        )


def _keywords(kind: str, source: Item | Node | Document | None) -> tuple[str, ...]:
    """By those of its files, a trace finds what changed them."""
    keywords, code = (
        [f"{analysis.KEYWORD_PREFIX}kind={kind}"],
        source.code if isinstance(source, Document) else [],
    )
    if isinstance(source, Item):
        keywords += [f"{analysis.KEYWORD_PREFIX}status={source.status}", *id_terms(source.id)]
        code = [ref for attempt in source.attempts for ref in attempt.code]
    return (*keywords, *(keyword for ref in code for keyword in _file_keywords(ref.file)))


@lru_cache(maxsize=16384)
def _file_keywords(path: str) -> list[str]:
    return [
        analysis.KEYWORD_PREFIX + end for file in analysis.tokenize(path)[-1:] for end in path_suffixes(file)
    ]


def _passages(said: Iterable[_Said]) -> tuple[Passage, ...]:
    return tuple([_passage((level, nfc(text), of, is_reason)) for level, text, of, is_reason in said if text])
