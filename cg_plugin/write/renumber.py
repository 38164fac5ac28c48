"""Give an item a new id, and update the references that certainly mean it.

A reference that may mean another item with the same id is left for a person to decide.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from cg_plugin.files import names
from cg_plugin.model import Entry, Evidence, Field, Item, Link, Location, Span
from cg_plugin.parse.field_table import FIELDS
from cg_plugin.parse.value_kinds import ATTEMPT_IDS, ITEM_IDS
from cg_plugin.write.move import evidence_of
from cg_plugin.write.transaction import Transaction


def renumber(transaction: Transaction, item: Item, new_id: str) -> list[tuple[Location, str]]:
    """Renumber the item, and return the lines that still contain the old id and need a person's decision."""
    renumbering = _Renumbering(transaction, item, new_id)
    transaction.intend_new_id(item.id, new_id)
    renumbering.move_files()
    renumbering.rename_titles()
    renumbering.rename_references()
    return list(renumbering.remaining_mentions())


class _Renumbering:
    def __init__(self, transaction: Transaction, item: Item, new_id: str) -> None:
        self.transaction, self.tree, self.item, self.new_id = transaction, transaction.tree, item, new_id
        self.old_id = re.compile(
            rf"(?<![A-Za-z0-9])(?<![A-Za-z0-9]-){re.escape(item.id)}(?![A-Za-z0-9]|-(?![Aa]\d)[A-Za-z0-9])"
        )
        self.duplicates = [other for other in self.tree.items_by_id[item.id] if other is not item]
        self.duplicates_evidence = {
            each.file for duplicate in self.duplicates for each in evidence_of(duplicate)
        }
        self.moves: dict[str, str] = {}

    def move_files(self) -> None:
        """Rename the record, and the evidence files that are named after it and that no duplicate uses."""
        evidence = {each.file for each in evidence_of(self.item) if each.file in self.tree.sources.paths}
        own_evidence = evidence - self.duplicates_evidence - self.tree.items_by_path.keys()
        for path in (self.item.path, *sorted(filter(None, own_evidence))):
            folder, _, name = path.rpartition("/")
            if self.old_id.match(name):
                self.moves[path] = names.join(folder, self.old_id.sub(self.new_id, name, count=1))
                self.transaction.move(path, self.moves[path])

    def rename_titles(self) -> None:
        """Replace the id in the record's title and headings, and in the titles of its evidence files."""
        item, lines = self.item, self.transaction.lines
        for location in (item.location, *(field for field in item.fields if field.key in ("id", "title"))):
            self._rename(location.path, location.span, 1)
        # A heading or a list entry may refer to one of the item's own attempts as `B001-A2`.
        own_attempt = re.compile(rf"(?:#|[-*+] )[^A-Za-z]{{0,30}}{re.escape(item.id)}\W{{1,3}}A\d")
        for line in range(item.location.line + 1, lines(item.path).everything.end_line):
            if item.part_at(line) != 1 and own_attempt.match(lines(item.path)[line]):
                self._rename(item.path, lines(item.path).whole(line), 1)
        for path in self.moves.keys() - {item.path}:
            if lines(path)[1].startswith("#"):
                self._rename(path, lines(path).whole(1), 1)

    def rename_references(self) -> None:
        """Replace the id in links to the renamed files, in fields and in index entries."""
        links: list[Evidence | Link] = [*evidence_of(self.item), *self.tree.sources.links]
        for location in (*(link for link in links if link.file in self.moves), *self._fields()):
            self._rename(location.path, location.span)
        for entry in self._entries([self.item]):
            lines = self.transaction.lines(entry.path)
            self._rename(entry.path, lines.whole(entry.line), None if entry.target else 1)
            # The link's target may be on a later line, after a long title or in a link definition.
            if entry.target and entry.target not in lines[entry.line]:
                for line in range(1, lines.everything.end_line):
                    if entry.target in lines[line]:
                        self._rename(entry.path, lines.whole(line))

    def remaining_mentions(self) -> Iterator[tuple[Location, str]]:
        """Yield the lines that still contain the old id, except in the duplicates' own files and index entries."""
        skipped_files = self.duplicates_evidence | {duplicate.path for duplicate in self.duplicates}
        listed = {(entry.path, entry.line) for entry in self._entries(self.duplicates)}
        for path, text in self.tree.sources.texts.items():
            if path not in skipped_files and self.old_id.search(text):
                for number, line in enumerate(self.transaction.text(path).split("\n"), 1):
                    if self.old_id.search(line) and (path, number) not in listed:
                        yield Location(self.moves.get(path, path), number), line.strip()

    def _fields(self) -> Iterator[Field]:
        """Yield the fields in which the old id certainly means this item.

        If no other item has the id, that is true of every item's fields, and leaving them would be an error.
        """
        id_kinds = (ATTEMPT_IDS,) if self.duplicates else (ATTEMPT_IDS, ITEM_IDS)
        keys = {spec.key for spec in FIELDS if spec.kind in id_kinds}
        for item in [self.item] if self.duplicates else self.tree.items:
            fields = (*item.fields, *(field for attempt in item.attempts for field in attempt.fields))
            yield from (field for field in fields if field.key in keys)

    def _entries(self, items: list[Item]) -> Iterator[Entry]:
        paths = {item.path for item in items}
        for node in self.tree.nodes_by_path.values():
            yield from (entry for _, entry in node.item_entries() if entry.refers in paths)

    def _rename(self, path: str, span: Span | None, limit: int | None = None) -> None:
        edits = self.transaction.lines(path).substitute(span, self.old_id, lambda _: self.new_id)
        self.transaction.edit(islice(edits, limit))
