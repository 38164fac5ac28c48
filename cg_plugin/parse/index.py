"""One index: a node's title and description, and its entries by section."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from cg_plugin.model import KINDS, Entry, Language, Link, Part, Section, Text
from cg_plugin.parse.entry import EntryReader
from cg_plugin.parse.fields import Problems
from cg_plugin.parse.front_matter import read_front_matter
from cg_plugin.parse.header import split_title, take_title
from cg_plugin.parse.outline import Heading, Outline
from cg_plugin.parse.passages import index_passages
from cg_plugin.parse.prose import prose_links
from cg_plugin.text import has_han, unescape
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


class IndexReader:
    """Knows its title at once, and reads entries later: with no markup they are known by others' titles."""

    def __init__(self, path: str, source: str) -> None:
        self.outline = outline = Outline(path, source, is_index=True)
        self.fields = read_front_matter(outline)
        given = next((field for field in self.fields if field.key == "title"), None)
        first = outline.headings[0] if outline.headings else None
        # A node may be called "Bug", so only a heading below the top level is taken for a section.
        end = first.at if first and first.level > 1 and self._is_section(first) else len(outline.lines)
        found = take_title(outline, end, plain=not given) or ((given.line, given.value) if given else (1, ""))
        self.line, self.title = found[0], unescape(" ".join(found[1].split()))

    def _is_section(self, heading: Heading) -> bool:
        again = [h for h in self.outline.headings if h.text == heading.text]
        return index_section(heading.text) is not None and len(again) == 1

    def has_sections(self) -> bool:
        return len({name for _, name in self._headings(()) if name}) >= 2

    def read(self, titles: Container[str], unassigned: bool = False) -> Index:
        outline = self.outline
        reader, headings = EntryReader(outline), self._headings(titles)
        ends = [heading.at for heading, _ in headings] + [len(outline.lines)]
        entries: dict[str, list[Entry]] = {name: [] for name in ENTRY_SECTIONS}
        sections = [
            Section(field.path, field.line, field.name, field.value)
            for field in self.fields
            if field.key != "title"
        ]
        if unassigned:
            description, entries["any"] = reader.read(0, ends[0], None)
        else:
            description = outline.text(0, ends[0])
        parts = {}
        for (heading, name), end in zip(headings, ends[1:], strict=True):
            if name in (*ENTRY_SECTIONS, "relations"):
                text, found = reader.read(heading.end, end, None if name in KINDS else titles)
                entries.setdefault(name, []).extend(found)
                parts[name] = outline.part(heading, end)
            else:
                text = outline.text(heading.end, end)
            if text or not name or has_remark(heading.text):
                title = "memory" if name == "memory" else heading.text
                sections.append(Section(outline.path, heading.at + 1, title, text.text if text else ""))
        sample = next((heading.text for heading, name in headings if name == "relations"), self.title)
        passages = index_passages(
            description, sections, (entry for found in entries.values() for entry in found)
        )
        language: Language = "zh" if has_han(sample) else "en"
        return Index(
            description, entries, sections, language, prose_links(outline, passages), parts, reader.problems
        )

    def _headings(self, titles: Container[str]) -> list[tuple[Heading, str]]:
        """The section headings, with "" as the name of one that the format does not define."""
        outline = self.outline
        known = [
            (h, name)
            for h in outline.headings
            if "](" not in h.text and (name := index_section(h.text[:100]))
        ]
        if not known:
            bare = [(h, name) for h in outline.bare(0, len(outline.lines)) if (name := index_section(h.text))]
            # A child called "Bug" comes before the section of that name.
            last = {name: heading for heading, name in bare}
            return [(heading, name) for heading, name in bare if last[name] is heading]
        levels = [heading.level for heading, name in known if name in KINDS] or [known[0][0].level]
        level = max(levels, key=levels.count)
        at_level = {name for heading, name in known if heading.level == level}
        found = [(h, name) for h, name in known if h.level == level or name not in at_level]
        taken = {heading.at for heading, _ in known}
        # A heading with an entry or a Status line after it was pasted into a summary.
        goes_on = False
        others = {h.at: h for h in outline.headings if h.level == level and h.end - h.at == 1}
        if others.keys() - taken:
            for at in reversed(range(len(outline.marks))):
                line = outline.marks[at]
                if at in taken:
                    goes_on = False
                elif line.startswith("Status:") or (line[:1] == "#" and (line[-1] == ")" or _has_id(line))):
                    goes_on = True
                elif at in others and not goes_on and others[at].text not in titles:
                    found.append((others[at], ""))
        return sorted(found)


def _has_id(line: str) -> bool:
    return split_title(line.lstrip("# ")[:200])[0] is not None
