"""Read one index: the title and description of a node, and its entries by section."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from cg_plugin.markdown.escapes import without_escapes
from cg_plugin.model import KINDS, Entry, Language, Link, Part, Section, Text
from cg_plugin.parse.excerpt import Excerpt, Heading, block_ends
from cg_plugin.parse.front_matter import read_front_matter
from cg_plugin.parse.index_entries import read_entries
from cg_plugin.parse.normalise import normalise
from cg_plugin.parse.passages import index_passages
from cg_plugin.parse.problems import Problems
from cg_plugin.parse.prose import definitions_of, prose_links
from cg_plugin.parse.title import find_title, split_title
from cg_plugin.text import collapse_whitespace, has_han
from cg_plugin.vocabulary import has_remark, index_section

ENTRY_SECTIONS = ("related", "sub", *KINDS)


class Index(NamedTuple):
    description: Text | None
    entries: dict[str, list[Entry]]
    sections: list[Section]
    language: Language
    links: list[Link]
    parts: dict[str, Part]
    problems: Problems


class _IndexSection(NamedTuple):
    # A key of `vocabulary.INDEX_SECTIONS`, or "" for a section that the format does not define.
    name: str
    heading: Heading
    body: Excerpt


class IndexReader:
    """Reads an index in two steps, because an entry with no markup is recognised by another node's title.

    The constructor reads `title` and its `line`, and may raise RefusedError. `read` reads the rest, once the
    titles of all nodes are known. It changes nothing, and returns new values each time.
    """

    def __init__(self, path: str, source: str) -> None:
        self.path, self.source = path, source
        self._fields, body = read_front_matter(normalise(path, source, is_index=True))
        field = next((each for each in self._fields if each.key == "title"), None)
        title = find_title(_above_first_section(body), needs_markup=field is not None)
        self._body = body.without(title.consumed) if title else body
        self.line, words = (
            (title.line, title.text) if title else (field.line, field.value) if field else (1, "")
        )
        self.title = without_escapes(collapse_whitespace(words))

    def has_sections(self) -> bool:
        """Return whether the file has at least two of the sections of an index."""
        return len({section.name for section in _find_sections(self._body, ()) if section.name}) >= 2

    def read(self, titles: Container[str], unassigned: bool = False) -> Index:
        """Read the index. In the index of `unassigned` items, the entries stand directly under the title."""
        sections, definitions = _find_sections(self._body, titles), definitions_of(self.source).links
        top = self._body.before(sections[0].heading.line) if sections else self._body
        entries: dict[str, list[Entry]] = {name: [] for name in ENTRY_SECTIONS}
        problems: Problems = []
        if unassigned:
            description, entries["any"], problems = read_entries(top, None, definitions)
        else:
            description = top.text()

        texts = [
            Section(self.path, each.line, each.name, each.value)
            for each in self._fields
            if each.key != "title"
        ]
        parts = {}
        for name, heading, body in sections:
            if name in (*ENTRY_SECTIONS, "relations"):
                text, found, own_problems = read_entries(body, None if name in KINDS else titles, definitions)
                entries.setdefault(name, []).extend(found)
                problems += own_problems
                parts[name] = Part(self.path, heading.line, heading.level, span=body.span)
            else:
                text = body.text()
            if text or not name or has_remark(heading.text):
                title = "memory" if name == "memory" else heading.text
                texts.append(Section(self.path, heading.line, title, text.text if text else ""))

        # The format writes only the heading above the relations in Chinese.
        sample = next((each.heading.text for each in sections if each.name == "relations"), self.title)
        passages = index_passages(
            description, texts, (entry for found in entries.values() for entry in found)
        )
        links = prose_links(self._body, self.source, passages)
        return Index(description, entries, texts, "zh" if has_han(sample) else "en", links, parts, problems)


def _above_first_section(body: Excerpt) -> Excerpt:
    """Return the lines in which to look for the title."""
    headings = body.headings()
    # A node may be called "Bug". So the first heading is a section only below level 1, and if it occurs once.
    if headings and headings[0].level > 1 and index_section(headings[0].text):
        first, *others = headings
        if all(each.text != first.text for each in others):
            return body.before(first.line)
    return body


def _find_sections(body: Excerpt, titles: Container[str]) -> list[_IndexSection]:
    names = _marked_sections(body, titles) or _bare_sections(body)
    headings = sorted(names)
    ends = block_ends([heading.line for heading in headings], body.end)
    return [
        _IndexSection(names[heading], heading, body.between(heading.end, end))
        for heading, end in zip(headings, ends, strict=True)
    ]


def _bare_sections(body: Excerpt) -> dict[Heading, str]:
    # Of two lines with one name the last is the section, since a child called "Bug" is listed above it.
    last = {name: heading for heading in body.bare_headings() if (name := index_section(heading.text))}
    return {heading: name for name, heading in last.items()}


def _marked_sections(body: Excerpt, titles: Container[str]) -> dict[Heading, str]:
    named = {
        heading: name
        for heading in body.headings()
        if "](" not in heading.text and (name := index_section(heading.text[:100]))
    }
    if not named:
        return {}
    levels = [heading.level for heading, name in named.items() if name in KINDS] or [min(named).level]
    level = max(levels, key=levels.count)
    names_at_level = {name for heading, name in named.items() if heading.level == level}
    found = {
        heading: name
        for heading, name in named.items()
        if heading.level == level or name not in names_at_level
    }

    # Go upwards. An unknown heading was pasted into a summary if entries follow it in the same section.
    entries_follow = False
    for line in reversed(body.lines):
        heading = line.heading
        if heading in named:
            entries_follow = False
        elif entries_follow or _belongs_to_entry(line.syntax):
            entries_follow = True
        elif heading and heading.level == level and not heading.is_underlined and heading.text not in titles:
            found[heading] = ""
    return found


def _belongs_to_entry(line: str) -> bool:
    """Return whether a line is the status or the heading of an entry."""
    if line.startswith("#"):
        return line.endswith(")") or split_title(line.lstrip("# ")[:200])[0] is not None
    return line.startswith("Status:")
