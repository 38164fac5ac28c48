"""Which items, documents and memories speak of each item."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cg_plugin.model import Document, Item, Node, Tree
from cg_plugin.parse.prose import definitions_of, is_plain, running_text
from cg_plugin.parse.reference import ReferenceParser
from cg_plugin.tree.texts import attempt_texts, evidence_texts, item_texts

# A node stands for its memory.
Source = Item | Document | Node


def find_mentions(tree: Tree, named: Iterable[tuple[str, str]]) -> dict[str, list[Source]]:
    """By the path of the item that is mentioned. `named` has each file with one that it links to or cites."""
    targets: dict[str, set[str]] = {}
    for path, target in named:
        targets.setdefault(path, set()).add(target)
    parser = ReferenceParser(tree.items_by_id)
    found: dict[str, list[Source]] = {}
    sources: list[Source] = [*tree.items, *tree.documents]
    sources += [node for node in tree.nodes_by_path.values() if node.memory]
    for source in sources:
        files = [text.path for text in source.memory] if isinstance(source, Node) else [source.path]
        linked = (target for file in files for target in targets.get(file, ()))
        said = _in_prose(tree, parser, source, files[0])
        for path in sorted({*said, *linked}):
            if path != source.path and path in tree.items_by_path:
                found.setdefault(path, []).append(source)
    return found


def _texts(source: Source) -> list[str]:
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


def _in_prose(tree: Tree, parser: ReferenceParser, source: Source, file: str) -> Iterator[str]:
    near, texts = source if isinstance(source, Item) else None, _texts(source)

    def others(text: str) -> Iterator[tuple[str, int]]:
        """Each other item's path, and where its id stands."""
        for reference in parser.find(text):
            item = tree.find(reference.item, near) if reference.item else None
            if item and item is not near and reference.item_span:
                yield item.path, reference.item_span[0]

    # Most name no other item, and need no closer look.
    if not any(others("\n".join(texts))):
        return
    for text in (each for each in texts if any(others(each))):
        if is_plain(text):
            yield from (path for path, _ in others(text))
            continue
        from cg_plugin.markdown.parser import parse

        for block in parse(text, definitions_of(tree.sources.texts.get(file, "")), near is None):
            tokens = block.children or []
            words, starts = running_text(tokens)
            in_text = {
                at for i, start in starts.items() for at in range(start, start + len(tokens[i].content))
            }
            yield from (path for path, at in others(words) if at in in_text)
