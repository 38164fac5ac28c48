"""Find the items, documents and node memories that mention each item."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cg_plugin.model import Document, Item, Node, Tree
from cg_plugin.parse.prose import definitions_of, is_plain, running_text
from cg_plugin.parse.reference import ReferenceParser
from cg_plugin.tree.texts import attempt_texts, evidence_texts, item_texts

# A node mentions an item if the node's memory does.
Mentioner = Item | Document | Node


def find_mentions(tree: Tree, links: Iterable[tuple[str, str]]) -> dict[str, list[Mentioner]]:
    """Return what mentions each item, by the item's path.

    `links` has a pair of paths for each file that links to, or cites, another file.
    """
    targets: dict[str, set[str]] = {}
    for path, target in links:
        targets.setdefault(path, set()).add(target)
    parser = ReferenceParser(tree.items_by_id)
    mentions: dict[str, list[Mentioner]] = {}
    sources: list[Mentioner] = [*tree.items, *tree.documents]
    sources += [node for node in tree.nodes_by_path.values() if node.memory]
    for source in sources:
        files = [text.path for text in source.memory] if isinstance(source, Node) else [source.path]
        linked = (target for file in files for target in targets.get(file, ()))
        mentioned = _mentioned_in_prose(tree, parser, source, files[0])
        for path in sorted({*mentioned, *linked}):
            if path != source.path and path in tree.items_by_path:
                mentions.setdefault(path, []).append(source)
    return mentions


def _texts(source: Mentioner) -> list[str]:
    if isinstance(source, Node):
        return [text.text for text in source.memory]
    if isinstance(source, Document):
        return [
            source.title,
            *(field.value for field in source.fields),
            source.body.text if source.body else "",
        ]
    texts = [source.title, *item_texts(source)]
    for attempt in source.attempts:
        texts += (*attempt_texts(attempt), *evidence_texts(attempt))
    return texts


def _mentioned_in_prose(tree: Tree, parser: ReferenceParser, source: Mentioner, file: str) -> Iterator[str]:
    """Yield the path of each other item whose id appears in the source's prose, outside code and links."""
    source_item, texts = source if isinstance(source, Item) else None, _texts(source)

    def other_items(text: str) -> Iterator[tuple[str, int]]:
        """Yield the path of each other item that the text names, with the offset of its id."""
        for reference in parser.find(text):
            item = tree.find(reference.item, source_item) if reference.item else None
            if item and item is not source_item and reference.item_span:
                yield item.path, reference.item_span[0]

    # Parsing Markdown is slow, and most records name no other item.
    if not any(other_items("\n".join(texts))):
        return
    for text in (candidate for candidate in texts if any(other_items(candidate))):
        if is_plain(text):
            yield from (path for path, _ in other_items(text))
            continue
        from cg_plugin.markdown.parser import parse

        for block in parse(text, definitions_of(tree.sources.texts.get(file, "")), source_item is None):
            tokens = block.children or []
            words, starts = running_text(tokens)
            text_offsets = {
                offset
                for index, start in starts.items()
                for offset in range(start, start + len(tokens[index].content))
            }
            yield from (path for path, offset in other_items(words) if offset in text_offsets)
